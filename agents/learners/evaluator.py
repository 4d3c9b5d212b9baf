"""The network of `valuenet`, `distilled` and `alphazero`: two ReLU layers from board to worth.

It sees each class's canonical board from the side to move, so it is symmetric by construction.
Unless a learner searches, it plays the move after which the board is worth most to it.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.random import Generator

from perfectplay.agents.learners.base import Learner, LearnerSettings
from perfectplay.agents.learners.edges import Edges
from perfectplay.agents.learners.layers import (
    ONE,
    ZERO,
    Inputs,
    adjust_first_layer,
    aligned,
    first_layer,
    input_count,
    inputs_of,
    with_features,
)
from perfectplay.agents.policy import best_of, evenly
from perfectplay.agents.settings import setting
from perfectplay.solver.games.base import OPEN, for_seat
from perfectplay.solver.graphs.base import Block
from perfectplay.support.arrays import Array, Floats, Ints
from perfectplay.support.floats import add_row, dot_rows
from perfectplay.support.jit import helper, kernel

# Every matrix of parameters has a row for each input, each further output and each first-layer
# unit, and then these.
_BIAS_1, _BIAS_2, _OUTPUT, _OUTPUT_BIAS = 4, 3, 2, 1  # counted from the end
_LAYER_1, _LAYER_2, _ERROR_1, _ERROR_2 = range(4)  # the rows of Network.work
_MATRICES = ("weights", "gradient", "momentum", "spread")


@dataclass(frozen=True)
class EvaluatorSettings(LearnerSettings):
    exploring_starts: bool = setting(True, "start each game in a random position")
    hidden: int = setting(64, "units in each of the two hidden layers", 1, 1024, fixed=True)
    rate: float = setting(0.01, "Adam's step size at first; it falls to 0 in a straight line")
    batch: int = setting(64, "positions to each step", 1, 100_000)


S = TypeVar("S", bound=EvaluatorSettings)


class Network(NamedTuple):
    weights: Array
    gradient: Array  # summed over the batch so far
    momentum: Array  # Adam's two running means
    spread: Array
    counts: Array  # positions in the batch so far, and steps taken
    work: Array  # [4, unit]


@helper
def estimate(net: Network, inputs: Inputs, node: int) -> float:
    weights, work, end = net.weights, net.work, len(net.weights)
    units = work.shape[1]
    first_layer(weights, end - _BIAS_1, inputs, node, work, _LAYER_1)
    for unit in range(units):
        work[_LAYER_2, unit] = weights[end - _BIAS_2, unit]
    for unit in range(units):
        add_row(work, _LAYER_2, work[_LAYER_1, unit], weights, end - _BIAS_1 - units + unit)
    for unit in range(units):
        work[_LAYER_2, unit] = max(work[_LAYER_2, unit], ZERO)
    bias: float = weights[end - _OUTPUT_BIAS, 0]
    return bias + dot_rows(weights, end - _OUTPUT, work, _LAYER_2)


@helper
def worth_to(seat: int, net: Network, graph: Edges, inputs: Inputs, node: int) -> float:
    """A finished game is worth its result, and any other node the network's estimate."""
    result = graph.results[node]
    if result != OPEN:
        return np.float32(result * (1 - 2 * seat))  # type: ignore[return-value]
    worth = estimate(net, inputs, node)
    return worth if graph.movers[node] == seat else -worth


@helper
def output(net: Network, row: int) -> float:
    """A further output, whose weights are in this row, for the node last estimated."""
    return dot_rows(net.weights, row, net.work, _LAYER_2)


@helper
def blame_output(net: Network, row: int, slope: float) -> None:
    """Take in the slope of the loss by one output. Call it after `blame_value`."""
    add_row(net.gradient, row, np.float32(slope), net.work, _LAYER_2)
    add_row(net.work, _ERROR_2, np.float32(slope), net.weights, row)


@helper
def blame_value(net: Network, slope: float) -> None:
    """Begin a backward pass, with the slope of the loss by the last estimate."""
    for unit in range(net.work.shape[1]):
        net.work[_ERROR_2, unit] = ZERO
    net.gradient[len(net.weights) - _OUTPUT_BIAS, 0] += np.float32(slope)
    blame_output(net, len(net.weights) - _OUTPUT, slope)


@helper
def back_propagate(net: Network, inputs: Inputs, node: int, batch: int, rate: float) -> None:
    """Finish the backward pass, and take a step if the batch is full."""
    weights, gradient, work, end = net.weights, net.gradient, net.work, len(net.weights)
    units = work.shape[1]
    for unit in range(units):
        work[_ERROR_2, unit] = work[_ERROR_2, unit] if work[_LAYER_2, unit] > 0 else ZERO
    add_row(gradient, end - _BIAS_2, ONE, work, _ERROR_2)
    for unit in range(units):
        if work[_LAYER_1, unit] > 0:
            row = end - _BIAS_1 - units + unit
            work[_ERROR_1, unit] = dot_rows(weights, row, work, _ERROR_2)
            add_row(gradient, row, work[_LAYER_1, unit], work, _ERROR_2)
    adjust_first_layer(gradient, end - _BIAS_1, inputs, node, work, _ERROR_1, _LAYER_1)
    net.counts[0] += 1
    if net.counts[0] >= batch:
        _adam(net, rate)


@helper
def teach(net: Network, inputs: Inputs, node: int, target: float, batch: int, rate: float) -> None:
    """Add the gradient of half the squared error to the batch, and take a step if that is full."""
    blame_value(net, estimate(net, inputs, node) - target)
    back_propagate(net, inputs, node, batch, rate)


@helper
def _adam(net: Network, rate: float) -> None:
    share = np.float32(1 / net.counts[0])
    net.counts[0], net.counts[1] = 0, net.counts[1] + 1
    size = np.float32(rate * math.sqrt(1 - 0.99 ** net.counts[1]) / (1 - 0.9 ** net.counts[1]))
    tiny = np.float32(1e-15)  # keeps the means of a dead unit away from slow denormal numbers
    for row in range(len(net.weights)):
        for unit in range(net.weights.shape[1]):
            slope = net.gradient[row, unit] * share + tiny
            mean = net.momentum[row, unit] + np.float32(0.1) * (slope - net.momentum[row, unit])
            spread = net.spread[row, unit] + np.float32(0.01) * (
                slope * slope - net.spread[row, unit]
            )
            net.weights[row, unit] -= size * mean / (np.sqrt(spread) + np.float32(1e-8))
            net.momentum[row, unit], net.spread[row, unit], net.gradient[row, unit] = (
                mean,
                spread,
                ZERO,
            )


@kernel
def _evaluate(net: Network, inputs: Inputs, nodes: Array, known: Array) -> None:
    for node in nodes:
        if known[node] == 0:
            known[node] = estimate(net, inputs, node)


class Evaluator(Learner[S]):
    symmetric = True
    _known: Array | None = None  # [node]: worths under the present weights, or 0 if not yet asked

    def untrained(self, rng: Generator) -> dict[str, Array]:
        inputs, units = input_count(self.game), self.settings.hidden
        shape = inputs + self.further_outputs() + units + _BIAS_1, units
        arrays = {name: np.zeros(shape, np.float32) for name in _MATRICES}
        weights = arrays["weights"]  # He's initialisation
        weights[:inputs] = rng.normal(0, math.sqrt(2 / inputs), (inputs, units))
        weights[-_BIAS_1 - units : -_BIAS_1] = rng.normal(0, math.sqrt(2 / units), (units, units))
        weights[-_OUTPUT] = rng.normal(0, math.sqrt(1 / units), units)
        return {**arrays, "counts": np.zeros(2, np.int64)}

    def further_outputs(self) -> int:
        """How many it has beside the worth."""
        return 0

    def network(self) -> Network:
        """A working copy of the weights and of Adam's state."""
        units = self.settings.hidden
        weights, gradient, momentum, spread = (
            aligned(self.arrays[name], units) for name in _MATRICES
        )
        work = aligned(np.zeros((4, 0)), units)
        return Network(weights, gradient, momentum, spread, self.arrays["counts"].copy(), work)

    def keep_network(self, net: Network) -> None:
        self._known = None
        self.keep(**{name: getattr(net, name) for name in (*_MATRICES, "counts")})

    def fingerprint(self) -> str | None:
        of_rules = super().fingerprint()
        return of_rules and with_features(of_rules, self.learned_graph)

    def inputs(self) -> Inputs:
        return inputs_of(self.learned_graph, from_mover=True)

    def worths(self, nodes: Ints) -> Floats:
        """What the network takes these nodes of `learned_graph` to be worth to the side to move."""
        graph, known = self.learned_graph, self._known
        if known is None:
            known = self._known = np.zeros(len(graph), np.float32)
        due = graph.results[nodes] == OPEN
        _evaluate(self.network(), self.inputs(), nodes[due].astype(np.int32), known)
        return np.where(due, known[nodes], graph.results[nodes] * for_seat(graph.movers[nodes]))

    def values(self, block: Block) -> Floats:
        return self.worths(self.learned_nodes(block, block.nodes))

    def probabilities(self, block: Block) -> Floats:
        children = self.learned_nodes(block, block.successors)
        sides = for_seat(self.learned_graph.movers[children] != block.seat)
        return evenly(best_of(sides * self.worths(children), block.legal))
