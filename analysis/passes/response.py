"""The opponent that does best against an agent, found in one pass from the last layer back."""

from threading import Lock

import numpy as np

from perfectplay.agents.policy import Policy, best_of, evenly
from perfectplay.agents.resolve import check_seats
from perfectplay.solver.games.base import SEATS
from perfectplay.solver.graphs.base import Block
from perfectplay.support.arrays import Array, Bools, Floats
from perfectplay.support.jit import at, simple_kernel
from perfectplay.support.parallel import run_through


def opponent_payoffs(
    policy: Policy, seat: int, if_it_loses: float, only: Bools | None = None
) -> Floats:
    """[node]: the most that an opponent can expect from the agent in `seat`.

    The opponent gets 1 for a win, 0 for a draw, and `if_it_loses`. `only` may name the nodes to
    which the agent can be led, and the others are then left out.
    """
    graph = policy.graph
    payoffs = np.empty(len(graph) + 1)
    payoffs[-1] = -2  # an illegal move leads here

    def back_up(block: Block) -> None:
        if block.seat == seat:
            answers = policy.ask(block)
            _expect(block.nodes, block.successors, answers.probabilities, answers.failure, payoffs)
        else:
            _maximise(block.nodes, block.successors, payoffs)

    # By a node's result for X, which is 0, +1, OPEN or -1.
    by_result = np.array([0.0, 1, 0, if_it_loses] if seat else [0.0, if_it_loses, 0, 1])
    _look_up(graph.results, by_result, payoffs)
    for layer in reversed(graph.layers):
        run_through(graph.map(back_up, layer, None if only is None else only[layer.span]))
    return payoffs


class BestResponse(Policy):
    """Plays evenly among the moves with the highest expected score against one agent."""

    def __init__(self, target: Policy, seats: tuple[int, ...]) -> None:
        super().__init__(target.game, f"best response to {target.name}")
        self.symmetric, self.target = target.symmetric, target
        self._payoffs: dict[int, Floats] = {}
        self._lock = Lock()
        self.scores = {SEATS[seat]: float(self._against(seat)[0]) for seat in seats}
        self.score = sum(self.scores.values()) / len(seats)

    @property
    def score_is_exact(self) -> bool:
        return not self.target.sampled

    def probabilities(self, block: Block) -> Floats:
        payoffs = self._against(1 - block.seat)[block.successors]
        return evenly(best_of(payoffs, block.legal, tolerance=1e-13))

    def _against(self, seat: int) -> Floats:
        with self._lock:
            if seat not in self._payoffs:
                check_seats(self.target, (seat,))
                self._payoffs[seat] = opponent_payoffs(self.target, seat, if_it_loses=-1)
            return self._payoffs[seat]


@simple_kernel
def _look_up(results: Array, by_result: Array, payoffs: Array) -> None:
    for node in range(len(results)):
        payoffs[node] = by_result[results[node]]


@simple_kernel
def _expect(
    nodes: Array, successors: Array, probabilities: Array, failure: Array, payoffs: Array
) -> None:
    for row in range(len(nodes)):
        total = failure[row]
        for move in range(successors.shape[1]):
            total += probabilities[row, move] * payoffs[successors[row, move]]
        payoffs[at(nodes[row])] = total


@simple_kernel
def _maximise(nodes: Array, successors: Array, payoffs: Array) -> None:
    for row in range(len(nodes)):
        best = -2.0
        for move in range(successors.shape[1]):
            best = max(best, payoffs[successors[row, move]])
        payoffs[at(nodes[row])] = best
