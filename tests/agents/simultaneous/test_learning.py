import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import perfectplay as pp
from perfectplay.agents.learners import training
from perfectplay.solver.simultaneous.duel import Duel

SAVED = Path(__file__).parent / "saved"


def naive_self_play(duel, matches, sees_lives, decay, max_frames):
    rng, tables = training.generator(0, 1), ({}, {})

    def row(seat, state):
        return tables[seat].setdefault(state if sees_lives else state[2], np.zeros(15, np.float32))

    def choose(entries, epsilon):
        if rng.random() < epsilon:
            return int(rng.random() * 15)
        best = (entries == entries.max()).nonzero()[0]
        return best[int(rng.random() * len(best)) if len(best) > 1 else 0]

    for match in range(matches):
        state = duel.start
        for _ in range(max_frames):
            inputs = [choose(row(seat, state), max(0.05, decay**match)) for seat in (0, 1)]
            after = duel.step(state, *inputs)
            over = 0 in after[:2]
            reward = 0.1 * ((state[1] - after[1]) - (state[0] - after[0]))
            reward += 10 * ((after[1] == 0) - (after[0] == 0))
            for seat, sign in enumerate((1, -1)):
                target = sign * reward + (0 if over else 0.9 * float(row(seat, after).max()))
                old = float(row(seat, state)[inputs[seat]])
                row(seat, state)[inputs[seat]] = old + 0.1 * (target - old)
            state = after
            if over:
                break
    return tables


@pytest.mark.parametrize("sees_lives", [False, True])
def test_the_fighter_is_textbook_q_learning(sees_lives):
    settings = {"sees_lives": sees_lives, "decay": 0.95, "max_frames": 120}
    fighter = pp.train("q", 100, game="duel:2", **settings)
    expected = np.zeros_like(fighter.arrays["q"])
    for seat, table in enumerate(naive_self_play(Duel(2), 100, **settings)):
        for state, entries in table.items():
            x_lives, o_lives, layout = state if sees_lives else (1, 1, state)
            expected[seat, x_lives - 1, o_lives - 1, layout] = entries
    assert expected.any() and np.allclose(fighter.arrays["q"], expected, atol=1e-6)
    assert 0 < fighter.stages[0].unfinished < 100


@pytest.mark.parametrize("seat", ["X", "O"])
def test_it_learns_to_beat_the_scripted_fighter_in_its_own_seat(seat):
    fighter = pp.train("q", 5000, game="duel:3", against="rules", seat=seat)
    wins = pp.match(fighter, "rules").x_wins if seat == "X" else pp.match("rules", fighter).o_wins
    assert wins > 0.9 and not fighter.arrays["q"][int(seat == "X")].any()
    last = pp.train(fighter, 100, against="rules", seat=seat).stages[-1]
    assert last.wins > 80 and last.games == 100


def test_it_cannot_beat_perfect_play_on_balance():
    stage = pp.train("q", 200, game="duel:1", against="perfect").stages[0]
    assert stage.losses > 5 * stage.wins


@pytest.mark.parametrize("game", ["duel:1", "maze"])
def test_the_seed_alone_decides_what_is_learned(game, monkeypatch):
    def learned(**options):
        return [a.tobytes() for a in pp.train("q", 40, game=game, **options).arrays.values()]

    first = learned()
    monkeypatch.setattr(training, "_PIECE_SECONDS", 0)
    assert learned(checkpoints=2) == first != learned(seed=1)


def test_a_curious_mouse_needs_fewer_steps_and_knows_nothing_before_the_goal():
    steps = [pp.train("q", game="maze", curiosity=c).stages[0].frames for c in (1, 0)]
    assert 2 * steps[0] < steps[1]
    lost = pp.train("q", 3, game="maze", max_frames=10)
    assert lost.stages[0].unfinished == 3 and not lost.arrays["worth"].any()
    assert not pp.audit(lost).sound


@pytest.mark.parametrize("game", ["duel:2", "maze"])
def test_ctrl_c_saves_and_the_file_resumes(game, tmp_path):
    def interrupt(agent):
        if agent.games:
            raise KeyboardInterrupt

    path = tmp_path / "agent.npz"
    with pytest.raises(KeyboardInterrupt, match="after 10 games"):
        pp.train("q", 40, game=game, checkpoints=2, watch=interrupt, out=path)
    resumed, unsaved = pp.train(path, 5), pp.train(pp.train("q", 10, game=game), 5)
    assert resumed.stages == unsaved.stages and resumed.curve.games.tolist() == [0, 10]
    assert all((resumed.arrays[name] == array).all() for name, array in unsaved.arrays.items())


def test_a_fighter_saved_in_format_1_still_opens():
    fighter = pp.load(SAVED / "fighter-1.npz")
    assert (fighter.game.name, fighter.games) == ("duel:2:left-first", 60)
    # This changes if the layouts or the inputs are ever numbered in another order.
    assert pp.best_response(fighter).score == pytest.approx(0.9203538244)


def test_a_mouse_saved_in_format_1_still_opens_without_its_maze_file():
    mouse = pp.load(SAVED / "mouse-1.npz")
    assert mouse.game.rows == ("S.#G", "#...") and pp.audit(mouse).optimal
    assert mouse.move_probabilities("1,3") == {"up": 1}


JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.text() | st.sampled_from(["duel", "maze", "q"]),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=4,
)
KEYS = st.sampled_from(["version", "game", "grid", "learner", "settings", "stages", "checkpoints"])


@given(st.sampled_from(["fighter-1.npz", "mouse-1.npz"]), st.dictionaries(KEYS, JSON, max_size=1))
@example("fighter-1.npz", {})
@example("mouse-1.npz", {})
def test_any_header_gives_the_same_agent_or_a_clear_error(tmp_path_factory, name, change):
    path = tmp_path_factory.getbasetemp() / "changed.npz"
    with zipfile.ZipFile(SAVED / name) as source, zipfile.ZipFile(path, "w") as changed:
        for member in source.namelist():
            data = source.read(member)
            header = member == "agent.json"
            changed.writestr(member, json.dumps(json.loads(data) | change) if header else data)
    try:
        loaded = pp.load(path)
    except pp.InputError as error:
        assert change and "changed.npz" in str(error)
    else:
        original = pp.load(SAVED / name)
        assert all((loaded.arrays[n] == array).all() for n, array in original.arrays.items())
