"""Games of marks in a line: tic-tac-toe, its larger and misère forms, and Connect Four."""

import re
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral

import numpy as np

from perfectplay.solver.games.base import OPEN, Game, Move, States, for_seat
from perfectplay.support.arrays import Array, Bools, Floats, Ints
from perfectplay.support.errors import InputError, quoted

MARKS = ".XO"
_SIZE = re.compile(r"([0-9]{1,9})x([0-9]{1,9})(?::([0-9]{1,9}))?")


@dataclass(frozen=True)
class LineGame(Game):
    """Two players take turns to place marks; `k` in a line wins, or in misère loses.

    Cells are numbered row by row from the top. A move fills the lowest free cell of a *stack*:
    a column under gravity, and otherwise a single cell. A state is a row of cells: 0 empty, 1 X,
    2 O. As a position it reads `X...O....`.
    """

    width: int = 3
    height: int = 3
    k: int = 3
    gravity: bool = False
    misere: bool = False

    def __post_init__(self) -> None:
        if min(self.width, self.height, self.k) < 1:
            raise InputError(f"The width, height and K of {self.name} must be at least 1.")
        if self.k > max(self.width, self.height):
            raise InputError(
                f"Nobody can get {self.k} in a line on a {self.width}x{self.height} board; "
                f"choose a K of at most {max(self.width, self.height)}."
            )
        if self.gravity and self.misere:
            raise InputError("A game has gravity or is misère, not both.")

    @property
    def name(self) -> str:
        size = f"{self.width}x{self.height}"
        if self.gravity:
            return f"connect4:{size}" if self.k == 4 else f"connect4:{size}:{self.k}"
        if (self.width, self.height, self.k) == (3, 3, 3):
            return "misere" if self.misere else "tictactoe"
        return f"{'misere' if self.misere else 'mnk'}:{size}:{self.k}"

    @property
    def cells(self) -> int:
        return self.width * self.height

    @property
    def actions(self) -> range:
        return range(self.width if self.gravity else self.cells)

    @property
    def legal_move(self) -> str:
        return "column with room" if self.gravity else "free cell"

    @property
    def depth(self) -> int:
        """Cells in each stack."""
        return self.height if self.gravity else 1

    @cached_property
    def stacks(self) -> Ints:
        """[move, level]: the cells that a move fills, in order."""
        return self._grid[::-1].T if self.gravity else self._grid.reshape(-1, 1)

    @cached_property
    def lines(self) -> Ints:
        """[line, k]: the cells of every line."""
        last = self.k - 1
        starts_and_steps = [
            (row * self.width + column, down * self.width + right)
            for down, right in ((0, 1), (1, 0), (1, 1), (1, -1))
            for row in range(self.height - last * down)
            for column in range(last * (right < 0), self.width - last * (right > 0))
        ]
        lines: Ints = np.array(starts_and_steps) @ np.array([[1] * self.k, range(self.k)])
        return lines

    @cached_property
    def symmetries(self) -> Ints:
        """[symmetry, cell]: the cell that each cell goes to. The identity comes first."""
        grids = [self._grid, self._grid[:, ::-1]]
        if not self.gravity:
            grids += [grid[::-1] for grid in grids]
            if self.width == self.height:
                grids += [grid.T for grid in grids]
        return np.array(list(dict.fromkeys(tuple(grid.ravel().tolist()) for grid in grids)))

    @cached_property
    def move_symmetries(self) -> Ints:
        """[symmetry, move]: the move that each move becomes."""
        return self.symmetries[:, : self.moves]  # under gravity, the top row numbers the columns

    @cached_property
    def _grid(self) -> Ints:
        return np.arange(self.cells).reshape(self.height, self.width)

    @property
    def start(self) -> States:
        return np.zeros((1, self.cells), np.int8)

    def parse(self, position: object) -> States:
        if not isinstance(position, str):
            raise InputError(f"A position is text made of X, O and '.', not {quoted(position)}.")
        rows = position.strip().upper().strip("/").split("/")
        text = "".join(rows)
        if strays := set(text) - set(MARKS):
            problem = f"holds {min(strays)!r}, but a cell is X, O or '.'"
        elif len(text) != self.cells:
            problem = f"has {len(text)} cells, but {self} has {self.cells}"
        elif any(len(row) % self.width for row in rows):
            problem = f"has rows of the wrong length, as {self} is {self.width} cells wide"
        elif text.count("X") - text.count("O") not in (0, 1):
            problem = (
                f"is impossible: it has {text.count('X')} X and {text.count('O')} O, "
                "but X moves first and the players alternate"
            )
        elif self.gravity and any(
            above != "." and below == "."
            for above, below in zip(text, text[self.width :], strict=False)
        ):
            problem = "is impossible: a piece floats above an empty cell (rows run from the top)"
        else:
            return np.array([[MARKS.index(mark) for mark in text]], np.int8)
        raise InputError(f"The position {quoted(position)} {problem}.")

    def positions(self, states: States) -> Array:
        letters = np.array([ord(mark) for mark in MARKS], np.uint32)[states]
        return np.ascontiguousarray(letters).view(f"U{self.cells}")[:, 0]

    def movers(self, states: States) -> Ints:
        movers: Ints = np.count_nonzero(states, axis=1) % 2
        return movers

    def results(self, states: States) -> Ints:
        for_mover = 1 if self.misere else -1  # only the last move can have made a line
        decided = for_mover * for_seat(self.movers(states))
        undecided = np.where(states.all(axis=1), 0, OPEN)
        return np.where(self.complete_lines(states).any(axis=1), decided, undecided)

    def legal(self, states: States) -> Bools:
        legal: Bools = states[..., self.stacks[:, -1]] == 0
        return legal

    def play(self, states: States, columns: Ints) -> States:
        rows, after = np.arange(len(states)), states.copy()
        after[rows, self.landing(states)[rows, columns]] = 1 + self.movers(states)
        return after

    def features(self, states: States) -> Floats:
        """Two for each cell: whether it has an X, and whether an O."""
        return np.equal.outer(states, (1, 2)).reshape(len(states), -1).astype(np.float32)

    def column_of(self, move: object) -> int | None:
        return int(move) if isinstance(move, Integral) and int(move) in self.actions else None

    def complete_lines(self, states: States) -> Bools:
        """[state, line]: whether one side has all its cells."""
        marks = states[:, self.lines]
        complete: Bools = (marks[:, :, 0] > 0) & (marks == marks[:, :, :1]).all(axis=2)
        return complete

    def completes_line(self, states: States, seat: int) -> Bools:
        """[state, move]: whether a mark of this seat, put where the move lands, makes a line."""
        word = np.dtype("<u4" if self.cells <= 32 else "<u8")  # a bit for each cell
        marks = np.zeros((len(states), 8 * word.itemsize), np.bool_)
        marks[:, : self.cells] = states == 1 + seat
        own = np.packbits(marks, bitorder="little").view(word)
        gaps = (1 << self.lines).sum(axis=1).astype(word)[:, None] & ~own  # [line, state]
        last_gaps = np.bitwise_or.reduce(gaps * (gaps & (gaps - 1) == 0)).astype(word)
        bits = np.unpackbits(last_gaps.view(np.uint8), bitorder="little").reshape(marks.shape)
        wins: Bools = bits[:, : self.cells].view(np.bool_) & (states == 0)
        if self.gravity:  # a piece lands on the floor or on another piece
            wins[:, : -self.width] &= states[:, self.width :] != 0
            return np.einsum("nrc->nc", wins.reshape(-1, self.height, self.width))  # type: ignore[no-any-return]
        return wins

    def landing(self, states: States) -> Ints:
        """[state, move]: the cell that a move fills, or -1 if there is no room."""
        free = states[:, self.stacks] == 0
        cells = self.stacks[np.arange(self.moves), free.argmax(axis=2)]
        return np.where(free.any(axis=2), cells, -1)

    def landing_cell(self, position: str, move: object) -> int | None:
        """`landing` for one move in one position; None if it is not legal."""
        if not self.is_legal(position, move):
            return None
        return int(self.landing(self.parse(position))[0, self.column_of(move)])

    def draw(self, position: str, move: Move = None) -> list[str]:
        return self._draw(position, self.landing_cell(position, move))

    def draw_move(self, position: str, move: Move) -> list[str]:
        """The position after a move, with that marked; as it stands if the move is not legal."""
        cell = self.landing_cell(position, move)
        return self._draw(position if cell is None else self.after(position, move), cell)

    def _draw(self, position: str, marked: int | None) -> list[str]:
        cells = [f"[{mark}]" if i == marked else f" {mark} " for i, mark in enumerate(position)]
        return ["".join(cells[row : row + self.width]) for row in range(0, self.cells, self.width)]


def tictactoe(size: str) -> LineGame | None:
    return None if size else LineGame()


def mnk(size: str, *, misere: bool = False) -> LineGame | None:
    found = _SIZE.fullmatch(size)
    if not found or not found[3]:
        return None
    return LineGame(int(found[1]), int(found[2]), int(found[3]), misere=misere)


def misere(size: str) -> LineGame | None:
    return mnk(size or "3x3:3", misere=True)


def connect4(size: str) -> LineGame | None:
    if not (found := _SIZE.fullmatch(size or "7x6")):
        return None
    return LineGame(int(found[1]), int(found[2]), int(found[3] or 4), gravity=True)
