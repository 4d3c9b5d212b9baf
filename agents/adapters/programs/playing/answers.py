"""What a person might answer: to a menu, and to ask for each move."""

import ast
import re
import string
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from perfectplay.agents.adapters.programs import words
from perfectplay.agents.adapters.programs.layouts import Shape
from perfectplay.agents.adapters.programs.outline import Outline
from perfectplay.agents.adapters.programs.playing.boards import Board
from perfectplay.agents.adapters.programs.playing.session import Answer, Pause, Session
from perfectplay.agents.adapters.programs.playing.windows import Click
from perfectplay.agents.adapters.programs.syntax import Function, last_name

_DEPTH = "4"  # of a search, where any number may be typed
_EPISODES = "10000"
NUMBERS = ("depth", "episodes")  # the labels of answers that are ours to choose
STOPGAPS = ("", "1", "y", "X", "Ann")  # where no choice that is offered is accepted
_LATTICE = 11
_LEAVING = words.vocabulary("quit exit delete remove erase close q undo hint back export save")


def choices(session: Session, pause: Pause, outline: Outline, shape: Shape) -> dict[Answer, str]:
    """The answers that a pause offers, each with the words that explain it."""
    found: dict[Answer, str] = {}
    if pause.kind == "text":
        found |= _typed_choices(pause, outline, shape)
    elif pause.kind == "events":
        keys = {last_name(n)[2:] for n in outline.parents if last_name(n).startswith("K_")}
        found |= dict.fromkeys(sorted(keys - {"ESCAPE", "q"}), "")
        session.window.targets.clear()
        with suppress(Exception):
            session.run(pause, [Click(None, (1, 1))], keeps=False)
        targets = [Click(None, point) for point in session.window.targets]
        found |= dict.fromkeys(targets or session.window.points(None, 5, _LATTICE + 3), "")
    else:
        found |= session.window.clicks()
        canvases = [each for each in session.window.shown() if session.window.is_canvas(each)]
        for canvas in canvases if len(canvases) < 3 else ():
            found |= dict.fromkeys(session.window.points(canvas, 5, 7), "")
    return {answer: label for answer, label in found.items() if not words.says(label, _LEAVING)}


def _typed_choices(pause: Pause, outline: Outline, shape: Shape) -> dict[Answer, str]:
    question = pause.question
    asked = words.words_of(question)
    is_listed = bool(re.search(r"\b\d\s*[-.):=\]]\s*\w", pause.text))
    sizes = {"rows": shape.height, "height": shape.height, "size": shape.width}
    sizes |= dict.fromkeys(("columns", "cols", "width", "dimension"), shape.width)
    if asked & {"name", "nombre", "nome", "nom", "username"}:
        return {"Ann": ""}
    if asked & set(sizes) and not is_listed:
        return {str(sizes[min(asked & set(sizes))]): ""}
    if asked & {"depth", "ply", "plies", "ahead", "lookahead"}:
        return {_DEPTH if shape.gravity else str(shape.cells): "depth"}
    if asked & {"episodes", "iterations", "epochs"} or asked >= {"many", "train"}:
        return {[*re.findall(r"\d{3,}", question), _EPISODES][0]: "episodes"}
    offered = {word.lower() for word in re.findall(r"\w+", pause.text)}
    near = _compared([n for p in pause.continuation.places[-2:] for n in _home(p.nodes)])
    options = [
        each for each in [*near, *_compared([*outline.trees.values()])] if each.lower() in offered
    ]
    options += re.findall(r"(?<![\w.])\d(?!\w)", pause.text)
    options += re.findall(r"\w+(?=/\w)|(?<=\w/)\w+", question)
    if not options:
        options = near[:8]
    by_case = {option.lower(): option for option in reversed(options)}
    if len(by_case) == 1:  # any other answer is the second choice
        by_case = {"other": "O" if "x" in by_case else "n", **by_case}
    return {option: _label(option, pause.text) for option in list(by_case.values())[::-1][:12]}


def _home(nodes: tuple[ast.AST, ...]) -> list[ast.AST]:
    return [next(node for node in reversed(nodes) if isinstance(node, Function | ast.Module))]


def _compared(roots: list[ast.AST]) -> list[str]:
    """The short constants that this code compares something with, or looks something up by."""
    found = []
    for node in (each for root in roots for each in ast.walk(root)):
        parts: list[Any] = []
        if isinstance(node, ast.Compare):
            parts = node.comparators
        elif isinstance(node, ast.List | ast.Tuple | ast.Set | ast.Dict):
            parts = getattr(node, "keys", [node])
        elif isinstance(node, ast.MatchValue | ast.Assign):
            parts = [node.value]
        elif isinstance(node, ast.Call) and last_name(node.func) == "startswith":
            parts = node.args
        for part in (each for whole in parts for each in getattr(whole, "elts", [whole])):
            value = getattr(part, "value", None) if isinstance(part, ast.Constant) else None
            if isinstance(value, str) and re.fullmatch(r"\w{1,12}", value):
                found.append(value)
    return list(dict.fromkeys(found))


def _label(option: str, text: str) -> str:
    """`Hard` for `3` in `1. Easy  2. Medium  3. Hard`, and in `Easy (1), Medium (2), Hard (3)`."""
    if len(option) > 1:
        return option
    mark = re.escape(option)
    after = re.findall(rf"(?im)(?<!\w){mark}(?!\w)[ \t'\".):=\]>-]*([^\W\d][^\d\n,/;|]*)", text)
    before = re.findall(rf"(?i)([^\W\d]+) ?[(\[]{mark}[)\]]", text)
    is_first = re.search(r"(?m)(?:^|: )\W*[(\[]\w[)\]]", text)
    found = before if before and not is_first else after
    return (
        str(found[-1 if len(found) == 1 else 0]).strip()[:40]
        if found
        else option * option.isalpha()
    )


def typed_moves(board: Board, shape: Shape, outline: Outline) -> Iterator[list[Any]]:
    """Each usual way to type the moves: for each move a text, or a text for each of two prompts."""
    count = shape.width if shape.gravity else shape.cells
    for names in (
        range(1, count + 1),
        range(count),
        string.ascii_lowercase,
        string.ascii_uppercase,
    ):
        yield [str(name) for name in names][:count]
    keys = (steps for steps in zip(*board.paths, strict=True) if len(set(steps)) == count)
    for labels in (board.free, *keys, *_listed(outline, count)):
        if len(set(labels)) == count:
            yield [str(getattr(label, "name", label)) for label in labels]
    if shape.gravity:
        return
    sides = ["123456789", "012345678", "abcdefghi", "ABCDEFGHI"]
    pairs = [(sides[0],) * 2, (sides[1],) * 2, *((side, sides[0]) for side in sides[2:])]
    pairs += [pair[::-1] for pair in pairs[2:]]
    for rows, columns in pairs:
        cells = [(rows[i // shape.width], columns[i % shape.width]) for i in range(count)]
        yield cells
        for gap in (" ", ",", "", ", ", "-"):
            yield [gap.join(cell) for cell in cells]


def _listed(outline: Outline, count: int) -> Iterator[list[Any]]:
    for node in outline.parents:
        parts = getattr(node, "elts", None) or getattr(node, "keys", None) or []
        if len(parts) == count and all(isinstance(part, ast.Constant) for part in parts):
            yield [part.value for part in parts]


def pressed_moves(session: Session, shape: Shape) -> Iterator[list[Any]]:
    """Each run of controls that has one for each move, or for each cell."""
    controls = session.window.shown()
    for count in dict.fromkeys([shape.width if shape.gravity else shape.cells, shape.cells]):
        for start in reversed(range(len(controls) - count + 1)):
            yield [Click(number) for number in controls[start : start + count]]


def pointed_moves(session: Session, pause: Pause, shape: Shape) -> Iterator[list[Click]]:
    """For each surface, clicks all over it."""
    across, down = (2 * shape.width + 1, 3) if shape.gravity else (_LATTICE, _LATTICE)
    window = session.window
    if pause.kind == "events":
        yield window.points(None, across, down)
    canvases = [click.control for click, _ in window.clicks() if window.is_canvas(click.control)]
    for control in canvases[-2:] if pause.kind == "window" else ():
        yield window.points(control, across, down)
