"""Learn from real games how a program's variables follow the position, and write that as code."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from perfectplay.agents.adapters.programs.layouts import Shape
from perfectplay.agents.adapters.programs.playing import boards
from perfectplay.agents.adapters.programs.playing.boards import Board
from perfectplay.agents.adapters.programs.playing.variables import (
    Attribute,
    Path,
    Variables,
    path_text,
)

_MEMBERSHIP = ('c == "."', 'c != "."', 'c == "X"', 'c == "O"')


class Sight(NamedTuple):
    """A program's variables when a person is asked for a move."""

    position: str
    variables: Variables


def followers(sights: Sequence[Sight], board: Board, shape: Shape, counts: bool) -> list[str]:
    """Lines that add to the dict `held`. The first sight is of the start of the game.

    What follows no simple rule, such as the last move, is left as it is at the start.
    """
    start, done = sights[0].variables, set(board.paths)
    moving = {
        path
        for sight in sights
        for path, value in start.values.items()
        if sight.variables.values.get(path, value) != value and path[0].name != "window"
    }
    lines = list(_lists(sights, board, shape))
    for group in boards.groups_in(start, shape.cells, shape):
        columns = tuple(p for c in range(shape.width) for p in group[c :: shape.width])
        for paths in (*boards.arrangements(group, shape), columns):
            is_open = done.isdisjoint(paths) and not moving.isdisjoint(paths)
            if is_open and (cells := cells_code(sights, paths, shape)):
                lines.append(f"held.update(zip({boards.code_for_paths(paths, shape)}, {cells}))")
                done.update(paths)
    for paths in boards.groups_in(start, shape.width, shape) if shape.gravity else ():
        heights = [
            (sum(c != "." for c in sight.position[i :: shape.width]), sight.variables.values.get(p))
            for sight in sights
            for i, p in enumerate(paths)
        ]
        taken = f'{shape.height} - position[i::{shape.width}].count(".")'
        if done.isdisjoint(paths) and (code := _linear(heights, taken)):
            listed = f"enumerate({list(map(path_text, paths))})"
            lines.append(f"held.update((path, {code}) for i, path in {listed})")
            done.update(paths)
    for path in sorted(moving - done, key=path_text) if counts else ():
        values = [(s.position.count("O"), s.variables.values.get(path)) for s in sights]
        if code := _linear(values, 'position.count("O")'):
            lines.append(f"held[{path_text(path)!r}] = {code}")
    return lines


def changing_names(sights: Sequence[Sight], board: Board) -> set[str]:
    """The names of the variables, but for the board, that are not the same in every sight."""
    held = [{**each.variables.values, **each.variables.collections} for each in sights]
    own = {path[:end] for path in board.paths for end in range(len(path) + 1)}
    paths = (p for each in held for p in each if repr(each[p]) != repr(held[0].get(p)))
    steps = ([s for s in path if isinstance(s, Attribute)][-1] for path in paths if path not in own)
    return {step.name for step in steps}


def cells_code(
    sights: Sequence[Sight], paths: Sequence[Path], shape: Shape, free: Sequence[Any] = ()
) -> str | None:
    """Code for what these variables hold, if each depends on its own cell alone."""
    seen: dict[Any, set[Any]] = {}
    for position, variables in sights:
        for i, (mark, path) in enumerate(zip(position, paths, strict=True)):
            seen.setdefault(i if mark == "." else mark, set()).add(variables.value(path))
    if any(len(values) > 1 for values in seen.values()) or not {"X", "O"} <= seen.keys():
        return None
    held = {key: values.pop() for key, values in seen.items()}
    known = {i: held[i] for i in range(shape.cells) if i in held}
    ways = [[next(iter(known.values()))] * shape.cells, *boards.cell_names(shape).values()]
    fitting = (way for way in ways if all(way[i] == value for i, value in known.items()))
    blank = boards.code_for_each(
        free or next(fitting, [*map(known.get, range(shape.cells))]), shape
    )
    marks = {"X": held["X"], "O": held["O"]}
    return f"[{marks!r}.get(c, {blank}) for i, c in enumerate(position)]"


def _lists(sights: Sequence[Sight], board: Board, shape: Shape) -> Iterator[str]:
    """For each list or set of the free cells, of the taken ones, or of one side's."""
    names = boards.cell_names(shape)
    for steps in (board.free, *zip(*board.paths, strict=True)):
        names.setdefault(boards.code_for_each(steps, shape), list(steps))
    for path, first in sights[0].variables.collections.items():
        found = [(s.position, s.variables.collections.get(path)) for s in sights]
        held = [(position, sorted(map(repr, each))) for position, each in found if each is not None]
        if len({len(each) for _, each in held}) < 2 or len(first) > shape.cells:
            continue
        codes = [
            f"[{name} for i, c in enumerate(position{part}) if {test}]"
            for name in [*names, *[f"{first!r}[i]"] * (len(first) == shape.cells)]
            for test in _MEMBERSHIP
            for part in ["", f"[:{shape.width}]"][: 1 + shape.gravity]
        ]
        for code in codes:
            try:
                if all(sorted(map(repr, eval(code, {"position": p}))) == each for p, each in held):
                    yield f"held[{path_text(path)!r}] = {code}"
                    break
            except (SyntaxError, NameError):  # a name that is no literal
                continue


def _linear(points: list[tuple[int, Any]], code: str) -> str | None:
    """Code for whole numbers that rise or fall in equal steps with some count."""
    if not all(type(value) is int for _, value in points):
        return None
    (low, start), (high, end) = min(points), max(points)
    step = (end - start) // (high - low) if high > low else 0
    if not step or any(value != start + step * (x - low) for x, value in points):
        return None
    return f"{start - step * low} + {step} * ({code})".removeprefix("0 + ").replace("+ -", "- ")
