"""Find a program's board among its live objects."""

import ast
from contextlib import suppress
from enum import Enum
from types import ModuleType
from typing import Any, NamedTuple

from perfectplay.agents.adapters.programs import words
from perfectplay.agents.adapters.programs.layouts import BoardLayout, layouts_of
from perfectplay.agents.adapters.programs.outline import ATTRIBUTE, GLOBAL, Variable
from perfectplay.agents.adapters.programs.preparation import Preparation
from perfectplay.agents.adapters.programs.standins import Session, Widget
from perfectplay.agents.adapters.programs.syntax import (
    dotted,
)
from perfectplay.agents.adapters.programs.values import UNKNOWN


class Held(NamedTuple):
    """A value that the turn can reach, and the adapter's code for it."""

    path: str
    variable: Variable
    value: Any
    owner: str = ""  # the class of the object whose attribute it is


class Board(NamedTuple):
    held: Held
    layouts: list[BoardLayout]


def is_own_object(value: Any, preparation: Preparation) -> bool:
    kinds = {kind.name for kind in preparation.outline.classes} | {Session.__name__}
    return (
        type(value).__name__ in kinds and hasattr(value, "__dict__") and not isinstance(value, Enum)
    )


def reachable(preparation: Preparation, space: dict[str, Any]) -> list[Held]:
    """The adapter's variables, the globals that the turn reads, and their attributes."""
    read = preparation.outline.reads(*preparation.settings.roots)
    found = []
    for variable, name in preparation.names.items():
        with suppress(NameError, AttributeError):
            found.append(Held(name, variable, eval(name, space)))
    for variable in sorted((v for v in read if v.home == GLOBAL), key=lambda v: v.name):
        value = preparation.values.loaded(variable.name)
        is_data = isinstance(value, Widget) or not callable(value)
        if value is not UNKNOWN and is_data and not isinstance(value, ModuleType):
            found.append(Held(preparation.name_of(variable), variable, value))
        elif isinstance(value, type) and value.__name__ in preparation.outline.definitions:
            found += [
                Held(f"{preparation.name_of(variable)}.{name}", Variable(name, ATTRIBUTE), each)
                for name, each in vars(value).items()
                if isinstance(each, list | dict) and Variable(name, ATTRIBUTE) in read
            ]
    for name in sorted(preparation.outline.libraries):
        if isinstance(
            session := getattr(preparation.values.loaded(name), "session_state", None), Session
        ):
            found.append(Held(f"program.{name}.session_state", Variable(name, GLOBAL), session))
    found = list({held.path: held for held in found}.values())
    seen: set[int] = set()
    for path, _, value, _ in found:
        if id(value) not in seen and is_own_object(value, preparation):
            seen.add(id(value))
            inherited = {k: v for k, v in vars(type(value)).items() if not hasattr(v, "__get__")}
            for name, each in (inherited | vars(value)).items():
                if (variable := Variable(name, ATTRIBUTE)) in read:
                    found.append(Held(f"{path}.{name}", variable, each, type(value).__name__))
    return found


def add_missing_attributes(preparation: Preparation, found: list[Held]) -> bool:
    """Give objects the attributes that the turn reads and that they get only when a game starts."""
    outline, settings, count = preparation.outline, preparation.settings, len(preparation.lines)
    done = {line.name for line in preparation.lines}
    for path, _, value, _ in found:
        kinds = [k for k in outline.classes if k.name == type(value).__name__]
        lineage = outline.lineage(kinds[0]) if kinds and is_own_object(value, preparation) else []
        for variable in sorted(outline.reads(*settings.roots), key=lambda v: v.name):
            on_self = [w for w in outline.writes[variable] if dotted(w.node).count(".") == 1]
            owners = [outline.function_of(write.node) for write in on_self]
            methods = [f for f in owners if f and outline.class_of(f) in lineage]
            name = f"{path}.{variable.name}"
            if variable.home != ATTRIBUTE or not methods or name in done:
                continue
            now = vars(value).get(variable.name, getattr(type(value), variable.name, None))
            is_unmade = (
                isinstance(now, list | dict) and not now and words.says(variable.name, words.BOARD)
            )
            if now is not None and not is_unmade:
                continue
            if (code := settings.code_for(variable)) is not None:
                preparation.add(name, code, is_setting=True)
                continue
            for method in methods:
                preparation.stand_for_self(method, path)
            writes = [w for w in outline.writes[variable] if preparation.values.is_initial(w)]
            writes = [w for w in writes if not settings.in_turn(w.node)]
            if writes and (write := preparation.binding(variable)) and write.value:
                is_constant = isinstance(write.value, ast.Constant) or not ast.unparse(
                    write.value
                ).strip("[]{}")
                if variable.name not in vars(value) or not is_constant:
                    preparation.bind(name, write.value)
    return len(preparation.lines) > count


def boards_among(preparation: Preparation, found: list[Held]) -> list[Board]:
    """The values that look like a board, the likeliest first."""
    settings, boards = preparation.settings, {}
    for held in found:
        layouts = layouts_of(held.value, settings.shape, settings.marks)
        if layouts and (id(held.value) not in boards or not layouts[0].mutable):
            boards[id(held.value) if layouts[0].mutable else held.path] = Board(held, layouts)

    def doubts(board: Board) -> tuple[bool, ...]:
        is_named = words.says(board.held.variable.name, words.BOARD)
        return (
            bool(board.layouts[0].field),
            "i" in board.layouts[0].blank and not is_named,
            not is_named,
        )

    return sorted(boards.values(), key=doubts)
