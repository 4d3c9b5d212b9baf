"""Read a table's keys: as cells on a grid, and as the rules' own states in any other game."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from perfectplay.agents.adapters.conventions import Conventions, symbol
from perfectplay.agents.adapters.sheets import is_sequence
from perfectplay.agents.adapters.tables.numerals import unwrapped
from perfectplay.solver.games.base import Game
from perfectplay.solver.graphs.base import Graph
from perfectplay.support.arrays import Ints
from perfectplay.support.errors import InputError

UNREADABLE, IMPOSSIBLE = -1, -2  # in place of a key's node
_LONGEST_KEY = 2000
_WRAPPING = re.compile(r"array|,\s*dtype=[^()]*|\bb(?=['\"].['\"])|[\[\]()]")
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s,'"]+)""")
_PLAYER_LAST = re.compile(r"""(.+?)['"]?([XO])['"]?""", re.IGNORECASE | re.DOTALL)
_PLAYER_FIRST = re.compile(r"""['"]?([XO])['"]?(?:[:|_]|, )(.+)""", re.IGNORECASE | re.DOTALL)
_MOVES_LAST = [
    re.compile(rf"(?:{move})\Z")
    for move in (r"[(\[][0-9]+, ?[0-9]+[)\]]", "[0-9]{1,3}", "[0-9]", "[0-9], ?[0-9]")
]
_SEPARATORS = set("-_|:,;# ")
_FIRST_STAND_IN = 0xF0000  # a private-use character
_symbol = lru_cache(maxsize=1024)(symbol)


class GridKeys:
    """A key as text with a letter for each cell, before it is known which mark means what.

    A mark such as -1 gets a stand-in. If the key names the player to move, that letter follows.
    """

    def __init__(self, cells: int, *, heed_players: bool) -> None:
        self._cells, self._heed_players = cells, heed_players
        self._letters: dict[str, str] = {}
        self.has_padded = False  # some key was a number
        self._board_in_text = lru_cache(maxsize=2**16)(self._board)  # Q[board, move] repeats them

    def read(self, key: Any) -> str | None:
        """None unless it is a board, alone or with the player X or O."""
        if board := self.board(key):
            return board
        for rest, player in _with_player(key):
            if board := self.board(rest):
                return board + player.upper()
        return None

    def board(self, key: object) -> str | None:
        """None unless it has as many cells as the board, and at most three different marks."""
        if isinstance(key, str) and len(key) == self._cells and key.isascii():
            return key.upper() if len(set(key.upper())) <= 3 else None
        return self._board_in_text(key) if isinstance(key, str) else self._board(key)

    def padded(self, key: object) -> str | None:
        """A key such as 000010002, which a spreadsheet or `int` has made the number 10002."""
        short = re.fullmatch(r"0|[12][012]*", str(key)) and len(str(key)) < self._cells
        self.has_padded |= bool(short) and str(key) != "0"
        return str(key).zfill(self._cells) if short else None

    def split(self, key: object) -> tuple[str, Any] | None:
        """A key of Q[board, move] as its two parts, also once it has been made text."""
        if isinstance(key, tuple) and len(key) > 1:
            head = key[0] if len(key) == 2 else key[:-1]
            board = self.read(head) or self.padded(head)
            return (board, key[-1]) if board else None
        if not isinstance(key, str) or len(key) > _LONGEST_KEY:
            return None
        text = _without_brackets(unwrapped(key))
        for found in filter(None, (move.search(text) for move in _MOVES_LAST)):
            for head in _trimmed(text[: found.start()]):
                if board := self.read(head):
                    return board, found[0]
        return None

    def nodes(self, boards: list[str], graph: Graph, how: Conventions) -> Ints:
        """[key]: its node when the marks are those of `how`, or why it has none."""
        first, second, empty = (ord(self.letter(mark)) for mark in how.marks or "XO.")
        table = self.array(boards)
        letters, players = table[:, :-1], table[:, -1]
        own, other = letters == first, letters == second
        o_moves = own.sum(axis=1) != other.sum(axis=1)
        cells = np.where(o_moves[:, None] & how.relative, other + 2 * own, own + 2 * other)
        nodes = graph.nodes_of(cells.astype(np.int8))
        # A floating piece can add up to the code of another board.
        exists = (nodes >= 0) & (graph.states(nodes.clip(0)) == cells).all(axis=1)
        if self._heed_players and not how.relative and np.isin(players, (first, second)).all():
            exists &= players != np.where(o_moves, first, second)
        readable = (own | other | (letters == empty)).all(axis=1)
        return np.where(readable, np.where(exists, nodes, IMPOSSIBLE), UNREADABLE)

    def array(self, boards: list[str]) -> Ints:
        """[key, cell + 1]: the letters as numbers. The last is the player's, or 0."""
        return np.array(boards, f"U{self._cells + 1}").view(np.int32).reshape(-1, self._cells + 1)

    def text(self, board: str) -> str:
        marks = [self.mark(ord(letter)) for letter in board[: self._cells]]
        return ("" if len("".join(marks)) == len(marks) else ",").join(marks)

    def mark(self, code: int) -> str:
        return next((s for s, letter in self._letters.items() if ord(letter) == code), chr(code))

    def letter(self, mark: object) -> str:
        if len(text := _symbol(str(mark))) == 1:
            return text
        if text not in self._letters and len(self._letters) < 1000:
            self._letters[text] = chr(_FIRST_STAND_IN + len(self._letters))
        return self._letters.get(text, "\ufffd")

    def _board(self, key: object) -> str | None:
        for marks in _readings(key, self._cells):
            if len(marks) == self._cells and len(set(map(_symbol, distinct := set(marks)))) <= 3:
                return "".join(map({mark: self.letter(mark) for mark in distinct}.get, marks))  # type: ignore[arg-type]
        return None


class StateKeys:
    """A key as the number of a state. It is that state, or its position as `tabulate` writes it."""

    def __init__(self, game: Game) -> None:
        self._game = game

    def read(self, key: object) -> int | None:
        with suppress(InputError):
            return int(self._game.parse(unwrapped(key) if isinstance(key, str) else key)[0])
        return None

    board = read

    def padded(self, key: object) -> None:
        return None

    def split(self, key: object) -> tuple[int, Any] | None:
        """A key of Q[state, action] as its two parts, also as `str` writes it."""
        pairs = [key] if isinstance(key, tuple) and len(key) == 2 else []
        if isinstance(key, str) and len(text := _without_brackets(key)) <= _LONGEST_KEY:
            commas = [found.start() for found in re.finditer(",", text)][:-9:-1]
            pairs = [(_without_quotes(text[:at]), text[at + 1 :]) for at in commas]
        return next(((s, move) for head, move in pairs if (s := self.read(head)) is not None), None)

    def nodes(self, boards: list[int], graph: Graph, how: Conventions) -> Ints:
        return graph.nodes_of(np.array(boards, np.int64))


Keys: TypeAlias = GridKeys | StateKeys


def _readings(key: Any, cells: int) -> Iterator[list[str]]:
    """The ways to split a key into marks, the most usual first."""
    if isinstance(key, bytes):
        key = _from_bytes(key, cells)
    if isinstance(key, np.ndarray | np.generic):
        key = key.tolist()
    if isinstance(key, tuple | list):
        rows = [row if is_sequence(row) else [row] for row in key]
        if sum(map(len, rows)) == cells:
            yield [_mark_text(mark) for row in rows for mark in row]
        elif all(isinstance(row, str) and len(row) * len(key) == cells for row in key):
            yield list("".join(key))
    elif isinstance(key, str | int) and len(text := unwrapped(str(key))) <= _LONGEST_KEY:
        bare = _WRAPPING.sub("", _without_quotes(text))
        if "'" in bare or '"' in bare:
            yield ["".join(groups) for groups in _QUOTED.findall(bare)]
            return
        yield re.split(r"[,;|/]", bare)
        yield bare.replace("|", " ").replace("/", " ").split()
        joined = re.sub(r"[|/\r\n]", "", bare)
        yield list(joined)
        yield re.findall(r"-1|\S", joined)


def _mark_text(mark: object) -> str:
    return mark.decode("latin1") if isinstance(mark, bytes) else unwrapped(str(mark))


def _from_bytes(key: bytes, cells: int) -> Any:
    """What `board.tobytes()` gives, for whole numbers or floats."""
    size, rest = divmod(len(key), cells)
    if rest or size not in (1, 2, 4, 8) or (min(key) >= ord(" ") and key.isascii()):
        return key.decode("latin1")
    whole = np.frombuffer(key, f"<i{size}")
    return whole if size == 1 or abs(whole).max() < 128 else np.frombuffer(key, f"<f{size}")


def _with_player(key: object) -> Iterator[tuple[object, str]]:
    """The ways to split a key into a board and the letter X or O."""
    if isinstance(key, tuple) and len(key) == 2:
        for rest, player in (key, key[::-1]):
            if isinstance(player, str) and player.upper() in ("X", "O"):
                yield rest, player
    elif isinstance(key, str) and len(text := _without_brackets(key)) <= _LONGEST_KEY:
        if found := _PLAYER_LAST.fullmatch(text):
            yield from ((head, found[2]) for head in _trimmed(found[1]))
        if found := _PLAYER_FIRST.fullmatch(text):
            yield found[2], found[1]


def _trimmed(text: str) -> Iterator[str]:
    """The text, and then without each separator at its end, as those may also be empty cells."""
    yield text
    for cut in (1, 2):
        if _SEPARATORS.issuperset(text[-cut:]):
            yield text[:-cut]


def _without_brackets(text: str) -> str:
    return text[1:-1] if text[:1] + text[-1:] in ("()", "[]") else text


def _without_quotes(text: str) -> str:
    return text[1:-1] if text[:1] + text[-1:] in ("''", '""') and text.count(text[0]) == 2 else text
