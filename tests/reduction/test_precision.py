import pickle
from fractions import Fraction

import pytest
from hypothesis import given, strategies as st

import pawlak
from tests import research_oracle as oracle
from tests.oracle import everything, positive_region
from tests.samples import PUBLIC_DATA, needs_public_data, samples, typed

PRECISIONS = st.sampled_from([Fraction(3, 5), Fraction(2, 3), Fraction(3, 4), Fraction(1)])
LOWER, UPPER = KINDS = ["lower-distribution", "upper-distribution"]


@given(samples(max_columns=4), PRECISIONS, st.sampled_from(KINDS))
def test_reducts_keep_the_approximations(sample, precision, kind):
    every, table = everything(sample.rows), sample.table()
    whole = oracle.approximations(*sample, every, precision, kind)
    expected = oracle.minimal(
        every, lambda each: oracle.approximations(*sample, each, precision, kind) == whole
    )
    options = {"preserve": kind, "precision": float(precision)}
    assert set(pawlak.reducts(table, **options)) == expected
    assert pawlak.count_reducts(table, **options) == len(expected)
    for method in ("greedy", "segment-sig", "ordered", "shortest"):
        found = pawlak.reduct(table, method, **options)
        assert found.attributes in expected
        assert found.positive_region == len(positive_region(*sample, found.attributes))
        assert set(found.core) == set.intersection(*map(set, expected))
        assert pawlak.check(table, found, **options)


@given(samples(), PRECISIONS)
def test_regions_equal_the_definition(sample, precision):
    found, sizes = pawlak.regions(sample.table(), [0], precision=float(precision)), {}
    lower, upper = (oracle.approximations(*sample, [0], precision, kind) for kind in KINDS)
    for value in set(sample.decisions):
        certain, possible = (sorted(r for r in each if value in each[r]) for each in (lower, upper))
        assert (found.lower[value].tolist(), found.upper[value].tolist()) == (certain, possible)
        sizes[value] = sample.decisions.count(value), len(certain), len(possible)
    assert found.sizes() == sizes
    assert found.positive_region.tolist() == sorted(row for row in lower if lower[row])
    assert found.n_decided == len(found.positive_region)


@given(samples(), PRECISIONS, st.sampled_from(["value-reduction", "lem2", "classes", "all"]))
def test_rules_cover_exactly_the_lower_approximations(sample, precision, method):
    lower = oracle.approximations(*sample, everything(sample.rows), precision, LOWER)
    model = pawlak.rules(sample.table(), method, precision=float(precision))
    assert all(Fraction(rule.correct, rule.matched) >= precision for rule in model)
    decided = [{rule.decision} if rule else set() for rule in model.explain(sample.frame)]
    assert decided == [lower[row] for row in range(len(decided))]


@pytest.mark.parametrize("weights", [[4, 1], [0.4, 0.1], [0.56, 0.14]])
def test_a_share_equal_to_the_precision_is_enough(weights):
    table = pawlak.DecisionTable({"a": [0, 0], "d": ["p", "q"]}, weight=weights)
    found = pawlak.regions(table, precision=0.8)
    assert (found.lower["p"].tolist(), found.upper["q"].tolist()) == ([0, 1], [])


@needs_public_data
def test_the_published_cars(run):
    path = PUBLIC_DATA / "extensions" / "kusunoki-cars.csv"
    table = pawlak.read(path)
    assert set(pawlak.reducts(table, preserve=LOWER)) == {
        ("price", "maintenance"),
        ("price", "safety"),
    }
    assert list(pawlak.reducts(table, preserve=UPPER)) == [("price", "safety")]
    assert "price, safety" in run("reducts", path, "--preserve", UPPER, "--precision", 1).stdout


def test_the_commands_say_what_is_kept(run, saved):
    path = saved("a,d\n" + "x,p\n" * 4 + "x,q\ny,p\n")
    kept = "the lower approximations at precision 0.8"
    assert f"0 of 1 attribute, keeping {kept}" in run("reduce", path, "--precision", 0.8).stdout
    assert f"It keeps {kept}" in run("check", path, "a", "--precision", 0.8).stdout


def test_the_precision_survives_a_pickle():
    found = pawlak.reduct(typed("0p 0p 0q 1p").table(), precision=0.6)
    assert pickle.loads(pickle.dumps(found)).precision == 0.6


def test_what_has_no_meaning_is_refused():
    table = typed("0p 1q").table()
    for options in (
        {"precision": 0.5},
        {"precision": "x"},
        {"precision": 1, "preserve": "distribution"},
    ):
        with pytest.raises(pawlak.PawlakError, match="precision"):
            pawlak.core(table, **options)
    table = pawlak.DecisionTable({"a": ["x", None], "d": [0, 1]}, missing="any")
    for analysis in (pawlak.reduct, pawlak.regions):
        with pytest.raises(pawlak.PawlakError, match="needs classes"):
            analysis(table, precision=0.8)
