"""The values that a variable can have, as far as the program's text shows them."""

import ast
import builtins
import math
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from itertools import count, islice, product
from types import ModuleType
from typing import Any, NamedTuple

from perfectplay.agents.adapters.programs.flow import Flow
from perfectplay.agents.adapters.programs.outline import (
    ATTRIBUTE,
    GLOBAL,
    Outline,
    Variable,
    Write,
)
from perfectplay.agents.adapters.programs.structure import remember
from perfectplay.agents.adapters.programs.syntax import (
    container_of,
    dotted,
    last_name,
    rewritten,
    text_of,
    walk,
)

UNKNOWN: Any = type("Unknown", (), {"__repr__": lambda _: "UNKNOWN"})()
_PURE = ("int", "str", "float", "bool", "len", "range", "list", "tuple", "abs", "enumerate")
_MOST = 16  # values of one expression
_DEEPEST, _STEPS = 14, 500
_QUICK = 0.3  # seconds to load


@dataclass(frozen=True)
class Member:
    """A member of one of the program's enums, which stays the same when the program restarts."""

    kind: str
    name: str

    def __repr__(self) -> str:
        return f"program.{self.kind}.{self.name}"


class _View(NamedTuple):
    at_start: bool
    given: Mapping[Variable, list[Any]]
    steps: Iterator[int]  # counts the work on one question
    depth: int = 0


class Values(Flow):
    def __init__(self, outline: Outline, load: Callable[[], ModuleType]) -> None:
        super().__init__(outline)
        started = time.process_time()
        self.program, self._load = load(), load
        self._is_quick = time.process_time() - started < _QUICK
        remember(self, "of_variable _answers _usual")

    def restart(self) -> None:
        """Undo what trials have done to the program, unless it trains as it loads."""
        if self._is_quick:
            self.program = self._load()

    def of(
        self,
        node: ast.AST,
        at_start: bool = False,
        given: Mapping[Variable, list[Any]] | None = None,
    ) -> list[Any]:
        """Every value of an expression, or only those before the first move. UNKNOWN is any."""
        return (
            self._of(node, _View(at_start, given, count()))
            if given
            else self._usual(node, at_start)
        )

    def _usual(self, node: ast.AST, at_start: bool) -> list[Any]:
        return self._of(node, _View(at_start, {}, count()))

    def of_variable(self, variable: Variable, at_start: bool = False) -> list[Any]:
        return self._of_variable(variable, None, _View(at_start, {}, count()))

    def loaded(self, name: str) -> Any:
        """A global of the program or of a neighbour, as loading left it."""
        modules = self.program, *map(sys.modules.get, self.outline.modules)
        return next((vars(m)[name] for m in modules if m and name in vars(m)), UNKNOWN)

    def compared_with(self, variables: Iterable[Variable]) -> list[Any]:
        """The constants that any of these is compared with or looked up among."""
        outline, wanted, found = self.outline, set(variables), []
        for node in outline.parents:
            if isinstance(node, ast.Compare):
                subject, others = node.left, node.comparators
            elif isinstance(node, ast.Subscript):
                subject, others = node.slice, [node.value]
            elif isinstance(node, ast.Call) and last_name(node.func) == "get" and node.args:
                subject, others = node.args[0], [getattr(node.func, "value", node)]
            else:
                continue
            if outline.variable(_subject(subject)) in wanted:
                for value in (value for other in others for value in self.of(other)):
                    is_many = isinstance(value, dict | list | tuple | set | range)
                    if isinstance(node, ast.Compare) or isinstance(value, dict):
                        found += list(value) if is_many else [value]
        return known(found)

    def _of(self, node: ast.AST | None, view: _View) -> list[Any]:
        if isinstance(node, ast.Constant):
            return [node.value]
        if node is None or view.depth > _DEEPEST or next(view.steps) > _STEPS:
            return [UNKNOWN]
        outline, view = self.outline, view._replace(depth=view.depth + 1)
        if isinstance(node, ast.Name | ast.Attribute):
            return self._of_name(node, view)
        if isinstance(node, ast.Subscript) and self._is_changed_in_place(node.value):
            return [UNKNOWN]
        if isinstance(node, ast.IfExp):
            tests = self._of(node.test, view)
            taken = {bool(t) for t in tests} if UNKNOWN not in tests else {True, False}
            return _union(
                self._of(node.body if way else node.orelse, view) for way in sorted(taken)
            )
        if isinstance(node, ast.Call) and (callees := outline.callees(node)):
            if outline.class_named(node.func) or any(f in outline.reached(f) for f in callees):
                return [UNKNOWN]
            returns = (
                n for f in callees for s in f.body for n in walk(s) if isinstance(n, ast.Return)
            )
            return _union(self._of(each.value, view) for each in returns) or [UNKNOWN]
        if isinstance(node, ast.Call) and node.args:
            name = last_name(node.func)
            if name == "choice":
                return _items(self._of(node.args[0], view))
            if name in ("randint", "randrange"):
                limits = [(self._of(each, view) or [UNKNOWN])[0] for each in node.args]
                if all(isinstance(limit, int) and limit < _MOST for limit in limits):
                    return list(
                        range(limits[0] * (len(limits) > 1), limits[-1] + (name == "randint"))
                    )
            if name == "get" and UNKNOWN in self._of(node.args[0], view):
                return _items(self._of(getattr(node.func, "value", None), view))
        if isinstance(node, ast.Subscript) and UNKNOWN in self._of(node.slice, view):
            return _items(self._of(node.value, view))
        return self._computed(node, view)

    def _is_changed_in_place(self, container: ast.expr) -> bool:
        variable = self.outline.variable(container_of(container))
        return variable is not None and any(
            w.kind == "store" for w in self.outline.writes[variable]
        )

    def _of_name(self, node: ast.Name | ast.Attribute, view: _View) -> list[Any]:
        if dotted(node) in ("math.inf", "np.inf", "inf"):
            return [math.inf]
        if isinstance(node, ast.Attribute) and self.outline.class_named(node.value):
            member = getattr(self.loaded(last_name(node.value)), node.attr, UNKNOWN)
            if isinstance(member, Enum):
                return [plain(member)]
        variable = self.outline.variable(node)
        owner = node.value if isinstance(node, ast.Attribute) else None
        return self._of_variable(variable, owner, view) if variable else [UNKNOWN]

    def _of_variable(self, variable: Variable, owner: ast.expr | None, view: _View) -> list[Any]:
        if variable in view.given:
            return view.given[variable]
        outline = self.outline
        writes = [w for w in outline.writes[variable] if w.kind in ("bind", "step")]
        if view.at_start:
            writes = [write for write in writes if self.is_initial(write)] or writes
        views = [view]
        if variable.home == ATTRIBUTE and (made := self.origins(owner)):
            writes = [write for write in writes if self._may_be_of(write, made)]
            views = [self._inside(call, view) for call in made]
        found: list[Any] = []
        for _ in range(2):  # the second round follows steps such as `player = -player`
            for each in views:
                each = each._replace(given={**each.given, variable: found})
                sources = [write.value for write in writes] + self.sources(variable)
                if counted := self._counted(writes, each):
                    return counted[:1] if view.at_start else counted
                found = _union([found, *(self._of(source, each) for source in sources)])
            if view.depth > 4:
                break
        if view.depth < 8 and any(w.value and outline.asks(w.value) for w in writes):
            found = _union([found, self._answers(variable)])
        if not writes and variable.home == GLOBAL:
            value = self.loaded(variable.name)
            return [value if isinstance(value, int | float | str | None) else UNKNOWN]
        return found

    def _answers(self, variable: Variable) -> list[Any]:
        """The few literal answers that a person's is compared with."""
        found = []
        for node in self.outline.comparisons:
            if self.outline.variable(_subject(node.left)) == variable:
                parts = [each for c in node.comparators for each in getattr(c, "elts", [c])]
                found += [part.value for part in parts if isinstance(part, ast.Constant)]
        return [each for each in found if each] if len(set(found)) < 7 else []

    def _counted(self, writes: list[Write], view: _View) -> list[Any]:
        """The values of `turn` in `for turn in range(9)`, if that loop plays the game."""
        for write in writes:
            loop = self.outline.parents.get(write.node)
            if (
                isinstance(loop, ast.For)
                and self.outline.may_ask(loop)
                and self.outline.places(loop)
            ):
                span = self._of(loop.iter, view)[:1]
                if span and isinstance(span[0], range) and 7 < len(span[0]) < 50:
                    return list(span[0][:4])
        return []

    def _may_be_of(self, write: Write, made: list[ast.Call]) -> bool:
        its = self.origins(getattr(write.node, "value", None))
        return not its or any(call in made for call in its)

    def _inside(self, call: ast.Call, view: _View) -> _View:
        """The view in which a constructor's parameters hold the arguments of this call."""
        given = dict(view.given)
        for start in self.outline.callees(call):
            for name, argument in list(self.outline.arguments(call, start).items())[1:]:
                given[Variable(name, start)] = self._of(
                    argument, view._replace(depth=view.depth + 3)
                )
        return view._replace(given=given)

    def _computed(self, node: ast.AST, view: _View) -> list[Any]:
        """Evaluate an expression for each combination of the values of its variables and calls."""
        parts: list[ast.AST] = []
        inner = {each for each in walk(node) if not isinstance(each, ast.Name | ast.Attribute)}

        def hold(each: ast.AST) -> ast.AST | None:
            if isinstance(each, ast.Name):
                variable = self.outline.variable(each)
                if variable and (variable.home in inner or each.id in _PURE):
                    return None
            elif isinstance(each, ast.Attribute):
                if each.attr in ("upper", "lower", "strip", "get", "title"):
                    return None
            elif (
                each is node
                or not isinstance(each, ast.Call | ast.IfExp)
                or (isinstance(each, ast.Call) and dotted(each.func) in _PURE)
            ):
                return None
            parts.append(each)
            return ast.Name(f"_{len(parts) - 1}", ast.Load())

        text = text_of(rewritten(node, hold))
        found = []
        for chosen in islice(product(*(self._of(part, view) for part in parts)), _MOST):
            space = {f"_{i}": value for i, value in enumerate(chosen)}
            space["__builtins__"] = {name: getattr(builtins, name) for name in _PURE}
            try:
                found.append(UNKNOWN if UNKNOWN in chosen else eval(text, space))
            except Exception:
                found.append(UNKNOWN)
        return _union([found])


def _subject(node: ast.expr) -> ast.expr:
    """`answer` in `int(answer)` or `answer.upper()`."""
    while isinstance(node, ast.Call) and (node.args or isinstance(node.func, ast.Attribute)):
        node = getattr(node.func, "value", None) or node.args[0]
    return node


def plain(value: Any) -> Any:
    return Member(type(value).__name__, value.name) if isinstance(value, Enum) else value


def known(values: Iterable[Any]) -> list[Any]:
    return [value for value in _union([values]) if value is not UNKNOWN]


def _union(groups: Iterable[Iterable[Any]]) -> list[Any]:
    found = list({repr(value): value for group in groups for value in group}.values())
    return found if len(found) <= _MOST else [*found[: _MOST - 1], UNKNOWN]


def _items(containers: list[Any]) -> list[Any]:
    return _union(
        each.values()
        if isinstance(each, dict)
        else each
        if isinstance(each, list | tuple | str | range)
        else [UNKNOWN]
        for each in containers
    )
