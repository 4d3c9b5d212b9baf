"""Compile a kernel with one round of optimisation, and load it again without the compiler."""

import gc
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from llvmlite import binding as llvm
from numba.core import caching, codegen, compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

# Kernels fill arrays that their callers allocate. That lets numba drop its reference counting,
# which would otherwise cost more than the work in a helper that takes a tuple of arrays.
OPTIONS = {
    "nopython": True,
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
_WRAPPER = "wrapper"  # numba's name for the code that Python calls
# numba's passes for what no kernel has: closures, `with` blocks and arithmetic on whole arrays.
_NEEDLESS = {
    "with_lifting",
    "inline_closure_likes",
    "make_function_op_code_to_jit_function",
    "nopython_rewrites",
}


class ShortPipeline(compiler.Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0].name() not in _NEEDLESS]
        pipeline.finalize()
        return [pipeline]


class OptimisedOnce(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A kernel's code. numba's own has two earlier rounds, and optimises the call from Python."""

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions if module.name == _WRAPPER else ():
            if not function.is_declaration:
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        super().add_ir_module(module)

    def _optimize_functions(self, _module: Any) -> None: ...

    def _optimize_final_module(self) -> None:
        tuning = llvm.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_vectorization = tuning.loop_interleaving = True
        tuning.loop_unrolling = tuning.slp_vectorization = False
        builder = llvm.create_pass_builder(self.codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class OptimisedTwice(OptimisedOnce):
    """It keeps numba's first round, which makes the solver's vector loops a tenth faster."""

    def _optimize_functions(self, module: Any) -> None:
        if module.name != _WRAPPER:
            codegen.JITCodeLibrary._optimize_functions(self, module)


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
        with suppress(OSError):
            found = self._load_overload(signature, context)
            # Two processes that save at once may give two signatures one file.
            if found and found.signature.args == tuple(signature):
                return found
        return None
