"""The entry point: find the command, and turn errors into a sentence and an exit status."""

import gc
import os
import sys
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from itertools import chain
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from perfectplay.cli import commands
from perfectplay.cli.bars import show_progress
from perfectplay.support import progress
from perfectplay.support.errors import InputError
from perfectplay.support.signals import terminable

BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 2, 130, 141
_NO_CACHE = ("animate", "fairness", "replay")
_OBJECTS_PER_COLLECTION = 50_000  # at the usual 700, importing alone sets off several full ones
_UsageError: Any = typer.BadParameter.__base__  # it has no public name


class _Tasks(TyperGroup):
    """Lists the commands by task."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for task, names in commands.BY_TASK.items():
            with formatter.section(task):
                formatter.write_dl([(n.ljust(width), self.commands[n].short_help) for n in names])


class _Command(TyperCommand):
    """What every command shares: --no-cache, and that --out never replaces an input."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        if self.name not in _NO_CACHE:
            self.params.append(_no_cache_option())

    def invoke(self, ctx: Any) -> Any:
        from perfectplay.support.cache import using_cache
        from perfectplay.support.files import check_not_input

        # Only a saved agent that is being trained further may be written over.
        inputs = [value for name, value in ctx.params.items() if name not in ("out", "learner")]
        listed = (value if isinstance(value, list | tuple) else [value] for value in inputs)
        check_not_input(ctx.params.get("out"), chain.from_iterable(listed))
        try:
            with using_cache(not ctx.params.pop("no_cache", False)):
                return super().invoke(ctx)
        except BrokenPipeError:  # as with `| head`; typer would make that the status of a verdict
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return PIPE_CLOSED


@cache
def _no_cache_option() -> Any:
    option = typer.Option("--no-cache", help="Neither read nor write the cache of large solutions.")

    def declare(no_cache: Annotated[bool, option] = False) -> None: ...

    holder = typer.Typer(add_completion=False)
    holder.command()(declare)
    return typer.main.get_command(holder).params[0]


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("perfectplay", version("perfectplay"))
        raise typer.Exit


def _app() -> typer.Typer:
    app = typer.Typer(
        cls=_Tasks,
        help="Prove that a game-playing agent is perfect, or find the shortest game that beats it.",
        epilog="Start with: perfectplay report",
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    version = typer.Option("--version", help="Show the version.", callback=_show_version)

    @app.callback()
    def declare(_: Annotated[bool, version] = False) -> None: ...

    for name in chain.from_iterable(commands.BY_TASK.values()):
        command = getattr(import_module(f"{commands.__name__}.{name}"), name)
        app.command(cls=_Command, short_help=command.__doc__.partition("\n")[0])(command)
    return app


def run(arguments: Sequence[str]) -> int:
    """Run a command line, and return its exit status."""
    progress.display = show_progress
    try:
        status = _app()(list(arguments) or ["--help"], "perfectplay", standalone_mode=False)
    except InputError as error:
        return _fail(str(error))
    except _UsageError as error:
        return _fail(error.format_message())
    except MemoryError:
        return _fail("There is not enough free memory for this; try a smaller game.")
    except typer.Abort:
        return INTERRUPTED
    finally:
        progress.display = None
    return int(status or 0)


def _fail(message: str) -> int:
    """The cause on one line. Code to copy may follow it, indented, after a blank line."""
    cause, gap, code = message.partition(":\n\n    ")
    print("Error:", " ".join(cause.splitlines()) + gap + code, file=sys.stderr)
    return BAD_INPUT


def main() -> None:
    # Our matrices are small: BLAS threads would only compete with our own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        with terminable():
            sys.exit(run(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        gc.freeze()  # or Python would search every library's objects as it ends
