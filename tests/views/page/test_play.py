"""Games against an agent on the report's page."""

from pathlib import Path

import pytest

import perfectplay as pp

from .browsing import OVERFLOWING, SCRIPT, box_of, chances, page_of, play, position, your_turn

ENDINGS = ("You win.", "A draw.", "The agent wins.")


def test_a_game_is_kept_and_then_reviewed_with_what_was_taken_back(visit, path):
    page = visit(path)
    page.select_option("#play-agent", label="=1+1")
    assert play(page, 8, 7)
    page.select_option("#graph-agent", label="softmax")
    page.select_option("#dossier-agent", label="rules")
    assert not play(page, 3)
    assert (position(page, "#game"), page.inner_text("#status")) == ("OOOX...XX", "The agent wins.")
    assert "played 3 (loss in 2). Optimal: 2 (win in 3), 6 (win in 1)." in page.inner_text(
        "#review"
    )
    assert position(page, "#review .card:last-child") == "OO.....XX"
    page.click("#undo")
    page.check("#hints")
    assert "win in 1" in page.inner_text("#game [data-key=move-6]")
    page.focus("#game [data-key=move-3]")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    assert page.inner_text("#status") == "You win."
    assert "played 3 (loss in 2), and took it back." in page.inner_text("#review")


def test_the_opponent_stays_and_a_turn_shows_who_played_it(visit, path, report):
    page = visit(path)
    page.select_option("#dossier-agent", label="softmax")
    page.select_option("#play-agent", label="softmax")
    page.press("#play-stage", "Home")
    assert chances(page, "#thinking") == [*["8%"] * 4, "33%", *["8%"] * 4]
    play(page, 4)
    page.click(".gallery button >> nth=0")
    assert position(page, "#inspector") == report.mistakes["softmax"][0].position
    assert page.inner_text("#play output").startswith("Noob")
    page.press("#play-stage", "End")
    assert chances(page, "#thinking") == ["13%"] * 8


def test_a_failure_forfeits_and_names_stay_text(visit, path):
    page = visit(path)
    page.select_option("#play-agent", label="crashes")
    page.select_option("#seat", label="O")
    assert not your_turn(page)
    assert page.inner_text("#status") == "The agent failed to move, so you win."
    page.select_option("#dossier-agent", label="crashes")
    assert "<img src=x onerror=alert(1)>" in page.inner_text("#dossier")
    page.click("#agents a[data-agent='2']")
    assert SCRIPT in page.inner_text("#agents")
    assert SCRIPT in page.inner_text("#inspector")
    assert page.locator("script, img").count() == 2  # the data and the page's own
    assert path.stat().st_size < 1_000_000


def test_a_games_own_text_stays_text(visit, tmp_path):
    heaps = Path(__file__).parents[1] / "heaps.py"
    page = visit(page_of(pp.report(["perfect", "random"], heaps), tmp_path), width=375)
    assert page.inner_text("#inspector pre").split()[:4] == ["oooo", "```", "<img", "src=x>"]
    page.select_option("#play-agent", label="perfect")
    x, y, *_ = box_of(page, "#game button:has-text('</pre>two')")
    page.mouse.move(x + 9, y + 9)
    page.mouse.move(x + 20, y + 12, steps=2)
    assert page.inner_text("#game pre").split()[0] == "oo"  # a preview
    page.click("#game button:has-text('</pre>two')")
    assert not your_turn(page)
    assert "Optimal: one <script>alert(1)</script>" in page.inner_text("#review")
    assert page.locator("script, img").count() == 2
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_a_game_that_was_lost_from_the_start_is_called_so(visit, tmp_path):
    page = visit(page_of(pp.report("perfect", "nim:1,1"), tmp_path))
    page.click("#game button >> nth=0")
    assert not your_turn(page)
    assert "lost from the start" in page.inner_text("#review")


def test_turns_need_not_alternate(visit, tmp_path):
    pytest.importorskip("pyspiel")
    report = pp.report("perfect", "openspiel:dots_and_boxes")
    page, game, extra_turns = visit(page_of(report, tmp_path)), report.game, 0
    while your_turn(page):
        before = position(page, "#game")
        move = report.solution.optimal_moves(before)[0]
        assert game.seat_to_move(before) == "X"
        page.click(f"#game [data-key=move-{move}]")
        extra_turns += game.seat_to_move(game.after(before, move)) == "X"
    assert extra_turns > 0
    assert page.inner_text("#status") == "You win."
    assert page.inner_text("#review") == "Every move of yours was optimal."


@pytest.mark.parametrize(("game", "positions"), [("connect4:4x4", None), ("connect4", 20)])
def test_a_large_game_shows_its_most_telling_part(visit, tmp_path, game, positions):
    report = pp.report("rules", game, positions=positions)
    page = visit(page_of(report, tmp_path), width=375)
    assert "the most telling part of" in page.inner_text("#graph-caption")
    assert page.evaluate(OVERFLOWING) == []
    top = page.locator("#map .row").first.bounding_box()
    assert top["x"] >= page.locator("#map").bounding_box()["x"]
    page.press(".refutation[data-seat=X]", "End")
    assert "The end: " in page.inner_text(".refutation[data-seat=X]")
    assert page.evaluate(OVERFLOWING) == []
    outside = page.locator("#inspector .move.outside")
    for _ in range(4):
        page.press("#map", "ArrowDown")
    assert outside.first.evaluate("move => getComputedStyle(move).outlineStyle") == "dashed"
    assert outside.first.get_attribute("aria-disabled") == "true"
    assert report.solution.value(position(page, "#game")) == 1
    assert page.inner_text("#start option:checked").startswith("Endgame 1: ")
    while your_turn(page):
        page.click("#game [aria-disabled=false] >> nth=0")
    assert page.inner_text("#status") in ENDINGS
