"""Fit a piece of a program to the game: its marks, its board, its seats and its answer."""

import ast
from collections.abc import Callable, Iterator
from itertools import islice
from types import CodeType
from typing import Any, NamedTuple

from perfectplay.agents.adapters.programs import words
from perfectplay.agents.adapters.programs.drafts import Draft, adapter_text
from perfectplay.agents.adapters.programs.layouts import Shape
from perfectplay.agents.adapters.programs.preparation import Preparation
from perfectplay.agents.adapters.programs.settings import ProgramSettings
from perfectplay.agents.adapters.programs.setups import Unfit, drafts_of
from perfectplay.agents.adapters.programs.sides import (
    Order,
    Pair,
    computers_mark,
    fills_from_row_zero,
    is_among,
    is_side,
    pairs_of_marks,
)
from perfectplay.agents.adapters.programs.syntax import calls_in
from perfectplay.agents.adapters.programs.trials import (
    START_FACTOR,
    Probe,
    Result,
    read_move,
    readings_of,
    results_of,
    tracing,
    written_move,
)
from perfectplay.agents.adapters.programs.turns import UnreadableTurn
from perfectplay.agents.adapters.programs.values import Values, known

_FIRST_LOOK = 5  # positions in which a draft must make some move
_OUR_FAULT = ("NameError", "AttributeError", "UnboundLocalError", "no answer")


class FitJob(NamedTuple):
    """What to look for. From `seats` on, it is what the user has said, which binds the search."""

    shape: Shape
    probes: dict[int, list[Probe]]  # for each seat, the latest positions first
    seconds: float  # for one call
    seats: tuple[int, ...] = ()
    board: str | None = None
    marks: tuple[Any, ...] | None = None
    one_based: bool = False
    relative: bool = False


class Piece(NamedTuple):
    """Code that may be the computer's turn."""

    name: str
    roots: list[ast.AST]
    order: Order
    prepare: Callable[[ProgramSettings], Iterator[tuple[Preparation, list[ast.stmt]]]]
    places: bool  # the program's own code puts the mark on the board; if not, it gives an `answer`
    is_checked: bool = False  # a test that is left out stands between the move and the board


class Fit(NamedTuple):
    piece: Piece
    draft: Draft
    marks: dict[int, Pair]  # for each seat, the computer's and its opponent's
    moves: dict[Probe, int | None]
    errors: list[str]
    notes: list[str]
    rival: str = ""  # another reading of its answer that is as legal, and plays differently

    @property
    def legal(self) -> float:
        return sum(move in probe.legal for probe, move in self.moves.items()) / len(self.moves)

    @property
    def is_sound(self) -> bool:
        """Whether its faults, if any, are the program's own."""
        if any(error.startswith(_OUR_FAULT) for error in self.errors) and self.legal < 0.9:
            return False
        if self.piece.is_checked and self.legal < 1:
            return False
        answered = sum(move is not None for move in self.moves.values()) / len(self.moves)
        is_shown = self.piece.places and bool(self.draft.answer)  # the program shows what it meant
        varies = len(set(self.moves.values()) - {None}) > 2
        return varies and (
            self.legal >= (0.7 if self.piece.places else 0.85) or (is_shown and answered >= 0.9)
        )

    @property
    def text(self) -> str:
        return adapter_text(self.draft, self.marks)


class Fitter:
    def __init__(self, values: Values, job: FitJob) -> None:
        self.values, self.job = values, job
        self.pairs = [job.marks[:2]] if job.marks else pairs_of_marks(values)
        self.sizes: set[tuple[int, int]] = set()  # of the boards that were seen
        self.misses: list[tuple[Piece, str, str]] = []  # with the reason, and the nearest adapter

    def fit(self, piece: Piece) -> Fit | None:
        """The reading in which most moves are legal. Raises Unreadable."""
        best: Fit | None = None
        for marks in self.pairs:
            try:
                fits = list(self._until_legal(self._fits(piece, marks)))
            except UnreadableTurn:
                if best or marks is not self.pairs[0]:
                    continue
                raise
            found = max(fits, key=lambda fit: fit.legal, default=None)
            if found and (not best or found.legal > best.legal):
                best = found
            elif found and best and found.legal == 1 and not self._ignores_other(found):
                best = found if self._has_same_own(best, found) else best
            if best and best.legal == 1 and not self._ignores_other(best):
                break
        return best

    def _until_legal(self, fits: Iterator[Fit]) -> Iterator[Fit]:
        for fit in fits:
            if fit.legal == 1:
                yield self._right_way_up(fit) if self.job.shape.gravity else fit
                return
            yield fit

    def _right_way_up(self, fit: Fit) -> Fit:
        """A function that only names a column may play legally on a board that is upside down."""
        if fit.piece.places or not fit.draft.answer or not fit.draft.upturned:
            return fit
        draft = fit.draft._replace(boards=fit.draft.upturned)
        other = fit._replace(draft=draft)
        moves = {p: m for seat in fit.marks for p, m in self.replay(other, seat).items()}
        other = other._replace(moves=moves)
        if other.legal < 1 or moves == fit.moves:
            return fit
        floor_first = fills_from_row_zero(self.values)
        if floor_first is None:
            return fit._replace(rival=other.text)
        return fit if fit.draft.boards[0].layout.is_floor_first == floor_first else other

    def _has_same_own(self, fit: Fit, other: Fit) -> bool:
        return any(own == each for own, _ in fit.marks.values() for each, _ in other.marks.values())

    def _ignores_other(self, fit: Fit) -> bool:
        """Whether it plays the same against a mark that it cannot know."""
        seat, (own, other) = next(iter(fit.marks.items()))
        if len(self.pairs) == 1 or not isinstance(other, int | str):
            return False
        stranger = "?" if isinstance(other, str) else 7
        moves = self.replay(fit._replace(marks={seat: (own, stranger)}), seat)
        return all(fit.moves.get(probe, move) == move for probe, move in moves.items())

    def replay(self, fit: Fit, seat: int) -> dict[Probe, int | None]:
        marks = fit.marks.get(seat) or next(iter(fit.marks.values()))
        results = list(self.run(fit.draft, seat, marks))
        return {r.probe: self._move(r, fit.draft.answer, marks[0]) for r in results}

    def functions_run(self, fit: Fit, seat: int) -> set[str]:
        """The full names of the program's functions that its moves in a seat run."""
        files, run = set(map(str, self.values.outline.trees)), set[CodeType]()
        with tracing(lambda frame, *_: run.add(frame.f_code)):
            self.replay(fit, seat)
        return {code.co_qualname for code in run if code.co_filename in files}

    def run(self, draft: Draft, seat: int, marks: Pair) -> Iterator[Result]:
        text = adapter_text(draft, {seat: marks}, for_trial=True)
        self.values.restart()
        return results_of(text, self.values.program, self.job.probes[seat], self.job.seconds)

    def _move(self, result: Result, reading: str, own: Any) -> int | None:
        if reading:
            return read_move(reading, result, own, self.job.shape)
        return written_move(result, own, self.job.shape)

    def _fits(self, piece: Piece, marks: Pair) -> Iterator[Fit]:
        for flipped in (False, True):
            settings = ProgramSettings(
                self.values, piece.roots, self.job.shape, marks, piece.order, flipped
            )
            for preparation, body in piece.prepare(settings):
                if not piece.places and not all(is_among(m, marks) for m in settings.given_marks):
                    continue
                try:
                    drafts = list(
                        drafts_of(preparation, body, START_FACTOR * self.job.seconds, self.sizes)
                    )
                except (Unfit, UnreadableTurn) as error:
                    reason = str(error) if isinstance(error, Unfit) else f"it depends on {error}"
                    self.misses.append((piece, reason, preparation.sketch(body)))
                    if isinstance(error, UnreadableTurn):
                        raise
                    continue
                for draft in filter(self._is_allowed, drafts):
                    if draft.boards[-1].is_opponents and not piece.places:
                        continue  # nothing would show which board is whose
                    if fit := self._tried(piece, draft, settings):
                        yield fit
            if not settings.has_doubts:
                return

    def _is_allowed(self, draft: Draft) -> bool:
        layout, job = draft.boards[0].layout, self.job
        return job.board in (None, layout.kind) and (
            not job.marks or layout.blank == repr(job.marks[2])
        )

    def _tried(self, piece: Piece, draft: Draft, settings: ProgramSettings) -> Fit | None:
        tried = (
            self._in_seat(piece, draft, s, self._ways(piece, settings, s))
            for s in self._seats(piece, settings)
        )
        if not (fits := [fit for fit in tried if fit]):
            return None
        if not (piece.order.seats or self.job.seats or settings.follows_choice):
            searches = any(map(settings.outline.searches, settings.outline.functions))
            least = max(map(_lead_of_own_wins, fits)) - (2 if searches else 6)
            fits = [fit for fit in fits if _lead_of_own_wins(fit) >= min(least, 0)]
        best = max(fits, key=lambda fit: fit.legal)
        fits = [fit for fit in fits if fit.draft.answer == best.draft.answer]
        return best._replace(
            marks={seat: pair for fit in fits for seat, pair in fit.marks.items()},
            moves={probe: move for fit in fits for probe, move in fit.moves.items()},
            errors=[error for fit in fits for error in fit.errors],
            notes=list(dict.fromkeys(settings.notes)),
        )

    def _seats(self, piece: Piece, settings: ProgramSettings) -> tuple[int, ...]:
        values, order = self.values, piece.order
        if self.job.seats or order.seats != (0,) or order.takes_turns:
            return self.job.seats or order.seats or (0, 1)
        sides = [v for v in values.outline.reads(*piece.roots) if is_side(values, v)]
        is_drawn = any(len(values.of_variable(side, True)) > 1 for side in sides)
        if settings.sides and self._holds_person(piece) and not is_drawn:
            starts = all(
                [held] == values.of_variable(v, True) for v, held in settings.sides.items()
            )
            return (0,) if starts else (1,)
        return (0, 1) if is_drawn or (sides and self._holds_person(piece)) else (0,)

    def _holds_person(self, piece: Piece) -> bool:
        """Whether the same code makes a person's moves too, as `players[turn].move(board)` does."""
        outline = self.values.outline
        called = [outline.callees(call) for root in piece.roots for call in calls_in(root)]
        is_shared = any(len(each) > 1 and any(map(outline.asks, each)) for each in called)
        return is_shared and piece.order.seats == (0,) and not piece.order.takes_turns

    def _ways(self, piece: Piece, settings: ProgramSettings, seat: int) -> list[Pair]:
        """The computer's mark and its opponent's in a seat, the likeliest first."""
        values, marks = self.values, settings.marks
        starters = [
            value
            for variable in [*piece.order.pinned, *values.outline.reads(*piece.roots)]
            if is_side(values, variable)
            and not words.says(variable.name, words.HUMAN | {"second", "next"})
            if len(held := values.of_variable(variable, True)) == 1
            for value in known(held)
            if is_among(value, marks)
        ]
        usual = (
            marks[::-1] if starters and starters[0] == marks[1] and not self.job.marks else marks
        )
        ways = [usual, usual[::-1]] if seat == 0 else [usual[::-1], usual]
        if self.job.relative:
            return [marks]
        if self.job.marks or (starters and self._holds_person(piece) and not self.job.seats):
            return ways[:1]
        owns = [v for v in piece.order.pinned.values() if is_among(v, marks) and isinstance(v, str)]
        if not owns and not settings.follows_choice:
            owns = settings.given_marks * (not piece.places) or computers_mark(values, marks)
        if not piece.order.seats and not self.job.seats:
            return [way for way in ways[:1] if not owns or way[0] in owns]
        ways.sort(key=lambda way: bool(owns) and way[0] not in owns)
        return ways

    def _in_seat(self, piece: Piece, draft: Draft, seat: int, ways: list[Pair]) -> Fit | None:
        fits = []
        for marks in ways:
            running = self.run(draft, seat, marks)
            results = list(islice(running, _FIRST_LOOK))
            if results[-1].error.startswith("no answer"):
                self.misses.append(
                    (piece, f"it gave {results[-1].error}", adapter_text(draft, {seat: marks}))
                )
                raise UnreadableTurn("time")
            if not self._read(piece, draft, seat, marks, results):
                reason = next((r.error for r in results if r.error), "it made no move")
                self.misses.append(
                    (
                        piece,
                        reason,
                        adapter_text(
                            draft._replace(answer="" if piece.places else "answer"), {seat: marks}
                        ),
                    )
                )
                continue
            if fit := self._read(piece, draft, seat, marks, results + list(running)):
                fits.append(fit)
                if fit.legal == 1 and (piece.places or not _plays_other_side(fit)):
                    return fit
        return max(fits, key=lambda fit: fit.legal, default=None)

    def _read(
        self, piece: Piece, draft: Draft, seat: int, marks: Pair, results: list[Result]
    ) -> Fit | None:
        """The reading of these results in which most moves are legal."""
        readings = [""]
        if not piece.places:
            answers = [result.answer for result in results]
            readings += readings_of(answers, draft.boards[0].layout, self.job.shape, may_swap=False)
            readings = [r for r in readings if "- 1" in r or not r or not self.job.one_based]
        errors = [result.error for result in results if result.error]
        fits = [
            Fit(piece, draft._replace(answer=reading), {seat: marks}, moves, errors, [])
            for reading in readings
            if (moves := {r.probe: self._move(r, reading, marks[0]) for r in results})
        ]
        fits = [fit for fit in fits if any(move is not None for move in fit.moves.values())]
        best = max(fits, key=lambda fit: fit.legal, default=None)
        if best is None or not (piece.places or best.legal):
            return None
        rivals = [f for f in fits if f.legal == best.legal and f.moves != best.moves]
        return best._replace(rival=rivals[0].text if rivals else "")


def _plays_other_side(fit: Fit) -> bool:
    return _lead_of_own_wins(fit) < -1


def _lead_of_own_wins(fit: Fit) -> int:
    """Where both sides can win at once: how much more often it takes its own cell than theirs."""
    both = {p: move for p, move in fit.moves.items() if p.wins and p.losses}
    return sum((move in probe.wins) - (move in probe.losses) for probe, move in both.items())
