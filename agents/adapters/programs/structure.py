"""The structure of a program's text: its modules, its functions, and who calls whom.

Methods are known by their names alone.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from perfectplay.agents.adapters.programs.source import files_for, parse_program
from perfectplay.agents.adapters.programs.syntax import (
    Definition,
    Function,
    Import,
    calls_in,
    dotted,
    is_main_guard,
    last_name,
    parameters_of,
)
from perfectplay.support.errors import InputError


class Structure:
    def __init__(self, path: Path) -> None:
        self.path, self.tree = path, parse_program(path)
        self.modules = {path.stem: self.tree}  # with the neighbours that it imports
        self.trees = {path: self.tree}  # the same, by their files
        self.libraries: set[str] = set()  # the names that stand for other people's modules
        self.module_names: set[str] = set()  # and those that stand for neighbours
        self._follow_imports(path)
        nodes = [node for tree in self.trees.values() for node in ast.walk(tree)]
        self.parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
        self.calls = [node for node in nodes if isinstance(node, ast.Call)]
        self.comparisons = [node for node in nodes if isinstance(node, ast.Compare)]
        self.definitions: dict[str, list[Definition]] = defaultdict(list)
        for node in nodes:
            if isinstance(node, Definition):  # a later definition replaces an earlier one
                same = self.definitions[node.name]
                same[:] = [each for each in same if self.parents[each] is not self.parents[node]]
                same.append(node)
        defined = [each for same in self.definitions.values() for each in same]
        self.functions = [each for each in defined if isinstance(each, Function)]
        self.classes = [each for each in defined if isinstance(each, ast.ClassDef)]
        remember(self, "callees reached callers in_use")

    def _follow_imports(self, file: Path) -> None:
        for node in ast.walk(self.trees[file]):
            for alias in node.names if isinstance(node, Import) else ():
                start, level = getattr(node, "module", None), getattr(node, "level", 0)
                beside = [file, *file.parents][level - 1] if level else None
                whole = self._add_neighbour(
                    f"{start}.{alias.name}" if start else alias.name, beside
                )
                bound = alias.asname or alias.name.partition(".")[0]
                if whole:
                    self.module_names.add(bound)
                elif not (start and self._add_neighbour(start, beside)):
                    self.libraries.add(bound)

    def _add_neighbour(self, name: str, beside: Path | None) -> bool:
        """A relative import is looked for `beside` some file."""
        for file in files_for(beside or self.path, name):
            if file not in self.trees and file.is_file():
                with suppress(InputError):
                    self.trees[file] = parse_program(file)
                    is_inside = beside and file.is_relative_to(self.path.parent)
                    inner = (
                        file.relative_to(self.path.parent).with_suffix("") if is_inside else None
                    )
                    self.modules[".".join(inner.parts) if inner else name] = self.trees[file]
                    self._follow_imports(file)
            if file in self.trees:
                return True
        return False

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def function_of(self, node: ast.AST) -> Function | None:
        return next((each for each in self.ancestors(node) if isinstance(each, Function)), None)

    def statement_of(self, node: ast.AST) -> ast.stmt:
        return next(each for each in (node, *self.ancestors(node)) if isinstance(each, ast.stmt))

    def module_of(self, node: ast.AST) -> str:
        *_, top = node, *self.ancestors(node)
        return next((name for name, tree in self.modules.items() if tree is top), self.path.stem)

    def class_of(self, function: ast.AST | None) -> ast.ClassDef | None:
        parent = self.parents.get(function) if function else None
        return parent if isinstance(parent, ast.ClassDef) else None

    def class_named(self, node: ast.AST) -> ast.ClassDef | None:
        found = self.definitions.get(last_name(node), []) if not self.is_library(node) else []
        return next((each for each in found if isinstance(each, ast.ClassDef)), None)

    def lineage(self, kind: ast.ClassDef) -> list[ast.ClassDef]:
        """A class and those of the program that it inherits from."""
        found = [kind]
        for each in found:
            found += [b for base in each.bases if (b := self.class_named(base)) and b not in found]
        return found

    def method(self, kind: ast.ClassDef, name: str) -> Function | None:
        members = (node for each in self.lineage(kind) for node in reversed(each.body))
        return next((n for n in members if isinstance(n, Function) and n.name == name), None)

    def receiver_of(self, function: Function) -> str | None:
        """The name of a method's `self`."""
        bound = self.class_of(function) and "staticmethod" not in map(
            dotted, function.decorator_list
        )
        return next(iter(parameters_of(function)), None) if bound else None

    def is_library(self, node: ast.AST) -> bool:
        root, dot, _ = dotted(node).partition(".")
        if ".session_state." in dotted(node):
            return False
        return root in self.libraries and bool(dot or root not in self.definitions)

    def functions_named(self, node: ast.AST) -> list[Function]:
        """The program's functions that an expression may stand for."""
        if kind := self.class_named(node):
            return [start] if (start := self.method(kind, "__init__")) else []
        if self.is_library(node):
            return []
        named = [f for f in self.definitions.get(last_name(node), []) if isinstance(f, Function)]
        if not isinstance(node, ast.Attribute) or dotted(node.value) in self.module_names:
            return [function for function in named if not self.class_of(function)]
        owner = self.class_of(self.function_of(node))
        if owner and dotted(node.value) == "self" and (own := self.method(owner, node.attr)):
            return [own]
        if owner and isinstance(node.value, ast.Call) and dotted(node.value.func) == "super":
            return [f for f in named if self.class_of(f) in self.lineage(owner)[1:]]
        return [function for function in named if self.class_of(function)]

    def callees(self, call: ast.Call) -> list[Function]:
        named = self.functions_named(call.func)
        return [function for function in named if _accepts(function, call)] or named

    def callers(self, function: Function) -> list[ast.Call]:
        return [call for call in self.calls if function in self.callees(call)]

    def reached(self, node: ast.AST) -> frozenset[Function]:
        """Every function that running a statement, or calling a function, may call."""
        found: set[Function] = set()
        waiting = [node]
        while waiting:
            for call in (c for part in body_of(waiting.pop()) for c in calls_in(part)):
                waiting += (new := [f for f in self.callees(call) if f not in found])
                found.update(new)
        return frozenset(found)

    def in_use(self) -> set[Function]:
        """The functions that running the file may call, or hand to a library as callbacks."""
        statements = (s for tree in self.trees.values() for s in tree.body)
        waiting: list[ast.AST] = [
            s
            for s in statements
            if not isinstance(s, Function) and (s in self.tree.body or not is_main_guard(s))
        ]
        waiting += [f for f in self.functions if self._may_be_called_unnamed(f)]
        found = {each for each in waiting if isinstance(each, Function)}
        while waiting:
            top = waiting.pop()
            nodes = (n for n in ast.walk(top) if top in found or not self.function_of(n))
            waiting += (new := {f for n in nodes for f in self.functions_named(n)} - found)
            found |= new
        return found

    def _may_be_called_unnamed(self, function: Function) -> bool:
        kind = self.class_of(function)
        bases = [base for each in self.lineage(kind) for base in each.bases] if kind else []
        is_library = any(not self.class_named(base) and dotted(base) != "object" for base in bases)
        return is_library or bool(function.decorator_list) or function.name.endswith("__")

    def everything_run_by(self, nodes: Iterable[ast.AST]) -> list[ast.AST]:
        roots = list(nodes)
        functions = {function for node in roots for function in self.reached(node)}
        return [*roots, *sorted(functions, key=line_of)]

    def calls_made_by(self, *nodes: ast.AST) -> list[ast.Call]:
        parts = (part for node in self.everything_run_by(nodes) for part in body_of(node))
        return [call for part in parts for call in calls_in(part)]

    def arguments(self, call: ast.Call, function: Function) -> dict[str, ast.expr | None]:
        """What each parameter gets in a call: an argument, or else its default."""
        found = parameters_of(function)
        names = list(found)
        if self.receiver_of(function):
            owner = call.func.value if isinstance(call.func, ast.Attribute) else None
            if self.class_named(call.func):
                found[names.pop(0)] = call
            elif not (owner and self.class_named(owner)):
                found[names.pop(0)] = owner
        if not any(isinstance(argument, ast.Starred) for argument in call.args):
            found.update(zip(names, call.args, strict=False))
        found.update({word.arg: word.value for word in call.keywords if word.arg in names})
        return found


def remember(owner: object, methods: str) -> None:
    """Cache what these methods of one object give."""
    for name in methods.split():
        setattr(owner, name, cache(getattr(owner, name)))


def line_of(node: ast.AST) -> int:
    return getattr(node, "lineno", 0)


def body_of(node: ast.AST) -> list[ast.AST]:
    if isinstance(node, Function):
        return [*node.body]
    return [node.body if isinstance(node, ast.Lambda) else node]


def _accepts(method: Function, call: ast.Call) -> bool:
    defaults = list(parameters_of(method).values())[1:]
    given = len(call.args) + len(call.keywords)
    return defaults.count(None) <= given and (given <= len(defaults) or bool(method.args.vararg))
