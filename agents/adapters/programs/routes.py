"""Follow play from the top of a program down to the statements that are the computer's turn."""

import ast
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress

from perfectplay.agents.adapters.programs import words
from perfectplay.agents.adapters.programs.fitting import Fit, Fitter, Piece
from perfectplay.agents.adapters.programs.outline import ATTRIBUTE
from perfectplay.agents.adapters.programs.preparation import Preparation
from perfectplay.agents.adapters.programs.returning import returning
from perfectplay.agents.adapters.programs.settings import ProgramSettings
from perfectplay.agents.adapters.programs.sides import Order, order_of
from perfectplay.agents.adapters.programs.syntax import (
    Definition,
    Function,
    blocks_of,
    calls_in,
    is_main_guard,
    last_name,
    parameters_of,
    walk,
)
from perfectplay.agents.adapters.programs.turns import (
    ComputerTurn,
    Guard,
    Step,
    UnreadableTurn,
    before,
    cut_turn,
)

Route = tuple[Step, ...]
_ROUTES = 3  # into one function: they may differ in who has moved before
_ENTRIES = ("__init__", "build", "main", "run", "start", "play")


class Walk:
    """Tries the outermost statements first, and looks inside only those that do not fit."""

    def __init__(self, fitter: Fitter) -> None:
        self.fitter, self.values, self.outline = fitter, fitter.values, fitter.values.outline
        self.fits: list[Fit] = []
        self.partial: list[Fit] = []  # they make a move only sometimes
        self.failed: list[list[ast.AST]] = []  # they need no person, and yet made no move
        self.routes: dict[Function | None, Route] = {None: ()}
        self._waiting: deque[Route] = deque()
        self._entered: dict[Function, list[ast.AST]] = defaultdict(list)

    def explore(self) -> None:
        """Start at the top of the file, and then at the functions that only a library calls."""
        outline = self.outline
        self._block(outline.tree.body, ())
        self._drain()
        for function in outline.functions:
            is_handler = bool(function.decorator_list) or words.says(function.name, words.HANDLER)
            is_entry = is_handler or outline.may_ask(function) or function.name in _ENTRIES
            is_unused = not outline.callers(function) and function not in self.routes
            is_here = outline.module_of(function) == outline.path.stem
            if is_entry and is_unused and is_here and not self.fits:
                end = outline.tree.body[-1]
                self._waiting.append((Step(end, function, parameters_of(function), is_handler),))
                self._drain()

    def _drain(self) -> None:
        outline = self.outline
        while self._waiting:
            route = self._waiting.popleft()
            function, calls = route[-1].function, self._entered[route[-1].function]
            is_covered = any(
                function in outline.everything_run_by(f.piece.roots) for f in self.fits
            )
            trains = words.says(function.name, words.TRAINING) and not outline.may_ask(function)
            if trains or outline.trains(function) or outline.searches(function):
                continue
            if (
                self._fits_as_callback(route)
                or is_covered
                or route[-1].node in calls
                or len(calls) >= _ROUTES
            ):
                continue
            calls.append(route[-1].node)
            self.routes.setdefault(function, route)
            self._block(function.body, route)

    def _fits_as_callback(self, route: Route) -> bool:
        """Try the function in `window.after(500, computer_move)` as if it were called there."""
        outline, (node, function, arguments, is_callback) = self.outline, route[-1]
        parent = outline.parents[node]
        if not is_callback or None in arguments.values() or not isinstance(node, ast.expr):
            return False
        if not outline.places(function) or outline.may_ask(function) or self._is_no_turn(function):
            return False
        is_timed = isinstance(parent, ast.Call) and last_name(parent.func) == "after"
        later = parent.args[2:] if isinstance(parent, ast.Call) and is_timed else []
        is_for_a_cell = any(isinstance(v.home, ast.Lambda) for v in outline.reads(node))
        if is_for_a_cell or (isinstance(node, ast.Call) and len(outline.callers(function)) > 8):
            return False
        call = ast.Expr(node if isinstance(node, ast.Call) else ast.Call(node, later, []))
        ast.copy_location(call, node)
        guards = [g for g in before(outline, function.body[-1]) if isinstance(g, Guard)]
        turn = ComputerTurn([call], outline.statement_of(node), route[:-1], guards)
        fit = self._fitted(turn)
        self.fits += [fit] if fit and fit.is_sound else []
        return bool(fit and fit.is_sound)

    def _is_no_turn(self, function: Function) -> bool:
        """Whether its name says that it starts a game, or only looks at the board."""
        is_other = words.says(function.name, words.RESET | words.CHECK)
        return is_other and not words.says(
            function.name, words.COMPUTER | words.MOVE | {"block", "turn"}
        )

    def _may_move(self, statement: ast.stmt) -> bool:
        outline = self.outline
        called = (f for call in calls_in(statement) for f in outline.callees(call))
        movers = [f for f in called if outline.places(f) and not self._is_no_turn(f)]
        return bool(movers or outline.marks_placed(statement))

    def _block(self, block: list[ast.stmt], route: Route) -> None:
        done: set[ast.stmt] = set()
        for stretch in self._stretches(block, route):
            done.update(self._best_run(stretch, route))
        for statement in block:
            if statement not in done and not isinstance(statement, Definition):
                inner = blocks_of(statement)
                for each in inner:
                    self._block(each, route)
                heads = [
                    node for node in ast.iter_child_nodes(statement) if isinstance(node, ast.expr)
                ]
                for head in heads:
                    self._waiting += [(*route, step) for step in self._steps(head)]

    def _steps(self, node: ast.expr) -> Iterator[Step]:
        outline, direct = self.outline, set(calls_in(node))
        for each in ast.walk(node):
            parent = (
                outline.parents[each]
                if isinstance(each, ast.Call | ast.Name | ast.Attribute)
                else None
            )
            if isinstance(each, ast.Call):
                for function in outline.callees(each):
                    yield Step(
                        each, function, outline.arguments(each, function), each not in direct
                    )
            elif (
                isinstance(parent, ast.Call | ast.keyword)
                and getattr(parent, "func", None) is not each
            ):
                for function in (
                    outline.functions_named(each) if not outline.class_named(each) else ()
                ):
                    later = (
                        parent.args[2:]
                        if isinstance(parent, ast.Call) and last_name(parent.func) == "after"
                        else []
                    )
                    assert isinstance(each, ast.expr)
                    yield Step(
                        each, function, outline.arguments(ast.Call(each, later, []), function), True
                    )

    def _stretches(self, block: list[ast.stmt], route: Route) -> Iterator[list[ast.stmt]]:
        """The parts of a block between a person's moves."""
        stretch: list[ast.stmt] = []
        for statement in block:
            is_loaded = block is self.outline.tree.body and not isinstance(statement, ast.Expr)
            if (
                is_loaded
                or self.outline.asks(statement)
                or self.is_persons(statement, route)
                or self._is_game(statement)
            ):
                yield stretch
                stretch = []
            elif not isinstance(statement, Definition):
                stretch.append(statement)
        yield stretch

    def _is_game(self, statement: ast.stmt) -> bool:
        """Whether it plays or trains in whole games."""
        called = (f for call in calls_in(statement) for f in self.outline.callees(call))
        trains = any(map(self.outline.trains, called))
        return is_main_guard(statement) or trains or self.outline.holds_game(statement)

    def cut(self, run: list[ast.stmt], route: Route) -> ComputerTurn:
        guesses = self._settings(run)
        return cut_turn(self.outline, run, route, lambda v: any(s.code_for(v) for s in guesses))

    def _settings(self, run: list[ast.stmt]) -> list[ProgramSettings]:
        shape, order = self.fitter.job.shape, Order((), False, {})
        return [
            ProgramSettings(self.values, [*run], shape, p, order) for p in self.fitter.pairs[:2]
        ]

    def is_persons(self, statement: ast.stmt, route: Route) -> bool:
        """Whether it makes a move that comes from a person."""
        outline = self.outline
        if isinstance(statement, Definition) or not self._may_move(statement):
            return False
        if outline.asks(statement) or self._is_chosen_by_person(statement):
            return True
        try:
            turn = self.cut([statement], route)
            settings = self._settings(turn.statements)[0]
            Preparation(settings, route, statement).copy(turn.statements)
        except UnreadableTurn as error:
            return not words.says(str(error), words.NO_MOVE)
        return False

    def _is_chosen_by_person(self, statement: ast.stmt) -> bool:
        """Such as the assignment in `if answer == 1: board[0] = "X"`, or `if event.x < 100`."""
        outline = self.outline
        guard = next(before(outline, statement), None)
        if isinstance(guard, Guard) and "button" in (
            last_name(c.func) for c in calls_in(guard.test)
        ):
            return guard.holds  # as in Streamlit
        parts = [
            n.slice
            for n in walk(statement)
            if isinstance(n, ast.Subscript) and isinstance(n.ctx, ast.Store)
        ]
        parts += call.args if isinstance(call := getattr(statement, "value", 0), ast.Call) else []
        if not any(isinstance(n, ast.Constant) and type(n.value) is int for n in parts):
            return False
        guards = [each for each in before(outline, statement) if isinstance(each, Guard)]
        tested = outline.reads(*(guard.test for guard in guards[:2]))
        given = outline.reads(
            *(w.value for v in tested if v.home != ATTRIBUTE for w in outline.writes[v] if w.value)
        )
        is_click = any(v.home == ATTRIBUTE and v.name in ("x", "y", "pos") for v in tested | given)
        is_direct = not any(map(outline.searches, outline.reached(statement))) or is_click
        return is_direct and (is_click or any(map(self.values.is_asked_in_play, tested)))

    def _best_run(self, stretch: list[ast.stmt], route: Route) -> list[ast.stmt]:
        """Try the runs of statements that start and end with one that may place a mark."""
        anchors = [i for i, statement in enumerate(stretch) if self._may_move(statement)]
        for first in anchors:
            fits = []
            for last in (each for each in anchors if each >= first):
                run = stretch[first : last + 1]
                if len(run) == 1 and self._is_only_guarded(run[0]):
                    continue
                if fit := self._attempt(run, route):
                    fits.append((fit, run))
                    if fit.legal == 1:
                        break
            if fits:
                fit, run = max(fits, key=lambda each: each[0].legal)
                if fit.is_sound:
                    self.fits.append(fit)
                    return run
                self.partial.append(fit)
        return []

    def _is_only_guarded(self, statement: ast.stmt) -> bool:
        """Whether it is an `if` about the game, and not about the move, around a single turn."""
        if not isinstance(statement, ast.If):
            return False
        placing = [block for block in blocks_of(statement) if any(map(self.outline.places, block))]
        names = [last_name(node) for node in walk(statement.test)]
        is_about_move = any(
            words.says(name, words.MOVE | {"valid", "r", "c", "x", "y"}) for name in names
        )
        return len(placing) == 1 and not self.outline.places(statement.test) and not is_about_move

    def _attempt(self, run: list[ast.stmt], route: Route) -> Fit | None:
        try:
            return self._fitted(self.cut(run, route))
        except UnreadableTurn:
            return None

    def _fitted(self, turn: ComputerTurn) -> Fit | None:
        piece, fit = self.piece_of(turn, turn.statements, places=True), None
        with suppress(UnreadableTurn):
            fit = self.fitter.fit(piece)
        fit = fit and (returning(self.fitter, fit, turn) or fit)
        if not (fit and fit.is_sound):
            self.failed.append(piece.roots)
        return fit

    def piece_of(self, turn: ComputerTurn, statements: list[ast.stmt], places: bool) -> Piece:
        def prepare(settings: ProgramSettings) -> Iterator[tuple[Preparation, list[ast.stmt]]]:
            preparation = Preparation(settings, turn.route, turn.first)
            yield preparation, preparation.copy(statements)

        order = order_of(
            self.values, turn, lambda each, depth: self.is_persons(each, turn.route[:depth])
        )
        called = [f for s in statements for call in calls_in(s) for f in self.outline.callees(call)]
        called.sort(
            key=lambda f: (
                not words.says(f.name, words.COMPUTER | {"best"}),
                -len(self.outline.reached(f)),
            )
        )
        home = self.outline.function_of(turn.first)
        name = next((f.name for f in [*called, home] if f), self.outline.path.stem)
        chosen = {variable for each in statements[:-1] for variable in self.outline.bound_by(each)}
        guards = (g for g in before(self.outline, turn.first) if isinstance(g, Guard))
        is_checked = places and any(self.outline.reads(guard.test) & chosen for guard in guards)
        return Piece(name, [*statements], order, prepare, places, is_checked)
