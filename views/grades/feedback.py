"""What a student is told about their agent. It names no flag: those are the teacher's."""

import re

from perfectplay.analysis.audits.audit import Audit
from perfectplay.analysis.audits.mistakes import Mistake
from perfectplay.analysis.audits.notes import reading_note
from perfectplay.analysis.audits.seats import SeatAudit
from perfectplay.analysis.diagnosis import Diagnosis
from perfectplay.analysis.grading.audits import Assignment
from perfectplay.solver.games.base import SEATS
from perfectplay.solver.games.lines import LineGame
from perfectplay.solver.minimax import value_for
from perfectplay.views.wording import describe_chance, describe_ending

# By the kind of a diagnosis; its own advice is for whoever runs the audit.
_ADVICE = {
    "returns-value": "Return the move that has the best value, not the value.",
    "off-by-one": "Check from which number your function and your game each count.",
    "transposed": "Give the row first, then the column.",
    "unmasked": "Choose only among the legal moves.",
    "ignores-board": "Let your choice depend on where the marks are.",
    "wrong-side": "Check whose turn your code takes it to be, and the sign of your scores.",
    "one-seat": "Check what your code does when it has the other mark.",
    "changes-board": "Undo each move that you try, or work on a copy.",
}
_CLAUSE_END = re.compile(r"(; |(?<=[.?]) (?=[A-Z]))")
_FOR_THE_TEACHER = re.compile(r"--[a-z]|\baudit\b|\bname (one|the|its)\b|do you mean|file\.py")


def feedback_on(audit: Audit, assignment: Assignment) -> str:
    """All that follows the verdict."""
    said = [tell_departure(audit, assignment)]
    said += [f"{'Likely bug: ' * each.is_bug}{explain(each)}" for each in audit.diagnoses]
    games = [_game(audit, name, seat) for name, seat in audit.seats.items()]
    mistakes = [_mistake(audit, mistake) for mistake in audit.mistakes(1)]
    said += [*games, *mistakes, _numbering(audit) if any(games) or mistakes else ""]
    said += [_forced_loss(audit, seat) for seat in seats_lost_by_force(audit)]
    said += [for_student(note) for note in audit.notes if note != reading_note(audit.policy)]
    return " ".join(filter(None, said))


def feedback_on_error(error: str) -> str:
    return f"Your work could not be tested. {for_student(error)}"


def explain(diagnosis: Diagnosis) -> str:
    """Its evidence, and what the student can do about it."""
    evidence = for_student(diagnosis.message.partition("; ")[0])
    return f"{evidence} {_ADVICE.get(diagnosis.kind, '')}".rstrip()


def tell_departure(audit: Audit, assignment: Assignment) -> str:
    departure = describe_departure(audit, assignment)
    return departure and f"Your file departs from what you were asked for. {departure}"


def describe_departure(audit: Audit, assignment: Assignment) -> str:
    """How a file differs from the interface that the teacher stated, if any was."""
    said, departure = [], audit.findings.departure
    if not assignment.states_interface:
        return ""
    if departure and departure.counts_from is not None:
        said.append(
            f"Its moves count from {departure.counts_from}, not from {1 - departure.counts_from}."
        )
    elif departure and departure.function:
        said.append(f"Its player is {departure.function}, not {assignment.function}.")
    elif departure:
        call = departure.trouble.rpartition("so it gets no score: ")[2]
        said.append(f"It does not work when called as asked: {for_student(call)}")
    if len(audit.seats) < len(assignment.seats):
        said.append(f"It plays only as {''.join(audit.seats)}.")
    return " ".join(said)


def seats_lost_by_force(audit: Audit) -> list[str]:
    return [name for name in audit.seats if value_for(audit.policy.graph, SEATS.index(name)) < 0]


def for_student(message: str) -> str:
    """The first paragraph of a message, without the clauses that advise whoever runs the audit."""
    cause, *rest = _CLAUSE_END.split(message.partition("\n")[0])
    clauses = zip(rest[::2], rest[1::2], strict=True)
    text = cause.replace("--timeout", "time limit")
    for joint, clause in clauses:
        if not _FOR_THE_TEACHER.search(clause):
            text += (". " if joint == " " and not text.endswith(".") else joint) + clause
    return text if text.endswith((".", "?")) else f"{text}."


def _game(audit: Audit, name: str, seat: SeatAudit) -> str:
    if seat.refutation is None:
        return ""
    separator = " " if audit.game.numbered else ", "
    moves = separator.join(map(audit.policy.move_name, seat.refutation)) or "no move"
    ending = describe_ending(audit.game, seat.refutation, audit.policy)
    chance = describe_chance(seat.refutation_probability)
    return f"With your agent as {name}, replay this game: {moves}; {ending}. {chance}".rstrip()


def _mistake(audit: Audit, mistake: Mistake) -> str:
    name = audit.policy.move_name
    played = "gives no legal move" if mistake.move is None else f"plays {name(mistake.move)}"
    played = f"sometimes {played}" if mistake.p_optimal else played
    right = " or ".join(map(name, mistake.optimal_moves))
    return f"In {mistake.position} your agent, as {mistake.seat}, {played}; {right} is right."


def _numbering(audit: Audit) -> str:
    if not isinstance(audit.game, LineGame):
        return ""
    first = int(audit.policy.one_based)
    if audit.game.gravity:
        return f"Here columns count from {first}, and boards are written row by row from the top."
    return f"Here cells count from {first}, row by row from the top."


def _forced_loss(audit: Audit, seat: str) -> str:
    return (
        f"In {audit.game}, {seat} loses to a perfect opponent whatever it does, so such a loss is "
        f"no fault of yours: as {seat}, your agent need only use the chances that it is given."
    )
