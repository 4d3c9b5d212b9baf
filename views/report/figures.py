"""A report's figures. Each is drawn on the axes given, or else on a new figure."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator

from perfectplay.solver.games.base import Game
from perfectplay.support.errors import printable, unknown
from perfectplay.views.figures import (
    Frame,
    add_legend,
    figure_of,
    labels_of,
    line_style,
    room_for,
    titled,
)
from perfectplay.views.report import curves
from perfectplay.views.report.comparison import optimality_table, ply_meaning
from perfectplay.views.report.openings import first_move_shares
from perfectplay.views.wording import about, percent

if TYPE_CHECKING:
    import pandas as pd

    from perfectplay.analysis.audits.report import Report

_PLIES_ACROSS = 14  # more of them go on in a further block of rows
_SHADES = ("#0b62a4", "#f0a030", "#d6e6f4", "#1c2430", "#009e73", "#cc79a7", "#f0e442", "#777777")


def optimality_by_ply(
    report: Report, critical: bool, axes: Axes | None, title: str | None
) -> Figure:
    table = optimality_table(report, critical)
    names, (agents, plies) = labels_of(table.index), table.shape
    blocks = -(-plies // _PLIES_ACROSS)
    across, down = -(-plies // blocks), agents + 1  # below each block is a row of its plies
    shortfall = np.full((blocks * down, across), np.nan)
    size = 0.66 * max(across, 6), max(0.32 * blocks * down, 1.1)
    frame = Frame(*size, left=0.3 + room_for(names), right=1, bottom=0.35)
    axes = frame.axes(axes)
    write = partial(axes.text, ha="center", va="center")
    for (agent, ply), share in np.ndenumerate(table.to_numpy(float)):
        if not np.isnan(share):
            row, column = ply // across * down + agent, ply % across
            shortfall[row, column] = max(1 - share, 0)
            text = about(report.audits[table.index[agent]]) + percent(share, 1)
            write(column + 0.5, row + 0.5, text, size=8)
    for i, ply in enumerate(table.columns):
        write(i % across + 0.5, i // across * down + agents + 0.35, str(ply), size=9, weight="bold")
    scale = PowerNorm(0.5, 0, 1.7)  # small shortfalls show, and the darkest leaves text readable
    heat = axes.pcolormesh(shortfall, cmap="Oranges", norm=scale, edgecolors="white", linewidth=0.5)
    rows = [block * down + agent + 0.5 for block in range(blocks) for agent in range(agents)]
    axes.set_yticks(rows, names * blocks, parse_math=False)
    axes.set(xlabel=f"Ply ({ply_meaning(report.game)})", frame_on=False, xticks=[])
    axes.set_ylim(blocks * down, 0)
    axes.tick_params(length=0)
    place = axes.inset_axes((1 + 0.15 / frame.width, 0, 0.14 / frame.width, 1))
    key = figure_of(axes).colorbar(heat, cax=place)
    key.set_ticks([0, 0.1, 0.5, 1], labels=["100%", "90%", "50%", "0%"], size=8)
    place.set_ylim(1, 0)
    return titled(axes, title, f"Optimality by ply{', in critical positions' * critical}")


def learning_curves(
    checkpoints: pd.DataFrame, columns: list[str], axes: Axes | None, title: str | None
) -> Figure:
    """From rows of checkpoints with an `agent` column: a panel for each of these `columns`."""
    if columns[0] not in curves.TITLES:
        raise unknown("figure", columns[0], curves.TITLES)
    learners = curves.by_learner(checkpoints)
    names = [
        ", ".join(filter(None, (name, curves.optimal_from(rows))))
        for name, rows in zip(labels_of(learners), learners.values(), strict=True)
    ]
    frame = Frame(
        0.8 + 3.4 * len(columns), max(3.8, 0.22 * len(names)), right=0.8 + 0.85 * room_for(names)
    )
    if len(columns) == 1 or axes:
        axes = frame.axes(axes)
        chart = curves.chart(learners, columns[0])
        add_legend(axes, _draw_chart(axes, chart, learners), names)
        return titled(axes, title, chart.title)
    figure = frame._replace(top=0.45 + 0.4 * (title is not None)).figure()
    for panel, shown in zip(figure.subplots(1, len(columns)), columns, strict=True):
        lines = _draw_chart(panel, curves.chart(learners, shown), learners)
        titled(panel, None, curves.TITLES[shown])
    add_legend(panel, lines, names)
    if title is not None:
        figure.suptitle(printable(str(title)), parse_math=False)
    return figure


def _draw_chart(axes: Axes, chart: curves.Chart, learners: dict[str, pd.DataFrame]) -> list[Artist]:
    lines: list[Artist] = []
    for i, (rows, heights) in enumerate(zip(learners.values(), chart.heights, strict=True)):
        lines += axes.plot(rows["games"].to_numpy(), heights, ms=3.5, lw=1.2, **line_style(i))
    for low, high, _ in chart.bands:
        axes.axhspan(low, high, color="#eceff3", linewidth=0)
    ticks = [*chart.ticks, *(((a + b) / 2, f"exactly\n{share}") for a, b, share in chart.bands)]
    axes.set(xlabel="Training games (log scale)", xscale="log", ylim=(0, 1))
    axes.set_yticks([height for height, _ in ticks], [label for _, label in ticks], size=9)
    axes.xaxis.set(major_formatter=EngFormatter(sep=""), major_locator=LogLocator(numticks=8))
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    for height, _ in chart.ticks:
        axes.axhline(height, color="#e1e5eb", linewidth=0.8, zorder=0)
    return lines


def first_moves(
    checkpoints: pd.DataFrame, game: Game, axes: Axes | None, title: str | None
) -> Figure:
    """A band for each learner, split by the chance of each group of first moves."""
    shares = first_move_shares(checkpoints, game)
    learners = checkpoints.groupby("agent", sort=False).indices
    names, groups = labels_of(learners), labels_of(shares.columns)
    height = max(1.5, 0.5 * len(names), 0.24 * len(groups))
    axes = Frame(7.5, height, room_for(names) + 0.3, room_for(groups) + 0.9).axes(axes)
    areas: dict[int, Artist] = {}
    for band, rows in enumerate(learners.values()):
        games = checkpoints["games"].to_numpy()[rows]
        steps = np.sqrt(games / max(games[-1], 1))  # checkpoints crowd the start
        edges = band + 0.07 + 0.86 * shares.to_numpy()[rows].cumsum(axis=1)
        for i in reversed(range(len(groups))):
            outline = [0, *steps, steps[-1]], [band + 0.07, *edges[:, i], band + 0.07]
            (areas[i],) = axes.fill(*outline, color=_SHADES[i], linewidth=0)
    done = (0, 0.01, 0.1, 0.25, 0.5, 1)
    axes.set_xticks(np.sqrt(done), [f"{share:.0%}" for share in done])
    axes.set_yticks(np.arange(len(names)) + 0.5, names, parse_math=False)
    axes.set(xlabel="Share of its training games", xlim=(0, 1), ylim=(len(names), 0))
    axes.set_frame_on(False)
    axes.tick_params("y", length=0)
    add_legend(axes, [areas[i] for i in sorted(areas)], groups)
    return titled(axes, title, "The chance of each first move")
