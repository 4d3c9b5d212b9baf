"""`mcts`: Monte Carlo tree search by UCT (Kocsis and Szepesvári), with random roll-outs.

Its chances of each move cannot be listed, so they are the frequencies over several searches.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from perfectplay.agents.policy import Answers
from perfectplay.agents.scripted.base import Scripted
from perfectplay.agents.scripted.playouts import (
    Model,
    Position,
    after,
    column_of,
    list_moves,
    model_of,
    positions_of,
    random_move,
)
from perfectplay.agents.settings import Settings, setting
from perfectplay.solver.games.base import OPEN
from perfectplay.solver.graphs.base import Block
from perfectplay.support.arrays import Array, Floats, Ints
from perfectplay.support.chance import random_below, random_bits
from perfectplay.support.jit import at, helper, kernel, signed
from perfectplay.support.limits import check_fits
from perfectplay.support.parallel import cores, for_each

USUAL_SAMPLES = 10
_LARGE = 100_000  # nodes, above which a listed game gets one search in each
_PIECE = 2**19  # simulations in one call, which Ctrl-C has to wait for
_BYTES_PER_NODE = 44
_ROOT = 0


@dataclass(frozen=True)
class MctsSettings(Settings):
    simulations: int = setting(1000, "roll-outs for each move", 1, 10_000_000)
    exploration: float = setting(1.4, "UCT's constant, for results from -1 to 1", 0, 100)


class Tree(NamedTuple):
    """Each array has an entry for each node. A node's children lie side by side."""

    move: Array  # that leads to it
    parent: Array
    side: Array  # +1 if X made that move, and -1 if O did
    first: Array  # its first child
    untried: Array  # its first child that has had no visit; -1 until they are listed
    last: Array  # one past its last child; 0 until they are listed
    visits: Array
    total: Array  # of the results, for the side that moved there
    mean: Array  # float32: total / visits
    doubt: Array  # float32: 1 / sqrt(visits)


@helper
def _add(tree: Tree, node: int, parent: int, side: int) -> None:
    tree.parent[at(node)], tree.side[at(node)] = parent, side
    tree.last[at(node)] = tree.visits[at(node)] = tree.total[at(node)] = 0
    tree.untried[at(node)] = -1


@helper
def _select(tree: Tree, node: int, bonus: np.float32) -> int:
    """The child with the highest upper confidence bound."""
    chosen, best = 0, np.float32(-np.inf)
    for child in range(tree.first[at(node)], tree.last[at(node)]):
        bound = tree.mean[at(child)] + bonus * tree.doubt[at(child)]
        chosen, best = (child, bound) if bound > best else (chosen, best)
    return chosen


@helper
def _try_another(tree: Tree, node: int, seat: int, rng: Array) -> int:
    """Add the child for a random one of the moves not yet tried."""
    child = signed(tree.untried[at(node)])
    drawn = child + random_below(rng, tree.last[at(node)] - child)
    tree.move[at(child)], tree.move[at(drawn)] = tree.move[at(drawn)], tree.move[at(child)]
    tree.untried[at(node)] += 1
    _add(tree, child, node, 1 - 2 * seat)
    return child


@helper
def _back_up(tree: Tree, node: int, result: int) -> None:
    while node != _ROOT:
        tree.visits[at(node)] += 1
        tree.total[at(node)] += tree.side[at(node)] * result
        share = np.float32(1) / np.float32(tree.visits[at(node)])
        tree.mean[at(node)] = np.float32(tree.total[at(node)]) * share
        tree.doubt[at(node)] = np.sqrt(share)
        node = signed(tree.parent[at(node)])
    tree.visits[_ROOT] += 1


@helper
def _search(model: Model, tree: Tree, root: Position, bonuses: Array, rng: Array) -> int:
    """The move with the most visits, and of those the best, after a simulation for each bonus."""
    _add(tree, _ROOT, _ROOT, 0)
    size = 1
    for _ in range(len(bonuses)):
        node, position = _ROOT, root
        while tree.untried[at(node)] == tree.last[at(node)]:  # every move there has been tried
            node = _select(tree, node, bonuses[at(tree.visits[at(node)])])
            position = after(model, position, tree.move[at(node)])
        if position.result == OPEN:
            if not tree.last[at(node)]:
                tree.first[at(node)] = tree.untried[at(node)] = size
                tree.last[at(node)] = size = list_moves(model, position, tree.move, size)
            node = _try_another(tree, node, position.seat, rng)
            position = after(model, position, tree.move[at(node)])
        while position.result == OPEN:
            position = after(model, position, random_move(model, position, rng))
        _back_up(tree, node, position.result)
    best = signed(tree.first[_ROOT])
    for child in range(best, tree.untried[_ROOT]):
        if (tree.visits[child], tree.total[child]) > (tree.visits[best], tree.total[best]):
            best = child
    return signed(tree.move[best])


@kernel
def _choose(
    model: Model, tree: Tree, roots: Array, bonuses: Array, seeds: Array, columns: Array
) -> None:
    """Fill in a column for each root. The root is mixed into its seed, which is then used up."""
    for row in range(len(roots)):
        root, rng = Position(roots[row, 0], roots[row, 1], roots[row, 2], OPEN), seeds[row:]
        rng[0] = random_bits(rng, 0) ^ root.own
        rng[0] = random_bits(rng, 0) ^ root.filled
        columns[row] = column_of(model, _search(model, tree, root, bonuses, rng))


class Mcts(Scripted[MctsSettings]):
    kind = "mcts"
    sampled = True
    settings = MctsSettings()

    def probabilities(self, block: Block) -> Floats:
        large = self.graph.listed and len(self.graph) > _LARGE
        samples = self.samples or (1 if large else USUAL_SAMPLES)
        seeds = np.random.SeedSequence(self.seed).generate_state(samples, np.uint64).view(np.int64)
        return self._frequencies(block, np.tile(seeds, (len(block), 1)))

    def ask_in_games(self, block: Block, lines: Ints, rng: Generator | None = None) -> Answers:
        """Given `rng`, it searches afresh for each game."""
        if rng is None:
            return super().ask_in_games(block, lines)
        chosen = self._frequencies(block, rng.integers(2**63, size=(len(block), 1)))
        return Answers(chosen, np.zeros(len(block)), np.zeros(len(block), np.int8))

    def _frequencies(self, block: Block, seeds: Ints) -> Floats:
        """[node, move], from a search for each of `seeds` [node, sample]."""
        roots = positions_of(self.game, block.states).repeat(seeds.shape[1], axis=0)
        columns = self._searched(roots, seeds.flatten()).reshape(seeds.shape)
        frequencies = np.zeros(block.successors.shape)
        for children in np.take_along_axis(block.successors, columns, axis=1).T:
            alike = block.successors == children[:, None]  # the search cannot tell these apart
            frequencies += alike / alike.sum(axis=1, keepdims=True)
        frequencies /= frequencies.sum(axis=1, keepdims=True)
        return frequencies

    def _searched(self, roots: Ints, seeds: Ints) -> Ints:
        model, simulations = model_of(self.game), self.settings.simulations
        size = 1 + simulations * model.width
        check_fits(
            _BYTES_PER_NODE * size * cores(), f"The tree of {self.name}", "use fewer simulations"
        )
        logs = np.log(np.arange(simulations).clip(1))
        bonuses = (self.settings.exploration * np.sqrt(logs)).astype(np.float32)  # [visits]
        columns, step = np.empty(len(roots), np.int64), max(1, _PIECE // simulations)

        def search(start: int) -> None:
            counts, means = np.empty((7, size), np.int32), np.empty((2, size), np.float32)
            tree, rows = Tree(np.empty(size, np.int64), *counts, *means), slice(start, start + step)
            _choose(model, tree, roots[rows], bonuses, seeds[rows], columns[rows])

        for_each(search, range(0, len(roots), step))
        return columns
