"""Kernels that find the rows in a box, and use that to make, count and apply rules.

A box is a rule's conjunction of tests, `tests[begin:end]`. `cover` counts the rules that match
each row.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.columns import Codes, Ints, Labels, Weights
from pawlak.kernels.rules.index import BASE, Index
from pawlak.kernels.runtime.bits import (
    ALL,
    NOTHING,
    ONE,
    WORD,
    Words,
    bit_count,
    lowest_bit,
    signed,
    unsigned,
)
from pawlak.kernels.runtime.compile import kernel, step
from pawlak.kernels.trees.grid import Tests

NO_LABEL = NO_TEST = -1
# If the summary leaves more words of a group than this, testing all 64 together is quicker.
MOST_WORDS_TESTED_SINGLY = 6


class GeneralisationSteps(NamedTuple):
    """How a test may widen: along its attribute's bins, or up a hierarchy of concepts.

    A concept is (low, high, parent). Lem2Goal `offsets[a] + code` is that value by itself.
    """

    n_bins: Ints
    offsets: Ints
    concepts: Ints


class _Scratch(NamedTuple):
    """Room for the rows that a search finds, for a group of words, and for a test's two ends.

    `witnesses` has, for each attribute, its code in a row that keeps its test from being dropped.
    """

    rows: Ints
    words: Words
    narrowest: Ints
    witnesses: Ints


@kernel
def _scratch(index: Index) -> _Scratch:
    rows, witnesses = np.empty(len(index.codes), np.int64), np.empty(len(index.firsts), np.int64)
    return _Scratch(rows, np.empty(WORD, np.uint64), np.empty(2, np.int64), witnesses)


@step
def _rows_in_range(
    planes: Words, at: np.uint64, first: int, last: int, low: int, high: int
) -> np.uint64:
    """The rows of word `at` with a code from `low` to `high`, compared from the lowest digit up."""
    if last - first <= BASE + 1:
        return np.uint64(
            planes[unsigned(first + high + 1), at] & ~planes[unsigned(first + low), at]
        )
    under, at_most = NOTHING, ALL
    while first < last:
        below_low, below_high = unsigned(first + low % BASE), unsigned(first + high % BASE)
        under = planes[below_low, at] | planes[below_low + ONE, at] & under
        at_most = planes[below_high, at] | planes[below_high + ONE, at] & at_most
        first, low, high = first + BASE + 1, low // BASE, high // BASE
    return np.uint64(at_most & ~under)


@step
def _possible_by_summary(
    index: Index, summary: Words, at: int, n_bits: int, tests: Tests, begin: int, end: int
) -> np.uint64:
    """The bits of word `at` of a summary (`zones` or `regions`) that every test allows."""
    bits = ALL >> unsigned(-n_bits % WORD) if at == summary.shape[2] - 1 else ALL
    word = unsigned(at)
    for test in range(unsigned(begin), unsigned(end)):
        a = unsigned(tests[test, 0])
        first, shift = index.zone_starts[a], index.shifts[a]
        bits &= summary[unsigned(first + (tests[test, 1] >> shift)), 0, word]
        bits &= summary[unsigned(first + (tests[test, 2] >> shift)), 1, word]
    return np.uint64(bits)


@step
def _possible_by_planes(
    index: Index, group: int, tests: Tests, begin: int, end: int, rows: Words
) -> np.uint64:
    """The words of a group that may hold a row of a box, found by testing them all together.

    A digit is tested only where the digits above it are the same at both ends of the range.
    """
    planes, firsts, word = index.planes, index.firsts, group * WORD
    n_words, rows[:] = min(WORD, planes.shape[1] - word), ALL
    for test in range(begin, end):
        a, low, high = tests[test, 0], signed(tests[test, 1]), signed(tests[test, 2])
        for first in range(firsts[a], firsts[a + 1], BASE + 1):
            if low // BASE == high // BASE:
                under, at_most = planes[first + low % BASE], planes[first + high % BASE + 1]
                for i in range(n_words):
                    rows[i] &= at_most[unsigned(word + i)] & ~under[unsigned(word + i)]
            low, high = low // BASE, high // BASE
    words = NOTHING
    for i in range(n_words):
        words |= unsigned(rows[i] != NOTHING) << unsigned(i)
    return np.uint64(words)


@step
def _exclude(tests: Tests, test: int, code: int, narrowest: Ints) -> bool:
    """Narrow a test to leave out a code, and say whether it has come down to `narrowest`."""
    if code < narrowest[0]:
        tests[test, 1] = max(tests[test, 1], signed(code) + 1)
    else:
        tests[test, 2] = min(tests[test, 2], signed(code) - 1)
    return bool(tests[test, 1] == narrowest[0] and tests[test, 2] == narrowest[1])


@kernel
def _search(
    index: Index, tests: Tests, begin: int, end: int, label: int, scratch: _Scratch, widened: int
) -> int:
    """Look for the rows in a box. What is done with them depends on `label` and `widened`.

    With `NO_LABEL`, list them in `scratch.rows` and return their number. With a label, return 1 if
    some row in the box has another label, which is put in `scratch.rows[0]`, and else 0.

    If `widened` is the position of a test that was widened from the range `scratch.narrowest`,
    narrow that test until no row of another label is left.
    """
    codes, planes, firsts, zones, regions, _, _, listings, listed, wildcards = index
    found, room, narrowest, _ = scratch
    n_words = planes.shape[1]
    place, stop = 0, n_words // 32 + 8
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
            words = _possible_by_summary(index, zones, group, n_words, tests, begin, end)
            if bit_count(words) > MOST_WORDS_TESTED_SINGLY and not len(wildcards):
                words &= _possible_by_planes(index, group, tests, begin, end, room)
            continue
        elif region + 1 < regions.shape[2]:
            region += 1
            groups, n_groups = ONE, zones.shape[2]
            if n_groups > 1:
                groups = _possible_by_summary(index, regions, region, n_groups, tests, begin, end)
            continue
        else:
            return n_found

        at = unsigned(word)
        # The last tests are those that the order of the rows says least about.
        for test in range(end - 1, begin - 1, -1):
            a, low, high = tests[test, 0], signed(tests[test, 1]), signed(tests[test, 2])
            meeting = _rows_in_range(planes, at, firsts[a], firsts[a + 1], low, high)
            rows &= meeting | wildcards[word, a] if len(wildcards) else meeting
            if not rows:
                break
        if rows and label != NO_LABEL:
            rows &= ~_rows_in_range(planes, at, firsts[-2], firsts[-1], label, label)
            if rows and widened == NO_TEST:
                found[0] = word * WORD + lowest_bit(rows)
                return 1
        while rows:
            row, rows = lowest_bit(rows), rows & (rows - ONE)
            if widened == NO_TEST:
                found[n_found], n_found = word * WORD + row, n_found + 1
                continue
            if _exclude(tests, widened, codes[word * WORD + row, tests[widened, 0]], narrowest):
                return 1


@step
def _list_rows(index: Index, tests: Tests, begin: int, end: int, scratch: _Scratch) -> int:
    """List a box's rows in `scratch.rows`, and return their number."""
    return _search(index, tests, begin, end, signed(NO_LABEL), scratch, signed(NO_TEST))


@step
def _generalise(
    index: Index,
    steps: GeneralisationSteps,
    tests: Tests,
    begin: int,
    end: int,
    label: int,
    scratch: _Scratch,
) -> int:
    """Drop tests, then widen the rest, as long as no row of another label enters the box.

    The tests are changed in place, and the box's new `end` is returned.
    """
    (n_bins, offsets, concepts), (_, _, narrowest, witnesses) = steps, scratch
    for test in range(end - 1, begin - 1, -1):
        a, low, high = tests[test, 0], tests[test, 1], tests[test, 2]
        tests[test, 1], tests[test, 2] = 0, offsets[a + 1] - offsets[a] - 1
        if _search(index, tests, begin, end, label, scratch, signed(NO_TEST)):
            tests[test, 1], tests[test, 2] = low, high
            witnesses[a] = index.codes[scratch.rows[0], a]
            continue
        end -= 1
        for later in range(test, end):
            for part in range(3):
                tests[later, part] = tests[later + 1, part]

    for test in range(end - 1, begin - 1, -1):
        a, narrowest[0], narrowest[1] = tests[test, 0], tests[test, 1], tests[test, 2]
        binned, concept = narrowest[1] < n_bins[a], offsets[a] + narrowest[0]
        if not binned and concepts[concept, 2] < 0:
            continue
        n_codes = n_bins[a] if binned else offsets[a + 1] - offsets[a]
        tests[test, 1], tests[test, 2] = 0, n_codes - 1
        if not _exclude(tests, test, witnesses[a], narrowest):
            _search(index, tests, begin, end, label, scratch, test)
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
    scratch = _scratch(index)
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
        end = _generalise(index, steps, tests, begin, begin + length, signed(labels[row]), scratch)
        for row in scratch.rows[: _list_rows(index, tests, begin, end, scratch)]:
            cover[row] += 1
        made += 1
        ends[made] = end
    return ends[: made + 1], tests[: ends[made]]


class Lem2Goal(NamedTuple):
    """The rows that LEM2 is to cover, with their codes and their weights, if any.

    Attribute a has the values `offsets[a]:offsets[a + 1]`. `blocks` has the weight of all the
    training rows with each value, or -1 where no rule may test it. If an attribute has few values,
    `bits[lines[a] + code]` has a bit for each of `rows` with that code. Otherwise `lines[a]` is -1.
    """

    rows: Ints
    codes: Codes
    weights: Weights
    offsets: Ints
    blocks: Weights
    lines: Ints
    bits: Words


class _Inside(NamedTuple):
    """The uncovered rows of the goal that a growing rule matches: `masks[i]` of word `words[i]`.

    `counts` has at least their weight with each value, and `ceilings` at least the highest count
    of each attribute, or -1 if it is tested already. `places` is room to list the rows.
    """

    words: Ints
    masks: Words
    counts: Weights
    ceilings: Weights
    places: Ints


@step
def _weight_of(goal: Lem2Goal, place: int) -> Any:
    return goal.weights[place] if len(goal.weights) else 1


@step
def _list_places(inside: _Inside, n_words: int) -> int:
    """Fill `places`, and return their number."""
    count = 0
    for i in range(n_words):
        mask = inside.masks[i]
        while mask:
            inside.places[count], count = inside.words[i] * WORD + lowest_bit(mask), count + 1
            mask &= mask - ONE
    return count


@step
def _weigh(goal: Lem2Goal, line: int, inside: _Inside, n_words: int) -> Any:
    """The weight of the rows inside that are also in one line of `goal.bits`."""
    bits, total = goal.bits[line], 0
    if not len(goal.weights):
        for i in range(n_words):
            total += bit_count(inside.masks[i] & bits[unsigned(inside.words[i])])
        return total
    weight = goal.weights[0] * 0
    for i in range(n_words):
        mask = inside.masks[i] & bits[inside.words[i]]
        while mask:
            weight += goal.weights[inside.words[i] * WORD + lowest_bit(mask)]
            mask &= mask - ONE
    return weight


@step
def _preferred(goal: Lem2Goal, counts: Weights, value: int, best: int) -> int:
    """LEM2 takes the value with the most rows of the goal, and then the fewest rows in all."""
    if goal.blocks[value] < 0 or (best >= 0 and counts[value] < counts[best]):
        return best
    if best < 0 or counts[value] > counts[best]:
        return value
    return value if (goal.blocks[value], value) < (goal.blocks[best], best) else best


@step
def _next_test(goal: Lem2Goal, inside: _Inside, n_words: int, is_counted: bool) -> tuple[int, int]:
    """The attribute and the code that LEM2 tests next.

    Counts only fall as a rule grows. So unless all `is_counted` already, a value is counted again
    only if its earlier count could beat the best so far.
    """
    counts, best, attribute, n_places = inside.counts, -1, -1, 0
    for a in range(len(goal.lines)):
        if inside.ceilings[a] < (counts[best] if best >= 0 and not is_counted else 0):
            continue
        first, earlier, ceiling = goal.offsets[a], best, counts[0] * 0
        if is_counted or goal.lines[a] >= 0:
            for value in range(first, goal.offsets[a + 1]):
                if not is_counted and counts[value] and (best < 0 or counts[value] >= counts[best]):
                    counts[value] = _weigh(goal, goal.lines[a] + value - first, inside, n_words)
                ceiling, best = max(ceiling, counts[value]), _preferred(goal, counts, value, best)
        else:
            n_places = n_places or _list_places(inside, n_words)
            for place in inside.places[:n_places]:
                counts[first + goal.codes[place, a]] = 0
            for place in inside.places[:n_places]:
                counts[first + goal.codes[place, a]] += _weight_of(goal, place)
            for place in inside.places[:n_places]:
                value = first + goal.codes[place, a]
                ceiling, best = max(ceiling, counts[value]), _preferred(goal, counts, value, best)
        inside.ceilings[a], attribute = ceiling, attribute if best == earlier else a
    return attribute, best - goal.offsets[attribute]


@step
def _keep_inside(goal: Lem2Goal, a: int, code: int, inside: _Inside, n_words: int) -> int:
    """Keep the rows inside that have a code, and return the new number of words."""
    n_kept = 0
    for i in range(n_words):
        word, mask = inside.words[i], inside.masks[i]
        if goal.lines[a] >= 0:
            mask &= goal.bits[goal.lines[a] + code, word]
        else:
            left, mask = mask, NOTHING
            while left:
                bit, left = lowest_bit(left), left & (left - ONE)
                mask |= unsigned(goal.codes[word * WORD + bit, a] == code) << unsigned(bit)
        inside.words[n_kept], inside.masks[n_kept] = word, mask
        n_kept += mask != NOTHING
    return n_kept


@kernel
def lem2_boxes(
    index: Index, steps: GeneralisationSteps, goal: Lem2Goal, label: int, most: int, cover: Ints
) -> tuple[Ints, Tests]:
    """Up to `most` rules of LEM2 for the uncovered rows of one label. `goal.bits` starts as 0."""
    (n_left, width), n_values, kind = goal.codes.shape, goal.offsets[-1], goal.blocks.dtype
    ends, tests, made = np.zeros(most + 1, np.int64), np.empty((most * width, 3), np.int32), 0
    scratch, place_of = _scratch(index), np.empty(len(cover), np.int64)
    uncovered, in_goal = np.zeros(goal.bits.shape[1], np.uint64), np.zeros(n_values, kind)
    words, places = np.empty(len(uncovered), np.int64), np.empty(n_left, np.int64)
    inside = _Inside(words, uncovered.copy(), in_goal.copy(), np.empty(width, kind), places)
    for place in range(n_left):
        word, bit = place // WORD, ONE << unsigned(place % WORD)
        uncovered[word] |= bit
        place_of[goal.rows[place]] = place
        for a in range(width):
            in_goal[goal.offsets[a] + goal.codes[place, a]] += _weight_of(goal, place)
            if goal.lines[a] >= 0:
                goal.bits[goal.lines[a] + goal.codes[place, a], word] |= bit

    while n_left and made < most:
        begin = end = ends[made]
        n_words, inside.ceilings[:] = len(uncovered), 0
        for word in range(n_words):
            inside.words[word], inside.masks[word] = word, uncovered[word]
        for value in range(n_values):
            inside.counts[value] = in_goal[value]
        has_witness = False
        while has_witness or _search(index, tests, begin, end, label, scratch, signed(NO_TEST)):
            a, code = _next_test(goal, inside, n_words, end == begin)
            tests[end, 0], tests[end, 1], tests[end, 2] = a, code, code
            end, inside.ceilings[a] = end + 1, -1
            has_witness = index.codes[scratch.rows[0], a] == code
            n_words = _keep_inside(goal, a, code, inside, n_words)
            if not n_words:  # Rounding has spoilt `in_goal`, which the next call counts afresh.
                return ends[: made + 1], tests[:begin]
        made += 1
        ends[made] = end = _generalise(index, steps, tests, begin, end, label, scratch)
        for row in scratch.rows[: _list_rows(index, tests, begin, end, scratch)]:
            cover[row] += 1
            if cover[row] == 1:
                place, n_left = place_of[row], n_left - 1
                uncovered[place // WORD] ^= ONE << unsigned(place % WORD)
                for a in range(width):
                    in_goal[goal.offsets[a] + goal.codes[place, a]] -= _weight_of(goal, place)
    return ends[: made + 1], tests[: ends[made]]


@kernel
def needed_boxes(index: Index, starts: Ints, tests: Tests, cover: Ints) -> Ints:
    """Flag the boxes to keep. In turn, a box whose rows all have another leaves the cover."""
    needed, scratch = np.zeros(len(starts) - 1, np.int64), _scratch(index)
    for box in range(len(needed)):
        rows = scratch.rows[: _list_rows(index, tests, starts[box], starts[box + 1], scratch)]
        for row in rows:
            needed[box] |= cover[row] == 1
        if not needed[box]:
            for row in rows:
                cover[row] -= 1
    return needed


@kernel
def count_boxes(
    index: Index, starts: Ints, tests: Tests, decisions: Labels, weights: Weights, n_decisions: int
) -> tuple[Ints, Ints, Weights]:
    """Count the decisions of the rows in each box, as a piece for `DecisionCounts.join`."""
    lengths, scratch = np.zeros(len(starts) - 1, np.int64), _scratch(index)
    seen = np.empty(len(lengths) * n_decisions, np.int64)
    counts, made = np.empty(len(seen), weights.dtype), 0
    count = np.zeros(n_decisions, weights.dtype)
    for box in range(len(lengths)):
        rows = scratch.rows[: _list_rows(index, tests, starts[box], starts[box + 1], scratch)]
        for row in rows:
            count[decisions[row]] += weights[row] if len(weights) else 1
        for decision in range(n_decisions):
            if count[decision]:
                seen[made], counts[made], count[decision] = decision, count[decision], 0
                lengths[box] += 1
                made += 1
    return lengths, seen[:made].copy(), counts[:made].copy()


@kernel
def mark_first_boxes(index: Index, starts: Ints, tests: Tests, number: int, first: Ints) -> None:
    """Store in `first` the first box that holds each row. Boxes are numbered from `number`."""
    scratch = _scratch(index)
    for box in range(len(starts) - 1):
        rows = scratch.rows[: _list_rows(index, tests, starts[box], starts[box + 1], scratch)]
        for row in rows:
            if first[row] < 0:
                first[row] = number + box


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
    scratch = _scratch(index)
    for box in range(len(starts) - 1):
        rows = scratch.rows[: _list_rows(index, tests, starts[box], starts[box + 1], scratch)]
        for vote in range(vote_starts[number + box], vote_starts[number + box + 1]):
            for row in rows:
                if not totals[row, decisions[vote]]:
                    first[row, decisions[vote]] = number + box
                totals[row, decisions[vote]] += votes[vote]
