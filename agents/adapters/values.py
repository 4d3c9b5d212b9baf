"""Read an agent's values: beside its policy, or alone, when it moves to the best board."""

import pickle
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from perfectplay.agents.adapters.conventions import Conventions
from perfectplay.agents.adapters.functions.messages import Failure, Outcome
from perfectplay.agents.adapters.replies import Play, read_values
from perfectplay.solver.games.base import Game, States, for_seat
from perfectplay.support.arrays import Array, Floats, Ints

_UNREADABLE = Failure(Outcome.INVALID, "")
_FIXED = {"X": 1, "O": -1}  # the viewpoints that are always one seat's


def favour(viewpoint: str | None, seats: Ints | int) -> Any:
    """The factor that turns a board's number into a value for its side to move."""
    if viewpoint in _FIXED:
        return _FIXED[viewpoint] * for_seat(seats)
    return -1 if viewpoint == "previous" else 1


def favour_after(viewpoint: str | None, seats: Ints | int, next_seats: Ints) -> Any:
    """The factor that turns the number of the board after a move into a value for who made it."""
    if viewpoint in _FIXED:
        return favour(viewpoint, seats)
    return 1 if viewpoint == "previous" else np.where(next_seats == seats, 1, -1)


def packed(game: Game, states: States, encode: Callable[[States], list[bytes]]) -> list[bytes]:
    """For each state: itself and then the state after each legal move, with their seats."""
    rows, columns = game.legal(states).nonzero()
    own, children = (
        list(zip(encode(some), game.movers(some).tolist(), strict=True))
        for some in (states, game.play(states[rows], columns))
    )
    spans = pairwise(rows.searchsorted(np.arange(len(states) + 1)).tolist())
    return [pickle.dumps([each, *children[a:b]]) for each, (a, b) in zip(own, spans, strict=True)]


def read_with_values(
    answers: Sequence[Any] | Array, states: States, game: Game, how: Conventions, name: str
) -> Play:
    """The play and the values of some answers. A value that is no number spoils its answer."""
    if how.returns == "value":
        policies, values = _from_afterstates(answers, states, game, how)
    else:
        policies, values = _from_pairs(answers, game.moves)
    form = replace(how, returns=how.policy_form, pair=None, board="planes")  # so, by columns
    play = read_values(policies, game.legal(states), game, form, name)
    return play._replace(values=values * favour(how.viewpoint, game.movers(states)))


def _from_pairs(answers: Sequence[Any] | Array, moves: int) -> tuple[Any, Floats]:
    """A pair may come as one row, with the value last."""
    if isinstance(answers, np.ndarray):
        if answers.shape[1:] == (moves + 1,) and np.isfinite(answers[:, -1]).all():
            return answers[:, :-1], answers[:, -1].astype(np.float64)
        answers = answers.tolist()
    policies, values = list(map(_failure, answers)), np.full(len(answers), np.nan)
    for row, answer in enumerate(answers):
        if isinstance(answer, tuple | list) and len(answer) in (2, moves + 1):
            is_pair = len(answer) == 2 and isinstance(answer[0], tuple | list | dict)
            policy = answer[0] if is_pair else answer[:-1]
            value = _numbers(answer[-1], 1)
            if np.isfinite(value).all() and (is_pair or len(policy) == moves):
                policies[row], values[row] = policy, value[0]
    return policies, values


def _from_afterstates(
    answers: Sequence[Any] | Array, states: States, game: Game, how: Conventions
) -> tuple[Any, Floats]:
    """A move's score is the value of the board that it leads to."""
    legal = game.legal(states)
    numbers = np.zeros((len(states), 1 + game.moves))
    given = np.column_stack([np.ones(len(states), np.bool_), legal])
    for row, (answer, count) in enumerate(zip(answers, given.sum(axis=1).tolist(), strict=True)):
        numbers[row, given[row]] = _numbers(answer, count)
    rows, columns = legal.nonzero()
    scores, next_seats = numbers[:, 1:], game.movers(game.play(states[rows], columns))
    scores[legal] *= favour_after(how.viewpoint, game.movers(states)[rows], next_seats)
    spoilt = list(np.any(np.isnan(numbers), axis=1))
    if len(states) and not any(spoilt):
        return scores, numbers[:, 0]
    each = zip(answers, spoilt, scores.tolist(), strict=True)
    return [_failure(answer) if bad else row for answer, bad, row in each], numbers[:, 0]


def _failure(answer: object) -> Any:
    return answer if isinstance(answer, Failure) else _UNREADABLE


def _numbers(answer: Any, count: int) -> Floats:
    """So many, or as many NaN."""
    with suppress(TypeError, ValueError, OverflowError):
        return np.array(answer, np.float64).reshape(count)
    return np.full(count, np.nan)
