"""Parquet files and folders, read a column at a time."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from pawlak.data.cells import categorical, in_common_type
from pawlak.data.source import Declared, Name, Source
from pawlak.formats.content import Content, reporting_read_errors
from pawlak.formats.heading import distinct_names
from pawlak.formats.limits import check_width
from pawlak.options import FileOptions

MAGIC = b"PAR1"

# The columns, the number of rows, a function that reads one column, and notes.
Opened = tuple[pa.Schema, int, Callable[[int], pa.ChunkedArray], list[str]]


def is_parquet(content: Content) -> bool:
    """Whether this is a folder, or a file that starts with PAR1 and then binary data."""
    if content.path and content.path.is_dir():
        return True
    return content.magic().startswith(MAGIC) and not content.magic().decode("latin1").isprintable()


def read_parquet(content: Content, options: FileOptions) -> Source:
    """The columns of a file or a folder. An index that pandas saved is declared ignored."""
    options.refuse("Parquet", *vars(options))
    path = content.path
    opened = _open_folder(path) if path and path.is_dir() else _open_file(content)
    schema, n_rows, read, notes = opened
    check_width(len(schema), content.title)

    def fetch(place: int) -> pa.ChunkedArray:
        with reporting_read_errors(content.title):
            if len(cells := read(place)) != n_rows:
                raise OSError("a column's length is not the table's")
            # Kernels do not check that a dictionary's indices are in range.
            cells.validate(full=True)
            return in_common_type(cells)

    saved = schema.pandas_metadata or {}
    # Parquet itself forgets that a column of numbers was a category.
    columns = saved.get("columns", [])
    nominal = [column["field_name"] for column in columns if column["pandas_type"] == "categorical"]
    declared: dict[Name, Declared] = dict.fromkeys(nominal, "nominal")
    declared |= categorical(schema)
    declared |= {name: "ignored" for name in saved.get("index_columns", []) if type(name) is str}
    names = distinct_names(schema.names, notes)
    return Source(names, n_rows, fetch, path, 1, declared=declared, notes=tuple(notes))


def _open_file(content: Content) -> Opened:
    import pyarrow.parquet as pq

    # Without the unit, Spark's INT96 timestamps overflow outside the years 1677 to 2262.
    reader = partial(pq.ParquetFile, content.packed(), coerce_int96_timestamp_unit="us")
    opened = reader()
    schema, metadata = opened.schema_arrow, opened.metadata
    texts = [f.name for f in schema if f.type in (pa.string(), pa.large_string())]
    # A reader serves one thread, and making one costs some work for every column.
    own = threading.local()

    def read(place: int) -> pa.ChunkedArray:
        if not hasattr(own, "file"):
            own.file = reader(metadata=metadata, read_dictionary=texts)
        # `ParquetFile.read` costs five times as much a column, and cannot tell equal names apart.
        return own.file.reader.read_column(place)

    return schema, metadata.num_rows, read, []


def _open_folder(path: Path) -> Opened:
    from pawlak.formats.parquet_folder import open_folder

    dataset, notes = open_folder(path, MAGIC)
    names = dataset.schema.names

    def read(place: int) -> pa.ChunkedArray:
        return dataset.to_table(columns={"cells": pc.field(names[place])}).column(0)

    return dataset.schema, dataset.count_rows(), read, notes


def write_parquet(batches: pa.RecordBatchReader, draft: Path, _: Path) -> None:
    """Write a Parquet file, with a row group for each batch."""
    import pyarrow.parquet as pq

    with pq.ParquetWriter(draft, batches.schema) as writer:
        for batch in batches:
            writer.write_batch(batch)
