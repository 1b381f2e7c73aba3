"""What the field's own formats share: declared attributes, then a row on each line."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pawlak.data.source import Declared, Source
from pawlak.errors import PawlakError
from pawlak.formats.content import Content
from pawlak.formats.heading import SPACES, distinct_names, rows_named
from pawlak.formats.limits import check_width
from pawlak.options import FileOptions

QUOTED = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}

_BY_COMMAS = re.compile(rf"(?:^|,)\s*+((?:{QUOTED})(?=\s*+(?:,|$))|[^,]*+)")
_BY_BLANKS = re.compile(rf"(?:{QUOTED})(?!\S)|\S+")
_BY_EITHER = re.compile(rf"(?:{QUOTED})(?![^\s,])|[^\s,]+")


class Line(NamedTuple):
    """A line's number, and its text without blanks round it."""

    number: int
    text: str


class Attribute(NamedTuple):
    """A column as a header declares it."""

    name: str
    kind: Declared | None = None
    is_decision: bool = False


def meaningful_lines(content: Content, hints: FileOptions, *comments: str) -> Iterator[Line]:
    """The lines that are not blank, comments or to be skipped."""
    hints.refuse("a file that declares its columns", "separator", "header", "keep_rows")
    for number, line in enumerate(content.lines(), 1):
        text = line.strip(SPACES)
        if text and not text.startswith(comments) and number not in hints.skip_rows:
            yield Line(number, text)


def misread(line: Line, content: Content, expected: str) -> PawlakError:
    """The error for a line that breaks its format's grammar."""
    return PawlakError(
        f"Line {line.number} of {content.title} is {line.text[:60]!r}, where {expected} "
        "should stand. Mend the line."
    )


def lines_before(lines: Iterator[Line], mark: str, content: Content) -> Iterator[Line]:
    """Take lines up to and with the one that starts with a mark, in any case."""
    for count, line in enumerate(lines):
        if line.text.lower().startswith(mark.lower()):
            return
        check_width(count, content.title)
        yield line
    raise PawlakError(f"{content.title} has no {mark} line. Check that the file is whole.")


def unquoted(token: str) -> str:
    """A name or value without its quotes and backslash escapes."""
    if not re.fullmatch(QUOTED, token):
        return token
    return re.sub(r"""\\([nrt'"%\\])""", lambda found: ESCAPES.get(found[1], found[1]), token[1:-1])


def listed(text: str) -> list[str]:
    """The items of a comma-separated list, quotes and all."""
    return [token.strip() for token in _BY_COMMAS.findall(" " + text)]


def words_in(text: str) -> list[str]:
    """The items between any runs of commas and blanks, which is how Weka splits a line."""
    return _BY_EITHER.findall(text)


def values_of(tokens: pa.Array, missing: Iterable[str]) -> pa.Array:
    """Tokens without blanks and quotes round them. An empty one or a bare mark is null."""
    coded = pc.dictionary_encode(tokens)
    values = pc.utf8_trim_whitespace(coded.dictionary)
    marks = pa.array(["", *(mark.lower() for mark in missing)], values.type)
    is_missing = pc.is_in(pc.utf8_lower(values), marks)
    if pc.any(pc.match_substring_regex(values, "^['\"]")).as_py():
        values = pa.array(map(unquoted, values.to_pylist()), values.type)
    return pc.if_else(is_missing, None, values).take(coded.indices)


def dense_columns(
    rows: Sequence[Line], width: int, missing: Iterable[str], content: Content
) -> Callable[[int], pa.ChunkedArray]:
    """Split rows at commas, blanks or both: whichever gives the first one its width."""
    ways = (_BY_COMMAS, _BY_EITHER, _BY_BLANKS)
    first = " " + rows[0].text if rows else ""
    way = min(ways, key=lambda way: abs(len(way.findall(first)) - width))
    texts = pa.array([row.text for row in rows], pa.large_string())
    irregular = "['\",]" if way is _BY_EITHER else "['\"]"
    if pc.any(pc.match_substring_regex(texts, irregular)).as_py():
        split = (way.findall(" " + row.text) for row in rows)
        tokens = pa.array(split, pa.large_list(pa.large_string()))
    else:
        tokens = (
            pc.split_pattern(texts, ",") if way is _BY_COMMAS else pc.utf8_split_whitespace(texts)
        )
    lengths = pc.list_value_length(tokens).to_numpy()
    if len(wrong := np.flatnonzero(lengths != width)):
        split_rows = tokens.to_pylist()
        for place in wrong.tolist():
            number, text = rows[place]
            split_rows[place] = words_in(text)
            if len(split_rows[place]) != width:
                raise PawlakError(
                    f"Row {number} of {content.title} has {lengths[place]} values, but {width} "
                    f"attributes are declared. Mend it, or use --skip-rows {number} to leave "
                    "it out."
                )
        tokens = pa.array(split_rows, tokens.type)
    return columns_in(tokens.flatten(), width, missing)


def columns_in(
    tokens: pa.Array, width: int, missing: Iterable[str]
) -> Callable[[int], pa.ChunkedArray]:
    """The columns of tokens that are listed row after row."""
    return partial(_column, values_of(tokens, missing), width)


def _column(cells: pa.Array, width: int, place: int) -> pa.ChunkedArray:
    return pa.chunked_array([cells.take(np.arange(place, len(cells), width)).cast(pa.string())])


def with_roles(source: Source, attributes: Sequence[Attribute]) -> Source:
    """A source with the decision and the kinds that are declared for its columns."""
    named = list(zip(source.names, attributes, strict=True))
    decision = tuple(name for name, each in named if each.is_decision)
    return replace(source, decision=decision, declared={n: a.kind for n, a in named if a.kind})


def declared_source(
    content: Content,
    hints: FileOptions,
    attributes: Sequence[Attribute],
    rows: Sequence[Line],
    fetch: Callable[[int], pa.ChunkedArray],
    notes: Sequence[str] = (),
) -> Source:
    """A table whose rows are numbered by their lines."""
    notes = list(notes)
    if hints.skip_rows:
        notes.append(f"Left out {rows_named(sorted(hints.skip_rows))}, as asked.")
    source = Source(
        distinct_names([attribute.name for attribute in attributes], notes),
        len(rows),
        fetch,
        content.path,
        np.array([row.number for row in rows], np.int64),
        raw_text=True,
        decimal=hints.decimal or ".",
        notes=tuple(notes),
    )
    return with_roles(source, attributes)
