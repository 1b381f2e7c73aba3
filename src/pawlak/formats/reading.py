"""Opening a file as a decision table."""

import os
from pathlib import Path
from typing import Unpack

import pyarrow as pa

from pawlak import progress
from pawlak.errors import PawlakError
from pawlak.formats.delimited import read_delimited
from pawlak.formats.parquet import read_parquet
from pawlak.table.decision_table import Decision, DecisionTable, Default, TableOptions
from pawlak.table.source import Source


def read(
    path: str | os.PathLike[str],
    decision: Decision = Default.LAST_COLUMN,
    **options: Unpack[TableOptions],
) -> DecisionTable:
    """Read a CSV or TSV file, compressed or not, or a Parquet file."""
    return DecisionTable(read_source(Path(path)), decision, **options)


def read_source(path: Path) -> Source:
    """A file's columns, with their original values."""
    progress.report(f"Reading {path}")
    if not path.exists():
        raise PawlakError(f"There is no file {path}. Check the name and the folder.")
    try:
        return read_parquet(path) if path.suffix.lower() == ".parquet" else read_delimited(path)
    except (OSError, UnicodeError, pa.ArrowException) as error:
        raise PawlakError(
            f"Cannot read {path}: {error}. Check that it is a whole table."
        ) from error
