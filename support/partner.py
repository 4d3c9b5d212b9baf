"""Share a list of small jobs with one fork, for work that threads could not do side by side.

Compiling and drawing hold the GIL. This process works from the front of the list and the fork from
the back, so neighbours that need the same kernels or imports are seldom split between them.
"""

import io
import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any, TypeVar

from perfectplay.support.forks import become_worker, can_fork, start_fork

R = TypeVar("R")

# For the fork's last job. Another thread may have held a lock that the fork will never get.
_PATIENCE_SECONDS = 60


@contextmanager
def with_partner(
    jobs: Sequence[Callable[[], R]], shared: object = None
) -> Iterator[Callable[[], list[R]]]:
    """Start a fork on the jobs. Gives a function that joins in, and returns all their results.

    Whatever the fork fails to do is done here, so an error is raised as if there were no fork.
    Its results come back as copies, but for the one object `shared`.
    """
    if not (jobs and can_fork()):
        yield lambda: [job() for job in jobs]
        return
    tickets, supply = os.pipe()  # a byte for each job, which only one process can read
    os.write(supply, bytes(len(jobs)))
    os.close(supply)
    ours, theirs = Pipe(duplex=False)
    fork = start_fork(_work_backwards, jobs, tickets, shared, theirs, ours)
    theirs.close()

    def finish() -> list[R]:
        front = _while_tickets_last(jobs, tickets)
        left = jobs[len(front) :]
        back = _receive(ours, shared) if left else None
        fork.kill()
        return front + (back or [job() for job in left])

    try:
        yield finish
    finally:
        fork.kill()
        fork.join()
        ours.close()
        os.close(tickets)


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

    become_worker(sharers=2)
    parents_end.close()
    with suppress(Exception):
        results = _while_tickets_last(jobs[::-1], tickets)
        Pickler(message := io.BytesIO()).dump(results[::-1])
        pipe.send_bytes(message.getbuffer())


def _receive(pipe: Connection, shared: object) -> Any:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, _name: object) -> object:
            return shared

    with suppress(EOFError, OSError):
        if pipe.poll(_PATIENCE_SECONDS):
            return Unpickler(io.BytesIO(pipe.recv_bytes())).load()
    return None
