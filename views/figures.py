"""What all matplotlib figures here share. None of them touches pyplot."""

import warnings
from collections.abc import Iterable, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from perfectplay.support.errors import printable
from perfectplay.support.files import PathLike, atomic
from perfectplay.views.positions import shortened

# Okabe and Ito's eight colours, which colour-blind readers can tell apart, and two more.
COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#777777"),
    *("#8a5cd6", "#99772e"),
)
MARKERS = "os^vDPX*"
_LETTER = 0.09  # inches
_UNDATED: dict[str, dict[str, str | None]] = {
    "png": {"Software": None},
    "svg": {"Date": None, "Creator": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
}


class Picture(Figure):
    """A figure that a notebook shows even if pyplot was never imported."""

    def _repr_png_(self) -> bytes:
        image = BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


class Frame(NamedTuple):
    """The size of a figure's plots and the margins around them, in inches.

    A figure sets its own margins, as a layout engine would draw it twice.
    """

    width: float
    height: float
    left: float = 0.9
    right: float = 0.2
    top: float = 0.45
    bottom: float = 0.6

    def figure(self) -> Figure:
        across, down = self.left + self.width + self.right, self.bottom + self.height + self.top
        figure = Picture(figsize=(across, down))
        sides = self.left / across, self.bottom / down, 1 - self.right / across, 1 - self.top / down
        figure.subplots_adjust(*sides, wspace=0.3)
        return figure

    def axes(self, given: Axes | None) -> Axes:
        """The user's axes, or new ones."""
        return self.figure().subplots() if given is None else given


def figure_of(axes: Axes) -> Figure:
    figure = axes.figure.figure  # the axes may lie in a subfigure
    assert isinstance(figure, Figure)
    return figure


def titled(axes: Axes, title: str | None, default: str) -> Figure:
    axes.set_title(printable(default if title is None else str(title)), y=1, parse_math=False)
    return figure_of(axes)


def labels_of(names: Iterable[object], most: int = 32) -> list[str]:
    return [shortened(printable(str(name)), most) for name in names]


def room_for(labels: Sequence[str]) -> float:
    """The inches that the longest takes."""
    return _LETTER * max(map(len, labels), default=0)


def line_style(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def add_legend(axes: Axes, handles: Sequence[Artist], names: Sequence[str]) -> None:
    """To the right of the axes. A name stays text, whatever it holds."""
    legend = axes.legend(handles, names, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)


def save_figure(figure: Figure, path: PathLike, dpi: int = 110) -> None:
    """As SVG or PDF if the name ends so, and else as PNG. The same figure gives the same bytes."""
    kind = suffix if (suffix := Path(path).suffix.lower()[1:]) in _UNDATED else "png"
    as_text = rc_context({"svg.fonttype": "none", "svg.hashsalt": "perfectplay"})
    with atomic(path) as file, as_text, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # in a user's text
        figure.savefig(file, format=kind, dpi=dpi, metadata=_UNDATED[kind])
