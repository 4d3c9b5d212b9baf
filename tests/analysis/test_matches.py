from dataclasses import astuple
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import perfectplay as pp
from naive import GAMES


@pytest.mark.parametrize(
    ("x", "o", "odds"),
    [
        ("random", "random", (737 / 1260, 8 / 63, 121 / 420)),
        ("rules", "rules", (3 / 10, 79 / 120, 1 / 24)),
        ("rules", "random", (241 / 252, 13 / 315, 1 / 420)),
        ("perfect", "random", (75257 / 77760, 2503 / 77760, 0)),
        ("random", "perfect", (0, 757 / 3402, 2645 / 3402)),
    ],
)
def test_known_odds(x, o, odds):
    assert astuple(pp.match(x, o)) == pytest.approx((*odds, True), abs=1e-14)


def cell_four(position):
    return 4 if position.count(".") > 6 else position.index(".")


@pytest.mark.parametrize("name", GAMES)
def test_odds_with_forfeits_agree_with_a_naive_sum(name):
    players = pp.agent("rules", name), pp.agent(cell_four, name)
    for x, o in (players, players[::-1]):
        expected = GAMES[name].odds(cache(x.move_probabilities), cache(o.move_probabilities))
        assert astuple(pp.match(x, o))[:3] == pytest.approx(expected, abs=1e-12)


agents = st.sampled_from(["random", "rules", "perfect", "perfect:0.2", cell_four])
recorded = cache(pp.agent)  # a function is asked everywhere, so only once for each game


@settings(max_examples=40)
@given(
    agents, agents, st.sampled_from(["tictactoe", "misere", "connect4:4x3:3"]), st.integers(0, 99)
)
def test_simulation_agrees_with_the_exact_odds(x, o, game, seed):
    x, o, games = recorded(x, game), recorded(o, game), 100_000
    counts = astuple(pp.simulate(x, o, games, game=game, seed=seed))
    assert sum(counts) == games
    for count, p in zip(counts, astuple(pp.match(x, o, game=game))[:3], strict=True):
        assert abs(count - games * p) <= 5 * (games * p * (1 - p)) ** 0.5 + 1e-6


def test_simulated_counts_vary_as_independent_games_do():
    wins = [pp.simulate("random", "random", 100, seed=seed).x_wins for seed in range(600)]
    p = 737 / 1260
    assert sum((won - 100 * p) ** 2 for won in wins) / 600 == pytest.approx(
        100 * p * (1 - p), rel=0.2
    )
    assert pp.simulate("random", "random", 100, seed=7).x_wins == wins[7]


@pytest.mark.parametrize(("seat", "score"), [("O", 0.994792), ("X", 0.924868)])
def test_the_best_response_to_random_gets_the_known_score(seat, score):
    response = pp.best_response("random", seat=seat)
    odds = pp.match(response, "random") if seat == "O" else pp.match("random", response)
    assert response.score == pytest.approx(score, abs=5e-7)
    assert abs(odds.x_wins - odds.o_wins) == pytest.approx(response.score)


def test_a_best_response_exploits_an_agent_in_either_seat():
    response = pp.best_response(lambda position: position.index("."), seat="O")
    assert pp.match(response, response.target).x_wins == pytest.approx(1)
    assert pp.match(response.target, response).o_wins == pytest.approx(1)


def test_an_agent_for_one_seat_can_be_answered_only_there():
    response = pp.best_response(pp.agent(lambda position: position.index("."), seat="O"), seat="O")
    assert response.score == 1 and response.score_is_exact
    with pytest.raises(pp.InputError, match="not asked to play X"):
        pp.match("random", response)
