"""Bring a program's other variables into line with the position on its board."""

import ast
from collections.abc import Iterator
from enum import Enum
from typing import Any, NoReturn

from perfectplay.agents.adapters.programs import words
from perfectplay.agents.adapters.programs.effects import is_output
from perfectplay.agents.adapters.programs.holdings import Board, Held, is_own_object
from perfectplay.agents.adapters.programs.layouts import literal
from perfectplay.agents.adapters.programs.loading import left_out_of
from perfectplay.agents.adapters.programs.outline import ATTRIBUTE, GLOBAL, Variable, Write
from perfectplay.agents.adapters.programs.preparation import Preparation
from perfectplay.agents.adapters.programs.sides import is_side
from perfectplay.agents.adapters.programs.standins import StandIn, Widget
from perfectplay.agents.adapters.programs.syntax import (
    Function,
    calls_in,
    dotted,
    last_name,
)
from perfectplay.agents.adapters.programs.turns import UnreadableTurn
from perfectplay.agents.adapters.programs.values import UNKNOWN

_TABLE = 50  # entries: anything longer was read or learned, and no first game changes its play


class State:
    """The lines that bring the program's other variables into line with the position."""

    def __init__(self, preparation: Preparation, found: list[Held], boards: list[Board]) -> None:
        self._settings, self._values = preparation.settings, preparation.values
        self._outline, self._preparation = preparation.outline, preparation
        self.has_memory = any(
            not line.name
            for line in preparation.lines
            if "(" in line.text and self._trains(line.text)
        )
        self.lines: list[str] = []
        self.resets: list[str] = []  # needed only if the objects outlive a call
        decisive, done = (
            set(self._decisive()),
            {line.name for line in preparation.lines if line.is_setting},
        )
        filled = {
            id(board.held.value)
            for board in boards
            if not _is_list_of_cells(self._changes(board.held))
        }
        for held in found:
            is_local = not isinstance(held.variable.home, str)
            is_settled = held.path in done or id(held.value) in filled
            if not is_settled and (held.variable in decisive or is_local):
                self._settle(held)

    def _trains(self, text: str) -> bool:
        return words.says(text, words.TRAINING | {"load"})

    def _changes(self, held: Held) -> list[Write]:
        outline, writes = self._outline, self._values.changes(held.variable)
        own = [
            each
            for kind in outline.classes
            if kind.name == held.owner
            for each in outline.lineage(kind)
        ]

        def is_anothers(write: Write) -> bool:
            kind = outline.class_of(outline.function_of(write.node))
            is_on_self = dotted(write.node) == f"self.{held.variable.name}"
            return bool(own) and is_on_self and kind not in own

        return [w for w in writes if not self._values.is_initial(w) and not is_anothers(w)]

    def _settle(self, held: Held) -> None:
        path, variable, value, _ = held
        settings, moving = self._settings, self._changes(held)
        if isinstance(value, Widget) and not is_own_object(value, self._preparation):
            is_level = words.says(variable.name, words.LEVEL | {"mode"})
            shown = [value["value"] or UNKNOWN, UNKNOWN]
            if is_level and (level := settings.level(variable, shown)):
                self.lines.append(f"{path}.set({level})")
            return
        if variable.home == ATTRIBUTE and not is_own_object(value, self._preparation):
            if (is_given := self._is_given(variable)) and isinstance(value, Enum):
                return
            if not is_given and (code := settings.code_for(variable)) is not None:
                self.lines.append(f"{path} = {self._for_owner(path, variable, code)}")
                return
        moving = [write for write in moving if not self._has_run(write)]
        if isinstance(value, float | int):  # such as a rate of exploration
            moving = [write for write in moving if not self._is_in_training(write)]
        is_table = hasattr(value, "__len__") and not isinstance(value, str) and len(value) > _TABLE
        if not moving or _holds_widgets(value) or is_table:
            return
        is_open = len(self._values.of_variable(variable)) > 2
        if (
            isinstance(value, str | int)
            and value != ""
            and is_open
            and not settings.is_private(variable)
        ):
            moving = (
                moving
                if words.says(variable.name, words.OVER | words.TALLY)
                else self._refuse(variable)
            )
        if not settings.is_private(variable) and (code := self._follower(held, moving)):
            self.lines.append(code)
        elif all(self._is_constant(write) for write in moving) and isinstance(
            value, str | int | None
        ):
            self._settle_flag(held, [w for w in moving if settings.in_turn(w.node)])
        elif all(settings.only_in_turn(write.node) for write in moving):
            self.has_memory |= variable.home != GLOBAL and not words.says(variable.name, words.OVER)
            self._settle_flag(held, moving if words.says(variable.name, words.OVER) else [])
        elif self._is_harmless(held, moving):
            self._settle_flag(held, [w for w in moving if isinstance(value, str | int | None)])
        else:
            raise UnreadableTurn(variable.name)

    def _for_owner(self, path: str, variable: Variable, code: str) -> str:
        """The mark of one of several player objects."""
        owner = path.split(".")[-2]
        if code != "own" or words.says(owner, words.HUMAN):
            return "other" if code == "own" else code
        is_shared = is_side(self._values, variable) or words.says(
            owner, words.COMPUTER | words.TURN
        )
        if not is_shared and any(line.endswith(f".{variable.name} = own") for line in self.lines):
            raise UnreadableTurn(variable.name)
        return code

    def _refuse(self, variable: Variable) -> NoReturn:
        raise UnreadableTurn(variable.name)

    def _is_given(self, variable: Variable, seen: frozenset[Variable] = frozenset()) -> bool:
        """Whether only constructors and class bodies set it and its sources, without chance."""
        outline, writes = self._outline, self._outline.writes[variable]
        given = [write.value for write in writes if write.value]
        later = (w for w in writes if not outline.class_of(outline.statement_of(w.node)))
        owners = {getattr(outline.function_of(write.node), "name", "") for write in later}
        called = {last_name(call.func) for call in outline.calls_made_by(*given)}
        sources = {each for each in outline.reads(*given) if each.home != GLOBAL} - seen
        return (
            owners <= {"__init__"}
            and called.isdisjoint(words.DRAWS | {"input"})
            and all(self._is_given(each, seen | sources) for each in sources)
        )

    def _settle_flag(self, held: Held, writes: list[Write]) -> None:
        """A flag that a move may raise is lowered again, unless it only marks the first move."""
        if not writes:
            return
        tests = [
            n.test for w in writes for n in self._outline.ancestors(w.node) if isinstance(n, ast.If)
        ]
        tests_itself = any(held.variable in self._outline.reads(test) for test in tests)
        is_first = words.says(held.variable.name, {"first", "opening", "initial"})
        if (tests_itself or is_first) and not words.says(held.variable.name, words.OVER):
            if isinstance(held.variable.home, str):
                self.has_memory |= held.variable.home == ATTRIBUTE
                return
            if not is_first:
                raise UnreadableTurn(held.variable.name)
            later = self._values.of(writes[0].value or ast.Constant(None))[0]
            self.lines.append(f"{held.path} = {later!r} if mark in position else {held.value!r}")
            return
        is_global = held.path.startswith(("program.", *self._outline.modules))
        (self.lines if is_global else self.resets).append(f"{held.path} = {literal(held.value)}")

    def _follower(self, held: Held, moving: list[Write]) -> str | None:
        """Code for a list of the free cells, of one side's cells, or of the columns' heights."""
        path, _, value, _ = held
        width, count = self._settings.shape.width, self._settings.shape.cells
        if isinstance(value, list | set) and _is_list_of_cells(moving):
            names = sorted(value) if isinstance(value, set) else value
            if len(names) == count:
                free = f'name for name, cell in zip({names!r}, position) if cell == "."'
                return (
                    f"{path}[:] = [{free}]" if isinstance(value, list) else f"{path} = {{{free}}}"
                )
            if len(names) == width and self._settings.shape.gravity:
                return f'{path}[:] = [n for n, cell in zip({names!r}, position) if cell == "."]'
        steps = [write.value for write in moving if isinstance(write.value, ast.BinOp)]
        if steps and hasattr(value, "__len__") and len(value) == width and len(set(value)) == 1:
            start = int(value[0])
            taken = f'sum(cell != "." for cell in position[i::{width}])'
            return (
                f"{path}[:] = [{start} {'-' if start > 1 else '+'} {taken} for i in range({width})]"
            )
        return None

    def _is_constant(self, write: Write) -> bool:
        return (
            write.kind == "bind"
            and write.value is not None
            and UNKNOWN not in self._values.of(write.value)
        )

    def _is_in_training(self, write: Write) -> bool:
        function = self._outline.function_of(write.node)
        return function is not None and self._outline.trains(function)

    def _has_run(self, write: Write) -> bool:
        """Whether loading, or a line of the adapter, has already run this code."""
        outline = self._outline
        if self._settings.in_turn(write.node):
            return False
        skipped = {each.statement for each in left_out_of(self._values.program)}
        ran = [s for tree in outline.modules.values() for s in tree.body if s not in skipped]
        ran = [s for s in ran if not isinstance(s, Function | ast.ClassDef)]
        return write in outline.written_by(*ran, *self._preparation.ran)

    def _is_harmless(self, held: Held, moving: list[Write]) -> bool:
        """Whether what a person's move changes here is something that the turn sets before use."""
        outline, settings = self._outline, self._settings
        if words.says(held.variable.name, words.OVER | words.TALLY - {"count", "counter"}):
            return True
        if is_own_object(held.value, self._preparation):
            return words.says(held.variable.name, words.BOARD | {"game", "env"})
        readers = [n for n in self._loads() if outline.variable(n) == held.variable]
        if not any(settings.in_turn(write.node) for write in moving):
            return False
        if all(write.kind == "bind" for write in moving):
            return not any(settings.only_in_turn(node) for node in readers)
        uses = [outline.parents[node] for node in readers]
        return all(
            last_name(use) in ("append", "pop", "copy") or isinstance(use, ast.If) for use in uses
        )

    def _loads(self) -> Iterator[ast.AST]:
        """The names and attributes in the turn whose values may bear on its move."""
        for root in self._settings.closure:
            waiting: list[Any] = [*root.body] if isinstance(root, Function) else [root]
            while waiting:
                node = waiting.pop()
                if isinstance(node, ast.JoinedStr | Function) or is_output(self._outline, node):
                    continue
                if isinstance(getattr(node, "ctx", None), ast.Load):
                    yield node
                is_log = isinstance(node, ast.Expr) and dotted(
                    getattr(node.value, "func", node)
                ).endswith(".append")
                waiting += calls_in(node)[0].args if is_log else ast.iter_child_nodes(node)

    def _decisive(self) -> Iterator[Variable]:
        return (variable for node in self._loads() if (variable := self._outline.variable(node)))


def _is_list_of_cells(moving: list[Write]) -> bool:
    return any(write.kind in ("remove", "discard") for write in moving)


def _holds_widgets(value: Any) -> bool:
    while isinstance(value, list | dict) and value:
        value = next(iter(value.values() if isinstance(value, dict) else value))
    return isinstance(value, StandIn)
