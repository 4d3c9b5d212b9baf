"""Read plain data from a pickle, through an allow-list, so that nothing in the file can run.

numpy's own constructors are not on the list, for they can be made to take bytes for pointers.
Stand-ins check what a pickle says of an array, and only then build it.
"""

import io
import math
import pickle
import re
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

import numpy as np

from perfectplay.support.errors import InputError, printable

_PLAIN_DTYPE = re.compile(r"[biufSU][0-9]{1,4}|O[48]?")
_NETWORKS = ("torch", "keras", "tensorflow", "sklearn", "jax", "stable_baselines3")


def load_pickles(content: bytes, name: str) -> list[Any]:
    """The objects that were pickled into a file, one after another. There is at least one."""
    file, strangers, loaded = io.BytesIO(content), list[_Stranger](), list[Any]()
    try:
        while not loaded or file.tell() < len(content):
            loaded.append(_Unpickler(file, strangers).load())
    except Exception as error:  # pickle documents no list of what bad data may raise
        if all(stranger.is_factory for stranger in strangers):
            raise InputError(f"{name} is cut off, or is not a pickle of plain data.") from error
    for stranger in strangers:
        if not stranger.is_factory:
            raise _refusal(name, printable(stranger.name)[:100])
    return loaded


def _refusal(name: str, found: str) -> InputError:
    if found.partition(".")[0] in _NETWORKS:
        return InputError(
            f"{name} holds a model's weights ({found}), not a table; audit a function that loads "
            "the model and returns its move or its scores."
        )
    advice = "the table alone, as a dict, or its object's attributes, as vars(agent)"
    if found.startswith("pandas."):
        advice = "the table with to_csv"
    return InputError(
        f"{name} holds {found}, and only plain data is read from a pickle, since anything else "
        f"could run code; save {advice}."
    )


class _Stranger:
    """In place of a name that is not allowed. It may only be a defaultdict's unused factory."""

    __slots__ = ("is_factory", "name")

    def __init__(self, name: str) -> None:
        self.name, self.is_factory = name, False

    def __call__(self, *_: object) -> None:
        self.is_factory = False
        raise pickle.UnpicklingError(self.name)

    __setstate__ = __call__


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, strangers: list[_Stranger]) -> None:
        super().__init__(file, encoding="latin1")  # for what Python 2 wrote
        self._strangers = strangers

    def find_class(self, module: str, name: str) -> Any:
        home = module.replace("__builtin__", "builtins").replace("numpy.core", "numpy._core")
        if build := _ALLOWED.get(f"{home}.{name}"):
            return lambda *arguments: build(*arguments)  # a pickle can alter what it is handed
        self._strangers.append(_Stranger(f"{module}.{name}"))
        return self._strangers[-1]


class _DType:
    def __init__(self, code: str, *_: object) -> None:
        if not _PLAIN_DTYPE.fullmatch(code):
            raise ValueError("an array holds neither numbers nor text")
        self.dtype = np.dtype(code[:1] if code[0] == "O" else code)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array(np.ndarray[Any, Any]):
    def __setstate__(self, state: tuple[Any, ...]) -> None:
        *_, shape, kind, fortran, data = state
        if math.prod(shape) * (1 if kind.dtype.hasobject else kind.dtype.itemsize) != len(data):
            raise ValueError("an array's data do not fit its shape")
        super().__setstate__((1, shape, kind.dtype, fortran, data))


def _from_bytes(data: Any, kind: _DType, shape: Any = -1, order: Any = "C") -> Any:
    raw = data.encode("latin1") if isinstance(data, str) else bytes(memoryview(data))
    return np.frombuffer(raw, kind.dtype).reshape(shape, order=order)  # it refuses objects


def _defaultdict(factory: object = None) -> dict[Any, Any]:
    if isinstance(factory, _Stranger):
        factory.is_factory = True
    return {}


_ALLOWED: dict[str, Callable[..., Any]] = {
    "builtins.set": set,
    "builtins.frozenset": frozenset,
    "builtins.bytes": lambda: b"",
    "_codecs.encode": lambda text, _: text.encode("latin1"),
    "collections.OrderedDict": OrderedDict,
    "collections.Counter": dict,
    "collections.defaultdict": _defaultdict,
    "collections.deque": lambda items=(), *_: list(items),
    "numpy.ndarray": lambda: None,  # it is only named
    "numpy.dtype": _DType,
    "numpy._core.multiarray._reconstruct": lambda *_: _Array(0),
    "numpy._core.multiarray.scalar": lambda kind, data: _from_bytes(data, kind).item(),
    "numpy._core.numeric._frombuffer": _from_bytes,
}
