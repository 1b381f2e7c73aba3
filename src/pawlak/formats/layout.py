"""A text file's layout, as judged from its first rows."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import pyarrow as pa
from pyarrow import csv

from pawlak.errors import PawlakError
from pawlak.formats.content import Content
from pawlak.formats.dialect import CsvDialect, UnclosedQuoteError, find_dialect
from pawlak.formats.heading import HEAD_ROWS, Heading, find_heading
from pawlak.formats.limits import MAX_COLUMNS
from pawlak.options import FileOptions

DICTIONARY = pa.dictionary(pa.int32(), pa.string())
HEAD_LENGTH = 1 << 17
FEWEST_HEAD_ROWS = 12
DIALECT_LINES = 60
# Each block costs some work for each column, so wide files get large blocks.
ROWS_PER_BLOCK = 2048
# Up to this many rows, Arrow's work for each column costs more than splitting lines in Python.
MOST_SHORT_ROWS = 400
SMALLEST_BLOCK, LARGE_BLOCK, LARGEST_BLOCK = 1 << 20, 1 << 22, 1 << 26


@dataclass(frozen=True)
class Layout:
    """What a parser must know of a file, as judged from its first rows.

    `is_plain` says that Arrow can parse those rows, and `has_quotes` that they hold a quote.
    `is_short_and_wide` says that there are few rows, more columns, and hardly any quotes.
    """

    dialect: CsvDialect
    heading: Heading
    lines_above: int
    # The first rows below the heading, and their cells' number, trailing separators included.
    first_rows: list[list[str]]
    width: int
    block_size: int
    is_plain: bool
    has_quotes: bool
    is_short_and_wide: bool

    def schema(self, as_text: Container[int] = ()) -> pa.Schema:
        """Plain text for these columns and any with many values, and otherwise a dictionary."""
        rows, text = self.first_rows, pa.string()

        def has_many_values(place: int) -> bool:
            return 2 * len({row[place] if place < len(row) else None for row in rows}) > len(rows)

        return pa.schema(
            (str(place), text if place in as_text or has_many_values(place) else DICTIONARY)
            for place in range(self.width)
        )

    def arrow_options(self) -> tuple[csv.ReadOptions, csv.ParseOptions]:
        """Options under which each row of the file, blank or short, is one row of the table."""
        names = list(map(str, range(self.width)))
        reading = csv.ReadOptions(
            column_names=names, skip_rows=self.lines_above, block_size=self.block_size
        )
        parsing = csv.ParseOptions(
            delimiter=self.dialect.separator,
            quote_char=self.has_quotes and self.dialect.quote,
            # This costs a serial pass over the file, so it waits until a quote is seen.
            newlines_in_values=self.has_quotes,
            ignore_empty_lines=False,
        )
        # Before version 27 Arrow refuses a short row, which leaves the file to the slower parser.
        if hasattr(parsing, "pad_short_rows"):
            parsing.pad_short_rows = True
        return reading, parsing


def find_layout(content: Content, options: FileOptions, heading: Heading | None = None) -> Layout:
    """Find the dialect, column types and, unless it is given, the heading from the first rows."""
    lines = content.lines()
    first_lines = list(_first_lines(lines, DIALECT_LINES))
    stated = re.fullmatch(r'"?sep=([\t!#-~])"?[,;\s]*', "".join(first_lines[:1]), re.IGNORECASE)
    if stated:
        first_lines[0] = "\n"
    wanted = [line for n, line in enumerate(first_lines, 1) if n not in options.skip_rows]
    dialect = find_dialect(wanted, options.separator or (stated[1] if stated else None))

    taken: list[str] = []
    head: list[list[str]] = []
    ends, length = [0], 0
    for row in split_rows(_copying_to(chain(first_lines, lines), taken), dialect, 1, content.title):
        head.append(row)
        length += sum(map(len, taken[ends[-1] :]))
        ends.append(len(taken))
        enough = len(head) >= HEAD_ROWS or (length > HEAD_LENGTH and len(head) >= FEWEST_HEAD_ROWS)
        if len(row) > MAX_COLUMNS or (enough and len(head) + 1 not in options.skip_rows):
            break
    lines.close()

    heading = heading or find_heading(head, options, content.title)
    above = ends[min(heading.rows_above, len(head))]
    rows, text = head[heading.rows_above :], "".join(taken[above:])
    width = max([len(heading.names), *map(len, rows)])
    row_length = len(text) / max(len(rows), 1)
    block_size = int(ROWS_PER_BLOCK * row_length)
    is_short = content.largest_size() < min(width, MOST_SHORT_ROWS) * row_length
    return Layout(
        dialect,
        heading,
        above,
        rows,
        width,
        min(max(block_size, SMALLEST_BLOCK), LARGEST_BLOCK),
        dialect.is_plain(text),
        dialect.quote in text,
        is_short and text.count(dialect.quote) < width,
    )


def _first_lines(lines: Iterator[str], most: int) -> Iterator[str]:
    """Yield up to `most` lines, or fewer if they are very long."""
    length = 0
    for count, line in enumerate(islice(lines, most), 1):
        yield line
        if (length := length + len(line)) > HEAD_LENGTH and count > 3:
            return


def _copying_to(lines: Iterator[str], record: list[str]) -> Iterator[str]:
    """Yield the lines, and append each to `record`."""
    for line in lines:
        record.append(line)
        yield line


def split_rows(
    lines: Iterator[str], dialect: CsvDialect, number: int, title: str
) -> Iterator[list[str]]:
    """Yield each row's cells. `number` is the first row's number, for error messages."""
    try:
        for row in dialect.split(lines):
            yield row
            number += 1
    except UnclosedQuoteError:
        raise PawlakError(
            f"Row {number} of {title} opens a quote ({dialect.quote}) that is not closed, and so "
            "would swallow the rows below. Close it or take it out."
        ) from None
