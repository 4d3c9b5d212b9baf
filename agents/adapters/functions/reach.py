"""Find all that an agent can reach: the objects that could hold memory, and what its code uses."""

import functools
import io
import random
import sys
from array import array
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from types import BuiltinMethodType, CellType, FunctionType, MethodType, ModuleType
from typing import Any

from perfectplay.agents.adapters.functions.bytecode import facts_of
from perfectplay.agents.adapters.functions.holders import (
    SlotsHolder,
    contents,
    is_array,
    is_special,
)
from perfectplay.agents.adapters.functions.origins import is_library, package_of

ATOMS = frozenset({int, float, str, bytes, bool, complex, type(None), range})
_ANY_GLOBAL = {"globals", "eval", "exec"}
_ANY_ATTRIBUTE = {"getattr", "vars", "__dict__", *_ANY_GLOBAL}
_PLAIN_DATA = {"types", "collections", "argparse", "queue"}  # modules whose objects are just fields
_HANDLES = {
    "_thread", "threading", "concurrent", "multiprocessing", "asyncio", "subprocess", "socket",
    "ssl", "http", "urllib", "sqlite3", "shelve", "dbm", "tkinter", "ctypes", "mmap",
}  # fmt: skip
_CACHE = type(functools.cache(len))


@dataclass
class Reach:
    """What has been found from some roots. `extend` adds to it."""

    package: str = ""  # a library that counts as the agent's own code
    holders: dict[int, Any] = field(default_factory=dict)  # mutable objects, by id
    namespaces: list[Any] = field(default_factory=list)  # modules' globals, and classes
    caches: list[Any] = field(default_factory=list)  # of functools
    generators: list[Any] = field(default_factory=list)  # of random numbers
    functions: list[FunctionType] = field(default_factory=list)
    library_functions: list[Any] = field(default_factory=list)
    bound_methods: list[MethodType] = field(default_factory=list)
    iterators: list[Any] = field(default_factory=list)  # their place cannot be seen or put back
    names: set[str] = field(default_factory=set)
    libraries: set[str] = field(default_factory=set)  # whose modules or functions it uses
    opaque: set[str] = field(default_factory=set)  # libraries whose objects cannot be looked into
    orders_sets: bool = False
    compiled_chance: bool = False
    _modules: set[int] = field(default_factory=set)  # the namespaces that it holds as modules
    _seen: dict[int, Any] = field(default_factory=dict)

    def copy(self) -> "Reach":
        parts = {name: part.copy() for name, part in vars(self).items() if hasattr(part, "copy")}
        return replace(self, **parts)

    def extend(self, roots: Iterable[Any]) -> None:
        todo = list(roots)
        while todo:
            while todo := [each for each in todo if type(each) not in ATOMS]:
                plain = [each for each in todo if type(each) is tuple]
                others = [each for each in todo if type(each) is not tuple]
                todo = list(chain.from_iterable(plain))
                for value in others:
                    if id(value) not in self._seen:
                        self._seen[id(value)] = value
                        todo += self._parts(value)
            todo = [
                value
                for value in self._named_values()
                if type(value) not in ATOMS and id(value) not in self._seen
            ]
            self._seen |= {id(value): value for value in todo if type(value) is tuple}

    def _named_values(self) -> Iterator[Any]:
        """What the code that was found can look up in the modules and classes that were found."""
        for namespace in self.namespaces:
            is_class = isinstance(namespace, type)
            has_attributes = is_class or id(namespace) in self._modules
            anything = self.names & (_ANY_ATTRIBUTE if has_attributes else _ANY_GLOBAL)
            for name, value in list((vars(namespace) if is_class else namespace).items()):
                if is_special(name):
                    if is_class and isinstance(value, FunctionType):
                        yield value
                elif anything or name in self.names:
                    yield value

    def _is_own(self, module: object) -> bool:
        return package_of(module) == self.package or not is_library(module)

    def _hold(self, holder: Any) -> None:
        self.holders[id(holder)] = holder

    def _add_namespace(self, namespace: Any) -> None:
        if id(namespace) not in self.holders:
            self._seen[id(namespace)] = namespace
            self._hold(namespace)
            self.namespaces.append(namespace)

    def _parts(self, value: Any) -> Iterable[Any]:
        """Note what an object is, and give the objects that it leads to."""
        kind = type(value)
        if kind is FunctionType:
            return self._function_parts(value)
        if issubclass(kind, ModuleType):
            if self._is_own(name := vars(value).get("__name__")):
                self._add_namespace(vars(value))
                self._modules.add(id(vars(value)))
            else:
                self.libraries.add(package_of(name))
            return ()
        if issubclass(kind, type):
            if not self._is_own(value.__module__):
                self.libraries.add(package_of(value.__module__))
                return ()
            self._add_namespace(value)
            return list(value.__bases__)
        if kind is CellType:
            self._hold(value)
            return contents(value)
        if kind is MethodType:
            self.bound_methods.append(value)
            return value.__func__, value.__self__
        if kind is BuiltinMethodType:
            self.library_functions.append(value)
            return [value.__self__]
        if kind is _CACHE:
            self.caches.append(value)
            return [value.__wrapped__]
        if issubclass(kind, functools.partial | functools.partialmethod):
            return value.func, value.args, value.keywords
        if issubclass(kind, staticmethod | classmethod):
            return [value.__func__]
        if issubclass(kind, property | functools.cached_property):
            return [getattr(value, name, None) for name in ("fget", "fset", "func")]
        return self._instance_parts(value)

    def _function_parts(self, function: FunctionType) -> Iterable[Any]:
        module = function.__globals__.get("__name__")
        if self._is_own(module):
            facts = facts_of(function.__code__)
            self.functions.append(function)
            self.names |= facts.names
            self.orders_sets |= facts.orders_sets
            self._add_namespace(function.__globals__)
            imported = [sys.modules.get(name) for name in facts.imports]
            cells = function.__closure__ or ()
            return vars(function), function.__defaults__, function.__kwdefaults__, *cells, *imported
        self.libraries.add(package_of(module))
        if package_of(module) == "perfectplay" and not function.__closure__:
            return ()
        enclosed = chain.from_iterable(map(contents, function.__closure__ or ()))
        wraps = "__wrapped__" in vars(function)  # a decorator, which may keep a cache
        return [each for each in enclosed if wraps or isinstance(each, FunctionType)]

    def _instance_parts(self, value: Any) -> Iterable[Any]:
        kind, parts = type(value), []
        module, own = str(kind.__module__), self._is_own(kind.__module__)
        if issubclass(kind, random.Random) or _is_other_generator(kind):
            self.generators.append(value)
            return ()
        if issubclass(kind, tuple | frozenset):
            parts += value
        elif issubclass(kind, dict | list | set | deque | bytearray | array) or is_array(value):
            self._hold(value)
            parts += [*contents(value), getattr(value, "default_factory", None)]
        elif not own and package_of(module) not in _PLAIN_DATA:
            return self._library_parts(value, package_of(module))
        if issubclass(kind, set | frozenset):
            self.orders_sets |= not all(map(has_fixed_hash, value))
        if own or package_of(module) in _PLAIN_DATA:
            parts += [kind, _instance_dict(value)]
            if slots := SlotsHolder.of(value):
                self._hold(slots)
                parts += contents(slots)
        return parts

    def _library_parts(self, value: Any, package: str) -> Iterable[Any]:
        inner = [
            each
            for name in ("py_func", "pyfunc", "__wrapped__")
            if (each := (_instance_dict(value) or {}).get(name))
        ]
        if package == "numba" and inner:
            self.compiled_chance |= "random" in facts_of(inner[0].__code__).names
        elif hasattr(type(value), "__next__") and not isinstance(value, io.IOBase):
            self.iterators.append(value)
        elif "cython" in package or package in ("builtins", "numpy"):
            self.library_functions.append(value)
            return [*inner, getattr(value, "__self__", None)]
        elif package in _HANDLES or package not in sys.stdlib_module_names:
            self.opaque.add(package)
        return inner

    @property
    def stored(self) -> set[str]:
        """The globals and attributes that its code assigns to, outside constructors."""
        codes = [each.__code__ for each in self.functions if each.__name__ != "__init__"]
        return set().union(*(facts_of(code).stored for code in codes))

    @property
    def uses_handles(self) -> bool:
        """Whether it uses threads, connections or other processes."""
        return not _HANDLES.isdisjoint(self.libraries | self.opaque)


def has_fixed_hash(value: object) -> bool:
    if isinstance(value, tuple | frozenset):
        return all(map(has_fixed_hash, value))
    return isinstance(value, int | float)


def _is_other_generator(kind: type) -> bool:
    return any(
        (base.__name__ in ("Generator", "RandomState", "BitGenerator"))
        and package_of(base.__module__) in ("numpy", "torch")
        for base in kind.__mro__
    )


def _instance_dict(value: object) -> dict[str, Any] | None:
    try:
        found = object.__getattribute__(value, "__dict__")
    except (AttributeError, TypeError):
        return None
    return found if isinstance(found, dict) else None
