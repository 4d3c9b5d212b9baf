"""Answer jobs for one loaded agent: every outcome of each call, and what the calls leave behind."""

import importlib
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from typing import Any

from perfectplay.agents.adapters.functions.boards import check_form
from perfectplay.agents.adapters.functions.bytecode import facts_of, orders_sets_on_import
from perfectplay.agents.adapters.functions.calling import Call, Caller
from perfectplay.agents.adapters.functions.doubts import Doubt
from perfectplay.agents.adapters.functions.draws import Path, next_path
from perfectplay.agents.adapters.functions.loading import Given, Pickled
from perfectplay.agents.adapters.functions.memory import (
    Snapshot,
    holds_mutable_results,
    swap_values,
)
from perfectplay.agents.adapters.functions.messages import (
    Answer,
    Branch,
    Job,
    Mode,
    Observed,
    Question,
    Setup,
    Traits,
)
from perfectplay.agents.adapters.functions.networks import evaluating, for_module, is_module
from perfectplay.agents.adapters.functions.origins import is_library_file, package_of
from perfectplay.agents.adapters.functions.reach import Reach
from perfectplay.agents.adapters.functions.recall import CAN_FORK, Restorer, call_restarted
from perfectplay.agents.adapters.functions.rng import RngWatcher
from perfectplay.agents.adapters.functions.surroundings import LIBRARIES, NAMES, watch_hashes
from perfectplay.agents.adapters.openspiel import as_function, has_own_chance, is_openspiel

_SWEPT_PER_CALL = 300  # memory is compared about once for each so many of its entries
_EARLY = 5_000  # calls; after these it is compared less often
_SMALL_MEMORY = 100_000
_CLOCK_SAMPLES = 3  # of a call that uses the clock, if they agree
_CALENDAR = {"now", "utcnow", "today"}
_CALENDARS = {"numpy", "pandas"}  # which read the clock without asking Python
_ELSEWHERE = {"subprocess", "multiprocessing", "ctypes", "socket", "http", "urllib"}
_ELSEWHERE |= {"requests", "httpx", "openai", "anthropic", "ollama"}
_ALARMS = {"alarm", "setitimer", "Timer"}


class Answerer:
    """`private` says that the agent is a copy in a process of its own, and may be changed."""

    def __init__(
        self, agent: Any, notes: list[str], setup: Setup, watcher: RngWatcher, *, private: bool
    ) -> None:
        how, self._watcher, self._private = setup.how, watcher, private
        doubt = Doubt.CHANCE_ON_IMPORT if watcher.chance_on_import else Doubt.NONE
        if is_openspiel(agent):
            doubt = Doubt.OTHER_GENERATOR if has_own_chance(agent) else doubt
            how = how.only_asking(style="openspiel", returns="probabilities")
            function = as_function(agent, setup.game, setup.seats)
        elif is_module(agent):
            how, function = for_module(how), evaluating(agent)
        else:
            function = agent
        check_form(how)
        self.caller = Caller(function, setup.loader.name, setup.game, how, watcher)
        if setup.forget:
            from perfectplay.agents.adapters.functions.leftovers import forget

            forget(reach_of(agent), setup.forget)
        reach = self._prepared_reach(agent)
        if private:
            watch_hashes(reach, partial(watcher.notice, Doubt.SURROUNDINGS))
        watcher.follow_all(reach.generators)
        self._new = Snapshot(reach)
        self._restorer: Restorer | None = None
        self._observed = Observed(
            remembers=bool(reach.iterators), unrestorable=bool(reach.iterators)
        )
        self._calls, self._interval = 0, self._new.size // _SWEPT_PER_CALL | 1
        is_imported = not isinstance(setup.loader, Given | Pickled)
        orders_sets = reach.orders_sets or (is_imported and orders_sets_on_import(reach.namespaces))
        self.traits = Traits(
            how, notes, self.caller.takes_mark, doubt or self._unwatched_chance(reach),
            orders_sets, bool(reach.opaque),
        )  # fmt: skip

    def answers(self, job: Job) -> Iterator[Answer | Observed]:
        """An Answer for each question or for the batch, and then what has been observed.

        A job with nothing to ask calls for the checks that are too dear to make after each.
        """
        states = self._watcher.states()
        if job.mode is Mode.RUNNING and self._private and self._observed.remembers:
            self.restorer.start_anew()  # so that no answer depends on which worker has the job
        if job.batch:
            yield self._answer_batch(job)
        for index, question in enumerate(job.questions):
            yield self._answer(question, job, job.seed + (index << 32))
        thorough = not job.questions and not job.batch
        if thorough or self._new.size < _SMALL_MEMORY:
            self._check_memory()
        self._observed |= Observed(
            unrestorable=bool(self._restorer and self._restorer.unrestorable),
            shares_results=thorough and any(map(holds_mutable_results, self._new.reach.caches)),
            drew_unseen=self._watcher.drew_unseen(states),
            read_clock=self._watcher.read_clock,
        )
        yield self._observed

    @property
    def restorer(self) -> Restorer:
        self._restorer = self._restorer or Restorer(self.caller, self._new)
        return self._restorer

    def _answer(self, question: Question, job: Job, seed: int) -> Answer:
        def call(path: Path) -> Call | None:
            if job.mode is Mode.RESTORED:
                return self.restorer.call(question, path, job.max_outcomes)
            if job.mode is Mode.RESTARTED:
                return call_restarted(self.caller, question, path, job.max_outcomes)
            made = self.caller.call(question, path, job.max_outcomes, seed)
            self._calls += 1
            if self._calls % (self._interval if self._calls < _EARLY else 15 * self._interval) == 0:
                self._check_memory()
            return made

        if job.mode is Mode.RESTARTED and not CAN_FORK:  # this process is good for one call
            return _sampled(call, seed, 1, Doubt.NONE)
        listed = _listed(call, job.max_outcomes) if job.max_outcomes > 1 else Answer([], Doubt.NONE)
        if listed.branches:
            return listed
        return _sampled(call, seed, job.samples, listed.doubt)._replace(outcomes=listed.outcomes)

    def _answer_batch(self, job: Job) -> Answer:
        assert job.batch
        calls = [self.caller.call_batch(*job.batch, job.seed)]
        if calls[0].doubt or not job.max_outcomes:
            calls += [
                self.caller.call_batch(*job.batch, job.seed + (i << 32))
                for i in range(1, job.samples)
            ]
        branches = [Branch(1 / len(calls), call.value) for call in calls]
        return Answer(branches, max(call.doubt for call in calls), len(calls), calls[0].seconds)

    def _check_memory(self) -> None:
        if not self._observed.remembers and self._new.changed():
            self._observed = replace(self._observed, remembers=True)

    def _prepared_reach(self, agent: Any) -> Reach:
        reach = reach_of(agent)
        if self._private and (_import_helpers(reach) | swap_values(reach, self._watcher.watched)):
            reach = reach_of(agent)
            if swap_values(reach, self._watcher.watched):
                reach = reach_of(agent)
        for cache in reach.caches if self._private else ():
            inner = reach_of(cache.__wrapped__)
            if (
                inner.generators
                or "random" in inner.libraries | inner.names
                or inner.names & reach.stored
            ):
                cache.cache_clear()  # what it holds came of earlier draws, or of earlier memory
        return reach

    def _unwatched_chance(self, reach: Reach) -> Doubt:
        """Chance that its code shows, but whose use no patch of ours can see."""
        for function in reach.library_functions:
            if id(function) in self._watcher.unlisted:
                return self._watcher.unlisted[id(function)]
            if getattr(function, "__name__", "") in _CALENDAR:
                return Doubt.CLOCK
        if (reach.libraries & _CALENDARS and reach.names & _CALENDAR) or reach.names & _ALARMS:
            return Doubt.CLOCK
        if (reach.libraries | reach.opaque) & LIBRARIES or reach.names & NAMES:
            return Doubt.SURROUNDINGS
        if (reach.libraries | reach.opaque) & _ELSEWHERE or "ProcessPoolExecutor" in reach.names:
            return Doubt.OTHER_PROCESS
        return Doubt.OTHER_GENERATOR if reach.compiled_chance else Doubt.NONE


def reach_of(agent: Any) -> Reach:
    first = agent[0] if isinstance(agent, list | tuple) else agent
    package = package_of(getattr(first, "__module__", ""))
    reach = Reach("" if package in (*sys.stdlib_module_names, "perfectplay", "torch") else package)
    reach.extend([agent])
    return reach


def _import_helpers(reach: Reach) -> bool:
    """Import those of the user's modules that a call would, so that their memory is seen."""
    count = len(sys.modules)
    names = set().union(*(facts_of(function.__code__).imports for function in reach.functions))
    for name in sorted(names - set(sys.modules)):
        with suppress(Exception, SystemExit):
            spec = find_spec(package_of(name))
            if spec and spec.has_location and not is_library_file(str(spec.origin)):
                importlib.import_module(name)
    return len(sys.modules) > count


def _listed(call: Callable[[Path], Call | None], max_outcomes: int) -> Answer:
    """Every outcome with its exact chance; or no branches, and the doubt that says why not."""
    path: tuple[int, ...] | None = ()
    if (made := call(())) and not made.taken and not made.doubt:
        branch = Branch(1.0, made.value, (), made.memory)
        return Answer([branch], 0, 1, made.seconds, 1.0, made.changed_board)
    branches: dict[Any, Branch] = {}
    count, changed = 0, False
    while made and path is not None:
        count += 1
        if made.doubt or count > max_outcomes:
            outcomes = max(made.outcomes, 4 * count)
            return Answer([], made.doubt or Doubt.TOO_MANY_OUTCOMES, outcomes=outcomes)
        _add(branches, Branch(made.probability, made.value, path, made.memory))
        changed |= made.changed_board
        if (path := next_path(made.taken)) is not None:
            made = call(path)
    if not made or abs(sum(branch.chance for branch in branches.values()) - 1) > 1e-9:
        return Answer([], Doubt.CHANGED_ANSWER)
    return Answer(list(branches.values()), 0, count, made.seconds, count, changed)


def _sampled(call: Callable[[Path], Call | None], seed: int, samples: int, doubt: int) -> Answer:
    calls: dict[int, Call] = {}
    for path in range(seed << 16, (seed << 16) + samples):
        if (made := call(path)) is None:
            return Answer([], Doubt.CHANGED_ANSWER)
        calls[path], doubt = made, doubt or made.doubt
        settled = doubt == Doubt.CLOCK and len(calls) == _CLOCK_SAMPLES
        if settled and len({repr(each.value) for each in calls.values()}) == 1:
            break
    by_value: dict[str, Branch] = {}  # one memory stands for all that came with a value
    for path, made in calls.items():
        first = by_value.get(key := repr(made.value), Branch(0.0, made.value, path, made.memory))
        by_value[key] = first._replace(chance=first.chance + 1 / len(calls))
    changed = any(made.changed_board for made in calls.values())
    seconds = min(made.seconds for made in calls.values())
    return Answer(list(by_value.values()), doubt, len(calls), seconds, 1.0, changed)


def _add(branches: dict[Any, Branch], branch: Branch) -> None:
    key = repr(branch.value), branch.path if branch.memory is None else branch.memory
    first = branches.get(key)
    branches[key] = first._replace(chance=first.chance + branch.chance) if first else branch
