"""A real Spark session on this machine alone."""

import os
import shutil
import sys
from contextlib import contextmanager
from importlib.util import find_spec

import pytest

needs_spark = pytest.mark.skipif(
    not (find_spec("pyspark") and (shutil.which("java") or os.environ.get("JAVA_HOME"))),
    reason="needs Java and the spark extra",
)


@contextmanager
def session(master, folder):
    import pyspark
    from pyspark.sql import SparkSession

    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.shuffle.partitions": "3",
        "spark.sql.warehouse.dir": str(folder),
        # Tiny tables are over before generated or optimised code has paid for itself.
        "spark.sql.codegen.wholeStage": "false",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("SPARK_HOME", pyspark.__path__[0])
        patch.setenv("SPARK_WORKER_DIR", str(folder))
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        spark = SparkSession.builder.master(master).config(map=settings).getOrCreate()
        try:
            yield spark
        finally:
            spark.stop()
