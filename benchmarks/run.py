"""Time perfectplay beside every installed peer, and check that both give the same answer.

    pip install -e ".[bench]"
    python benchmarks/run.py [--ttt-rl BINARY] [--connect4 BINARY] [WORD]...

Words choose the rows to run. Each side of a row runs alone in a new process, which gives its peak
memory. Its time is the best of its repeats. The exit status is 1 if any answers differ.
"""

import argparse
import os
import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter

from commands import BOARDS, FEATURES, PROGRAM, seconds


@dataclass
class Side:
    work: str  # a function of ours.py or peers.py
    arguments: tuple = ()
    amount: int = 1  # of work done, such as games
    answer: str | None = None  # a function, outside the timing, from the result to the answer
    one_core: bool = False


def comparisons(options):
    """(row, peer, whether it is here, target ratio, ours, theirs, how far answers may differ)"""
    openspiel, clobber = find_spec("pyspiel"), "openspiel:clobber(rows=3,columns=4)"
    for game, target in (("mnk:4x3:3", 400), ("connect4:4x4", 300), (clobber, 2)):
        sides = (
            Side("ours.solve", (game,), answer="ours.solved"),
            Side("peers.openspiel_solve", (game,)),
        )
        yield f"solve {game}", "OpenSpiel", openspiel, target, *sides, 0
    for game, target in (("connect4:5x5", 40), ("connect4:6x4", 25)):
        sides = (
            Side("ours.solve", (game,), answer="ours.solved"),
            Side("peers.connect4_strong_solver", (options.connect4, game)),
        )
        yield f"solve {game}", "Connect4-Strong-Solver", options.connect4, target, *sides, 0
    sides = Side("ours.best_response"), Side("peers.openspiel_best_response")
    yield "best response, both seats", "OpenSpiel", openspiel, 250, *sides, 1e-9
    # Two learners cannot give one answer. Both must have learned to beat `random` as X.
    ours = Side("ours.q_learning", (1_000_000,), 1_000_000, "ours.wins_against_random")
    theirs = Side(
        "peers.openspiel_q_learning", (20_000,), 20_000, "peers.openspiel_wins_against_random"
    )
    yield "Q-learning, a game", "OpenSpiel", openspiel, 1000, ours, theirs, 0.2
    ours = Side(
        "ours.q_learning_once_solved", (10**6, "nim:1,3,5,7"), 10**6, "ours.wins_against_random"
    )
    theirs = Side(
        "peers.openspiel_q_learning",
        (20_000, "nim(is_misere=False)"),
        20_000,
        "peers.openspiel_wins_against_random",
    )
    yield "Q-learning in nim:1,3,5,7, a game", "OpenSpiel", openspiel, 500, ours, theirs, 0.2
    for game in ("hexapawn:4x4", "games/wild.py", "games/cs50_tictactoe.py", "nim:5,7,9,11"):
        sides = (
            Side("ours.solve_rules", (game,), answer="ours.solved"),
            Side("peers.each_rule_once", (game,)),
        )
        yield f"solve the rules of {game}", "each rule called once", True, 0.67, *sides, 0
        if game in ("games/wild.py", "nim:5,7,9,11"):
            bare = Side("peers.bare_listing", (game,))
            yield f"solve the rules of {game}", "a bare listing", True, None, sides[0], bare, 0
    ours = Side("ours.mlp", (150_000,), 150_000, one_core=True)
    theirs = Side("peers.ttt_rl", (options.ttt_rl, 150_000), 150_000, one_core=True)
    yield "mlp, a game", "ttt-rl", options.ttt_rl, 3, ours, theirs, 0.1


def function(name):
    module, attribute = name.split(".")
    return getattr(import_module(module), attribute)


def measure_here(side):
    if side.one_core and hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    work, times = function(side.work)(*side.arguments), []
    while len(times) < 200 and (len(times) < 3 or sum(times[1:]) < 2) and sum(times) < 20:
        result = None
        if not side.work.startswith("peers"):
            function("ours.forget")()
        began = perf_counter()
        result = work()
        times.append(perf_counter() - began)
    peak = max(
        resource.getrusage(who).ru_maxrss
        for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    answer = function(side.answer)(result) if side.answer else result
    return min(times) / side.amount, peak * (1 if sys.platform == "darwin" else 1024), answer


def alone(work, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def agree(ours, theirs, tolerance):
    if isinstance(theirs, dict):
        return all(agree(ours[key], value, tolerance) for key, value in theirs.items())
    return abs(ours - theirs) <= tolerance


def duration(time):
    unit, scale = next(
        (u, s)
        for u, s in (("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9))
        if time >= s or u == "ns"
    )
    return f"{time / scale:.3g} {unit}"


def table(*headings):
    print(f"\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}")


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def against_peers(options, wanted):
    table("Work", "Peer", "Theirs", "Ours", "Ratio", "Target", "Peak MB, theirs", "Ours")
    all_agree = True
    for name, peer, installed, target, *sides, tolerance in comparisons(options):
        if wanted(name) and not installed:
            row(name, peer, "not installed", *[""] * 5)
        elif wanted(name):
            (ours, our_peak, answer), (theirs, their_peak, their_answer) = (
                alone(measure_here, s) for s in sides
            )
            ratio = f"{theirs / ours:,.{(theirs < 10 * ours) + (theirs < 3 * ours)}f}x"
            if not agree(answer, their_answer, tolerance):
                all_agree, ratio = False, f"ANSWERS DIFFER: {answer} and {their_answer}"
            row(
                name,
                peer,
                duration(theirs),
                duration(ours),
                ratio,
                f"{target:,}x" if target else "",
                f"{their_peak / 1e6:,.0f}",
                f"{our_peak / 1e6:,.0f}",
            )
    if wanted("duel") and find_spec("scipy"):
        ours, theirs = alone(call, "duel.stage_game_seconds")
        row(
            "duel, a stage game",
            "SciPy HiGHS",
            duration(theirs),
            duration(ours),
            f"{theirs / ours:,.0f}x",
            "500x",
            "",
            "",
        )
    return all_agree


def call(name):
    return function(name)()


def scaling():
    table("Work", "Time", "Classes", "Time a class", "Peak MB", "Peak bytes a class")
    for game, agent in [
        ("connect4:5x4", None),
        ("connect4:6x4", None),
        ("mnk:4x4:4", None),
        ("mnk:4x4:4", "rules"),
    ]:
        side = (
            Side("ours.audit", (agent, game), answer="ours.classes_audited")
            if agent
            else Side("ours.solve", (game,), answer="ours.classes")
        )
        time, peak, classes = alone(measure_here, side)
        name = f"audit {agent} on {game}" if agent else f"solve {game}"
        row(
            name,
            duration(time),
            f"{classes:,}",
            duration(time / classes),
            f"{peak / 1e6:,.0f}",
            f"{peak / classes:.0f}",
        )


def whole_commands():
    unit = min(seconds(sys.executable, "-c", "import pandas, numba") for _ in range(7))
    table("Command", "Time", f"Units of {duration(unit)}", "Target")
    for command, warm, cold in (("--help", 0.3, None), ("audit rules", 1.7, 3), ("report", 8, 15)):
        for label, target, repeats in (
            (f"`{command}`", warm, 5),
            (f"`{command}`, first run", cold, 2),
        ):
            if target:
                best = min(
                    seconds(PROGRAM, *command.split(), cold=target == cold) for _ in range(repeats)
                )
                row(label, duration(best), f"{best / unit:.2f}", target)
    fast = f"{Path(__file__).resolve().with_name('fast_agent.py')}:move"
    best = min(seconds(PROGRAM, "audit", fast, "--game", "connect4") for _ in range(3))
    row("`audit fast_agent.py:move --game connect4`", duration(best), f"{best / unit:.2f}", 30)
    with tempfile.TemporaryDirectory() as folder:
        for student in range(20):
            Path(folder, f"s{student}.py").write_text("def move(board): return board.index('.')")
        best = min(seconds(PROGRAM, "grade", folder, "--function", "move") for _ in range(3))
        row("`grade`, 20 one-line files", duration(best), f"{best / unit:.2f}", 12)
        best = min(seconds(PROGRAM, "audit", f"{folder}/s0.py:move") for _ in range(5))
        row("`audit`, one such file", duration(best), f"{best / unit:.2f}", 2.5)
    minimax = Path(__file__).resolve().parents[1] / "examples" / "cs50_minimax.py"
    serial = alone(call, "peers.one_pass_of_minimax")
    best = seconds(PROGRAM, "audit", f"{minimax}:minimax", "--style", "cs50")
    row("`audit cs50_minimax.py:minimax`", duration(best), f"{best / serial:.2f} passes", 1.2)


def features():
    table("Command / in Python", *(f"`{board}`" for board in BOARDS))
    for command in FEATURES:
        cells = []
        for board in BOARDS:
            python = alone(measure_here, Side("commands.in_python", (command, board)))[0]
            whole = min(seconds(PROGRAM, *command.split(), "--game", board) for _ in range(2))
            cells.append(f"{duration(whole)} / {duration(python)}")
        row(f"`{command.partition(' --out')[0]}`", *cells)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "words", nargs="*", metavar="WORD", help="such as solve, mlp, scaling, commands or features"
    )
    parser.add_argument("--ttt-rl", metavar="BINARY", help="antirez/ttt-rl")
    parser.add_argument(
        "--connect4", metavar="BINARY", help="solve.out of markus7800/Connect4-Strong-Solver"
    )
    options = parser.parse_args()

    def wanted(name):
        return not options.words or any(word.lower() in name.lower() for word in options.words)

    all_agree = against_peers(options, wanted)
    if wanted("duel") and find_spec("scipy"):
        solve, frames = (
            alone(call, f"duel.{name}") for name in ("solve_seconds", "training_frames_per_second")
        )
        print(
            f"\nThe whole duel is solved in {duration(solve)}, "
            f"and trains at {frames / 1e6:.0f} million frames a second."
        )
    if wanted("scaling"):
        scaling()
    if wanted("commands"):
        whole_commands()
    if wanted("features"):
        features()
    sys.exit(0 if all_agree else 1)


if __name__ == "__main__":
    main()
