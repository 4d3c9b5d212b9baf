"""What every game of turns provides: two players, no chance and nothing hidden."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

from perfectplay.support.arrays import Array, Bools, Floats, Ints
from perfectplay.support.errors import InputError, quoted

SEATS = ("X", "O")
OPEN = 2  # in place of a result: a move is due

States: TypeAlias = Array  # a row for each state, in a form that only its game understands
Move: TypeAlias = Any  # one of a game's `actions`


class Game(ABC):
    """The rules, for a batch of states and for one position.

    A *position* is a state as text. A *move* is named as the game names it, and its *column* is
    its place in `actions`, and so in any array with an entry for each move.
    """

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def actions(self) -> Sequence[Move]:
        """Every move of the game."""

    @property
    @abstractmethod
    def start(self) -> States:
        """The first state, as a batch of one."""

    @abstractmethod
    def parse(self, position: object) -> States:
        """A position as a batch of one. Whether play can lead to it is for a graph to say."""

    @abstractmethod
    def positions(self, states: States) -> Array:
        """[state]: its text."""

    @abstractmethod
    def movers(self, states: States) -> Ints:
        """[state]: the seat to move or, in a finished game, the one that would be next."""

    @abstractmethod
    def results(self, states: States) -> Ints:
        """[state]: +1, 0 or -1 for X, or OPEN."""

    @abstractmethod
    def legal(self, states: States) -> Bools:
        """[state, column], for states in which a move is due."""

    @abstractmethod
    def play(self, states: States, columns: Ints) -> States:
        """The states after one legal move in each."""

    @abstractmethod
    def features(self, states: States) -> Floats:
        """[state, feature]: what a network sees."""

    @abstractmethod
    def column_of(self, move: object) -> int | None:
        """None if this is no move of the game."""

    @abstractmethod
    def draw(self, position: str, move: Move = None) -> list[str]:
        """A position as lines of one length, with the place of a move marked if it has one."""

    def caption(self, position: str, move: Move) -> list[str]:
        """Lines that say what a move does, where it is only a number and no picture marks it."""
        return []

    def text_of(self, move: Move) -> str:
        return str(move)

    def read_move(self, text: str) -> Move:
        """The move that a person typed, or None."""
        return next((move for move in self.actions if str(move) == text.strip()), None)

    def __str__(self) -> str:
        return self.name

    def matches(self, other: object) -> bool:
        """Whether an agent for one game can play the other."""
        return self == other

    @property
    def moves(self) -> int:
        """The number of columns."""
        return len(self.actions)

    @property
    def numbered(self) -> bool:
        """Whether each move is its own column."""
        return isinstance(self.actions, range)

    @property
    def legal_move(self) -> str:
        """What a legal move is called."""
        return "legal move here"

    @property
    def opening(self) -> str:
        """The first position."""
        return str(self.positions(self.start)[0])

    def seat_to_move(self, position: str) -> str:
        return SEATS[self.movers(self.parse(position))[0]]

    def result(self, position: str) -> int | None:
        """+1, 0 or -1 for X, or None while the game goes on."""
        result = int(self.results(self.parse(position))[0])
        return None if result == OPEN else result

    def is_legal(self, position: str, move: object) -> bool:
        column = self.column_of(move)
        return column is not None and bool(self.legal(self.parse(position))[0, column])

    def after(self, position: str, move: Move) -> str:
        if not self.is_legal(position, move):
            raise InputError(f"The move {quoted(move)} is not legal in {position}.")
        column = np.array([self.column_of(move)])
        return str(self.positions(self.play(self.parse(position), column))[0])

    def replay(self, moves: Iterable[Move]) -> list[str]:
        """Every position of a game, from the first on."""
        positions = [self.opening]
        for move in moves:
            positions.append(self.after(positions[-1], move))
        return positions

    def move_lists(self, chosen: Bools) -> list[list[Move]]:
        """[row, column] flags as a list of moves for each row."""
        columns = chosen.nonzero()[1].tolist()
        moves = columns if self.numbered else [self.actions[column] for column in columns]
        ends = chosen.sum(axis=1).cumsum().tolist()
        return [moves[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def winner(result: int) -> str | None:
    """The seat that a result for X favours."""
    return SEATS[result < 0] if result else None


def for_seat(seat: Any) -> Any:
    """The factor that turns a value for X into one for this seat, or these seats, and back."""
    return 1 - 2 * seat


def parse_seat(seat: object) -> int:
    """0 for X, 1 for O."""
    if not isinstance(seat, str) or seat.strip().upper() not in SEATS:
        raise InputError(f"The seat must be X or O, not {quoted(seat)}.")
    return SEATS.index(seat.strip().upper())


def parse_seats(seat: str | None) -> tuple[int, ...]:
    """The seat named, or both."""
    return (0, 1) if seat is None else (parse_seat(seat),)
