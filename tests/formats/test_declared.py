"""ARFF, KEEL, RSES, Rseslib, Orange and ISF."""

import datetime as dt
import gzip

import pytest

import pawlak
from pawlak.formats.reading import read_source
from tests.formats.cells import columns_of, row_numbers
from tests.formats.declared_samples import SAMPLES
from tests.samples import PUBLIC_DATA, needs_public_data

CELLS = {"id": ["7", "8"], "size": ["1.5", None], "sail": ["yes", "no"], "sky": ["clear", "dull"]}
KINDS = {"id": "ignored", "size": "numeric", "sail": "nominal", "sky": "nominal"}


@pytest.mark.parametrize(
    "pack",
    [str.encode, lambda t: gzip.compress(t.replace("\n", "\r\n").encode("utf-16"))],
    ids=["plain", "packed"],
)
@pytest.mark.parametrize("kind", ["keel", "rseslib", "orange", "isf"])
def test_roles_are_honoured_whatever_the_file_is_called(saved, kind, pack):
    source = read_source(saved(pack(SAMPLES[kind]), "table.txt"))
    assert columns_of(source) == CELLS
    assert (source.decision, source.declared, source.decimal) == (("sail",), KINDS, ".")


def test_arff_quotes_escapes_and_comments(saved):
    source = read_source(saved(SAMPLES["arff"]))
    assert columns_of(source) == {
        "wind speed": ["3", None, "5"],
        "remark": ["it's calm, 5%", "?", "a\nb"],
        "sail": ["not yet", "yes", "yes"],
    }
    assert source.declared == {"wind speed": "numeric", "remark": "nominal", "sail": "nominal"}
    assert row_numbers(source) == [7, 9, 10]


def test_an_omitted_sparse_cell_is_zero_or_the_first_value(saved):
    assert columns_of(read_source(saved(SAMPLES["sparse"]))) == {
        "n": ["4", "0", "0", "1"],
        "sky": ["very dull", "very dull", "a, b", "very dull"],
        "d": ["q", "p", None, "p"],
    }


def arff(declared, *rows):
    return "\n".join(
        ["@relation r", f"@attribute a {declared}", "@attribute d {p,q}", "@data", *rows]
    )


@pytest.mark.parametrize(
    ("declared", "rows", "values"),
    [
        ("{none,1,2}", ["none,p", "1,q", "?,q"], ["none", "1", None]),
        ("{1.1,1.10}", ["1.1,p", "1.10,q"], ["1.1", "1.10"]),
        ("{Yes,YES}", ["Yes,p", "YES,q"], ["Yes", "YES"]),
        ("{0,1}", ["0,p", "1,q"], [0, 1]),
        ("{'?',x}", ["'?',p", "?,q"], ["?", None]),
        ("{x,z}", ["x,p%note", "z,q,", "x,,p", "z q"], ["x", "z", "x", "z"]),
        ("{x z}", ["{1 p}", "{0 z,1 q}"], ["x", "z"]),
        ("{x,z}", ["x,p {2}", "z,q,{1}", "{0 z,1 q}, {2.0}"], ["x", "z", "z"]),
        ('date "yy.MM.dd"', ["24.01.02,p", "24.01.02,q"], [dt.date(2024, 1, 2)] * 2),
        ("date", ["2024-01-02T03:04:05,p"], [dt.datetime(2024, 1, 2, 3, 4, 5)]),
        ("date 'd MMM yyyy'", ["'2 Jan 2024',p", "?,q"], [dt.date(2024, 1, 2), None]),
    ],
)
def test_arff_is_read_as_it_is_declared(saved, declared, rows, values):
    table = pawlak.read(saved(arff(declared, *rows)))
    assert [table.value("a", row) for row in range(table.n_rows)] == values
    assert set(table.decision_values) <= {"p", "q"}
    model = pawlak.rules(table)
    assert pawlak.regions(table).is_consistent == (
        model.predict(table).tolist() == columns_of(table.source)["d"]
    )


@pytest.mark.parametrize(
    ("declared", "row", "message"),
    [
        ("{x}", "x,p {0.5.}", "Line 5 .* weight is a number"),
        ("{x}", "x,p {-1}", "row 5 has the weight -1"),
        ("date yy.MM.dd", "24.02.30,p", "Line 5 .* date as yy.MM.dd"),
    ],
)
def test_arff_that_cannot_be_read_as_declared(saved, declared, row, message):
    with pytest.raises(pawlak.PawlakError, match=message):
        pawlak.read(saved(arff(declared, row))).describe()


def test_lers_rows_may_run_over_lines(saved):
    source = read_source(saved(SAMPLES["lers"]))
    assert (columns_of(source), row_numbers(source)) == (CELLS | {"size": ["1.5", "*"]}, [5, 6])
    assert (source.decision, source.declared) == (("sail",), {"id": "ignored"})


@pytest.mark.parametrize(
    "header",
    [
        "mC#id,C#size,cD#sail,D#sky",
        "id,size,sail,sky\nc,continuous,d,clear dull\nmeta,,class,",
    ],
)
@pytest.mark.parametrize("mark", ["~", "NA", ".", "?", ""])
@pytest.mark.parametrize("separator", ",\t")
def test_oranges_headers_and_missing_marks(saved, header, mark, separator):
    text = f"{header}\n7,1.5,yes,clear\n8,{mark},no,dull\n".replace(",", separator)
    source = read_source(saved(text))
    assert (columns_of(source), source.decision, source.declared) == (CELLS, ("sail",), KINDS)


def test_a_name_with_a_hash_is_no_orange_header(saved):
    assert read_source(saved("C#,S#1,S#2,d\nx,u,u,p\ny,v,u,q\n")).names[:2] == ("C#", "S#1")


def test_rses(saved):
    source = read_source(saved(SAMPLES["rses"]))
    assert columns_of(source) == {"wind speed": ["3.5", None], "sail": ["not yet", None]}
    assert source.notes == ()
    assert "announces 2 objects, but 3" in read_source(saved(SAMPLES["rses"] + "1,no")).notes[0]


def test_an_rseslib_header_beside_the_data(saved):
    header, rows = SAMPLES["rseslib"].split("\\endheader")
    path = saved(header.replace("\\beginheader", ""), "boats.hdr")
    assert columns_of(read_source(saved(rows, "boats.dat"))) == CELLS
    with pytest.raises(pawlak.PawlakError, match="only a header"):
        read_source(path)


def test_an_orange_row_may_end_early(saved):
    source = read_source(saved(SAMPLES["orange"].replace("\tdull", "")))
    assert columns_of(source)["sky"] == ["clear", None]


def test_letters_in_a_tab_separated_file_are_not_an_orange_header(saved):
    assert read_source(saved("one\ttwo\nd\tc\nc\tm\n", "table.tsv")).n_rows == 2


@pytest.mark.parametrize(
    ("kind", "old", "new", "message"),
    [
        ("arff", "string", "relational", "Line 4 "),
        ("arff", "@data", "", "Line 7 "),
        ("arff", "?, ", "", "Row 9 .* 2 values, but 3 .* --skip-rows 9"),
        ("sparse", "{0 4", "{3 4", "Line 6 "),
        ("sparse", "{0 4", "{2 4", "Line 6 "),
        ("sparse", "{0 4", "{4", "Line 6 "),
        ("keel", "@outputs sail", "@outputs sale", "'sale'"),
        ("rses", "symbolic", "symbol", "Line 5 "),
        ("rseslib", "skip", "skipped", "Line 4 "),
        ("isf", "decision: sail", "decision: sale", "'sale'"),
        ("isf", "**EXAMPLES", "", r"no \*\*EXAMPLES line"),
        ("lers", "no dull", "no", "Line 5 "),
        ("lers", "sail sky ]", "sail ]", "3 names and 4 roles"),
        ("lers", "]", "", "no closing"),
        ("orange", "\tdull", "\tdull\tcold", "Row 5 "),
    ],
)
def test_faults_are_named(saved, kind, old, new, message):
    with pytest.raises(pawlak.PawlakError, match=message):
        read_source(saved(SAMPLES[kind].replace(old, new)))


@needs_public_data
@pytest.mark.parametrize(
    ("name", "n_rows", "n_columns", "decision"),
    [
        ("arff/audiology.arff", 226, 70, "class"),
        ("arff/breast-cancer.arff", 286, 10, "Class"),
        ("arff/contact-lenses.arff", 24, 5, "contact-lenses"),
        ("arff/labor.arff", 57, 17, "class"),
        ("arff/postoperative.patient.data.arff", 90, 9, "decision"),
        ("arff/sparseDataSet-test.arff", 61, 505, "tree"),
        ("arff/weather.nominal.arff", 14, 5, "play"),
        ("arff/zoo.arff", 101, 18, "type"),
        ("isf/FTst.isf", 90, 26, "author"),
        ("isf/geoUmbriaSUIT-example.isf", 20, 7, "Classified"),
        ("keel/car.dat", 1728, 7, "Acceptability"),
        ("keel/cleveland.dat", 303, 14, "num"),
        ("keel/dermatology.dat", 358, 35, "Class"),
        ("keel/iris.dat", 150, 5, "class"),
        ("keel/post-operative.dat", 87, 9, "Decision"),
        ("keel/zoo.dat", 101, 17, "Type"),
        ("lers/iris-35-qm.txt", 150, 5, "class"),
        ("lers/m-global.txt", 33, 9, "NH850-300"),
        ("lers/test.txt", 6, 4, "Quality"),
        ("orange/adult_sample_missing.tab", 20, 15, "y"),
        ("orange/heart_disease.tab", 303, 14, "diameter narrowing"),
        ("orange/lenses.tab", 24, 5, "lenses"),
        ("orange/titanic.tab", 2201, 4, "survived"),
        ("orange/zoo.tab", 101, 18, "type"),
        ("rses/Fts.tab", 90, 17, "author"),
        ("rses/breast-cancer.tab", 286, 10, "irradiat"),
        ("rses/heart_disease.tab", 270, 14, "disease"),
        ("rses/therapy.tab", 4, 5, "disease"),
        ("rseslib/heart.dat", 270, 14, "diagnosis"),
        ("rseslib/iris.dat", 150, 5, "iris_plant_type"),
        ("rseslib/lymphography.dat", 148, 19, "class"),
        ("uci/breast-cancer-quoted.csv", 286, 10, "column 10"),
        ("uci/breast-cancer-wisconsin.data", 699, 11, "column 11"),
        ("uci/lung-cancer.data", 32, 57, "column 57"),
        ("uci/post-operative.data", 90, 9, "column 9"),
    ],
)
def test_files_from_the_field(name, n_rows, n_columns, decision):
    table = pawlak.read(PUBLIC_DATA / "formats" / name, as_is=True)
    assert (table.n_rows, len(table.source.names), *table.decision) == (n_rows, n_columns, decision)
    cells = {cell for column in columns_of(table.source).values() for cell in column if cell}
    assert not any(set(cell) & set("'\",\t\r{}") for cell in cells)
