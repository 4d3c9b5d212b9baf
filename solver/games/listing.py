"""List every state of a user's rules, and refuse rules that are wrong."""

import gc
import math
import random
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from perfectplay.solver.games.base import OPEN
from perfectplay.solver.games.edges import MAX_PLIES, EdgeList, Layered, Loop, TooLong, in_layers
from perfectplay.solver.games.rules import Rules
from perfectplay.solver.games.states import (
    Key,
    freeze,
    quickest_key,
    text_of,
)
from perfectplay.support.arrays import Ints
from perfectplay.support.errors import InputError, describe_exception, quoted
from perfectplay.support.limits import memory_is_short
from perfectplay.support.progress import progress

MAX_STATES = 2_000_000
MAX_ACTIONS = 10_000  # different ones, in the whole game
_PIECE = 256  # states that are expanded together
_DRAWS_TO_BE_SURE = 20  # askings of a state, in each of which a generator moved on
_ASKED_AGAIN = 32  # states, spread over the game, to see whether an answer changes


class Listing(NamedTuple):
    layered: Layered
    states: list[Any]  # [node]
    actions: Sequence[Any]  # [column]
    key: Key | None  # None if states are their own keys

    def key_of(self, state: Any) -> Hashable:
        return self.key(state) if self.key else state


def list_states(rules: Rules, name: str) -> Listing:
    with _without_collecting_garbage():
        with suppress(_NeedsFreezing):
            return _Lister(rules, name).run()
        return _Lister(rules, name, freeze).run()


@contextmanager
def _without_collecting_garbage() -> Iterator[None]:
    """The collector would search the growing list of states again and again, and find nothing."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class _NeedsFreezing(Exception):
    """A later state does not have the simple form of the first."""


class _Answers(NamedTuple):
    """All that the rules say about one state."""

    terminal: bool
    player: Hashable = None
    utility: int = OPEN
    result: dict[Hashable, Hashable] = {}  # noqa: RUF012 (the keys of each action and its child)


class _Lister:
    """A breadth-first search. Nodes and actions are numbered as they are met."""

    def __init__(self, rules: Rules, name: str, key: Key | None = None) -> None:
        self.rules, self.name = rules, name
        try:
            self.states = [rules.initial_state()]
        except Exception as error:
            cause = describe_exception(error)
            raise InputError(f"In {name}, initial_state raised {cause}.") from error
        self.key = rules.key or key or quickest_key(self.states[0])
        self.nodes = {self._key(self.states[0]): 0}
        self.action_numbers: dict[Hashable, int] = {}
        self.actions: list[Any] = []
        self.seats: dict[Hashable, int] = {}
        self.counts: list[int] = []  # [node]: its edges
        self.movers: list[int] = []
        self.results: list[int] = []
        self.moves: list[Ints] = []  # [piece][edge]
        self.children: list[Ints] = []

    def run(self) -> Listing:
        generators = _global_generators()
        if self._ask_carefully(self.states[0]).terminal:
            raise InputError(f"In {self.name} the game is over before the first move.")
        with progress(f"Listing {self.name}", MAX_STATES) as advance:
            while (done := len(self.counts)) < (known := len(self.states)):
                self._expand(self.states[done : done + _PIECE])
                advance(len(self.states) - known)
                self._check_size(known)
                if not done:
                    self._refuse_chance(generators)
        self._refuse_chance(generators)
        edges = EdgeList(
            np.append(0, np.cumsum(self.counts)),
            np.concatenate(self.moves),
            np.concatenate(self.children),
            np.array(self.movers, np.int8),
            np.array(self.results, np.int8),
        )
        for node in range(0, len(self.states), len(self.states) // _ASKED_AGAIN + 1):
            self._ask_again(node, edges)
        actions, columns = _in_order(self.actions, self.rules.columns)
        layered = self._in_layers(edges._replace(columns=columns[edges.columns]))
        return Listing(layered, [self.states[n] for n in layered.order.tolist()], actions, self.key)

    def _expand(self, states: list[Any]) -> None:
        """Ask the rules about the next states, once each, and add the states that they lead to."""
        _, player, actions, result, terminal, utility, *_ = self.rules
        first, known, key, nodes = len(self.counts), self.states, self.key, self.nodes
        unused = len(known)  # the next node's number
        labels, moves, children = [], [], []
        for state in states:
            try:
                if terminal(state):
                    self.counts.append(0)
                    self.results.append(self._sign(utility(state), state))
                    labels.append(_NOBODY)
                    continue
                labels.append(player(state))
                options = [*actions(state)]
                for action in options:
                    child = result(state, action)
                    children.append(node := nodes.setdefault(key(child) if key else child, unused))
                    if node == unused:
                        known.append(child)
                        unused += 1
            except InputError:
                raise
            except Exception as error:
                if isinstance(error, TypeError) and key is not freeze and not self.rules.key:
                    raise _NeedsFreezing from None
                self._check_unaltered(states, first)
                self._ask_carefully(state)  # which names the rule
                raise self._changes("its rules", state) from error
            if not options:
                raise self._no_action(state)
            moves += options
            self.counts.append(len(options))
            self.results.append(OPEN)
        self._check_unaltered(states, first)
        self.movers += self._seats(labels, states)
        self.moves.append(self._number_actions(moves))
        self.children.append(np.fromiter(children, np.int32, len(children)))

    def _refuse_chance(self, generators: object) -> None:
        """If the generators have moved on, the rules may have drawn, or another thread."""

        def draws(state: Any) -> bool:
            before = _global_generators()
            self._ask_carefully(state)
            return _global_generators() != before

        for state in self.states if _global_generators() != generators else ():
            if all(map(draws, repeat(state, _DRAWS_TO_BE_SURE))):
                raise InputError(
                    f"The rules of {self.name} draw random numbers in {_shown(state)}, and only "
                    "games without chance are solved."
                )

    def _number_actions(self, moves: list[Any]) -> Ints:
        with suppress(TypeError, KeyError):  # nearly always, each is its own key and is known
            return np.fromiter(map(self.action_numbers.__getitem__, moves), np.int32, len(moves))
        keys = [self._freeze(move, "action") for move in moves]
        for key, move in zip(keys, moves, strict=True):
            if self.action_numbers.setdefault(key, len(self.actions)) == len(self.actions):
                self.actions.append(move)
        return np.array([self.action_numbers[key] for key in keys], np.int32)

    def _seats(self, labels: list[Any], states: list[Any]) -> Iterator[int]:
        with suppress(TypeError):
            if set(labels) <= {_NOBODY, *self.seats}:
                return map(self.seats.get, labels, repeat(0))
        return map(self._seat, labels, states)

    def _seat(self, label: object, state: Any) -> int:
        if label is _NOBODY:
            return 0
        seat = self.seats.setdefault(self._freeze(label, "player"), len(self.seats))
        if seat > 1:
            raise InputError(
                f"{self.name} has more than two players: {', '.join(map(quoted, self.seats))}, "
                f"the last in {_shown(state)}."
            )
        return seat

    def _sign(self, utility: Any, state: Any) -> int:
        with suppress(TypeError, ValueError):
            if not math.isnan(utility):
                return int(utility > 0) - int(utility < 0)
        raise InputError(
            f"In {self.name}, utility gives {quoted(utility)} for the finished game "
            f"{_shown(state)}, and not a number."
        )

    def _key(self, state: Any) -> Hashable:
        return self.rules.key(state) if self.rules.key else self._freeze(state, "state")

    def _freeze(self, value: Any, what: str) -> Hashable:
        try:
            return freeze(value)
        except (TypeError, RecursionError) as error:
            cause = "it holds itself" if isinstance(error, RecursionError) else error
            raise InputError(
                f"In {self.name}, the {what} {quoted(value)} cannot be a key ({cause}); make it "
                "of numbers, strings, tuples, lists, dicts, arrays or dataclasses."
            ) from None

    def _check_unaltered(self, states: list[Any], first: int) -> None:
        if self.key and not self.rules.key:
            for node, state in enumerate(states, first):
                if self.nodes.get(self.key(state)) != node:
                    raise InputError(
                        f"In {self.name}, result or another rule alters the state that it is "
                        f"given, and left one as {_shown(state)}; change a copy.deepcopy of it."
                    )

    def _ask_carefully(self, state: Any) -> _Answers:
        """Call each rule on a copy of a state, and name one that raises or alters it."""
        key, copy = self._key(state), self.rules.copy(state)

        def blame(fault: str, rule: str, *action: Any) -> InputError:
            arguments = ", ".join([_shown(state), *map(quoted, action)])
            return InputError(f"In {self.name}, {rule}({arguments}) {fault}.")

        def ask(rule: str, *action: Any) -> Any:
            try:
                answer = getattr(self.rules, rule)(copy, *action)
                answer = list(answer) if rule == "actions" else answer
            except Exception as error:
                raise blame(f"raised {describe_exception(error)}", rule, *action) from error
            if self._key(copy) != key:
                raise blame("alters the state; change a copy.deepcopy of it", rule, *action)
            if answer is None and rule == "result":
                raise blame("returns None, and not the next state", rule, *action)
            return answer

        if ask("terminal"):
            return _Answers(True, utility=self._sign(ask("utility"), state))
        player = self._freeze(ask("player"), "player")
        children = {self._freeze(a, "action"): self._key(ask("result", a)) for a in ask("actions")}
        return _Answers(False, player, OPEN, children)

    def _ask_again(self, node: int, edges: EdgeList) -> None:
        state, span = self.states[node], slice(edges.first[node], edges.first[node + 1])
        now = self._ask_carefully(state)
        before = dict(zip(edges.columns[span].tolist(), edges.children[span].tolist(), strict=True))
        children = {self.action_numbers.get(a): self.nodes.get(c) for a, c in now.result.items()}
        changed = {
            "terminal": now.terminal != (edges.results[node] != OPEN),
            "utility": now.utility != edges.results[node],
            "player": not now.terminal and self.seats.get(now.player) != edges.movers[node],
            "actions": children.keys() != before.keys(),
            "result": children != before,
        }
        for rule in filter(changed.get, changed):
            raise self._changes(rule, state)

    def _in_layers(self, edges: EdgeList) -> Layered:
        try:
            return in_layers(edges)
        except TooLong:
            raise InputError(
                f"A game of {self.name} can last over {MAX_PLIES:,} moves, which is the limit."
            ) from None
        except Loop as loop:
            shown = [_shown(self.states[node]) for node in [*loop.nodes, loop.nodes[0]]]
            shown = shown if len(shown) < 10 else [*shown[:6], "...", *shown[-2:]]
            raise InputError(
                f"{self.name} can repeat a state, so a game need never end: {' -> '.join(shown)}; "
                "to solve it, put a count of the moves in the state and end the game at a limit."
            ) from None

    def _check_size(self, before: int) -> None:
        if len(self.actions) > MAX_ACTIONS:
            raise InputError(
                f"{self.name} has over {MAX_ACTIONS:,} different actions, which is the limit; "
                "name a move by what it does, and not by the state that it leads to."
            )
        now = len(self.states)
        if now > MAX_STATES:
            raise InputError(f"{self.name} has over {MAX_STATES:,} states, which is the limit.")
        if now >> 15 != before >> 15 and memory_is_short():
            raise InputError(f"{self.name} has over {now:,} states, and no more fit in memory.")

    def _no_action(self, state: Any) -> InputError:
        return InputError(
            f"In {self.name}, the state {_shown(state)} has no action, yet terminal says that the "
            "game goes on; end the game there, or give the player a pass."
        )

    def _changes(self, rule: str, state: Any) -> InputError:
        return InputError(
            f"In {self.name}, the answer of {rule} for {_shown(state)} changed when it was asked "
            "again; a rule may depend on the state alone, with no chance and no other memory."
        )


_NOBODY = object()  # the player in a finished game


def _in_order(actions: list[Any], at_least: int) -> tuple[Sequence[Any], Ints]:
    """All actions by column, and each one's column. Small whole numbers are their own."""
    if all(type(action) is int or isinstance(action, np.integer) for action in actions):
        size = max(max(actions) + 1, at_least)
        if min(actions) >= 0 and size <= min(at_least or 4 * len(actions) + 64, MAX_ACTIONS):
            return range(size), np.array(actions, np.int16)
    try:
        order = sorted(range(len(actions)), key=lambda i: _sortable(freeze(actions[i])))
    except TypeError:
        order = sorted(range(len(actions)), key=lambda i: text_of(actions[i]))
    return [actions[i] for i in order], np.argsort(order).astype(np.int16)


def _sortable(key: Any) -> Any:
    """Sets compare without an error, but in no order."""
    if isinstance(key, frozenset):
        raise TypeError
    return tuple(map(_sortable, key)) if isinstance(key, tuple) else key


def _shown(state: Any) -> str:
    text = text_of(state)
    return text if len(text) <= 200 else f"{text[:197]}..."


def _global_generators() -> object:
    _, words, place, *_ = np.random.get_state()  # noqa: NPY002
    return random.getstate(), np.asarray(words).tobytes(), place
