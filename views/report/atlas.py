"""The tables that a page looks things up in, packed into one compressed block."""

import base64
import json
import zlib
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from perfectplay.agents.policy import Policy
from perfectplay.analysis.excerpts.agent_play import observe
from perfectplay.analysis.excerpts.boards import Boards, places_in
from perfectplay.solver.games.lines import LineGame
from perfectplay.support.arrays import Array, Floats, Ints
from perfectplay.support.errors import printable
from perfectplay.views.graph import tiles
from perfectplay.views.graph.layout import WIDTH
from perfectplay.views.graph.scene import Scene
from perfectplay.views.positions import move_name, picture_of
from perfectplay.views.wording import describe_value

CERTAIN = 10_000  # a probability is a whole number of these parts


def quantised(probabilities: Floats) -> Ints:
    """[row, choice]. Only 0 becomes 0, and only a row's sole choice becomes CERTAIN."""
    possible = probabilities > 0
    highest = CERTAIN - (possible.sum(axis=1, keepdims=True) > 1)
    return np.clip(np.rint(probabilities * CERTAIN), possible, highest).astype(np.uint16)


class _Shared(NamedTuple):
    """One board of each class. A policy that knows only classes is stored for these."""

    boards: Boards
    board_rows: Ints  # [board of the page]: the row of its class
    move_rows: Ints  # [move of the page]: the same move's row there


class Atlas:
    """Some boards with all their moves, agents on them, and perhaps a graph that is drawn."""

    def __init__(self, boards: Boards, scene: Scene | None = None) -> None:
        if scene:
            drawn = scene.excerpt.boards
            boards = Boards.joined([drawn.members()[1] if scene.excerpt.reduced else drawn, boards])
        self.game, self.boards = boards.game, boards.distinct()
        self._arrays: dict[str, Array] = {}
        self._texts: dict[str, list[Any]] = {}
        self._about: dict[str, Any] = {"certain": CERTAIN, "grid": None}
        self._add_boards()
        if isinstance(self.game, LineGame):
            self._add_grid(self.game)
        else:
            self._texts["pictures"] = [picture_of(self.game, p) for p in self.boards.positions]
        if scene:
            self._add_graph(scene)

    def index(self, positions: list[str]) -> list[int]:
        rows: list[int] = self.boards.rows_of(Boards.at(self.game, positions)).tolist()
        return rows

    def add_policy(self, policy: Policy, seats: tuple[int, ...], label: str = "") -> dict[str, Any]:
        """Store a policy's answers, and give what the page needs to find them."""
        shared = policy.graph.reduced
        boards = self._shared.boards if shared else self.boards
        seen = observe(policy, seats, boards)
        chances = quantised(np.column_stack([seen.probabilities, seen.failure]))
        looks = tiles.agent_looks(seen.standing, 1 - seen.p_optimal)
        name = f"policy{len(self._arrays)}"
        self._add(f"{name}Moves", chances[:, :-1][boards.legal], "u2")
        self._add(f"{name}Boards", np.stack([chances[:, -1], looks, seen.missing]), "u2")
        if shared:
            self._add("sharedBoard", self._shared.board_rows, "i4")
            self._add("sharedMove", self._shared.move_rows, "i4")
        how = {"shared": shared, "sampled": policy.sampled, "exact": policy.exact}
        return {"table": name, "label": label, **how}

    def packed(self) -> dict[str, Any]:
        texts = np.frombuffer(json.dumps(self._texts).encode(), "<u1")
        blob, places = bytearray(), {}
        for name, array in (self._arrays | {"texts": texts}).items():
            blob += bytes(-len(blob) % 4)
            places[name] = [array.dtype.str[1:], len(blob), array.size]
            blob += array.tobytes()
        packed = base64.b64encode(zlib.compress(blob, 4)).decode()
        return self._about | {"places": places, "blob": packed}

    @cached_property
    def _shared(self) -> _Shared:
        boards, moves = self.boards, self.boards.moves
        nodes, columns = boards.graph.locate(boards.states)
        _, firsts, board_rows = np.unique(nodes, return_index=True, return_inverse=True)
        keys = board_rows[moves.rows] * self.game.moves + columns[moves.rows, moves.columns]
        rows, own = boards.legal[firsts].nonzero()
        stored = rows * self.game.moves + columns[firsts[rows], own]
        return _Shared(boards[firsts], board_rows, places_in(stored, keys))

    def _add(self, name: str, array: Array, kind: str) -> None:
        self._arrays[name] = array.astype(f"<{kind}")

    def _add_boards(self) -> None:
        boards, moves, game = self.boards, self.boards.moves, self.game
        self._add("seat", boards.seats, "i1")
        self._add("valueForX", boards.values_for_x, "i1")
        self._add("distance", boards.distances, "u2")
        self._add("firstMove", moves.rows.searchsorted(np.arange(len(boards) + 1)), "i4")
        self._add("column", moves.columns, "i4")
        self._add("next", boards.rows_of(moves.after), "i4")  # -1 if the page does not hold it
        self._add("optimal", moves.optimal, "i1")
        outcomes, kinds = np.unique(3 * moves.distances + moves.values + 1, return_inverse=True)
        self._add("outcome", kinds, "u2")
        self._texts["outcomes"] = [describe_value(k % 3 - 1, k // 3) for k in outcomes.tolist()]
        self._texts["moves"] = [move_name(game, move) for move in game.actions]
        self._texts["positions"] = list(map(printable, boards.positions))

    def _add_grid(self, game: LineGame) -> None:
        states, moves = self.boards.states, self.boards.moves
        self._about["grid"] = {"width": game.width, "height": game.height, "gravity": game.gravity}
        self._add("landing", game.landing(states)[moves.rows, moves.columns], "i1")
        lined = np.zeros(states.shape, np.bool_)
        board, line = game.complete_lines(states).nonzero()
        lined[board[:, None], game.lines[line]] = True
        self._add("lined", lined, "i1")

    def _add_graph(self, scene: Scene) -> None:
        excerpt, layout, boards = scene.excerpt, scene.layout, self.boards
        drawn = excerpt.boards
        nodes = (
            places_in(drawn.classes, boards.classes) if excerpt.reduced else drawn.rows_of(boards)
        )
        self._add("node", nodes, "i4")  # in a tree, one of those on which the board stands
        self._add("nodeBoard", boards.rows_of(drawn), "i4")
        self._add("level", excerpt.levels, "u2")
        self._add("parent", excerpt.parents, "i4")
        self._add("child", excerpt.children, "i4")
        self._add("edgeOptimal", excerpt.regret == 0, "i1")
        for name in ("x", "y", "size"):
            self._add(name, getattr(layout, name), "f4")
        if scene.tree:
            self._add("best", scene.tree.best, "i1")
        if scene.tree and scene.tree.cut is not None:
            self._add("cut", scene.tree.cut, "i1")
        if not isinstance(self.game, LineGame):
            texts = iter(tiles.tile_texts(boards[nodes >= 0]))
            self._texts["tiles"] = [next(texts) if node >= 0 else None for node in nodes]
        self._about["graph"] = {
            "width": WIDTH,
            "height": layout.height,
            "band": layout.band,
            "rows": scene.row_labels,
            "tile": scene.tile_size,
            "text": {"line": tiles.LINE, "margin": tiles.MARGIN},
            "values": scene.value_labels,
            "looks": {
                "cut": tiles.CUT_TILE,
                "value": tiles.VALUE_TILES,
                "exact": tiles.agent_tiles(True),
                "inexact": tiles.agent_tiles(False),
            },
        }
