"""An audit's figures as a table of text, with a column for each seat."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from perfectplay.views.columns import table_lines
from perfectplay.views.wording import percent, squared_error, yes_no

_COUNT, _AMOUNT = "{:,}".format, "{:.6g}".format
_ROWS: dict[str, tuple[str, Callable[[Any], str]]] = {
    "positions": ("Positions", _COUNT),
    "critical": ("Critical positions", _COUNT),
    "faulty": ("Faulty positions", _COUNT),
    "failures": ("Failures", _COUNT),
    "missing": ("Missing positions", _COUNT),
    "optimality": ("Optimality", percent),
    "critical_optimality": ("  where critical", percent),
    "value_accuracy": ("Value accuracy", percent),
    "value_mse": ("  squared error", squared_error),
    "exploitability": ("Exploitability", _AMOUNT),
    "mean_regret": ("Mean regret", _AMOUNT),
    "optimal": ("Optimal", yes_no),
    "sound": ("Sound", yes_no),
    "unbeatable": ("Unbeatable", yes_no),
    "worst_case_loss": ("Worst-case loss", percent),
    "vs_random_win": ("Against random: wins", percent),
    "vs_random_draw": ("  draws", percent),
    "vs_random_loss": ("  losses", percent),
}


def seat_table(
    seats: Mapping[str, Mapping[str, Any]], shown: Iterable[str], **labels: str
) -> list[str]:
    """Lines with a row for each key in `shown`, from each seat's figures. `labels` renames rows."""
    rows = []
    for key in shown:
        label, text_of = _ROWS[key]
        rows.append([labels.get(key, label), *(text_of(seat[key]) for seat in seats.values())])
    return list(table_lines(["", *(f"as {name}" for name in seats)], rows))
