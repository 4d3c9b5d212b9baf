"""A scene as a matplotlib figure, in the shape of a slide. There a unit is 1/100 inch."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import BoxStyle, Patch
from matplotlib.path import Path

from perfectplay.solver.games.lines import LineGame
from perfectplay.support.arrays import Floats, Ints
from perfectplay.views.figures import Picture, figure_of
from perfectplay.views.graph.canvas import Canvas
from perfectplay.views.graph.edges import draw_edges
from perfectplay.views.graph.layout import WIDTH
from perfectplay.views.graph.scene import Scene
from perfectplay.views.graph.tiles import LINE, MARGIN, Tile
from perfectplay.views.positions import shortened
from perfectplay.views.sketch import INK, MUTED

_LEFT, _RIGHT, _TOP, _BOTTOM = 76, 24, 88, 52
_SMALLEST = 3.2  # of a cell or a letter; below this a board is a plain tile
_SMALLEST_VALUE = 7
_CROSS = Path([(-1, -1), (1, 1), (-1, 1), (1, -1)], [Path.MOVETO, Path.LINETO] * 2)


def draw_scene(scene: Scene, axes: Axes | None = None) -> Figure:
    layout, (tiles, looks) = scene.layout, scene.tiles
    if axes is None:
        size = (_LEFT + WIDTH + _RIGHT) / 100, (_TOP + layout.height + _BOTTOM) / 100
        axes = Picture(figsize=size, dpi=100, facecolor="white").add_axes((0, 0, 1, 1))
    canvas = Canvas(axes, (-_LEFT, WIDTH + _RIGHT), (-_TOP, layout.height + _BOTTOM))
    left = {"ha": "left", "va": "baseline"}
    canvas.write(24 - _LEFT, -48, shortened(scene.title, 70), 30, weight="bold", color=INK, **left)
    caption = shortened(scene.caption, 240)
    canvas.write(24 - _LEFT, -18, caption, min(18, 2850 / len(caption)), color=MUTED, **left)
    for level, label in enumerate(scene.row_labels):
        canvas.write(-8, (level + 0.5) * layout.band, label, 17, color=MUTED, ha="right")
    lines = draw_edges(canvas, scene)
    for level in range(scene.excerpt.depth + 1):
        for look, tile in enumerate(tiles):
            if len(nodes := ((scene.excerpt.levels == level) & (looks == look)).nonzero()[0]):
                _draw_tiles(canvas, scene, nodes, tile)
    box = {"boxstyle": "round,pad=0.08", "color": "white", "linewidth": 0}
    for value in scene.value_labels:
        if value.size >= _SMALLEST_VALUE:
            canvas.write(*value, weight="bold", bbox=box)
    used = [tile for look, tile in enumerate(tiles) if look in looks]
    entries = [*map(_swatch, used), *lines]
    crowded = sum(len(str(entry.get_label())) + 6 for entry in entries) > 155
    axes.legend(
        handles=entries,
        loc="lower center",
        ncols=-(-len(entries) // (1 + crowded)),
        fontsize=(14 if crowded else 17) * canvas.points,
        frameon=False,
        labelcolor=INK,
        borderaxespad=0.1 if crowded else 0.5,
        handlelength=1.4,
        columnspacing=1.4,
        handletextpad=0.5,
    )
    return figure_of(axes)


def _swatch(tile: Tile) -> Patch:
    label = f"{tile.label}: errs {tile.chance}" if tile.chance else tile.label
    return Patch(facecolor=tile.fill, edgecolor=MUTED, linewidth=0.6, label=label)


def _draw_tiles(canvas: Canvas, scene: Scene, nodes: Ints, tile: Tile) -> None:
    """Some of one level, which have one size."""
    layout, game, (width, height) = scene.layout, scene.game, scene.tile_size
    unit = layout.size[nodes[0]] / width
    centres = np.column_stack([layout.x[nodes], layout.y[nodes]])
    outline = BoxStyle.Round(0, 0.25)(-width / 2, -height / 2, width, height, 1)
    canvas.draw(
        [_copies(outline, unit, centres)], min(1.1, 0.04 * unit), MUTED, facecolors=tile.fill
    )
    if unit < _SMALLEST:
        return
    if isinstance(game, LineGame):
        _draw_marks(canvas, game, scene.excerpt.boards.states[nodes], centres, unit, tile.ink)
        return
    style = {"family": "monospace", "ha": "left", "va": "baseline", "color": tile.ink}
    corners = centres - unit * (np.array([width, height]) / 2 - MARGIN)
    for node, (x, y) in zip(nodes, corners, strict=True):
        for row, line in enumerate(scene.texts[node]):
            text = line.replace(" ", "\xa0")  # SVG would close up plain spaces
            weight = "normal" if row else "bold"
            canvas.write(x, y + (row + 0.8) * LINE * unit, text, unit, weight=weight, **style)


def _draw_marks(
    canvas: Canvas, game: LineGame, states: Ints, centres: Floats, cell: float, ink: str
) -> None:
    rows, columns = np.divmod(np.arange(game.cells), game.width)
    offsets = np.column_stack([columns - (game.width - 1) / 2, rows - (game.height - 1) / 2]) * cell
    canvas.draw([_copies(_grid(game), cell, centres)], 0.04 * cell, ink, alpha=0.3)
    for mark, shape, radius in ((1, _CROSS, 0.23), (2, Path.unit_circle(), 0.27)):
        board, filled = (states == mark).nonzero()
        marks = _copies(shape, radius * cell, centres[board] + offsets[filled])
        canvas.draw([marks], 0.12 * cell, ink, capstyle="round")


def _grid(game: LineGame) -> Path:
    w, h = game.width / 2, game.height / 2
    lines = [[(x - w, -h), (x - w, h)] for x in range(1, game.width)]
    lines += [[(-w, y - h), (w, y - h)] for y in range(1, game.height)]
    return Path(np.reshape(lines, (-1, 2)), [Path.MOVETO, Path.LINETO] * len(lines))


def _copies(shape: Path, scale: float, centres: Floats) -> Path:
    vertices = scale * np.asarray(shape.vertices) + centres[:, None]
    return Path(vertices.reshape(-1, 2), np.tile(np.asarray(shape.codes), len(centres)))
