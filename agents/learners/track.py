"""The edges of a game of lines, laid down one ply ahead of the game that is being played.

A network keeps nothing for a board, so against chance or itself it needs no list of them all. On a
track, node n is whatever board the present game has at ply n, and all its edges lead to node n + 1.
"""

from typing import NamedTuple

import numpy as np

from perfectplay.agents.learners.edges import Edges
from perfectplay.solver.games.base import OPEN
from perfectplay.solver.games.lines import LineGame
from perfectplay.solver.graphs.numbering import O_SHIFT
from perfectplay.support.arrays import Array
from perfectplay.support.jit import helper, signed


class Track(NamedTuple):
    edges: Edges
    cumulative: Array  # [edge]: a random player's probability of this edge or an earlier one
    bitboards: Array  # [node]
    stacks: Array  # [move, level]: the cells on which it can land, as bits
    lines: Array  # as bits
    misere: bool


def make_track(game: LineGame) -> Track:
    nodes, size = game.cells + 1, game.cells * game.moves + 1
    edges = Edges(
        first=np.zeros(nodes + 1, np.uint32),
        child=np.ones(size, np.uint32),
        move=np.zeros(size, np.uint16),
        movers=np.arange(nodes, dtype=np.int8) % 2,
        results=np.full(nodes, OPEN, np.int8),
    )
    cumulative = np.zeros(size, np.float32)
    edges.first[1], edges.move[: game.moves] = game.moves, range(game.moves)
    cumulative[: game.moves] = np.full(game.moves, 1 / game.moves).cumsum()
    lines = (1 << game.lines).sum(axis=1)
    return Track(edges, cumulative, np.zeros(nodes, np.int64), 1 << game.stacks, lines, game.misere)


@helper
def _landing(track: Track, bitboard: int, move: int) -> int:
    """The cell that a move would fill, as a bit, or 0."""
    for cell in track.stacks[move]:
        if not cell & (bitboard | bitboard >> O_SHIFT):
            return signed(cell)
    return 0


@helper
def extend(track: Track | None, edge: int) -> None:
    """Work out the node that an edge leads to, and its own edges. A listed game has no track."""
    if track is None:
        return
    edges = track.edges
    node = signed(edges.child[edge])
    before, seat = track.bitboards[node - 1], signed(edges.movers[node - 1])
    bitboard = before | _landing(track, before, edges.move[edge]) << seat * O_SHIFT
    first = last = signed(edges.first[node])
    for move in range(len(track.stacks)):
        if _landing(track, bitboard, move):
            edges.move[last], edges.child[last] = move, node + 1
            last += 1
    total = 0.0
    for each in range(first, last):
        total += 1 / (last - first)
        track.cumulative[each] = total
    result, own = OPEN if last > first else 0, bitboard >> seat * O_SHIFT
    for line in track.lines:
        if own & line == line:
            result = 1 if seat == track.misere else -1
    track.bitboards[node], edges.first[node + 1], edges.results[node] = bitboard, last, result
