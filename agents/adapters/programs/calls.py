"""Call a function whose move no game loop puts on a board, as its calls or parameters show."""

import ast
import math
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from perfectplay.agents.adapters.programs import words
from perfectplay.agents.adapters.programs.fitting import FitJob, Piece
from perfectplay.agents.adapters.programs.layouts import NUMBERINGS, layouts_of, literal
from perfectplay.agents.adapters.programs.outline import BLANKS, GLOBAL, Outline, Variable
from perfectplay.agents.adapters.programs.preparation import Preparation
from perfectplay.agents.adapters.programs.routes import Walk
from perfectplay.agents.adapters.programs.settings import ProgramSettings
from perfectplay.agents.adapters.programs.sides import Order, is_among
from perfectplay.agents.adapters.programs.syntax import (
    Function,
    dotted,
    last_name,
    parameters_of,
    walk,
)
from perfectplay.agents.adapters.programs.turns import UnreadableTurn
from perfectplay.agents.adapters.programs.values import UNKNOWN, known

_NO_ORDER = Order((), False, {})


def outermost_functions(outline: Outline) -> list[Function]:
    """The functions that need no person, and that no other such function calls to choose a move."""
    main = [f for f in outline.functions if outline.module_of(f) == outline.path.stem]
    used = outline.reached(outline.tree) | {f for each in main for f in outline.reached(each)}
    plain = [
        f
        for f in dict.fromkeys([*main, *(f for f in outline.functions if f in used)])
        if not outline.asks(f) and not outline.function_of(f) and not f.name.startswith("__")
    ]
    movers = [f for f in plain if not _drives(outline, f)]
    return [
        f
        for f in movers
        if not any(
            f in outline.reached(o) and o not in outline.reached(f) and o is not f for o in movers
        )
    ]


def _drives(outline: Outline, function: Function) -> bool:
    """Whether it plays games, tests or serves, and so only uses a computer player."""
    gives = any(isinstance(n, ast.Return) and n.value for s in function.body for n in walk(s))
    is_driver = words.says(function.name, words.TRAINING | {"main", "game", "match", "demo", "run"})
    is_driver = (is_driver and not words.says(function.name, words.MOVE)) or function.name == "play"
    has_board = any(words.says(name, words.BOARD | {"obs"}) for name in parameters_of(function))
    is_served = bool(function.decorator_list) and not parameters_of(function)
    asks = outline.may_ask(function) and not words.says(function.name, words.COMPUTER)
    loops = (n for s in function.body for n in walk(s) if isinstance(n, ast.While))
    made = (v for s in function.body for v in outline.bound_by(s) if v.home is function)
    is_whole_game = any(map(outline.places, loops)) and any(v.name == "board" for v in made)
    return (
        asks
        or (is_whole_game and not parameters_of(function))
        or is_served
        or (is_driver and not (has_board and gives))
        or not (gives or outline.places(function))
    )


def pieces_calling(walk_: Walk, function: Function, job: FitJob) -> Iterator[Piece]:
    """Each call of a function as the program makes it, and then one made from its parameters."""
    outline = walk_.outline
    order = _NO_ORDER
    for call in outline.callers(function):
        home = outline.function_of(call)
        in_lambda = any(isinstance(each, ast.Lambda) for each in outline.ancestors(call))
        if home in walk_.routes and not in_lambda and len(outline.callees(call)) == 1:
            with suppress(UnreadableTurn):
                statement = outline.statement_of(call)
                turn = walk_.cut([statement], walk_.routes[home])
                answer = ast.Assign([ast.Name("answer", ast.Store())], call, lineno=call.lineno)
                piece = walk_.piece_of(turn, [*turn.statements[:-1], answer], places=False)
                is_game = any(
                    outline.may_ask(each)
                    for each in outline.ancestors(call)
                    if isinstance(each, ast.While | ast.For)
                )
                is_game |= piece.order.seats == (1,)
                order = piece.order if is_game else _NO_ORDER
                yield piece._replace(name=function.name, order=order)
    yield Piece(function.name, [function], order, partial(_by_parameters, function, job), False)


def _by_parameters(
    function: Function, job: FitJob, settings: ProgramSettings
) -> Iterator[tuple[Preparation, list[ast.stmt]]]:
    outline = settings.outline
    kind, receiver = outline.class_of(function), outline.receiver_of(function)
    parameters = [name for name in parameters_of(function) if name != receiver]
    start = outline.method(kind, "__init__") if kind and receiver else None
    needs_board = any(_is_board(name, parameters) for name in parameters)
    needs_board |= bool(start) and any(
        words.says(n, words.BOARD | {"game", "env"}) for n in parameters_of(start or function)
    )
    for board in _boards(settings, job, function) if needs_board else [""]:
        for maximises in ("True", "False") if any(map(_is_flag, parameters)) else [""]:
            preparation = Preparation(settings, (), function)
            for variable in outline.reads(function):
                if variable.home == GLOBAL:
                    preparation.need(variable)
            if board:
                preparation.imports |= {"import numpy as np"} if board.startswith("np.") else set()
                preparation.names[Variable("board", function)] = "board"
                preparation.add("board", board)
            owner = preparation.module_of(getattr(kind, "name", function.name), function)
            if kind:
                owner += f".{kind.name}"
            if kind and receiver:
                given = _arguments(start, preparation, "") if start else ""
                preparation.names[Variable(receiver, function)] = "player"
                preparation.add("player", f"{owner}({given})")
                owner = "player"
            call = (
                f"answer = {owner}.{function.name}({_arguments(function, preparation, maximises)})"
            )
            yield preparation, ast.parse(call).body


def _is_board(name: str, parameters: list[str]) -> bool:
    named = [each for each in parameters if words.says(each, words.BOARD | {"game", "env", "node"})]
    unnamed = [
        each
        for each in parameters[:1]
        if not words.says(each, words.MARK | words.LEVEL | {"depth"})
    ]
    return name in (named or unnamed)[:1]


def _is_flag(name: str) -> bool:
    return (
        any(word.startswith(("max", "ismax")) for word in words.words_of(name))
        and "depth" not in name.lower()
    )


def _is_typed_as_mark(function: Function, name: str, settings: ProgramSettings) -> bool:
    """Whether a parameter's annotation is the enum of the marks."""
    kinds = (a.annotation for a in function.args.args if a.arg == name and a.annotation)
    return any(f".{last_name(kind)}." in repr(settings.marks[0]) for kind in kinds)


def _arguments(function: Function, preparation: Preparation, maximises: str) -> str:
    """Each parameter gets what its calls agree on, or its default, or what its name asks for."""
    settings, outline = preparation.settings, preparation.outline
    defaults = parameters_of(function)
    names = [name for name in defaults if name != outline.receiver_of(function)]
    given, by_name = [], False
    outside = [c for c in outline.callers(function) if not settings.in_turn(c)]
    for name in names:
        passed = [outline.arguments(call, function)[name] for call in outside]
        held = [v for each in passed for v in (settings.values.of(each) if each else [UNKNOWN])]
        is_board = (
            _is_board(name, names)
            if function.name != "__init__"
            else words.says(name, words.BOARD | {"game", "env"})
        )
        is_level = words.says(name, words.LEVEL) and defaults[name] is not None and not outside
        if _is_typed_as_mark(function, name, settings):
            settings.follows_choice = True
            code = "other" if words.says(name, words.HUMAN) else "own"
        elif is_board and (defaults[name] is None or function.name != "__init__"):
            code = "board"
        elif is_level and (level := settings.level(Variable(name, function), [UNKNOWN])):
            code = level
        elif held and UNKNOWN not in held and len(known(held)) == 1:
            code = (
                "math.inf"
                if held[0] == math.inf
                else "-math.inf"
                if held[0] == -math.inf
                else literal(held[0])
            )
            settings.given_marks += [held[0]] * (
                is_among(held[0], settings.marks)
                and words.says(name, words.MARK | words.COMPUTER)
                and not words.says(name, words.HUMAN)
            )
        elif defaults[name] is not None and UNKNOWN in held + [UNKNOWN] * (not held):
            by_name = True
            continue
        else:
            code = _by_name(name, function, settings, maximises, held)
        preparation.imports |= {"import math"} if "math." in code else set()
        given.append(f"{name}={code}" if by_name else code)
    return ", ".join(given)


def _by_name(
    name: str, function: Function, settings: ProgramSettings, maximises: str, held: list[object]
) -> str:
    parts, shape = words.words_of(name), settings.shape
    if _is_flag(name) and maximises:
        settings.follows_choice = True
        return f"(own == {literal(settings.marks[0])}) == {maximises}".removesuffix(" == True")
    if parts & {"alpha", "beta"}:
        return "math.inf" if "beta" in parts else "-math.inf"
    is_level = parts & words.LEVEL or ("depth" in parts and held and UNKNOWN not in held)
    if is_level and (level := settings.level(Variable(name, function), held or [UNKNOWN])):
        return level
    if "depth" in parts:
        steps = {
            type(n.op)
            for n in ast.walk(function)
            if isinstance(n, ast.BinOp) and dotted(n.left) == name
        }
        if steps == {ast.Add}:
            return "0"
        if shape.cells <= 9:
            return 'position.count(".")'
    if parts & words.HUMAN:
        return "other"
    if parts & (words.MARK | words.COMPUTER | words.TURN | {"me"}) and not parts & {"name"}:
        settings.follows_choice = True
        siblings = [each for each in parameters_of(function) if each != name]
        has_own = (
            any(words.says(each, words.COMPUTER) for each in siblings)
            and not parts & words.COMPUTER
        )
        return "other" if has_own else "own"
    if parts & {"time", "seconds"}:
        return "60"
    if parts & words.FREE:
        moves = shape.width if shape.gravity else shape.cells
        return f'[i for i in range({moves}) if position[i] == "."]'
    if parts & {"count", "ply"}:
        return f'{shape.cells} - position.count(".")'
    if "name" in parts:
        return "'Computer'"
    raise UnreadableTurn(name)


def _boards(settings: ProgramSettings, job: FitJob, function: Function) -> Iterator[str]:
    """Code for an empty board: what the program itself can make, and then the usual forms."""
    outline, values, shape = settings.outline, settings.values, settings.shape
    helper = Preparation(settings, (), function)
    makers = [
        kind
        for kind in outline.classes
        if kind is not outline.class_of(function) or not outline.receiver_of(function)
    ]
    attributes = {
        n.attr for f in settings.closure for n in ast.walk(f) if isinstance(n, ast.Attribute)
    }
    own = []
    for kind in makers:
        members = {
            getattr(n, "attr", getattr(n, "name", ""))
            for k in outline.lineage(kind)
            for n in ast.walk(k)
        }
        start = outline.method(kind, "__init__")
        needed = [d for d in list(parameters_of(start).values())[1:] if d is None] if start else []
        if members & attributes and not needed and not (start and outline.may_ask(start)):
            own.append((kind.name, "()"))
    for maker in outline.functions:
        is_maker = words.says(
            maker.name, words.RESET | {"initial", "empty", "make", "initialize", "get"}
        )
        if (
            is_maker
            and not outline.class_of(maker)
            and None not in parameters_of(maker).values()
            and not outline.may_ask(maker)
        ) and words.says(maker.name, words.BOARD):
            own.append((maker.name, "()"))
    for name, call in own:
        module = helper.module_of(
            name, None if values.loaded(name) is UNKNOWN else outline.definitions[name][0]
        )
        code = (
            f"{module}.{name}{call}"
            if module == "program"
            else f"__import__({module!r}, fromlist='*').{name}{call}"
        )
        yield f"program.{name}{call}" if name in vars(values.program) else code
    for name, value in list(vars(values.program).items()):
        if (
            words.says(name, words.BOARD)
            and layouts_of(value, shape, settings.marks)
            and type(value) in (list, dict)
        ):
            yield repr(value)
    constants = [n.value for n in outline.parents if isinstance(n, ast.Constant)]
    compared = [
        v
        for n in outline.parents
        if isinstance(n, ast.Compare)
        for c in n.comparators
        for v in values.of(c)
    ]
    blanks = [
        blank
        for blank in BLANKS
        if any(blank is each or (blank == each and type(blank) is type(each)) for each in constants)
    ]
    is_text = isinstance(settings.marks[0], str)
    blanks.sort(
        key=lambda blank: (
            isinstance(blank, str) != is_text,
            -sum(repr(blank) == repr(each) for each in compared),
        )
    )
    for blank in [job.marks[2]] if job.marks else blanks or [" " if is_text else 0]:
        if is_text and isinstance(blank, str) and len(blank) == 1:
            yield f"{blank!r} * {shape.cells}"
        yield f"[{blank!r}] * {shape.cells}"
        yield f"[[{blank!r}] * {shape.width} for _ in range({shape.height})]"
        yield f"[{blank!r}] * {shape.cells + 1}"
        yield f"dict.fromkeys(range(1, {shape.cells + 1}), {blank!r})"
        if blank == 0 and not is_text:
            yield f"np.zeros(({shape.height}, {shape.width}), int)"
            yield f"np.zeros({shape.cells}, int)"
        yield f"({blank!r},) * {shape.cells}"
    for number in NUMBERINGS if is_text and not job.marks else ():
        cells = f"[{number} for i in range({shape.cells})]"
        yield cells
        yield f"[{cells}[i : i + {shape.width}] for i in range(0, {shape.cells}, {shape.width})]"
