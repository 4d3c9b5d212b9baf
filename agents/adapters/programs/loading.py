"""Load a program's definitions, and leave out its game loop, its window and its demonstrations."""

import __future__

import ast
import builtins
import re
import sys
import tempfile
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from enum import EnumType
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from perfectplay.agents.adapters.programs import words
from perfectplay.agents.adapters.programs.outline import (
    GLOBAL,
    Outline,
    Variable,
    Write,
    outline_of,
)
from perfectplay.agents.adapters.programs.source import files_for, folders_for, parse_program
from perfectplay.agents.adapters.programs.standins import (
    DISPLAYS,
    ORNAMENTS,
    OutOfTime,
    StandIn,
    WaitsForInput,
    no_input,
)
from perfectplay.agents.adapters.programs.syntax import (
    Definition,
    Function,
    Import,
    calls_in,
    dotted,
    is_main_guard,
    last_name,
    parameters_of,
    rewritten,
    walk,
)
from perfectplay.support.errors import InputError, describe_exception

# Calls that only pause, clear the screen or save: a program that is asked by an adapter skips them.
NEEDLESS = re.compile(
    r"(?!asyncio)(\w+\.)?sleep|(os\.)?system|os\.(remove|unlink|startfile|mkdir|makedirs)|joblib\.dump"
    r"|(np|numpy|torch)\.save\w*|.*\.(to_csv|to_pickle|write_text|write_bytes|save_weights)"
    r"|subprocess\.call|shutil\.rmtree"
)
_PASS_ON = ast.parse("try: pass\nexcept __uncatchable__: raise").body[0].handlers  # type: ignore[attr-defined]


class LeftOut(NamedTuple):
    """A statement that did not run to its end."""

    statement: ast.stmt
    error: BaseException | None  # None if it was not started


def load_program(
    path: str | Path, function: str | None = None, *, among_others: bool = False
) -> ModuleType:
    """A newly started program, from a script or a notebook. Call this in a worker process.

    With the name of a `function`, raise InputError if something that it needs did not load.
    Without one the program is for an adapter: it does not sleep, and cannot overwrite a file.
    `among_others` keeps the files beside it from hiding a library.
    """
    file = Path(path).resolve()
    outline = outline_of(file)
    importer = Importer(outline, quiet=function is None)
    importer.install(among_others)
    taken = file.stem in sys.modules or file.stem in sys.stdlib_module_names
    module = ModuleType(f"user_{file.stem}" if taken else file.stem)
    module.__file__, sys.modules[module.__name__] = str(file), module
    vars(module)["__left_out__"] = importer.left_out
    importer.exec_module(module)
    for name in () if function else importer.loaded:  # an adapter names marks as `program.Mark.X`
        for each in list(getattr(sys.modules.get(name), "__dict__", {}).values()):
            if isinstance(each, EnumType):
                vars(module).setdefault(each.__name__, each)
    if function:
        parts = function.split(".")
        named = [node for part in parts for node in outline.definitions.get(part, [])]
        made = [w.value for w in outline.writes[Variable(parts[0], GLOBAL)] if w.value]
        require_loaded(module, outline, [*named, *made], parts[0])
    return module


def left_out_of(program: ModuleType) -> list[LeftOut]:
    found: list[LeftOut] = vars(program)["__left_out__"]
    return found


def require_loaded(
    program: ModuleType,
    outline: Outline,
    roots: list[ast.AST],
    name: str | None = None,
    made: Collection[Variable] = (),
) -> None:
    """Raise InputError if a statement that did not run would have made what this code needs."""
    needs = outline.reads(*roots) | ({Variable(name, GLOBAL)} if name else set())
    needs -= {v for v in made if outline.writes[v] and v.name not in vars(program)}
    own = set(outline.written_by(*roots))
    for statement, error in left_out_of(program):
        writes = [] if isinstance(statement, Definition) else outline.written_by(statement)
        if error and not isinstance(error, WaitsForInput | SystemExit):
            is_unmade = isinstance(statement, ast.Assign) or isinstance(error, NameError)
            touched = {w.variable for w in writes if keeps(w) and w not in own}
            touched = {v for v in touched if v.home == GLOBAL or not is_unmade}
            touched |= outline.bound_by(statement)
            for alias in statement.names if isinstance(statement, Import) else ():
                touched.add(Variable(alias.asname or alias.name.partition(".")[0], GLOBAL))
            is_total = isinstance(statement, ast.Raise) or Variable("*", GLOBAL) in touched
            if touched & needs or is_total:
                raise InputError(
                    f"Importing {outline.path.name} raised {describe_exception(error)}."
                )
        elif name and not is_main_guard(statement):
            filled = {w.variable for w in writes if w.kind != "bind" and keeps(w) and w not in own}
            for table, home in filled & needs:
                if home == GLOBAL and _is_empty_table(vars(program).get(table)):
                    raise InputError(
                        f"{outline.path.name} fills {table} in code that also plays the game (line "
                        f"{statement.lineno}), so it is empty; fill it before the game starts."
                    )


def _is_empty_table(value: object) -> bool:
    return isinstance(value, dict) and not value


def keeps(write: Write) -> bool:
    """Whether this may put by something that was learned or read: not a mark, nor a tally."""
    name, home = write.variable
    if words.says(name, words.BOARD | words.TALLY) and not words.says(name, words.SCORE):
        return False
    return isinstance(home, str) or write.kind not in ("bind", "step")


@cache
def plays(outline: Outline, statement: ast.stmt) -> bool:
    """Whether a statement outside any function belongs to the game, and not to the definitions."""
    if is_main_guard(statement):
        return not getattr(statement, "orelse", None)
    if any(isinstance(node, Definition | Import) for node in walk(statement)):
        return False
    if isinstance(statement, ast.Assign):
        read = outline.reads(*outline.functions) & outline.bound_by(statement)
        if read or outline.asks(statement):
            return outline.asks(statement)
    elif outline.may_ask(statement):
        return True
    called = {last_name(call.func) for call in outline.calls_made_by(statement)}
    if isinstance(statement, ast.While):
        ends = any(isinstance(node, ast.Break) for node in walk(statement))
        endless = isinstance(statement.test, ast.Constant) and not ends
        if endless or called & {"sleep", "tick", "flip", "mainloop", "update_idletasks", "exec_"}:
            return True
    inner = [w for w in outline.written_by(statement) if outline.function_of(w.node)]
    own = [w for w in outline.written_by(statement) if w.kind != "bind"]
    kept = list(filter(keeps, inner + own))
    tests = calls_in(statement.test) if isinstance(statement, ast.While) else []
    if any(words.says(last_name(call.func), words.ENDING) for call in tests):  # one game
        kept = [write for write in kept if not _is_local(write.variable)]
    loops = isinstance(statement, ast.While | ast.Expr) and bool(outline.reached(statement))
    return loops and "print" in called and not kept


def _is_local(variable: Variable) -> bool:
    """Whether a function makes it for itself, and is not given it."""
    name, home = variable
    return isinstance(home, Function) and name not in parameters_of(home)


def compiled(
    block: list[ast.stmt], file: str, *, quiet: bool = True, postponed: bool = True
) -> CodeType:
    """Code that cannot catch our exceptions. Its annotations may be `postponed`."""

    def replace(node: ast.AST) -> ast.AST | None:
        if quiet and isinstance(node, ast.Call) and NEEDLESS.fullmatch(dotted(node.func)):
            return ast.copy_location(ast.Constant(None), node)
        return None

    module = rewritten(ast.Module(block, []), replace)
    for node in ast.walk(module):
        if isinstance(node, ast.Try) and node.handlers:
            node.handlers = _PASS_ON + node.handlers
    flags = __future__.annotations.compiler_flag * postponed
    code: CodeType = compile(ast.fix_missing_locations(module), file, "exec", flags, True)
    return code


@cache
def compiled_statement(statement: ast.stmt, file: str, tree: ast.Module, quiet: bool) -> CodeType:
    futures = (n for n in tree.body if isinstance(n, ast.ImportFrom) and n.module == "__future__")
    postponed = any(alias.name == "annotations" for node in futures for alias in node.names)
    return compiled([statement], file, quiet=quiet, postponed=postponed)


class Importer:
    """Finds and loads the modules beside a program in the same way as the program itself."""

    def __init__(self, outline: Outline, quiet: bool) -> None:
        self.left_out: list[LeftOut] = []
        self.outline, self._quiet = outline, quiet
        self.loaded: list[str] = []
        self.builtins: dict[str, Any] = vars(builtins) | {
            "__import__": self.import_module,
            "__uncatchable__": (WaitsForInput, OutOfTime),
            "input": no_input,
            "raw_input": no_input,
            "exit": sys.exit,
            "quit": sys.exit,
            "display": StandIn(),
            "get_ipython": StandIn(),
        }
        if quiet:
            self.builtins |= {"open": _diverting_open(), "print": lambda *_, **__: None}

    def install(self, among_others: bool = False) -> None:
        """Take the place of any earlier importer, and forget the modules that it loaded."""
        for importer in [each for each in sys.meta_path if isinstance(each, Importer)]:
            sys.meta_path.remove(importer)
            for name in importer.loaded:
                sys.modules.pop(name, None)
        sys.meta_path.insert(0, self)
        file = self.outline.path
        sys.argv, sys.dont_write_bytecode = [str(file)], True
        if str(file.parent) not in sys.path:
            sys.path.insert(len(sys.path) if among_others else 0, str(file.parent))

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if name in sys.builtin_module_names:
            return None
        folders = folders_for(self.outline.path, name)
        spec = PathFinder.find_spec(name, path)
        if spec is None and path is None and name not in sys.stdlib_module_names:
            spec = PathFinder.find_spec(name, [str(folder) for folder in folders])
        if spec and spec.origin is None:  # a folder with no __init__.py
            return spec
        if not spec or name.startswith("perfectplay"):
            return None
        spec.loader = self  # type: ignore[assignment]
        return spec if self.is_beside(name, Path(str(spec.origin))) else None

    def is_beside(self, name: str, file: Path) -> bool:
        return file in files_for(self.outline.path, name)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        outline, file = self.outline, str(module.__file__)
        self.loaded.append(module.__name__)
        tree = outline.trees.get(Path(file)) or parse_program(Path(file))
        vars(module)["__builtins__"] = self.builtins
        for statement in tree.body:
            if Path(file) in outline.trees and plays(outline, statement):
                self.left_out.append(LeftOut(statement, None))
                continue
            try:
                exec(compiled_statement(statement, file, tree, self._quiet), vars(module))
            except (Exception, SystemExit) as error:
                self.left_out.append(LeftOut(statement, error))

    def import_module(
        self, name: str, space: Any = None, _: Any = None, names: Any = (), level: int = 0
    ) -> Any:
        root = name.partition(".")[0]
        if level and not space.get("__package__"):  # a package's file, loaded on its own
            if not name:
                found = ModuleType("neighbours")
                vars(found).update({each: builtins.__import__(each) for each in names})
                return found
            level = 0
        if level or root not in DISPLAYS or root in self.outline.modules:
            with suppress(*[ImportError] * (root in ORNAMENTS)):
                return builtins.__import__(name, space, None, names, level)
        made = StandIn.named(name if names else root)
        if names and "*" in names:
            vars(made)["__all__"] = [each for each in self._undefined() if each not in space]
        return made

    def _undefined(self) -> list[str]:
        """The names that can only have come from an `import *`."""
        outline = self.outline
        used = {dotted(node) for node in outline.parents if isinstance(node, ast.Name)}
        made = {variable.name for variable, writes in outline.writes.items() if writes}
        return sorted(
            used - made - set(outline.definitions) - set(self.builtins) - outline.libraries
        )


@cache
def _scratch_folder() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="perfectplay-")


def _diverting_open() -> Callable[..., Any]:
    """An `open` that writes to scratch files, and reads back what it wrote."""
    written: dict[Path, Path] = {}

    def diverted(file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
        if not isinstance(file, int):
            path = Path(file).resolve()
            if set(mode) & set("wax+") and path not in written:
                written[path] = Path(_scratch_folder().name, str(len(written)))
                kept = path.is_file() and "w" not in mode
                written[path].write_bytes(path.read_bytes() if kept else b"")
            file, mode = written.get(path, file), mode.replace("x", "w")
        return open(file, mode, *arguments, **options)  # noqa: PTH123

    return diverted
