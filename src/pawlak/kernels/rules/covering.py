"""Kernels that find the rows in a box, and use that to make, count and apply rules.

A box is a rule's conjunction of tests, `tests[begin:end]`. `found` is scratch space for row
numbers, and `cover` counts the rules that match each row.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.columns import Codes, Ints, Labels, Weights
from pawlak.kernels.rules.index import BASE, Index
from pawlak.kernels.runtime.bits import ALL, NOTHING, ONE, WORD, Words, lowest_bit, signed, unsigned
from pawlak.kernels.runtime.compile import kernel, step
from pawlak.kernels.trees.grid import Tests

NO_LABEL = NO_TEST = -1


class GeneralisationSteps(NamedTuple):
    """How a test may widen: along its attribute's bins, or up a hierarchy of concepts.

    A concept is (low, high, parent). Concept `offsets[a] + code` is that value by itself.
    """

    n_bins: Ints
    offsets: Ints
    concepts: Ints


@step
def _rows_in_range(
    planes: Words, word: int, first: int, last: int, low: int, high: int
) -> np.uint64:
    """The rows of a word whose code is from `low` to `high`, compared from the lowest digit up."""
    line, under, at_most = unsigned(word), NOTHING, ALL
    while first < last:
        below_low, below_high = unsigned(first + low % BASE), unsigned(first + high % BASE)
        under = planes[line, below_low] | planes[line, below_low + ONE] & under
        at_most = planes[line, below_high] | planes[line, below_high + ONE] & at_most
        first, low, high = first + BASE + 1, low // BASE, high // BASE
    return np.uint64(at_most & ~under)


@kernel
def _search(
    index: Index, tests: Tests, begin: int, end: int, label: int, found: Ints, widened: int
) -> int:
    """Look for the rows in a box. What is done with them depends on `label` and `widened`.

    With `NO_LABEL`, list them in `found` and return their number. With a label, return 1 if some
    row in the box has another label, and else 0.

    If `widened` is the position of a test that was widened from the range in `found[:2]`, narrow
    that test until no row of another label is left.
    """
    codes, planes, firsts, zones, regions, zone_starts, shifts, listings, listed, wildcards = index
    place, stop = 0, len(planes) // 32 + 8
    # If a test's rows are listed and few, only those are visited: `listed[place:stop]`.
    if len(listed):
        for test in range(begin, end):
            listing = listings[tests[test, 0]]
            if listing >= 0:
                low, high = listed[listing + tests[test, 1]], listed[listing + tests[test, 2] + 1]
                place, stop = (low, high) if high - low < stop - place else (place, stop)
    n_found, region, group, groups, words = 0, -1, 0, NOTHING, NOTHING
    while True:
        if place:
            if place == stop:
                return n_found
            word, rows = listed[place] // WORD, ONE << unsigned(listed[place] % WORD)
            place += 1
        elif words:
            word, words = group * WORD + lowest_bit(words), words & (words - ONE)
            rows = ALL >> unsigned(max((word + 1) * WORD - len(codes), 0))
        elif groups:
            group, groups = region * WORD + lowest_bit(groups), groups & (groups - ONE)
            words = _allowed(zones, group, len(planes), shifts, zone_starts, tests, begin, end)
            continue
        elif region + 1 < regions.shape[2]:
            region += 1
            groups = _allowed(
                regions, region, zones.shape[2], shifts, zone_starts, tests, begin, end
            )
            continue
        else:
            return n_found

        # The last tests are those that the order of the rows says least about.
        for test in range(end - 1, begin - 1, -1):
            a, low, high = tests[test, 0], signed(tests[test, 1]), signed(tests[test, 2])
            meeting = _rows_in_range(planes, word, firsts[a], firsts[a + 1], low, high)
            rows &= meeting | wildcards[word, a] if len(wildcards) else meeting
            if not rows:
                break
        if rows and label != NO_LABEL:
            rows &= ~_rows_in_range(planes, word, firsts[-2], firsts[-1], label, label)
            if rows and widened == NO_TEST:
                return 1
        while rows:
            row, rows = lowest_bit(rows), rows & (rows - ONE)
            if widened == NO_TEST:
                found[n_found], n_found = word * WORD + row, n_found + 1
                continue
            code = signed(codes[word * WORD + row, tests[widened, 0]])
            if code < found[0]:
                tests[widened, 1] = max(tests[widened, 1], code + 1)
            else:
                tests[widened, 2] = min(tests[widened, 2], code - 1)
            if tests[widened, 1] == found[0] and tests[widened, 2] == found[1]:
                return 1


@step
def _allowed(
    summary: Words,
    at: int,
    n_bits: int,
    shifts: Ints,
    zone_starts: Ints,
    tests: Tests,
    begin: int,
    end: int,
) -> np.uint64:
    """The bits of word `at` of a summary (`zones` or `regions`) that every test allows."""
    bits = ALL >> unsigned(-n_bits % WORD) if at == summary.shape[2] - 1 else ALL
    for test in range(unsigned(begin), unsigned(end)):
        a = unsigned(tests[test, 0])
        bits &= summary[unsigned(zone_starts[a] + (tests[test, 1] >> shifts[a])), 0, unsigned(at)]
        bits &= summary[unsigned(zone_starts[a] + (tests[test, 2] >> shifts[a])), 1, unsigned(at)]
    return np.uint64(bits)


@kernel
def _rows_in(index: Index, tests: Tests, begin: int, end: int, found: Ints) -> int:
    """List a box's rows in `found`, and return their number."""
    return _search(index, tests, begin, end, signed(NO_LABEL), found, signed(NO_TEST))


@kernel
def _generalise(
    index: Index,
    steps: GeneralisationSteps,
    tests: Tests,
    begin: int,
    end: int,
    label: int,
    found: Ints,
) -> int:
    """Drop tests, then widen the rest, as long as no row of another label enters the box.

    The tests are changed in place, and the box's new `end` is returned.
    """
    n_bins, offsets, concepts = steps
    for test in range(end - 1, begin - 1, -1):
        a, low, high = tests[test, 0], tests[test, 1], tests[test, 2]
        tests[test, 1], tests[test, 2] = 0, offsets[a + 1] - offsets[a] - 1
        if _search(index, tests, begin, end, label, found, signed(NO_TEST)):
            tests[test, 1], tests[test, 2] = low, high
            continue
        end -= 1
        for later in range(test, end):
            for part in range(3):
                tests[later, part] = tests[later + 1, part]

    for test in range(end - 1, begin - 1, -1):
        a, found[0], found[1] = tests[test, 0], tests[test, 1], tests[test, 2]
        binned, concept = found[1] < n_bins[a], offsets[a] + found[0]
        if not binned and concepts[concept, 2] < 0:
            continue
        n_codes = n_bins[a] if binned else offsets[a + 1] - offsets[a]
        tests[test, 1], tests[test, 2] = 0, n_codes - 1
        _search(index, tests, begin, end, label, found, test)
        if binned:
            continue
        while concepts[concept, 2] >= 0:
            parent = concepts[concept, 2]
            if concepts[parent, 0] < tests[test, 1] or concepts[parent, 1] > tests[test, 2]:
                break
            concept = parent
        tests[test, 1], tests[test, 2] = concepts[concept, 0], concepts[concept, 1]
    return end


@kernel
def reduce_boxes(
    index: Index,
    steps: GeneralisationSteps,
    labels: Labels,
    starts: Ints,
    seeds: Tests,
    spans: Ints,
    cover: Ints,
) -> tuple[Ints, Tests]:
    """Generalise each seed box in turn, and return the starts and tests of the new boxes.

    Seed i holds the rows in `spans[i]`, which have one label. It is skipped if they are all covered
    by then. `cover` is kept up to date.
    """
    ends, tests, made = np.zeros(len(starts), np.int64), np.empty((len(seeds), 3), np.int32), 0
    found = np.empty(len(index.codes) + 1, np.int64)
    for box in range(len(spans)):
        row = spans[box, 0]
        while row < spans[box, 1] and cover[row]:
            row += 1
        if row == spans[box, 1]:
            continue
        begin, length = ends[made], starts[box + 1] - starts[box]
        for test in range(length):
            for part in range(3):
                tests[begin + test, part] = seeds[starts[box] + test, part]
        end = _generalise(index, steps, tests, begin, begin + length, signed(labels[row]), found)
        for place in range(_rows_in(index, tests, begin, end, found)):
            cover[found[place]] += 1
        made += 1
        ends[made] = end
    return ends[: made + 1], tests[: ends[made]]


@step
def _count_values(
    codes: Codes,
    weights: Weights,
    offsets: Ints,
    rows: Ints,
    begin: int,
    end: int,
    sign: int,
    counts: Weights,
) -> None:
    """Add (`sign` 1) or subtract (-1) the weight of `rows[begin:end]` at each of their values."""
    for place in range(begin, end):
        row = unsigned(rows[place])
        change = sign * weights[row] if len(weights) else sign
        for a in range(codes.shape[1]):
            counts[unsigned(offsets[a] + codes[row, a])] += change


@kernel
def lem2_boxes(
    index: Index,
    steps: GeneralisationSteps,
    codes: Codes,
    weights: Weights,
    blocks: Weights,
    label: int,
    goal: Ints,
    cover: Ints,
) -> tuple[Ints, Tests]:
    """The next few rules of LEM2 for `goal`, the uncovered rows of one label.

    `blocks` has the weight of the rows with each value, or -1 where no rule may test it.
    """
    offsets, width = steps.offsets, codes.shape[1]
    most = max(1, min(len(goal), 256, 200_000_000 // (len(goal) * width + offsets[-1] + 1)))
    ends, tests, made = np.zeros(most + 1, np.int64), np.empty((most * width, 3), np.int32), 0
    found = np.empty(len(index.codes) + 1, np.int64)
    inside, outside = np.empty(len(goal), np.int64), np.empty(len(goal), np.int64)
    in_goal, counts = np.zeros(offsets[-1], weights.dtype), np.empty(offsets[-1], weights.dtype)
    used, n_goal = np.empty(width, np.int64), len(goal)
    zero, more, fewer = signed(0), signed(1), signed(-1)
    _count_values(codes, weights, offsets, goal, zero, n_goal, more, in_goal)
    while n_goal and made < most:
        begin = end = ends[made]
        rows, n_inside = goal, n_goal
        for value in range(len(counts)):
            counts[value] = in_goal[value]
        for a in range(width):
            used[a] = 0
        while _search(index, tests, begin, end, label, found, signed(NO_TEST)):
            best, attribute = -1, 0
            for a in range(width):
                if used[a]:
                    continue
                for value in range(offsets[a], offsets[a + 1]):
                    lead = 1 if best < 0 else counts[value] - counts[best]
                    if blocks[value] >= 0 and (
                        lead > 0 or (lead == 0 and blocks[value] < blocks[best])
                    ):
                        best, attribute = value, a
            code, used[attribute] = best - offsets[attribute], 1
            tests[end, 0], tests[end, 1], tests[end, 2] = attribute, code, code
            end, kept, left = end + 1, 0, 0
            for place in range(n_inside):
                row = inside[kept] = outside[left] = rows[place]
                stays = codes[unsigned(row), attribute] == code
                kept, left = kept + stays, left + 1 - stays
            rows, n_inside = inside, kept
            if left < kept:
                _count_values(codes, weights, offsets, outside, zero, left, fewer, counts)
            else:
                for value in range(len(counts)):
                    counts[value] = 0
                _count_values(codes, weights, offsets, inside, zero, kept, more, counts)
        made += 1
        ends[made] = end = _generalise(index, steps, tests, begin, end, label, found)
        for place in range(_rows_in(index, tests, begin, end, found)):
            cover[found[place]] += 1
            if cover[found[place]] == 1:
                _count_values(codes, weights, offsets, found, place, place + 1, fewer, in_goal)
        kept = 0
        for place in range(n_goal):
            goal[kept] = goal[place]
            kept += not cover[goal[place]]
        n_goal = kept
    return ends[: made + 1], tests[: ends[made]]


@kernel
def needed_boxes(index: Index, starts: Ints, tests: Tests, cover: Ints) -> Ints:
    """Flag the boxes to keep. In turn, a box whose rows all have another leaves the cover."""
    needed, found = np.zeros(len(starts) - 1, np.int64), np.empty(len(index.codes), np.int64)
    for box in range(len(needed)):
        n_found = _rows_in(index, tests, starts[box], starts[box + 1], found)
        for place in range(n_found):
            needed[box] |= cover[found[place]] == 1
        if not needed[box]:
            for place in range(n_found):
                cover[found[place]] -= 1
    return needed


@kernel
def count_boxes(
    index: Index, starts: Ints, tests: Tests, decisions: Labels, weights: Weights, n_decisions: int
) -> tuple[Ints, Ints, Weights]:
    """Count the decisions of the rows in each box, as a piece for `DecisionCounts.join`."""
    lengths, found = np.zeros(len(starts) - 1, np.int64), np.empty(len(index.codes), np.int64)
    seen = np.empty(len(lengths) * n_decisions, np.int64)
    counts, made = np.empty(len(seen), weights.dtype), 0
    count = np.zeros(n_decisions, weights.dtype)
    for box in range(len(lengths)):
        n_found = _rows_in(index, tests, starts[box], starts[box + 1], found)
        for place in range(n_found):
            count[decisions[found[place]]] += weights[found[place]] if len(weights) else 1
        for decision in range(n_decisions):
            if count[decision]:
                seen[made], counts[made], count[decision] = decision, count[decision], 0
                lengths[box] += 1
                made += 1
    return lengths, seen[:made].copy(), counts[:made].copy()


@kernel
def mark_first(index: Index, starts: Ints, tests: Tests, number: int, first: Ints) -> None:
    """Store in `first` the first box that holds each row. Boxes are numbered from `number`."""
    found = np.empty(len(index.codes), np.int64)
    for box in range(len(starts) - 1):
        n_found = _rows_in(index, tests, starts[box], starts[box + 1], found)
        for place in range(n_found):
            if first[found[place]] < 0:
                first[found[place]] = number + box


@kernel
def add_votes(
    index: Index,
    starts: Ints,
    tests: Tests,
    number: int,
    votes_by_box: tuple[Ints, Ints, Weights],
    totals: Weights,
    first: NDArray[np.int32],
) -> None:
    """Add each box's votes to its rows, and note the first box that votes for each decision."""
    vote_starts, decisions, votes = votes_by_box
    found = np.empty(len(index.codes), np.int64)
    for box in range(len(starts) - 1):
        n_found = _rows_in(index, tests, starts[box], starts[box + 1], found)
        for vote in range(vote_starts[number + box], vote_starts[number + box + 1]):
            for place in range(n_found):
                if not totals[found[place], decisions[vote]]:
                    first[found[place], decisions[vote]] = number + box
                totals[found[place], decisions[vote]] += votes[vote]
