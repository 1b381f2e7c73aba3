"""Parquet files and folders, read a column at a time."""

import threading
from collections.abc import Callable
from pathlib import Path

import pyarrow as pa

from pawlak.errors import PawlakError
from pawlak.formats.content import Content, reporting_damage
from pawlak.formats.declared import Attribute, roles
from pawlak.formats.limits import check_width
from pawlak.formats.options import Hints
from pawlak.table.cells import in_common_type
from pawlak.table.source import Source

MAGIC = b"PAR1"

Opened = tuple[pa.Schema, int, Callable[[int], pa.ChunkedArray]]


def is_parquet(content: Content) -> bool:
    """Whether this is a folder, or a file with Parquet's mark and then no text."""
    if content.path and content.path.is_dir():
        return True
    return content.magic().startswith(MAGIC) and not content.magic().decode("latin1").isprintable()


def read_parquet(content: Content, hints: Hints) -> Source:
    """The columns of a file or a folder. An index that pandas saved is declared ignored."""
    hints.refuse("Parquet", *vars(hints))
    path = content.path
    schema, n_rows, read = _open_folder(path) if path and path.is_dir() else _open_file(content)
    check_width(len(schema), content.title)

    def fetch(place: int) -> pa.ChunkedArray:
        with reporting_damage(content.title):
            if len(cells := read(place)) != n_rows:
                raise OSError("a column's length is not the table's")
            cells.validate(full=True)
            return in_common_type(cells)

    index = (schema.pandas_metadata or {}).get("index_columns", [])
    decision, declared = roles(
        [Attribute(n, "ignored" if n in index else None) for n in schema.names]
    )
    return Source(tuple(schema.names), n_rows, fetch, path, 1, decision=decision, declared=declared)


def _open_file(content: Content) -> Opened:
    import pyarrow.parquet as pq

    file = content.packed()
    opened = pq.ParquetFile(file)
    schema, metadata = opened.schema_arrow, opened.metadata
    texts = [f.name for f in schema if f.type in (pa.string(), pa.large_string())]
    # A reader serves one thread, and making one costs some work for every column.
    own = threading.local()

    def read(place: int) -> pa.ChunkedArray:
        if not hasattr(own, "file"):
            own.file = pq.ParquetFile(file, metadata=metadata, read_dictionary=texts)
        return own.file.reader.read_column(place)

    return schema, metadata.num_rows, read


def _open_folder(path: Path) -> Opened:
    import pyarrow.dataset as ds

    if not any(file.suffix.lower() in (".parquet", ".pq") for file in path.rglob("*")):
        raise PawlakError(f"{path} is a folder with no Parquet files. Name a table's file.")
    dataset = ds.dataset(path, format="parquet", partitioning="hive")
    # The dataset's own schema is the first file's, which would lose the columns of the others.
    schemas = [dataset.schema, *(part.physical_schema for part in dataset.get_fragments())]
    schema = pa.unify_schemas(schemas, promote_options="permissive")
    dataset = ds.dataset(path, schema, "parquet", partitioning="hive")

    def read(place: int) -> pa.ChunkedArray:
        return dataset.to_table(columns={"cells": ds.field(schema.field(place).name)}).column(0)

    return schema, dataset.count_rows(), read


def write_parquet(batches: pa.RecordBatchReader, path: Path) -> None:
    """Write a Parquet file, with a row group for each batch."""
    import pyarrow.parquet as pq

    with pq.ParquetWriter(path, batches.schema) as writer:
        for batch in batches:
            writer.write_batch(batch)
