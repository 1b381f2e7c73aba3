"""A reduct on Spark, against the usual design: one group-by for each candidate at each step.

Run with `python -m benchmarks.spark`. Spark runs on this machine alone, on the loopback address.
"""

import argparse
import os
import tempfile
import time

from pyspark.sql import SparkSession, functions

import pawlak
from benchmarks.measuring import print_header, print_row


def generate(spark, n_rows, n_columns, noise):
    """Four values a column. The decision depends on 8 columns, but for a share of the rows."""
    words = [f"xxhash64(id, {word}) AS w{word}" for word in range(n_columns // 32 + 1)]
    columns = [f"int(shiftright(w{c // 32}, {c % 32 * 2}) & 3) AS a{c}" for c in range(n_columns)]
    relevant = sorted({c * n_columns // 8 for c in range(8)})
    signal = f"({' + '.join(f'a{c}' for c in relevant)}) > {len(relevant) * 3 // 2}"
    flipped = f"pmod(xxhash64(id, -1), 1000000) < {round(noise * 1e6)}"
    rows = spark.range(0, n_rows, 1, max(2, n_rows // 2_500_000)).selectExpr("id", *words)
    decided = rows.selectExpr("id", *columns).selectExpr("*", f"({signal}) != ({flipped}) AS d")
    return decided.drop("id")


def usual_reduct(frame):
    """Forward selection by dependency, as in QuickReduct. Ties go to the purer classes."""

    def quality(names):
        counts = frame.groupBy(*names, "d").count()
        sums = functions.sum("count").alias("size"), functions.max("count").alias("most")
        classes = counts.groupBy(*names).agg(*sums)
        return tuple(classes.selectExpr("sum(if(size = most, size, 0))", "sum(most)").collect()[0])

    candidates, chosen = frame.columns[:-1], []
    goal, reached = quality(candidates)[0], -1
    while reached < goal:
        scores = {name: quality([*chosen, name]) for name in candidates if name not in chosen}
        chosen.append(max(scores, key=scores.get))
        reached = scores[chosen[-1]][0]
    return chosen


def measure(spark, title, frame, n_rows, work):
    """Print a line for some work, and give its seconds and its outcome."""
    context, group = spark.sparkContext, f"{title} {n_rows}"
    context.setJobGroup(group, title)
    start = time.perf_counter()
    outcome = work()
    seconds = time.perf_counter() - start
    # Without the web interface, only the JVM's own store has the bytes that each stage wrote.
    context._jsc.sc().listenerBus().waitUntilEmpty()
    tracker, store = context.statusTracker(), context._jsc.sc().statusStore()
    jobs = tracker.getJobIdsForGroup(group)
    stages = {stage for job in jobs for stage in tracker.getJobInfo(job).stageIds}
    written = sum(store.lastStageAttempt(stage).shuffleWriteBytes() for stage in stages)
    size = "" if isinstance(outcome, pawlak.DecisionTable) else len(outcome)
    print_row(title, n_rows, len(frame.columns) - 1, size, seconds, len(jobs), written / 1e6)
    return seconds, outcome


def ours(spark, frame, n_rows, *, core=False):
    """The seconds from a frame to its reduct."""
    opening, table = measure(spark, "table", frame, n_rows, lambda: pawlak.DecisionTable(frame))
    reducing, _ = measure(spark, "reduct", frame, n_rows, lambda: pawlak.reduct(table))
    if core:
        measure(spark, "core", frame, n_rows, lambda: pawlak.core(table))
    return opening + reducing


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000_000, help="0 leaves this part out")
    parser.add_argument("--columns", type=int, default=50)
    parser.add_argument("--noise", type=float, default=0.05)
    parser.add_argument("--core", action="store_true", help="time the core too")
    parser.add_argument("--usual-rows", type=int, default=20_000, help="0 leaves this part out")
    parser.add_argument("--usual-columns", type=int, default=50)
    options = parser.parse_args()

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    with tempfile.TemporaryDirectory() as folder:
        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.memory": "6g",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.ui.retainedJobs": "100000",
            "spark.ui.retainedStages": "100000",
            "spark.sql.shuffle.partitions": "32",
            "spark.sql.warehouse.dir": folder,
        }
        spark = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
        spark.sparkContext.setLogLevel("ERROR")
        warm_up = generate(spark, 2000, 10, options.noise)
        pawlak.reduct(pawlak.DecisionTable(warm_up, sample_size=200))

        print_header("work", "rows", "columns", "attributes", "seconds", "jobs", "shuffled MB")
        if options.rows:
            frame = generate(spark, options.rows, options.columns, options.noise)
            ours(spark, frame, options.rows, core=options.core)
        if n_rows := options.usual_rows:
            frame = generate(spark, n_rows, options.usual_columns, options.noise).cache()
            frame.count()
            seconds = ours(spark, frame, n_rows)
            usual, _ = measure(spark, "usual design", frame, n_rows, lambda: usual_reduct(frame))
            print(f"\nThe usual design takes {usual / seconds:.3g} times as long.")
        spark.stop()


if __name__ == "__main__":
    main()
