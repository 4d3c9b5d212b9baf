"""A graph's edges as flat lists, for loops that play one game at a time."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from perfectplay.solver.games.base import OPEN
from perfectplay.solver.graphs.base import Block, Graph
from perfectplay.support.arrays import Array, Floats, Ints
from perfectplay.support.jit import signed, simple_kernel
from perfectplay.support.limits import check_fits

_BYTES_PER_EDGE = 20  # these lists, an opponent's table, and a learner's own


class Edges(NamedTuple):
    """Each node's distinct children, in the order of the first move that leads to each.

    One last edge stands for a forfeit, and leads to one last node.
    """

    first: Array  # [node + 1] uint32: a node's edges run from first[node] to first[node + 1]
    child: Array  # [edge + 1] uint32
    move: Array  # [edge + 1] uint16
    movers: Array  # [node + 1] int8
    results: Array  # [node + 1] int8: for X, or OPEN


@lru_cache(maxsize=2)
def edges_of(graph: Graph) -> Edges:
    moves = np.arange(graph.game.moves, dtype=np.uint16)
    advice = "choose a smaller game"
    check_fits(_BYTES_PER_EDGE * _about_edges(graph), f"Training on {graph.game}", advice)
    first = np.zeros(len(graph) + 1, np.uint32)

    def listed(block: Block) -> tuple[Array, Array]:
        rows, columns = block.distinct.nonzero()
        first[block.nodes + 1] = np.bincount(rows, minlength=len(block))
        return block.successors[block.distinct].view(np.uint32), moves[columns]

    pieces = [piece for layer in graph.layers for piece in graph.map(listed, layer)]
    pieces.append((np.array([len(graph)], np.uint32), moves[:1]))
    child, move = (np.concatenate(column) for column in zip(*pieces, strict=True))
    movers, results = (np.append(array, np.int8(0)) for array in (graph.movers, graph.results))
    return Edges(first.cumsum(dtype=np.uint32), child, move, movers, results)


@lru_cache(maxsize=2)
def most_edges(graph: Graph) -> int:
    """Of any one node."""
    return int(np.diff(edges_of(graph).first).max())


def _about_edges(graph: Graph) -> float:
    """An estimate from a few nodes."""
    nodes = np.arange(0, len(graph), len(graph) // 256 + 1)
    due = graph.states(nodes[graph.results[nodes] == OPEN])
    return len(graph) * int(graph.game.legal(due).sum()) / len(nodes)


def edges_taken(edges: Edges, nodes: Ints, successors: Ints) -> tuple[Array, Floats]:
    """[node, move]: the edge that a move takes, and the move's share of it (0 if it is illegal)."""
    taken, shares = np.empty_like(successors, np.int64), np.empty_like(successors, np.float64)
    _match_edges(edges.first, edges.child, nodes.astype(np.int64), successors, taken, shares)
    return taken, shares


@simple_kernel
def _match_edges(
    first: Array, child: Array, nodes: Array, successors: Array, taken: Array, shares: Array
) -> None:
    for row in range(len(nodes)):
        for move in range(successors.shape[1]):
            edge, ways = signed(first[nodes[row]]), 0
            if successors[row, move] >= 0:
                while child[edge] != successors[row, move]:
                    edge += 1
                for other in range(successors.shape[1]):
                    ways += successors[row, other] == successors[row, move]
            taken[row, move] = edge
            shares[row, move] = 1 / ways if ways else 0.0
