"""Searches in the form of Russell and Norvig's book: functions of a `game` and a `state`.

Such a state may be anything, so the adapter makes it with the game's own `result`.
"""

from itertools import product, takewhile
from types import ModuleType

from perfectplay.agents.adapters.programs import words
from perfectplay.agents.adapters.programs.fitting import FitJob
from perfectplay.agents.adapters.programs.outline import Outline
from perfectplay.agents.adapters.programs.syntax import Function, parameters_of
from perfectplay.agents.adapters.programs.trials import results_of

_ADAPTER = """def move(program, position, mark):
    game = program.{game}()
    state = game.{start}
    actions = sorted(game.actions(state))  # one for each cell
    taken = [[i for i, c in enumerate(position) if c == side] for side in "XO"]
    for ply in range(len(position) - position.count(".")):
        state = game.result(state, actions[taken[ply % 2][ply // 2]])
    assert len(game.actions(state)) == position.count(".")
    return actions.index(program.{search}({arguments}))
"""
_TRIAL = """
answer = move
def move(*arguments): return answer(*arguments), ()
"""


def textbook_adapters(outline: Outline, program: ModuleType, job: FitJob) -> dict[str, str]:
    """By its name, an adapter for each search that plays legally, and unlike those before it."""
    found: dict[tuple[int, ...], tuple[str, str]] = {}
    games = [k for k in outline.classes if outline.method(k, "actions") and not job.shape.gravity]
    probes = [probe for seat in job.seats or (0, 1) for probe in job.probes[seat]]
    for search, game in product(textbook_searches(outline), games):
        start = "initial_state()" if outline.method(game, "initial_state") else "initial"
        arguments = ", ".join(_required(search))
        text = _ADAPTER.format(game=game.name, start=start, search=search.name, arguments=arguments)
        results = results_of(text + _TRIAL, program, probes, job.seconds)
        moves = tuple(r.answer for r in takewhile(lambda r: r.answer in r.probe.legal, results))
        if len(moves) == len(probes):
            found.setdefault(moves, (search.name, text))
    return dict(found.values())


def textbook_searches(outline: Outline) -> list[Function]:
    """Those that the program uses, or if it uses none, all. A weak one counts only if all are."""
    plain = (f for f in outline.functions if outline.parents[f] is outline.tree)
    found = [f for f in plain if sorted(_required(f)) == ["game", "state"]]
    found = [f for f in found if not outline.may_ask(f)]
    found = [f for f in found if f in outline.in_use()] or found
    return [f for f in found if words.strength(f.name) >= 0] or found


def _required(function: Function) -> list[str]:
    return [name for name, default in parameters_of(function).items() if default is None]
