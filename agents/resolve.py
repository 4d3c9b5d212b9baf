"""Turn whatever a user calls an agent into a policy."""

from __future__ import annotations

from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

from perfectplay.agents.adapters.conventions import Conventions, parse_conventions
from perfectplay.agents.built_in import make_built_in
from perfectplay.agents.line_up import settle_game
from perfectplay.agents.policy import Policy
from perfectplay.agents.simultaneous.resolve import to_strategy
from perfectplay.solver.games.base import SEATS, Game
from perfectplay.solver.games.lines import LineGame
from perfectplay.solver.games.names import GameLike
from perfectplay.solver.graphs.limits import is_listed, require_listed
from perfectplay.solver.sample import is_sampled
from perfectplay.solver.selection import Selection
from perfectplay.solver.simultaneous.names import AnyGame
from perfectplay.solver.simultaneous.world import World
from perfectplay.support.errors import InputError, checked_seed

if TYPE_CHECKING:
    from perfectplay.agents.adapters.functions.plans import Plan

# A policy, a built-in name, a path, "file.py:function", "module:function", a function, a table
# (a dict or a DataFrame), or one of OpenSpiel's policies, bots and learners.
Agent: TypeAlias = Any


def to_player(
    agent: Agent, game: AnyGame, seats: tuple[int, ...] | None, seed: int, /, **conventions: Any
) -> Any:
    """`resolve` for any game: in the duel and the maze, the agent becomes a strategy."""
    parse_conventions(conventions)  # so that a stray `seats` is refused like any other keyword
    if isinstance(game, World):
        return to_strategy(agent, game, seed, **conventions)
    return resolve(agent, game, seats=seats, seed=seed, **conventions)


def resolve(
    agent: Agent,
    game: GameLike = None,
    *,
    seats: tuple[int, ...] | None = (0, 1),
    seed: int = 0,
    as_written: bool = False,
    **conventions: Any,
) -> Policy:
    """The agent as a policy that can play whole games. A learner's name trains it.

    It must play in `seats`; None takes whichever it plays, for many programs know only one.
    """
    game, (agent,) = settle_game(game, [agent])
    wanted = parse_conventions(conventions).positions
    if isinstance(wanted, int | Selection) and not is_sampled(game, wanted):
        raise InputError(
            "Only an audit or a comparison can use a sample of positions; "
            "whole games need --positions all or reachable."
        )
    policy = to_policy(agent, game, seats=seats, seed=seed, as_written=as_written, **conventions)
    if policy.coverage == "some" and not policy.on_demand:
        from perfectplay.agents.adapters.recorded import findings_of

        why = "was asked about only a sample of positions"
        if findings_of(policy).cut_short:
            why = "ran out of its --timeout, or hung or crashed too often"
        raise InputError(f"The agent {policy.name} {why}, so it can be audited but cannot play.")
    if not set(seats or ()) <= set(policy.seats):
        raise InputError(f"The agent {policy.name} plays only as {SEATS[policy.seats[0]]}.")
    return policy if policy is agent else require_fit(policy)


def require_fit(policy: Policy) -> Policy:
    """Refuse an agent that was read in the wrong conventions. Only an audit would say so itself."""
    if misfit := getattr(policy, "misfit", None):
        raise InputError(f"The conventions in use do not fit {policy.name}: {misfit}.")
    return policy


def to_policy(
    agent: Agent,
    game: GameLike,
    *,
    seats: tuple[int, ...] | None,
    seed: int,
    plan: Plan | None = None,
    as_written: bool = False,
    **conventions: Any,
) -> Policy:
    """The agent as a policy to be judged. It may know only some positions, or one seat.

    With `as_written`, one that the conventions do not fit is read in its own.
    """
    how = parse_conventions(conventions)
    game, (agent,) = settle_game(game, [agent])
    checked_seed(seed)
    if isinstance(how.positions, str):
        require_listed(game, f"--positions {how.positions}")
    if isinstance(selection := how.positions, Selection):
        policy = _in_selection(agent, game, seats, seed, how, selection, as_written)
    else:
        policy = _made(agent, game, seats, seed, how, plan, as_written)
    if how.one_based and isinstance(game, LineGame) and not policy.one_based:
        policy = copy(policy) if policy is agent else policy
        policy.one_based = True
    return policy


def _made(
    agent: Agent,
    game: Game,
    seats: tuple[int, ...] | None,
    seed: int,
    how: Conventions,
    plan: Plan | None = None,
    as_written: bool = False,
) -> Policy:
    policy: Policy | None = (
        agent if isinstance(agent, Policy) else make_built_in(agent, game, seed, how.samples)
    )
    if policy is None and as_written:
        from perfectplay.agents.adapters.departures import record_as_written

        return record_as_written(agent, game, seats or (0, 1), seed, how)
    if policy is None:
        from perfectplay.agents.adapters.reading import record

        return record(agent, game, seats or (0, 1), seed, how, plan)
    check_seats(policy, seats or ())
    if policy.takes_batches:
        from perfectplay.agents.adapters.subclasses import record_subclass

        return record_subclass(policy, seats or policy.seats, seed, how, plan)
    if isinstance(how.positions, int) and plan is None and is_sampled(game, how.positions):
        return policy.with_sample(how.positions, seats or policy.seats)
    return policy


def _in_selection(
    agent: Agent,
    game: Game,
    seats: tuple[int, ...] | None,
    seed: int,
    how: Conventions,
    selection: Selection,
    as_written: bool,
) -> Policy:
    """In a listed game a function is asked by a plan, which any number of positions brings in."""
    from perfectplay.agents.chosen import only_in, plan_for

    asked_in = None if selection.kind == "self-play" else seats
    how = replace(how, positions=1 if is_listed(game) and not as_written else None)
    policy = _made(agent, game, asked_in, seed, how, plan_for(selection, seats, seed), as_written)
    if policy.chosen and policy is not agent:
        return policy
    return only_in(policy, selection, seats or policy.seats, seed)


def check_seats(policy: Policy, seats: tuple[int, ...]) -> None:
    """Refuse a recorded agent in a seat that it does not play, or for which it was not asked."""
    if unasked := set(seats) - set(policy.seats):
        raise InputError(
            f"The agent {policy.name} was not asked to play {SEATS[min(unasked)]}, or cannot; "
            "name its seat, or make it again for both."
        )
