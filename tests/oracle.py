"""Rough sets straight from the definitions: slow, and sharing nothing with the package.

A table here is `rows` (tuples of condition values) and `decisions`. Attributes are indices.
"""

from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations

MEANINGS = ["positive-region", "generalized-decision", "distribution", "discernibility"]


def classes(rows, attributes):
    grouped = defaultdict(list)
    for number, row in enumerate(rows):
        grouped[tuple(row[a] for a in attributes)].append(number)
    return list(grouped.values())


def everything(rows):
    return tuple(range(len(rows[0])))


def positive_region(rows, decisions, attributes):
    pure = (c for c in classes(rows, attributes) if len({decisions[r] for r in c}) == 1)
    return {row for members in pure for row in members}


def lower(rows, decisions, attributes, value):
    return {
        r for c in classes(rows, attributes) if all(decisions[r] == value for r in c) for r in c
    }


def upper(rows, decisions, attributes, value):
    return {
        r for c in classes(rows, attributes) if any(decisions[r] == value for r in c) for r in c
    }


def knowledge(rows, decisions, attributes, meaning):
    """What a reduct of each kind has to keep."""
    if meaning == "positive-region":
        return positive_region(rows, decisions, attributes)
    if meaning == "discernibility":
        return {
            (i, j)
            for i, j in combinations(range(len(rows)), 2)
            if decisions[i] != decisions[j] and any(rows[i][a] != rows[j][a] for a in attributes)
        }
    known = {}
    for members in classes(rows, attributes):
        counts = Counter(decisions[r] for r in members)
        shares = {value: Fraction(count, len(members)) for value, count in counts.items()}
        known |= dict.fromkeys(members, shares if meaning == "distribution" else set(shares))
    return known


def suffices(rows, decisions, attributes, meaning="positive-region"):
    whole = knowledge(rows, decisions, everything(rows), meaning)
    return knowledge(rows, decisions, attributes, meaning) == whole


def without(attributes, attribute):
    return tuple(other for other in attributes if other != attribute)


def is_reduct(rows, decisions, attributes, meaning="positive-region"):
    return suffices(rows, decisions, attributes, meaning) and not any(
        suffices(rows, decisions, without(attributes, a), meaning) for a in attributes
    )


def subsets(attributes):
    return [s for size in range(len(attributes) + 1) for s in combinations(attributes, size)]


def reducts(rows, decisions, meaning="positive-region"):
    enough = [s for s in subsets(everything(rows)) if suffices(rows, decisions, s, meaning)]
    return [s for s in enough if not any(set(other) < set(s) for other in enough)]


def core(rows, decisions, meaning="positive-region"):
    return tuple(sorted(set.intersection(*map(set, reducts(rows, decisions, meaning)))))


def drop_in_turn(rows, decisions, attributes, least_preferred_first, meaning="positive-region"):
    for attribute in least_preferred_first:
        if suffices(rows, decisions, without(attributes, attribute), meaning):
            attributes = without(attributes, attribute)
    return tuple(sorted(attributes))


def open_tasks(rows, decisions, attributes):
    return sorted(c for c in classes(rows, attributes) if len({decisions[r] for r in c}) > 1)


def conflicting_pairs(rows, decisions, attributes):
    tallies = (Counter(decisions[r] for r in c) for c in classes(rows, attributes))
    return sum(a * b for tally in tallies for a, b in combinations(tally.values(), 2))


def segment(rows, decisions, order):
    kept = []
    for attribute in order:
        if open_tasks(rows, decisions, [*kept, attribute]) != open_tasks(rows, decisions, kept):
            kept.append(attribute)
    return kept


def segment_sig(rows, decisions, order):
    """The paper's method with its repairs, for the positive region."""
    s_reduct = segment(rows, decisions, order)
    chosen = [a for a in s_reduct if not suffices(rows, decisions, without(s_reduct, a))]
    while not suffices(rows, decisions, chosen):

        def merit(attribute):
            extended = [*chosen, attribute]
            return len(positive_region(rows, decisions, extended)), -len(classes(rows, extended))

        chosen.append(max((a for a in s_reduct if a not in chosen), key=merit))
    return drop_in_turn(rows, decisions, tuple(chosen), chosen[::-1])
