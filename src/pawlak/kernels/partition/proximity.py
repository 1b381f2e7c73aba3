"""Finding the rows that lie within a distance of a row, without comparing all the pairs.

The gap from x to y in a column is |x - y|, except that y may exceed x by the column's `leeway` at
no cost. A cell that is `ANY_VALUE` has no gap to any other. One that is `LOST_VALUE` has none as x,
and an endless one as y. A distance is the largest gap, their sum, or the sum of their squares.

Rows are sorted as in a k-d tree and cut into blocks, with a bit plane for each end of a range of
buckets. The planes rule out whole blocks and then most rows; the few left are measured exactly.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.columns import Ints, Rows
from pawlak.kernels.partition.pair_search import search_in_pieces
from pawlak.kernels.runtime.bits import ALL, NOTHING, ONE, WORD, Words, lowest_bit, signed, unsigned
from pawlak.kernels.runtime.compile import kernel, step

ANY_VALUE, LOST_VALUE = np.nan, np.inf
LARGEST_GAP, SUM_OF_GAPS, SUM_OF_SQUARES = range(3)
EVERY_PAIR, ONE_PER_LABEL, NEAREST = range(3)

BUCKETS, BLOCK_WORDS = 32, 4
BLOCK = BLOCK_WORDS * WORD
# Plane b has the rows in buckets below b, and plane FROM + b those in bucket b or above.
FROM, PLANES = BUCKETS + 1, 2 * BUCKETS + 2
MOST_INDEXED_COLUMNS = 24
SAMPLED_ROWS, SAMPLED_PAIRS_PER_SPLIT = 256, 24
ROWS_PER_CALL = 1024

Buckets: TypeAlias = NDArray[np.uint8]
Numbers: TypeAlias = NDArray[np.float64]


class PointSpace(NamedTuple):
    """Rows as points. A cell's bucket is `(cell - origin) * scale`, kept within the buckets.

    `selectivity` estimates the share of the pairs that each column sets apart by itself.
    """

    cells: Numbers
    leeway: Numbers
    metric: int
    origins: Numbers
    scales: Numbers
    buckets: Buckets
    selectivity: Numbers

    @classmethod
    def of(cls, cells: Numbers, leeway: Numbers, metric: int, radius: float) -> "PointSpace":
        """Prepare the points for searches within about this radius."""
        sample = cells[np.random.default_rng(0).permutation(len(cells))[:SAMPLED_ROWS]]
        sample[np.isinf(sample)] = ANY_VALUE
        selectivity = (np.abs(sample - np.roll(sample, 1, axis=0)) > radius).mean(axis=0)
        # Buckets span the bulk of a column, so that an outlier does not make them all coarse.
        sample.sort(axis=0)
        n_known, columns = (sample == sample).sum(axis=0), np.arange(cells.shape[1])
        low, high = np.nan_to_num(sample[[n_known // 64, n_known - 1 - n_known // 64], columns])
        scales = (BUCKETS - 0.5) / np.where(high - low > 1e-300, high - low, 1)
        return cls(cells, leeway, metric, low, scales, _buckets(cells, low, scales), selectivity)

    def distances(self, attributes: Sequence[int], ones: Rows, others: Rows) -> Numbers:
        """The distance of each pair on some columns."""
        endless = np.full(len(ones), np.inf)
        return _distances(self, np.array(attributes, np.int64), endless, ones, others)

    def within(self, attributes: Sequence[int], limits: Numbers, ones: Rows, others: Rows) -> Any:
        """Whether each pair's distance on some columns is within its first row's limit."""
        limits = limits.take(ones)
        return _distances(self, np.array(attributes, np.int64), limits, ones, others) <= limits

    def gaps_over(self, limit: float, attributes: Ints, ones: Rows, others: Rows) -> Any:
        """For each pair and each of some columns, whether the gap exceeds a limit."""
        return _gaps_over(self, limit, attributes, ones, others)

    def shortfalls(
        self, attributes: Sequence[int], limits: Numbers, ones: Rows, others: Rows
    ) -> Numbers:
        """For each column, how far the pairs stay within their limits if it joins `attributes`.

        With `LARGEST_GAP` that is their number. Otherwise a pair that is nearly out counts less.
        """
        return _shortfalls(self, self.distances(attributes, ones, others), limits, ones, others)


class OpponentLimits(NamedTuple):
    """Which rows each x must be further from than `limits[x]`.

    They are the y with `labels[k, y]` outside `low[k, x]` to `high[k, x]` for some k, with two
    exceptions. x may be near the first labels `excused[excused_starts[x]:excused_starts[x + 1]]`.
    And if `all_columns` has any, x may be near the rows that it is near on those.
    """

    limits: Numbers
    labels: Ints
    low: Ints
    high: Ints
    excused_starts: Ints
    excused: Rows
    all_columns: Ints

    @classmethod
    def outside(cls, limits: Numbers, labels: Any, low: Any, high: Any) -> "OpponentLimits":
        """Opponents with no exceptions."""
        tests = (np.array(each, np.int64, ndmin=2) for each in (labels, low, high))
        none = np.zeros(len(limits) + 1, np.int64), np.empty(0, np.uint32), np.empty(0, np.int64)
        return cls(limits, *tests, *none)  # type: ignore[call-arg, arg-type]


class _Blocks(NamedTuple):
    """`planes[block, column, plane]` has rows, and `summary[column, plane]` the blocks with any.

    The first `n_indexed` of `attributes` have planes, and then each kind of label has.
    """

    attributes: Ints
    n_indexed: int
    n_labels: int
    order: Rows
    planes: Words
    summary: Words


class BlockIndex:
    """The rows, ready to be searched by their distance on some columns."""

    def __init__(
        self, space: PointSpace, attributes: Sequence[int], opponents: OpponentLimits
    ) -> None:
        columns = np.array(attributes, np.int64)
        columns = columns[(-space.selectivity[columns]).argsort(kind="stable")]
        indexed, n_labels = columns[:MOST_INDEXED_COLUMNS], int(opponents.labels.max()) + 1
        buckets = _with_labels(space.buckets, indexed, opponents.labels, n_labels)
        # Where only lower labels oppose a row, sorting by label rules out the most blocks.
        label_worth = np.where(opponents.high.min(axis=1) >= n_labels - 1, 4, 0.5)
        worth = np.append(space.selectivity[indexed], label_worth)
        order = _tree_order(buckets, worth)
        self._place = np.empty_like(order)
        self._place[order] = np.arange(len(order), dtype=np.uint32)
        self._blocks = _Blocks(columns, len(indexed), n_labels, order, *_planes(buckets, order))
        self._space, self._opponents = space, opponents

    def search(self, rows: Rows, most: int, *, one_per_label: bool = False) -> tuple[Rows, Rows]:
        """Pairs of one of these rows and an opponent within its limit, at most `most` for a row."""
        return self._pairs(rows, most, ONE_PER_LABEL if one_per_label else EVERY_PAIR)

    def nearest(self, rows: Rows) -> tuple[Rows, Rows]:
        """Each of these rows that has an opponent within its limit, and the nearest such."""
        return self._pairs(rows, 1, NEAREST)

    def _pairs(self, rows: Rows, most: int, wanted: int) -> tuple[Rows, Rows]:
        arguments = (self._space, self._blocks, self._opponents, most, wanted)
        return search_in_pieces(
            lambda places: _search(places, *arguments),
            self._place,
            rows,
            most=most,
            n_labels=self._blocks.n_labels,
            longest=ROWS_PER_CALL,
        )


@step
def _gap(own: float, theirs: float, leeway: float) -> float:
    below, above = own - theirs, theirs - own - leeway
    gap = below if below > above else above
    # Every comparison with ANY_VALUE is false.
    return gap if (gap > 0) & (own < LOST_VALUE) else 0.0


@step
def _distance(space: PointSpace, attributes: Ints, one: Any, other: Any, limit: float) -> float:
    """The distance, or any part of it that exceeds the limit."""
    total, cells = 0.0, space.cells
    for attribute in attributes:
        column = unsigned(attribute)
        gap = _gap(cells[one, column], cells[other, column], space.leeway[column])
        if space.metric == LARGEST_GAP:
            total = max(total, gap)
        else:
            total += gap * gap if space.metric == SUM_OF_SQUARES else gap
        if total > limit:
            break
    return total


@step
def _bucket(cell: float, origin: float, scale: float) -> int:
    return int(min(max((cell - origin) * scale, 0.0), BUCKETS - 1.0))


@kernel
def _buckets(cells: Numbers, origins: Numbers, scales: Numbers) -> Buckets:
    """Each cell's bucket. `BUCKETS` itself stands for any value."""
    buckets = np.empty(cells.shape, np.uint8)
    for row in range(len(cells)):
        for a in range(cells.shape[1]):
            cell = cells[row, a]
            buckets[row, a] = _bucket(cell, origins[a], scales[a]) if cell == cell else BUCKETS
    return buckets


@kernel
def _distances(
    space: PointSpace, attributes: Ints, limits: Numbers, ones: Rows, others: Rows
) -> Numbers:
    found = np.empty(len(ones))
    for pair in range(len(ones)):
        found[pair] = _distance(space, attributes, ones[pair], others[pair], limits[pair])
    return found


@kernel
def _gaps_over(space: PointSpace, limit: float, attributes: Ints, ones: Rows, others: Rows) -> Any:
    flags, cells = np.empty((len(ones), len(attributes)), np.bool_), space.cells
    for pair in range(len(ones)):
        for place in range(len(attributes)):
            a = unsigned(attributes[place])
            gap = _gap(cells[ones[pair], a], cells[others[pair], a], space.leeway[a])
            flags[pair, place] = gap > limit
    return flags


@kernel
def _shortfalls(
    space: PointSpace, distances: Numbers, limits: Numbers, ones: Rows, others: Rows
) -> Numbers:
    totals, cells, leeway = np.zeros(len(space.leeway)), space.cells, space.leeway
    is_squared = space.metric == SUM_OF_SQUARES
    for pair in range(len(ones)):
        one, other, limit = ones[pair], others[pair], limits[ones[pair]]
        if space.metric == LARGEST_GAP:
            for a in range(len(totals)):
                totals[a] += _gap(cells[one, a], cells[other, a], leeway[a]) <= limit
            continue
        room = limit - distances[pair]
        for a in range(len(totals)):
            gap = _gap(cells[one, a], cells[other, a], leeway[a])
            left = room - (gap * gap if is_squared else gap)
            totals[a] += limit + left if left >= 0 else 0.0
    return totals


@kernel
def _with_labels(buckets: Buckets, columns: Ints, labels: Ints, n_labels: int) -> Buckets:
    """A line for each of these columns' buckets, and one for each kind of label's."""
    lines = np.empty((len(columns) + len(labels), len(buckets)), np.uint8)
    for row in range(len(buckets)):
        for line in range(len(columns)):
            lines[line, row] = buckets[row, unsigned(columns[line])]
        for kind in range(len(labels)):
            lines[len(columns) + kind, row] = labels[kind, row] * BUCKETS // n_labels
    return lines


@kernel
def _tree_order(lines: Buckets, worth: Numbers) -> Rows:
    """Halve the blocks again and again, each time by the line that spreads their rows most."""
    n_rows = lines.shape[1]
    order, moved = np.empty(n_rows, np.uint32), np.empty(n_rows, np.uint32)
    for row in range(n_rows):
        order[row] = row
    waiting, n_waiting, starts = np.empty((64, 2), np.int64), 1, np.empty(BUCKETS + 2, np.int64)
    waiting[0, 0], waiting[0, 1] = 0, n_rows
    while n_waiting:
        n_waiting -= 1
        begin, end = waiting[n_waiting, 0], waiting[n_waiting, 1]
        if end - begin <= BLOCK:
            continue
        best, widest = 0, -1.0
        for line in range(len(lines)):
            spread = 0
            for pair in range(SAMPLED_PAIRS_PER_SPLIT):
                one = order[begin + pair * 7919 % (end - begin)]
                other = order[begin + (pair * pair + 1) * 104729 % (end - begin)]
                spread += abs(signed(lines[line, one]) - signed(lines[line, other]))
            if spread * worth[line] > widest:
                best, widest = line, spread * worth[line]
        for bucket in range(BUCKETS + 2):
            starts[bucket] = 0
        for place in range(begin, end):
            starts[lines[best, order[place]] + 1] += 1
        for bucket in range(BUCKETS + 1):
            starts[bucket + 1] += starts[bucket]
        for place in range(begin, end):
            bucket = lines[best, order[place]]
            moved[unsigned(starts[bucket])] = order[place]
            starts[bucket] += 1
        for place in range(begin, end):
            order[place] = moved[unsigned(place - begin)]
        middle = begin + (end - begin + BLOCK - 1) // BLOCK // 2 * BLOCK
        waiting[n_waiting, 1] = middle
        waiting[n_waiting + 1, 0], waiting[n_waiting + 1, 1] = middle, end
        n_waiting += 2
    return order


@kernel
def _planes(lines: Buckets, order: Rows) -> tuple[Words, Words]:
    n_blocks = (len(order) + BLOCK - 1) // BLOCK
    planes = np.zeros((n_blocks, len(lines), PLANES, BLOCK_WORDS), np.uint64)
    summary = np.zeros((len(lines), PLANES, (n_blocks + WORD - 1) // WORD), np.uint64)
    for block in range(n_blocks):
        for line in range(len(lines)):
            own = planes[block, line]
            for bit in range(min(BLOCK, len(order) - block * BLOCK)):
                bucket = signed(lines[line, order[block * BLOCK + bit]])
                word, mark = unsigned(bit >> 6), ONE << unsigned(bit & 63)
                own[unsigned(1 if bucket == BUCKETS else bucket + 1), word] |= mark
                own[unsigned(FROM + min(bucket, BUCKETS - 1)), word] |= mark
            for bucket in range(1, BUCKETS):
                for word in range(BLOCK_WORDS):
                    own[bucket + 1, word] |= own[bucket, word]
                    own[PLANES - 2 - bucket, word] |= own[PLANES - 1 - bucket, word]
            for plane in range(PLANES):
                if own[plane, 0] | own[plane, 1] | own[plane, 2] | own[plane, 3]:
                    summary[line, plane, block // WORD] |= ONE << unsigned(block % WORD)
    return planes, summary


@step
def _choose_planes(
    space: PointSpace, blocks: _Blocks, row: Any, limit: float, ends: Rows, open_blocks: Words
) -> None:
    """Put in `ends` the two planes of each column that near rows are in, and close other blocks."""
    # The margin keeps rounding from ruling out a row that the exact distance would take.
    radius = (np.sqrt(limit) if space.metric == SUM_OF_SQUARES else limit) * (1 + 1e-12)
    for line in range(blocks.n_indexed):
        a = unsigned(blocks.attributes[line])
        cell, origin, scale = space.cells[row, a], space.origins[a], space.scales[a]
        first, last = 0, BUCKETS - 1
        if cell < LOST_VALUE:
            reach = radius + 1e-15 * abs(cell)
            first = _bucket(cell - reach, origin, scale)
            last = _bucket(cell + reach + space.leeway[a], origin, scale)
        below, onward = unsigned(last + 1), unsigned(FROM + first)
        ends[line, 0], ends[line, 1] = below, onward
        for word in range(len(open_blocks)):
            open_blocks[word] &= (
                blocks.summary[line, below, word] & blocks.summary[line, onward, word]
            )


@step
def _choose_label_planes(
    blocks: _Blocks, opponents: OpponentLimits, row: Any, ends: Rows, open_blocks: Words
) -> None:
    """Put in `ends` the planes that opponents are in one of, and open the blocks that have any."""
    for word in range(len(open_blocks)):
        open_blocks[word] = NOTHING
    for kind in range(len(opponents.labels)):
        line, n_labels = blocks.n_indexed + kind, blocks.n_labels
        under, over = min(opponents.low[kind, row], n_labels) - 1, opponents.high[kind, row] + 1
        below = unsigned(under * BUCKETS // n_labels + 1 if under >= 0 else 0)
        onward = unsigned(FROM + min(over, n_labels) * BUCKETS // n_labels)
        ends[line, 0], ends[line, 1] = below, onward
        for word in range(len(open_blocks)):
            open_blocks[word] |= (
                blocks.summary[line, below, word] | blocks.summary[line, onward, word]
            )


@step
def _sift(blocks: _Blocks, block: Any, ends: Rows, found: Words) -> bool:
    """Put in `found` a block's rows that are in the chosen planes. Say whether there are any."""
    planes, a, b, c, d = blocks.planes, NOTHING, NOTHING, NOTHING, NOTHING
    for line in range(unsigned(blocks.n_indexed), unsigned(len(ends))):
        below, onward = ends[line, 0], ends[line, 1]
        a |= planes[block, line, below, 0] | planes[block, line, onward, 0]
        b |= planes[block, line, below, 1] | planes[block, line, onward, 1]
        c |= planes[block, line, below, 2] | planes[block, line, onward, 2]
        d |= planes[block, line, below, 3] | planes[block, line, onward, 3]
    for line in range(unsigned(blocks.n_indexed)):
        below, onward = ends[line, 0], ends[line, 1]
        a &= planes[block, line, below, 0] & planes[block, line, onward, 0]
        b &= planes[block, line, below, 1] & planes[block, line, onward, 1]
        c &= planes[block, line, below, 2] & planes[block, line, onward, 2]
        d &= planes[block, line, below, 3] & planes[block, line, onward, 3]
        if not a | b | c | d:
            return False
    found[0], found[1], found[2], found[3] = a, b, c, d
    return True


@step
def _take_next(bits: Words, start: int) -> int:
    """Clear and give the first set bit from `start` on, going round at the end. -1 if none is."""
    word, mask = start >> 6, ALL << unsigned(start & 63)
    for _ in range(len(bits) + 1):
        left = bits[unsigned(word)] & mask
        if left:
            bit = lowest_bit(left)
            bits[unsigned(word)] ^= ONE << unsigned(bit)
            return word * WORD + bit
        word, mask = word + 1 if word + 1 < len(bits) else 0, ALL
    return -1


@step
def _is_opponent(opponents: OpponentLimits, row: Any, other: Any) -> bool:
    for kind in range(len(opponents.labels)):
        label = opponents.labels[kind, other]
        if not opponents.low[kind, row] <= label <= opponents.high[kind, row]:
            return True
    return False


@kernel
def _search(
    places: Rows,
    space: PointSpace,
    blocks: _Blocks,
    opponents: OpponentLimits,
    most: int,
    wanted: int,
) -> tuple[Rows, Rows]:
    ones, others = np.empty(len(places) * most, np.uint32), np.empty(len(places) * most, np.uint32)
    ends, n_found = np.empty((len(blocks.summary), 2), np.uint32), 0
    open_blocks = np.empty(blocks.summary.shape[2], np.uint64)
    candidates, all_columns = np.empty(BLOCK_WORDS, np.uint64), opponents.all_columns
    # A label is passed over while its entry is the current row's place.
    passed_by = np.full(blocks.n_labels, -1, np.int32)
    for place in places:
        row = blocks.order[place]
        limit, first, is_done = opponents.limits[row], n_found, False
        for each in range(opponents.excused_starts[row], opponents.excused_starts[row + 1]):
            passed_by[opponents.excused[each]] = place
        _choose_label_planes(blocks, opponents, row, ends, open_blocks)
        _choose_planes(space, blocks, row, limit, ends, open_blocks)
        # Near rows are close in the order. Other searches start apart, to give a fair sample.
        start = signed(place) if wanted == NEAREST else signed(place) * 7919 % len(blocks.order)
        block, bit = start // BLOCK, start % BLOCK
        while not is_done:
            block = _take_next(open_blocks, block)
            if block < 0:
                break
            if not _sift(blocks, unsigned(block), ends, candidates):
                continue
            limit_before = limit
            while not is_done:
                taken = _take_next(candidates, bit)
                if taken < 0:
                    break
                bit, other = taken, blocks.order[unsigned(block * BLOCK + taken)]
                label = unsigned(opponents.labels[0, other])
                if passed_by[label] == place or not _is_opponent(opponents, row, other):
                    continue
                distance = _distance(space, blocks.attributes, row, other, limit)
                if distance > limit:
                    continue
                if len(all_columns) and _distance(space, all_columns, row, other, limit) <= limit:
                    continue
                if wanted == NEAREST:
                    n_found, limit = first, np.nextafter(distance, -1.0)
                elif wanted == ONE_PER_LABEL:
                    passed_by[label] = place
                ones[n_found], others[n_found], n_found = row, other, n_found + 1
                is_done = limit < 0 if wanted == NEAREST else n_found - first == most
            if 0 <= limit < limit_before:
                _choose_planes(space, blocks, row, limit, ends, open_blocks)
    return ones[:n_found].copy(), others[:n_found].copy()
