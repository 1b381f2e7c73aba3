"""Roles and bins on Spark are the local ones wherever counts can say so."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

import pawlak
from tests.spark_session import needs_spark

pytestmark = needs_spark


def loans(n_rows=3000):
    rng = np.random.default_rng(0)
    age, days = rng.integers(18, 80, n_rows), rng.integers(0, 60, n_rows).tolist()
    approved = np.where(rng.random(n_rows) < 0.1, 2, (age > 40) & (np.array(days) > 20))
    columns = {
        "running": np.arange(n_rows),
        "name": [f"person {number}" for number in range(n_rows)],
        "branch": [f"branch {number}" for number in rng.integers(0, 400, n_rows)],
        "age": pa.array(age, mask=rng.random(n_rows) < 0.02),
        "day": [dt.date(2020, 1, 1) + dt.timedelta(day) for day in days],
        "moment": [dt.datetime(2020, 1, 1, day % 24, day) for day in days],
        "price": [Decimal(int(cents)) / 4 for cents in rng.integers(0, 50, n_rows)],
        "mostly zero": np.where(np.arange(n_rows) % 100, 0, np.arange(n_rows)) / 7,
        "grade": rng.integers(0, 15, n_rows),
        "approved": pa.array(approved, mask=np.arange(n_rows) == 5),
    }
    return pa.table(columns)


def summary(table):
    return table.n_rows, [(a.name, a.role, a.cuts) for a in table.describe()]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"bins": "equal-frequency", "missing": "drop", "roles": {"grade": "continuous"}},
        {"cuts": {"age": [30], "approved": [0]}, "roles": {"branch": "ignore"}, "as_is": True},
    ],
)
def test_roles_and_bins_equal_the_local_ones(spark, options):
    table = pawlak.DecisionTable(spark.createDataFrame(loans()), sample_size=60, **options)
    local = pawlak.DecisionTable(loans(), **options)
    assert summary(table) == summary(local)
    assert table.decision_values == local.decision_values
    rows_apart = [[note for note in t.notes if "Left out" not in note] for t in (table, local)]
    assert rows_apart[0] == rows_apart[1]
    names = ["age", "day", "moment", "price", "mostly zero"]
    assert pawlak.regions(table, names).dependency == pawlak.regions(local, names).dependency


def test_answers_are_exact_for_cuts_from_a_sample(spark):
    rng = np.random.default_rng(1)
    x, y, z = rng.random((3, 3000))
    rows = pa.table({"x": x, "y": y, "z": z, "d": (x > 0.5) & (y > 0.3)})
    table = pawlak.DecisionTable(spark.createDataFrame(rows), sample_size=200)
    assert table.notes[-1].startswith("Cuts chosen on a sample: x, y, z.")
    local = pawlak.DecisionTable(rows, cuts={name: table.attribute(name).cuts for name in "xyz"})
    found, expected = (pawlak.reduct(each, "ordered") for each in (table, local))
    assert (found.attributes, found.dependency) == (expected.attributes, expected.dependency)
    name = found.attributes[0]
    assert found.witnesses[name][0][name] in table.attribute(name).values
    again = pawlak.DecisionTable(spark.createDataFrame(rows), sample_size=200)
    assert again.describe() == table.describe()


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        (["id", "id"], {}, "repeats the column name 'id'"),
        (["id", "1 AS d"], {"decision": "D"}, "Did you mean 'd'"),
        (["id", "1 AS d"], {"decision": None}, "no decision cannot run on a cluster"),
        (["id", "1 AS d"], {"sample_size": 1}, "sample_size must be"),
        (["id", "NULL AS d"], {}, "Every row has no decision"),
        (["explode(array())", "id"], {}, "has no rows"),
        (["array(id) AS a", "1"], {}, "'a' holds lists"),
        (["string(id) AS a", "1"], {"cuts": {"a": [1]}}, "Cast it"),
    ],
)
def test_bad_input(spark, columns, options, message):
    with pytest.raises(pawlak.PawlakError, match=message):
        pawlak.DecisionTable(spark.range(5).selectExpr(*columns), **options)


def test_rare_values_make_a_quantity_even_if_the_sample_has_none(spark):
    frame = spark.range(100_000).selectExpr("if(id % 80 = 0, id / 7, 0) AS x", "id % 2 AS d")
    assert pawlak.DecisionTable(frame, sample_size=20).attribute("x").role == "continuous"


def test_a_decision_of_two_columns(spark):
    columns = [
        "id % 4 AS a",
        "id % 5 AS b",
        "id % 3 AS c",
        "id % 2 = 0 AS d",
        "string(id % 3) AS e",
    ]
    table = pawlak.DecisionTable(spark.range(90).selectExpr(*columns), ["d", "e"], sample_size=10)
    witnesses = pawlak.core(table).witnesses
    assert list(witnesses) == ["a", "c"]
    assert all(row["e"] == str(row["c"]) for row in witnesses["a"])
