"""Find the computer player in the text of a program, and write an adapter that calls it."""

import ast
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from perfectplay.agents.adapters.programs import words
from perfectplay.agents.adapters.programs.adapter import Program
from perfectplay.agents.adapters.programs.calls import outermost_functions, pieces_calling
from perfectplay.agents.adapters.programs.fitting import Fit, FitJob, Fitter
from perfectplay.agents.adapters.programs.kaggle import kaggle_adapter
from perfectplay.agents.adapters.programs.outline import Outline, is_question, outline_of
from perfectplay.agents.adapters.programs.refusals import (
    question,
    refusal,
    unfinished,
    which_player,
)
from perfectplay.agents.adapters.programs.routes import Walk
from perfectplay.agents.adapters.programs.structure import line_of
from perfectplay.agents.adapters.programs.syntax import Function, calls_in, last_name
from perfectplay.agents.adapters.programs.textbook import textbook_adapters, textbook_searches
from perfectplay.agents.adapters.programs.trials import seed_generators
from perfectplay.agents.adapters.programs.turns import UnreadableTurn
from perfectplay.agents.adapters.programs.values import Values


class Found(NamedTuple):
    name: str
    adapter: str
    seats: tuple[int, ...]
    notes: list[str]
    functions: frozenset[str] = frozenset()  # that its turn may run
    knows_seats: bool = True  # from the program's game
    idle_search: str = ""  # which it may call, and did not: it may be set to a lower level

    @property
    def has_levels(self) -> bool:
        return any("this audit is of" in note for note in self.notes)


def read(program: Program, job: FitJob, using: Path | None = None) -> Found:
    """Raises InputError with a question, or with the nearest adapter.

    With `using`, only a turn that runs some of that file's code counts.
    """
    path, outline = program.path, outline_of(program.path)
    seed_generators(0)
    values = Values(outline, program.load)
    if kaggle := kaggle_adapter(outline, values.program, job):
        return Found(*kaggle, job.seats or (0, 1), [])
    fitter = Fitter(values, job)
    walk = Walk(fitter)
    walk.explore()
    fits = _using(walk.fits, outline, using) or _using(
        _fits_of_functions(walk, job), outline, using
    )
    fits = fits or _constant_players(walk, job)
    if not fits:
        searches = {} if using else textbook_adapters(outline, values.program, job)
        if len(searches) > 1:
            raise which_player(path, searches, [*searches.values()])
        if searches:
            name, adapter = searches.popitem()
            notes = _other_players(name, [f.name for f in textbook_searches(outline)])
            return Found(name, adapter, job.seats or (0, 1), notes, knows_seats=False)
        raise refusal(fitter, walk, path)
    fit, notes = _choice(fitter, fits, path)
    run_in = cache(partial(fitter.functions_run, fit))
    fit = fit if job.seats else _without_weak_opponent(fit, run_in)
    if fit.rival:
        raise question(path, "can be read in two ways", [fit.text, fit.rival])
    if doubt := _doubt(walk, fit):
        raise unfinished(
            f"{path.name} may choose its move with more than {fit.piece.name}: {doubt}", fit.text
        )
    seats = tuple(sorted(fit.marks))
    run = frozenset(getattr(f, "name", "") for f in outline.everything_run_by(fit.piece.roots))
    knows_seats, idle = bool(fit.piece.order.seats), _idle_search(outline, fit, run_in)
    return Found(fit.piece.name, fit.text, seats, fit.notes + notes, run, knows_seats, idle)


def _using(fits: list[Fit], outline: Outline, file: Path | None) -> list[Fit]:
    if file is None:
        return fits
    own = set(ast.walk(outline.trees[file])) if file in outline.trees else set()
    fits = [fit for fit in fits if own & set(outline.everything_run_by(fit.piece.roots))]
    if any(map(is_question, outline.calls)):
        return fits
    # A script with no person that mixes in moves by chance explores, and does not play its best.
    return [
        fit
        for fit in fits
        if not any(last_name(c.func) in words.DRAWS for r in fit.piece.roots for c in calls_in(r))
    ]


def _fits_of_functions(walk: Walk, job: FitJob) -> list[Fit]:
    fits = []
    for function in outermost_functions(walk.outline):
        for piece in pieces_calling(walk, function, job):
            try:
                fit = walk.fitter.fit(piece)
            except UnreadableTurn as error:
                walk.fitter.misses.append((piece, f"it depends on {error}", ""))
                continue
            if fit and fit.is_sound:
                fits.append(fit)
                break
            walk.partial += [fit] if fit else []
    return fits


def _constant_players(walk: Walk, job: FitJob) -> list[Fit]:
    """A file's only function, if it is named as a player and always gives the same number."""
    name = "" if len(walk.outline.functions) != 1 else walk.outline.functions[0].name
    answer = "answer - 1" if job.one_based else "answer"
    return [
        fit._replace(draft=fit.draft._replace(answer=answer), rival="")
        for fit in walk.partial[:1]
        if words.says(name, words.MOVE) and fit.draft.answer in ("answer", "answer - 1")
        if len(set(fit.moves.values())) == 1
    ]


def _choice(fitter: Fitter, fits: list[Fit], path: Path) -> tuple[Fit, list[str]]:
    """One of several computer players, with the seats of all that play like it."""
    outline, groups = fitter.values.outline, list[list[Fit]]()
    for fit in sorted(fits, key=lambda fit: -fit.legal):
        alike = (g for g in groups if _play_alike(fitter, g[0], fit))
        if group := next(alike, None):
            group.append(fit)
        else:
            groups.append([fit])

    def strength(group: list[Fit]) -> int:
        searches = [
            f.name
            for f in outline.everything_run_by(group[0].piece.roots)
            if isinstance(f, Function) and "minimax" in f.name.lower()
        ]
        return words.strength(group[0].piece.name, *group[0].draft.start, *searches[:1])

    groups.sort(key=strength, reverse=True)
    if len(groups) > 1 and strength(groups[0]) == strength(groups[1]):
        raise which_player(path, [g[0].piece.name for g in groups], [g[0].text for g in groups])
    best = groups[0][0]
    notes = _other_players(best.piece.name, [group[0].piece.name for group in groups])
    if certain := [
        fit for fit in groups[0] if fit.piece.order.is_certain and fit.piece.order.seats == (0,)
    ]:
        return certain[0], notes
    best = max(groups[0], key=lambda fit: len(fit.marks))
    marks = {seat: pair for fit in groups[0] for seat, pair in fit.marks.items()}
    for seat in set(marks) - set(best.marks):
        if (
            any(
                m not in p.legal for p, m in fitter.replay(best._replace(marks=marks), seat).items()
            )
            and best.legal == 1
        ):
            del marks[seat]
    return best._replace(marks=marks | best.marks), notes


def _without_weak_opponent(fit: Fit, run_in: Callable[[int], set[str]]) -> Fit:
    """A turn may be that of one computer in one seat, and of its sparring partner in the other."""
    if len(fit.marks) == 1:
        return fit
    own = {seat: run_in(seat) - run_in(1 - seat) for seat in fit.marks}
    weak = [seat for seat in own if words.strength(*own[seat]) < 0]
    if len(weak) != 1 or not all(own.values()):
        return fit
    seat, name = 1 - weak[0], min(own[weak[0]], key=lambda name: (words.strength(name), name))
    note = f"It has other players too ({name}); this audit is of the one that plays against it."
    return fit._replace(marks={seat: fit.marks[seat]}, notes=[*fit.notes, note])


def _other_players(name: str, names: list[str]) -> list[str]:
    others = ", ".join(each for each in dict.fromkeys(names) if each != name)
    return [f"It has other players too ({others}); this audit is of {name}."] * bool(others)


def _play_alike(fitter: Fitter, fit: Fit, other: Fit) -> bool:
    seat = next(iter(other.marks))
    moves = fit.moves if seat in fit.marks else fitter.replay(fit._replace(marks=other.marks), seat)
    return all(other.moves.get(probe, move) == move for probe, move in moves.items())


def _doubt(walk: Walk, fit: Fit) -> str | None:
    """A sign that what fitted is only a part of the computer's turn, or not the computer's."""
    outline, roots = walk.outline, fit.piece.roots
    closure, calls = set(outline.everything_run_by(roots)), set(outline.calls_made_by(*roots))
    for others in filter(partial(_leads_to, outline, roots), walk.failed):
        for call in sorted(set(outline.calls_made_by(*others)) - calls, key=line_of):
            home = getattr(outline.function_of(call), "name", "")
            if last_name(call.func) in words.DRAWS and not words.says(
                home, words.RESET | words.TRAINING
            ):
                return f"line {call.lineno} draws a random number"
    for other in walk.partial:
        others = other.piece.roots
        is_beside = outline.function_of(others[-1]) is outline.function_of(roots[-1])
        overlaps = _leads_to(outline, roots, others) or _leads_to(outline, others, roots)
        if other.piece.places and other.legal and is_beside and not overlaps:
            return f"line {line_of(others[-1])} makes some moves too"
    searches = [
        function
        for function in outline.functions
        if words.says(function.name, words.SEARCH) and not outline.may_ask(function)
        if any(outline.function_of(call) is not function for call in outline.callers(function))
    ]
    return f"it never calls {searches[0].name}" if searches and not closure & {*searches} else None


def _idle_search(outline: Outline, fit: Fit, run_in: Callable[[int], set[str]]) -> str:
    """A search that the turn can call, if it called none in any trial. A cache hides the calls."""
    closure = outline.everything_run_by(fit.piece.roots)
    searches = [f for f in outline.functions if f in closure and outline.searches(f)]
    named = [f.name for f in searches if words.says(f.name, words.SEARCH)]
    if not named or any(f.decorator_list for f in searches):
        return ""
    run = {name.rpartition(".")[2] for seat in fit.marks for name in run_in(seat)}
    return named[0] if run.isdisjoint(f.name for f in searches) else ""


def _leads_to(outline: Outline, inner: list[ast.AST], outer: list[ast.AST]) -> bool:
    """Whether running one piece of code runs some of another."""
    wanted = {node for root in inner for node in ast.walk(root) if isinstance(node, ast.expr)}
    return any(n in wanted for each in outline.everything_run_by(outer) for n in ast.walk(each))
