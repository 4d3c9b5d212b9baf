"""What is committed under reports/ is what the code gives today."""

import ast
import re
import runpy
import sys
from dataclasses import fields
from pathlib import Path

import pandas as pd
import pytest

import perfectplay as pp
from perfectplay.agents.registry import agent_class

ROOT = Path(__file__).parents[1]
SCRIPTS, STUDIES = ROOT / "examples" / "studies", ROOT / "reports" / "studies"
STALE = "run `perfectplay report`, and commit the result"


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    return ROOT / "reports" / "tictactoe", pp.report().write(tmp_path_factory.mktemp("report"))


@pytest.mark.parametrize("name", ["summary.csv", "matchups.csv", "curves.csv"])
def test_the_committed_tables_are_current(folders, name):
    committed, fresh = (pd.read_csv(folder / name) for folder in folders)
    pd.testing.assert_frame_equal(committed, fresh, check_exact=True, obj=STALE)


def test_the_committed_readme_is_current(folders):
    committed, fresh = ((folder / "README.md").read_text(encoding="utf-8") for folder in folders)
    assert committed == fresh, STALE


def run_study(name, out, monkeypatch, *options):
    monkeypatch.syspath_prepend(SCRIPTS)
    monkeypatch.setattr(sys, "argv", [name, "--out", str(out), *options])
    runpy.run_path(str(SCRIPTS / f"{name}.py"))


def runs_of(name):
    return pd.read_csv(STUDIES / name / "runs.csv")


def repeat_learners(runs):
    """Train each learner again for its shortest run of 1,000 games or more, or else its longest."""
    runs = runs.query("game == 'tictactoe'").sort_values("games", kind="stable")
    for learner, own in runs.groupby("learner"):
        run = own[own.games >= min(1000, own.games.max())].iloc[0]
        settings = {f.name for f in fields(agent_class(learner).settings)}
        chosen = {key: value for key, value in run.dropna().items() if key in settings}
        agent = pp.train(learner, run.games, against=run.against, seed=run.seed, **chosen)
        assert pp.audit(agent).optimality == pytest.approx(run.optimality, abs=1e-6), learner


def repeat_network(runs):
    run = runs.iloc[0]
    agent = pp.train("mlp", run.games, against="random", seat="X", hidden=run.hidden)
    assert pp.audit(agent).optimality == pytest.approx(run.optimality, abs=1e-6)


def repeat_searchers(runs):
    runs = runs.query("game == 'tictactoe' and seed == 0 and simulations == 3").iloc[[0, -1]]
    games = int(runs.agent.iloc[-1].split()[1])
    agents = pp.agent("mcts:3"), pp.train("alphazero", games, simulations=3)
    found = [pp.audit(agent).critical_optimality for agent in agents]
    assert found == pytest.approx(runs.critical_optimality.tolist(), abs=1e-6)


# For each study: how to repeat its runs, the figure that it shows, and the columns that make a row.
CHECKS = {
    "network": (repeat_network, "optimality", "hidden stage"),
    "tictacjoe": (repeat_learners, "optimality", "level"),
    "teachers": (repeat_learners, "optimality", "learner against games exploring_starts target"),
    "board_size": (repeat_learners, "critical_optimality", "game learner exploring_starts"),
    "search": (repeat_searchers, "critical_optimality", "game agent simulations"),
}


def check_study(name, folder):
    """Its runs come out the same today, and its text gives their means."""
    repeat, figure, row = CHECKS[name]
    repeat(runs := pd.read_csv(folder / "runs.csv"))
    if name == "board_size":
        runs = runs[runs.games == runs.games.max()]
    means = runs.groupby(row.split(), dropna=False)[figure].mean()
    shown = [f"{mean:.1%}" for mean in means if mean <= 0.999]
    text = (folder / "README.md").read_text(encoding="utf-8")
    assert shown and [mean for mean in shown if mean not in text] == []
    assert not re.search(r"\bnan\b", text)


@pytest.mark.parametrize("name", CHECKS)
def test_a_committed_study_is_current(name):
    check_study(name, STUDIES / name)


@pytest.mark.parametrize("name", CHECKS)
def test_a_quick_study_has_true_figures_in_the_committed_form(name, tmp_path, monkeypatch):
    run_study(name, tmp_path, monkeypatch, "--quick")
    assert {f.name for f in tmp_path.iterdir()} == {f.name for f in (STUDIES / name).iterdir()}
    assert list(pd.read_csv(tmp_path / "runs.csv")) == list(runs_of(name))
    check_study(name, tmp_path)


@pytest.mark.parametrize("name", sorted(path.name for path in STUDIES.iterdir()))
def test_a_study_says_what_its_script_says(name):
    script = ast.parse((SCRIPTS / f"{name}.py").read_text(encoding="utf-8"))
    template = script.body[-1].value.args[1]
    words = [part.value for part in template.values if isinstance(part, ast.Constant)]
    text = "\n" + (STUDIES / name / "README.md").read_text(encoding="utf-8")
    assert [part for part in words if part not in text] == []


def repeat_fighter(runs, game):
    run = runs.iloc[0]
    stage = pp.train("q", run.games, game=game).stages[-1]
    assert (stage.wins / run.games, stage.losses / run.games) == (run.left, run.right)


def test_a_committed_fighter_comes_out_the_same_today():
    repeat_fighter(runs_of("duel"), "duel:10")


def test_a_quick_study_of_the_duel_has_true_figures(tmp_path, monkeypatch):
    run_study("duel", tmp_path, monkeypatch, "--quick")
    runs = pd.read_csv(tmp_path / "runs.csv")
    assert runs[["left", "draw", "right", "unfinished"]].sum(axis=1).to_numpy() == pytest.approx(1)
    assert (tmp_path / "decay.png").exists() and "left-first" in set(runs.movement)
    assert list(runs) == list(runs_of("duel"))
    repeat_fighter(runs, "duel:1")


def test_the_bellman_study_is_current(tmp_path, monkeypatch):
    run_study("bellman", tmp_path, monkeypatch)
    assert (tmp_path / "README.md").read_bytes() == (STUDIES / "bellman/README.md").read_bytes()
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "runs.csv"), runs_of("bellman"))
