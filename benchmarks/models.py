"""Fitting and prediction beside scikit-learn's tree on the same codes.

python -m benchmarks.models FOLDER [GENERATED_ROWS]

Each of our fits starts from the frame and finds its own reduct. Ratios are to their fit.
The last table shows how the time of rules grows for ten times the rows, up to 200,000.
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


def with_near_copies(n_rows):
    """Skewed values and 3% noise. Every third column copies the one before in 90% of the rows."""
    rng, frame = np.random.default_rng(1), tables.generated(n_rows, 30, "skewed", noise=0.03)
    for j in range(2, 30, 3):
        frame[f"a{j}"] = np.where(rng.random(n_rows) < 0.9, frame[f"a{j - 1}"], frame[f"a{j}"])
    return pawlak.DecisionTable(frame)


def with_criteria(n_rows):
    """Ten continuous criteria, five of which and some noise add up to one of three grades."""
    rng = np.random.default_rng(0)
    cells = rng.normal(size=(10, n_rows))
    grades = np.digitize(cells[:5].sum(axis=0) + 0.7 * rng.normal(size=n_rows), [-1, 1])
    frame = tables.frame_of(cells, grades)
    return pawlak.DecisionTable(frame, relation="dominance", gain=list(frame)[:-1])


def growth(n_rows):
    """The times leave out making the table. Conditions are counted, as they grow with the rows."""
    print_header("method", "rows", "seconds", "times", "conditions", "times")
    for method, table_of, most in (
        ("value-reduction", with_near_copies, n_rows),
        ("lem2", with_near_copies, n_rows),
        ("vc-domlem", with_criteria, n_rows // 2),
    ):
        pawlak.rules(table_of(2000), method)  # Loads the kernels.
        figures = []
        for table in map(table_of, (most // 10, most)):
            start = time.perf_counter()
            model = pawlak.rules(table, method)
            figures.append((time.perf_counter() - start, len(model.boxes.tests)))
        (before, fewer), (seconds, size) = figures
        print_row(method, most, seconds, seconds / before, size, size / fewer)


def main(folder, generated_rows=1_000_000):
    n_rows = int(generated_rows)
    predictions(n_rows)
    print_header("table", "their tree", *(f"{name}: time, ratio, size" for name in FITS))
    for name in ("letter", "connect-4", "fars"):
        fits(name, tables.public(folder, name))
    fits(f"generated, {n_rows:,} × 50", tables.generated(n_rows, 50))
    growth(min(n_rows, 200_000))


if __name__ == "__main__":
    main(*sys.argv[1:])
