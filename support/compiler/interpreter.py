"""Run a kernel's own source as plain Python, while that is quicker than compiling it."""

from collections.abc import Callable
from functools import cached_property
from types import FunctionType
from typing import Any

import numba
import numpy as np

from perfectplay.support.compiler.kernels import Kernel
from perfectplay.support.compiler.pipeline import OptimisedTwice


class SimpleKernel(Kernel):
    """Unless its machine code is on disk, it is interpreted for its first few entries."""

    library = OptimisedTwice
    entries_left = 2**16  # of its arrays, over all calls: enough for the classes of tic-tac-toe

    def interpret(self, *arguments: Any) -> Any:
        return self._plain(*map(_with_plain_numbers, arguments))

    @cached_property
    def _plain(self) -> Callable[..., Any]:
        return _without_numba(self.py_func)

    def _compile_for_args(self, *arguments: Any) -> Any:
        """numba calls this when it lacks machine code for a call, and then calls the result."""
        self.entries_left -= sum(a.size for a in arguments if isinstance(a, np.ndarray))
        if self.entries_left < 0 or self.on_disk():
            return super()._compile_for_args(*arguments)
        return self.interpret


def _without_numba(function: Any) -> Callable[..., Any]:
    """A copy whose helpers and casts to integers are plain Python."""

    def plain(value: Any) -> Any:
        if isinstance(value, numba.types.Integer):
            return int
        return _without_numba(value.py_func) if hasattr(value, "py_func") else value

    code, known = function.__code__, function.__globals__
    return FunctionType(code, {name: plain(known[name]) for name in code.co_names if name in known})


def _with_plain_numbers(value: Any) -> Any:
    """numpy's small integers overflow where numba's widen. A memoryview gives Python's."""
    if isinstance(value, np.ndarray):
        return value.view((np.record, value.dtype)) if value.dtype.names else value.data
    if isinstance(value, tuple):
        return value._make(map(_with_plain_numbers, value))  # type: ignore[attr-defined]
    return value.item() if isinstance(value, np.generic) else value
