"""The neighbourhood, fuzzy and dominance relations, against their baselines and against bins.

    python -m benchmarks.numeric_relations FOLDER [PART ...] [--quick]

FOLDER has the public tables. Times start from a frame in memory. The fuzzy baseline needs
`pip install fuzzy-rough-learn`.
"""

import argparse
import math
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial import cKDTree
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pawlak
from benchmarks import tables
from benchmarks.measuring import best_time, print_header, print_ratios, print_row
from benchmarks.orders import NATURAL_ORDERS

RADIUS = 0.1
SELECTORS = {
    "bins": ({}, None),
    "neighborhood": ({"relation": "neighborhood"}, None),
    "neighborhood, epsilon": ({"relation": "neighborhood"}, 0.05),
    "Euclidean": ({"relation": "neighborhood", "metric": "euclidean"}, None),
    "fuzzy": ({"relation": "fuzzy"}, None),
    "fuzzy, epsilon": ({"relation": "fuzzy"}, 0.05),
}


def public(folder, name, **options):
    return pd.read_csv(Path(folder) / f"{name}.csv.gz", **options)


def generated(n_rows, n_columns):
    """Uniform numbers. Three classes follow the sum of 8 columns, with some noise."""
    rng = np.random.default_rng(0)
    columns = rng.random((n_columns, n_rows))
    score = columns[tables.planted_columns(n_columns)].sum(axis=0) + rng.normal(0, 0.2, n_rows)
    return tables.frame_of(columns, np.searchsorted(np.quantile(score, [1 / 3, 2 / 3]), score))


def arrays(frame):
    return frame.iloc[:, :-1].to_numpy(float), pd.factorize(frame.iloc[:, -1])[0]


def seconds(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def forward_search(cells, labels, limit):
    """Add the column that decides most rows, by k-d trees, rechecking only the undecided rows.

    Give the seconds taken, or `limit` if it ran out.
    """
    start = time.perf_counter()
    scaled = (cells - cells.min(axis=0)) / np.maximum(np.ptp(cells, axis=0), 1e-300)

    def undecided(columns, rows):
        points, left = scaled[:, columns], []
        for label in np.unique(labels[rows]):
            own, tree = rows[labels[rows] == label], cKDTree(points[labels != label])
            for part in np.array_split(own, len(own) // 4096 + 1):
                if time.perf_counter() - start > limit:
                    raise TimeoutError
                nearest, _ = tree.query(points[part], p=np.inf, distance_upper_bound=RADIUS + 1e-9)
                left.append(part[nearest < np.inf])
        return np.concatenate(left)

    every, chosen, rows = list(range(cells.shape[1])), [], np.arange(len(cells))
    try:
        fewest = len(undecided(every, rows))
        while len(rows) > fewest:
            trials = {a: undecided([*chosen, a], rows) for a in every if a not in chosen}
            chosen.append(min(trials, key=lambda a: len(trials[a])))
            rows = trials[chosen[-1]]
    except TimeoutError:
        return limit
    return time.perf_counter() - start


def reduct_of(frame, **options):
    return pawlak.reduct(pawlak.DecisionTable(frame, **options))


def neighborhood(folder, quick):
    frames = {name: public(folder, name) for name in ("segment", "pendigits", "letter")}
    for shape in [(20_000, 30), (200_000, 30), (200, 10_000)]:
        frames["{:,} × {:,}".format(*shape)] = generated(*shape)
    limit, ratios = 6 if quick else 300, []
    print_header("neighbourhood reduct", "length", "s", "Euclidean, s", "k-d tree, s", "times")
    for name, frame in frames.items():
        find = partial(reduct_of, frame, relation="neighborhood")
        ours, found = best_time(find, 1 if quick else 3)
        euclidean, baseline = (
            seconds(partial(find, metric="euclidean")),
            forward_search(*arrays(frame), limit),
        )
        ratios.append(baseline / ours)
        shown = f"over {limit}" if baseline == limit else baseline
        print_row(name, len(found), ours, euclidean, shown, ratios[-1])
    print_ratios("Times faster, with a baseline that was stopped counted at its limit", ratios)


def fuzzy(folder, quick):
    print_header("fuzzy reduct", "length", "s", "fuzzy-rough-learn, s", "times")
    for name in ("segment", "pendigits", "letter"):
        frame = public(folder, name)
        ours, found = best_time(partial(reduct_of, frame, relation="fuzzy"), 1 if quick else 3)
        theirs = math.nan
        if name == "segment" and not quick:
            from frlearn.feature_preprocessors import FRFS

            theirs = seconds(partial(FRFS(), *arrays(frame)))
        print_row(name, len(found), ours, theirs, theirs / ours)


def all_pairs(ranks, grades, block=256):
    """Each row's lowest and highest grade, by comparing blocks of rows with all the rows."""
    low, high = np.empty_like(grades), np.zeros_like(grades)
    for first in range(0, len(grades), block):
        rows = slice(first, first + block)
        is_dominated = np.ones((len(grades[rows]), len(grades)), bool)
        for column in ranks:
            is_dominated &= column[rows, None] <= column
        low[rows] = np.where(is_dominated, grades, grades.max()).min(axis=1)
        high = np.maximum(high, np.where(is_dominated, grades[rows, None], 0).max(axis=0))
    return low, high


def dominance(folder, quick):
    frames = {}
    for name, orders in NATURAL_ORDERS.items():
        text = public(folder, name, dtype=str)
        ranked = (text[c].map(order.split().index) for c, order in zip(text, orders, strict=True))
        frames[name] = pd.concat(ranked, axis=1)
    frames["100,000 × 10"] = generated(100_000, 10)
    print_header("dominance", "quality", "regions, s", "NumPy, s", "times", "rules", "rules, s")
    for name, frame in frames.items():
        table = partial(pawlak.DecisionTable, frame, relation="dominance", gain=frame.columns[:-1])
        ours, found = best_time(lambda table=table: pawlak.regions(table()))
        theirs = math.nan
        if name in NATURAL_ORDERS:
            *ranks, grades = np.ascontiguousarray(frame.to_numpy(np.uint8).T)
            theirs, (low, high) = best_time(partial(all_pairs, ranks, grades), 1)
            assert (low == high).sum() == found.n_decided
        elif quick:
            print_row(name, found.dependency, ours, theirs, theirs, "", "")
            continue
        rule_time, rules = best_time(lambda table=table: pawlak.rules(table()), 1)
        print_row(name, found.dependency, ours, theirs, theirs / ours, len(rules), rule_time)


def accuracy(folder, quick):
    """Five folds, with the columns chosen inside each. A cell is k-NN / forest (columns)."""
    names = ["iris", "wine", "segment", "pendigits", "letter", "optdigits", "shuttle", "madelon"]
    print_header("held-out accuracy, %", "all columns", *SELECTORS)
    for name in names[:3] if quick else names:
        frame = public(folder, name)
        frame = frame.sample(min(len(frame), 3000), random_state=0)
        (cells, labels), scores = arrays(frame), []
        for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(cells, labels):
            chosen = [range(cells.shape[1])]
            for options, epsilon in SELECTORS.values():
                table = pawlak.DecisionTable(cells[train], y=labels[train], **options)
                chosen.append(pawlak.reduct(table, epsilon=epsilon).attributes)
            scores.append([held_out(cells[:, list(each)], labels, train, test) for each in chosen])
        print_row(name, *("{:.1f} / {:.1f} ({:.1f})".format(*s) for s in np.mean(scores, axis=0)))


def held_out(cells, labels, train, test):
    width = cells.shape[1]
    cells = cells if width else np.zeros((len(cells), 1))
    models = [
        make_pipeline(StandardScaler(), KNeighborsClassifier()),
        RandomForestClassifier(50, random_state=0),
    ]
    fitted = (model.fit(cells[train], labels[train]) for model in models)
    return *(100 * model.score(cells[test], labels[test]) for model in fitted), width


def main():
    parts = {each.__name__: each for each in (neighborhood, fuzzy, dominance, accuracy)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--quick", action="store_true", help="finish within two minutes")
    given = parser.parse_args()
    for name in given.parts:
        parts[name](given.folder, given.quick)


if __name__ == "__main__":
    main()
