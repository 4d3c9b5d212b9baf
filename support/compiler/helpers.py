"""Translate a helper once, and leave it to each kernel that inlines it to optimise it.

numba would optimise it and make machine code of it first, and again for each constant and each
width of integer that it is called with.
"""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

from numba import types
from numba.core import codegen, compiler
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from perfectplay.support.compiler.pipeline import OPTIONS, ShortPipeline
from perfectplay.support.compiler.references import by_reference


def inlined(function: Callable[..., Any]) -> Any:
    """The function as compiled code calls it. Its `py_func` is the function itself."""

    def typed(_context: Any, *kinds: Any) -> Any:
        code = _translated(function, tuple(map(_widened, kinds)))

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            context.add_linking_libs([code.library, *code.library.needs])
            return context.call_internal(builder, code.fndesc, signature, values)

        return code.signature, emit

    first = inspect.Parameter("_context", inspect.Parameter.POSITIONAL_ONLY)
    parameters = [first, *inspect.signature(function).parameters.values()]
    vars(typed)["__signature__"] = inspect.Signature(parameters)
    typed.__name__ = function.__name__
    helper = intrinsic(typed)
    helper.py_func = function
    return helper


def _widened(kind: Any) -> Any:
    """Every integer that fits becomes an int64, as it would in any arithmetic."""
    if isinstance(kind, types.Integer) and kind != types.uint64:
        return types.int64
    return by_reference(types.unliteral(kind))


@cache
def _translated(function: Callable[..., Any], kinds: tuple[Any, ...]) -> Any:
    flags, target = compiler.Flags(), cpu_target.target_context
    only_inlined = {"forceinline": True, "no_cpython_wrapper": True}
    cpu_target.options.parse_as_flags(flags, OPTIONS | only_inlined)
    flags.no_compile = True
    library = _Unoptimised(target.codegen(), function.__name__)
    return compiler.compile_extra(
        cpu_target.typing_context, target, function, kinds, None, flags, {}, library, ShortPipeline
    )


class _Unoptimised(codegen.JITCodeLibrary):  # type: ignore[misc]
    """One helper's code. The kernel links it, and each library that it `needs`, once."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.needs: dict[Any, None] = {}  # in order of use

    def add_linking_library(self, library: Any) -> None:
        self.needs[library] = None

    def finalize(self) -> None:
        self._finalized = True

    def _optimize_functions(self, _module: Any) -> None: ...
