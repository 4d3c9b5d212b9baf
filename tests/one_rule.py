"""One rule of play, which test programs of many kinds share."""

from functools import cache

from perfectplay.agents.adapters.programs.fitting import FitJob
from perfectplay.agents.adapters.programs.layouts import Shape
from perfectplay.agents.adapters.programs.probes import probes_of
from perfectplay.solver.games.names import parse_game

# It tells the marks apart, and no turn or mirror of the board leaves it the same.
RULE = """
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
def best(cells, own, other):
    free = [i for i in (5, 0, 7, 2, 3, 8, 1, 6, 4) if cells[i] != own and cells[i] != other]
    for mark in (own, other):
        for i in free:
            if any(i in line and all(cells[j] == mark for j in line if j != i) for line in LINES):
                return i
    return free[0]
"""


def by_rule(probe):
    exec(RULE, names := {})
    return names["best"](probe.position, probe.mark, "XO".replace(probe.mark, ""))


@cache
def job_of(name):
    game = parse_game(name)
    return FitJob(Shape(game.width, game.height, game.k, game.gravity), probes_of(game), 10)
