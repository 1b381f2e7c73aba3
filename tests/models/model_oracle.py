"""Rules and trees from their definitions, on lists of tuples."""

from collections import Counter
from math import log2


def holds(condition, value):
    """Whether a cell meets a condition. A bin is anything with `low` and `high`."""
    wanted = condition.value
    if type(wanted).__name__ == "OneOf":
        return value in wanted.values
    if type(wanted).__name__ == "Levels":
        above = value is not None and (wanted.low is None or value >= wanted.low)
        return above and (wanted.high is None or value <= wanted.high)
    if hasattr(wanted, "low"):
        above = value is not None and (wanted.low is None or value > wanted.low)
        return above and (wanted.high is None or value <= wanted.high)
    return (value == wanted) != condition.negated


def matching(conditions, rows):
    return [i for i, row in enumerate(rows) if all(holds(c, row[c.attribute]) for c in conditions)]


def first_matches(rules, rows):
    """For each row, the number of the first rule that it meets, or None."""
    listed = [rule.conditions for rule in rules]
    return [next((i for i, c in enumerate(listed) if matching(c, [row])), None) for row in rows]


def consistent(rows, decisions):
    return [
        i
        for i, row in enumerate(rows)
        if all(d == decisions[i] for r, d in zip(rows, decisions, strict=True) if r == row)
    ]


def _parts(rows, members, attribute):
    values = {rows[i][attribute] for i in members}
    return {value: [i for i in members if rows[i][attribute] == value] for value in values}


def segment_leaves(rows, decisions, members, attributes, path=frozenset()):
    """Each leaf's conditions, when tasks are split by the attributes from the right."""
    if len({decisions[i] for i in members}) > 1:
        for attribute in reversed(attributes):
            if len(parts := _parts(rows, members, attribute)) > 1:
                return set().union(
                    *(
                        segment_leaves(rows, decisions, part, attributes, path | {(attribute, v)})
                        for v, part in parts.items()
                    )
                )
    return {path}


def entropy(decisions, parts):
    """The bits that the decisions take, given each row's part."""
    counts = [(Counter(decisions[i] for i in part), len(part)) for part in parts]
    return -sum(n * log2(n / size) for counter, size in counts for n in counter.values())


def least_entropy(rows, decisions, members, *, binary):
    splits = [list(_parts(rows, members, a).values()) for a in range(len(rows[0]))]
    splits = [parts for parts in splits if len(parts) > 1]
    if binary:
        splits = [[part, set(members) - set(part)] for parts in splits for part in parts]
    return min(entropy(decisions, parts) for parts in splits)


def lem2(rows, concept):
    """Grzymala-Busse's local covering of a set of rows, as sets of (attribute, value)."""

    def block(pairs):
        return {i for i, row in enumerate(rows) if all(row[a] == v for a, v in pairs)}

    goal, cover = set(concept), []
    while goal:
        pairs = []
        while not block(pairs) <= concept:
            relevant = {pair for i in goal for pair in enumerate(rows[i])} - set(pairs)
            pairs.append(min(relevant, key=lambda t: (-len(block([t]) & goal), len(block([t])), t)))
            goal &= block(pairs)
        for pair in pairs[::-1]:
            if block(set(pairs) - {pair}) <= concept:
                pairs.remove(pair)
        cover.append(frozenset(pairs))
        goal = concept.difference(*map(block, cover))
    for pairs in cover[::-1]:
        if concept <= set().union(*(block(other) for other in cover if other != pairs)):
            cover.remove(pairs)
    return set(cover)


def pessimistic_errors(rows, correct, z):
    """Rows times the error rate that lies z standard errors above the one seen, by bisection."""
    seen = low = (rows - correct + 0.5) / rows
    high = 1
    for _ in range(60):
        rate = (low + high) / 2
        within = rate - seen <= z * (rate * (1 - rate) / rows) ** 0.5
        low, high = (rate, high) if within else (low, rate)
    return rows * low
