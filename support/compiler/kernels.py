"""What Python calls: a kernel that is compiled on first use, or loaded without the compiler."""

import gc
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba.core import caching
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

from perfectplay.support.compiler.pipeline import OPTIONS, OptimisedOnce, ShortPipeline
from perfectplay.support.signals import uninterrupted


class Kernel(CPUDispatcher):  # type: ignore[misc]
    """It is kept on disk, unless neither the install nor the user's cache folder can be written."""

    library: type[OptimisedOnce] = OptimisedOnce

    def __init__(self, function: Callable[..., Any], *_when_unpickled: Any) -> None:
        super().__init__(function, {}, dict(OPTIONS), pipeline_class=self._compiler_for)
        with suppress(RuntimeError):
            self._cache = _Cache(function)

    def on_disk(self) -> bool:
        """Whether it was ever compiled, for any arguments, from its present source."""
        return isinstance(self._cache, _Cache) and not self._cache.is_empty()

    def compile(self, signature: Any) -> Any:
        with global_compiler_lock:
            collecting = gc.isenabled()
            gc.disable()  # the compiler's many small objects would set off a collection of all
            try:
                return super().compile(signature)
            finally:
                if collecting:
                    gc.enable()

    def _compiler_for(self, typing: Any, target: Any, _library: None, *others: Any) -> Any:
        library = self.library(target.codegen(), self.py_func.__qualname__)
        library.enable_object_caching()
        return ShortPipeline(typing, target, library, *others)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    def is_empty(self) -> bool:
        with suppress(OSError):
            return not self._cache_file._load_index()
        return True

    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba's own would first import all that it can compile, SciPy's BLAS too."""
        rtsys.initialize(context)
        with suppress(OSError), uninterrupted():
            found = self._load_overload(signature, context)
            # Two processes that save at once may give two signatures one file.
            if found and found.signature.args == tuple(signature):
                return found
        return None
