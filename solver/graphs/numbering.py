"""Boards as numbers, so that finding a board's node takes no hashing and no search.

A stack's *digit* adds 1 (X) or 2 (O) for each piece, doubled for each level up. The digits of
the first stacks make the number `low`, those of the others `high`, and a board's *code* is

    bit  63 ... 48   47 ... 24   23 ... 0
            ply         high        low

Every piece adds a fixed amount to the code, so a move, or a board's image under a symmetry, is a
sum. A class is known by the least code among its boards.

A board's *slot* is its rank among all boards with as many X's and O's, reachable or not. Slots are
dense enough that one bit for each marks the classes of a ply, and counting the bits before a slot
gives its node.
"""

from typing import NamedTuple

import numpy as np

from perfectplay.solver.games.lines import LineGame
from perfectplay.support.arrays import Array, Ints
from perfectplay.support.jit import at, helper, popcount, simple_kernel

HALF_BITS = 24
HALF_MASK = (1 << HALF_BITS) - 1
PLY_SHIFT = 2 * HALF_BITS
O_SHIFT = 32  # a bitboard holds X's cells from bit 0, and O's from here
SIDE_MASK = (1 << O_SHIFT) - 1
WORD = 32  # slots to a directory entry: the node of its first board << 32 | a bit for each slot
LANES = 256  # boards worked on together, so that loops over them vectorise and stay in cache


class Halves(NamedTuple):
    """What each half of a board adds to its images' codes and, in the last row, its bitboard."""

    high: Array  # [symmetry + 1, high]
    low: Array  # [symmetry + 1, low]


class Placements(NamedTuple):
    """How a move changes a code."""

    places: Array  # [symmetry, move]: what an X on the floor of the stack adds to the image
    stack_bits: Array  # [move]: the stack's cells
    depth: int


class Slots(NamedTuple):
    """The slots of one ply: a board's is `first[high] + low_rank[low]`."""

    ply: int
    first: Array  # [high + 1]
    low_rank: Array  # [low]: its place among the halves with as many X's and O's
    lows: Array  # every low half, group by group
    first_low: Array  # [high]: where the group that completes it starts in `lows`


class Numbering:
    """The tables behind codes and slots, for a game under some of its symmetries."""

    def __init__(self, game: LineGame, symmetries: Ints) -> None:
        self.game = game
        radix = 2 ** (game.depth + 1) - 1
        split = (game.moves + 1) // 2
        place = [
            radix**m if m < split else radix ** (m - split) << HALF_BITS for m in range(game.moves)
        ]
        self.weights = np.empty(game.cells, np.int64)  # what an X adds; an O adds twice that
        self.weights[game.stacks] = np.array(place)[:, None] << np.arange(game.depth)
        moved = self.weights[symmetries]
        places = np.ascontiguousarray(moved[:, game.stacks[:, 0]])
        self.moves = Placements(places, (1 << game.stacks).sum(axis=1), game.depth)
        self.line_bits = (1 << game.lines).sum(axis=1)

        bits = 1 << np.arange(game.cells)[None]
        as_x = np.concatenate([moved + (1 << PLY_SHIFT), bits])
        as_o = np.concatenate([2 * moved + (1 << PLY_SHIFT), bits << O_SHIFT])
        marks = ((np.arange(radix)[:, None] + 1) >> np.arange(game.depth)).T  # [level, digit]
        is_o = (marks > 1) & (marks % 2 == 1)
        is_x = (marks > 1) & ~is_o
        digits = as_x[:, game.stacks] @ is_x + as_o[:, game.stacks] @ is_o  # [row, move, digit]
        self.halves = Halves(_all_sums(digits[:, split:]), _all_sums(digits[:, :split]))
        self._rank_slots()

    def _rank_slots(self) -> None:
        # Halves are grouped by their counts of X and O, written as one number.
        radix = self.game.cells + 2
        high_group, low_group = (
            np.bitwise_count(half[-1] & SIDE_MASK).astype(np.int16) * radix
            + np.bitwise_count(half[-1] >> O_SHIFT)
            for half in self.halves
        )
        # A high half with too many of a mark asks for a group that is empty, or that lies past
        # the last one when read as a negative index: hence the double length.
        group_size = np.bincount(low_group, minlength=2 * radix**2)
        group_start = np.cumsum(group_size) - group_size
        lows = np.argsort(low_group, kind="stable")
        low_rank = np.empty(len(lows), np.int32)
        low_rank[lows] = np.arange(len(lows)) - group_start[low_group[lows]]
        plies = np.arange(self.game.cells + 1)[:, None]
        needed = (plies + 1) // 2 * radix + plies // 2 - high_group  # [ply, high]
        first_low = group_start.take(needed)
        # The first word of slots is kept empty, so that slot 0 can stand for "no such move".
        first_slot = np.full((len(plies), len(high_group) + 1), WORD, np.int32)
        first_slot[:, 1:] = group_size.take(needed)
        np.cumsum(first_slot, axis=1, out=first_slot)
        self.words: list[int] = (first_slot[:, -1] // WORD + 1).tolist()  # of each ply
        self.slots = [
            Slots(ply, first_slot[ply], low_rank, lows, first_low[ply]) for ply in range(len(plies))
        ]

    def encode(self, cells: Ints) -> Ints:
        """[board, cell] to codes."""
        codes: Ints = cells @ self.weights + (np.count_nonzero(cells, axis=1) << PLY_SHIFT)
        return codes

    def images(self, codes: Ints) -> Ints:
        """[symmetry, board]: the codes of each board's images."""
        return self._look_up(codes, slice(-1))

    def bitboards(self, codes: Ints) -> Ints:
        return self._look_up(codes, -1)

    def _look_up(self, codes: Ints, rows: slice | int) -> Ints:
        high, low = self.halves
        sums: Ints = high[rows].take(codes >> HALF_BITS & HALF_MASK, axis=-1)
        sums += low[rows].take(codes & HALF_MASK, axis=-1)
        return sums

    def child_slots(self, codes: Ints, ply: int) -> Ints:
        """[board, move]: the slot of the class that each move leads to, or 0."""
        slots = np.empty((len(codes), self.game.moves), np.int32)
        scratch = np.empty((len(self.moves.places) + 3, min(LANES, len(codes))), np.int64)
        _child_slots(self.halves, self.moves, self.slots[ply + 1], codes, scratch, slots)
        return slots

    def decode(self, words: Array, first_word: int, ply: int, codes: Ints) -> None:
        """Fill `codes` with those of the slots whose bits are set in these directory entries."""
        slots = self.slots[ply]
        high = (
            int(slots.first.searchsorted(first_word * WORD, "right")) - 1 if first_word > 1 else 0
        )
        _decode(words, first_word, high, slots, codes)


def _all_sums(digits: Array) -> Array:
    """[row, stack, digit] to [row, half]: the sum for every choice of one digit from each stack."""
    sums = np.zeros((len(digits), 1), np.int64)
    for stack in range(digits.shape[1]):
        sums = (digits[:, stack, :, None] + sums[:, None, :]).reshape(len(digits), -1)
    return sums


@helper
def look_up(high: Array, low: Array, row: int, code: int) -> int:
    total: int = (
        high[at(row), at(code >> HALF_BITS & HALF_MASK)] + low[at(row), at(code & HALF_MASK)]
    )
    return total


@simple_kernel
def _child_slots(
    halves: Halves, moves: Placements, after: Slots, codes: Array, scratch: Array, slots: Array
) -> None:
    (high, low), (places, stack_bits, depth) = halves, moves
    first_slot, low_rank, mark = after.first, after.low_rank, 2 - after.ply % 2
    symmetries = len(places)
    # The rows of `scratch` hold each image's code, and then these three.
    board, piece, child = at(symmetries), at(symmetries + 1), at(symmetries + 2)
    for start in range(0, len(codes), LANES):
        lanes = min(LANES, len(codes) - start)
        for row in range(symmetries + 1):
            for i in range(lanes):
                scratch[row, i] = look_up(high, low, row, codes[at(start + i)])
        for move in range(len(stack_bits)):
            stack = stack_bits[move] | stack_bits[move] << O_SHIFT
            for i in range(lanes):
                level = popcount(scratch[board, i] & stack)
                scratch[piece, i] = mark << level if level < depth else 0
                scratch[child, i] = 1 << 62
            for row in range(symmetries):
                place = places[row, move]
                for i in range(lanes):
                    scratch[child, i] = min(
                        scratch[child, i], scratch[row, i] + scratch[piece, i] * place
                    )
            for i in range(lanes):
                code = scratch[child, i]
                slot = (
                    first_slot[at(code >> HALF_BITS & HALF_MASK)] + low_rank[at(code & HALF_MASK)]
                )
                slots[at(start + i), move] = slot * (scratch[piece, i] != 0)


@simple_kernel
def _decode(words: Array, first_word: int, high: int, slots: Slots, codes: Array) -> None:
    ply, first_slot, _, lows, first_low = slots
    found = 0
    for word in range(len(words)):
        bits = words[word] & (1 << WORD) - 1
        while bits:
            slot = (first_word + word) * WORD + popcount((bits & -bits) - 1)
            bits &= bits - 1
            while first_slot[at(high + 1)] <= slot:
                high += 1
            low = lows[at(first_low[at(high)] + slot - first_slot[at(high)])]
            codes[at(found)] = ply << PLY_SHIFT | high << HALF_BITS | low
            found += 1


@simple_kernel
def slots_to_nodes(directory: Array, slots: Array) -> None:
    """Replace each slot by its node, in place."""
    for i in range(len(slots)):
        entry = directory[at(slots[i] >> 5)]
        slots[i] = (entry >> WORD) + popcount(entry & ((1 << (slots[i] & WORD - 1)) - 1))
