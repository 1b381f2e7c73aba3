"""Saving a table, in the format that the file name asks for."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from pawlak import progress
from pawlak.data.cells import Cells
from pawlak.data.parsing.cleaning import Cleaner
from pawlak.data.source import Name, Source
from pawlak.data.storage import IN_MEMORY, Storage
from pawlak.errors import PawlakError
from pawlak.formats.arff_writing import write_arff
from pawlak.formats.csv_writing import COMPRESSIONS, delimited_lines, write_delimited
from pawlak.formats.latex import tabular
from pawlak.formats.numerals import as_numbers
from pawlak.formats.output import replacing
from pawlak.formats.parquet import write_parquet
from pawlak.formats.xlsx_writing import SHEET_ROWS, sheet_limit_error, write_workbook

# A writer takes the rows, the file to write them to, and the name that the file will get.
Writer = Callable[[pa.RecordBatchReader, Path, Path], None]
Writable: TypeAlias = Mapping[Name, Cells] | pa.RecordBatchReader

WRITERS: dict[str, Writer] = {
    ".csv": write_delimited,
    ".tsv": write_delimited,
    ".parquet": write_parquet,
    ".xlsx": write_workbook,
    ".arff": write_arff,
}
CELLS_PER_BATCH = 1 << 22
FEWEST_BATCH_ROWS = 1 << 14


def writer_for(path: Path) -> Writer:
    """The writer that a file name asks for."""
    compressed = path.suffix in COMPRESSIONS
    writer = WRITERS.get((path.with_suffix("") if compressed else path).suffix.lower())
    if writer is None or (compressed and writer is not write_delimited):
        endings = ", ".join(WRITERS)
        raise PawlakError(f"Cannot tell which format {path} should have. End it in: {endings}.")
    return writer


def write_columns(
    source: Source,
    names: Iterable[Name],
    target: str | os.PathLike[str],
    decision: Iterable[Name] = (),
    *,
    verbatim: bool = False,
) -> None:
    """Write these columns, in their own order and with their original values.

    ARFF has no other way to mark a decision than to put it last and list its values.
    """
    is_arff = writer_for(Path(target)) is write_arff
    last = set(map(source.position, decision)) if is_arff else set()
    columns, cleaner = {}, Cleaner(source)
    for position in sorted(map(source.position, names), key=lambda p: (p in last, p)):
        name = source.names[position]
        if position in last:
            columns[name] = _as_arrow(source.fetch(position)).cast(pa.large_string())
        else:
            columns[name] = stored_cells(cleaner, name, Path(target))
    write_table(columns, target, source.origin, storage=source.storage, verbatim=verbatim)


def stored_cells(cleaner: Cleaner, name: Name, target: Path | None) -> pa.ChunkedArray:
    """A column's original values, as numbers if the target has types and nothing is lost."""
    source = cleaner.source
    cells = _as_arrow(source.fetch(source.position(name)))
    has_types = source.n_rows and target and writer_for(target) is not write_delimited
    if has_types and source.raw_text and not source.is_categorical(source.position(name)):
        cells = as_numbers(cells, cleaner)
    return source.storage.keep_column(cells)


def with_added(
    source: Source, added: Iterable[pa.Table], target: Path | None
) -> pa.RecordBatchReader:
    """A table's original columns, and more columns that are made a part of the rows at a time."""
    cleaner, parts = Cleaner(source), iter(added)
    own = {str(name): stored_cells(cleaner, name, target) for name in source.names}

    def batches(part: pa.Table, first: int) -> pa.RecordBatchReader:
        columns: dict[Any, Any] = {n: cells.slice(first, len(part)) for n, cells in own.items()}
        return _sliced(
            columns | dict(zip(part.column_names, part.columns, strict=True)), source.storage
        )

    def every_batch(head: pa.RecordBatchReader, done: int) -> Iterator[pa.RecordBatch]:
        yield from head
        for part in parts:
            yield from batches(part, done)
            done += len(part)

    head = batches(part := next(parts), 0)
    return pa.RecordBatchReader.from_batches(head.schema, every_batch(head, len(part)))


def write_table(
    table: Writable,
    target: str | os.PathLike[str],
    *inputs: Path | None,
    storage: Storage = IN_MEMORY,
    verbatim: bool = False,
) -> None:
    """Write named columns or a stream of batches: whole or not at all, and never over an input.

    With `verbatim`, CSV cells that a spreadsheet would run as formulas are not escaped.
    """
    write = writer_for(Path(target))
    if isinstance(table, Mapping):
        if not table:
            raise PawlakError(f"No column is left to write to {target}, so no file was made.")
        if write is write_workbook and len(next(iter(table.values()))) >= SHEET_ROWS:
            raise sheet_limit_error(SHEET_ROWS - 1, "rows")
    if write is write_delimited:
        write = partial(write_delimited, verbatim=verbatim)
    with replacing(target, *inputs) as draft, _reporting_unfit_types(str(target)):
        write(_batches(table, str(target), storage), draft, Path(target))


def write_result(
    table: pa.Table, target: str | os.PathLike[str], *inputs: Path | None, verbatim: bool = False
) -> None:
    """Save a small table of figures or text, as LaTeX if the name ends in .tex."""
    if Path(target).suffix.lower() != ".tex":
        write_table(table.to_reader(), target, *inputs, verbatim=verbatim)
        return
    columns = {
        name: [f"{c:.3f}" if isinstance(c, float) else None if c is None else str(c) for c in cells]
        for name, cells in table.to_pydict().items()
    }
    with replacing(target, *inputs) as draft:
        draft.write_text(tabular(columns), encoding="utf-8")


def csv_text(table: Writable, storage: Storage, *, verbatim: bool) -> Iterator[str]:
    """Yield a table as CSV text, in pieces of whole lines."""
    with _reporting_unfit_types("CSV"):
        for lines in delimited_lines(_batches(table, "CSV", storage), ",", verbatim=verbatim):
            yield lines.to_pybytes().decode()


@contextmanager
def _reporting_unfit_types(title: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise PawlakError(f"Cannot write {title}: {error}. Write Parquet instead.") from error


def _sliced(table: Mapping[Name, Cells], storage: Storage) -> pa.RecordBatchReader:
    whole = pa.table({str(name): _as_arrow(cells) for name, cells in table.items()})
    cells = CELLS_PER_BATCH // 8 if storage.on_disk else CELLS_PER_BATCH
    step = max(cells // len(table), FEWEST_BATCH_ROWS)
    parts = (whole.slice(start, step).combine_chunks() for start in range(0, len(whole), step))
    batches = (batch for part in parts for batch in part.to_batches())
    return pa.RecordBatchReader.from_batches(whole.schema, batches)


def _batches(table: Writable, title: str, storage: Storage) -> pa.RecordBatchReader:
    """Cut a table into batches that fit the memory budget, with dictionaries decoded."""
    table = _sliced(table, storage) if isinstance(table, Mapping) else table
    schema = pa.schema((field.name, _plain(field.type)) for field in table.schema)

    def plain_batches(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        done = 0
        for batch in batches:
            progress.report(f"Writing {title} from row {done + 1:,}")
            done += len(batch)
            yield batch.cast(schema)
            storage.release()

    return pa.RecordBatchReader.from_batches(schema, plain_batches(table))


def _plain(kind: pa.DataType) -> pa.DataType:
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def _as_arrow(cells: Any) -> pa.ChunkedArray:
    if isinstance(cells, np.ndarray) and cells.dtype == object:
        cells = pa.array([None if cell is None else str(cell) for cell in cells], pa.string())
    cells = cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
    return cells.cast(_plain(cells.type))
