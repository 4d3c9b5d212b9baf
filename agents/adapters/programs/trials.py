"""Try an adapter on a few positions, and see what its answers can mean."""

import ctypes
import operator
import random
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from types import ModuleType
from typing import Any, NamedTuple

from perfectplay.agents.adapters.programs.layouts import BoardLayout, Shape
from perfectplay.agents.adapters.programs.standins import OutOfTime
from perfectplay.agents.adapters.programs.values import plain
from perfectplay.support.errors import describe_exception

START_FACTOR = 6  # setting up, which may train, gets so many times as long as a move
_WAITING_FACTOR = 10  # and a program that uses no processor time is stopped so much later


class Probe(NamedTuple):
    position: str
    mark: str
    legal: tuple[int, ...]
    landing: tuple[int, ...]  # the cells that those moves fill
    wins: frozenset[int]  # the moves that win at once
    losses: frozenset[int]  # and those by which the opponent would


class Result(NamedTuple):
    probe: Probe
    answer: Any = None
    changed: Sequence[tuple[int, Any]] = ()  # cells, and what they now hold
    error: str = ""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise Interrupted in Python code that takes more processor time, however busy the machine."""
    thread, ended = ctypes.c_ulong(threading.get_ident()), threading.Event()
    used, started = time.process_time(), time.monotonic()

    def watch() -> None:
        while not ended.wait(0.1):
            waited = (time.monotonic() - started) / _WAITING_FACTOR
            if max(time.process_time() - used, waited) > seconds:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(OutOfTime))
                return

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        ended.set()


@contextmanager
def tracing(trace: Callable[..., Any] | None) -> Iterator[None]:
    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(earlier)


def seed_generators(seed: int | None) -> None:
    with suppress(TypeError):  # a program may have written `random.seed = 42`
        random.seed(seed)
        if numpy := sys.modules.get("numpy"):
            numpy.random.seed(seed)


class Generators(NamedTuple):
    """The states of Python's and numpy's shared generators."""

    python: tuple[Any, ...]
    numpy: tuple[Any, ...] | None

    @classmethod
    def now(cls) -> "Generators":
        if not (module := sys.modules.get("numpy.random")):
            return cls(random.getstate(), None)
        name, keys, *rest = module.get_state()
        return cls(random.getstate(), (name, keys.tolist(), *rest))

    def restore(self) -> None:
        random.setstate(self.python)
        if self.numpy:
            sys.modules["numpy.random"].set_state(self.numpy)


def results_of(
    text: str, program: ModuleType, probes: Sequence[Probe], seconds: float
) -> Iterator[Result]:
    """What a trial adapter does in each position. The first to run out of time is the last."""
    space: dict[str, Any] = {}
    for seed, probe in enumerate(probes):
        seed_generators(seed)
        try:
            if not space:
                exec(text, space)
                with time_limit(START_FACTOR * seconds):
                    space.get("start", lambda *_: None)(program, probe.mark)
                seed_generators(seed)
            with time_limit(seconds):
                found = Result(probe, *space["move"](program, probe.position, probe.mark))
        except OutOfTime:
            yield Result(probe, error=f"no answer in {seconds:g} s")
            return
        except BaseException as error:
            found = Result(probe, error=describe_exception(error))
        yield found


def written_move(result: Result, own: Any, shape: Shape) -> int | None:
    """The move that put the computer's mark, and nothing else, on the board."""
    if len(result.changed) != 1:
        return None
    ((cell, mark),) = result.changed
    move = cell % shape.width if shape.gravity else cell
    floats = move in result.probe.legal and cell not in result.probe.landing
    return None if floats or plain(mark) != own else move


def read_move(reading: str, result: Result, own: Any, shape: Shape) -> int | None:
    """The move that `reading`, code that uses `answer`, makes of a result. It may be illegal."""
    if result.error:
        return None
    try:
        move = eval(
            reading, {"answer": result.answer, "position": result.probe.position, "own": own}
        )
        if isinstance(move, tuple) and not shape.gravity:
            row, column = map(operator.index, move)
            is_inside = 0 <= row < shape.height and 0 <= column < shape.width
            return row * shape.width + column if is_inside else -1
        return None if isinstance(move, bool) else operator.index(move)
    except Exception:
        return None


def readings_of(
    answers: Sequence[Any], layout: BoardLayout, shape: Shape, may_swap: bool
) -> list[str]:
    """Code for each way in which answers like these may hold a move, the plainest first."""
    found = []
    is_list_of_moves = len({_length(answer) for answer in answers} - {-1, 0}) > 1
    for answer in [] if is_list_of_moves else answers:
        for part, value in _parts("answer", answer, depth=2):
            if layout.keys and not isinstance(value, list | dict) and _is_in(value, layout.keys):
                keys = list(layout.keys)
                if not isinstance(value, int | tuple) and not str(value).isdigit():
                    found.append(f"{keys!r}.index({part})")
            if (isinstance(value, str) and value.isdigit()) or isinstance(value, float):
                found += [f"int({part})", f"int({part}) - 1"]
            elif hasattr(value, "__index__") and not hasattr(value, "__len__"):
                found += [part, f"{part} - 1"]
            elif _length(value) == 2 and not shape.gravity:
                found += [part if isinstance(value, tuple) else f"tuple({part})"]
                found += [f"tuple(n - 1 for n in {part})"]
                found += [f"tuple({part})[::-1]", f"tuple(n - 1 for n in {part})[::-1]"] * may_swap
            elif _length(value) in (shape.cells, shape.cells + 1, shape.height) and layout.blank:
                after = f"enumerate({layout.listed.format(part)})"
                cell = f"i % {shape.width}" if shape.gravity else "i"
                free = 'position[i] == "." and c == own'
                found.append(f"next({cell} for i, c in {after} if {free})")
    return list(dict.fromkeys(found))


def _parts(code: str, value: Any, depth: int) -> Iterator[tuple[str, Any]]:
    yield code, value
    if not depth:
        return
    if isinstance(value, dict):
        for key in list(value)[:4]:
            yield from (
                _parts(f"{code}[{key!r}]", value[key], depth - 1) if isinstance(key, str) else ()
            )
    elif _length(value) in (1, 2, 3, 4) and not isinstance(value, str | set | frozenset):
        for index, each in enumerate(value):
            yield from _parts(f"{code}[{index}]", each, depth - 1)
        if len(value) == 3:
            yield from ((f"{code}[:2]", value[:2]), (f"{code}[1:]", value[1:]))
    elif hasattr(value, "__dict__") and not callable(value):
        names = [name for name in vars(value) if not name.startswith("_")][:6]
        for name in names:
            yield from _parts(f"{code}.{name}", vars(value)[name], depth - 1)
        for row, column in (("row", "col"), ("row", "column"), ("x", "y"), ("y", "x")):
            if row in names and column in names:
                yield f"({code}.{row}, {code}.{column})", (0, 0)


def _length(value: Any) -> int:
    try:
        return len(value)
    except TypeError:
        return -1


def _is_in(value: Any, keys: tuple[Any, ...]) -> bool:
    return isinstance(value, str | int | tuple) and value in keys
