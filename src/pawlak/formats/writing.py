"""Saving some of a table's columns, in the format that the file name asks for."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pyarrow as pa

from pawlak import progress
from pawlak.errors import PawlakError
from pawlak.formats.delimited import write_delimited
from pawlak.formats.output import replacing
from pawlak.formats.parquet import write_parquet
from pawlak.table.source import Cells, Name, Source

WRITERS: dict[str, Callable[[pa.Table, Path], None]] = {
    ".csv": write_delimited,
    ".tsv": write_delimited,
    ".parquet": write_parquet,
}
COMPRESSIONS = (".gz", ".bz2", ".zst", ".lz4")


def writer_for(path: Path) -> Callable[[pa.Table, Path], None]:
    """The writer that a file name asks for."""
    compressed = path.suffix in COMPRESSIONS
    writer = WRITERS.get((path.with_suffix("") if compressed else path).suffix.lower())
    if writer is None or (compressed and writer is not write_delimited):
        endings = ", ".join(WRITERS)
        raise PawlakError(f"Cannot tell which format {path} should have. End it in: {endings}.")
    return writer


def write_columns(source: Source, names: Iterable[Name], target: str | os.PathLike[str]) -> None:
    """Write these columns, in their own order and with their original values."""
    write = writer_for(Path(target))
    positions = sorted(map(source.position, names))
    if not positions:
        raise PawlakError(f"No column is left to write to {target}, so no file was made.")
    table = pa.table({str(source.names[p]): _as_arrow(source.fetch(p)) for p in positions})
    progress.report(f"Writing {target}")
    with replacing(target, source.path) as draft:
        write(table, draft)


def _as_arrow(cells: Cells) -> Cells:
    if isinstance(cells, np.ndarray) and cells.dtype == object:
        return pa.array([None if cell is None else str(cell) for cell in cells], pa.string())
    return cells
