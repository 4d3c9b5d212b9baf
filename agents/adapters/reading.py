"""Tell what kind of agent a user has brought, and record its play."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from perfectplay.agents.adapters import openspiel
from perfectplay.agents.adapters.conventions import Conventions
from perfectplay.agents.adapters.functions.fit import Misfit
from perfectplay.agents.adapters.functions.loading import Command, Given, NamedFunction, Source
from perfectplay.agents.adapters.functions.networks import as_it_is_now, for_module, is_module
from perfectplay.agents.adapters.functions.plans import Plan
from perfectplay.agents.adapters.functions.recording import record_function
from perfectplay.agents.adapters.recorded import Recorded
from perfectplay.agents.adapters.sheets import is_frame
from perfectplay.agents.registry import BUILT_IN
from perfectplay.solver.games.base import Game
from perfectplay.solver.games.lines import LineGame
from perfectplay.support.errors import InputError, quoted, unknown

_COMMAND = "run:"
_PROGRAMS = (".py", ".ipynb")


def record(
    agent: Any,
    game: Game,
    seats: tuple[int, ...],
    seed: int,
    how: Conventions,
    plan: Plan | None = None,
) -> Recorded:
    """A whole program or a table may be recorded for fewer seats: those that it plays."""
    if isinstance(agent, Mapping | np.ndarray) or is_frame(agent):
        return _read_table(agent, "the table", game, seats, how)
    text = os.fspath(agent) if isinstance(agent, str | os.PathLike) else ""
    if os.path.isfile(text) and not text.lower().endswith(_PROGRAMS):  # noqa: PTH113 (never raises)
        return _read_table(text, text, game, seats, how)
    check_for_function(how, game)
    if callable(agent) or openspiel.is_openspiel(agent):
        first = agent[0] if isinstance(agent, list | tuple) else agent
        name = str(getattr(first, "__name__", type(first).__name__))
        if is_module(agent):
            agent, how = as_it_is_now(agent), for_module(how)
        return record_function(Given(name, agent), name, game, seats, how, seed, plan)
    if text.startswith(_COMMAND):
        if how.form != "string" or how.batch:
            raise InputError(
                "A command reads one line of text; leave out --style, --board and --batch."
            )
        name = text.removeprefix(_COMMAND).strip()
        return record_function(Command(name), name, game, seats, how, seed, plan)
    source = _source(text) if isinstance(agent, str | os.PathLike) else agent
    if not isinstance(source, Source):
        raise InputError(f"An agent is a name, a path, a function or a table, not {quoted(agent)}.")
    return _record_source(source, game, seats, seed, how, plan)


def game_of(agent: Any) -> str | None:
    """The game that an OpenSpiel object or a whole program was made for, if that shows."""
    if openspiel.is_openspiel(agent):
        game = openspiel.game_of(agent)
        return None if game is None else openspiel.name_here(game)
    text = os.fspath(agent) if isinstance(agent, str | os.PathLike) else ""
    if text.lower().endswith(_PROGRAMS) and os.path.isfile(text):  # noqa: PTH113
        from perfectplay.agents.adapters.programs import adapting

        return adapting.game_of(text)
    return None


def split_source(text: str) -> Source | None:
    """`file.py:function` or `module:function`, if it is one. The name may be `object.method`."""
    home, colon, name = text.rpartition(":")
    named = colon and all(part.isidentifier() for part in name.split("."))
    return Source(home, name) if named and not text.lower().endswith(_PROGRAMS) else None


def _read_table(
    source: Any, label: str, game: Game, seats: tuple[int, ...], how: Conventions
) -> Recorded:
    from perfectplay.agents.adapters.tables.matching import read_table

    if how.has_values and how.returns != "value":
        raise InputError(f"--returns {how.returns} is for a function; a table holds one of them.")
    return read_table(source, label, game, seats, how)


def _record_source(
    source: Source,
    game: Game,
    seats: tuple[int, ...],
    seed: int,
    how: Conventions,
    plan: Plan | None,
) -> Recorded:
    if source.is_file and not os.path.isfile(source.home):  # noqa: PTH113
        raise InputError(f"There is no file {source.home}.")
    if how.adapter and not source.is_file:
        raise InputError(f"An --adapter is for a file, and {source.home} is a module.")
    if how.adapter or not (source.name or how.style == "kaggle"):
        from perfectplay.agents.adapters.programs.adapting import adapt

        made = adapt(source, game, how, seats=seats if len(seats) == 1 else None)
        found = record_function(made.loader, made.name, game, made.seats, made.how, seed, plan)
        found.findings.adapter = made.adapter
        return found
    try:
        name = source.name or Path(source.home).stem
        return record_function(NamedFunction(source), name, game, seats, how, seed, plan)
    except Misfit as misfit:
        if not source.is_file or not isinstance(game, LineGame):
            raise
        advice = f", or give just {source.home}, and the call is worked out from the file."
        raise Misfit(str(misfit).removesuffix(".") + advice) from None


def check_for_function(how: Conventions, game: Game) -> None:
    if how.viewpoint and not how.has_values:
        raise InputError(
            "--viewpoint is for a table or for a function's values, as with --returns value."
        )
    how = replace(how, board=None) if how.board == "planes" else how
    about_grids = replace(how, style=None if how.style == "openspiel" else how.style, returns=None)
    if not isinstance(game, LineGame) and about_grids.keywords():
        raise InputError(
            f"{about_grids.flags()} is for games of lines; in {game} a function gets a state, and "
            "returns one of its actions."
        )


def _source(text: str) -> Source:
    if source := split_source(text):
        return source
    if text.lower().endswith(_PROGRAMS):
        return Source(text, "")
    home, colon, name = text.rpartition(":")
    if colon and home.lower().endswith(_PROGRAMS):
        raise InputError(
            f"After {home}: comes a name, such as move, ai.move or AI.move, and not {quoted(name)}."
        )
    if "." in text or os.sep in text:
        raise InputError(f"There is no file {text}.")
    raise unknown("agent", text, BUILT_IN)
