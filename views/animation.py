"""An animation of a mouse's values spreading through a maze as it walks."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from perfectplay.agents.learners.training import generator
from perfectplay.agents.resolve import Agent
from perfectplay.agents.simultaneous.arena import FRAMES
from perfectplay.agents.simultaneous.mouse import Mouse
from perfectplay.analysis.training.curves import full_training
from perfectplay.analysis.training.train import untrained
from perfectplay.solver.simultaneous.maze import Maze
from perfectplay.solver.simultaneous.names import parse_world
from perfectplay.solver.simultaneous.world import World
from perfectplay.support.arrays import Floats
from perfectplay.support.errors import InputError, checked_seed
from perfectplay.support.files import PathLike, atomic, check_writable

_MAX_PICTURES = 100
_MILLISECONDS, _LAST_MILLISECONDS = 120, 2500


class Moment(NamedTuple):
    title: str
    layout: int  # where the mouse is
    worth: Floats


def animate(
    out: PathLike, game: World | str = "maze", *, learner: Agent = "q", seed: int = 0
) -> int:
    """Train a new mouse, write a GIF of what it knows as it learns, and return its walks."""
    maze, seed = parse_world(game), checked_seed(seed)
    if not isinstance(maze, Maze):
        raise InputError("Only a maze's values can be animated; to watch a duel, use replay.")
    if Path(out).suffix.lower() != ".gif":
        raise InputError(f"The animation is a GIF, so end the name of {out} in .gif.")
    check_writable(out)
    mouse = untrained(learner, maze, {}, seed)
    assert isinstance(mouse, Mouse)
    stage = full_training(mouse, seed)
    practice, rng = mouse.new_arena(None, (0,), generator(seed, 1))
    walker, tally = np.zeros(2, np.int64), practice.tally
    moments = []
    pauses = np.unique(np.linspace(0, stage.frames, _MAX_PICTURES).round().astype(np.int64))
    for steps in np.diff(pauses, prepend=0).tolist():
        mouse.walk(practice, rng, walker, stage.games, steps)
        walk = min(int(tally[:FRAMES].sum()) + 1, stage.games)
        title = f"Walk {walk:,}, {tally[FRAMES] + walker[1]:,} steps in all"
        moments.append(Moment(title, int(walker[0]), mouse.arrays["worth"].copy()))
    _write_gif(out, maze, moments)
    return stage.games


def _write_gif(out: PathLike, maze: Maze, moments: list[Moment]) -> None:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure
    from PIL import Image

    height, width = maze.grid.shape
    scale = 5.6 / max(height, width)
    size = max(width * scale, 3.5) + 1.2, max(height * scale, 2) + 0.6
    figure = Figure(figsize=size, dpi=90, layout="constrained")
    axes = figure.subplots()
    axes.set_axis_off()
    axes.imshow(maze.grid != "#", cmap="gray", vmin=-0.25, vmax=1.05, interpolation="nearest")
    smell = np.full(maze.grid.shape, np.nan)
    known = np.concatenate([m.worth[m.worth > 0] for m in moments] + [[maze.prize * 0.99]])
    # The worth falls by a constant factor a step, so a long way needs a logarithmic scale.
    norm = "log" if known.min() < maze.prize / 100 else "linear"
    shown = axes.imshow(
        smell, cmap="YlOrRd", norm=norm, vmin=known.min(), vmax=maze.prize, interpolation="nearest"
    )
    figure.colorbar(shown, label="Worth of a cell")
    for mark in "SG":
        for row, column in np.argwhere(maze.grid == mark)[:50]:
            box = {"boxstyle": "circle,pad=0.15", "facecolor": "white", "linewidth": 0}
            axes.text(column, row, mark, ha="center", va="center", weight="bold", bbox=box)
    (dot,) = axes.plot([], [], "o", color="#0072b2", markeredgecolor="white", markersize=11)
    changing = [shown, dot, *axes.texts, axes.set_title(moments[0].title)]
    for artist in changing:
        artist.set_animated(True)
    canvas: Any = FigureCanvasAgg(figure)
    canvas.draw()  # the walls and the colour bar, once for all pictures
    background, pictures = canvas.copy_from_bbox(figure.bbox), []
    for title, layout, worth in moments:
        dot.set_data(*maze.cells[layout, ::-1, None])
        smell[tuple(maze.cells.T)] = np.where(worth > 0, worth, np.nan)
        shown.set_data(smell)
        axes.title.set_text(title)
        canvas.restore_region(background)
        for artist in changing:
            axes.draw_artist(artist)
        pictures.append(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"))
    pauses = [_MILLISECONDS] * (len(pictures) - 1) + [_LAST_MILLISECONDS]
    with atomic(out) as file:
        pictures[0].save(
            file, "GIF", save_all=True, append_images=pictures[1:], duration=pauses, loop=0
        )
