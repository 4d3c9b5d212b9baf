"""Sweeps of a user's own learner and game, and runs that fail, here and on Dask."""

import logging
import os
import random
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import perfectplay as pp
from perfectplay.agents.learners.q import QLearner
from perfectplay.analysis.sweeps import cluster

GAME = "mnk:3x1:2"
TABLE = {"...": 1, ".X.": 0}
LEARNER = """
import random
from helper import OPENING

class Agent:
    pass

trained = []

def train(seed, slip=0.0):
    assert not trained, "each run gets a new copy"
    trained.append(Agent())
    if slip > 1:
        raise ValueError("no chance")
    return {"...": 0 if random.random() < slip else OPENING, ".XO": 0, "OX.": 2, ".X.": 0}
"""
RULES = """
def initial_state(): return 4, 0
def player(state): return state[1]
def actions(state): return [1, 2][: state[0]]
def result(state, take): return state[0] - take, 1 - state[1]
def terminal(state): return not state[0]
def utility(state): return 1 if state[1] else -1
"""


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"learn": LEARNER, "helper": "OPENING = 1", "heap": RULES}.items():
        Path(f"{name}.py").write_text(text)


@pytest.fixture(scope="module")
def dask():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        pytest.importorskip("dask").config.set({"distributed.scheduler.allowed-failures": 0}),
        distributed.LocalCluster(n_workers=1, silence_logs=logging.CRITICAL, **options) as local,
    ):
        yield local


def test_a_function_is_swept_with_seeded_generators_and_resumed_until_it_is_edited(cli, files):
    command = ["sweep", "learn.py:train", "--set", "slip=0,0.5", "--seat", "X", "--game", GAME]
    state, first = random.getstate(), cli(*command, "--json")
    slips = [random.Random(seed).random() < 0.5 for seed in range(10)]
    assert [not run["sound"] for run in first.json["runs"]] == [False] * 10 + slips
    assert random.getstate() == state
    assert "20 runs were there already" in cli(*command).err
    Path("learn.py").write_text(LEARNER.replace("< slip", "> slip"))
    assert " 0 runs were there already" in cli(*command).err
    assert cli(*command, "--set", "slop=1").refused("did you mean 'slip'")
    assert cli(*command, "--games", 5).refused("no parameter games")


def test_a_failed_run_is_recorded_and_tried_again_while_the_others_go_on(cli, files):
    command = ["sweep", "learn.py:train", "--seeds", 2, "--game", GAME, "--out", "s"]
    for already in (0, 2):
        done = cli(*command, "--set", "slip=2,0")
        assert done.status == 1 and f" {already} runs were there" in done.err
        assert "2 runs failed" in done.err and "no chance (" in done.err
    runs = pd.read_csv("s/runs.csv")
    assert runs.error.notna().tolist() == runs.optimality.isna().tolist() == [1, 1, 0, 0]
    assert set(pd.read_csv("s/intervals.csv").groupby("slip").seeds.max().items()) == {
        (0, 2),
        (2, 0),
    }
    assert cli(*command, "--set", "slip=3").refused("Every run of train failed")


@dataclass(frozen=True)
class Noisy:
    size: float

    def __call__(self, seed):
        return {
            "...": np.random.default_rng(seed).normal(0, self.size, 3).tolist(),
            ".X.": [1, 0, 0],
        }


@pytest.mark.parametrize("learner", ["q", "mlp"])
def test_a_cluster_gives_identical_results(dask, learner):
    grid = {"games": 300, "against": ["self", "rules", lambda position: position.index(".")]}
    there = pp.sweep(learner, 3, scheduler=dask.scheduler_address, **grid)
    pd.testing.assert_frame_equal(there.runs, pp.sweep(learner, 3, **grid).runs, check_exact=True)


def test_a_cluster_needs_none_of_the_users_files(files, dask):
    class Own(QLearner):
        kind = "own"

    for learner, given in [
        (Own, {"games": 20, "game": GAME}),
        (Noisy(2), {"game": GAME}),
        ("learn.py:train", {"game": GAME, "slip": 0.5}),
        ("q", {"games": 5, "game": "heap.py", "against": "perfect"}),
    ]:
        here = pp.sweep(learner, 3, **given)
        if "against" in given:  # the rules are loaded, and their file is gone
            given["game"] = pp.solve("heap.py").game
            Path("heap.py").unlink()
        there = pp.sweep(learner, 3, scheduler=dask.scheduler_address, **given)
        pd.testing.assert_frame_equal(there.runs, here.runs, check_exact=True)
        assert not there.failed


def test_a_workers_own_draws_do_not_disturb_a_runs(dask):
    def train(seed):
        from distributed import get_worker
        from distributed.utils import sync

        worker = get_worker()
        sync(worker.loop, worker.heartbeat)
        worker.periodic_callbacks["heartbeat"]._update_next(0)  # which draws its jitter
        assert random.random() == random.Random(seed).random()
        return TABLE

    assert not pp.sweep(train, 2, game=GAME, scheduler=dask.scheduler_address).failed


def test_a_run_that_kills_its_worker_fails_alone(dask):
    def train(seed):
        return os._exit(1) if seed == 1 else TABLE

    runs = pp.sweep(train, 3, game=GAME, scheduler=dask.scheduler_address).runs
    assert runs.error.notna().tolist() == [False, True, False]
    assert "killed its worker" in runs.error[1]


def test_a_result_that_was_lost_with_its_worker_is_waited_for():
    lost = SimpleNamespace(status="lost", result=lambda: {"optimality": 1.0})
    assert cluster._outcome(lost, "here") == {"optimality": 1.0}


def test_a_cluster_without_workers_says_what_it_waits_for(dask, monkeypatch):
    said = []

    def add_a_worker(message, address):
        said.append(message % address)
        dask.scale(1)

    dask.scale(0)
    dask.sync(dask._correct_state)
    monkeypatch.setattr(cluster, "PATIENCE", 0.05)
    monkeypatch.setattr(cluster._log, "warning", add_a_worker)
    assert not pp.sweep("q", 1, games=5, game=GAME, scheduler=dask.scheduler_address).failed
    assert said == [f"Waiting for a worker to join the Dask scheduler at {dask.scheduler_address}."]
