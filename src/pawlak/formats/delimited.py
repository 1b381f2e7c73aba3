"""Reading delimited text such as CSV and TSV."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from pawlak import progress
from pawlak.data.cells import CellsByRow
from pawlak.data.source import Source
from pawlak.errors import PawlakError
from pawlak.formats.body import find_body
from pawlak.formats.content import Content, reporting_read_errors
from pawlak.formats.gathering import fits_in_memory, gather
from pawlak.formats.grid import ColumnGrid, RowGrid, TextGrid
from pawlak.formats.heading import SPACES, Heading, ragged_row_error
from pawlak.formats.layout import LARGE_BLOCK, LARGEST_BLOCK, Layout, find_layout, split_rows
from pawlak.formats.texts import distinct_texts, may_contain
from pawlak.options import BLANKS, FileOptions

CELLS_PER_BATCH = 1 << 20
JOINED_CHUNKS, MOST_JOINED_BYTES = 64, 1 << 18
# Arrow's parser takes this much memory for each column, however short it is.
BYTES_PER_PARSED_COLUMN = 9000


def read_delimited(
    content: Content, options: FileOptions, heading: Heading | None = None
) -> Source:
    """Read delimited text, with every cell as it was typed. The heading is found if not given."""
    layout = find_layout(content, options, heading)
    content.budget.require_columns(layout.width, BYTES_PER_PARSED_COLUMN, content.title)
    grid = parse(content, layout, options)
    body = find_body(grid, layout.heading, options, content.title)
    separator, notes = layout.dialect.separator, body.notes
    if separator not in (",", "\t", options.separator):
        named = "blanks" if separator == BLANKS else repr(separator)
        notes = (f"Cells are separated by {named}.", *notes)
    return Source(
        tuple(body.places.values()),
        body.n_rows,
        grid.select(list(body.places)).fetcher(body.rows),
        content.path,
        body.row_numbers,
        partial(_rows_of_empty_cells, content, layout, body.blank) if body.blank else tuple,
        body.blank_note,
        raw_text=True,
        decimal=options.decimal,
        separator=separator,
        notes=notes,
    )


def _rows_of_empty_cells(content: Content, layout: Layout, blank: list[int]) -> list[int]:
    """Of the blank rows, those that were written with their cells, and not as empty lines."""
    if len(layout.heading.names) == 1:
        return blank
    first, wanted = layout.heading.rows_above + 1, set(blank)
    with reporting_read_errors(content.title):
        lines = islice(content.lines(), layout.lines_above, None)
        rows = enumerate(split_rows(lines, layout.dialect, first, content.title), first)
        return [number for number, row in rows if number in wanted and row[1:]]


def parse(content: Content, layout: Layout, options: FileOptions) -> TextGrid:
    """Parse the rows below the heading: with Arrow if that is right and quicker, else in Python."""
    width = len(layout.heading.names)
    if layout.is_short_and_wide and fits_in_memory(content):
        parts = [batch.texts for batch in split_batches(content, layout, options)]
        return RowGrid(CellsByRow.of(pa.concat_arrays(parts), width))
    if layout.is_plain:
        for attempt in (layout, replace(layout, has_quotes=True, block_size=LARGEST_BLOCK)):
            if (columns := _parse_with_arrow(content, attempt)) is not None:
                return ColumnGrid(columns[:width])
    schema = pa.schema(islice(layout.schema(), width))

    def by_column(rows: CellsByRow) -> pa.RecordBatch:
        columns = [rows(place).chunk(0).cast(kind) for place, kind in enumerate(schema.types)]
        return pa.record_batch(columns, schema=schema)

    batches = map(by_column, split_batches(content, layout, options))
    return ColumnGrid(gather(batches, schema, content).columns)


def _parse_with_arrow(content: Content, layout: Layout) -> list[pa.ChunkedArray] | None:
    """Parse on Arrow's threads. Return None if the file is too irregular for that."""
    reading, parsing = layout.arrow_options()
    reading.encoding = content.encoding

    def check(columns: list[pa.ChunkedArray]) -> list[pa.ChunkedArray]:
        if not is_parsed_correctly(columns, layout):
            raise pa.ArrowInvalid("irregular rows")
        return columns

    try:
        with content.open() as stream:
            if fits_in_memory(content):
                # Plain text parses twice as fast. Odd rows are looked for in the outer columns.
                types = layout.schema(as_text=range(1, len(layout.heading.names) - 1))
                if content.largest_size() > 16 * LARGE_BLOCK:
                    reading.block_size = max(layout.block_size, LARGE_BLOCK)
                converting = csv.ConvertOptions(column_types=types)
                return check(csv.read_csv(stream, reading, parsing, converting).columns)
            # Arrow reads dozens of blocks ahead.
            reading.block_size = min(layout.block_size, max(content.budget.spare // 256, 1 << 18))
            converting = csv.ConvertOptions(column_types=layout.schema())
            batches = csv.open_csv(stream, reading, parsing, converting)
            return list(gather(batches, batches.schema, content, check).columns)
    except pa.ArrowInvalid:
        return None


def is_parsed_correctly(columns: list[pa.ChunkedArray], layout: Layout) -> bool:
    """Check Arrow's cells for signs of overlong rows, padded quotes or an unclosed quote."""
    separator, quote = layout.dialect.separator, layout.dialect.quote
    width = len(layout.heading.names)

    def any_cell(texts: pa.ChunkedArray, pattern: str) -> bool:
        return bool(pc.any(pc.match_substring_regex(texts, pattern)).as_py())

    if any(any_cell(distinct_texts(column), r"\S") for column in columns[width:]):
        return False
    chunks = (chunk for column in columns for chunk in distinct_texts(column).chunks)
    texts = pa.chunked_array(_joined_if_short(chunks), pa.string())
    if separator == BLANKS and any_cell(texts, r"^$|\t"):
        return False
    marks = (quote + "\r\n" if layout.has_quotes else quote).encode()
    texts = pa.chunked_array([c for c in texts.chunks if may_contain(c, marks)], pa.string())
    if any_cell(texts, f"^ +{quote}" if layout.has_quotes else f"^ *{quote}"):
        return False
    # An unclosed quote leaves whole rows in one cell.
    spanning = texts.filter(pc.match_substring_regex(texts, r"[\r\n]"))
    return not pc.any(pc.greater_equal(pc.count_substring(spanning, separator), width - 1)).as_py()


def _joined_if_short(chunks: Iterator[pa.Array]) -> Iterator[pa.Array]:
    """The same texts in fewer arrays, since a wide file has very many short ones."""
    while group := list(islice(chunks, JOINED_CHUNKS)):
        is_short = pa.chunked_array(group).get_total_buffer_size() < MOST_JOINED_BYTES
        yield from [pa.concat_arrays(group)] if is_short else group


def split_batches(content: Content, layout: Layout, options: FileOptions) -> Iterator[CellsByRow]:
    """Split the rows below the heading in Python, which can name a faulty row."""
    width, first = len(layout.heading.names), layout.heading.rows_above + 1
    lines = islice(content.lines(), layout.lines_above, None)
    rows = enumerate(split_rows(lines, layout.dialect, first, content.title), first)
    spanning: dict[int, bool] = {}
    separator = layout.dialect.separator
    while batch := list(islice(rows, max(1, CELLS_PER_BATCH // width))):
        progress.report(f"Reading {content.title} from row {batch[0][0]:,}")
        cells: list[str | None] = []
        for number, row in batch:
            if "".join(row[width:]).strip(SPACES) and number not in options.skip_rows:
                raise ragged_row_error(number, len(row), width, content.title)
            cells += row if len(row) == width else [*row, *[None] * (width - len(row))][:width]
        texts = pa.array(cells, pa.large_string())
        for number, row in batch if may_contain(texts, b"\r\n") else ():
            if "\n" in (text := separator.join(row)) or "\r" in text:
                counts = {line.count(separator) for line in text.splitlines() if line}
                spanning[number] = counts == {width - 1} != {0}
        yield CellsByRow.of(texts, width)
    # Two stray quotes join the rows between them into one cell. Unlike real multi-line text,
    # each line of such a cell has a full row's number of separators.
    unsettled = spanning.keys() - options.keep_rows - options.skip_rows
    if unsettled and all(spanning.values()):
        number = min(unsettled)
        raise PawlakError(
            f"Row {number} of {content.title} opens a quote that seems to swallow the rows below. "
            f"Take the quote out, or use --keep-rows {number} if the cell does span lines."
        )
