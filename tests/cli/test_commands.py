import subprocess
import sys
import textwrap
from pathlib import Path

import pandas as pd
import pytest


def test_solve(cli):
    assert cli("solve", "--json").json == {
        "game": "tictactoe", "nodes": 765, "edges": 2096, "positions": 5478,
        "value": 0, "distance": 9,
    }  # fmt: skip
    found = cli("solve", "--position", "x../.../...", "--json").json
    assert (found["position"], found["value"], found["optimal_moves"]) == ("X........", 0, [4])


def test_match_gives_odds_and_counts(cli):
    found = cli("match", "rules", "rules", "--games", 1000, "--json").json
    assert found["x_wins"] == pytest.approx(0.3) and sum(found["sampled"].values()) == 1000


def test_train_then_audit(cli):
    assert (
        cli("train", "q", "--set", "discount=0.5", "--game", "misere", "--out", "q.npz").status == 0
    )
    audited = cli("audit", "q.npz", "--require", "optimal", "--out", "table.csv", "--json")
    assert (audited.status, audited.json["game"], audited.json["optimal"]) == (0, "misere", True)
    assert pd.read_csv("table.csv").p_optimal.tolist() == [1] * 4520


def test_an_unmet_requirement_gives_status_1_after_the_audit(cli):
    audited = cli("audit", "rules", "--require", "unbeatable")
    assert (audited.status, audited.err) == (1, "The agent is not unbeatable.\n")
    assert "Shortest refutation as O" in audited.out and "[X]" in audited.out


def test_a_function_in_a_file(cli):
    Path("mine.py").write_text(
        "def move(position):\n    print('hm')\n    return position.index('.')\n"
    )
    assert cli("audit", "mine.py:move", "--json").json["faulty"] == 1869


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("solve --position XX.......", "impossible"),
        ("solve --position XXXOO....", "game is over"),
        ("solve --game chess", "no game 'chess'"),
        ("solve --game mnk:4x4", "mnk:4x3:3"),
        ("solve --game mnk:3x3:4", "4 in a line"),
        ("solve --nonsense", "--nonsense"),
        ("audit", "AGENT"),
        ("audit rule", "did you mean 'rules'"),
        ("audit absent.npz", "no file absent.npz"),
        ("audit rules --seat Z", "X or O"),
        ("audit rules --seed -1", "seed"),
        ("audit rules --out table.xls", ".csv or .parquet"),
        ("audit rules:depth=1", "no settings"),
        ("match rules rules --games 0", "number of games"),
        ("train rules --out a", "no learner"),
        ("train q --out a --set rat=1", "did you mean 'rate'"),
        ("train q --out a --set rate=2", "from 0 to 1"),
        ("train q --out a --set rate=nan", "from 0 to 1"),
        ("train q --out a --set symmetry=maybe", "true or false"),
        ("train q --out a --set rate", "KEY=VALUE"),
        ("train q --out a --seat X", "--against"),
        ("train q --out .", "folder"),
    ],
)
def test_bad_input_gets_one_sentence_and_writes_nothing(cli, command, cause):
    assert cli(*command.split()).refused(cause)
    assert not list(Path().iterdir())


def test_a_saved_agent_that_is_damaged_or_for_another_game_is_refused(cli):
    cli("train", "q", "--games", 10, "--out", "q.npz")
    assert cli("audit", "q.npz", "--game", "misere").refused("made for tictactoe, not misere")
    Path("q.npz").write_bytes(Path("q.npz").read_bytes()[:-40])
    assert cli("audit", "q.npz").refused("damaged")


def test_help_imports_nothing_heavy():
    program = (
        "from perfectplay.cli.main import run; import sys; run(['--help']); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "Judge" in loaded and not {"numpy", "numba", "pandas"} & set(loaded)


@pytest.mark.parametrize(
    "command",
    [
        "audit table.csv --out table.csv",
        "review table.csv --out ./table.csv",
        "tabulate table.csv --out table.csv",
        "grade mine.py:move table.csv --out table.csv",
        "train q --against mine.py:move --out mine.py",
        "train q --game maze:table.csv --out table.csv",
    ],
)
def test_no_command_writes_over_its_input(cli, command):
    for name in ("table.csv", "mine.py"):
        Path(name).write_text("mine")
    assert cli(*command.split()).refused("would replace an input")
    assert {path.read_text() for path in Path().iterdir()} == {"mine"}


@pytest.mark.parametrize(
    ("command", "name"), [("report rules", "summary.csv"), ("sweep q", "intervals.csv")]
)
def test_a_folder_of_someone_elses_files_is_refused(cli, command, name):
    Path(name).write_text("mine")
    assert cli(*command.split(), "--out", ".").refused("other than what perfectplay wrote")
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]


@pytest.mark.parametrize("command", ["audit rules", "train q", "report rules", "sweep q"])
@pytest.mark.parametrize("out", ["x" * 300 + ".csv", "loop/table.csv"], ids=["long", "loop"])
def test_a_path_that_cannot_be_used_is_refused(cli, command, out):
    Path("loop").symlink_to("loop")
    assert cli(*command.split(), "--out", out).refused("Cannot write")


def test_a_seat_that_never_moves_is_refused(cli):
    assert cli("audit", "rules", "--game", "mnk:3x3:1", "--seat", "O").refused("O never moves")


def test_a_verdict_on_one_seat_says_so(cli):
    assert "Optimal as X: " in cli("audit", "perfect", "--seat", "X").out
    assert "Unbeatable as O, but" in cli("audit", "expert", "--seat", "O").out


def test_a_report_tells_functions_of_one_name_apart_and_marks_partial_figures(cli):
    for name in ("ada", "ben"):
        Path(f"{name}.py").write_text("move = lambda position: position.index('.')")
    rows = cli("report", "ada.py:move", "ben.py:move", "--positions", "reachable").out.splitlines()
    assert [row.split()[0] for row in rows[3:]] == ["ada.py:move", "ben.py:move"]
    assert all(row.count("~") == 2 for row in rows[3:])
    assert pd.read_csv("reports/tictactoe/summary.csv").coverage.tolist() == ["reachable"] * 2


@pytest.mark.parametrize(
    "command", ["compare mine.py:move rules", "export --out a.json --agent mine.py:move"]
)
def test_the_wrong_conventions_are_refused_wherever_no_diagnosis_is_shown(cli, command):
    Path("mine.py").write_text("move = lambda board: (board.ravel() == 0).argmax()")
    assert cli(*command.split(), "--game", "mnk:2x3:3").refused("so it gets no score")


def test_a_closed_pipe_is_not_taken_for_a_verdict():
    program = "import sys; from perfectplay.cli.main import main; sys.stdin.read(); main()"
    command = [sys.executable, "-u", "-c", program, "audit", "perfect", "--require", "optimal"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.close()
        process.stdin.close()
    assert process.returncode == 141


def test_an_adapter_to_finish_is_printed_so_that_it_can_be_copied(cli):
    Path("mine.py").write_text("def ai(board, depth, w):\n    return w.pick(board.cells)\n")
    refusal = cli("audit", "mine.py")
    names = {}
    exec(textwrap.dedent(refusal.err.partition("\n")[2]), names)
    assert refusal.status == 2 and callable(names["move"])
