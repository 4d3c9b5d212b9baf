"""Figures and verdicts in words, the same in the terminal, the report and the page."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perfectplay.analysis.audits.notes import failure_at
from perfectplay.solver.games.base import Game, Move, winner

if TYPE_CHECKING:
    from perfectplay.agents.policy import Policy
    from perfectplay.analysis.audits.audit import Audit
    from perfectplay.analysis.audits.mistakes import Mistake
    from perfectplay.analysis.audits.own_games import EarliestMistake
    from perfectplay.analysis.audits.seats import SeatAudit
    from perfectplay.solver.solution import Solution


def percent(share: float | None, digits: int = 2) -> str:
    """Rounding never makes a share look like all or nothing."""
    if share is None:
        return "-"
    if share == 0 or abs(share - 1) < 1e-14:
        return f"{share:.0%}"
    step = 10 ** -(digits + 2)
    if share < step:
        return f"<{step:.{digits}%}"
    return f">{1 - step:.{digits}%}" if share > 1 - step else f"{share:.{digits}%}"


def squared_error(mean: float | None) -> str:
    return "-" if mean is None else f"{mean:.4f}"


def yes_no(verdict: bool | None) -> str:
    return {True: "yes", False: "no", None: "unproved"}[verdict]


def verdict_sentence(audit: Audit) -> str:
    seated = f" as {''.join(audit.seats)}" * (len(audit.seats) == 1)
    if audit.optimal:
        where = "in that seat" if seated else "in any position"
        return f"Optimal{seated}: it never gives up value, {where}."
    faults = f"{audit.faulty:,} position{'s' * (audit.faulty != 1)}"
    if audit.policy.on_demand:
        faults = f"{audit.faulty:,} of {audit.figures.positions:,} sampled positions"
        faults = faults if audit.faulty else "its own games, though not in the sample"
    elif about(audit):
        faults = f"at least {faults}"
    if audit.sound:
        claim = ("Unbeatable" if audit.unbeatable else "Sound") + seated
        if audit.optimal is False:
            return f"{claim}, but not optimal: it goes wrong in {faults}."
        return f"{claim}; whether it is optimal everywhere is not proved."
    if audit.sound is None:
        if audit.optimal is False:
            return f"Not optimal: it went wrong in {faults}."
        if audit.faulty:
            return f"Not proved: it went wrong in {faults}, but a newly started one may not."
        answers = max(audit.findings.answers, audit.figures.positions)
        return f"No fault in {answers:,} answer{'s' * (answers != 1)}, but nothing is proved."
    refuted = [name for name, seat in audit.seats.items() if seat.sound is False]
    beaten = [name for name in refuted if audit.seats[name].unbeatable is False]
    charges = {
        "be beaten": beaten,
        "be made to throw away a won game": [n for n in refuted if n not in beaten],
    }
    claims = [f"{charge} as {' and as '.join(names)}" for charge, names in charges.items() if names]
    return f"Can {', and '.join(claims)}; it goes wrong in {faults}."


def about(audit: Audit) -> str:
    """The mark for a figure over positions, unless it is exact and over all of them."""
    return "" if audit.exact and audit.policy.coverage == "all" else "~"


def describe_ending(game: Game, moves: list[Move], policy: Policy | None = None) -> str:
    """How a refutation ends. With the agent's `policy`, a failure is named."""
    position = game.replay(moves)[-1]
    if (result := game.result(position)) is None:
        failure = failure_at(policy, position) if policy else None
        return f"then {game.seat_to_move(position)} {failure or 'fails to move'}"
    return f"{won} wins" if (won := winner(result)) else "a draw"


def describe_chance(probability: float | None) -> str:
    """The sentence that follows a refutation which the agent does not always play into."""
    if probability is None or probability > 1 - 1e-9:
        return ""
    odds = percent(probability) if probability >= 0.001 else f"1 in {1 / probability:,.0f}"
    return f"It plays this game with a chance of {odds}."


def describe_value(value: int, plies: int) -> str:
    """A move's value for its player, with the plies to the end."""
    return f"{'win' if value > 0 else 'loss'} in {plies}" if value else "draw"


def describe_solution(solution: Solution) -> str:
    """The game's size and value."""
    result = {1: "X wins", 0: "it is a draw", -1: "O wins"}[solution.value()]
    if not solution.listed:
        return f"Too large to list, so it is solved by search. With perfect play {result}."
    merged = solution.nodes < solution.positions
    classes = f" in {solution.nodes:,} classes of symmetric boards" * merged
    return f"{solution.positions:,} positions{classes}. With perfect play {result}."


def describe_scope(audit: Audit) -> str:
    """The optimality, with the positions that it is over and how far it can be trusted."""
    policy, count = audit.policy, audit.figures.positions
    kind = "reachable position" if policy.coverage == "reachable" else "position"
    trust = "exact" if audit.exact else "an estimate"
    if policy.chosen and not policy.sampled:
        trust = "those chosen, and no others"
    if interval := audit.optimality_interval:
        trust = f"a sample; 95% interval {percent(interval[0])} to {percent(interval[1])}"
    judged = f"{count:,} {kind}{'s' * (count != 1)}"
    return f"Optimality {percent(audit.optimality)} over {judged} ({trust})."


def describe_values(audit: Audit) -> str:
    """How near its values are to the true ones; nothing if it has none."""
    if audit.value_mse is None:
        return ""
    return (
        f"Its value is right in {about(audit)}{percent(audit.value_accuracy)} of positions, with a "
        f"mean squared error of {about(audit)}{squared_error(audit.value_mse)}."
    )


def describe_mistake(mistake: Mistake, audit: Audit) -> list[str]:
    """Unless the audit is exact, how often a game leads there is not known, and is left out."""
    exact, name = audit.exact, audit.policy.move_name
    played = "fails" if mistake.move is None else f"plays {name(mistake.move)}"
    right = ", ".join(map(name, mistake.optimal_moves))
    often = (
        f" It is wrong here {'~' * (not exact)}{percent(1 - mistake.p_optimal, 1)} of the time."
        if mistake.p_optimal
        else ""
    )
    reach = f"A random opponent leads it here in {percent(mistake.p_reach)} of games."
    return [
        f"{mistake.position}: {mistake.seat} {played} ({mistake.mistake}, {mistake.motif}).",
        f"Optimal: {right}.{often}",
        *[reach if mistake.reachable else "No opponent can lead it here."] * exact,
    ]


def name_refutation(seat: SeatAudit) -> str:
    return "Shortest refutation" if seat.refutation_is_shortest else "Refutation"


def describe_earliest(mistake: EarliestMistake, audit: Audit) -> str:
    """The first value that an agent throws away in its own games, as one paragraph."""
    name = audit.policy.move_name
    after = f"after {' '.join(map(name, mistake.moves))}" if mistake.moves else "on the first move"
    verb, move = ("fail", "") if mistake.move is None else ("play", f" {name(mistake.move)}")
    always = mistake.p_optimal == 0 and mistake.probability > 1 - 1e-9
    played = f"{verb}s{move}" if always else f"may {verb}{move}"
    return (
        f"Earliest mistake{' found' * (not mistake.is_earliest)} as {mistake.seat}: {after} it "
        f"{played} ({mistake.mistake}). Optimal: {', '.join(map(name, mistake.optimal_moves))}."
    )
