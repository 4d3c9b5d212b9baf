"""Do a sweep's runs on a Dask cluster whose workers have perfectplay installed."""

import logging
import pickle
import random
import runpy
import sys
from collections.abc import Generator, Iterator, Sequence
from functools import cache, lru_cache
from inspect import ismethod
from queue import Empty, SimpleQueue
from types import ModuleType
from typing import Any

from perfectplay.analysis.sweeps.runs import Job, Result, Run, RunSetup, perform
from perfectplay.analysis.sweeps.shipping import pack
from perfectplay.support.errors import InputError, describe_exception, import_extra

PATIENCE = 3.0  # seconds without a result, after which we look for workers
_log = logging.getLogger("perfectplay")


def on_dask(jobs: Sequence[Job], address: str) -> Generator[tuple[Run, Result], None, None]:
    """Each run as it finishes or fails."""
    distributed = import_extra("distributed", "dask")
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}.") from error
    with client:
        setups = {run.setup_print: setup for setup, run in jobs}
        sent = {
            key: client.submit(bytes, pack(setup, setup.trainer.name), pure=False)
            for key, setup in setups.items()
        }

        def attempt(runs: list[Run]) -> Iterator[tuple[Run, Result | BaseException]]:
            futures = {
                client.submit(_perform, sent[run.setup_print], run, pure=False): run for run in runs
            }
            for future in _as_done(client, list(futures), address):
                yield futures[future], _outcome(future, address)

        suspects = []
        for run, result in attempt([run for _, run in jobs]):
            if isinstance(result, distributed.KilledWorker):
                suspects.append(run)
            else:
                yield run, _worded(result)
        # Dask blames every run that a dead worker held, so each gets another chance alone.
        for suspect in suspects:
            for run, result in attempt([suspect]):
                killed = isinstance(result, distributed.KilledWorker)
                yield (
                    run,
                    "It killed its worker, perhaps for lack of memory."
                    if killed
                    else _worded(result),
                )


def _as_done(client: Any, futures: list[Any], address: str) -> Iterator[Any]:
    done: SimpleQueue[Any] = SimpleQueue()
    for future in futures:
        future.add_done_callback(done.put)
    left, told = len(futures), False
    while left:
        try:
            future = done.get(timeout=PATIENCE)
        except Empty:
            if not told and client.status == "running" and not client.nthreads():
                _log.warning("Waiting for a worker to join the Dask scheduler at %s.", address)
                told = True
            continue
        left, told = left - 1, False
        yield future


def _outcome(future: Any, address: str) -> Result | BaseException:
    """A result can die with its worker before it is fetched. Dask then does the run again."""
    try:
        result: Result = future.result()
    except Exception as error:
        if future.status == "error":
            return error
        raise InputError(
            f"The Dask scheduler at {address} is gone, or cancelled the sweep; "
            "the same command resumes it."
        ) from error
    return result


def _perform(packed: bytes, run: Run) -> Result:
    _reserve_random()
    return perform(_unpacked(packed), run)


@cache
def _reserve_random() -> None:
    """Give Dask a `random` of its own.

    A worker draws from it at every heartbeat, in another thread. That would change a seeded run,
    and make a game's rules seem to use chance.
    """
    private = ModuleType("random")
    vars(private).update(runpy.run_module("random", run_name="random"))
    for name, module in list(sys.modules.items()):
        if name.startswith(("dask.", "distributed.", "tornado.")):
            for key, value in list(vars(module).items()):
                if value is random:
                    setattr(module, key, private)
                elif value is vars(random).get(key) and ismethod(value):  # from random import ...
                    setattr(module, key, getattr(private, key))


@lru_cache(maxsize=4)
def _unpacked(packed: bytes) -> RunSetup:
    """Kept, so that a worker lists a user's game once."""
    setup: RunSetup = pickle.loads(packed)
    return setup


def _worded(result: Result | BaseException) -> Result:
    if isinstance(result, BaseException):
        return f"Its worker raised {describe_exception(result)}."
    return result
