"""A text file's layout, as judged from its first rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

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
SMALLEST_BLOCK, LARGE_BLOCK, LARGEST_BLOCK = 1 << 20, 1 << 22, 1 << 26


@dataclass(frozen=True)
class Layout:
    """What a parser must know of a file, as judged from its first rows.

    `is_plain` says that Arrow can parse those rows, and `has_quotes` that they hold a quote.
    """

    dialect: CsvDialect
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
        )
        # Before version 27 Arrow refuses a short row, which leaves the file to the slower parser.
        if hasattr(parsing, "pad_short_rows"):
            parsing.pad_short_rows = True
        return reading, parsing, csv.ConvertOptions(column_types=self.schema)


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
    many = [len(set(cells)) * 2 > len(rows) for cells in zip_longest(*rows)]
    types = (pa.string() if m else DICTIONARY for m, _ in zip_longest(many, range(width)))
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
