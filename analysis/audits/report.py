"""Audit several agents, play them against each other, and write it all to a folder."""

from __future__ import annotations

import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from functools import cached_property, partial
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from perfectplay.agents.learners.base import Learner
from perfectplay.agents.resolve import Agent
from perfectplay.analysis.audits.audit import VERDICTS, Audit
from perfectplay.analysis.audits.entrants import gather
from perfectplay.analysis.audits.mistakes import Mistake
from perfectplay.analysis.matches.odds import Odds, match, simulate
from perfectplay.analysis.training.train import train
from perfectplay.solver.games.base import SEATS
from perfectplay.solver.games.names import GameLike
from perfectplay.solver.solution import solve
from perfectplay.support.errors import InputError
from perfectplay.support.files import PathLike
from perfectplay.support.forks import can_fork
from perfectplay.support.limits import SMALL_GAME
from perfectplay.support.parallel import each
from perfectplay.support.partner import with_partner
from perfectplay.support.progress import progress

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

GALLERY = 6  # mistakes for each agent
CHECKPOINTS = 12
_TINY_GAME = 20_000  # positions; its time goes to compiling and Python, which threads cannot share


class Report:
    """`audits` has each agent's audit by name, and `snapshots` each learner at its checkpoints.

    `errors` says for each agent that was left out why it could not be used.
    """

    games_per_pair = 100  # that `matchups` plays, where the odds cannot be worked out

    def __init__(
        self,
        audits: Mapping[str, Audit],
        snapshots: Mapping[str, list[Learner[Any]]],
        errors: Mapping[str, str],
        seed: int,
    ) -> None:
        self.audits = dict(audits)
        self.snapshots, self.errors, self.seed = snapshots, dict(errors), seed
        self.game = next(iter(audits.values())).game
        self.solution = solve(self.game)

    def __repr__(self) -> str:
        return f"<Report on {self.game}: {', '.join(self.audits)}>"

    def _repr_html_(self) -> str:
        from perfectplay.views.report.notebook import report_html

        return report_html(self)

    @property
    def trained(self) -> bool:
        """Whether any learner was trained for this report, with its seed."""
        return bool(self.snapshots)

    @cached_property
    def mistakes(self) -> dict[str, list[Mistake]]:
        """Each agent's most telling mistakes."""
        return {name: audit.mistakes(GALLERY) for name, audit in self.audits.items()}

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each agent."""
        return _frame([_summary_row(name, audit) for name, audit in self.audits.items()])

    @cached_property
    def matchups(self) -> pd.DataFrame:
        """The odds of each agent as X against each as O, where both can play whole games there."""
        players = {
            name: audit.seats
            for name, audit in self.audits.items()
            if audit.policy.coverage != "some" or audit.policy.on_demand
        }
        seated = ([name for name, seats in players.items() if seat in seats] for seat in SEATS)
        pairs = list(product(*seated))
        rows = []
        with progress("Matches", len(pairs)) as advance:
            for x, o in pairs:
                rows.append({"x": x, "o": o, **asdict(self._odds(x, o))})
                advance(1)
        return _frame(rows, None if rows else ["x", "o", *(field.name for field in fields(Odds))])

    @cached_property
    def curves(self) -> pd.DataFrame:
        """The learners' checkpoints."""
        learners = {n: a.policy for n, a in self.audits.items() if isinstance(a.policy, Learner)}
        return _frame(
            [{"agent": n, **row} for n, agent in learners.items() for row in agent.checkpoints]
        )

    @cached_property
    def positions(self) -> pd.DataFrame:
        """Every agent's per-position table, one below the other."""
        import pandas as pd

        tables = {name: audit.positions for name, audit in self.audits.items()}
        return pd.concat(tables, names=["agent"]).reset_index("agent").reset_index(drop=True)

    def to_dict(self) -> dict[str, Any]:
        return {
            **self.solution.to_dict(),
            "seed": self.seed,
            "agents": [audit.to_dict() | {"agent": name} for name, audit in self.audits.items()],
            "matchups": self.matchups.to_dict("records"),
            "errors": self.errors,
        }

    def write(self, folder: PathLike | None = None, *, per_position: bool = False) -> Path:
        """Write the tables, figures, README and page, by default to `reports/<game>`.

        positions.csv is among them if it is small, or with `per_position`.
        """
        from perfectplay.views.report.folder import write_folder

        name = re.sub(r"[^\w,]+", "-", self.game.name).strip("-")
        path = Path("reports", name) if folder is None else Path(folder)
        write_folder(self, path, per_position)
        return path

    def plot_by_ply(
        self, *, critical: bool = False, ax: Axes | None = None, title: str | None = None
    ) -> Figure:
        """Each agent's optimality at each ply; with `critical`, only where it could err."""
        from perfectplay.views.report.figures import optimality_by_ply

        return optimality_by_ply(self, critical, ax, title)

    def plot_curves(
        self, figure: str | None = None, *, ax: Axes | None = None, title: str | None = None
    ) -> Figure:
        """The learners' optimality, worst_case_loss_x and worst_case_loss_o over training.

        `figure` names one of these alone. On the axes `ax` that is by default the optimality.
        """
        from perfectplay.views.report.curves import columns_for
        from perfectplay.views.report.figures import learning_curves

        columns = columns_for(self.solution.value()) if figure is None else [figure]
        return learning_curves(self._checkpoints(), columns, ax, title)

    def plot_first_moves(self, *, ax: Axes | None = None, title: str | None = None) -> Figure:
        """How the learners open, over training."""
        from perfectplay.views.report.figures import first_moves

        return first_moves(self._checkpoints(), self.game, ax, title)

    def _odds(self, x: str, o: str) -> Odds:
        players = self.audits[x].policy, self.audits[o].policy
        if any(player.on_demand for player in players):
            return simulate(*players, self.games_per_pair, seed=self.seed).odds()
        return match(*players)

    def _checkpoints(self) -> pd.DataFrame:
        if self.curves.empty:
            raise InputError("No agent in this report has training checkpoints to plot.")
        return self.curves


class _Trained(NamedTuple):
    agent: Learner[Any]
    snapshots: list[Learner[Any]]  # at its checkpoints, in a small game


def report(
    agents: Sequence[Agent] | Mapping[str, Agent] | None = None,
    game: GameLike = None,
    *,
    seed: int = 0,
    **conventions: Any,
) -> Report:
    """Compare agents: a list, a mapping from the names to show, or by default the built-in ones.

    A user's agent that cannot be used is left out, with the reason in the report's `errors`.
    """
    entrants = gather(agents, game, seed, conventions)
    solution = solve(entrants.game)
    small = solution.listed and solution.positions <= SMALL_GAME

    def trained(name: str) -> _Trained:
        kept: list[Learner[Any]] = []
        keep = (lambda agent: kept.append(agent.copy())) if small else None
        checkpoints = CHECKPOINTS if small else 3
        agent = train(name, game=entrants.game, seed=seed, checkpoints=checkpoints, watch=keep)
        agent.name, agent.one_based = name.strip().lower(), bool(conventions.get("one_based"))
        return _Trained(agent, kept)

    jobs = [partial(trained, entrants.given[i]) for i in entrants.untrained]
    in_fork = small and solution.positions <= _TINY_GAME and len(jobs) > 1 and can_fork()
    with with_partner(jobs if in_fork else [], shared=entrants.game) as finish:
        audits = {i: Audit(policy, policy.seats) for i, policy in entrants.policies.items()}
        import_module("pandas")  # for its tables, while the other core has work
        results = finish() if in_fork else list(each(operator.call, jobs))
    learners = dict(zip(entrants.untrained, results, strict=True))
    for i, (agent, _) in learners.items():
        entrants.policies[i], audits[i] = agent, Audit(agent, agent.seats)
    names = entrants.names()
    return Report(
        {names[i]: audits[i] for i in sorted(audits)},
        {names[i]: learner.snapshots for i, learner in learners.items()},
        {names[i]: str(error) for i, error in sorted(entrants.errors.items())},
        seed,
    )


def _summary_row(name: str, audit: Audit) -> dict[str, Any]:
    games = audit.policy.games if isinstance(audit.policy, Learner) else 0
    row = {
        "agent": name,
        "games": games,
        "exact": audit.exact,
        "coverage": audit.policy.coverage,
        **asdict(audit.figures),
    }
    row |= {verdict: getattr(audit, verdict) for verdict in VERDICTS}
    for seat, figures in audit.seats.items():
        row |= {f"{column}_{seat.lower()}": value for column, value in figures.headline().items()}
    return row


def _frame(rows: list[dict[str, Any]], columns: list[str] | None = None) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(rows, columns=columns)
