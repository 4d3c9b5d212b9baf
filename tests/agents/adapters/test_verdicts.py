"""Agents that invite a false verdict, each as a file, as a callable and under an assertion."""

import importlib.util
import sys
from pathlib import Path

import pytest

import perfectplay as pp
from perfectplay.testing import assert_optimal, assert_unbeatable

PLAYERS = Path(__file__).parent / "players"


@pytest.fixture
def load(monkeypatch):
    """A function of a newly run file."""
    monkeypatch.syspath_prepend(PLAYERS)

    def function(name):
        file, _, attribute = name.partition(":")
        spec = importlib.util.spec_from_file_location(file[:-3], PLAYERS / file)
        monkeypatch.setitem(sys.modules, spec.name, module := importlib.util.module_from_spec(spec))
        spec.loader.exec_module(module)
        module.best("." * 9)  # so that each fork need not solve the game
        return getattr(module, attribute)

    return function


@pytest.fixture(params=["file", "callable"])
def given(request, load):
    return load if request.param == "callable" else lambda name: str(PLAYERS / name)


OPTIMAL = [
    ("drawing.py:random_ties", {}),
    ("drawing.py:numpy_ties", {}),
    ("remembering.py:loads_once", {}),
    ("remembering.py:remembers_side", {}),
    ("awkward.py:move_then_score", {}),
    ("awkward.py:score_then_move", {}),
    ("awkward.py:nan_is_empty", {"board": "vector", "marks": "1,0,nan"}),
    ("awkward.py:prints_boxes", {}),
]
LOSES_AS_O = [
    ("drawing.py:rare_slip", 0.01),
    ("drawing.py:private_book", 0.25),
    ("drawing.py:private_slip", 0.1),
    ("remembering.py:caches_bounds", 1),
    ("remembering.py:counts_turns", 1),
    ("awkward.py:hash_order", None),
]


@pytest.mark.parametrize(("name", "conventions"), OPTIMAL)
def test_an_optimal_agent_is_certified(given, name, conventions, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    audit = pp.audit(given(name), **conventions)
    assert (audit.optimal, audit.unbeatable, audit.exact) == (True, True, True)
    assert_optimal(audit.policy)


@pytest.mark.parametrize(("name", "loss"), LOSES_AS_O)
def test_an_agent_that_can_lose_is_refuted(given, name, loss):
    audit = pp.audit(given(name), seat="O")
    seat = audit.seats["O"]
    assert (audit.optimal, audit.unbeatable) == (False, False)
    if loss is not None:
        assert seat.worst_case_loss == pytest.approx(loss) == seat.refutation_probability
        assert loss == 1 or (audit.faulty, audit.exact) == (1, True)
    with pytest.raises(AssertionError, match="can be beaten as O"):
        assert_unbeatable(audit.policy, seat="O")


@pytest.mark.parametrize("name", ["remembering.py:caches_bounds", "remembering.py:counts_turns"])
def test_a_callable_is_left_new_and_then_plays_its_refutation(load, name):
    agent, board = load(name), "." * 9
    for ply, move in enumerate(pp.audit(agent, seat="O").seats["O"].refutation):
        assert ply % 2 == 0 or agent(board) == move
        board = pp.solve().game.after(board, move)
    assert pp.solve().game.result(board) == 1


@pytest.mark.parametrize("name", ["caches_bounds", "counts_turns", "remembers_side"])
def test_a_callable_that_was_used_gets_the_verdict_of_its_file_or_none(load, name):
    agent = load(f"remembering.py:{name}")
    agent("." * 9)
    audit = pp.audit(agent, seat="O", positions="reachable")
    assert audit.unbeatable is None and audit.unproved["unbeatable"].kind == "used-before"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("takes_depth", "the mover's mark as its depth"),
        ("wants_an_object", r"wants_an_object\('[.XO]{9}'\) raised AttributeError"),
    ],
)
def test_a_function_that_cannot_be_called_gets_an_error(given, name, cause):
    with pytest.raises(pp.InputError, match=cause):
        assert_optimal(given(f"awkward.py:{name}"), positions=50)


def test_a_slow_opening_is_not_proved(given):
    audit = pp.audit(given("awkward.py:slow_opening"), seat="X", positions="reachable", timeout=3)
    assert (audit.sound, audit.exact, audit.faulty) == (None, False, 0)
    assert audit.unproved["sound"].kind == "timeout"


def test_a_heuristic_for_a_large_board_loses_in_both_seats(load):
    agent = load("awkward.py:promising_lines")
    with pytest.raises(AssertionError, match="can be beaten as X and as O"):
        assert_unbeatable(agent, "mnk:4x4:4")


def test_a_report_shows_random_ties_as_optimal_and_exact(cli):
    import pandas as pd

    assert cli("report", PLAYERS / "drawing.py:random_ties", "--out", "here").status == 0
    summary = pd.read_csv("here/summary.csv")
    assert summary.optimal.all() and summary.exact.all()
