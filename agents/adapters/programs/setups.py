"""Set a piece of a program up, and draft an adapter for each board that this makes."""

import ast
from collections.abc import Iterator
from typing import Any

from perfectplay.agents.adapters.programs.drafts import Draft, Filled
from perfectplay.agents.adapters.programs.holdings import (
    Board,
    Held,
    add_missing_attributes,
    boards_among,
    is_own_object,
    reachable,
)
from perfectplay.agents.adapters.programs.layouts import BoardLayout, size_of
from perfectplay.agents.adapters.programs.loading import require_loaded
from perfectplay.agents.adapters.programs.preparation import Preparation, SourceLine
from perfectplay.agents.adapters.programs.standins import DIALOGS, OutOfTime
from perfectplay.agents.adapters.programs.state import State
from perfectplay.agents.adapters.programs.syntax import last_name
from perfectplay.agents.adapters.programs.trials import seed_generators, time_limit
from perfectplay.support.errors import InputError, describe_exception


class Unfit(Exception):
    """A piece of the program could not be set up. The text says why."""


def drafts_of(
    preparation: Preparation, body: list[ast.stmt], seconds: float, sizes: set[tuple[int, int]]
) -> Iterator[Draft]:
    """A draft for each way to put a position on the program's board. Adds to the `sizes` seen."""
    settings, outline = preparation.settings, preparation.outline
    try:
        require_loaded(preparation.values.program, outline, settings.roots, made=preparation.made)
    except InputError as error:
        raise Unfit(str(error).rstrip(".").replace("Importing", "importing")) from None
    space = _set_up(preparation, seconds)
    while add_missing_attributes(preparation, found := reachable(preparation, space)):
        space = _set_up(preparation, seconds)
    boards = boards_among(preparation, found)
    sizes.update(size for held in found if (size := size_of(held.value)))
    if not boards:
        raise Unfit("no empty board was found for it")
    state = State(preparation, found, boards)
    calls = {last_name(call.func) for call in outline.calls_made_by(*settings.roots)}
    stops = bool(calls & (DIALOGS | {"exit", "quit"})) or any(map(outline.may_ask, settings.roots))
    for first in boards[:3]:
        mirrors = [b for b in boards if b is not first and _is_played_on(preparation, b)]
        for layout in first.layouts:
            chosen = [(first.held, layout)] + [(b.held, _alike(b, layout)) for b in mirrors]
            early, late = _split(preparation, space, [held for held, _ in chosen])
            filled = [
                Filled(held.path, each, _is_only_a_literal(preparation, held, each, first))
                for held, each in chosen
            ]
            if len(filled) == 2 and all(each.layout.blank in ("0", "False") for each in filled):
                filled[1] = filled[1]._replace(is_opponents=_places_one_mark(preparation))
            new = {each.path for each in filled if each.is_new}
            start = [line for line in early if line.name not in new]
            names = list(dict.fromkeys(line.name for line in start if line.name.isidentifier()))
            yield Draft(
                settings.shape,
                frozenset(preparation.imports),
                start=[line.text for line in start],
                kept=names if state.has_memory else None,
                boards=filled,
                state=state.lines + state.resets * state.has_memory + [line.text for line in late],
                body=body,
                upturned=[
                    each._replace(layout=other)
                    for each in filled[:1]
                    for other in first.layouts
                    if other.is_floor_first != layout.is_floor_first and len(filled) == 1
                ],
                stops=stops,
            )


def _set_up(preparation: Preparation, seconds: float) -> dict[str, Any]:
    settings = preparation.settings
    preparation.values.restart()
    other, own = settings.marks
    space = {"program": preparation.values.program, "own": own, "other": other, "mark": "O"}
    space["position"] = "." * settings.shape.cells
    seed_generators(0)
    try:
        with time_limit(seconds):
            exec(
                "\n".join([*preparation.imports, *(line.text for line in preparation.lines)]), space
            )
    except OutOfTime:
        raise Unfit(f"setting it up took over {seconds:g} s") from None
    except BaseException as error:
        raise Unfit(f"setting it up raised {describe_exception(error)}") from None
    return space


def _is_played_on(preparation: Preparation, board: Board) -> bool:
    """Whether a second board, such as the buttons or a copy, is kept up to date during a game."""
    values, layout = preparation.values, board.layouts[0]
    changes = [w for w in values.changes(board.held.variable) if not values.is_initial(w)]
    if layout.field == '["text"]':
        return True
    if any(write.kind in ("remove", "discard") for write in changes):
        return False
    is_blank = len(set(map(repr, layout.start))) == 1
    return is_blank and not all(preparation.settings.only_in_turn(w.node) for w in changes)


def _places_one_mark(preparation: Preparation) -> bool:
    """Whether cells only ever get 1 or True, as when each side has a board of its own."""
    outline = preparation.outline
    placed = [
        m for node in (*outline.functions, *outline.tree.body) for m in outline.marks_placed(node)
    ]
    return all(getattr(mark, "value", None) == 1 for mark in placed)


def _alike(board: Board, layout: BoardLayout) -> BoardLayout:
    flips = layout.is_floor_first
    return next((each for each in board.layouts if each.is_floor_first == flips), board.layouts[0])


def _split(
    preparation: Preparation, space: dict[str, Any], boards: list[Held]
) -> tuple[list[SourceLine], list[SourceLine]]:
    """The lines that come before the position is put on the board, and those that depend on it."""
    roots = {held.path.partition(".")[0] for held in boards} | {held.path for held in boards}
    moving = {held.variable for held in boards}
    moving |= {variable for variable, name in preparation.names.items() if name in roots}
    early, late = [], []
    for line in preparation.lines:
        is_object = line.name in roots or is_own_object(space.get(line.name), preparation)
        is_function = line.text.startswith(("def ", "class "))
        is_counter = line.is_setting and "position.count" in line.text
        if not is_object and not is_function and (line.reads & moving or is_counter):
            late.append(line)
            moving |= {v for v, name in preparation.names.items() if name == line.name}
        else:
            early.append(line)
    return early, late


def _is_only_a_literal(
    preparation: Preparation, held: Held, layout: BoardLayout, first: Board
) -> bool:
    """Whether a board is a plain local list that nothing else was made from."""
    if (
        not held.path.isidentifier()
        or layout.field
        or type(held.value) not in (list, dict, str, tuple)
    ):
        return False
    lines = preparation.lines
    own = [line for line in lines if line.name == held.path]
    used = any(held.path in _names_in(line.text) for line in lines if line.name != held.path)
    is_alias = any(
        "." in line.text.partition("=")[2].replace("program.", "").replace("'.'", "")
        for line in own
    )
    is_whole = not isinstance(held.value, dict) or len(held.value) == len(layout.keys)
    return not used and not is_alias and is_whole


def _names_in(text: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)}
