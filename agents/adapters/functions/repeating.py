"""See whether an agent answers alike when it is asked again, and when it is started again."""

from collections.abc import Iterator
from contextlib import nullcontext

import numpy as np

from perfectplay.agents.adapters.functions.asking import BATCH, Asker, Heard
from perfectplay.agents.adapters.functions.doubts import Doubt
from perfectplay.agents.adapters.functions.ledger import Ledger
from perfectplay.agents.adapters.functions.loading import Command
from perfectplay.agents.adapters.functions.messages import Outcome
from perfectplay.agents.adapters.functions.refuting import Refuter
from perfectplay.agents.adapters.functions.remembering import MemoryCheck
from perfectplay.agents.adapters.functions.runners import Runner
from perfectplay.agents.adapters.functions.starts import Starts
from perfectplay.support.arrays import Bools, Ints

MAX_STARTS = 12  # for an agent whose play may depend on how it was started
_QUICK_SECONDS, _QUICK_POSITIONS = 0.25, 5_000  # for a start that is only a precaution
_ROUNDING = 1e-4  # of a board's largest number: some hundreds of float32's steps
_EVIDENCE = 40  # changed answers that are asked for again, to tell what changed them
_CHANCE = Doubt.CONTINUOUS_DRAW, Doubt.OTHER_GENERATOR, Doubt.CLOCK, Doubt.SURROUNDINGS
_NOT_IN_A_COPY = ("NameError", "ModuleNotFoundError")


class RepeatCheck:
    def __init__(self, ledger: Ledger, starts: Starts, asker: Asker, memory: MemoryCheck) -> None:
        self._ledger, self._starts, self._asker, self._memory = ledger, starts, asker, memory
        self._doubts, self._traits = ledger.findings.doubts, asker.runner.traits
        self._refuter = Refuter(ledger, asker, memory)
        self._others: list[tuple[Ints, Heard]] = []  # the answers of starts that play otherwise

    def run(self, lots: list[Ints]) -> None:
        """`lots` are the groups of nodes in which it was first asked."""
        ledger, observed = self._ledger, self._asker.runner.observed
        if Doubt.STOPPED_EARLY in self._doubts or not ledger.findings.faults_repeat:
            return
        if isinstance(self._starts.setup.loader, Command):
            ledger.doubt(Doubt.OTHER_PROCESS)
            self._refuter.by_restarts()
        elif shared := observed.files_read & observed.files_written:
            ledger.doubt(Doubt.FILES, detail=min(shared))
            self._refuter.by_restarts()
        elif len(strayed := np.flatnonzero(ledger.doubts == Doubt.CHANGED_ANSWER)):
            self._refuter.after_unexplained(strayed)
        elif not self._doubts.keys() & {Doubt.REQUESTED, Doubt.OTHER_GENERATOR}:
            if self._asker.how.batch and not self._memory.players:
                self._regroup(lots)
            if not self._doubts.keys() & {Doubt.CHANGED_ANSWER, Doubt.OTHER_BOARDS}:
                self._start_again()
        if self._asker.sees_history and not ledger.findings.games:
            self._refuter.by_histories()

    def _start_again(self) -> None:
        """Always once. If it draws on import or goes through sets, under many more seeds."""
        ledger, runner, traits = self._ledger, self._asker.runner, self._traits
        varies = Doubt.CHANCE_ON_IMPORT in self._doubts or traits.orders_sets
        unseen = [traits.opaque, traits.doubt, not runner.restarts, self._asker.sees_history]
        unseen += [runner.observed.read_clock, runner.observed.shares_results, varies]
        nodes = ledger.answered if self._memory.asked_anew is None else self._memory.asked_anew
        nodes = nodes[ledger.doubts[nodes] == 0][::-1]  # so that no search has passed them before
        is_batch = self._asker.how.batch  # and so has been asked twice already
        for number in range(1, MAX_STARTS if varies else 1 if is_batch else 2):
            in_full = number == 1 and any(unseen) and not is_batch
            if not self._compare_start(number, nodes if in_full else self._quickest(nodes), nodes):
                break
        for piece, heard in self._others:
            ledger.mix_in(piece, heard)
        # A call may have changed a list that a cache hands out again.
        shares = runner.observed.shares_results and not self._doubts
        if shares and len(changed := self._changes(self._asker, nodes.repeat(2))):
            self._refuter.after_unexplained(np.unique(changed))

    def _compare_start(self, number: int, some: Ints, nodes: Ints) -> bool:
        """Ask one more start about `some` nodes, and say whether there is a point in another."""
        if (runner := self._start(number)) is None:
            self._ledger.doubt(Doubt.HASH_ORDER, detail="unchecked")
            return False
        with nullcontext() if runner is self._asker.runner else runner:
            setup = self._starts.setup._replace(seed=self._starts.setup.seed + number)
            asker = Asker(runner, self._asker.game, setup, self._asker.how.pair)
            answers = list(self._hear(asker, some))
            if not len(changed := self._changed_among(answers)):
                return True
            cause = self._cause(asker, changed[:_EVIDENCE])
            if cause == Doubt.CHANGED_ANSWER:
                for piece, heard in answers:
                    self._ledger.mix_in(piece, heard)
                self._refuter.after_unexplained(changed)
                return False
            self._ledger.doubt(cause, changed)
            answers += self._hear(asker, np.setdiff1d(nodes, some))
            self._others += answers
            return cause != Doubt.HISTORY and self._refuter.in_start(number, asker, answers)

    def _start(self, number: int) -> Runner | None:
        if self._traits.orders_sets:
            return self._starts.start_with_hashes(number)
        return self._starts.start(number) if self._asker.runner.restarts else self._asker.runner

    def _cause(self, other: Asker, changed: Ints) -> Doubt:
        """The hashes are to blame only if each start repeats its own answers."""
        if self._asker.sees_history:
            return Doubt.HISTORY
        if Doubt.CHANCE_ON_IMPORT in self._doubts:
            return Doubt.CHANCE_ON_IMPORT
        if self._traits.orders_sets and Doubt.HASH_ORDER not in self._doubts:
            for asker, expected in ((self._asker, 0), (other, len(changed))):
                asker.runner.restart()
                if len(self._changes(asker, changed)) != expected:
                    return Doubt.CHANGED_ANSWER
        return Doubt.HASH_ORDER if self._traits.orders_sets else Doubt.CHANGED_ANSWER

    def _quickest(self, nodes: Ints) -> Ints:
        """As many of them as can be asked in a moment, in the same order."""
        nodes = nodes[:: len(nodes) // _QUICK_POSITIONS + 1]
        order = self._ledger.seconds[nodes].argsort(kind="stable")
        return nodes[np.sort(order[self._ledger.seconds[nodes[order]].cumsum() <= _QUICK_SECONDS])]

    def _hear(self, asker: Asker, nodes: Ints) -> Iterator[tuple[Ints, Heard]]:
        return self._ledger.hear(asker, nodes, self._memory.manner, "Checking")

    def _changes(self, asker: Asker, nodes: Ints) -> Ints:
        return self._changed_among(list(self._hear(asker, nodes)))

    def _changed_among(self, answers: list[tuple[Ints, Heard]]) -> Ints:
        """The nodes in which it now answers otherwise. Chance that shows only now is noted."""
        changed: list[Ints] = [np.zeros(0, np.int64)]
        for piece, heard in answers:
            changed.append(piece[self._ledger.differs(piece, heard) & ~_lost_in_copying(heard)])
            for doubt in _CHANCE:
                if (heard.doubts == doubt).any():
                    self._ledger.doubt(doubt, piece[heard.doubts == doubt])
        return np.concatenate(changed)

    def _regroup(self, lots: list[Ints]) -> None:
        """The same batch must give the same play, and another may differ only by rounding."""
        ledger, asker = self._ledger, self._asker
        batches = [lot[i : i + BATCH] for lot in lots for i in range(0, len(lot), 8 * BATCH)]
        step, numbers = sum(map(len, batches)) // BATCH + 1, dict[int, object]()
        for piece, heard in (answers for batch in batches for answers in self._hear(asker, batch)):
            if (differs := ledger.differs(piece, heard)).any():
                ledger.mix_in(piece, heard)
                self._refuter.after_unexplained(piece[differs])
                return
            if len(heard.values) == len(piece):
                numbers |= zip(piece[::step].tolist(), heard.values[::step], strict=True)
        asker.runner.restart()
        for half in np.array_split(np.array(sorted(numbers, reverse=True), np.int64), 2):
            for piece, heard in self._hear(asker, half):
                rows = np.flatnonzero(ledger.differs(piece, heard)).tolist()
                if rows := [r for r in rows if not _are_close(numbers[piece[r]], heard.values[r])]:
                    ledger.doubt(Doubt.OTHER_BOARDS, piece[rows])
                    ledger.mix_in(piece, heard)


def _lost_in_copying(heard: Heard) -> Bools:
    """[row]: a name that a pickled copy lacks is our trouble, and no change of answer."""
    lost = np.zeros(len(heard.doubts), np.bool_)
    for branch in np.flatnonzero(heard.branches.outcomes == Outcome.EXCEPTION).tolist():
        lost[heard.rows[branch]] |= heard.values[branch].error in _NOT_IN_A_COPY
    return lost


def _are_close(first: object, second: object) -> bool:
    """Whether two sets of numbers for each move differ by no more than rounding."""
    try:
        before, now = np.array(first, np.float64).ravel(), np.array(second, np.float64).ravel()
        slack = _ROUNDING * abs(before[abs(before) < 1e6]).max(initial=0)  # larger ones are masks
        return len(before) > 1 and np.allclose(before, now, _ROUNDING, slack, equal_nan=True)
    except (TypeError, ValueError):
        return False
