"""The verdicts of one seat, each true or false only when proved."""

from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np

from perfectplay.agents.adapters.functions.doubts import Doubt
from perfectplay.agents.adapters.recorded import findings_of
from perfectplay.agents.policy import Policy
from perfectplay.analysis.audits.own_games import EarliestMistake, OwnGames
from perfectplay.analysis.audits.reasons import Reason, game_reasons, position_reasons, reasons_of
from perfectplay.analysis.audits.values import (
    ValueFigures,
)
from perfectplay.analysis.passes.response import opponent_payoffs
from perfectplay.analysis.passes.survey import Line, Survey
from perfectplay.analysis.passes.tally import Figures
from perfectplay.solver.games.base import Move
from perfectplay.solver.minimax import value_for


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


def judge_seat(
    policy: Policy,
    seat: int,
    seen: Figures,
    values: ValueFigures,
    survey: Survey,
    *,
    led_to_unasked: bool,
) -> SeatAudit:
    """In a listed game. `led_to_unasked` says that its own play meets a position with no answer."""
    findings, doubts = findings_of(policy), reasons_of(policy)
    games, value = findings.games.get(seat), value_for(survey.graph, seat)
    refuting, losing = (_shortest_line(policy, survey, seat, below) for below in (value, 0))
    in_games = game_reasons(doubts, led_to_unasked or not (games is None or games.complete))
    in_positions = position_reasons(doubts, policy, seat)
    faults_count = findings.faults_repeat and seat not in findings.dropped_in_seats
    at_fault = refuting or (seen.faulty > 0 and faults_count)
    verdicts: dict[str, Any] = {
        "optimal": False if at_fault else None if in_positions else True,
        "sound": False if refuting else None if in_games else True,
        "unbeatable": False if losing else None if in_games else True,
    }
    whole_games = findings.faults_repeat or not seen.faulty
    whole_games &= not led_to_unasked and not any(
        reason.kind == "some-positions" for reason in doubts
    )
    worst_case_loss = 0.0 if whole_games else None
    if games and games.complete:
        worst_case_loss = games.worst_case_loss
    elif whole_games and survey.shortest_line(seat, below=0):
        payoffs = opponent_payoffs(policy, seat, if_it_loses=0, only=survey.came_from[seat] >= 0)
        worst_case_loss = min(float(payoffs[0]), 1.0)
    loss, draw, win = np.minimum(survey.vs_random[seat], 1).tolist()
    return SeatAudit(
        **asdict(seen),
        **verdicts,
        **values._asdict(),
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


def judge_sampled_seat(policy: Policy, seat: int, seen: Figures, values: ValueFigures) -> SeatAudit:
    """Nothing can be proved in its favour."""
    findings, doubts = findings_of(policy), reasons_of(policy)
    games = OwnGames(policy, seat)
    if findings.faults_repeat and Doubt.STOPPED_EARLY not in findings.doubts:
        games.search(seen.positions)
    for outcome, line in findings.games[seat].endings.items() if seat in findings.games else ():
        games.add(outcome, Line(list(line.columns), line.probability))
    value = value_for(policy.graph, seat)
    refuting, losing = (games.shortest_line(below) for below in (value, 0))
    at_fault = games.mistake or (
        seen.faulty and findings.faults_repeat and not findings.memory_matters
    )
    shown = {"optimal": at_fault, "sound": refuting, "unbeatable": losing}
    verdicts: dict[str, Any] = {name: False if how else None for name, how in shown.items()}
    return SeatAudit(
        **asdict(seen),
        **verdicts,
        **values._asdict(),
        worst_case_loss=None,
        refutation=refuting and refuting.moves,
        refutation_is_shortest=refuting and games.is_shortest(refuting),
        refutation_probability=refuting and refuting.probability,
        loss=losing and losing.moves,
        shortest_loss=losing.moves if losing and games.is_shortest(losing) else None,
        earliest_mistake=games.mistake,
        vs_random=None,
        unproved={name: doubts[-1] for name, how in shown.items() if not how},
    )


def _shortest_line(policy: Policy, survey: Survey, seat: int, below: int) -> Line | None:
    """Of an agent that has played whole games, only one of those."""
    if (games := findings_of(policy).games.get(seat)) is None:
        return survey.shortest_line(seat, below)
    line = games.shortest(below)
    return line and Line([policy.game.actions[c] for c in line.columns], line.probability)
