"""Rough sets with unknown cells, straight from the definitions of Kryszkiewicz and Grzymala-Busse.

A cell is "*" (any value), "?" (lost) or a value.
"""

from itertools import combinations


def tells(x, y, a):
    return x[a] not in ("*", "?") and y[a] not in ("*", x[a])


def characteristic_set(rows, x, attributes):
    return {j for j, y in enumerate(rows) if not any(tells(rows[x], y, a) for a in attributes)}


def possible_decisions(rows, decisions, attributes):
    sets = (characteristic_set(rows, x, attributes) for x in range(len(rows)))
    return [frozenset(decisions[j] for j in each) for each in sets]


def kept(rows, decisions, attributes, preserve):
    """What a set of attributes achieves. A sufficient set achieves what all of them do."""
    possible = possible_decisions(rows, decisions, attributes)
    if preserve == "positive-region":
        return {x for x, each in enumerate(possible) if len(each) == 1}
    if preserve == "generalized-decision":
        return possible
    sets = (characteristic_set(rows, x, attributes) for x in range(len(rows)))
    return [{j for j in each if decisions[j] != decisions[x]} for x, each in enumerate(sets)]


def reducts(rows, decisions, preserve):
    every = range(len(rows[0]))
    whole, found = kept(rows, decisions, every, preserve), []
    for size in range(len(every) + 1):
        for subset in combinations(every, size):
            is_minimal = not any(set(each) <= set(subset) for each in found)
            if is_minimal and kept(rows, decisions, subset, preserve) == whole:
                found.append(subset)
    return found


def matching(rows, conditions):
    return {j for j, row in enumerate(rows) if all(row[a] in ("*", v) for a, v in conditions)}
