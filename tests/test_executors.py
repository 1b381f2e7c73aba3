"""Spark with executors in processes of their own, which share nothing with the driver."""

import pawlak
from tests.spark_session import needs_spark, session


@needs_spark
def test_separate_executors(tmp_path):
    columns = [f"nullif(pmod(xxhash64(id, {i}), 3), 2) AS a{i}" for i in range(6)]
    with session("local-cluster[2,1,1024]", tmp_path) as spark:
        rows = spark.range(0, 2000, 1, 4).selectExpr("id", *columns)
        frame = rows.selectExpr("*", "a1 <=> a4 OR id = 77 AS d").drop("id")
        found = pawlak.reduct(pawlak.DecisionTable(frame, sample_size=100), "ordered")
        expected = pawlak.reduct(pawlak.DecisionTable(frame.toArrow()), "ordered")
        assert spark.sparkContext._jsc.sc().getExecutorMemoryStatus().size() > 1
    assert (found.attributes, found.dependency) == (expected.attributes, expected.dependency)
    assert found.dependency < 1
