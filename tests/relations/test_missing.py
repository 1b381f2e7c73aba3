import json
import sqlite3
from collections import Counter
from contextlib import ExitStack, closing
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import pawlak
from pawlak.sklearn import ReductSelector, RuleClassifier
from tests import missing_oracle as oracle
from tests.samples import PUBLIC_DATA, Sample, needs_public_data, typed

MEANINGS = ["positive-region", "generalized-decision", "discernibility"]
# Kryszkiewicz, Information Sciences 112 (1998): price, mileage, size and top speed.
CARS = typed("hhflg l*flg **chp h*fhg **fhe lhf*g")
# Clark and Grzymala-Busse (2013): temperature, headache and cough.
FLU = typed("*yyy n?ny ?n*y hnny h*?n ny*n nynn n?yn")
SMALL_LIMITS = {
    "relations.pairs.LISTED_PAIRS": 1,
    "relations.pairs.FEWEST_PER_ROW": 1,
    "relations.pairs.SCORED_PAIRS": 4,
    "relations.pairs.MOST_COMPARED_CELLS": 1,
    "kernels.partition.tolerance.ROWS_PER_CALL": 3,
    "reduction.difference_sets.WORK_PER_STEP": 0,
    "reduction.difference_sets.WORK_PER_ROW": 0.01,
}
NO_LARGE_FAMILY = {"reduction.reducts.MOST_SETS": 0, "reduction.reducts.FEW_PAIRS": 0}
PATHS = [
    {},
    SMALL_LIMITS,
    SMALL_LIMITS | NO_LARGE_FAMILY,
    NO_LARGE_FAMILY | {"kernels.sets.lattice.MOST_ATTRIBUTES": 0},
]


@st.composite
def incomplete(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = draw(st.integers(1, 40)), draw(st.integers(1, 6))
    cells = rng.choice(list("abcd")[: draw(st.integers(2, 4))], shape)
    marks = rng.choice(list(draw(st.sampled_from(["*", "?", "*?"]))), shape)
    cells = np.where(rng.random(shape) < draw(st.sampled_from([0.03, 0.15, 0.5])), marks, cells)
    return Sample(list(map(tuple, cells.tolist())), rng.choice(list("pqr"), shape[0]).tolist())


def table_of(sample, **options):
    return pawlak.DecisionTable(sample.frame, as_is=True, missing="lost", **options)


def limits(values):
    stack = ExitStack()
    for name, value in values.items():
        stack.enter_context(patch(f"pawlak.{name}", value))
    return stack


@given(incomplete(), st.sampled_from(PATHS[:2]), st.data())
def test_regions_equal_the_definition(sample, path, data):
    attributes = data.draw(st.sets(st.sampled_from(range(len(sample.rows[0])))))
    possible = oracle.possible_decisions(*sample, attributes)
    with limits(path):
        found = pawlak.regions(table_of(sample), sorted(attributes))
        assert found.positive_region.tolist() == [x for x, p in enumerate(possible) if len(p) == 1]
        for value, (_, n_lower, n_upper) in found.sizes().items():
            assert found.lower[value].tolist() == [
                x for x, p in enumerate(possible) if p == {value}
            ]
            assert found.upper[value].tolist() == [x for x, p in enumerate(possible) if value in p]
            assert (n_lower, n_upper) == (len(found.lower[value]), len(found.upper[value]))


@settings(max_examples=300)
@given(incomplete(), st.sampled_from(MEANINGS), st.sampled_from(PATHS))
def test_reducts_equal_the_definition(sample, preserve, path):
    expected, table = oracle.reducts(*sample, preserve), table_of(sample)
    with limits(path):
        assert sorted(pawlak.reducts(table, preserve=preserve)) == sorted(expected)
        core = pawlak.core(table, preserve=preserve)
        assert set(core) == set.intersection(*map(set, expected))
        found = [
            pawlak.reduct(table, m, preserve=preserve) for m in ("greedy", "ordered", "shortest")
        ]
        assert all(each.attributes in expected for each in found)
        assert len(found[-1]) == len(expected[0])
        for name, share in found[0].significance.items():
            without = oracle.kept(*sample, set(found[0]) - {name}, "positive-region")
            assert round(share * table.n_rows) == found[0].positive_region - len(without)
    for result, among in [(core, table.conditions), *((each, each) for each in found)]:
        for name in result:
            x, y = result.witnesses[name]
            assert sample.decisions[x] != sample.decisions[y]
            assert [a for a in among if oracle.tells(sample.rows[x], sample.rows[y], a)] == [name]


@given(incomplete(), st.sampled_from(MEANINGS), st.sampled_from(PATHS[:2]), st.data())
def test_check_equals_the_definition(sample, preserve, path, data):
    every = range(len(sample.rows[0]))
    chosen = data.draw(st.sets(st.sampled_from(every)))
    with limits(path):
        verdict = pawlak.check(table_of(sample), sorted(chosen), preserve=preserve)
    own = oracle.kept(*sample, chosen, preserve)
    assert verdict.is_sufficient == (own == oracle.kept(*sample, every, preserve))
    assert set(verdict.redundant) == {
        a for a in chosen if oracle.kept(*sample, chosen - {a}, preserve) == own
    }
    assert verdict.positive_region == len(oracle.kept(*sample, chosen, "positive-region"))


@given(incomplete())
def test_with_no_decision_every_characteristic_set_is_kept(sample):
    frame = {name: cells for name, cells in sample.frame.items() if name != "d"}
    found = pawlak.reducts(pawlak.DecisionTable(frame, None, as_is=True, missing="lost"))
    assert sorted(found) == sorted(
        oracle.reducts(sample.rows, range(len(sample.rows)), "discernibility")
    )


@given(incomplete(), st.sampled_from(["value-reduction", "lem2", "classes"]))
def test_rules_cover_each_row_with_its_possible_decisions(tmp_path_factory, sample, method):
    (rows, decisions), table = sample, table_of(sample)
    model = pawlak.rules(table, method, attributes="all")
    possible, covered = oracle.possible_decisions(*sample, table.conditions), set()
    for rule in model:
        conditions = [(each.attribute, each.value) for each in rule.conditions]
        matched = oracle.matching(rows, conditions)
        assert rule.counts == Counter(decisions[j] for j in matched)
        covered |= {j for j in matched if possible[j] == set(rule.counts)}
        for dropped in conditions if method != "classes" else ():
            wider = oracle.matching(rows, set(conditions) - {dropped})
            assert {decisions[j] for j in wider} != set(rule.counts)
    assert covered == set(range(len(rows)))
    model.save(path := tmp_path_factory.getbasetemp() / "unknown.json")
    predicted = pawlak.load(path).predict(sample.frame).tolist()
    assert all(
        p == d for p, d, each in zip(predicted, decisions, possible, strict=True) if len(each) == 1
    )


@pytest.mark.parametrize("missing", ["any", "lost"])
def test_sql_and_predict_treat_a_missing_cell_alike(missing):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"size": rng.normal(size=200), "colour": rng.choice(["red", "blue"], 200)})
    labels = np.where((frame["size"] > 0) ^ (frame["colour"] == "red"), "p", "q")
    frame = frame.mask(rng.random(frame.shape) < 0.03)
    model = pawlak.rules(pawlak.DecisionTable(frame, y=labels, missing=missing), attributes="all")
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("new", database)
        answers = [answer for (answer,) in database.execute(f"SELECT {model.to_sql()} FROM new")]
    assert answers == model.predict(frame).tolist()


def test_the_published_cars():
    table = pawlak.DecisionTable(CARS.frame, missing="any")
    regions = pawlak.regions(table)
    assert (regions.lower["g"].tolist(), regions.upper["g"].tolist()) == ([0, 1], [0, 1, 3, 4, 5])
    assert list(pawlak.reducts(table, preserve="generalized-decision")) == [(2, 3)]
    assert sorted(pawlak.rules(table).to_text().splitlines()) == [
        "IF 2=c THEN d=p (1)",
        "IF 2=f THEN d=g (4) OR d=e (1)",
        "IF 3=l THEN d=g (3)",
    ]


@pytest.mark.parametrize("options", [{}, {"missing": "any"}, {"missing": "lost"}])
def test_lers_marks_keep_their_own_meanings(saved, options):
    lines = (" ".join([*row, decision]) for row, decision in zip(*FLU, strict=True))
    path = saved("< a a a d >\n[ temperature headache cough flu ]\n" + "\n".join(lines), "flu.txt")
    table = pawlak.read(path, **options)
    regions = pawlak.regions(table)
    assert (regions.lower["y"].tolist(), regions.upper["n"].tolist()) == (
        [3],
        [0, 1, 2, 4, 5, 6, 7],
    )
    assert list(pawlak.reducts(table)) == [("headache", "cough")]
    assert pawlak.regions(pawlak.read(path, missing="value")).is_consistent


@needs_public_data
@pytest.mark.parametrize(
    ("name", "missing", "decided", "n_reducts", "n_by_discernibility"),
    [
        ("vote", "lost", 430, 3, 1),
        ("vote", "any", 142, 1, 1),
        ("hepatitis", "lost", 153, 542, 274),
        ("hepatitis", "any", 151, 189, 189),
        ("soybean", "lost", 677, None, None),
        ("soybean", "any", 600, None, 359),
    ],
)
def test_public_tables(name, missing, decided, n_reducts, n_by_discernibility):
    table = pawlak.read(PUBLIC_DATA / "tables" / f"{name}.csv.gz", as_is=True, missing=missing)
    assert pawlak.regions(table).n_decided == decided
    for preserve, count in [
        ("positive-region", n_reducts),
        ("discernibility", n_by_discernibility),
    ]:
        assert count is None or pawlak.count_reducts(table, preserve=preserve) == count


def test_a_row_that_spoils_the_answer_is_named(saved, run):
    path = saved("a,b,d\n" + "red,low,p\nblue,low,q\n" * 5 + ",,p\n")
    assert "row 12. Leave them out" in run("reduce", path, "--missing", "any").stdout
    printed = json.loads(run("reduce", path, "--missing", "lost", "--json").stdout)
    assert (printed["positive_region"], "Leave" in str(printed["notes"])) == (10, False)


@pytest.mark.parametrize(
    "words",
    [
        "tree",
        "rank",
        "matrix",
        "reduce --method segment-sig",
        "reduce --epsilon auto",
        "core --preserve distribution",
    ],
)
def test_what_needs_classes_is_refused_in_one_line(saved, run, words, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    command, *options = words.split()
    result = run(
        command, saved("a,b,d\nred,,p\nblue,low,q\n"), "--header", "--missing", "any", *options
    )
    assert (result.exit_code, len(result.stderr.splitlines())) == (1, 1)
    assert "missing=any" in result.stderr


@pytest.mark.parametrize(
    "words", ["describe", "core --explain", "check a", "reducts", "rules", "evaluate --folds 2"]
)
def test_the_other_commands_work(saved, run, words):
    command, *options = words.split()
    path = saved("a,b,d\n" + "red,,p\nblue,low,q\n,high,p\nred,low,q\nblue,high,p\n" * 2)
    result = run(command, path, *options, "--missing", "any")
    assert result.exit_code == 0, result.stderr
    assert "may be any value in: a, b" in result.stdout + result.stderr


def test_the_estimators_do_not_learn_from_emptiness():
    X = pd.DataFrame({"note": [None, "seen"] * 20, "size": ["low", "high"] * 20})  # noqa: N806
    y = ["p", "q"] * 20
    assert ReductSelector(method="greedy").fit(X, y).reduct_ == ("note",)
    assert ReductSelector(missing="any").fit(X, y).reduct_ == ("size",)
    assert "note" not in RuleClassifier(missing="any").fit(X, y).rules_.to_text()
