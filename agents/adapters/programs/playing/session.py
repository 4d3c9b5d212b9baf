"""Run a program as its owner would, with answers in place of a person, from any of its pauses."""

import ast
import os
import sys
import tempfile
import traceback
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import FrameType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple, NoReturn

from perfectplay.agents.adapters.functions.origins import is_library_file
from perfectplay.agents.adapters.programs import words
from perfectplay.agents.adapters.programs.loading import Importer, compiled_statement, keeps
from perfectplay.agents.adapters.programs.outline import outline_of
from perfectplay.agents.adapters.programs.playing.resuming import Continuation, continuation_of
from perfectplay.agents.adapters.programs.playing.variables import Variables
from perfectplay.agents.adapters.programs.playing.windows import Click, Window
from perfectplay.agents.adapters.programs.source import parse_program
from perfectplay.agents.adapters.programs.standins import StandIn, WaitsForInput, Widget
from perfectplay.agents.adapters.programs.syntax import Import

Answer = str | Click
_SETTLING, _WAITING = 4, 150  # frames after a click, and until a computer has moved
_FORBIDDEN = frozenset(
    """os.remove os.rename os.rmdir os.system os.exec os.fork os.posix_spawn os.truncate
    shutil.rmtree shutil.move subprocess.Popen sqlite3.connect socket.bind socket.connect
    socket.getaddrinfo socket.sendto open""".split()  # noqa: SIM905
)


class Stopped(WaitsForInput):
    """The answers have run out, or what was wanted has been seen."""


class Pause(NamedTuple):
    """A program that waits for a person."""

    kind: str  # "text", "window" (for a click on a control) or "events" (it polls, as in pygame)
    text: str  # what it has printed since the last answer, with its prompt
    continuation: Continuation
    variables: Variables

    @property
    def question(self) -> str:
        return self.text.strip().rpartition("\n")[2]


class Session:
    running: "Session | None" = None

    def __init__(self, script: Path) -> None:
        self.script, self.window = script, Window(self)
        self.has_moved: Callable[[], bool] | None = None  # tells if the computer has replied
        self._importer = _LiveImporter(script, self)
        self._answers: deque[Answer] = deque()
        self._printed: deque[str] = deque(maxlen=25)
        self._stdin: Any = SimpleNamespace(readline=self.type, isatty=bool)
        self._pause: Pause | None = None
        self._keeps = self._is_over = False
        self._idle = self._nudges = 0
        _watch_files()

    def run(
        self, start: Pause | None, answers: Sequence[Answer] = (), *, keeps: bool = True
    ) -> Pause | None:
        """Go on from a pause, with the variables as they now are, or from the top of the script.

        Gives the pause that follows the answers, or None if the program ends. Unless it `keeps`
        that, it stops as soon as the computer has moved.
        """
        self._answers, self._pause, self._keeps = deque(answers), None, keeps
        self._idle, self._nudges, self._is_over = _SETTLING * bool(start), 0, False
        self._printed.clear()
        self.window.rest()
        outer = sys.stdin, sys.modules["__main__"]
        Session.running, Widget._window = self, self.window
        sys.stdin, sys.modules["__main__"] = self._stdin, self._importer.main
        try:
            with suppress(Stopped, SystemExit):
                start.continuation.run() if start else self._importer.run_script()
                if self.window.controls:
                    self.window.loop()
        finally:
            Session.running, Widget._window = None, None
            sys.stdin, sys.modules["__main__"] = outer
        return self._pause

    @property
    def has_answers(self) -> bool:
        return bool(self._answers)

    def is_own(self, frame: FrameType) -> bool:
        return frame.f_code.co_filename in self._importer.trees

    def print(self, *parts: Any, **_: Any) -> None:
        if self._keeps:
            self._printed.append(" ".join(each for each in parts if isinstance(each, str)))
        self.look()

    def look(self, *, may_stop: bool = False) -> None:
        """The program shows something, which may be a move that it is about to wipe."""
        if self.has_moved and self.has_moved() and may_stop and not self._keeps:
            self._stop("")

    def type(self, prompt: Any = "") -> str:
        self._printed.append(str(prompt))
        if not self._answers and self.has_moved and not self.has_moved() and not self._nudges:
            self._nudges += 1
            if any(word in str(prompt).lower() for word in ("press ", "continu")):
                return ""
        return str(self._next("text"))

    def click(self) -> Answer:
        return self._next("window")

    def poll(self) -> Answer | None:
        self._idle += 1
        self.look(may_stop=True)
        is_awaited = not self._answers and self.has_moved and not self.has_moved()
        if is_awaited and self._nudges < _WAITING:
            self._nudges, self._idle = self._nudges + 1, 0
        return self._next("events") if self._idle > _SETTLING else None

    def _next(self, kind: str) -> Answer:
        if not self._answers or self._is_over:
            self._stop(kind)
        self._idle = 0
        self._printed.clear()
        return self._answers.popleft()

    def _stop(self, kind: str) -> NoReturn:
        if self._keeps and not self._is_over:
            self._pause = self._paused(kind)
        self._is_over = True
        raise Stopped

    def _paused(self, kind: str) -> Pause:
        frames = [frame for frame, _ in traceback.walk_stack(sys._getframe()) if self.is_own(frame)]
        controls, modules = self.window.controls, self._importer.modules
        callbacks = [option for each in controls for option in each._options.values()]
        continuation = continuation_of(frames[::-1], self._importer.trees, callbacks)
        roots: dict[str, Any] = {}
        named = [(Path(str(module.__file__)).stem, module) for module in reversed(modules)]
        named.sort(key=lambda each: each[1].__name__ != "__main__")
        others = {**continuation.scopes, "controls": controls, "window": self.window.state}
        for name, root in [*named, *others.items()]:
            name = name if name.isidentifier() and name.isascii() else "script"
            while name in roots:
                name += "_"
            roots[name] = root
        variables = Variables(roots, [module.__name__ for module in modules])
        return Pause(kind, "\n".join(self._printed), continuation, variables)


class _LiveImporter(Importer):
    """Runs every statement of a script and of the modules beside it."""

    def __init__(self, script: Path, session: Session) -> None:
        super().__init__(outline_of(script), quiet=True)
        self.trees: dict[str, ast.Module] = {}
        self.modules: list[ModuleType] = []
        self.builtins |= {"input": session.type, "raw_input": session.type, "print": session.print}
        self.builtins["open"] = partial(_left_open, self.builtins["open"])
        self.main = ModuleType("__main__")
        self.main.__file__ = str(script)

    def run_script(self) -> None:
        self.install()
        self.exec_module(self.main)

    def is_beside(self, name: str, file: Path) -> bool:
        is_inside = file.is_relative_to(self.outline.path.parents[:2][-1]) and file.suffix == ".py"
        return super().is_beside(name, file) or (is_inside and not is_library_file(str(file)))

    def exec_module(self, module: ModuleType) -> None:
        file = Path(str(module.__file__))
        tree = self.trees[str(file)] = self.outline.trees.get(file) or _parsed(file)
        self.modules.append(module)
        self.loaded += [module.__name__] * (module.__name__ != "__main__")
        vars(module)["__builtins__"] = self.builtins
        for statement in tree.body:
            try:
                exec(compiled_statement(statement, str(file), tree, quiet=True), vars(module))
            except Stopped:
                raise
            except Exception:
                if file not in self.outline.trees or not self._may_fail(statement):
                    raise

    def _may_fail(self, statement: ast.stmt) -> bool:
        """Whether it is an import, or makes nothing that a player could need."""
        is_plain = isinstance(statement, ast.Expr) and not self.outline.reached(statement)
        if self.outline.path.suffix != ".py":  # a notebook's owner would go on to the next cell
            is_plain = not any(map(keeps, self.outline.written_by(statement)))
        return isinstance(statement, Import) or (
            is_plain and not words.says(ast.unparse(statement), words.LOADING)
        )

    def import_module(
        self, name: str, space: Any = None, _: Any = None, names: Any = (), level: int = 0
    ) -> Any:
        found = super().import_module(name, space, None, names, level)
        if name == "threading":  # the computer thinks at once, where its draws can be watched
            instead = {each: StandIn.named(f"threading.{each}") for each in ("Thread", "Timer")}
            return SimpleNamespace(**vars(found) | instead)
        return found


_parsed = cache(parse_program)


def _left_open(opening: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """A log that is closed at the end of a game is written to again when that game is resumed."""
    file = opening(*arguments, **options)
    if file.writable():
        file.close = file.flush
    return file


@cache
def _watch_files() -> None:
    """Keep a game that is being played from the network, from other programs and from files."""
    scratch = Path(tempfile.gettempdir()).resolve()

    def refuse(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _FORBIDDEN or not Session.running:
            return
        target = arguments[0] if arguments else None
        if event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR):
            return
        if event in ("open", "os.remove", "sqlite3.connect"):
            if not isinstance(target, str | os.PathLike) or target in (os.devnull, ":memory:"):
                return
            file = Path(target).resolve()
            if file.is_relative_to(scratch) and not file.is_relative_to(Path.cwd()):
                return
        raise PermissionError(f"{event} is not allowed while the game is played for an audit")

    sys.addaudithook(refuse)
