"""Work on several items at once in forks of this process, which can be stopped at any moment."""

import gc
import multiprocessing
import signal
import sys
import warnings
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe, wait
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar, cast

from perfectplay.support import parallel, progress
from perfectplay.support.signals import terminable

T = TypeVar("T")
R = TypeVar("R")

_SECONDS_TO_END = 10


def in_forks(
    work: Callable[[T], R], items: Sequence[T], lost: Callable[[T], R], most: int
) -> Generator[tuple[int, R], None, None]:
    """Each item's index and result, as they finish. `lost` gives that of one whose fork died.

    Closing the iterator ends the forks. Where forks are unsafe or useless, this process works.
    """
    count = min(parallel.cores(), len(items), most)
    if count < 2 or not can_fork():
        yield from enumerate(map(work, items))
        return
    forks: dict[Connection, BaseProcess] = {}
    busy: dict[Connection, int] = {}
    waiting = list(range(len(items)))[::-1]

    def start() -> Connection:
        ours, theirs = Pipe()
        forks[ours] = start_fork(_serve, work, items, theirs, [ours, *forks], count)
        theirs.close()
        return ours

    def assign(pipe: Connection) -> None:
        busy[pipe] = waiting.pop()
        with suppress(OSError):  # that it is dead shows when its result is read
            pipe.send(busy[pipe])

    try:
        for _ in range(count):
            assign(start())
        while busy:
            pipe = cast(Connection, wait(list(busy))[0])
            index = busy.pop(pipe)
            try:
                result = pipe.recv()
            except (EOFError, OSError):
                result, pipe = lost(items[index]), start()
            if waiting:
                assign(pipe)
            yield index, _unless_raised(result)
    finally:
        _end(forks)


def can_fork() -> bool:
    """Whether a fork is safe here, and would have a core to itself."""
    allowed = sys.platform == "linux" and not multiprocessing.current_process().daemon
    return allowed and parallel.cores() > 1


def start_fork(work: Callable[..., object], *arguments: object) -> BaseProcess:
    fork = multiprocessing.get_context("fork").Process(target=work, args=arguments)
    with warnings.catch_warnings(action="ignore"):  # of threads, whose locks it does not need
        fork.start()
    return fork


def become_worker(sharers: int) -> None:
    """A fork calls this first. It is one of so many processes that share the cores."""
    gc.freeze()  # or each full collection would search, and so copy, all of the parent's objects
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the parent's to handle
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    parallel.sharers, progress.display = sharers, None


def _unless_raised(result: Any) -> Any:
    if isinstance(result, BaseException):
        raise result
    return result


def _end(forks: dict[Connection, BaseProcess]) -> None:
    for fork in forks.values():
        fork.terminate()
    for pipe, fork in forks.items():
        fork.join(_SECONDS_TO_END)
        fork.kill()
        pipe.close()


def _serve(
    work: Callable[[T], R],
    items: Sequence[T],
    pipe: Connection,
    others: list[Connection],
    count: int,
) -> None:
    become_worker(sharers=count)
    for other in others:
        other.close()
    with suppress(EOFError, OSError, KeyboardInterrupt), terminable():
        while True:
            item = items[pipe.recv()]
            try:
                result: R | Exception = work(item)
            except Exception as error:
                result = error
            pipe.send(result)
