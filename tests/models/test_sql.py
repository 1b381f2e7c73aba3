"""Real databases evaluate the SQL, and must agree with `predict`."""

import datetime as dt
import math
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings, strategies as st

import pawlak
from pawlak.formats.reading import read_source
from pawlak.models.induction import voting_rules
from pawlak.models.training import Training
from tests.samples import ROOT, random_sample, samples

MAKERS = {
    "rules": pawlak.rules,
    "short": lambda table: pawlak.rules(table, "lem2", max_length=1, min_support=2),
    "voting": lambda table: voting_rules(Training.of(table, "all"), n_covers=2),
    "segment": pawlak.tree,
    "binary": lambda table: pawlak.tree(table, "binary", attributes="all"),
}
every_model = pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
DUCKDB = duckdb.connect(config={"threads": 1, "memory_limit": "1GB"})


def in_sqlite(sql, frame):
    names = ", ".join('"' + name.replace('"', '""') + '"' for name in frame.column_names)
    rows = [
        [str(cell) if isinstance(cell, dt.date | dt.time) else cell for cell in row.values()]
        for row in frame.to_pylist()
    ]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE TABLE t ({names})")
        database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * frame.num_columns)})", rows)
        return [label for (label,) in database.execute(f"SELECT {sql} FROM t")]


def in_duckdb(sql, frame):
    DUCKDB.register("t", frame.append_column("place", pa.array(range(len(frame)))))
    return [label for (label,) in DUCKDB.execute(f"SELECT {sql} FROM t ORDER BY place").fetchall()]


def assert_agrees(model, frame, expected=None):
    frame = pa.table({str(name): cells for name, cells in frame.items()})
    expected = model.predict(frame).tolist() if expected is None else expected
    assert in_sqlite(model.to_sql(), frame) == expected
    assert in_duckdb(model.to_sql(), frame) == expected
    assert in_duckdb(model.to_sql("duckdb"), frame) == expected


@every_model
@settings(max_examples=20)
@given(samples(max_rows=30), st.booleans())
def test_unseen_and_missing_values(make, sample, binned):
    def with_gaps(frame):
        gaps = {n: pa.array([None if v == 2 else v for v in c], "int64") for n, c in frame.items()}
        return gaps | {"d": frame["d"]}

    cuts = {0: [0.5, 1.5]} if binned else {}
    model = make(pawlak.DecisionTable(with_gaps(sample.frame), as_is=True, cuts=cuts))
    assert_agrees(model, with_gaps(random_sample(60, [5] * len(sample.rows[0]), 1).frame))


DAY, NOON = dt.date(2021, 3, 1), dt.datetime(2021, 3, 1, 12)
COLUMNS = {
    "quotes": ["it's", 'say "no"', "'; DROP TABLE t; --", "a\\", "\n", "é", "É", "", " ", None],
    "digits": ["1", "01", "1.0", "?", None],
    "booleans": [True, False, None],
    "floats": [0.1, 0.30000000000000004, 0.3, -1e-300, math.inf, None],
    "tiny": [n * 1e-12 for n in range(-6, 7)] + [None],
    "close": [1 + n * 2**-52 for n in range(12)],
    "large": [2**62, 2**62 + 1, -5],
    "dates": [DAY + dt.timedelta(n) for n in range(12)] + [None],
    "moments": [NOON + dt.timedelta(microseconds=n * 500_000) for n in range(12)],
    "times": [dt.time(n) for n in range(12)],
}


@every_model
@pytest.mark.parametrize("cells", COLUMNS.values(), ids=COLUMNS)
def test_every_type_of_cell(make, cells):
    name = "a \"b\" 'c' `d`"
    frame = {name: cells * 2, "d": [f"o'{n % 3}" for n in range(len(cells))] * 2}
    options = [{"as_is": True}]
    if len(cells) > 10:
        options.append({"roles": {name: "continuous"}, "bins": "equal-frequency", "n_bins": 20})
    for each in options:
        assert_agrees(make(pawlak.DecisionTable(frame, **each)), frame)


TYPED = {
    "words": ["Yes", " YES", "no", "?", "", "AA", "Aa", "École", "ÉCOLE", "x\t", "1", "1.0"],
    "codes": ["1", "2", "3.0", "NA", "?", " 4"],
    "numbers": [*(f"{n}.5" for n in range(-6, 7)), "?", "n/a", "", "1e3", "-"],
    "money": [*(f"${n},200.50" for n in range(1, 13)), "($5.00)", "?"],
    "commas": [*(f"{n},5" for n in range(12)), "1.000,5", "-"],
    "iso": [*(f"2021-03-{n:02}T10:00:00" for n in range(1, 14)), "?"],
    "days": [*(f"{n}/{n % 12 + 1}/2021" for n in range(5, 20)), "NA"],
    "months": [f"{n}-{month}-{n + 55}" for n in range(10, 18) for month in ("Feb", "Dec")],
    "clocks": [f"3/25/2021 {n}:05 {half}" for n in range(5, 13) for half in ("AM", "PM")],
}


@every_model
@pytest.mark.parametrize("texts", TYPED.values(), ids=TYPED)
def test_text_from_a_file_is_cleaned_in_sql_too(make, texts, saved):
    def file_of(cells):
        return saved("x;d\n" + "".join(f"{cell};{n % 3}\n" for n, cell in enumerate(cells)) * 3)

    options = {"bins": "equal-frequency", "n_bins": 30, "date_format": "%d-%b-%y"}
    model = make(pawlak.read(file_of(texts), header=True, **options))
    new = [*texts, *(f" {text.upper()} " for text in texts if text.isascii())]
    expected = model.predict(read_source(file_of(new), header=True)).tolist()[: len(new)]
    assert len(set(expected)) > 1
    assert_agrees(model, {"x": new}, expected)


@pytest.mark.parametrize("mark", ".,")
def test_a_model_from_a_file_runs_on_typed_columns(mark, saved):
    file = saved("x;d\n" + "".join(f"{n}{mark}25;{n // 3}\n" for n in range(12)))
    model = pawlak.rules(pawlak.read(file, cuts={"x": [2.5, 5.5, 8.5]}))
    cells = [-100, 2.5, math.nextafter(2.5, 3), 8.25, 100, None, math.inf]
    assert_agrees(model, {"x": cells}, [0, 0, 1, 2, 3, 0, 3])


@pytest.mark.parametrize("trained", ".,")
@pytest.mark.parametrize("given", ".,")
def test_a_mark_that_cannot_group_thousands_is_a_decimal_mark(trained, given, saved):
    file = saved("x;d\n" + "".join(f"{n}{trained}25;{n // 3}\n" for n in range(12)))
    model = pawlak.rules(pawlak.read(file, cuts={"x": [2.5, 5.5, 8.5]}))
    cells = [text.replace(".", given) for text in ("3.5", "0.125", "6.25", "9")]
    new = read_source(saved("x;y\n" + "".join(f"{cell};0\n" for cell in cells), "new.csv"))
    assert model.predict(new).tolist() == [1, 0, 2, 3]
    assert_agrees(model, {"x": cells}, [1, 0, 2, 3])


def test_duckdb_can_label_the_file_that_the_model_came_from():
    table = pawlak.read(ROOT / "examples/loans.csv")
    model, typed = pawlak.rules(table), DUCKDB.read_csv(str(table.source.path)).to_arrow_table()
    expected = model.predict(table).tolist()
    assert in_duckdb(model.to_sql(), typed) == model.predict(typed).tolist() == expected


def test_concepts_and_nan():
    table = pawlak.DecisionTable({"x": list("abcd"), "d": [1, 1, 2, 3]})
    model = pawlak.rules(table, hierarchy={"a": "A", "b": "A", "c": "C", "z": "C"})
    assert_agrees(model, {"x": list("abcdzy")}, [1, 1, 2, 3, 2, 1])
    frame = {"x": [1.0, 2.0, math.nan], "d": [1, 2, 3]}
    model = pawlak.rules(pawlak.DecisionTable(frame, cuts={"x": [1.5]}))
    assert in_duckdb(model.to_sql("duckdb"), pa.table(frame)) == [1, 2, 3]


@pytest.mark.parametrize("kind", ["rules", "voting", "segment"])
def test_over_a_thousand_rules(kind):
    model = MAKERS[kind](random_sample(1300, [4] * 9, 30).table())
    assert_agrees(model, random_sample(40, [4] * 9, 1, seed=1).frame)


def test_a_tree_deeper_than_sqlite_can_nest():
    frame = {"x": np.arange(400), "d": np.arange(400) % 2}
    model = MAKERS["binary"](pawlak.DecisionTable(frame, as_is=True))
    assert model.depth > 150
    assert_agrees(model, frame, frame["d"].tolist())


def test_spark_has_its_own_quotes():
    model = pawlak.rules(pawlak.DecisionTable({"a`b": ["it's\\", "${x}"], "d": [1, 2]}))
    assert "WHEN `a``b` = 'it\\'s\\\\' THEN 1" in model.to_sql("spark")
    assert "'$\\{x}'" in model.to_sql("spark")
    with pytest.raises(pawlak.PawlakError, match="dialect"):
        model.to_sql("oracle")
