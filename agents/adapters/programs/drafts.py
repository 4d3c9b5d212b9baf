"""Write an adapter's text."""

import ast
import re
from textwrap import indent
from typing import Any, NamedTuple

from perfectplay.agents.adapters.programs.layouts import BoardLayout, Shape, literal
from perfectplay.agents.adapters.programs.sides import Pair
from perfectplay.agents.adapters.programs.syntax import Definition, Loop, text_of


class Filled(NamedTuple):
    path: str
    layout: BoardLayout
    is_new: bool  # the adapter makes it, and does not fill one that the program made
    is_opponents: bool = False  # each side has a board of its own, and this is the other side's


class Draft(NamedTuple):
    shape: Shape
    imports: frozenset[str]
    start: list[str]  # makes the program's objects
    kept: list[str] | None  # their names, if they must live through a game
    boards: list[Filled]  # the move is read from the first
    state: list[str]
    body: list[ast.stmt]
    upturned: list[Filled]  # under gravity, the same boards with the floor at their other end
    answer: str = ""  # the move, if it is not to be read from the board
    stops: bool = False  # after its move, it may exit or ask for input


def adapter_text(draft: Draft, marks: dict[int, Pair], *, for_trial: bool = False) -> str:
    """`marks` has the computer's mark and its opponent's, for each seat that it plays.

    For a trial, `move` returns the answer and each changed cell with its new mark.
    """
    pairs = [", ".join(map(literal, marks[seat])) for seat in sorted(marks)]
    naming = f"own, other = {pairs[0]}"
    if len(set(pairs)) > 1:
        naming = f'own, other = ({pairs[0]}) if mark == "X" else ({pairs[1]})'
    constants = [f'SEATS = "{"XO"[min(marks)]}"'] if len(marks) == 1 else []
    functions, lines = [], [naming, *draft.start]
    if draft.kept is not None:
        names = ", ".join(draft.kept)
        constants.append("kept = {}  # what lives through a game")
        functions.append(
            _function("start(program, mark)", [*lines, f"kept[mark] = {names or None}"])
        )
        lines = [naming, f"{names} = kept[mark]"] if names else [naming]
    is_split = draft.boards[-1].is_opponents
    for path, layout, is_new, is_opponents in reversed(draft.boards):
        cells = _side_cells(layout, is_opponents) if is_split else _cells(layout)
        lines += [cells] * (cells not in lines[-2:]) + [layout.fill(path, is_new)]
    lines += draft.state + _play(draft, for_trial)
    functions.append(_function("move(program, position, mark)", lines))
    code = "\n\n\n".join(functions)
    imports = sorted({*draft.imports, "from contextlib import suppress"})
    used = [line for line in imports if re.search(rf"(?<!\.)\b{line.split()[-1]}\b", code)]
    head = "\n\n".join("\n".join(part) for part in (used, constants) if part)
    return f"{head}\n\n\n{code}\n".lstrip()


def _function(signature: str, lines: list[str]) -> str:
    return f"def {signature}:\n" + indent("\n".join(lines), "    ")


def _side_cells(layout: BoardLayout, is_opponents: bool) -> str:
    test = 'c not in (mark, ".")' if is_opponents else "c == mark"
    return f"cells = [own if {test} else {layout.blank} for c in position]"


def _cells(layout: BoardLayout) -> str:
    if re.search(r"\bi\b", layout.blank):
        return (
            f'cells = [{layout.blank} if c == "." else own if c == mark else other'
            " for i, c in enumerate(position)]"
        )
    return (
        f'cells = [{layout.blank} if c == "." else own if c == mark else other for c in position]'
    )


def _play(draft: Draft, for_trial: bool) -> list[str]:
    if draft.answer and not for_trial:
        *lines, last = map(text_of, draft.body)
        if last.startswith("answer = ") and len(re.findall(r"\banswer\b", draft.answer)) == 1:
            given = last.removeprefix("answer = ")
            is_atom = isinstance(
                getattr(draft.body[-1], "value", None),
                ast.Call | ast.Name | ast.Subscript | ast.Tuple,
            )
            if is_atom:
                return [*lines, "return " + draft.answer.replace("answer", given)]
        return [*lines, last, f"return {draft.answer}"]
    path, layout, *_ = draft.boards[0]
    after = f"enumerate({layout.read(path)})"
    if for_trial:
        reading = [f"return answer, [(i, c) for i, c in {after} if c != cells[i]]"]
    else:
        move = f"changed[0] % {draft.shape.width}" if draft.shape.gravity else "changed[0]"
        reading = [
            f"changed = [i for i, c in {after} if c != cells[i]]",
            f"return {move} if len(changed) == 1 else None",
        ]
    statements = _with_exits(draft.body, in_loop=False)
    body = "\n".join(map(text_of, statements)) or "pass"
    if draft.stops:
        body = "with suppress(EOFError, SystemExit):\n" + indent(body, "    ")
    lines = ["answer = None"] * for_trial
    if "return played()" in body:
        return [
            *lines,
            "def played():",
            indent("\n".join(reading), "    "),
            body,
            "return played()",
        ]
    return [*lines, body, *reading]


def _with_exits(block: list[ast.stmt], in_loop: bool) -> list[ast.stmt]:
    """A block in which each jump out of the turn returns the move that was made."""
    made: list[ast.stmt] = []
    for statement in block:
        is_exit = isinstance(statement, ast.Break | ast.Continue)
        if isinstance(statement, ast.Return) or (is_exit and not in_loop):
            if isinstance(value := getattr(statement, "value", None), ast.Call):
                made.append(ast.Expr(value))
            made += ast.parse("return played()").body
        elif isinstance(statement, Definition):
            made.append(statement)
        else:
            fields: dict[str, Any] = dict(ast.iter_fields(statement))
            for name in {"body", "orelse", "finalbody", "handlers", "cases"} & set(fields):
                is_inside = in_loop or (isinstance(statement, Loop) and name == "body")
                fields[name] = _with_exits(fields[name], is_inside)
            made.append(type(statement)(**fields))
    return made
