"""A game whose rules are Python functions. They are asked once, and their answers listed."""

import hashlib
import pickle
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from perfectplay.solver.games.base import SEATS, Game, Move, States
from perfectplay.solver.games.classes import classes_of
from perfectplay.solver.games.edges import EdgeList
from perfectplay.solver.games.listing import Listing, list_states
from perfectplay.solver.games.rules import Rules
from perfectplay.solver.games.states import freeze, leaves, text_of
from perfectplay.support.arrays import Array, Bools, Floats, Ints
from perfectplay.support.errors import InputError, describe_exception, quoted
from perfectplay.support.limits import check_fits


class RulesGame(Game):
    """Here a state is its node's number in the listing; `own_state` gives the rules' own object.

    `source` gives the rules when they are first needed, here or in another process. A `built_in`
    game can be made again from its name, without running any of the user's code.
    """

    def __init__(
        self,
        name: str,
        source: Callable[[], Rules],
        *,
        rules: Rules | None = None,
        built_in: bool = False,
    ) -> None:
        self._name, self._source, self.built_in = name, source, built_in
        if rules:
            self.rules = rules

    def __repr__(self) -> str:
        return f"<Game {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle

        return _unpickled, (self.name, cloudpickle.dumps(self._source), self.built_in)

    def __deepcopy__(self, _memo: object) -> "RulesGame":
        return self

    @property
    def name(self) -> str:
        return self._name

    @cached_property
    def rules(self) -> Rules:
        return self._source()

    @cached_property
    def listing(self) -> Listing:
        return list_states(self.rules, self.name)

    @cached_property
    def class_numbers(self) -> Ints | None:
        """[state]: a number that is the same for one `canonical` form; None without that rule."""
        if self.rules.canonical is None:
            return None
        forms = self._ask_each("canonical", lambda state: freeze(self.rules.canonical(state)))  # type: ignore[misc]
        return classes_of(forms, self._edges, self._texts.__getitem__, self.name)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the graph: every state's mover, moves, children, result and class."""
        digest = hashlib.sha256(repr(list(map(self.text_of, self.actions))).encode())
        for array in (*self._edges, *([] if self.class_numbers is None else [self.class_numbers])):
            digest.update(array.astype("<i4").tobytes())
        return digest.hexdigest()

    def matches(self, other: object) -> bool:
        return self is other or (
            isinstance(other, RulesGame) and self.fingerprint == other.fingerprint
        )

    def own_state(self, state: int) -> Any:
        """A new copy of the object that the rules use for a state."""
        return self.rules.copy(self.listing.states[state])

    @property
    def actions(self) -> Sequence[Move]:
        return self._moves

    @property
    def start(self) -> States:
        return np.zeros(1, np.int64)

    def parse(self, position: object) -> States:
        """From a position's text, whatever its spaces, or from one of the rules' own states."""
        node = None
        with suppress(TypeError, AttributeError, RecursionError):
            node = self._by_key.get(self.listing.key_of(position))
        if node is None and isinstance(position, str):
            node = self._by_text.get(position, self._by_text.get("".join(position.split())))
        if node is None:
            raise InputError(
                f"No game of {self} leads to the position {quoted(position)}; "
                f"the first one is {quoted(self.opening)}."
            )
        return np.array([node])

    def positions(self, states: States) -> Array:
        return np.array([self._texts[state] for state in states.tolist()], str)

    def movers(self, states: States) -> Ints:
        return self._edges.movers[states]

    def results(self, states: States) -> Ints:
        return self._edges.results[states]

    def legal(self, states: States) -> Bools:
        return self._edges.successors(states, self.moves) >= 0

    def play(self, states: States, columns: Ints) -> States:
        edges, rows = self._edges.edges_from(states)
        taken: Ints = edges[self._edges.columns[edges] == columns[rows]]
        return self._edges.children[taken]

    def features(self, states: States) -> Floats:
        return self._features[states]

    def text_of(self, move: Move) -> str:
        column = self.column_of(move)
        return text_of(move if column is None else self.listing.actions[column])

    def column_of(self, move: object) -> int | None:
        with suppress(TypeError, RecursionError):
            return self._columns.get(freeze(move))
        return None

    def read_move(self, text: str) -> Move:
        """Brackets, quotes, spaces and letter case are free where they tell no two moves apart."""
        exact = [move for move in self.actions if self.text_of(move) == text.strip()]
        found = exact or [m for m in self.actions if _bare(self.text_of(m)) == _bare(text)]
        return found[0] if len(found) == 1 else None

    def draw(self, position: str, move: Move = None) -> list[str]:
        (node,) = self.parse(position).tolist()
        picture = self._ask("show", self.rules.picture, node)
        lines = (picture or self._texts[node]).expandtabs().strip("\n").splitlines() or [""]
        return [line.ljust(max(map(len, lines))) for line in lines]

    def caption(self, position: str, move: Move) -> list[str]:
        if not self.rules.action_name or not self.is_legal(position, move):
            return []
        return [self.rules.action_name(self.own_state(self.parse(position)[0]), move)]

    @property
    def _edges(self) -> EdgeList:
        return self.listing.layered.edges

    @cached_property
    def _moves(self) -> Sequence[Move]:
        """An action that cannot be a key, such as a list, goes by its frozen form."""
        actions = self.listing.actions
        if isinstance(actions, range):
            return actions
        return [action if _is_hashable(action) else freeze(action) for action in actions]

    @cached_property
    def _columns(self) -> dict[Hashable, int]:
        return {freeze(action): column for column, action in enumerate(self.actions)}

    @cached_property
    def _by_key(self) -> dict[Hashable, int]:
        return {self.listing.key_of(state): node for node, state in enumerate(self.listing.states)}

    @cached_property
    def _by_text(self) -> dict[str, int]:
        exact = {text: node for node, text in enumerate(self._texts)}
        squeezed = Counter("".join(text.split()) for text in self._texts)
        pairs = zip(("".join(text.split()) for text in self._texts), exact.values(), strict=True)
        return {text: node for text, node in pairs if squeezed[text] == 1} | exact

    @cached_property
    def _texts(self) -> list[str]:
        """Where two states read alike, the mover is added, and failing that a number."""
        opaque = self.rules.key is not None
        texts = [text_of(str(s).strip("\n") if opaque else s) for s in self.listing.states]
        for suffix in (lambda n: f" ({SEATS[self._edges.movers[n]]} to move)", " #{}".format):
            uses = Counter(texts)
            texts = [text + suffix(n) if uses[text] > 1 else text for n, text in enumerate(texts)]
        return texts

    @cached_property
    def _features(self) -> Floats:
        """The rules' own, or else a feature for each value that each part of a state can have."""
        if (features := self.rules.features) is not None:
            rows = self._ask_each("features", lambda s: np.asarray(features(s), np.float32).ravel())
            for node, row in enumerate(rows):
                if len(row) != len(rows[0]) or not np.isfinite(row).all():
                    raise InputError(
                        f"In {self}, features must give {len(rows[0])} finite numbers for every "
                        f"state, and does not for {self._texts[node]}."
                    )
            return np.array(rows)
        parts = [list(leaves(key)) for key in self._by_key]
        columns = {p: i for i, p in enumerate(sorted({p for row in parts for p in row}, key=repr))}
        check_fits(4 * len(parts) * len(columns), f"A network for {self}", "give it `features`")
        table = np.zeros((len(parts), len(columns)), np.float32)
        for row, present in zip(table, parts, strict=True):
            row[[columns[part] for part in present]] = 1
        return table

    def _ask_each(self, rule: str, function: Callable[[Any], Any]) -> list[Any]:
        nodes = range(len(self.listing.states))
        return [self._ask(rule, function, node) for node in nodes]

    def _ask(self, rule: str, function: Callable[[Any], Any], node: int) -> Any:
        state = self.listing.states[node] if self.listing.key is None else self.own_state(node)
        try:
            return function(state)
        except Exception as error:
            cause = describe_exception(error)
            raise InputError(f"In {self}, {rule}({self._texts[node]}) raised {cause}.") from error


def _is_hashable(value: object) -> bool:
    try:
        return isinstance(hash(value), int)
    except TypeError:
        return False


def _bare(text: str) -> list[str]:
    return text.casefold().translate(str.maketrans("()[],'\"", " " * 7)).split()


def _unpickled(name: str, source: bytes, built_in: bool) -> RulesGame:
    """Only our own processes send these. The rules wait, for their file may yet be imported."""
    return RulesGame(name, _Pickled(source), built_in=built_in)


class _Pickled:
    def __init__(self, source: bytes) -> None:
        self._source = source

    def __call__(self) -> Rules:
        rules: Rules = pickle.loads(self._source)()
        return rules
