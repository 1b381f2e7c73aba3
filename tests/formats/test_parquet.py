import datetime as dt

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import pawlak
from pawlak.formats.reading import read_source
from tests.formats.cells import columns_of

CELLS = {"a.b": [1, 2, None], "nested": [{"x": 1, "y": 2}] * 3, "d": ["p", "q", "q"]}


def test_a_file_is_known_by_its_content_and_keeps_its_types(tmp_path):
    pq.write_table(pa.table(CELLS), tmp_path / "table.bin", row_group_size=2)
    assert columns_of(read_source(tmp_path / "table.bin")) == CELLS


def test_a_partitioned_folder(tmp_path):
    with pytest.raises(pawlak.PawlakError, match="no Parquet files"):
        read_source(tmp_path)
    pq.write_to_dataset(pa.table(CELLS), tmp_path, ["d"])
    (tmp_path / "_SUCCESS").touch()
    assert columns_of(read_source(tmp_path)) == CELLS


def test_a_saved_index_is_neither_condition_nor_decision(tmp_path):
    pd.DataFrame({"a": [1, 2], "d": [3, 4]}, ["x", "y"]).to_parquet(tmp_path / "table.parquet")
    table = pawlak.read(tmp_path / "table.parquet")
    assert (table.conditions, table.decision) == (("a",), ("d",))
    assert pawlak.read(tmp_path / "table.parquet", as_is=True).decision == ("d",)


SPLIT = pd.DataFrame(
    {"a": [1, 2, 3, 4], "key": ["01", "1", "a b", None], "year": [2020, 2021] * 2, "d": [*"pqqp"]}
)
SPLITTERS = {
    "pandas": lambda path: SPLIT.to_parquet(path, partition_cols=["key", "year"]),
    "polars": lambda path: pl.from_pandas(SPLIT).write_parquet(path, partition_by=["key", "year"]),
    "duckdb": lambda path: duckdb.from_arrow(pa.table(SPLIT)).write_parquet(
        str(path), partition_by=["key", "year"]
    ),
}


@pytest.mark.parametrize("split", SPLITTERS.values(), ids=SPLITTERS)
def test_partitions_give_the_table_that_was_split(tmp_path, split):
    (tmp_path / "no=key").mkdir()
    split(folder := tmp_path / "no=key" / "table")
    table = pawlak.read(folder)
    rows = pa.table(columns_of(table.source)).sort_by("a")
    assert (table.decision, rows.to_pydict()) == (("d",), pa.table(SPLIT).to_pydict())


def test_keys_that_differ_only_as_text_and_parts_with_no_ending(tmp_path):
    for key in ("01", "1"):
        (tmp_path / f"key={key}").mkdir()
        pq.write_table(pa.table({"a": [0], "d": [key]}), tmp_path / f"key={key}" / "000000_0")
    table = pawlak.read(tmp_path)
    assert pawlak.reduct(table).attributes == ("key",)
    assert "-d key if" in table.notes[0]


@pytest.mark.parametrize("log", ["_delta_log/0.json", "metadata/v1.metadata.json", ".hoodie/x"])
def test_a_folder_that_keeps_deleted_rows_is_refused(tmp_path, log):
    pq.write_to_dataset(pa.table(CELLS), tmp_path, ["d"])
    (tmp_path / log).parent.mkdir()
    (tmp_path / log).touch()
    for folder in (tmp_path, tmp_path / "d=p"):
        with pytest.raises(pawlak.PawlakError, match=r"deleted rows\. Open it with"):
            read_source(folder)


def test_sparks_old_timestamps_keep_their_year(tmp_path):
    cells = {"until": [dt.datetime(9999, 12, 31), dt.datetime(1500, 1, 1)], "d": [1, 2]}
    options = {"use_deprecated_int96_timestamps": True, "store_schema": False}
    pq.write_table(pa.table(cells), path := tmp_path / "part.parquet", **options)
    assert columns_of(read_source(path)) == columns_of(read_source(tmp_path)) == cells


def test_a_damaged_byte_anywhere_gives_a_table_or_one_error(tmp_path):
    frame = pa.table({"a": list("xyzxyzxx") * 9, "d": [1, 2, 3] * 24})
    pq.write_table(frame, path := tmp_path / "table.parquet", compression="none")
    whole, outcomes = path.read_bytes(), set()
    for place in range(4, pq.read_metadata(path).row_group(0).total_byte_size):
        path.write_bytes(whole[:place] + b"\xff" + whole[place + 1 :])
        try:
            outcomes.add(pawlak.reduct(pawlak.read(path)).table.n_rows <= 72)
        except pawlak.PawlakError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


def test_a_column_is_read_only_when_it_is_asked_for(tmp_path):
    pq.write_table(pa.table(CELLS), path := tmp_path / "table.parquet")
    path.write_bytes(b"PAR1\x15" + b"\xff" * 20 + path.read_bytes()[25:])
    source = read_source(path)
    assert source.fetch(2).to_pylist() == CELLS["d"]
    with pytest.raises(pawlak.PawlakError, match="Cannot read"):
        source.fetch(0)
