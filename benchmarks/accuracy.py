"""Held-out accuracy of the estimators beside scikit-learn's tree.

python -m benchmarks.accuracy FOLDER [choosing | reporting]

The defaults were chosen on the "choosing" tables alone.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from benchmarks.measuring import print_header, print_row
from pawlak.sklearn import RuleClassifier, TreeClassifier

NOMINAL = {
    "choosing": "zoo soybean audiology promoters kr-vs-kp tic-tac-toe breast-cancer-wisconsin "
    "primary-tumor",
    "reporting": "vote lymphography dermatology splice car breast-cancer spect monks-1",
}
NUMERIC = {
    "choosing": "iris hepatitis segment optdigits",
    "reporting": "wine credit-g pendigits letter",
}
FOLDS = KFold(5, shuffle=True, random_state=0)


def load(folder, name, *, nominal):
    """X and y. A nominal table is all text, and `?` is one of its values."""
    options = {"dtype": str} if nominal else {"na_values": "?"}
    frame = pd.read_csv(Path(folder) / f"{name}.csv.gz", keep_default_na=False, **options)
    return frame.iloc[:, :-1], frame.iloc[:, -1].astype(str)


def their_tree():
    """scikit-learn's default tree, with text coded one-hot."""
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    text = make_column_selector(dtype_exclude="number")
    coding = make_column_transformer((one_hot, text), remainder="passthrough")
    return make_pipeline(coding, DecisionTreeClassifier(random_state=0))


def accuracy(model, x, y):
    return 100 * np.mean(cross_val_predict(model, x, y, cv=FOLDS) == y)


def compare(folder, names, models, *, nominal):
    print_header("table", *models)
    scores = []
    for name in names.split():
        x, y = load(folder, name, nominal=nominal)
        scores.append([measure(x, y) for measure in models.values()])
        print_row(name, *(f"{score:.1f}" for score in scores[-1]))
    print_row("mean", *(f"{score:.1f}" for score in np.mean(scores, axis=0)))


def scoring(model):
    return lambda x, y: accuracy(model, x, y)


def main(folder, part="reporting"):
    models = {
        "scikit-learn tree": scoring(their_tree()),
        "RuleClassifier": scoring(RuleClassifier()),
        "TreeClassifier": scoring(TreeClassifier()),
    }
    compare(folder, NOMINAL[part], models, nominal=True)
    compare(folder, NUMERIC[part], models, nominal=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
