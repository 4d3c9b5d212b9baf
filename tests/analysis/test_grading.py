import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import perfectplay as pp
from perfectplay.analysis.grading import archives, audits
from perfectplay.support.files import write_text

GAME = "mnk:2x3:2"
NAIVE = (Path(__file__).parents[1] / "naive.py").read_text()
CORRECT = f"{NAIVE}\nmove = GAMES['{GAME}'].best_move\n"
FIRST_FREE = "def move(board): return board.index('.')"
NIM = """
def choose(state):
    return min(actions(state))
def actions(state):
    return [(heap, n) for heap, size in enumerate(state[0]) for n in range(1, size + 1)]
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_class(files):
    for name, code in files.items():
        Path("class", name).parent.mkdir(parents=True, exist_ok=True)
        Path("class", name).write_text(code)


def write_zip(path, files):
    Path(path).parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, data in files.items():
            zipped.writestr(name, data)
    return Path(path).read_bytes()


def rows_of(table):
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    return {row["file"].removeprefix("class/"): row for row in rows}


def test_every_file_gets_a_row_that_names_its_problem(cli):
    write_class(
        {
            "=wrong.py": "def move(board): return board.rindex('.')",
            "agents.py": CORRECT,
            "endless.py": "def move(board):\n    while True: pass",
            "nothing/notes.txt": "",
            "own/agent.py": "import lib\ndef move(b): return lib.move(b) * int(open('1').read())",
            "own/lib.py": f"{NAIVE}\nglobals()['move'] = GAMES['{GAME}'].best_move\n",
            "own/1": "1",
            "py.txt": "",
            "syntax.py": "def move(board) return 0",
        }
    )
    graded = cli(
        *f"grade class --function move --game {GAME} --timeout 2 --out g.csv --json".split()
    )
    rows = {Path(row["file"]).stem: row for row in graded.json}
    assert [name for name, row in rows.items() if row["optimal"]] == ["agents", "agent"]
    assert [name for name, row in rows.items() if not row["problem"]] == ["agents", "agent"]
    causes = {"endless": "hangs", "nothing": "no .py file", "py": "rename", "syntax": "SyntaxError"}
    assert all(cause in rows[name]["problem"] for name, cause in causes.items())
    assert rows["=wrong"]["faulty"] == pp.audit(lambda b: b.rindex("."), GAME).faulty
    assert not any("--" in row["feedback"] for row in rows.values())
    assert (graded.status, len(pd.read_csv("g.csv"))) == (0, 7)


def test_each_file_is_read_as_written_and_its_departure_is_named():
    loop = "\nboard = [' '] * 9\nwhile True:\n    board[int(input())] = 'X'\n    board[{}] = 'O'\n"
    write_class(
        {
            "asked.py": FIRST_FREE,
            "broken.py": "def move(board): return helper(board) + None\n"
            "def helper(board): return board.index('.')",
            "from_one.py": f"{FIRST_FREE} + 1",
            "named.py": "def reply(cells): return cells.index(' ')" + loop.format("reply(board)"),
            "slips.py": "def move(b): return b.index(' ') + 1" + loop.format("move(board)"),
        }
    )
    rows = rows_of(pp.grade("class", "move"))
    assert rows["asked.py"]["departure"] is None
    assert rows["from_one.py"]["departure"] == "Its moves count from 1, not from 0."
    assert rows["from_one.py"]["faulty"] == rows["asked.py"]["faulty"] == 1869
    assert rows["named.py"]["departure"] == "Its player is reply, not move. It plays only as O."
    assert (rows["named.py"]["seats"], rows["named.py"]["failures"]) == ("O", 0)
    assert "program.reply" in rows["named.py"]["adapter"]
    # Its own game misreads it too, so this is a bug and no convention.
    assert rows["slips.py"]["bugs"] == "off-by-one" and "--" not in rows["slips.py"]["feedback"]
    assert "move('.........') raised ValueError" in rows["slips.py"]["departure"]
    assert "TypeError" in rows["broken.py"]["error"]


def test_an_adapter_applies_to_all():
    write_class({"a.py": "ORDER = range(6)", "b.py": "ORDER = range(5, -1, -1)", "c.py": ""})
    Path("adapter.py").write_text(
        "def move(program, position, mark):\n"
        "    return next(i for i in program.ORDER if position[i] == '.')"
    )
    table = pp.grade("class", game=GAME, adapter="adapter.py")
    assert list(table.failures[:2]) == [0, 0] and "ORDER" in table.error[2]
    assert table.refutation_x[0] != table.refutation_x[1]


def test_any_game_and_a_seat_that_is_lost_by_force(cli):
    pp.tabulate("perfect", "nim:1,2,4", out="perfect.csv")
    shown = cli("grade", "perfect.csv", "--game", "nim:1,2,4", "--out", "g.csv").out
    row = rows_of(pd.read_csv("g.csv"))["perfect.csv"]
    assert (row["optimal"], row["unbeatable"], row["problem"]) == (True, False, None)
    assert "O loses to a perfect opponent whatever it does" in row["feedback"]
    assert "O loses this game by force" in shown


@pytest.mark.parametrize("function", [None, "move"])
def test_in_another_game_the_player_is_found_by_its_place_in_the_file(function):
    write_class({"a.py": NIM})
    (row,) = rows_of(pp.grade("class", function, game="nim:1,2,4")).values()
    assert (row["failures"], row["optimal"]) == (0, False)
    assert row["departure"] == (function and "Its player is choose, not move.")


def test_a_zip_of_the_class_with_zips_and_notebooks_in_it():
    notebook = '{"cells": [\n{"cell_type": "code", "source": [\n"%s"]}]}' % FIRST_FREE  # noqa: UP031
    inner = write_zip("in.zip", {"src\\ai.py": FIRST_FREE, "__MACOSX/._ai.py": "", "ui.py": ""})
    files = {"hw/ada/hw.zip": inner, "hw/ben/n.ipynb": notebook, "hw/cy.py": "", "hw/dee.zip": "no"}
    write_zip("all.zip", files)
    rows = rows_of(pp.grade("all.zip", "move", game=GAME))
    names = ["ada/hw.zip/src/ai.py", "ben/n.ipynb", "cy.py", "dee.zip"]
    assert list(rows) == [f"all.zip/hw/{name}" for name in names]
    ada, ben, cy, dee = rows.values()
    assert ada["faulty"] == ben["faulty"] > 0
    assert cy["error"].startswith("all.zip/hw/cy.py has no") and "damaged" in dee["error"]
    assert sorted(path.name for path in Path().iterdir()) == ["all.zip", "in.zip"]


def test_a_zip_past_the_limits_is_not_unpacked(monkeypatch):
    monkeypatch.setattr(archives, "MAX_BYTES", 10**6)
    write_zip("class/a.zip", {"../../a.py": FIRST_FREE})
    write_zip("class/b.zip", {"b.py": " " * 2 * 10**6})
    data = b""
    for _ in range(5):
        data = write_zip("class/c.zip", {"c.zip": data})
    errors = pp.grade("class", game=GAME).error
    for error, cause in zip(errors, ["leads out", "limits are", "other zips"], strict=True):
        assert cause in error


def test_a_folder_gets_a_page_for_each_student_and_an_overview(cli):
    write_class({"a.py": "def move(b): return b.index('.') if b[1] == '.' else 1", "b.py": "("})
    command = f"grade class --function move --game {GAME} --out class/graded".split()
    assert cli(*command).status == cli(*command).status == 0
    assert len(pd.read_csv("class/graded/grades.csv")) == 2
    pages = sorted(Path("class/graded").glob("class-*.html"))
    assert all(page.name in Path("class/graded/index.html").read_text() for page in pages)
    assert "Can be beaten" in pages[0].read_text() and "SyntaxError" in pages[1].read_text()
    pages[1].write_text("with my own remarks")
    assert cli(*command).refused(pages[1].name)
    assert cli("grade", "class", "--out", "class").refused("holds the submissions")


def test_tables_and_absent_files_in_the_terminal(cli):
    pp.tabulate("rules", out="=rules.csv")
    shown = cli("grade", "=rules.csv", "absent.py:move", "--out", "g.csv").out
    assert "95.04%" in shown and "There is no file absent.py" in shown
    assert pd.read_csv("g.csv").file[0] == "'=rules.csv"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("a.py --function 1+1", "--function"),
        (". --function move", "files to grade"),
        ("a.py --function move --marks 1,-1,0", "--board"),
        ("a.py --function move --game chess", "no game"),
        ("a.py --adapter absent.py", "absent.py cannot be read"),
        ("a.py --game hexapawn --board grid", "games of lines"),
        ("a.py --out grades.xlsx", ".csv"),
    ],
)
def test_a_bad_request_is_not_blamed_on_the_files(cli, arguments, cause):
    assert cli("grade", *arguments.split()).refused(cause)


def test_submissions_keep_their_own_names_and_libraries():
    uses = "import colorsys\ndef move(b): return colorsys.ONE_THIRD and b.index('.')"
    write_class({"a\x01.py": uses, "a\x02.py": "(", "colorsys.py": "broken("})
    table = pp.grade("class", "move", game=GAME)
    assert [name[6:] for name in table.file] == [r"a\x01.py", r"a\x02.py", "colorsys.py"]
    assert table.failures[0] == 0


def test_ctrl_c_keeps_the_finished_rows_and_only_unchanged_ones_are_resumed(cli, monkeypatch):
    audited, audit, stops = [], audits._audit, ["class/c.py"]

    def watched(name, *arguments):
        if name in stops:
            raise KeyboardInterrupt
        audited.append(name[6])
        return audit(name, *arguments)

    monkeypatch.setattr(audits, "_audit", watched)
    monkeypatch.setattr(audits, "_MAX_AT_ONCE", 1)
    write_class({"a.py": FIRST_FREE, "b/ai.py": FIRST_FREE, "c.py": FIRST_FREE})
    write_text("g.csv", "earlier")
    command = f"grade class --function move --game {GAME} --out g.csv".split()
    stopped = cli(*command)
    assert stopped.status == 130 and "class/b/ai.py" in stopped.out
    kept = pd.read_csv("g.partial.csv")
    assert kept.faulty[0] > 0 and "interrupted" in kept.error[2]
    assert Path("g.csv").read_text() == "earlier"
    stops.clear()
    write_class({"b/ai.py": CORRECT})
    assert "Resuming: 1 of 3" in cli(*command).err
    assert audited == ["a", "b", "b", "c"]
    assert list(pd.read_csv("g.csv").optimal) == [False, True, False]
    assert sorted(path.name for path in Path().iterdir()) == ["class", "g.csv"]


@pytest.mark.skipif(os.name != "posix", reason="needs SIGTERM")
def test_rows_come_through_a_pipe_as_they_finish_and_sigterm_keeps_them():
    write_class({"a.py": FIRST_FREE, "b.py": "import time\ndef move(b): time.sleep(600)"})
    command = f"grade class --function move --game {GAME} --timeout 600 --out g.csv".split()
    program = Path(sys.executable).with_name("perfectplay")
    with subprocess.Popen([program, *command], stdout=subprocess.PIPE, text=True) as grading:
        assert any(line.startswith("class/a.py") for line in grading.stdout)
        grading.terminate()
        assert grading.wait() == -signal.SIGTERM
    assert list(pd.read_csv("g.partial.csv").error.isna()) == [True, False]


def test_what_is_no_path_gets_a_sentence():
    for files in ([len], len):
        with pytest.raises(pp.InputError, match="Only files and folders"):
            pp.grade(files)
    long = "x" * 300
    assert pp.grade([long, f"{long}.py", f"{long}.py:move"], "move").error.notna().all()
