"""An audit as plain text, for the terminal and for `print`."""

from collections.abc import Iterator
from itertools import zip_longest

from perfectplay.analysis.audits.audit import VERDICTS, Audit
from perfectplay.solver.games.lines import LineGame
from perfectplay.support.errors import printable
from perfectplay.views.columns import panel_lines
from perfectplay.views.positions import move_name, picture_of
from perfectplay.views.report.story import Story, stories
from perfectplay.views.seat_table import seat_table
from perfectplay.views.wording import (
    describe_earliest,
    describe_mistake,
    describe_scope,
    percent,
    verdict_sentence,
)


def audit_text(audit: Audit) -> str:
    heading = [f"{audit.agent} in {audit.game}: {verdict_sentence(audit)}", describe_scope(audit)]
    paragraphs = heading, _remarks(audit), *_adapter(audit), _table(audit), *_faults(audit)
    return "\n\n".join("\n".join(map(printable, lines)) for lines in paragraphs if lines)


def _remarks(audit: Audit) -> list[str]:
    found = [
        f"{'Likely bug' if d.is_bug else 'Note'} ({d.kind}): {d.message}" for d in audit.diagnoses
    ]
    if audit.held_out and (unseen := audit.held_out["unseen"])["classes"]:
        found.append(
            f"In the {unseen['classes']:,} classes that it never saw, its optimality is "
            f"{percent(unseen['optimality'])} and {percent(unseen['value_accuracy'])} of its "
            "values are right."
        )
    return [*found, *(f"Note: {note}" for note in audit.notes)]


def _adapter(audit: Audit) -> Iterator[list[str]]:
    if audit.adapter:
        yield ["It was called through this adapter; to change it, save it and add --adapter FILE:"]
        yield [f"    {line}".rstrip() for line in audit.adapter.strip().splitlines()]


def _table(audit: Audit) -> list[str]:
    # An agent with no fault and no proof has had its one sentence.
    proved = any(getattr(seat, v) is not None for seat in audit.seats.values() for v in VERDICTS)
    shown = ["positions", "optimality", "critical_optimality"]
    shown += ["value_accuracy", "value_mse"] * (audit.value_mse is not None)
    shown += ["faulty", *(count for count in ("failures", "missing") if getattr(audit, count))]
    shown += list(VERDICTS) * proved
    shown += ["worst_case_loss", "vs_random_win", "vs_random_draw", "vs_random_loss"]
    seats = {name: vars(seat) | seat.headline() for name, seat in audit.seats.items()}
    return seat_table(seats, shown)


def _faults(audit: Audit) -> Iterator[list[str]]:
    """Paragraphs: each seat's earliest mistake and refutation, then the most telling mistakes."""
    refutations = {story.seat: story for story in stories(audit)}
    for name, seat in audit.seats.items():
        if seat.earliest_mistake:
            yield [describe_earliest(seat.earliest_mistake, audit)]
        if story := refutations.get(name):
            yield [f"{story.title}: {story.summary}", *_steps(audit, story)]
    if mistakes := audit.mistakes(3):
        yield ["Most telling mistakes:"]
    for mistake in mistakes:
        board = picture_of(audit.game, mistake.position, mistake.move)
        board += map(printable, audit.game.caption(mistake.position, mistake.move))
        width = max(map(len, board))
        rows = zip_longest(board, describe_mistake(mistake, audit), fillvalue="")
        yield [f"  {left.ljust(width)}   {words}".rstrip() for left, words in rows]


def _steps(audit: Audit, story: Story) -> list[str]:
    game, panels = audit.game, []
    for before, move, after in zip(story.positions, story.moves, story.positions[1:], strict=False):
        picture = picture_of(game, before if isinstance(game, LineGame) else after, move)
        picture += map(printable, game.caption(before, move))
        panels.append([f" {game.seat_to_move(before)}: {move_name(audit.policy, move)}", *picture])
    return list(panel_lines(panels)) if panels else []
