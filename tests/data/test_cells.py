"""Every type of Arrow column gives a result, whichever way it comes."""

import datetime as dt
import os
import subprocess
import sys
from decimal import Decimal

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

import pawlak

WORDS = ["x", "y", None, "x", "y", "y"]
TYPES = {
    "string_view": pa.array(WORDS, pa.string_view()),
    "binary_view": pa.array(WORDS, pa.binary_view()),
    "polars categorical": pa.table(pl.DataFrame({"a": WORDS}, {"a": pl.Categorical}))[0],
    "run-end encoded": pc.run_end_encode(pa.array(WORDS)),
    "float16": pa.array(np.array([1, 2, np.nan, 1, 2, 2], np.float16)),
    **{
        kind.__name__: pa.array([w and Decimal(ord(w)) for w in WORDS], kind(7, 2))
        for kind in (pa.decimal32, pa.decimal64)
    },
    **{
        str(kind): pa.array([w and ord(w) for w in WORDS], kind)
        for kind in (pa.timestamp("ns"), pa.timestamp("ns", "UTC"), pa.time64("ns"))
    },
    "duration": pa.array([w and ord(w) for w in WORDS], pa.duration("ns")),
    "endless date": pa.array([w and (ord(w) - 120) * (2**31 - 1) for w in WORDS], pa.date32()),
}


@pytest.mark.parametrize("cells", TYPES.values(), ids=TYPES)
def test_any_type_can_lose_rows_and_make_a_model(cells, tmp_path):
    frame = pa.table({"a": cells, "d": pa.array([*"pqqpq", None], pa.string_view())})
    table = pawlak.DecisionTable(frame, missing="drop")
    assert (table.n_rows, pawlak.reduct(table).attributes) == (4, ("a",))
    assert pawlak.evaluate(table, folds=2).reduct.accuracy == 1
    pawlak.rules(table).save(tmp_path / "model.json")
    model = pawlak.load(tmp_path / "model.json")
    assert model.predict(frame.slice(0, 2)).tolist() == ["p", "q"]
    assert model.predict(frame.slice(0, 1)).tolist() == ["p"]
    for name in ("out.csv", "out.xlsx", "out.parquet"):
        pawlak.reduct(table).write(tmp_path / name)
        assert pawlak.reduct(pawlak.read(tmp_path / name, missing="drop")).dependency == 1


@pytest.mark.parametrize("decision", ["y", None])
@pytest.mark.parametrize("n_rows", [4095, 4096])
def test_a_long_column_of_many_decimals(saved, n_rows, decision):
    path = saved("x,y\n" + "".join(f"{i}.0,{i % 2}\n" for i in range(n_rows)))
    found = pawlak.reduct(pawlak.read(path, decision, roles={"x": "category"}))
    assert (found.attributes, found.table.value("x", 7)) == (("x",), 7)
    assert pawlak.reduct(pawlak.read(path, decision)).attributes == ("x",)


def test_an_endless_date_falls_in_the_last_bin(run, tmp_path):
    day = "CASE WHEN i > 35 THEN 'infinity'::date ELSE DATE '2024-01-01' + i::int END"
    query = f"SELECT {day} AS day, i > 35 AS open FROM range(40) t(i)"
    table = pawlak.DecisionTable(frame := pa.table(duckdb.sql(query)))
    assert table.attribute("day").values[0].high > dt.date(2024, 2, 4)
    assert pawlak.reduct(table).dependency == 1
    pq.write_table(frame, path := tmp_path / "days.parquet")
    assert run("reduce", path, "--explain").exit_code == 0


@pytest.mark.parametrize("form", ["2024-01-01 10:00:00.123456{}", "2024-01-0{}T10:00:00Z"])
def test_the_command_needs_neither_pandas_nor_the_systems_time_zones(saved, form):
    path = saved("when,d\n" + f"{form.format(7)},p\n{form.format(8)},q\n" * 3)
    command = [sys.executable, "-m", "pawlak", "rules", path]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONTZPATH": ""}, text=True)
    assert printed.count("IF when=2024-01-0") == 2


def test_a_date_format_with_fractions_of_a_second(saved):
    path = saved("t,d\n" + "".join(f"02/01/2024 10:00:00.{n:02},{n > 29}\n" for n in range(60)))
    low, _ = pawlak.read(path, date_format="%d/%m/%Y %H:%M:%S.%f").attribute("t").values
    assert low.high == dt.datetime(2024, 1, 2, 10, 0, 0, 295_000)
