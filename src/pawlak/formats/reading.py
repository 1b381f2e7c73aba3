"""Opening a file as a decision table, in the format that its content shows."""

import os
import zlib
from dataclasses import replace
from lzma import LZMAError
from pathlib import Path
from typing import Any, Unpack, cast
from zipfile import BadZipFile

import pyarrow as pa

from pawlak import progress
from pawlak.errors import PawlakError
from pawlak.formats.content import Content
from pawlak.formats.delimited import read_delimited
from pawlak.formats.options import FileOptions, Hints
from pawlak.formats.parquet import read_parquet
from pawlak.table.decision_table import Decision, DecisionTable, Default
from pawlak.table.options import TableOptions
from pawlak.table.source import Source

DAMAGE = (OSError, EOFError, pa.ArrowException, BadZipFile, LZMAError, zlib.error)


class ReadOptions(TableOptions, FileOptions, total=False):
    """The keyword options of `read`."""


def read(
    path: str | os.PathLike[str],
    decision: Decision = Default.LAST_COLUMN,
    **options: Unpack[ReadOptions],
) -> DecisionTable:
    """Read a table from a file, or from standard input if the path is `-`.

    The content settles the format and the layout. `encoding`, `separator`, `decimal`, `header`,
    `skip_rows`, `keep_rows` and `sheet` overrule it. Other options go to `DecisionTable`.
    """
    others: dict[str, Any] = dict(options)
    of_file = {name: others.pop(name) for name in FileOptions.__annotations__ if name in others}
    return DecisionTable(read_source(path, **cast(FileOptions, of_file)), decision, **others)


def read_source(path: str | os.PathLike[str], **options: Unpack[FileOptions]) -> Source:
    """A file's columns, with their original values."""
    hints = Hints.of(options)
    if not isinstance(path, str | os.PathLike):
        raise PawlakError("read takes a file's path. Pass a frame to pawlak.DecisionTable.")
    path = Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own fails on Excel's ~$ files)
    progress.report(f"Reading {path}")
    try:
        if path.suffix.lower() == ".parquet" and path.exists():
            return read_parquet(path)
        return _read_text(Content.at(path), hints)
    except DAMAGE as error:
        raise PawlakError(
            f"Cannot read {path}: {error}. Check that it is a whole table."
        ) from error


def _read_text(content: Content, hints: Hints) -> Source:
    """Text is UTF-8 until a byte proves otherwise, so that a clean file pays for no detection."""
    hints.refuse("a text file", "sheet")
    encoding = hints.encoding or "utf-8"
    try:
        return _read_decoded(replace(content, encoding=encoding), hints)
    except UnicodeError:
        detected = None if hints.encoding else content.detect_encoding()
    try:
        if detected:
            source = _read_decoded(replace(content, encoding=detected), hints)
            note = f"Read the text as {detected}. If letters look wrong, use --encoding."
            return replace(source, notes=(note, *source.notes))
    except UnicodeError:
        pass
    raise PawlakError(
        f"Cannot read {content.title} as {detected or encoding} text. Check that it is a table, "
        "and name its encoding with --encoding."
    )


def _read_decoded(content: Content, hints: Hints) -> Source:
    return read_delimited(content, hints)
