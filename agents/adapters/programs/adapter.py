"""An adapter and its program, as a worker loads them."""

import ast
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from perfectplay.agents.adapters.programs.loading import load_program, require_loaded
from perfectplay.agents.adapters.programs.outline import outline_of
from perfectplay.agents.adapters.programs.syntax import dotted
from perfectplay.support.errors import InputError, describe_exception


class Program(NamedTuple):
    path: Path  # absolute
    folder: Path  # where it runs
    among_others: bool = False

    def load(self) -> ModuleType:
        os.chdir(self.folder)
        return load_program(self.path, among_others=self.among_others)

    def started_by(self, script: Path) -> "Program":
        is_beside = script.parent == self.path.parent
        return self._replace(path=script, folder=self.folder if is_beside else script.parent)

    def unloaded(self) -> ModuleType:
        """For an adapter that starts the game itself, so that no training is run twice."""
        os.chdir(self.folder)
        module = ModuleType(self.path.stem)
        module.__file__ = str(self.path)
        return module


def constant_in(adapter: ast.Module, name: str, default: object = None) -> object:
    """What an adapter sets this name to. None if that is no constant."""
    named = [
        n.value for n in adapter.body if isinstance(n, ast.Assign) and dotted(n.targets[0]) == name
    ]
    return getattr(named[-1], "value", None) if named else default


class AdaptedProgram(NamedTuple):
    name: str
    program: Program
    adapter: str  # the text that defines `move(program, position, mark)`
    seats: tuple[int, ...]
    notes: tuple[str, ...] = ()
    file: str = "adapter"  # as errors name it

    def load(self) -> tuple[Callable[[str, str], Any], list[str]]:
        """A newly started agent, which takes a position and the mover's mark, and notes on it."""
        tree, program = ast.parse(self.adapter), self.program
        if script := constant_in(tree, "SCRIPT"):
            program = program.started_by(program.path.parent.joinpath(str(script)).resolve())
        outline = outline_of(program.path)
        plays = any(isinstance(n, ast.alias) and n.name == "OwnGame" for n in ast.walk(tree))
        module = program.unloaded() if plays else program.load()
        if self.file != "adapter" and not plays:  # the search has checked one of its own
            used = {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
            for name in sorted(used):
                require_loaded(module, outline, [*outline.definitions.get(name, [])], name)
        space = vars(ModuleType("adapter"))
        try:
            exec(compile(tree, self.file, "exec"), space)
            for seat in self.seats if "start" in space else ():
                space["start"](module, "XO"[seat])
        except (Exception, SystemExit) as error:
            raise InputError(f"Loading {self.file} raised {describe_exception(error)}.") from None
        return partial(space["move"], module), list(self.notes)
