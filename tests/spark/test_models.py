"""Rules and trees from a cluster, and their SQL back on it."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pytest

import pawlak
from pawlak.spark import backend
from tests.models import deployed
from tests.models.deployed import KINDS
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


def without_notes(model):
    """Only a local table is tested for noise, which adds a note."""
    return replace(model, notes=()).to_text()


@pytest.mark.parametrize(
    ("make", "method"), [(pawlak.rules, "value-reduction"), (pawlak.tree, "segment")]
)
def test_a_model_equals_the_local_one_and_predicts_on_the_cluster(rows, frame, table, make, method):
    from pyspark.sql.functions import expr

    make = partial(make, method=method)
    model = make(table)
    assert without_notes(model) == without_notes(
        make(pawlak.DecisionTable(rows), attributes=model.attributes)
    )
    predicted = frame.select(expr(model.to_sql(dialect="spark"))).toArrow()[0]
    assert predicted.to_pylist() == model.predict(rows).tolist()
    for unfit in (frame, table):
        with pytest.raises(pawlak.PawlakError, match="cannot run on a cluster"):
            model.predict(unfit)


def answers(frame, *models):
    from pyspark.sql.functions import expr

    columns = [expr(model.to_sql("spark")).alias(f"m{n}") for n, model in enumerate(models)]
    return [list(each) for each in zip(*frame.select(*columns).collect(), strict=True)]


@pytest.fixture
def elsewhere(spark):
    """The session, in another time zone than UTC."""
    spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
    yield spark
    spark.conf.unset("spark.sql.session.timeZone")


@pytest.mark.parametrize("name", [n for n, kind in KINDS.items() if "spark" not in kind.unfit])
def test_sql_gives_the_answers_of_predict(elsewhere, tmp_path, name):
    models = [deployed.trained(KINDS[name], seed, tmp_path)[0] for seed in range(4)]
    new = deployed.new_rows(KINDS[name])
    expected = [model.predict(new).tolist() for model in models]
    assert answers(elsewhere.createDataFrame(new).coalesce(1), *models) == expected


def test_sql_of_rules_with_sets_of_values_defaults_and_votes(spark):
    shapes = [(0, None), (12, None), (0, [1]), (70, [0.5, 0.25, 1.0])]
    models, expected = zip(*(deployed.built_by_hand(0, *shape) for shape in shapes), strict=True)
    assert answers(spark.createDataFrame(deployed.ROWS).coalesce(1), *models) == list(expected)


@pytest.mark.parametrize("name", deployed.RESPELT)
def test_a_new_spelling_gets_the_answer_of_predict_or_fails(spark, name):
    from pyspark.errors import PySparkException

    def answers_for(cells):
        return answers(spark.createDataFrame(pa.table({"x": cells})).coalesce(1), model)[0]

    model, words, spellings, others = deployed.respelt(name)
    assert answers_for(words + others) == model.predict({"x": words + others}).tolist()
    for cell in list(spellings)[::7]:
        with suppress(PySparkException):
            assert answers_for([cell]) == [spellings[cell]]


def test_sql_on_a_column_that_ignores_case_and_on_times_of_day(spark):
    words = pawlak.tree(pawlak.DecisionTable({"x": ["AA", "Aa", "aa"], "d": [0, 1, 2]}))
    frame = spark.sql("SELECT x COLLATE UTF8_LCASE AS x FROM VALUES 'AA', 'Aa', 'aa' AS t(x)")
    assert answers(frame, words) == [[0, 1, 2]]
    times = pawlak.tree(pawlak.DecisionTable({"x": KINDS["times"].cells[:2], "d": [0, 1]}))
    assert answers(spark.sql("SELECT '03:01:01' AS x"), times) == [[1]]


@pytest.mark.parametrize("dialect", ["spark", "standard"])
@pytest.mark.parametrize("cells", [[1, 2], KINDS["dates"].cells[:2]])
def test_sql_fails_on_text_and_on_a_column_that_is_not_there(spark, dialect, cells):
    from pyspark.errors import PySparkException

    sql = pawlak.tree(pawlak.DecisionTable({"x": cells, "d": [0, 1]})).to_sql(dialect)
    for name in ("x", "renamed"):
        with pytest.raises(PySparkException):
            spark.sql(f"SELECT '{cells[1]}' AS {name}").selectExpr(sql).collect()


def test_a_cluster_with_no_cache(frame, table, rows, monkeypatch):
    from pyspark.errors import AnalysisException

    def refuse(*_, **__):
        raise AnalysisException("PERSIST TABLE is not supported on serverless compute.")

    for method in ("persist", "unpersist"):
        monkeypatch.setattr(type(frame), method, refuse)
    assert pawlak.core(table).attributes == pawlak.core(pawlak.DecisionTable(rows)).attributes


def test_limits_apply_to_the_whole_tables_counts(rows, table):
    local = pawlak.DecisionTable(rows)
    for make, options in [
        (pawlak.tree, {"method": "segment", "min_split": 25}),
        (pawlak.rules, {"method": "classes", "min_support": 30}),
    ]:
        found, expected = (make(each, attributes="all", **options) for each in (table, local))
        assert without_notes(found) == without_notes(expected)
        assert make is pawlak.tree or set(expected.notes) <= set(found.notes)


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
