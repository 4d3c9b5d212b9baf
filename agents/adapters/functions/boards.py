"""A function's arguments, in the form that it expects. Every call gets a new board."""

import pickle
import random
from collections.abc import Callable
from functools import reduce
from typing import Any

from perfectplay.agents.adapters.conventions import Conventions, in_python
from perfectplay.agents.adapters.functions.messages import Grid, Question, Unreadable, plain
from perfectplay.support.errors import InputError

# The defaults of kaggle-environments, in its ConnectX and its tic-tac-toe.
_CONNECTX = {
    "episodeSteps": 1000,
    "actTimeout": 2,
    "runTimeout": 1200,
    "agentTimeout": 60,
    "timeout": 2,
}
_OVERAGE_SECONDS = 60


class Struct(dict[str, Any]):
    """Kaggle's observations are read both as `obs.board` and as `obs["board"]`."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


class RulesBoards:
    """For a game of Python rules: a copy of the state, and the label of the player to move."""

    def __init__(self, game: Any) -> None:
        self._rules = game.rules  # this imports the classes of its states

    def board(self, question: Question, _seed: int = 0) -> Any:
        """In a whole game an OpenSpiel state gets that game's history."""
        state = pickle.loads(question.state)
        if question.moves is not None and hasattr(state, "apply_action"):
            return reduce(self._rules.result, question.moves, self._rules.initial_state())
        return state

    def second(self, question: Question) -> object:
        return self._rules.player(self.board(question))

    def was_changed(self, question: Question, board: Any) -> bool:
        from perfectplay.solver.games.states import freeze

        try:
            return self._rules.key is None and freeze(board) != freeze(self.board(question))
        except (TypeError, RecursionError):
            return True

    def plain(self, value: Any) -> Any:
        """An action that is an object goes by its content."""
        from perfectplay.solver.games.states import freeze

        def content(action: Any) -> Any:
            try:
                return plain(freeze(action))
            except (TypeError, RecursionError):
                return Unreadable(action)

        return plain(value, content)

    def batch(self, states: list[bytes], seats: Any) -> tuple[Any, Any]:
        questions = list(map(Question, states, seats))
        return list(map(self.board, questions)), list(map(self.second, questions))


class FeatureBoards(RulesBoards):
    """For a network in a game of Python rules: each state's features."""

    def __init__(self, game: Any) -> None:
        super().__init__(game)
        self._game = game

    def board(self, question: Question, _seed: int = 0) -> Any:
        from perfectplay.solver.games.planes import network_inputs

        return network_inputs(self._game, self._game.parse(pickle.loads(question.state)))[0]

    def second(self, question: Question) -> object:
        return self._rules.player(super().board(question))

    def was_changed(self, question: Question, board: Any) -> bool:
        return False

    def batch(self, states: list[bytes], seats: Any) -> tuple[Any, Any]:
        import numpy as np

        boards, seconds = super().batch(states, seats)
        return np.stack(boards), seconds


class GridBoards:
    """For a game of lines. A state is a byte for each cell: 0 empty, 1 X, 2 O."""

    plain = staticmethod(plain)

    def __init__(self, grid: Grid, how: Conventions) -> None:
        self._grid, self._form = grid, how.form
        self._relative = how.relative or how.form == "pettingzoo"
        first, second, empty = how.function_marks
        # [seat][cell's value]
        self._marks = [(empty, first, second), (empty, second, first)]
        if not self._relative:
            self._marks[1] = self._marks[0]
        self._letters = [dict(enumerate(map(str, marks))) for marks in self._marks]
        self._make: Callable[[Question], Any] = {
            "string": lambda q: q.state.decode().translate(self._letters[q.seat]),
            "list": self._list,
            "grid": self._rows,
            "kaggle": self._observation,
        }.get(how.form, self._array)

    def board(self, question: Question, seed: int = 0) -> Any:
        """An OpenSpiel state needs a history; outside a whole game, `seed` draws one."""
        if self._form != "openspiel":
            return self._make(question)
        from perfectplay.agents.adapters.openspiel import new_state

        return new_state(self._grid, question, random.Random(seed))

    def second(self, question: Question) -> object:
        if self._form == "kaggle":
            grid = self._grid
            return Struct(rows=grid.height, columns=grid.width, inarow=grid.k, **_CONNECTX)
        if self._form in ("openspiel", "pettingzoo", "planes"):
            return question.seat
        return self._marks[question.seat][1 + question.seat]

    def was_changed(self, question: Question, board: Any) -> bool:
        if self._form in ("string", "openspiel"):
            return False
        fresh = self._make(question)
        try:
            if self._form == "pettingzoo":
                return not all(_equal_arrays(board[name], fresh[name]) for name in fresh)
            return not (_equal_arrays(board, fresh) if hasattr(fresh, "shape") else board == fresh)
        except (ValueError, TypeError, LookupError, AttributeError):  # it is no longer a board
            return True

    def batch(self, cells: Any, seats: Any) -> tuple[Any, Any]:
        """Every board and second argument: arrays stacked along a first axis, or else lists."""
        import numpy as np

        if self._form in ("string", "list", "grid", "kaggle", "openspiel"):
            questions = list(map(Question, map(bytes, cells), np.asarray(seats).tolist()))
            return list(map(self.board, questions)), list(map(self.second, questions))
        seconds = np.array([self.second(Question(b"", seat)) for seat in (0, 1)])
        return self._stacked(cells, seats), seconds[seats]

    def _list(self, question: Question) -> list[Any]:
        return list(map(self._marks[question.seat].__getitem__, question.state))

    def _rows(self, question: Question) -> list[list[Any]]:
        cells, width = self._list(question), self._grid.width
        return [cells[start : start + width] for start in range(0, len(cells), width)]

    def _observation(self, question: Question) -> Struct:
        board = list(question.state)
        step = len(board) - board.count(0)
        mark = question.seat + 1
        return Struct(remainingOverageTime=_OVERAGE_SECONDS, step=step, board=board, mark=mark)

    def _array(self, question: Question) -> Any:
        stacked = self._stacked([question.state], [question.seat])
        return {k: v[0] for k, v in stacked.items()} if isinstance(stacked, dict) else stacked[0]

    def _stacked(self, states: Any, seats: Any) -> Any:
        import numpy as np

        grid, seats = self._grid, np.asarray(seats)[:, None]
        cells = (
            states if isinstance(states, np.ndarray) else np.frombuffer(b"".join(states), np.int8)
        )
        cells = cells.reshape(len(seats), -1)
        if self._form == "planes":
            from perfectplay.solver.games.planes import planes_of

            return planes_of(cells, seats, grid.height, grid.width)
        if self._form == "pettingzoo":
            planes = np.stack([cells == 1 + seats, cells == 2 - seats], axis=-1)
            return {
                "observation": planes.reshape(-1, grid.height, grid.width, 2).astype(np.int8),
                "action_mask": (cells[:, : grid.width if grid.gravity else None] == 0).astype(
                    np.int8
                ),
            }
        mixed = len({isinstance(mark, str) for mark in self._marks[0]}) > 1
        boards = np.array(self._marks, object if mixed else None)[seats, cells]
        return boards.reshape(-1, grid.height, grid.width) if self._form == "array" else boards


def boards_for(game: Any, how: Conventions) -> GridBoards | RulesBoards:
    if isinstance(game, Grid):
        return GridBoards(game, how)
    return FeatureBoards(game) if how.form == "planes" else RulesBoards(game)


def check_form(how: Conventions) -> None:
    if how.form == "string" and any(len(str(mark)) != 1 for mark in how.function_marks):
        raise InputError(
            "A string has one character for each cell, which these --marks are not; "
            f"add --board list, grid, array or vector {in_python(board='list')}."
        )


def _equal_arrays(first: Any, second: Any) -> bool:
    """By their bytes, since NaN is a mark."""
    if second.dtype.hasobject:
        return bool(first.tolist() == second.tolist())
    return bool(first.shape == second.shape and first.tobytes() == second.tobytes())
