"""Rseslib's data files, whose header opens the file or stands beside it."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from pawlak.data.source import Declared, Source
from pawlak.formats.content import Content
from pawlak.formats.declared import QUOTED, DeclaredColumn, DeclaredFile, Line, unquoted
from pawlak.formats.limits import check_width
from pawlak.options import FileOptions

OPENING = r"\\beginheader"
# Recognises a header file, so that it is not read as a table.
HEADER_OPENING = r"missing_value\s|\S++\s++(?:conditional|decision|skip)\s*+,\s*+n(?:umeric|ominal)"

_NAMED = re.compile(rf"({QUOTED}|[^\s,]+)[\s,=]+(.*)")
_WORDS = {"conditional", "decision", "skip", "text", "numeric", "nominal"}


def header_beside(path: Path | None) -> Path | None:
    """The .hdr file that belongs to a data file."""
    if path and path.suffix.lower() in (".dat", ".data", ".trn", ".tst"):
        headers = (path.with_suffix(suffix) for suffix in (".hdr", ".HDR"))
        return next((header for header in headers if header.is_file()), None)
    return None


def read_rseslib(content: Content, options: FileOptions, header_path: Path | None = None) -> Source:
    """Read a data file whose header is at its start, or in the file at `header_path`."""
    file = DeclaredFile(content, options)
    lines = file.lines("#", r"\beginheader")
    if header_path:
        header = DeclaredFile(replace(content, path=header_path, in_memory=None), FileOptions())
        columns, missing = _read_header(header.lines("#", r"\beginheader", r"\endheader"), header)
        file.notes.append(f"Took the columns from {header_path.name}.")
    else:
        columns, missing = _read_header(file.lines_before(lines, r"\endheader"), file)
    return file.dense_source(columns, list(lines), missing)


def _read_header(
    lines: Iterable[Line], file: DeclaredFile
) -> tuple[list[DeclaredColumn], list[str]]:
    """Parse header lines into the columns and the marks for a missing value."""
    attributes: list[DeclaredColumn] = []
    missing = ["?"]
    for line in lines:
        found = _NAMED.fullmatch(line.text)
        words = set(re.findall(r"[^\s,]+", found[2].lower())) if found else set()
        if found and found[1].lower() == "missing_value":
            missing += words
        elif found and words and words <= _WORDS:
            kind: Declared = "numeric" if "numeric" in words else "nominal"
            kind = "ignored" if words & {"skip", "text"} else kind
            attributes.append(DeclaredColumn(unquoted(found[1]), kind, "decision" in words))
            check_width(len(attributes), file.content.title)
        else:
            raise file.error(line, "a name, its role, and numeric or nominal")
    return attributes, missing
