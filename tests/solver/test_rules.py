import pickle
import random
import subprocess
import sys
import threading
from dataclasses import dataclass, field
from enum import Enum
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import perfectplay as pp
from perfectplay.solver.games import listing
from perfectplay.solver.games.nim import Nim

EXAMPLES = Path(__file__).parents[2] / "examples" / "games"
COUNTDOWN = """
START = 7
def initial_state(): return START, "a"
def player(state): return state[1]
def actions(state): return [take for take in (1, 2) if take <= state[0]]
def result(state, take): return state[0] - take, "ba"[state[1] == "b"]
def terminal(state): return state[0] == 0
def utility(state): return 1 if state[1] == "b" else -1
"""


def countdown(**changes):
    """Take one or two from seven; whoever takes the last wins. The first player does."""
    names = {}
    exec(COUNTDOWN, names)
    del names["__builtins__"]  # older SciPy leaves something there that cannot be pickled
    return SimpleNamespace(**names | changes)


def wrapped(pack, unpack):
    """The same game, with its states in another form."""
    plain = countdown()
    return countdown(
        initial_state=lambda: pack(*plain.initial_state()),
        result=lambda state, take: pack(*plain.result(unpack(state), take)),
        player=lambda state: plain.player(unpack(state)),
        actions=lambda state: plain.actions(unpack(state)),
        terminal=lambda state: plain.terminal(unpack(state)),
        utility=lambda state: plain.utility(unpack(state)),
    )


@pytest.mark.parametrize(
    ("game", "states", "due", "value", "optimality"),
    [
        ("nim:1,3,5,7", 752, 750, -1, 0.282078),
        ("nim:3,4,5", 232, 230, 1, 0.363539),
        ("hexapawn", 135, 70, -1, 0.821429),
        ("hexapawn:4x4", 20_286, 11_420, 1, 0.783184),
        ("nim-misere:1,3,5,7", 752, 750, -1, 0.282078),
        ("openspiel:nim", 752, 750, -1, 0.282078),
        ("openspiel:hex(board_size=3)", 5514, 4520, 1, 0.661413),
        ("openspiel:dots_and_boxes", 5547, 5531, 1, 0.532551),
        ("openspiel:clobber(rows=3,columns=4)", 13_343, 12_347, -1, 0.816943),
    ],
)
def test_figures_from_a_naive_minimax(game, states, due, value, optimality):
    if game.startswith("openspiel"):
        pytest.importorskip("pyspiel")
    solution, audit = pp.solve(game), pp.audit("random", game)
    assert (solution.positions, audit.figures.positions, solution.value()) == (states, due, value)
    assert audit.optimality == pytest.approx(optimality, abs=1e-6)


def test_hexapawn_merges_mirror_images():
    assert [pp.solve(game).nodes for game in ("hexapawn", "hexapawn:4x4")] == [71, 10_173]


def test_nim_follows_boutons_theorem():
    frame = pp.solve("nim:3,4,5").to_frame()
    piles = frame.position.str.extract(r"(\d), (\d), (\d)").astype(int)
    assert ((frame.value > 0) == (piles[0] ^ piles[1] ^ piles[2] != 0)).all()


def test_the_example_games():
    wild = pp.solve(EXAMPLES / "wild.py")
    assert (wild.value(), wild.optimal_moves(".........")) == (1, [(4, "O"), (4, "X")])
    kalah = pp.solve(EXAMPLES / "kalah.py").game
    assert [kalah.seat_to_move(position) for position in kalah.replay([1, 2])] == ["X", "X", "O"]


class Side(Enum):
    A = "a"
    B = "b"


@dataclass
class Mutable:
    left: int
    side: Side
    notes: set = field(default_factory=lambda: {"x", "y", "z"})


class Bare:
    __slots__ = ("left", "side")

    def __init__(self, left, side):
        self.left, self.side = left, side


@pytest.mark.parametrize(
    ("pack", "unpack", "opening"),
    [
        (lambda n, p: [[n], p], lambda s: (s[0][0], s[1]), "[[7], 'a']"),
        (lambda n, p: f"{p}{n}", lambda s: (int(s[1]), s[0]), "a7"),
        (lambda n, p: np.array([n, ord(p)]), lambda s: (s[0], chr(s[1])), "[7, 97]"),
        (lambda n, p: {"p": p, "n": n}, lambda s: (s["n"], s["p"]), "{'n': 7, 'p': 'a'}"),
        (
            lambda n, p: Mutable(n, Side(p)),
            lambda s: (s.left, s.side.value),
            "Mutable(left=7, notes={'x', 'y', 'z'}, side=A)",
        ),
        (Bare, lambda s: (s.left, s.side), "Bare(left=7, side='a')"),
        (lambda n, p: (n, p) if n == 7 else [n, p], tuple, "(7, 'a')"),
    ],
)
def test_a_state_may_be_made_of_anything_plain(pack, unpack, opening):
    solution = pp.solve(wrapped(pack, unpack))
    assert (solution.positions, solution.game.opening) == (14, opening)
    assert solution.optimal_moves(pack(5, "b")) == [2]
    assert solution.move_values(opening.replace(" ", "")) == {1: (1, 5), 2: (-1, 4)}
    assert pp.audit(pp.train("valuenet", 3000, game=solution.game)).optimal


@dataclass(frozen=True)
class Take:
    count: int


@pytest.mark.parametrize(
    ("pack", "unpack", "best"),
    [(Take, lambda a: a.count, Take(1)), (lambda n: [n], lambda a: a[0], (1,)), (str, int, "1")],
)
def test_an_action_may_be_too(pack, unpack, best):
    plain = countdown()
    solution = pp.solve(
        countdown(
            actions=lambda state: map(pack, plain.actions(state)),
            result=lambda state, action: plain.result(state, unpack(action)),
        )
    )
    assert solution.optimal_moves((7, "a")) == [best]
    assert solution.game.after("(7, 'a')", pack(2)) == "(5, 'b')"


def test_a_game_may_be_long_and_have_many_moves():
    long = pp.solve(countdown(initial_state=lambda: (301, "a")))
    assert (long.value(), long.distance()) == (1, 201)
    wide = pp.solve("nim:100")
    assert (wide.game.moves, wide.optimal_moves(wide.game.opening)) == (100, [(0, 100)])
    assert pp.audit("random", wide.game).seats["X"].refutation == [(0, 99), (0, 1)]
    assert pp.audit(pp.train("q", 100_000, game=wide.game, exploring_starts=True)).optimal


class Aima:
    """As the third edition's code has it, with a utility for either player."""

    initial = 7, "MAX"

    def actions(self, state):
        return [take for take in (1, 2) if take <= state[0]]

    def result(self, state, take):
        return state[0] - take, {"MAX": "MIN", "MIN": "MAX"}[state[1]]

    def utility(self, state, player):
        return -1 if state[1] == player else 1

    def terminal_test(self, state):
        return not self.actions(state)

    def to_move(self, state):
        return state[1]

    def display(self, state):
        print("*" * state[0])


def test_an_aima_game():
    solution = pp.solve(Aima())
    assert (solution.value(), solution.game.draw("(7, 'MAX')")) == (1, ["*******"])
    assert solution.game.fingerprint == pp.solve(countdown()).game.fingerprint


def altering(state, take):
    state[0], state[1] = state[0] - take, "ba"[state[1] == "b"]
    return state


def altering_late(state, take):
    return altering(state if state[0] < 4 else list(state), take)


def changing():
    calls = count()
    return lambda state: [1, 2][: min(state[0], 2 if next(calls) < 12 else 1)]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (
            {"initial_state": lambda: [7, "a"], "result": altering},
            r"result\(\[7, .*1\) alters",
        ),
        ({"initial_state": lambda: [7, "a"], "result": altering_late}, "alters the state"),
        ({"result": lambda state, take: None}, r"result\(\(7, 'a'\), 1\) returns None"),
        ({"actions": lambda state: [2] * (state[0] > 1)}, r"\(1, 'b'\) has no action"),
        ({"actions": lambda state: [1 // (state[0] - 3) * 0 + 1]}, r"actions\(\(3, 'a'\)\) raised"),
        ({"actions": changing()}, "the answer of actions for .* changed"),
        ({"actions": lambda state: [random.choice([1, 1])]}, "draw random numbers"),
        ({"utility": lambda state: None}, "utility gives None"),
        ({"player": lambda state: state[0] % 3}, "more than two players"),
        ({"terminal": lambda state: True}, "over before the first move"),
        ({"initial_state": lambda: (7, iter("ab"))}, "state .* cannot be a key"),
        ({"canonical": lambda state: state[0] // 2}, "canonical merges states of different values"),
        ({"canonical": lambda state: state[0] % 3}, "lead to different forms"),
        (
            {"result": lambda state, take: (state[0] - take or 3, "a")},
            r"repeat a state.*\(3, 'a'\) -> .* -> \(3, 'a'\)",
        ),
        ({"chances": None}, "has chance"),
        ({"terminal": None}, "has no function terminal"),
    ],
)
def test_wrong_rules_are_refused_with_the_state_and_the_cause(changes, cause):
    with pytest.raises(pp.InputError, match=cause) as refusal:
        pp.solve(countdown(**changes))
    assert "\n" not in str(refusal.value)


def test_a_game_without_end_is_refused_at_the_limit(monkeypatch):
    monkeypatch.setattr(listing, "MAX_STATES", 500)
    with pytest.raises(pp.InputError, match="over 500 states"):
        pp.solve(countdown(result=lambda state, take: (state[0] + take, "a")))


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        ("kuhn_poker", "has chance in it and has hidden information"),
        ("matrix_rps", "simultaneous moves"),
        ("catch", "does not have two players"),
        ("clober", "did you mean 'clobber'"),
        ("clobber(side=3)", "Unknown parameter 'side'"),
    ],
)
def test_openspiel_games_of_other_kinds_are_refused(cli, game, cause):
    pytest.importorskip("pyspiel")
    assert cli("solve", "--game", f"openspiel:{game}").refused(cause)


def test_go_is_solved_with_its_history():
    pyspiel = pytest.importorskip("pyspiel")
    game = pyspiel.load_game("go(board_size=2,komi=0.5,max_game_length=6)")

    def states(state):
        return 1 + sum(states(state.child(action)) for action in state.legal_actions())

    assert pp.solve(game).positions == states(game.new_initial_state())


def test_an_openspiel_move_is_named_under_its_picture(cli):
    pytest.importorskip("pyspiel")
    printed = cli("audit", "random", "--game", "openspiel:nim(pile_sizes=2;2)").out
    assert "pile:1, take:2;" in printed


def test_openspiel_states_that_read_alike_but_play_differently_are_refused(monkeypatch):
    pytest.importorskip("pyspiel")
    from open_spiel.python.games import tic_tac_toe

    monkeypatch.setattr(tic_tac_toe.TicTacToeState, "__str__", lambda state: "a board")
    with pytest.raises(pp.InputError, match="text leaves out"):
        pp.solve(tic_tac_toe.TicTacToeGame())


def test_a_rules_file_is_read_again_once_it_has_changed(tmp_path):
    (path := tmp_path / "countdown.py").write_text(COUNTDOWN)
    assert pp.solve(path).game is pp.solve(str(path)).game and pp.solve(path).value() == 1
    path.write_text(COUNTDOWN.replace("7", "6"))
    assert pp.solve(path).value() == -1


@pytest.mark.parametrize(
    ("code", "name", "cause"),
    [
        ("def f(:", "", r"SyntaxError.*\(rules.py, line 1\)"),
        (COUNTDOWN + "input()", "", "__main__"),
        (COUNTDOWN, ":Nim", "nothing named 'Nim'"),
        ("", "", "no function initial_state, player"),
    ],
)
def test_a_file_that_holds_no_rules_is_refused(tmp_path, code, name, cause):
    (tmp_path / "rules.py").write_text(code)
    with pytest.raises(pp.InputError, match=cause):
        pp.solve(f"{tmp_path}/rules.py{name}")


def test_another_process_numbers_the_states_alike_whatever_its_hashes():
    plain = countdown()
    game = pp.solve(
        SimpleNamespace(
            **{name: getattr(plain, name) for name in ("initial_state", "player", "terminal")},
            utility=plain.utility,
            actions=lambda state: list({"|" * take for take in range(1, state[0] + 1)}),
            result=lambda state, take: plain.result(state, len(take)),
        )
    ).game
    program = "import pickle, sys; print(pickle.load(sys.stdin.buffer).listing.states)"
    printed = subprocess.check_output([sys.executable, "-c", program], input=pickle.dumps(game))
    assert printed.decode().strip() == str(game.listing.states)


@pytest.mark.parametrize("learner", ["q", "valuenet"])
def test_a_saved_agent_needs_its_own_rules_unchanged_and_runs_no_code(tmp_path, learner):
    (path := tmp_path / "saved_rules.py").write_text(COUNTDOWN)
    pp.train(learner, 3000, game=path, out=(saved := tmp_path / "agent.npz"))
    assert pp.audit(saved, path).optimal and pp.audit(pp.load(saved, countdown())).optimal
    with pytest.raises(pp.InputError, match="never runs code"):
        pp.load(saved)
    path.write_text(COUNTDOWN.replace("1 if state", "0 if state"))
    with pytest.raises(pp.InputError, match="other rules"):
        pp.audit(saved, path)
    with pytest.raises(pp.InputError, match="was made for"):
        pp.audit(saved, "tictactoe")


def test_a_saved_network_is_refused_if_its_features_have_changed(tmp_path):
    rules = countdown(features=lambda state: [state[0]])
    pp.train("mlp", 1, game=rules, out=tmp_path / "agent.npz")
    with pytest.raises(pp.InputError, match="other rules"):
        pp.load(tmp_path / "agent.npz", countdown(features=lambda state: [-state[0]]))


@pytest.mark.parametrize(("name", "faulty"), [("q-hexapawn", 0), ("mlp-nim", 146)])
def test_stored_agents_still_fit_the_order_of_nodes_and_features(name, faulty):
    saved = Path(__file__).parents[1] / "fixtures" / "version-1-rules" / f"{name}.npz"
    assert pp.audit(saved).faulty == faulty


def test_another_thread_that_draws_meanwhile_is_not_blamed_on_the_rules():
    calls = count()

    class Interrupted(Nim):
        def actions(self, state):
            if next(calls) % 7 == 0:
                (thread := threading.Thread(target=random.random)).start()
                thread.join()
            return super().actions(state)

    assert pp.solve(Interrupted((3, 4, 5))).positions == 232
