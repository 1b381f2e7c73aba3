import bz2
import csv
import gzip
import io
import lzma
import os
import sys
import threading
import zipfile

import pyarrow as pa
import pytest
from hypothesis import given, strategies as st

import pawlak
from pawlak.formats import delimited
from pawlak.formats.dialect import CsvDialect
from pawlak.formats.layout import DICTIONARY
from pawlak.formats.reading import read_source
from tests.formats.cells import columns_of, row_numbers
from tests.samples import PUBLIC_DATA, ROOT, needs_public_data

LOANS = (ROOT / "examples" / "loans.csv").read_text()
LINES = LOANS.splitlines()
NAMES, *ROWS = (line.split(",") for line in LINES)
CLEAN = {name: list(cells) for name, *cells in zip(NAMES, *ROWS, strict=True)}
SIZES = "item,weight,price,sold\n" + "".join(
    f"{'ab'[i % 2]}x,{i + 3},{i * 2}.5,{('yes', 'no')[i % 3 == 0]}\n" for i in range(8)
)
# More rows than are looked at to settle the layout.
LONG = "name,size,d\n" + "pear,1,p\nplum,2,q\n" * 1000


def joined(separator=",", cell="{}", end="\n"):
    return "".join(separator.join(map(cell.format, row)) + end for row in (NAMES, *ROWS))


def with_line(text, number, line):
    lines = text.splitlines()
    return "\n".join([*lines[: number - 1], line, *lines[number - 1 :]]) + "\n"


def zipped(data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("loans.csv", data)
    return buffer.getvalue()


AS_SAVED = {
    "semicolons": joined(";"),
    "tabs": joined("\t"),
    "pipes": joined("|"),
    "a blank": joined(" "),
    "aligned": joined(" ", "{:>10}"),
    "sep line": "sep=:\n" + joined(":"),
    "crlf": joined(end="\r\n"),
    "cr": joined(end="\r"),
    "doubled line ends": joined(end="\r\r\n"),
    "no last line end": LOANS.rstrip(),
    "ctrl-z": LOANS + "\x1a",
    "blank rows": "\n" + with_line(with_line(LOANS, 4, "  "), 9, ",,,,,,") + "\n,,\n",
    "title": "Loans\n\n" + LOANS,
    "padded title": "Loans,,,,,,\n,,,,,,\n" + LOANS,
    "title with a comma": "Loans, by region\n" + joined(";"),
    "title above tabs": "All the loans of the last year\n" + joined("\t"),
    "export details": "Exported:,2024-01-02,,,,,\nBy,me,,,,,\n\n" + LOANS,
    "commented header": "# " + joined(" "),
    "comments": "# one, two\n# three\n" + LOANS,
    "trailing separator": joined(end=",\n"),
    "trailing separator on rows": LINES[0] + "\n" + "".join(f"{x},\n" for x in LINES[1:]),
    "trailing separator on header": LOANS.replace("\n", ",\n", 1),
    "spaces round names": LOANS.replace(LINES[0], LINES[0].replace(",", " , ")),
    "quotes": joined(cell='"{}"'),
    "blanks before quotes": joined(", ", '"{}"'),
    "single quotes": joined(cell="'{}'"),
    "bom": LOANS.encode("utf-8-sig"),
    "utf-16": joined("\t").encode("utf-16"),
    "utf-16 with no bom": LOANS.encode("utf-16-le"),
    "gzip": gzip.compress(LOANS.encode()),
    "bz2": bz2.compress(LOANS.encode()),
    "xz": lzma.compress(LOANS.encode()),
    "zip": zipped(LOANS),
}


@pytest.mark.parametrize("kind", AS_SAVED)
def test_files_as_saved_give_the_clean_table(saved, kind):
    assert columns_of(read_source(saved(AS_SAVED[kind], "LOANS.CSV"))) == CLEAN


def test_a_clean_file_is_parsed_once_and_has_no_notes(saved, monkeypatch):
    calls, parse = [], delimited.csv.read_csv
    monkeypatch.setattr(delimited.csv, "read_csv", lambda *a: calls.append(a) or parse(*a))
    monkeypatch.delattr(delimited, "split_batches")
    source = read_source(saved("x,d\n" + "".join(f"{i}.5,{i % 2}\n" for i in range(3000))))
    assert (len(calls), source.notes, source.row_numbers) == (1, (), 2)
    assert [source.fetch(0).type, source.fetch(1).type] == [pa.string(), DICTIONARY]


def test_rows_keep_their_spreadsheet_numbers(saved):
    source = read_source(saved('Title\n\na,b,d\n"x\ny",u,p\n\nx,v,q\n,,\nz,w,q\n\n'))
    assert row_numbers(source) == [4, 6, 8]
    assert source.notes == ("Passed over row 1 above the table.", "Passed over blank rows 5, 7.")


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("gb18030", "收入很高,信用记录良好"),
        ("big5", "收入很高,信用記錄良好"),
        ("cp1251", "высокий доход,хорошая история"),
        ("cp1252", "très élevé,crédit à côté"),
        ("cp1250", "wysoki dochód,spłacił pożyczkę"),
    ],
)
@pytest.mark.parametrize("plain_rows", [2, 200_000])
def test_encodings_even_where_they_show_late(saved, encoding, words, plain_rows):
    path = saved(("a,b,d\n" + "x,y,p\n" * plain_rows + f"{words},q\n").encode(encoding))
    source = read_source(path)
    assert [source.cells(name, [plain_rows])[0] for name in "ab"] == words.split(",")
    assert "--encoding" in source.notes[0]
    assert read_source(path, encoding=encoding).notes == ()


@pytest.mark.parametrize(
    ("encoding", "word"), [("gb18030", "是"), ("big5", "高"), ("cp932", "はい")]
)
def test_an_encoding_is_found_from_a_few_repeated_words(saved, encoding, word):
    other = {"是": "否", "高": "低", "はい": "いいえ"}[word]
    source = read_source(saved(("a,d\n" + f"{word},p\n{other},q\n" * 99).encode(encoding)))
    assert source.cells("a", [0, 1]) == [word, other]


@pytest.mark.parametrize(
    ("line", "cells"),
    [
        ('"fig, dried",3,q', ["fig, dried", "3", "q"]),
        ('fig, "3,5",q', ["fig", "3,5", "q"]),
        ('fig, "3",q', ["fig", "3", "q"]),
        ('"a,b,\nc,d",3,q', ["a,b,\nc,d", "3", "q"]),
        ('fig,3",q', ["fig", '3"', "q"]),
        ("fig,3,q,,", ["fig", "3", "q"]),
        (f"{'x' * 3_000_000},3,q", ["x" * 3_000_000, "3", "q"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_surprises_below_the_first_rows(saved, line, cells):
    source = read_source(saved(with_line(LONG, 1500, line)))
    assert [source.cells(name, [1498])[0] for name in source.names] == cells
    assert source.n_rows == 2001


def test_saved_row_names(saved):
    for text in (",a,d\n0,x,p\n1,y,q\n", '"a" "d"\n"0" "x" "p"\n"1" "y" "q"\n'):
        assert columns_of(read_source(saved(text))) == {
            "Unnamed: 0": ["0", "1"],
            "a": ["x", "y"],
            "d": ["p", "q"],
        }
    assert read_source(saved("a,,d\nx,u,p\ny,v,q\n")).names == ("a", "column 2", "d")


@pytest.mark.parametrize(
    "text",
    [
        LOANS.split("\n", 1)[1],
        SIZES.split("\n", 1)[1],
        "5.1,3.5,rose\n4.9,3.0,rose\n6.2,2.9,lily\n",
        "1,0,1\n0,0,0\n",
        "1,5;2,5;p\n3,5;0,5;p\n2,5;1,5;q\n",
        "x,x,o,won\no,x,x,lost\nx,o,o,won\n",
        "a,k,m,t\nb,k,m,f\na,j,n,t\nb,j,n,f\n",
        "sunny,hot,no\nrainy,mild,no\nsunny,cool,yes\nwindy,warm,yes\n",
        "control,died\n" * 5 + "control,lived\ndrug,lived\n" * 20,
        "24,25\n16,22\n24,17\n",
        "2024-01-01,Oslo\n2024-01-02,Rome\n2024-01-03,Bern\n",
    ],
)
def test_a_first_row_of_data_is_data(saved, text):
    source = read_source(saved(text))
    assert (source.n_rows, source.names[1]) == (text.count("\n"), "column 2")
    assert "--header" in source.notes[-1]


@pytest.mark.parametrize(
    "text",
    [
        "a,b,d\nx,u,p\ny,u,q\n",
        "country,1999,2000\nx,745,2666\ny,37737,80488\nz,212258,213766\n",
        "0,1,2\n" + "0,1,0\n1,0,1\n" * 9,
        "0,1,2,3\n5.5,1.2,0.1,1\n6.5,1.3,0.2,0\n",
        "city,2019,2020,grew\n" + "x,5,7,yes\ny,8,6,no\n" * 3,
        "milk,bread,jam\nmilk,,jam\n,bread,\nmilk,bread,\n",
        "#,size,d\n1,5,p\n2,6,q\n",
    ],
)
def test_names_that_resemble_data_are_names(saved, text):
    assert ",".join(read_source(saved(text)).names) == text.split("\n")[0]


@pytest.mark.parametrize(
    "text",
    [
        "a,b,d\na,b,a\nb,a,d\nb,b,a\n",
        "0,1,2\n" + "0,1,1\n1,2,0\n2,0,2\n" * 9,
        "sunny,hot,no\nrainy,mild,yes\nwindy,cool,no\ndull,warm,yes\n",
    ],
)
def test_a_first_row_that_could_be_either_is_asked_about(saved, text):
    with pytest.raises(pawlak.PawlakError, match=r"Row 1 .* --no-header .* --header"):
        read_source(path := saved(text))
    counts = [read_source(path, header=header).n_rows for header in (False, True)]
    assert counts == [text.count("\n"), text.count("\n") - 1]


@pytest.mark.parametrize(
    ("text", "is_noted"),
    [
        ("9E,Endeavor\nAA,American\nAS,Alaska\n", True),
        ("country,1999,2000\nx,745,2666\ny,37737,80488\nz,212258,213766\n", True),
        ("code,seats\nAA,120\nAS,180\n", False),
        ("name,band\nMick,Stones\nJohn,Beatles\nPaul,Beatles\n", False),
    ],
)
def test_a_header_with_no_cell_unlike_its_column_is_noted(saved, text, is_noted):
    source = read_source(path := saved(text))
    assert source.n_rows == text.count("\n") - 1
    assert any("--no-header" in note for note in source.notes) == is_noted
    assert read_source(path, header=True).notes == ()


def test_a_line_of_counts_above_a_table_with_no_header_is_the_one_blamed(saved):
    path = saved("rows=3,conditions=4,decisions=1\n" + "0.1,0.5,0,1,1\n0.2,0.4,1,1,2\n" * 2)
    with pytest.raises(pawlak.PawlakError, match=r"^Row 1 .* --skip-rows 1 "):
        read_source(path)
    assert read_source(path, skip_rows=1).n_rows == 4


def test_a_repeated_name_gets_a_suffix_that_is_free(saved):
    source = read_source(saved("s,s,s.1,s,d\n1,2,3,4,p\n5,6,7,8,q\n"))
    assert source.names == ("s", "s.2", "s.1", "s.3", "d")
    assert source.notes == ("Gave a suffix to names that repeat: 's.2', 's.3'.",)


def test_prose_in_a_quoted_cell_does_not_make_blanks_the_separator(saved):
    prose = "\n".join(["one more line of prose"] * 80)
    source = read_source(saved(f'n,text\n1,"{prose}"\n2,short\n'))
    assert columns_of(source) == {"n": ["1", "2"], "text": [prose, "short"]}


def test_too_many_columns_for_the_budget_are_refused_before_parsing(saved, monkeypatch):
    monkeypatch.delattr(delimited, "parse")
    names = ",".join(f"a{j}" for j in range(500_000))
    with pytest.raises(pawlak.PawlakError, match=r"500,000 columns and needs .* --memory"):
        read_source(saved(names + ("\n" + ",".join("01" * 250_000)) * 3), memory="2GB")


def test_the_header_can_be_stated(saved):
    assert read_source(saved(LOANS), header=False).n_rows == 17
    assert read_source(saved("7,3\n1,2\n"), header=True).names == ("7", "3")


@pytest.mark.parametrize(
    ("text", "number", "line", "cause"),
    [
        (SIZES, 10, "Total,52,60,", "a totals row"),
        (SIZES, 10, "合计,52,60,", "a totals row"),
        (SIZES, 10, "Average,6.5,7.5,", "a totals row"),
        (SIZES, 10, "Median,6.5,7.5,", "a totals row"),
        (SIZES, 10, "Max,10,14.5,", "a totals row"),
        (SIZES, 10, "MIN:,3,0.5,", "a totals row"),
        (SIZES, 10, ",52,60,", "a totals row"),
        (SIZES, 10, "TOTAL:,52,60,all", "a totals row"),
        ("x,y\n" + "2,1\n3,0\n" * 30, 62, "150,30", "a totals row"),
        (SIZES, 5, "Subtotal,12,7.5,", "a totals row"),
        (SIZES, 2, ",kg,$,", "a row of units"),
        (LOANS, 2, "dochód,historia,praca,dom,kraina,kanał,zgoda", "a second header"),
        (SIZES, 2, "---,---,---,---", "a row of units"),
        (LOANS, 9, LINES[0], "the header again"),
        (LONG, 1500, "name,size,d", "the header again"),
        (LOANS, 18, "Source: the bank,,,,,,", "a footer"),
        (LOANS, 18, "Source: the bank", "has 1 cell,"),
        (LONG, 1500, "fig,3", "has 2 cells"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_doubtful_rows_are_named_and_can_be_settled(saved, text, number, line, cause):
    clean = columns_of(read_source(saved(text)))
    path = saved(with_line(text, number, line))
    with pytest.raises(pawlak.PawlakError, match=f"Row {number} .*{cause}.*--skip-rows {number}"):
        read_source(path)
    assert columns_of(read_source(path, skip_rows=number)) == clean
    assert read_source(path, keep_rows=[number]).n_rows == text.count("\n")


def test_a_row_of_group_names_above_the_header(saved):
    path = saved("Goods,,Money,\n" + SIZES)
    with pytest.raises(pawlak.PawlakError, match="--skip-rows 1 to take the names"):
        read_source(path)
    assert read_source(path, skip_rows="1").names == ("item", "weight", "price", "sold")


def test_two_stray_quotes_do_not_join_rows_silently(saved):
    path = saved(with_line(with_line(LONG, 900, 'fig,"3,q'), 903, 'yew,4",p'))
    with pytest.raises(pawlak.PawlakError, match=r"Row 900 .* swallow .* --keep-rows 900"):
        read_source(path)
    assert read_source(path, keep_rows=900).n_rows == 1999


def test_max_may_be_a_name(saved):
    assert read_source(saved("name,age,d\nAnn,30,1\nBo,50,0\nCy,20,0\nMax,40,1\n")).n_rows == 4


def test_total_may_be_a_value(saved):
    assert read_source(saved("loss,cost\ntotal,9\npart,2\nnone,0\ntotal,8\n")).n_rows == 4


@pytest.mark.parametrize("number", [3, 1500])
@pytest.mark.parametrize(
    ("line", "cause"),
    [("fig,3,q,r", "has 4 cells"), ('fig,3,"q', "opens a quote"), ('"fig,3,q', "opens a quote")],
)
def test_broken_rows_are_named(saved, number, line, cause):
    for tail in ("", '"kiwi",4,p\n'):
        with pytest.raises(pawlak.PawlakError, match=f"Row {number} .* {cause}"):
            read_source(saved(with_line(LONG, number, line) + tail))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"encoding": "rot13"}, "no encoding"),
        ({"encoding": "utf-32"}, "as utf-32 text"),
        ({"separator": "::"}, "one character"),
        ({"decimal": ";"}, "Choose one of"),
        ({"header": 0}, "True or False"),
        ({"skip_rows": "0"}, "from 1"),
        ({"skip_rows": "1-9999999999"}, "at most"),
        ({"skip_rows": 99}, "ends at row 17"),
        ({"sheet": "one"}, "does not apply"),
    ],
)
def test_bad_options(saved, options, message):
    with pytest.raises(pawlak.PawlakError, match=message):
        pawlak.read(saved(LOANS), **options)


def test_standard_input_and_options_on_the_command_line(run):
    text = with_line(joined(":"), 3, "torn").encode("utf-16")
    words = ["--separator", ":", "--skip-rows", "3", "--header", "--encoding", "utf-16"]
    assert '"rows": 16' in run("reduce", "-", *words, "--json", input=text).stdout


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=[LOANS], daemon=True).start()
    assert columns_of(read_source(pipe)) == CLEAN


@pytest.mark.parametrize("content", ['{"a":1,"d":2}\n' * 2, "<html>\n<p>", bytes(range(256))])
def test_what_is_not_a_table_is_refused(saved, content):
    with pytest.raises(pawlak.PawlakError, match="table"):
        read_source(saved(content))


def test_wide_files_are_read_up_to_the_limit(saved):
    names = ",".join(f"a{j}" for j in range(50_000))
    assert len(read_source(saved(names + ("\n" + ",".join("01" * 25_000)) * 3)).names) == 50_000
    with pytest.raises(pawlak.PawlakError, match="over 500,000 columns"):
        read_source(saved("a," * 600_000))
    with pytest.raises(pawlak.PawlakError, match="over 64,000,000 characters"):
        read_source(saved(gzip.compress(b"a" * 65_000_000, 1)))


CELLS = st.text("ab1 ,;\"'\n\ré", max_size=5).map("x{}x".format)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6), st.sampled_from(",;\t|"))
def test_both_parsers_read_what_a_csv_writer_wrote(tmp_path_factory, rows, separator):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("a", "b"), *rows])
    path = tmp_path_factory.getbasetemp() / "written.csv"
    path.write_bytes(text.getvalue().encode())
    source = read_source(path, separator=separator, header=True, keep_rows=range(2, len(rows) + 2))
    assert list(zip(*columns_of(source).values(), strict=True)) == rows
    split = CsvDialect(separator).split(io.StringIO(text.getvalue(), newline=""))
    assert list(map(tuple, split))[1:] == rows


@needs_public_data
@pytest.mark.parametrize("path", sorted(PUBLIC_DATA.glob("tables/*.gz")), ids=lambda p: p.name)
def test_public_tables_with_and_without_their_header(saved, path):
    with gzip.open(path, "rt") as lines:
        header, *rows = (line for line, _ in zip(lines, range(1500), strict=False))
    source = read_source(saved("".join([header, *rows])))
    assert (list(source.names), source.notes) == (next(csv.reader([header])), ())
    assert read_source(saved("".join(rows))).n_rows == len(rows)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("plain_rows", [2, 100_000])
def test_utf8_with_few_accents_needs_no_detection(saved, monkeypatch, pack, plain_rows):
    monkeypatch.setitem(sys.modules, "chardet", None)
    data = ("word,d\n" + "x,p\n" * plain_rows + "é\ufffd,q\n").encode()
    source = read_source(saved(pack(data)))
    assert (source.cells("word", [plain_rows]), source.notes) == (["é\ufffd"], ())


def test_an_accent_in_the_very_last_byte(saved):
    source = read_source(saved("d,word\np,tea\nq,café".encode("cp1252")), header=True)
    assert source.cells("word", [1]) == ["café"]


def test_a_file_that_changes_its_encoding_names_the_option(saved):
    data = ("word,d\n" + "thé,p\n" * 400_000).encode() + "café,q\n".encode("cp1252")
    with pytest.raises(pawlak.PawlakError, match=r"as utf-8 text.*--encoding"):
        read_source(saved(data))
