"""Pages for a class: one for each student to be handed back, and an overview for the teacher."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict
from urllib.parse import quote

from perfectplay.agents.policy import Policy
from perfectplay.agents.resolve import resolve
from perfectplay.analysis.excerpts.boards import Boards
from perfectplay.solver.games.base import SEATS, Game
from perfectplay.support.errors import printable
from perfectplay.support.files import PathLike, write_text
from perfectplay.views import wording
from perfectplay.views.grades.feedback import explain, for_student
from perfectplay.views.report.atlas import Atlas
from perfectplay.views.report.comparison import forced_loss, remarks
from perfectplay.views.report.dossier import dossier, refuted_positions
from perfectplay.views.report.story import optimal_names
from perfectplay.views.report.templating import render

if TYPE_CHECKING:
    from perfectplay.analysis.audits.audit import Audit

OVERVIEW = "index.html"
_SHOWN = 6  # mistakes on a page
_COUNTED = 30  # of each student's most telling mistakes, for the overview


class Entry(TypedDict):
    """What the overview needs of one student, as plain data."""

    name: str
    page: str
    error: str | None
    verdict: str
    optimal: bool | None
    sound: bool | None
    optimality: str
    bugs: dict[str, str]  # by kind
    motifs: list[str]
    mistakes: list[str]  # positions that a game can reach


def page_name(name: str) -> str:
    """A file's name that is safe on every system, and that no other student's name gives."""
    digest = hashlib.sha256(name.encode(errors="backslashreplace")).hexdigest()[:8]
    words = "-".join(re.findall(r"\w+", name.removesuffix(".py")))[:50]
    return f"{words}-{digest}.html".lstrip("-")


def write_student_page(
    folder: PathLike, name: str, result: Audit | str, *, feedback: str = ""
) -> Entry:
    """`result` is an audit, or why there is none. The page says nothing of anyone else."""
    entry = _entry(name, result)
    values: dict[str, Any] = {"audit": None, "data": None}
    if not isinstance(result, str):
        mistakes = result.mistakes(_COUNTED)
        entry["mistakes"] = [
            mistake.position for mistake in mistakes if mistake.reachable is not False
        ]
        shown = [*refuted_positions(result), *(m.position for m in mistakes[:_SHOWN])]
        atlas = Atlas(Boards.at(result.game, [result.game.opening, *shown]))
        seats = tuple(map(SEATS.index, result.seats))
        agent = dossier(result, mistakes[:_SHOWN], atlas)
        agent["stages"] = [atlas.add_policy(result.policy, seats)]
        value = int(Boards.at(result.game, [result.game.opening]).values_for_x[0])
        notes = [*map(for_student, remarks(result)), forced_loss(value)]
        del agent["bugs"], agent["remarks"]  # the page has them in a student's words
        values = {"audit": result, "notes": notes, "data": atlas.packed() | {"agents": [agent]}}
    page = render("student.html.jinja", entry=entry, feedback=feedback, **values)
    write_text(Path(folder, entry["page"]), page)
    return entry


def write_overview(
    folder: PathLike, game: Game, entries: Iterable[Entry], *, one_based: bool = False
) -> Path:
    """Every student's verdict, with a link to their page, and the class's commonest mistakes."""
    students = list(entries)
    namer = resolve("perfect", game, one_based=one_based)
    common = _commonest_mistakes(namer, students)
    atlas = Atlas(Boards.at(game, [game.opening, *common]))
    exhibits = [
        {"board": board, "lines": lines}
        for board, lines in zip(atlas.index(list(common)), common.values(), strict=True)
    ]
    page = render(
        "class.html.jinja",
        game=game,
        students=students,
        link=quote,
        standings=Counter(map(_standing, students)).most_common(),
        bugs=Counter(kind for entry in students for kind in entry["bugs"]).most_common(),
        motifs=Counter(motif for entry in students for motif in entry["motifs"]).most_common(),
        counted=_COUNTED,
        data=atlas.packed() | {"exhibits": exhibits, "oneBased": namer.one_based},
    )
    write_text(path := Path(folder, OVERVIEW), page)
    return path


def _entry(name: str, result: Audit | str) -> Entry:
    audit = None if isinstance(result, str) else result
    counts = audit.by_motif["faulty"].to_dict() if audit else {}
    bugs = [diagnosis for diagnosis in audit.diagnoses if diagnosis.is_bug] if audit else []
    return Entry(
        name=printable(name),
        page=page_name(name),
        error=printable(for_student(result)) if isinstance(result, str) else None,
        verdict=wording.verdict_sentence(audit) if audit else "",
        optimal=audit.optimal if audit else None,
        sound=audit.sound if audit else None,
        optimality=wording.about(audit) + wording.percent(audit.optimality) if audit else "-",
        bugs={bug.kind: explain(bug) for bug in bugs},
        motifs=[str(motif) for motif, count in counts.items() if count],
        mistakes=[],
    )


def _standing(entry: Entry) -> str:
    if entry["error"] is not None:
        return "could not be audited"
    by_soundness = {True: "sound, but not shown optimal", False: "refuted", None: "unproved"}
    return "optimal" if entry["optimal"] else by_soundness[entry["sound"]]


def _commonest_mistakes(namer: Policy, students: list[Entry]) -> dict[str, list[str]]:
    """A position of each class in which the most students go wrong, with its caption."""
    game = namer.game
    examples: dict[int, str] = {}
    counts: Counter[int] = Counter()
    for entry in filter(lambda entry: entry["mistakes"], students):
        classes = Boards.at(game, entry["mistakes"]).classes.tolist()
        examples = dict(zip(classes, entry["mistakes"], strict=True)) | examples
        counts.update(dict.fromkeys(classes, 1))
    found = {}
    for key, count in counts.most_common(_SHOWN):
        board = Boards.at(game, [examples[key]])
        seat = game.seat_to_move(examples[key])
        found[examples[key]] = [
            f"{count:,} of {len(students):,} went wrong here, as {seat}.",
            f"Optimal: {optimal_names(namer, board)}.",
        ]
    return found
