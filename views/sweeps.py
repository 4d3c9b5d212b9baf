"""A sweep as a short table of text."""

import math
from collections.abc import Mapping
from typing import Any

from perfectplay.analysis.sweeps.sweep import Sweep
from perfectplay.views.wording import percent

_SHOWN = {
    "optimality": "Optimality\n(95% interval)",
    "optimal": "Seeds\noptimal",
    "sound": "Seeds\nsound",
    "worst_case_loss_x": "Worst-case\nloss as X",
    "worst_case_loss_o": "Worst-case\nloss as O",
}


def sweep_table(result: Sweep) -> tuple[list[str], list[list[str]]]:
    """Headings, and a row of means for each combination."""
    columns = list(result.summary.columns)
    labels = ["against", *columns[columns.index("games") : columns.index("figure")]]
    records = [row for row in result.summary.to_dict("records") if row["figure"] in _SHOWN]
    figures = list(dict.fromkeys(row["figure"] for row in records))
    rows = [
        [_label(name, group[0][name]) for name in labels] + [_cell(row) for row in group]
        for group in (records[i : i + len(figures)] for i in range(0, len(records), len(figures)))
    ]
    return [name.capitalize() for name in labels] + [_SHOWN[figure] for figure in figures], rows


def _label(name: str, value: object) -> str:
    return f"{value:,}" if name == "games" and value != "auto" else str(value)


def _cell(row: Mapping[Any, Any]) -> str:
    if not row["seeds"]:
        return "-"
    if row["figure"] in ("optimal", "sound"):
        return f"{round(row['mean'] * row['seeds'])}/{row['seeds']}"
    if row["figure"] == "optimality" and not math.isnan(row["low"]):
        return f"{percent(row['mean'])} ({percent(row['low'])} to {percent(row['high'])})"
    return percent(row["mean"])
