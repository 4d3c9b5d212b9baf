"""Whether a board is listed, searched or refused, known before any position is listed."""

import math
from functools import lru_cache

from perfectplay.solver.games.base import Game
from perfectplay.solver.games.lines import LineGame
from perfectplay.support.errors import InputError
from perfectplay.support.limits import fits, memory

MAX_CELLS = 30  # both sides' cells share one 64-bit bitboard
MAX_DEPTH = 10  # the digits of two stacks share 24 bits
MAX_BOARDS = 2**31 - 1  # nodes and slots are 32-bit
_BYTES_PER_NODE = 20  # at the peak of a solve


def can_be_searched(game: Game) -> bool:
    """Whether it is Connect Four on a board of at most 7x6."""
    is_connect4 = isinstance(game, LineGame) and game.gravity and game.k == 4
    return is_connect4 and game.width <= 7 and game.height <= 6  # type: ignore[attr-defined]


def is_listed(game: Game) -> bool:
    """Whether its truth comes from a graph of all positions. If not, it comes from search."""
    return not (isinstance(game, LineGame) and can_be_searched(game)) or _fits(game, True)


def too_large_to_list(game: Game, who: str = "This") -> InputError:
    return InputError(
        f"{who} needs every position of the game, and {game} has too many to list; "
        "use a smaller board, such as connect4:5x4."
    )


def require_listed(game: Game, who: str) -> None:
    if not is_listed(game):
        raise too_large_to_list(game, who)


def check_game_fits(game: LineGame, *, reduced: bool) -> None:
    if not _fits(game, reduced):
        exponent = log_boards(game)
        size = f"{10 ** (exponent % 1):.1f}e{int(exponent)}"
        family = "connect4:5x5 or connect4:6x4" if game.gravity else "mnk:4x4:4 or mnk:6x3:3"
        if game.depth > MAX_DEPTH and exponent < 9:
            raise InputError(f"A column holds at most {MAX_DEPTH} pieces, and {game} is taller.")
        raise InputError(
            f"{game} has up to {size} positions, too many to {'solve' if reduced else 'list'} in "
            f"this machine's {memory() / 1e9:.0f} GB; boards up to {family} fit in 2 GB"
            f"{', and four in a line is searched up to 7x6' * game.gravity}."
        )


def _fits(game: LineGame, reduced: bool) -> bool:
    if game.cells > MAX_CELLS or game.depth > MAX_DEPTH:
        return False
    boards = 10 ** log_boards(game)
    nodes = boards / len(game.symmetries) if reduced else boards
    return boards <= MAX_BOARDS and fits(nodes * _BYTES_PER_NODE)


@lru_cache(maxsize=16)
def log_boards(game: LineGame) -> float:
    """log10 of the boards with as many X's as O's or one more: a bound on the positions."""
    if game.cells > 200:  # all boards, times the share that a normal curve gives those counts
        stack = (game.depth + 1) * math.log10(2) if game.gravity else math.log10(3)
        return game.moves * stack + math.log10(2 / math.sqrt(math.pi * game.cells))
    shapes = [1]  # by ply: the ways to choose the filled cells
    for _ in range(game.moves):
        shapes = [
            sum(shapes[max(0, ply - game.depth) : ply + 1])
            for ply in range(len(shapes) + game.depth)
        ]
    return math.log10(sum(ways * math.comb(ply, ply // 2) for ply, ways in enumerate(shapes)))
