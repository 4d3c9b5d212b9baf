"""Draws are listed exactly, and any other chance is noticed."""

# ruff: noqa: NPY002
import datetime
import functools
import math
import os
import random
import secrets
import subprocess
import sys
import threading
import time
import timeit
import uuid
from os import getppid
from pathlib import Path
from random import random as uniform
from time import perf_counter

import numpy as np
import psutil
import pytest

import perfectplay as pp
from naive import GAMES

GAME, START = "mnk:1x5:2", "....."
BEST = {board: GAMES[GAME].best_move(board) for board in GAMES[GAME].open_boards()}
mine, modern, legacy = random.Random(5), np.random.default_rng(), np.random.RandomState(5)
NOW = datetime.datetime.now
THIRDS, SKEWED = [1 / 3] * 3 + [0, 0], [0.5, 0.3, 0.2, 0, 0]


def opening_with(draw):
    return lambda board: draw() if board == START else BEST[board]


def shuffled(shuffle, cells):
    shuffle(cells)
    return cells[0]


def by_subtraction():
    left = random.random()
    for cell, chance in enumerate([0.1] * 10):
        left -= chance
        if left <= 0:
            return cell // 2
    return None


@pytest.mark.parametrize(
    ("draw", "chances"),
    [
        (lambda: random.choice([0, 1, 2]), THIRDS),
        (lambda: random.choices(range(3), [5, 3, 2])[0], SKEWED),
        (lambda: max(random.choices(range(2), k=2)), [0.25, 0.75, 0, 0, 0]),
        (lambda: random.randint(0, 2), THIRDS),
        (lambda: random.randrange(0, 5, 2), [1 / 3, 0, 1 / 3, 0, 1 / 3]),
        (lambda: int(random.randint(1, 1000) == 1), [0.999, 0.001, 0, 0, 0]),
        (lambda: random.getrandbits(1), [0.5, 0.5, 0, 0, 0]),
        (lambda: min(random.sample(range(3), 2)), [2 / 3, 1 / 3, 0, 0, 0]),
        (lambda: shuffled(random.shuffle, [0, 1, 2]), THIRDS),
        (lambda: shuffled(mine.shuffle, [0, 1, 2] * 2), THIRDS),
        (lambda: 0 if uniform() < 0.5 else 1 if uniform() >= 0.4 else 2, SKEWED),
        (lambda: int(random.uniform(0, 3)), THIRDS),
        (lambda: math.floor(random.random() * 3), THIRDS),
        (lambda: int(random.random() * 6 // 2), THIRDS),
        (lambda: round(random.random() * 2), [0.25, 0.5, 0.25, 0, 0]),
        (lambda: int(np.float64(0.25) > random.random()), [0.75, 0.25, 0, 0, 0]),
        (by_subtraction, [0.2] * 5),
        (lambda: random.Random().choice([0, 1, 2]), THIRDS),
        (lambda: random.seed(time.time()) or random.choice([0, 1, 2]), THIRDS),
        (lambda: np.random.choice(3), THIRDS),
        (lambda: np.random.choice([0, 1, 2], 1, p=SKEWED[:3])[0], SKEWED),
        (lambda: np.random.randint(3), THIRDS),
        (lambda: int(np.random.rand() > 0.9), [0.9, 0.1, 0, 0, 0]),
        (lambda: np.random.permutation(3)[0], THIRDS),
        (lambda: np.random.binomial(1, 0.25), [0.75, 0.25, 0, 0, 0]),
        (lambda: shuffled(np.random.shuffle, np.arange(3)), THIRDS),
        (lambda: legacy.choice(3, 2, replace=False).min(), [2 / 3, 1 / 3, 0, 0, 0]),
        (lambda: modern.choice(3, p=SKEWED[:3]), SKEWED),
        (lambda: modern.integers(0, 2, endpoint=True), THIRDS),
        (lambda: int(modern.uniform(1, 3) < 1.5), [0.75, 0.25, 0, 0, 0]),
        (lambda: np.random.default_rng().integers(3), THIRDS),
        (lambda: random.Random(7).randrange(5), np.eye(5)[random.Random(7).randrange(5)]),
        (
            lambda: np.random.RandomState(7).randint(5),
            np.eye(5)[np.random.RandomState(7).randint(5)],
        ),
    ],
)
def test_the_chances_of_a_draw_are_exact(draw, chances):
    agent = pp.agent(opening_with(draw), GAME, seat="X")
    assert agent.exact and list(agent.move_probabilities(START).values()) == pytest.approx(chances)


def until_it_is_right():
    while (cell := random.randrange(5)) != BEST[START]:
        pass
    return cell


def in_a_thread():
    (thread := threading.Thread(target=random.random)).start()
    thread.join()


@pytest.mark.parametrize(
    ("chance", "kind"),
    [
        (until_it_is_right, "too-many-outcomes"),
        (lambda: random.shuffle(list(range(20))), "too-many-outcomes"),
        (lambda: math.exp(random.random()), "continuous-draw"),
        (lambda: random.gauss(0, 1), "continuous-draw"),
        (lambda: np.random.rand(5), "continuous-draw"),
        (lambda: modern.normal(), "continuous-draw"),
        (lambda: secrets.randbelow(2), "other-generator"),
        (lambda: random.SystemRandom().random(), "other-generator"),
        (lambda: os.urandom(1), "other-generator"),
        (lambda: modern.bit_generator.random_raw(), "other-generator"),
        (lambda: subprocess.list2cmdline([]), "other-process"),
        (in_a_thread, "other-generator"),
        (lambda: perf_counter() - perf_counter() > 99, "clock"),
        (lambda: int(time.time()) % 2, "clock"),
        (lambda: time.time_ns() % 2, "clock"),
        (lambda: datetime.datetime.now().second, "clock"),
        (lambda: datetime.date.today(), "clock"),
        (lambda: datetime.datetime.now().replace(microsecond=0).second, "clock"),
        (lambda: NOW().microsecond, "clock"),
        (lambda: (start := datetime.datetime.now()) - start > datetime.timedelta(9), "clock"),
        (lambda: (datetime.datetime.now() + datetime.timedelta(1)).second, "clock"),
        (lambda: datetime.datetime.now().timestamp() % 2, "clock"),
        (lambda: int(datetime.datetime.now().strftime("%S")), "clock"),
        (lambda: str(time.time())[-1], "clock"),
        (lambda: time.time_ns() >> 3, "clock"),
        (lambda: time.localtime(), "clock"),
        (lambda: time.strftime("%S") == "61", "clock"),
        (lambda: timeit.default_timer() > 0, "clock"),
        (lambda: np.datetime64("now"), "clock"),
        (lambda: os.getpid(), "surroundings"),
        (lambda: getppid(), "surroundings"),
        (lambda: hash(START) % 997, "surroundings"),
        (lambda: id(START) >> 4, "surroundings"),
        (lambda: os.times(), "surroundings"),
        (lambda: threading.get_ident(), "surroundings"),
        (lambda: uuid.uuid1(), "surroundings"),
        (lambda: psutil.cpu_times, "surroundings"),
    ],
)
def test_other_chance_is_noticed_even_if_it_changes_no_answer(chance, kind):
    audit = pp.audit(opening_with(lambda: (chance(), BEST[START])[1]), GAME, seat="X")
    assert (audit.faulty, audit.optimal, audit.sound, audit.exact) == (0, None, None, False)
    assert audit.unproved["optimal"].kind == kind


def test_a_sampled_agent_with_no_fault_reads_as_one_sentence(cli):
    Path("mine.py").write_text("import os\ndef move(b): return os.urandom(1) and b.index('.')\n")
    printed = cli("audit", "mine.py:move", "--game", "mnk:1x2:1", "--seat", "X").out
    assert "No fault in 20 answers" in printed and "unproved" not in printed


def test_timing_a_move_only_to_print_it_is_no_chance():
    def agent(board):
        began, start = time.time(), datetime.datetime.now()
        print(start, f"{start:%H:%M}", start.strftime("%X"), time.strftime("%c"), str(began))
        print(took := datetime.datetime.now() - start, f"{took} is {took.total_seconds():.2f} s")
        print(f"{time.time() - began:.3f} s, or {round((time.time() - began) * 1000, 1)} ms")
        return BEST[board]

    assert pp.audit(agent, GAME).optimal


def test_a_draw_that_is_cached_is_not_taken_for_certain():
    agent = functools.cache(opening_with(lambda: random.choice([BEST[START], 0])))
    while agent(START) == 0:
        agent.cache_clear()
    assert pp.audit(agent, GAME, seat="X").sound is False


def test_a_callable_that_cannot_be_copied_is_listed_too_and_the_generators_are_restored():
    lock, before = threading.Lock(), (random.getstate(), np.random.get_state()[1].tolist())
    draw = opening_with(lambda: lock and np.random.choice(3) * random.choice([1, 1]))
    chances = pp.agent(draw, GAME).move_probabilities(START)
    assert list(chances.values()) == pytest.approx(THIRDS)
    assert before == (random.getstate(), np.random.get_state()[1].tolist())
    unseen = opening_with(lambda: lock and (modern.random(), BEST[START])[1])
    assert pp.audit(unseen, GAME).unproved["optimal"].kind == "other-generator"


ON_IMPORT = f"""
import random, time
from datetime import datetime
{{}}
ORDER = random.sample(range(5), 5)
def move(board):
    return ORDER[0] if board == "{START}" else {BEST}[board]
"""


@pytest.mark.parametrize(
    "seeding",
    ["", *(f"random.seed({seed})" for seed in ("int(time.time())", "datetime.now().microsecond"))],
)
def test_chance_on_import_is_refuted_by_a_start_that_loses(cli, seeding):
    Path("mine.py").write_text(ON_IMPORT.replace("{}", seeding))
    found = cli("audit", "mine.py:move", "--game", GAME, "--json").json
    assert (found["seats"]["X"]["sound"], found["seats"]["O"]["sound"]) == (False, None)
    assert found["seats"]["O"]["unproved"]["sound"]["kind"] == "chance-on-import"


@pytest.mark.parametrize("reading", ["os.getpid()", "datetime.now().year"])
def test_what_is_read_on_import_is_noticed(cli, reading):
    Path("mine.py").write_text(
        f"import os\nfrom datetime import datetime\nSLIPS = {reading} == 1\n"
        f"def move(b): return b.index('.') if SLIPS else {BEST}[b]\n"
    )
    found = cli("audit", "mine.py:move", "--game", GAME, "--json").json
    assert found["seats"]["X"]["unproved"]["optimal"]["kind"] == "chance-on-import"


def test_a_file_that_seeds_its_import_is_one_agent(cli):
    Path("mine.py").write_text(ON_IMPORT.replace("{}", "random.seed(1)") + "random.seed = 42\n")
    assert cli("audit", "mine.py:move", "--game", GAME, "--json").json["exact"]


def test_a_set_that_is_put_in_order_on_import_is_noticed(cli):
    words = next(  # two that the first two starts put in one order
        pair
        for pair in (("x", f"y{n}") for n in range(99))
        if len(set(map(order_of(pair), "01"))) == 1
    )
    first = order_of(words)("0")
    Path("mine.py").write_text(
        f"FIRST = list(set({words}))[0]\n"
        f"def move(b): return {BEST}[b] if FIRST == {first!r} else b.index('.')\n"
    )
    assert (
        cli("audit", "mine.py:move", "--game", GAME, "--seat", "X", "--json").json["sound"] is False
    )


def order_of(words):
    """The first of them in a set, for a PYTHONHASHSEED."""
    command = [sys.executable, "-S", "-c", f"print(list(set({words}))[0], end='')"]
    return lambda seed: subprocess.check_output(
        command, env=os.environ | {"PYTHONHASHSEED": seed}, text=True
    )


def test_a_hash_that_is_only_a_key_or_is_the_same_in_every_run_is_no_chance():
    def agent(board):
        return {hash(board): BEST[board]}[hash(board)] + 0 * (hash((1, 2)) % 5)

    assert pp.audit(agent, GAME, seat="X").optimal


def test_a_set_of_numbers_has_one_order_and_a_set_of_strings_has_many():
    optimal = {board: GAMES[GAME].optimal_moves(board) for board in BEST}
    assert pp.audit(lambda board: set(optimal[board]).pop(), GAME).optimal
    audit = pp.audit(lambda board: set(map(str, optimal[board])).pop(), GAME)
    assert audit.unproved["optimal"].kind == "hash-order"
