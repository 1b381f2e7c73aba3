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
        "Read the sheet 'May', and not 'Cover', 'June'. Choose another as in --sheet June",
    )
    assert read_source(path, sheet="june").n_rows == read_source(path, sheet=3).n_rows == 2
    assert "Cover, May, June" in run("core", path, "--sheet", "July").stderr
    assert '"rows": 3' in run("core", "-", "--json", input=path.read_bytes()).stdout


def test_a_merged_cell_belongs_to_all_its_rows(workbook):
    rows = [*ROWS[:2], *(row[:2] for row in ROWS[2:])]
    path = workbook({"only": rows}, change=lambda sheet: sheet.merge_range("C3:C4", "no"))
    assert columns_of(read_source(path))["sold"] == ["yes", "no", "no"]


def test_a_cell_merged_over_rows_and_columns_fills_them_all(workbook):
    def merge(sheet):
        sheet.merge_range("A1:C1", "Fruit")
        sheet.merge_range("B4:C5", "none")

    path = workbook({"only": [[], *ROWS[:2], ["plum"], ["fig"]]}, change=merge)
    assert list(columns_of(read_source(path)).values())[1:] == [
        ["3", "none", "none"],
        ["yes", "none", "none"],
    ]


@pytest.mark.parametrize("cell", ["XFD6000", "Z1048576", "XFD1048576"])
def test_a_stray_cell_far_away_is_named_before_the_sheet_is_loaded(workbook, cell):
    path = workbook({"only": ROWS}, change=lambda sheet: sheet.write(cell, " "))
    with pytest.raises(pawlak.PawlakError, match=f"Cell {cell} .* far outside"):
        read_source(path)


@pytest.mark.parametrize("stored", ["", 0])
def test_a_formula_that_was_never_computed_is_named(workbook, stored):
    path = workbook({"only": ROWS}, change=lambda s: s.write_formula("B3", "=2+2", None, stored))
    with pytest.raises(pawlak.PawlakError, match=r"Cell B3 .* never computed"):
        read_source(path)
    assert read_source(path, skip_rows=3).n_rows == 2


def test_a_formula_has_its_stored_value_and_an_error_is_missing(workbook):
    def formulas(sheet):
        sheet.write_formula("B3", "=2+2", None, 4)
        sheet.write_formula("C4", "=NA()", None, "#N/A")

    table = pawlak.read(workbook({"only": ROWS}, change=formulas))
    assert (table.decision_values, table.source.cells("count", [1])) == (["yes", "no"], [4])


def test_broken_and_empty_workbooks(workbook, saved):
    for make, message in [
        (lambda: saved(workbook({"only": ROWS}).read_bytes()[:900]), "Cannot read"),
        (lambda: workbook({"only": []}), "holds a table"),
        (lambda: workbook({"only": ROWS[:1]}), "no rows"),
    ]:
        with pytest.raises(pawlak.PawlakError, match=message):
            pawlak.core(pawlak.read(make()))


def open_document(path, rows):
    def cell(value):
        if isinstance(value, int):
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        text = f'<table:table-cell office:value-type="string"><text:p>{value}</text:p>'
        return value if value.startswith("<") else f"{text}</table:table-cell>"

    xml = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    with ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="only">{xml}</table:table>')
    return path


def test_an_opendocument_sheet(tmp_path):
    path, clean = tmp_path / "book.ods", {name: rest for name, *rest in zip(*ROWS, strict=True)}
    assert columns_of(read_source(open_document(path, ROWS))) == clean
    merged = (
        '<table:table-cell office:value-type="string" table:number-rows-spanned="2">'
        "<text:p>no</text:p></table:table-cell>"
    )
    rows = [*ROWS[:2], ["plum", 4, merged], ["fig", 5, "<table:covered-table-cell/>"]]
    assert columns_of(read_source(open_document(path, rows))) == clean
    far = ['<table:table-cell table:number-columns-repeated="16000"/>', 1]
    with pytest.raises(pawlak.PawlakError, match=r"Cell WQK105 .* far outside"):
        read_source(open_document(path, [*ROWS, *[[]] * 100, far]))
