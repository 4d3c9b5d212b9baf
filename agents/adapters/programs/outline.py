"""What a program's code does: what it reads and writes, where it asks, and where it places marks.

Attributes are known by their names alone, and the globals of all its modules are one.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from perfectplay.agents.adapters.programs import words
from perfectplay.agents.adapters.programs.standins import EVENTS
from perfectplay.agents.adapters.programs.structure import Structure, body_of, line_of, remember
from perfectplay.agents.adapters.programs.syntax import (
    Comprehension,
    Definition,
    Function,
    Loop,
    calls_in,
    container_of,
    dotted,
    last_name,
    walk,
)

BLANKS = (" ", "", "-", "_", ".", None, 0)
_ASKING = ("input", "raw_input", "getch", "getMouse", "askstring", "askinteger", "textinput")
_MUTATORS = "append remove pop insert extend add discard update clear setdefault reverse".split()  # noqa: SIM905


class Variable(NamedTuple):
    name: str
    home: ast.AST | str  # the function or comprehension that it is local to, or one of these two:


GLOBAL, ATTRIBUTE = "global", "attribute"


class Write(NamedTuple):
    variable: Variable
    kind: str  # "bind" (x = ...), "step" (x += ...), "store" (x[i] = ...), or a method: "append"
    node: ast.AST  # the target, or the call of the method
    value: ast.expr | None


class Outline(Structure):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        remember(self, "_locals variable _own_reads _own_writes marks_placed reads places")
        remember(self, "may_ask holds_game searches")
        self.writes: dict[Variable, list[Write]] = defaultdict(list)
        for write in sorted(self._writes_in(self.parents), key=lambda write: line_of(write.node)):
            self.writes[write.variable].append(write)

    def may_ask(self, node: ast.AST) -> bool:
        return any(map(is_question, self.calls_made_by(node)))

    def asks(self, node: ast.AST, within: frozenset[ast.AST] = frozenset()) -> bool:
        """Whether it asks a person itself, or through calls that no `if` in a function guards."""
        parts = _unconditional(node.body) if isinstance(node, Function) else [node]
        for call in (call for part in parts for call in calls_in(part)):
            callees = [f for f in self.callees(call) if f not in within and not _is_empty(f)]
            if is_question(call) or (
                callees and all(self.may_ask(f) and self.asks(f, within | {f}) for f in callees)
            ):
                return True
        return False

    def places(self, node: ast.AST) -> bool:
        """Whether running it may put a mark on a board."""
        return any(map(self.marks_placed, self.everything_run_by([node])))

    def marks_placed(self, node: ast.AST) -> list[ast.expr | None]:
        """What a statement or a function itself puts in cells, in buttons or on a new board."""
        found: list[ast.expr | None] = []
        for call in (call for part in body_of(node) for call in calls_in(part)):
            owner = getattr(call.func, "value", call)
            if last_name(call.func) in ("config", "configure") and not _is_label(owner):
                found += [word.value for word in call.keywords if word.arg == "text"]
            elif last_name(call.func) == "append" and isinstance(owner, ast.Subscript):
                found += call.args
        for (name, _), kind, target, value in self._own_writes(node):
            if kind == "store" and isinstance(target, ast.Subscript):
                key = getattr(target.slice, "value", None)
                is_field = isinstance(key, str) and words.says(key, words.FIELD)
                value = None if isinstance(value, ast.BinOp) and _is_small_sum(value) else value
                found += [value] * (not is_field and not _is_label(target.value))
            elif kind == "bind" and value and words.says(name, words.BOARD - {"position"}):
                is_next = name in map(last_name, walk(value))
                found += [None] * (is_next and not isinstance(value, ast.Attribute))
        return [value for value in found if _may_be_mark(value)]

    def searches(self, function: Function) -> bool:
        """Whether it calls itself for each of several moves."""
        loops = (
            n for part in function.body for n in walk(part) if isinstance(n, Loop | Comprehension)
        )
        return any(function in self.reached(loop) for loop in loops) and not self.may_ask(function)

    def trains(self, function: Function) -> bool:
        """Whether it plays many games without a person."""
        loops = [n for part in function.body for n in walk(part) if isinstance(n, ast.For)]
        games = (n for loop in loops for n in walk(loop) if isinstance(n, ast.While))
        repeats = any(map(self.places, games)) and function not in self.reached(function)
        is_named = words.says(function.name, words.LEARNING)
        return (is_named or repeats) and not self.may_ask(function)

    def holds_game(self, node: ast.AST) -> bool:
        """Whether running it leads to a loop in which a person is asked and marks are placed."""
        parts = (part for each in self.everything_run_by([node]) for part in body_of(each))
        loops = (each for part in parts for each in walk(part) if isinstance(each, Loop))
        return any(self.may_ask(loop) and self.places(loop) for loop in loops)

    def variable(self, node: ast.AST) -> Variable | None:
        if isinstance(node, ast.Attribute):
            if self.is_library(node):
                return None
            is_global = dotted(node.value) in self.module_names
            return Variable(node.attr, GLOBAL if is_global else ATTRIBUTE)
        if not isinstance(node, ast.Name):
            return None
        for home in self.ancestors(node):
            if isinstance(home, ast.ClassDef) and isinstance(node.ctx, ast.Store):
                return Variable(node.id, GLOBAL if self.function_of(node) else ATTRIBUTE)
            if node.id in self._locals(home):
                return Variable(node.id, home)
        return Variable(node.id, GLOBAL)

    def _locals(self, home: ast.AST) -> set[str]:
        if isinstance(home, Comprehension):
            return {dotted(node) for each in home.generators for node in walk(each.target)}
        if not isinstance(home, Function | ast.Lambda):
            return set()
        names = {node.arg for node in walk(home.args) if isinstance(node, ast.arg)}
        nodes = [node for part in body_of(home) for node in walk(part)]
        names |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        names |= {node.name for node in nodes if isinstance(node, Definition)}
        outer = (node.names for node in nodes if isinstance(node, ast.Global | ast.Nonlocal))
        return names.difference(*outer)

    def reads(self, *nodes: ast.AST) -> frozenset[Variable]:
        """What these read, with the globals and attributes that the functions they call read."""
        found = {variable for node in nodes for variable in self._own_reads(node)}
        for function in self.everything_run_by(nodes)[len(nodes) :]:
            found |= {v for v in self._own_reads(function) if isinstance(v.home, str)}
        return frozenset(found)

    def _own_reads(self, node: ast.AST) -> set[Variable]:
        nodes = [each for part in body_of(node) for each in walk(part)]
        read = [each for each in nodes if isinstance(getattr(each, "ctx", None), ast.Load)]
        read += [each.target for each in nodes if isinstance(each, ast.AugAssign)]
        return {variable for each in read if (variable := self.variable(each))}

    def written_by(self, *nodes: ast.AST) -> list[Write]:
        """What these write, and what the functions that they call do."""
        return [write for node in self.everything_run_by(nodes) for write in self._own_writes(node)]

    def bound_by(self, node: ast.AST) -> set[Variable]:
        """The variables that a statement itself gives a value."""
        if isinstance(node, Definition):
            return {Variable(node.name, self.function_of(node) or GLOBAL)}
        return {w.variable for w in self._own_writes(node) if w.kind in ("bind", "step")}

    def _own_writes(self, node: ast.AST) -> list[Write]:
        return list(self._writes_in(each for part in body_of(node) for each in walk(part)))

    def _writes_in(self, nodes: Iterable[ast.AST]) -> Iterator[Write]:
        for node in nodes:
            if isinstance(node, ast.Assign):
                for target in node.targets:
                    yield from self._assigned(target, node.value, "bind")
            elif isinstance(node, ast.AnnAssign | ast.NamedExpr) and node.value:
                yield from self._assigned(node.target, node.value, "bind")
            elif isinstance(node, ast.AugAssign):
                yield from self._assigned(
                    node.target, ast.BinOp(node.target, node.op, node.value), "step"
                )
            elif isinstance(node, ast.For):
                yield from self._assigned(node.target, None, "bind")
            elif isinstance(node, ast.withitem) and node.optional_vars:
                yield from self._assigned(node.optional_vars, None, "bind")
            elif isinstance(node, ast.Call) and isinstance(method := node.func, ast.Attribute):
                variable = self.variable(container_of(method.value))
                if variable and method.attr in _MUTATORS:
                    yield Write(variable, method.attr, node, node.args[-1] if node.args else None)

    def _assigned(self, target: ast.expr, value: ast.expr | None, kind: str) -> Iterator[Write]:
        if isinstance(target, ast.Tuple | ast.List):
            for index, part in enumerate(target.elts):
                if isinstance(value, ast.Tuple | ast.List) and len(value.elts) == len(target.elts):
                    yield from self._assigned(part, value.elts[index], kind)
                else:
                    item = value and ast.Subscript(value, ast.Constant(index), ast.Load())
                    yield from self._assigned(part, item, kind)
        elif variable := self.variable(container_of(target)):
            yield Write(
                variable, "store" if isinstance(target, ast.Subscript) else kind, target, value
            )


@cache
def outline_of(path: Path) -> Outline:
    return Outline(path)


def is_question(call: ast.Call) -> bool:
    name = dotted(call.func)
    return last_name(call.func) in _ASKING or name.endswith(
        (*EVENTS, "mouse.get_pos", "stdin.readline", "Prompt.ask")
    )


def _is_small_sum(value: ast.BinOp) -> bool:
    """Such as `turn + 1` or `3 - player`."""
    sides = {type(value.left), type(value.right)}
    return ast.Constant in sides and ast.Subscript not in sides


def _is_label(widget: ast.AST) -> bool:
    return words.says(last_name(widget), words.LABEL)


def _may_be_mark(value: ast.expr | None) -> bool:
    if isinstance(value, ast.Constant):
        return value.value not in BLANKS
    if isinstance(value, ast.Subscript) and words.says(last_name(container_of(value)), words.BOARD):
        return False  # it only shows or copies a board
    is_blank = value is not None and words.says(last_name(value), words.BLANK)
    return not is_blank and not isinstance(value, ast.JoinedStr | ast.List | ast.BinOp)


def _is_empty(function: Function) -> bool:
    """Whether it only holds a place for the methods of subclasses."""
    return (
        not calls_in(function.body[-1])
        and len(function.body) <= 2
        and not any(isinstance(node, ast.Return | ast.Assign) for node in ast.walk(function))
    )


def _unconditional(block: list[ast.stmt]) -> Iterator[ast.AST]:
    for statement in block:
        if isinstance(statement, ast.If | ast.While | ast.For):
            yield statement.iter if isinstance(statement, ast.For) else statement.test
        if isinstance(statement, ast.While | ast.For | ast.Try | ast.With):
            yield from _unconditional(statement.body)
        elif not isinstance(statement, ast.If | Definition):
            yield statement
