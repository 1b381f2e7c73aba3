"""Parquet files."""

from pathlib import Path

import pyarrow as pa

from pawlak.table.source import Source


def read_parquet(path: Path) -> Source:
    """A Parquet file's columns."""
    import pyarrow.parquet as pq

    table = pq.ParquetFile(path).read()
    return Source(tuple(table.column_names), table.num_rows, table.column, path, row_numbers=1)


def write_parquet(table: pa.Table, path: Path) -> None:
    """Write a Parquet file."""
    import pyarrow.parquet as pq

    pq.write_table(table, path)
