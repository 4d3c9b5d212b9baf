"""The flags that describe a user's function or table, for every command that takes an agent."""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Annotated, Any

import typer

from perfectplay.cli.output import tell
from perfectplay.support.errors import printable

# keyword: its type, the name of its value, and its help
_FLAGS: dict[str, tuple[Any, str | None, str]] = {
    "style": (str, "NAME", "A function written for cs50, kaggle, pettingzoo or openspiel."),
    "board": (
        str,
        "FORM",
        "A function's board: string (the default), list, grid (a list of rows), "
        "array (numpy, by rows), vector (numpy, flat) or planes (the mover's, its opponent's).",
    ),
    "marks": (str, "X,O,EMPTY", 'The marks in its boards, as in X,O,None or 1,-1,0 or "X,O, ".'),
    "relative": (bool, None, "The first mark is always the mover's."),
    "one_based": (bool, None, "Its moves, rows and columns count from 1, as do those shown."),
    "returns": (
        str,
        "KIND",
        "What its numbers are: scores, probabilities or logits of moves, a board's value, "
        "or a pair such as logits,value.",
    ),
    "mask": (bool, None, "Drop illegal moves from its probabilities, and renormalise."),
    "pair": (str, "ORDER", "What a returned pair is: row,column or move,score or score,move."),
    "unlisted": (str, "zero|never", "A move that is left out scores zero, or is never played."),
    "viewpoint": (str, "mover|previous|X|O", "Whom its numbers favour."),
    "ties": (str, "RULE", "Between equal scores: split (the default) or first."),
    "batch": (bool, None, "The function takes many boards at once, and answers each."),
    "timeout": (float, "SECONDS", "The time for one move; 60 by default."),
    "samples": (int, "N", "Treat the function as random, and ask it N times in each position."),
    "positions": (
        str,
        "WHICH",
        "Where to judge it: all, reachable, critical, self-play, self-play:GAMES, "
        "a sample of N or of N/ply, or those in a file.",
    ),
    "adapter": (str, "FILE", "A file whose move(program, position, mark) calls the program."),
}


def with_conventions(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command these flags. Those that the user sets arrive in its `**conventions`."""

    @wraps(command)
    def run(**arguments: Any) -> None:
        unset = [name for name in _FLAGS if arguments[name] is None or arguments[name] is False]
        command(**{name: value for name, value in arguments.items() if name not in unset})

    parameters = [
        p for p in inspect.signature(command).parameters.values() if p.kind != p.VAR_KEYWORD
    ]
    for name, (kind, metavar, text) in _FLAGS.items():
        option = typer.Option(f"--{name.replace('_', '-')}", metavar=metavar, help=text)
        parameters.append(
            inspect.Parameter(
                name,
                inspect.Parameter.KEYWORD_ONLY,
                default=False if kind is bool else None,
                annotation=Annotated[kind if kind is bool else kind | None, option],
            )
        )
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def tell_readings(agents: Mapping[str, Any]) -> None:
    """Name each agent that the flags did not fit, and that was read in its own conventions."""
    from perfectplay.analysis.audits.notes import reading_note

    for name, agent in agents.items():
        if note := reading_note(agent):
            tell(printable(f"{name}: {note}"))
