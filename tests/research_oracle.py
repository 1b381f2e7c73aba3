"""Variable precision, minimal rules, bireducts and weights, straight from their definitions."""

import math
from collections import Counter
from fractions import Fraction
from itertools import permutations

from tests.oracle import classes, everything, positive_region, subsets, without


def approximations(rows, decisions, attributes, precision, kind):
    """For each row, the decisions in whose lower or upper approximation it lies."""
    found = {}
    for members in classes(rows, attributes):
        counts = Counter(decisions[row] for row in members)
        shares = {value: Fraction(count, len(members)) for value, count in counts.items()}
        lower = {value for value, share in shares.items() if share >= precision}
        upper = {value for value, share in shares.items() if share > 1 - precision}
        found |= dict.fromkeys(members, lower if kind == "lower-distribution" else upper)
    return found


def minimal(attributes, suffices):
    return {
        tuple(each)
        for each in subsets(attributes)
        if suffices(each) and not any(suffices(without(each, a)) for a in each)
    }


def local_reducts(rows, decisions, row):
    def matched(attributes):
        pairs = zip(rows, decisions, strict=True)
        return {d for other, d in pairs if all(other[a] == rows[row][a] for a in attributes)}

    return minimal(everything(rows), lambda each: matched(each) == matched(everything(rows)))


def minimal_rules(rows, decisions):
    return {
        tuple((a, rows[row][a]) for a in each)
        for row in range(len(rows))
        for each in local_reducts(rows, decisions, row)
    }


def decides_within(rows, decisions, attributes, chosen):
    seen = {(tuple(rows[r][a] for a in attributes), decisions[r]) for r in chosen}
    return len(seen) == len({values for values, _ in seen})


def is_bireduct(rows, decisions, attributes, chosen):
    return (
        decides_within(rows, decisions, attributes, chosen)
        and not any(
            decides_within(rows, decisions, without(attributes, a), chosen) for a in attributes
        )
        and not any(
            decides_within(rows, decisions, attributes, [*chosen, row])
            for row in range(len(rows))
            if row not in chosen
        )
    )


def bireduct_by_ordering(rows, decisions, order):
    attributes, chosen = list(everything(rows)), []
    for item in order:
        if item >= 0 and decides_within(rows, decisions, attributes, [*chosen, item]):
            chosen.append(item)
        if item < 0 and decides_within(rows, decisions, without(attributes, -1 - item), chosen):
            attributes = list(without(attributes, -1 - item))
    return attributes, sorted(chosen)


def disorder(rows, decisions, attributes, measure):
    if measure == "positive-region":
        return 1 - len(positive_region(rows, decisions, attributes)) / len(rows)
    counts = [list(Counter(decisions[r] for r in c).values()) for c in classes(rows, attributes)]
    if measure == "entropy":
        return sum(n * math.log2(sum(c) / n) for c in counts for n in c) / len(rows)
    if measure == "accuracy":
        return 1 - sum(map(max, counts)) / len(rows)
    pairs = sum(sum(c) ** 2 - sum(n * n for n in c) for c in counts)
    return pairs / (len(rows) ** 2 - sum(n * n for n in Counter(decisions).values()) or 1)


def shapley(rows, decisions, measure):
    orders, values = list(permutations(everything(rows))), Counter()
    for order in orders:
        steps = [disorder(rows, decisions, order[:n], measure) for n in range(len(order) + 1)]
        for place, attribute in enumerate(order):
            values[attribute] += (steps[place] - steps[place + 1]) / len(orders)
    return values
