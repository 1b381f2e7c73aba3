"""Rules and trees from a cluster, and their SQL back on it."""

import re

import numpy as np
import pyarrow as pa
import pytest

import pawlak
from pawlak.spark import backend
from tests.samples import ROOT
from tests.spark_session import needs_spark

pytestmark = needs_spark


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    age, grade, kind = rng.integers([18, -1, 0], [80, 2, 3], (3000, 3)).T
    decision = np.where(rng.random(3000) < 0.1, "maybe", np.where(age > 40 + 9 * grade, "y", "n"))
    columns = {
        "age.years": np.where(rng.random(3000) < 0.02, np.nan, age),
        "`grade`": pa.array(grade, mask=rng.random(3000) < 0.05),
        "kind of": np.array(["it's", "a\\b", None], object)[kind],
        "d": np.where(kind == 2, "y", decision),
    }
    return pa.table(columns)


@pytest.fixture(scope="module")
def frame(spark, rows):
    return spark.createDataFrame(rows)


@pytest.fixture(scope="module")
def table(frame):
    return pawlak.DecisionTable(frame, sample_size=50)


@pytest.mark.parametrize("make", [pawlak.rules, pawlak.tree])
def test_a_model_equals_the_local_one_and_predicts_on_the_cluster(rows, frame, table, make):
    from pyspark.sql.functions import expr

    model = make(table)
    assert (
        model.to_text() == make(pawlak.DecisionTable(rows), attributes=model.attributes).to_text()
    )
    predicted = frame.select(expr(model.to_sql(dialect="spark"))).toArrow()[0]
    assert predicted.to_pylist() == model.predict(rows).tolist()
    for unfit in (frame, table):
        with pytest.raises(pawlak.PawlakError, match="cannot run on a cluster"):
            model.predict(unfit)


def test_limits_apply_to_the_whole_tables_counts(rows, table):
    local = pawlak.DecisionTable(rows)
    for make, options in [
        (pawlak.tree, {"min_split": 25}),
        (pawlak.rules, {"method": "classes", "min_support": 30}),
    ]:
        found, expected = (make(each, attributes="all", **options) for each in (table, local))
        assert found.to_text() == expected.to_text()
        assert set(expected.notes) <= set(found.notes)


def test_too_many_classes_are_refused(table, monkeypatch):
    monkeypatch.setattr(backend, "MOST_CLASSES", 10)
    with pytest.raises(pawlak.PawlakError, match="over 10 classes"):
        pawlak.rules(table, attributes="all")


def test_the_manuals_example(spark, monkeypatch):
    monkeypatch.chdir(ROOT)
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/spark.md").read_text(), re.DOTALL)[1]
    names = {"spark": spark}
    exec(example.replace("examples/", f"{ROOT.as_posix()}/examples/"), names)
    local = pawlak.reduct(pawlak.read("examples/loans.csv"))
    assert names["result"].attributes == local.attributes
    right = names["predicted"].where("prediction = approved").count()
    assert right >= local.positive_region
