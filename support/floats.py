"""Float arithmetic for kernels whose last bits must be the same on every processor.

Training magnifies any difference in rounding. So no sum is reordered to suit a vector's width, no
product is fused with a sum, and nothing is left to the system's maths library.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from perfectplay.support.arrays import Array
from perfectplay.support.jit import at, helper

_LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), _LANES)
_LOG_2 = 0.6931471805599453


def _row_of_vectors(context: Any, builder: Any, signature: Any, values: Any, matrix: int) -> Any:
    """The start of the row that two arguments give, from the one numbered `matrix`."""
    kind = signature.args[matrix]
    array = context.make_array(kind)(context, builder, values[matrix])
    row = context.cast(builder, values[matrix + 1], signature.args[matrix + 1], types.intp)
    start = cgutils.get_item_pointer(context, builder, kind, array, [row, row.type(0)])
    return builder.bitcast(start, _VECTOR.as_pointer())


def _vector_add(
    _context: Any, target: Any, i: Any, source: Any, j: Any, _scale: Any, vectors: Any
) -> Any:
    """target[i] += scale * source[j] over so many whole vectors."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        rows = [_row_of_vectors(context, builder, signature, values, matrix) for matrix in (0, 2)]
        first = builder.insert_element(_VECTOR(None), values[4], cgutils.int32_t(0))
        scales = builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, _LANES)(None))
        with cgutils.for_range(builder, values[5]) as loop:
            places = [builder.gep(row, [loop.index]) for row in rows]
            a, b = (builder.load(place, align=4) for place in places)
            builder.store(builder.fadd(a, builder.fmul(scales, b)), places[0], align=4)

    return types.void(target, i, source, j, types.float32, vectors), emit


_add_vectors: Callable[..., None] = intrinsic(_vector_add)


@helper
def add_row(target: Array, to: int, scale: np.float32, source: Array, row: int) -> None:
    """target[to] += scale * source[row], of two float32 matrices.

    LLVM could vectorise the plain loop, but would take long to, in each place that it is inlined.
    """
    vectors = target.shape[1] // _LANES
    _add_vectors(target, to, source, row, scale, vectors)
    for lane in range(target.shape[1] & _LANES - 1):
        unit = at(vectors * _LANES + lane)
        target[at(to), unit] += scale * source[at(row), unit]


def _vector_dot(_context: Any, left: Any, i: Any, right: Any, j: Any, vectors: Any) -> Any:
    """left[i] . right[j] over so many whole vectors, in 16 sums that are then added in pairs."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rows = [_row_of_vectors(context, builder, signature, values, matrix) for matrix in (0, 2)]
        sums = cgutils.alloca_once(builder, _VECTOR)
        builder.store(_VECTOR(None), sums)
        with cgutils.for_range(builder, values[4]) as loop:
            a, b = (builder.load(builder.gep(row, [loop.index]), align=4) for row in rows)
            builder.store(builder.fadd(builder.load(sums), builder.fmul(a, b)), sums)
        total, width = builder.load(sums), _LANES
        while width := width // 2:
            mask = ir.VectorType(cgutils.int32_t, _LANES)([width + i for i in range(_LANES)])
            total = builder.fadd(total, builder.shuffle_vector(total, total, mask))
        return builder.extract_element(total, cgutils.int32_t(0))

    return types.float32(left, i, right, j, vectors), emit


_dot_of_vectors: Callable[..., float] = intrinsic(_vector_dot)


@helper
def dot_rows(left: Array, left_row: int, right: Array, right_row: int) -> float:
    """left[left_row] . right[right_row], of two float32 matrices."""
    vectors = left.shape[1] // _LANES
    total = _dot_of_vectors(left, left_row, right, right_row, vectors)
    for unit in range(vectors * _LANES, left.shape[1]):
        total += left[at(left_row), at(unit)] * right[at(right_row), at(unit)]
    return total


def _from_exponent(_context: Any, _power: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        (power,) = values
        bits = builder.shl(builder.add(power, power.type(1023)), power.type(52))
        return builder.bitcast(bits, ir.DoubleType())

    return types.float64(types.int64), emit


_power_of_two: Callable[[int], float] = intrinsic(_from_exponent)


@helper
def exp(x: Any) -> float:
    """e to a power from -700 to 700, to eight digits, by Taylor's series around a power of 2."""
    twos = math.floor(x * (1 / _LOG_2) + 0.5)
    r = x - twos * _LOG_2
    high = 1 / 24 + r * (1 / 120 + r * (1 / 720 + r * (1 / 5040)))
    return float(1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * high)))) * _power_of_two(twos)


@helper
def log(x: float) -> float:
    """The logarithm of a positive number, to six digits, by the series for 2 artanh."""
    fraction, twos = math.frexp(x)
    r = (fraction - 1) / (fraction + 1)
    square = r * r
    high = 1 / 7 + square * (1 / 9 + square * (1 / 11))
    return twos * _LOG_2 + 2 * r * (1 + square * (1 / 3 + square * (1 / 5 + square * high)))
