"""The discernibility matrices straight from their definitions, as {(row, row): attributes}."""

from itertools import combinations, product

from tests import oracle

KINDS = ["hu", "ye", "idm", "merged-idm", "sidm", "skowron"]


def difference(rows, i, j):
    return tuple(a for a in oracle.everything(rows) if rows[i][a] != rows[j][a])


def matrix(rows, decisions, kind):
    """SIDM stores each pair once, and has it here in ascending order."""
    u = range(len(rows))
    if kind in ("merged-idm", "sidm"):
        u = [i for i in u if rows[i] not in rows[:i]]
    consistent = oracle.positive_region(rows, decisions, oracle.everything(rows))
    u1 = [i for i in u if i in consistent]

    def has_entry(i, j):
        differ, n_consistent = decisions[i] != decisions[j], (i in consistent) + (j in consistent)
        if kind in ("hu", "ye"):
            return differ and (kind == "hu" or n_consistent > 0)
        return n_consistent == 1 or (n_consistent == 2 and differ)

    if kind == "sidm":
        return {pair: difference(rows, *pair) for pair in combinations(u, 2) if has_entry(*pair)}
    stored = product(u if kind in ("hu", "ye", "skowron") else u1, u)
    return {pair: difference(rows, *pair) if has_entry(*pair) else () for pair in stored}


def function(cells):
    entries = set(cells.values()) - {()}
    return {e for e in entries if not any(set(other) < set(e) for other in entries)}


def printed_algorithm_2(rows, decisions, *, both_directions=False):
    """The core as the paper's own steps find it, with the first row of U2′ as the pivot."""
    consistent = oracle.positive_region(rows, decisions, oracle.everything(rows))
    merged = [i for i in range(len(rows)) if rows[i] not in rows[:i]]
    u1, u2 = [i for i in merged if i in consistent], [i for i in merged if i not in consistent]
    entries = [set(difference(rows, i, k)) for i in u1 for k in u2]
    for i, j in product(u1, u1) if both_directions else combinations(u1, 2):
        if u2 and decisions[i] != decisions[j]:
            larger, smaller = set(difference(rows, i, u2[0])), set(difference(rows, j, u2[0]))
            if smaller < larger and all(rows[i][a] == rows[j][a] for a in smaller):
                entries.append(larger - smaller)
    return tuple(sorted({a for entry in entries if len(entry) == 1 for a in entry}))
