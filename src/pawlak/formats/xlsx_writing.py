"""Writing an Excel workbook."""

import datetime as dt
import io
import math
import re
import tempfile
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa

from pawlak.data.cells import python_values
from pawlak.errors import PawlakError

SHEET_ROWS, SHEET_COLUMNS, CELL_LENGTH = 1_048_576, 16_384, 32_767
TIME_FORMATS = {dt.date: "yyyy-mm-dd", dt.datetime: "yyyy-mm-dd hh:mm:ss", dt.time: "hh:mm:ss"}


def sheet_limit_error(limit: int, what: str) -> PawlakError:
    """The error for a table that a sheet cannot hold."""
    return PawlakError(f"A sheet holds at most {limit:,} {what}. Write CSV or Parquet instead.")


def write_workbook(batches: pa.RecordBatchReader, draft: Path, _: Path) -> None:
    """Write one sheet. Text is stored as text, however much it looks like a formula."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    if len(batches.schema) > SHEET_COLUMNS:
        raise sheet_limit_error(SHEET_COLUMNS, "columns")
    # Packed in memory, since XlsxWriter leaves its archive open when a write fails.
    packed = io.BytesIO()
    with tempfile.TemporaryDirectory(prefix="pawlak-") as folder:
        book = Workbook(packed, {"constant_memory": True, "tmpdir": folder})
        sheet = book.add_worksheet()
        with closing(sheet.fh):
            formats = {kind: book.add_format({"num_format": f}) for kind, f in TIME_FORMATS.items()}
            _fill(sheet, batches, formats)
            try:
                book.close()
            except FileCreateError as error:
                raise error.args[0] from None
    draft.write_bytes(packed.getbuffer())


def _fill(sheet: Any, batches: pa.RecordBatchReader, formats: dict[Any, Any]) -> None:
    def write(row: int, place: int, cell: Any) -> None:
        if isinstance(cell, bool):
            sheet.write_boolean(row, place, cell)
        elif _is_exact_number(cell):
            sheet.write_number(row, place, cell)
        elif type(cell) in formats and _is_excel_time(cell):
            sheet.write_datetime(row, place, cell, formats[type(cell)])
        elif cell is not None and cell == cell and (text := str(cell)):
            if len(text) > CELL_LENGTH:
                raise sheet_limit_error(CELL_LENGTH, "characters in a cell")
            if re.fullmatch("<r>.*</r>", text, re.DOTALL):
                # XlsxWriter would copy this into the file as markup.
                sheet.write_rich_string(row, place, *text[:2], text[2:])
            else:
                sheet.write_string(row, place, text)

    for place, name in enumerate(batches.schema.names):
        write(0, place, name)
    done = 1
    for batch in batches:
        if done + len(batch) > SHEET_ROWS:
            raise sheet_limit_error(SHEET_ROWS - 1, "rows")
        for row, cells in enumerate(zip(*map(python_values, batch.columns), strict=True), done):
            for place, cell in enumerate(cells):
                write(row, place, cell)
        done += len(batch)


def _is_exact_number(cell: Any) -> bool:
    if isinstance(cell, float):
        return math.isfinite(cell)
    return isinstance(cell, int | Decimal) and len(str(cell).lstrip("-0.").replace(".", "")) <= 15


def _is_excel_time(cell: Any) -> bool:
    """Excel knows no time zones, and no days before 1900."""
    return not getattr(cell, "tzinfo", None) and getattr(cell, "year", 1901) > 1900
