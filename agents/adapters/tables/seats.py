"""A table that was filled in one seat plays that seat only.

Its other positions are missing or still hold their first value, so a verdict on them would be one
on random play.
"""

import numpy as np

from perfectplay.agents.adapters.conventions import Conventions
from perfectplay.agents.adapters.recorded import Recorded
from perfectplay.agents.adapters.tables.plays import Listed
from perfectplay.solver.games.base import SEATS
from perfectplay.solver.minimax import optimal_moves
from perfectplay.support.errors import InputError


def has_preference(listed: Listed, how: Conventions) -> bool:
    """Whether a row states its play, or scores one legal move above another."""
    if how.returns == "probabilities":
        return True
    scores, legal = listed.numbers[:, :-1], listed.block.legal
    scores = np.where(np.isnan(scores), -np.inf if how.unlisted == "never" else 0, scores)
    best = np.where(legal, scores, -np.inf).max(axis=1, keepdims=True)
    return bool((legal & (scores < best)).any())


def keep_to_seat(record: Recorded, seat: int, asked: tuple[int, ...], label: str) -> None:
    """Leave out the other seat, unless no move there is a mistake."""
    others = (block for block in record.graph.blocks() if block.seat != seat)
    if not any((block.legal & ~optimal_moves(block)).any() for block in others):
        return
    lack = f"prefers no move in any position of {SEATS[1 - seat]}"
    if seat not in asked:
        raise InputError(
            f"As {label} {lack}, it plays only as {SEATS[seat]} (X is whoever moves first)."
        )
    record.seats = (seat,)
    if len(asked) > 1:
        record.notes.append(f"The table {lack}, so it is audited as {SEATS[seat]} only.")
