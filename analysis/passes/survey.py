"""One pass from the start on: judge an agent everywhere, and follow where it can be led."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from perfectplay.agents.policy import Answers, Policy, Status
from perfectplay.analysis.passes.judging import judge
from perfectplay.solver.games.base import OPEN, Move, for_seat
from perfectplay.solver.graphs.base import Block, Graph, Layer
from perfectplay.solver.minimax import oracle_of
from perfectplay.support.arrays import Array, Bools, Floats, Ints
from perfectplay.support.jit import at, simple_kernel
from perfectplay.support.limits import check_fits
from perfectplay.support.progress import progress

_BYTES_PER_NODE = 48  # the graph and its scores, this pass, and the one for the worst-case loss
FORFEIT = -2  # an outcome below a loss


class Surveyed(NamedTuple):
    """A block in which the agent is to move."""

    block: Block
    answers: Answers
    judged: Array  # [node] JUDGEMENT
    boards: Floats  # [node]: how many boards were judged: the class's size, or 0 if unasked
    reachable: Bools  # [node]
    p_reach: Floats  # [node]: of the whole class, against a random opponent


class Ways(NamedTuple):
    """What is known of the ways to a node. Each is [the agent's seat, node]; all but the first
    are kept only while they are needed, at a node's number modulo their length.
    """

    came_from: Array  # the node before it on the best way; -1 where the agent cannot be led
    moves: Array  # of the best way, which is a shortest one
    likelihood: Array  # that the agent makes all its moves of the best way: the highest of those
    p_reach: Array  # by any way, against a random opponent


class Ending(NamedTuple):
    """The best of these is the least."""

    moves: int
    unlikelihood: float  # minus the likelihood
    node: int


class Line(NamedTuple):
    moves: list[Move]
    probability: float  # that the agent plays its part, if its opponent plays the other


class Survey:
    """Iterate over it once. Its attributes, indexed by the agent's seat, are then complete."""

    def __init__(self, policy: Policy, graph: Graph, seats: tuple[int, ...]) -> None:
        graph.require_moves(seats)
        advice = "only an agent that is symmetric by construction needs less"
        check_fits(_BYTES_PER_NODE * len(graph), f"An audit in {graph.game}", advice)
        self.policy, self.graph, self.seats = policy, graph, seats
        self.came_from = np.full((2, len(graph)), -1, np.int32)
        self.came_from[list(seats), 0] = 0
        self.vs_random = np.zeros((2, 3))  # the chances of a loss, a draw and a win
        self._endings: list[dict[int, Ending]] = [{}, {}]  # the best one with each outcome
        self._lines: dict[tuple[int, Ending], Line] = {}

    def __iter__(self) -> Iterator[Surveyed]:
        graph, shape = self.graph, (2, 1 << (self.graph.window - 1).bit_length())
        oracle_of(graph)  # before any thread needs it
        ways = Ways(self.came_from, np.empty(shape, np.int16), np.empty(shape), np.empty(shape))
        ways.moves[:, 0], ways.likelihood[:, 0], ways.p_reach[:, 0] = 0, 1, 1
        with progress(f"Auditing {self.policy.name}", len(graph)) as advance:
            for layer in graph.layers:
                self._note_endings(layer, ways)
                for block, found in graph.map(self._judge, layer):
                    probabilities = found[0].probabilities if found else np.empty((0, 0))
                    _follow(block.seat, block.nodes, block.successors, probabilities, ways)
                    if found:
                        reachable = self.came_from[block.seat].take(block.nodes) >= 0
                        p_reach = np.where(reachable, _at(ways.p_reach[block.seat], block.nodes), 0)
                        self._note_failures(block, found[0].failure * reachable, p_reach, ways)
                        yield Surveyed(block, *found, reachable, p_reach)
                advance(layer.size)

    def shortest_line(self, seat: int, below: int) -> Line | None:
        """The likeliest of the shortest games in which the agent's outcome is below this one."""
        endings = [ending for outcome, ending in self._endings[seat].items() if outcome < below]
        if not endings:
            return None
        best = min(endings)
        if (seat, best) not in self._lines:
            self._lines[seat, best] = Line(self.moves_to(seat, best.node), -best.unlikelihood)
        return self._lines[seat, best]

    def moves_to(self, seat: int, node: int) -> list[Move]:
        """Real moves that lead the agent to a reachable node, or to one of its images."""
        graph, game, path = self.graph, self.graph.game, [node]
        while path[-1]:
            path.append(int(self.came_from[seat, path[-1]]))
        moves, state = [], game.start
        for child in reversed(path[:-1]):
            nodes, (columns,) = graph.locate(state)
            (block,) = graph.blocks_of(nodes)
            chances = self.policy.ask(block).probabilities[0] if block.seat == seat else 1
            column = ((block.successors[0] == child) * chances)[columns].argmax(keepdims=True)
            moves.append(game.actions[column[0]])
            state = game.play(state, column)
        return moves

    def _judge(self, block: Block) -> tuple[Block, tuple[Answers, Array, Floats] | None]:
        if block.seat not in self.seats:
            return block, None
        answers = self.policy.ask(block)
        boards = self.graph.sizes.take(block.nodes) * (answers.status != Status.UNASKED)
        return block, (answers, judge(block, answers), boards.astype(np.float64))

    def _note_endings(self, layer: Layer, ways: Ways) -> None:
        over = layer.start + (self.graph.results[layer.span] != OPEN).nonzero()[0]
        for seat in self.seats if len(over) else ():
            ended = over[self.came_from[seat, over] >= 0]
            outcomes = self.graph.results[ended] * for_seat(seat)
            self.vs_random[seat] += np.bincount(outcomes + 1, _at(ways.p_reach[seat], ended), 3)
            for outcome in (-1, 0):
                self._note(seat, outcome, ended[outcomes == outcome], 1, ways)

    def _note_failures(self, block: Block, failure: Floats, p_reach: Floats, ways: Ways) -> None:
        if (fails := failure > 0).any():
            self.vs_random[block.seat, 0] += (failure * p_reach).sum()
            self._note(block.seat, FORFEIT, block.nodes[fails], failure[fails], ways)

    def _note(self, seat: int, outcome: int, nodes: Ints, last: Floats | int, ways: Ways) -> None:
        """Keep the best of some endings. `last` is the chance that a game which gets there ends."""
        if len(nodes):
            moves = _at(ways.moves[seat], nodes)
            likelihood = np.where(
                moves == moves.min(), _at(ways.likelihood[seat], nodes) * last, -1
            )
            row = likelihood.argmax()
            found = Ending(int(moves[row]), -float(likelihood[row]), int(nodes[row]))
            self._endings[seat][outcome] = min(found, self._endings[seat].get(outcome, found))


def _at(ring: Array, nodes: Ints) -> Array:
    return ring.take(nodes & len(ring) - 1)


@simple_kernel
def _follow(mover: int, nodes: Array, successors: Array, probabilities: Array, ways: Ways) -> None:
    mask = ways.moves.shape[1] - 1
    for seat in range(2):
        for row in range(len(nodes)):
            if ways.came_from[seat, at(nodes[row])] < 0:
                continue
            here, legal = at(nodes[row] & mask), 0
            for move in range(successors.shape[1]):
                legal += successors[row, move] >= 0
            moves = ways.moves[seat, here] + 1
            for move in range(successors.shape[1]):
                child = successors[row, move]
                p = probabilities[row, move] if seat == mover else (child >= 0) / legal
                if p == 0:  # reachability is tracked apart from `p_reach`, which could underflow
                    continue
                there = at(child & mask)
                likelihood = ways.likelihood[seat, here] * (p if seat == mover else 1.0)
                if ways.came_from[seat, at(child)] < 0:
                    ways.moves[seat, there], ways.p_reach[seat, there] = moves + 1, 0
                ways.p_reach[seat, there] += ways.p_reach[seat, here] * p
                known = ways.moves[seat, there]
                if moves < known or (moves == known and likelihood >= ways.likelihood[seat, there]):
                    ways.came_from[seat, at(child)] = nodes[row]
                    ways.moves[seat, there], ways.likelihood[seat, there] = moves, likelihood
