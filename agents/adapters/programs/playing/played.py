"""Find the script that starts a program's game, and what playing that game shows."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from perfectplay.agents.adapters.programs import words
from perfectplay.agents.adapters.programs.adapter import Program
from perfectplay.agents.adapters.programs.fitting import FitJob
from perfectplay.agents.adapters.programs.outline import Outline, is_question, outline_of
from perfectplay.agents.adapters.programs.playing import learning
from perfectplay.agents.adapters.programs.playing.answers import NUMBERS
from perfectplay.agents.adapters.programs.playing.exploring import Explorer, Game
from perfectplay.agents.adapters.programs.playing.learning import Reply
from perfectplay.agents.adapters.programs.probes import Rules
from perfectplay.agents.adapters.programs.standins import DISPLAYS
from perfectplay.agents.adapters.programs.syntax import Function, Import, last_name
from perfectplay.support.errors import InputError

_NEIGHBOURS, _SCRIPTS, _TRIES = 60, 3, 3
_FUNCTIONS = """def start(program, mark):
    {game}.start(program, mark)


def move(program, position, mark):
    return {game}.reply(position)
"""


class Played(NamedTuple):
    """What a program's own game has shown."""

    script: Path
    seats: tuple[int, ...]
    is_complete: bool  # no seat can have been missed for lack of time
    replies: list[Reply]
    doubtful_replies: Callable[[], Iterator[Reply]]  # of all games, if their order may matter
    searches: bool  # the computer's turn runs a search
    name: str
    adapter: Callable[[], str | None]  # gives None if positions cannot be put into the game
    notes: list[str]
    level: int  # how hard its level sounds
    harder: str  # a level that its menus offer, and that could not be played


def scripts_for(program: Program) -> list[Path]:
    """The file, and then the scripts near it that import it."""
    path = program.path
    found = {path: outline_of(path)}
    files = [] if program.among_others or path.suffix != ".py" else list(_near(path))
    for file in files:
        with suppress(InputError):
            found |= {file: outline} if path in (outline := outline_of(file)).trees else {}
    tops = [
        f for f in found if not any(f in found[o].trees and o not in found[f].trees for o in found)
    ]
    tops.sort(key=lambda file: not words.says(file.stem, {"main", "run", "play", "start", "app"}))
    tops += [file for file in found[path].trees if tops == [path] and file in files]
    tops.sort(key=lambda file: not _has_a_person(outline_of(file)))
    return list(dict.fromkeys([path, *tops]))[: _SCRIPTS + 1]


def _near(path: Path) -> Iterator[Path]:
    """Files beside it, and above it if they may import it by its folder's name."""
    files = sorted(path.parent.glob("*.py"))[:_NEIGHBOURS]
    for folder in path.parents[:2]:
        above = [*folder.parent.glob("*.py"), *folder.parent.glob("*/*.py")]
        uses = re.compile(rf"(?m)^\s*(from|import) [\w.]*\b{re.escape(folder.name)}\b".encode())
        for file in (
            sorted(above) if folder.name.isidentifier() and len(above) < _NEIGHBOURS else ()
        ):
            with suppress(OSError):
                files += [file] * bool(uses.search(file.read_bytes()))
    return (f for f in dict.fromkeys(files) if not words.says(f.stem, words.TRAINING | {"setup"}))


def _has_a_person(outline: Outline) -> bool:
    imports = (node for node in outline.parents if isinstance(node, Import))
    names = (
        getattr(node, "module", None) or alias.name for node in imports for alias in node.names
    )
    shown = {name.partition(".")[0] for name in names} & DISPLAYS - words.CHARTS
    return bool(shown) or any(map(is_question, outline.calls))


def played(program: Program, job: FitJob) -> Played | None:
    """None if no game was found in which the file's code answers a person."""
    for script in filter(lambda file: _has_a_person(outline_of(file)), scripts_for(program)):
        os.chdir(program.folder if script.parent == program.path.parent else script.parent)
        if found := _played(program.path, script, job):
            return found
    return None


def _played(path: Path, script: Path, job: FitJob) -> Played | None:
    explorer, outline = Explorer(script, job.shape, job.seconds), outline_of(script)
    every = explorer.games()
    games = [game for game in every if any(Path(c.co_filename) == path for c in game.code)]

    def level(game: Game) -> tuple[int, bool]:
        names = {code.co_name for code in game.code}
        run = {f for f in outline.functions if f.name in names}
        if game.route.pause.variables.tables:  # an earlier search may have left its answers there
            run = run.union(*map(outline.reached, run))
        return words.strength(*game.route.labels), any(map(outline.searches, run))

    def only_swaps_search(game: Game) -> bool:
        """Whether it is a game with the default settings, but for another algorithm."""
        said = zip(game.route.answers, game.route.labels, strict=False)
        rest = {answer for answer, label in said if not words.says(label, words.ALGORITHMS)}
        plainer = (g for g in games if g.seat == game.seat and level(g)[1])
        return rest != {*game.route.answers} and any({*g.route.answers} <= rest for g in plainer)

    def rank(game: Game) -> tuple[object, ...]:
        numbers = [a for a in game.route.answers if isinstance(a, str) and a.isdigit()]
        is_graded = game.calls > 1_000 and any(
            words.says(each, words.LEVEL) for each in game.route.labels
        )
        learned = len(game.route.pause.variables.tables)
        return (
            level(game)[::-1],
            learned,
            learning.effort(game),
            not game.draws,
            numbers * is_graded,
        )

    ranked = sorted(filterfalse(only_swaps_search, games), key=rank, reverse=True)
    chosen: dict[int, tuple[Game, learning.Record]] = {}
    for seat in (1, 0):
        for game in [g for g in ranked if g.seat == seat][:_TRIES]:
            if any(level(other) > level(game) for other, _ in chosen.values()):
                break
            record = learning.real_games(game, job)
            if record.is_slow or learning.is_understood(record, Rules(job.shape)):
                chosen = {s: pair for s, pair in chosen.items() if level(pair[0]) >= level(game)}
                chosen[seat] = game, record
                break
    if not chosen:
        return None
    first = next(iter(chosen.values()))[0]
    is_slow = any(record.is_slow for _, record in chosen.values())
    if len(chosen) == 1 and not is_slow and (other := explorer.by_other_tosses(first)):
        chosen[other.seat] = other, learning.real_games(other, job)
    relative = os.path.relpath(script, path.parent)
    learns = first.route.drew and _keeps_chance(first, outline)
    elsewhere = [game.route.labels for game in every if not any(game is each for each in games)]
    offered = [" ".join(labels) for labels in explorer.labels if labels not in elsewhere]
    hardest = max(offered, key=words.strength, default="")
    is_lower = words.strength(hardest) > max(level(first)[0], 0) and not level(first)[1]
    folder, seats = Path.cwd(), tuple(sorted(chosen))

    def adapter() -> str | None:
        os.chdir(folder)
        parts = {seat: learning.seat_code(*chosen[seat], job, relative, learns) for seat in seats}
        return _adapter([*map(str, parts.values())], seats) if all(parts.values()) else None

    return Played(
        script,
        seats,
        explorer.is_complete and not (is_slow and first.route.drew),
        [reply for _, record in chosen.values() for reply in record.replies],
        lambda: (r for pair in chosen.values() for r in learning.doubtful_replies(*pair, job)),
        level(first)[1],
        _name(first, path, outline),
        adapter,
        _notes(first, script, path, len({g.code for g in games if g.seat == first.seat}) > 1),
        level(first)[0],
        hardest * is_lower,
    )


def _keeps_chance(game: Game, outline: Outline) -> bool:
    """Whether draws before the game may shape the player, and do not only say who starts."""
    run = {code.co_name for code in game.code}
    shuffles = (call for call in outline.calls if last_name(call.func) in ("shuffle", "sample"))
    is_shuffled = any(getattr(outline.function_of(c), "name", "") not in run for c in shuffles)
    return (
        is_shuffled
        or bool(game.route.pause.variables.tables)
        or any(map(outline.trains, outline.functions))
    )


def _adapter(parts: list[str], seats: tuple[int, ...]) -> str:
    game = "XO"[seats[0]] if len(seats) == 1 else '(X if mark == "X" else O)'
    head = f"{learning.IMPORT} {'Click, ' * ('Click(' in parts[0])}OwnGame\n\n"
    head += f'SEATS = "{game}"\n' * (len(seats) == 1)
    return head + "\n\n".join(parts) + "\n\n\n" + _FUNCTIONS.format(game=game)


def _name(game: Game, path: Path, outline: Outline) -> str:
    """The function of the file that does most to choose the move."""
    names = {code.co_name for code in game.code if Path(code.co_filename) == path}
    own = [f for f in outline.functions if f.name in names and not outline.may_ask(f)]

    def promise(function: Function) -> tuple[bool, bool, int]:
        run = [f for f in outline.reached(function) if f.name in names]
        is_named = words.says(function.name, words.COMPUTER | {"best", "choose"})
        return is_named, any(map(outline.searches, run)), len(run)

    best = max(own, key=promise, default=None)
    return best.name if best and any(promise(best)[:2]) else path.stem


def _notes(game: Game, script: Path, path: Path, has_levels: bool) -> list[str]:
    said = [
        f"{label.strip()} {answer}" if label in NUMBERS else label.strip() or repr(answer)
        for answer, label in zip(game.route.answers, game.route.labels, strict=True)
        if label.strip() or isinstance(answer, str)
    ]
    notes = [f"Its game is started by {script.name}."] * (script != path)
    if said and (has_levels or set(NUMBERS) & set(game.route.labels)):
        notes.append(f"It has other levels or players too; this audit is of: {', '.join(said)}.")
    return notes
