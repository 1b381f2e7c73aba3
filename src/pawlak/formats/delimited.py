"""CSV and TSV files."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from pawlak.errors import PawlakError
from pawlak.table.source import Source

SYMBOL = pa.dictionary(pa.int32(), pa.string())


def read_delimited(path: Path) -> Source:
    """A text file's columns, every cell as it was typed."""
    separator = "\t" if ".tsv" in path.suffixes else ","
    ragged: list[Any] = []

    def refuse(row: Any) -> str:
        ragged.append(row)
        return "error"

    def parse(threads: bool) -> pa.Table:
        parsing = csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, invalid_row_handler=refuse
        )
        converting = csv.ConvertOptions(default_column_type=SYMBOL)
        return csv.read_csv(path, csv.ReadOptions(use_threads=threads), parsing, converting)

    for threads in (True, False):
        ragged.clear()
        try:
            table = parse(threads)
        except pa.ArrowInvalid:
            if not ragged:
                raise
        else:
            return Source(tuple(table.column_names), table.num_rows, table.column, path, 2)
    row = ragged[0]
    raise PawlakError(
        f"Row {row.number} of {path} has {row.actual_columns} cells, but the header has "
        f"{row.expected_columns}. Mend the row, or quote values that hold the separator."
    )


def write_delimited(table: pa.Table, path: Path) -> None:
    """Write CSV or TSV, with quotes only if some name or value needs them."""
    separator = "\t" if ".tsv" in path.suffixes else ","
    special = f'[{separator}"\r\n]' + ("|^$" if table.num_columns == 1 else "")

    def quoting(*columns: Any) -> str:
        texts = (column.cast(pa.large_string()) for column in columns)
        needed = any(pc.any(pc.match_substring_regex(text, special)).as_py() for text in texts)
        return "needed" if needed else "none"

    options = csv.WriteOptions(
        delimiter=separator,
        quoting_style=quoting(*table.columns),
        quoting_header=quoting(pa.array(table.column_names)),
    )
    with pa.output_stream(path) as stream:
        csv.write_csv(table, stream, options)
