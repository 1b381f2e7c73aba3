"""Shared parts of the formats whose header declares each column, such as ARFF and RSES."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pawlak.data.cells import CellsByRow
from pawlak.data.source import Declared, Source
from pawlak.errors import PawlakError
from pawlak.formats.content import Content
from pawlak.formats.heading import SPACES, describe_rows, distinct_names
from pawlak.formats.limits import check_width
from pawlak.options import FileOptions

# Gives the cells of the column at a position.
Fetch = Callable[[int], pa.ChunkedArray]

QUOTED = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}

_BY_COMMAS = re.compile(rf"(?:^|,)\s*+((?:{QUOTED})(?=\s*+(?:,|$))|[^,]*+)")
_BY_BLANKS = re.compile(rf"(?:{QUOTED})(?!\S)|\S+")
_BY_EITHER = re.compile(rf"(?:{QUOTED})(?![^\s,])|[^\s,]+")


class Line(NamedTuple):
    """A line's number, and its text without blanks round it."""

    number: int
    text: str


class DeclaredColumn(NamedTuple):
    """A column as a header declares it."""

    name: str
    kind: Declared | None = None
    is_decision: bool = False


@dataclass
class DeclaredFile:
    """A file that declares its columns, with the notes collected while it is read."""

    content: Content
    options: FileOptions
    notes: list[str] = field(default_factory=list)

    def lines(self, *comment_marks: str) -> Iterator[Line]:
        """Yield the lines that are not blank, comments or in `skip_rows`."""
        self.options.refuse("a file that declares its columns", "separator", "header", "keep_rows")
        for number, line in enumerate(self.content.lines(), 1):
            text = line.strip(SPACES)
            if text and not text.startswith(comment_marks) and number not in self.options.skip_rows:
                yield Line(number, text)

    def lines_before(self, lines: Iterator[Line], mark: str) -> Iterator[Line]:
        """Yield lines until one starts with `mark`, in upper or lower case. That one is dropped."""
        title = self.content.title
        for count, line in enumerate(lines):
            if line.text.lower().startswith(mark.lower()):
                return
            check_width(count, title)
            yield line
        raise PawlakError(f"{title} has no {mark} line. Check that the file is whole.")

    def error(self, line: Line, expected: str) -> PawlakError:
        """The error for a line that breaks the format's grammar."""
        return PawlakError(
            f"Line {line.number} of {self.content.title} is {line.text[:60]!r}, where {expected} "
            "should stand. Mend the line."
        )

    def source(self, columns: list[DeclaredColumn], rows: list[Line], fetch: Fetch) -> Source:
        """Build the table from its declared columns. Its row numbers are the line numbers."""
        if skipped := sorted(self.options.skip_rows):
            self.notes.append(f"Left out {describe_rows(skipped)}, as asked.")
        source = Source(
            distinct_names([column.name for column in columns], self.notes),
            len(rows),
            fetch,
            self.content.path,
            np.array([row.number for row in rows], np.int64),
            raw_text=True,
            decimal=self.options.decimal or ".",
            notes=tuple(self.notes),
        )
        return with_roles(source, columns)

    def dense_source(
        self, columns: list[DeclaredColumn], rows: list[Line], missing: Iterable[str]
    ) -> Source:
        """Build the table from lines that each list all of a row's values."""
        return self.source(columns, rows, dense_columns(rows, len(columns), missing, self.content))


def unquoted(token: str) -> str:
    """A name or value without its quotes and backslash escapes."""
    if not re.fullmatch(QUOTED, token):
        return token
    return re.sub(r"""\\([nrt'"%\\])""", lambda found: ESCAPES.get(found[1], found[1]), token[1:-1])


def split_at_commas(text: str) -> list[str]:
    """Split at commas outside quotes. The items keep their quotes."""
    return [token.strip() for token in _BY_COMMAS.findall(" " + text)]


def split_words(text: str) -> list[str]:
    """Split at runs of commas and blanks outside quotes, as Weka does."""
    return _BY_EITHER.findall(text)


def token_values(tokens: pa.Array, missing: Iterable[str]) -> pa.Array:
    """Trim and unquote tokens. An empty one, or an unquoted `missing` mark, becomes null."""
    coded = pc.dictionary_encode(tokens)
    values = pc.utf8_trim_whitespace(coded.dictionary)
    marks = pa.array(["", *(mark.lower() for mark in missing)], values.type)
    is_missing = pc.is_in(pc.utf8_lower(values), marks)
    if pc.any(pc.match_substring_regex(values, "^['\"]")).as_py():
        values = pa.array(map(unquoted, values.to_pylist()), values.type)
    return pc.if_else(is_missing, None, values).take(coded.indices)


def dense_columns(rows: list[Line], width: int, missing: Iterable[str], content: Content) -> Fetch:
    """Split lines into columns at commas, blanks or both: whichever fits the first line."""
    ways = (_BY_COMMAS, _BY_EITHER, _BY_BLANKS)
    first = " " + rows[0].text if rows else ""
    way = min(ways, key=lambda way: abs(len(way.findall(first)) - width))
    texts = pa.array([row.text for row in rows], pa.large_string())
    irregular = "['\",]" if way is _BY_EITHER else "['\"]"
    if pc.any(pc.match_substring_regex(texts, irregular)).as_py():
        split = (way.findall(" " + row.text) for row in rows)
        tokens = pa.array(split, pa.large_list(pa.large_string()))
    elif way is _BY_COMMAS:
        tokens = pc.split_pattern(texts, ",")
    else:
        tokens = pc.utf8_split_whitespace(texts)
    lengths = pc.list_value_length(tokens).to_numpy()
    if len(wrong := np.flatnonzero(lengths != width)):
        split_rows = tokens.to_pylist()
        for place in wrong.tolist():
            number, text = rows[place]
            split_rows[place] = split_words(text)
            if len(split_rows[place]) != width:
                raise PawlakError(
                    f"Row {number} of {content.title} has {lengths[place]} values, but {width} "
                    f"attributes are declared. Mend it, or use --skip-rows {number} to leave "
                    "it out."
                )
        tokens = pa.array(split_rows, tokens.type)
    return columns_in(tokens.flatten(), width, missing)


def columns_in(tokens: pa.Array, width: int, missing: Iterable[str]) -> Fetch:
    """Arrange a flat list of tokens, row after row, into `width` columns."""
    return CellsByRow.of(token_values(tokens, missing), width)


def with_roles(source: Source, attributes: Sequence[DeclaredColumn]) -> Source:
    """Add the declared decision and column kinds to a source."""
    named = list(zip(source.names, attributes, strict=True))
    decision = tuple(name for name, each in named if each.is_decision)
    return replace(source, decision=decision, declared={n: a.kind for n, a in named if a.kind})
