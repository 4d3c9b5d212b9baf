"""What a person is told, or asked, when no one adapter is found."""

import re
from collections.abc import Iterable
from pathlib import Path
from textwrap import indent

from perfectplay.agents.adapters.programs import words
from perfectplay.agents.adapters.programs.fitting import Fitter, Piece
from perfectplay.agents.adapters.programs.loading import left_out_of
from perfectplay.agents.adapters.programs.routes import Walk
from perfectplay.agents.adapters.programs.syntax import Function, last_name
from perfectplay.agents.adapters.programs.values import Values
from perfectplay.support.errors import InputError

BLANK_ADAPTER = """def move(program, position, mark):
    # position is such as "X...O....", row by row from the top; mark is "X" or "O"
    return program.your_function(position)  # a cell from 0, (row, column), or a column
"""


class OtherBoard(InputError):
    """The program is for a game of another size."""


def refusal(fitter: Fitter, walk: Walk, path: Path) -> InputError:
    shape = fitter.job.shape
    if sizes := sorted(fitter.sizes - {(shape.width, shape.height), (shape.height, shape.width)}):
        width, height = max(sizes[0]), min(sizes[0])
        games = (
            f"mnk:{width}x{height}:{height}" if width == height else f"connect4:{width}x{height}"
        )
        return OtherBoard(
            f"The board in {path.name} is {width}x{height}; name its game, as in --game {games}."
        )
    if unsound := [
        f
        for f in walk.partial
        if words.says(f.piece.name, words.SEARCH | words.COMPUTER | words.MOVE)
    ]:
        fit = max(unsound, key=lambda fit: fit.legal)
        reason = f"only {fit.legal:.0%} of the moves of {fit.piece.name} were legal"
        return unfinished(
            f"No call fits {path.name}: {reason}{''.join(f' ({e})' for e in fit.errors[:1])}",
            fit.text,
        )
    outline = fitter.values.outline

    def promise(miss: tuple[Piece, str, str]) -> tuple[bool, ...]:
        piece, reason, text = miss
        names = [f.name for f in outline.everything_run_by(piece.roots) if isinstance(f, Function)]
        return (
            any(
                words.says(name, words.SEARCH | words.COMPUTER | {"choose", "select"})
                for name in names
            ),
            bool(text),
            "depends" in reason,
        )

    if not fitter.misses or not promise(miss := max(fitter.misses, key=promise))[0]:
        return _lack(fitter.values) or unfinished(
            f"No computer player was found in {path.name}", BLANK_ADAPTER
        )
    piece, reason, text = miss
    if re.search("NameError|ModuleNotFoundError", reason) and (lack := _lack(fitter.values)):
        return lack
    return unfinished(
        f"No call fits {path.name}: the nearest is {piece.name}, but {reason}",
        text or BLANK_ADAPTER,
    )


def _lack(values: Values) -> InputError | None:
    """A library or a file that the program needs, and that is not there."""
    name = values.outline.path.name
    for _, error in left_out_of(values.program):
        if isinstance(error, ModuleNotFoundError):
            return InputError(f"{name} imports {error.name}, which is not installed.")
    for call in values.outline.calls:
        file = getattr(call.args[0], "value", None) if call.args else None
        is_read = isinstance(file, str) and words.says(last_name(call.func), {"load", "read"})
        if is_read and words.says(str(file), words.LEARNED) and not Path(str(file)).exists():
            return InputError(f"{name} reads {file}, which is not there.")
    return None


def unfinished(cause: str, adapter: str) -> InputError:
    return InputError(
        f"{cause}. Finish this adapter, save it as adapter.py, and add --adapter adapter.py:\n\n"
        + indent(adapter, "    ").rstrip()
    )


def which_player(path: Path, names: Iterable[str], adapters: list[str]) -> InputError:
    listed = " and ".join(dict.fromkeys(names))
    return question(path, f"has players that play differently ({listed})", adapters[:3])


def question(path: Path, cause: str, adapters: list[str]) -> InputError:
    return InputError(
        f"{path.name} {cause}. Which do you mean? Save its adapter as adapter.py, and add "
        "--adapter adapter.py:\n\n"
        + "\n\nor\n\n".join(indent(a, "    ").rstrip() for a in adapters)
    )
