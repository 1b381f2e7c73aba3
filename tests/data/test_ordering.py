import operator
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, strategies as st

import pawlak
from pawlak.data.encoder import Levels
from pawlak.sklearn import TreeClassifier

SIZES = ["small", "medium", "large", "huge"]
ROWS = {"size": ["large", "small", "huge", "medium"] * 3, "fits": ["no", "yes", "no", "yes"] * 3}
EXPECTED = ["IF size<=medium THEN fits=yes (6)", "IF size>=large THEN fits=no (6)"]


def lines(model):
    return sorted(model.to_text().splitlines())


def calls(**options):
    frame = {"calls": [*range(8)] * 3, "left": (["no"] * 4 + ["yes"] * 4) * 3}
    return pawlak.DecisionTable(frame, **options)


def test_few_whole_numbers_are_tested_by_order_unless_they_are_said_to_be_categories():
    assert lines(pawlak.rules(calls())) == [
        "IF calls<=3 THEN left=no (12)",
        "IF calls>=4 THEN left=yes (12)",
    ]
    assert "calls>=4: yes (12)" in pawlak.tree(calls(), "binary").to_text()
    for options in ({"roles": {"calls": "category"}}, {"as_is": True}):
        assert len(pawlak.rules(calls(**options))) == 8


def test_a_binary_tree_may_still_single_out_one_value():
    table = pawlak.DecisionTable({"x": [1, 2, 3] * 4, "d": ["p", "q", "p"] * 4})
    assert pawlak.tree(table, "binary").to_text().splitlines()[1:] == [
        "├─ x=2: q (4)",
        "└─ x!=2: p (8)",
    ]


def test_every_way_to_give_an_order_gives_the_same_rules(saved, run, tmp_path):
    in_pandas = pd.DataFrame(ROWS).astype({"size": pd.CategoricalDtype(SIZES, ordered=True)})
    in_pandas.to_parquet(tmp_path / "t.parquet")
    for table in [
        pawlak.DecisionTable(ROWS, levels={"size": SIZES}),
        pawlak.DecisionTable(in_pandas),
        pawlak.DecisionTable(pl.DataFrame(ROWS).cast({"size": pl.Enum(SIZES)})),
        pawlak.read(tmp_path / "t.parquet"),
    ]:
        assert (table.attribute("size").role, lines(pawlak.rules(table))) == ("ordinal", EXPECTED)
    path = saved(in_pandas.to_csv(index=False))
    printed = run("rules", path, "--levels", "size=Small,Medium,Large,Huge").stdout
    assert all(rule in printed for rule in EXPECTED)
    for estimator, frame in [
        (TreeClassifier(), in_pandas),
        (TreeClassifier(levels={0: SIZES}), pd.DataFrame(ROWS)),
    ]:
        assert "size>=large" in estimator.fit(frame[["size"]], frame["fits"]).tree_.to_text()


def test_intervals_keep_their_order():
    frame = pd.DataFrame({"age": pd.cut([5, 15, 25, 105] * 3, [0, 9, 20, 100, 200])})
    table = pawlak.DecisionTable(frame, y=["p", "p", "q", "q"] * 3)
    assert lines(pawlak.rules(table))[0] == "IF age<=(9, 20] THEN y=p (6)"


def test_a_level_that_no_row_has_is_predicted_by_its_place():
    table = pawlak.DecisionTable(ROWS, levels={"size": ["tiny", *SIZES]})
    assert [repr(rule) for rule in pawlak.rules(table).explain({"size": ["tiny", "odd"]})] == [
        EXPECTED[0],
        "None",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"roles": {"size": "ordinal"}}, "text has no order.*--levels size=large,small"),
        ({"levels": {"size": SIZES[:3]}}, "leave out 'huge'"),
        ({"levels": {"size": [*SIZES, "small"]}}, "twice"),
        ({"levels": {"size": "small"}}, "must be a list"),
        ({"levels": {"size": SIZES}, "roles": {"size": "category"}}, "cannot be both"),
    ],
)
def test_bad_orders_name_the_remedy(options, message):
    with pytest.raises(pawlak.PawlakError, match=message):
        pawlak.DecisionTable(ROWS, **options).describe()


def holds(condition, cell):
    value = condition.value
    if isinstance(value, Levels):
        ends = [(operator.ge, value.low), (operator.le, value.high)]
        return cell is not None and all(end is None or test(cell, end) for test, end in ends)
    return (cell == value) != condition.negated


@given(st.integers(0, 2**32), st.sampled_from(["value-reduction", "lem2", "binary", "id3"]))
def test_conditions_mean_what_they_say_on_new_numbers(tmp_path_factory, seed, method):
    rng = np.random.default_rng(seed)
    frame = {name: rng.choice([0, 2, 3, 6, 7, None], 60).tolist() for name in "ab"}
    table = pawlak.DecisionTable(
        frame, y=[((a or 0) + (b or 0)) // 5 for a, b in zip(*frame.values(), strict=True)]
    )
    is_tree = method in ("binary", "id3")
    (pawlak.tree if is_tree else pawlak.rules)(table, method).save(
        path := tmp_path_factory.getbasetemp() / "ordinal.json"
    )
    model = pawlak.load(path)
    new = {name: rng.choice([*range(-1, 10), 2.5, None], 80).tolist() for name in "ab"}
    for row, rule in enumerate(model.explain(new)):
        candidates = [rule] if is_tree else model
        met = (r for r in candidates if all(holds(c, new[c.attribute][row]) for c in r.conditions))
        assert next(met, None) == rule
    with closing(sqlite3.connect(":memory:")) as database:
        pd.DataFrame(new).to_sql("new", database)
        answers = [answer for (answer,) in database.execute(f"SELECT {model.to_sql()} FROM new")]
    assert answers == model.predict(new).tolist()


@given(st.integers(0, 2**32))
def test_an_order_changes_no_reduct(seed):
    frame = dict(enumerate(np.random.default_rng(seed).integers(0, 4, (7, 30))))
    ordered, plain = pawlak.DecisionTable(frame), pawlak.DecisionTable(frame, as_is=True)
    assert pawlak.reduct(ordered) == pawlak.reduct(plain)
