import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import perfectplay as pp


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "agent.npz"
    pp.train("q", 2000, against="rules", seat="O", seed=3, discount=0.8, checkpoints=2).save(path)
    return path


def rewritten(path, members):
    copy = path.with_name("changed.npz")
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            target.writestr(name, members.get(name, source.read(name)))
    return copy


def header_of(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("agent.json"))


def test_the_file_records_the_game_learner_settings_and_seed(saved):
    header = header_of(saved)
    assert (header["version"], header["game"], header["learner"]) == (1, "tictactoe", "q")
    assert (header["settings"]["discount"], header["stages"][0]["seed"]) == (0.8, 3)
    agent = pp.load(saved)
    assert agent.record[["games", "against", "seat"]].values.tolist() == [[2000, "rules", "O"]]
    assert agent.curve.games.tolist() == [0, 500, 2000]


def test_saving_what_was_loaded_gives_the_same_bytes(saved, tmp_path):
    pp.load(saved).save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == saved.read_bytes()


def test_damage_to_a_byte_that_nothing_reads_is_harmless(saved):
    content = bytearray(saved.read_bytes())
    content[10] ^= 1  # the time at which the first member was written
    (damaged := saved.with_name("touched.npz")).write_bytes(content)
    assert pp.audit(pp.load(damaged)).to_dict()["seats"] == pp.audit(saved).to_dict()["seats"]


@given(st.data())
def test_any_damage_is_refused_or_harmless(saved, data):
    content = bytearray(saved.read_bytes())
    place = data.draw(st.integers(0, len(content) - 1))
    if data.draw(st.booleans()):
        del content[place:]
    else:
        content[place] ^= data.draw(st.integers(1, 255))
    damaged = saved.with_name("damaged.npz")
    damaged.write_bytes(content)
    try:
        agent = pp.load(damaged)
    except pp.InputError as error:
        assert "damaged" in str(error) and "\n" not in str(error)
    else:
        assert all((agent.arrays[k] == array).all() for k, array in pp.load(saved).arrays.items())


@given(
    st.sampled_from(["format", "version", "game", "learner", "settings", "stages", "checkpoints"]),
    st.recursive(
        st.none() | st.integers() | st.floats() | st.text(max_size=4),
        lambda inner: (
            st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2)
        ),
    ),
)
def test_any_header_gives_an_agent_that_works_or_a_clear_error(saved, key, value):
    unchanged = rewritten(saved, {"agent.json": json.dumps(header_of(saved))})
    assert pp.load(unchanged).games == 2000
    changed = rewritten(saved, {"agent.json": json.dumps(header_of(saved) | {key: value})})
    try:
        agent = pp.load(changed)
    except pp.InputError as error:
        assert "changed.npz" in str(error)
    else:
        assert len(pp.train(agent, 10, checkpoints=1).curve) >= 2


def as_npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        as_npy(np.zeros(5, np.float32)),
        as_npy(np.full(2097, np.nan, np.float32)),
        as_npy(np.full(2097, None)),
        pickle.dumps([0.0] * 2097),
    ],
    ids=["short", "nan", "objects", "pickle"],
)
def test_a_wrong_array_is_refused(saved, content):
    with pytest.raises(pp.InputError, match="damaged"):
        pp.load(rewritten(saved, {"q.npy": content}))


def test_a_newer_format_asks_for_an_upgrade(saved):
    with pytest.raises(pp.InputError, match=r"version 2.*upgrade"):
        pp.load(rewritten(saved, {"agent.json": json.dumps(header_of(saved) | {"version": 2})}))


VERSION_1 = Path(__file__).parents[1] / "fixtures" / "version-1"


@pytest.mark.parametrize(
    ("name", "expected"), json.loads((VERSION_1 / "expected.json").read_text()).items()
)
def test_agents_saved_in_format_version_1_still_play_the_same_and_resume(name, expected):
    """These files stand for the ones that users hold. Never write them again."""
    agent = pp.load(VERSION_1 / f"{name}.npz")
    audit = pp.audit(agent)
    found = {
        "optimality": audit.optimality,
        "missing": audit.missing,
        "x_wins": pp.match(agent, "random").x_wins,
    }
    assert found == pytest.approx(expected, abs=1e-12)
    assert agent.curve.games.tolist() == [0, 1000]
    assert pp.train(agent, 10).record.games.tolist() == [1000, 500, 10]


@pytest.mark.parametrize("game", ["tictactoe", "duel:1"])
def test_training_never_saves_over_its_opponent(game, tmp_path):
    path = tmp_path / "opponent.npz"
    pp.train("q", 5, game=game, out=path)
    before = path.read_bytes()
    with pytest.raises(pp.InputError, match="would replace an input"):
        pp.train("q", 9, against=path, out=path)
    assert path.read_bytes() == before


def test_training_never_saves_over_its_maze(tmp_path):
    (path := tmp_path / "maze.txt").write_text("S.G")
    with pytest.raises(pp.InputError, match="would replace an input"):
        pp.train("q", game=f"maze:{path}", out=path)
    assert path.read_text() == "S.G"
