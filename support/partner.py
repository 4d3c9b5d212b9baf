"""Share a list of small jobs with one fork, for work that threads could not do side by side.

Compiling and drawing hold the GIL. This process works from the front of the list and the fork from
the back, so neighbours that need the same kernels or imports are seldom split between them.
"""

import io
import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection, Pipe
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from perfectplay.support import parallel
from perfectplay.support.forks import become_worker, can_fork, start_fork

R = TypeVar("R")

# With a fork that does nothing: another thread may have held a lock that it will never get.
_PATIENCE_SECONDS = 5


@contextmanager
def with_partner(
    jobs: Sequence[Callable[[], R]], shared: object = None
) -> Iterator[Callable[[], list[R]]]:
    """Start a fork on the jobs. Gives a function that joins in, and returns all their results.

    Whatever the fork fails to do is done here, so an error is raised as if there were no fork.
    Its results come back as copies, but for the one object `shared`.
    """
    with ExitStack() as stack:
        tickets, supply = os.pipe()  # a byte for each job, which only one process can read
        stack.callback(os.close, tickets)
        os.write(supply, bytes(len(jobs)))
        os.close(supply)
        ours, theirs = Pipe(duplex=False)
        stack.enter_context(ours)
        fork = None
        with theirs, suppress(OSError):  # the system may have no room for another process
            if jobs and can_fork():
                fork = start_fork(_work_backwards, jobs, tickets, shared, theirs, ours)
                stack.callback(_stop, fork)

        def finish() -> list[R]:
            front = _while_tickets_last(jobs, tickets)
            left = jobs[len(front) :]
            back = _receive(fork, ours, shared) if fork and left else None
            return front + (back or [job() for job in left])

        yield finish


def _stop(fork: BaseProcess) -> None:
    fork.kill()
    fork.join()


def _while_tickets_last(jobs: Sequence[Callable[[], R]], tickets: int) -> list[R]:
    return [job() for job in jobs if os.read(tickets, 1)]


def _work_backwards(
    jobs: Sequence[Callable[[], Any]],
    tickets: int,
    shared: object,
    pipe: Connection,
    parents_end: Connection,
) -> None:
    class Pickler(pickle.Pickler):
        def persistent_id(self, value: object) -> bool | None:
            return True if value is shared else None

    become_worker(parallel.sharers)  # either of the two may be left to work alone
    parents_end.close()
    with suppress(Exception):
        results = _while_tickets_last(jobs[::-1], tickets)
        Pickler(message := io.BytesIO()).dump(results[::-1])
        pipe.send_bytes(message.getbuffer())


def _receive(fork: BaseProcess, pipe: Connection, shared: object) -> Any:
    """The fork's results, or None if it died or is stuck. Either way it is gone afterwards."""

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, _name: object) -> object:
            return shared

    worked = None
    try:
        while not pipe.poll(_PATIENCE_SECONDS):
            if worked == (worked := _cpu_seconds(fork)):
                return None
        return Unpickler(io.BytesIO(pipe.recv_bytes())).load()
    except (EOFError, OSError):
        return None
    finally:
        _stop(fork)


def _cpu_seconds(fork: BaseProcess) -> float:
    import psutil

    times = psutil.Process(fork.pid).cpu_times()
    return float(times.user + times.system)
