"""A report's folder: its tables, figures, README and page."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from perfectplay.analysis.audits.positions import position_frames
from perfectplay.support.files import (
    PathLike,
    check_not_input,
    check_writable,
    drafted_folder,
    write_text,
)
from perfectplay.support.partner import with_partner
from perfectplay.support.seals import checksum, is_ours
from perfectplay.support.tables import write_table
from perfectplay.views.report.page import report_page
from perfectplay.views.report.templating import render

if TYPE_CHECKING:
    import pandas as pd

    from perfectplay.analysis.audits.report import Report

_ALWAYS = ("README.md", "report.html", "summary.csv", "matchups.csv", "by-ply.png")
_OF_LEARNERS = ("curves.csv", "curves.png", "first-moves.png")
_ROWS_UNASKED = 100_000  # of positions.csv, which then has about 12 MB
_LISTED = re.compile(r"^<!-- Written with ([\w.-]+), checksum (\w+) -->$", re.MULTILINE)


def check_folder(
    folder: PathLike, inputs: Sequence[object], names: Sequence[str] = _ALWAYS
) -> None:
    """Refuse a folder in which files of these `names` would replace an input, or someone's own."""
    listed = _listed(Path(folder))
    for name in names:
        check_not_input(path := Path(folder, name), inputs)
        check_writable(path, lambda file: (file.name, checksum(file)) in listed or is_ours(file))


def write_folder(report: Report, folder: Path, per_position: bool) -> None:
    """The files of an earlier report all make way at once, so that two are never mixed."""
    few_rows = report.summary["positions"].sum() <= _ROWS_UNASKED
    per_position = bool(per_position or few_rows)
    names = _ALWAYS + _OF_LEARNERS * bool(len(report.curves)) + ("positions.csv",) * per_position
    inputs = [getattr(audit.policy, "source", None) for audit in report.audits.values()]
    check_folder(folder, inputs, names)
    with drafted_folder(folder, partial(_outdated, folder, inputs, names)) as drafts:
        # A fork shows no progress, and must not ask a program that is still running.
        in_fork = few_rows and not any(audit.policy.on_demand for audit in report.audits.values())
        positions = partial(write_table, drafts / "positions.csv", _position_frames(report))
        figures = partial(_save_figures, report, drafts)
        with with_partner([positions, figures] if in_fork else [figures]) as finish:
            write_table(drafts / "summary.csv", [report.summary])
            write_table(drafts / "matchups.csv", [report.matchups])
            if len(report.curves):
                write_table(drafts / "curves.csv", [report.curves])
            readme = render("README.md.jinja", report=report, per_position=per_position)
            if per_position and not in_fork:
                positions()
            page = report_page(report)
            finish()
        write_text(drafts / "README.md", f"{readme}\n{_listing(drafts, but='positions.csv')}")
        write_text(drafts / "report.html", f"{page}\n{_listing(drafts)}")


def _save_figures(report: Report, folder: Path) -> None:
    from perfectplay.views.figures import save_figure

    save_figure(report.plot_by_ply(), folder / "by-ply.png")
    if len(report.curves):
        save_figure(report.plot_curves(), folder / "curves.png")
        save_figure(report.plot_first_moves(), folder / "first-moves.png")


def _outdated(folder: Path, inputs: Sequence[object], names: Sequence[str]) -> list[str]:
    """The files of these `names` that exist, and the others that the earlier report wrote."""
    listed = _listed(folder)

    def of_earlier_report(path: Path) -> bool:
        if path.suffix == ".png":
            return "curves.csv" in dict(listed) and is_ours(path)
        return (path.name, checksum(path)) in listed

    there = [
        name for name in (*_ALWAYS, *_OF_LEARNERS, "positions.csv") if (folder / name).is_file()
    ]
    outdated = [name for name in there if name in names or of_earlier_report(folder / name)]
    check_folder(folder, inputs, outdated)
    return outdated


def _listing(folder: Path, but: str = "") -> str:
    """A table has no room for its own checksum, so the README and the page carry it."""
    return "\n".join(
        f"<!-- Written with {table.name}, checksum {checksum(table)} -->"
        for table in sorted(folder.glob("*.csv"))
        if table.name != but
    )


def _listed(folder: Path) -> set[tuple[str, str]]:
    """The name and checksum of each table that an earlier report wrote here."""
    listed: set[tuple[str, str]] = set()
    for name in ("README.md", "report.html"):
        check_writable(path := folder / name)
        with suppress(FileNotFoundError):
            listed.update(_LISTED.findall(path.read_text(encoding="utf-8", errors="replace")))
    return listed


def _position_frames(report: Report) -> Iterator[pd.DataFrame]:
    for name, audit in report.audits.items():
        for frame in position_frames(audit.policy, audit.policy.seats, for_file=True):
            frame.insert(0, "agent", name)
            yield frame
