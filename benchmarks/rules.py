"""The default rules and tree, and `RuleClassifier`, beside Weka's JRip and scikit-learn.

python -m benchmarks.rules DATA [PART...] [--tables tuning|reporting|all|NAME,...] [--quick]

DATA holds tables/NAME.csv.gz, business/NAME.csv.gz and rivals.json. The parts are "lists", "trees",
"target", "ensemble" and "speed". JRip needs Java and Weka's jar. With --recorded, the figures of
JRip and the forest are those in rivals.json. Defaults were chosen on the "tuning" tables alone.
"""

import argparse
import json
import logging
import re
import subprocess
import tempfile
import time
import tracemalloc
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import pawlak
from benchmarks import tables
from benchmarks.measuring import best_time, print_header, print_row
from pawlak.sklearn import RuleClassifier

HALVES = {
    "tuning": "adult breast-cancer vote iris segment lymphography splice car spect zoo audiology "
    "monks-3",
    "reporting": "credit-g breast-cancer-wisconsin hepatitis wine soybean dermatology kr-vs-kp "
    "tic-tac-toe primary-tumor promoters balance-scale pendigits",
}
SLOW = ("adult", "pendigits", "splice", "segment", "kr-vs-kp", "soybean", "primary-tumor")
IMBALANCED = {"churn": "churn", "attrition": "Attrition", "credit-g": "class", "adult": "income"}


def load(data, name, decision=None):
    """A frame with the decision last, as text. Only `?` is missing."""
    (path,) = data.glob(f"*/{name}.csv.gz")
    frame = pd.read_csv(path, keep_default_na=False, na_values="?", low_memory=False)
    decision = decision or frame.columns[-1]
    return pd.concat([frame.drop(columns=decision), frame[decision].astype(str)], axis=1)


def folds(frame):
    splits = StratifiedKFold(5, shuffle=True, random_state=0).split(frame, frame.iloc[:, -1])
    return [(frame.iloc[old], frame.iloc[new]) for old, new in splits]


def x_and_y(frame):
    return frame.iloc[:, :-1], frame.iloc[:, -1].to_numpy()


def one_hot(model):
    coder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    text = make_column_selector(dtype_exclude="number")
    return make_pipeline(make_column_transformer((coder, text), remainder="passthrough"), model)


def write_arff(path, part, whole):
    """Names and words are replaced by numbered ones, which need no quoting."""
    lines, columns = ["@relation table"], {}
    for number, name in enumerate(whole):
        kind, columns[number] = "numeric", part[name]
        if not pd.api.types.is_numeric_dtype(whole[name]):
            words = {v: f"v{i}" for i, v in enumerate(sorted(whole[name].dropna().unique()))}
            kind, columns[number] = "{" + ",".join(words.values()) + "}", part[name].map(words)
        lines.append(f"@attribute a{number} {kind}")
    rows = pd.DataFrame(columns).to_csv(header=False, index=False, na_rep="?")
    path.write_text("\n".join([*lines, "@data", rows]))


def jrip(jar, old, new):
    """JRip's accuracy in percent, its number of conditions, and the seconds that it reports."""
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, "old.arff"), Path(folder, "new.arff")
        for path, part in zip(paths, (old, new), strict=True):
            write_arff(path, part, pd.concat([old, new]))
        command = ["java", "-cp", jar, "weka.classifiers.rules.JRip", "-t", paths[0], "-T"]
        printed = subprocess.check_output(
            [*command, paths[1]], text=True, stderr=subprocess.DEVNULL
        )
    correct = int(re.findall(r"Correctly Classified Instances\s+(\d+)", printed)[-1])
    seconds = float(re.search(r"build model: ([\d.]+)", printed)[1])
    return 100 * correct / len(new), len(re.findall(r"\(a\d+ [<>]?= ", printed)), seconds


def n_conditions(model):
    """A range with two ends counts twice, as it does for JRip. A set counts once."""
    values = [condition.value for rule in model for condition in rule.conditions]
    ends = [(getattr(value, "low", None), getattr(value, "high", None)) for value in values]
    return len(values) + sum(None not in pair for pair in ends)


def score_rules(old, new):
    """Accuracy, the estimate of it, conditions, and the confidence of the deciding rules."""
    model, (x, y) = pawlak.rules(pawlak.DecisionTable(old)), x_and_y(new)
    confidence = np.mean([rule.confidence for rule in model.explain(x) if rule])
    estimate = model.held_out_accuracy or confidence
    return (
        100 * np.mean(model.predict(x) == y),
        100 * estimate,
        100 * confidence,
        n_conditions(model),
    )


def print_table(header, rows, sizes=()):
    """Rows as they come, and then their means, which are geometric for the columns of `sizes`."""
    print_header("table", *header)
    figures = []
    for name, row in rows:
        figures.append(list(map(float, row)))
        print_row(name, *figures[-1])
    columns = zip(header, np.array(figures).T, strict=True)
    means = (geometric_mean(each.clip(1)) if h in sizes else each.mean() for h, each in columns)
    print_row("mean", *(f"{mean:.4g}" for mean in means))


def recorded(options, name, rival):
    return json.loads((options.data / "rivals.json").read_text())[name][rival]


def lists(options):
    def row(name):
        frame = load(options.data, name)
        if options.recorded:
            theirs = [recorded(options, name, "JRip")[key] for key in ("accuracy", "conditions")]
        else:
            theirs = np.mean([jrip(options.weka, *fold) for fold in folds(frame)], axis=0)[:2]
        guess = 100 * frame.iloc[:, -1].value_counts(normalize=True).max()
        return guess, *theirs, *np.mean([score_rules(*fold) for fold in folds(frame)], axis=0)

    header = ["guess", "JRip", "its conditions", "rules", "estimate", "confidence", "conditions"]
    print_table(header, ((name, row(name)) for name in options.names), [header[2], header[-1]])


def trees(options):
    def score(old, new):
        x, y = x_and_y(new)
        theirs = one_hot(DecisionTreeClassifier(random_state=0)).fit(*x_and_y(old))
        ours = pawlak.tree(pawlak.DecisionTable(old))
        accuracies = [100 * np.mean(model.predict(x) == y) for model in (theirs, ours)]
        return accuracies[0], theirs[-1].get_n_leaves(), accuracies[1], ours.n_leaves

    rows = (
        (name, np.mean([score(*fold) for fold in folds(load(options.data, name))], axis=0))
        for name in options.names
    )
    header = ["scikit-learn's tree", "its leaves", "tree", "leaves"]
    print_table(header, rows, header[1::2])


def target(options):
    def score(old, new):
        (x, y), rare = x_and_y(new), old.iloc[:, -1].value_counts().idxmin()
        small = DecisionTreeClassifier(max_leaf_nodes=15, class_weight="balanced", random_state=0)
        ours = pawlak.rules(pawlak.DecisionTable(old), target=rare, max_rules=12)
        models = one_hot(small).fit(*x_and_y(old)), ours
        flagged = [rule.confidence for rule in ours.explain(x) if rule.decision == rare]
        precision = np.mean(y[ours.predict(x) == rare] == rare)
        scores = (f1_score(y == rare, model.predict(x) == rare) for model in models)
        return *scores, len(ours), np.mean(flagged), precision

    rows = (
        (name, np.mean([score(*fold) for fold in folds(load(options.data, name, column))], axis=0))
        for name, column in IMBALANCED.items()
    )
    print_table(["tree's F1", "rules' F1", "rules", "confidence", "precision"], rows)


def score_classifier(model, old, new):
    """Accuracy, log loss and the seconds of the fit. No probability is taken as under 0.001."""
    (x, y), start = x_and_y(new), time.perf_counter()
    model.fit(*x_and_y(old))
    seconds = time.perf_counter() - start
    chances = (model.predict_proba(x) * (model.classes_ == y[:, None])).sum(axis=1)
    return 100 * np.mean(model.predict(x) == y), -np.log(chances.clip(1e-3)).mean(), seconds


def forest(options):
    return one_hot(RandomForestClassifier(random_state=0, n_jobs=options.threads))


def ensemble(options):
    def row(name):
        parts = folds(load(options.data, name))
        ours = [score_classifier(RuleClassifier(n_jobs=options.threads), *fold) for fold in parts]
        if options.recorded:
            return recorded(options, name, "forest")["accuracy"], np.nan, np.nan, *np.mean(ours, 0)
        theirs = [score_classifier(forest(options), *fold) for fold in parts]
        return *np.mean(theirs, axis=0), *np.mean(ours, axis=0)

    RuleClassifier().fit([[0], [1]], [0, 1])  # Loads the kernels.
    header = ["forest", "its log loss", "its seconds", "RuleClassifier", "log loss", "seconds"]
    print_table(header, ((name, row(name)) for name in options.names))


def speed(options):
    def learn(frame):
        return pawlak.rules(pawlak.DecisionTable(frame), threads=options.threads)

    print_header("task", "rival", "its seconds", "ours", "remark")
    old, new = folds(load(options.data, "adult"))[0]
    print_row(
        "adult", "JRip", jrip(options.weka, old, new)[2], best_time(lambda: learn(old))[0], ""
    )
    for n_rows in (10_000, 100_000) if options.quick else (10_000, 100_000, 1_000_000):
        frame = tables.generated(n_rows, 50)
        start = time.perf_counter()
        DecisionTreeClassifier(random_state=0).fit(*x_and_y(frame))
        middle = time.perf_counter()
        n_rules, end = len(learn(frame)), time.perf_counter()
        tracemalloc.start()
        learn(frame)
        ratio = tracemalloc.get_traced_memory()[1] / (n_rows * 50)
        tracemalloc.stop()
        remark = f"{n_rules} rules, {ratio:.1f} bytes a cell"
        print_row(f"{n_rows:,} × 50", "tree", middle - start, end - middle, remark)
    rng, n_rows = np.random.default_rng(0), 20_000 if options.quick else 200_000
    x = rng.normal(size=(n_rows + 10_000, 20))
    y = x[:, 0] + x[:, 1] * x[:, 2] + np.abs(x[:, 3]) + rng.normal(size=len(x)) > 1
    frame = tables.frame_of(x.T, y)
    theirs, ours = (
        score_classifier(model, frame[:n_rows], frame[n_rows:])
        for model in (forest(options), RuleClassifier(n_jobs=options.threads))
    )
    remark = f"accuracy {ours[0]:.1f} against {theirs[0]:.1f}"
    print_row(f"RuleClassifier, {n_rows:,} × 20", "forest", theirs[2], ours[2], remark)


def main():
    parts = {part.__name__: part for part in (lists, trees, target, ensemble, speed)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--tables", default="all")
    parser.add_argument("--weka", default="/usr/share/java/weka.jar")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--recorded", action="store_true")
    parser.add_argument("--quick", action="store_true", help="Leave out the largest tables.")
    options = parser.parse_args()
    logging.getLogger("pawlak").setLevel(logging.ERROR)  # Unseen values are expected in folds.
    named = (HALVES | {"all": " ".join(HALVES.values())}).get(options.tables, options.tables)
    options.names = [n for n in re.split("[ ,]", named) if not (options.quick and n in SLOW)]
    for part in options.parts:
        parts[part](options)


if __name__ == "__main__":
    main()
