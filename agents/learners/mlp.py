"""`mlp`: the outcome-reward network of antirez's ttt-rl, with Renaud Bidou's variations.

One ReLU layer gives a softmax over the moves. It plays its best legal move, and after each game
takes a step toward each move of a game that went well, or away from each move of a lost one.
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
    edge_range,
    is_own,
    make_unlisted_arena,
    outcome,
    play,
    plies_played,
    uniform,
)
from perfectplay.agents.learners.base import Learner, LearnerSettings
from perfectplay.agents.learners.layers import (
    ZERO,
    Inputs,
    adjust_first_layer,
    aligned,
    first_layer,
    input_count,
    inputs_at,
    inputs_of,
    of_bitboards,
    with_features,
)
from perfectplay.agents.policy import Policy, best_of, evenly
from perfectplay.agents.scripted.simple import Random
from perfectplay.agents.settings import setting
from perfectplay.solver.games.lines import LineGame
from perfectplay.solver.graphs.base import Block
from perfectplay.solver.graphs.limits import check_game_fits, log_boards
from perfectplay.support.arrays import Array, Bools, Floats
from perfectplay.support.floats import add_row, dot_rows, exp
from perfectplay.support.jit import at, helper, kernel, signed

FEW_BOARDS = 10**6  # are listed in less time than it takes to compile the game on a track
_HIDDEN, _ERROR = 0, 1  # the rows of Network.work
_PADDING = 32  # units are added up to a multiple of this, for speed; they are zero and stay so


@dataclass(frozen=True)
class MlpSettings(LearnerSettings):
    hidden: int = setting(
        100, "hidden units: 100 in ttt-rl, 10 in the article", 1, 4096, fixed=True
    )
    rate: float = setting(0.1, "the size of a gradient step")
    win: float = setting(1.0, "the reward for a win", -10, 10)
    draw: float = setting(0.3, "the reward for a draw", -10, 10)
    loss: float = setting(-2.0, "the reward for a loss", -10, 10)
    late_weighting: bool = setting(True, "weigh moves from 0.5 for the first up to 1 for the last")
    from_winner: bool = setting(False, "after a loss, learn the winner's moves as wins instead")


class MlpNetwork(NamedTuple):
    inner: Array  # [input + 1, unit]: the last row is the bias
    outer: Array  # [move, unit]
    outer_bias: Array  # [move]
    work: Array  # [2, unit]
    outputs: Array  # [move]
    targets: Array  # [move]: what the outputs should be


class MlpPlan(NamedTuple):
    rate: float
    rewards: Array  # for a loss, a draw and a win
    late_weighting: bool
    from_winner: bool
    ruled: Array  # [node]: a bit for each move to which rules confine it; empty if there are none
    rules_decide: bool  # among the moves that a rule allows, one is drawn by lot


@helper
def _forward(net: MlpNetwork, inputs: Inputs, row: int) -> None:
    first_layer(net.inner, len(net.inner) - 1, inputs, row, net.work, _HIDDEN)
    for move in range(len(net.outer)):
        net.outputs[move] = net.outer_bias[move] + dot_rows(net.outer, move, net.work, _HIDDEN)


@helper
def descend(net: MlpNetwork, inputs: Inputs, row: int, size: float) -> None:
    """One step down the cross-entropy to `net.targets`."""
    _forward(net, inputs, row)
    top, total = net.outputs[0], ZERO
    for output in net.outputs:
        top = max(top, output)
    for move in range(len(net.outer)):  # the floor keeps slow denormal numbers away
        net.outputs[move] = exp(max(net.outputs[move] - top, np.float32(-40)))
        total += net.outputs[move]
    for unit in range(net.work.shape[1]):
        net.work[_ERROR, unit] = 0
    for move in range(len(net.outer)):
        step = np.float32(size * (net.targets[move] - net.outputs[move] / total))
        add_row(net.work, _ERROR, step, net.outer, move)
        add_row(net.outer, move, step, net.work, _HIDDEN)
        net.outer_bias[move] += step
    adjust_first_layer(net.inner, len(net.inner) - 1, inputs, row, net.work, _ERROR, _HIDDEN)


@helper
def _choose(arena: Arena, net: MlpNetwork, inputs: Inputs, node: int, plan: MlpPlan) -> int:
    """The network's best edge, unless a rule applies."""
    rule = plan.ruled[node] if len(plan.ruled) else 0
    by_lot = plan.rules_decide and rule != 0
    if not by_lot:
        first_layer(net.inner, len(net.inner) - 1, inputs, node, net.work, _HIDDEN)
    first, last = edge_range(arena, node)
    chosen, best = first, -np.inf
    for edge in range(first, last):
        move = signed(arena.graph.move[at(edge)])
        if not rule or rule >> move & 1:
            score = (
                uniform(arena)
                if by_lot
                else net.outer_bias[move] + dot_rows(net.outer, move, net.work, _HIDDEN)
            )
            chosen, best = (edge, score) if score > best else (chosen, best)
    return chosen


@helper
def _aim(arena: Arena, net: MlpNetwork, ply: int, toward: bool) -> bool:
    """Set the targets to the move played, or to equal shares of the others if there are any."""
    first, last = edge_range(arena, arena.nodes[ply])
    for move in range(len(net.targets)):
        net.targets[move] = 0
    for edge in range(first, first if toward else last):
        net.targets[arena.graph.move[edge]] = 1 / (last - first - 1)
    net.targets[arena.graph.move[arena.edges[ply]]] = toward
    return toward or last - first > 1


@kernel
def _learn(arena: Arena, net: MlpNetwork, inputs: Inputs, games: int, plan: MlpPlan) -> None:
    for _ in range(games):
        node = begin(arena)
        while node != OVER:
            node = play(arena, _choose(arena, net, inputs, node, plan))
        start, end = plies_played(arena)
        for ply in range(start, end):
            node = arena.nodes[ply]
            result = outcome(arena, node)
            reward = plan.rewards[result + 1]
            learns = result > 0 if plan.from_winner and result else is_own(arena, node)
            if learns and _aim(arena, net, ply, reward >= 0):
                weight = 0.5 + 0.5 * ply / end if plan.late_weighting else 1.0
                descend(net, inputs, node, plan.rate * abs(reward) * weight)


@kernel
def _evaluate(net: MlpNetwork, inputs: Inputs, outputs: Array) -> None:
    for row in range(len(outputs)):
        _forward(net, inputs, row)
        for move in range(len(net.outer)):
            outputs[row, move] = net.outputs[move]


class Mlp(Learner[MlpSettings]):
    kind = "mlp"
    default_games = 150_000
    default_opponent = "random"
    settings = MlpSettings()

    def untrained(self, rng: Generator) -> dict[str, Array]:
        inputs, hidden, moves = input_count(self.game), self.settings.hidden, self.game.moves
        shapes = {"inner": (inputs + 1, hidden), "outer": (moves, hidden), "outer_bias": (moves,)}
        return {
            name: rng.uniform(-0.5, 0.5, shape).astype(np.float32) for name, shape in shapes.items()
        }

    def new_arena(self, opponent: Policy | None, seats: tuple[int, ...], rng: Generator) -> Arena:
        """A large board is listed only if the opponent, rules or exploring starts need it."""
        game, plain = self.game, type(self) is Mlp and not self.settings.exploring_starts
        plain &= opponent is None or type(opponent) is Random
        if plain and isinstance(game, LineGame) and log_boards(game) > math.log10(FEW_BOARDS):
            check_game_fits(game, reduced=False)  # or it could never be asked for a move
            return make_unlisted_arena(game, opponent is None, seats, int(rng.integers(2**63)))
        return super().new_arena(opponent, seats, rng)

    def learn(self, arena: Arena, first: int, last: int, total: int) -> None:
        s, net = self.settings, self.network()
        rewards = np.array([s.loss, s.draw, s.win])
        plan = MlpPlan(s.rate, rewards, s.late_weighting, s.from_winner, *self.rules())
        inputs = of_bitboards(arena.track.bitboards) if arena.track else inputs_of(self.graph)
        _learn(arena, net, inputs, last - first, plan)
        self.keep(
            inner=net.inner[:, : s.hidden],
            outer=net.outer[:, : s.hidden],
            outer_bias=net.outer_bias,
        )

    def rules(self) -> tuple[Array, bool]:
        """`MlpPlan.ruled` and `MlpPlan.rules_decide`."""
        return np.empty(0, np.int32), False

    def fingerprint(self) -> str | None:
        of_rules = super().fingerprint()
        return of_rules and with_features(of_rules, self.graph)

    def probabilities(self, block: Block) -> Floats:
        return evenly(self.best_moves(block, block.distinct))

    def best_moves(self, block: Block, allowed: Bools) -> Bools:
        outputs = np.empty(allowed.shape, np.float32)
        _evaluate(self.network(), inputs_at(block.graph, block.nodes), outputs)
        return best_of(outputs, allowed)

    def network(self) -> MlpNetwork:
        """A working copy of the weights."""
        units = -(-self.settings.hidden // _PADDING) * _PADDING
        inner, outer = (aligned(self.arrays[name], units) for name in ("inner", "outer"))
        bias = self.arrays["outer_bias"]
        work = aligned(np.zeros((2, 0)), units)
        return MlpNetwork(inner, outer, bias.copy(), work, np.empty_like(bias), np.zeros(len(bias)))
