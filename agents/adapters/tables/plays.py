"""The play that a table comes to, in one reading of its marks and numbers."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from perfectplay.agents.adapters.conventions import Conventions
from perfectplay.agents.adapters.replies import Outcome, Play, play_of
from perfectplay.agents.adapters.tables.table import Table
from perfectplay.agents.adapters.values import favour, favour_after
from perfectplay.solver.games.base import OPEN
from perfectplay.solver.games.lines import LineGame
from perfectplay.solver.graphs.base import BLOCK_ENTRIES, Block, Graph
from perfectplay.support.arrays import Floats, Ints
from perfectplay.support.errors import InputError

FINISHED, EMPTY = -3, -4  # in place of a row's node, like those of keys.py
SAMPLE = 20_000  # boards
_PIECE = 2**15  # rows worked on together


class Listed(NamedTuple):
    """What a table lists for the moves of a block."""

    block: Block
    numbers: Floats  # [node, column + 1]: NaN if left out. The last is for what is no move
    entries: Ints  # [node]: one of its entries, if it has a row
    values: Floats | None = None  # [node]: for the mover, in a table of values; NaN if left out


class Entries:
    """A table's entries as arrays, to be matched with a graph."""

    def __init__(self, table: Table, graph: Graph) -> None:
        self.table, self.graph, self.game = table, graph, graph.game
        self.rows, self.moves = np.array(table.rows, np.int32), np.array(table.moves, np.int32)
        self.numbers = np.array(table.numbers, np.float64)
        self._columns = np.array([column for column, _ in table.named], np.int32)
        self._said = np.array([said for _, said in table.named], np.int8)

    @cached_property
    def sample(self) -> Ints:
        """The rows of some boards, by which to weigh a reading. Values need their siblings'."""
        boards = self.table.boards
        distinct = list(dict.fromkeys(boards))
        step = 1 if self.table.holds == "values" else len(distinct) // SAMPLE + 1
        chosen = set(distinct[::step])
        return np.flatnonzero([board in chosen for board in boards])

    def nodes(self, how: Conventions, rows: Ints | None = None) -> Ints:
        """[row]: its node, or why it has none. Given some `rows`, the others count as empty."""
        table = self.table
        nodes = np.full(len(table.boards), EMPTY, np.int32)
        rows = np.arange(len(nodes)) if rows is None else rows
        for start in range(0, len(rows), _PIECE):
            some = rows[start : start + _PIECE]
            nodes[some] = table.keys.nodes(
                [table.boards[i] for i in some.tolist()], self.graph, how
            )
        if table.holds != "values":
            nodes[(nodes >= 0) & (self.graph.results[nodes.clip(0)] != OPEN)] = FINISHED
        nodes[(nodes >= 0) & (np.bincount(self.rows, minlength=len(nodes)) == 0)] = EMPTY
        return nodes

    def listed(self, nodes: Ints, how: Conventions, *, strict: bool = False) -> Iterator[Listed]:
        """The positions about which the table says something, in order, with numbers that favour
        their mover. If `strict`, two rows that disagree are an error."""
        entries = (nodes[self.rows] >= 0).nonzero()[0]
        entries = entries[nodes[self.rows[entries]].argsort(kind="stable")]
        owners = nodes[self.rows[entries]]
        if self.table.holds == "values":
            yield from self._children(owners, entries, how, strict)
            return
        starts = np.flatnonzero(np.diff(owners, prepend=-1))
        size = max(1, BLOCK_ENTRIES // self.game.moves)
        for span in np.split(np.arange(len(entries)), starts[size::size]) if len(starts) else ():
            some, first, rows = np.unique(owners[span], return_index=True, return_inverse=True)
            numbers = self._by_move(entries[span], rows, first, strict)
            for block in self.graph.blocks_of(some):
                at = some.searchsorted(block.nodes)
                minimises = favour(how.viewpoint, block.seat) < 0
                turned = minimises and how.returns in ("scores", "logits")
                yield Listed(
                    block, -numbers[at] if turned else numbers[at], entries[span][first[at]]
                )

    def play(self, listed: Listed, how: Conventions) -> Play:
        """A move left out counts 0, unless `how` says that it is never played."""
        block, numbers, entries, values = listed
        given, moves = ~np.isnan(numbers), self.moves[entries]
        outcome = Outcome.MOVE if self.table.holds == "moves" else Outcome.NUMBERS
        outcomes, said = np.full(len(block), outcome, np.int8), self._said[moves]
        choices = None
        if how.unlisted == "never":  # with no legal move listed, any is played
            choices = given | ~(given[:, :-1] & block.legal).any(axis=1, keepdims=True)
        numbers = np.where(given, numbers, 0)
        if outcome == Outcome.NUMBERS and isinstance(self.game, LineGame):
            said = self._said[numbers[:, :-1].argmax(axis=1)]
        columns = self._columns[moves]
        values = np.full(len(block), np.nan) if values is None else values
        return Play(*play_of(outcomes, columns, numbers, block.legal, how, choices), said, values)

    def row_number(self, entry: int) -> int:
        return self.table.row_numbers[int(self.rows[entry])]

    def _by_move(self, entries: Ints, rows: Ints, first: Ints, strict: bool) -> Floats:
        """[node, column + 1], for entries with their node's row, and each node's `first` entry."""
        given, columns = self.numbers[entries], self._columns[self.moves[entries]]
        numbers = np.full((len(first), self.game.moves + 1), np.nan)
        numbers[rows, columns] = given
        if self.table.holds == "moves":
            clash = columns != columns[first][rows]
        else:
            strays = columns == self.game.moves  # these add up, for they may be different non-moves
            clash = (numbers[rows, columns] != given) & ~strays
            numbers[:, -1] = np.bincount(rows[strays], abs(given[strays]), len(first))
        if strict and clash.any():
            raise self._disagreement(entries[rows == rows[clash.argmax()]])
        return numbers

    def _children(
        self, owners: Ints, entries: Ints, how: Conventions, strict: bool
    ) -> Iterator[Listed]:
        """A move's number is the value of the board that it leads to."""
        values = self.numbers[entries]
        clash = (owners[1:] == owners[:-1]) & (values[1:] != values[:-1])
        if strict and clash.any():
            raise self._disagreement(entries[owners == owners[clash.argmax()]])
        for block in self.graph.blocks() if len(owners) else ():
            at = owners.searchsorted(block.successors).clip(max=len(owners) - 1)
            known = owners[at] == block.successors
            next_seats = self.graph.seat_of(block.successors.clip(0))
            sign = favour_after(how.viewpoint, block.seat, next_seats)
            own = owners.searchsorted(block.nodes).clip(max=len(owners) - 1)
            worth = np.where(owners[own] == block.nodes, values[own], np.nan)
            worth *= favour(how.viewpoint, block.seat)
            numbers = np.pad(np.where(known, sign * values[at], np.nan), ((0, 0), (0, 1)))
            if (rows := known.any(axis=1)).any():
                yield Listed(block[rows], numbers[rows], entries[at[rows, 0]], worth[rows])

    def _disagreement(self, entries: Ints) -> InputError:
        rows = sorted(map(self.row_number, entries.tolist()))
        advice = ", or give its moves as board,move,probability" * (self.table.holds == "moves")
        return InputError(
            f"Rows {rows[0]} and {rows[-1]} of {self.table.name} disagree about one board; "
            f"keep one{advice}."
        )
