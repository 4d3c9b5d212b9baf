"""Copy a program's statements into an adapter, after the ones that make what they use."""

import ast
import builtins
from collections.abc import Set
from textwrap import indent
from typing import Any, NamedTuple

from perfectplay.agents.adapters.programs import words
from perfectplay.agents.adapters.programs.effects import prepares, without_output
from perfectplay.agents.adapters.programs.loading import left_out_of
from perfectplay.agents.adapters.programs.outline import ATTRIBUTE, GLOBAL, Variable, Write
from perfectplay.agents.adapters.programs.settings import ProgramSettings
from perfectplay.agents.adapters.programs.structure import line_of
from perfectplay.agents.adapters.programs.syntax import (
    Definition,
    Function,
    Import,
    Loop,
    dotted,
    expression,
    parameters_of,
    rewritten,
    text_of,
)
from perfectplay.agents.adapters.programs.turns import Step, UnreadableTurn, before, encloses
from perfectplay.agents.adapters.programs.values import UNKNOWN

_TAKEN = words.vocabulary("program position mark own other cells kept played changed answer")


class SourceLine(NamedTuple):
    text: str
    name: str  # what it makes, if anything
    reads: Set[Variable]
    is_setting: bool = False  # it may depend on the position


class Preparation:
    def __init__(self, settings: ProgramSettings, route: tuple[Step, ...], place: ast.AST) -> None:
        self.settings, self.values, self.outline = settings, settings.values, settings.outline
        self.lines: list[SourceLine] = []
        self.names: dict[Variable, str] = {}
        self.imports: set[str] = set()
        self.ran: list[ast.AST] = []  # the program's code that `lines` run
        self._steps = {step.function: step for step in route}
        self._places = [step.node for step in route] + [place]
        self.made: set[Variable] = set()

    def copy(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        """The statements in the adapter's names. What they need is added to `lines`."""
        bound: set[Variable] = set()
        for statement in statements:
            kept = without_output(self.outline, [statement])
            own = {v for each in kept for v in self.outline.bound_by(each)}
            is_simple = isinstance(statement, ast.Assign | ast.AugAssign)
            for variable in sorted(self.outline.reads(*kept) - bound, key=_by_name):
                is_own = (
                    variable in own and not is_simple and not self._is_lasting(variable, statement)
                )
                if not is_own:
                    self.need(variable)
            bound |= own
        return [self.renamed(each) for each in without_output(self.outline, statements)]

    def code(self, node: ast.expr) -> str:
        """An expression in the adapter's names. What it needs is added to `lines`."""
        for variable in sorted(self.outline.reads(node), key=_by_name):
            if not any(variable.home is each for each in ast.walk(node)):
                self.need(variable)
        return text_of(self.renamed(node))

    def renamed(self, node: Any) -> Any:
        inner = {each for each in ast.walk(node) if not isinstance(each, ast.Name)}

        def replace(each: ast.AST) -> ast.AST | None:
            variable = self.outline.variable(each) if isinstance(each, ast.Name) else None
            if variable and variable.home not in inner:
                return expression(self.name_of(variable, each))
            return None

        return rewritten(node, replace)

    def name_of(self, variable: Variable, node: ast.AST | None = None) -> str:
        name, home = variable
        if variable == Variable("answer", GLOBAL) and node not in self.outline.parents:
            return name
        if variable in self.names:
            return self.names[variable]
        if home == GLOBAL:
            is_loaded = self.values.loaded(name) is not UNKNOWN
            if hasattr(builtins, name) and not is_loaded and not self.outline.writes[variable]:
                return name
            if is_loaded or variable in self.outline.reads(*self.outline.functions):
                return f"{self.module_of(name, node)}.{name}"
        self.names[variable] = self.new_name(name)
        return self.names[variable]

    def new_name(self, name: str) -> str:
        name = {"self": "game", "cells": "board"}.get(name, name)
        while name in _TAKEN or name in self.names.values():
            name += "_"
        return name

    def module_of(self, name: str, node: ast.AST | None) -> str:
        """How the adapter names the module whose global this is."""
        outline = self.outline
        if node is None:
            users = [f for f in self.settings.closure if Variable(name, GLOBAL) in outline.reads(f)]
            users = [f for f in users if name in map(dotted, ast.walk(f))]
            node = next(iter(users or outline.definitions.get(name, [])), outline.tree)
        module = outline.module_of(node)
        if module == outline.path.stem:
            return "program"
        self.imports.add(f"import {module}")
        return module

    def need(self, variable: Variable) -> None:
        if variable in self.made or variable.home == ATTRIBUTE:
            return
        self.made.add(variable)
        try:
            self._make(variable)
        except UnreadableTurn:
            self.made.remove(variable)
            raise

    def _make(self, variable: Variable) -> None:
        name, home = variable
        if isinstance(home, Function) and name in parameters_of(home):
            self._parameter(variable, home)
        elif not isinstance(home, Function | str):
            if any(encloses(self.outline, home, place) for place in self._places):
                raise UnreadableTurn(name)
        elif (code := self.settings.code_for(variable)) is not None:
            self.add(self.name_of(variable), code, is_setting=True)
        elif home != GLOBAL or self.values.loaded(name) is UNKNOWN:
            self._define(variable)
        else:
            self._add_changes(variable, None)

    def sketch(self, body: list[ast.stmt]) -> str:
        """An adapter with a gap where the position must be put on the board."""
        lines = [line.text for line in self.lines]
        lines += [
            "...  # put `position` on the board",
            *map(text_of, body),
            "return ...  # the move",
        ]
        text = indent("\n".join([f"other, own = {self.settings.marks!r}", *lines]), "    ")
        return "\n".join([*sorted(self.imports), "def move(program, position, mark):", text])

    def stand_for_self(self, method: Function, path: str) -> None:
        variable = Variable(self.outline.receiver_of(method) or "self", method)
        self.names.setdefault(variable, path)
        self.made.add(variable)

    def add(
        self, name: str, code: str, source: ast.AST | None = None, is_setting: bool = False
    ) -> None:
        reads = self.outline.reads(source) if source else set()
        self.lines.append(SourceLine(f"{name} = {code}", name, reads, is_setting))

    def _parameter(self, variable: Variable, function: Function) -> None:
        name, step = variable.name, self._steps.get(function)
        sources = [step.arguments.get(name)] if step else self.values.sources(variable)
        if name == self.outline.receiver_of(function) and not (step and sources[0]):
            sources = [*self.values.constructions(self.outline.class_of(function))]
        given = next((source for source in sources if source is not None), None)
        if given is None or (not step and len(self.values.of_variable(variable)) > 1):
            if (code := self.settings.code_for(variable)) is not None:
                return self.add(self.name_of(variable), code, is_setting=True)
            kind = self.outline.class_of(function)
            if kind and name == self.outline.receiver_of(function) and given is None:
                return self.add(
                    self.name_of(variable), f"{self.module_of(kind.name, kind)}.{kind.name}()"
                )
        is_clicked = step and step.is_callback and len(self.outline.callers(function)) > 3
        if given is None or (is_clicked and name != self.outline.receiver_of(function)):
            raise UnreadableTurn(name)
        try:
            if isinstance(given, ast.Name):
                self.names[variable] = self.code(given)
            else:
                self.bind(self.name_of(variable), given)
        except UnreadableTurn:
            if (code := self.settings.code_for(variable)) is None:
                raise
            self.add(self.name_of(variable), code, is_setting=True)
        return self._add_changes(variable, None)

    def _define(self, variable: Variable) -> None:
        name, home = variable
        owner = home if isinstance(home, Function) else None
        for node in self.outline.definitions.get(name, []):
            if self.outline.function_of(node) is owner and not self.outline.class_of(node):
                self.names[variable] = name
                for each in sorted(self.outline.reads(*node.body), key=_by_name):
                    if isinstance(each.home, str) or encloses(self.outline, each.home, node):
                        self.need(each)
                return self.lines.append(SourceLine(text_of(self.renamed(node)), name, set()))
        if write := self.binding(variable):
            assert write.value
            self.bind(self.name_of(variable), write.value)
            return self._add_changes(variable, write)
        imports = [node for node in self.outline.parents if isinstance(node, Import)]
        for statement in imports if name in self.outline.libraries else ():
            if name in (alias.asname or alias.name for alias in statement.names):
                self.names[variable] = name
                return (
                    self.imports.add(text_of(statement))
                    if self.outline.function_of(statement)
                    else None
                )
        if self.outline.writes[variable] and not self._is_set_by_turn(variable):
            raise UnreadableTurn(name)
        return None

    def _is_set_by_turn(self, variable: Variable) -> bool:
        writes = self.outline.writes[variable]
        return variable.home == GLOBAL and any(self.settings.in_turn(w.node) for w in writes)

    def _is_lasting(self, variable: Variable, statement: ast.stmt) -> bool:
        """Whether a variable that the turn sets also has a value from before it."""
        writes = [
            w for w in self.outline.writes[variable] if w not in self.outline.written_by(statement)
        ]
        outside = [w for w in writes if not self.settings.in_turn(w.node) and w.value]
        return not words.says(variable.name, words.MOVE) and any(
            self.values.is_initial(w) and w.value and not self.outline.may_ask(w.value)
            for w in outside
        )

    def binding(self, variable: Variable) -> Write | None:
        """The assignment that gives a variable its value for a new game."""
        outline = self.outline
        writes = [w for w in outline.writes[variable] if w.kind == "bind"]
        place = self._place_in(variable.home)
        earlier = {s for s in before(outline, place) if isinstance(s, ast.stmt)} if place else set()
        near = [w for w in writes if any(s in earlier for s in outline.ancestors(w.node))]
        near = [w for w in near if place and line_of(w.node) <= line_of(place)]
        if isinstance(variable.home, Function) and near and not self.values.is_initial(near[-1]):
            is_stepped = any(variable in outline.reads(w.value) for w in near if w.value)
            near = near if is_stepped or words.says(variable.name, words.BOARD) else near[-1:]
        writes = near or writes
        writes = [write for write in writes if self.values.is_initial(write)] or writes
        writes = [w for w in writes if getattr(w.value, "value", 0) is not None] or writes
        if not writes or (self._is_set_by_turn(variable) and not self.values.is_initial(writes[0])):
            return None
        ways = {
            text_of(write.value): write
            for write in writes
            if write.value and (not outline.asks(write.value) or self._makes(write.value))
        }
        if not ways or (writes[-1].value is None and near):
            raise UnreadableTurn(variable.name)
        hardest = max(reversed(ways) if near else ways, key=words.strength)
        if words.strength(hardest) > min(map(words.strength, ways)):
            self.settings.notes.append(f"Of its players, this audit is of {hardest}.")
        return ways[hardest]

    def _makes(self, value: ast.expr | None) -> bool:
        return isinstance(value, ast.Call) and self.outline.class_named(value.func) is not None

    def _place_in(self, home: ast.AST | str) -> ast.AST | None:
        """Where play stands in a function, or outside all of them. A callback runs at the end."""
        owner = home if isinstance(home, Function) else None
        if home == ATTRIBUTE:
            return None
        for place in reversed(self._places):
            if self.outline.function_of(place) is owner and not isinstance(place, Function):
                is_late = any(
                    step.is_callback and step.node is place for step in self._steps.values()
                )
                return (owner or self.outline.tree).body[-1] if is_late else place
        return None

    def bind(self, name: str, value: ast.expr) -> None:
        """Add an assignment. An object whose constructor would start to play is kept from it."""
        outline = self.outline
        if not outline.may_ask(value):
            self.ran.append(value)
        if not isinstance(value, ast.Call) or not self._makes(value):
            if outline.asks(value):
                raise UnreadableTurn(name)
            return self.add(name, self.code(value), value)
        arguments = ["'Someone'" if outline.asks(each) else self.code(each) for each in value.args]
        arguments += [f"{word.arg}={self.code(word.value)}" for word in value.keywords]
        kind, listed = self.code(value.func), ", ".join(arguments)
        called = {f for root in self.settings.roots for f in outline.everything_run_by([root])}
        moves = sorted(
            f.name
            for f in outline.reached(value) & called
            if isinstance(f, Function) and outline.class_of(f) and outline.places(f)
        )
        if not moves and not any(map(outline.may_ask, outline.callees(value))):
            self.ran.append(value)
            return self.add(name, f"{kind}({listed})", value)
        self.imports.add("from contextlib import suppress")
        shadows = [f"{name}.{method}" for method in moves]
        lines = [f"{name} = {kind}.__new__({kind})"]
        lines += [f"{' = '.join(shadows)} = lambda *_: None  # or it starts to play"] * bool(moves)
        lines += ["with suppress(EOFError):", f"    {name}.__init__({listed})"]
        lines += [f"del {', '.join(shadows)}"] * bool(moves)
        return self.lines.append(SourceLine("\n".join(lines), name, outline.reads(value)))

    def _add_changes(self, variable: Variable, binding: Write | None) -> None:
        """Add the statements that load, train or fill a variable before the game starts."""
        outline = self.outline
        home = (binding and outline.function_of(binding.node)) or variable.home
        place = self._place_in(home)
        if place is None and isinstance(home, Function) and binding:
            place = home.body[-1]
        if (
            place is None
            or variable.name in outline.libraries
            or variable.name in outline.definitions
        ):
            return
        if isinstance(home, Function) and home in outline.everything_run_by(self.ran):
            return  # it has run to its end
        skipped = {each.statement for each in left_out_of(self.values.program)}
        earlier = [each for each in before(outline, place) if isinstance(each, ast.stmt)]
        loops = [e for e in earlier if isinstance(e, Loop) and encloses(outline, e, place)]
        for statement in reversed(earlier):
            has_run = (
                isinstance(outline.parents[statement], ast.Module) and statement not in skipped
            )
            is_play = loops and (statement in loops or encloses(outline, loops[0], statement))
            if has_run or is_play or statement in self.ran or isinstance(statement, Definition):
                continue
            if line_of(statement) > line_of(binding.node if binding else outline.tree) and prepares(
                self.settings, statement, variable
            ):
                self.ran.append(statement)
                for copied in self.copy([statement]):
                    self.lines.append(SourceLine(text_of(copied), "", set()))


def _by_name(variable: Variable) -> tuple[str, int]:
    return variable.name, 0 if isinstance(variable.home, str) else line_of(variable.home)
