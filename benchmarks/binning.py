"""The binning methods on numeric tables: held-out accuracy, dependency kept, and speed."""

import argparse
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

import pawlak
from benchmarks.measuring import best_time, print_header, print_row

METHODS = ["auto", "mdl", "md", "equal-frequency", "equal-width"]
NUMERIC = [
    "iris",
    "wine",
    "hepatitis",
    "credit-g",
    "segment",
    "pendigits",
    "madelon",
    "shuttle",
    "adult",
]
MOST_ROWS = 6000


def held_out(source, method):
    """Five-fold means, with cuts from the training rows alone."""
    labels = pawlak.DecisionTable(source).decision_column.codes
    rows = np.random.default_rng(0).permutation(source.n_rows)[:MOST_ROWS]
    rows = rows[np.bincount(labels[rows])[labels[rows]] >= 5]
    folds = []
    for train, test in StratifiedKFold(5).split(rows, labels[rows]):
        table = pawlak.DecisionTable(source.take(rows[train]), bins=method)
        attributes = [table.attribute(name) for name in table.conditions]
        codes = np.column_stack([each.encoder.encode(source.take(rows)) for each in attributes])
        scores = [
            model.fit(codes[train], labels[rows[train]]).score(codes[test], labels[rows[test]])
            for model in (
                DecisionTreeClassifier(random_state=0),
                RandomForestClassifier(30, random_state=0),
            )
        ]
        raw = pawlak.regions(pawlak.DecisionTable(table.source, as_is=True)).dependency
        cuts = [len(each.cuts) for each in attributes if each.role == "continuous"]
        shares = [*scores, pawlak.regions(table).dependency / raw, np.mean(np.array(cuts) > 0)]
        folds.append([*(100 * share for share in shares), np.mean(cuts)])
    return np.mean(folds, axis=0)


def joint_columns_kept(method):
    """In how many of 20 tables both columns of an XOR of signs get a cut, beside 4 of noise."""
    kept = 0
    for seed in range(20):
        cells = np.random.default_rng(seed).normal(size=(6, 1000))
        frame = dict(enumerate(cells)) | {"d": (cells[1] > 0) ^ (cells[4] > 0)}
        table = pawlak.DecisionTable(frame, bins=method)
        kept += all(table.attribute(name).cuts for name in (1, 4))
    return kept


def time_binning():
    rng = np.random.default_rng(0)
    cells = rng.normal(size=(20, 1_000_000))
    sorting, _ = best_time(lambda: [np.sort(column) for column in cells])
    print_header("1,000,000 × 20 floats", "binning, s", "times NumPy's sort")
    for informative in (4, 20):
        decision = np.digitize(
            cells[:informative].sum(axis=0) + rng.normal(size=1_000_000), [-1, 1]
        )
        frame = dict(enumerate(cells)) | {"d": decision}
        seconds, _ = best_time(lambda frame=frame: pawlak.DecisionTable(frame).conditions)
        print_row(f"{informative} informative", seconds, seconds / sorting)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="public tables; without, only speed")
    folder = parser.parse_args().folder
    if not folder:
        return time_binning()
    sources = [pawlak.read(folder / f"{name}.csv.gz").source for name in NUMERIC]
    print_header(
        "bins", "tree, %", "forest, %", "dependency kept, %", "least kept, %", "columns cut, %",
        "cuts a column", "XOR kept, of 20",
    )  # fmt: skip
    for method in METHODS:
        figures = np.array([held_out(source, method) for source in sources])
        means = figures.mean(axis=0).tolist()
        print_row(
            method, *means[:3], float(figures[:, 2].min()), *means[3:], joint_columns_kept(method)
        )
    return None


if __name__ == "__main__":
    main()
