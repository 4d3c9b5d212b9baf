"""The process in which a user's agent runs. It reads jobs, and writes each answer as it comes."""

import io
import os
import pickle
import signal
import sys
import threading
from queue import SimpleQueue
from time import monotonic
from typing import IO, Any, NoReturn

from perfectplay.agents.adapters.functions.answering import Answerer
from perfectplay.agents.adapters.functions.messages import Answer, Job, Observed, Question, Setup
from perfectplay.agents.adapters.functions.rng import RngWatcher
from perfectplay.support.errors import InputError, describe_exception

CHECK_SECONDS = 120  # for a look at the agent's memory
_CPUS = os.cpu_count() or 1
HEARTBEAT_SECONDS = 0.05  # a call never starts later than this after the last message


def main() -> NoReturn:
    """In a new interpreter. The pipes move, so that no printing or input() can touch them."""
    jobs, results = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    serve(None, jobs, results)


def serve(setup: Setup | None, jobs: IO[bytes], results: IO[bytes]) -> NoReturn:
    """Load the agent, and answer jobs until their pipe is closed. The setup may be the first."""
    outbox = _Outbox(results)
    try:
        _detach()
        files = _OpenedFiles()
        waiting: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=_listen, args=(jobs, waiting), daemon=True).start()
        setup = setup or pickle.loads(waiting.get())
        assert setup
        outbox.silence = 2 * (setup.how.timeout + setup.load_seconds + CHECK_SECONDS)
        with RngWatcher(setup.seed) as watcher:
            answerer = _load(setup, watcher)
            files.written.clear()
            answerer.caller.on_call = outbox.beat
            outbox.send(answerer.traits)
            while True:
                job: Job = pickle.loads(waiting.get())
                questions = list(map(Question._make, job.questions))
                for message in answerer.answers(job._replace(questions=questions)):
                    if isinstance(message, Observed):
                        outbox.flush()
                        outbox.send(message | files.observed())
                    else:
                        outbox.add(message, at_once=not job.in_bulk)
    except InputError as error:
        outbox.send(InputError(str(error)))
    except Exception as error:  # not the agent's: those are caught in the call
        outbox.send(RuntimeError(f"A worker failed with {describe_exception(error)}."))
    finally:
        os._exit(1)


def _load(setup: Setup, watcher: RngWatcher) -> Answerer:
    watcher.loading = True
    agent, notes = setup.loader.load()
    answerer = Answerer(agent, notes, setup, watcher, private=True)
    watcher.loading = False
    return answerer


class _Outbox:
    """Answers go in lists, as plain tuples, which are pickled several times as fast."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe, self._sent = pipe, monotonic()
        self._answers: list[tuple[Any, ...]] = []
        self.silence = 0.0  # seconds, after which a parent that is alive would have ended us

    def send(self, message: object) -> None:
        self._pipe.write(pickle.dumps(message))
        self._pipe.flush()
        self._sent = monotonic()
        if hasattr(signal, "setitimer"):  # a loop in C would keep `_listen` from ending an orphan
            signal.setitimer(signal.ITIMER_PROF, min(self.silence * _CPUS, 1e8))

    def add(self, answer: Answer, *, at_once: bool) -> None:
        self._answers.append((list(map(tuple, answer.branches)), *answer[1:]))
        if at_once:
            self.flush()

    def flush(self) -> None:
        self.send(self._answers)
        self._answers = []

    def beat(self) -> None:
        if monotonic() - self._sent > HEARTBEAT_SECONDS:
            self.flush()


def _detach() -> None:
    """Leave the terminal to the parent: its Ctrl-C, its input and its output."""
    if hasattr(os, "setsid"):
        os.setsid()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    _kept.extend([sys.stdin, sys.stdout, sys.stderr])
    sys.stdin = io.TextIOWrapper(io.BytesIO(), "utf-8")
    sys.stdout = sys.stderr = os.fdopen(nowhere, "w", encoding="utf-8", errors="replace")
    sys.__stdout__ = sys.__stderr__ = sys.stdout  # type: ignore[misc]


_kept: list[object] = []  # the streams that were replaced, which would close a pipe if collected


def _listen(jobs: IO[bytes], waiting: "SimpleQueue[bytes]") -> None:
    """Pass the jobs on. The pipe closes when the parent dies, on any system, and that ends us."""
    try:
        while True:
            waiting.put(pickle.load(jobs))
    finally:
        if hasattr(os, "killpg"):
            os.killpg(os.getpid(), signal.SIGKILL)  # with whatever the agent has started
        os._exit(1)


class _OpenedFiles:
    """The data files that this process opens."""

    def __init__(self) -> None:
        self.read: set[str] = set()
        self.written: set[str] = set()
        sys.addaudithook(self._note)

    def observed(self) -> Observed:
        return Observed(files_read=frozenset(self.read), files_written=frozenset(self.written))

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str | os.PathLike):
            path, access = os.path.abspath(arguments[0]), arguments[2] & (os.O_WRONLY | os.O_RDWR)  # noqa: PTH100
            if not path.endswith((".py", ".pyc", os.devnull)):
                if access != os.O_WRONLY and not arguments[2] & os.O_EXCL:
                    self.read.add(path)
                if access:
                    self.written.add(path)
