"""Writing CSV and TSV, in which a user's text stays text when a spreadsheet opens it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from pawlak import progress
from pawlak.data.parsing.numbers import PATTERNS, try_cast
from pawlak.formats.texts import may_contain

COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd", ".lz4": "lz4"}
FORMULA = r"^\s*[-+=@]"
HARMLESS = "|".join([r"^[-+]+$", *PATTERNS.values()])
_MAY_OPEN_FORMULA = np.isin(np.arange(256), list(b"-+=@ \t\r\n\f"))
TEXT_TYPES = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def write_delimited(
    batches: pa.RecordBatchReader, draft: Path, target: Path, *, verbatim: bool = False
) -> None:
    """Write CSV or TSV, compressed if the target's name asks for that."""
    separator = "\t" if ".tsv" in map(str.lower, target.suffixes) else ","
    with pa.output_stream(draft, COMPRESSIONS.get(target.suffix)) as stream:
        for lines in delimited_lines(batches, separator, verbatim=verbatim):
            stream.write(lines)


def delimited_lines(
    batches: pa.RecordBatchReader, separator: str, *, verbatim: bool
) -> Iterator[pa.Buffer]:
    """The header, then each batch's lines, with quotes only where some cell of it needs them."""
    marks, n_escaped = f'{separator}"\r\n'.encode(), 0

    def safe(column: pa.Array) -> pa.Array:
        nonlocal n_escaped
        if column.type not in TEXT_TYPES:
            return column
        texts = column.cast(pa.large_string())
        if verbatim or not len(rows := _formulas(texts)):
            return texts
        n_escaped += len(rows)
        escaped = pc.replace_substring_regex(texts.take(rows), FORMULA, r"'\0", max_replacements=1)
        return pc.replace_with_mask(texts, np.isin(np.arange(len(texts)), rows), escaped)

    def needs_quotes(texts: pa.Array) -> bool:
        # An empty cell that is alone in its row would be a blank line.
        alone = len(batches.schema) == 1
        special = f"[{marks.decode()}]" + ("|^$" if alone else "")
        suspect = texts.type in TEXT_TYPES and (alone or may_contain(texts, marks))
        return suspect and bool(pc.any(pc.match_substring_regex(texts, special)).as_py())

    def lines(cells: list[pa.Array]) -> pa.Buffer:
        style = "needed" if any(map(needs_quotes, cells)) else "none"
        options = csv.WriteOptions(include_header=False, delimiter=separator, quoting_style=style)
        sink = pa.BufferOutputStream()
        csv.write_csv(pa.record_batch(cells, batches.schema.names), sink, options)
        return sink.getvalue()

    names = safe(pa.array(batches.schema.names, pa.string()))
    yield lines([names[place : place + 1] for place in range(len(names))])
    for batch in batches:
        yield lines(list(map(safe, batch.columns)))
    if n_escaped:
        progress.announce(
            f"Put an apostrophe before text that a spreadsheet would run as a formula (cells: "
            f"{n_escaped:,}). Use --verbatim to write it unchanged."
        )


def _formulas(texts: pa.Array) -> Any:
    """The rows of the texts that a spreadsheet would run."""
    _, offsets, data = texts.buffers()
    if not data:
        return []
    # For speed, first bytes rule out most cells, and one cast rules out negative numbers.
    starts = np.frombuffer(offsets, np.int64)[texts.offset : texts.offset + len(texts)]
    first_bytes = np.frombuffer(data, np.uint8).take(starts, mode="clip")
    rows = np.flatnonzero(_MAY_OPEN_FORMULA[first_bytes])
    rows = rows[np.asarray(pc.binary_length(texts.take(rows)).fill_null(0)) > 0]
    suspects = texts.take(rows)
    if try_cast(suspects, pa.float64()) is None:
        harmless = pc.match_substring_regex(pc.utf8_trim_whitespace(suspects), HARMLESS)
        return rows[np.asarray(pc.and_not(pc.match_substring_regex(suspects, FORMULA), harmless))]
    return []
