import inspect

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import pawlak
from pawlak.data import storage


@pytest.mark.parametrize("relation", ["neighborhood", "fuzzy", "dominance"])
def test_a_relation_that_cannot_spill_refuses_too_small_a_budget(relation, tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "resident_memory", lambda: 0)
    column = np.arange(100_000) % 5
    pq.write_table(pa.table({f"a{j}": column for j in range(20)}), tmp_path / "t.parquet")
    options = {"relation": relation, "gain": "a0" if relation == "dominance" else None}
    assert len(pawlak.read(tmp_path / "t.parquet", memory="400MB").conditions) == 19
    with pytest.raises(pawlak.PawlakError, match=r"held in memory.* --memory 44\dMB"):
        pawlak.core(pawlak.read(tmp_path / "t.parquet", memory="400MB", **options))
    assert len(pawlak.read(tmp_path / "t.parquet", memory="450MB", **options).conditions) == 19


def test_unknown_cells_refuse_too_small_a_budget(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "resident_memory", lambda: 0)
    column = pa.array([0, 1, None, 1] * 75_000, pa.int8())
    columns = {f"a{j}": column for j in range(40)} | {"d": column.fill_null(0)}
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    with pytest.raises(pawlak.PawlakError, match="missing=any every cell is held in memory"):
        pawlak.core(pawlak.read(tmp_path / "t.parquet", memory="390MB", missing="any"))


@pytest.mark.parametrize("maker", [pawlak.read, pawlak.DecisionTable])
def test_help_shows_the_real_options(maker):
    assert inspect.signature(maker).parameters["n_bins"].default == 4
    assert 'missing : {"value", "drop", "any", "lost"}, optional' in maker.__doc__
