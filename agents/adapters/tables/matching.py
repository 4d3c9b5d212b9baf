"""Turn a user's table into a policy. Each row is for its own board, and for no image of it."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from perfectplay.agents.adapters.conventions import Conventions
from perfectplay.agents.adapters.recorded import Recorded
from perfectplay.agents.adapters.replies import Outcome, Play, are_probabilities
from perfectplay.agents.adapters.sheets import is_frame, read_rows
from perfectplay.agents.adapters.tables import sources
from perfectplay.agents.adapters.tables.base_three import (
    board_count,
    read_array,
    settle_decimal_order,
)
from perfectplay.agents.adapters.tables.columns import has_table, read_columns
from perfectplay.agents.adapters.tables.keys import IMPOSSIBLE, UNREADABLE, GridKeys
from perfectplay.agents.adapters.tables.mappings import read_mapping
from perfectplay.agents.adapters.tables.plays import EMPTY, FINISHED, Entries, Listed
from perfectplay.agents.adapters.tables.readings import (
    better_marks,
    check_viewpoint,
    likely_readings,
    marks_in,
)
from perfectplay.agents.adapters.tables.seats import has_preference, keep_to_seat
from perfectplay.agents.adapters.tables.table import HoldsValues, Table
from perfectplay.solver.games.base import Game
from perfectplay.solver.games.lines import LineGame
from perfectplay.solver.graphs.base import Graph
from perfectplay.solver.graphs.limits import require_listed
from perfectplay.support.arrays import Ints
from perfectplay.support.errors import InputError, quoted

_IGNORED = {
    FINISHED: "game over",
    IMPOSSIBLE: "impossible or not the agent's turn",
    EMPTY: "no move",
    UNREADABLE: "not a board",
}


def read_table(
    source: Any, label: str, game: Game, seats: tuple[int, ...], how: Conventions
) -> Recorded:
    """`label` is for messages. Of two `seats`, one for which it has nothing is left out."""
    require_listed(game, "A table")
    if not isinstance(game, LineGame) and (how.marks or how.relative or how.one_based):
        raise InputError(
            f"--marks, --relative and --one-based are for games of lines; a table for {game} has "
            "its positions and actions."
        )
    path = source if isinstance(source, str | os.PathLike) else None
    record = Recorded(game, Path(path).stem if path else "table", (0, 1), how)
    record.source = path
    entries = _read_entries(source, label, record.graph, how)
    how, nodes = _settle_marks(entries, how)
    how = replace(how, returns=_meaning(entries, nodes, how))
    check_viewpoint(entries, how)
    record.outcomes[:] = Outcome.MISSING
    played = set()
    for listed in entries.listed(nodes, how, strict=True):
        record.store(listed.block.nodes, _checked_play(entries, listed, how))
        if has_preference(listed, how):
            played.add(listed.block.seat)
    record.misfit = better_marks(entries, replace(how, viewpoint=how.viewpoint or "mover"))
    if len(played) == 1 and not record.misfit:  # other marks may show the other seat's rows
        keep_to_seat(record, played.pop(), seats, label)
    record.notes += entries.table.notes
    _note_ignored_rows(record, entries.table, nodes)
    if _has_no_mirror_images(entries, nodes):
        record.notes.append(
            "No two of its boards are mirror images or rotations of each other. If the agent turns "
            "a board before it looks it up, audit the function that does so."
        )
    return record


def _read_entries(source: Any, label: str, graph: Graph, how: Conventions) -> Entries:
    try:
        return Entries(_read_layout(source, Table(label, graph.game, how)), graph)
    except HoldsValues:
        raise InputError(
            f"{label} seems to hold a value for each board, not a move; add --returns value if "
            "the agent moves to the board that it likes best."
        ) from None


def _read_layout(source: Any, table: Table) -> Table:
    def is_key(key: object) -> bool:
        return table.keys.read(key) is not None or table.keys.split(key) is not None

    data = sources.find_table(sources.load(source, is_key, table.name), is_key, table.name)
    if isinstance(data, Mapping):
        read_mapping(table, data)
    elif isinstance(data, str | os.PathLike) or is_frame(data):
        read_columns(table, read_rows(data, partial(has_table, table)))
    elif isinstance(data, np.ndarray) and data.ndim == 2 and len(data) != board_count(table.game):
        read_columns(table, enumerate(data.tolist(), 1))
    elif isinstance(data, np.ndarray):
        read_array(table, data)
    elif isinstance(data, list | tuple):
        read_columns(table, sources.list_rows(data))
    else:
        raise InputError(f"{table.name} holds {quoted(data)}, which is not a table.")
    table.finish()
    settle_decimal_order(table)
    return table


def _settle_marks(entries: Entries, how: Conventions) -> tuple[Conventions, Ints]:
    """The conventions in which the keys are boards, and each row's node.

    Beside X and O, a third mark can only be the empty cell. Any other marks must be given.
    """
    table, trial = entries.table, replace(how, returns=_presumed_meaning(entries.table))
    others = [mark for mark in marks_in(entries) if mark not in ("X", "O")]
    if how.marks is None and len(others) == 1 and others != ["."]:
        marks, likely = ("X", "O", others[0]), likely_readings(entries, trial)
        if not likely or (marks, how.relative) in [(each.marks, each.relative) for each in likely]:
            how = replace(how, marks=marks)
    nodes = entries.nodes(how)
    total = len(nodes) + table.unreadable
    unreadable = table.unreadable + np.count_nonzero(nodes == UNREADABLE)
    if (nodes >= 0).any() and unreadable <= total / 10:
        return how, nodes
    if not total:
        raise InputError(f"There are no rows in {table.name}.")
    if not unreadable:
        problem = f"No row of {table.name} gives a move for a position of {table.game}"
    elif isinstance(table.keys, GridKeys) and table.unreadable > total / 10:
        raise InputError(
            f"In {table.name}, {_first_unreadable(table, nodes[:0])} is not a board of "
            f"{table.game}, with a mark for each cell; if the table is for another game, name its "
            "--game, or else audit a function that looks it up."
        )
    elif isinstance(table.keys, GridKeys):
        given = quoted(",".join(map(str, how.marks or "XO.")))
        problem = (
            f"In {table.name}, {_first_unreadable(table, nodes)} is not a board of {table.game} "
            f"with the --marks {given}"
        )
    else:
        problem = (
            f"In {table.name}, {_first_unreadable(table, nodes)} is not a position of "
            f"{table.game}, whose first is {quoted(table.game.opening)}"
        )
    better = better_marks(entries, trial)
    raise InputError(f"{problem}; {better}." if better else f"{problem}.")


def _presumed_meaning(table: Table) -> str:
    return "probabilities" if table.holds in ("moves", "probabilities") else "scores"


def _meaning(entries: Entries, nodes: Ints, how: Conventions) -> str:
    """What the numbers for the moves are."""
    table = entries.table
    if table.holds == "numbers" and how.returns:
        return how.returns
    if table.holds == "numbers" and all(
        are_probabilities(np.nan_to_num(listed.numbers)).all()
        for listed in entries.listed(nodes, how)
    ):
        raise InputError(
            f"Every row of {table.name} sums to 1; add --returns probabilities to play by "
            "them, or --returns scores to play the highest."
        )
    return _presumed_meaning(table)


def _checked_play(entries: Entries, listed: Listed, how: Conventions) -> Play:
    play, table = entries.play(listed, how), entries.table
    if how.returns == "probabilities":
        if (unusable := play.outcomes == Outcome.INVALID).any():
            raise InputError(
                "The probabilities for the board in row "
                f"{entries.row_number(listed.entries[unusable.argmax()])} of {table.name} "
                "do not sum to 1, or one is below 0."
            )
    elif not how.unlisted and np.isnan(listed.numbers[:, :-1][listed.block.legal]).any():
        never = entries.play(listed, replace(how, unlisted="never"))
        if (differs := (never.chances != play.chances).any(axis=1)).any():
            what = "boards that moves lead to" if table.holds == "values" else "moves"
            position = listed.block.positions[differs.argmax()]
            raise InputError(
                f"In {position}, {table.name} leaves out {what}; add --unlisted zero if they "
                "count 0, or --unlisted never if they are never chosen."
            )
    return play


def _has_no_mirror_images(entries: Entries, nodes: Ints) -> bool:
    """Whether a table has one board of each class that it lists, and many classes."""
    graph, listed = entries.graph, np.unique(nodes[nodes >= 0])
    if not isinstance(entries.game, LineGame) or not 100 < len(listed) < len(graph) / 2:
        return False
    return len(np.unique(graph.class_of(listed))) == len(listed) > len(graph.classes) / 4


def _note_ignored_rows(record: Recorded, table: Table, nodes: Ints) -> None:
    written = nodes[np.logical_not(table.unwritten) | (nodes >= 0)]
    ignored = {why: int(np.count_nonzero(written == why)) for why in _IGNORED}
    ignored[UNREADABLE] += table.unreadable
    record.ignored_rows, total = sum(ignored.values()), len(written) + table.unreadable
    if record.ignored_rows:
        reasons = "; ".join(f"{_IGNORED[why]}: {n:,}" for why, n in ignored.items() if n)
        record.notes.append(f"{record.ignored_rows:,} of {total:,} rows were ignored ({reasons}).")
    if ignored[UNREADABLE]:
        record.notes.append(f"The key in {_first_unreadable(table, nodes)} is not a board.")


def _first_unreadable(table: Table, nodes: Ints) -> str:
    if (nodes == UNREADABLE).sum() <= table.unreadable or not isinstance(table.keys, GridKeys):
        return f"row {table.first_unreadable[0]} ({quoted(table.first_unreadable[1])})"
    row = int((nodes == UNREADABLE).argmax())
    return f"row {table.row_numbers[row]} ({quoted(table.keys.text(table.boards[row]))})"
