import datetime as dt
from zipfile import ZipFile

import pytest
from xlsxwriter import Workbook

import pawlak
from pawlak.formats.reading import read_source
from tests.formats.cells import columns_of, row_numbers

ROWS = [["item", "count", "sold"], ["pear", 3, "yes"], ["plum", 4, "no"], ["fig", 5, "no"]]


@pytest.fixture
def workbook(tmp_path):
    def save(sheets, corner=(0, 0), change=lambda sheet: None):
        with Workbook(
            path := tmp_path / "book.XLSX", {"default_date_format": "yyyy-mm-dd"}
        ) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows, corner[0]):
                    sheet.write_row(number, corner[1], row)
                change(sheet)
        return path

    return save


def test_columns_of_one_type_keep_it(workbook):
    day, moment = dt.datetime(2024, 1, 2), dt.datetime(2024, 1, 2, 9, 30)
    cells = {
        "whole": [1, None],
        "part": [1.0, 2.5],
        "when": [day, moment],
        "code": ["007", "8"],
        "mixed": [1.5, "NA"],
        "flag": [True, False],
    }
    source = read_source(workbook({"only": [list(cells), *zip(*cells.values(), strict=True)]}))
    assert repr(columns_of(source)) == repr(cells | {"mixed": ["1.5", "NA"]})
    assert (source.notes, source.decimal) == ((), ".")


def test_a_table_away_from_the_corner_with_a_title_and_a_gap(workbook):
    source = read_source(workbook({"only": [["Fruit"], [], *ROWS[:2], [], *ROWS[2:]]}, (1, 2)))
    assert columns_of(source) == columns_of(read_source(workbook({"only": ROWS})))
    assert row_numbers(source) == [5, 7, 8]


def test_a_totals_row(workbook):
    path = workbook({"only": [*ROWS, ["Total", 12]]})
    with pytest.raises(pawlak.PawlakError, match=r"Row 5 .* totals"):
        read_source(path)
    assert columns_of(read_source(path, skip_rows=5))["count"] == [3, 4, 5]


def test_the_choice_of_sheet(workbook, run):
    path = workbook({"Cover": [["Fruit"]], "May": ROWS, "June": ROWS[:3]})
    assert read_source(path).notes == (
        "Read the sheet 'May'. Choose 'Cover', 'June' with --sheet.",
    )
    assert read_source(path, sheet="june").n_rows == read_source(path, sheet=3).n_rows == 2
    assert "Cover, May, June" in run("core", path, "--sheet", "July").stderr
    assert '"rows": 3' in run("core", "-", "--json", input=path.read_bytes()).stdout


def test_a_merged_cell_belongs_to_all_its_rows(workbook):
    rows = [*ROWS[:2], *(row[:2] for row in ROWS[2:])]
    path = workbook({"only": rows}, change=lambda sheet: sheet.merge_range("C3:C4", "no"))
    assert columns_of(read_source(path))["sold"] == ["yes", "no", "no"]


def test_broken_empty_and_boundless_workbooks(workbook, saved):
    for make, message in [
        (lambda: saved(workbook({"only": ROWS}).read_bytes()[:900]), "Cannot read"),
        (lambda: workbook({"only": []}), "holds a table"),
        (lambda: workbook({"only": ROWS[:1]}), "no rows"),
        (
            lambda: workbook({"only": ROWS}, change=lambda s: s.write("XFD1000000", 1)),
            "far outside",
        ),
    ]:
        with pytest.raises(pawlak.PawlakError, match=message):
            read_source(make())


def test_an_opendocument_sheet(tmp_path):
    def cell(value):
        if isinstance(value, int):
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        text = f"<text:p>{value}</text:p>"
        return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'

    rows = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in ROWS)
    with ZipFile(path := tmp_path / "book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="only">{rows}</table:table>')
    assert columns_of(read_source(path)) == {
        name: cells for name, *cells in zip(*ROWS, strict=True)
    }
