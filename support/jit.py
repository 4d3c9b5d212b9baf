"""How hot loops are compiled: without the GIL, without allocation, and cached on disk."""

import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import intrinsic

from perfectplay.support.compiler.helpers import inlined
from perfectplay.support.compiler.interpreter import SimpleKernel
from perfectplay.support.compiler.kernels import Kernel
from perfectplay.support.compiler.pipeline import OPTIONS

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile a loop that Python calls. Define it below the helpers that it uses."""
    return cast(F, Kernel(_named_after_inputs(function)))


def simple_kernel(function: F) -> F:
    """A kernel that means the same as plain Python, and so need not be compiled for a small job.

    It only indexes its arrays, has no float32, and neither overflows nor divides by zero.
    """
    return cast(F, SimpleKernel(_named_after_inputs(function)))


def helper(function: F) -> F:
    """A function that only kernels call, and inline. It reads tuples of arrays by name alone."""
    return cast(F, inlined(function))


def recursive(signature: object) -> Callable[[F], F]:
    """A helper that calls itself, for which numba needs a signature."""

    def decorate(function: F) -> F:
        # Given to `jit`, the signature would be compiled on import, even if no kernel needs it.
        compiled = numba.jit(no_cpython_wrapper=True, **OPTIONS)(function)
        compile_for = compiled.compile
        compiled.compile = lambda _argument_types: compile_for(signature)
        return cast(F, compiled)

    return decorate


def _named_after_inputs(function: F) -> F:
    """numba files a kernel's machine code under this name, so none that is stale can be loaded.

    Its own check misses helpers in other files, and code that another process is replacing.
    """
    inputs = _checksum(function.__code__.co_filename), _compiled_in(function), _compiler_checksums()
    function.__qualname__ += f"_{zlib.crc32(repr(inputs).encode()):08x}"
    return function


def _compiled_in(function: Any) -> list[object]:
    """The constants and helpers, from any file, that a function's machine code depends on."""
    found: list[object] = []
    for name in function.__code__.co_names:
        value: Any = function.__globals__.get(name)
        if isinstance(value, int | float):
            found.append(value)
        elif hasattr(value, "_defn") or hasattr(value, "py_func"):  # an intrinsic or a helper
            source = getattr(value, "py_func", None) or value._defn
            if source is not function:
                found += [_checksum(source.__code__.co_filename), _compiled_in(source)]
    return found


@cache
def _compiler_checksums() -> list[int]:
    return list(map(_checksum, sorted(Path(__file__).with_name("compiler").glob("*.py"))))


@cache
def _checksum(path: str | Path) -> int:
    """0 for source that is in no file."""
    return zlib.crc32(Path(path).read_bytes()) if Path(path).is_file() else 0


def _count_ones(_context: Any, _value: Any) -> Any:
    return numba.int64(numba.int64), lambda _c, builder, _s, values: builder.ctpop(values[0])


def _count_ones_in_python(value: int) -> int:
    return (value % 2**64).bit_count()


popcount: Callable[[Any], int] = intrinsic(_count_ones)
vars(popcount)["py_func"] = _count_ones_in_python

# Indexing with `at(i)` skips numba's test for a negative index, which blocks vectorisation.
at: Callable[[Any], int] = cast(Any, numba.uint64)
# A cast to int64. numba would mix an unsigned integer with a signed one as a float.
signed: Callable[[Any], int] = cast(Any, numba.int64)
