"""One worker process, as its parent sees it: started when needed, and again after it has died."""

import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import IO, Any

import psutil

from perfectplay.agents.adapters.functions import worker
from perfectplay.agents.adapters.functions.doubts import Doubt
from perfectplay.agents.adapters.functions.loading import Given
from perfectplay.agents.adapters.functions.messages import (
    Answer,
    Branch,
    Failure,
    Job,
    Mode,
    Observed,
    Outcome,
    Setup,
    Traits,
)
from perfectplay.agents.adapters.functions.recall import CAN_FORK, fork
from perfectplay.agents.adapters.functions.watchdog import Watchdog
from perfectplay.support.errors import InputError
from perfectplay.support.limits import memory, memory_is_short

IMPORT_SECONDS = 10  # on top of the time for a move
_BULK = 500  # questions; if a job this long is cut short, the rest is done again one by one
# A new interpreter, given our search path, in which the user's __main__ is never run again.
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {worker.__name__} import main; main()"
_starting = threading.Lock()
_pipes: set[IO[bytes]] = set()  # our ends of every worker's, which a fork must not keep open


class Worker:
    def __init__(self, setup: Setup, hash_seed: int) -> None:
        self._setup, self._hash_seed, self._closed = setup, hash_seed, False
        self._process: Any = None
        self._watchdog = Watchdog(self._kill)
        self._memory_checked, self._out_of_memory = monotonic(), False

    @property
    def is_running(self) -> bool:
        return self._process is not None

    def start(self) -> Traits:
        setup, forks = self._setup, isinstance(self._setup.loader, Given)
        with _starting:
            self._process = _Fork(setup) if forks else self._interpreter()
            _pipes.update((self._process.stdin, self._process.stdout))
        if self._closed:
            self._kill()
        if not forks:
            self._send(setup)
        ready = self._receive(limit := setup.how.timeout + setup.load_seconds + IMPORT_SECONDS)
        if isinstance(ready, Traits):
            return ready
        name, hung, status = setup.loader.name, self._watchdog.fired, self.stop()
        if hung:
            raise InputError(
                f"Loading {name} did not finish in {limit:g} s; raise --timeout, or put what "
                'runs on import under if __name__ == "__main__".'
            )
        raise InputError(f"Loading {name} ended its process with status {status}.")

    def answers(self, job: Job, given_up: Callable[[], bool]) -> Iterator[Answer | Observed]:
        """As `Answerer.answers`. A call that hangs or crashes costs only its own answer."""
        due = len(job.questions) + bool(job.batch)
        one_each = job.mode is Mode.RESTARTED and not CAN_FORK
        job = job._replace(in_bulk=due >= _BULK)
        while True:
            if one_each:
                self.stop()
            if self._process is None:
                self.start()
            questions: Any = list(map(tuple, job.questions[: 1 if one_each else None]))
            self._send(job._replace(questions=questions))
            done, limit = 0, self._setup.how.timeout + worker.HEARTBEAT_SECONDS
            while isinstance(
                sent := self._receive(limit if done < due else worker.CHECK_SECONDS, given_up), list
            ):
                yield from (Answer(list(map(Branch._make, each[0])), *each[1:]) for each in sent)
                done += len(sent)
            if sent is not None:
                yield sent
            elif (lost := self._lost_answer()) and done < due and not job.in_bulk:
                yield lost
                done += 1
            if not (due := due - done):
                return
            job = job._replace(
                questions=job.questions[-due:], seed=job.seed + (done << 32), in_bulk=False
            )

    def close(self) -> None:
        """End the process, from any thread. No other is started."""
        self._closed = True
        self._kill()
        self._watchdog.close()

    def stop(self) -> int | None:
        """End the process, and give its status."""
        self._kill()
        process, self._process = self._process, None
        if process is None:
            return None
        with _starting:
            for pipe in (process.stdin, process.stdout):
                _pipes.discard(pipe)
                with suppress(OSError):
                    pipe.close()
        return int(process.wait())

    def _lost_answer(self) -> Answer:
        hung, status = self._watchdog.fired, self.stop()
        if hung and not self._out_of_memory:
            return Answer([], Doubt.TIMEOUT, seconds=self._setup.how.timeout)
        cause = "it used up the memory" if hung else f"its process ended with status {status}"
        self._out_of_memory = False
        return Answer([Branch(1.0, Failure(Outcome.CRASH, cause))])

    def _interpreter(self) -> "subprocess.Popen[bytes]":
        settings = {"OMP_NUM_THREADS": "1", **os.environ, "PYTHONHASHSEED": str(self._hash_seed)}
        return subprocess.Popen(
            [sys.executable, "-c", _START, *(str(Path(entry).resolve()) for entry in sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=settings | {"PYTHONIOENCODING": "utf-8"},
        )

    def _send(self, message: object) -> None:
        """It is pickled twice, so that the worker's listening thread imports nothing."""
        with suppress(OSError):  # that it is dead shows when its reply is read
            self._process.stdin.write(pickle.dumps(pickle.dumps(message)))
            self._process.stdin.flush()

    def _receive(self, seconds: float, given_up: Callable[[], bool] = bool) -> Any:
        self._watchdog.allow(seconds, lambda: given_up() or self._takes_the_last_memory())
        try:
            message = pickle.load(self._process.stdout)
        except (EOFError, pickle.UnpicklingError):
            return None
        finally:
            self._watchdog.rest()
        if isinstance(message, Exception):
            self.stop()
            raise message
        return None if self._watchdog.fired else message

    def _takes_the_last_memory(self) -> bool:
        if monotonic() > self._memory_checked + 0.2 and (process := self._process):
            self._memory_checked = monotonic()
            with suppress(psutil.Error):
                used = psutil.Process(process.pid).memory_info().rss
                self._out_of_memory = used > memory() / 10 and memory_is_short()
        return self._out_of_memory

    def _kill(self) -> None:
        if (process := self._process) is None:
            return
        with suppress(OSError, psutil.Error):
            if hasattr(os, "killpg"):
                os.killpg(process.pid, 9)
            else:
                for child in psutil.Process(process.pid).children(recursive=True):
                    child.kill()
        process.kill()


class _Fork:
    """The part of `Popen` that is needed, for a worker that is a fork of this process."""

    def __init__(self, setup: Setup) -> None:
        (jobs, to_child), (from_child, results) = os.pipe(), os.pipe()
        self._status: int | None = None
        self.pid = fork()
        if self.pid == 0:
            try:
                gc.freeze()  # so that no object of the parent's is finalised here
                for descriptor in (to_child, from_child, *(pipe.fileno() for pipe in _pipes)):
                    os.close(descriptor)
                _reset_after_fork()
                worker.serve(setup, os.fdopen(jobs, "rb"), os.fdopen(results, "wb"))
            finally:
                os._exit(1)
        os.close(jobs)
        os.close(results)
        self.stdin, self.stdout = os.fdopen(to_child, "wb"), os.fdopen(from_child, "rb")

    def kill(self) -> None:
        if self._status is None:
            with suppress(OSError):
                os.kill(self.pid, 9)

    def wait(self) -> int:
        if self._status is None:
            self._status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        return self._status


def _reset_after_fork() -> None:
    from perfectplay.support import progress

    global _starting
    _starting, progress.display = threading.Lock(), None
    _pipes.clear()
