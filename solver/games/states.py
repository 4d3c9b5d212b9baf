"""A user's states and actions as keys, as text and as features, whatever they are made of."""

from collections import deque
from collections.abc import Callable, Hashable, Iterator, Mapping, Set
from enum import Enum
from numbers import Number
from typing import Any

import numpy as np

Key = Callable[[Any], Hashable]
_ATOMS = frozenset({int, float, bool, str, bytes, type(None)})


def is_plain(value: object) -> bool:
    """Whether a value cannot change and is compared by content, and so is its own key."""
    return type(value) in _ATOMS or (
        isinstance(value, tuple | frozenset) and all(map(is_plain, value))
    )


def quickest_key(example: Any) -> Key | None:
    """What `freeze` does, for values of this one's form, with as little work as may be.

    None if they are their own keys.
    """
    if is_plain(example):
        return None
    if type(example) is list and all(map(is_plain, example)):
        return tuple
    if type(example) is list and all(type(r) is list and is_plain(tuple(r)) for r in example):
        return lambda rows: tuple(map(tuple, rows))
    return freeze


def freeze(value: Any) -> Hashable:
    """A key that is equal for values with equal content. Raises TypeError if there is none."""
    if type(value) in _ATOMS:
        return value  # type: ignore[no-any-return]
    if isinstance(value, (list, tuple, deque)):
        return tuple(value) if _ATOMS.issuperset(map(type, value)) else tuple(map(freeze, value))
    if isinstance(value, np.ndarray | np.generic):
        return freeze(value.tolist())
    if isinstance(value, Mapping):
        items = frozenset(zip(map(freeze, value), map(freeze, value.values()), strict=True))
        return (items, freeze(vars(value))) if getattr(value, "__dict__", None) else items
    if isinstance(value, Set):
        return frozenset(map(freeze, value))
    if isinstance(value, Enum):
        return value if isinstance(value, int | str) else str(value)
    if isinstance(value, bytearray):
        return bytes(value)
    if isinstance(value, Number | str | range) or (callable(value) and hasattr(value, "__name__")):
        return value  # type: ignore[no-any-return]
    if attributes := _attributes(value):
        return type(value).__name__, *map(freeze, attributes.values())
    raise TypeError(f"a {type(value).__name__} has no content that can be compared")


def text_of(value: Any) -> str:
    """A state or an action on one line. Equal content gives the same text in every process."""
    return " / ".join(str(value if isinstance(value, str) else _written(value)).splitlines())


def leaves(key: Hashable, path: tuple[object, ...] = ()) -> Iterator[Hashable]:
    """The smallest parts of a frozen value, each with its place. A string's are its letters."""
    if isinstance(key, tuple) or (isinstance(key, str) and len(key) > 1):
        for place, part in enumerate(key):
            yield from leaves(part, (*path, place))
    elif isinstance(key, frozenset):
        for member in key:
            pair = isinstance(member, tuple) and len(member) == 2
            yield from leaves(member[1], (*path, member[0])) if pair else [(path, member)]
    else:
        yield path, key


def _written(value: Any) -> str:
    def listed(parts: Any, write: Callable[[Any], str] = _written) -> list[str]:
        return list(map(write, parts))

    kind = type(value)
    if isinstance(value, np.ndarray | np.generic):
        return _written(value.tolist())
    if kind in (set, frozenset):
        return "{" + ", ".join(sorted(listed(value))) + "}"
    if kind is dict:
        pairs = listed(value.items(), lambda pair: ": ".join(listed(pair)))
        return "{" + ", ".join(sorted(pairs)) + "}"
    if kind in (list, tuple) and not _ATOMS.issuperset(map(type, value)):
        return ("[{}]" if kind is list else "({})").format(", ".join(listed(value)))
    if isinstance(value, Enum):
        return value.name
    if " at 0x" in (text := repr(value)) or hasattr(kind, "__dataclass_fields__"):
        fields = (f"{name}={_written(part)}" for name, part in _attributes(value).items())
        return f"{kind.__name__}({', '.join(fields)})"
    return text


def _attributes(value: object) -> dict[str, Any]:
    """An object's own attributes; a dataclass's fields, without what it has cached beside them."""
    kind = type(value)
    names = getattr(kind, "__dataclass_fields__", None) if _is_frozen(kind) else None
    if names is None:
        slots = (name for base in kind.__mro__ for name in getattr(base, "__slots__", ()))
        names = [*sorted(getattr(value, "__dict__", ())), *slots]
    return {name: getattr(value, name) for name in names if hasattr(value, name)}


def _is_frozen(kind: type) -> bool:
    return getattr(getattr(kind, "__dataclass_params__", None), "frozen", False)
