"""The state graph: nodes in layers, read a block at a time. It holds no values."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from perfectplay.solver.games.base import OPEN, SEATS, Game, States, winner
from perfectplay.support.arrays import Array, Bools, Ints
from perfectplay.support.errors import InputError, quoted
from perfectplay.support.jit import simple_kernel
from perfectplay.support.parallel import each

BLOCK_ENTRIES = 1 << 18  # nodes x moves in one piece of work

R = TypeVar("R")


class Layer(NamedTuple):
    """A run of nodes with one ply and one mover. Their children all lie in later layers."""

    ply: int  # the fewest moves that lead there
    seat: int
    start: int
    stop: int

    @property
    def span(self) -> slice:
        return slice(self.start, self.stop)

    @property
    def size(self) -> int:
        return self.stop - self.start


class Graph(ABC):
    """A node for each class of symmetric states if `reduced`, and otherwise for each state.

    Node 0 is the start.
    """

    game: Game
    listed = True  # if not, it has no length, and its arrays can be read only at chosen nodes
    reduced: bool
    layers: Sequence[Layer]
    results: Ints  # [node] int8: +1, 0 or -1 for X, or OPEN
    sizes: Ints  # [node]: the states that it stands for
    longest: int  # the moves of the longest game
    window: int  # no child lies this many nodes or more after the start of its parent's layer

    @property
    @abstractmethod
    def classes(self) -> Graph:
        """The graph with the fewest nodes."""

    @property
    @abstractmethod
    def boards(self) -> Graph:
        """The graph with a node for each state."""

    @abstractmethod
    def states(self, nodes: Ints) -> States:
        """The state that stands for each node."""

    @abstractmethod
    def locate(self, states: States) -> tuple[Ints, Ints]:
        """Each state's node, and [state, column]: the node's column for each of its moves."""

    @abstractmethod
    def nodes_of(self, states: States) -> Ints:
        """Each state's node, or -1 if play cannot reach it."""

    @abstractmethod
    def class_of(self, nodes: Ints) -> Ints:
        """Each node's node in `classes`."""

    @abstractmethod
    def keys(self, states: States) -> Ints:
        """A number for each state, in the order of the nodes of `boards`."""

    @abstractmethod
    def members(self, states: States) -> tuple[Ints, States]:
        """Every state in the class of each state, once: the row that it is for, and the state."""

    @abstractmethod
    def successors(self, nodes: Ints, ply: int) -> Ints:
        """[node, column] for nodes of one layer: the child, or -1 for an illegal move."""

    @abstractmethod
    def moves_to(self, state: States) -> list[int]:
        """The columns of a shortest way to a state, given as a batch of one."""

    def __len__(self) -> int:
        return len(self.results)

    def __repr__(self) -> str:
        return f"<Graph of {self.game}: {len(self):,} {'classes' if self.reduced else 'boards'}>"

    def node_array(self, fill: Any, dtype: Any) -> Array:
        """[node, ...]: a new array in which each node has `fill`."""
        array = np.zeros((len(self), *np.shape(fill)), dtype)  # which takes no memory until written
        if np.any(fill):
            array[:] = fill
        return array

    @cached_property
    def plies(self) -> range:
        return range(max(layer.ply for layer in self.layers) + 1)

    @cached_property
    def movers(self) -> Ints:
        """[node] int8: the seat to move."""
        starts, _, seats = self._by_layer
        return np.repeat(seats.astype(np.int8), np.diff(starts, append=len(self)))

    def ply_of(self, nodes: Ints) -> Ints:
        plies: Ints = self._by_layer[1][self._layers_of(nodes)]
        return plies

    def seat_of(self, nodes: Ints) -> Ints:
        seats: Ints = self._by_layer[2][self._layers_of(nodes)]
        return seats

    def positions(self, nodes: Ints) -> Array:
        return self.game.positions(self.states(nodes))

    def find(self, position: object) -> int:
        """The node of one position as a user wrote it."""
        return int(self.find_all([position])[0])

    def find_all(self, positions: Sequence[object]) -> Ints:
        game = self.game
        nodes = self.nodes_of(np.concatenate([game.start[:0], *map(game.parse, positions)]))
        if (nodes < 0).any():
            raise InputError(
                f"The position {quoted(positions[int(nodes.argmin())])} is impossible: no order of "
                "moves leads to it before the game is over."
            )
        return nodes.astype(np.int64)

    def block_at(self, position: object) -> tuple[Block, Ints]:
        """The block of one position with a move due, and the block's column for each real move."""
        nodes, columns = self.locate(self.game.parse(position))
        if nodes[0] < 0 or self.results[nodes[0]] != OPEN:
            won = winner(int(self.results[self.find(position)]))
            ending = f"{won} has won" if won else "it is a draw"
            raise InputError(
                f"No move is due in {quoted(position)}: the game is over and {ending}."
            )
        return Block(self, self.layers[self._layers_of(nodes)[0]], nodes), columns[0]

    def due(self, seats: tuple[int, ...]) -> Ints:
        """The nodes in which one of these seats is to move."""
        due = self.results == OPEN
        for layer in self.layers:
            due[layer.span] &= layer.seat in seats
        return np.flatnonzero(due).astype(np.int32)

    def require_moves(self, seats: tuple[int, ...]) -> None:
        own = (layer for layer in self.layers if layer.seat in seats)
        if not any((self.results[layer.span] == OPEN).any() for layer in own):
            raise InputError(
                f"{SEATS[seats[0]]} never moves in {self.game}, so there is nothing to judge in "
                "that seat."
            )

    def map(
        self, work: Callable[[Block], R], layer: Layer, only: Bools | None = None
    ) -> Iterator[R]:
        """Do `work` on all cores for the nodes of a layer in which a move is due, block by block.

        `only` has an entry for each node of the layer, and narrows them down.
        """
        size = max(1, BLOCK_ENTRIES // self.game.moves)
        if only is None and len(self) <= size:  # small enough to keep every edge
            block = self._whole_layers[layer.start]
            return iter([work(block)] if len(block) else [])
        chosen = self.results[layer.span] == OPEN
        due = (chosen if only is None else chosen & only).nonzero()[0]
        return each(
            lambda start: work(Block(self, layer, layer.start + due[start : start + size])),
            range(0, len(due), size),
        )

    def blocks(self) -> Iterator[Block]:
        """Every node in which a move is due, in order."""
        for layer in self.layers:
            yield from self.map(lambda block: block, layer)

    def blocks_of(self, nodes: Ints) -> list[Block]:
        """A block for each layer of some nodes, which are in order."""
        layers = self._layers_of(nodes)
        cuts = np.flatnonzero(np.diff(layers, prepend=-1))
        pieces = np.split(nodes.astype(np.int64), cuts)[1:]
        return [Block(self, self.layers[i], n) for i, n in zip(layers[cuts], pieces, strict=True)]

    @cached_property
    def edge_count(self) -> int:
        """Distinct pairs of a node and a child."""

        def count(block: Block) -> int:
            return int(np.count_nonzero(block.distinct))

        return sum(sum(self.map(count, layer)) for layer in self.layers)

    def _layers_of(self, nodes: Ints) -> Ints:
        layers: Ints = self._by_layer[0].searchsorted(nodes, "right") - 1
        return layers

    @cached_property
    def _by_layer(self) -> Array:
        """[3, layer]: its start, ply and seat."""
        return np.array([(layer.start, layer.ply, layer.seat) for layer in self.layers]).T.copy()

    @cached_property
    def _whole_layers(self) -> dict[int, Block]:
        due = ((self.results[layer.span] == OPEN).nonzero()[0] for layer in self.layers)
        return {
            layer.start: Block(self, layer, layer.start + nodes)
            for layer, nodes in zip(self.layers, due, strict=True)
        }


class _once(cached_property[R]):
    """`cached_property` without the lock that, before Python 3.12, makes all threads take turns."""

    def __get__(self, instance: object, owner: type | None = None) -> R:  # type: ignore[override]
        value = vars(instance)[str(self.attrname)] = self.func(instance)
        return value


class Block:
    """Some nodes of one layer, each with a move due. Arrays have a row for each of them."""

    def __init__(self, graph: Graph, layer: Layer, nodes: Ints) -> None:
        self.graph, self.game = graph, graph.game
        self.layer, self.ply, self.seat = layer, layer.ply, layer.seat
        self.nodes = nodes

    def __len__(self) -> int:
        return len(self.nodes)

    def __getitem__(self, rows: Ints | Bools | slice) -> Block:
        return Block(self.graph, self.layer, self.nodes[rows])

    @_once
    def successors(self) -> Ints:
        """[node, column]: the node that a move leads to, or -1 if it is illegal."""
        return self.graph.successors(self.nodes, self.ply)

    @_once
    def legal(self) -> Bools:
        return self.successors >= 0

    @_once
    def distinct(self) -> Bools:
        """[node, column]: whether a move is the first to lead to its child. These are the edges."""
        distinct = np.empty(self.successors.shape, np.bool_)
        _mark_distinct(self.successors, distinct)
        return distinct

    @_once
    def states(self) -> States:
        return self.graph.states(self.nodes)

    @_once
    def positions(self) -> Array:
        return self.game.positions(self.states)

    def located_in(self, graph: Graph) -> tuple[Block, Ints]:
        """These states in another graph of the game, and their columns there, as from `locate`."""
        nodes, columns = graph.locate(self.states)
        layer = graph.layers[graph._layers_of(nodes[:1])[0] if len(nodes) else 0]
        return Block(graph, layer, nodes), columns


@simple_kernel
def _mark_distinct(successors: Array, distinct: Array) -> None:
    for node in range(len(successors)):
        for move in range(successors.shape[1]):
            first = successors[node, move] >= 0
            for earlier in range(move if first else 0):
                first &= successors[node, earlier] != successors[node, move]
            distinct[node, move] = first
