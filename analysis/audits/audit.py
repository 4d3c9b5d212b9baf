"""An agent's verdicts: optimal, sound, unbeatable, each true or false only when proved."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from perfectplay.agents.adapters.functions.doubts import Doubt
from perfectplay.agents.adapters.recorded import findings_of
from perfectplay.agents.policy import Policy, Status
from perfectplay.agents.resolve import Agent, check_seats, to_policy
from perfectplay.analysis.audits.mistakes import Mistake, telling_mistakes
from perfectplay.analysis.audits.notes import failure_counts, notes_on
from perfectplay.analysis.audits.own_games import EarliestMistake, OwnGames
from perfectplay.analysis.audits.positions import position_frames
from perfectplay.analysis.audits.reasons import Reason, game_reasons, position_reasons, reasons_of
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
from perfectplay.analysis.passes.response import opponent_payoffs
from perfectplay.analysis.passes.sampling import survey_sample
from perfectplay.analysis.passes.survey import Line, Survey
from perfectplay.analysis.passes.tally import TALLY_LENGTH, Figures, figures, motif_counts, tally
from perfectplay.solver.games.base import SEATS, Move, parse_seats
from perfectplay.solver.games.names import GameLike
from perfectplay.solver.minimax import value_for
from perfectplay.support.files import PathLike, check_not_input
from perfectplay.support.intervals import share_interval
from perfectplay.support.limits import check_fits
from perfectplay.support.tables import write_table

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

VERDICTS = ("optimal", "sound", "unbeatable")


@dataclass(frozen=True)
class Results:
    """The chances of each result, from the agent's side."""

    win: float
    draw: float
    loss: float


@dataclass(frozen=True)
class SeatAudit(Figures):
    optimal: bool | None
    sound: bool | None
    unbeatable: bool | None
    worst_case_loss: float | None
    refutation: list[Move] | None  # a game that shows the agent is not sound
    refutation_is_shortest: bool | None  # whether a shorter one is ruled out
    refutation_probability: float | None  # that the agent plays its part of it
    loss: list[Move] | None  # a game that shows it is not unbeatable
    shortest_loss: list[Move] | None  # the same game, if no shorter one does
    earliest_mistake: EarliestMistake | None  # in its own games; sought only beside a sample
    vs_random: Results | None
    value_accuracy: float | None  # these two are None for an agent without values
    value_mse: float | None
    unproved: dict[str, Reason]  # for each verdict that is None

    def headline(self) -> dict[str, float | None]:
        """The figures about whole games, as flat columns."""
        results = {
            f"vs_random_{f.name}": getattr(self.vs_random, f.name, None) for f in fields(Results)
        }
        return {"worst_case_loss": self.worst_case_loss, **results}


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
        self.seats = {
            SEATS[seat]: self._audit_seat(survey, seat, led_to_unasked[seat])
            if survey
            else self._audit_sampled_seat(seat)
            for seat in seats
        }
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

    def _audit_seat(self, survey: Survey, seat: int, led_to_unasked: bool) -> SeatAudit:
        policy, seen = self.policy, figures(self._sums[:, seat].sum(axis=0))
        games, value = self.findings.games.get(seat), value_for(survey.graph, seat)
        refuting, losing = (self._shortest_line(survey, seat, below) for below in (value, 0))
        in_games = game_reasons(
            self.doubts, led_to_unasked or not (games is None or games.complete)
        )
        in_positions = position_reasons(self.doubts, policy, seat)
        faults_count = self.findings.faults_repeat and seat not in self.findings.dropped_in_seats
        at_fault = refuting or (seen.faulty > 0 and faults_count)
        verdicts: dict[str, Any] = {
            "optimal": False if at_fault else None if in_positions else True,
            "sound": False if refuting else None if in_games else True,
            "unbeatable": False if losing else None if in_games else True,
        }
        whole_games = self.findings.faults_repeat or not seen.faulty
        whole_games &= not led_to_unasked and not any(
            reason.kind == "some-positions" for reason in self.doubts
        )
        worst_case_loss = 0.0 if whole_games else None
        if games and games.complete:
            worst_case_loss = games.worst_case_loss
        elif whole_games and survey.shortest_line(seat, below=0):
            payoffs = opponent_payoffs(
                policy, seat, if_it_loses=0, only=survey.came_from[seat] >= 0
            )
            worst_case_loss = min(float(payoffs[0]), 1.0)
        loss, draw, win = np.minimum(survey.vs_random[seat], 1).tolist()
        return SeatAudit(
            **asdict(seen),
            **verdicts,
            **value_figures(self._value_sums[:, seat])._asdict(),
            worst_case_loss=worst_case_loss,
            refutation=refuting.moves if refuting else None,
            refutation_is_shortest=refuting and not led_to_unasked,
            refutation_probability=refuting.probability if refuting else None,
            loss=losing.moves if losing else None,
            shortest_loss=losing.moves if losing else None,
            earliest_mistake=None,
            vs_random=Results(win, draw, loss) if whole_games else None,
            unproved={
                verdict: (in_positions if verdict == "optimal" else in_games)[0]
                for verdict, found in verdicts.items()
                if found is None
            },
        )

    def _audit_sampled_seat(self, seat: int) -> SeatAudit:
        """Nothing can be proved in its favour."""
        seen, findings = figures(self._sums[:, seat].sum(axis=0)), self.findings
        games = OwnGames(self.policy, seat)
        if findings.faults_repeat and Doubt.STOPPED_EARLY not in findings.doubts:
            games.search(seen.positions)
        for outcome, line in findings.games[seat].endings.items() if seat in findings.games else ():
            games.add(outcome, Line(list(line.columns), line.probability))
        value = value_for(self.policy.graph, seat)
        refuting, losing = (games.shortest_line(below) for below in (value, 0))
        at_fault = games.mistake or (
            seen.faulty and findings.faults_repeat and not findings.memory_matters
        )
        shown = dict(zip(VERDICTS, (at_fault, refuting, losing), strict=True))
        verdicts: dict[str, Any] = {name: False if how else None for name, how in shown.items()}
        return SeatAudit(
            **asdict(seen),
            **verdicts,
            **value_figures(self._value_sums[:, seat])._asdict(),
            worst_case_loss=None,
            refutation=refuting and refuting.moves,
            refutation_is_shortest=refuting and games.is_shortest(refuting),
            refutation_probability=refuting and refuting.probability,
            loss=losing and losing.moves,
            shortest_loss=losing.moves if losing and games.is_shortest(losing) else None,
            earliest_mistake=games.mistake,
            vs_random=None,
            unproved={name: self.doubts[-1] for name, how in shown.items() if not how},
        )

    def _shortest_line(self, survey: Survey, seat: int, below: int) -> Line | None:
        """Of an agent that has played whole games, only one of those."""
        if (games := self.findings.games.get(seat)) is None:
            return survey.shortest_line(seat, below)
        line = games.shortest(below)
        return line and Line([self.game.actions[c] for c in line.columns], line.probability)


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
