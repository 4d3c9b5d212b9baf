"""Results for the duel and the maze, as they look in a terminal."""

import shutil
from collections.abc import Mapping
from dataclasses import astuple
from typing import Any

from perfectplay.agents.simultaneous.scripted import PerfectStrategy
from perfectplay.analysis.simultaneous.audit import StochasticAudit
from perfectplay.analysis.simultaneous.fairness import Fairness
from perfectplay.analysis.simultaneous.ways import Way, likeliest_way
from perfectplay.cli.output import print_table
from perfectplay.cli.simultaneous.ring import draw_duel
from perfectplay.solver.simultaneous.maze import Maze
from perfectplay.solver.simultaneous.names import parse_world
from perfectplay.solver.simultaneous.solution import StochasticSolution
from perfectplay.support.errors import printable
from perfectplay.views.seat_table import seat_table
from perfectplay.views.wording import percent


def print_solution(solution: StochasticSolution, result: dict[str, Any]) -> None:
    game = solution.game
    value = f"{result['value']:.6g}, with an error below {result['error_bound']:.0e}"
    if isinstance(game, Maze):
        position = result.get("position", game.position(game.start))
        _print_way(game, likeliest_way(PerfectStrategy(game), position))
        print(printable(f"{game}: {game.positions:,} positions."))
        print(f"From {position} the goal is {result['distance']:,} steps away. Value {value}.")
    elif "position" in result:
        print(*draw_duel(game, game.find(result["position"])), sep="\n")
        print(f"\nValue for X: {value}.")
    else:
        print(f"{game}: {game.positions:,} positions, from {game.layouts:,} layouts.")
        print(f"Value for X: {value}.")
        critical, mixed = (percent(result[n] / result["decisions"]) for n in ("critical", "mixed"))
        print(f"A fighter can go wrong in {critical} of positions, and has to mix in {mixed}.")
    for name, seat in result.get("seats", {}).items():
        safe = seat["optimal_moves"]
        if not safe:
            print(f"{name} has to mix: {_mix(seat['strategy'], 15)}.")
        else:
            inputs = "any input" if len(safe) == len(game.inputs[0]) else ", ".join(safe)
            print(f"{name} keeps the value with {inputs}.")


def print_audit(audit: StochasticAudit) -> None:
    print(printable(f"{audit.agent} in {audit.game}: {_verdict(audit)}"))
    if audit.way and isinstance(audit.game, Maze):
        ending = "never gets there" if audit.way.steps is None else f"takes {audit.way.steps:,}"
        print(f"The shortest way takes {audit.way.shortest:,} steps; its likeliest way {ending}.\n")
        _print_way(audit.game, audit.way)
    else:
        print(
            f"Exploitability {audit.exploitability:.6g}; optimality "
            f"{percent(audit.critical_optimality)} over the {audit.figures.critical:,} critical "
            "positions (exact).\n"
        )
    shown = ["exploitability", "critical_optimality", "critical", "positions", "optimality"]
    shown += ["mean_regret", "faulty", *["missing"] * bool(audit.missing), "optimal", "sound"]
    shown += ["unbeatable"] * (not audit.way)
    seats = {name: vars(seat) for name, seat in audit.seats.items()}
    print(*seat_table(seats, shown, critical_optimality="Optimality where critical"), sep="\n")
    if mistakes := audit.mistakes(3):
        print("\nCostliest mistakes:")
    for each in mistakes:
        reach = "" if each.reachable else ", out of reach"
        print(f"\n  {each.position} as {each.seat}: regret {each.regret:.6g}{reach}")
        print(f"    it plays: {_mix(each.played)}\n    perfect:  {_mix(each.perfect)}")


def print_fairness(result: Fairness) -> None:
    if result.fair:
        print(
            f"{result.game} is fair: all {result.positions:,} positions match their mirror images."
        )
        return
    print(
        f"{result.game} is not fair: {result.unequal_positions:,} of {result.positions:,} "
        f"positions differ in value from their mirror images.\n{result.unequal_at_full_lives:,} of "
        f"them are at full lives. The start is worth {result.value:.6g}."
    )
    if case := result.smallest_frame:
        print(f"\nOf {result.unequal_frames:,} frames unlike their mirror images, the first:\n")
        rows = [astuple(frame) for frame in dict.fromkeys((case.frame, case.mirror))]
        print_table(["From", "X gives", "O gives", "Leads to"], rows, left=4)
        if len(rows) == 1:
            print("\nThis frame is its own mirror image, but its outcome is not.")
    if state := result.smallest_position:
        duel = parse_world(result.game)
        print(f"\nThe smallest position where it matters favours {state.favours}:")
        sides = ("X", state.position, state.x_value), ("O", state.mirror, state.o_value)
        for side, position, value in sides:
            print(f"\n{position} is worth {value:.6f} to {side}.")
            print(*draw_duel(duel, duel.find(position)), sep="\n")


def _verdict(audit: StochasticAudit) -> str:
    if audit.optimal:
        return "Optimal: it never gives up value, in any position."
    if audit.way:
        claim = "Always takes a shortest way" if audit.sound else "Can miss the shortest way"
    else:
        claim = "Sound" if audit.sound else "Can be exploited"
    return f"{claim}; it goes wrong in {audit.faulty:,} position{'s' * (audit.faulty != 1)}."


def _mix(chances: Mapping[str, float], most: int = 5) -> str:
    likeliest = sorted(chances, key=lambda name: -round(chances[name], 9))
    listed = ", ".join(f"{name} {percent(chances[name], 0)}" for name in likeliest[:most])
    return listed + (f" and {len(chances) - most} more" if len(chances) > most else "")


def _print_way(maze: Maze, way: Way) -> None:
    if len(maze.rows[0]) <= shutil.get_terminal_size().columns and len(maze.rows) <= 100:
        grid = [list(row.replace(".", " ")) for row in maze.rows]
        for row, column in way.cells:
            grid[row][column] = grid[row][column].replace(" ", "o")
        print(*map("".join, grid), "", sep="\n")
