"""Answers on Spark equal the local ones, which the oracle checks elsewhere."""

import numpy as np
import pyarrow as pa
import pytest

import pawlak
from pawlak.relations.equality import RELABELLINGS
from tests.spark_session import needs_spark

pytestmark = needs_spark


def messy(n_rows=600, seed=0):
    """Noisy and inconsistent, with nulls, NaN, both zeros and awkward names."""
    rng = np.random.default_rng(seed)
    rows = rng.integers(0, 3, (n_rows // 2, 8))[rng.integers(0, n_rows // 2, n_rows)]
    decision = np.where(rng.random(n_rows) < 0.1, 2, (rows[:, 0] + rows[:, 1]) % 2)
    floats = np.array([[np.nan, 0.0, 1.5], [None, -0.0, 1.5]], object)
    columns = {
        "a.b": pa.array(rows[:, 0] - 1, mask=rows[:, 0] == 2),
        "`text` here": np.array(["x", "", None], object)[rows[:, 1]],
        "label": floats[rng.integers(0, 2, n_rows), rows[:, 2]].tolist(),
        "huge": np.array([-(2**63), 2**63 - 1, 2**63 - 2])[rows[:, 3]],
        "flag": rows[:, 4] == 1,
        "wide": rows[:, 5] << 29,
        "copy": rows[:, 5] << 29,
        "c0": rows[:, 6] << 20,
        "constant": np.full(n_rows, 7),
        "d": np.array(["no", "yes", None], object)[decision],
    }
    return pa.table(columns)


@pytest.fixture(scope="module")
def tables(spark):
    frame = spark.createDataFrame(messy()).repartition(3)
    local = pawlak.DecisionTable(messy(), as_is=True)
    return pawlak.DecisionTable(frame, decision="d", as_is=True, sample_size=40), local


def assert_witnesses(result, among):
    rows = [{k: None if v != v else v for k, v in row.items()} for row in messy().to_pylist()]
    for name, (one, other) in result.witnesses.items():
        assert [each for each in among if one[each] != other[each]] == [name]
        assert one["d"] != other["d"]
        assert all(any(each.items() <= row.items() for row in rows) for each in (one, other))


@pytest.mark.parametrize("preserve", RELABELLINGS)
def test_the_core_and_the_ordered_reduct_equal_the_local_ones(tables, preserve):
    table, local = tables
    core = pawlak.core(table, preserve=preserve)
    assert core.attributes == pawlak.core(local, preserve=preserve).attributes
    assert_witnesses(core, table.conditions)
    found, expected = (pawlak.reduct(each, "ordered", preserve=preserve) for each in tables)
    assert (found.attributes, found.dependency) == (expected.attributes, expected.dependency)
    assert tuple(found.witnesses) == found.attributes
    assert_witnesses(found, found.attributes)


@pytest.mark.parametrize(
    ("preserve", "expected"),
    [
        ("positive-region", ("a",)),
        ("generalized-decision", ("a", "b")),
        ("distribution", ("a", "b", "c")),
        ("discernibility", ("a", "b", "c", "e")),
    ],
)
def test_each_meaning_of_reduct(spark, preserve, expected):
    decisions = {(0, 0, 0, 0): "p", (1, 0, 0, 0): "pq", (1, 1, 0, 0): "pr"}
    decisions |= {(1, 0, 1, 0): "ppq", (1, 0, 0, 1): "pppqqq"}
    rows = [(*row, d) for row, each in decisions.items() for d in each]
    frame = spark.createDataFrame(pa.table(list(zip(*rows, strict=True)), names=list("abced")))
    assert pawlak.core(pawlak.DecisionTable(frame), preserve=preserve).attributes == expected


@pytest.mark.parametrize("method", ["greedy", "segment-sig"])
def test_other_reducts_pass_the_local_check(tables, method):
    table, local = tables
    assert pawlak.check(local, pawlak.reduct(table, method)).is_reduct


@pytest.mark.parametrize("names", [[], ["a.b", "wide", "copy"], slice(None)])
def test_check_and_dependency(tables, names):
    table, local = tables
    names = table.conditions[names] if isinstance(names, slice) else names
    found, expected = (pawlak.check(each, names) for each in tables)
    for field in ("is_sufficient", "redundant", "positive_region"):
        assert getattr(found, field) == getattr(expected, field)
    assert_witnesses(found, names)
    assert not found.conflict or all(found.conflict[0][n] == found.conflict[1][n] for n in names)
    assert pawlak.regions(table, names).dependency == pawlak.regions(local, names).dependency


def test_require_and_exclude(tables):
    options = {"require": "constant", "exclude": "copy", "order": ["flag"]}
    found, expected = (pawlak.reduct(each, "ordered", **options) for each in tables)
    assert found.attributes == expected.attributes
    assert found.witnesses.keys() == expected.witnesses.keys()
    assert found.significance == expected.significance


def test_the_session_is_left_as_it_was_even_after_an_error(spark, tables):
    settings = spark.conf.getAll
    with pytest.raises(pawlak.NoReductError, match="differ only in wide, copy"):
        pawlak.reduct(tables[0], exclude=["wide", "copy"])
    assert spark._jsparkSession.sharedState().cacheManager().isEmpty()
    assert not spark.sparkContext._jsc.getPersistentRDDs()
    assert spark.conf.getAll == settings


def test_one_rare_row_is_found(spark):
    columns = ["id % 2 AS a", "id % 7 AS b", "id = 4321 AS c", "id % 997 AS e", "id % 5 AS f"]
    frame = spark.range(0, 20_000, 1, 4).selectExpr(*columns, "id % 2 = 0 OR id = 4321 AS d")
    table = pawlak.DecisionTable(frame, as_is=True, sample_size=20)
    assert pawlak.reduct(table).attributes == ("a", "c")


def test_jobs_do_not_grow_with_the_columns(spark):
    def jobs(n_columns):
        columns = [f"pmod(xxhash64(id, {i}), 3) AS a{i}" for i in range(n_columns)]
        frame = spark.range(0, 3000, 1, 3).selectExpr(*columns)
        spark.sparkContext.setJobGroup(group := f"width {n_columns}", "")
        table = pawlak.DecisionTable(frame.selectExpr("*", "a1 + a2"), sample_size=300)
        assert pawlak.reduct(table).attributes == ("a1", "a2")
        assert pawlak.core(table).attributes == ()
        return len(spark.sparkContext.statusTracker().getJobIdsForGroup(group))

    assert 0 < jobs(120) <= jobs(40) + 10 < 120


@pytest.mark.parametrize(
    "work",
    [
        lambda table: list(pawlak.reducts(table)),
        pawlak.count_reducts,
        pawlak.rank,
        pawlak.matrix,
        lambda table: pawlak.reduct(table, "shortest"),
        lambda table: pawlak.reduct(table, epsilon=0.1),
        lambda table: pawlak.regions(table).boundary,
        lambda table: table.data.columns,
    ],
)
def test_the_rest_is_refused_with_what_can_run(tables, work):
    with pytest.raises(pawlak.PawlakError, match=r"on a cluster\. These can: core"):
        work(tables[0])
