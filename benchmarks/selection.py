"""`pawlak.select` beside mutual information, mRMR and a random forest's own importances.

python -m benchmarks.selection FOLDER... [--part choosing | reporting | speed] [--quick]

Columns are selected inside each fold, and a random forest and k-NN are then trained on them.
The defaults were chosen on the "choosing" tables alone.
"""

import argparse
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pyarrow.csv
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsClassifier

import pawlak
from benchmarks.measuring import print_header, print_row
from benchmarks.tables import generated

TABLES = {
    "choosing": "vote promoters dermatology spect audiology soybean colon credit-g segment "
    "kr-vs-kp churn adult letter optdigits madelon",
    "reporting": "wine hepatitis lymphography primary-tumor solar-flare-2 leukemia nci9 attrition "
    "mushroom splice pendigits fars connect-4 semeion cnae-9",
    "speed": "pendigits letter adult connect-4 fars",
}
MOST_ROWS = 3000
QUICK_TABLES = 3
N_BINS = 8


def load(folders, name, most_rows=None):
    """X and y. Only `?` is a missing cell."""
    path = next(p for folder in folders if (p := Path(folder) / f"{name}.csv.gz").exists())
    frame = pd.read_csv(path, keep_default_na=False, na_values="?", low_memory=False)
    if most_rows and len(frame) > most_rows:
        frame = frame.sample(most_rows, random_state=0).reset_index(drop=True)
    y = frame.pop({"attrition": "Attrition"}.get(name, frame.columns[-1]))
    return frame, pd.factorize(y.astype(str), sort=True)[0]


def as_numbers(x):
    """A matrix with text numbered and gaps filled, and which of its columns were text."""
    is_text = np.array([not pd.api.types.is_numeric_dtype(kind) for kind in x.dtypes])
    x = x.assign(**{name: pd.factorize(x[name], sort=True)[0] for name in x.columns[is_text]})
    numbers = x.to_numpy(float)
    return np.where(np.isnan(numbers), np.nanmedian(numbers, axis=0), numbers), is_text


def discretized(numbers, is_text):
    def codes(column, text):
        values, inverse = np.unique(column, return_inverse=True)
        if text or len(values) <= N_BINS:
            return inverse
        return np.quantile(column, np.arange(1, N_BINS) / N_BINS).searchsorted(column)

    return np.column_stack(list(map(codes, numbers.T, is_text)))


def information(codes, other):
    """The mutual information of each column with one other."""
    shape = (codes.shape[1], codes.max() + 1, other.max() + 1)
    cells = np.ravel_multi_index((np.arange(shape[0]), codes, other[:, None]), shape)
    joint = np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape) / len(other)
    apart = joint.sum(1, keepdims=True) * joint.sum(2, keepdims=True)
    return (joint * np.log(np.where(joint > 0, joint / np.maximum(apart, 1e-300), 1))).sum((1, 2))


def rival_orders(numbers, is_text, y):
    """Each rival's ten best columns, best first. mRMR is relevance less mean redundancy."""
    codes = discretized(numbers, is_text)
    relevance, redundancy, mrmr = information(codes, y), 0, []
    while len(mrmr) < 10:
        score = relevance - redundancy / max(len(mrmr), 1)
        score[mrmr] = -np.inf
        mrmr.append(int(score.argmax()))
        redundancy = redundancy + information(codes, codes[:, mrmr[-1]])
    importances = RandomForestClassifier(random_state=0).fit(numbers, y).feature_importances_
    return {
        "information": np.argsort(-relevance)[:10].tolist(),
        "mRMR": mrmr,
        "forest": np.argsort(-importances)[:10].tolist(),
    }


def accuracies(numbers, is_text, y, train, test):
    """A forest's and k-NN's accuracy, with text coded one-hot and numbers standardised."""
    if not numbers.shape[1]:
        return np.full(2, 100 * np.mean(y[test] == np.bincount(y[train]).argmax()))
    amounts = numbers[:, ~is_text]
    spread = amounts[train].std(axis=0)
    one_hot = [column[:, None] == np.unique(column[train]) for column in numbers.T[is_text]]
    x = np.hstack([amounts / np.where(spread > 0, spread, 1), *one_hot])
    models = RandomForestClassifier(50, random_state=0), KNeighborsClassifier(algorithm="brute")
    return np.array([100 * m.fit(x[train], y[train]).score(x[test], y[test]) for m in models])


def our_columns(table, k):
    return [table.source.position(name) for name in pawlak.select(table, k).attributes]


def compare(folders, name, memory):
    """The mean over the folds of each selection's two accuracies, and of our number of columns."""
    x, y = load(folders, name, MOST_ROWS)
    numbers, is_text = as_numbers(x)
    folds = []
    for train, test in KFold(5 if len(y) < 1000 else 3, shuffle=True, random_state=0).split(x):
        table = pawlak.DecisionTable(x.iloc[train], y=y[train])
        orders = memory.cache(rival_orders)(numbers[train], is_text, y[train])
        chosen = {f"{rival} {k}": order[:k] for k in (5, 10) for rival, order in orders.items()}
        chosen |= {f"select {k}": our_columns(table, k) for k in (5, 10)}
        chosen |= {"all": range(x.shape[1]), "select": our_columns(table, None)}
        scores = {
            title: memory.cache(accuracies)(numbers[:, kept], is_text[kept], y, train, test)
            for title, kept in zip(chosen, map(sorted, chosen.values()), strict=True)
        }
        size = len(chosen["select"])
        folds.append(scores | {"columns kept": size, "% kept": 100 * size / x.shape[1]})
    return {title: np.mean([fold[title] for fold in folds], axis=0) for title in folds[0]}


def quality(folders, names, cache):
    results, memory = [], joblib.Memory(cache, verbose=0)
    for name in names:
        results.append(compare(folders, name, memory))
        if len(results) == 1:
            print_header("table (forest / k-NN)", *results[0])
        print_row(name, *map(_cell, results[-1].values()))
    for title, average in (("mean", np.mean), ("median", np.median)):
        print_row(title, *(_cell(average([r[key] for r in results], axis=0)) for key in results[0]))


def _cell(figures):
    return " / ".join(f"{figure:.1f}" for figure in np.atleast_1d(figures))


def seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def speed(folders, names, *, quick):
    """Seconds from a frame to the columns, on every core. Boruta runs if it is installed."""

    def ours(x, y):
        pawlak.select(pawlak.DecisionTable(x, y=y))

    print_header("table", "select", "forest's importances", "Boruta")
    for name in names:
        x, y = load(folders, name)
        numbers, forest = as_numbers(x)[0], RandomForestClassifier(n_jobs=-1, random_state=0)
        own = min(seconds(ours, x, y) for _ in range(3))
        rivals = [seconds(forest.fit, numbers, y)]
        if find_spec("boruta") and not quick:
            from boruta import BorutaPy

            shallow = RandomForestClassifier(max_depth=5, n_jobs=-1)
            rivals.append(seconds(BorutaPy(shallow, "auto", random_state=0).fit, numbers, y))
        print_row(name, f"{own:.2f}", *(f"{each:.1f} ({each / own:.0f}x)" for each in rivals))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.csv"
        pyarrow.csv.write_csv(pyarrow.table(generated(1_000_000, 50)), path)
        parse = min(seconds(pyarrow.csv.read_csv, path) for _ in range(2))
        own = min(seconds(lambda: pawlak.select(pawlak.read(path))) for _ in range(2))
    print(f"\n1,000,000 x 50: read and select {own:.2f} s, {own / parse:.1f} times the parse")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", help="folders of NAME.csv.gz files")
    parser.add_argument("--part", choices=list(TABLES), default="reporting")
    parser.add_argument("--quick", action="store_true", help="three tables, and no Boruta")
    parser.add_argument("--cache", help="a folder that keeps the rivals' results between runs")
    given = parser.parse_args()
    names = TABLES[given.part].split()[: QUICK_TABLES if given.quick else None]
    if given.part == "speed":
        speed(given.folders, names, quick=given.quick)
    else:
        quality(given.folders, names, given.cache)


if __name__ == "__main__":
    main()
