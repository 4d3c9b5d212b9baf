"""Hand a helper a named tuple of arrays as one pointer.

numba would spell out seven or more numbers for each array, in each call and each use of the tuple.
LLVM removes all that again, but it is much of what there is to compile.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, lower_cast, lower_getattr_generic, models, register_model


class _Reference(types.Type):  # type: ignore[misc]
    """It has the tuple's fields as attributes, and cannot be indexed or unpacked."""

    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"&{target}")

    @property
    def mangling_args(self) -> tuple[str, tuple[str]]:
        return "Reference", (self.target.instance_class.__name__,)

    @property
    def key(self) -> Any:
        return self.target


def by_reference(kind: Any) -> Any:
    """The type as which a helper takes a value of this type."""
    is_tuple = isinstance(kind, types.BaseNamedTuple)
    return _Reference(kind) if is_tuple and _holds_arrays(kind) else kind


def _holds_arrays(kind: Any) -> bool:
    if isinstance(kind, types.BaseNamedTuple):
        return any(map(_holds_arrays, kind))
    return isinstance(kind, types.Array)


def _pointer(manager: Any, reference: _Reference) -> Any:
    pointer = manager[reference.target].get_value_type().as_pointer()
    return models.PrimitiveModel(manager, reference, pointer)


class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = _Reference

    def generic_resolve(self, reference: _Reference, name: str) -> Any:
        kind = dict(zip(reference.target.fields, reference.target, strict=True)).get(name)
        return by_reference(kind)


def _read_field(_context: Any, builder: Any, reference: _Reference, pointer: Any, name: str) -> Any:
    index = reference.target.fields.index(name)
    field = cgutils.gep_inbounds(builder, pointer, 0, index)
    nested = isinstance(by_reference(reference.target[index]), _Reference)
    return field if nested else builder.load(field)


def _refer_to(_context: Any, builder: Any, _from: Any, _to: Any, value: Any) -> Any:
    return cgutils.alloca_once_value(builder, value)


register_model(_Reference)(_pointer)
infer_getattr(_Fields)
lower_getattr_generic(_Reference)(_read_field)
lower_cast(types.BaseNamedTuple, _Reference)(_refer_to)
