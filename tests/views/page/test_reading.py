"""The report's tables, curves and refutations."""

import random

import perfectplay as pp
from naive import Naive
from perfectplay.views.wording import percent

from .browsing import OVERFLOWING, box_of, page_of, position

NAIVE = Naive()
A4 = 703  # pixels between the margins
# The words in the agents' names that are on two lines, though short enough for one.
BROKEN_WORDS = """() => [...document.querySelectorAll("th a, th .name")]
  .flatMap((name) => [...name.childNodes]).filter((part) => {
    const range = new Range();
    range.selectNode(part);
    return part instanceof Text && part.length < 16 && range.getClientRects().length > 1;
  }).map((part) => part.data)"""


def always_centre(board):
    return 4


def test_a_checkpoint_gives_its_figures(visit, path, report):
    page, rows = visit(path), report.curves.query("agent == 'q' and games > 0")
    nearly, first = rows.query("faulty > 0").iloc[-1], rows.query("faulty == 0").iloc[0]
    page.click("#curves-legend button:has-text('optimal from')")
    assert f"q is optimal from {first.games:,} games." in page.inner_text("#checkpoints")
    assert "log scale" in page.text_content("#curves")
    box_of(page, "#curves svg")
    spots = page.locator("#curves .curve:not(.faded) polyline").first.evaluate(
        """line => [...line.points].map((point) => point.matrixTransform(line.getScreenCTM()))
        .map(({x, y}) => [x, y])"""
    )
    spots = dict(zip(rows["games"], spots, strict=True))
    assert spots[nearly.games][1] - spots[first.games][1] > 20
    for point, row in ((page.mouse.move, nearly), (page.touchscreen.tap, first)):
        point(*spots[row.games])
        words = f"q after {row.games:,} games: {percent(row.optimality)}, with {row.faulty} faulty"
        assert words in page.inner_text(".readout >> nth=0")


def test_a_match_has_all_three_results(visit, path):
    cell = visit(path).locator(".odds tbody tr:nth-child(2) td").first
    assert cell.inner_text().split() == ["95.6%", "4.1%", "0.2%"]
    assert cell.get_attribute("title").endswith("random: 95.6% wins, 4.1% draws, 0.2% losses")
    colours = "spans => spans.map((span) => getComputedStyle(span).color)"
    assert len(set(cell.locator("span").evaluate_all(colours))) == 3


def test_every_share_of_an_estimated_match_is_marked(visit, tmp_path):
    def anywhere(board):
        return random.choice([cell for cell, mark in enumerate(board) if mark == "."])

    page = visit(page_of(pp.report(anywhere, "mnk:3x2:2", samples=8), tmp_path))
    assert page.inner_text(".odds td").count("~") == 3


def test_an_agent_with_values_has_their_figures(visit, tmp_path):
    drawish = pp.agent(lambda board: 0.25, "mnk:3x2:2", returns="value", name="drawish")
    report = pp.report(["rules", drawish], "mnk:3x2:2")
    page, audit = visit(page_of(report, tmp_path)), report.audits["drawish"]
    accuracy = percent(audit.value_accuracy)
    assert page.inner_text(".values tbody").split() == [
        "drawish",
        accuracy,
        f"{audit.value_mse:.4f}",
    ]
    page.select_option("#dossier-agent", label="drawish")
    assert f"Its value is right in {accuracy} of positions" in page.inner_text("#dossier")


def test_the_heat_table_has_a_key_and_a_critical_view(visit, path, report):
    page, cell = visit(path), "#where table:visible tbody tr:first-child td >> nth=4"
    by_ply = report.audits["random"].by_ply
    assert page.inner_text(cell) == percent(by_ply["optimality"][4], 1)
    page.check("#critical")
    assert page.inner_text(cell) == percent(by_ply["critical_optimality"][4], 1)
    assert "The more orange, the more mistakes" in page.inner_text("#where")


def test_nothing_is_cut_at_any_width_or_on_paper(visit, path, tmp_path):
    names = ["lookahead:2"]
    names += [f"class/student_{i}/tic_tac_toe.py:choose_move" for i in range(2)]
    crowd = dict.fromkeys([*names, *(f"agent{i}" for i in range(12))], "random")
    for file in (path, page_of(pp.report(crowd, "mnk:3x2:2"), tmp_path)):
        page = visit(file, width=360)
        for width, media in ((360, "screen"), (768, "screen"), (1024, "screen"), (A4, "print")):
            page.set_viewport_size({"width": width, "height": 900})
            page.emulate_media(media=media)
            assert page.evaluate(OVERFLOWING) == []
            assert page.evaluate("document.documentElement.scrollWidth") == width
            assert page.locator(".agents td.words").first.is_visible()
            assert page.evaluate(BROKEN_WORDS) == []
    heights = "names => names.map((name) => name.offsetHeight)"
    short, long, _, plain, *_ = page.locator(".agents tbody a > *").evaluate_all(heights)
    assert short == plain < long
    assert page.locator(".odds td:visible").count() == 15 * 15
    assert page.locator(".story li:visible").count() > 2  # on paper, every step of a refutation


def test_a_likely_bug_comes_first_and_a_failure_is_named(visit, tmp_path):
    report = pp.report(["rules", always_centre])
    page, (bug, *_) = visit(page_of(report, tmp_path)), report.audits["always_centre"].diagnoses
    assert f"Likely bug: {bug.message}" in page.inner_text(".agents tbody tr:nth-child(2)")
    assert page.inner_text("#dossier").startswith(f"Likely bug: {bug.message}")
    page.press(".refutation[data-seat=O]", "End")
    assert "O plays 4, a taken cell" in page.inner_text(".refutation[data-seat=O] [role=status]")
    assert "with seed" not in page.inner_text("header")


def test_a_refutation_is_told_step_by_step(visit, path, report):
    page, card = visit(path), ".refutation[data-seat=X]"
    page.select_option("#dossier-agent", label="rules")
    assert "is the chance that the agent plays it" in page.inner_text("#refutations")
    board, told = NAIVE.start, set()
    for move in report.audits["rules"].seats["X"].refutation:
        own, optimal = NAIVE.mover(board) == "X", NAIVE.optimal_moves(board)
        expected = {
            "a mistake": own and move not in optimal,
            f"Optimal: {', '.join(map(str, optimal))}.": own and move not in optimal,
            "stays drawn for the agent": not own and move in optimal and not NAIVE.solve(board)[0],
            " away: ": not own and move not in optimal,
            "The position is lost": own and NAIVE.solve(board)[0] < 0,
        }
        words = page.inner_text(f"{card} [role=status]")
        assert {part: part in words for part in expected} == expected
        told |= {part for part in expected if expected[part]}
        page.press(card, "ArrowRight")
        board = NAIVE.children(board)[move]
        assert position(page, card) == board
    assert {"a mistake", " away: ", "The position is lost"} <= told
    assert page.inner_text(f"{card} [role=status]") == "The end: O wins."
    page.click(f"{card} [data-key=previous]")
    page.keyboard.press("ArrowLeft")
    assert position(page, card).count(".") == board.count(".") + 2


def test_a_reload_keeps_the_agent_and_a_dark_setting_is_followed(visit, path):
    page = visit(path)
    page.select_option("#dossier-agent", label="softmax")
    page.reload()
    page.wait_for_selector("body[data-ready]")
    assert page.inner_text("#graph-agent option:checked") == "softmax"
    lightness = "+getComputedStyle(document.documentElement).backgroundColor.match(/\\d+/)"
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(lightness) < 40
    page.emulate_media(media="print")
    assert page.evaluate(lightness) == 255
