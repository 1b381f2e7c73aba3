import json

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

import pawlak
from tests.samples import ROOT, random_sample

LOANS = ROOT / "examples" / "loans.csv"


def mixed(n_rows=300):
    rng = np.random.default_rng(0)
    x, noise = rng.random((2, n_rows))
    kind = rng.choice(["u", "v"], n_rows)
    noise[::9] = np.nan
    return {"x": 1000 * x, "noise": noise, "kind": kind, "d": (x > 0.5) & (kind == "u")}


def test_the_figures_are_those_of_reduct_and_evaluate():
    table = pawlak.read(LOANS)
    whole, reduced = pawlak.compare([LOANS], ["all", "greedy"], seed=3).to_dict("records")
    folds = pawlak.evaluate(table, seed=3).chosen.fold_accuracies
    assert (whole["table"], whole["length"], reduced["length"]) == ("loans", 6, 3)
    assert (reduced["accuracy"], reduced["deviation"]) == pytest.approx(
        (np.mean(folds), np.std(folds, ddof=1))
    )


@pytest.mark.parametrize("classifier", ["tree", "knn", "svm", "cart", "forest"])
def test_every_classifier_learns_from_mixed_columns(classifier):
    methods = {"chosen": {"method": "select", "k": 2}, "near": {"relation": "neighborhood"}}
    found = pawlak.compare({"t": mixed()}, methods, classifier=classifier, folds=3)
    assert found["length"][0] == 2
    assert (found["accuracy"] > 0.9).all()


def test_any_classifier_can_be_given():
    found = pawlak.compare({"t": mixed()}, ["all"], classifier=DummyClassifier())
    assert found["accuracy"][0] == pytest.approx(1 - mixed()["d"].mean())


def test_the_reduction_does_not_see_the_held_out_rows():
    frame = random_sample(60, [2] * 2000, 2).frame
    found = pawlak.compare({"noise": frame}, ["greedy"], classifier="cart")
    assert found["accuracy"][0] < 0.7


def test_a_failure_costs_only_its_own_row(tmp_path):
    found = pawlak.compare([tmp_path / "absent.csv", LOANS], ["greedy", "dominance"])
    assert found["error"].isna().tolist() == [False, False, True, False]
    late = pawlak.compare([LOANS], ["greedy"], time_limit=0)
    assert late["error"].tolist() == ["Out of time after 0 s."]
    with pytest.raises(pawlak.PawlakError, match="method cannot be 'best'"):
        pawlak.compare([LOANS], ["best"])


def test_the_command_writes_each_format(run, saved, tmp_path):
    other = saved(LOANS.read_bytes(), "a_b.csv")
    for ending in ("csv", "xlsx", "tex"):
        done = run(
            "compare", LOANS, other, "--methods", "all,greedy", "-o", tmp_path / f"o.{ending}"
        )
        assert "Table 2 of 2: a_b" in done.stderr
    assert pd.read_csv(tmp_path / "o.csv")["length"].tolist() == [6, 3, 6, 3]
    assert r"a\_b & greedy & 6 & 3 & " in (tmp_path / "o.tex").read_text()
    assert len(json.loads(run("compare", LOANS, "--json").stdout)["results"]) == 3
    assert "never overwritten" in run("compare", LOANS, other, "-o", other).stderr
    assert run("compare", tmp_path / "absent.csv").exit_code == 1
