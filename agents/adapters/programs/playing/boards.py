"""Find what may be a board among a running program's variables, and write its cells as code."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from perfectplay.agents.adapters.programs import words
from perfectplay.agents.adapters.programs.layouts import Shape
from perfectplay.agents.adapters.programs.playing.variables import (
    Attribute,
    Path,
    Variables,
    path_text,
)


class Board(NamedTuple):
    """Variables, one for each cell, row by row from the top."""

    paths: tuple[Path, ...]
    free: tuple[Any, ...]  # what each holds while its cell is free
    opening: int | None  # the cell that is not

    @property
    def name(self) -> str:
        return path_text(self.paths[0])


def boards_in(variables: Variables, shape: Shape) -> list[Board]:
    """Those that are empty but for one move at most, the likeliest first."""
    found = []
    for paths in groups_in(variables, shape.cells, shape):
        if words.LOOKS & {step for step in paths[0] if isinstance(step, str)}:
            continue
        for arranged in arrangements(paths, shape):
            cells = [variables.value(path) for path in arranged]
            if free := _free(cells, shape):
                taken = [i for i, cell in enumerate(cells) if cell != free[i]]
                found.append(Board(arranged, tuple(free), taken[0] if taken else None))

    def doubts(board: Board) -> tuple[int, ...]:
        is_shown = board.paths[0][-1] in ("text", "value")
        names = [step.name for step in board.paths[0] if isinstance(step, Attribute)]
        return is_shown, not words.says(board.name, words.BOARD), len(words.words_of(names[-1]))

    return sorted(found, key=doubts)


def groups_in(variables: Variables, count: int, shape: Shape) -> list[tuple[Path, ...]]:
    """Each so many variables whose paths differ in one step, or in two steps in a row."""
    groups: dict[Any, list[Path]] = defaultdict(list)
    for path, value in variables.values.items():
        if path[0].name == "window":
            continue
        if isinstance(value, str) and len(value) == count and len(set(value)) < 3:
            groups[path] = [(*path, i) for i in range(count)]
        for i, step in enumerate(path[1:], 1):
            if not isinstance(step, Attribute):
                groups[path[:i], path[i + 1 :], 1].append(path)
                if i + 1 < len(path) and not isinstance(path[i + 1], Attribute):
                    groups[path[:i], path[i + 2 :], 2].append(path)
                continue
            stem = re.sub(r"\d", "0", step.name)
            for alike in {stem, re.sub(r"[a-zA-Z](?=_?0)", "a", stem), repr(value)}:
                groups[path[:i], path[i + 1 :], alike].append(path)
    found = []
    for paths in map(_in_order, groups.values()):
        if len(paths) == count + 1:
            paths = paths[1:]
        elif count == shape.cells and len(paths) == (shape.width + 1) * (shape.height + 1):
            side = shape.width + 1
            paths = [path for i, path in enumerate(paths) if i % side and i >= side]
        found += [tuple(paths)] * (len(paths) == count)
    return list(dict.fromkeys(found))


def arrangements(paths: tuple[Path, ...], shape: Shape) -> Iterator[tuple[Path, ...]]:
    """Row by row. Under gravity also column by column, and with the floor first."""
    width, height = shape.width, shape.height
    yield paths
    if shape.gravity:
        by_rows = [paths[r * width : (r + 1) * width] for r in range(height)]
        by_columns = [paths[r::height] for r in range(height)]
        for rows in (by_rows[::-1], by_columns, by_columns[::-1]):
            yield tuple(path for row in rows for path in row)


def cell_names(shape: Shape) -> dict[str, list[Any]]:
    """Code for the ways in which programs name the cell `i`, with the names of all cells."""
    width, height = shape.width, shape.height
    row, column = f"i // {width}", f"i % {width}"
    codes = ["i", "i + 1", row, column, f"{row} + 1", f"{column} + 1", f"{height - 1} - {row}"]
    codes += ["str(i)", "str(i + 1)", "f' {i + 1} '", f"({row}, {column})", f"[{row}, {column}]"]
    codes += [f"({column}, {row})", f"({row} + 1, {column} + 1)", f"({codes[6]}, {column})"]
    return {code: [eval(code, {"i": i}) for i in range(shape.cells)] for code in codes}


def code_for_each(values: Sequence[Any], shape: Shape) -> str:
    """Code that gives the value for the cell `i`."""
    if len(set(map(repr, values))) == 1:
        return repr(values[0])
    fitting = (code for code, names in cell_names(shape).items() if names == list(values))
    return next(fitting, f"{list(values)!r}[i]")


def code_for_paths(paths: Sequence[Path], shape: Shape) -> str:
    """Code for a list of these paths as texts."""
    texts, parts = [path_text(path) for path in paths], []
    for steps in zip(*paths, strict=True):
        code = code_for_each(steps, shape)
        if len(set(steps)) == 1:
            parts.append(path_text((Attribute("x"), steps[0]))[1:])
        elif code.endswith("[i]") or not isinstance(steps[0], int):
            return repr(texts)
        else:
            parts.append(f"[{{{code}}}]")
    return f'[f"{"".join(parts)[1:]}" for i in range({len(paths)})]'


def _in_order(paths: list[Path]) -> list[Path]:
    """By the numbers in their steps, if those tell them apart; else as they were made."""
    if len(paths) < 4:
        return paths
    keys = {
        path: [int(p) if p.isdigit() else p for p in re.split(r"(\d+)", path_text(path))]
        for path in paths
    }
    is_numbered = len({tuple(key[1::2]) for key in keys.values()}) > 2
    return sorted(paths, key=keys.__getitem__) if is_numbered else paths


def _free(cells: list[Any], shape: Shape) -> list[Any] | None:
    commonest, _ = Counter(cells).most_common(1)[0]
    ends = [(cells[0], 0), (cells[-1], len(cells) - 1)]
    counted = [[n - at + i for i in range(len(cells))] for n, at in ends if type(n) is int]
    for free in ([commonest] * len(cells), *cell_names(shape).values(), *counted):
        if sum(cell != name for cell, name in zip(cells, free, strict=True)) <= 1:
            return free if len(set(map(repr, free))) in (1, len(cells)) else None
    are_names = len(set(cells)) == len(cells) and all(len(str(cell)) <= 3 for cell in cells)
    return cells if are_names else None  # such as a keypad's numbers
