"""Go through a program's menus to each game in which a computer answers a person's move."""

import heapq
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, NamedTuple

from perfectplay.agents.adapters.programs import words
from perfectplay.agents.adapters.programs.layouts import Shape
from perfectplay.agents.adapters.programs.outline import outline_of
from perfectplay.agents.adapters.programs.playing import answers as offered
from perfectplay.agents.adapters.programs.playing.boards import boards_in
from perfectplay.agents.adapters.programs.playing.keys import Keys, keys_for
from perfectplay.agents.adapters.programs.playing.replaying import opened
from perfectplay.agents.adapters.programs.playing.session import Answer, Pause, Session
from perfectplay.agents.adapters.programs.playing.windows import Click
from perfectplay.agents.adapters.programs.standins import OutOfTime
from perfectplay.agents.adapters.programs.syntax import last_name
from perfectplay.agents.adapters.programs.trials import (
    START_FACTOR,
    Generators,
    seed_generators,
    time_limit,
    tracing,
)

_CALLS = 20_000  # beyond which a computer is taken to be thinking
_LONGEST, _PAUSES, _SEEDS = 8, 150, 8
_GENERATORS = {"Random", "SystemRandom", "secrets", "default_rng", "RandomState", "multinomial"}
_RESTLESS = words.vocabulary("mouse pos event x y mx my time frame tick")
_BOARDS = 8  # that are tried at one pause


class Route(NamedTuple):
    """The answers that lead to a pause."""

    session: Session
    pause: Pause
    seed: int
    generators: Generators  # as a start with that seed leaves them
    answers: tuple[Answer, ...] = ()
    labels: tuple[str, ...] = ()
    drew: bool = False


class Game(NamedTuple):
    route: Route
    keys: Keys
    code: frozenset[CodeType]  # the functions that the computer's first reply ran
    calls: int
    draws: bool
    is_wild: bool  # it has a generator that no seed of ours reaches

    @property
    def seat(self) -> int:
        return int(self.keys.board.opening is None)


class Explorer:
    def __init__(self, script: Path, shape: Shape, seconds: float) -> None:
        self._script, self._shape, self._seconds = script, shape, seconds
        self._outline = outline_of(script)
        self._known: Keys | None = None
        self._start_seconds = 0.0
        self.labels: list[tuple[str, ...]] = []  # of each way to a board, with a computer or not
        self.is_complete = True  # nothing was left out for lack of time

    def games(self) -> list[Game]:
        """A step that sets a computer thinking is taken only while it may add a seat.

        It comes last, unless it only adds a setting to a game that was found.
        """
        started = time.process_time()
        if not (top := self.started((), 0)):
            return []
        self._start_seconds = time.process_time() - started
        end, order = time.process_time() + 2 * self._seconds, count()
        found, seen = list[Game](), {_signature(top.pause)}
        waiting: list[tuple[tuple[int, ...], bool, Route, Answer | None, str]] = []
        waiting.append(((0, 0, next(order)), False, top, None, ""))
        while waiting and len(seen) < _PAUSES and time.process_time() < end:
            _, is_slow, route, answer, label = heapq.heappop(waiting)
            level = words.strength(*route.labels, label)
            if answer in route.answers and isinstance(answer, Click) and answer.control is not None:
                continue
            if is_slow and any(
                not g.seat and words.strength(*g.route.labels) >= level for g in found
            ):
                continue
            try:
                began = time.process_time()
                here = route if answer is None else self._step(route, answer, label, is_slow)
            except OutOfTime:
                self.is_complete &= not is_slow
                if not is_slow:
                    is_near = any({*g.route.answers} < {*route.answers, answer} for g in found)
                    place = (not is_near, -level, next(order))
                    heapq.heappush(waiting, (place, True, route, answer, label))
                continue
            end += (time.process_time() - began) * is_slow
            if not here or (answer is not None and not _is_new(route, here, seen)):
                continue
            seen.add(_signature(here.pause))
            keys = self._keys(here)
            self.labels += [here.labels] * bool(keys)
            if game := keys and self._game(here, keys):
                found.append(game)
                end = min(end, time.process_time() + self._seconds / 2)
            for each, said in self._choices(here, keys).items():
                place = (False, len(here.answers), next(order))
                heapq.heappush(waiting, (place, False, here, each, said))
        self.is_complete &= not waiting
        return found

    def by_other_tosses(self, game: Game) -> Game | None:
        """The same game in the other seat, if chance says who starts."""
        tries = min(_SEEDS, 1 + int(self._seconds / (self._start_seconds + 0.01)))
        for seed in range(1, tries * game.route.drew):
            route = self.started(game.route.answers, seed)
            other = route and (keys := self._keys(route)) and self._game(route, keys)
            if other and other.seat != game.seat:
                return other._replace(route=other.route._replace(labels=game.route.labels))
            if not route:
                break
        return None

    def started(self, answers: tuple[Answer, ...], seed: int) -> Route | None:
        try:
            with time_limit(START_FACTOR * self._seconds):
                session, pause = opened(self._script, answers, seed)
        except OutOfTime:
            self.is_complete = False
            return None
        except Exception:
            return None
        left = Generators.now()
        seed_generators(seed)
        drew = left != Generators.now()
        return Route(session, pause, seed, left, answers, (), drew) if pause else None

    def _step(self, route: Route, answer: Answer, label: str, is_slow: bool) -> Route | None:
        route.pause.variables.restore()
        route.generators.restore()
        with suppress(Exception), time_limit(3 * self._seconds if is_slow else 1.0):
            with _counting(route.session, 0 if is_slow else _CALLS):
                pause = route.session.run(route.pause, [answer])
            if pause:
                said, left = label or _new_level(route.pause, pause), Generators.now()
                drew = route.drew or left != route.generators
                answers, labels = (*route.answers, answer), (*route.labels, said)
                return Route(route.session, pause, route.seed, left, answers, labels, drew)
        return None

    def _choices(self, route: Route, keys: Keys | None) -> dict[Answer, str]:
        pause = route.pause
        if len(route.answers) >= _LONGEST or (keys and pause.kind == "text"):
            return {}
        pause.variables.restore()
        found = offered.choices(route.session, pause, self._outline, self._shape)
        if keys:  # what is left are a window's settings
            used = {getattr(move, "control", None) for move in keys.moves}
            has_cells = len(found) >= self._shape.cells and self._shape.gravity
            return {
                answer: label
                for answer, label in found.items()
                if isinstance(answer, str) or answer.control not in used
                if label.strip() or not has_cells
            }
        for answer in [*found, *offered.STOPGAPS] if pause.kind == "text" else ():
            with suppress(OutOfTime):
                after = self._step(route, answer, "", is_slow=False)
                if not after or not _is_new(route, after, set()):
                    continue
            return found if answer in found else {answer: ""}
        return found

    def _keys(self, route: Route) -> Keys | None:
        """The board that a person's answers fill at this pause, and the answer for each move."""
        route.pause.variables.restore()
        boards, known = boards_in(route.pause.variables, self._shape), self._known
        boards = boards[: _BOARDS * (1 + 3 * self._shape.gravity)]
        for board in sorted(boards, key=lambda b: not known or b.paths != known.board.paths):
            with suppress(OutOfTime), time_limit(self._seconds):
                if keys := keys_for(route.session, route.pause, board, self._shape, known):
                    self._known = keys
                    return keys
        return None

    def _game(self, route: Route, keys: Keys) -> Game | None:
        board, variables = keys.board, route.pause.variables
        opened_by = None if board.opening is None else variables.value(board.paths[board.opening])
        if variables.has_iterators or (board.opening is not None and opened_by == keys.mark):
            return None
        read = variables.reader(board.paths)
        width, session = len(keys.moves), route.session
        move = keys.moves[1 if (board.opening or 0) % width != 1 else 0]
        variables.restore()
        taken = 2 + (board.opening is not None)

        def has_moved() -> bool:
            return (
                sum(cell != free for cell, free in zip(read(), board.free, strict=False)) >= taken
            )

        seed_generators(0)
        before, session.has_moved, thinks = Generators.now(), has_moved, False
        try:
            with time_limit(self._seconds), _counting(session, _CALLS) as calls:
                session.run(route.pause, move if type(move) is tuple else [move], keeps=False)
        except OutOfTime:
            thinks = True
        except Exception:
            return None
        finally:
            session.has_moved = None
        if not thinks and not has_moved():
            return None
        is_wild = any(last_name(node) in _GENERATORS for node in self._outline.parents)
        return Game(route, keys, frozenset(calls), len(calls), before != Generators.now(), is_wild)


@contextmanager
def _counting(session: Session, most: int) -> Iterator[list[CodeType]]:
    """List the calls of the program's functions, and raise OutOfTime beyond the `most`."""
    calls: list[CodeType] = []

    def trace(frame: FrameType, *_: Any) -> None:
        if session.is_own(frame):
            calls.append(frame.f_code)
            if len(calls) > most:
                raise OutOfTime

    with tracing(trace if most else None):
        yield calls


def _state(pause: Pause) -> dict[Any, Any]:
    """The variables, without those that only follow the mouse or the clock."""
    return {
        path: value
        for path, value in pause.variables.values.items()
        if path[0].name != "window" and not isinstance(value, float)
        if pause.kind == "text"
        or not any(words.says(getattr(s, "name", ""), _RESTLESS) for s in path[1:])
    }


def _signature(pause: Pause) -> object:
    """It leaves out the numbers of controls, which a program may destroy and make again."""
    state = _state(pause).items()
    return (
        pause.continuation.places,
        len(pause.variables.tables),
        frozenset((path[2 * (path[0].name == "controls") :], value) for path, value in state),
    )


def _is_new(earlier: Route, route: Route, seen: set[object]) -> bool:
    """Whether an answer led somewhere: not to a known pause, and not to its question again."""
    if _signature(route.pause) in seen:
        return False
    places = route.pause.continuation.places, earlier.pause.continuation.places
    is_again = places[0][-1:] == places[1][-1:] and {*places[0]} >= {*places[1]}
    has_learned = len(route.pause.variables.tables) > len(earlier.pause.variables.tables)
    if route.pause.kind != "text" or not is_again or has_learned:
        return True
    before, typed = _state(earlier.pause), str(route.answers[-1]).lower()
    changed = [value for path, value in _state(route.pause).items() if before.get(path) != value]
    is_taken = any(str(value).lower() != typed for value in changed)
    return is_taken and route.pause.question != earlier.pause.question


def _new_level(before: Pause, after: Pause) -> str:
    """The name of a level that an answer without a label has put into a variable."""
    old = before.variables.values
    changed = (v for path, v in after.variables.values.items() if path in old and old[path] != v)
    return next((each for each in changed if isinstance(each, str) and words.strength(each)), "")
