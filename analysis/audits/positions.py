"""The per-position table: one row for each real board on which the agent was judged."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from perfectplay.agents.policy import Policy, Status
from perfectplay.analysis.audits.moves import move_column, move_sets
from perfectplay.analysis.passes.judging import FAILURE, MISTAKES, MOTIFS
from perfectplay.analysis.passes.sampling import judged_blocks
from perfectplay.analysis.passes.survey import Surveyed
from perfectplay.solver.games.base import SEATS
from perfectplay.solver.graphs.base import Block
from perfectplay.solver.minimax import optimal_moves, oracle_of, values_of
from perfectplay.support.arrays import Array, Ints

if TYPE_CHECKING:
    import pandas as pd

_ROWS = 50_000  # or a little more, to a piece


def position_columns(policy: Policy, surveyed: Surveyed, rows: Ints) -> dict[str, Array]:
    """The table's columns for some rows of a surveyed block, still as numbers where they can be.

    A move is a column or -1, `optimal_moves` is [row, column], and `motif` indexes MOTIFS.
    """
    block, graph = surveyed.block[rows], surveyed.block.graph
    judged, probabilities = surveyed.judged[rows], surveyed.answers.probabilities[rows]
    failure = surveyed.answers.failure[rows]
    estimates = policy.ask_values(block)
    return {
        "position": block.positions,
        "canonical": graph.class_of(block.nodes),
        "ply": np.full(len(block), block.ply),
        "seat": np.full(len(block), block.seat),
        "value": values_of(graph, block.nodes),
        "distance": oracle_of(graph).distances(block.nodes),
        "optimal_moves": optimal_moves(block),
        "move": np.where(failure > probabilities.max(axis=1), -1, probabilities.argmax(axis=1)),
        **{name: judged[name] for name in ("p_optimal", "p_slow", "regret", "critical")},
        "reachable": surveyed.reachable[rows],
        "p_reach": surveyed.p_reach[rows] / graph.sizes[block.nodes],
        "exact": np.full(len(block), policy.exact),
        "missing": surveyed.answers.status[rows] == Status.MISSING,
        "wrong_move": judged["wrong_move"],
        "mistake": _mistakes(policy, block, judged["mistake"]),
        "motif": judged["motif"],
        **({} if estimates is None else {"predicted_value": estimates}),
    }


def position_frames(
    policy: Policy, seats: tuple[int, ...], *, for_file: bool = False
) -> Iterator[pd.DataFrame]:
    """The table in pieces, so that it never has to fit in memory.

    `for_file` gives moves as text, such as "0 4", which is far quicker than lists.
    """
    pieces: list[dict[str, Array]] = []
    for surveyed in judged_blocks(policy, policy.graph.boards, seats):
        if sum(len(piece["ply"]) for piece in pieces) >= _ROWS:
            yield _frame(policy, pieces, for_file)
            pieces = []
        pieces.append(position_columns(policy, surveyed, surveyed.boards.nonzero()[0]))
    yield _frame(policy, pieces, for_file)


def _frame(policy: Policy, pieces: list[dict[str, Array]], for_file: bool) -> pd.DataFrame:
    import pandas as pd

    string: Any = pd.Index([""]).dtype  # `str` from pandas 3 on, and `object` before

    def text(codes: Array, words: Callable[[Array], Iterable[str]]) -> Any:
        places, distinct = pd.factorize(codes)
        return pd.array(list(words(distinct)), dtype=string).take(places, allow_fill=True)

    columns: dict[str, Any] = {
        name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]
    }
    columns["canonical"] = text(
        columns["canonical"], lambda nodes: policy.graph.classes.positions(nodes).tolist()
    )
    columns["seat"] = text(columns["seat"], np.array(SEATS).take)
    columns["mistake"] = text(columns["mistake"], list)
    columns["motif"] = pd.array(MOTIFS, dtype=string).take(columns["motif"], allow_fill=True)
    columns["optimal_moves"] = move_sets(policy.game, columns["optimal_moves"], as_text=for_file)
    if policy.on_demand:
        columns["reachable"] = pd.array([None] * len(columns["ply"]), dtype="boolean")
    for name in ("move", "wrong_move"):
        columns[name] = move_column(policy.game, columns[name], as_text=for_file)
    return pd.DataFrame(columns, copy=False)


def _mistakes(policy: Policy, block: Block, codes: Ints) -> Array:
    names: Array = np.array([*MISTAKES, None, None])[codes]
    if (failed := codes == FAILURE).any():
        failing = block[failed]
        if policy.graph.reduced != block.graph.reduced:
            failing = failing.located_in(policy.graph)[0]
        names[failed] = policy.failure_kinds(failing)
    return names
