"""An adapter's way to get a move from the program's own game."""

import os
import random
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from perfectplay.agents.adapters.programs.outline import outline_of
from perfectplay.agents.adapters.programs.playing.session import Answer, Pause, Session
from perfectplay.agents.adapters.programs.playing.variables import parse_path
from perfectplay.agents.adapters.programs.trials import seed_generators

_STARTS = 30  # in which chance must give the computer its seat
_LOST = -1


class LostTrack(Exception):
    """The board shows neither the position nor one move from it."""


class Reading(NamedTuple):
    """Tells from a board which cell the computer has taken."""

    read: Callable[[], list[Any]]
    free: Sequence[Any]
    expected: list[Any]  # the cells after the person's move
    seen: list[int]  # each reply that was on the board when the program showed something

    def reply(self) -> int | None:
        if (cells := self.read()) == self.expected:
            return None
        changed = [i for i, cell in enumerate(cells) if cell != self.expected[i]]
        is_mark = len(changed) == 1 and cells[changed[0]] != self.free[changed[0]]
        return changed[0] if is_mark else _LOST


def reply_to(
    session: Session, pause: Pause, move: Any, reading: Reading, *, keeps: bool = False
) -> tuple[int | None, Pause | None]:
    """Make a person's move. Gives the cell that the computer takes, and the next pause."""

    def has_moved() -> bool:
        cell = reading.reply()
        is_move = cell not in (None, _LOST)
        reading.seen.extend([cell or 0] * is_move)
        return is_move or (bool(reading.seen) and cell == _LOST)

    session.has_moved, after = has_moved, None
    try:
        after = session.run(pause, move if type(move) is tuple else [move], keeps=keeps)
    except Exception:  # after a move was shown, it is of no account
        if not reading.seen or reading.reply() not in (reading.seen[-1], _LOST):
            raise
    finally:
        session.has_moved = None
    if (cell := reading.reply()) != _LOST:
        return cell, after
    if not reading.seen:
        raise LostTrack("the board does not show one move of each side")
    return reading.seen[-1], after  # the game ended, and the board was wiped


def opened(script: Path, answers: Sequence[Answer], seed: int | None) -> tuple[Session, Any]:
    """A newly started program, and its pause after the answers."""
    if seed is not None:
        if outline_of(script).libraries & {"numpy", "np"}:
            import_module("numpy.random")
        seed_generators(seed)
    session = Session(script)
    return session, session.run(None, answers)


class OwnGame:
    """The game as a person plays it, stopped where the person is first asked for a move.

    For each position, the program's variables are set to the one before it, the person's last
    move is typed or clicked, and the computer's reply is read from the board.

    `answers` get through the menus, and `moves` has what a person enters for each cell or column.
    `board` has the path of each cell, and `variables` gives what each path holds in a position.
    A `seed` fixes who starts, which takes so many `tosses`. `rounds` are positions that lead
    through a game, for a program that has other code, or other flags, for each round.
    """

    def __init__(
        self,
        script: str,
        *,
        answers: Sequence[Answer] = (),
        moves: Sequence[Any],
        board: Sequence[str],
        variables: Callable[[str], Mapping[str, Any]],
        seed: int | None = None,
        tosses: int = 0,
        rounds: Sequence[str] = (),
    ) -> None:
        self._script, self._answers, self._moves, self._board = script, answers, moves, board
        self._variables, self._seed, self._tosses, self._rounds = variables, seed, tosses, rounds
        self._paths = [parse_path(cell) for cell in board]
        self._free = self._cells("." * len(board))

    def start(self, program: Any, mark: str) -> None:
        self._file = Path(program.__file__).parent.joinpath(self._script).resolve()
        if self._file.parent != Path(program.__file__).parent:
            os.chdir(self._file.parent)
        for _ in range(_STARTS):
            before = random.getstate()
            session, pause = opened(self._file, self._answers, self._seed)
            is_fixed = self._seed is not None or before == random.getstate()
            if pause and len(self._taken(pause)) == (mark == "X"):
                self.stand_at(session, pause, mark)
                if is_fixed or self._has_the_marks():
                    return
        raise LostTrack(f"{self._script} did not come to a game in which the computer is {mark}")

    def _has_the_marks(self) -> bool:
        """Whether a start without a seed has given each side its usual mark."""
        cells = ["X" if i in self._opening else "." for i in range(len(self._board))]
        cells["".join(cells).rindex(".")] = "XO"[self._mark == "X"]
        with suppress(LostTrack):
            self.reply("".join(cells))
            return True
        return False

    def stand_at(self, session: Session, pause: Pause, mark: str) -> None:
        self._session, self._mark, self._file = session, mark, session.script
        self.has_window = pause.kind != "text"
        self._pauses, self._opening = [pause], self._taken(pause)
        for position in self._rounds:
            if after := self._reply(position, None, keeps=True)[1]:
                self._pauses.append(after)
        pause.variables.restore()
        self.__wrapped__ = pause.variables.functions  # for those who look for memory and clocks

    def reply(self, position: str, last: int | None = None) -> int | None:
        """The computer's move, after the person's in the cell `last`, or else in any."""
        cell = self._reply(position, last)[0] if position.strip(".") else self._open()
        return cell if cell is None else cell % len(self._moves)

    def last_moves(self, position: str) -> list[int]:
        """The cells in which the person may have moved last."""
        width = len(self._moves)
        theirs = [i for i, c in enumerate(position) if c not in (".", self._mark)]
        return [i for i in theirs if i < width or position[i - width] == "."]

    def _reply(
        self, position: str, last: int | None, keeps: bool = False
    ) -> tuple[int | None, Pause | None]:
        last = self.last_moves(position)[0] if last is None else last
        before = f"{position[:last]}.{position[last + 1 :]}"
        pause = self._pauses[min(before.count(position[last]), len(self._pauses) - 1)]
        variables = pause.variables
        variables.restore()
        for path, value in self._variables(before).items():
            (variables.refill if isinstance(value, list) else variables.assign)(
                parse_path(path), value
            )
        reading = Reading(variables.reader(self._paths), self._free, self._cells(position), [])
        try:
            move = self._moves[last % len(self._moves)]
            return reply_to(self._session, pause, move, reading, keeps=keeps)
        finally:
            self._pauses[0].variables.restore()

    def _cells(self, position: str) -> list[Any]:
        held = self._variables(position)
        return [held[cell] for cell in self._board]

    def _taken(self, pause: Pause) -> list[int]:
        cells, free = pause.variables.reader(self._paths)(), self._free
        return [i for i, cell in enumerate(cells) if cell != free[i]] if cells else [_LOST] * 2

    def _open(self) -> int | None:
        """Start the program anew, with all chance but the tosses. Without a seed it starts once."""
        if self._seed is None:
            return self._opening[0]
        taken = self.opening(self._tosses, lambda: seed_generators(None))
        return taken[0] if len(taken) == 1 else None

    def opening(self, tosses: int, release: Callable[[], None]) -> list[int]:
        """The cells that are taken in a new game, if `release` is called after so many draws."""
        seed_generators(self._seed)
        states, traced = [random.getstate()], sys.gettrace()

        def trace(frame: FrameType, event: str, _: Any) -> Any:
            if not session.is_own(frame) or len(states) > tosses:
                return None
            if random.getstate() != states[-1]:
                states.append(random.getstate())
                if len(states) > tosses:
                    release()
            return trace

        session = Session(self._file)
        sys.settrace(trace) if tosses else release()
        try:
            pause = session.run(None, self._answers)
        finally:
            sys.settrace(traced)
        return self._taken(pause) if pause else []
