"""The variables of a running program: list them, change them by their paths, and put them back.

A path such as `play.game.board[4]` starts at a module, at a function that is under way, or at
`controls`, the things that can be clicked.
"""

import ast
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum
from functools import cache, partial
from itertools import cycle
from types import CellType, FunctionType, GeneratorType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

from perfectplay.agents.adapters.programs.standins import Widget

_TABLE = 200  # entries: anything longer was read or learned, and is left alone
_DEEPEST = 7
_UNSET = object()


class Attribute(NamedTuple):
    name: str


Path = tuple[Any, ...]  # each step is an Attribute or a key


class Cells:
    """Local variables, as attributes."""

    def __init__(self, cells: Mapping[str, CellType]) -> None:
        vars(self)["__cells__"] = cells

    def __getattr__(self, name: str) -> Any:
        return vars(self)["__cells__"][name].cell_contents

    def __setattr__(self, name: str, value: Any) -> None:
        vars(self)["__cells__"][name].cell_contents = value


def closure_of(function: FunctionType) -> dict[str, CellType]:
    return dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))


def content_of(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return _UNSET


def path_text(path: Path) -> str:
    steps = (f".{s.name}" if isinstance(s, Attribute) else f"[{s!r}]" for s in path)
    return "".join(steps).removeprefix(".")


@cache
def parse_path(text: str) -> Path:
    node, steps = ast.parse(text, mode="eval").body, []
    while isinstance(node, ast.Attribute | ast.Subscript):
        is_named = isinstance(node, ast.Attribute)
        steps.append(Attribute(node.attr) if is_named else ast.literal_eval(node.slice))  # type: ignore[union-attr]
        node = node.value
    return Attribute(ast.unparse(node)), *reversed(steps)


def plain(value: Any) -> Any:
    """A value as an adapter writes it. The member of an enum is its full name."""
    if isinstance(value, Enum):
        return f"{type(value).__name__}.{value.name}"
    return value.tolist() if _is_numpy(value) else value


class Variables:
    """All that can be reached from some roots, as it is now."""

    def __init__(self, roots: dict[str, Any], modules: Sequence[str]) -> None:
        self.roots, self._modules = SimpleNamespace(**roots), modules
        self.values: dict[Path, Any] = {}  # numbers, texts, None and members of enums
        self.collections: dict[Path, Any] = {}  # copies of the lists and sets
        self.tables: list[Any] = []
        self.has_iterators = False  # whose places cannot be put back
        self.functions: list[FunctionType] = []
        self._members: dict[str, Enum] = {}
        self._saved: list[Callable[[], object]] = []
        seen: dict[int, Any] = {id(each): each for each in roots.values()}
        for name, root in roots.items():
            waiting: deque[tuple[Path, Any]] = deque([((Attribute(name),), root)])
            while waiting:
                path, value = waiting.popleft()
                for step, part in self._parts(path, value):
                    if isinstance(part, str | int | float | Enum | None) or _is_scalar(part):
                        self.values[*path, step] = plain(part)
                    elif id(part) in seen and not _is_element(path, value):
                        continue
                    elif not isinstance(part, ModuleType):
                        if not isinstance(part, tuple | frozenset):
                            seen[id(part)] = part
                        waiting.append(((*path, step), part))

    def restore(self) -> None:
        for put_back in self._saved:
            put_back()

    def value(self, path: Path) -> Any:
        """What a variable held, or a letter of one. None if there was none."""
        whole = self.values.get(path[:-1])
        return whole[path[-1]] if isinstance(whole, str) else self.values.get(path)

    def reader(self, paths: Sequence[Path]) -> Callable[[], list[Any]]:
        """A quick function that gives what these now hold, or an empty list if one is gone."""
        shared = next(i for i, steps in enumerate(zip(*paths, strict=False)) if len({*steps}) > 1)
        parts = ", ".join(path_text((Attribute("each"), *path[shared:])) for path in paths)
        listed, start = eval(f"lambda each: [{parts}]"), paths[0][:shared]

        def read() -> list[Any]:
            try:
                holder = _at(self.roots, start)
                cells: list[Any] = listed(plain(holder) if _is_numpy(holder) else _opened(holder))
            except (LookupError, AttributeError, TypeError, ValueError):
                return []
            return [plain(cell) for cell in cells] if self._members else cells

        return read

    def assign(self, path: Path, value: Any) -> None:
        holder, step = _at(self.roots, path[:-1]), path[-1]
        value = self._members.get(value, value) if isinstance(value, str) else value
        if isinstance(step, Attribute):
            if isinstance(holder := _opened(holder), Cells | type):
                setattr(holder, step.name, value)
            else:
                vars(holder)[step.name] = value  # even if the object is frozen
        elif isinstance(holder, str | tuple):
            parts = [*holder[:step], value, *holder[step + 1 :]]
            make = "".join if isinstance(holder, str) else getattr(holder, "_make", tuple)
            self.assign(path[:-1], make(parts))
        else:
            holder[step] = value

    def refill(self, path: Path, items: list[Any]) -> None:
        """Change a list or a set in place, as other variables may stand for it too."""
        holder = _at(self.roots, path)
        if isinstance(holder, list | set):
            _refill(holder, items)
        else:
            self.assign(path, type(holder)(items))

    def _parts(self, path: Path, value: Any) -> Iterator[tuple[Any, Any]]:
        """What a value holds. Notes how to put it back."""
        if isinstance(value, dict | list | set | deque | tuple | frozenset) or _is_numpy(value):
            yield from self._items(path, value)
        if isinstance(value, FunctionType) and value.__module__ in self._modules:
            self.functions.append(value)
        self.has_iterators |= isinstance(value, GeneratorType | cycle)
        holder, fields = _opened(value), {}
        if isinstance(holder, Cells):
            cells = vars(holder)["__cells__"]
            fields = {name: content_of(cell) for name, cell in cells.items()}
            self._saved += [partial(_put, cells[name], each) for name, each in fields.items()]
        elif isinstance(value, type) and value.__module__ in self._modules:
            if issubclass(value, Enum):
                self._members |= {plain(member): member for member in value}
                return
            fields = {k: v for k, v in vars(value).items() if not k.startswith(("__", "_abc"))}
            data = (item for item in fields.items() if not hasattr(item[1], "__get__"))
            self._saved += [partial(setattr, value, *item) for item in data]
        elif hasattr(holder, "__dict__") and (
            isinstance(holder, ModuleType | SimpleNamespace | Widget)
            or type(holder).__module__ in self._modules
        ):
            fields = vars(holder)
            self._saved.append(partial(_refill, fields, fields.copy()))
        if isinstance(value, Widget):
            yield from self._items(path, value._options)
            fields = {k: v for k, v in fields.items() if k not in Widget.OWN_FIELDS}
        for name, part in list(fields.items()):
            if part is not _UNSET and name.isidentifier() and not name.startswith("__"):
                yield Attribute(name), part

    def _items(self, path: Path, value: Any) -> Iterator[tuple[Any, Any]]:
        if (value.size if _is_numpy(value) else len(value)) > _TABLE:
            self.tables.append(value)
        elif _is_numpy(value):
            if value.flags.writeable:
                self._saved.append(partial(value.__setitem__, ..., value.copy()))
            yield from enumerate(value.tolist()) if value.ndim else ()
        else:
            if not isinstance(value, tuple | frozenset):
                self._saved.append(partial(_refill, value, value.copy()))
            if isinstance(value, dict):
                yield from ((key, part) for key, part in value.items() if _is_literal(key))
                return
            self.collections[path] = list(value)
            yield from () if isinstance(value, set | frozenset) else enumerate(value)


def _is_element(path: Path, holder: Any) -> bool:
    """Whether to list its parts though they have other names, as a loop's last `row` has."""
    return isinstance(holder, list | dict) and 1 < len(path) < _DEEPEST


def _opened(value: Any) -> Any:
    """What a callback holds, as attributes; any other value as it is."""
    if isinstance(value, FunctionType):
        is_ours = str(value.__module__).startswith("perfectplay")
        return Cells({} if is_ours else closure_of(value))
    if isinstance(value, MethodType):
        return SimpleNamespace(self=value.__self__)
    if isinstance(value, partial):
        return SimpleNamespace(func=value.func, args=value.args)
    return value


def _at(value: Any, path: Path) -> Any:
    for step in path:
        value = getattr(_opened(value), step.name) if type(step) is Attribute else value[step]
    return value


def _refill(holder: Any, content: Any) -> None:
    holder.clear()
    (holder.update if isinstance(holder, dict | set) else holder.extend)(content)


def _put(cell: CellType, value: Any) -> None:
    cell.cell_contents = value
    if value is _UNSET:
        del cell.cell_contents


def _is_numpy(value: Any) -> bool:
    return type(value).__module__ == "numpy" and hasattr(value, "tolist")


def _is_scalar(value: Any) -> bool:
    return _is_numpy(value) and value.ndim == 0


def _is_literal(key: Any) -> bool:
    return all(map(_is_literal, key)) if type(key) is tuple else type(key) in (int, str)
