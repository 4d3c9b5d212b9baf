"""Ask a running agent about any states of a game, and read its answers. No graph is needed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from perfectplay.agents.adapters.conventions import Conventions, in_python
from perfectplay.agents.adapters.functions.boards import boards_for
from perfectplay.agents.adapters.functions.doubts import Doubt
from perfectplay.agents.adapters.functions.loading import Command
from perfectplay.agents.adapters.functions.messages import (
    Answer,
    Failure,
    Grid,
    Job,
    Mode,
    Outcome,
    Question,
    Setup,
    Turn,
)
from perfectplay.agents.adapters.functions.pairs import WHOLE, is_pair, meaning_of_pairs
from perfectplay.agents.adapters.functions.runners import Runner
from perfectplay.agents.adapters.replies import NOTHING, Play, read_values
from perfectplay.agents.adapters.values import packed, read_with_values
from perfectplay.solver.games.base import OPEN, Game, States
from perfectplay.solver.games.lines import LineGame
from perfectplay.support.arrays import Floats, Ints
from perfectplay.support.errors import InputError, quoted

BATCH = 8192  # boards in one call of a batch function
SAMPLES = 20  # where the outcomes of its draws cannot be listed
MAX_OUTCOMES = 128  # that are listed for a position at the first asking
_FACTS = Answer._fields[1:]
_JOBS = 64
_JOB_SIZE = 4096
_PAIRS_NEEDED = 60
_FEW_BOARDS = 20_000  # up to here, a batch function that draws is given one at a time


class Manner(NamedTuple):
    """How the questions are put."""

    mode: Mode = Mode.RUNNING
    # With none, every position is sampled. So it is with one, but a call that draws is doubted.
    max_outcomes: int = MAX_OUTCOMES
    samples: int = SAMPLES
    after: Turn | None = None  # what it remembers in a position that is no part of a game


class Heard(NamedTuple):
    """An agent's answers. A row has a branch for each thing that its call can come to."""

    play: Play  # [row]
    doubts: Ints  # [row]
    calls: Ints  # [row]
    seconds: Floats  # [row], for one call
    outcomes: Floats  # [row]: about how many its draws have
    changed_boards: Ints  # [row]
    rows: Ints  # [branch], in order
    values: Sequence[Any]  # [branch]
    branches: Play  # [branch]
    answers: list[Answer]  # [row], unless it answered in batches

    def some(self, rows: Ints) -> "Heard":
        """The play of some rows, without their branches."""
        play = Play._make(part[rows] for part in self.play)
        none = Play._make(part[:0] for part in self.branches)
        return self._replace(play=play, rows=self.rows[:0], branches=none)


def worker_game(game: Game) -> Any:
    """The game as a worker needs it."""
    if isinstance(game, LineGame):
        return Grid(game.width, game.height, game.k, game.gravity, game.misere)
    return game


class Asker:
    """`how` gains the meaning of the agent's pairs, once it has returned some."""

    def __init__(self, runner: Runner, game: Game, setup: Setup, pair: str | None = None) -> None:
        self.runner, self.game, self._setup = runner, game, setup
        self.how: Conventions = replace(runner.traits.how, pair=pair or setup.how.pair)
        self.name = setup.loader.name
        self._rng = np.random.default_rng(setup.seed)
        self._has_run = False

    @property
    def sees_history(self) -> bool:
        """Whether the agent is given OpenSpiel's states, which hold the moves that led to them."""
        if isinstance(self.game, LineGame):
            return self.how.form == "openspiel"
        return self.game.name.startswith("openspiel:") and not isinstance(
            self._setup.loader, Command
        )

    def questions(self, states: States, after: Turn | None = None) -> list[Question]:
        seats = self.game.movers(states).tolist()
        return list(map(Question, self._asked_as(states), seats, repeat(None), repeat(after)))

    def ask(self, states: States, manner: Manner, advance: Callable[[int], object] = bool) -> Heard:
        """Each state on its own. `advance` is told of the number that have been answered."""
        if self.how.batch and manner.mode is Mode.RUNNING:
            heard = self._ask_in_batches(states, manner, advance)
            drew = (heard.doubts == Doubt.TOO_MANY_OUTCOMES).any() and manner.max_outcomes > 1
            if not drew or len(states) > _FEW_BOARDS:
                return heard
        return self.put(self.questions(states, manner.after), states, manner, advance)

    def put(
        self,
        questions: list[Question],
        states: States,
        manner: Manner,
        advance: Callable[[int], object] = bool,
    ) -> Heard:
        """Questions that are about these states, and may be parts of games."""
        answers = self._answers(questions, manner, advance)
        branches = [branch for answer in answers for branch in answer.branches]
        rows = np.repeat(np.arange(len(answers)), [len(answer.branches) for answer in answers])
        values = [branch.value for branch in branches]
        play = self._read(values, states[rows])
        chances = np.array([branch.chance for branch in branches])
        facts = np.array([answer[1:] for answer in answers]).reshape(-1, len(_FACTS))
        return _heard(facts, rows, chances, values, play)._replace(answers=answers)

    def describe_call(self, state: States) -> str:
        """The call that is made for one state, as Python would write it."""
        question = Question(self._encoded(state)[0], int(self.game.movers(state)[0]))
        boards = boards_for(self._setup.game, self.how)
        if self.how.batch:
            arguments = boards.batch([question.state], [question.seat])
        else:
            takes_mark = self.runner.traits.takes_mark
            arguments = boards.board(question), boards.second(question) if takes_mark else None
        shown = ", ".join(map(quoted, arguments[: 1 + self.runner.traits.takes_mark]))
        if isinstance(self._setup.loader, Command):
            return f"given the line {shown}, it"
        return f"{self.name.rpartition(':')[2]}({shown})"

    def _asked_as(self, states: States) -> list[bytes]:
        if self.how.returns == "value":
            return packed(self.game, states, self._encoded)
        return self._encoded(states)

    def _encoded(self, states: States) -> list[bytes]:
        if isinstance(self.game, LineGame):
            return list(map(bytes, states.astype(np.int8, copy=False)))
        import cloudpickle

        if isinstance(self._setup.loader, Command):
            return list(map(cloudpickle.dumps, self.game.positions(states).tolist()))
        return [cloudpickle.dumps(self.game.own_state(state)) for state in states.tolist()]  # type: ignore[attr-defined]

    def _run(self, jobs: list[Job]) -> Iterator[list[Answer]]:
        restarted = bool(jobs) and jobs[0].mode is Mode.RESTARTED
        if restarted and self._has_run:
            self.runner.restart()
        self._has_run = not restarted
        return self.runner.run(jobs)

    def _job(self, questions: list[Question], manner: Manner) -> Job:
        seed = int(self._rng.integers(2**32))
        return Job(questions, seed, manner.mode, manner.max_outcomes, manner.samples)

    def _answers(
        self, questions: list[Question], manner: Manner, advance: Callable[[int], object]
    ) -> list[Answer]:
        """Early positions take a search longest, so each job gets its share of them.

        The questions of one game are kept together instead, since they have a past in common.
        """
        count = min(len(questions), max(_JOBS, len(questions) // _JOB_SIZE))
        pieces = [slice(first, None, count) for first in range(count)]
        if questions and questions[0].moves is not None:
            size = -(-len(questions) // count)
            pieces = [slice(first, first + size) for first in range(0, len(questions), size)]
        answers: list[Any] = [None] * len(questions)
        jobs = [self._job(questions[piece], manner) for piece in pieces]
        for piece, answered in zip(pieces, self._run(jobs), strict=True):
            answers[piece] = answered
            advance(len(answered))
        return answers

    def _ask_in_batches(
        self, states: States, manner: Manner, advance: Callable[[int], object]
    ) -> Heard:
        starts, seats = range(0, len(states), BATCH), self.game.movers(states)
        as_cells = isinstance(self.game, LineGame) and self.how.returns != "value"
        given = states if as_cells else self._asked_as(states)
        jobs = [
            self._job([], manner)._replace(batch=(given[i : i + BATCH], seats[i : i + BATCH]))
            for i in starts
        ]
        facts, read = np.zeros((len(states), len(_FACTS))), [self._read([], states[:0])]
        rows, chances, values = [np.arange(0)], [np.zeros(0)], list[Any]()
        for first, (answer,) in zip(starts, self._run(jobs), strict=True):
            own = np.arange(first, min(first + BATCH, len(states)))
            facts[own] = answer.doubt, answer.calls, answer.seconds / len(own), np.inf, False
            for chance, value, _, _ in answer.branches:
                if isinstance(value, Failure):
                    is_explained = value.error == "BadAnswer" or "--returns" in value.detail
                    hint = "" if is_explained else "; check --board and --marks"
                    raise InputError(
                        f"{self.name} failed on a whole batch, so no position can be blamed: "
                        f"{value.detail.removesuffix('.')}{hint}."
                    )
                rows.append(own)
                chances.append(np.full(len(own), chance))
                read.append(self._read(value, states[own]))
                values.append(value)
            advance(len(own))
        are_arrays = values and all(isinstance(value, np.ndarray) for value in values)
        flat = np.concatenate(values) if are_arrays else list(chain.from_iterable(values))
        return _heard(facts, np.concatenate(rows), np.concatenate(chances), flat, joined(read))

    def _read(self, values: Any, states: States) -> Play:
        if self.how.has_values:
            return read_with_values(values, states, self.game, self.how, self.name)
        legal = self.game.legal(states)
        if self.how.pair is None and self.how.returns is None:
            self._settle_pairs(values, states)
        play = read_values(values, legal, self.game, self.how, self.name)
        if not self.how.returns and (play.outcomes == Outcome.NUMBERS).any():
            raise InputError(
                f"{self.name} returns a number for each move; add --returns scores to play the "
                f"best legal move, or --returns probabilities {in_python(returns='scores')}."
            )
        return play

    def _settle_pairs(self, values: Any, states: States) -> None:
        if isinstance(values, np.ndarray):
            values = list(map(tuple, values.tolist())) if values.shape[1:] == (2,) else []
        rows = [row for row, value in enumerate(values) if is_pair(value)]
        if not rows:
            return
        if len(rows) < 10 * _PAIRS_NEEDED:  # they may all be early, where any cell is legal
            late = self._late_states()
            heard = self._answers(self.questions(late), Manner(max_outcomes=0, samples=1), bool)
            values = [answer.branches[0].value if answer.branches else None for answer in heard]
            rows, states = [row for row, value in enumerate(values) if is_pair(value)], late
        meaning = WHOLE  # of a stray one
        if len(rows) > len(values) / 4:
            pairs, legal = [values[row] for row in rows], self.game.legal(states[rows])
            meaning = meaning_of_pairs(pairs, legal, self.game, self.how, self.name)
        self.how = replace(self.how, pair=meaning)

    def _late_states(self) -> States:
        """From the ends of some random games, where few moves are legal and a search is quick."""
        game, rng, met = self.game, np.random.default_rng(0), []
        states = game.start.repeat(_PAIRS_NEEDED, axis=0)
        while len(states := states[game.results(states) == OPEN]):
            met.append(states[np.isin(game.movers(states), self._setup.seats)])
            legal = game.legal(states)
            states = game.play(states, (legal * (1 + rng.random(legal.shape))).argmax(axis=1))
        return np.concatenate(met)[-2 * _PAIRS_NEEDED :: 2]


def _heard(facts: Floats, rows: Ints, chances: Floats, values: Any, branches: Play) -> Heard:
    doubts, calls, seconds, outcomes, changed = facts.T
    return Heard(
        play=mixture(branches, rows, chances, len(facts)),
        doubts=doubts.astype(np.int8),
        calls=calls.astype(np.int64),
        seconds=seconds,
        outcomes=outcomes,
        changed_boards=changed.astype(np.int64),
        rows=rows,
        values=values,
        branches=branches,
        answers=[],
    )


def joined(plays: Sequence[Play]) -> Play:
    return Play._make(map(np.concatenate, zip(*plays, strict=True)))


def mixture(play: Play, rows: Ints, weights: Floats, count: int) -> Play:
    """The weighted mean of the entries of each row. What was said is that of its worst entry."""
    if np.array_equal(rows, np.arange(count)):
        return play
    chances = np.zeros((count, play.chances.shape[1]))
    np.add.at(chances, rows, play.chances * weights[:, None])
    chances /= np.maximum(np.bincount(rows, weights, count), 1e-300)[:, None]
    outcomes, said = np.zeros(count, np.int8), np.full((count, 2), NOTHING, np.int8)
    order = np.lexsort([weights, play.outcomes])  # of one row's entries, the last is kept
    outcomes[rows[order]], said[rows[order]] = play.outcomes[order], play.said[order]
    totals = np.bincount(rows, weights, count)
    values = np.bincount(rows, play.values * weights, count) / np.where(totals, totals, np.nan)
    return Play(chances, outcomes, said, values)
