"""Rseslib's data files, whose header opens the file or stands beside it."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from pawlak.data.source import Declared, Source
from pawlak.formats.content import Content
from pawlak.formats.declared import (
    QUOTED,
    Attribute,
    Line,
    declared_source,
    dense_columns,
    lines_before,
    meaningful_lines,
    misread,
    unquoted,
)
from pawlak.formats.limits import check_width
from pawlak.options import FileOptions

OPENING = r"\\beginheader"
# A lone header is not a table, but it is known, so that it is not taken for one.
HEADER_OPENING = r"missing_value\s|\S++\s++(?:conditional|decision|skip)\s*+,\s*+n(?:umeric|ominal)"

_NAMED = re.compile(rf"({QUOTED}|[^\s,]+)[\s,=]+(.*)")
_WORDS = {"conditional", "decision", "skip", "text", "numeric", "nominal"}


def header_beside(path: Path | None) -> Path | None:
    """The .hdr file that belongs to a data file."""
    if path and path.suffix.lower() in (".dat", ".data", ".trn", ".tst"):
        headers = (path.with_suffix(suffix) for suffix in (".hdr", ".HDR"))
        return next((header for header in headers if header.is_file()), None)
    return None


def read_rseslib(content: Content, hints: FileOptions) -> Source:
    """The columns of a file that opens with its header."""
    lines = meaningful_lines(content, hints, "#")
    next(lines, None)
    attributes, missing = _read_header(lines_before(lines, r"\endheader", content), content)
    rows = list(lines)
    fetch = dense_columns(rows, len(attributes), missing, content)
    return declared_source(content, hints, attributes, rows, fetch)


def read_with_header(content: Content, hints: FileOptions, path: Path) -> Source:
    """The columns of a file whose header is another file."""
    header = replace(content, path=path, piped=None)
    lines = meaningful_lines(header, FileOptions(), "#", r"\beginheader", r"\endheader")
    attributes, missing = _read_header(lines, header)
    rows = list(meaningful_lines(content, hints, "#"))
    fetch = dense_columns(rows, len(attributes), missing, content)
    notes = [f"Took the columns from {path.name}."]
    return declared_source(content, hints, attributes, rows, fetch, notes)


def _read_header(lines: Iterable[Line], content: Content) -> tuple[list[Attribute], list[str]]:
    attributes: list[Attribute] = []
    missing = ["?"]
    for line in lines:
        found = _NAMED.fullmatch(line.text)
        words = set(re.findall(r"[^\s,]+", found[2].lower())) if found else set()
        if found and found[1].lower() == "missing_value":
            missing += words
        elif found and words and words <= _WORDS:
            kind: Declared = "numeric" if "numeric" in words else "nominal"
            kind = "ignored" if words & {"skip", "text"} else kind
            attributes.append(Attribute(unquoted(found[1]), kind, "decision" in words))
            check_width(len(attributes), content.title)
        else:
            raise misread(line, content, "a name, its role, and numeric or nominal")
    return attributes, missing
