"""Get the adapter for a whole program: the one that a person gave, or one found in the file."""

import ast
import os
import pickle
import subprocess
import sys
from contextlib import ExitStack, suppress
from importlib.util import decode_source
from pathlib import Path
from typing import Any, NamedTuple

from perfectplay.agents.adapters.conventions import Conventions
from perfectplay.agents.adapters.functions.loading import Source
from perfectplay.agents.adapters.programs import words
from perfectplay.agents.adapters.programs.adapter import AdaptedProgram, Program, constant_in
from perfectplay.agents.adapters.programs.fitting import FitJob
from perfectplay.agents.adapters.programs.kaggle import kaggle_agent
from perfectplay.agents.adapters.programs.layouts import Shape
from perfectplay.agents.adapters.programs.outline import Outline, outline_of
from perfectplay.agents.adapters.programs.playing.played import scripts_for
from perfectplay.agents.adapters.programs.probes import probes_of
from perfectplay.agents.adapters.programs.reading import Found
from perfectplay.agents.adapters.programs.syntax import last_name, parameters_of
from perfectplay.solver.games.base import Game
from perfectplay.solver.games.lines import LineGame
from perfectplay.support.errors import InputError
from perfectplay.support.progress import progress

_CALL_SECONDS = 10.0  # for a late position
_SEARCH_SECONDS = 600.0
_START = (
    "import sys; sys.path[:] = sys.argv[1:]; "
    "from perfectplay.agents.adapters.programs.finding import main; main()"
)


class Adapted(NamedTuple):
    loader: AdaptedProgram
    name: str
    adapter: str
    seats: tuple[int, ...]  # those that the program plays
    how: Conventions  # in which the adapter is called and read


def adapt(
    source: Source, game: Game, how: Conventions, seats: tuple[int, ...] | None = None
) -> Adapted:
    """Raises InputError with a question, or with the nearest adapter for a person to finish."""
    path = Path(source.home).resolve()
    outline_of.cache_clear()  # the file may have been edited
    program = Program(path, _working_folder(path), source.among_others)
    if how.adapter:
        text, named = read_adapter(Path(how.adapter))
        loader = AdaptedProgram(source.home, program, text, seats or named, file=str(how.adapter))
        return Adapted(loader, path.stem, text, seats or named, how)
    found = _search(program, _job(source, game, how, seats or ()), how.timeout)
    loader = AdaptedProgram(source.home, program, found.adapter, found.seats, tuple(found.notes))
    return Adapted(loader, found.name, found.adapter, found.seats, how.only_asking())


def game_of(path: str | Path) -> str | None:
    """The name of the game, if a program is plainly for Connect Four on the standard board."""
    outline_of.cache_clear()
    file = Path(path).resolve()
    outlines = (outline_of(each) for each in [file, *scripts_for(Program(file, file.parent))])
    return next(filter(None, map(_game_in, outlines)), None)


def _game_in(outline: Outline) -> str | None:
    nodes = list(outline.parents)
    names = {last_name(node) for node in nodes} | {
        getattr(n, "value", "") for n in nodes if isinstance(n, ast.Constant)
    }
    if kaggle_agent(outline):
        return "connect4" if names & {"columns", "inarow"} else None
    sizes = [
        write.value
        for variable, writes in outline.writes.items()
        for write in writes
        if words.says(variable.name, words.SIZE)
    ]
    for function in outline.functions:
        sizes += [d for name, d in parameters_of(function).items() if words.says(name, words.SIZE)]
    for node in nodes:
        if isinstance(node, ast.Call) and last_name(node.func) in (
            "range",
            "zeros",
            "full",
            "empty",
        ):
            sizes += getattr(node.args[0], "elts", node.args[:1]) if len(node.args) else []
        elif isinstance(node, ast.BinOp) and isinstance(node.left, ast.List):
            sizes.append(node.right)
    numbers = {size.value for size in sizes if isinstance(size, ast.Constant)}
    return "connect4" if (numbers >= {6, 7} or 42 in numbers) and 9 not in numbers else None


def _working_folder(path: Path) -> Path:
    """The program's own folder, unless it names a file that is only in the present one."""
    constants = (n.value for n in outline_of(path).parents if isinstance(n, ast.Constant))
    names = [name for name in constants if isinstance(name, str) and name.strip(" ./")]
    exists = os.path.isfile
    is_here = any(exists(name) and not exists(path.parent / name) for name in names)
    return Path.cwd() if is_here else path.parent


def _job(source: Source, game: Game, how: Conventions, seats: tuple[int, ...]) -> FitJob:
    if (
        not isinstance(game, LineGame)
        or how.style in ("pettingzoo", "openspiel")
        or how.batch
        or how.returns
    ):
        raise InputError(f"Name the function too, as in {source.home}:choose_move.")
    marks = how.function_marks if how.marks or how.style == "cs50" else None
    return FitJob(
        Shape(game.width, game.height, game.k, game.gravity),
        probes_of(game),
        min(how.timeout, _CALL_SECONDS),
        seats,
        how.form if how.board or how.style == "cs50" else None,
        marks,
        how.one_based,
        how.relative,
    )


def _search(program: Program, job: FitJob, timeout: float) -> Found:
    seconds = max(_SEARCH_SECONDS, 4 * timeout)
    command = [sys.executable, "-c", _START, *(str(Path(entry).resolve()) for entry in sys.path)]
    variables = {"OMP_NUM_THREADS": "1", **os.environ, "PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    message, answer = pickle.dumps((program, job)), None
    label = f"Seconds to find the computer's turn in {program.path.name}"
    with subprocess.Popen(command, env=variables, **pipes) as search, ExitStack() as stack:
        stack.callback(search.kill)
        advance = stack.enter_context(progress(label, round(seconds)))
        for second in range(round(seconds)):
            with suppress(subprocess.TimeoutExpired):
                answer, _ = search.communicate(None if second else message, timeout=1)
                break
            advance(1)
    if answer is None:
        raise InputError(
            f"No call was found in {program.path.name} within {seconds:g} s; give a longer "
            "--timeout, or an --adapter."
        )
    if not answer:
        raise InputError(f"Python ended with status {search.returncode} in {program.path.name}.")
    found: Found | InputError = pickle.loads(answer)
    if isinstance(found, InputError):
        raise found
    return found


def read_adapter(path: Path) -> tuple[str, tuple[int, ...]]:
    """Its text, and the seats that it names."""
    try:
        text = decode_source(path.read_bytes())
        tree = ast.parse(text)
    except OSError as error:
        raise InputError(f"The adapter {path} cannot be read: {error.strerror}.") from None
    except (SyntaxError, ValueError) as error:
        raise InputError(f"The adapter {path} is not Python: {error}.") from None
    moves = [
        node for node in tree.body if isinstance(node, ast.FunctionDef) and node.name == "move"
    ]
    if not moves or len(parameters_of(moves[-1])) < 3:
        raise InputError(f"The adapter {path} must define move(program, position, mark).")
    letters = constant_in(tree, "SEATS", "XO")
    if letters not in ("X", "O", "XO"):
        raise InputError(f'SEATS in {path} is "X", "O" or "XO".')
    return text, tuple(map("XO".index, str(letters)))
