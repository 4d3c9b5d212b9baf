import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest

from perfectplay.agents.adapters.functions import processes, runners

SMALL = ("--game", "mnk:2x3:2")
FIRST_FREE = "def move(board):\n    return board.index('.')\n"


@pytest.fixture(autouse=True)
def no_worker_is_left():
    before = set(psutil.Process().children())
    yield
    assert set(psutil.Process().children()) <= before


def test_each_accident_is_one_failure_and_printing_spoils_nothing(cli):
    Path("mine.py").write_text("""
import os, sys
print("loading")
def move(board):
    print("{"); os.write(1, b"raw"); os.write(2, b"raw")
    while board == "X.....":
        try:
            while True: pass
        except BaseException: pass
    if board == ".X....": os._exit(3)
    if board == "..X...": sys.exit(0)
    if board == "...X..": input("Your move? ")
    return board.index(".")
""")
    audited = cli("audit", "mine.py:move", *SMALL, "--timeout", 3, "--json", "--out", "t.csv")
    assert (audited.json["failures"], audited.json["exact"]) == (3, False)
    kinds = pd.read_csv("t.csv", index_col="position").mistake
    assert kinds[[".X....", "..X...", "...X.."]].tolist() == ["crash", "exception", "exception"]
    assert "(mine.py, line 11)" in audited.json["notes"][0] and "X....." not in kinds


def test_dying_everywhere_ends_the_audit_early(cli):
    Path("mine.py").write_text("import os\ndef move(board):\n    os._exit(1)\n")
    assert cli("audit", "mine.py:move").refused("crashed: its process ended with status 1")


def test_a_script_with_no_main_guard_beside_modules_named_like_ours(tmp_path):
    (tmp_path / "solver.py").write_text(FIRST_FREE)
    (tmp_path / "analysis.py").write_text("from solver import move as first\n")
    (tmp_path / "agents.py").write_text(
        "import analysis\nclass Bot:\n    def act(self, b): return analysis.first(b)\nbot = Bot()\n"
    )
    (tmp_path / "script.py").write_text(
        "import os, perfectplay as pp\nos.fork = None\nprint('once')\n"
        "print(pp.audit('agents.py:bot.act').faulty, pp.audit('solver:move', seat='X').exact)\n"
    )
    printed = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True)
    assert printed.split() == ["once", "1869", "True"]
    assert not list(tmp_path.glob("__pycache__"))


def test_a_sampled_result_does_not_depend_on_the_cores(cli, monkeypatch):
    Path("mine.py").write_text(
        "import random\ndef move(b):\n"
        "    return random.choice([i for i in range(6) if b[i] == '.'])\n"
    )
    results = []
    for count in (1, 3):
        monkeypatch.setattr(runners, "cores", lambda count=count: count)
        results.append(cli("audit", "mine.py:move", *SMALL, "--samples", 5, "--json").json)
    assert results[0] == results[1] and results[0]["sampled"]


def test_a_game_loop_below_the_function_does_not_prevent_a_verdict(cli):
    Path("mine.py").write_text(FIRST_FREE + "while True:\n    input('Your move? ')\n")
    assert cli("audit", "mine.py:move", *SMALL, "--json").json["exact"]


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("\ndef move(board:\n", "SyntaxError: '(' was never closed (mine.py, line 2)"),
        ("def choose(board): pass", "no function named 'move'; it has choose"),
        ("move = 4", "not a function"),
        ("import os; os._exit(7)", "status 7"),
        ("import time\ndef move(b): return Q\nQ = time.sleep(999)", "did not finish"),
        ("def move(board): return [0] * 9", "--returns"),
    ],
)
def test_a_file_that_cannot_be_used_gets_one_sentence(cli, monkeypatch, code, cause):
    seconds = 1 if "sleep" in code else 60  # a file that never loads cannot be in time
    monkeypatch.setattr(processes, "IMPORT_SECONDS", seconds)
    Path("mine.py").write_text(code)
    assert cli("audit", "mine.py:move", "--timeout", seconds).refused(cause)


@pytest.mark.skipif(sys.platform == "win32", reason="needs Unix signals")
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_no_worker_outlives_an_interrupted_audit(tmp_path, ending):
    (tmp_path / "mine.py").write_text("def move(b):\n    open('busy', 'w')\n    while True: pass\n")
    program = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from perfectplay.cli.main import main; main()"
    )
    audit = psutil.Popen([sys.executable, "-c", program, "audit", "mine.py:move"], cwd=tmp_path)
    while not (tmp_path / "busy").exists() and audit.poll() is None:
        time.sleep(0.05)
    workers = audit.children()
    audit.send_signal(ending)
    assert workers and audit.wait(30) == (130 if ending == signal.SIGINT else -ending)
    for worker in workers:
        with suppress(psutil.NoSuchProcess):
            for _ in range(600):
                if worker.status() == psutil.STATUS_ZOMBIE:
                    break
                time.sleep(0.05)
            else:
                worker.kill()
                pytest.fail("A worker was left running.")


CLASSES = """
class AI:
    def move(self, board, mark=None): return board.index(".")
    @staticmethod
    def plain(board, mark): return board.index(".")
class Deep(AI):
    def __init__(self, depth): pass
Q = {}
"""


@pytest.mark.parametrize("name", ["AI.move", "Deep.plain"])
def test_a_method_gets_an_object_if_it_needs_one(cli, name):
    Path("mine.py").write_text(CLASSES)
    assert cli("audit", f"mine.py:{name}", *SMALL, "--json").json["failures"] == 0


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("AI", "is a class"),
        ("Deep.move", "ai = Deep("),
        ("AI().move", "AI.move"),
        ("Q", "audit(Q)"),
    ],
)
def test_a_name_that_is_no_agent_gets_the_fix(cli, name, cause):
    Path("mine.py").write_text(CLASSES)
    assert cli("audit", f"mine.py:{name}").refused(cause)


@pytest.mark.parametrize(
    "ending", ["while True:\n    try: int(input())\n    except: continue\n", "raise SystemExit\n"]
)
def test_an_import_that_never_returns_is_audited(cli, ending):
    for code in (FIRST_FREE + ending, ending + FIRST_FREE):
        Path("mine.py").write_text(code)
        assert cli("audit", "mine.py:move", *SMALL, "--json").json["exact"]
