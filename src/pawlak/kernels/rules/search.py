"""The search for one good rule, by histograms of the rows that it covers so far.

Attribute a has the slots `offsets[a]:offsets[a + 1]`, one for each code. A rule is a flag for each
slot, `allowed`, and for each attribute the `bits` that its condition takes to write down, which
are 0 if it has none.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak.kernels.partition.columns import Codes, Ints, Rows
from pawlak.kernels.runtime.bits import unsigned
from pawlak.kernels.runtime.compile import eager_kernel, kernel, step

Flags: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]

# What a rule would do to a row: mend a wrong answer, spoil a right one, or leave it as it is.
MENDS, SPOILS, STAYS_RIGHT, STAYS_WRONG = range(4)
# Each further value in a set costs this much more than its information, as it has to be read.
BITS_PER_LISTED_VALUE = 1.0
TOLERANCE = 1e-9


class Space(NamedTuple):
    """The rows, and what a condition on each attribute costs. `n_bins` is as in `Grid`."""

    codes: Codes
    offsets: Ints
    n_bins: Ints
    bits: Floats


class Aim(NamedTuple):
    """A rule is worth the weight that it mends, less what it spoils and the `price` of its bits.

    Rows that it leaves as they are count `indifference` times as much, and wrong ones `caution`
    times as much as right ones. With weights `right` and `wrong`, a rule is admissible if
    `right >= least_right` and `right - odds * wrong >= least_margin`.
    """

    price: float
    caution: float
    indifference: float
    least_right: float
    odds: float
    least_margin: float
    max_length: int


class _Scratch(NamedTuple):
    """The histogram, and one attribute's occupied codes with their running sums."""

    histogram: Floats
    sequence: Ints
    keys: Floats
    sums: Floats


@kernel
def _scratch(space: Space) -> _Scratch:
    n_slots = space.offsets[-1]
    return _Scratch(
        np.empty((n_slots, 4)),
        np.empty(n_slots, np.int64),
        np.empty(n_slots),
        np.zeros((n_slots + 1, 4)),
    )


@step
def _fill(
    space: Space, rows: Rows, effects: Codes, weights: Floats, attributes: Ints, histogram: Floats
) -> None:
    codes, offsets = space.codes, space.offsets
    for a in attributes:
        for slot in range(offsets[a], offsets[a + 1]):
            for effect in range(4):
                histogram[slot, effect] = 0
    for row in rows:
        effect, weight = effects[row], weights[row]
        for a in attributes:
            slot = unsigned(offsets[unsigned(a)]) + codes[row, unsigned(a)]
            histogram[slot, effect] += weight


@step
def _arrange(space: Space, a: int, scratch: _Scratch, share: float, indifference: float) -> int:
    """Line up the occupied codes: in their own order, or else the most favourable first.

    Every condition is a span of that sequence, whose length is returned. `share` is the
    favourable part of all the rows.
    """
    histogram, sequence, keys, sums = scratch
    first, count = space.offsets[a], 0
    for slot in range(first, space.offsets[a + 1]):
        good = histogram[slot, MENDS] + indifference * histogram[slot, STAYS_RIGHT]
        total = good + histogram[slot, SPOILS] + indifference * histogram[slot, STAYS_WRONG]
        if total > 0:
            sequence[count], keys[count] = slot - first, (good + share) / (total + 1)
            count += 1
    gap = 0 if space.n_bins[a] else count
    while gap > 1:  # Shell's sort, which needs no memory.
        gap = (gap + 1) // 3
        for place in range(gap, count):
            while place >= gap and keys[place - gap] < keys[place] - TOLERANCE:
                keys[place - gap], keys[place] = keys[place], keys[place - gap]
                sequence[place - gap], sequence[place] = sequence[place], sequence[place - gap]
                place -= gap
    for place in range(count):
        for effect in range(4):
            sums[place + 1, effect] = (
                sums[place, effect] + histogram[first + sequence[place], effect]
            )
    return count


@step
def _span(space: Space, a: int, sequence: Ints, candidate: int) -> tuple[int, int]:
    """The candidates are each proper prefix, and then each suffix of bins or each other code."""
    count = len(sequence)
    if candidate < count - 1:
        return 0, candidate + 1
    begin = candidate - count + 2
    n_ordered = count - (sequence[count - 1] >= space.n_bins[a]) if space.n_bins[a] else 0
    return begin, max(n_ordered, begin + 1)


@step
def _restrict(space: Space, a: int, sequence: Ints, begin: int, end: int, allowed: Flags) -> None:
    """Allow only a span. A threshold goes midway between the occupied bins."""
    first, n_bins = space.offsets[a], space.n_bins[a]
    if sequence[begin] >= n_bins:
        for slot in range(first, space.offsets[a + 1]):
            allowed[slot] = False
        for place in range(begin, end):
            allowed[first + sequence[place]] = True
        return
    low = (sequence[begin - 1] + sequence[begin] + 1) // 2 if begin else 0
    is_last = end == len(sequence) or sequence[end] >= n_bins
    stop = n_bins if is_last else (sequence[end - 1] + sequence[end] + 1) // 2
    for code in range(space.offsets[a + 1] - first):
        allowed[first + code] &= low <= code < stop


@kernel
def _keep(space: Space, a: int, allowed: Flags, rows: Rows, kept: Rows) -> Rows:
    """The rows that meet the condition on one attribute, written to `kept`."""
    first, count = unsigned(space.offsets[a]), 0
    for row in rows:
        kept[unsigned(count)] = row
        count += allowed[first + space.codes[row, unsigned(a)]]
    return kept[:count]


@kernel
def matching(space: Space, allowed: Flags, bits: Floats, rows: Rows) -> Rows:
    """Those of the rows that meet every condition of a rule."""
    kept = rows.copy()
    for a in range(len(bits)):
        if bits[a]:
            kept = _keep(space, a, allowed, kept, kept)
    return kept


@step
def _worth(aim: Aim, mends: float, spoils: float, right: float, wrong: float) -> float:
    """What a rule is worth before its price, or minus infinity if it is not admissible."""
    hits, misses = mends + right + TOLERANCE, spoils + wrong
    if hits < aim.least_right or hits - aim.odds * misses < aim.least_margin:
        return -math.inf
    return mends + aim.indifference * right - aim.caution * (spoils + aim.indifference * wrong)


@kernel
def _grow(
    space: Space,
    rows: Rows,
    effects: Codes,
    weights: Floats,
    aim: Aim,
    scratch: _Scratch,
    rule: tuple[Flags, Floats],
    best: tuple[Flags, Floats],
    best_worth: float,
    barred: Flags,
) -> float:
    """Add conditions by FOIL's gain, less their bits, to a rule that covers `rows`.

    Any rule on the way that is worth over `best_worth` is written to `best`, and the highest
    worth is returned. The first condition avoids the `barred` attributes, and is added to them.
    """
    allowed, bits = rule
    every, sums, indifference = np.arange(len(bits)), scratch.sums, aim.indifference
    totals, is_first = np.zeros(4), True
    while True:
        for effect in range(4):
            totals[effect] = 0
        for row in rows:
            totals[effects[row]] += weights[row]
        length, spent = 0, 0.0
        for a in range(len(bits)):
            length, spent = length + (bits[a] > 0), spent + bits[a]
        worth = _worth(aim, totals[0], totals[1], totals[2], totals[3]) - aim.price * spent
        if length and worth > best_worth + TOLERANCE:
            best_worth = worth
            _copy(rule, best)
        good = totals[MENDS] + indifference * totals[STAYS_RIGHT]
        bad = totals[SPOILS] + indifference * totals[STAYS_WRONG]
        if not good or not bad or good - aim.price * spent <= best_worth:
            return best_worth
        share = good / (good + bad)
        _fill(space, rows, effects, weights, every, scratch.histogram)
        most_gain, chosen, chosen_bits = -math.inf, (-1, 0, 0), 0.0
        for a in range(len(bits)):
            if length >= aim.max_length and not bits[a]:
                continue
            sequence = scratch.sequence[: _arrange(space, a, scratch, share, indifference)]
            set_bits = 0.0
            for candidate in range(2 * len(sequence) - 2):
                begin, end = _span(space, a, sequence, candidate)
                cost = space.bits[a]
                if end - begin > 1 and not space.n_bins[a]:
                    n_unlisted = space.offsets[a + 1] - space.offsets[a] - end + 1
                    set_bits += math.log2(n_unlisted / end) + BITS_PER_LISTED_VALUE
                    cost += set_bits
                mends = sums[end, MENDS] - sums[begin, MENDS]
                spoils = sums[end, SPOILS] - sums[begin, SPOILS]
                right = sums[end, STAYS_RIGHT] - sums[begin, STAYS_RIGHT]
                wrong = sums[end, STAYS_WRONG] - sums[begin, STAYS_WRONG]
                worth = _worth(aim, mends, spoils, right, wrong) - aim.price * (spent + cost)
                if worth > best_worth + TOLERANCE:
                    best_worth = worth
                    _copy(rule, best)
                    _restrict(space, a, sequence, begin, end, best[0])
                    best[1][a] += cost
                good = mends + indifference * right
                lift = good / (good + spoils + indifference * wrong) / share
                if not lift >= 1 or mends + right + TOLERANCE < aim.least_right:
                    continue
                # The logarithm is slow, and seldom needed: log2(x) <= 1.45 (x - 1).
                is_open = not (is_first and barred[a])
                if is_open and 1.45 * good * (lift - 1) - cost > most_gain:
                    gain = good * math.log2(lift) - cost
                    if gain > most_gain + TOLERANCE:
                        most_gain, chosen, chosen_bits = gain, (a, begin, end), cost
        a, begin, end = chosen
        if a < 0:
            return best_worth
        sequence = scratch.sequence[: _arrange(space, a, scratch, share, indifference)]
        _restrict(space, a, sequence, begin, end, allowed)
        bits[a] += chosen_bits
        barred[a] |= is_first
        rows, is_first = _keep(space, a, allowed, rows, rows), False


@step
def _copy(source: tuple[Flags, Floats], target: tuple[Flags, Floats]) -> None:
    for slot in range(len(source[0])):
        target[0][slot] = source[0][slot]
    for a in range(len(source[1])):
        target[1][a] = source[1][a]


@eager_kernel
def improve_rule(
    space: Space,
    rows: Rows,
    effects: Codes,
    weights: Floats,
    aim: Aim,
    best: tuple[Flags, Floats],
    n_starts: int,
) -> float:
    """Overwrite a rule with the best that is found, and give its worth, or 0 if none has any.

    The rule is extended, and rules are grown afresh from `n_starts` different first attributes.
    Then each condition of the best in turn is dropped, and the rest is grown again.
    """
    scratch, worth = _scratch(space), 0.0
    allowed, bits = best[0].copy(), best[1].copy()
    width = len(bits)
    barred = np.zeros(width, np.bool_)
    for turn in range(-1, n_starts + width):
        dropped = turn - n_starts
        if (turn < 0 and not bits.any()) or (dropped >= 0 and not best[1][dropped]):
            continue
        if turn <= 0 or dropped >= 0:
            barred[:] = False
        if dropped >= 0:
            _copy(best, (allowed, bits))
            allowed[space.offsets[dropped] : space.offsets[dropped + 1]], bits[dropped] = True, 0
        elif turn >= 0:
            allowed[:], bits[:] = True, 0
        covered = matching(space, allowed, bits, rows)
        worth = _grow(
            space, covered, effects, weights, aim, scratch, (allowed, bits), best, worth, barred
        )
    return worth
