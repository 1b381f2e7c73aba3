"""Excel and OpenDocument workbooks."""

import datetime as dt
import io
import math
import re
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from pawlak.errors import PawlakError
from pawlak.formats.body import find_body
from pawlak.formats.content import Content
from pawlak.formats.heading import HEAD_ROWS, find_heading
from pawlak.formats.options import Hints
from pawlak.table.cells import python_values
from pawlak.table.source import Source, abridge

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

SHEET_ROWS, SHEET_COLUMNS, CELL_LENGTH = 1_048_576, 16_384, 32_767
# Excel keeps 15 digits of a number.
LARGEST_EXACT = 10**15
TIME_FORMATS = {dt.date: "yyyy-mm-dd", dt.datetime: "yyyy-mm-dd hh:mm:ss", dt.time: "hh:mm:ss"}


def is_workbook(content: Content) -> bool:
    """Whether this is an old binary workbook, or an archive with a workbook's parts."""
    members = {"[Content_Types].xml", "content.xml"}
    return content.magic().startswith(b"\xd0\xcf\x11\xe0") or bool(members & {*content.members()})


def read_workbook(content: Content, hints: Hints) -> Source:
    """One sheet's columns. A column of one type keeps it, and any other becomes text."""
    from python_calamine import CalamineError, CalamineWorkbook

    hints.refuse("a workbook", "encoding", "separator")
    try:
        with (
            content.packed() as file,
            CalamineWorkbook.from_filelike(io.BytesIO(file.read())) as book,
        ):
            sheet, notes = _choose_sheet(book, hints.sheet, content)
            rows: list[Any] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    except CalamineError as error:
        raise PawlakError(
            f"Cannot read {content.title} as a workbook: {error}. Save it again, with no password "
            "and no cells far outside the table."
        ) from error
    if _spread_merged_cells(sheet, rows):
        notes.append("Gave the value of each merged cell to all the rows that it spans.")

    mark = hints.decimal or "."
    head = [[_text(cell, mark) for cell in row] for row in rows[:HEAD_ROWS]]
    heading = find_heading(head, hints, content.title)
    cells = list(zip(*rows[heading.rows_above :], strict=True)) or [()] * len(heading.names)
    texts = [pa.chunked_array([[_text(c, mark) for c in column]], pa.string()) for column in cells]
    body = find_body(texts, heading, hints, content.title)

    columns, has_numbers = [], False
    for place in body.places:
        values = cells[place] if body.rows is None else [cells[place][row] for row in body.rows]
        if (column := _typed(values)) is None:
            column = texts[place] if body.rows is None else texts[place].take(body.rows)
            has_numbers |= any(type(value) is float and value % 1 for value in values)
        columns.append(column)
    return Source(
        tuple(body.places.values()),
        body.n_rows,
        columns.__getitem__,
        content.path,
        body.row_numbers,
        raw_text=True,
        decimal=mark if has_numbers else hints.decimal,
        notes=(*notes, *body.notes),
    )


def _choose_sheet(
    book: "CalamineWorkbook", wanted: str | int | None, content: Content
) -> tuple["CalamineSheet", list[str]]:
    from python_calamine import MergedCellsNotSupported, SheetTypeEnum, SheetVisibleEnum

    def load(name: str) -> "CalamineSheet":
        try:
            return book.get_sheet_by_name(name, load_merged_cells=True)
        except MergedCellsNotSupported:
            return book.get_sheet_by_name(name, load_merged_cells=False)

    names = book.sheet_names
    if wanted is not None:
        known = {str(number): name for number, name in enumerate(names, 1)}
        known |= {name.casefold(): name for name in names}
        if str(wanted).casefold() not in known:
            raise PawlakError(
                f"{content.title} has no sheet {wanted!r}. Use its number from 1, or one of: "
                f"{abridge(names)}."
            )
        return load(known[str(wanted).casefold()]), []
    shown = [
        about.name
        for about in book.sheets_metadata
        if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet
    ]
    for sheet in map(load, shown):
        # A cover sheet has a line or a column of text.
        if min(sheet.height, sheet.width) > (len(shown) > 1):
            others = abridge([repr(name) for name in shown if name != sheet.name])
            note = f"Read the sheet {sheet.name!r}. Choose {others} with --sheet."
            return sheet, [note] if others else []
    raise PawlakError(f"No visible sheet of {content.title} holds a table. Name one with --sheet.")


def _spread_merged_cells(sheet: "CalamineSheet", rows: list[list[Any]]) -> bool:
    """A cell merged downwards is stored in its first row only."""
    from python_calamine import MergedCellsNotSupported

    try:
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        return False
    spread = False
    for (top, left), (bottom, right) in merged:
        for row in (
            rows[top + 1 : bottom + 1] if left == right < len(rows[0] if rows else ()) else ()
        ):
            if any(cell != "" for cell in row):
                row[left], spread = rows[top][left], True
    return spread


def _text(cell: Any, decimal: str) -> str:
    if type(cell) is float:
        return repr(cell).removesuffix(".0").replace(".", decimal)
    return str(cell).upper() if type(cell) is bool else str(getattr(cell, "value", cell))


def _typed(cells: Sequence[Any]) -> pa.ChunkedArray | None:
    values = [None if cell == "" else cell for cell in cells]
    kinds = set(map(type, values)) - {type(None)}
    if kinds and kinds <= {int, float}:
        if all(v is None or (abs(v) < LARGEST_EXACT and v % 1 == 0) for v in values):
            return pa.chunked_array([[None if v is None else int(v) for v in values]])
        return pa.chunked_array([[None if v is None else float(v) for v in values]])
    if kinds == {dt.date, dt.datetime}:
        # Midnight comes back as a bare date.
        values = [dt.datetime.combine(v, dt.time()) if type(v) is dt.date else v for v in values]
    elif len(kinds) != 1 or not kinds <= {bool, dt.timedelta, *TIME_FORMATS}:
        return None
    return pa.chunked_array([values])


def too_much(limit: int, what: str) -> PawlakError:
    """The error for a table that a sheet cannot hold."""
    return PawlakError(f"A sheet holds at most {limit:,} {what}. Write CSV or Parquet instead.")


def write_workbook(batches: pa.RecordBatchReader, path: Path) -> None:
    """Write one sheet. Text is stored as text, however much it looks like a formula."""
    from xlsxwriter import Workbook

    def write(row: int, place: int, cell: Any) -> None:
        if isinstance(cell, bool):
            sheet.write_boolean(row, place, cell)
        elif _is_exact_number(cell):
            sheet.write_number(row, place, cell)
        elif type(cell) in formats and _is_excel_time(cell):
            sheet.write_datetime(row, place, cell, formats[type(cell)])
        elif cell is not None and cell == cell and (text := str(cell)):
            if len(text) > CELL_LENGTH:
                raise too_much(CELL_LENGTH, "characters in a cell")
            if re.fullmatch("<r>.*</r>", text, re.DOTALL):
                # XlsxWriter would copy this into the file as markup.
                sheet.write_rich_string(row, place, *text[:2], text[2:])
            else:
                sheet.write_string(row, place, text)

    if len(batches.schema) > SHEET_COLUMNS:
        raise too_much(SHEET_COLUMNS, "columns")
    options = {"constant_memory": True, "tmpdir": path.parent}
    with Workbook(packed := io.BytesIO(), options) as book:
        sheet = book.add_worksheet()
        formats = {kind: book.add_format({"num_format": f}) for kind, f in TIME_FORMATS.items()}
        for place, name in enumerate(batches.schema.names):
            write(0, place, name)
        done = 1
        for batch in batches:
            if done + len(batch) > SHEET_ROWS:
                raise too_much(SHEET_ROWS - 1, "rows")
            columns = [python_values(column) for column in batch.columns]
            for row, cells in enumerate(zip(*columns, strict=True), done):
                for place, cell in enumerate(cells):
                    write(row, place, cell)
            done += len(batch)
    path.write_bytes(packed.getbuffer())


def _is_exact_number(cell: Any) -> bool:
    if isinstance(cell, float):
        return math.isfinite(cell)
    return isinstance(cell, int | Decimal) and len(str(cell).lstrip("-0.").replace(".", "")) <= 15


def _is_excel_time(cell: Any) -> bool:
    """Excel knows no time zones, and no days before 1900."""
    return not getattr(cell, "tzinfo", None) and getattr(cell, "year", 1901) > 1900
