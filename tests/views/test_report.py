import random
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import perfectplay as pp
from naive import Naive
from perfectplay.agents.adapters.reading import game_of
from perfectplay.views.report.atlas import CERTAIN, quantised
from perfectplay.views.report.curves import chart, optimal_from
from perfectplay.views.report.notebook import audit_html
from perfectplay.views.report.openings import first_move_shares

SCRIPT = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def report():
    return pp.report({"random": "random", SCRIPT: "rules", "=1+1": "perfect", "$x^$|": "softmax"})


@pytest.fixture(scope="module")
def folder(report, tmp_path_factory):
    return report.write(tmp_path_factory.mktemp("report"))


def text_of(html):
    """Parsing it also shows that no name became an element."""
    root = ElementTree.fromstring(f"<div>{html.replace('<br>', ' ')}</div>")
    assert root.find(".//script") is None
    return " ".join(root.itertext())


def test_the_summary_has_the_known_figures(folder):
    summary = pd.read_csv(folder / "summary.csv", index_col="agent")
    assert list(summary.index) == ["random", SCRIPT, "'=1+1", "$x^$|"]
    assert list(summary["optimality"][:3]) == pytest.approx([0.579650, 0.950389, 1], abs=1e-6)
    assert list(summary["faulty"][:3]) == [3191, 275, 0]
    assert list(summary["worst_case_loss_o"][:3]) == pytest.approx([191 / 192, 5 / 6, 0])
    assert list(summary["unbeatable"]) == [False, False, True, False]


def test_the_matchups_have_the_known_odds(folder):
    odds = pd.read_csv(folder / "matchups.csv", index_col=["x", "o"]).drop(columns="exact")
    assert len(odds) == 16
    assert list(odds.loc[SCRIPT, "random"]) == pytest.approx([241 / 252, 13 / 315, 1 / 420])
    assert list(odds.loc["random", "'=1+1"]) == pytest.approx([0, 757 / 3402, 2645 / 3402])


def test_positions_has_every_board_for_every_agent(report, folder):
    rows, naive = pd.read_csv(folder / "positions.csv"), Naive()
    assert list(rows.columns) == list(report.positions.columns)
    assert list(rows["agent"].value_counts()) == [4520] * 4
    rules = rows[rows["agent"] == SCRIPT].set_index("position")
    assert rules["optimal_moves"].to_dict() == {
        board: " ".join(map(str, naive.optimal_moves(board))) for board in naive.open_boards()
    }
    assert rules["p_optimal"].mean() == pytest.approx(0.950389, abs=1e-6)
    assert not rows["agent"].str.startswith("=").any()


def test_the_readme_gives_verdicts_and_keeps_names_as_text(folder):
    readme = (folder / "README.md").read_text()
    assert "<script>" not in readme
    assert "| &lt;script&gt;alert(1)&lt;/script&gt; | - | 95.04% | 275 | no | no |" in readme
    assert "### \\$x^\\$\\|" in readme
    assert "Optimal: it never gives up value" in readme
    for picture in ("by-ply.png", "curves.png", "first-moves.png"):
        assert f"]({picture})" in readme
        assert (folder / picture).read_bytes().startswith(b"\x89PNG")


def test_plots_are_figures_of_the_reports_numbers(report):
    curves = report.plot_curves()
    games, heights = curves.axes[0].lines[0].get_data()
    assert list(games) == list(report.curves["games"][1:])
    assert list(np.argsort(heights)) == list(np.argsort(report.curves["optimality"][1:]))
    assert "33.3%" in [text.get_text() for text in report.plot_by_ply().axes[0].texts]
    assert isinstance(report.plot_first_moves(), Figure)
    assert curves._repr_png_().startswith(b"\x89PNG")
    untrained = first_move_shares(report.curves, report.game).iloc[0].to_dict()
    assert untrained == pytest.approx({"corner": 1 / 3, "side": 1 / 3, "centre": 1 / 3})
    with pytest.raises(pp.InputError, match="checkpoints"):
        pp.report("rules").plot_curves()


@pytest.mark.parametrize("name", ["README.md", "report.html"])
def test_someones_own_file_is_not_replaced(cli, tmp_path, name):
    (tmp_path / name).write_text("mine")
    assert cli("report", "rules", "--out", ".").refused("other than what perfectplay wrote")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_new_report_removes_only_what_the_earlier_one_wrote(report, tmp_path):
    report.write(tmp_path)
    rules = pp.report("rules", "mnk:3x2:2")
    rules.write(tmp_path)
    assert not list(tmp_path.glob("curves.*"))
    (tmp_path / "curves.csv").write_text("mine")
    rules.write(tmp_path)
    assert (tmp_path / "curves.csv").read_text() == "mine"


def test_a_sampled_agent_is_never_shown_as_exact(tmp_path):
    def anywhere(board):
        return random.choice([cell for cell, mark in enumerate(board) if mark == "."])

    report = pp.report([anywhere], "mnk:3x2:2", samples=8)
    readme = (report.write(tmp_path) / "README.md").read_text()
    assert "| anywhere | - | \\~" in readme
    assert "(an estimate)" in readme
    assert "leads it here" not in readme
    assert "(an estimate)" in text_of(audit_html(report.audits["anywhere"]))
    cells = [text.get_text() for text in report.plot_by_ply().axes[0].texts]
    assert {cell[0] for cell in cells if "%" in cell} == {"~"}


def test_quantising_keeps_what_is_possible_and_what_is_certain():
    rows = np.array([[1, 1e-300, 0], [0, 1, 0], [0.25, 0.75, 0]])
    assert quantised(rows).tolist() == [[CERTAIN - 1, 1, 0], [0, CERTAIN, 0], [2500, 7500, 0]]


def test_results_draw_themselves_in_a_notebook(report):
    assert "5,478 positions in 765 classes" in text_of(pp.solve()._repr_html_())
    assert text_of(pp.solve("misere")._repr_html_()).count("loss") == 8
    assert SCRIPT in text_of(report._repr_html_())
    rules = pp.agent("rules")
    rules.name = SCRIPT
    audit = pp.audit(rules)
    shown = text_of(audit_html(audit))
    assert f"{SCRIPT} in tictactoe" in shown
    assert "83.33%" in shown
    assert shown.count("X plays") >= len(audit.seats["X"].refutation) / 2


def test_a_report_goes_on_past_a_broken_file(cli, tmp_path):
    (tmp_path / "good.py").write_text("def move(board):\n    return board.index('.')\n")
    (tmp_path / "broken.py").write_text("def move(board:\n")
    finished = cli("report", "broken.py:move", "good.py:move", "rules", "--out", "out", "--json")
    assert finished.status == 0
    assert [agent["agent"] for agent in finished.json["agents"]] == ["move", "rules"]
    assert list(finished.json["errors"]) == ["broken.py:move"]
    assert "Left out broken.py:move: " in finished.err
    assert "**broken.py:move** was left out" in (tmp_path / "out/README.md").read_text()
    assert "<b>Left out:</b>" in (tmp_path / "out/report.html").read_text()
    assert cli("report", "broken.py:move").refused("broken.py")
    assert cli("report", "rules", "godo.py:move").refused("no file godo.py")


def test_an_agent_of_one_seat_is_reported_in_it(tmp_path):
    as_o = pp.agent(lambda board: board.index("."), seat="O", name="second")
    report = pp.report([as_o, "rules"])
    assert list(report.audits["second"].seats) == ["O"]
    assert report.matchups[["x", "o"]].to_numpy().tolist() == [["rules", "second"], ["rules"] * 2]
    report.write(tmp_path)
    assert "| no | no | - | 100% |" in (tmp_path / "README.md").read_text()
    assert pd.read_csv(tmp_path / "positions.csv")["agent"].value_counts()["second"] == 2097
    assert "## Matches" not in (pp.report(as_o).write(tmp_path) / "README.md").read_text()


def test_a_refutation_has_its_chance_and_an_unproved_verdict_its_reason(folder, tmp_path):
    chance = pp.audit("rules").seats["O"].refutation_probability
    assert (
        f"It plays this game with a chance of {chance:.2%}." in (folder / "README.md").read_text()
    )
    winning = pp.solve("mnk:3x2:2").optimal_moves
    report = pp.report([lambda board: winning(board)[0]], "mnk:3x2:2", positions="reachable")
    page = (report.write(tmp_path) / "report.html").read_text()
    assert "only where its own play can lead; to settle it" in page[: page.index('id="where"')]


def test_a_forced_loss_is_explained_and_a_large_table_waits_to_be_asked_for(tmp_path):
    report = pp.report(["rules", "perfect"], "mnk:4x3:3")
    report.write(tmp_path)
    for text in ((tmp_path / name).read_text() for name in ("README.md", "report.html")):
        assert "As O a loss is forced" in text
        assert "with seed" not in text
    assert not (tmp_path / "positions.csv").exists()
    report.write(tmp_path, per_position=True)
    assert len(pd.read_csv(tmp_path / "positions.csv", usecols=[0])) == 2 * 79_563


def test_a_nearly_perfect_learner_is_plotted_apart_from_a_perfect_one():
    rows = {"games": [10, 100, 1000], "faulty": [900, 1, 0], "optimality": [0.8, 1.0, 1.0]}
    learners = {"a": pd.DataFrame(rows), "b": pd.DataFrame(rows)}
    found = chart(learners, "optimality")
    ((floor, _, share),) = found.bands
    (_, nearly, perfect), (*_, other) = found.heights
    assert (share, nearly + 0.05 < floor < other < perfect) == ("100%", True)
    assert optimal_from(learners["a"]) == "optimal from 1,000 games"


def test_the_plies_of_a_long_game_go_on_in_further_rows():
    figure = pp.report("random", "connect4:2x8:4").plot_by_ply()
    places = {text.get_text(): text.get_position() for text in figure.axes[0].texts}
    plies = [places[str(ply)] for ply in range(16)]
    assert plies == sorted(set(plies), key=lambda place: place[::-1])
    assert len({y for _, y in plies}) == 2
    assert figure.get_figwidth() < 8


def test_plots_take_axes_and_a_title(report):
    audit, sweep = report.audits["random"], pp.sweep("q", seeds=2, games=[10, 300])
    plots = report.plot_by_ply, report.plot_curves, report.plot_first_moves, audit.plot, sweep.plot
    figure = Figure()
    for plot, axes in zip(plots, figure.subplots(5), strict=True):
        assert plot(ax=axes, title="$x^$") is figure
        assert axes.get_title() == "$x^$"
    figure.draw_without_rendering()
    assert list(audit.plot().axes[0].lines[0].get_ydata()) == list(audit.by_ply["optimality"])
    means = sweep.summary.query("figure == 'faulty'")["mean"]
    assert list(sweep.plot("faulty").axes[0].lines[0].get_xdata()) == list(means)
    critical = report.plot_by_ply(critical=True).axes[0].texts[1].get_text()
    assert critical == f"{audit.by_ply['critical_optimality'][2]:.1%}"
    with pytest.raises(pp.InputError, match="no figure 'wins'"):
        sweep.plot("wins")
    named = pp.plot_graph(agent="rules", name="Ada", depth=0)
    assert named.axes[0].texts[0].get_text() == "Ada in tictactoe"


def test_printing_an_audit_gives_the_terminals_summary(cli):
    assert f"{pp.audit('rules')}\n" == cli("audit", "rules").out


def test_a_program_for_another_game_does_not_choose_the_reports(tmp_path):
    source = "def computer_move(board):\n    return board.index(' ')\n\nboard = [' '] * 9\n"
    paths = [tmp_path / name for name in ("connect.py", "ada.py", "bo.py")]
    for path in paths[1:]:
        path.write_text(source)
    paths[0].write_text(
        "ROWS, COLUMNS = 6, 7\nboard = [[0] * COLUMNS for _ in range(ROWS)]\n\n"
        "def computer_move(board):\n    return board[0].index(0)\n"
    )
    report = pp.report(paths)
    assert (report.game.name, list(report.errors)) == ("tictactoe", [str(paths[0])])
    assert list(report.audits) == list(map(str, paths[1:]))
    assert game_of(paths[0]) == "connect4"
