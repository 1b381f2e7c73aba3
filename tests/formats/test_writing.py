import pyarrow.parquet as pq
import pytest

import pawlak
from pawlak.formats.output import replacing

TEXT = 'code,same,"a, b",d\n007,x,"say ""hi""",p\n007,x,1.50,q\n7b,x,1.50,p\n'


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.csv.gz", "out.tsv.zst", "out.parquet"])
def test_the_reduced_table_keeps_its_original_values(saved, tmp_path, name):
    pawlak.reduct(pawlak.read(saved(TEXT), as_is=True)).write(tmp_path / name)
    source = pawlak.read(tmp_path / name, as_is=True).source
    assert {name: source.cells(name, range(3)) for name in source.names} == {
        "code": ["007", "007", "7b"],
        "a, b": ['say "hi"', "1.50", "1.50"],
        "d": ["p", "q", "p"],
    }


def test_parquet_keeps_types(tmp_path):
    table = pawlak.DecisionTable({"a": [5, 7, 5], "d": [True, False, True]})
    pawlak.reduct(table).write(tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet").to_pydict()["d"] == [True, False, True]


def test_the_input_is_never_overwritten(saved, tmp_path):
    path = saved(TEXT)
    (tmp_path / "link.csv").symlink_to(path)
    for target in (path, tmp_path / "link.csv"):
        with pytest.raises(pawlak.PawlakError, match="is the input"):
            pawlak.reduct(pawlak.read(path)).write(target)
    assert path.read_text() == TEXT


def test_a_failed_write_changes_nothing(saved, tmp_path):
    path = saved("before")

    def write():
        with replacing(path) as draft:
            draft.write_text("half")
            raise OSError(28, "No space left on device")

    with pytest.raises(pawlak.PawlakError, match="No space left"):
        write()
    assert (path.read_text(), list(tmp_path.iterdir())) == ("before", [path])
