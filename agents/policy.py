"""The policy: what every agent comes down to."""

from abc import ABC, abstractmethod
from copy import copy
from enum import IntEnum
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.random import Generator

from perfectplay.agents.batch import Batch
from perfectplay.solver.games.base import Game, Move
from perfectplay.solver.games.names import GameLike, parse_game
from perfectplay.solver.graphs.base import Block, Graph
from perfectplay.solver.graphs.choice import graph_of
from perfectplay.solver.graphs.limits import is_listed
from perfectplay.solver.selection import Selection
from perfectplay.support.arrays import Bools, Floats, Ints
from perfectplay.support.errors import InputError
from perfectplay.support.jit import simple_kernel

_ROUNDING = 1e-4  # as float32 may leave in a sum


class Status(IntEnum):
    ANSWERED = 0
    MISSING = 1  # the agent's table has nothing for the position, so it plays at random
    UNASKED = 2  # nothing is known, and the row holds zeros


class Answers(NamedTuple):
    """An agent's play in a block. A row's probabilities and its chance of failure sum to 1."""

    probabilities: Floats  # [node, move] float64, 0 for an illegal move
    failure: Floats  # [node] float64: the chance that the agent forfeits
    status: Ints  # [node] int8: a Status

    @classmethod
    def without_failures(cls, probabilities: Floats, count: int) -> "Answers":
        return cls(probabilities, np.zeros(count), np.zeros(count, np.int8))


class Chosen(NamedTuple):
    """The positions in which a user wants an agent judged."""

    nodes: Ints  # of the graph of boards
    selection: Selection


class Policy(ABC):
    """Move probabilities for the positions of one game, a block at a time.

    A user's subclass defines `probabilities`, and perhaps `values`. Both are given a `Batch` in
    place of a block, and are watched for chance and memory as a function is.

    A policy is `symmetric` only by construction. It is then asked about classes alone, and must
    give one probability to moves that a symmetry of the board swaps.
    """

    symmetric: bool = False
    sampled: bool = False  # its probabilities are frequencies, so nothing about it can be proved
    coverage: Literal["all", "reachable", "some"] = "all"  # where it is not UNASKED
    seats: tuple[int, ...] = (0, 1)  # those for which it was asked
    on_demand = False  # its graph is not listed, so it is asked as positions come up
    sample_size: int | None = None  # the positions in which it is then judged, if not as usual
    chosen: Chosen | None = None
    one_based = False  # people are shown its cells and columns counted from 1

    def __init__(self, game: GameLike = None, name: str | None = None) -> None:
        self.game = parse_game(game)
        if not _is_ours(self):  # only the audit could tell whether it is symmetric
            self.symmetric = False
        self.name = type(self).__name__ if name is None else name
        if not is_listed(self.game):
            self.use_sample(None)

    def __repr__(self) -> str:
        return f"<Agent {self.name} for {self.game}>"

    def __getstate__(self) -> dict[str, object]:
        """A policy travels to another process without its graph, which is rebuilt there."""
        return {name: value for name, value in vars(self).items() if name != "graph"}

    @classmethod
    def plays(cls, game: Game) -> bool:
        """Whether agents of this kind are made for this game."""
        return True

    @property
    def exact(self) -> bool:
        """Whether no figure about it is an estimate."""
        return not self.sampled and self.coverage != "some"

    @cached_property
    def takes_batches(self) -> bool:
        """Whether it is a user's subclass, with none of our own agents among its bases."""
        return [kind for kind in type(self).__mro__ if _is_our_class(kind)] == [Policy]

    @property
    def follows_games(self) -> bool:
        """Whether `ask_in_games` may answer otherwise after other moves to the same position."""
        return False

    @cached_property
    def graph(self) -> Graph:
        """The graph whose blocks the policy answers."""
        return graph_of(self.game, reduced=self.symmetric, on_demand=self.on_demand)

    def move_name(self, move: Move) -> str:
        """A move as a person is shown it. Results and files keep the game's own numbers."""
        return self.game.text_of(move + 1 if self.one_based else move)

    def use_sample(self, size: int | None) -> None:
        self.on_demand, self.coverage, self.sample_size = True, "some", size

    def with_sample(self, size: int, seats: tuple[int, ...]) -> "Policy":
        """A copy that is judged in so many positions; itself, if its play is stored or listed."""
        if not self.needs_no_list:
            return self
        twin = copy(self)  # which leaves the graph behind
        twin.seats, twin.chosen = seats, None
        twin.use_sample(size)
        return twin

    @property
    def needs_no_list(self) -> bool:
        """Whether it works out its play from any board that it is shown."""
        return self.on_demand

    @abstractmethod
    def probabilities(self, block: Any) -> Floats:
        """[node, move] for a block of `self.graph`. It may be called from several threads."""

    def answers(self, block: Block) -> Answers:
        """Override this too if the agent can fail, or lacks some positions."""
        return Answers.without_failures(self.probabilities(self._shown(block)), len(block))

    def _shown(self, block: Block) -> Block | Batch:
        return Batch(self.game, block.states) if self.takes_batches else block

    def values(self, block: Any) -> Floats | None:
        """[node]: what it takes each to be worth to the mover, from -1 to 1, if it has values."""
        return None

    def ask_values(self, block: Block) -> Floats | None:
        """`values`, also for real boards when the policy knows only their classes."""
        if type(self).values is Policy.values:
            return None
        same = (block.graph.reduced, block.graph.listed) == (self.graph.reduced, self.graph.listed)
        values = self.values(self._shown(block if same else block.located_in(self.graph)[0]))
        return None if values is None else np.asarray(values, np.float64).ravel()

    def failure_kinds(self, block: Block) -> list[str]:
        """How the agent fails, for a block of `self.graph` in all of which it can."""
        return ["failure"] * len(block)

    def ask(self, block: Block) -> Answers:
        """`answers`, also for real boards when the policy knows only their classes.

        Every pass asks through here, so what a user's subclass says is checked before it is used.
        """
        if not _is_ours(self) and block.graph.listed == self.graph.listed:
            return checked_answers(self.name, self.answers(block), block)
        if (block.graph.reduced, block.graph.listed) == (self.graph.reduced, self.graph.listed):
            return self.answers(block)
        if block.graph.reduced and not self.graph.reduced:
            raise TypeError(f"{self.name} is not symmetric, so it must be asked about real boards")
        classes, columns = block.located_in(self.graph)
        answers = self.ask(classes)
        return answers._replace(probabilities=np.take_along_axis(answers.probabilities, columns, 1))

    def ask_in_games(self, block: Block, lines: Ints, rng: Generator | None = None) -> Answers:
        """`ask` in real games, with a row for each. `lines` [game, ply] has the columns so far.

        Given `rng`, an agent that is dear to ask may answer with one draw from its chances.
        """
        nodes, rows = np.unique(block.nodes, return_inverse=True)
        answers = self.ask(Block(block.graph, block.layer, nodes))
        return Answers._make(part[rows] for part in answers)

    def rest(self) -> None:
        """End any process in which it runs. It starts again when it is asked."""
        return

    def move_probabilities(self, position: object) -> dict[Move, float]:
        """The probability of each legal move. Any shortfall from 1 is the chance of a failure."""
        block, columns = self.graph.block_at(position)
        answers = self.ask(block)
        if answers.status[0] == Status.UNASKED:
            raise InputError(f"The agent {self.name} was not asked about {position}.")
        row, legal = answers.probabilities[0, columns], block.legal[0, columns].nonzero()[0]
        return {self.game.actions[column]: float(row[column]) for column in legal}


def _is_ours(policy: Policy) -> bool:
    return _is_our_class(type(policy))


def _is_our_class(kind: type) -> bool:
    return kind.__module__.startswith("perfectplay.")


def checked_answers(name: str, given: Answers, block: Block | Batch) -> Answers:
    """A subclass's answers, in new arrays of the types that kernels expect."""
    try:
        probabilities = np.array(given.probabilities, np.float64, order="C")
        failure, status = np.array(given.failure, np.float64), np.array(given.status, np.int8)
        shapes = probabilities.shape, failure.shape, status.shape
    except (TypeError, ValueError, AttributeError):
        shapes = None
    if shapes != (block.legal.shape, (len(block),), (len(block),)):
        raise InputError(
            f"The policy {name} must give numbers of shape {block.legal.shape}: "
            "a row for each position, and a probability for each move."
        )
    numbers = np.column_stack([probabilities, failure])
    sums = numbers.sum(axis=1)
    problems = {
        "a probability that is below 0 or not finite": ~(np.isfinite(sums) & (numbers >= 0).all(1)),
        "an illegal move a probability": ((probabilities > 0) & ~block.legal).any(axis=1),
        "probabilities that do not sum to 1": abs(sums - 1) > _ROUNDING,
        "no answer": ~np.isin(status, (Status.ANSWERED, Status.MISSING)),
    }
    for problem, rows in problems.items():
        if rows.any():
            position = block.positions[rows.argmax()]
            raise InputError(f"The policy {name} gives {problem} in {position}.")
    return Answers(probabilities / sums[:, None], failure / sums, status)


def shared_graph(*policies: Policy) -> Graph:
    """The smallest graph about which all of these policies can be asked."""
    if any(policy.on_demand for policy in policies):
        return graph_of(policies[0].game, reduced=False, on_demand=True)
    return graph_of(policies[0].game, reduced=all(policy.symmetric for policy in policies))


def evenly(chosen: Bools) -> Floats:
    """[node, move]: equal probabilities for the chosen moves of each row."""
    probabilities = np.empty(chosen.shape)
    _share_out(np.ascontiguousarray(chosen), probabilities)
    return probabilities


@simple_kernel
def _share_out(chosen: Bools, probabilities: Floats) -> None:
    for row in range(len(chosen)):
        count = 0
        for move in range(chosen.shape[1]):
            count += chosen[row, move]
        for move in range(chosen.shape[1]):
            probabilities[row, move] = chosen[row, move] * (1 / max(count, 1))


def best_of(scores: Floats | Ints, allowed: Bools, tolerance: float = 0) -> Bools:
    """[node, move]: the allowed moves with the highest score in each row."""
    by_move = np.where(allowed, scores, -np.inf).T.copy()  # numpy is slow along a short axis
    best: Bools = allowed & (by_move >= by_move.max(axis=0) - tolerance).T
    return best


def first_that_applies(*rules: Bools) -> Bools:
    """[node, move]: in each row, the moves of the first rule that has any."""
    chosen = np.array(rules[-1], order="C")
    for rule in reversed(rules[:-1]):
        applies = np.einsum("nm->n", rule.view(np.uint8)) > 0
        chosen &= ~applies[:, None]
        chosen |= rule
    return chosen
