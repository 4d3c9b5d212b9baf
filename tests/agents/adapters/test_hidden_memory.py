"""Memory that is hard to follow, and commands."""

import functools
import os
import sys
import threading
from pathlib import Path

import pytest

import perfectplay as pp
from naive import GAMES
from perfectplay.agents.adapters.functions import remembering

GAME, START = "mnk:1x5:2", "....."
BEST = {board: GAMES[GAME].best_move(board) for board in GAMES[GAME].open_boards()}


def test_memory_outside_pythons_variables_is_judged_by_new_processes():
    def agent(board):
        os.environ["TURNS"] = turns = os.environ.get("TURNS", "") + "1"
        return board.index(".") if turns == "1" else BEST[board]

    audit = pp.audit(agent, GAME)
    assert (audit.seats["X"].sound, audit.seats["O"].sound) == (False, None)
    assert audit.doubts[0].kind == "changed-answer" and "TURNS" not in os.environ


def test_a_fault_that_no_new_agent_makes_is_no_verdict():
    def agent(board):
        os.environ["TURNS"] = turns = os.environ.get("TURNS", "")[:5] + "1"
        return board.index(".") if len(turns) > 5 else BEST[board]

    audit = pp.audit(agent, GAME)
    assert audit.faulty and (audit.optimal, audit.sound) == (None, None)


def test_an_agent_that_fails_only_when_dropped_into_a_game_is_not_blamed():
    turns = []

    def agent(board):
        assert board.count("X") == len(turns)
        turns.append(board)
        return BEST[board]

    audit = pp.audit(agent, GAME, seat="X")
    assert (audit.sound, audit.optimal, audit.unproved["optimal"].kind) == (
        True,
        None,
        "dropped-in",
    )


def test_a_list_that_a_cache_shares_between_calls_is_memory():
    moves = functools.cache(lambda board: [board.index("."), BEST[board]])
    assert pp.audit(lambda board: moves(board)[1], GAME).optimal
    assert pp.audit(lambda board: moves(board).pop(), GAME).optimal is None


def test_a_callable_with_memory_that_cannot_be_copied_gets_no_verdict():
    lock, seen = threading.Lock(), set()
    audit = pp.audit(lambda board: lock and (seen.add(board) or board.index(".")), GAME)
    assert (audit.optimal, audit.sound) == (None, None)
    assert audit.unproved["sound"].kind == "memory-in-place"


def test_a_trained_table_that_fills_its_gaps_is_audited_as_it_is_and_left_so():
    class Learner:
        def __init__(self):
            self.q = {}

        def move(self, board):
            free = [cell for cell in range(5) if board[cell] == "."]
            return max(free, key=lambda cell: self.q.setdefault((board, cell), 0.0))

    learner = Learner()
    learner.q.update(dict.fromkeys(BEST.items(), 1.0))
    assert pp.audit(learner.move, GAME).optimal and len(learner.q) == len(BEST)


def test_a_file_that_learns_on_disk_is_not_certified_but_one_that_logs_is(cli):
    Path("mine.py").write_text(
        "def logs(board):\n    with open('log', 'a') as log: log.write(board)\n"
        f"    return {BEST}[board]\n"
        "def learns(board):\n    move = logs(board)\n    open('log').read(1)\n    return move\n"
    )
    assert cli("audit", "mine.py:logs", "--game", GAME, "--json").json["optimal"]
    found = cli("audit", "mine.py:learns", "--game", GAME, "--json").json
    assert found["unproved"]["optimal"]["kind"] == "files"


def command(code):
    Path("bot.py").write_text(f"import sys\nBEST = {BEST}\n{code}")
    return f'run:"{sys.executable}" -S bot.py'


@pytest.mark.parametrize(
    ("code", "sound"),
    [
        ("for line in sys.stdin: print(BEST[line.strip()])", None),
        ("for line in sys.stdin: print(line.index('.'))", False),
        ("print(input().index('.'))", False),
        ("print(input().index('.'))\nfor line in sys.stdin: print(BEST[line.strip()])", False),
    ],
)
def test_a_command_can_be_refuted_but_not_certified(cli, code, sound):
    found = cli("audit", command(code), "--game", GAME, "--seat", "X", "--json").json
    assert (found["optimal"], found["sound"], found["exact"]) == (sound, sound, False)


def test_a_command_for_rules_reads_their_text(cli):
    agent = command("for line in sys.stdin: print('(0, 1)')")
    found = cli("audit", agent, "--game", "nim:3", "--json").json
    assert (found["failures"], found["sound"]) == (0, False)


@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        (lambda: "run:no-such-program", "There is no program 'no-such-program'"),
        (lambda: "run:", "Name a command"),
        (lambda: command("for line in sys.stdin: print('Your move?')"), "returned 'Your move?'"),
        (lambda: command("sys.exit(3)"), "ended with status 3"),
    ],
)
def test_a_command_that_cannot_be_used_gets_one_sentence(cli, agent, cause):
    assert cli("audit", agent(), "--game", "mnk:1x3:2").refused(cause)


def loading_once(table):
    loaded = {}

    def agent(board):
        if not loaded:
            loaded.update(table)
        return loaded[board]

    return agent


def test_a_table_that_is_loaded_once_need_not_be_loaded_in_every_position(monkeypatch):
    monkeypatch.setattr(remembering, "_SECONDS_IF_SETTLED", 0)
    monkeypatch.setattr(remembering, "_SECONDS_TO_BE_SURE", 1e-9)
    best = {
        board: GAMES["tictactoe"].best_move(board) for board in GAMES["tictactoe"].open_boards()
    }
    assert pp.audit(loading_once(best), seat="X").optimal
    off_its_games = pp.audit(loading_once(best | {"...OO.XX.": 0}), seat="X")
    assert (off_its_games.faulty, off_its_games.optimal, off_its_games.sound) == (1, False, True)
    seen = set()
    growing = pp.audit(lambda board: seen.add(board) or best[board], seat="X")
    assert growing.unproved["optimal"].kind == "not-restarted"
