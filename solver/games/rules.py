"""Rules as Python functions: the textbook's six, or the methods of an AIMA `Game`."""

import io
from collections.abc import Callable, Hashable, Iterable
from contextlib import redirect_stdout
from copy import deepcopy
from operator import attrgetter
from typing import Any, NamedTuple

from perfectplay.support.errors import InputError

SIX = ("initial_state", "player", "actions", "result", "terminal", "utility")
_OPTIONAL = ("show", "canonical", "features")


class Rules(NamedTuple):
    initial_state: Callable[[], Any]
    player: Callable[[Any], object]  # any two labels; whoever moves first is X
    actions: Callable[[Any], Iterable[Any]]
    result: Callable[[Any, Any], Any]
    terminal: Callable[[Any], object]
    utility: Callable[[Any], Any]  # for the first player; its sign counts
    show: Callable[[Any], object] | None = None  # returns the picture, or prints it
    canonical: Callable[[Any], Any] | None = None
    features: Callable[[Any], Any] | None = None
    # For states that Python cannot look into:
    key: Callable[[Any], Hashable] | None = None
    copy: Callable[[Any], Any] = deepcopy
    columns: int = 0  # actions are numbered from 0 up to this
    action_name: Callable[[Any, Any], str] | None = None  # of such a number, in a state

    def picture(self, state: object) -> str | None:
        if self.show is None:
            return None
        with redirect_stdout(io.StringIO()) as printed:
            returned = self.show(self.copy(state))
        if isinstance(returned, list | tuple):
            return "\n".join(map(str, returned))
        return printed.getvalue() if returned is None else str(returned)


def has_rules(holder: object) -> bool:
    return all(callable(getattr(holder, name, None)) for name in ("actions", "result", "utility"))


def rules_of(holder: Any, name: str) -> Rules:
    """The rules that a module or an object holds."""
    if hasattr(holder, "chances"):
        raise InputError(f"{name} has chance in it, and only games without chance are solved.")
    optional = {p: getattr(holder, p) for p in _OPTIONAL if callable(getattr(holder, p, None))}
    if has_rules(holder) and hasattr(holder, "initial") and not hasattr(holder, "initial_state"):
        return _from_aima(holder, name)._replace(**optional)
    if missing := [part for part in SIX if not callable(getattr(holder, part, None))]:
        raise InputError(
            f"{name} has no function {', '.join(missing)}; a game's rules are {', '.join(SIX)}."
        )
    return Rules(**{part: getattr(holder, part) for part in SIX}, **optional)


def _from_aima(game: Any, name: str) -> Rules:
    """The third edition's code has `terminal_test` and `to_move`; the fourth's `is_terminal`."""
    player = getattr(game, "to_move", attrgetter("to_move"))
    terminal = getattr(game, "terminal_test", None) or getattr(game, "is_terminal", None)
    if terminal is None:
        raise InputError(f"{name} has no method terminal_test or is_terminal.")
    return Rules(
        initial_state=lambda: game.initial,
        player=player,
        actions=game.actions,
        result=game.result,
        terminal=terminal,
        utility=lambda state: game.utility(state, player(game.initial)),
        show=getattr(game, "display", None),
    )
