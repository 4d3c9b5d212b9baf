"""Where a learner plays. It sees nodes, edges and the result at the end, and no minimax value.

A learner's kernel plays a game like this, and then learns from `arena.nodes` and `arena.edges`:

    node = begin(arena)
    while node != OVER:
        node = play(arena, <one of the node's edges>)
"""

from typing import NamedTuple

import numpy as np

from perfectplay.agents.learners.edges import Edges, edges_of
from perfectplay.agents.learners.track import Track, extend, make_track
from perfectplay.agents.policy import Policy
from perfectplay.solver.games.base import OPEN
from perfectplay.solver.games.lines import LineGame
from perfectplay.solver.graphs.base import Block, Graph
from perfectplay.support.arrays import Array
from perfectplay.support.chance import random_bits
from perfectplay.support.jit import at, helper, kernel, signed
from perfectplay.support.parallel import run_through

OVER = -1
# The entries of Arena.state.
_LOSSES, _DRAWS, _WINS, _GAMES, _FIRST_PLY, _PLY, _SEAT, _BOARD, _RESULT, _RNG = range(10)
_PLY_BITS = 16


class Opponent(NamedTuple):
    """It plays on the learner's graph, unless only the learner is symmetric. Then it plays on
    real boards, of which the learner sees the classes.
    """

    first: Array  # as in Edges, for the graph that it plays on
    child: Array
    classes: Array  # [its node]: the learner's node; empty if the two graphs are one
    cumulative: Array  # [its edge]: its probability of this edge or an earlier one


class Arena(NamedTuple):
    graph: Edges  # the learner's
    opponent: Opponent
    self_play: bool
    seat: int  # the learner's: 0, 1, or 2 to alternate
    openings: Array  # where a game may start: the opponent's node << _PLY_BITS | its ply
    nodes: Array  # [ply]: the game so far
    edges: Array  # [ply]
    candidates: Array  # room for a learner to list edges or nodes while it chooses
    state: Array
    track: Track | None  # which then holds both graphs


def make_arena(
    graph: Graph, opponent: Policy | None, seats: tuple[int, ...], exploring_starts: bool, seed: int
) -> Arena:
    world = graph if opponent is None or opponent.graph.reduced else graph.boards
    classes = np.empty(0, np.int64)
    if world.reduced != graph.reduced:
        pieces = np.array_split(np.arange(len(world)), len(world) // 2**16 + 1)
        classes = np.concatenate([*map(world.class_of, pieces), [len(graph)]])
    cumulative = _cumulative(opponent, world, seats) if opponent else np.empty(0, np.float32)
    openings = (world.results == OPEN).nonzero()[0] if exploring_starts else np.zeros(1, np.int64)
    return Arena(
        graph=edges_of(graph),
        opponent=Opponent(edges_of(world).first, edges_of(world).child, classes, cumulative),
        self_play=opponent is None,
        seat=seats[0] if len(seats) == 1 else 2,
        openings=openings << _PLY_BITS | world.ply_of(openings),
        nodes=np.zeros(graph.longest + 1, np.uint32),
        edges=np.zeros(graph.longest + 1, np.uint32),
        candidates=np.zeros(min(graph.game.moves * graph.longest, len(edges_of(graph).child)), int),
        state=np.array([0] * _RNG + [seed], np.int64),
        track=None,
    )


def make_unlisted_arena(
    game: LineGame, self_play: bool, seats: tuple[int, ...], seed: int
) -> Arena:
    """On real boards, against itself or `random`. The games are the same as in `make_arena`."""
    track, nothing = make_track(game), np.empty(0, np.int64)
    return Arena(
        graph=track.edges,
        opponent=Opponent(track.edges.first, track.edges.child, nothing, track.cumulative),
        self_play=self_play,
        seat=seats[0] if len(seats) == 1 else 2,
        openings=np.zeros(1, np.int64),
        nodes=np.zeros(game.cells + 1, np.uint32),
        edges=np.zeros(game.cells + 1, np.uint32),
        candidates=nothing,
        state=np.array([0] * _RNG + [seed], np.int64),
        track=track,
    )


def record_of(arena: Arena) -> list[int]:
    """The learner's losses, draws and wins; in self-play, X's."""
    return [int(arena.state[entry]) for entry in (_LOSSES, _DRAWS, _WINS)]


def _cumulative(opponent: Policy, world: Graph, seats: tuple[int, ...]) -> Array:
    edges = edges_of(world)
    cumulative = np.zeros(len(edges.child), np.float32)

    def fill(block: Block) -> None:
        _add_up(edges, block.nodes, block.successors, opponent.ask(block).probabilities, cumulative)

    for layer in world.layers:
        if 1 - layer.seat in seats:
            run_through(world.map(fill, layer))
    return cumulative


@kernel
def _add_up(
    edges: Edges, nodes: Array, successors: Array, probabilities: Array, cumulative: Array
) -> None:
    for row in range(len(nodes)):
        total = 0.0
        for edge in range(edges.first[nodes[row]], edges.first[nodes[row] + 1]):
            for move in range(successors.shape[1]):
                total += probabilities[row, move] * (successors[row, move] == edges.child[edge])
            cumulative[edge] = total  # float32 rounds a sum of all to 1: a gap would be a forfeit


@helper
def uniform(arena: Arena) -> float:
    """A number from 0 up to 1."""
    return (random_bits(arena.state, _RNG) & (1 << 53) - 1) * 2.0**-53


@helper
def begin(arena: Arena) -> int:
    """Start the next game. Returns the first node in which the learner moves, or OVER."""
    state, board, ply = arena.state, 0, 0
    if len(arena.openings) > 1:
        opening = arena.openings[signed(uniform(arena) * len(arena.openings))]
        board, ply = opening >> _PLY_BITS, opening & (1 << _PLY_BITS) - 1
    state[_SEAT] = 0 if arena.self_play else state[_GAMES] % 2 if arena.seat == 2 else arena.seat
    state[_GAMES] += 1
    state[_FIRST_PLY] = state[_PLY] = ply
    state[_BOARD] = board
    node = signed(arena.opponent.classes[board] if len(arena.opponent.classes) else board)
    arena.nodes[at(ply)] = node
    return _replies(arena, node)


@helper
def play(arena: Arena, edge: int) -> int:
    """Make the learner's move and the opponent's. Returns the learner's next node, or OVER."""
    node = _follow(arena, edge)
    if node != OVER and len(arena.opponent.classes):
        arena.state[_BOARD] = _board_in_class(arena, node)
    return _replies(arena, node)


@helper
def edge_range(arena: Arena, node: int) -> tuple[int, int]:
    first = arena.graph.first
    return signed(first[at(node)]), signed(first[at(node + 1)])


@helper
def random_edge(arena: Arena, node: int) -> int:
    first, last = edge_range(arena, node)
    return first + signed(uniform(arena) * (last - first))


@helper
def mover(arena: Arena, node: int) -> int:
    return signed(arena.graph.movers[at(node)])


@helper
def is_own(arena: Arena, node: int) -> bool:
    """Whether it is the learner that moves there, in this game."""
    return arena.self_play or mover(arena, node) == signed(arena.state[_SEAT])


@helper
def plies_played(arena: Arena) -> tuple[int, int]:
    """The last game's first ply, and the ply on which it was over."""
    return arena.state[_FIRST_PLY], arena.state[_PLY]


@helper
def outcome(arena: Arena, node: int) -> int:
    """+1, 0 or -1: how the last game ended for the player who moves in this node."""
    return signed(arena.state[_RESULT] * (1 - 2 * mover(arena, node)))


@helper
def _follow(arena: Arena, edge: int) -> int:
    ply = arena.state[_PLY] + 1
    node = arena.graph.child[at(edge)]
    arena.edges[at(ply - 1)], arena.nodes[at(ply)], arena.state[_PLY] = edge, node, ply
    extend(arena.track, edge)
    result = arena.graph.results[node]
    if result == OPEN:
        return signed(node)
    for_learner = 1 - 2 * arena.state[_SEAT]
    forfeited = edge == len(arena.graph.child) - 1
    arena.state[_RESULT] = for_learner if forfeited else result
    arena.state[at(_DRAWS + arena.state[_RESULT] * for_learner)] += 1
    return OVER


@helper
def _replies(arena: Arena, node: int) -> int:
    """Let the opponent move for as long as it is its turn."""
    graph, opponent = arena.graph, arena.opponent
    while node != OVER and not is_own(arena, node):
        board = arena.state[_BOARD] if len(opponent.classes) else node
        edge, last = signed(opponent.first[at(board)]), signed(opponent.first[at(board + 1)])
        draw = uniform(arena)
        for other in range(edge, last):
            edge += opponent.cumulative[at(other)] <= draw
        if edge == last:
            edge = len(graph.child) - 1
        elif len(opponent.classes):
            arena.state[_BOARD] = opponent.child[edge]
            edge = signed(graph.first[node])
            while graph.child[edge] != opponent.classes[arena.state[_BOARD]]:
                edge += 1
        node = _follow(arena, edge)
    return node


@helper
def _board_in_class(arena: Arena, node: int) -> int:
    """One of the real moves that lead to the class that the learner chose, each as likely."""
    board, opponent = arena.state[_BOARD], arena.opponent
    chosen, ways = 0, 0
    for edge in range(opponent.first[board], opponent.first[board + 1]):
        if opponent.classes[opponent.child[edge]] == node:
            ways += 1
            if ways == 1 or uniform(arena) * ways < 1:
                chosen = opponent.child[edge]
    return chosen
