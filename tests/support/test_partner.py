import os
import sys
from functools import partial

import pytest

from perfectplay.support import parallel, partner
from perfectplay.support.partner import with_partner

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
HERE = os.getpid()


@pytest.fixture
def in_fork(monkeypatch):
    """Runs some jobs, and then one that the fork is sure to start."""
    monkeypatch.setattr(parallel, "cores", lambda: 2)
    started, starting = os.pipe()

    def last(then):
        os.write(starting, b".")
        return then() if os.getpid() != HERE else "done here"

    def run(first, then, shared=None):
        with with_partner([*first, partial(last, then)], shared) as finish:
            os.read(started, 1)
            return finish()

    yield run
    os.close(started)
    os.close(starting)


def test_results_come_in_order_and_the_shared_object_is_not_copied(in_fork):
    shared = [lambda: "which no pickle holds"]
    first = [partial(pow, n, 2) for n in range(50)]
    *squares, (pid, returned) = in_fork(first, lambda: (os.getpid(), shared), shared)
    assert squares == [n**2 for n in range(50)]
    assert pid != HERE
    assert returned is shared


@pytest.mark.parametrize("trouble", [lambda: os._exit(1), lambda: 1 / 0, lambda: lambda: 0])
def test_what_the_fork_cannot_do_or_send_is_done_here(in_fork, trouble):
    assert in_fork([int], trouble) == [0, "done here"]


def test_a_fork_that_hangs_is_given_up(in_fork, monkeypatch):
    monkeypatch.setattr(partner, "_PATIENCE_SECONDS", 0.01)
    assert in_fork([int], lambda: os.read(os.pipe()[0], 1)) == [0, "done here"]


def test_an_error_is_raised_as_it_is(in_fork):
    with pytest.raises(ZeroDivisionError):
        in_fork([lambda: 1 / 0], int)


def test_with_one_core_all_is_done_here(monkeypatch):
    monkeypatch.setattr(parallel, "cores", lambda: 1)
    with with_partner([os.getpid] * 3) as finish:
        assert finish() == [HERE] * 3


def test_it_goes_on_alone_if_the_system_refuses_a_fork(monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(parallel, "cores", lambda: 2)
    monkeypatch.setattr(os, "fork", refuse)
    with with_partner([os.getpid] * 3) as finish:
        assert finish() == [HERE] * 3
