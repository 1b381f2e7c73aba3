"""One column's cells: in the few array types that the rest handles, and as Python values."""

import datetime as dt
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Cells: TypeAlias = NDArray[Any] | pa.ChunkedArray

# The usual types, by their numbers, which are quick to compare. None has a parameter.
PLAIN_TYPES = {
    kind.id for kind in (pa.string(), pa.large_string(), pa.float32(), pa.float64(), pa.bool_())
}


@dataclass(frozen=True, eq=False)
class CellsByRow:
    """A `Source.fetch` for a table whose texts are in one array, row after row."""

    texts: pa.Array
    # Where each row starts in the array, and where each column stands in a row.
    starts: NDArray[np.intp]
    places: NDArray[np.intp]

    @classmethod
    def of(cls, texts: pa.Array, width: int) -> Self:
        """All the rows and columns of a table of this width."""
        return cls(texts, np.arange(0, len(texts), width), np.arange(width))

    def __call__(self, position: int) -> pa.ChunkedArray:
        return pa.chunked_array([self.joined([position]).cast(pa.string())])

    def joined(self, positions: list[int]) -> pa.Array:
        """The cells of some columns, end to end."""
        return self.texts.take(np.add.outer(self.places[positions], self.starts).ravel())

    def of_rows(self, rows: NDArray[np.integer[Any]]) -> Self:
        """Some of the rows."""
        return replace(self, starts=self.starts[rows])


def own_copy(part: pa.Array) -> pa.Array:
    """A slice of an array in buffers of its own. Pickling a slice would store the whole array."""
    return pa.concat_arrays([part])


def in_common_type(cells: pa.Array | pa.ChunkedArray) -> pa.ChunkedArray:
    """The same values in an Arrow type that all of Arrow's kernels take."""
    cells = cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([cells])
    if cells.type.id in PLAIN_TYPES:
        return cells
    if isinstance(cells.type, pa.BaseExtensionType):
        storage = [chunk.storage for chunk in cells.chunks]
        return in_common_type(pa.chunked_array(storage, cells.type.storage_type))
    if pa.types.is_run_end_encoded(cells.type):
        return in_common_type(pc.run_end_decode(cells))
    common = _common_type(cells.type)
    return cells if common == cells.type else cells.cast(common)


def _common_type(kind: pa.DataType) -> pa.DataType:
    if pa.types.is_dictionary(kind):
        return pa.dictionary(kind.index_type, _common_type(kind.value_type), kind.ordered)
    if pa.types.is_decimal(kind) and kind.bit_width < 128:
        return pa.decimal128(kind.precision, kind.scale)
    if pa.types.is_string_view(kind):
        return pa.large_string()
    if pa.types.is_binary_view(kind):
        return pa.large_binary()
    return pa.float32() if pa.types.is_float16(kind) else kind


def categorical(schema: pa.Schema) -> dict[Any, Literal["nominal", "ordinal"]]:
    """The columns whose type says that they are categories, and whether those have an order."""
    return {
        field.name: "ordinal" if field.type.ordered else "nominal"
        for field in schema
        if pa.types.is_dictionary(field.type)
    }


def python_values(cells: Cells | pa.Array) -> list[Any]:
    """Cells as plain Python objects.

    A time that Python cannot hold, being finer than a microsecond or outside the years 1 to 9999,
    is given as text. A 32-bit float is the number that it prints as.
    """
    if isinstance(cells, np.ndarray):
        return list(cells.tolist())
    kind = cells.type.value_type if pa.types.is_dictionary(cells.type) else cells.type
    if pa.types.is_float32(kind):
        cells = cells.cast(kind).cast(pa.string()).cast(pa.float64())
    if not pa.types.is_temporal(kind):
        return list(cells.to_pylist())
    times = cells.cast(kind)
    try:
        listed = list(times.cast(in_microseconds(kind)).to_pylist())
    except (ValueError, OverflowError):
        listed = [_python_time(time) for time in times]
    return list(map(_with_fixed_offset, listed)) if getattr(kind, "tz", None) else listed


def _with_fixed_offset(time: Any) -> Any:
    """In their own zone, Python takes the two 02:30s of a clock change for equal."""
    if not isinstance(time, dt.datetime):
        return time
    return time.replace(tzinfo=dt.timezone(time.utcoffset() or dt.timedelta()), fold=0)


def _python_time(time: pa.Scalar) -> Any:
    try:
        return time.cast(in_microseconds(time.type)).as_py()
    except (ValueError, OverflowError):
        return time.cast(pa.string()).as_py()


def in_microseconds(kind: pa.DataType) -> pa.DataType:
    """A type of time with microseconds in place of nanoseconds. Any other type is unchanged."""
    if getattr(kind, "unit", None) != "ns":
        return kind
    if pa.types.is_timestamp(kind):
        return pa.timestamp("us", kind.tz)
    return pa.time64("us") if pa.types.is_time(kind) else pa.duration("us")
