"""Minimax over a whole graph, from the last layer to the first.

Scores are stored for X, so that it does not matter who moves in a child, and in as few bytes as
the longest game allows: a win at distance d is the type's highest number less d.
"""

from functools import cached_property, lru_cache
from time import perf_counter

import numpy as np

from perfectplay.solver.games.base import for_seat
from perfectplay.solver.graphs.base import Block, Graph
from perfectplay.solver.graphs.implicit import ImplicitGraph
from perfectplay.solver.graphs.limits import can_be_searched
from perfectplay.solver.graphs.ranked import RankedGraph, ranked_graph
from perfectplay.solver.oracle import ILLEGAL, WIN, Oracle
from perfectplay.support import cache
from perfectplay.support.arrays import Array, Bools, Ints
from perfectplay.support.jit import at, simple_kernel
from perfectplay.support.parallel import run_through
from perfectplay.support.progress import progress


class Minimax(Oracle):
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        worth_caching = isinstance(graph, RankedGraph) and graph.worth_caching
        self.for_x = _solve_or_recall(graph) if worth_caching else _solve(graph)  # type: ignore[arg-type]
        self._win = int(np.iinfo(self.for_x.dtype).max)

    def scores(self, nodes: Ints) -> Ints:
        stored = self.for_x[nodes] * for_seat(self.graph.seat_of(nodes))
        scores: Ints = stored + np.sign(stored) * (WIN - self._win)
        return scores

    def move_scores(self, block: Block) -> Ints:
        scores = np.empty(block.successors.shape, np.int32)
        _score_moves(self.for_x, self._win, for_seat(block.seat), block.successors, scores)
        return scores

    def distances(self, nodes: Ints) -> Ints:
        stored = self.for_x[nodes].astype(np.int64)
        if isinstance(self.graph, RankedGraph):  # there a draw fills the board
            drawn = self.graph.game.cells - self.graph.ply_of(nodes)
        else:
            drawn = self._longest_draws[nodes]
        return np.where(stored == 0, drawn, self._win - np.abs(stored))

    @cached_property
    def _longest_draws(self) -> Ints:
        graph, drawn = self.graph, self.for_x[:-1] == 0
        lengths = np.append(np.where(drawn, 0, -1), -1)

        def back_up(block: Block) -> None:
            lengths[block.nodes] = 1 + lengths[block.successors].max(axis=1)

        for layer in reversed(graph.layers if drawn.any() else []):
            run_through(graph.map(back_up, layer, drawn[layer.span]))
        return lengths


@lru_cache(maxsize=6)
def oracle_of(graph: Graph) -> Oracle:
    if not isinstance(graph, ImplicitGraph):
        return Minimax(graph)
    from perfectplay.solver.on_demand import LookUp, Search

    if can_be_searched(graph.game):
        return Search(graph)
    classes = ranked_graph(graph.game, reduced=True)
    return LookUp(graph, classes, oracle_of(classes))


def values_of(graph: Graph, nodes: Ints) -> Ints:
    """[node]: +1, 0 or -1 for the side to move."""
    return oracle_of(graph).values(nodes)


def value_for(graph: Graph, seat: int) -> int:
    """The whole game's value for a seat."""
    return int(values_of(graph, np.zeros(1, np.int64))[0] * for_seat(seat))


def move_scores(block: Block) -> Ints:
    """[node, column]: each move's score for the mover. An illegal move's is below all others."""
    return oracle_of(block.graph).move_scores(block)


def optimal_moves(block: Block) -> Bools:
    """[node, column]: whether the move keeps the value."""
    oracle = oracle_of(block.graph)
    keeps: Bools = oracle.move_values(block) == oracle.values(block.nodes)[:, None]
    return keeps


def _solve(graph: Graph) -> Ints:
    """[node], and then a spare entry, where the -1 of an illegal move points."""
    kind = np.int8 if graph.longest < 126 else np.int16
    for_x: Array = np.empty(len(graph) + 1, kind)
    win = np.iinfo(kind).max

    def back_up(block: Block) -> None:
        _minimax(block.nodes, block.successors, for_seat(block.seat), for_x)

    with progress(f"Solving {graph.game}", len(graph)) as advance:
        for layer in reversed(graph.layers):
            np.multiply(graph.results[layer.span], kind(win), out=for_x[layer.span])
            for_x[-1] = -win * for_seat(layer.seat)
            run_through(graph.map(back_up, layer))
            advance(layer.size)
    return for_x


def _solve_or_recall(graph: RankedGraph) -> Ints:
    name, began = f"{graph.name}-scores", perf_counter()
    cached = cache.read(name)
    scores = cached[0] if cached else _solve(graph)
    if graph.seconds_to_build is not None:  # it did not come from the cache
        if graph.seconds_to_build + perf_counter() - began <= cache.SECONDS:
            return scores
        cache.write(graph.name, graph.arrays)
    if not cached:
        cache.write(name, [scores])
    return scores


@simple_kernel
def _minimax(nodes: Array, successors: Array, sign: int, for_x: Array) -> None:
    for row in range(len(nodes)):
        best = -WIN
        for move in range(successors.shape[1]):
            best = max(best, sign * for_x[successors[row, move]])
        one_ply_further = best - (best > 0) + (best < 0)
        for_x[at(nodes[row])] = sign * one_ply_further


@simple_kernel
def _score_moves(for_x: Array, win: int, sign: int, successors: Array, scores: Array) -> None:
    for row in range(len(successors)):
        for move in range(successors.shape[1]):
            child = successors[row, move]
            stored = sign * for_x[child]
            score = stored + ((stored > 0) - (stored < 0)) * (WIN - win - 1)
            scores[row, move] = score if child >= 0 else ILLEGAL
