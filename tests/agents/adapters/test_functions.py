import random
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import perfectplay as pp
from naive import GAMES, TICTACTOE
from perfectplay.agents.adapters.conventions import Conventions, parse_conventions
from perfectplay.agents.adapters.functions import pace
from perfectplay.agents.adapters.functions.messages import plain
from perfectplay.agents.adapters.replies import read_values
from perfectplay.solver.games.names import parse_game

BEST = {board: TICTACTOE.best_move(board) for board in TICTACTOE.open_boards()}
best = BEST.__getitem__
SMALL = "mnk:2x3:2"


def text(cells, marks):
    return "".join("XO."[list(marks).index(cell)] for cell in cells)


def from_mover(cells, marks):
    mine = text(cells, marks)
    return mine if mine.count("X") == mine.count("O") else mine.translate(str.maketrans("XO", "OX"))


def first_free(position):
    return position.index(".")


def pettingzoo(seen):
    own, other = seen["observation"].reshape(9, 2).T
    assert seen["action_mask"].tolist() == (1 - own - other).tolist()
    return best(from_mover(own - other, (1, -1, 0)))


def kaggle(obs, config):
    assert (config.rows, config["inarow"], obs.mark) == (3, 3, 1 + obs.step % 2)
    return best(text(obs["board"], (1, 2, 0)))


@pytest.mark.parametrize(
    ("function", "conventions"),
    [
        (lambda b: best(b.replace(" ", ".")), {"marks": "X,O, "}),
        (lambda b: np.int8(best(text(b, (1, -1, 0)))), {"board": "list", "marks": "1,-1,0"}),
        (lambda b: divmod(best(text(b[0] + b[1] + b[2], ("X", "O", None))), 3), {"style": "cs50"}),
        (
            lambda b: np.array(divmod(best(text(b.flat, (1, -1, 0))), 3)) + 1,
            {"board": "array", "one_based": True},
        ),
        (
            lambda b: best(from_mover(b, (5, 7, 0))),
            {"board": "vector", "marks": (5, 7, 0), "relative": True},
        ),
        (lambda b, mark: best(b) if mark == TICTACTOE.mover(b) else -1, {}),
        (lambda b, depth=9: best(b) + 1 if depth == 9 else -1, {"one_based": True}),
        (kaggle, {"style": "kaggle"}),
        (
            lambda b: best("".join("." if np.isnan(c) else "OX"[int(c)] for c in b)),
            {"board": "vector", "marks": "1,0,nan"},
        ),
        (pettingzoo, {"style": "pettingzoo"}),
        (
            lambda b: [9 * (c != ".") + (m == best(b)) for m, c in enumerate(b)],
            {"returns": "scores"},
        ),
        (lambda b: {divmod(best(b), 3): 1}, {"returns": "probabilities"}),
        (lambda boards: [best(b) for b in boards], {"batch": True}),
        (
            lambda boards: np.eye(9)[[best(text(b, (1, -1, 0))) for b in boards]].reshape(-1, 3, 3),
            {"batch": True, "board": "vector", "returns": "scores"},
        ),
        (
            lambda boards: np.array([divmod(best(text(b.flat, (1, -1, 0))), 3) for b in boards]),
            {"batch": True, "board": "array"},
        ),
    ],
)
def test_a_perfect_function_is_certified_in_every_convention(function, conventions):
    audit = pp.audit(function, **conventions)
    assert (audit.optimal, audit.exact, audit.diagnoses) == (True, True, [])
    assert audit.figures.positions == 4520


def test_a_move_under_gravity_is_a_column():
    naive = GAMES["connect4:3x3:3"]
    agent = lambda obs: naive.best_move(text(obs.board, (1, 2, 0)))  # noqa: E731
    assert pp.audit(agent, "connect4:3x3:3", style="kaggle").optimal


def test_numbers_for_each_move_are_never_guessed_at():
    with pytest.raises(pp.InputError, match=r"--returns scores .* --returns probabilities"):
        pp.audit(lambda board: [0] * 9)
    assert pp.audit(lambda board: [0] * 9, returns="scores").faulty == 3191
    assert pp.audit(lambda board: [0] * 9, returns="scores", ties="first").faulty == 1869


@pytest.mark.parametrize(
    ("reply", "returns", "expected"),
    [
        ({4: -1, 8: -2}, "scores", dict.fromkeys((1, 2, 3, 5), 0.25)),
        ([np.nan, 0, 0, 0, 1, 0, 0, 0, 0], "scores", {4: 1}),  # NaN for a taken cell
        ([0, np.nan, 0, 0, 1, 0, 0, 0, 0], "scores", {}),
        ({0: 0.25, 4: 0.5, 17: 0.25}, "probabilities", {4: 0.5}),
        ({4: 0.33, 5: 0.33, 8: 0.33}, "probabilities", dict.fromkeys((4, 5, 8), 1 / 3)),
        ({4: 0.5}, "probabilities", {}),
        ({4: 1.5, 5: -0.5}, "probabilities", {}),
    ],
)
def test_what_numbers_come_to(reply, returns, expected):
    board = "X.....OX."
    how = {"returns": returns, "unlisted": "zero", "seat": "O"}
    agent = pp.agent(lambda b: reply if b == board else best(b), **how)
    assert {m: p for m, p in agent.move_probabilities(board).items() if p} == pytest.approx(
        expected
    )


def test_moves_left_out_of_a_mapping_are_never_guessed_at():
    def worst_is_left_out(board):
        return {best(board): -1}

    with pytest.raises(pp.InputError, match=r"--unlisted zero .* --unlisted never"):
        pp.audit(worst_is_left_out, returns="scores")
    assert pp.audit(worst_is_left_out, returns="scores", unlisted="never").optimal
    assert not pp.audit(worst_is_left_out, returns="scores", unlisted="zero").optimal
    assert pp.audit(lambda board: {best(board): 1}, returns="scores").optimal


def spin():
    while True:
        pass


@pytest.mark.parametrize(
    ("misbehave", "kind"),
    [
        (lambda: 1 / 0, "exception"), (sys.exit, "exception"), (input, "exception"),
        (lambda: -1, "illegal"), (lambda: 0, "illegal"), (lambda: (0, 3), "illegal"),
        (lambda: 10**30, "illegal"), (lambda: None, "invalid"), (lambda: True, "invalid"),
        (lambda: 1.5, "invalid"),
    ],
)  # fmt: skip
def test_a_failure_is_recorded_at_its_position(misbehave, kind, capfd):
    def agent(board):
        print("thinking")
        return misbehave() if board == "X....." else first_free(board)

    audit = pp.audit(agent, SMALL)
    assert audit.positions.set_index("position").mistake["X....."] == kind
    assert (audit.failures, audit.exact, audit.seats["O"].sound) == (1, True, False)
    assert "X....." in audit.notes[0] and capfd.readouterr().out == ""


def in_process(function):
    """The function, holding a lock, with which it cannot be copied."""
    lock = threading.Lock()
    return lambda board: lock and function(board)


@pytest.mark.parametrize(
    ("hang", "place"), [(spin, None), (spin, in_process), (lambda: time.sleep(999), in_process)]
)
def test_a_time_out_leaves_its_seat_unproved(hang, place):
    def agent(board):
        return hang() if board == "X....." else GAMES[SMALL].best_move(board)

    audit = pp.audit(place(agent) if place else agent, SMALL, timeout=3)
    assert (audit.exact, audit.failures, audit.optimal) == (False, 0, None)
    assert (audit.seats["X"].optimal, audit.seats["O"].sound) == (True, None)
    assert audit.unproved["sound"].kind == "timeout" and "X....." in audit.notes[0]
    with pytest.raises(pp.InputError, match="--timeout"):
        pp.match(audit.policy, "random")


def test_a_hang_is_ended_off_the_main_thread_too():
    agent = in_process(lambda board: spin() if board == "X....." else first_free(board))
    with ThreadPoolExecutor(1) as pool:
        audit = pool.submit(pp.audit, agent, SMALL, timeout=3).result()
    assert [reason.kind for reason in audit.doubts] == ["timeout"]


def test_hanging_everywhere_ends_the_audit_early_with_no_score():
    audit = pp.audit(lambda board: spin(), timeout=0.02)
    assert (audit.optimality, audit.sound, audit.optimality_interval) == (None, None, None)
    assert "stopped-early" in [reason.kind for reason in audit.doubts]


def test_input_does_not_prompt_in_a_notebook(monkeypatch):
    monkeypatch.setattr("builtins.input", lambda *_: "typed")

    def agent(board):
        return input() if board == "X....." else first_free(board)

    for function in (agent, in_process(agent)):
        assert pp.audit(function, SMALL).failures_by_kind == {"exception": 1}


def test_sampling_is_reproducible_and_close():
    def agent(board):
        return random.choice([m for m, cell in enumerate(board) if cell == "."])

    first, again, other = (pp.audit(agent, samples=4, seed=s).optimality for s in (1, 1, 2))
    assert first == again != other and first == pytest.approx(0.579650, abs=0.01)


def test_a_batch_that_is_random_is_sampled():
    rng = np.random.default_rng(0)
    noise = lambda boards: rng.random((len(boards), 6))  # noqa: E731
    assert not pp.audit(noise, SMALL, batch=True, returns="scores").exact


def test_a_batch_that_fails_names_the_cause():
    def network(boards):
        return np.eye(9)[[best(text(b, (1, -1, 0))) for b in boards @ np.eye(9)]]

    with pytest.raises(pp.InputError, match=r"whole batch.*ValueError.*--board"):
        pp.audit(network, batch=True, board="array", returns="scores")


@pytest.mark.parametrize("function", [best, first_free])
def test_reachable_asks_only_there_and_gives_the_same_whole_games(function, tmp_path):
    with (tmp_path / "asked").open("a", buffering=1) as log:
        audit = pp.audit(lambda b: print(b, file=log) or function(b), positions="reachable")
    assert set((tmp_path / "asked").read_text().split()) == {
        board
        for seat in "XO"
        for board in TICTACTOE.reachable(lambda b: {function(b): 1}, seat)
        if TICTACTOE.mover(board) == seat and TICTACTOE.result(board) is None
    }
    whole = pp.audit(function)
    for seat, found in audit.seats.items():
        assert found.headline() == whole.seats[seat].headline()
    assert (audit.exact, audit.sound) == (True, whole.sound) and not audit.optimal
    assert pp.match("rules", audit.policy) == pp.match("rules", whole.policy)
    assert pp.best_response(audit.policy).score == pp.best_response(whole.policy).score


def test_a_sample_gives_an_interval_and_no_certificate():
    audit = pp.audit(best, positions=100)
    assert (audit.figures.positions, audit.exact, audit.sound) == (100, False, None)
    assert audit.optimality_interval == pytest.approx((0.9630, 1), abs=1e-4)
    intervals = [pp.audit(first_free, positions=50, seed=s).optimality_interval for s in range(20)]
    assert sum(low < 0.586504 < high for low, high in intervals) >= 17


def test_partial_knowledge_is_refused_where_it_would_mislead():
    sample = pp.audit(best, positions=100).policy
    as_x, reachable = pp.agent(best, seat="X"), pp.agent(best, positions="reachable")
    for use, cause in [
        (lambda: pp.agent(best, positions=100), "sample"),
        (lambda: pp.match(sample, "random"), "sample"),
        (lambda: pp.simulate("random", sample), "sample"),
        (lambda: pp.best_response(sample), "sample"),
        (lambda: pp.match("random", as_x), "not asked to play O"),
        (lambda: pp.audit(as_x, seat="O"), "not asked to play O"),
        (lambda: pp.Audit(as_x), "not asked to play O"),
        (lambda: pp.train("q", 10, against=reachable), "--positions all"),
        (lambda: reachable.move_probabilities(".X..O...."), "not asked about"),
    ]:
        with pytest.raises(pp.InputError, match=cause):
            use()
    assert pp.audit(as_x, seat="X").optimal
    assert not pp.report([sample]).summary.exact.any()


def test_a_function_that_would_take_too_long_is_refused_after_a_few_calls(monkeypatch):
    monkeypatch.setattr(pace, "MAX_HOURS", 0.001)
    slow = lambda board: time.sleep(0.001) or first_free(board)  # noqa: E731
    with pytest.raises(pp.InputError, match=r"79,563 positions .* hours .* --positions"):
        pp.audit(slow, "mnk:4x3:3")
    assert pp.audit(slow, "mnk:4x3:3", positions=20).figures.positions == 20


@pytest.mark.parametrize(
    ("function", "conventions", "cause"),
    [
        (lambda board, depth, maximising: 0, {}, "wrap it"),
        (lambda: 0, {}, "takes a board"),
        (lambda board, max_depth: 0, {}, "the mover's mark as its max_depth"),
        (lambda board: None, {}, r"no score: <lambda>\('.........'\) returned None"),
        (lambda game: game.text(), {}, r"no score: .* raised AttributeError"),
        (lambda b: first_free(b) if b[0] != "." else b + 1, {}, "no score: .* raised TypeError"),
        (lambda board: (0, 0, 0), {}, "no score"),
        (lambda board: (8, 7), {}, "--pair move,score or --pair score,move"),
        (first_free, {"game": "nim:1,2", "board": "list"}, "for games of lines"),
        (best, {"marks": "1,-1,0"}, "add --board"),
        (best, {"marks": "X,x,."}, "three different"),
        (best, {"style": "kaggle", "relative": True}, "leave out"),
        (best, {"stile": "cs50"}, "did you mean 'style'"),
        (best, {"positions": "some"}, "all, reachable, critical"),
        (best, {"timeout": float("nan")}, "seconds above 0"),
        (17, {}, "An agent is"),
    ],
)
def test_bad_input(function, conventions, cause):
    with pytest.raises(pp.InputError, match=cause):
        pp.audit(function, **conventions)


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.binary(),
    lambda inner: (
        st.lists(inner, max_size=4) | st.dictionaries(st.integers(-2, 4) | st.text(), inner)
    ),
    max_leaves=8,
)


@given(ANYTHING, st.sampled_from(["scores", "probabilities"]), st.sampled_from([SMALL, "nim:1,2"]))
def test_any_reply_is_a_move_or_a_failure(reply, returns, name):
    game = parse_game(name)
    legal = game.legal(game.start)
    how = Conventions(returns=returns, unlisted="never")
    chances = read_values([plain(reply)], legal, game, how).chances
    assert np.allclose(chances.sum(axis=1), 1)
    assert (chances >= 0).all() and not chances[:, :-1][~legal].any()


@given(st.sampled_from(list(vars(Conventions()))), ANYTHING)
def test_any_option_is_read_or_refused(name, value):
    try:
        read = parse_conventions({name: value})
    except pp.InputError as error:
        assert name in str(error)
    else:
        assert parse_conventions(vars(read)) == read


@pytest.mark.parametrize(
    ("game", "pair", "meaning"),
    [
        ("tictactoe", lambda move, value: (move, value), "move,score"),
        ("tictactoe", lambda move, value: (value, move), "score,move"),
        ("tictactoe", lambda move, value: (value / 2, divmod(move, 3)), "score,move"),
        ("connect4:4x3:3", lambda move, value: [move, value], "move,score"),
    ],
)
def test_a_move_is_told_from_its_score(game, pair, meaning):
    naive = GAMES[game]
    naive.solve(naive.start)
    audit = pp.audit(lambda b: pair(naive.best_move(b), naive.solve(b)[0]), game, positions=200)
    assert (audit.faulty, audit.policy.conventions.pair) == (0, meaning)


def test_failures_have_their_own_count_and_words():
    audit = pp.audit(lambda board: 4)
    taken = sum(board[4] != "." for board in TICTACTOE.open_boards())
    assert audit.failures_by_kind == {"taken": taken} and audit.by_motif.faulty["failure"] == taken
    assert f"plays a taken cell in {taken:,} positions" in audit.notes[0]


@pytest.mark.parametrize("game", ["nim:1,2,3", "hexapawn"])
def test_an_agent_for_rules_gets_a_state_and_returns_an_action(game):
    rules = parse_game(game).rules
    audit = pp.audit(lambda state: random.choice(list(rules.actions(state))), game)
    uniform = pp.audit("random", game)
    assert audit.exact and audit.optimality == pytest.approx(uniform.optimality)
    for name, seat in audit.seats.items():
        assert seat.headline() == pytest.approx(uniform.seats[name].headline())


@pytest.mark.parametrize("positions", ["all", "reachable"])
def test_a_batch_may_change_an_answer_only_by_rounding(positions):
    weights = np.random.default_rng(0).normal(size=(9, 9)).astype(np.float32)
    how = {"batch": True, "board": "vector", "returns": "scores", "positions": positions}
    audit = pp.audit(lambda b: (b - b.mean(0)) / (b.std(0) + 1e-5) @ weights, **how)
    assert not audit.exact and "training mode" in audit.notes[0]
    for network in (
        lambda b: b.astype(np.float32) @ weights,
        lambda b: b @ np.sign(weights) - len(b),
        lambda b: 1 + 1e-7 * np.sin(len(b) + b @ weights),  # nothing but near-ties
    ):
        assert pp.audit(network, **how).exact


def test_a_class_or_its_bare_method_is_refused():
    class AI:
        def move(self, board):
            return first_free(board)

    for agent, cause in [(AI, "is a class"), (AI.move, "no object")]:
        with pytest.raises(pp.InputError, match=cause):
            pp.audit(agent)
