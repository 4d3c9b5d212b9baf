"""A refutation told move by move, with what each move does to the value of the game."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from perfectplay.agents.policy import Policy
from perfectplay.analysis.excerpts.boards import Boards
from perfectplay.solver.games.base import SEATS, Game, Move
from perfectplay.support.errors import printable
from perfectplay.views import wording
from perfectplay.views.positions import move_name, move_names

if TYPE_CHECKING:
    from perfectplay.analysis.audits.audit import Audit

_STANDS = ("drawn", "won", "lost")  # by value


class Story(NamedTuple):
    seat: str
    title: str
    moves: list[Move]
    positions: list[str]  # one more than the moves
    ending: str
    summary: str  # the moves, the ending and the chance


def stories(audit: Audit) -> list[Story]:
    """One for each seat in which the agent was refuted."""
    game, found = audit.game, []
    for seat, figures in audit.seats.items():
        if (moves := figures.refutation) is not None:
            positions = game.replay(moves)
            ending = printable(wording.describe_ending(game, moves, audit.policy))
            listed = (" " if game.numbered else ", ").join(
                move_name(audit.policy, move) for move in moves
            )
            chance = wording.describe_chance(figures.refutation_probability)
            summary = f"{listed or 'no move'}; {ending}. {chance}".rstrip()
            title = f"{wording.name_refutation(figures)} as {seat}"
            found.append(Story(seat, title, moves, positions, ending, summary))
    return found


def narrate(audit: Audit, story: Story) -> list[str]:
    """What happens in each of the story's positions."""
    boards = Boards.at(audit.game, story.positions)
    steps = [
        _step(audit.policy, boards[i : i + 1], move, story.seat)
        for i, move in enumerate(story.moves)
    ]
    end = f"The end: {story.ending.removeprefix('then ')}."
    return [
        *steps,
        f"{end} Optimal: {optimal_names(audit.policy, boards[-1:])}." if boards.due[-1] else end,
    ]


def _step(policy: Policy, board: Boards, move: Move, seat: str) -> str:
    moves, name = board.moves, move_name(policy, move)
    (played,) = (moves.columns == board.game.column_of(move)).nonzero()[0]
    before, after = int(board.values[0]), int(moves.values[played])
    if SEATS[board.seats[0]] != seat:
        if before == after:
            return f"Its opponent plays {name}: the position stays {_STANDS[-after]} for the agent."
        return (
            f"Its opponent plays {name}, and throws the {'win' if before else 'draw'} away: the "
            f"position is now {_STANDS[-after]} for the agent."
        )
    if before < 0:
        return f"The agent plays {name}. The position is lost, whatever it plays."
    if before == after:
        return f"The agent plays {name}, which is optimal: the position stays {_STANDS[before]}."
    return (
        f"The agent plays {name}, a mistake "
        f"({wording.describe_value(after, int(moves.distances[played]))}): the position was "
        f"{_STANDS[before]}, and is now {_STANDS[after]}. Optimal: {optimal_names(policy, board)}."
    )


def optimal_names(namer: Game | Policy, board: Boards) -> str:
    columns = board.moves.columns[board.moves.optimal]
    return move_names(namer, (board.game.actions[column] for column in columns))
