"""A picture's edges, and the labels for which there is room on them."""

from typing import NamedTuple

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.path import Path

from perfectplay.support.arrays import Bools, Floats
from perfectplay.views.graph.canvas import Canvas
from perfectplay.views.graph.scene import Scene
from perfectplay.views.graph.tiles import EDGE_COLOUR, MISTAKE_COLOUR, PLAYED_COLOUR
from perfectplay.views.positions import move_names, shortened
from perfectplay.views.wording import percent

_FAINT, _BEST = "#9aa4b2", "#009e73"
_CURVE = [Path.MOVETO, Path.CURVE4, Path.CURVE4, Path.CURVE4]
_MOST_LABELS = 40  # below one level
_LABEL_SIZE = 14
_STOPS = np.array([0.6, 0.7, 0.5, 0.8, 0.4, 0.3, 0.88, 0.2])[:, None]  # tried along an edge


class _Strokes(NamedTuple):
    label: str
    edges: Bools
    colour: str
    alpha: float
    dashed: bool = False
    weight: float = 1


def draw_edges(canvas: Canvas, scene: Scene) -> list[Line2D]:
    """Draw them, and give their entries in the legend."""
    excerpt, curves = scene.excerpt, _curves(scene)
    gap = excerpt.levels[excerpt.parents]
    crowd = np.bincount(gap)[gap]
    widths, chance = np.clip(7 / np.sqrt(crowd), 0.28, 2.5), _chances(scene)
    if scene.agent:
        widths = widths * (0.7 + 1.8 * chance) + 0.35 * ((chance > 0) & (excerpt.regret > 0))
    kinds = [kind for kind in _kinds(scene) if kind.edges.any()]
    for kind in kinds:
        for dashed in (False, True):  # among hundreds of edges, dashes are only noise
            if (chosen := kind.edges & (((crowd <= 120) & kind.dashed) == dashed)).any():
                paths = [Path(curve, _CURVE) for curve in curves[chosen]]
                width = np.maximum(widths[chosen] * kind.weight, 2 * kind.weight - 2)
                dashes = "--" if dashed else "-"
                canvas.draw(paths, width, kind.colour, alpha=kind.alpha, linestyles=dashes)
    _write_labels(canvas, scene, curves)
    return [
        Line2D([], [], color=k.colour, lw=2, ls=(0, (2.5, 1.2)) if k.dashed else "-", label=k.label)
        for k in reversed(kinds)
    ]


def _curves(scene: Scene) -> Floats:
    """[edge, control point, x or y]."""
    excerpt, layout = scene.excerpt, scene.layout
    reach = layout.size * scene.aspect / 2
    x0, y0 = layout.x[excerpt.parents], (layout.y + reach)[excerpt.parents]
    x1, y1 = layout.x[excerpt.children], (layout.y - reach)[excerpt.children]
    bend = (y1 - y0) * (0 if scene.tree else 0.35)
    return np.transpose([[x0, y0], [x0, y0 + bend], [x1, y1 - bend], [x1, y1]], (2, 0, 1))


def _chances(scene: Scene) -> Floats:
    none = np.zeros(len(scene.excerpt.parents))
    return np.ma.filled(scene.agent.edges["probability"], 0) if scene.agent else none


def _kinds(scene: Scene) -> list[_Strokes]:
    optimal, played = scene.excerpt.regret == 0, _chances(scene) > 0
    kinds = [
        _Strokes("move that loses value", ~optimal, _FAINT, 0.6, dashed=True),
        _Strokes("optimal move", optimal, EDGE_COLOUR, 0.7),
    ]
    if scene.agent:
        kinds = [
            _Strokes("other move", ~played, _FAINT, 0.5),
            _Strokes("its optimal move", played & optimal, PLAYED_COLOUR, 0.6),
            _Strokes("its mistake", played & ~optimal, MISTAKE_COLOUR, 0.9, dashed=True),
        ]
    if scene.tree is None:
        return kinds
    best = _Strokes("best line", scene.tree.best[1:], _BEST, 0.9, weight=3.5)
    if scene.agent:
        return [best, *kinds]
    cut = np.zeros_like(optimal) if scene.tree.cut is None else scene.tree.cut[1:]
    plain = _Strokes("move", ~cut, EDGE_COLOUR, 0.7)
    return [_Strokes("cut branch", cut, MISTAKE_COLOUR, 0.7, dashed=True), plain, best]


def _write_labels(canvas: Canvas, scene: Scene, curves: Floats) -> None:
    """Each goes to the first stop along its edge where it covers no board, value or other label."""
    excerpt, layout, chance = scene.excerpt, scene.layout, _chances(scene)
    uncertain = (chance > 0) & (chance < 1 - 1e-12)
    wanted = uncertain | (scene.names_moves & ((chance > 0) | (scene.agent is None)))
    gap, mistaken = excerpt.levels[excerpt.parents], (chance > 0) & (excerpt.regret > 0)
    wanted &= (np.bincount(gap, wanted)[gap] <= _MOST_LABELS) & (layout.band > 100)
    taken = np.column_stack([layout.x, layout.y, layout.size, layout.size * scene.aspect])
    taken = np.vstack([taken, *([x, y, 2 * em, 1.3 * em] for x, y, _, em in scene.value_labels)])
    weights = np.hstack([(1 - _STOPS) ** (3 - i) * _STOPS**i for i in range(4)]) * (1, 3, 3, 1)
    for edge in sorted(wanted.nonzero()[0], key=lambda edge: (~mistaken[edge], -chance[edge])):
        (moves,) = scene.game.move_lists(excerpt.moves[[edge]])
        words = [shortened(move_names(scene.game, moves), 20)] * scene.names_moves
        if scene.agent and uncertain[edge]:
            words.append("~" * scene.agent.policy.sampled + percent(chance[edge], 0))
        text = ": ".join(words)
        size = _LABEL_SIZE * np.array([0.7 * len(text) + 0.6, 1.5])
        stops = weights @ curves[edge]
        apart = (abs(stops[:, None] - taken[:, :2]) > (size + taken[:, 2:]) / 2).any(axis=2)
        if (free := apart.all(axis=1)).any():
            x, y = stops[free.argmax()]
            taken = np.vstack([taken, [x, y, *size]])
            colour = MISTAKE_COLOUR if mistaken[edge] else PLAYED_COLOUR
            box = {"boxstyle": "round,pad=0.12", "color": "white", "linewidth": 0}
            colour = colour if scene.agent else EDGE_COLOUR
            canvas.write(x, y, text, _LABEL_SIZE, color=colour, bbox=box)
