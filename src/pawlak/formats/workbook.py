"""Excel and OpenDocument workbooks."""

import datetime as dt
import io
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError
from zipfile import ZipFile

import pyarrow as pa

from pawlak.data.source import Source, abridge
from pawlak.errors import PawlakError, option
from pawlak.formats.body import find_body
from pawlak.formats.content import Content
from pawlak.formats.grid import ColumnGrid
from pawlak.formats.heading import HEAD_ROWS, find_heading
from pawlak.formats.sheet_markup import Markup, Place, cell_name, ods_markup, xlsx_markup
from pawlak.options import FileOptions

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

# Excel keeps 15 digits of a number.
LARGEST_EXACT = 10**15


def is_workbook(content: Content) -> bool:
    """Whether this is an old binary workbook, or an archive with a workbook's parts."""
    members = {"[Content_Types].xml", "content.xml"}
    return content.magic().startswith(b"\xd0\xcf\x11\xe0") or bool(members & {*content.members()})


def read_workbook(content: Content, options: FileOptions) -> Source:
    """One sheet's columns. A column of one type keeps it, and any other becomes text."""
    rows, markup, notes = _load(content, options)
    # Above the data, a cell merged sideways is a title or names a group of columns.
    downwards = [(first, last) for first, last in markup.merged if first[1] == last[1]]
    spread = _spread_merged_cells(downwards, rows)
    mark = options.decimal or "."
    head = [[_text(cell, mark) for cell in row] for row in rows[:HEAD_ROWS]]
    heading = find_heading(head, options, content.title)
    below = [corners for corners in markup.merged if corners[0][0] >= heading.rows_above]
    if _spread_merged_cells(below, rows) or spread:
        notes.append("Gave the value of each merged cell to all the cells that it spans.")
    for formula in markup.uncomputed:
        if formula[0] >= heading.rows_above and formula[0] + 1 not in options.skip_rows:
            raise PawlakError(
                f"Cell {cell_name(formula)} of {content.title} has a formula that was never "
                "computed. Open the file in a spreadsheet program and save it."
            )
    cells = list(zip(*rows[heading.rows_above :], strict=True)) or [()] * len(heading.names)
    texts = [pa.chunked_array([[_text(c, mark) for c in column]], pa.string()) for column in cells]
    body = find_body(ColumnGrid(texts), heading, options, content.title)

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
        partial(tuple, body.blank),
        body.blank_note,
        raw_text=True,
        decimal=mark if has_numbers else options.decimal,
        notes=(*notes, *body.notes),
    )


def _load(content: Content, options: FileOptions) -> tuple[list[Any], Markup, list[str]]:
    """Return the chosen sheet's rows, its markup, and notes on the choice."""
    from python_calamine import CalamineError, CalamineWorkbook

    options.refuse("a workbook", "encoding", "separator", "variables")
    with content.packed() as file:
        data, members = file.read(), content.members()
    try:
        archive = ZipFile(io.BytesIO(data)) if members else None
        is_ods = "content.xml" in members
        markups = ods_markup(archive, content.title) if archive and is_ods else {}
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:

            def load(name: str) -> "CalamineSheet":
                if archive and "xl/workbook.xml" in members:
                    markups[name] = xlsx_markup(archive, name, content.title)
                return book.get_sheet_by_name(name, load_merged_cells=not is_ods)

            sheet, notes = _choose_sheet(book, load, options.sheet, content.title)
            rows: list[Any] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    except PawlakError:
        raise
    except (CalamineError, ExpatError, ParseError, LookupError, ValueError) as error:
        raise PawlakError(
            f"Cannot read {content.title} as a workbook: {error}. Save it again, with no password "
            "and no cells far outside the table."
        ) from error
    markup = markups.get(sheet.name, Markup())
    return rows, markup if is_ods else replace(markup, merged=sheet.merged_cell_ranges), notes


def _choose_sheet(
    book: "CalamineWorkbook",
    load: Callable[[str], "CalamineSheet"],
    wanted: str | int | None,
    title: str,
) -> tuple["CalamineSheet", list[str]]:
    """Load the wanted sheet, or else the first visible one with a table. Also return notes."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    names = book.sheet_names
    if wanted is not None:
        known = {str(number): name for number, name in enumerate(names, 1)}
        known |= {name.casefold(): name for name in names}
        if str(wanted).casefold() not in known:
            raise PawlakError(
                f"{title} has no sheet {wanted!r}. Use its number from 1, or one of: "
                f"{abridge(names)}."
            )
        return load(known[str(wanted).casefold()]), []
    sheets = [about for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
    shown = [about.name for about in sheets if about.visible == SheetVisibleEnum.Visible]
    for sheet in map(load, shown):
        # A cover sheet has a line or a column of text.
        if min(sheet.height, sheet.width) > (len(shown) > 1):
            if not (others := [name for name in shown if name != sheet.name]):
                return sheet, []
            return sheet, [
                f"Read the sheet {sheet.name!r}, and not {abridge(list(map(repr, others)))}. "
                f"Choose another as in {option('--sheet', others[-1])}"
            ]
    hidden = [about.name for about in sheets if about.name not in shown]
    remedy = (
        f"Use {option('--sheet', hidden[0])} for a hidden one." if hidden else "Check the file."
    )
    raise PawlakError(f"No visible sheet of {title} holds a table. {remedy}")


def _spread_merged_cells(merged: list[tuple[Place, Place]], rows: list[list[Any]]) -> bool:
    """Copy each merged cell's value over its range, and return whether any was copied.

    A merged cell that is alone in its row is a caption, and is left as it is.
    """
    spread = False
    for (top, left), (bottom, right) in merged:
        for row in rows[top : bottom + 1]:
            inside = row[left : right + 1]
            if inside and any(cell != "" for cell in row[:left] + row[right + 1 :]):
                row[left : right + 1], spread = [rows[top][left]] * len(inside), True
    return spread


def _text(cell: Any, decimal: str) -> str:
    if type(cell) is float:
        return repr(cell).removesuffix(".0").replace(".", decimal)
    return str(cell).upper() if type(cell) is bool else str(getattr(cell, "value", cell))


def _typed(cells: Sequence[Any]) -> pa.ChunkedArray | None:
    """The cells as a typed column, or None if they are text or of mixed types."""
    values = [None if cell == "" else cell for cell in cells]
    kinds = set(map(type, values)) - {type(None)}
    if kinds and kinds <= {int, float}:
        if all(v is None or (abs(v) < LARGEST_EXACT and v % 1 == 0) for v in values):
            return pa.chunked_array([[None if v is None else int(v) for v in values]])
        return pa.chunked_array([[None if v is None else float(v) for v in values]])
    if kinds == {dt.date, dt.datetime}:
        # Midnight comes back as a bare date.
        values = [dt.datetime.combine(v, dt.time()) if type(v) is dt.date else v for v in values]
    elif len(kinds) != 1 or not kinds <= {bool, dt.timedelta, dt.date, dt.datetime, dt.time}:
        return None
    return pa.chunked_array([values])
