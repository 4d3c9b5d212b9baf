"""The pages that a graded class gets."""

import json

from perfectplay.views.report.classroom import write_overview, write_student_page

from .browsing import SCRIPT, position


def test_a_class_has_an_overview_and_a_page_for_each_student(visit, report, tmp_path):
    audit = report.audits["=1+1"]
    results = {"ada/a.py": audit, "ada_a.py": audit, SCRIPT: "It has a <b>syntax error</b>."}
    entries = [write_student_page(tmp_path, name, result) for name, result in results.items()]
    overview = write_overview(tmp_path, report.game, json.loads(json.dumps(entries)))
    assert len(list(tmp_path.glob("*.html"))) == 4
    page = visit(overview, width=375)
    assert "3 submissions: refuted (2), could not be audited (1)." in page.inner_text("header")
    assert "2 of 3 went wrong here" in page.inner_text("#exhibits")
    assert position(page, "#exhibits") == audit.mistakes(1)[0].position
    assert "It has a <b>syntax error</b>." in page.inner_text("#students")
    page.click("#students a >> nth=0")
    page.press(".refutation[data-seat=O]", "End")
    assert page.inner_text(".refutation[data-seat=O] [role=status]") == "The end: X wins."
    assert "Likely bug: " in page.inner_text("main")
    assert "ada_a" not in page.content()
