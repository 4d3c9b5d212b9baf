from pathlib import Path

import pandas as pd
import pytest
from scipy import stats

import perfectplay as pp
from perfectplay.analysis.sweeps import runs
from perfectplay.support.intervals import mean_interval, share_interval

GRID = {"games": [200, 1000], "against": ["self", "rules"], "symmetry": [True, False]}


def test_each_run_is_the_agent_that_train_gives():
    result = pp.sweep("q", 3, seed=4, **GRID)
    assert len(result.runs) == 24
    for run in result.runs.iloc[::5].itertuples():
        agent = pp.train("q", run.games, against=run.against, seed=run.seed, symmetry=run.symmetry)
        assert run.optimality == pytest.approx(pp.audit(agent).optimality, abs=1e-11)
    means = result.runs.groupby(["against", "symmetry", "games"], sort=False).optimality.mean()
    summary = result.summary.query("figure == 'optimality'")
    assert summary["mean"].tolist() == pytest.approx(means.tolist())
    assert (summary.low < summary["mean"]).all() and (summary["mean"] < summary.high).all()


@pytest.mark.parametrize("count", [2, 3, 10, 400])
def test_intervals_agree_with_scipy(count):
    values = [(7 * i) % 5 for i in range(count)]
    assert mean_interval(values) == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval(), rel=1e-4
    )
    ones = [value > 1 for value in values]
    assert share_interval(sum(ones) / count, count) == pytest.approx(
        stats.binomtest(sum(ones), count).proportion_ci(method="wilson")
    )


def test_an_interrupted_sweep_keeps_its_runs_and_resumes_to_the_same_files(tmp_path, monkeypatch):
    whole = pp.sweep("q", 3, out=tmp_path / "whole", **GRID)
    perform, done = runs.perform, []

    def interrupted(setup, run, stop):
        if len(done) >= 9:
            raise KeyboardInterrupt
        done.append(run)
        return perform(setup, run, stop)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(runs, "perform", interrupted)
        pp.sweep("q", 3, out=tmp_path / "broken", **GRID)
    kept = len(pd.read_csv(tmp_path / "broken/runs.csv"))
    resumed = pp.sweep("q", 3, out=tmp_path / "broken", **GRID)
    assert 0 < kept == resumed.resumed < 24
    pd.testing.assert_frame_equal(resumed.runs, whole.runs, check_exact=True)
    for name in ("runs.csv", "intervals.csv"):
        assert (tmp_path / "broken" / name).read_text() == (tmp_path / "whole" / name).read_text()


def test_runs_of_another_sweep_are_kept_and_never_mistaken_for_these(tmp_path):
    def opponent(position):
        return position.index(".")

    assert pp.sweep("menace", 2, games=50, against=opponent, loss=-2, out=tmp_path).resumed == 0

    def opponent(position):
        return position.rindex(".")

    assert pp.sweep("menace", 2, games=50, against=opponent, loss=-2, out=tmp_path).resumed == 0
    assert pp.sweep("menace", 3, games=50, against=opponent, loss=-2, out=tmp_path).resumed == 2
    assert pd.read_csv(tmp_path / "runs.csv").loss.tolist() == [-2] * 5


def test_the_command(cli):
    command = [
        "sweep",
        "q",
        "--seeds",
        2,
        "--games",
        100,
        "--games",
        50_000,
        "--set",
        "rate=auto,0.5",
    ]
    table = cli(*command).out.splitlines()
    assert table[4].split()[:3] == ["self", "50,000", "auto"] and table[4].count("2/2") == 2
    again = cli(*command, "--json")
    assert len(again.json["runs"]) == 8 and "8 runs were there already" in again.err


def test_bad_input_is_refused_before_any_run(cli):
    assert cli("sweep", "q", "--set", "rate=0.5,7").refused("rate must be")
    assert cli("sweep", "rules").refused("no learner")
    assert cli("sweep", "q", "--seeds", 100_000, "--set", "rate=0.1,0.2").refused("200,000")
    assert not list(Path().iterdir())
    Path("runs.csv").write_text("my,own\nnotes,here\n")
    assert cli("sweep", "q", "--out", ".").refused("not as a sweep wrote it")
    assert Path("runs.csv").read_text() == "my,own\nnotes,here\n"


def test_a_learner_as_the_opponent_is_trained_with_each_runs_seed():
    last = pp.sweep("q", 2, games=300, against="softmax").runs.optimality[1]
    assert last == pytest.approx(pp.audit(pp.train("q", 300, against="softmax", seed=1)).optimality)


def test_a_row_that_was_edited_is_run_again(tmp_path):
    whole = pp.sweep("q", 4, games=100, out=tmp_path)
    rows = pd.read_csv(tmp_path / "runs.csv", dtype=str)
    rows.loc[0, "optimality"], rows.loc[1, "sound"], rows.loc[2, "faulty"] = "0.6", "", "nan"
    rows.to_csv(tmp_path / "runs.csv", index=False)
    again = pp.sweep("q", 4, games=100, out=tmp_path)
    (kept,) = tmp_path.glob("runs-edited-*.csv")
    assert again.resumed == 1 and pd.read_csv(kept).optimality[0] == 0.6
    pd.testing.assert_frame_equal(again.runs, whole.runs, check_exact=True)


def test_no_setting_is_lost(tmp_path):
    both = pp.sweep("q", 1, games=10, settings={"epsilon": 1, "Epsilon": 0.5}, out=tmp_path)
    assert both.runs.epsilon.tolist() == [1, 0.5]
    pp.sweep("q", 1, games=10, rate=[0.3, "auto"], out=tmp_path)
    assert sorted(pd.read_csv(tmp_path / "runs.csv").epsilon.dropna()) == [0.5, 1]
