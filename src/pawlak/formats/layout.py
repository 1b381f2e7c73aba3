"""A text file's layout, as judged from its first rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

import pyarrow as pa
from pyarrow import csv

from pawlak.errors import PawlakError
from pawlak.formats.content import Content
from pawlak.formats.dialect import Dialect, UnclosedQuoteError, find_dialect
from pawlak.formats.heading import HEAD_ROWS, Heading, find_heading
from pawlak.formats.limits import MAX_COLUMNS
from pawlak.options import FileOptions

SYMBOL = pa.dictionary(pa.int32(), pa.string())
HEAD_LENGTH = 1 << 17
FEWEST_HEAD_ROWS = 12
DIALECT_LINES = 60
# Each block costs some work for each column, so wide files get large blocks.
ROWS_PER_BLOCK = 2048
SMALLEST_BLOCK, LARGE_BLOCK, LARGEST_BLOCK = 1 << 20, 1 << 22, 1 << 26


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
        )
        # Before version 27 Arrow refuses a short row, which leaves the file to the slower parser.
        if hasattr(parsing, "pad_short_rows"):
            parsing.pad_short_rows = True
        return reading, parsing, csv.ConvertOptions(column_types=self.schema)


def find_layout(content: Content, hints: FileOptions, heading: Heading | None = None) -> Layout:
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
    for row in split_rows(_recorded(chain(first_lines, lines), taken), dialect, 1, content.title):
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


def split_rows(
    lines: Iterator[str], dialect: Dialect, number: int, title: str
) -> Iterator[list[str]]:
    """Each row's cells. `number` is the first row's, for errors."""
    try:
        for row in dialect.split(lines):
            yield row
            number += 1
    except UnclosedQuoteError:
        raise PawlakError(
            f"Row {number} of {title} opens a quote ({dialect.quote}) that is not closed, and so "
            "would swallow the rows below. Close it or take it out."
        ) from None
