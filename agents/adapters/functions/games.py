"""Play every game that an opponent can play against an agent, each from a newly started one.

Games that meet in one position, with the same memory, go on as one.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from perfectplay.agents.adapters.findings import FORFEIT, PlayedLine, WholeGames
from perfectplay.agents.adapters.functions.asking import Asker, Heard, Manner
from perfectplay.agents.adapters.functions.messages import Question, Turn
from perfectplay.solver.games.base import OPEN, States, for_seat
from perfectplay.support.arrays import Array, Floats, Ints

MAX_WIDTH = 60_000  # games that are followed at a time


class Limits(NamedTuple):
    width: int = MAX_WIDTH
    stop_below: int = FORFEIT  # the search ends once the agent has done worse than this
    # [state]: how good it is for the agent. If games have to be left out, the worst are kept.
    values: Callable[[States], Array] | None = None
    by_history: bool = False  # states hold their moves, so games never meet


class Visit(NamedTuple):
    """The agent's answers at one move of the games."""

    states: States
    reach: Floats  # [state]: its chance against a random opponent
    heard: Heard


@dataclass(slots=True)
class _Node:
    moves: tuple[int, ...] = ()
    likelihood: float = 1.0  # of the agent's own moves
    reach: float = 1.0
    memory: Any = b""
    remembered: Turn | None = None  # its last turn that changed its memory
    last: Turn | None = None  # linked to every earlier one
    loss: float = 0.0  # the worst-case chance of it from here
    to_move: bool = False  # the agent is
    children: list[tuple[float, "_Node"]] = field(default_factory=list)


class GamePlayer:
    """Plays the games of one seat. `play` is called once; `visits` then has all that was heard."""

    def __init__(self, asker: Asker, seat: int, manner: Manner, limits: Limits) -> None:
        self.visits: list[Visit] = []
        self.memories: dict[Any, Turn | None] = {}  # each that a turn left, and such a turn
        self._asker, self._game, self._seat = asker, asker.game, seat
        self._manner, self._limits = manner, limits
        self._endings: dict[int, PlayedLine] = {}
        self._last_turns: dict[int, Turn | None] = {}
        self.complete = True  # no game has been left out
        self._rng = np.random.default_rng(0)

    def play(self) -> WholeGames:
        states, layers = self._game.start, [[_Node()]]
        while layers[-1] and min(self._endings, default=1) >= self._limits.stop_below:
            states, nodes = self._narrowed(*self._unfinished(states, layers[-1]))
            states, children = self._step(states, nodes) if nodes else (states, [])
            layers.append(children)
        for node in (node for layer in reversed(layers) for node in layer):
            losses = [chance * child.loss for chance, child in node.children]
            node.loss += sum(losses) if node.to_move else max(losses, default=0)
        complete = self.complete and not layers[-1]
        return WholeGames(
            self._endings, complete, min(layers[0][0].loss, 1.0) if complete else None
        )

    def repeats(self, outcome: int, manner: Manner) -> bool:
        """Whether the game that ended so goes the same way again, in a new process."""
        if (turn := self._last_turns[outcome]) is None:
            return True
        self._asker.runner.restart()
        states = self._game.start
        for move in turn.question.moves or ():
            states = self._game.play(states, np.array([move]))
        heard = self._asker.put([turn.question], states, manner)
        sampled = len(heard.values) > 0 and bool(heard.doubts[0])  # so that it may have been missed
        return sampled or repr(turn.value) in map(repr, heard.values)

    def _unfinished(self, states: States, nodes: list[_Node]) -> tuple[States, list[_Node]]:
        results = self._game.results(states)
        for row in np.flatnonzero(results != OPEN).tolist():
            outcome = int(results[row]) * for_seat(self._seat)
            nodes[row].loss = float(outcome < 0)
            self._end(outcome, PlayedLine(nodes[row].moves, nodes[row].likelihood), nodes[row].last)
        return states[results == OPEN], [
            n for n, r in zip(nodes, results, strict=True) if r == OPEN
        ]

    def _narrowed(self, states: States, nodes: list[_Node]) -> tuple[States, list[_Node]]:
        if len(nodes) <= self._limits.width:
            return states, nodes
        values = self._limits.values(states) if self._limits.values else np.zeros(len(nodes))
        kept = np.sort(np.lexsort([self._rng.random(len(nodes)), values])[: self._limits.width])
        self.complete = False
        return states[kept], [nodes[row] for row in kept]

    def _step(self, states: States, nodes: list[_Node]) -> tuple[States, list[_Node]]:
        """One move in every game."""
        own = self._game.movers(states) == self._seat
        moves = [
            *self._agent_moves(states, nodes, np.flatnonzero(own)),
            *self._opponent_moves(states, nodes, np.flatnonzero(~own)),
        ]
        rows = [row for row, _, _ in moves]
        after = self._game.play(
            states[rows], np.array([c.moves[-1] for _, _, c in moves], np.int64)
        )
        met: dict[Any, tuple[int, _Node]] = {}
        positions = self._game.positions(after).tolist()
        for index in sorted(range(len(moves)), key=lambda index: -moves[index][2].likelihood):
            row, chance, child = moves[index]
            key = child.moves if self._limits.by_history else positions[index], child.memory
            kept = met.setdefault(key, (index, child))[1]
            kept.reach += child.reach * (kept is not child)
            nodes[row].children.append((chance, kept))
        found = sorted(met.values(), key=lambda entry: entry[0])
        return after[[index for index, _ in found]], [child for _, child in found]

    def _opponent_moves(
        self, states: States, nodes: list[_Node], rows: Ints
    ) -> Iterator[tuple[int, float, _Node]]:
        for row, legal in zip(rows.tolist(), self._game.legal(states[rows]), strict=True):
            node, columns = nodes[row], legal.nonzero()[0].tolist()
            reach = node.reach / len(columns)
            for column in columns:
                moves = (*node.moves, column)
                yield (
                    row,
                    1.0,
                    _Node(moves, node.likelihood, reach, node.memory, node.remembered, node.last),
                )

    def _agent_moves(
        self, states: States, nodes: list[_Node], rows: Ints
    ) -> Iterator[tuple[int, float, _Node]]:
        if not len(rows):
            return
        own = [nodes[row] for row in rows]
        questions = [
            Question(question.state, question.seat, node.moves, node.remembered)
            for question, node in zip(self._asker.questions(states[rows]), own, strict=True)
        ]
        heard = self._asker.put(questions, states[rows], self._manner)
        self.visits.append(
            Visit(states[rows], np.array([node.reach for node in own]), heard._replace(answers=[]))
        )
        plays = iter(heard.branches.chances.tolist())
        for row, node, question, answer in zip(
            rows.tolist(), own, questions, heard.answers, strict=True
        ):
            node.to_move, self.complete = True, self.complete and bool(answer.branches)
            for branch in answer.branches:
                last = Turn(question._replace(before=node.last), branch.path, branch.value)
                turn = Turn(question, branch.path, branch.value)
                remembered = node.remembered if branch.memory == node.memory else turn
                memory = object() if branch.memory is None else branch.memory
                self.memories.setdefault(memory, remembered)
                *chances, failure = (branch.chance * each for each in next(plays))
                if failure:
                    node.loss += failure
                    self._end(FORFEIT, PlayedLine(node.moves, node.likelihood * failure), last)
                for column, chance in enumerate(chances):
                    if chance:
                        moves, likelihood = (*node.moves, column), node.likelihood * chance
                        yield (
                            row,
                            chance,
                            _Node(moves, likelihood, node.reach * chance, memory, remembered, last),
                        )

    def _end(self, outcome: int, line: PlayedLine, last: Turn | None) -> None:
        """Keep the likeliest of the shortest games with each outcome."""
        if outcome not in self._endings or line.rank < self._endings[outcome].rank:
            self._endings[outcome], self._last_turns[outcome] = line, last
