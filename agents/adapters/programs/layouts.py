"""Recognise a board among a program's values, and write the code that fills and reads it."""

from collections.abc import Iterator, Sequence
from enum import Enum
from typing import Any, NamedTuple

from perfectplay.agents.adapters.programs.outline import BLANKS
from perfectplay.agents.adapters.programs.standins import Widget
from perfectplay.agents.adapters.programs.values import Member, plain

NUMBERINGS = ("i + 1", "str(i + 1)", "i", "str(i)")  # code for what the free cell `i` shows


class Shape(NamedTuple):
    width: int
    height: int
    k: int
    gravity: bool

    @property
    def cells(self) -> int:
        return self.width * self.height


class BoardLayout(NamedTuple):
    """Code, in which `cells` lists the marks row by row from the top, and `{}` is the board."""

    kind: str  # as --board names it, or "other"
    built: str  # the board, from `cells`
    listed: str  # `cells`, from the board
    blank: str = ""  # what the free cell `i` holds
    field: str = ""  # where a cell that is an object keeps its mark, such as `["text"]`
    mutable: bool = True
    keys: tuple[Any, ...] = ()  # those of a dict, in the order of the cells
    start: tuple[Any, ...] = ()  # the cells as they were found

    @property
    def is_floor_first(self) -> bool:
        return "[::-1]" in self.built

    def fill(self, board: str, is_new: bool) -> str:
        if self.field:
            squares = self.listed.format(board)
            return f"for square, cell in zip({squares}, cells):\n    square{self.field} = cell"
        if is_new or not self.mutable:
            return f"{board} = {self.built}"
        return f"{board}.update({self.built})" if self.keys else f"{board}[:] = {self.built}"

    def read(self, board: str) -> str:
        listed = self.listed.format(board)
        return f"[square{self.field} for square in {listed}]" if self.field else listed


def literal(value: Any) -> str:
    return "float('nan')" if value != value else repr(plain(value))


def layouts_of(value: Any, shape: Shape, marks: Sequence[Any]) -> list[BoardLayout]:
    """Each way to read a value as a board with a free cell. Under gravity, either end may be up."""
    is_array = hasattr(type(value), "tolist") and hasattr(type(value), "shape")
    found = []
    for layout in _arrangements(value.tolist() if is_array else value, shape):
        cells = list(
            eval(layout.listed.format("board"), {"board": value.tolist() if is_array else value})
        )
        if is_array:
            layout = layout._replace(kind="vector" if layout.kind == "list" else "array")
        for field in [] if layout.blank else _fields(cells):
            start = [plain(eval(f"cell{field}", {"cell": cell})) for cell in cells]
            if blank := _blank(start, marks):
                found.append(layout._replace(blank=blank, field=field, start=tuple(start)))
        found += [layout] * bool(layout.blank)
    return found


def size_of(value: Any) -> tuple[int, int] | None:
    """The width and height of what looks like an empty board of any size."""
    rows = value.tolist() if hasattr(type(value), "tolist") else value
    if isinstance(rows, list) and len(rows) > 2 and all(isinstance(row, list) for row in rows):
        is_empty = len({repr(row) for row in rows}) == 1 == len(set(map(repr, rows[0])))
        return (len(rows[0]), len(rows)) if is_empty and len(rows[0]) > 2 else None
    if isinstance(rows, list) and len(set(map(repr, rows))) == 1:
        return {16: (4, 4), 25: (5, 5), 42: (7, 6)}.get(len(rows))
    return None


def _arrangements(value: Any, shape: Shape) -> Iterator[BoardLayout]:
    width, height, count = shape.width, shape.height, shape.cells
    if isinstance(value, dict) and len(value) in (count, count + 1):
        keys = list(value)
        if all(isinstance(key, int | tuple) or str(key).isdigit() for key in keys):
            keys.sort(key=lambda key: key if isinstance(key, tuple) else (int(key),))
        keys = keys[-count:]
        text = f"range({keys[0]}, {keys[0] + count})" if _counts_up(keys) else repr(keys)
        listed = f"[{{}}[key] for key in {text}]"
        yield BoardLayout("other", f"dict(zip({text}, cells))", listed, keys=tuple(keys))
    if not isinstance(value, list | tuple | str):
        return
    is_list = isinstance(value, list)
    whole = "{}" if is_list else "tuple({})" if isinstance(value, tuple) else "''.join({})"
    kind = "list" if is_list else "string" if isinstance(value, str) else "other"
    if len(value) == count:
        yield BoardLayout(
            kind, whole.format("cells[:]" if is_list else "cells"), "{}", mutable=is_list
        )
    if len(value) == count + 1 and isinstance(value[0], str | int | float | None):
        yield BoardLayout(
            "other", whole.format(f"[{value[0]!r}, *cells]"), "{}[1:]", mutable=is_list
        )
    if not value or not all(isinstance(row, list | tuple) for row in value):
        return
    part = "{}" if isinstance(value[0], list) else "tuple({})"
    sizes, flat = (len(value), *{len(row) for row in value}), "[cell for row in %s for cell in row]"
    if sizes == (height, width):
        rows = f"[{part.format(f'cells[i : i + {width}]')} for i in range(0, {count}, {width})]"
        for turn in ("", "[::-1]")[: 1 + shape.gravity]:
            yield BoardLayout(
                "grid", whole.format(rows + turn), flat % f"{{}}{turn}", mutable=is_list
            )
    elif sizes == (width, height):
        for turn in ("", "[::-1]")[: 1 + shape.gravity]:
            columns = f"[{part.format(f'cells[i::{width}]{turn}')} for i in range({width})]"
            listed = flat % f"list(zip(*{{}})){turn}"
            yield BoardLayout("other", whole.format(columns), listed, mutable=is_list)
    elif sizes == (height + 1, width + 1) and is_list and not shape.gravity:
        edge = repr(value[0][0])
        rows = f"[[{edge}, *cells[i : i + {width}]] for i in range(0, {count}, {width})]"
        listed = "[cell for row in {}[1:] for cell in row[1:]]"
        if len({repr(row) for row in value}) > 1:
            yield BoardLayout("other", f"[{value[0]!r}, *{rows}]", listed)
    elif sizes == (width, 0) and shape.gravity:
        stacks = f"[[c for c in cells[i::{width}][::-1] if c is not None] for i in range({width})]"
        listed = f"[c[r] if r < len(c) else None for r in range({height})[::-1] for c in {{}}]"
        yield BoardLayout("other", stacks, listed, blank="None")


def _counts_up(keys: list[Any]) -> bool:
    return isinstance(keys[0], int) and keys == list(range(keys[0], keys[0] + len(keys)))


def _fields(cells: list[Any]) -> list[str]:
    first = cells[0]
    if any(type(cell) is not type(first) for cell in cells) or isinstance(first, Enum):
        return [""]
    if isinstance(first, Widget):
        return ['["text"]', '["value"]']
    return [f".{name}" for name in getattr(first, "__dict__", ())] or [""]


def _blank(cells: list[Any], marks: Sequence[Any]) -> str | None:
    if not all(isinstance(cell, str | int | float | Member | None) for cell in cells):
        return None
    for form in NUMBERINGS:
        numbers = [eval(form, {"i": i}) for i in range(len(cells))]
        others = [cell for cell, number in zip(cells, numbers, strict=True) if cell != number]
        if len(others) <= 1 and all(cell in marks for cell in others):
            return form
    kinds = {literal(cell): cell for cell in cells}
    free = [text for text, cell in kinds.items() if cell not in marks]
    if len(free) == 1 and (len(kinds) == 1 or kinds[free[0]] in BLANKS):
        return free[0]
    return repr(cells) + "[i]" if len(free) == len(cells) and _are_labels(cells) else None


def _are_labels(cells: list[Any]) -> bool:
    """Whether free cells show their own names, such as A1 or a keypad's 7."""
    return all(isinstance(cell, str) and len(cell) <= 3 for cell in cells) or cells[:3] == [7, 8, 9]
