"""Finding rows that unknown cells make indiscernible, without comparing all the pairs.

Cells are `ANY`, `LOST`, or a known value above those. A column tells x from y if x's cell is known,
and y's is another value or `LOST`. The rows are sorted into a trie, and each x follows the branches
that it is not told from: its own value and `ANY`, or all of them where its cell is unknown.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.columns import Codes, Column, Ints, Labels, Rows, UInts, code_type
from pawlak.kernels.partition.pair_search import search_in_pieces
from pawlak.kernels.partition.splitting import bits_of
from pawlak.kernels.runtime.bits import signed, unsigned
from pawlak.kernels.runtime.compile import kernel, step

ANY, LOST, FIRST_KNOWN = range(3)
LEAF_ROWS = 8
ROWS_PER_CALL = 4096
# The fields of a trie's node. Its rows are equal before column DEPTH, and it splits by that one.
BEGIN, END, DEPTH, FIRST_CHILD, LAST_CHILD, CODE = range(6)


def tells_apart(ones: Codes, others: Codes) -> NDArray[np.bool_]:
    """For each pair of cells, whether the first one's row is told from the second one's."""
    return np.asarray((ones >= FIRST_KNOWN) & (others != ANY) & (ones != others))


class Opponents(NamedTuple):
    """Which rows each x must be told from: those with another label, with two exceptions.

    x may be confused with the labels `excused[excused_starts[x]:excused_starts[x + 1]]`. And if
    `all_cells` has rows, x may be confused with any row that none of its columns tells x from.
    """

    labels: Labels
    excused_starts: Ints
    excused: Labels
    all_cells: Codes


class Trie:
    """An index of the rows, sorted by some columns and then by label."""

    def __init__(self, columns: Sequence[Column], opponents: Opponents) -> None:
        labels = Column(opponents.labels, int(opponents.labels.max()) + 1)
        self._order = np.lexsort(_short_keys([*columns, labels])[::-1]).astype(np.uint32)
        self._place = np.empty_like(self._order)
        self._place[self._order] = np.arange(len(self._order))
        self._opponents, self._n_labels = opponents, labels.size
        cells = np.empty((len(self._order), len(columns)), opponents.all_cells.dtype)
        for number, column in enumerate(columns):
            cells[:, number] = column.codes
        self._cells, self._labels = cells.take(self._order, axis=0), labels.codes.take(self._order)
        self._nodes, self._run_ends = _build(self._cells, self._labels)

    def search(self, rows: Rows, most: int, *, one_per_label: bool = False) -> tuple[Rows, Rows]:
        """Pair these rows with opponents that the columns do not tell them from.

        Return the two rows of each pair. There are at most `most` pairs for a row, and each row's
        pairs stand together.
        """
        sorted_rows = (self._order, self._cells, self._labels, self._run_ends, self._nodes)
        arguments = (*sorted_rows, self._opponents, self._n_labels, most, one_per_label)
        return search_in_pieces(
            lambda places: _search(places, *arguments),
            self._place,
            rows,
            most=most,
            n_labels=self._n_labels,
            longest=ROWS_PER_CALL,
        )


def _short_keys(columns: Sequence[Column]) -> list[Codes]:
    """Columns packed into 16-bit keys where they fit, which NumPy sorts in linear time."""
    keys: list[Codes] = []
    room = 0
    for column in columns:
        if (bits := bits_of(column)) <= room and keys:
            keys[-1] = keys[-1] << bits | column.codes.astype(np.uint16)
        else:
            keys.append(column.codes.astype(code_type(max(column.size, 1 << 16))))
            room = 16
        room -= bits
    return keys


@kernel
def _build(cells: Codes, labels: Labels) -> tuple[UInts, UInts]:
    """Return the trie's nodes, breadth first, and where each row's run of equal labels ends."""
    n_rows, width = cells.shape
    nodes, n_nodes, node = np.empty((2 * n_rows, 6), np.uint32), 1, 0
    nodes[0, BEGIN], nodes[0, END], nodes[0, DEPTH] = 0, n_rows, 0
    while node < n_nodes:
        begin, end = signed(nodes[node, BEGIN]), signed(nodes[node, END])
        depth = signed(nodes[node, DEPTH])
        is_large = end - begin > LEAF_ROWS
        while is_large and depth < width and cells[begin, depth] == cells[end - 1, depth]:
            depth += 1
        nodes[node, DEPTH], nodes[node, FIRST_CHILD] = depth, n_nodes
        while is_large and depth < width and begin < end:
            stop, code = begin + 1, cells[begin, depth]
            while stop < end and cells[stop, depth] == code:
                stop += 1
            nodes[n_nodes, BEGIN], nodes[n_nodes, END] = begin, stop
            nodes[n_nodes, DEPTH], nodes[n_nodes, CODE] = depth + 1, code
            begin, n_nodes = stop, n_nodes + 1
        nodes[node, LAST_CHILD], node = n_nodes - 1, node + 1
    run_ends = np.full(n_rows, n_rows, np.uint32)
    for row in range(n_rows - 2, -1, -1):
        run_ends[row] = run_ends[row + 1] if labels[row] == labels[row + 1] else row + 1
    return nodes[:n_nodes], run_ends


@step
def _is_told(cells: Codes, one: Any, other: Any, first: int, last: int) -> bool:
    """Whether some column from `first` up to `last` tells one row from another."""
    for column in range(unsigned(first), unsigned(last)):
        own, theirs = cells[one, column], cells[other, column]
        if (own != theirs) & (own >= FIRST_KNOWN) & (theirs != ANY):
            return True
    return False


@kernel
def _search(
    places: UInts,
    order: Rows,
    cells: Codes,
    labels: Labels,
    run_ends: UInts,
    nodes: UInts,
    opponents: Opponents,
    n_labels: int,
    most: int,
    one_per_label: bool,
) -> tuple[Rows, Rows]:
    """`Trie.search` for the rows at these positions in the sorted order, depth first."""
    _, excused_starts, excused, all_cells = opponents
    ones, others = np.empty(len(places) * most, np.uint32), np.empty(len(places) * most, np.uint32)
    # A label is skipped while its entry is the current row's position.
    skipped_for, n_found = np.full(n_labels, -1, np.int32), signed(0)
    # Each entry is a node, and the first column that has not been compared on the way to it.
    waiting, next_column = np.empty(len(nodes), np.uint32), np.empty(len(nodes), np.uint32)
    for place in places:
        row, limit, n_waiting = order[place], n_found + most, 1
        skipped_for[labels[place]], waiting[0], next_column[0] = place, 0, 0
        for each in range(excused_starts[row], excused_starts[row + 1]):
            skipped_for[excused[each]] = place
        while n_waiting and n_found < limit:
            n_waiting -= 1
            node, compared = waiting[n_waiting], next_column[n_waiting]
            while not _is_told(cells, place, nodes[node, BEGIN], compared, nodes[node, DEPTH]):
                first, last = nodes[node, FIRST_CHILD], nodes[node, LAST_CHILD]
                if first > last:
                    leaf = (nodes[node, BEGIN], nodes[node, END], nodes[node, DEPTH])
                    found = (ones, others, n_found, limit)
                    n_found = _scan_leaf(
                        place,
                        leaf,
                        order,
                        cells,
                        labels,
                        run_ends,
                        all_cells,
                        skipped_for,
                        one_per_label,
                        found,
                    )
                    break
                code, compared = cells[place, nodes[node, DEPTH]], np.uint32(nodes[node, DEPTH] + 1)
                # A known cell follows its own branch now, and any `ANY` branch later.
                # An unknown cell follows every branch later.
                is_known = code >= FIRST_KNOWN
                stop = first + (nodes[first, CODE] == ANY) if is_known else last + 1
                for child in range(first, stop):
                    waiting[n_waiting], next_column[n_waiting] = child, compared
                    n_waiting += 1
                node = _child_with(nodes, first, last, code)
                if not is_known or nodes[node, CODE] != code:
                    break
    return ones[:n_found].copy(), others[:n_found].copy()


@step
def _child_with(nodes: UInts, first: int, last: int, code: int) -> np.uint32:
    """The child from `first` to `last` that has this code. If none has, any of them."""
    # Where no value is skipped, it stands as far from the last child as its code is.
    guess = signed(last) - (signed(nodes[last, CODE]) - signed(code))
    if first <= guess <= last and nodes[np.uint32(guess), CODE] == code:
        return np.uint32(guess)
    low, high = signed(first), signed(last)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if nodes[middle, CODE] < code else (low, middle)
    return np.uint32(low)


@step
def _scan_leaf(
    place: int,
    leaf: tuple[int, int, int],
    order: Rows,
    cells: Codes,
    labels: Labels,
    run_ends: UInts,
    all_cells: Codes,
    skipped_for: NDArray[np.int32],
    one_per_label: bool,
    found: tuple[Rows, Rows, int, int],
) -> int:
    """List one row's opponents in a leaf, up to a limit. Give the new number of pairs."""
    (begin, end, depth), (ones, others, n_found, limit) = leaf, found
    size, row, visited = signed(end - begin), order[place], 0
    # Rows start at different places in a large leaf, so that their pairs are a fair sample.
    offset = signed(place) * 7919 % size if size > LEAF_ROWS else 0
    while visited < size and n_found < limit:
        other = np.uint32(begin + offset + visited - (size if offset + visited >= size else 0))
        if skipped_for[labels[other]] == place:
            visited += signed(min(run_ends[other], end)) - signed(other)
            continue
        visited += 1
        if _is_told(cells, place, other, depth, cells.shape[1]):
            continue
        if not len(all_cells) or _is_told(all_cells, row, order[other], 0, all_cells.shape[1]):
            ones[n_found], others[n_found], n_found = row, order[other], n_found + 1
            if one_per_label:
                skipped_for[labels[other]] = place
    return n_found
