"""OpenSpiel's games, as rules."""

import os
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Any

from perfectplay.solver.games.rules import Rules
from perfectplay.support.errors import InputError, import_extra, unknown

_HISTORY_COUNTS = ("go", "cursor_go")  # by the rule of superko


def is_openspiel_game(game: object) -> bool:
    kinds = ((kind.__module__, kind.__name__) for kind in type(game).__mro__)
    return ("pyspiel", "Game") in kinds


def name_of(game: Any) -> str:
    return f"openspiel:{str(game).removesuffix('()')}"


def named(name: str) -> Any:
    """The `pyspiel.Game` with this name and these parameters."""
    pyspiel, name = import_extra("pyspiel", "openspiel"), "".join(name.split())
    if not name:
        return None
    if (short := name.partition("(")[0]) not in pyspiel.registered_names():
        raise unknown("OpenSpiel game", short, pyspiel.registered_names())
    try:
        with _without_its_own_report():
            return pyspiel.load_game(name.replace("=true", "=True").replace("=false", "=False"))
    except (pyspiel.SpielError, ValueError, IndexError) as error:
        cause = " ".join(str(error).split()).rstrip(".")[:300]
        raise InputError(f"OpenSpiel cannot load {name}: {cause}.") from None


def rules_of_openspiel(game: Any) -> Rules:
    about, start = game.get_type(), game.new_initial_state()
    obstacles = {
        "does not have two players": game.num_players() != 2,
        "has chance in it": about.chance_mode.name != "DETERMINISTIC",
        "has simultaneous moves": about.dynamics.name != "SEQUENTIAL",
        "has hidden information": about.information.name != "PERFECT_INFORMATION",
        "is not zero-sum": about.utility.name not in ("ZERO_SUM", "CONSTANT_SUM"),
    }
    if found := [obstacle for obstacle, applies in obstacles.items() if applies]:
        raise InputError(f"{name_of(game)} cannot be solved here: it {' and '.join(found)}.")
    kind: Any = type(start)
    first = start.current_player()
    text_of = kind.history_str if about.short_name in _HISTORY_COUNTS else kind.__str__
    mover_of, legal_in = kind.current_player, kind.legal_actions
    moves: dict[Hashable, list[int]] = {}

    def key(state: Any) -> Hashable:
        """A state's text need not say who is to move, or who has won."""
        if not (legal := legal_in(state)):
            return text_of(state), *state.returns()
        found = text_of(state), mover_of(state)
        if moves.setdefault(found, legal) != legal:
            raise InputError(
                f"In {name_of(game)} the legal moves depend on earlier ones that a state's "
                f"text leaves out, as after {state.history()}, so states cannot be told apart."
            )
        return found

    def tensor(state: Any) -> Any:
        return state.observation_tensor(max(state.current_player(), 0))

    return Rules(
        initial_state=game.new_initial_state,
        player=kind.current_player,
        actions=kind.legal_actions,
        result=kind.child,
        terminal=kind.is_terminal,
        utility=lambda state: state.player_return(first) - state.player_return(1 - first),
        show=str,
        features=tensor if about.provides_observation_tensor else None,
        key=key,
        copy=kind.clone,
        columns=game.num_distinct_actions(),
        action_name=kind.action_to_string,
    )


@contextmanager
def _without_its_own_report() -> Iterator[None]:
    """OpenSpiel writes each error to standard error before it raises it."""
    kept, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
        os.close(nowhere)
