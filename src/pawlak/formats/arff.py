"""Weka's ARFF, dense or sparse, and KEEL's dialect of it."""

import re
import shutil
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pawlak.errors import PawlakError
from pawlak.formats.content import Content
from pawlak.formats.declared import (
    ESCAPES,
    QUOTED,
    Attribute,
    Line,
    declared_source,
    dense_columns,
    lines_before,
    listed,
    meaningful_lines,
    misread,
    unquoted,
    values_of,
)
from pawlak.formats.options import Hints
from pawlak.table.source import Source

OPENING = r"@relation(?:\s|$)|@attribute\s"
MISSING = ("?", "<null>")

# Integers may be codes as well as amounts, so they are judged by their values.
_ATTRIBUTE = re.compile(
    rf"@attribute\s+(?P<name>{QUOTED}|[^\s{{]+)\s*"
    r"(?:\{(?P<values>.*)\}|(?P<number>numeric|real)\b.*|(?:integer|string|date)\b.*)",
    re.IGNORECASE,
)
_ROLE = re.compile(r"@(input|output)s?\b(.*)", re.IGNORECASE)
_BEFORE_COMMENT = re.compile(rf"(?:{QUOTED}|[^%'\"]++|(?<!\s)%)*+(?=%)")
_PAIR = re.compile(rf"\s*+(\d{{1,9}})\s++({QUOTED}|[^,]++)\s*+(?:,|$)|(\S.*)")


def read_arff(content: Content, hints: Hints) -> Source:
    """An ARFF or KEEL file's columns."""
    lines = map(_without_comment, meaningful_lines(content, hints, "%"))
    attributes: list[Attribute] = []
    omitted: list[str] = []
    roles: dict[str, set[str]] = {}
    for line in lines_before(lines, "@data", content):
        if found := _ATTRIBUTE.fullmatch(line.text):
            name, values = unquoted(found["name"]), found["values"]
            if values is None:
                attributes.append(Attribute(name, "numeric" if found["number"] else None))
            else:
                attributes.append(Attribute(name, "nominal"))
            omitted.append("0" if values is None else listed(values)[0])
        elif found := _ROLE.fullmatch(line.text):
            roles.setdefault(found[1].lower(), set()).update(map(unquoted, listed(found[2])))
        elif not line.text.lower().startswith("@relation"):
            raise misread(line, content, "@attribute, a name and numeric, string, date or {values}")

    inputs, outputs = (roles.get(role, set()) - {""} for role in ("input", "output"))
    if unknown := (inputs | outputs) - {attribute.name for attribute in attributes}:
        raise PawlakError(
            f"{content.title} lists {min(unknown)!r} as an input or output, but has no such "
            "attribute. Mend the name."
        )
    if inputs and not outputs and attributes[-1].name not in inputs:
        outputs = {attributes[-1].name}
    used = inputs | outputs
    attributes = [
        Attribute(name, "ignored" if inputs and name not in used else kind, name in outputs)
        for name, kind, _ in attributes
    ]
    rows = list(lines)
    if any(row.text[0] == "{" for row in rows):
        fetch = _sparse_columns(rows, omitted, content)
    else:
        fetch = dense_columns(rows, len(attributes), MISSING, content)
    return declared_source(content, hints, attributes, rows, fetch)


def _without_comment(line: Line) -> Line:
    found = "%" in line.text and _BEFORE_COMMENT.match(line.text)
    return Line(line.number, found[0].rstrip()) if found else line


def _sparse_columns(
    rows: Sequence[Line], omitted: Sequence[str], content: Content
) -> Callable[[int], pa.ChunkedArray]:
    """Keep only the stated cells, and fill a column in when it is asked for."""
    width = len(omitted)
    counts, places, tokens = [], [], []
    for row in rows:
        if row.text[0] == "{":
            pairs = _PAIR.findall(row.text[1:-1].strip())
            cells = {int(place): token for place, token, _ in pairs if place}
            sound = (
                row.text[-1] == "}" and len(cells) == len(pairs) and max(cells, default=0) < width
            )
        else:
            cells = dict(enumerate(listed(row.text)))
            sound = len(cells) == width
        if not sound:
            raise misread(row, content, f"a row of {width} values, or {{index value, ...}} from 0,")
        counts.append(len(cells))
        places += list(cells)
        tokens += list(cells.values())
    order = np.argsort(places, kind="stable")
    starts = np.searchsorted(np.array(places)[order], np.arange(width + 1))
    row_of = np.arange(len(rows)).repeat(counts)
    values = values_of(pa.array([*tokens, *omitted], pa.string()), MISSING)
    return partial(_filled_in, values, order, starts, row_of, len(rows))


def _filled_in(
    values: pa.Array, order: Any, starts: Any, row_of: Any, n_rows: int, place: int
) -> pa.ChunkedArray:
    stated = order[starts[place] : starts[place + 1]]
    chosen = np.full(n_rows, len(order) + place)
    chosen[row_of[stated]] = stated
    return pa.chunked_array([values.take(chosen)])


def write_arff(batches: pa.RecordBatchReader, path: Path) -> None:
    """Write ARFF. Its header lists each column's values, so the rows wait in a scratch file."""
    kinds = [_declared_type(kind) for kind in batches.schema.types]
    seen: list[dict[str, None]] = [{} for _ in kinds]
    with tempfile.TemporaryFile(dir=path.parent) as rows, path.open("wb") as file:
        for batch in batches:
            columns = [_tokens(column) for column in batch.columns]
            for kind, values, column in zip(kinds, seen, columns, strict=True):
                if not kind:
                    values.update(dict.fromkeys(column.unique().drop_null().to_pylist()))
            lines = pc.binary_join_element_wise(
                *columns, ",", null_handling="replace", null_replacement="?"
            )
            rows.write("".join(f"{line}\n" for line in lines.to_pylist()).encode())
        stem = path.stem.encode(errors="replace").decode()
        relation, *names = _quoted(pa.array([stem, *batches.schema.names])).to_pylist()
        file.write(f"@relation {relation}\n\n".encode())
        for name, kind, values in zip(names, kinds, seen, strict=True):
            declared = kind or (f"{{{','.join(values)}}}" if values else "string")
            file.write(f"@attribute {name} {declared}\n".encode())
        file.write(b"\n@data\n")
        rows.seek(0)
        shutil.copyfileobj(rows, file)


def _declared_type(kind: pa.DataType) -> str | None:
    """None stands for a list of values."""
    if pa.types.is_integer(kind):
        return "integer"
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return "numeric"
    return "date yyyy-MM-dd" if pa.types.is_date(kind) else None


def _tokens(column: pa.Array) -> pa.Array:
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    texts = column.cast(pa.string())
    return pc.if_else(
        pc.is_in(pc.utf8_trim_whitespace(texts), pa.array(["", "?"])), None, _quoted(texts)
    )


def _quoted(texts: pa.Array) -> pa.Array:
    special = pc.match_substring_regex(texts, r"""(?i)[\pC\pZ,'"%{}\\]|^(<null>|\?|)$""")
    if not pc.any(special).as_py():
        return texts
    escaped = pc.replace_substring_regex(texts, r"[\\']", r"\\\0")
    for letter, character in ESCAPES.items():
        escaped = pc.replace_substring(escaped, character, "\\" + letter)
    return pc.if_else(special, pc.binary_join_element_wise("'", escaped, "'", ""), texts)
