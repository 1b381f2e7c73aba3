"""Reading a file's columns, in the format that its content shows."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from pawlak import progress
from pawlak.data.source import Source
from pawlak.data.storage import BYTES_PER_COLUMN, Budget
from pawlak.errors import PawlakError
from pawlak.formats import arff, isf, lers, orange, rses, rseslib
from pawlak.formats.content import Content, reporting_read_errors
from pawlak.formats.delimited import read_delimited
from pawlak.formats.matlab import is_matlab, read_matlab
from pawlak.formats.parquet import is_parquet, read_parquet
from pawlak.formats.workbook import is_workbook, read_workbook
from pawlak.options import FileOptions

MOST_COMMENT_LINES = 20_000
ENCODING_REMEDY = "name its encoding as in --encoding cp1252"
# Several of these share the extensions .tab and .dat, so each is recognised by its first lines.
DECLARED_FORMATS = {
    arff.OPENING: arff.read_arff,
    rses.OPENING: rses.read_rses,
    rseslib.OPENING: rseslib.read_rseslib,
    isf.OPENING: isf.read_isf,
    lers.OPENING: lers.read_lers,
}


def read_source(path: str | os.PathLike[str], **keywords: Any) -> Source:
    """Read a file's columns with their original values. The keywords are `FileOptions`."""
    options = FileOptions.of(keywords)
    if not isinstance(path, str | os.PathLike):
        raise PawlakError("read takes a file's path. Pass a frame to pawlak.DecisionTable.")
    path = Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own fails on Excel's ~$ files)
    progress.report(f"Reading {path}")
    with reporting_read_errors(str(path)):
        content = Content.at(path, Budget.of(options.memory))
        if is_parquet(content):
            source = read_parquet(content, options)
        elif is_matlab(content):
            source = read_matlab(content, options)
        else:
            source = (read_workbook if is_workbook(content) else _read_text)(content, options)
    content.budget.require(source.n_rows, content.title)
    content.budget.require_columns(len(source.names), BYTES_PER_COLUMN, content.title)
    origin = source.path and source.path.absolute()
    return replace(source, budget=content.budget, origin=origin, read_options=keywords)


def with_names(source: Source, names: set[str]) -> Source:
    """A text file's source, read again with a header if only that gives it these columns.

    A file of few rows or of one column says too little about its own layout.
    """
    path = source.origin if source.separator else None
    if names <= set(map(str, source.names)) or not (path and path.is_file()):
        return source
    given = {key: value for key, value in source.read_options.items() if value is not None}
    for layout in ({"header": True}, {"header": True, "separator": "\t"}):
        with suppress(PawlakError):
            if names <= set((again := read_source(path, **layout | given)).names):
                return again
    return source


def _read_text(content: Content, options: FileOptions) -> Source:
    """Settle the encoding, then read the text once."""
    options.refuse("a text file", "sheet", "variables")
    if not options.encoding:
        content = content.unpacked_if_small()
    encoding = options.encoding or content.detect_encoding()
    try:
        source = _read_decoded(replace(content, encoding=encoding), options)
    except UnicodeError:
        raise PawlakError(
            f"Cannot read {content.title} as {encoding} text. Check that it is a table, "
            f"and {ENCODING_REMEDY}"
        ) from None
    if encoding in (options.encoding, "utf-8"):
        return source
    note = f"Read the text as {encoding}. If letters look wrong, {ENCODING_REMEDY}"
    return replace(source, notes=(note, *source.notes))


def _read_decoded(content: Content, options: FileOptions) -> Source:
    """Choose the reader of a text format by the first lines, and run it."""
    opening = _opening(content)
    for pattern, reader in DECLARED_FORMATS.items():
        if re.match(pattern, opening, re.IGNORECASE):
            return reader(content, options)
    if re.match(rseslib.HEADER_OPENING, opening):
        raise PawlakError(f"{content.title} is only a header. Name the data file beside it.")
    if re.match(r'\[?\s*\{\s*"|<\?xml|<!doctype|<html|<table', opening, re.IGNORECASE):
        raise PawlakError(f"{content.title} is JSON, XML or HTML. Save the table as CSV or xlsx.")
    if options.separator is None and options.header is None:
        if header := rseslib.header_beside(content.path):
            return rseslib.read_rseslib(content, options, header)
        if source := orange.read_three_line_header(content, options):
            return source
    return orange.with_one_line_header(read_delimited(content, options))


def _opening(content: Content) -> str:
    """The first two lines that are not blank or comments."""
    lines = (line.strip()[:1000] for line in islice(content.lines(), MOST_COMMENT_LINES))
    return "\n".join(islice((line for line in lines if line and line[0] not in "%#!"), 2))
