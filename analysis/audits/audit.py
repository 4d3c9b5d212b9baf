"""An agent's audit: its verdicts in both seats, and its figures as numbers and tables."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from perfectplay.agents.adapters.recorded import findings_of
from perfectplay.agents.policy import Policy, Status
from perfectplay.agents.resolve import Agent, check_seats, to_policy
from perfectplay.analysis.audits.mistakes import Mistake, telling_mistakes
from perfectplay.analysis.audits.notes import failure_counts, notes_on
from perfectplay.analysis.audits.positions import position_frames
from perfectplay.analysis.audits.reasons import reasons_of
from perfectplay.analysis.audits.seats import SeatAudit, judge_sampled_seat, judge_seat
from perfectplay.analysis.audits.values import (
    VALUE_TALLY_SHAPE,
    ValueFigures,
    correlation,
    tally_values,
    value_figures,
    value_histogram,
)
from perfectplay.analysis.diagnosis import Diagnosis, diagnose
from perfectplay.analysis.diagnosis.signs import wrong_sign
from perfectplay.analysis.passes.judging import motifs_of
from perfectplay.analysis.passes.sampling import survey_sample
from perfectplay.analysis.passes.survey import Survey
from perfectplay.analysis.passes.tally import TALLY_LENGTH, figures, motif_counts, tally
from perfectplay.solver.games.base import SEATS, parse_seats
from perfectplay.solver.games.names import GameLike
from perfectplay.support.files import PathLike, check_not_input
from perfectplay.support.intervals import share_interval
from perfectplay.support.limits import check_fits
from perfectplay.support.tables import write_table

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

VERDICTS = ("optimal", "sound", "unbeatable")


class Audit:
    """One agent, judged in every position of the seats asked for. `seats` has each seat apart.

    `unproved` has the reason for each verdict that is None. `doubts` has all that would keep a
    claim about every position from being proved, whatever the verdicts are.
    """

    def __init__(self, policy: Policy, seats: tuple[int, ...] = (0, 1)) -> None:
        check_seats(policy, seats)
        self.policy, self.agent, self.game = policy, policy.name, policy.game
        self.exact = policy.exact
        self._seats = seats
        survey = None if policy.on_demand else Survey(policy, policy.graph, seats)
        self._sums = np.zeros((len(policy.graph.plies), 2, TALLY_LENGTH))
        self._value_sums = np.zeros((len(policy.graph.plies), 2, *VALUE_TALLY_SHAPE))
        led_to_unasked = [False, False]
        for surveyed in survey or survey_sample(policy, seats):
            place = surveyed.block.ply, surveyed.block.seat
            self._sums[place] += tally(surveyed)
            self._value_sums[place] += tally_values(policy, surveyed)
            unasked = surveyed.reachable & (surveyed.answers.status == Status.UNASKED)
            led_to_unasked[surveyed.block.seat] |= bool(unasked.any())
        self.findings, self.doubts = findings_of(policy), reasons_of(policy)
        self.adapter = self.findings.adapter
        self.seats: dict[str, SeatAudit] = {}
        for seat in seats:
            seen = figures(self._sums[:, seat].sum(axis=0))
            values = value_figures(self._value_sums[:, seat])
            self.seats[SEATS[seat]] = (
                judge_seat(policy, seat, seen, values, survey, led_to_unasked=led_to_unasked[seat])
                if survey
                else judge_sampled_seat(policy, seat, seen, values)
            )
        policy.rest()
        self.figures = total = figures(self._sums.sum(axis=(0, 1)))
        self.optimality, self.critical_optimality = total.optimality, total.critical_optimality
        self.mean_regret = total.mean_regret
        self.value_accuracy, self.value_mse = value_figures(self._value_sums)
        self.faulty, self.failures, self.missing = total.faulty, total.failures, total.missing
        self.optimal, self.sound, self.unbeatable = (
            _both(getattr(seat, verdict) for seat in self.seats.values()) for verdict in VERDICTS
        )
        self.unproved = {
            verdict: reason
            for seat in reversed(self.seats.values())
            for verdict, reason in seat.unproved.items()
            if getattr(self, verdict) is None
        }

    def __repr__(self) -> str:
        verdicts = ", ".join(f"{verdict}={getattr(self, verdict)}" for verdict in VERDICTS)
        return f"<Audit of {self.agent} in {self.game}: {verdicts}, {self.faulty:,} faulty>"

    def __str__(self) -> str:
        from perfectplay.views.audit_text import audit_text

        return audit_text(self)

    def plot(self, *, ax: Axes | None = None, title: str | None = None) -> Figure:
        """The optimality at each ply, over all positions and over the critical ones."""
        from perfectplay.views.plots import audit_figure

        return audit_figure(self, ax, title)

    def plot_values(self, *, ax: Axes | None = None, title: str | None = None) -> Figure:
        """The agent's values against the true ones."""
        from perfectplay.views.network_plots import value_figure

        return value_figure(self, value_histogram(self._value_sums), ax, title)

    def _repr_html_(self) -> str:
        from perfectplay.views.report.notebook import audit_html

        return audit_html(self)

    @cached_property
    def held_out(self) -> dict[str, dict[str, Any]] | None:
        """For `distilled`: the figures apart for the classes `seen` in training and `unseen`."""
        if getattr(self.policy, "kind", None) != "distilled":
            return None
        from perfectplay.analysis.audits.held_out import held_out

        return held_out(self.policy, self._seats)  # type: ignore[arg-type]

    @cached_property
    def diagnoses(self) -> list[Diagnosis]:
        """The bugs that the pattern of mistakes points to, each with its evidence."""
        correlations = {seat: correlation(self._value_sums[:, seat]) for seat in self._seats}
        found = diagnose(self.policy, self._seats, faulty=self.faulty > 0)
        return wrong_sign(self.policy, correlations) + found

    @property
    def notes(self) -> list[str]:
        """What else was seen of a function or a table: failures, randomness, ignored rows."""
        return notes_on(self.policy)

    @property
    def failures_by_kind(self) -> dict[str, int]:
        """The positions in which a function or a table can fail, by its worst failure there."""
        return failure_counts(self.policy, self._seats) if self.failures else {}

    @property
    def optimality_interval(self) -> tuple[float, float] | None:
        """A 95% Wilson interval for optimality over positions that are drawn as its sample was."""
        drawn = self.policy.coverage == "some" and not self.findings.cut_short
        drawn &= not self.policy.chosen or self.policy.chosen.selection.kind == "per-ply"
        if not drawn or self.optimality is None:
            return None
        return share_interval(self.optimality, self.figures.positions)

    @cached_property
    def positions(self) -> pd.DataFrame:
        """A row for each real board that was judged."""
        import pandas as pd

        check_fits(600 * self.figures.positions, "The per-position table", "stream it with `write`")
        return pd.concat(position_frames(self.policy, self._seats), ignore_index=True)

    @property
    def sources(self) -> list[PathLike | None]:
        """The files that it was made from, which a result may not replace."""
        chosen = self.policy.chosen
        return [getattr(self.policy, "source", None), chosen.selection.source if chosen else None]

    def write(self, path: PathLike) -> None:
        """Stream the per-position table to a .csv or .parquet file."""
        check_not_input(path, self.sources)
        write_table(path, position_frames(self.policy, self._seats, for_file=True))

    def mistakes(self, count: int = 3) -> list[Mistake]:
        """The most telling mistakes: reachable ones first, by the value that they lose."""
        return telling_mistakes(self.policy, self._seats, count) if self.faulty else []

    @property
    def by_ply(self) -> pd.DataFrame:
        rows = [{"ply": ply, **asdict(figures(sums))} for ply, sums in enumerate(self._sums.sum(1))]
        if self.value_mse is not None:
            for row, sums in zip(rows, self._value_sums, strict=True):
                row |= value_figures(sums)._asdict()
        return _indexed([row for row in rows if row["positions"]], "ply")

    @property
    def by_seat(self) -> pd.DataFrame:
        rows = [
            {"seat": name, **asdict(seat), **seat.headline()} for name, seat in self.seats.items()
        ]
        hidden = ["vs_random", "unproved", "earliest_mistake"]
        hidden += ValueFigures._fields if self.value_mse is None else ()
        return _indexed(rows, "seat").drop(columns=hidden)

    @property
    def by_motif(self) -> pd.DataFrame:
        """Faulty positions by motif, in all and in each seat."""
        seats = {SEATS[seat]: motif_counts(self._sums[:, seat].sum(axis=0)) for seat in self._seats}
        rows = [
            {
                "motif": motif,
                "faulty": count,
                **{name: counts[motif] for name, counts in seats.items()},
            }
            for motif, count in motif_counts(self._sums.sum(axis=(0, 1))).items()
            if motif in motifs_of(self.game) and (count or motif != "failure")
        ]
        return _indexed(rows, "motif")

    def to_dict(self) -> dict[str, Any]:
        return {
            "game": self.game.name,
            "agent": self.agent,
            "exact": self.exact,
            **asdict(self.figures),
            **value_figures(self._value_sums)._asdict(),
            **{verdict: getattr(self, verdict) for verdict in VERDICTS},
            "unproved": {verdict: asdict(reason) for verdict, reason in self.unproved.items()},
            "coverage": self.policy.coverage,
            "sampled": self.policy.sampled,
            "optimality_interval": self.optimality_interval,
            "ignored_rows": getattr(self.policy, "ignored_rows", 0),
            "failures_by_kind": self.failures_by_kind,
            "adapter": self.adapter,
            "diagnoses": [asdict(diagnosis) for diagnosis in self.diagnoses],
            "notes": self.notes,
            "held_out": self.held_out,
            "seats": {name: asdict(seat) for name, seat in self.seats.items()},
        }


def audit(
    agent: Agent,
    game: GameLike = None,
    *,
    seat: str | None = None,
    seed: int = 0,
    name: str | None = None,
    **conventions: Any,
) -> Audit:
    """Judge an agent in every position: a policy, a built-in name, a path, a function or a table.

    `name` is what the results call it. The other keywords say how a function or a table writes
    boards and moves, and how it is asked: style, board, marks, relative, one_based, returns, mask,
    pair, unlisted, viewpoint, ties, batch, timeout, samples, positions and adapter.
    """
    seats = None if seat is None else parse_seats(seat)
    policy = to_policy(agent, game, seats=seats, seed=seed, **conventions)
    if name is not None:
        policy = copy(policy)
        policy.name = str(name)
    return Audit(policy, seats or policy.seats)


def _both(verdicts: Iterable[bool | None]) -> bool | None:
    found = set(verdicts)
    return False if False in found else None if None in found else True


def _indexed(rows: list[dict[str, Any]], index: str) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(rows).set_index(index)
