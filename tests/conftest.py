import gc
import json
import os
import tempfile
from dataclasses import dataclass

import pytest
from hypothesis import settings

from perfectplay.cli.main import run

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# No test reads or fills the user's own cache of solutions.
_cache = tempfile.TemporaryDirectory()
os.environ["PERFECTPLAY_CACHE"] = _cache.name
# Nor does it leave the checksums of its files in the user's state folder.
_state = tempfile.TemporaryDirectory()
os.environ["XDG_STATE_HOME"] = _state.name

# Hundreds of interpreters are started. None should compile our source again, or start BLAS threads.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
# By default the collector would walk the objects of numba, pandas and pytest over and over.
gc.set_threshold(50_000)


@dataclass
class Finished:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def refused(self, cause):
        """Whether it ended as bad input should: status 2, and one line that names the cause."""
        return (self.status, self.out, self.err.count("\n")) == (2, "", 1) and cause in self.err


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """Run a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        capfd.readouterr()
        status = run([str(argument) for argument in arguments])
        return Finished(status, *capfd.readouterr())

    return command


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    """Each worker gets a run of whole files, so that few fixtures and kernels are made twice."""
    from xdist.scheduler import WorkStealingScheduling

    return WorkStealingScheduling(config, log) if config.getoption("dist") == "load" else None


def pytest_terminal_summary(terminalreporter):
    if _skipped_in_ci(terminalreporter):
        terminalreporter.write_line("CI has every extra, so no test may be skipped.", red=True)


def pytest_sessionfinish(session):
    if _skipped_in_ci(session.config.pluginmanager.get_plugin("terminalreporter")):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def _skipped_in_ci(reporter):
    return os.environ.get("PERFECTPLAY_NO_SKIPS") and reporter and reporter.stats.get("skipped")
