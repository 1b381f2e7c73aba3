"""CSV and its kin: find the layout from the first rows, then parse with that layout."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from pawlak import progress
from pawlak.errors import PawlakError
from pawlak.formats.body import find_body
from pawlak.formats.content import Content
from pawlak.formats.dialect import Dialect, UnclosedQuoteError, find_dialect
from pawlak.formats.gathering import fits_in_memory, gather
from pawlak.formats.heading import HEAD_ROWS, SPACES, Heading, find_heading, ragged
from pawlak.formats.limits import MAX_COLUMNS
from pawlak.formats.options import BLANKS, Hints
from pawlak.formats.texts import Positions, distinct_texts, padded, take_texts
from pawlak.table.source import Source

SYMBOL = pa.dictionary(pa.int32(), pa.string())
HEAD_LENGTH = 1 << 17
FEWEST_HEAD_ROWS = 12
DIALECT_LINES = 60
# Each block costs some work for each column, so wide files get large blocks.
ROWS_PER_BLOCK = 2048
SMALLEST_BLOCK, LARGE_BLOCK, LARGEST_BLOCK = 1 << 20, 1 << 22, 1 << 26
CELLS_PER_BATCH = 1 << 20


@dataclass(frozen=True)
class Layout:
    """All that a parser must know of a file, as judged from its first rows."""

    dialect: Dialect
    heading: Heading
    lines_above: int
    # A dictionary for few values and plain text for many. Trailing separators add columns.
    schema: pa.Schema
    block_size: int
    is_plain: bool
    has_quotes: bool

    def arrow_options(self) -> tuple[csv.ReadOptions, csv.ParseOptions, csv.ConvertOptions]:
        """Options under which each row of the file, blank or short, is one row of the table."""
        reading = csv.ReadOptions(
            column_names=self.schema.names, skip_rows=self.lines_above, block_size=self.block_size
        )
        parsing = csv.ParseOptions(
            delimiter=self.dialect.separator,
            quote_char=self.has_quotes and self.dialect.quote,
            # This costs a serial pass over the file, so it waits until a quote is seen.
            newlines_in_values=self.has_quotes,
            ignore_empty_lines=False,
            pad_short_rows=True,
        )
        return reading, parsing, csv.ConvertOptions(column_types=self.schema)


def read_delimited(content: Content, hints: Hints) -> Source:
    """A text file's columns, every cell as it was typed."""
    return read_with_layout(content, find_layout(content, hints), hints)


def read_with_layout(content: Content, layout: Layout, hints: Hints) -> Source:
    """The columns of a file whose layout is settled."""
    columns = parse(content, layout, hints)
    body = find_body(columns, layout.heading, hints, content.title)
    separator, notes = layout.dialect.separator, body.notes
    if separator not in (",", "\t", hints.separator):
        named = "blanks" if separator == BLANKS else repr(separator)
        notes = (f"Cells are separated by {named}.", *notes)
    return Source(
        tuple(body.places.values()),
        body.n_rows,
        partial(_column, [columns[place] for place in body.places], body.rows),
        content.path,
        body.row_numbers,
        raw_text=True,
        decimal=hints.decimal,
        separator=separator,
        notes=notes,
    )


def _column(columns: list[pa.ChunkedArray], rows: Positions | None, place: int) -> pa.ChunkedArray:
    return padded(columns[place] if rows is None else take_texts(columns[place], rows))


def find_layout(content: Content, hints: Hints, heading: Heading | None = None) -> Layout:
    """Judge a file by its first rows. A format with a fixed heading passes it in."""
    lines = content.lines()
    first_lines = list(_while_short(lines, DIALECT_LINES))
    stated = re.fullmatch(r'"?sep=([\t!#-~])"?[,;\s]*', "".join(first_lines[:1]), re.IGNORECASE)
    if stated:
        first_lines[0] = "\n"
    wanted = [line for n, line in enumerate(first_lines, 1) if n not in hints.skip_rows]
    dialect = find_dialect(wanted, hints.separator or (stated[1] if stated else None))

    taken: list[str] = []
    head: list[list[str]] = []
    ends, length = [0], 0
    for row in _rows(_recorded(chain(first_lines, lines), taken), dialect, 1, content.title):
        head.append(row)
        length += sum(map(len, taken[ends[-1] :]))
        ends.append(len(taken))
        enough = len(head) >= HEAD_ROWS or (length > HEAD_LENGTH and len(head) >= FEWEST_HEAD_ROWS)
        if len(row) > MAX_COLUMNS or (enough and len(head) + 1 not in hints.skip_rows):
            break
    lines.close()

    heading = heading or find_heading(head, hints, content.title)
    above = ends[min(heading.rows_above, len(head))]
    rows, text = head[heading.rows_above :], "".join(taken[above:])
    width = max([len(heading.names), *map(len, rows)])
    many = [len(set(cells)) * 2 > len(rows) for cells in zip_longest(*rows)]
    types = (pa.string() if m else SYMBOL for m, _ in zip_longest(many, range(width)))
    block_size = ROWS_PER_BLOCK * len(text) // max(len(rows), 1)
    return Layout(
        dialect,
        heading,
        above,
        pa.schema((str(place), kind) for place, kind in enumerate(types)),
        min(max(block_size, SMALLEST_BLOCK), LARGEST_BLOCK),
        dialect.is_plain(text),
        dialect.quote in text,
    )


def _while_short(lines: Iterator[str], most: int) -> Iterator[str]:
    length = 0
    for count, line in enumerate(islice(lines, most), 1):
        yield line
        if (length := length + len(line)) > HEAD_LENGTH and count > 3:
            return


def _recorded(lines: Iterator[str], record: list[str]) -> Iterator[str]:
    for line in lines:
        record.append(line)
        yield line


def _rows(lines: Iterator[str], dialect: Dialect, number: int, title: str) -> Iterator[list[str]]:
    try:
        for row in dialect.split(lines):
            yield row
            number += 1
    except UnclosedQuoteError:
        raise PawlakError(
            f"Row {number} of {title} opens a quote ({dialect.quote}) that is not closed, and so "
            "would swallow the rows below. Close it or take it out."
        ) from None


def parse(content: Content, layout: Layout, hints: Hints) -> list[pa.ChunkedArray]:
    """The columns below the heading. Arrow parses all but irregular files, in one threaded pass."""
    width = len(layout.heading.names)
    if layout.is_plain:
        for attempt in (layout, replace(layout, has_quotes=True, block_size=LARGEST_BLOCK)):
            if (columns := _parse_with_arrow(content, attempt)) is not None:
                return columns[:width]
    schema = pa.schema(islice(layout.schema, width))
    return list(gather(split_batches(content, layout, hints), schema, content).columns)


def _parse_with_arrow(content: Content, layout: Layout) -> list[pa.ChunkedArray] | None:
    reading, parsing, converting = layout.arrow_options()
    reading.encoding = content.encoding

    def faithful(table: pa.Table) -> pa.Table:
        if not is_faithful(table.columns, layout):
            raise pa.ArrowInvalid("irregular rows")
        return table

    try:
        with content.open() as stream:
            if fits_in_memory(content):
                # Plain text parses twice as fast. Odd rows are looked for in the outer columns.
                converting.column_types = {
                    field.name: pa.string()
                    if 0 < place < len(layout.heading.names) - 1
                    else field.type
                    for place, field in enumerate(layout.schema)
                }
                if content.largest_size() > 16 * LARGE_BLOCK:
                    reading.block_size = max(layout.block_size, LARGE_BLOCK)
                return list(faithful(csv.read_csv(stream, reading, parsing, converting)).columns)
            # Arrow reads dozens of blocks ahead.
            reading.block_size = min(layout.block_size, max(content.budget.spare // 256, 1 << 18))
            batches = csv.open_csv(stream, reading, parsing, converting)
            return list(gather(batches, layout.schema, content, faithful).columns)
    except pa.ArrowInvalid as error:
        if "invalid UTF8" in str(error):
            raise UnicodeError("it is not UTF-8") from error
        return None


def is_faithful(columns: list[pa.ChunkedArray], layout: Layout) -> bool:
    """Whether Arrow's cells show none of the irregularities that it would misread."""
    separator, quote = layout.dialect.separator, layout.dialect.quote
    width = len(layout.heading.names)

    def any_cell(texts: pa.ChunkedArray, pattern: str) -> bool:
        return bool(pc.any(pc.match_substring_regex(texts, pattern)).as_py())

    if any(any_cell(distinct_texts(column), r"\S") for column in columns[width:]):
        return False
    chunks = (chunk for column in columns for chunk in distinct_texts(column).chunks)
    texts = pa.chunked_array(chunks, pa.string())
    if separator == BLANKS and any_cell(texts, r"^$|\t"):
        return False
    marks = (quote + "\r\n" * layout.has_quotes).encode()
    texts = pa.chunked_array([c for c in texts.chunks if _holds(c, marks)], pa.string())
    if any_cell(texts, f"^ +{quote}" if layout.has_quotes else f"^ *{quote}"):
        return False
    # An unclosed quote leaves whole rows in one cell.
    spanning = texts.filter(pc.match_substring_regex(texts, r"[\r\n]"))
    return not pc.any(pc.greater_equal(pc.count_substring(spanning, separator), width - 1)).as_py()


def _holds(texts: pa.Array, marks: bytes) -> bool:
    """Whether one of these bytes may occur. Numbers and single words fail on the first test."""
    data = np.frombuffer(texts.buffers()[2] or b"", np.uint8)
    return bool(data.min(initial=255) <= max(marks)) and any(mark in data for mark in marks)


def split_batches(content: Content, layout: Layout, hints: Hints) -> Iterator[pa.RecordBatch]:
    """The rows below the heading, split line by line: slower, but sure of every row's number."""
    width, first = len(layout.heading.names), layout.heading.rows_above + 1
    schema = pa.schema(islice(layout.schema, width))
    lines = islice(content.lines(), layout.lines_above, None)
    rows = enumerate(_rows(lines, layout.dialect, first, content.title), first)
    spanning: dict[int, bool] = {}
    separator = layout.dialect.separator
    while batch := list(islice(rows, max(1, CELLS_PER_BATCH // width))):
        progress.report(f"Reading {content.title} from row {batch[0][0]:,}")
        for number, row in batch:
            if "".join(row[width:]).strip(SPACES) and number not in hints.skip_rows:
                raise ragged(number, len(row), width, content.title)
            if "\n" in (text := separator.join(row)) or "\r" in text:
                counts = {line.count(separator) for line in text.splitlines() if line}
                spanning[number] = counts == {width - 1} != {0}
        # The first row only makes the batch as wide as the table.
        cells = zip_longest([""] * width, *(row[:width] for _, row in batch))
        columns = [pa.array(c[1:], kind) for c, kind in zip(cells, schema.types, strict=True)]
        yield pa.record_batch(columns, schema=schema)
    # Two stray quotes make one cell of the rows between them. Real text is not so regular.
    unsettled = spanning.keys() - hints.keep_rows - hints.skip_rows
    if unsettled and all(spanning.values()):
        number = min(unsettled)
        raise PawlakError(
            f"Row {number} of {content.title} opens a quote that seems to swallow the rows below. "
            f"Take the quote out, or use --keep-rows {number} if the cell does span lines."
        )


def write_delimited(batches: pa.RecordBatchReader, path: Path) -> None:
    """Write CSV or TSV, with quotes only in a batch where some name or value needs them."""
    separator = "\t" if ".tsv" in map(str.lower, path.suffixes) else ","
    special = f'[{separator}"\r\n]' + ("|^$" if len(batches.schema) == 1 else "")

    def write(table: Any, columns: Any, *, header: bool) -> None:
        texts = (column.cast(pa.large_string()) for column in columns)
        needed = any(pc.any(pc.match_substring_regex(text, special)).as_py() for text in texts)
        style = "needed" if needed else "none"
        options = csv.WriteOptions(
            include_header=header, delimiter=separator, quoting_style=style, quoting_header=style
        )
        csv.write_csv(table, stream, options)

    with pa.output_stream(path) as stream:
        write(batches.schema.empty_table(), [pa.array(batches.schema.names)], header=True)
        for batch in batches:
            write(batch, batch.columns, header=False)
