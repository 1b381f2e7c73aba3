"""The search for one good rule, by histograms of the rows that it covers so far.

A rule is a flag for each slot of the `Space`, `allowed`, and for each attribute the `bits` that its
condition takes to write down, which are 0 if it has none.

Even a small table needs thousands of histograms. So the loops over rows, slots and conditions are
over `independent`, and run at NumPy's speed for as long as the kernels are not compiled.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from pawlak.kernels.partition.columns import Codes, Ints, Rows
from pawlak.kernels.rules.space import RESOLUTION, Flags, Floats, Packing, Space
from pawlak.kernels.runtime.bits import independent
from pawlak.kernels.runtime.compile import kernel, step
from pawlak.kernels.runtime.whole_arrays import (
    add_at,
    append_if,
    count_codes,
    for_any,
    highest,
    running_sum,
    sort_within,
    where,
)

# `allowed` and `bits`.
Rule: TypeAlias = tuple[Flags, Floats]

# What a rule would do to a row: mend a wrong answer, spoil a right one, or leave it as it is.
MENDS, SPOILS, STAYS_RIGHT, STAYS_WRONG = range(4)
NO_CANDIDATE = -1
N_REMEMBERED_RULES = 251
# About what it costs to pass one combination's counts on to a slot.
ADDITIONS_TO_UNPACK = 8
# A rule replaces another only if it is worth this much more.
TOLERANCE = 4 * RESOLUTION


class Aim(NamedTuple):
    """A rule is worth the weight that it mends, less what it spoils and the `price` of its bits.

    Rows that it leaves as they are count `indifference` times as much, and wrong ones `caution`
    times as much as right ones. With weights `right` and `wrong`, a rule is admissible if
    `right >= least_right` and `right - odds * wrong >= least_margin`. The price is above 0.
    """

    price: float
    caution: float
    indifference: float
    least_right: float
    odds: float
    least_margin: float
    max_length: int


class Task(NamedTuple):
    """What the rule that is sought would do to each row, and each row's weight and packed codes."""

    effects: Codes
    weights: Floats
    packing: Packing


class _Histogram(NamedTuple):
    """The weight of each effect among a rule's rows: in all, by packed combination and by slot.

    `good` and `bad` are a slot's right and wrong rows, weighed as the `Aim` says.
    """

    totals: Floats
    by_combination: Floats
    by_slot: Floats
    good: Floats
    bad: Floats


class _Candidates(NamedTuple):
    """The conditions that could be added to a rule.

    `sequence` has the slots that hold rows: an attribute's bins in their order, or else its most
    favourable codes first. Candidate c allows `sequence[begins[c]:ends[c]]` and takes `bits[c]`,
    which is infinite if it cannot be added. `sums` has the running sums, from 0, of the good, bad,
    right and wrong weights along the sequence.
    """

    sequence: Ints
    n_before: Ints
    owners: Ints
    keys: Floats
    sums: tuple[Floats, Floats, Floats, Floats]
    begins: Ints
    ends: Ints
    bits: Floats


# The last part has the sum of the row numbers, and the worth, of rules that have been grown.
_Workspace: TypeAlias = tuple[_Histogram, _Candidates, Floats]


@step
def _rounded(score: Any) -> Any:
    return np.rint(score * (1 / RESOLUTION)) * RESOLUTION


@step
def _has_limits(aim: Aim) -> bool:
    return aim.least_right > 0 or aim.odds > 0 or aim.least_margin > 0


@step
def _is_admissible(aim: Aim, right: Any, wrong: Any) -> Any:
    right = right + RESOLUTION
    return (right >= aim.least_right) & (right - aim.odds * wrong >= aim.least_margin)


@step
def _count(space: Space, rows: Rows, task: Task, counted: _Histogram) -> None:
    """Fill the histogram's `by_slot`, by way of the packed codes if there are enough rows."""
    effects, weights, (codes, offsets, combinations, slots) = task
    by_combination, by_slot = counted.by_combination, counted.by_slot
    if not len(slots) or len(rows) * space.codes.shape[1] < ADDITIONS_TO_UNPACK * len(slots):
        count_codes(space.codes, space.offsets, rows, effects, weights, by_slot)
        return
    count_codes(codes, offsets, rows, effects, weights, by_combination)
    by_slot[:] = 0
    for i in independent(len(slots)):
        slot, combination = slots[i], combinations[i]
        for effect in range(4):
            add_at(by_slot[:, effect], slot, by_combination[combination, effect])


@step
def _line_up(space: Space, aim: Aim, counted: _Histogram, share: float, found: _Candidates) -> int:
    """Fill `sequence` and `sums`, and return the length. `share` is the good part of all rows."""
    _, _, by_slot, good, bad = counted
    sequence, owners, keys, n_through = found.sequence, found.owners, found.keys, found.n_before[1:]
    count = n_occupied = 0
    for slot in independent(len(by_slot)):
        good[slot] = by_slot[slot, MENDS] + aim.indifference * by_slot[slot, STAYS_RIGHT]
        bad[slot] = by_slot[slot, SPOILS] + aim.indifference * by_slot[slot, STAYS_WRONG]
        is_occupied = good[slot] + bad[slot] > 0.0
        count = append_if(sequence, count, space.numbers[slot], is_occupied)
        n_through[slot] = n_occupied = running_sum(n_occupied, is_occupied)

    for place in independent(count):
        slot = sequence[place]
        owners[place] = space.owners[slot]
        is_nominal, keys[place] = space.n_bins[owners[place]] == 0, 0.0
        if for_any(is_nominal):
            smoothed_share = (good[slot] + share) / (good[slot] + bad[slot] + 1.0)
            keys[place] -= smoothed_share * is_nominal
    sort_within(owners[:count], keys[:count], sequence[:count])

    sums, good_sum, bad_sum, right_sum, wrong_sum = found.sums, 0.0, 0.0, 0.0, 0.0
    good_sums, bad_sums, right_sums, wrong_sums = sums[0][1:], sums[1][1:], sums[2][1:], sums[3][1:]
    for place in independent(count):
        good_sums[place] = good_sum = running_sum(good_sum, good[sequence[place]])
        bad_sums[place] = bad_sum = running_sum(bad_sum, bad[sequence[place]])
    if _has_limits(aim):
        for place in independent(count):
            slot = sequence[place]
            right = by_slot[slot, MENDS] + by_slot[slot, STAYS_RIGHT]
            wrong = by_slot[slot, SPOILS] + by_slot[slot, STAYS_WRONG]
            right_sums[place] = right_sum = running_sum(right_sum, right)
            wrong_sums[place] = wrong_sum = running_sum(wrong_sum, wrong)
    return count


@step
def _list_candidates(space: Space, count: int, found: _Candidates) -> None:
    """Each place in the sequence ends one candidate, and begins another.

    The first has all of the attribute's earlier places. The second has all its later bins, if it
    begins at a bin, and else only the one place.
    """
    numbers, n_before, begins, ends = space.numbers, found.n_before, found.begins, found.ends
    prefix_begins, prefix_ends, prefix_bits = begins[::2], ends[::2], found.bits[::2]
    suffix_begins, suffix_ends, suffix_bits = begins[1::2], ends[1::2], found.bits[1::2]
    next_offsets, next_numbers = space.offsets[1:], numbers[1:]
    for i in independent(count):
        a, place, end = found.owners[i], numbers[i], next_numbers[i]
        offset = space.offsets[a]
        first, stop = n_before[offset], n_before[next_offsets[a]]
        prefix_begins[i], prefix_ends[i] = first, end
        prefix_bits[i] = where(end < stop, space.bits[offset + place - first], np.inf)
        suffix_begins[i], suffix_ends[i] = (
            place,
            np.maximum(end, n_before[offset + space.n_bins[a]]),
        )
        suffix_bits[i] = where(place > first, space.bits[offset], np.inf)


@step
def _judge(
    space: Space,
    aim: Aim,
    found: _Candidates,
    count: int,
    share: float,
    least: float,
    barred: Flags,
) -> tuple[float, int, int]:
    """Find the candidate of most worth, if that is over `least`, and the one of most gain.

    Return that worth, which leaves out the bits of earlier conditions, and the two candidates.
    The gain is FOIL's, less the bits. It is not taken from the `barred` attributes, if any.
    """
    good_sums, bad_sums, right_sums, wrong_sums = found.sums
    has_limits, worthiest = _has_limits(aim), NO_CANDIDATE
    most_gain, most_gainful = -np.inf, NO_CANDIDATE
    for c in independent(2 * count):
        begin, end, bits = found.begins[c], found.ends[c], found.bits[c]
        good, bad = good_sums[end] - good_sums[begin], bad_sums[end] - bad_sums[begin]
        worth = good - aim.caution * bad - aim.price * bits
        if for_any(worth > least):
            if has_limits:
                right = right_sums[end] - right_sums[begin]
                is_admissible = _is_admissible(aim, right, wrong_sums[end] - wrong_sums[begin])
                worth = where(is_admissible, worth, -np.inf)
            top, candidate = highest(_rounded(worth), space.numbers[c])
            if top > least:
                least, worthiest = top, candidate

        lift = good / ((good + bad) * share)
        # The logarithm is slow, and seldom needed: log2(x) <= 1.45 (x - 1).
        excess = lift - (1 - RESOLUTION)
        is_open = (excess >= 0.0) & (1.45 * good * excess - bits > most_gain)
        if for_any(is_open):
            if has_limits:
                is_open &= right_sums[end] - right_sums[begin] + RESOLUTION >= aim.least_right
            if len(barred):
                is_open &= ~barred[found.owners[begin]]
            gain = where(is_open, _rounded(good * np.log2(lift) - bits), -np.inf)
            top, candidate = highest(gain, space.numbers[c])
            if top > most_gain:
                most_gain, most_gainful = top, candidate
    return least, worthiest, most_gainful


@step
def _add_condition(space: Space, found: _Candidates, candidate: int, rule: Rule) -> None:
    """Add a candidate to a rule. A threshold goes midway between the bins that hold rows."""
    (allowed, bits), sequence = rule, found.sequence
    begin, end = found.begins[candidate], found.ends[candidate]
    a = found.owners[begin]
    bits[a] += found.bits[candidate]
    first, stop = space.offsets[a], space.offsets[a + 1]
    low, high = first, first + space.n_bins[a]
    if sequence[begin] >= high:
        allowed[first:stop], listed = False, sequence[begin:end]
        for place in independent(len(listed)):
            allowed[listed[place]] = True
        return
    if begin > found.n_before[low]:
        low = (sequence[begin - 1] + sequence[begin] + 1) // 2
    if end < found.n_before[high]:
        high = (sequence[end - 1] + sequence[end] + 1) // 2
    allowed[first:low] = allowed[high:stop] = False


@step
def _copy(source: Rule, target: Rule) -> None:
    for slot in independent(len(source[0])):
        target[0][slot] = source[0][slot]
    for a in independent(len(source[1])):
        target[1][a] = source[1][a]


@step
def _keep(space: Space, a: int, allowed: Flags, rows: Rows) -> int:
    """Move the rows that meet the condition on one attribute to the front, and count them."""
    codes, allowed_codes, count = space.codes[:, a], allowed[space.offsets[a] :], 0
    for i in independent(len(rows)):
        count = append_if(rows, count, rows[i], allowed_codes[codes[rows[i]]])
    return count


@kernel
def matching(space: Space, rule: Rule, rows: Rows) -> Rows:
    """Those of the rows that meet every condition of a rule."""
    (allowed, bits), kept = rule, rows.copy()
    for a in range(len(bits)):
        if bits[a]:
            kept = kept[: _keep(space, a, allowed, kept)]
    return kept


@kernel
def _workspace(space: Space, packing: Packing) -> _Workspace:
    """Room to work in. Few kinds of array are made, since each kind takes time to compile."""
    n = len(space.owners)
    floats, ints = np.empty((8, 2 * n + 4)), np.empty((5, 2 * n + 4), np.int64)
    grown = np.empty((N_REMEMBERED_RULES, 2))
    floats[:, 0] = ints[:, 0] = 0
    grown[:] = -1
    by_combination, by_slot = np.empty((packing.offsets[-1], 4)), np.empty((n, 4))
    sums = floats[0], floats[1], floats[2], floats[3]
    return (
        _Histogram(np.empty(4), by_combination, by_slot, floats[4], floats[5]),
        _Candidates(ints[0], ints[1], ints[2], floats[6], sums, ints[3], ints[4], floats[7]),
        grown,
    )


@step
def _grow(
    space: Space,
    covered: Rows,
    task: Task,
    aim: Aim,
    workspace: _Workspace,
    rule: Rule,
    best: Rule,
    best_worth: float,
    barred: Flags,
) -> float:
    """Add conditions by their gain to a rule that has the `covered` rows.

    Any rule on the way that is worth over `best_worth` is written to `best`, and the highest
    worth is returned. The first condition avoids the `barred` attributes, and is added to them.
    """
    (counted, found, grown), (allowed, bits) = workspace, rule
    totals, length, spent = counted.totals, 0, 0.0
    for a in range(len(bits)):
        if bits[a]:
            length, spent = length + 1, spent + bits[a]
    # No condition takes fewer bits than it needs to name an attribute and one of two codes.
    fewest_bits = np.floor(np.log2(len(bits))) + 1
    while True:
        totals[:] = 0
        for i in independent(len(covered)):
            add_at(totals, task.effects[covered[i]], task.weights[covered[i]])
        good = totals[MENDS] + aim.indifference * totals[STAYS_RIGHT]
        bad = totals[SPOILS] + aim.indifference * totals[STAYS_WRONG]
        right, wrong = totals[MENDS] + totals[STAYS_RIGHT], totals[SPOILS] + totals[STAYS_WRONG]
        paid = _rounded(aim.price * spent)
        worth = _rounded(good - aim.caution * bad) - paid
        if length and worth > best_worth + TOLERANCE and _is_admissible(aim, right, wrong):
            best_worth = worth
            _copy(rule, best)
        if not bad or good - paid - aim.price * fewest_bits <= best_worth:
            return best_worth
        # Different turns often come to the same rule, from which they would go the same way.
        row_sum = int(covered.sum())
        entry = grown[row_sum % N_REMEMBERED_RULES]
        if entry[0] == row_sum and entry[1] == worth and not len(barred):
            return best_worth
        entry[0], entry[1] = row_sum, worth

        share = good / (good + bad)
        _count(space, covered, task, counted)
        count = _line_up(space, aim, counted, share, found)
        _list_candidates(space, count, found)
        if length >= aim.max_length:
            for c in independent(2 * count):
                is_tested = bits[found.owners[found.begins[c]]] > 0
                found.bits[c] = where(is_tested, found.bits[c], np.inf)
        least = best_worth + paid + TOLERANCE
        worth, worthiest, chosen = _judge(space, aim, found, count, share, least, barred)
        if worthiest != NO_CANDIDATE:
            best_worth = worth - paid
            _copy(rule, best)
            _add_condition(space, found, worthiest, best)
        if chosen == NO_CANDIDATE:
            return best_worth
        a = found.owners[found.begins[chosen]]
        length, spent = length + (bits[a] == 0), spent + found.bits[chosen]
        _add_condition(space, found, chosen, rule)
        if len(barred):
            barred[a], barred = True, barred[:0]
        covered = covered[: _keep(space, a, allowed, covered)]


@kernel
def improve_rule(
    space: Space, rows: Rows, task: Task, aim: Aim, best: Rule, n_starts: int
) -> float:
    """Overwrite a rule with the best that is found, and give its worth, or 0 if none has any.

    The rule is extended, and rules are grown afresh from `n_starts` different first attributes.
    Then each condition of the best in turn is dropped, and the rest is grown again.
    """
    workspace, worth = _workspace(space, task.packing), 0.0
    rule = allowed, bits = best[0].copy(), best[1].copy()
    used_first = np.zeros(len(bits), np.bool_)
    for turn in range(-1, n_starts + len(bits) if len(bits) else -1):
        dropped, barred = turn - n_starts, used_first[:0]
        if dropped >= 0:
            if not best[1][dropped]:
                continue
            _copy(best, rule)
            allowed[space.offsets[dropped] : space.offsets[dropped + 1]], bits[dropped] = True, 0
        elif turn >= 0:
            allowed[:], bits[:], barred = True, 0, used_first
        elif not bits.any():
            continue
        covered = matching(space, rule, rows)
        worth = _grow(space, covered, task, aim, workspace, rule, best, worth, barred)
    return worth
