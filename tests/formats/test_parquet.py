import pandas as pd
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
    source = read_source(tmp_path / "table.parquet")
    assert (source.decision, source.declared) == (("d",), {"__index_level_0__": "ignored"})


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
