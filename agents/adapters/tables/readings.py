"""Weigh the ways to read a table, so that a wrong one is questioned and a right one named.

Good play is only ever grounds for a question. It never picks the reading that is judged.
"""

import math
from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

import numpy as np

from perfectplay.agents.adapters.conventions import Conventions, parse_mark
from perfectplay.agents.adapters.tables.keys import GridKeys
from perfectplay.agents.adapters.tables.plays import SAMPLE, Entries
from perfectplay.solver.minimax import optimal_moves
from perfectplay.support.errors import InputError

_SKILL = 0.25  # of the way from random play to perfect; below it, play favours no reading
_USUAL_PLACE = {"X": 0, "1": 0, "O": 1, "-1": 1, "2": 1}
_VIEWPOINTS = {
    "mover": "the side to move",
    "previous": "the side that just moved",
    "X": "always X",
    "O": "always O",
}


class Merit(NamedTuple):
    positions: int  # about which the table says something
    optimal: float  # those in which it plays an optimal move
    by_chance: float  # those in which random play would

    @property
    def noise(self) -> float:
        """A difference in `optimal` that two readings of random numbers would hardly show."""
        return 2 * math.sqrt(self.positions)


def marks_in(entries: Entries) -> list[object]:
    """The three marks that are commonest in the keys, in their usual order: X, O and empty."""
    keys, boards = entries.table.keys, entries.table.boards
    if not isinstance(keys, GridKeys):
        return []
    codes, counts = np.unique(
        keys.array([boards[i] for i in entries.sample])[:, :-1], return_counts=True
    )
    marks = [keys.mark(code) for code in codes[np.argsort(-counts)[:3]].tolist()]
    return list(map(parse_mark, sorted(marks, key=lambda mark: _USUAL_PLACE.get(mark, 2))))


def likely_readings(entries: Entries, how: Conventions) -> dict[Conventions, Merit]:
    """Those that fit about the most positions and play about the best, the plainest first."""
    merits = {
        reading: _merit(entries, reading)
        for viewpoint in _viewpoints(entries, how)
        for relative in (False, True)
        for marks in permutations(marks_in(entries), 3)
        for reading in [replace(how, marks=marks, relative=relative, viewpoint=viewpoint)]
    }
    most = max((merit.positions for merit in merits.values()), default=0)
    merits = {reading: m for reading, m in merits.items() if m.positions > 0.9 * most}
    best = max(merits.values(), key=lambda merit: merit.optimal, default=Merit(0, 0, 0))
    if best.optimal - best.by_chance < _SKILL * (best.positions - best.by_chance):
        return merits
    return {reading: m for reading, m in merits.items() if m.optimal >= best.optimal - m.noise}


def better_marks(entries: Entries, how: Conventions) -> str | None:
    """A clause that names the marks with which clearly more of the table plays well."""
    now, boards = _merit(entries, how), entries.table.boards
    needed = 1.1 * now.optimal + 5 * math.sqrt(now.optimal)
    if not _has_values(entries) and needed > len({boards[i] for i in entries.sample}):
        return None
    likely = likely_readings(entries, how)
    best, merit = next(iter(likely.items()), (how, now))
    fits_more = merit.positions > 1.1 * now.positions
    if merit.optimal <= (needed if fits_more else max(needed, merit.by_chance + merit.noise)):
        return None
    rivals = [each for each in likely if _mark_flags(each) != _mark_flags(best)]
    flags, step = _mark_flags(best), len(boards) / len(entries.sample)
    if (
        _has_values(entries)
        and not how.viewpoint
        and replace(best, viewpoint="mover") not in likely
    ):
        flags += f" --viewpoint {best.viewpoint}"
    return (
        f"with {flags} it has an optimal move for {merit.optimal * step:,.0f} positions, against "
        f"{now.optimal * step:,.0f} now"
        + "".join(f", though {_mark_flags(rival)} fits about as well" for rival in rivals[:1])
    )


def check_viewpoint(entries: Entries, how: Conventions) -> None:
    """Without --viewpoint, numbers favour the side to move. Ask if the table says otherwise.

    Boards' values are kept in all four ways, so they must show that they are of this one.
    """
    if len(_viewpoints(entries, how)) == 1:
        return
    merits = {name: _merit(entries, replace(how, viewpoint=name)) for name in _VIEWPOINTS}
    margin = merits["mover"].noise
    mover, previous, *fixed = (merit.optimal for merit in merits.values())
    if _has_values(entries):
        settled = all(mover > other + margin or mover == other for other in (previous, *fixed))
    else:  # a table that plays badly in both seats is taken at its word
        settled = max(fixed) <= mover + margin or previous > max(fixed) + margin
    if not settled:
        best = max(merits, key=lambda name: merits[name].optimal)
        other = "previous" if best == "mover" else "mover"
        raise InputError(
            f"Say whom the agent takes the numbers of {entries.table.name} to favour: "
            f"with --viewpoint {best} "
            f"({_VIEWPOINTS[best]}) it plays optimally in {_share(merits[best])} of its positions, "
            f"and with --viewpoint {other} ({_VIEWPOINTS[other]}) in {_share(merits[other])}."
        )


def _viewpoints(entries: Entries, how: Conventions) -> list[str | None]:
    """Those that are still open, the most usual first."""
    if how.viewpoint or how.returns != "scores":
        return [how.viewpoint]
    return ["previous", "X", "mover", "O"] if _has_values(entries) else ["mover", "X"]


def _merit(entries: Entries, how: Conventions) -> Merit:
    positions, optimal, by_chance = 0, 0.0, 0.0
    for listed in entries.listed(entries.nodes(how, entries.sample), how):
        chances = entries.play(listed, replace(how, unlisted=how.unlisted or "never")).chances
        good = optimal_moves(listed.block)
        positions += len(good)
        optimal += float(chances[:, :-1][good].sum())
        by_chance += float((good.sum(axis=1) / listed.block.legal.sum(axis=1)).sum())
        if _has_values(entries) and positions > SAMPLE:
            break
    return Merit(positions, optimal, by_chance)


def _mark_flags(how: Conventions) -> str:
    return Conventions(marks=how.marks, relative=how.relative).flags()


def _has_values(entries: Entries) -> bool:
    return entries.table.holds == "values"


def _share(merit: Merit) -> str:
    return f"{math.floor(100 * merit.optimal / merit.positions + 1e-9)}%"
