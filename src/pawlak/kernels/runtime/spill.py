"""Arrays on disk that look like any others, so that no algorithm is written twice for them.

They are mapped from a private temporary file with no name, which the system removes however the
process ends. Reading one brings its pages into memory, and `release` gives them back.
"""

import mmap
import os
import tempfile
import threading
import weakref
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from pawlak.errors import PawlakError

Array = TypeVar("Array", bound=NDArray[Any])

# Each mapping holds a file descriptor, so they are few and large.
SMALLEST_MAPPING = 1 << 26
ALIGNMENT = 64


class _Mapping(mmap.mmap):
    spill: "weakref.ref[Spill]"

    def release(self) -> None:
        if hasattr(self, "madvise"):
            self.madvise(mmap.MADV_DONTNEED)


class Spill:
    """A temporary file of arrays. Its space is freed once it and its arrays are all gone."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._file: Any = None
        self._mappings: list[_Mapping] = []
        self._owner = self._start = self._used = self._end = 0

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Spill, ()

    def put(self, array: Array) -> Array:
        """Write an array to the file, and return an equal array that is mapped from there."""
        try:
            with self._lock:
                return cast(Array, self._append(np.ascontiguousarray(array)))
        except OSError as error:
            raise PawlakError(
                f"Cannot write temporary data to {tempfile.gettempdir()}: {error.strerror}. Free "
                "some space, set TMPDIR to a larger disk, or allow more memory."
            ) from error

    def _append(self, array: NDArray[Any]) -> NDArray[Any]:
        # A forked child shares its parent's file, and must not write over the parent's arrays.
        if self._owner != os.getpid():
            self._file = tempfile.TemporaryFile(buffering=0, prefix="pawlak-")  # noqa: SIM115
            self._owner = os.getpid()
            weakref.finalize(self, self._file.close)
            self._start = self._used = self._end = 0
        if self._used + array.nbytes >= self._end:
            size = -(-max(array.nbytes + 1, self._end // 2) // SMALLEST_MAPPING) * SMALLEST_MAPPING
            self._file.truncate(self._end + size)
            self._mappings.append(_Mapping(self._file.fileno(), size, offset=self._end))
            self._mappings[-1].spill = weakref.ref(self)
            self._start = self._used = self._end
            self._end += size
        # Written through the file: on a full disk, writing to the mapping would kill the process.
        self._file.seek(self._used)
        unwritten = array.reshape(-1).view(np.uint8).data
        while unwritten:
            unwritten = unwritten[self._file.write(unwritten) :]
        stored = np.ndarray(array.shape, array.dtype, self._mappings[-1], self._used - self._start)
        self._used += -(-array.nbytes // ALIGNMENT) * ALIGNMENT
        return stored

    def release(self) -> None:
        """Free the memory of every page of this file that has been read."""
        for mapping in self._mappings:
            mapping.release()


def is_spilled(array: NDArray[Any]) -> bool:
    """Whether an array came from `Spill.put`."""
    return isinstance(array.base, _Mapping)


def release(array: NDArray[Any]) -> None:
    """If an array is on disk, free the memory that reading it and its mapping has taken."""
    if isinstance(array.base, _Mapping):
        array.base.release()


def spill_like(neighbour: NDArray[Any], array: Array) -> Array:
    """Move `array` to disk if `neighbour` is on disk, and otherwise return it unchanged."""
    if not isinstance(neighbour.base, _Mapping):
        return array
    release(neighbour)
    return (neighbour.base.spill() or Spill()).put(array)


def gather(array: Array, rows: NDArray[np.integer[Any]]) -> Array:
    """Return `array[rows]`, and release the array's pages if it is on disk."""
    taken = cast(Array, array.take(rows))
    release(array)
    return taken
