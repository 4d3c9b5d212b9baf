"""Find every board of a game of lines, ply by ply, from its `lines` and `stacks`."""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from perfectplay.solver.games.base import OPEN
from perfectplay.solver.graphs.base import BLOCK_ENTRIES
from perfectplay.solver.graphs.numbering import LANES, O_SHIFT, WORD, Halves, Numbering, look_up
from perfectplay.support.arrays import Array
from perfectplay.support.jit import at, popcount, simple_kernel
from perfectplay.support.parallel import for_each
from perfectplay.support.progress import progress

_Cuts = tuple[tuple[int, int], tuple[int, int]]  # each is a word and its first node
_GATHER = 0x0102040810204080  # a product with this has the low bit of each byte in its top byte


class Nodes(NamedTuple):
    """Every node of a graph, in order of ply and then of code."""

    codes: Array  # [node] int64
    results: Array  # [node] int8: +1, 0 or -1 for X, or OPEN
    sizes: Array  # [node] int8: the boards that the node stands for
    starts: Array  # [ply + 1]: the first node of each ply
    directory: Array  # [word] int64, ply after ply: turns a slot into its node


class _Endings(NamedTuple):
    """How a game can be over on one ply."""

    lines: Array  # as bitboards of the side that has just moved
    with_line: int  # the result
    without_line: int


def enumerate_nodes(numbering: Numbering) -> Nodes:
    game, total = numbering.game, sum(numbering.words)
    # There is room for a node in every slot, but only the pages that are used take up memory.
    codes, results, sizes = (np.empty(total * WORD, kind) for kind in (np.int64, np.int8, np.int8))
    nodes = Nodes(
        codes, results, sizes, np.zeros(game.cells + 2, np.int64), np.empty(total, np.int64)
    )
    seen = np.zeros(max(numbering.words) * WORD, np.bool_)
    seen[WORD] = True  # the empty board
    octets = seen.view(np.int64)
    step, plies, used, count = BLOCK_ENTRIES // game.moves, 0, 0, 0
    with progress(f"Listing {game}", total) as advance:
        for ply, length in enumerate(numbering.words):
            directory = nodes.directory[used : used + length]
            first, count = count, _rank(octets, count, directory)
            if count == first:
                break
            plies, used = ply + 1, used + length
            nodes.starts[plies] = count
            # Pieces of work start at a word, and so at the node that its directory entry names.
            cuts = [(1, first)]
            for node in range(first + step, count, step):
                if (word := int(directory.searchsorted(node << WORD))) < length:
                    cuts.append((word, int(directory[word]) >> WORD))
            visit = partial(_visit, numbering, ply, directory, nodes, seen)
            for_each(visit, list(pairwise([*cuts, (length, count)])))
            advance(length)
    return Nodes(
        codes[:count],
        results[:count],
        sizes[:count],
        nodes.starts[: plies + 1],
        nodes.directory[:used],
    )


def _visit(
    numbering: Numbering, ply: int, directory: Array, nodes: Nodes, seen: Array, cuts: _Cuts
) -> None:
    """Describe the nodes between two cuts in a ply, and mark their children as seen."""
    game = numbering.game
    (first, first_node), (last, last_node) = cuts
    rows = slice(first_node, last_node)
    codes = nodes.codes[rows]
    piece = nodes._replace(codes=codes, results=nodes.results[rows], sizes=nodes.sizes[rows])
    numbering.decode(directory[first:last], first, ply, codes)
    open_codes = np.empty(len(codes) + 1, np.int64)
    lines = numbering.line_bits if ply % 2 else numbering.line_bits << O_SHIFT
    with_line = 1 if ply % 2 != game.misere else -1
    endings = _Endings(lines, with_line, 0 if ply == game.cells else OPEN)
    count = _describe(numbering.halves, endings, piece, np.empty((2, LANES), np.int64), open_codes)
    if count:
        # Threads may mark one slot at once: they all write the same byte.
        _mark(numbering.child_slots(open_codes[:count], ply).ravel(), seen)


@simple_kernel
def _rank(octets: Array, node: int, directory: Array) -> int:
    """Move the marks, eight bytes at a time, into a ply's directory, and number them from `node`.

    Returns the next ply's first node.
    """
    directory[0] = -1 << WORD  # slot 0, an illegal move, leads to node -1
    for word in range(1, len(directory)):
        bits = 0
        for part in range(4):
            bits |= (octets[at(4 * word + part)] * _GATHER >> 56 & 0xFF) << 8 * part
            octets[at(4 * word + part)] = 0
        directory[word] = node << WORD | bits
        node += popcount(bits)
    return node


@simple_kernel
def _describe(
    halves: Halves, endings: _Endings, nodes: Nodes, scratch: Array, open_codes: Array
) -> int:
    """Fill the nodes' results and sizes. Returns how many are open, and lists their codes."""
    (high, low), (lines, with_line, without_line) = halves, endings
    codes, results, sizes = nodes.codes, nodes.results, nodes.sizes
    symmetries = len(high) - 1
    count = 0
    for start in range(0, len(codes), LANES):
        lanes = min(LANES, len(codes) - start)
        for i in range(lanes):
            scratch[0, i] = look_up(high, low, symmetries, codes[at(start + i)])
            scratch[1, i] = 0
        for line in lines:
            for i in range(lanes):
                scratch[1, i] |= scratch[0, i] & line == line
        for i in range(lanes):
            node = at(start + i)
            results[node] = with_line if scratch[1, i] else without_line
            open_codes[at(count)] = codes[node]
            count += results[node] == OPEN
            scratch[0, i] = 1  # from here on: the symmetries that leave the board as it is
        for row in range(1, symmetries):
            for i in range(lanes):
                code = codes[at(start + i)]
                scratch[0, i] += look_up(high, low, row, code) == code
        for i in range(lanes):
            sizes[at(start + i)] = int(symmetries / scratch[0, i])  # floats vectorise
    return count


@simple_kernel
def _mark(slots: Array, seen: Array) -> None:
    for slot in slots:
        seen[at(slot)] = True
