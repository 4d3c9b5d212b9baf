"""Find a program's adapter, in a process of its own.

Reading the program gives the plainest adapter, and playing its game shows whether that is right.
Where it is not, or where reading finds none, the adapter plays the game too.
"""

import ast
import os
import pickle
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path

from perfectplay.agents.adapters.programs import words
from perfectplay.agents.adapters.programs.adapter import AdaptedProgram, Program
from perfectplay.agents.adapters.programs.fitting import FitJob
from perfectplay.agents.adapters.programs.kaggle import kaggle_agent
from perfectplay.agents.adapters.programs.outline import outline_of
from perfectplay.agents.adapters.programs.playing.learning import Reply
from perfectplay.agents.adapters.programs.playing.played import Played, played, scripts_for
from perfectplay.agents.adapters.programs.reading import Found, read
from perfectplay.agents.adapters.programs.refusals import BLANK_ADAPTER, OtherBoard, unfinished
from perfectplay.agents.adapters.programs.standins import OutOfTime
from perfectplay.agents.adapters.programs.trials import START_FACTOR, seed_generators, time_limit
from perfectplay.support.errors import InputError, describe_exception

_HASTE = 8  # a game that only checks a reading gets so many times less time


def find(program: Program, job: FitJob) -> Found:
    """Raises InputError with a question, or with the nearest adapter."""
    found = _found(program, job)
    if len(found.seats) == 1 and not job.seats:
        name, seat = program.path.name, found.seats[0]
        cause = f"In {name} the computer was found to move {('first', 'second')[seat]}"
        if not found.knows_seats:
            cause = f"Nothing in {name} shows who starts, and it plays for one mark"
        note = f"{cause}, so it is audited as {'XO'[seat]} only; --seat chooses another."
        return found._replace(notes=[*found.notes, note])
    return found


def _found(program: Program, job: FitJob) -> Found:
    outline = outline_of(program.path)
    if job.board or job.marks or job.one_based or job.relative or kaggle_agent(outline):
        return read(program, job)
    learns = _must_train(program)  # each start may then take long
    game = played(program, job) if learns else None
    if game and not _unplayed(game, program) and (own := _by_playing(game, job)):
        return own
    try:
        found = _read(program, job)
    except InputError:
        game = game if learns else played(program, job)
        if not game or not game.replies or not set(job.seats) <= set(game.seats):
            raise
        if not (own := _by_playing(game, job)):
            cause = (
                f"The game in {game.script.name} was played, but a position alone does not give "
                "the computer's reply, which may depend on the order of the moves"
            )
            raise unfinished(cause, BLANK_ADAPTER) from None
        if search := _unplayed(game, program):
            cause = f"The game in {game.script.name} was played, but not against {search}"
            raise unfinished(cause, own.adapter) from None
        return own
    game = game if learns else _played_in_haste(found, program, job)
    if found.idle_search and (not game or game.harder):
        cause = f"As it was called, {found.name} never uses {found.idle_search}; set its level"
        raise unfinished(cause, found.adapter)
    if not game or game.harder or _unplayed(game, program) in found.functions:
        return found
    if found.has_levels and game.level <= 0 and set(game.seats) <= set(found.seats):
        return found  # the game may have been played at another level
    return _checked(found, game, program, job)


def _played_in_haste(found: Found, program: Program, job: FitJob) -> Played | None:
    """A game that is slow to start gets all the time, unless what was read is named as a player."""
    started = time.process_time()
    game = played(program, job._replace(seconds=job.seconds / _HASTE))
    is_slow = time.process_time() - started >= START_FACTOR * job.seconds / _HASTE
    return played(program, job) if not game and is_slow and not _is_named(found) else game


def _is_named(found: Found) -> bool:
    """Whether what was read has the name of a player."""
    runs_one = any(words.says(name, words.SEARCH | words.COMPUTER) for name in found.functions)
    return runs_one or words.says(found.name, words.MOVE)


def _must_train(program: Program) -> bool:
    """Whether it trains, and names no file that may hold what it has learned."""
    outline = outline_of(program.path)
    texts = (node.value for node in outline.parents if isinstance(node, ast.Constant))
    names = (text for text in texts if isinstance(text, str) and text.strip(" ./"))
    is_saved = any(os.path.isfile(program.folder / name) for name in names)  # noqa: PTH113
    return any(map(outline.trains, outline.functions)) and not is_saved


def _read(program: Program, job: FitJob) -> Found:
    """Read the file, and if that shows no call or no seat, each script that uses it."""
    refusal: InputError | None = None
    guess: Found | None = None
    for script in scripts_for(program):
        try:
            found = read(
                program.started_by(script), job, None if script == program.path else program.path
            )
        except InputError as error:
            refusal = error if isinstance(error, OtherBoard) else refusal or error
            continue
        except Exception as error:  # code of a shape that the reading cannot follow
            cause = f"The search for a call failed with {describe_exception(error)}"
            refusal = refusal or unfinished(cause, BLANK_ADAPTER)
            continue
        if script == program.path:
            if found.knows_seats or job.seats or len(found.seats) > 1:
                return found
            guess = found
            continue
        if guess and (not found.knows_seats or found.seats == guess.seats):
            continue
        name = Path(os.path.relpath(script, program.path.parent)).as_posix()
        adapter = f"SCRIPT = {name!r}  # which `program` stands for\n{found.adapter}"
        notes = [f"Its game is started by {script.name}.", *found.notes]
        return found._replace(adapter=adapter, notes=notes)
    if guess:
        return guess
    assert refusal
    raise refusal


def _checked(found: Found, game: Played, program: Program, job: FitJob) -> Found:
    """The reading if it plays as the game does, and otherwise the game."""
    may_have_more = found.knows_seats or not game.is_complete
    seats = job.seats or game.seats
    if not job.seats and may_have_more and set(found.seats) > set(seats):
        seats = found.seats
    if seats != found.seats:
        with suppress(InputError):
            found = _read(program, job._replace(seats=seats))
    found = found._replace(knows_seats=True)
    wrong = _differences(found, game, program, job)
    is_tested = _is_named(found) or not all(reply.drew for reply in game.replies)
    if found.seats == seats and not wrong and is_tested:
        return found
    whole = game if game.is_complete else played(program, job)
    if whole and (own := _by_playing(whole, job)):
        return own
    if certain := [reply for reply in wrong if not reply.drew or not _is_named(found)]:
        cause = f"{found.name} does not play in {certain[0].position} as it did in a real game"
        raise unfinished(f"No call fits {program.path.name}: {cause}", found.adapter)
    return found


def _differences(found: Found, game: Played, program: Program, job: FitJob) -> list[Reply]:
    """The replies of real games that an adapter does not give."""
    replies = [reply for reply in game.replies if reply.seat in found.seats]
    if not replies:
        return []
    agent, _ = AdaptedProgram("", program, found.adapter, found.seats).load()

    def differs(reply: Reply) -> bool:
        move = None
        seed_generators(reply.seed)
        with suppress(Exception, SystemExit, OutOfTime), time_limit(job.seconds):
            move = agent(reply.position, "XO"[reply.seat])
            move = move[0] * job.shape.width + move[1] if isinstance(move, tuple) else move
        return reply.move is not None and move != reply.move

    end, wrong = time.process_time() + job.seconds / _HASTE, []
    for reply in replies:
        wrong += [reply] * differs(reply)
        if time.process_time() > end:
            break
    # If all so far were the same under one seed, then no draw excuses another that is not.
    others = (r._replace(drew=False) for r in game.doubtful_replies() if r.seat in found.seats)
    return wrong or list(islice(filter(differs, others), 1))


def _by_playing(game: Played, job: FitJob) -> Found | None:
    adapter = game.adapter() if set(job.seats) <= set(game.seats) else None
    return Found(game.name, adapter, job.seats or game.seats, game.notes) if adapter else None


def _unplayed(game: Played, program: Program) -> str | None:
    """A search that the game's script can call, or a harder level, if the game ran no search."""
    outline = outline_of(program.path)
    searches = [f.name for f in outline.functions if outline.searches(f)]
    if game.searches:
        return None
    used = {function.name for function in outline_of(game.script).in_use()}
    named = (name for name in searches if name in used and words.says(name, words.SEARCH))
    return next(named, game.harder or None)


def main() -> None:
    # The pipes move to descriptors of their own, so that no printing or reading can touch them.
    jobs, results = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    found: Found | InputError
    try:
        found = find(*pickle.load(jobs))
    except InputError as error:
        found = error
    except Exception as error:  # code of a shape that the search cannot follow
        found = unfinished(
            f"The search for a call failed with {describe_exception(error)}", BLANK_ADAPTER
        )
    results.write(pickle.dumps(found))
    results.flush()
    os._exit(0)  # without waiting for the program's threads
