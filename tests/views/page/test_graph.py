"""The graph on a page, and the position that is open beside it."""

import json
import random

import perfectplay as pp
from naive import Naive
from perfectplay.views.wording import percent

from .browsing import box_of, chances, first_free, position

NAIVE = Naive()


def view_of(page):
    return [float(number) for number in page.get_attribute("#map", "viewBox").split()]


def test_a_dragged_slider_goes_through_the_stages_in_order(visit, path):
    page = visit(path)
    page.select_option("#graph-agent", label="softmax")
    assert page.inner_text("#graph output").startswith("Guru: 10,000 games")
    page.evaluate("oninput = (event) => stages.push(event.target.valueAsNumber); stages = []")
    for width in (1280, 375):
        page.set_viewport_size({"width": width, "height": 900})
        x, y, across, down = box = box_of(page, "#graph-stage")
        assert across > 200
        page.mouse.move(x + 2, y + down / 2)
        page.mouse.down()
        assert page.inner_text("#graph output").startswith("Noob: 0 games")
        assert box_of(page, "#graph-stage") == box
        page.mouse.move(x + across, y + down / 2, steps=16)
        page.mouse.up()
        assert page.evaluate("stages.splice(0)") == list(range(13))


def test_the_view_of_the_graph_is_kept(visit, path):
    page = visit(path)
    page.select_option("#graph-agent", label="rules")
    page.select_option("#colouring", "agent")
    page.click("#map [data-position='X...O...X']")
    order = page.locator("#map .near, #map .mistake").evaluate_all(
        "paths => paths.map((path) => path.classList[1])"
    )
    assert order[:2] == ["near", "mistake"]  # so the red edge lies on top
    for _ in range(4):
        page.click("#zoom-in")
    left, top, across, down = zoomed = view_of(page)
    ring = [float(page.get_attribute("#map .ring", name)) for name in "xy"]
    assert (left < ring[0] < left + across, top < ring[1] < top + down) == (True, True)
    x, y, *_ = box_of(page, "#map")
    page.mouse.move(x + 700, y + 350)
    page.mouse.down()
    page.mouse.move(x + 20, y + 20, steps=4)
    page.mouse.up()
    panned = view_of(page)
    assert (panned[1] > zoomed[1], position(page, "#inspector")) == (True, "X...O...X")
    page.select_option("#colouring", "value")
    page.select_option("#graph-agent", label="softmax")
    page.press("#graph-stage", "Home")
    assert view_of(page) == panned


def test_a_node_opens_with_values_beside_probabilities(visit, path):
    page = visit(path, width=375, height=600)
    page.select_option("#graph-agent", label="rules")
    assert page.locator("#map .node").count() == 765
    page.evaluate("document.querySelector('#map').scrollIntoView({block: 'end'})")
    page.tap("#map [data-position='X...O...X']")
    board = page.locator("#inspector .board").bounding_box()
    assert 0 <= board["y"] <= 600 - board["height"]
    assert chances(page, "#inspector") == ["17%"] * 6
    values = page.locator("#inspector .value").all_inner_texts()
    assert values == ["✓ draw", "loss in 4", "✓ draw", "✓ draw", "loss in 4", "✓ draw"]
    page.press("#map", "ArrowDown")
    assert position(page, "#inspector").count(".") == 5


def test_the_page_agrees_with_python(visit, path, report):
    page = visit(path)
    page.select_option("#colouring", "agent")
    for name in ("rules", "=1+1"):
        audit, board = report.audits[name], NAIVE.start
        page.select_option("#graph-agent", label=name)
        faulty = audit.positions[audit.positions["p_optimal"] < 1]
        reachable = faulty[faulty["reachable"]]["canonical"].nunique()
        legend = page.inner_text("#map-legend")
        assert f"faulty and reachable ({reachable})" in legend
        assert f"faulty, out of reach ({faulty['canonical'].nunique() - reachable})" in legend
        page.click("#map [data-node='0']")
        for move in (5, 7, 0, 2, 6):
            page.click(f"#inspector [data-key=move-{move}]")
            board = NAIVE.children(board)[move]
            expected = audit.policy.move_probabilities(board).values()
            assert chances(page, "#inspector") == [percent(p, 0) for p in expected]


def test_a_likelier_mistake_is_darker(visit, path, report):
    page = visit(path)
    page.select_option("#colouring", "agent")
    page.select_option("#graph-agent", label="softmax")
    rows = report.audits["softmax"].positions.set_index("position")
    greens = page.locator("#map .node").evaluate_all(
        "nodes => nodes.map((node) => [node.dataset.position, node.style.fill.split(',')[1]])"
    )
    shades = sorted(
        (1 - rows.at[board, "p_optimal"], -int(green))
        for board, green in greens
        if board in rows.index and rows.at[board, "critical"]
    )
    darkness = [shade for _, shade in shades]
    assert (darkness, len(set(darkness))) == (sorted(darkness), 3)


def test_an_exported_page_admits_sampling_and_gaps(visit, tmp_path):
    def anywhere(board):
        return random.choice([cell for cell, mark in enumerate(board) if mark == "."])

    pp.export(tmp_path / "sampled.html", "mnk:3x2:2", agent=anywhere, samples=8)
    page = visit(tmp_path / "sampled.html")
    assert [text[0] for text in chances(page, "#inspector")] == ["~"] * 6
    assert "estimates" in page.inner_text("#graph-caption")
    pp.export(tmp_path / "part.html", agent=first_free, positions="reachable", root="XO.XO....")
    page = visit(tmp_path / "part.html")
    assert "not asked on every board" in page.inner_text("#map-legend")
    assert "was not asked about this board" in page.inner_text("#inspector")
    assert chances(page, "#inspector") == []
    pp.export(tmp_path / "plain.html", depth=2, unreduced=True)
    assert visit(tmp_path / "plain.html").locator("#map .node").count() == 82


def test_a_tree_is_followed_along_its_own_branches(visit, tmp_path):
    choice = {"root": "XOX.O..X.", "tree": True, "alpha_beta": True}
    for name in ("tree.html", "tree.json"):
        pp.export(tmp_path / name, **choice)
    nodes = json.loads((tmp_path / "tree.json").read_text())["nodes"]
    page = visit(tmp_path / "tree.html")
    assert page.locator("#map .node").count() == len(nodes)
    assert page.locator("#map .row").all_text_contents()[:2] == ["MIN", "MAX"]
    values = [
        text.replace("\N{MINUS SIGN}", "-")
        for text in page.locator("#map .value").all_text_contents()
    ]
    for_x = [n["value"] * (1 if n["seat"] == "X" else -1) for n in nodes if not n["cut"]]
    assert list(map(int, values)) == for_x
    assert f"cut by alpha-beta ({len(nodes) - len(for_x)})" in page.inner_text("#map-legend")
    assert page.get_attribute("#map .best", "d").count("M") == sum(n["best"] for n in nodes) - 1
    places = []
    for moves in ((3, 5, 6), (6, 5, 3)):  # two ways to one position
        page.click("#map [data-node='0']")
        for move in moves:
            page.click(f"#inspector [data-key=move-{move}]")
        assert position(page, "#inspector") == "XOXOOXOX."
        places.append(float(page.get_attribute("#map .ring", "x")))
    assert places[0] < places[1]
