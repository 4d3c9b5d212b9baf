"""Pickles, arrays, workbooks and text: reading one never runs code."""

import logging
import os
import pickle
import unicodedata
import zipfile
from collections import OrderedDict, defaultdict
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import perfectplay as pp
from perfectplay.agents.adapters import logs, sheets
from saved_tables import (
    BOARD,
    ROW,
    TEXT,
    TWO,
    played,
    save,
    saved,
)


@pytest.mark.parametrize(
    "text",
    [
        str({(tuple(BOARD), np.int64(move)): np.float64(score) for move, score in TWO.items()}),
        str({BOARD: np.array(ROW)}),
        f"{TEXT}:{','.join(map(str, ROW))}\n",
        "\r\n".join(f"{(list(BOARD), move)}: {score}" for move, score in TWO.items()),
    ],
)
def test_a_dict_that_was_written_as_text(text):
    Path("q.txt").write_text(text)
    assert played("q.txt") == {1: 0.5, 3: 0.5}


def test_text_that_would_run_is_refused():
    Path("q.txt").write_text("{'X........': __import__('os').mkdir('made')}")
    with pytest.raises(pp.InputError, match="none of plain data"):
        pp.audit("q.txt")
    assert not Path("made").exists()


def zeros():
    raise AssertionError("a factory is never called")


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_plain_data_is_read_from_a_pickle_of_any_protocol(protocol):
    grid = np.asfortranarray(np.reshape(ROW, (3, 3)).astype(">f4"))
    scalars = OrderedDict({np.int64(move): np.float32(score) for move, score in TWO.items()})
    for row in (grid, scalars, np.array(ROW, object)):
        table = defaultdict(zeros, {tuple(np.array(list(BOARD))): row})
        Path("policy").write_bytes(pickle.dumps(table, protocol))
        assert played("policy") == {1: 0.5, 3: 0.5}


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("made",)


@pytest.mark.parametrize("name", ["t.pkl", "t.npy", "t.csv.bak"])
def test_anything_else_in_a_pickle_is_refused_by_name_and_never_run(name):
    with pytest.raises(pp.InputError, match=r"holds \w+\.mkdir, and only plain data"):
        pp.audit(save(name, {BOARD: MakesAFolder()}))
    assert not Path("made").exists()
    with pytest.raises(pp.InputError, match=r"holds pathlib\."):
        pp.audit(save(name, {BOARD: 1, "where": Path()}))


def test_a_sound_file_of_another_kind_is_not_called_damaged():
    with zipfile.ZipFile("net.pth", "w") as archive:
        archive.writestr("net/data.pkl", b"\x80\x02ctorch._utils\n_rebuild_tensor_v2\n)R.")
    np.savez("weights.npz", w=np.ones((9, 5)), b=np.ones(5))
    Path("cut.p").write_bytes(pickle.dumps({BOARD: ROW})[:-9])
    causes = {
        "net.pth": "a model's weights",
        "weights.npz": "not a board|no table",
        save("w.npy", np.ones((4, 4, 4))): r"shape \(4, 4, 4\), not a table",
        "cut.p": "cut off",
    }
    for name, cause in causes.items():
        with pytest.raises(pp.InputError, match=cause) as refusal:
            pp.audit(name)
        assert "damaged" not in str(refusal.value)


def test_the_one_sheet_that_fits_is_read():
    book = openpyxl.Workbook()
    book.active.append(["Notes on my table"])
    for row in (["board", "move"], [], [BOARD, 1]):
        (book.create_sheet("Q") if "Q" not in book else book["Q"]).append(row)
    book.save("t.xlsx")
    assert played("t.xlsx") == {1: 1}
    book.copy_worksheet(book["Q"])
    book.save("t.xlsx")
    with pytest.raises(pp.InputError, match="could both be meant"):
        pp.audit("t.xlsx")


def test_a_file_past_the_limit_is_refused_unread():
    with Path("table.csv").open("wb") as file:
        file.truncate(sheets.MAX_BYTES + 1)
    with pytest.raises(pp.InputError, match=r"holds 256\.1 MB, and the limit is 256 MB"):
        pp.audit("table.csv")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_log_as_excel_saves_it(encoding):
    Path("log.txt").write_bytes("x\to\tmoves\r\nZoë\t€\t0 4\r\n".encode(encoding))
    assert list(pp.review("log.txt").players) == ["Zoë", "€"]


def test_composed_and_decomposed_accents_are_one_name():
    names = [unicodedata.normalize(form, "José") for form in ("NFD", "NFC")]
    pd.DataFrame({"x": names, "o": "ada", "moves": ["0 4", 4]}).to_excel("log.xlsx")
    assert pp.review("log.xlsx").players["José"]["games"] == 2


def test_an_oversized_log_is_refused_before_a_move_is_read(monkeypatch):
    monkeypatch.setattr(logs, "MAX_GAMES", 2)
    with pytest.raises(pp.InputError, match="over 2 games"):
        pp.review(save("log.csv", [("x", "o", "moves"), *[("a", "b", "no move")] * 3]))


@pytest.mark.parametrize(
    ("first", "second", "move"),
    [("5", "1,200", None), ("0,5", "1.200", None), ("1,5", "1,200", 1), ("1.1", "1.200", 4)],
)
def test_a_separator_of_thousands_is_never_read_as_a_decimal_one(first, second, move, tmp_path):
    (tmp_path / "q.csv").write_text(f"X........;0;{first};0;0;{second};0;0;0;0\n")
    if move is None:
        with pytest.raises(pp.InputError, match="decimals or thousands"):
            pp.agent(tmp_path / "q.csv")
    else:
        assert pp.agent(tmp_path / "q.csv").move_probabilities("X........")[move] == 1


@pytest.mark.parametrize(
    ("start", "cause"), [(b"\xac\xed\0\5ur", "Java serialised"), (b"\x81", "neither text nor")]
)
def test_a_binary_file_gets_one_sentence_and_no_remark(start, cause, capsys, monkeypatch):
    monkeypatch.setattr(logging.getLogger("bs4"), "propagate", False)  # past pytest's own handler
    with pytest.raises(pp.InputError, match=cause):
        pp.audit(saved(start + b"\0\x81\x8d\xff" * 50, "q.dat"))
    assert not capsys.readouterr().err


class Learner:
    def __init__(self):
        self.epsilon, self.table = 0.1, {BOARD: ROW}


def test_an_object_is_refused_and_its_attributes_are_read():
    with pytest.raises(pp.InputError, match=r"\.Learner, and only plain .* vars\(agent\)"):
        pp.audit(save("agent.pkl", Learner()))
    assert played(save("agent.pkl", vars(Learner()))) == {1: 0.5, 3: 0.5}
