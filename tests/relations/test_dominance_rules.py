import json
import sqlite3
from contextlib import closing
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import pawlak
from tests import distance_oracle as oracle
from tests.relations.samples import frame_of, ordered, ordered_table, published, with_orders
from tests.samples import needs_public_data


def meets(cell, value):
    cell = float(cell) if isinstance(cell, Fraction) else cell
    if not hasattr(value, "low"):
        return cell == value
    if cell is None:
        return False
    return (value.low is None or cell >= value.low) and (value.high is None or cell <= value.high)


def matched(columns, conditions):
    rows = range(len(columns[0]))
    return {x for x in rows if all(meets(columns[c.attribute][x], c.value) for c in conditions)}


def union_of(rule):
    return (1, rule.decision.low) if rule.decision.high is None else (-1, rule.decision.high)


@settings(max_examples=150)
@given(ordered(), st.sampled_from([0, 0, Fraction(1, 5), Fraction(1, 2)]))
def test_rules_are_valid_minimal_and_covering(sample, threshold):
    (columns, directions, grades), every = sample, range(len(sample[0]))
    model = pawlak.rules(ordered_table(*sample, inconsistency=float(threshold)))
    present = sorted(set(grades))
    for sign, grade in [*((1, g) for g in present[1:]), *((-1, g) for g in present[:-1])]:
        outside = {x for x, own in enumerate(grades) if sign * own < sign * grade}
        lower = set(oracle.lower(*sample, every, sign, grade, threshold))
        implying = [
            r for r in model if union_of(r)[0] == sign and sign * union_of(r)[1] >= sign * grade
        ]
        covers = [matched(columns, rule.conditions) for rule in implying]
        assert lower <= set().union(*covers)
        for place, (rule, rows) in enumerate(zip(implying, covers, strict=True)):
            if union_of(rule)[1] != grade:
                continue
            assert (rule.matched, rule.correct) == (len(rows), len(rows - outside))
            assert len(rows & outside) <= threshold * len(outside)
            assert not lower <= set().union(*covers[:place], *covers[place + 1 :])
            for condition in rule.conditions:
                wider = matched(columns, set(rule.conditions) - {condition})
                assert len(wider & outside) > threshold * len(outside)
                if directions[condition.attribute] and condition.value is not None:
                    is_open_above = directions[condition.attribute] == sign
                    assert (condition.value.high if is_open_above else condition.value.low) is None
    if not threshold:
        predicted = model.predict(frame_of(columns))
        assert all(
            predicted[x] == grades[x]
            for x in oracle.kept_by_dominance(*sample, every, "positive-region")
        )


def flats(n_rows, seed, spread=1):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "rooms": (3 + spread * rng.normal(size=n_rows)).round().astype(int),
            "rent": 900 + spread * 200 * rng.normal(size=n_rows),
            "state": rng.choice(["poor", "fair", "good"], n_rows),
            "town": rng.choice(["north", "south"], n_rows),
        }
    )
    merit = frame.rooms - frame.rent / 200 + (frame.state == "good") + rng.normal(0, 0.5, n_rows)
    return frame, np.digitize(merit, [-2.5, -1.2, 0])


@pytest.mark.parametrize("inconsistency", [0, 0.05])
@pytest.mark.parametrize("way", [1, -1])
def test_predictions_are_monotone_and_survive_saving_and_sql(tmp_path, inconsistency, way):
    (frame, grades), (new, _) = flats(300, 0), flats(500, 1, spread=3)
    table = pawlak.DecisionTable(
        frame.assign(d=way * grades),
        relation="dominance",
        gain="rooms",
        cost=["rent"] if way > 0 else ["rent", "d"],
        levels={"state": ["poor", "fair", "good"]},
        inconsistency=inconsistency,
    )
    model = pawlak.rules(table)
    predicted = model.predict(new)
    merits = np.column_stack([new.rooms, -new.rent, new.state.map(["poor", "fair", "good"].index)])
    town = new.town.to_numpy(str)
    better, worse = ((merits[:, None] >= merits).all(axis=2) & (town[:, None] == town)).nonzero()
    assert len(set(predicted)) == 4
    assert (way * predicted[better] >= way * predicted[worse]).all()
    assert model.predict_proba(frame).sum(axis=0) == pytest.approx(
        [(way * grades == each).sum() for each in model.classes]
    )
    model.save(tmp_path / "model.json")
    loaded = pawlak.load(tmp_path / "model.json")
    assert (loaded.to_text(), loaded.predict(new).tolist()) == (model.to_text(), predicted.tolist())
    assert list(model[2:5]) == list(model)[2:5]
    with closing(sqlite3.connect(":memory:")) as database:
        new.to_sql("flats", database)
        answers = [answer for (answer,) in database.execute(f"SELECT {model.to_sql()} FROM flats")]
    assert answers == predicted.tolist()


@pytest.mark.parametrize(
    "cells", [[1, 2, 3, 4], np.array(["2001", "2002", "2003", "2004"], "datetime64[D]")]
)
def test_a_rule_on_the_highest_value_holds_beyond_it(cells):
    table = pawlak.DecisionTable({"a": cells[:3]}, y=[0, 0, 1], relation="dominance", gain="a")
    assert pawlak.rules(table).predict({"a": cells}).tolist() == [0, 0, 1, 1]


def test_a_binned_decision_is_concluded_as_a_threshold():
    frame = {"rooms": [1, 2, 4], "price": [10.5, 20.5, 30.5]}
    table = pawlak.DecisionTable(frame, relation="dominance", gain=1, cuts={"price": [15, 25]})
    assert pawlak.rules(table).to_text().splitlines()[:2] == [
        "IF rooms>=4 THEN price>25 (1)",
        "IF rooms<=1 THEN price<=15 (1)",
    ]


def test_rules_on_many_rows_count_and_cover_rightly():
    rng = np.random.default_rng(0)
    cells, weights = rng.random((700, 3)).round(2), rng.integers(1, 4, 700)
    labels = (cells.sum(axis=1) + rng.normal(0, 0.1, 700) > 1.5).astype(int)
    table = pawlak.DecisionTable(
        cells, y=labels, relation="dominance", gain=range(3), weight=weights
    )
    columns, covered = cells.T.tolist(), set()
    for rule in pawlak.rules(table):
        covered |= (rows := matched(columns, rule.conditions))
        assert set(labels[[*rows]]) == {union_of(rule)[1]}
        assert rule.matched == weights[[*rows]].sum()
    assert covered == set(pawlak.regions(table).positive_region)


def test_limits_and_attributes():
    frame, grades = flats(200, 0)
    table = pawlak.DecisionTable(frame, y=grades, relation="dominance", gain="rooms", cost="rent")
    expected = [r for r in pawlak.rules(table) if r.correct >= 5 and len(r.conditions) <= 2]
    assert list(pawlak.rules(table, min_support=5, max_length=2)) == expected != []
    assert pawlak.rules(table, attributes="rent").attributes == ("rent",)
    with pytest.raises(pawlak.PawlakError, match="vc-domlem"):
        pawlak.rules(table, "lem2")
    with pytest.raises(pawlak.PawlakError, match="--relation dominance"):
        pawlak.rules(pawlak.DecisionTable(frame, y=grades), "vc-domlem")


def test_the_commands(saved, run):
    path = saved("rooms,d\n" + "1,0\n2,0\n3,1\n4,2\n" * 3)
    options = ["--relation", "dominance", "--gain", "rooms"]
    assert "IF rooms>=4 THEN d>=2 (3)" in run("rules", path, *options).stdout
    first = json.loads(run("rules", path, *options, "--json").stdout)["rules"][0]
    assert first["decision"] == ">=2"
    assert (
        pawlak.rules(pawlak.read(path, relation="dominance", gain=1)).to_frame().decision[0]
        == ">=2"
    )
    assert "100%" in run("evaluate", path, *options, "--folds", "3").stdout


@needs_public_data
def test_public_tables():
    assert len(pawlak.rules(published("drsa-symptoms.csv", relation="dominance", gain=[1, 2]))) == 6
    assert (
        len(pawlak.rules(published("drsa-windsor.csv", relation="dominance", gain=range(1, 11))))
        <= 131
    )
    assert len(pawlak.rules(with_orders("car"))) <= 66
