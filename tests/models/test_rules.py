import datetime as dt
import pickle
from collections import Counter
from dataclasses import replace
from itertools import product
from unittest import mock

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, strategies as st

import pawlak
from tests.models import model_oracle as oracle
from tests.samples import ROOT, Sample, random_sample, samples, typed

METHODS = ["value-reduction", "lem2", "classes"]
XOR = typed("000 011 101 110")


def lines(rules):
    return sorted(map(str, rules))


@given(samples(max_rows=80), st.sampled_from(METHODS), st.sampled_from([None, "all"]))
def test_counts_are_true_and_consistent_rows_get_their_own_decision(sample, method, attributes):
    rules = pawlak.rules(sample.table(), method, attributes=attributes)
    for rule in rules:
        rows = oracle.matching(rule.conditions, sample.rows)
        assert rule.counts == Counter(sample.decisions[row] for row in rows)
    predicted = rules.predict(sample.frame)
    assert all(predicted[row] == sample.decisions[row] for row in oracle.consistent(*sample))
    assert None not in rules.explain(sample.frame)


@given(samples(max_rows=80), st.sampled_from(METHODS[:2]), st.booleans())
def test_no_condition_and_no_rule_is_needless(sample, method, binned):
    cuts = {column: [0.5, 1.5, 2.5] for column in range(len(sample.rows[0])) if binned}
    rules = list(pawlak.rules(pawlak.DecisionTable(sample.frame, as_is=True, cuts=cuts), method))
    covers = [set(oracle.matching(rule.conditions, sample.rows)) for rule in rules]
    for rule, cover in zip(rules, covers, strict=True):
        assert cover.difference(*(other for other in covers if other is not cover))
        for dropped in rule.conditions if rule.confidence == 1 else ():
            rows = oracle.matching(set(rule.conditions) - {dropped}, sample.rows)
            assert len({sample.decisions[row] for row in rows}) > 1


@given(samples(max_rows=80), st.sampled_from(METHODS[:2]))
def test_no_range_of_bins_can_be_wider(sample, method):
    cuts = {column: [0.5, 1.5, 2.5] for column in range(len(sample.rows[0]))}
    for rule in pawlak.rules(pawlak.DecisionTable(sample.frame, as_is=True, cuts=cuts), method):
        for condition in rule.conditions if rule.confidence == 1 else ():
            for end, step in (("low", -1), ("high", 1)):
                if (cut := getattr(condition.value, end)) is not None:
                    wider = replace(condition, value=replace(condition.value, **{end: cut + step}))
                    rows = oracle.matching({*rule.conditions, wider} - {condition}, sample.rows)
                    assert len({sample.decisions[row] for row in rows}) > 1


@given(samples(max_rows=80), st.sampled_from(METHODS), st.booleans())
def test_listing_rows_by_value_changes_nothing(sample, method, binned):
    cuts = {column: [0.5, 1.5, 2.5] for column in range(len(sample.rows[0])) if binned}
    table = pawlak.DecisionTable(sample.frame, as_is=True, cuts=cuts)
    rules = pawlak.rules(table, method)
    explained = rules.explain(table)
    with mock.patch("pawlak.kernels.rules.index.MOST_UNLISTED_VALUES", 0):
        assert list(pawlak.rules(table, method)) == list(rules)
        assert rules.explain(table) == explained


def test_counts_are_true_where_the_summaries_have_several_words():
    rng = np.random.default_rng(0)
    cells = np.array([rng.integers(0, size, 300_000) for size in (3, 6, 40, 500)])
    decisions = np.where(cells[0], cells[1] // 2 + cells[2] // 15, cells[3]) % 2
    table = pawlak.DecisionTable(dict(enumerate([*cells, decisions])), as_is=True)
    rules = pawlak.rules(table, "value-reduction")
    for rule in rules[:: len(rules) // 50]:
        matched = np.all([cells[c.attribute] == c.value for c in rule.conditions], axis=0)
        assert rule.counts == Counter(decisions[matched].tolist())
    assert (rules.predict(dict(enumerate(cells))) == decisions).all()


@pytest.mark.parametrize("method", METHODS[:2])
def test_ranges_of_many_bins_hold_the_right_rows_where_words_are_tested_together(method):
    rng = np.random.default_rng(0)
    old, new = rng.integers(0, [[5], [40], [300]], (2, 3, 5000))
    decisions = (old[0] * 60 + old[1] * 7 + old[2] + rng.integers(0, 90, 5000)) // 250
    cuts = {a: np.arange(size - 1) + 0.5 for a, size in enumerate((5, 40, 300))}
    table = pawlak.DecisionTable(dict(enumerate([*old, decisions])), as_is=True, cuts=cuts)
    rules = pawlak.rules(table, method)

    def holds(rule, cells):
        ends = [(c.attribute, c.value.low or -1, c.value.high or 999) for c in rule.conditions]
        return np.all([(low < cells[a]) & (cells[a] <= high) for a, low, high in ends], axis=0)

    first = np.full(5000, -1)
    for number, rule in reversed(list(enumerate(rules))):
        assert rule.counts == Counter(decisions[holds(rule, old)].tolist())
        first[holds(rule, new)] = number
    assert rules.decide(dict(enumerate(new)))[1].tolist() == first.tolist()


@given(st.integers(0, 10**6), st.sampled_from([None, "count"]), st.sampled_from(["value", "lost"]))
def test_lem2_is_the_same_whether_it_counts_bits_or_rows(seed, weights, missing):
    rng = np.random.default_rng(seed)
    frame = {name: rng.choice([*"pqr", None], 200) for name in "abcde"}
    if weights:
        frame[weights] = rng.integers(1, 4, 200)
    frame["y"] = rng.integers(0, 2, 200)
    table = pawlak.DecisionTable(frame, weight=weights, missing=missing)
    by_bits = pawlak.rules(table, "lem2")
    with mock.patch("pawlak.kernels.rules.driver.MOST_VALUES_AS_BITS", 0):
        assert list(pawlak.rules(table, "lem2")) == list(by_bits)


@given(samples(max_rows=40))
def test_lem2_is_the_published_algorithm(sample):
    rows = oracle.consistent(*sample) or [0]
    sample = Sample([sample.rows[i] for i in rows], [sample.decisions[i] for i in rows])
    frame = {name: np.array(column) for name, column in sample.frame.items()}
    rules = pawlak.rules(pawlak.DecisionTable(frame, as_is=True), "lem2", attributes="all")
    for decision in set(sample.decisions):
        concept = {i for i, d in enumerate(sample.decisions) if d == decision}
        found = [rule.conditions for rule in rules if rule.decision == decision]
        pairs = {frozenset((c.attribute, c.value) for c in each) for each in found}
        assert pairs == oracle.lem2(sample.rows, concept)


@given(samples(), st.sampled_from(METHODS), st.integers(0, 3), st.integers(1, 3), st.floats(0, 1))
def test_limits_are_obeyed_and_the_first_matching_rule_decides(
    sample, method, length, support, confidence
):
    limits = {"max_length": length, "min_support": support, "min_confidence": confidence}
    rules = pawlak.rules(sample.table(), method, **limits)
    assert len(set(lines(rules))) == len(rules) == len(rules.to_frame())
    for rule in rules:
        assert len(rule.conditions) <= length
        assert rule.correct >= support
        assert rule.confidence >= confidence
    new = random_sample(70, [5] * len(sample.rows[0]), 1)
    default = Counter(sample.decisions).most_common(1)[0][0]
    answers = (rules.predict(new.frame), rules.explain(new.frame), rules.predict_proba(new.frame))
    for row, label, why, chances in zip(new.rows, *answers, strict=True):
        assert why == next((r for r in rules if oracle.matching(r.conditions, [row])), None)
        assert label == (why.decision if why else default) == rules.classes[chances.argmax()]


def test_the_papers_rules_are_the_classes_of_the_reduced_table():
    rules = pawlak.rules(pawlak.read(ROOT / "examples/segment-paper.csv"), "classes")
    assert "IF C2=1 AND C5=0 THEN d=0 (2) OR d=1 (1)" in lines(rules)
    assert all(len(rule.conditions) == 2 for rule in rules)


@pytest.mark.parametrize("method", METHODS)
def test_the_smallest_tables(method):
    assert lines(pawlak.rules(typed("0p 1p").table(), method)) == ["ALWAYS d=p (2)"]
    assert pawlak.rules(typed("0p").table(), method).predict({"z": [1, 2]}).tolist() == ["p", "p"]
    expected = ["IF 0=p THEN d=p (1)", "IF 0=q THEN d=q (1)"]
    assert lines(pawlak.rules(typed("pp qq").table(), method)) == expected


def test_measures_are_named():
    rules = pawlak.rules(typed("ay ay ay an by by bn bn bn bn").table())
    rule = rules.explain({0: ["a"]})[0]
    assert (rule.matched, rule.correct, rule.confidence) == (4, 3, 0.75)
    assert (rule.coverage, rule.lift) == (0.6, 1.5)
    assert rules.to_frame("pyarrow").to_pylist()[0] == {
        "rule": 1,
        "conditions": "0=a",
        "decision": "y",
        "length": 1,
        "matched": 4,
        "correct": 3,
        "confidence": 0.75,
        "coverage": 0.6,
        "lift": 1.5,
    }


@pytest.mark.parametrize("method", METHODS[:2])
def test_neighbouring_bins_merge_into_one_range(method):
    table = pawlak.DecisionTable({"x": range(8), "d": list("ppqqqqpp")}, cuts={"x": range(7)})
    expected = ["IF 1<x<=5 THEN d=q (4)", "IF x<=1 THEN d=p (2)", "IF x>5 THEN d=p (2)"]
    assert lines(pawlak.rules(table, method)) == expected


def test_lost_certainty_is_reported():
    assert "a certain rule decides 0 of 4 rows" in str(pawlak.rules(XOR.table(), max_length=1))
    assert "No rule matches 4 of 4" in str(pawlak.rules(XOR.table(), min_support=2))
    assert not pawlak.rules(XOR.table(), max_length=2).notes


@pytest.mark.parametrize(
    "labels", [[1, 2], ["1", "2"], [True, False], [0.5, 1.5], [dt.date(2020, 1, 1), dt.date.max]]
)
@pytest.mark.parametrize("make", [pawlak.rules, pawlak.tree])
def test_labels_keep_their_type_and_models_pickle(make, labels):
    model = make(pawlak.DecisionTable({"a": ["x", "y"], "d": labels}))
    for frame in (pd.DataFrame, pl.DataFrame):
        new = frame({"other": [0, 0], "a": ["y", "x"]})
        predicted = pickle.loads(pickle.dumps(model)).predict(new).tolist()
        assert [(type(p), p) for p in predicted] == [(type(x), x) for x in labels[::-1]]
    with pytest.raises(pawlak.PawlakError, match="no column 'a'"):
        model.predict({"b": [1]})


@pytest.mark.parametrize("method", METHODS)
def test_many_rows_values_and_classes(method):
    sample = random_sample(9000, [700, 3, 3, 70, 5, 5], 300)
    table = sample.table()
    one, three = (pawlak.rules(table, method, threads=n) for n in (1, 3))
    assert np.array_equal(one.boxes.tests, three.boxes.tests)
    rows = pawlak.regions(table).positive_region
    assert np.array_equal(one.predict(table)[rows], np.array(sample.decisions)[rows])
    assert np.array_equal(one.labels[one.predict_proba(table).argmax(axis=1)], one.predict(table))
    assert len(repr(one).splitlines()) == 21


PLACES = {"Oslo": "Norway", "Bergen": "Norway", "Tromso": "Norway", "Lund": "Sweden"}
PLACES |= {"Norway": "Nordic", "Sweden": "Nordic", "Rome": "Italy", "Pisa": "Italy"}


@pytest.mark.parametrize("method", METHODS[:2])
def test_conditions_climb_as_far_as_certainty_allows(method, saved):
    cities = ["Rome", "Oslo", "Pisa", "Lund", "Bergen", "Quito"]
    table = pawlak.DecisionTable({"city": cities, "d": list("abcbba")}, as_is=True)
    links = "".join(f"city,{value},{parent}\n" for value, parent in PLACES.items())
    for hierarchy in (PLACES, {"city": PLACES}, saved(f"attribute,value,parent\n{links}")):
        rules = pawlak.rules(table, method, hierarchy=hierarchy)
        values = {rule.conditions[0].value for rule in rules}
        assert values == {"Nordic", "Rome", "Pisa", "Quito"}
        assert str(rules.explain({"city": ["Tromso"]})[0]) == "IF city=Nordic THEN d=b (3)"


def test_bad_options_are_refused():
    bad = [{"max_length": -1}, {"min_support": 0.5}, {"min_confidence": 2}, {"method": "aq"}]
    bad += [{"hierarchy": h} for h in (3, {"0": "a", "a": "0"}, {"z": {}, "y": {1: 2}}, {0: [1]})]
    for options in [*bad, {"hierarchy": {"0": "a"}, "method": "classes"}]:
        with pytest.raises(pawlak.PawlakError):
            pawlak.rules(XOR.table(), **options)
    with pytest.raises(pawlak.PawlakError, match="needs a decision"):
        pawlak.rules(pawlak.DecisionTable(XOR.frame, None))


def test_new_cells_may_be_empty_in_a_file_but_not_compound(saved):
    rules = pawlak.rules(pawlak.DecisionTable({"a": ["x", "x", None], "d": [1, 1, 2]}, as_is=True))
    assert rules.predict(pawlak.read(saved("a,b\nx,1\n,2\n"))).tolist() == [1, 2]
    for cells in ([[1], [2]], [{"k": 1}, 2]):
        with pytest.raises(pawlak.PawlakError, match="compound"):
            rules.predict({"a": cells})


def test_only_the_columns_used_are_read():
    rows = list(product(range(2), repeat=3))
    table = Sample(rows, [row[1] for row in rows]).table()
    pawlak.rules(table, attributes=[1]), pawlak.tree(table, attributes=[1])
    assert list(table.data.columns._loaded) == [1]
