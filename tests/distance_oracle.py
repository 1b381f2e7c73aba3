"""Neighbourhood, fuzzy and dominance rough sets from their definitions, over all the pairs.

A table is a list of columns. Numbers are exact fractions, text is a category, and None is missing.
"""

from fractions import Fraction
from functools import cache
from itertools import combinations
from math import inf
from statistics import stdev


def subsets(n_columns):
    return [each for size in range(n_columns + 1) for each in combinations(range(n_columns), size)]


def minimal(n_columns, is_enough):
    """The sets that are enough and have no smaller such, shortest first."""
    enough = [each for each in subsets(n_columns) if is_enough(each)]
    return [each for each in enough if not any(set(other) < set(each) for other in enough)]


def reducts(n_columns, kept):
    """The minimal sets for which `kept` gives what it gives for all the columns."""
    whole = kept(tuple(range(n_columns)))
    return minimal(n_columns, lambda attributes: kept(attributes) == whole)


def gaps(column, unit, missing):
    """The gap from each row to each, in units of `unit(numbers)`."""
    numbers = [cell for cell in column if isinstance(cell, Fraction)]
    size = unit(numbers) if len(set(numbers)) > 1 else 1

    def gap(x, y):
        if missing != "value" and (x is None or (y is None and missing == "any")):
            return 0
        if isinstance(x, Fraction) and isinstance(y, Fraction):
            return abs(x - y) / size
        return 0 if x == y else inf

    return [[gap(x, y) for y in column] for x in column]


def neighbourhoods(columns, radius, metric, missing):
    """A function from attributes to each row's set of neighbours."""
    apart = [
        gaps(column, lambda numbers: max(numbers) - min(numbers), missing) for column in columns
    ]
    rows = range(len(columns[0]))

    def is_near(x, y, attributes):
        if metric == "chebyshev":
            return all(apart[a][x][y] <= radius for a in attributes)
        return sum(apart[a][x][y] ** 2 for a in attributes) <= radius**2

    return cache(lambda attributes: [{y for y in rows if is_near(x, y, attributes)} for x in rows])


def kept_by_neighbours(near, decisions, preserve):
    if preserve == "discernibility":
        return [
            {y for y in each if decisions[y] != d} for each, d in zip(near, decisions, strict=True)
        ]
    possible = [{decisions[y] for y in each} for each in near]
    if preserve == "generalized-decision":
        return possible
    return [x for x, each in enumerate(possible) if len(each) == 1]


def fuzzy_degrees(columns, decisions, missing):
    """A function from attributes to each row's degree, by Łukasiewicz's t-norm and implicator."""
    apart = [
        gaps(column, lambda numbers: stdev(map(float, numbers)), missing) for column in columns
    ]
    rows = range(len(decisions))

    def similarity(x, y, attributes):
        joint = 1
        for a in attributes:
            joint = max(0, joint + max(0, 1 - apart[a][x][y]) - 1)
        return joint

    def degree(x, attributes):
        implied = (1 - similarity(x, y, attributes) + (decisions[x] == decisions[y]) for y in rows)
        return round(min(1, *implied), 10)

    return cache(lambda attributes: [degree(x, attributes) for x in rows])


def dominates(columns, directions, attributes, x, y):
    """Whether x is at least as good as y. A direction is 1, -1 or, for a plain column, 0."""

    def is_as_good(a):
        own, theirs = columns[a][x], columns[a][y]
        if not directions[a] or own is None or theirs is None:
            return own == theirs
        return directions[a] * own >= directions[a] * theirs

    return all(map(is_as_good, attributes))


def intervals(columns, directions, grades, attributes):
    """Each row's worst grade among those that dominate it, and best among those it dominates."""
    rows = range(len(grades))
    return [
        (
            min(grades[y] for y in rows if dominates(columns, directions, attributes, y, x)),
            max(grades[y] for y in rows if dominates(columns, directions, attributes, x, y)),
        )
        for x in rows
    ]


def kept_by_dominance(columns, directions, grades, attributes, preserve):
    found = intervals(columns, directions, grades, attributes)
    if preserve == "positive-region":
        return [x for x, (low, high) in enumerate(found) if low == high]
    ends = {"upward": slice(1), "downward": slice(1, 2), "generalized-decision": slice(2)}
    return [each[ends[preserve]] for each in found]


def lower(columns, directions, grades, attributes, sign, grade, inconsistency=0):
    """The lower approximation of "at least" (sign 1) or "at most" (sign -1) a grade."""
    inside = [x for x, own in enumerate(grades) if sign * own >= sign * grade]
    outside = [y for y in range(len(grades)) if y not in inside]

    def against(x):
        pairs = ((y, x)[::sign] for y in outside)
        return sum(dominates(columns, directions, attributes, *pair) for pair in pairs)

    return [x for x in inside if against(x) <= inconsistency * len(outside)]
