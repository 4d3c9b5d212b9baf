"""What a learner of board games must provide."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.random import Generator

from perfectplay.agents.learners.arena import Arena, make_arena, record_of
from perfectplay.agents.learners.training import Trainable
from perfectplay.agents.policy import Policy
from perfectplay.agents.settings import Settings, setting
from perfectplay.solver.games.base import Game
from perfectplay.solver.games.rules_game import RulesGame
from perfectplay.solver.graphs.base import Block, Graph
from perfectplay.solver.graphs.limits import require_listed
from perfectplay.support.arrays import Array, Ints
from perfectplay.support.errors import InputError


@dataclass(frozen=True)
class LearnerSettings(Settings):
    exploring_starts: bool = setting(False, "start each game in a random position")


S = TypeVar("S", bound=LearnerSettings)


class Learner(Policy, Trainable[S]):
    game: Game

    def __init__(self, game: Game, settings: S, rng: Generator) -> None:
        if not self.plays(game):
            raise InputError(f"The agent {self.kind} does not know how to play {game}.")
        require_listed(game, f"The agent {self.kind}")
        super().__init__(game, self.kind)
        self.settings = settings
        self.stages, self.checkpoints = [], []
        self.arrays = self.untrained(rng)

    @property
    def learned_graph(self) -> Graph:
        """The graph that it trains on, and whose order its tables follow."""
        return self.graph.classes if self.symmetric else self.graph

    def learned_nodes(self, block: Block, nodes: Ints) -> Ints:
        """Nodes of a block's graph as those of `learned_graph`. The -1 of an illegal move stays."""
        if block.graph.reduced == self.learned_graph.reduced:
            return nodes
        return np.where(nodes < 0, nodes, block.graph.class_of(nodes)).astype(nodes.dtype)

    def fingerprint(self) -> str | None:
        """A digest of all that it learned from, unless the game's name settles that."""
        return self.game.fingerprint if isinstance(self.game, RulesGame) else None

    def header(self) -> dict[str, Any]:
        if not isinstance(self.game, RulesGame):
            return super().header()
        rules = {"built_in": self.game.built_in, "fingerprint": self.fingerprint()}
        return super().header() | {"rules": rules}

    @abstractmethod
    def untrained(self, rng: Generator) -> dict[str, Array]:
        """Every array that learning changes, as it starts. These are what is saved."""

    def new_arena(self, opponent: Policy | None, seats: tuple[int, ...], rng: Generator) -> Arena:
        anywhere, seed = self.settings.exploring_starts, int(rng.integers(2**63))
        return make_arena(self.learned_graph, opponent, seats, anywhere, seed)

    def results_in(self, arena: Arena) -> dict[str, int]:
        losses, draws, wins = record_of(arena)
        return {"games": wins + draws + losses, "wins": wins, "draws": draws, "losses": losses}

    def keep(self, **learned: Array) -> None:
        """Take over arrays that were learned in a working copy, unless they have blown up."""
        if not all(np.isfinite(array).all() for array in learned.values()):
            raise InputError(f"The weights of {self.kind} grew without bound; lower its rate.")
        self.arrays |= {name: np.ascontiguousarray(array) for name, array in learned.items()}
