import os
import signal
import subprocess
import sys
from copy import deepcopy
from importlib import import_module
from typing import NamedTuple

import numpy as np
import pytest

import perfectplay as pp
from perfectplay.solver.graphs.ranked import ranked_graph
from perfectplay.solver.minimax import oracle_of
from perfectplay.support.compiler.interpreter import SimpleKernel
from perfectplay.support.compiler.pipeline import OptimisedOnce
from perfectplay.support.jit import helper, kernel


def test_a_cached_kernel_is_rebuilt_when_a_helper_in_another_file_changes(tmp_path):
    (tmp_path / "main.py").write_text(
        "from perfectplay.support.jit import kernel\nfrom other import step\n"
        "@kernel\ndef run(x):\n    return step(x)\nprint(run(1))\n"
    )
    printed = []
    for amount in (1, 20):
        (tmp_path / "other.py").write_text(
            f"from perfectplay.support.jit import helper\n"
            f"@helper\ndef step(x):\n    return x + {amount}\n"
        )
        printed.append(
            subprocess.check_output([sys.executable, "main.py"], cwd=tmp_path, text=True)
        )
    assert [int(line) for line in printed] == [2, 21]


def test_the_first_small_audit_compiles_nothing_and_a_large_solve_is_kept(tmp_path):
    def run(code):
        command = [sys.executable, "-c", f"import perfectplay as pp; print({code})"]
        printed = subprocess.check_output(command, env=os.environ | {"NUMBA_CACHE_DIR": tmp_path})
        return printed.strip(), len(list(tmp_path.rglob("*.nbc")))

    assert run("pp.audit('rules').faulty") == (b"275", 0)
    positions, kept = run("pp.solve('connect4:4x4').positions")
    assert positions == b"161029"
    assert kept > 0


def test_a_simple_kernel_gives_the_same_bytes_interpreted_as_compiled(monkeypatch):
    def work():
        for game in ("misere:3x3:3", "connect4:3x3:3", "nim:2,3,4"):
            pp.audit("random", game)
            pp.audit(pp.train("menace", 50, game=game))
        pp.audit(lambda board: 4)  # which forfeits

    def both_ways(compiled):
        def call(*arguments):
            copies = deepcopy(arguments)
            found = compiled(*arguments)
            assert compiled.interpret(*copies) == found
            assert contents(copies) == contents(arguments), compiled.__name__
            checked.add(compiled)
            return found

        return call

    def contents(value):
        if isinstance(value, tuple):
            return list(map(contents, value))
        if isinstance(value, np.ndarray) and value.dtype.names:  # its padding is not copied
            return [value[name].tobytes() for name in value.dtype.names]
        return value.tobytes() if isinstance(value, np.ndarray) else value

    checked, simple = set(), set()
    for name in ("solver.graphs.ranked", "analysis.training.train", "analysis.audits.audit"):
        import_module(f"perfectplay.{name}")
    for module in [m for name, m in sys.modules.items() if name.startswith("perfectplay.")]:
        for name, value in list(vars(module).items()):
            if isinstance(value, SimpleKernel):
                value.entries_left = 0
                simple.add(value)
                monkeypatch.setattr(module, name, both_ways(value))
    for memo in (ranked_graph, oracle_of):
        memo.cache_clear()
    work()
    assert checked == simple
    assert len(simple) > 10


class Inner(NamedTuple):
    numbers: np.ndarray
    step: int


class Outer(NamedTuple):
    flag: bool
    inner: Inner


@helper
def _inner_of(outer):
    return outer.inner


@helper
def _add(inner, index):
    inner.numbers[index] += inner.step
    return -index


@kernel
def _add_at(outer, indices):
    total = 0
    for index in indices:
        total += _add(_inner_of(outer), index) + _add(outer.inner, 0)
    return total


def test_a_helper_reaches_nested_arrays_and_takes_a_small_integer_as_int64():
    outer = Outer(True, Inner(np.zeros(3, np.int64), 5))
    assert _add_at(outer, np.array([2, 1, 2], np.uint8)) == -5
    assert outer.inner.numbers.tolist() == [15, 5, 10]


def test_ctrl_c_while_llvm_hands_over_the_machine_code_is_not_lost(monkeypatch, request):
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job has none
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, earlier))

    def interrupted(library, code):
        if code:
            signal.raise_signal(signal.SIGINT)
        vars(library)["kept"] = code

    kept = property(lambda library: vars(library).get("kept"), interrupted)
    scope = {"__name__": __name__}
    exec("def double(x): return 2 * x", scope)  # in no file, so never on disk
    double = kernel(scope["double"])
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(OptimisedOnce, "_compiled_object", kept, raising=False)
        double(1)
    assert double(2) == 4
