"""How a user's function or table writes boards and moves, and how it is to be asked."""

import math
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any

from perfectplay.solver.selection import Selection, parse_positions
from perfectplay.support.errors import InputError, quoted, unknown, whole_number

PAIRS = ("row,column", "move,score", "score,move")
_POLICIES = ("scores", "probabilities", "logits")
_CHOICES = {
    "style": ("cs50", "kaggle", "pettingzoo", "openspiel"),
    "board": ("string", "list", "grid", "array", "vector", "planes"),
    "returns": (*_POLICIES, "value", *(f"{form},value" for form in _POLICIES)),
    "pair": PAIRS,
    "unlisted": ("zero", "never"),
    "viewpoint": ("mover", "previous", "X", "O"),
    "ties": ("split", "first"),
}
_NUMBER = re.compile(r"[-+]?[0-9]{1,15}(\.[0-9]{0,15})?")


@dataclass(frozen=True)
class Conventions:
    """Each field is a keyword in Python and a flag on the command line."""

    style: str | None = None
    board: str | None = None
    marks: tuple[Any, ...] | None = None  # X, O and empty
    relative: bool = False  # the first mark is the mover's
    one_based: bool = False
    returns: str | None = None
    mask: bool = False  # illegal moves are dropped from probabilities
    pair: str | None = None  # what two returned values are; by default, worked out
    unlisted: str | None = None  # what a move that is left out of a row or a mapping is
    viewpoint: str | None = None  # whom a number favours
    ties: str = "split"
    batch: bool = False
    timeout: float = 60.0  # ample for an uncached minimax that copies its boards
    samples: int | None = None
    positions: Selection | str | int | None = None  # None is "all", unless that takes too long
    adapter: str | None = None  # a file whose `move` calls the program

    @property
    def form(self) -> str:
        """What a function is handed: a kind of board, or the object of a style."""
        return self.board or {None: "string", "cs50": "grid"}.get(self.style, str(self.style))

    @property
    def has_values(self) -> bool:
        return (self.returns or "").endswith("value")

    @property
    def policy_form(self) -> str | None:
        """What its numbers for the moves are. The values of the boards after them are scores."""
        return "scores" if self.returns == "value" else self.returns and self.returns.split(",")[0]

    @property
    def function_marks(self) -> tuple[Any, ...]:
        if self.marks:
            return self.marks
        if self.style == "cs50":
            return ("X", "O", None)
        return (1, -1, 0) if self.form in ("array", "vector") else ("X", "O", ".")

    def only_asking(self, **others: Any) -> "Conventions":
        """Conventions that keep how it is asked, and nothing about its boards and moves."""
        kept = {name: getattr(self, name) for name in ("timeout", "samples", "positions")}
        return Conventions(**kept, **others)

    def flags(self) -> str:
        """The flags that say how boards and moves are written, ready to paste into a shell."""
        words = [
            f"--{name} {value}"
            for name in ("style", "board", "returns")
            if (value := getattr(self, name))
        ]
        if self.marks:
            marks = ",".join(map(str, self.marks))
            words.append(
                f"--marks {marks}" if re.fullmatch(r"[-\w,.]+", marks) else f'--marks "{marks}"'
            )
        words += ["--relative"] * self.relative + ["--one-based"] * self.one_based
        return " ".join(words) or "the default conventions"

    def keywords(self) -> dict[str, Any]:
        """The same as `flags`, for Python."""
        names = "style", "board", "returns", "marks", "relative", "one_based"
        return {name: value for name in names if (value := getattr(self, name))}


def in_python(**keywords: object) -> str:
    """What follows a hint that is written as flags."""
    written = ", ".join(f"{name}={value!r}" for name, value in keywords.items())
    return f"(in Python, {written or 'no keywords'})"


def parse_conventions(given: Mapping[str, object]) -> Conventions:
    """Check a user's keywords. Their values may be text, and None means the default."""
    names = [field.name for field in fields(Conventions)]
    if strays := [name for name in given if name not in names]:
        raise unknown("option", strays[0], names)
    read = Conventions(**{name: _read(name, v) for name, v in given.items() if v is not None})
    if read.style not in (None, "cs50") and (read.board or read.marks or read.relative):
        raise InputError(
            f"--style {read.style} fixes the board, so leave out --board, --marks and --relative."
        )
    if read.board == "planes" and read.marks:
        raise InputError("--board planes holds only ones and zeros, so leave out --marks.")
    return read


def symbol(mark: object) -> str:
    """A mark as text that is the same however it was written: 1 and 1.0, x and X."""
    text = str(mark).strip().upper()
    return f"{float(text) + 0:g}" if _NUMBER.fullmatch(text) else text or " "


def parse_mark(text: str) -> object:
    word = text.strip()
    if len(word) > 1 and word[0] == word[-1] and word[0] in "'\"":
        return word[1:-1]
    if _NUMBER.fullmatch(word):
        return float(word) if "." in word else int(word)
    if word.lower() in ("nan", "np.nan"):
        return math.nan
    return None if word.lower() == "none" else word or text[:1]


def _read(name: str, value: object) -> Any:
    text = value.strip().lower() if isinstance(value, str) else None
    if name in _CHOICES:
        choices = {choice.lower(): choice for choice in _CHOICES[name]}
        if text is None or (text := text.replace(" ", "")) not in choices:
            raise unknown(f"--{name}", value, _CHOICES[name])
        return choices[text]
    if name == "adapter":
        if not isinstance(value, str | os.PathLike):
            raise InputError(f"--adapter names a Python file, not {quoted(value)}.")
        return os.fspath(value)
    if name == "marks":
        return _marks(value)
    if name == "samples":
        return whole_number("--samples", value, 1, 10_000)
    if name == "positions":
        return parse_positions(value)
    if name == "timeout":
        if not isinstance(value, Real) or not 0 < float(value) <= math.inf:
            raise InputError(f"--timeout is a number of seconds above 0, not {quoted(value)}.")
        return float(value)
    if value not in (True, False):
        raise InputError(f"{name} is True or False, not {quoted(value)}.")
    return bool(value)


def _marks(value: object) -> tuple[Any, ...]:
    marks = [parse_mark(text) for text in value.split(",")] if isinstance(value, str) else value
    if not isinstance(marks, Sequence) or len(marks) != 3 or len(set(map(symbol, marks))) != 3:
        raise InputError(
            "--marks names three different marks, for X, O and empty, as in 1,-1,0 or X,O,None; "
            f"{quoted(value)} does not."
        )
    return tuple(marks)
