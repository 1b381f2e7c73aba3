"""VC-DomLEM (Błaszczyński, Słowiński and Szeląg, 2011): covering a union's lower approximation.

Codes are given column by column, and higher is better. In attribute a, the codes below
`n_ordered[a]` are ordered, and a condition asks for at least one of them. Any other code is only
tested for equality. A rule is a range of codes for each attribute, with `UNUSED` as the low end of
those that it does not test.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak import progress
from pawlak.kernels.partition.columns import Ints, Rows
from pawlak.kernels.runtime.bits import ALL, ONE, WORD, Words, lowest_bit, unsigned
from pawlak.kernels.runtime.compile import kernel, step
from pawlak.kernels.sets.differences import from_flags

UNUSED = -1
N_PLANES = 64

Flags: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]
Small: TypeAlias = NDArray[np.int32]


class SortedRows(NamedTuple):
    """The rows in the order of each attribute, so that a condition's rows are a run of `order[a]`.

    `planes[a, k]` has a bit for each row from place `k * stride` on.
    """

    codes: Small
    n_ordered: Ints
    order: Rows
    ascending: Small
    planes: Words
    stride: int

    @classmethod
    def of(cls, codes: Small, n_ordered: Ints) -> "SortedRows":
        """Sort the rows."""
        order, stride = codes.argsort(axis=1).astype(np.uint32), codes.shape[1] // N_PLANES + 1
        ascending = np.take_along_axis(codes, order, axis=1)
        return cls(codes, n_ordered, order, ascending, _planes(order, stride), stride)


class Examples(NamedTuple):
    """The rows' weights, and which of them are outside the union or certainly in it.

    A rule may match rows outside the union up to the weight `allowed`.
    """

    weights: Floats
    is_outside: Flags
    is_certain: Flags
    allowed: float


class _Frontier(NamedTuple):
    """How far down each attribute's order the targets have been covered.

    `tops[a]` is the place of the highest target, and `wrong[a]` the weight outside the union that
    a threshold at its code would match. The rows from place `unweighed[a]` down are not in that.
    """

    tops: Ints
    unweighed: Ints
    wrong: Floats


def cover(rows: SortedRows, examples: Examples, is_covered: Flags) -> Iterator[tuple[Small, Ints]]:
    """Yield rules for the certain rows that are not covered yet, with none to spare.

    Each comes with the rows that it matches, which are marked as covered at the end.
    """
    is_wanted = examples.is_certain & ~is_covered
    is_target, n_targets = is_wanted.copy(), np.count_nonzero(is_wanted)
    n_matching, outside_bits = np.zeros(len(is_covered), np.int32), from_flags(examples.is_outside)
    tallies, rules = np.zeros((2, rows.codes.max(initial=0) + 1)), []
    tops = (rows.ascending < rows.n_ordered[:, None]).sum(axis=1) - 1
    frontier = _Frontier(tops, tops.copy(), np.zeros(len(tops)))
    is_needless = examples.weights[examples.is_outside].sum() <= examples.allowed
    while n_targets:
        progress.report(f"Making rules: {n_targets:,} rows of this union are left")
        rules.append(rule := np.full((len(rows.codes), 2), UNUSED, np.int32))
        if not is_needless:
            added = _grow(rows, examples, is_target, frontier, tallies, rule)
            _simplify(rows, examples, outside_bits, rule, added)
        matched = _matching(rows, rule)
        n_matching[matched] += 1
        n_targets -= np.count_nonzero(is_target[matched])
        is_target[matched] = False
    # The first rules tend to be the narrowest, so they are the first to be dropped.
    for rule in rules:
        matched = _matching(rows, rule)
        if (n_matching[matched[is_wanted[matched]]] == 1).any():
            yield rule, matched
        else:
            n_matching[matched] -= 1
    is_covered |= n_matching > 0


@kernel
def _planes(order: Rows, stride: int) -> Words:
    n_attributes, n_rows = order.shape
    planes = np.zeros((n_attributes, N_PLANES + 1, (n_rows + WORD - 1) // WORD), np.uint64)
    for a in range(n_attributes):
        for plane in range(N_PLANES - 1, -1, -1):
            for word in range(planes.shape[2]):
                planes[a, plane, word] = planes[a, plane + 1, word]
            for row in order[a, plane * stride : (plane + 1) * stride]:
                planes[a, plane, row >> 6] |= ONE << unsigned(row & 63)
    return planes


@step
def _place_of(rows: SortedRows, a: int, code: int) -> int:
    """How many rows have a lower code."""
    low, high = 0, rows.ascending.shape[1]
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if rows.ascending[a, middle] < code else (low, middle)
    return low


@step
def _meeting(rows: SortedRows, rule: Small, a: int, bits: Words) -> None:
    """Set the bits of the rows that meet one condition."""
    begin, end = _place_of(rows, a, rule[a, 0]), _place_of(rows, a, rule[a, 1] + 1)
    first, last = (begin + rows.stride - 1) // rows.stride, (end + rows.stride - 1) // rows.stride
    onward, past = rows.planes[a, first], rows.planes[a, last]
    for word in range(len(bits)):
        bits[word] = onward[word] ^ past[word]
    for row in rows.order[a, begin : first * rows.stride]:
        bits[row >> 6] ^= ONE << unsigned(row & 63)
    for row in rows.order[a, end : last * rows.stride]:
        bits[row >> 6] ^= ONE << unsigned(row & 63)


@step
def _intersect(rule: Small, each: Words, besides: int, bits: Words) -> None:
    """Set the bits of the rows that meet all the conditions but one, from those of `each`."""
    for word in range(len(bits)):
        bits[word] = ALL
    for a in range(len(rule)):
        if a != besides and rule[a, 0] != UNUSED:
            own = each[a]
            for word in range(len(bits)):
                bits[word] &= own[word]


@kernel
def _matching(rows: SortedRows, rule: Small) -> Ints:
    """The rows that meet all of a rule's conditions."""
    each, n_found = np.empty((len(rule) + 1, rows.planes.shape[2]), np.uint64), 0
    for a in range(len(rule)):
        if rule[a, 0] != UNUSED:
            _meeting(rows, rule, a, each[a])
    _intersect(rule, each, UNUSED, each[-1])
    found = np.empty(each.shape[1] * WORD, np.int64)
    for word in range(each.shape[1]):
        left = each[-1, word]
        while left:
            found[n_found] = word * WORD + lowest_bit(left)
            n_found += found[n_found] < rows.codes.shape[1]
            left &= left - ONE
    return found[:n_found]


@step
def _advance(
    rows: SortedRows, examples: Examples, is_target: Flags, frontier: _Frontier, a: int
) -> None:
    """Move an attribute's frontier down to its highest target."""
    top, place = frontier.tops[a], frontier.unweighed[a]
    while top >= 0 and not is_target[rows.order[a, top]]:
        top -= 1
    while 0 <= top <= place:
        code, outside = rows.ascending[a, place], 0.0
        while place >= 0 and rows.ascending[a, place] == code:
            row, place = rows.order[a, place], place - 1
            outside += examples.weights[row] * examples.is_outside[row]
        frontier.wrong[a] += outside
    frontier.tops[a], frontier.unweighed[a] = top, place
    if top < 0:
        frontier.wrong[a] = np.inf


@step
def _first_threshold(
    rows: SortedRows, examples: Examples, is_target: Flags, frontier: _Frontier, a: int
) -> tuple[float, float, int]:
    """As `_best_threshold` among all the rows, of which it reads only those at the frontier."""
    right, best, place = 0.0, -1, frontier.tops[a]
    while place >= 0:
        code, targets = rows.ascending[a, place], 0.0
        while place >= 0 and rows.ascending[a, place] == code:
            row, place = rows.order[a, place], place - 1
            if right and examples.is_outside[row]:
                return frontier.wrong[a], right, best
            targets += examples.weights[row] * is_target[row]
        right, best = right + targets, code if targets else best
    return frontier.wrong[a], right, best


@step
def _best_threshold(
    rows: SortedRows, examples: Examples, a: int, targets: Rows, outside: Rows, most_wrong: float
) -> tuple[float, float, int]:
    """The weights of the rows outside and of the targets that it matches, and its code.

    The first is infinite if there is no threshold, or if it would be over `most_wrong`.
    """
    codes, weights, n_ordered = rows.codes, examples.weights, rows.n_ordered[a]
    top, highest_excluded, wrong, right = -1, -1, 0.0, 0.0
    for row in targets:
        top = max(top, codes[a, row] if codes[a, row] < n_ordered else -1)
    if top < 0:
        return np.inf, 0.0, 0
    for row in outside:
        code = codes[a, row]
        highest_excluded = max(highest_excluded, code if code < top else -1)
        wrong += weights[row] * ((code >= top) & (code < n_ordered))
        if wrong > most_wrong:
            return np.inf, 0.0, 0
    for row in targets:
        code = codes[a, row]
        if highest_excluded < code < n_ordered:
            top, right = min(top, code), right + weights[row]
    return wrong, right, top


@step
def _best_value(
    rows: SortedRows, examples: Examples, a: int, targets: Rows, outside: Rows, tallies: Floats
) -> tuple[float, float, int]:
    """The same for a test of equality. `tallies` is all zeros, and is left so."""
    codes, n_ordered, n_found = rows.codes, rows.n_ordered[a], 0
    wrong, right, best = np.inf, 0.0, 0
    for row in targets:
        if codes[a, row] >= n_ordered:
            tallies[1, codes[a, row]] += examples.weights[row]
            n_found += 1
    if not n_found:
        return wrong, right, best
    for row in outside:
        if tallies[1, codes[a, row]]:
            tallies[0, codes[a, row]] += examples.weights[row]
    for row in targets:
        code = codes[a, row]
        if tallies[1, code] and (tallies[0, code], -tallies[1, code]) < (wrong, -right):
            wrong, right, best = tallies[0, code], tallies[1, code], code
        tallies[0, code] = tallies[1, code] = 0
    return wrong, right, best


@step
def _keep_matching(rows: Rows, codes: Small, rule: Small, a: int) -> int:
    """Move the rows that meet one condition to the front, and give their number."""
    n_kept = 0
    for row in rows:
        rows[n_kept] = row
        n_kept += (codes[a, row] >= rule[a, 0]) & (codes[a, row] <= rule[a, 1])
    return n_kept


@step
def _sort_out(
    rows: Rows, is_target: Flags, is_outside: Flags, targets: Rows, outside: Rows
) -> tuple[int, int]:
    """List those of some rows that are targets and those that are outside. Give their numbers."""
    n_targets = n_outside = 0
    for row in rows:
        targets[n_targets] = outside[n_outside] = row
        n_targets += is_target[row]
        n_outside += is_outside[row]
    return n_targets, n_outside


@kernel
def _grow(
    rows: SortedRows,
    examples: Examples,
    is_target: Flags,
    frontier: _Frontier,
    tallies: Floats,
    rule: Small,
) -> Ints:
    """Add the condition that leaves the least outside the union, and then the most support.

    Give the attributes in the order in which they were added.
    """
    (n_attributes, n_rows), is_outside = rows.codes.shape, examples.is_outside
    targets, outside = np.empty(n_rows, np.uint32), np.empty(n_rows, np.uint32)
    added, n_added, wrong = np.empty(n_attributes, np.int64), 0, np.inf
    n_targets, n_outside, least_wrong = 0, 0, np.inf
    for a in range(n_attributes):
        _advance(rows, examples, is_target, frontier, a)
        least_wrong = min(least_wrong, frontier.wrong[a])
    while wrong > examples.allowed and n_added < n_attributes:
        wrong, right, chosen, low = np.inf, 0.0, 0, 0
        for a in range(n_attributes):
            if rule[a, 0] != UNUSED:
                continue
            if n_added:
                found = _best_threshold(
                    rows, examples, a, targets[:n_targets], outside[:n_outside], wrong
                )
            else:
                found = np.inf, 0.0, 0
                if frontier.wrong[a] == least_wrong:
                    found = _first_threshold(rows, examples, is_target, frontier, a)
                unordered = rows.order[a, _place_of(rows, a, rows.n_ordered[a]) :]
                n_targets, n_outside = _sort_out(unordered, is_target, is_outside, targets, outside)
            equal = _best_value(
                rows, examples, a, targets[:n_targets], outside[:n_outside], tallies
            )
            for its_wrong, its_right, code in (found, equal):
                if (its_wrong, -its_right) < (wrong, -right):
                    wrong, right, chosen, low = its_wrong, its_right, a, code
        rule[chosen, 0], rule[chosen, 1] = low, max(low, rows.n_ordered[chosen] - 1)
        if n_added:
            n_targets = _keep_matching(targets[:n_targets], rows.codes, rule, chosen)
            n_outside = _keep_matching(outside[:n_outside], rows.codes, rule, chosen)
        else:
            begin, end = _place_of(rows, chosen, low), _place_of(rows, chosen, rule[chosen, 1] + 1)
            matched = rows.order[chosen, begin:end]
            n_targets, n_outside = _sort_out(matched, is_target, is_outside, targets, outside)
        added[n_added], n_added = chosen, n_added + 1
    return added[:n_added]


@step
def _weigh_outside(examples: Examples, outside_bits: Words, bits: Words) -> float:
    """The weight of these rows outside the union, or any part of it that is over the allowed."""
    total = 0.0
    for word in range(len(bits)):
        left = bits[word] & outside_bits[word]
        while left:
            total += examples.weights[word * WORD + lowest_bit(left)]
            left &= left - ONE
        if total > examples.allowed:
            break
    return total


@step
def _loosest(
    rows: SortedRows, examples: Examples, a: int, low: int, others: Words, wrong: float
) -> int:
    """The lowest code of a certain row that a threshold may fall to, given the other conditions.

    `wrong` is the weight that the rule matches outside the union now.
    """
    place = _place_of(rows, a, low) - 1
    while place >= 0 and wrong <= examples.allowed:
        code, is_certain = rows.ascending[a, place], False
        while place >= 0 and rows.ascending[a, place] == code and wrong <= examples.allowed:
            row, place = rows.order[a, place], place - 1
            if others[row >> 6] >> unsigned(row & 63) & ONE:
                wrong += examples.weights[row] * examples.is_outside[row]
                is_certain |= examples.is_certain[row]
        low = code if is_certain and wrong <= examples.allowed else low
    return low


@kernel
def _simplify(
    rows: SortedRows, examples: Examples, outside_bits: Words, rule: Small, added: Ints
) -> None:
    """Drop the needless conditions, the earliest first, and then loosen the thresholds."""
    each, bits = np.empty((len(rule), len(outside_bits)), np.uint64), np.empty_like(outside_bits)
    for a in added:
        _meeting(rows, rule, a, each[a])
    for a in added:
        _intersect(rule, each, a, bits)
        if _weigh_outside(examples, outside_bits, bits) <= examples.allowed:
            rule[a, 0] = UNUSED
    for a in added:
        if 0 <= rule[a, 0] < rows.n_ordered[a]:
            wrong = 0.0
            if examples.allowed:
                _intersect(rule, each, UNUSED, bits)
                wrong = _weigh_outside(examples, outside_bits, bits)
            _intersect(rule, each, a, bits)
            low = _loosest(rows, examples, a, rule[a, 0], bits, wrong)
            if low < rule[a, 0]:
                rule[a, 0] = low
                _meeting(rows, rule, a, each[a])
