"""Where an assertion asks a function, and what is left in doubt if it finds no fault."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from perfectplay.agents.adapters.conventions import parse_conventions
from perfectplay.agents.adapters.functions.plans import Plan, evenly_drawn, own_play
from perfectplay.agents.adapters.recorded import Recorded
from perfectplay.agents.line_up import settle_game
from perfectplay.agents.policy import Policy
from perfectplay.agents.resolve import Agent, check_seats, to_policy
from perfectplay.analysis.audits.reasons import Reason
from perfectplay.solver.games.base import parse_seats
from perfectplay.solver.games.names import GameLike
from perfectplay.solver.minimax import oracle_of, value_for
from perfectplay.solver.sample import is_sampled
from perfectplay.solver.solution import solve
from perfectplay.support.arrays import Ints
from perfectplay.support.limits import SMALL_GAME

FIRST_LOOK = 2_000  # positions
_SAMPLES = ("samples", "some-positions")
_NO_ANSWER = ("timeout", "stopped-early")


class Request(NamedTuple):
    """The arguments that all assertions about agents share."""

    agents: list[Agent]
    game: GameLike
    seat: str | None
    seed: int
    conventions: dict[str, Any]

    @property
    def seats(self) -> tuple[int, ...]:
        return parse_seats(self.seat)

    def attempts(self, plan: Plan | None = None, needed: str = "all") -> Iterator[list[Policy]]:
        """The agents as policies, asked in all the positions that are `needed` for a proof.

        In a large game a first look by `plan` comes before that, since most faults show in one.
        """
        game, agents = settle_game(self.game, self.agents)

        def asked(plan: Plan | None, **positions: object) -> list[Policy]:
            how: dict[str, Any] = {**self.conventions, **positions}
            policies = [
                to_policy(agent, game, seats=self.seats, seed=self.seed, plan=plan, **how)
                for agent in agents
            ]
            for policy in policies:  # a program or a table may play one seat only
                check_seats(policy, self.seats)
            return policies

        wanted = parse_conventions(self.conventions).positions
        if is_sampled(game, wanted):  # as an audit would be
            yield asked(None)
            return
        if wanted is not None:
            yield asked(plan)
            return
        if solve(game).positions > SMALL_GAME and not self.conventions.get("batch"):
            yield (looked_at := asked(plan or evenly_drawn, positions=FIRST_LOOK))
            pairs = list(zip(looked_at, agents, strict=True))
            if all(policy is agent or policy.coverage == "all" for policy, agent in pairs):
                return
        yield asked(None) if needed == "all" else asked(None, positions=needed)

    def unaccepted(self, doubts: list[Reason]) -> list[Reason]:
        """The doubts that the caller did not accept by asking for a sample, or giving one."""
        chosen = any(self.conventions.get(name) is not None for name in ("positions", "samples"))
        if not chosen and not any(isinstance(agent, Recorded) for agent in self.agents):
            return doubts
        if any(doubt.kind in _SAMPLES for doubt in doubts):
            return [doubt for doubt in doubts if doubt.kind in _NO_ANSWER]
        return [doubt for doubt in doubts if not doubt.is_by_request]


def along_games(record: Recorded, count: int, rng: Generator) -> Iterator[Ints]:
    """Follow games, since positions drawn one by one would never add up to a refutation.

    Games in which the agent has already given up value are followed first, to their end.
    """
    graph = record.graph
    width = max(1, 2 * count // (len(graph.plies) * len(record.seats)))

    def choose(nodes: Ints, seat: int) -> Ints:
        scores = oracle_of(graph).scores(nodes)
        spoiled = np.sign(scores) < value_for(graph, seat)
        order = np.lexsort([rng.random(len(nodes)), scores * spoiled, ~spoiled])
        return np.sort(nodes[order[:width]])

    return own_play(record, choose)


def whole_classes(record: Recorded, count: int, rng: Generator) -> Iterator[Ints]:
    """Boards together with all their images."""
    classes = record.graph.classes
    due = classes.due(record.seats)
    drawn = rng.choice(due, min(len(due), -(-count // int(classes.sizes.max()))), replace=False)
    yield np.unique(record.graph.nodes_of(classes.members(classes.states(drawn))[1]))
