"""Fitting and prediction beside scikit-learn's tree on the same codes.

python -m benchmarks.models FOLDER [GENERATED_ROWS]

Each of our fits starts from the frame and finds its own reduct. Ratios are to their fit.
"""

import sys
import time

import numpy as np
from sklearn.tree import DecisionTreeClassifier

import pawlak
from benchmarks import tables
from benchmarks.measuring import best_time, print_header, print_row

FITS = {
    "tree": lambda table: pawlak.tree(table, "segment"),
    "ID3": lambda table: pawlak.tree(table, "id3"),
    "rules": lambda table: pawlak.rules(table, "value-reduction"),
    "LEM2": lambda table: pawlak.rules(table, "lem2"),
}
# Above this many rows each fit is timed once.
MOST_REPEATED_ROWS = 200_000


def timed(function, n_rows):
    if n_rows <= MOST_REPEATED_ROWS:
        return best_time(function, repeats=1)
    start = time.perf_counter()
    outcome = function()
    return time.perf_counter() - start, outcome


def fits(name, frame):
    x, y = np.ascontiguousarray(frame.iloc[:, :-1], np.float32), frame.iloc[:, -1].to_numpy()
    theirs, _ = timed(lambda: DecisionTreeClassifier(random_state=0).fit(x, y), len(frame))
    cells = []
    for fit in FITS.values():
        seconds, model = timed(lambda f=fit: f(pawlak.DecisionTable(frame, as_is=True)), len(frame))
        size = model.n_leaves if isinstance(model, pawlak.Tree) else len(model)
        cells.append(f"{seconds:.3g} s, {seconds / theirs:.2g}×, {size:,}")
    print_row(name, f"{theirs:.3g} s", *cells)


def predictions(n_rows):
    new = tables.generated(n_rows, 50, seed=1)
    print_header("model", "rules or leaves", "rows predicted a second")
    for n_training in (2_500, 50_000):
        table = pawlak.DecisionTable(tables.generated(n_training, 50), as_is=True)
        rules, tree = pawlak.rules(table, "value-reduction"), pawlak.tree(table, "segment")
        for name, model, size in (("rules", rules, len(rules)), ("tree", tree, tree.n_leaves)):
            print_row(name, size, n_rows / best_time(lambda m=model: m.predict(new), repeats=1)[0])


def main(folder, generated_rows=1_000_000):
    n_rows = int(generated_rows)
    predictions(n_rows)
    print_header("table", "their tree", *(f"{name}: time, ratio, size" for name in FITS))
    for name in ("letter", "connect-4", "fars"):
        fits(name, tables.public(folder, name))
    fits(f"generated, {n_rows:,} × 50", tables.generated(n_rows, 50))


if __name__ == "__main__":
    main(*sys.argv[1:])
