"""Weka's ARFF, dense or sparse, and KEEL's dialect of it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from pawlak.data.parsing.numbers import try_cast
from pawlak.data.parsing.times import parse_times
from pawlak.data.source import Declared, Source
from pawlak.errors import PawlakError
from pawlak.formats.content import Content
from pawlak.formats.declared import (
    QUOTED,
    DeclaredColumn,
    DeclaredFile,
    Fetch,
    Line,
    dense_columns,
    split_at_commas,
    split_words,
    token_values,
    unquoted,
)
from pawlak.options import FileOptions

OPENING = r"@relation(?:\s|$)|@attribute\s"
MISSING = ("?", "<null>")

# Integers may be codes as well as amounts, so they are judged by their values.
KINDS: dict[str, Declared | None] = {
    "numeric": "numeric",
    "real": "numeric",
    "integer": None,
    "string": "nominal",
    "date": None,
}
DEFAULT_DATE = "yyyy-MM-dd'T'HH:mm:ss"
# Java's date fields as `strptime` codes. A field's length matters only where it is listed.
DATE_FIELDS = {"yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "D": "%j"}
DATE_FIELDS |= {"H": "%H", "h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p"}
DATE_FIELDS |= {"EEEE": "%A", "E": "%a", "Z": "%z", "X": "%z", "z": "%Z"}

_ATTRIBUTE = re.compile(
    rf"@attribute\s+(?P<name>{QUOTED}|[^\s{{]+)\s*"
    rf"(?:\{{(?P<values>.*)\}}|(?P<kind>{'|'.join(KINDS)})\b\s*(?P<detail>.*))",
    re.IGNORECASE,
)
_ROLE = re.compile(r"@(input|output)s?\b(.*)", re.IGNORECASE)
_BEFORE_COMMENT = re.compile(rf"(?:{QUOTED}|[^%'\"]++)*+(?=%)")
_PAIR = re.compile(rf"\s*+(\d{{1,9}})\s++({QUOTED}|[^,]++)\s*+(?:,|$)|(\S.*)")
_WEIGHT = re.compile(r"\{\s*+([-+.\deE]++)\s*+\}")


def read_arff(content: Content, options: FileOptions) -> Source:
    """Read an ARFF or KEEL file, with its row weights if it has any."""
    file = DeclaredFile(content, options)
    lines = map(_without_comment, file.lines("%"))
    attributes: list[DeclaredColumn] = []
    omitted: list[str] = []
    dates: dict[int, str] = {}
    roles: dict[str, set[str]] = {"input": set(), "output": set()}
    for line in file.lines_before(lines, "@data"):
        if found := _ATTRIBUTE.fullmatch(line.text):
            kind, values = (found["kind"] or "").lower(), found["values"]
            if kind == "date":
                dates[len(attributes)] = unquoted(found["detail"]) or DEFAULT_DATE
            attributes.append(DeclaredColumn(unquoted(found["name"]), KINDS.get(kind, "nominal")))
            omitted.append("0" if values is None else _first_value(values))
        elif found := _ROLE.fullmatch(line.text):
            roles[found[1].lower()].update(map(unquoted, split_at_commas(found[2])))
        elif not line.text.lower().startswith("@relation"):
            raise file.error(line, "@attribute, a name and numeric, string, date or {values}")

    rows, weights = _without_weights(list(lines), file)
    if any(row.text[0] == "{" for row in rows):
        fetch = _sparse_columns(rows, omitted, file)
    else:
        fetch = dense_columns(rows, len(attributes), MISSING, content)
    times = {place: _parse_dates(fetch(place), java, rows, file) for place, java in dates.items()}
    fetch = partial(_time_or_text, times, fetch)
    source = file.source(_with_keel_roles(attributes, roles, file), rows, fetch)
    return replace(source, weights=weights)


def _without_comment(line: Line) -> Line:
    found = "%" in line.text and _BEFORE_COMMENT.match(line.text)
    return Line(line.number, found[0].rstrip()) if found else line


def _first_value(values: str) -> str:
    """The first declared value of a nominal attribute, which a sparse row may omit."""
    items = split_at_commas(values)
    return next(iter(items if len(items) > 1 else split_words(values)), "?")


def _with_keel_roles(
    attributes: list[DeclaredColumn], roles: dict[str, set[str]], file: DeclaredFile
) -> list[DeclaredColumn]:
    """Apply KEEL's @inputs and @outputs: outputs are decisions, unlisted ones are ignored."""
    inputs, outputs = roles["input"] - {""}, roles["output"] - {""}
    if unknown := (inputs | outputs) - {attribute.name for attribute in attributes}:
        raise PawlakError(
            f"{file.content.title} lists {min(unknown)!r} as an input or output, but has no such "
            "attribute. Mend the name."
        )
    if inputs and not outputs and attributes[-1].name not in inputs:
        outputs = {attributes[-1].name}
    used = inputs | outputs
    return [
        DeclaredColumn(name, "ignored" if inputs and name not in used else kind, name in outputs)
        for name, kind, _ in attributes
    ]


def _without_weights(rows: list[Line], file: DeclaredFile) -> tuple[list[Line], Any]:
    """Take off weights such as {5} that end rows. The weights are None if all of them are 1."""
    weights = np.ones(len(rows))
    for place, row in enumerate(rows):
        start = row.text.rfind("{") if row.text[-1] == "}" else 0
        if start > 0 and (found := _WEIGHT.fullmatch(row.text, start)):
            try:
                weights[place] = float(found[1])
            except ValueError:
                raise file.error(row, "a row whose weight is a number") from None
            rows[place] = Line(row.number, row.text[:start].rstrip(", \t") or "?")
    return rows, weights if (weights != 1).any() else None


def _parse_dates(
    texts: pa.ChunkedArray, java_format: str, rows: Sequence[Line], file: DeclaredFile
) -> pa.ChunkedArray:
    """Parse a column by its declared Java date format, or as ISO dates if that fails."""

    def translated(found: re.Match[str]) -> str:
        if found[1]:
            return DATE_FIELDS.get(found[0]) or DATE_FIELDS.get(found[1], found[0])
        return (found[0].strip("'") or "'").replace("%", "%%")

    pattern = re.sub(r"([A-Za-z])\1*|'[^']*'|%", translated, java_format)
    with suppress(ValueError, re.error):
        return pa.chunked_array([parse_times(texts.combine_chunks(), pattern)])
    # Files that Weka did not write often have ISO dates under any declaration.
    if (times := try_cast(texts, pa.date32(), pa.timestamp("us"))) is not None:
        return times
    for row, text in zip(rows, texts, strict=True):
        try:
            parse_times(pa.array([text]), pattern)
        except (ValueError, re.error):
            raise file.error(row, f"a row with a date as {java_format}") from None
    return texts


def _time_or_text(times: dict[int, pa.ChunkedArray], fetch: Fetch, place: int) -> pa.ChunkedArray:
    return times[place] if place in times else fetch(place)


def _sparse_columns(rows: Sequence[Line], omitted: Sequence[str], file: DeclaredFile) -> Fetch:
    """Keep only the stated cells, and fill a column in when it is asked for."""
    width = len(omitted)
    counts, places, tokens = [], [], []
    for row in rows:
        if row.text[0] == "{":
            pairs = _PAIR.findall(row.text[1:-1].strip())
            cells = {int(place): token for place, token, _ in pairs if place}
            in_range = max(cells, default=0) < width
            is_valid = row.text[-1] == "}" and len(cells) == len(pairs) and in_range
        else:
            items = split_at_commas(row.text)
            cells = dict(enumerate(items if len(items) == width else split_words(row.text)))
            is_valid = len(cells) == width
        if not is_valid:
            raise file.error(row, f"a row of {width} values, or {{index value, ...}} from 0,")
        counts.append(len(cells))
        places += list(cells)
        tokens += list(cells.values())
    order = np.argsort(places, kind="stable")
    starts = np.searchsorted(np.array(places)[order], np.arange(width + 1))
    row_of = np.arange(len(rows)).repeat(counts)
    values = token_values(pa.array([*tokens, *omitted], pa.string()), MISSING)
    return partial(_sparse_column, values, order, starts, row_of, len(rows))


def _sparse_column(
    values: pa.Array, order: Any, starts: Any, row_of: Any, n_rows: int, place: int
) -> pa.ChunkedArray:
    stated = order[starts[place] : starts[place + 1]]
    chosen = np.full(n_rows, len(order) + place)
    chosen[row_of[stated]] = stated
    return pa.chunked_array([values.take(chosen)])
