"""Readings of the clock that report when they decide something.

An agent may time its move and print the result. Only one that compares a reading, takes it apart,
or turns it into a plain whole number, can play differently for it.
"""

import sys
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from perfectplay.agents.adapters.functions.origins import package_of

# Functions of the module `time`.
CLOCKS = [
    name + unit
    for name in ("time", "monotonic", "perf_counter", "process_time", "thread_time")
    for unit in ("", "_ns")
] + ["clock_gettime", "clock_gettime_ns", "localtime", "gmtime", "ctime", "asctime", "strftime"]
_ARITHMETIC = [
    side + name
    for name in ("add", "sub", "mul", "truediv", "floordiv", "pow")
    for side in ("", "r")
] + ["neg", "abs", "round", "str", "repr", "format"]
_DECISIONS = [
    side + name for name in ("mod", "divmod", "and", "or", "xor", "rshift") for side in ("", "r")
] + ["lt", "le", "gt", "ge", "eq", "ne", "bool", "hash", "int", "trunc", "floor", "ceil"]
_TAKING_APART = ["getitem", "iter", "contains", "eq", "ne", "lt", "le", "gt", "ge", "hash"]
_AS_A_KEY = {"eq", "ne", "hash", "str", "repr", "format"}
_STILL_READINGS = {"total_seconds", "timestamp", "isoformat", "strftime", "ctime"}
_ONLY_KEEP_TIME = {*sys.stdlib_module_names, "perfectplay", "tqdm", "rich", "loguru", "numba"}


class _Reading:
    _on_use: Callable[[], object] = bool  # left so only in what is made from one that was used


class _Seconds(_Reading, float):
    pass


class _Nanoseconds(_Reading, int):
    pass


class _Key(_Reading, int):
    """A number that differs from run to run, but is harmless as the key of a dict."""


class _Composite(_Reading):
    """A reading with parts, such as its `second`. To ask for one is to use it."""

    def __getattribute__(self, name: str) -> Any:
        if name in _STILL_READINGS:
            method = getattr(_plain(self), name)
            return lambda *given, **named: _reading(method(*given, **named), self._on_use)
        if not name.startswith("_"):
            self._on_use()
        return super().__getattribute__(name)


class _Moment(_Composite, datetime):
    pass


class _Duration(_Composite, timedelta):
    pass


class _Text(_Composite, str):
    def __int__(self) -> int:
        return int(self[:])

    def __float__(self) -> float:
        return float(self[:])


def is_reading(value: object) -> bool:
    return isinstance(value, _Reading)


def as_key(number: int, on_use: Callable[[], object]) -> int:
    """`number`, which calls `on_use` if it is put to any use but to be looked up or printed."""
    key = _Key(number)
    key._on_use = on_use
    return key


def watched_clock(
    clock: Callable[..., Any], on_read: Callable[[], bool], on_use: Callable[[], None]
) -> Callable[..., Any]:
    """`clock`, whose readings call `on_use` if `on_read` said that they are to be watched."""

    def read(*given: object, **named: object) -> Any:
        reader = package_of(sys._getframe(1).f_globals.get("__name__"))
        value = clock(*given, **named)
        return _reading(value, on_use) if reader not in _ONLY_KEEP_TIME and on_read() else value

    return staticmethod(read)  # as an attribute of a class, it is not handed the instance


def _reading(value: Any, on_use: Callable[[], object]) -> Any:
    reading: _Reading
    if value is NotImplemented:
        return value
    if isinstance(value, float | int):
        reading = _Seconds(value) if isinstance(value, float) else _Nanoseconds(value)
    elif isinstance(value, str):
        reading = _Text(value)
    elif type(value) is datetime:
        reading = _Moment.combine(value.date(), value.timetz())
    elif type(value) is timedelta:
        reading = _Duration(value.days, value.seconds, value.microseconds)
    else:  # its use cannot be watched
        on_use()
        return value
    reading._on_use = on_use
    return reading


def _plain(reading: Any) -> Any:
    """The same value, unwatched."""
    if isinstance(reading, datetime):
        return datetime.combine(datetime.date(reading), datetime.timetz(reading))
    base: Any = type(reading).__bases__[1]
    return reading[:] if base is str else base.__pos__(reading)


def _arithmetic(base: type, name: str) -> Callable[..., Any]:
    def method(self: Any, *others: Any) -> Any:
        value = getattr(_plain(self), name)(*others)
        if value is NotImplemented and base is int:
            value = getattr(int.__float__(self), name)(*others)
        return _reading(value, self._on_use)

    return method


def _decision(base: type, name: str) -> Callable[..., Any]:
    def method(self: Any, *others: Any) -> Any:
        self._on_use()
        return getattr(base, name)(self, *others)

    return method


def _watch(kind: type, names: list[str], method: Callable[[type, str], object]) -> None:
    base = kind.__bases__[1]
    for name in (f"__{name}__" for name in names):
        if any(name in vars(each) for each in base.__mro__):
            setattr(kind, name, method(base, name))


for _kind in (_Seconds, _Nanoseconds, _Moment, _Duration):
    _watch(_kind, _ARITHMETIC, _arithmetic)
    _watch(_kind, _DECISIONS, _decision)
_watch(_Text, _TAKING_APART, _decision)
_watch(_Key, [name for name in _ARITHMETIC + _DECISIONS if name not in _AS_A_KEY], _decision)
