"""A folder of Parquet files as the one table that they were split from."""

from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.dataset as ds

from pawlak.data.source import abridge
from pawlak.errors import PawlakError, option

# These formats keep replaced and deleted rows in the folder, and only their log tells which.
LOGGED_FORMATS = {
    "_delta_log": ("Delta Lake", "polars.read_delta"),
    "metadata/*.metadata.json": ("Iceberg", "polars.scan_iceberg"),
    ".hoodie": ("Hudi", "spark.read.format('hudi').load"),
}
KEY_TYPES = (pa.int64(), pa.float64(), pa.bool_(), pa.date32())


def open_folder(path: Path, magic: bytes) -> tuple[Any, list[str]]:
    """Open a folder as an Arrow dataset, in its original column order. Also return notes."""
    whole = path.resolve()
    for folder in (whole, *whole.parents):
        for pattern, (name, reader) in LOGGED_FORMATS.items():
            if any(folder.glob(pattern)):
                raise PawlakError(
                    f"{folder} is a {name} table, whose files also hold deleted rows. Open it with "
                    f"{reader}(path), and pass that to pawlak.DecisionTable or save it as Parquet."
                )
    # Without the unit, Spark's INT96 timestamps overflow outside the years 1677 to 2262.
    parquet = ds.ParquetFileFormat(read_options={"coerce_int96_timestamp_unit": "us"})
    files = ds.dataset(whole, pa.schema([]), parquet)
    if not any(pa.OSFile(file).read(len(magic)) == magic for file in files.files):
        raise PawlakError(f"{path} is a folder with no Parquet files. Name a table's file.")
    # The first file's schema alone would lose the columns of the others.
    schemas = [part.physical_schema for part in files.get_fragments()]
    stored = pa.unify_schemas(schemas, promote_options="permissive")
    saved = {c["field_name"]: c for c in (stored.pandas_metadata or {}).get("columns", [])}
    keys = [
        (name, pa.string() if saved.get(name, {}).get("pandas_type") == "unicode" else kind)
        for name, kind in _keys([Path(file).relative_to(whole) for file in files.files]).items()
        if name not in stored.names
    ]
    places = {name: place for place, name in enumerate(saved)}
    fields = [*(pa.field(*key) for key in keys), *stored]
    notes = []
    if all(field.name in places for field in fields):
        fields.sort(key=lambda field: places[field.name])
    elif keys:
        notes.append(
            f"Put the folders' keys first: {abridge([name for name, _ in keys])}. "
            f"Use {option('-d', keys[0][0])} if that is the decision."
        )
    partitioning = ds.partitioning(pa.schema(keys), flavor="hive") if keys else None
    schema = pa.schema(fields, stored.metadata)
    return ds.dataset(whole, schema, parquet, partitioning=partitioning), notes


def _keys(files: list[Path]) -> dict[str, pa.DataType]:
    """The keys in folder names such as `year=2024`, each with a type that changes no value."""
    texts: dict[str, set[str]] = {}
    for folder in dict.fromkeys(file.parent for file in files):
        for name, _, text in (part.partition("=") for part in folder.parts if "=" in part):
            texts.setdefault(unquote(name), set()).update({text} - {"__HIVE_DEFAULT_PARTITION__"})
    return {name: _lossless_type(pa.array(found, pa.string())) for name, found in texts.items()}


def _lossless_type(texts: pa.Array) -> pa.DataType:
    for kind in KEY_TYPES:
        with suppress(pa.ArrowInvalid):
            if texts.cast(kind).cast(pa.string()).equals(texts):
                return kind
    return pa.string()
