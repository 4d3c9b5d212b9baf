"""`alphazero`: a policy and value network, taught by its own tree search (Silver and others).

The search, PUCT, follows the policy and asks the value where a roll-out would be. In self-play the
policy learns where the search spent its visits, and the value learns how things turned out.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from perfectplay.agents.learners.arena import (
    OVER,
    Arena,
    begin,
    outcome,
    play,
    uniform,
)
from perfectplay.agents.learners.edges import Edges, edges_of, edges_taken, most_edges
from perfectplay.agents.learners.evaluator import (
    Evaluator,
    EvaluatorSettings,
    Network,
    back_propagate,
    blame_output,
    blame_value,
    estimate,
    output,
)
from perfectplay.agents.learners.layers import Inputs, input_count
from perfectplay.agents.policy import Policy
from perfectplay.agents.settings import setting
from perfectplay.solver.games.base import OPEN
from perfectplay.solver.graphs.base import Block, Graph
from perfectplay.solver.graphs.choice import graph_of
from perfectplay.support.arrays import Array, Floats, Ints
from perfectplay.support.floats import exp, log
from perfectplay.support.jit import at, helper, kernel, signed
from perfectplay.support.limits import check_fits
from perfectplay.support.parallel import for_each

_ROOT, _FIRST_CHILD = 0, 1
_PIECE = 2**18  # simulations in one call, which Ctrl-C has to wait for


@dataclass(frozen=True)
class AlphaZeroSettings(EvaluatorSettings):
    simulations: int = setting(200, "for each move that it plays; 0 is the raw policy", 0, 10**6)
    training_simulations: int = setting(32, "for each move in training", 1, 10**6)
    exploration: float = setting(2.0, "PUCT's constant", 0, 100)
    noise: float = setting(0.25, "the share of Dirichlet noise in the root's priors, in training")
    outcome_share: float = setting(
        0.5, "of the value's target, the game's result; the rest is the search's value"
    )
    memory: int = setting(10_000, "the latest positions that are kept for replay", 1, 10**7)
    replays: int = setting(8, "positions replayed for each new one", 1, 1000)


class ZeroModel(NamedTuple):
    """All that the search consults: the rules and the network."""

    graph: Edges
    net: Network
    inputs: Inputs
    policy_row: int  # of the weights for move 0
    exploration: float


class PuctTree(NamedTuple):
    """Each array has an entry for each node. Children lie side by side, in the order of edges."""

    state: Array  # its node in the graph
    parent: Array
    first: Array  # its first child; 0 until it is expanded
    visits: Array
    total: Array  # float32: the sum of the values found below it, for X
    prior: Array  # float32


class Replay(NamedTuple):
    """A ring of the latest positions, with their targets."""

    states: Array  # [slot]
    values: Array  # [slot]: for the side to move
    policies: Array  # [slot, edge of its state]
    stored: Array  # [1]: how many ever were


class ZeroPlan(NamedTuple):
    rate: float  # in game 0
    games: int  # in the whole stage
    batch: int
    simulations: int
    noise: float
    outcome_share: float
    replays: int


@helper
def _edges(model: ZeroModel, state: int) -> tuple[int, int]:
    """A state's first edge, and how many it has."""
    first = signed(model.graph.first[at(state)])
    return first, signed(model.graph.first[at(state + 1)]) - first


@helper
def _side(model: ZeroModel, state: int) -> int:
    return 1 - 2 * signed(model.graph.movers[at(state)])


@helper
def predict(model: ZeroModel, state: int, priors: Array) -> float:
    """The value for the side to move. `priors` gets the softmax over the state's edges."""
    value = estimate(model.net, model.inputs, state)
    edge, count = _edges(model, state)
    top, total = -np.inf, 0.0
    for i in range(count):
        priors[i] = output(model.net, model.policy_row + signed(model.graph.move[at(edge + i)]))
        top = max(top, priors[i])
    for i in range(count):  # the floor keeps slow denormal numbers away
        priors[i] = exp(max(priors[i] - top, -40.0))
        total += priors[i]
    for i in range(count):
        priors[i] /= total
    return value


@helper
def _select(model: ZeroModel, tree: PuctTree, node: int) -> int:
    """The child with the highest Q + c P sqrt(N) / (1 + n). Until it is tried, its Q is 0."""
    state, first = tree.state[at(node)], signed(tree.first[at(node)])
    side, urge = _side(model, state), model.exploration * math.sqrt(tree.visits[at(node)])
    chosen, best = first, -np.inf
    for child in range(first, first + _edges(model, state)[1]):
        visits = tree.visits[at(child)]
        score = side * tree.total[at(child)] / max(visits, 1)
        score += urge * tree.prior[at(child)] / (1 + visits)
        chosen, best = (child, score) if score > best else (chosen, best)
    return chosen


@helper
def _most_visited(model: ZeroModel, tree: PuctTree) -> int:
    """Of the root's children. The priors settle a tie."""
    chosen, best = _FIRST_CHILD, -np.inf
    for child in range(_FIRST_CHILD, _FIRST_CHILD + _edges(model, signed(tree.state[_ROOT]))[1]):
        score = float(tree.visits[child]) + tree.prior[child]
        chosen, best = (child, score) if score > best else (chosen, best)
    return chosen


@helper
def _reset(tree: PuctTree, node: int, state: int, parent: int) -> None:
    tree.state[at(node)], tree.parent[at(node)] = state, parent
    tree.first[at(node)] = tree.visits[at(node)] = tree.total[at(node)] = 0


@helper
def _mix_in(noise: Array, priors: Array) -> None:
    share = 0.0
    for part in noise:
        share += part
    for i in range(len(noise)):
        priors[i] = (1 - share) * priors[i] + noise[i]


@helper
def _search(model: ZeroModel, tree: PuctTree, root: int, simulations: int, noise: Array) -> int:
    """Grow a new tree, with `noise` added to the root's priors. Returns the root's best child."""
    _reset(tree, _ROOT, root, -1)
    size = _FIRST_CHILD
    for simulation in range(1 + simulations):  # the first only expands the root
        node = _ROOT
        while tree.first[at(node)]:
            node = _select(model, tree, node)
        state = signed(tree.state[at(node)])
        value = float(model.graph.results[at(state)])
        if value == OPEN:
            value = _side(model, state) * min(max(predict(model, state, tree.prior[size:]), -1), 1)
            edge, count = _edges(model, state)
            for i in range(count):
                _reset(tree, size + i, signed(model.graph.child[at(edge + i)]), node)
            tree.first[at(node)], size = size, size + count
        if not simulation:
            _mix_in(noise, tree.prior[_FIRST_CHILD:])
        while node >= 0:
            tree.visits[at(node)] += 1
            tree.total[at(node)] += value
            node = signed(tree.parent[at(node)])
    return _most_visited(model, tree)


@helper
def _dirichlet(arena: Arena, share: float, noise: Array) -> None:
    """Divide `share` at random, with every division as likely: Dirichlet noise with alpha 1."""
    total = 0.0
    for i in range(len(noise)):
        noise[i] = 1e-6 - log(1 - uniform(arena))
        total += noise[i]
    for i in range(len(noise)):
        noise[i] *= share / total


@helper
def _search_and_store(
    arena: Arena, model: ZeroModel, tree: PuctTree, replay: Replay, state: int, plan: ZeroPlan
) -> int:
    """Search a state, and store its targets. Returns an edge, drawn in proportion to its visits."""
    edge, count = _edges(model, state)
    slot = replay.stored[0] % len(replay.states)
    policy = replay.policies[slot][:count]
    _dirichlet(arena, plan.noise, policy)
    best = _search(model, tree, state, plan.simulations, policy)
    replay.states[slot] = state
    replay.values[slot] = _side(model, state) * tree.total[best] / tree.visits[best]
    replay.stored[0] += 1
    left = signed(uniform(arena) * plan.simulations)
    for i in range(count):
        policy[i] = tree.visits[_FIRST_CHILD + i] / plan.simulations
        left -= tree.visits[_FIRST_CHILD + i]
        edge += left >= 0
    return edge


@helper
def blame(model: ZeroModel, state: int, value: float, policy: Array, priors: Array) -> None:
    """The loss is half the value's squared error, plus the policy's cross-entropy."""
    blame_value(model.net, predict(model, state, priors) - value)
    edge, count = _edges(model, state)
    for i in range(count):
        row = model.policy_row + signed(model.graph.move[at(edge + i)])
        blame_output(model.net, row, priors[i] - policy[i])


@kernel
def _learn(
    arena: Arena,
    model: ZeroModel,
    tree: PuctTree,
    replay: Replay,
    first: int,
    last: int,
    plan: ZeroPlan,
) -> None:
    slots = len(replay.states)
    for game in range(first, last):
        earlier, state = replay.stored[0], begin(arena)
        while state != OVER:
            state = play(arena, _search_and_store(arena, model, tree, replay, state, plan))
        for position in range(max(earlier, replay.stored[0] - slots), replay.stored[0]):
            slot = position % slots
            result = outcome(arena, replay.states[slot])
            replay.values[slot] += plan.outcome_share * (result - replay.values[slot])
        rate = plan.rate * (1 - game / plan.games)
        for _ in range(plan.replays * (replay.stored[0] - earlier)):
            slot = signed(uniform(arena) * min(replay.stored[0], slots))
            state = replay.states[slot]
            blame(model, state, replay.values[slot], replay.policies[slot], tree.prior)
            back_propagate(model.net, model.inputs, state, plan.batch, rate)


@kernel
def _choose(
    model: ZeroModel, tree: PuctTree, states: Array, simulations: int, edges: Array
) -> None:
    for state in states:
        best = _search(model, tree, state, simulations, tree.prior[:0])
        edges[state] = _edges(model, state)[0] + best - _FIRST_CHILD


class AlphaZero(Evaluator[AlphaZeroSettings]):
    kind = "alphazero"
    default_games = 10_000
    settings = AlphaZeroSettings()
    needs_no_list = True  # of boards: it can be judged in a sample, and looks up their classes
    _chosen: tuple[AlphaZeroSettings, Ints] | None = None  # [state]: its edge, or -1 if not known

    @property
    def learned_graph(self) -> Graph:
        return graph_of(self.game, reduced=True).classes

    def learned_nodes(self, block: Block, nodes: Ints) -> Ints:
        if block.graph.listed:
            return super().learned_nodes(block, nodes)
        found = np.full(nodes.shape, -1, np.int32)
        found[nodes >= 0] = self.learned_graph.nodes_of(block.graph.states(nodes[nodes >= 0]))
        return found

    def further_outputs(self) -> int:
        return self.game.moves

    def new_arena(self, opponent: Policy | None, seats: tuple[int, ...], rng: Generator) -> Arena:
        """Each stage starts with nothing to replay."""
        slots, width = self.settings.memory, most_edges(self.learned_graph)
        check_fits(4 * slots * (width + 3), "The replay buffer", "lower the setting memory")
        targets = np.zeros(slots, np.float32), np.zeros((slots, width), np.float32)
        self._replay = Replay(np.zeros(slots, np.int64), *targets, np.zeros(1, np.int64))
        return super().new_arena(opponent, seats, rng)

    def learn(self, arena: Arena, first: int, last: int, total: int) -> None:
        s, model = self.settings, self.model()
        plan = ZeroPlan(
            s.rate, total, s.batch, s.training_simulations, s.noise, s.outcome_share, s.replays
        )
        _learn(arena, model, self._tree(plan.simulations), self._replay, first, last, plan)
        self._chosen = None
        self.keep_network(model.net)

    def probabilities(self, block: Block) -> Floats:
        """The move with the most visits, without noise."""
        states = self.learned_nodes(block, block.nodes).astype(np.int64)
        children = self.learned_nodes(block, block.successors)
        edges, shares = edges_taken(edges_of(self.learned_graph), states, children)
        return np.where(edges == self._chosen_edges(states)[:, None], shares, 0)

    def _chosen_edges(self, states: Ints) -> Ints:
        """Each state is searched once, for as long as the weights and the settings stay."""
        if self._chosen is None or self._chosen[0] != self.settings:
            self._chosen = self.settings, np.full(len(self.learned_graph), -1, np.int64)
        chosen, simulations = self._chosen[1], self.settings.simulations
        new, step = np.unique(states[chosen[states] < 0]), max(1, _PIECE // (1 + simulations))

        def choose(start: int) -> None:
            some = new[start : start + step]
            _choose(self.model(), self._tree(simulations), some, simulations, chosen)

        for_each(choose, range(0, len(new), step))
        return chosen[states]

    def model(self) -> ZeroModel:
        """With a working copy of the network."""
        graph, exploration = self.learned_graph, self.settings.exploration
        return ZeroModel(
            edges_of(graph), self.network(), self.inputs(), input_count(self.game), exploration
        )

    def _tree(self, simulations: int) -> PuctTree:
        size = 1 + (1 + simulations) * most_edges(self.learned_graph)
        check_fits(24 * size, f"The tree of {self.name}", "use fewer simulations")
        return PuctTree(*np.empty((4, size), np.int32), *np.empty((2, size), np.float32))
