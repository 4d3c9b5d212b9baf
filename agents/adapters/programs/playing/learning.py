"""Play real games against a program, and write an adapter that gets the same replies."""

import math
import random
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from textwrap import indent
from typing import Any, NamedTuple

from perfectplay.agents.adapters.programs.fitting import FitJob
from perfectplay.agents.adapters.programs.playing.boards import code_for_paths
from perfectplay.agents.adapters.programs.playing.exploring import Game
from perfectplay.agents.adapters.programs.playing.following import (
    Sight,
    cells_code,
    changing_names,
    followers,
)
from perfectplay.agents.adapters.programs.playing.replaying import (
    LostTrack,
    OwnGame,
    Reading,
    reply_to,
)
from perfectplay.agents.adapters.programs.playing.session import Pause
from perfectplay.agents.adapters.programs.probes import Rules
from perfectplay.agents.adapters.programs.standins import OutOfTime
from perfectplay.agents.adapters.programs.trials import Generators, seed_generators, time_limit

IMPORT = "from perfectplay.adapter import"
_REPLIES, _FEWEST = 60, 5
_QUICK = 0.1  # seconds of a reply that may be asked for again and again
_EVERY_GAME_FACTOR = 12  # times the seconds of a call
_LEGAL = 0.6  # of the replies in real games; a program with fewer was not understood


class Reply(NamedTuple):
    """What the computer did in a real game."""

    position: str
    move: int | None
    seed: int
    drew: bool
    seconds: float

    @property
    def seat(self) -> int:
        return self.position.count("X") - self.position.count("O")


class Record(NamedTuple):
    replies: list[Reply]
    sights: list[Sight]
    longest: list[str]  # the positions of one game, but for its last
    is_slow: bool = False  # its first reply did not come in time


def real_games(game: Game, job: FitJob) -> Record:
    """Games by a person who mostly blocks, and never wins. Slow openings are played only once."""
    rules, rng, start = Rules(job.shape), random.Random(0), _start(game, job)
    record = Record([], [Sight(start, game.route.pause.variables)], [])
    starts: list[tuple[Pause, str, list[str]]] = [(game.route.pause, start, [])]
    pause: Pause | None = None
    position, line, end = start, list[str](), time.process_time() + job.seconds / 4
    for seed in range(2 * _REPLIES):
        is_late = time.process_time() > end and len(record.sights) > _FEWEST - 2 * job.shape.gravity
        if len(record.replies) >= _REPLIES or is_late or not (pause or starts):
            break
        if not pause:
            pause, position, line = rng.choice(starts)
        if position.count(".") < 2 or not (quiet := rules.quiet_moves(position)):
            pause = None
            continue
        blocks = rules.winning(position, "XO"[game.seat]) & set(quiet)
        move = rng.choice(sorted(blocks) if blocks and rng.random() < 0.8 else quiet)
        earlier, seconds = pause, job.seconds * (1 if record.replies else 2)
        try:
            reply, pause = _real_reply(game, rules, pause, position, move, seed, seconds)
        except OutOfTime:
            if not record.replies:
                return record._replace(is_slow=True)
            end, pause = 0, None
            if len(record.sights) < _FEWEST:
                break
            continue
        record.replies.append(reply)
        if pause and reply.move is not None:
            position, line = rules.after(reply.position, reply.move), [*line, reply.position]
            record.sights.append(Sight(position, pause.variables))
            if len(line) > len(record.longest):
                record.longest[:] = line
            if reply.seconds > _QUICK and len(record.sights) > 1:
                starts = [each for each in starts if each[0] is not earlier or rng.random() < 0.3]
                starts.append((pause, position, line))
    return record


def doubtful_replies(game: Game, record: Record, job: FitJob) -> Iterator[Reply]:
    """Those of every game, if the player's code names a variable that could hold their history.

    There are none on a larger board than tic-tac-toe's, and no more once the time is up.
    """
    rules, end = Rules(job.shape), time.process_time() + _EVERY_GAME_FACTOR * job.seconds

    def onward(pause: Pause, position: str) -> Iterator[Reply]:
        for move in rules.quiet_moves(position) if position.count(".") > 1 else ():
            if time.process_time() < end:
                reply, after = _real_reply(game, rules, pause, position, move, 0, 2 * job.seconds)
                yield reply
                if after and reply.move is not None:
                    yield from onward(after, rules.after(reply.position, reply.move))

    named = {name for code in game.code for name in (*code.co_names, *code.co_freevars)}
    named |= {name for code in game.code for name in code.co_varnames}
    has_history = not named.isdisjoint(changing_names(record.sights, game.keys.board))
    if has_history and job.shape.cells <= 9 and not game.is_wild:
        with suppress(OutOfTime):
            yield from onward(game.route.pause, _start(game, job))


def _start(game: Game, job: FitJob) -> str:
    return "".join("X" if i == game.keys.board.opening else "." for i in range(job.shape.cells))


def _real_reply(
    game: Game, rules: Rules, pause: Pause, position: str, move: int, seed: int, seconds: float
) -> tuple[Reply, Pause | None]:
    """The reply to a person's move, and the next pause if the game goes on."""
    (board, moves, mark, _), cell = game.keys, rules.landing(position)[move]
    pause.variables.restore()
    read, asked = pause.variables.reader(board.paths), rules.after(position, move)
    expected = [mark if i == cell else c for i, c in enumerate(read())]
    reading = Reading(read, board.free, expected, [])
    seed_generators(seed)
    before, started, taken, after = Generators.now(), time.process_time(), None, None
    with suppress(Exception), time_limit(seconds):
        taken, after = reply_to(game.route.session, pause, moves[move], reading, keeps=True)
    spent, drew = time.process_time() - started, before != Generators.now() or game.is_wild
    reply = None if taken is None else taken % len(moves)
    is_legal = reply is not None and rules.landing(asked).get(reply) == taken
    is_over = reply in rules.winning(asked, "XO"[game.seat]) or asked.count(".") < 2
    return Reply(asked, reply, seed, drew, spent), after if is_legal and not is_over else None


def is_understood(record: Record, rules: Rules) -> bool:
    legal = [reply.move in rules.landing(reply.position) for reply in record.replies]
    return len(record.sights) > 1 and sum(legal) >= _LEGAL * len(legal)


def seat_code(game: Game, record: Record, job: FitJob, script: str, learns: bool) -> str | None:
    """The part of an adapter for one seat. None unless it gives the replies of the real games."""
    for text in _drafts(game, record, job, script, learns):
        space: dict[str, Any] = {}
        with suppress(Exception, OutOfTime):
            exec(f"{IMPORT} Click, OwnGame\n{text}", space)
            own: OwnGame = space["XO"[game.seat]]
            seed_generators(0)
            with time_limit(3 * job.seconds):
                own.stand_at(game.route.session, game.route.pause, "XO"[game.seat])
            fits = (game.is_wild or _repeats(own, record, job)) and _keeps_track(own, game, job)
            if fits and all(
                _gives(own, reply, job) for reply in doubtful_replies(game, record, job)
            ):
                if game.seat or learns or not game.route.drew:
                    return text
                with time_limit(3 * job.seconds):
                    tosses = _tosses(own)
                return text.replace(
                    "    seed=", f"    tosses={tosses},\n    seed=" if tosses else "    seed="
                )
    return None


def _drafts(game: Game, record: Record, job: FitJob, script: str, learns: bool) -> Iterator[str]:
    board, mark, shape = game.keys.board, "XO"[game.seat], job.shape
    if not (cells := cells_code(record.sights, board.paths, shape, board.free)):
        return
    for rounds in [[], record.longest][: 2 - shape.gravity]:
        lines = [f"held = dict(zip(BOARD_{mark}, {cells}))"]
        lines += followers(record.sights, board, shape, counts=not rounds)
        options = [f"answers={list(game.route.answers)!r}"] * bool(game.route.answers)
        options += [f"moves={game.keys.moves!r}", f"board=BOARD_{mark}"]
        options += [f"variables=variables_{mark.lower()}"]
        options += [f"rounds={rounds!r}"] * bool(rounds)
        options += [f"seed={game.route.seed}"] * (game.route.drew and not learns)
        listed = "".join(f"    {each},\n" for each in [repr(script), *options])
        for wordy, brief in ((", at=None", ""), ("control=", ""), ("at=", "")):
            listed = listed.replace(wordy, brief)
        yield (
            f"BOARD_{mark} = {code_for_paths(board.paths, shape)}\n\n\n"
            f"def variables_{mark.lower()}(position):\n"
            + indent("\n".join([*lines, "return held"]), "    ")
            + f"\n\n\n{mark} = OwnGame(\n{listed})"
        )


def _repeats(own: OwnGame, record: Record, job: FitJob) -> bool:
    """Whether each position alone gets the reply that it got in a game, with the same draws."""
    end = time.process_time() + job.seconds / 4
    for number, reply in enumerate(
        sorted(record.replies, key=lambda reply: reply.seconds > _QUICK)
    ):
        if number > 1 and time.process_time() > end:
            break
        if not _gives(own, reply, job):
            return False
    return True


def _gives(own: OwnGame, reply: Reply, job: FitJob) -> bool:
    differs = _tried(own, reply.position, None, reply.seed, job) != reply.move
    return not differs or not _is_steady(own, reply.position, reply.seed, job)


def _is_steady(own: OwnGame, position: str, seed: int, job: FitJob) -> bool:
    """Whether the same draws give the same reply. If not, a clock or the like has a say."""
    return len({_tried(own, position, None, seed, job) for _ in range(3)}) == 1


def _keeps_track(own: OwnGame, game: Game, job: FitJob) -> bool:
    """Whether late positions get replies too, and the same ones whichever move came last."""
    end, moved = time.process_time() + job.seconds / 4, list[bool]()
    for probe in job.probes[game.seat]:
        if len(moved) > _FEWEST and time.process_time() > end:
            break
        lasts = own.last_moves(probe.position)
        replies = [_tried(own, probe.position, last, 0, job) for last in {lasts[0], lasts[-1]}]
        if len(set(replies)) > 1 and not game.is_wild and _is_steady(own, probe.position, 0, job):
            return False
        moved.append(replies[0] in probe.legal)
    return sum(moved) >= _LEGAL * len(moved)


def _tried(own: OwnGame, position: str, last: int | None, seed: int, job: FitJob) -> int | None:
    seed_generators(seed)
    try:
        with time_limit(2 * job.seconds):
            return own.reply(position, last)
    except (LostTrack, NameError, PermissionError):
        raise
    except Exception:
        if own.has_window:  # a stand-in may be to blame
            raise
        return None


def _tosses(own: OwnGame) -> int:
    """How many of a new game's first draws must be fixed for the computer to start."""

    def starts(tosses: int, seed: int) -> bool:
        with suppress(OutOfTime), time_limit(3 * _QUICK):
            return len(own.opening(tosses, partial(seed_generators, seed))) == 1
        return True  # it is thinking

    for tosses in range(3):
        if all(starts(tosses, seed) for seed in range(6)):
            return tosses
    raise LostTrack("too many draws decide who starts")


def effort(game: Game) -> int:
    """Roughly how much work its first reply was."""
    return int(math.log2(game.calls + 1))
