"""Notice values that favour the wrong side."""

import math

from perfectplay.agents.adapters.conventions import in_python
from perfectplay.agents.policy import Policy
from perfectplay.analysis.diagnosis import Diagnosis
from perfectplay.solver.games.base import SEATS

_BESIDE_A_RIGHT_SEAT, _ALONE = 0.3, 0.5  # how far below 0 a correlation must lie
_ERRORS = 5  # and by how many standard errors
# By the viewpoint in use and the seats that are wrong, the one in which they would be right.
_BETTER = {
    ("mover", "O"): "X",
    ("mover", "X"): "O",
    ("mover", "X and O"): "previous",
    ("X", "O"): "mover",
    ("X", "X"): "previous",
    ("X", "X and O"): "O",
    ("O", "X"): "mover",
    ("O", "O"): "previous",
    ("O", "X and O"): "X",
    ("previous", "X"): "X",
    ("previous", "O"): "O",
    ("previous", "X and O"): "mover",
}


def wrong_sign(policy: Policy, correlations: dict[int, tuple[float, int]]) -> list[Diagnosis]:
    """From each seat's correlation with the true values, and the boards that it is over."""
    one_is_right = any(r > _BESIDE_A_RIGHT_SEAT for r, _ in correlations.values())
    least = _BESIDE_A_RIGHT_SEAT if one_is_right else _ALONE
    wrong = [
        SEATS[seat]
        for seat, (r, boards) in correlations.items()
        if r < -least and r * math.sqrt(boards) < -_ERRORS
    ]
    if not wrong:
        return []
    seats = " and ".join(wrong)
    seen = " and ".join(f"{r:+.2f} as {SEATS[seat]}" for seat, (r, _) in correlations.items())
    message = f"Its values have the wrong sign as {seats}: they correlate with the true ones {seen}"
    how = getattr(policy, "conventions", None)
    if how and (better := _BETTER.get((how.viewpoint or "mover", seats))):
        message += f"; if that is meant, add --viewpoint {better} {in_python(viewpoint=better)}"
    return [Diagnosis("wrong-sign", f"{message}.")]
