"""Everything that one export shows, and the words that all its formats share."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from perfectplay.analysis.excerpts.agent_play import Overlay
from perfectplay.analysis.excerpts.excerpt import Excerpt
from perfectplay.solver.games.base import SEATS, Game
from perfectplay.solver.games.lines import LineGame
from perfectplay.support.arrays import Bools, Ints
from perfectplay.support.errors import printable
from perfectplay.views.graph import tiles
from perfectplay.views.graph.layout import Layout, lay_out, lay_out_tree

MAX_DRAWN = 6_000  # nodes; every board of tic-tac-toe fits
_VALUES = ("0", "+1", "\N{MINUS SIGN}1")


class TreeMarks(NamedTuple):
    best: Bools  # [node]: on the best line
    cut: Bools | None  # [node]: by alpha-beta, if that was asked for


class ValueLabel(NamedTuple):
    x: float
    y: float
    text: str
    size: float


@dataclass(frozen=True)
class Scene:
    excerpt: Excerpt
    agent: Overlay | None = None
    scope: str = ""  # how the excerpt was chosen, if it is not the whole graph
    tree: TreeMarks | None = None
    heading: str | None = None  # the user's own title
    name: str | None = None  # and name for the agent

    @property
    def game(self) -> Game:
        return self.excerpt.boards.game

    @cached_property
    def texts(self) -> list[list[str]]:
        """The lines on each tile that can be drawn, for a game without a grid."""
        return tiles.tile_texts(self.excerpt.boards[:MAX_DRAWN])

    @cached_property
    def tile_size(self) -> tuple[float, float]:
        """A tile's width and height: in cells, or for text in ems."""
        game = self.game
        return (
            (game.width, game.height) if isinstance(game, LineGame) else tiles.text_size(self.texts)
        )

    @property
    def aspect(self) -> float:
        return self.tile_size[1] / self.tile_size[0]

    @cached_property
    def layout(self) -> Layout:
        return (lay_out_tree if self.tree else lay_out)(self.excerpt, self.aspect)

    @cached_property
    def value_labels(self) -> list[ValueLabel]:
        """Below each node of a tree. A search does not know the value of what it cuts."""
        if self.tree is None:
            return []
        layout, for_x = self.layout, self.excerpt.boards.values_for_x
        sizes = np.minimum(0.6 * layout.size, min(19, 0.15 * layout.band))
        below = layout.y + layout.size * self.aspect / 2 + 0.75 * sizes
        searched = np.arange(len(for_x)) if self.tree.cut is None else (~self.tree.cut).nonzero()[0]
        return [
            ValueLabel(layout.x[node], below[node], _VALUES[for_x[node]], sizes[node])
            for node in searched
        ]

    @property
    def names_moves(self) -> bool:
        """Whether edges need their moves. In a graph of grids the new mark shows the move."""
        return self.tree is not None or not isinstance(self.game, LineGame)

    @property
    def row_labels(self) -> list[str]:
        """One for each level; none if the levels are not plies."""
        boards, levels = self.excerpt.boards, range(self.excerpt.depth + 1)
        if self.tree:
            movers = (set(boards.seats[(self.excerpt.levels == n) & boards.due]) for n in levels)
            return [",\n".join(("MAX", "MIN")[s] for s in sorted(seats)) for seats in movers]
        return [f"ply {boards.plies[0] + level}" for level in levels if self.excerpt.in_plies]

    @property
    def agent_name(self) -> str:
        return printable(str(self.name or self.agent.policy.name)) if self.agent else ""

    @property
    def title(self) -> str:
        if self.heading is not None:
            return printable(str(self.heading))
        game = printable(self.game.name)
        if self.agent is None:
            return f"The game tree of {game}" if self.tree else f"{game} under perfect play"
        seat = f" as {SEATS[self.agent.seats[0]]}" if len(self.agent.seats) == 1 else ""
        return f"{self.agent_name}{seat} in {game}"

    @property
    def caption(self) -> str:
        nodes, edges = len(self.excerpt), len(self.excerpt.parents)
        merged = self.excerpt.reduced and bool((self.excerpt.boards.facts["class_size"] > 1).any())
        one, many = ("class", "classes") if merged else ("position", "positions")
        one, many = ("node", "nodes") if self.tree else (one, many)
        parts = [f"{nodes:,} {one if nodes == 1 else many}, {edges:,} edge{'s' * (edges != 1)}"]
        parts += [self.scope] if self.scope else []
        if self.tree:
            parts.append("values are for X, who is MAX")
        if self.tree and self.tree.cut is not None:
            parts.append(f"alpha-beta cuts {self.tree.cut.sum():,}")
        if self.agent and merged and not self.agent.policy.symmetric:
            parts.append("a class sums up all its boards (--unreduced shows each)")
        if self.agent and self.agent.policy.sampled:
            parts.append("the agent was sampled, so its probabilities are estimates")
        if self.agent and self.agent.policy.on_demand:
            parts.append("only the games shown were followed")
        elif self.agent and self.agent.policy.coverage != "all":
            parts.append("the agent was not asked everywhere")
        return "; ".join(parts)

    @cached_property
    def tiles(self) -> tuple[tuple[tiles.Tile, ...], Ints]:
        """The looks, and each node's."""
        kinds: tuple[tiles.Tile, ...] = tiles.VALUE_TILES
        looks = 1 - self.excerpt.boards.values_for_x
        if self.agent:
            kinds = tiles.agent_tiles(self.agent.exact)
            looks = tiles.agent_looks(self.agent.standing, self.agent.p_mistake)
        if self.tree and self.tree.cut is not None:
            return (*kinds, tiles.CUT_TILE), np.where(self.tree.cut, len(kinds), looks)
        return kinds, looks
