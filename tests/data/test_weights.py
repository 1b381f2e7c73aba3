"""Whole weights give exactly what repeating the rows gives."""

import json
from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import pawlak
from pawlak.sklearn import RuleClassifier, TreeClassifier
from tests.oracle import MEANINGS

BINS = ["auto", "mdl", "md", "equal-frequency", "equal-width"]


@st.composite
def weighted(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n_rows = draw(st.integers(4, 60))
    size, level = rng.normal(size=n_rows).round(1), rng.integers(0, 5, n_rows)
    frame = pd.DataFrame(
        {
            "name": [f"case {n}" for n in range(n_rows)],
            "size": np.where(rng.random(n_rows) < 0.1, np.nan, size),
            "level": level,
            "code": rng.integers(100, 140, n_rows),
            "colour": rng.choice(["red", "Red", "blue", None], n_rows),
            "flag": rng.random(n_rows) < 0.5,
        }
    )
    frame = frame[draw(st.lists(st.sampled_from(list(frame)), min_size=2, unique=True))].copy()
    frame["d"] = np.where(rng.random(n_rows) < 0.2, "r", np.where(size + level > 2, "p", "q"))
    counts = rng.integers(0, draw(st.sampled_from([2, 4, 30])), n_rows)
    counts[0] = 5
    return frame, counts


def both(frame, counts, **options):
    repeated = frame.loc[frame.index.repeat(counts)]
    return pawlak.DecisionTable(frame, weight=counts, **options), pawlak.DecisionTable(
        repeated, **options
    )


def summary(reduct):
    return reduct.attributes, reduct.positive_region, reduct.significance, reduct.steps, reduct.kept


@given(weighted(), st.sampled_from(BINS), st.sampled_from(MEANINGS))
def test_roles_bins_regions_and_reducts(case, bins, preserve):
    def answers(table):
        methods = ("greedy", "ordered", "segment-sig", "shortest")
        return [
            table.total_weight,
            [(a.role, a.cuts, a.encoder.ordered, set(a.values)) for a in table.describe()],
            pawlak.regions(table).sizes(),
            [summary(pawlak.reduct(table, method, preserve=preserve)) for method in methods],
            sorted(pawlak.reducts(table, preserve=preserve)),
            summary(pawlak.reduct(table, "segment-sig", min_significance=0.2)),
            summary(pawlak.reduct(table, epsilon="auto")),
            [
                summary(pawlak.reduct(table, epsilon=0.2, measure=m))
                for m in ("positive-region", "conflicts", "entropy", "accuracy")
            ],
        ]

    short, long = both(*case, bins=bins)
    assert answers(short) == answers(long)


@settings(max_examples=60)
@given(weighted(), st.sampled_from(["value", "any", "lost", "drop"]))
def test_rules_trees_rankings_and_evaluations(case, missing):
    def answers(table):
        methods = ("value-reduction", "lem2", "classes")
        models = [pawlak.rules(table, method, attributes="all") for method in methods]
        models.append(pawlak.rules(table, max_length=1, min_support=3))
        found = []
        if missing in ("value", "drop"):
            models += [
                pawlak.tree(table, m, attributes="all", min_split=6, pruning=1)
                for m in ("segment", "id3", "binary")
            ]
            found.append(pawlak.rank(table, trials=4).scores)
        if table.total_weight >= 10:
            found.append(astuple(pawlak.evaluate(table, folds=2).reduct)[0].tolist())
        return [*found, *(sorted(model.to_text().splitlines()) for model in models)]

    frame, counts = case
    frame.iloc[0] = frame.iloc[0].fillna({"size": 0.5, "colour": "blue"})
    short, long = both(frame, counts, missing=missing)
    assert answers(short) == answers(long)


@settings(max_examples=30)
@given(weighted(), st.sampled_from([RuleClassifier(n_covers=3), TreeClassifier()]))
def test_estimators(case, estimator):
    frame, counts = case
    repeated, new = frame.loc[frame.index.repeat(counts)], frame.iloc[:, :-1]
    expected = estimator.fit(repeated.iloc[:, :-1], repeated["d"]).predict(new)
    assert (
        estimator.fit(new, frame["d"], sample_weight=counts).predict(new).tolist()
        == expected.tolist()
    )


@settings(max_examples=40)
@given(weighted(), st.sampled_from([1 / 1024, 0.1, 10**9]))
def test_the_scale_of_the_weights_changes_no_share(tmp_path_factory, case, scale):
    frame, counts = case
    plain, scaled = (pawlak.DecisionTable(frame, weight=counts * s, as_is=True) for s in (1, scale))
    assert pawlak.regions(scaled).dependency == pytest.approx(pawlak.regions(plain).dependency)
    assert sorted(pawlak.reducts(scaled, preserve="distribution")) == sorted(
        pawlak.reducts(plain, preserve="distribution")
    )
    assert pawlak.check(scaled, pawlak.reduct(scaled, epsilon=0, measure="entropy")).is_sufficient
    assert pawlak.check(scaled, pawlak.reduct(scaled, "segment-sig"))
    for make, method in ((pawlak.rules, "value-reduction"), (pawlak.tree, "segment")):
        make(scaled, method, attributes="all").save(
            path := tmp_path_factory.getbasetemp() / "weighted.json"
        )
        kept, decided = frame.iloc[pawlak.regions(plain).positive_region], pawlak.load(path)
        assert kept.empty or decided.predict(kept).tolist() == kept["d"].tolist()


def test_the_command_takes_a_column_of_counts_and_writes_it_out(saved, run, tmp_path):
    path = saved(
        "wind,sky,sail,n\nlow,dull,no,1200\nhigh,dull,yes,9\nhigh,dull,no,1\nlow,fair,no,0\n"
    )
    printed = json.loads(
        run("reduce", path, "--weight", "n", "--json", "-o", tmp_path / "o.csv").stdout
    )
    assert (printed["decision"], printed["total_weight"], printed["positive_region"]) == (
        ["sail"],
        1210,
        1200,
    )
    assert (tmp_path / "o.csv").read_text().splitlines()[:2] == ["wind,sail,n", "low,no,1200"]
    assert (
        "IF wind=high THEN sail=yes (9) OR sail=no (1)"
        in run("rules", path, "--weight", "n").stdout
    )
    assert run("report", path, "--weight", "n", "-o", tmp_path / "o.html").exit_code == 0


def test_arff_weights_may_be_fractional(saved, tmp_path):
    table = pawlak.read(
        saved(
            "@relation r\n@attribute a {x,z}\n@attribute d {p,q}\n@data\n"
            "x,p,{2.5}\nx,q\nz,q,{0.5}\n"
        )
    )
    assert (table.total_weight, pawlak.regions(table).dependency) == (4, 0.125)
    assert "IF a=x THEN d=p (2.5) OR d=q (1)" in pawlak.rules(table).to_text()
    pawlak.reduct(table).write(tmp_path / "o.csv")
    assert pawlak.read(tmp_path / "o.csv", weight="weight", header=True).total_weight == 4


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("-1", "row 3 has the weight '-1'"),
        ("", "row 3 has no weight"),
        ("inf", "'inf'"),
        ("many", "'many'"),
        ("0", "Every weight is zero"),
        ("1e16", "Scale them down"),
    ],
)
def test_bad_weights_are_named(saved, cell, message):
    with pytest.raises(pawlak.PawlakError, match=message):
        pawlak.read(saved(f"n,wind,sail\n0,low,no\n{cell},high,yes\n"), weight="n")


def test_the_weight_is_neither_a_condition_nor_the_decision():
    frame = {"n": [2, 3], "wind": ["low", "high"], "sail": ["no", "yes"]}
    with pytest.raises(pawlak.PawlakError, match="holds the weights"):
        pawlak.check(pawlak.DecisionTable(frame, weight="n"), "n")
    with pytest.raises(pawlak.PawlakError, match="cannot be the weight"):
        pawlak.DecisionTable(frame, "n", weight="n")
    with pytest.raises(pawlak.PawlakError, match="one weight a row"):
        pawlak.DecisionTable(frame, weight=[1, 2, 3])
