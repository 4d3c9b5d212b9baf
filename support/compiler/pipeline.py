"""The steps from a kernel's source to its machine code, less those that gain it nothing."""

from typing import Any, ClassVar

from llvmlite import binding as llvm
from numba.core import codegen, compiler

from perfectplay.support.signals import uninterrupted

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


class _RememberingTypes:
    """numba's typing context, which would weigh every overload of `+` anew at each `+`."""

    _signatures: ClassVar[dict[tuple[Any, ...], Any]] = {}

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        call = function, tuple(arguments), tuple(dict(keywords).items())
        if self._signatures.get(call) is None:
            resolve = self._context.resolve_function_type
            self._signatures[call] = resolve(function, arguments, keywords)
        return self._signatures[call]


class ShortPipeline(compiler.Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, *others: Any) -> None:
        super().__init__(_RememberingTypes(typing), *others)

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

    def _finalize_specific(self) -> None:
        with uninterrupted():  # LLVM hands the machine code to a callback, which cannot raise
            super()._finalize_specific()


class OptimisedTwice(OptimisedOnce):
    """It keeps numba's first round, which makes the solver's vector loops a tenth faster."""

    def _optimize_functions(self, module: Any) -> None:
        if module.name != _WRAPPER:
            codegen.JITCodeLibrary._optimize_functions(self, module)
