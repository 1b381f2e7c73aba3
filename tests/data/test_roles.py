import datetime as dt

import numpy as np
import pandas as pd
import pytest

import pawlak

RNG = np.random.default_rng(0)


def role(cells, name="a", first=True, **options):
    other = {"other": ["x"] * len(cells)}
    frame = {name: cells} | other if first else other | {name: cells}
    table = pawlak.DecisionTable(frame | {"d": np.arange(len(cells)) % 2}, **options)
    return {column.name: column.role for column in table.describe()}[name]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["x1", "x2", "x3"], "identifier"),
        (["ann", "bob", "cy", "di", "ed", "flo"], "identifier"),
        ([f"n{i}" for i in range(95)] + ["n1"] * 5, "identifier"),
        (range(1, 9), "identifier"),
        (RNG.permutation(100) + 5000, "identifier"),
        (np.flatnonzero(RNG.random(200) < 0.7), "identifier"),
        (["red", "green", "blue", "pink"], "category"),
        ([f"town{i % 60}" for i in range(200)], "category"),
        ([0, 1], "category"),
        (range(-3, 4), "category"),
        (range(2010, 2022), "continuous"),
        ([1, 2, 3, 4], "category"),
        ([3, 1, 2, 5, 4, 1, 6, 7], "category"),
        ([100, 200, 300] * 3, "category"),
        (RNG.integers(0, 16, 500), "category"),
        ([1.0, None, 2.0, 3.0] * 9, "category"),
        ([0.5, 1.5] * 5, "category"),
        ([True, False, None], "category"),
        ([None] * 4, "category"),
        ([85, 80, 83, 70, 68, 65, 64, 72, 69, 75, 75, 72, 81, 71], "continuous"),
        ([36.6, 38.2, 37.1, 39.0], "continuous"),
        (RNG.integers(18, 90, 500), "continuous"),
        (RNG.random(5000), "continuous"),
        (RNG.integers(0, 10**6, 5000).astype(float), "continuous"),
        (pd.date_range("2024-01-01", periods=30, tz="UTC"), "continuous"),
        ([dt.time(h, 30) for h in range(24)], "continuous"),
    ],
)
def test_roles_follow_from_the_values(cells, expected):
    assert role(cells) == expected
    assert role(cells, as_is=True) == "category"


def test_a_name_can_mark_an_identifier():
    cells = RNG.choice(10**6, 50, replace=False)
    assert role(cells, "income") == role(cells, "Air quality index") == "continuous"
    assert {role(cells, name) for name in ("id", "customer_id", "OrderID", "Unnamed: 0")} == {
        "identifier"
    }


def test_a_textbook_column_that_happens_to_differ_everywhere_stays():
    assert role([3, 1, 2, 5, 4, 8, 6, 7], first=False) == "category"


def test_the_row_name_is_not_the_reduct_and_the_notes_say_so():
    frame = {
        "row": ["x1", "x2", "x3", "x4"],
        "a": [0, 0, 1, 1],
        "b": [0, 1, 0, 1],
        "d": [0, 1, 1, 0],
    }
    found = pawlak.reduct(pawlak.DecisionTable(frame))
    assert found.attributes == ("a", "b")
    assert found.notes == ("Set aside: row (nearly every row has its own text).",)
    assert found.table.row_names([1]) == ["x2"]
    assert pawlak.reduct(pawlak.DecisionTable(frame, as_is=True)).attributes == ("row",)
    with pytest.raises(pawlak.PawlakError, match="'row' was set aside"):
        pawlak.check(found.table, ["row"])


def test_the_only_condition_is_never_set_aside():
    assert pawlak.DecisionTable({"a": range(8), "d": list("ppppqqqq")}).conditions == ("a",)


@pytest.mark.parametrize("as_is", [False, True])
@pytest.mark.parametrize(
    ("given", "expected"),
    [("category", "category"), ("continuous", "continuous"), ("ignore", "ignored")],
)
def test_any_role_can_be_overridden(given, expected, as_is):
    assert role(range(30), roles={"a": given}, as_is=as_is) == expected


def test_rows_with_no_decision_are_left_out_and_keep_their_positions():
    frame = {"a": ["x", "x", None, "y"], "d": [None, "p", "q", float("nan")]}
    found = pawlak.reduct(pawlak.DecisionTable(frame))
    assert (found.table.n_rows, found.witnesses) == (2, {"a": (1, 2)})
    assert found.notes[0] == "Left out 2 rows with no decision (rows 0, 3)."
    assert pawlak.regions(found.table).lower["q"].tolist() == [2]
    assert pawlak.DecisionTable(frame, as_is=True).n_rows == 4


@pytest.mark.parametrize("as_is", [False, True])
def test_rows_with_a_missing_cell_can_be_dropped(saved, as_is):
    path = saved("a,b,d\nx,?,p\nx,1,p\n,1,q\ny,1,?\ny,1,q\n")
    table = pawlak.read(path, missing="drop", as_is=as_is)
    assert pawlak.regions(table).positive_region.tolist() == [1, 4]


@pytest.mark.parametrize(
    "decision", [RNG.random(200), RNG.integers(10**5, 10**6, 200), RNG.permutation(600)[:200]]
)
def test_a_continuous_decision_is_binned_if_it_was_named(decision):
    frame = {"a": decision > np.median(decision), "d": decision}
    with pytest.raises(pawlak.PawlakError, match=r"'d', is continuous.* -d a .* -d d$"):
        pawlak.DecisionTable(frame)
    by_cut = pawlak.DecisionTable(frame, cuts={"d": [np.median(decision)]})
    assert pawlak.reduct(by_cut).dependency == 1
    for options in ({"roles": {"d": "continuous"}}, {"decision": "d"}, {"decision": -1}):
        quarters = pawlak.DecisionTable(frame, **options)
        assert [rows for rows, _, _ in pawlak.regions(quarters).sizes().values()] == [50] * 4
    assert "d is continuous, so it was cut" in quarters.notes[-1]
    assert pawlak.DecisionTable(frame, "d", roles={"d": "category"}).data.decision.size == 200


def test_ages_are_a_quantity_and_numbered_classes_are_not():
    classes = np.arange(3000) % 40
    sizes = [
        pawlak.DecisionTable({"a": classes % 2, name: classes + first}, name).data.decision.size
        for name, first in [("age", 18), ("d", 1), ("d", 0), ("product_code", 500)]
    ]
    assert sizes == [4, 40, 40, 40]


def test_the_likely_decisions_are_named_best_first(saved, run):
    rows = (f"{i % 3},{i}.5,{'xy'[i % 2]},{i % 5},{i * 7}.1\n" for i in range(30))
    path = saved("".join(["first,x,flag,Class,last\n", *rows]))
    assert "Use -d Class or -d first or -d flag to" in run("reduce", path).stderr
    assert "Use -d Class or" in run("describe", "-", input=path.read_text()).stdout


def test_an_empty_decision_is_named():
    with pytest.raises(pawlak.PawlakError, match="Column 'remarks': it is the decision, but"):
        pawlak.DecisionTable({"a": [1, 2], "remarks": [None, None]})


def test_keys_are_found_on_the_values_themselves():
    frame = {"sku": [f"s{n}" for n in range(20)], "price": RNG.random(20), "shop": [0, 1] * 10}
    assert list(pawlak.reducts(pawlak.DecisionTable(frame, decision=None))) == [
        ("sku",),
        ("price",),
    ]


def test_a_decision_that_names_the_rows_is_pointed_out():
    table = pawlak.DecisionTable({"a": [0, 1] * 10, "code": [f"C{n}" for n in range(20)]})
    assert table.notes == (
        "Most rows have their own code. Use -d a to explain a column with a few classes.",
    )


def test_300_numbered_classes_are_classes():
    assert pawlak.DecisionTable({"a": [0] * 300, "d": range(300)}).data.decision.size == 300


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"roles": {"z": "ignore"}}, "no column 'z'"),
        ({"roles": {"a": "number"}}, "category, ordinal, continuous, ignore"),
        ({"roles": {"a": "continuous"}}, "no numbers or dates"),
        ({"roles": {"a": "ignore", "n": "ignore"}}, "no column besides"),
        ({"cuts": {"n": ["low"]}}, "must be numbers"),
        ({"bins": "best"}, "equal-width"),
        ({"sep": ";"}, "no option 'sep'"),
        ({"n_bins": 1}, "from 2"),
    ],
)
def test_bad_options_name_the_remedy(options, message):
    with pytest.raises(pawlak.PawlakError, match=message):
        pawlak.core(pawlak.DecisionTable({"a": ["x", "y"], "n": [1, 2], "d": [0, 1]}, **options))
