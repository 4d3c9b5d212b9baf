"""The arithmetic that the networks share, on rows of float32 matrices."""

import hashlib
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from perfectplay.solver.games.base import Game
from perfectplay.solver.games.lines import LineGame
from perfectplay.solver.graphs.base import Graph
from perfectplay.solver.graphs.numbering import O_SHIFT, SIDE_MASK
from perfectplay.solver.graphs.ranked import RankedGraph
from perfectplay.support.arrays import Array, Ints
from perfectplay.support.floats import add_row
from perfectplay.support.jit import at, helper, popcount

ZERO: Any = np.float32(0)
ONE: Any = np.float32(1)
_PIECE = 2**18


class Inputs(NamedTuple):
    """What a network sees of some nodes. One of the two arrays is empty.

    A board of marks comes as a bitboard, which holds its game's `features` in 8 bytes.
    """

    bitboards: Array  # [row]
    features: Array  # [row, input] float32: the game's, and then the seat to move


def inputs_at(graph: Graph, nodes: Ints, *, from_mover: bool = False) -> Inputs:
    """`from_mover` gives a board with the marks of the side to move in the place of X's."""
    if not isinstance(graph, RankedGraph):
        seen = np.column_stack([graph.game.features(graph.states(nodes)), graph.seat_of(nodes)])
        return Inputs(np.empty(0, np.int64), seen.astype(np.float32))
    bitboards = graph.bitboards(nodes)
    if from_mover:
        swapped = bitboards >> O_SHIFT | (bitboards & SIDE_MASK) << O_SHIFT
        bitboards = np.where(graph.seat_of(nodes), swapped, bitboards)
    return of_bitboards(bitboards)


def of_bitboards(bitboards: Ints) -> Inputs:
    return Inputs(bitboards, np.empty((0, 0), np.float32))


@lru_cache(maxsize=2)
def inputs_of(graph: Graph, *, from_mover: bool = False) -> Inputs:
    """A row for each node."""
    nodes = (np.arange(i, min(i + _PIECE, len(graph))) for i in range(0, len(graph), _PIECE))
    pieces = [inputs_at(graph, some, from_mover=from_mover) for some in nodes]
    return Inputs(*map(np.concatenate, zip(*pieces, strict=True)))


def input_count(game: Game) -> int:
    return int(game.features(game.start).shape[1]) + (not isinstance(game, LineGame))


def with_features(fingerprint: str, graph: Graph) -> str:
    """A network's fingerprint: it depends on what the network sees, as well as on the graph."""
    return hashlib.sha256(fingerprint.encode() + inputs_of(graph).features.tobytes()).hexdigest()


def aligned(matrix: Array, units: int) -> Array:
    """A float32 copy, widened with zeros, that starts on a cache line: vectors load faster so."""
    size = len(matrix) * units
    memory = np.zeros(size + 16, np.float32)
    start = -memory.ctypes.data % 64 // 4
    copy = memory[start : start + size].reshape(-1, units)
    copy[:, : matrix.shape[1]] = matrix
    return copy


@helper
def first_input(bitboard: int) -> int:
    """The lowest input that is on. Each cell has two: one for the low word, one for the high."""
    bit = popcount((bitboard & -bitboard) - 1)
    return 2 * (bit % O_SHIFT) + bit // O_SHIFT


@helper
def first_layer(
    weights: Array, bias_row: int, inputs: Inputs, row: int, work: Array, to: int
) -> None:
    """work[to] = relu(bias + inputs[row] @ weights)"""
    for unit in range(work.shape[1]):
        work[at(to), unit] = weights[at(bias_row), unit]
    bitboard = inputs.bitboards[at(row)] if len(inputs.bitboards) else 0
    while bitboard:
        add_row(work, to, ONE, weights, first_input(bitboard))
        bitboard &= bitboard - 1
    for each in range(inputs.features.shape[1]):
        if inputs.features[at(row), each]:
            add_row(work, to, inputs.features[at(row), each], weights, each)
    for unit in range(work.shape[1]):
        work[at(to), unit] = max(work[at(to), unit], ZERO)


@helper
def adjust_first_layer(
    target: Array, bias_row: int, inputs: Inputs, row: int, work: Array, error: int, active: int
) -> None:
    """Pass work[error] back through the ReLU that gave work[active], and add it to `target`."""
    for unit in range(work.shape[1]):
        work[at(error), unit] = work[at(error), unit] if work[at(active), unit] > 0 else ZERO
    add_row(target, bias_row, ONE, work, error)
    bitboard = inputs.bitboards[at(row)] if len(inputs.bitboards) else 0
    while bitboard:
        add_row(target, first_input(bitboard), ONE, work, error)
        bitboard &= bitboard - 1
    for each in range(inputs.features.shape[1]):
        if inputs.features[at(row), each]:
            add_row(target, each, inputs.features[at(row), each], work, error)
