"""Why a verdict is not proved, and what would settle it."""

from dataclasses import dataclass

from perfectplay.agents.adapters.conventions import in_python
from perfectplay.agents.adapters.findings import Sighting
from perfectplay.agents.adapters.functions.doubts import Doubt
from perfectplay.agents.adapters.recorded import Recorded, findings_of
from perfectplay.agents.policy import Policy
from perfectplay.solver.games.base import Game
from perfectplay.solver.graphs.limits import is_listed

_PROBABILITIES = "have it return each move's chance, and add --returns probabilities " + in_python(
    returns="probabilities"
)
_AS_FILE = "audit it as file.py:function, which starts it anew"
_EVERYWHERE = f"use --positions all {in_python(positions='all')}"
# What was seen, with {where} for the positions, and what would settle it.
_WORDS: dict[Doubt, tuple[str, str]] = {
    Doubt.REQUESTED: ("Its moves were sampled", "leave out --samples, if that was given"),
    Doubt.TOO_MANY_OUTCOMES: (
        "Its random draws have too many outcomes to list{where}",
        "draw once for each move, as in random.choice(best_moves)",
    ),
    Doubt.CONTINUOUS_DRAW: (
        "It calculates with a random number{where}, so its outcomes cannot be listed",
        f"choose with random.choice or random.choices, or {_PROBABILITIES}",
    ),
    Doubt.OTHER_GENERATOR: (
        "It draws from a source of chance whose outcomes cannot be listed{where}",
        f"draw from random or numpy.random, or {_PROBABILITIES}",
    ),
    Doubt.CLOCK: (
        "Its play may depend on the clock{where}",
        "limit its search by depth, and only print the time",
    ),
    Doubt.SURROUNDINGS: (
        "It reads something that differs from run to run, like a process id or a hash{where}",
        "have it play from the board alone",
    ),
    Doubt.CHANCE_ON_IMPORT: (
        "It uses chance or the clock on import, so each start of it is another agent",
        "seed the generator in the file, as in random.seed(0), to audit one of them",
    ),
    Doubt.HASH_ORDER: (
        "Its play changes with PYTHONHASHSEED{where}, as the order of a set of strings does",
        "sort the set, or use a list",
    ),
    Doubt.CHANGED_ANSWER: (
        "It changed its answer when asked again{where}, through chance or memory that is hidden",
        "keep its memory in Python's own variables, and draw from random or numpy.random",
    ),
    Doubt.OTHER_BOARDS: (
        "Its answer depends on the other boards of the batch{where}, as in training mode",
        "put the network in evaluation mode",
    ),
    Doubt.MEMORY_IN_PLACE: (
        "It remembers its calls, and holds objects that cannot be copied for a new game",
        _AS_FILE,
    ),
    Doubt.USED_BEFORE: (
        "It may remember calls from before the audit in {detail}, and plays otherwise without them",
        f"give a new object, or {_AS_FILE}",
    ),
    Doubt.FILES: (
        "It reads and writes {detail}, so it is never the same agent twice",
        "have it leave that file as it is",
    ),
    Doubt.OTHER_PROCESS: (
        "It plays through another program, whose chance and memory cannot be watched",
        "write its moves to a table with tabulate --samples 1, and audit that",
    ),
    Doubt.HISTORY: (
        "Its answer depends on the order of the earlier moves{where}",
        "have it look only at the board",
    ),
    Doubt.TOO_MANY_GAMES: (
        "It has memory, and there are too many games to play each against a new agent",
        "have it keep nothing between calls, or cache with functools.cache",
    ),
    Doubt.TIMEOUT: (
        "It gave no answer within the --timeout of {timeout:g} s{where}",
        "raise --timeout if it is only slow",
    ),
    Doubt.STOPPED_EARLY: (
        "It hung or crashed too often to go on",
        "raise --timeout if it is only slow",
    ),
    Doubt.SOME_POSITIONS: ("It was asked about only a sample of positions", _EVERYWHERE),
    Doubt.DROPPED_IN: (
        "It goes wrong only where its own games never lead, and its memory may be to blame there",
        "have it play from the board alone",
    ),
    Doubt.NOT_RESTARTED: (
        "It remembers its calls, and starting it anew in every position would take too long",
        "have it keep nothing between calls, or cache with functools.cache",
    ),
    Doubt.REACHABLE_ONLY: ("It was asked only where its own play can lead", _EVERYWHERE),
}
_UNCOPIED = "It goes through sets, and could not be copied to try another PYTHONHASHSEED", _AS_FILE


@dataclass(frozen=True)
class Reason:
    kind: str  # such as "too-many-outcomes" or "timeout"
    cause: str  # a sentence without its full stop
    remedy: str  # a clause that follows "to settle it,"

    def __str__(self) -> str:
        return f"{self.cause}; to settle it, {self.remedy}."

    @property
    def is_by_request(self) -> bool:
        """Whether the caller asked for a sample, or for fewer positions."""
        return self.kind in map(
            _kind, (Doubt.REQUESTED, Doubt.SOME_POSITIONS, Doubt.REACHABLE_ONLY)
        )


def reasons_of(policy: Policy) -> list[Reason]:
    """All that keeps a claim about every position of a policy from being proved."""
    doubts = dict(findings_of(policy).doubts)
    if policy.on_demand:
        doubts.setdefault(Doubt.SOME_POSITIONS, Sighting())
    elif not isinstance(policy, Recorded):
        if policy.sampled:
            return [
                Reason("sampled", "Its moves could only be sampled", "give their exact chances")
            ]
        by_coverage = {"some": Doubt.SOME_POSITIONS, "reachable": Doubt.REACHABLE_ONLY}
        doubts = {doubt: Sighting() for key, doubt in by_coverage.items() if key == policy.coverage}
    timeout = policy.conventions.timeout if isinstance(policy, Recorded) else 0
    reasons = []
    for doubt, seen in sorted(doubts.items()):
        cause, remedy = _UNCOPIED if seen.detail == "unchecked" else _WORDS[doubt]
        where = f" in {seen.example}" if seen.example else ""
        where += f" and {seen.positions - 1:,} more of its positions" * (seen.positions > 1)
        cause = cause.format(where=where, detail=seen.detail, timeout=timeout)
        reasons.append(Reason(_kind(doubt), cause, remedy))
    if not is_listed(policy.game):  # the last doubt is that about its positions
        done = "It was asked about only some positions"
        reasons[-1] = too_large(done, policy.game, by_request=policy.sample_size is not None)
    return reasons


def too_large(done: str, game: Game, *, by_request: bool) -> Reason:
    """`done` says what was tried in place of every position."""
    kind = _kind(Doubt.SOME_POSITIONS) if by_request else "too-large"
    remedy = "use a board that can be listed, such as connect4:5x4"
    return Reason(kind, f"{done}, as {game} is too large to list", remedy)


def position_reasons(reasons: list[Reason], policy: Policy, seat: int) -> list[Reason]:
    """Those that bear on the positions of one seat."""
    found = findings_of(policy)
    only_in = {Doubt.TIMEOUT: found.unanswered_seats, Doubt.DROPPED_IN: found.dropped_in_seats}
    others = [_kind(doubt) for doubt, seats in only_in.items() if seat not in seats]
    return [reason for reason in reasons if reason.kind not in others]


def game_reasons(reasons: list[Reason], games_left_out: bool) -> list[Reason]:
    """Those that bear on the games of a seat. Gaps matter only if a game can lead to one."""
    gaps = () if games_left_out else (Doubt.TOO_MANY_GAMES, Doubt.TIMEOUT, Doubt.REACHABLE_ONLY)
    off_its_games = Doubt.DROPPED_IN, Doubt.NOT_RESTARTED
    return [reason for reason in reasons if reason.kind not in map(_kind, (*gaps, *off_its_games))]


def _kind(doubt: Doubt) -> str:
    return "samples" if doubt == Doubt.REQUESTED else doubt.name.lower().replace("_", "-")
