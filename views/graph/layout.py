"""Place an excerpt's nodes: a band for each level, in an order with few crossings."""

from typing import NamedTuple

import numpy as np

from perfectplay.analysis.excerpts.excerpt import Excerpt
from perfectplay.analysis.excerpts.tree import children_of
from perfectplay.support.arrays import Floats, Ints

WIDTH = 1500.0
_SLIDE_HEIGHT = 760.0  # with a title and a legend, the picture is then 16:9
_SCROLL_HEIGHT = 4600.0
_SWEEPS = 12
_MAX_LANES = 8
_ONE_LANE = 40  # nodes


class Layout(NamedTuple):
    """Centres and sizes, with y downwards. A crowded band staggers its nodes over a few lanes."""

    x: Floats  # [node]
    y: Floats  # [node]
    size: Floats  # [node]: the width of its board
    band: float  # the height of a level
    height: float


def lay_out(excerpt: Excerpt, aspect: float) -> Layout:
    """`aspect` is a board's height over its width."""
    levels, ranks = excerpt.levels, _untangled(excerpt)
    counts = np.bincount(levels)
    band = _band(excerpt)
    options = np.arange(1, _MAX_LANES + 1)[:, None]
    across = WIDTH * options / (counts + options) / 1.16
    down = band * np.where(options == 1, 0.56, 0.66) / (options * aspect * 1.1)
    fitting = np.minimum(across, down)  # [lanes, level]
    lanes = (fitting / 1.12**options).argmax(axis=0) + 1  # another lane must be worth its clutter
    lanes[counts <= _ONE_LANE] = 1
    size = fitting[lanes - 1, np.arange(len(counts))]
    width = np.maximum(WIDTH * (counts / counts.max()) ** 0.3 - size, counts * size * 1.16 / lanes)
    x = WIDTH / 2 + ((ranks + 0.5) / counts[levels] - 0.5) * width[levels]
    lane = ranks % lanes[levels] - (lanes[levels] - 1) / 2
    y = (levels + 0.5) * band + lane * size[levels] * aspect * 1.1
    return Layout(x, y, size[levels], band, band * len(counts))


def lay_out_tree(tree: Excerpt, aspect: float) -> Layout:
    """Leaves are evenly spaced in the order of the moves, and a parent is above its children."""
    leaves, x = np.ones(len(tree)), np.zeros(len(tree))
    for node in reversed(range(len(tree))):
        leaves[node] = max(1, leaves[children_of(tree, node)].sum())
    for node in range(len(tree)):
        children = children_of(tree, node)
        x[children] = x[node] + leaves[children].cumsum() - leaves[children]
    x = (x + leaves / 2) * WIDTH / leaves[0]
    band = _band(tree)
    room = [np.diff(x[tree.levels == level]).min(initial=WIDTH) for level in range(tree.depth + 1)]
    size = np.minimum(np.array(room) / 1.12, 0.46 * band / aspect)
    return Layout(x, (tree.levels + 0.5) * band, size[tree.levels], band, band * len(room))


def _band(excerpt: Excerpt) -> float:
    rows = excerpt.depth + 1
    if rows * 64 > WIDTH:  # no slide holds it, so its boards may as well be legible
        return float(np.clip(_SCROLL_HEIGHT / rows, 64, 110))
    return float(np.clip(_SLIDE_HEIGHT / rows, 64, 260))


def _untangled(excerpt: Excerpt) -> Ints:
    """[node]: its place in its level, by Sugiyama's sweeps: each goes to its neighbours' mean."""
    levels, parents, children = excerpt.levels, excerpt.parents, excerpt.children
    starts = levels.searchsorted(np.arange(excerpt.depth + 2))
    counts = np.diff(starts)
    ranks = np.arange(len(excerpt)) - starts[levels]
    place = (ranks + 0.5) / counts[levels]

    def by_level(near: Ints, far: Ints) -> list[tuple[Ints, Ints]]:
        """Both ends of the edges, for each level of their near end."""
        order = near.argsort(kind="stable")
        pieces = np.split(order, near[order].searchsorted(starts[1:-1]))
        return [(near[edges], far[edges]) for edges in pieces]

    upward, downward = by_level(children, parents), by_level(parents, children)

    def settle(level: int, above: bool, below: bool) -> None:
        nodes = slice(starts[level], starts[level + 1])
        pull, weight = place[nodes] * 1e-6, np.full(counts[level], 1e-6)
        for near, far in [upward[level]] * above + [downward[level]] * below:
            pull += np.bincount(near - nodes.start, place[far], counts[level])
            weight += np.bincount(near - nodes.start, minlength=counts[level])
        ranks[nodes.start + np.argsort(pull / weight, kind="stable")] = np.arange(counts[level])
        place[nodes] = (ranks[nodes] + 0.5) / counts[level]

    for sweep in range(_SWEEPS):
        polishing = sweep >= _SWEEPS // 2
        for level in range(excerpt.depth - 1, 0, -1) if sweep else ():
            settle(level, above=polishing, below=True)
        for level in range(1, excerpt.depth + 1):
            # Where each node has one parent, following it leaves no crossing at all.
            merges = len(upward[level][0]) > counts[level]
            settle(level, above=True, below=polishing and bool(merges))
    return ranks
