"""pandas, Polars, Arrow, NumPy and dicts of columns as a `Source`, and results as frames."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sized
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any, cast

import numpy as np
import pyarrow as pa

from pawlak.data.cells import Cells, categorical, in_common_type
from pawlak.data.source import Declared, Name, Source
from pawlak.errors import PawlakError, require_choice

# Below this many rows, asking pandas for each column costs more than copying them all.
SHORT_FRAME = 8192


def is_spark_frame(frame: object) -> bool:
    """Whether this is a Spark DataFrame. Asking does not import PySpark."""
    return "pyspark.sql" in sys.modules and isinstance(frame, sys.modules["pyspark.sql"].DataFrame)


def source_of(frame: Any) -> Source:
    """View a frame's columns, without copying where that is possible."""
    if isinstance(frame, Source):
        return frame
    if isinstance(frame, Mapping):
        return _from_mapping(frame)
    if isinstance(frame, pa.Table):
        names, fetch = tuple(frame.column_names), partial(_listed_column, frame)
        return Source(names, frame.num_rows, fetch, declared=categorical(frame.schema))
    if isinstance(frame, np.ndarray):
        return _from_array(frame)
    if (pandas := sys.modules.get("pandas")) and isinstance(frame, pandas.DataFrame):
        return _from_pandas(frame)
    if is_spark_frame(frame):
        raise PawlakError(
            "This cannot run on a cluster. Analyse a Spark frame with pawlak.DecisionTable(frame), "
            "and predict on it with pyspark.sql.functions.expr(model.to_sql(dialect='spark'))."
        )

    import narwhals

    if isinstance(frame, pa.RecordBatch):
        return source_of(pa.table(frame))
    wrapped = narwhals.from_native(frame, pass_through=True)
    if isinstance(wrapped, narwhals.LazyFrame):
        wrapped = wrapped.collect()
    if not isinstance(wrapped, narwhals.DataFrame):
        raise PawlakError(
            f"A {type(frame).__name__} is not a table. Pass a pandas, Polars or Arrow table, a "
            "NumPy matrix or a dict of columns, or open a file with pawlak.read(path)."
        )
    fetch = partial(_narwhals_column, list(wrapped.iter_columns()))
    declared = _categories(wrapped.schema.items())
    return Source(tuple(wrapped.columns), len(wrapped), fetch, declared=declared)


def are_labels(given: Any, source: Source) -> bool:
    """Whether something given as the decision is a value for each row, and not columns' names."""
    if isinstance(given, str) or not isinstance(given, Sized) or len(given) != source.n_rows:
        return False
    if getattr(given, "ndim", 1) != 1 or len(given) > len(source.names):
        return True
    # Labels repeat, and names do not.
    return len(set(map(str, cast(Iterable[Any], given)))) < len(given)


def with_labels(source: Source, labels: Any) -> Source:
    """A table with one more column, which is its decision."""
    if getattr(labels, "shape", ())[1:] == (1,):
        labels = np.asarray(labels)[:, 0]
    name = getattr(labels, "name", None)
    name = name if isinstance(name, str) and name else "y"
    alone = _from_mapping({name: labels})
    if alone.n_rows != source.n_rows:
        raise PawlakError(
            f"There are {source.n_rows:,} rows but {alone.n_rows:,} values of y. Give one a row."
        )
    whole = source.with_column(name, alone.fetch(0))
    declared = {
        **source.declared,
        **dict(zip(whole.names[-1:], alone.declared.values(), strict=False)),
    }
    return replace(whole, decision=whole.names[-1:], declared=declared)


def _categories(types: Iterable[tuple[Name, Any]]) -> dict[Name, Declared]:
    """The columns of a categorical type of pandas, Polars or Arrow, and whether it is ordered."""
    declared: dict[Name, Declared] = {}
    for name, dtype in types:
        kind = type(dtype).__name__
        if kind in ("CategoricalDtype", "Categorical", "Enum", "DictionaryType"):
            is_ordered = kind == "Enum" or getattr(dtype, "ordered", False)
            declared[name] = "ordinal" if is_ordered else "nominal"
    return declared


def _from_array(array: Any) -> Source:
    if array.dtype.names and array.ndim == 1:
        return _from_mapping({name: array[name] for name in array.dtype.names})
    if array.ndim != 2:
        raise PawlakError(
            f"An array of shape {array.shape} is not a table. Give one with rows and columns."
        )
    columns = array.T if isinstance(array, np.ma.MaskedArray) else np.asarray(array).T
    return Source(tuple(range(len(columns))), len(array), partial(_listed_column, columns))


def _narwhals_column(columns: list[Any], position: int) -> Cells:
    series = columns[position]
    arrow_lacks = series.dtype.base_type().__name__ in ("Object", "Int128", "UInt128")
    return cells_of(series.to_list() if arrow_lacks else series.to_arrow())


def _name_of(label: object) -> Name:
    return int(label) if isinstance(label, Integral) and not isinstance(label, bool) else str(label)


def _is_column(given: Any) -> bool:
    return isinstance(given, Sized) and not isinstance(given, str | bytes | Mapping | set)


def one_row(given: Any) -> Source | None:
    """A dict of one row's cells, bare or each in a list, with the least work for plain types."""
    if not isinstance(given, dict):
        return None
    cells = list(given.values())
    if all(type(cell) is list and len(cell) == 1 for cell in cells):
        cells = [cell for (cell,) in cells]
    elif any(type(cell) not in (str, int, float) and _is_column(cell) for cell in cells):
        return None

    def fetch(position: int) -> Cells:
        if type(cell := cells[position]) is float or (type(cell) is int and abs(cell) < 2**63):
            return np.array([cell])
        is_plain = type(cell) is str and cell.isascii()
        return pa.array([cell], pa.string()) if is_plain else cells_of([cell])

    return Source(tuple(map(str, given)), 1, fetch)


def _from_mapping(columns: Mapping[Any, Any]) -> Source:
    lengths: dict[int, Any] = {}
    for name, column in columns.items():
        if not _is_column(column) or getattr(column, "ndim", 1) != 1:
            raise PawlakError(f"Column {name!r} is not a list of values. Give one value a row.")
        lengths.setdefault(len(column), name)
    if len(lengths) > 1:
        (length, name), (other_length, other), *_ = lengths.items()
        raise PawlakError(
            f"Column {name!r} has {length:,} values but {other!r} has {other_length:,}. "
            "Give every column one value a row."
        )
    fetch = partial(_listed_column, [c.copy() if type(c) is list else c for c in columns.values()])
    types = {n: getattr(c, "dtype", getattr(c, "type", None)) for n, c in columns.items()}
    declared = _categories((_name_of(name), kind) for name, kind in types.items())
    return Source(tuple(map(_name_of, columns)), next(iter(lengths), 0), fetch, declared=declared)


def _listed_column(columns: Any, position: int) -> Cells:
    return cells_of(columns[position])


def _from_pandas(frame: Any) -> Source:
    labels = frame.columns.tolist()
    names = tuple(label if type(label) is str else _name_of(label) for label in labels)
    dtypes = frame.dtypes.tolist()
    declared = _categories(zip(names, dtypes, strict=True))
    # While a shallow copy is held, pandas 3 copies the caller's frame before any change to it.
    own = frame.copy(deep=False)
    own.columns = range(len(names))
    columns = own if len(frame) > SHORT_FRAME else _columns_of(own, dtypes)
    return Source(names, len(frame), partial(_held_column, own, columns), declared=declared)


def _held_column(_frame: Any, columns: Any, position: int) -> Cells:
    """`_listed_column`, with an argument that only keeps the frame alive."""
    return _listed_column(columns, position)


def _columns_of(frame: Any, dtypes: list[Any]) -> list[Any]:
    """A short pandas frame's columns. Those of a NumPy type are taken as one matrix."""
    places: dict[Any, list[int]] = defaultdict(list)
    for place, dtype in enumerate(dtypes):
        places[dtype if isinstance(dtype, np.dtype) else None].append(place)
    if 2 * len(places.get(None, ())) > len(dtypes):
        return [_backing_array(series) for _, series in frame.items()]
    columns: dict[int, Any] = {}
    for dtype, alike in places.items():
        part = frame if len(places) == 1 else frame.take(alike, axis=1)
        if dtype is None:
            cells = _columns_of(part, [dtypes[place] for place in alike])
        elif dtype in (np.float32, np.float64):
            cells = _float_columns(part.to_numpy())
        else:
            cells = part.to_numpy().T
        columns.update(zip(alike, cells, strict=True))
    return [columns[place] for place in range(len(dtypes))]


def _float_columns(matrix: Any) -> list[pa.ChunkedArray]:
    """A matrix's columns as slices of one Arrow array, since converting each takes longer."""
    n_rows, width = matrix.shape
    joined = pa.chunked_array([pa.array(matrix.T.ravel(), from_pandas=True)])
    return [joined.slice(place * n_rows, n_rows) for place in range(width)]


def cells_of(column: Any) -> Cells:
    """Integers stay in NumPy and mixed objects in an object array. All else becomes Arrow."""
    if type(column) is not np.ndarray:
        column = _backing_array(column) if hasattr(column, "iloc") else column
        column = column.to_dense() if type(column).__name__ == "SparseArray" else column
    if type(column) is np.ndarray:
        if not column.dtype.isnative:
            column = column.astype(column.dtype.newbyteorder())
        if column.dtype.kind in "iu":
            return column
    if hasattr(column, "to_arrow"):
        column = column.to_arrow()
    try:
        cells = column if isinstance(column, pa.Array | pa.ChunkedArray) else _to_arrow(column)
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError):
        return np.fromiter(column, object, len(column))
    return in_common_type(cells)


def _backing_array(series: Any) -> Any:
    """A pandas series as an array. Intervals (as from `pandas.cut`) and periods become text."""
    if isinstance(dtype := series.dtype, np.dtype):
        return series.to_numpy()
    if not getattr(dtype, "categories", series).dtype.name.startswith(("interval", "period")):
        return series.array
    is_category = dtype.name == "category"
    return (series.cat.rename_categories(str) if is_category else series.astype("string")).array


def _to_arrow(column: Any) -> Any:
    # Arrow's own conversion of pandas' categories takes several times as long.
    if type(column).__name__ == "Categorical" and column.categories.dtype.kind in "Oi":
        codes = column.codes
        indices = pa.array(codes, mask=codes < 0 if codes.min(initial=0) < 0 else None)
        categories = _to_arrow(column.categories.values)
        if isinstance(categories, pa.ChunkedArray):
            categories = categories.combine_chunks()
        return pa.DictionaryArray.from_arrays(
            indices, categories, ordered=column.ordered, safe=False
        )
    cells = pa.array(column, from_pandas=True)
    # Arrow fits every object to the first one's type, which would merge a date with a time on it.
    untyped = getattr(column, "dtype", object) == np.dtype(object)
    merging = pa.types.is_temporal(cells.type) or pa.types.is_binary(cells.type)
    if untyped and merging:
        kinds = {type(cell) for cell, seen in zip(column, cells, strict=True) if seen.is_valid}
        if len(kinds) > 1:
            raise TypeError("mixed types")
        # Arrow would also cut pandas' times to microseconds.
        if pa.types.is_timestamp(cells.type) and any(
            getattr(c, "nanosecond", 0) > 0 for c in column
        ):
            return pa.array(column, pa.timestamp("ns", cells.type.tz), from_pandas=True)
    return cells


def frame_in(library: str, table: pa.Table) -> Any:
    """A result as a "pandas", "polars" or "pyarrow" frame."""
    import narwhals

    require_choice("library", library, ["pandas", "polars", "pyarrow"])
    try:
        return (
            table
            if library == "pyarrow"
            else getattr(narwhals.from_native(table), f"to_{library}")()
        )
    except ImportError as error:
        raise PawlakError(f'{library} is missing. Install it, or ask for "pyarrow".') from error
