from zipfile import ZipFile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, strategies as st

import pawlak
from pawlak.formats.output import replacing
from pawlak.formats.reading import read_source
from pawlak.formats.writing import WRITERS, write_columns, write_table
from tests.formats.cells import columns_of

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


def test_nothing_is_written_into_a_folder_that_is_the_input(tmp_path, monkeypatch, run):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "data" / "part").mkdir(parents=True)
    pq.write_table(pa.table({"a": [1, 2], "d": [1, 2]}), tmp_path / "outside.parquet")
    (folder / "0.parquet").symlink_to(tmp_path / "outside.parquet")
    found = pawlak.reduct(pawlak.read("data"))
    monkeypatch.chdir(folder)
    for target in ("0.parquet", "new.parquet", "../new.csv", "../../outside.parquet"):
        assert "the input" in run("reduce", "..", "-o", target).stderr
        with pytest.raises(pawlak.PawlakError, match="the input"):
            found.write(target)
    assert [path.name for path in folder.parent.rglob("*")] == ["part", "0.parquet"]


def test_a_draft_is_no_more_readable_than_the_file_it_replaces(saved):
    (path := saved("before")).chmod(0o640)
    with replacing(path) as draft:
        assert (draft.parent, draft.stat().st_mode & 0o077) == (path.parent, 0)
    assert path.stat().st_mode & 0o777 == 0o640


FORMULAS = ["=1+1", "@SUM(1)", "-2+3", "+cmd|x", " =A1", "\t=A1", "-x"]
HARMLESS = ["-", "+", "--", "-5", "+1.5e3", "-1.234,5", "-7%", "-inf", "a=b", "<=50K", ""]


@pytest.mark.parametrize("name", ["out.csv", "out.tsv.gz"])
def test_text_in_csv_stays_text_unless_asked(tmp_path, name, caplog):
    cells = {"=a": [*FORMULAS, *HARMLESS], "d": ["-1"] * (len(FORMULAS) + len(HARMLESS))}
    with caplog.at_level("INFO"):
        write_table(cells, path := tmp_path / name)
    escaped = [f"'{text}" for text in FORMULAS]
    assert columns_of(read_source(path)) == {"'=a": escaped + HARMLESS, "d": cells["d"]}
    assert "(cells: 8). Use --verbatim" in caplog.text
    write_table(cells, path, verbatim=True)
    assert columns_of(read_source(path)) == cells


@pytest.mark.parametrize("command", ["reduce", "rules", "rank", "matrix", "predict"])
def test_every_command_that_writes_csv_escapes_formulas(saved, run, tmp_path, command):
    path, out = saved("=a,d\nx,@p\ny,q\nx,@p\n"), tmp_path / "out.csv"
    run("rules", path, "-o", model := tmp_path / "model.json")
    before = {"predict": [model], "matrix": ["--simplified"]}.get(command, [])
    words = [command, *before, path, "-o", out]
    assert "--verbatim" in run(*words).stderr
    escaped = out.read_text()
    run(*words, "--verbatim")
    assert escaped != escaped.replace("'", "") == out.read_text()
    assert run("predict", model, path).stdout.startswith("'=a,d,predicted\nx,'@p,'@p\n")


def test_a_failed_write_changes_nothing(saved, tmp_path):
    path = saved("before")

    def write():
        with replacing(path) as draft:
            draft.write_text("half")
            raise OSError(28, "No space left on device")

    with pytest.raises(pawlak.PawlakError, match="No space left"):
        write()
    assert (path.read_text(), list(tmp_path.iterdir())) == ("before", [path])


TYPED = "n,x,code,twins,long,d\n1,0.5,007,1,0.12345678901234567891,0\n?,2,8,1.0,1,1\n"


@pytest.mark.parametrize("name", ["out.parquet", "out.xlsx"])
def test_text_becomes_numbers_where_nothing_is_lost(saved, tmp_path, name):
    source = read_source(saved(TYPED))
    write_columns(source, source.names, tmp_path / name)
    assert columns_of(read_source(tmp_path / name)) == {
        "n": [1, None],
        "x": [0.5, 2.0],
        "code": ["007", "8"],
        "twins": ["1", "1.0"],
        "long": ["0.12345678901234567891", "1"],
        "d": [0, 1],
    }


@pytest.mark.parametrize(
    ("row", "stored"), [("1,5;1.250", [1.5, 1250]), ("5%;1.250", ["5%", "1.250"])]
)
def test_a_mark_is_read_only_if_the_file_settles_it(saved, tmp_path, row, stored):
    source = read_source(saved(f"a;b\n{row}\n"))
    write_columns(source, source.names, tmp_path / "out.parquet")
    assert [column[0].as_py() for column in pq.read_table(tmp_path / "out.parquet")] == stored


def test_arff_has_its_decision_last_and_nominal(saved, tmp_path):
    source = read_source(saved("d,wind speed,sky\n0,1.5,very dull\n1,?,\n"))
    write_columns(source, source.names, tmp_path / "out.arff", ["d"])
    assert (tmp_path / "out.arff").read_text() == (
        "@relation out\n\n@attribute 'wind speed' numeric\n@attribute sky {'very dull'}\n"
        "@attribute d {0,1}\n\n@data\n1.5,'very dull',0\n?,?,1\n"
    )


def test_infinity_is_spelled_as_weka_reads_it(tmp_path):
    write_table({"x": [np.inf, -np.inf, 0.5], "d": [*"pqp"]}, path := tmp_path / "out.arff")
    assert path.read_text().endswith("Infinity,p\n-Infinity,q\n0.5,p\n")
    assert pawlak.read(path, roles={"x": "category"}).value("x", 1) == -np.inf


def test_integer_codes_are_still_categories_after_arff(tmp_path):
    write_table({"code": [0, 1, 2, 3, 4, 5], "d": list("pqpqpq")}, path := tmp_path / "out.arff")
    assert "@attribute code integer" in path.read_text()
    assert read_source(path).declared == {"d": "nominal"}


TEXTS = st.text("a ,'\"\\%{}?\n\té@", min_size=1, max_size=5).filter(lambda t: t.strip(" \n\t?"))


@given(
    st.dictionaries(TEXTS, st.tuples(TEXTS, st.none() | TEXTS).map(list), min_size=1, max_size=3)
)
def test_any_text_survives_arff(tmp_path_factory, cells):
    write_table(cells, path := tmp_path_factory.getbasetemp() / "any.arff")
    assert columns_of(read_source(path)) == cells


def test_text_in_a_workbook_stays_text(tmp_path):
    cells = {"=A1": ["=1+1", "{=A1}", "<r><t>x</t></r>", "mailto:a"], "d": [10**17 + 1, 2, 3, 4]}
    write_table(cells, path := tmp_path / "out.xlsx")
    assert columns_of(read_source(path)) == cells | {"d": [str(n) for n in cells["d"]]}
    with ZipFile(path) as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")


@pytest.mark.parametrize(
    ("cells", "limit"),
    [
        ({"a": np.zeros(1 << 20)}, "1,048,575 rows"),
        ({n: [0] for n in range(16_385)}, "16,384 columns"),
        ({"a": ["x" * 40_000]}, "32,767 characters"),
    ],
)
def test_what_a_sheet_cannot_hold_is_refused(tmp_path, cells, limit):
    with pytest.raises(pawlak.PawlakError, match=limit):
        write_table(cells, tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("ending", WRITERS)
def test_a_stream_of_batches(tmp_path, ending):
    table = pa.table({"sky": ["dull", "clear", "a, b"], "sail": ["no", "yes", "not yet"]})
    write_table(table.to_reader(2), path := tmp_path / f"out{ending}")
    assert columns_of(read_source(path)) == table.to_pydict()
