"""Write any agent out as a table of boards, moves and probabilities, which reads back as it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from perfectplay.agents.policy import Policy, Status
from perfectplay.agents.resolve import Agent, resolve
from perfectplay.solver.games.base import parse_seats
from perfectplay.solver.games.names import GameLike
from perfectplay.support.errors import InputError
from perfectplay.support.files import PathLike, check_not_input
from perfectplay.support.limits import check_fits
from perfectplay.support.progress import progress
from perfectplay.support.tables import check_table_path, write_table

if TYPE_CHECKING:
    import pandas as pd


def tabulate(
    agent: Agent,
    game: GameLike = None,
    *,
    out: PathLike | None = None,
    seat: str | None = None,
    seed: int = 0,
    **conventions: Any,
) -> pd.DataFrame | None:
    """A row for each move that the agent can make; a failure is the move -1.

    With `out`, the table is streamed to that .csv, .json or .parquet file, and not returned.
    Positions for which the agent has no answer of its own are left out.
    """
    import pandas as pd

    seats = None if seat is None else parse_seats(seat)
    if out is not None:
        check_table_path(out)
        check_not_input(out, [agent])
    policy = resolve(agent, game, seats=seats, seed=seed, **conventions)
    seats = seats or policy.seats
    if policy.sampled and not conventions.get("samples"):
        raise InputError(
            f"{policy.name} chooses at random, and a table of its sampled moves would pass for "
            "exact; to write one all the same, give --samples N."
        )
    if out is not None:
        write_table(out, _frames(policy, seats))
        return None
    size = 100 * len(policy.graph.boards) * policy.game.moves / 4
    check_fits(size, f"A table of {policy.game}", "stream it to a file with `out`")
    return pd.concat(_frames(policy, seats), ignore_index=True)


def _frames(policy: Policy, seats: tuple[int, ...]) -> Iterator[pd.DataFrame]:
    import pandas as pd

    graph = policy.graph.boards
    graph.require_moves(seats)
    game = policy.game
    names = np.array([-1, *(game.actions if game.numbered else map(game.text_of, game.actions))])
    with progress(f"Tabulating {policy.name}", len(graph)) as advance:
        for block in graph.blocks():
            if block.seat in seats:
                answers = policy.ask(block)
                chances = np.column_stack([answers.failure, answers.probabilities])
                chances[answers.status != Status.ANSWERED] = 0
                rows, moves = chances.nonzero()
                columns = {"board": block.positions[rows], "move": names[moves]}
                yield pd.DataFrame(columns | {"probability": chances[rows, moves]})
            advance(len(block))
