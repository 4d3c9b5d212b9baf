"""Shapley's value iteration: a state is worth the value of the matrix game of what comes next.

With one side's strategy fixed, the same iteration gives the other's best response. The values come
with a proof: if one more backup moves none by more than r, none is off by more than
r / (1 - discount).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from perfectplay.solver.simultaneous.matrix import Workspace, new_workspace, solve_matrix
from perfectplay.solver.simultaneous.world import Level, Stages, World
from perfectplay.support.arrays import Array, Floats
from perfectplay.support.jit import at, helper, kernel
from perfectplay.support.parallel import each
from perfectplay.support.progress import progress

MAX_ERROR = 1e-9  # as a share of the prize
MAX_SWEEPS = 10_000  # 0.99 to this power is far below any float's rounding
_NEGLIGIBLE = 1e-14  # a change that is not passed on
_ROUNDING = 1e-14  # more than the arithmetic of one backup can lose
_NOBODY = -1


class ConvergenceError(ArithmeticError):
    """The values could not be proved close enough to the truth."""


class Backup(NamedTuple):
    """What the kernels need to back up the layouts of one level."""

    stages: Stages
    work: Workspace
    discount: float
    values: Array  # [layout]: the level's own, as a view of the table of all states
    ahead: Array  # [layout]: the value of arriving there from this level
    seat: int  # the one whose strategy is fixed, or _NOBODY
    mix: Array  # [layout, option]: that strategy


def iterate(
    world: World, seat: int = _NOBODY, strategy: Callable[[Level], Floats] | None = None
) -> tuple[Floats, float]:
    """X's value in all states, and a bound on the error.

    With a `strategy`, which gives [layout, input] probabilities, that is how `seat` plays.
    """
    values = world.table(np.float64)
    values[1:, 0], values[0, 1:] = world.prize, -world.prize
    negligible = min(_NEGLIGIBLE, world.tolerance)

    def settle(level: Level) -> float:
        backup = _new_backup(world, values, level, seat, strategy(level) if strategy else None)
        queue, queued = np.arange(world.layouts), np.ones(world.layouts, np.bool_)
        return _settle(backup, queue, queued, negligible, MAX_SWEEPS)

    residuals: list[float] = []
    with progress("Best response" if strategy else f"Solving {world}", world.lives**2) as advance:
        for wave in world.waves():
            residuals += each(settle, wave)
            advance(len(wave))
    bound = (float(np.max(residuals)) + _ROUNDING * world.prize) / (1 - world.discount)
    if not bound <= MAX_ERROR * world.prize:
        raise ConvergenceError(
            f"The values of {world} did not converge: the error may be {bound:.1e}."
        )
    return values, bound


def stage_solutions(world: World, values: Floats, level: Level) -> tuple[Floats, Floats]:
    """Two [seat, layout, input] arrays: the most value that each input can cost, and an
    equilibrium mix, in which inputs that do the same have equal shares.
    """
    risks, mixes = np.zeros((2, *world.stages.option.shape))
    _solve_stages(_new_backup(world, values, level), world.frames.after.shape[1:], risks, mixes)
    return risks, mixes


def reply_gains(world: World, values: Floats, level: Level, seat: int, played: Floats) -> Floats:
    """[layout, the other seat's input]: what that gains, over `values`, when `seat` plays so."""
    gains = np.empty((world.layouts, len(world.inputs[1 - seat])))
    _reply_gains(_new_backup(world, values, level, seat, played), gains)
    return gains


def _new_backup(
    world: World, values: Floats, level: Level, seat: int = _NOBODY, played: Floats | None = None
) -> Backup:
    work, ahead = new_workspace(world.stages.option.shape[2]), values[world.arrivals(level)]
    mix = np.empty((0, 0)) if played is None else world.by_option(seat, played)
    return Backup(world.stages, work, world.discount, values[level], ahead, seat, mix)


@helper
def _solve_stage(backup: Backup, layout: int) -> tuple[float, float]:
    """Bounds on the value of a layout's stage game, whose payoffs and mixes stay in `work`."""
    stages, work, discount, ahead = backup.stages, backup.work, backup.discount, backup.ahead
    rows, columns = stages.shape[at(layout), 0], stages.shape[at(layout), 1]
    cell = stages.first[at(layout)]
    for row in range(rows):
        for column in range(columns):
            work.payoffs[at(row), at(column)] = discount * ahead[stages.after[at(cell)]]
            cell += 1
    return solve_matrix(work, rows, columns)


@helper
def _reply_gain(backup: Backup, layout: int, reply: int, baseline: float) -> float:
    """What the free seat gains over `baseline`, a value for X, with the option `reply`."""
    stages, seat = backup.stages, backup.seat
    columns = stages.shape[at(layout), 1]
    stride, cell = (1, reply * columns) if seat else (columns, reply)
    cell += stages.first[at(layout)]
    total = 0.0
    for option in range(stages.shape[at(layout), at(seat)]):
        worth = backup.discount * backup.ahead[stages.after[at(cell + option * stride)]]
        total += backup.mix[at(layout), at(option)] * (worth - baseline)
    return total if seat else -total


@helper
def _back_up(backup: Backup, layout: int) -> tuple[float, float]:
    """Bounds on a layout's next value."""
    if backup.seat == _NOBODY:
        return _solve_stage(backup, layout)
    best = -np.inf
    for reply in range(backup.stages.shape[at(layout), at(1 - backup.seat)]):
        best = max(best, _reply_gain(backup, layout, reply, 0.0))
    return (best, best) if backup.seat else (-best, -best)


@kernel
def _settle(backup: Backup, queue: Array, queued: Array, negligible: float, sweeps: int) -> float:
    """Back up layouts until none changes. Returns the most that a further backup could change."""
    stages, values, ahead = backup.stages, backup.values, backup.ahead
    layouts = len(values)
    head, waiting = 0, layouts
    for _ in range(sweeps * layouts):
        if not waiting:
            break
        layout = queue[at(head)]
        head, waiting, queued[at(layout)] = (head + 1) % layouts, waiting - 1, False
        low, high = _back_up(backup, layout)
        known = values[at(layout)]
        if low - negligible <= known <= high + negligible:
            continue
        values[at(layout)] = (low + high) / 2
        if stages.inside[at(layout)]:
            ahead[at(layout)] = values[at(layout)]
            for link in range(stages.first_source[at(layout)], stages.first_source[at(layout + 1)]):
                source = stages.sources[at(link)]
                if not queued[source]:
                    queue[at((head + waiting) % layouts)], queued[source] = source, True
                    waiting += 1
    residual = 0.0
    for layout in range(layouts):
        low, high = _back_up(backup, layout)
        change = max(high - values[layout], values[layout] - low)
        residual = np.inf if np.isnan(change) else max(residual, change)
    return residual


@kernel
def _solve_stages(backup: Backup, inputs: tuple[int, int], risks: Array, mixes: Array) -> None:
    stages, work, values = backup.stages, backup.work, backup.values
    for layout in range(len(values)):
        _solve_stage(backup, layout)
        for seat in range(2):
            copies = work.labels[seat]
            for option in range(len(copies)):
                copies[option] = 0
            for each_input in range(inputs[seat]):
                copies[stages.option[seat, layout, each_input]] += 1
            for each_input in range(inputs[seat]):
                option, risk = stages.option[seat, layout, each_input], 0.0
                for reply in range(stages.shape[layout, 1 - seat]):
                    if seat:
                        risk = max(risk, work.payoffs[at(reply), option] - values[layout])
                    else:
                        risk = max(risk, values[layout] - work.payoffs[option, at(reply)])
                risks[seat, layout, each_input] = risk
                mixes[seat, layout, each_input] = work.mixes[seat, option] / copies[option]


@kernel
def _reply_gains(backup: Backup, gains: Array) -> None:
    stages, seat, by_option = backup.stages, backup.seat, backup.work.trial[0]
    for layout in range(len(gains)):
        for reply in range(stages.shape[layout, 1 - seat]):
            by_option[reply] = _reply_gain(backup, layout, reply, backup.values[layout])
        for each_input in range(gains.shape[1]):
            gains[layout, each_input] = by_option[stages.option[1 - seat, layout, each_input]]
