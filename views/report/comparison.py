"""A report's tables and remarks as text, the same in the terminal, the README and the page."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from perfectplay.solver.games.base import SEATS, Game
from perfectplay.solver.games.lines import LineGame
from perfectplay.views.wording import (
    about,
    describe_earliest,
    describe_scope,
    describe_values,
    percent,
    squared_error,
    yes_no,
)

if TYPE_CHECKING:
    import pandas as pd

    from perfectplay.analysis.audits.audit import Audit
    from perfectplay.analysis.audits.report import Report


def comparison_table(report: Report) -> tuple[list[str], list[list[str]]]:
    """Headings, which may span lines, and a row for each agent. `~` marks an estimate."""
    value = report.solution.value()
    # In a drawn game the two verdicts are one. In any other, nobody is unbeatable in both seats.
    verdict = "sound" if value else "unbeatable"
    header = ["Agent", "Training\ngames", "Optimality", "Faulty", "Optimal", verdict.capitalize()]
    header += [f"Worst-case\nloss as {seat}" for seat in SEATS]
    rows = [
        [
            name,
            f"{games:,}" if games else "-",
            about(audit) + percent(audit.optimality),
            f"{about(audit)}{audit.faulty:,}",
            yes_no(audit.optimal),
            yes_no(getattr(audit, verdict)),
            *(_worst_case_loss(audit, seat, value) for seat in SEATS),
        ]
        for (name, audit), games in zip(report.audits.items(), report.summary["games"], strict=True)
    ]
    return header, rows


def value_table(report: Report) -> tuple[list[str], list[list[str]]]:
    """Headings, and a row for each agent that has values."""
    rows = []
    for name, audit in report.audits.items():
        if audit.value_mse is not None:
            figures = percent(audit.value_accuracy), squared_error(audit.value_mse)
            rows.append([name, *(about(audit) + figure for figure in figures)])
    return ["Agent", "Value accuracy", "Mean squared error"], rows


def _worst_case_loss(audit: Audit, seat: str, value: int) -> str:
    if seat in audit.seats and seat == _doomed(value):
        return "forced"
    loss = audit.seats[seat].worst_case_loss if seat in audit.seats else None
    return "~" * (audit.policy.sampled and loss is not None) + percent(loss)


def _doomed(value: int) -> str | None:
    return SEATS[value > 0] if value else None


def forced_loss(value: int) -> str:
    """What must be said of a game with this value for X, if it is no draw."""
    if (seat := _doomed(value)) is None:
        return ""
    return (
        f"As {seat} a loss is forced: even a perfect agent loses every game to a perfect opponent "
        "there, so that is not held against an agent."
    )


def likely_bugs(audit: Audit) -> list[str]:
    return [diagnosis.message for diagnosis in audit.diagnoses if diagnosis.is_bug]


def reservations(audit: Audit) -> list[str]:
    """How far its figures reach, and why a verdict is not proved."""
    reasons = dict.fromkeys(str(reason) for reason in audit.unproved.values())
    return [describe_scope(audit)] * bool(about(audit)) + list(reasons)


def remarks(audit: Audit) -> list[str]:
    """What else must be said beside the verdict: partial knowledge, values, gaps, failures."""
    found = [*reservations(audit), describe_values(audit)]
    if audit.missing:
        found.append(
            f"It has nothing for {audit.missing:,} of the positions, and plays at random there. "
            f"That accounts for {audit.figures.faulty_missing:,} of the faulty ones."
        )
    if audit.failures and not audit.findings.failures:  # those are in its notes
        found.append(f"It fails, and so forfeits, in {audit.failures:,} of the positions.")
    earliest = (seat.earliest_mistake for seat in audit.seats.values())
    found += [describe_earliest(mistake, audit) for mistake in earliest if mistake]
    found += [*audit.notes, *(d.message for d in audit.diagnoses if not d.is_bug)]
    return list(dict.fromkeys(filter(None, found)))


def odds_table(report: Report) -> dict[str, dict[str, Any]]:
    """[X's name][O's name]: that row of the matchups."""
    table: dict[str, dict[str, Any]] = {}
    for row in report.matchups.itertuples():
        table.setdefault(str(row.x), {})[str(row.o)] = row
    return table


def odds_texts(odds: Any) -> list[str]:
    """How often X wins, the game is drawn, and O wins."""
    return ["~" * (not odds.exact) + percent(p, 1) for p in (odds.x_wins, odds.draws, odds.o_wins)]


def optimality_table(report: Report, critical: bool = False) -> pd.DataFrame:
    """[agent, ply], with NaN where an agent has no such position."""
    import pandas as pd

    column = "critical_optimality" if critical else "optimality"
    shares = {name: audit.by_ply[column].astype(float) for name, audit in report.audits.items()}
    return pd.DataFrame(shares).sort_index().T


def motif_table(report: Report) -> pd.DataFrame:
    """[agent, motif]: faulty positions."""
    import pandas as pd

    counts = [audit.by_motif["faulty"].rename(name) for name, audit in report.audits.items()]
    return pd.concat(counts, axis=1).fillna(0).astype(int).T


def ply_meaning(game: Game) -> str:
    return (
        "marks on the board" if isinstance(game, LineGame) else "the fewest moves that lead there"
    )
