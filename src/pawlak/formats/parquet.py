"""Parquet files."""

from pathlib import Path

from pawlak.table.source import Source


def read_parquet(path: Path) -> Source:
    """A Parquet file's columns."""
    import pyarrow.parquet as pq

    table = pq.ParquetFile(path).read()
    return Source(tuple(table.column_names), table.num_rows, table.column, path, row_numbers=1)
