"""MATLAB's .mat files: one matrix with the decision last, or a matrix and a vector of labels."""

import pickle
import subprocess
import sys
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pawlak.data.cells import Cells
from pawlak.data.frames import cells_of
from pawlak.data.source import Source, abridge
from pawlak.errors import PawlakError, option
from pawlak.formats.content import Content
from pawlak.formats.limits import check_width
from pawlak.options import FileOptions

MOST_SUGGESTIONS = 3
# Versions 5 to 7, and 7.3, in both byte orders.
VERSION_MARKS = (b"\0\1IM", b"\1\0MI", b"\0\2IM", b"\2\0MI")
# SciPy's reader can crash the interpreter on a damaged file, so it runs in a process of its own.
LOADER = """
import io, pickle, sys, scipy.io
pickle.dump(scipy.io.loadmat(io.BytesIO(sys.stdin.buffer.read())), sys.stdout.buffer, 5)
"""


def is_matlab(content: Content) -> bool:
    """Whether the file has the header of version 5 or later, or is named like one of version 4."""
    with content.packed() as stream:
        header = bytes(stream.read(128))
    named = bool(content.path and content.path.suffix.lower() == ".mat")
    return header[124:] in VERSION_MARKS or (named and header[2:4] == b"\0\0")


def read_matlab(content: Content, options: FileOptions) -> Source:
    """The chosen variables side by side. A matrix's columns are called column 1, column 2, ..."""
    options.refuse("a MATLAB file", *(name for name in vars(options) if name != "variables"))
    arrays = _load(content)
    chosen = options.variables or _only_table(arrays, content.title)
    if unknown := [name for name in chosen if name not in arrays]:
        raise PawlakError(f"{content.title} has no matrix {unknown[0]!r}. {_remedy(arrays)}")
    if not (blocks := _side_by_side([arrays[name] for name in chosen])):
        shapes = abridge([_described(name, arrays[name]) for name in chosen])
        raise PawlakError(f"{shapes} differ in their number of rows. {_remedy(arrays)}")
    check_width(sum(block.shape[1] for block in blocks), content.title)
    columns = [(block, place) for block in blocks for place in range(block.shape[1])]
    names: list[str] = []
    for name, block in zip(chosen, blocks, strict=True):
        numbers = range(len(names) + 1, len(names) + block.shape[1] + 1)
        names += [name] if len(numbers) == 1 else [f"column {number}" for number in numbers]
    notes = []
    if others := [name for name in arrays if name not in chosen]:
        notes.append(f"Read {abridge(chosen)}, and not {abridge(others)}.")
    if blocks[0].shape != arrays[chosen[0]].shape and blocks[0].shape[1] > 1:
        notes.append(f"Took each column of {chosen[0]} as a row, to match the labels.")
    has_labels = len(blocks) > 1 and blocks[-1].shape[1] == 1
    source = Source(tuple(names), blocks[0].shape[0], partial(_column, columns), content.path, 1)
    return replace(source, decision=tuple(names[-1:] if has_labels else ()), notes=tuple(notes))


def _load(content: Content) -> dict[str, Any]:
    """The variables that could be columns of a table. A struct's fields count as variables."""
    with content.packed() as stream:
        command = [sys.executable, "-P", "-W", "ignore", "-c", LOADER]
        loaded = subprocess.run(command, input=stream.read(), capture_output=True)
    if loaded.returncode:
        reason = loaded.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        if reason.startswith("NotImplementedError"):
            raise PawlakError(
                f"{content.title} has MATLAB's format 7.3. Save it again with save(name, '-v7')."
            )
        raise PawlakError(
            f"Cannot read {content.title}: {reason or 'it is damaged, or too large'}. "
            "Check that it is a whole MATLAB file."
        )
    variables = pickle.loads(loaded.stdout)
    waiting, arrays = [each for each in variables.items() if each[0][:2] != "__"], {}
    for name, value in waiting:
        fields = value.dtype.names if type(value) is np.ndarray and value.size == 1 else None
        if fields:
            waiting += [(f"{name}.{field}", value.flat[0][field]) for field in fields]
        elif (array := _as_matrix(value)) is not None:
            arrays[name] = array
    return arrays


def _as_matrix(value: Any) -> Any:
    """Numbers, rows of characters or a cell array of single values, in two dimensions."""
    if hasattr(value, "tocsc"):
        value = value.tocsc()
        try:
            # SciPy does not check the stored indices before it uses them.
            value.check_format(full_check=True)
        except ValueError as error:
            raise OSError(error) from error
        return value if value.dtype.kind in "biuf" else None
    if type(value) is not np.ndarray or value.size < 2:
        return None
    if value.dtype.kind == "U" and value.ndim == 1:
        return np.char.rstrip(value)[:, None]
    if value.dtype == object and value.ndim == 2:
        if not all(_is_single(cell) for cell in value.flat):
            return None
        cells = (cell.item() if cell.size else None for cell in value.flat)
        return np.fromiter(cells, object, value.size).reshape(value.shape)
    return value if value.ndim == 2 and value.dtype.kind in "biuf" else None


def _is_single(cell: Any) -> bool:
    return type(cell) is np.ndarray and cell.size <= 1 and cell.dtype.kind in "biufU"


def _side_by_side(arrays: list[Any]) -> list[Any]:
    """Transpose arrays as needed to give all the same number of rows. Empty if that fails."""
    upright = [array.T if array.shape[0] == 1 else array for array in arrays]
    for n_rows in upright[0].shape:
        if all(array.shape[0] == n_rows for array in upright[1:]):
            return [upright[0] if upright[0].shape[0] == n_rows else upright[0].T, *upright[1:]]
    return []


def _tables(arrays: dict[str, Any]) -> list[tuple[str, ...]]:
    """Each matrix with each vector that could label its rows, or alone if there is none."""
    vectors = [name for name, array in arrays.items() if min(array.shape) == 1]
    tables: list[tuple[str, ...]] = []
    for name in (name for name in arrays if name not in vectors):
        lengths = {vector: max(arrays[vector].shape) for vector in vectors}
        for n_rows in arrays[name].shape:
            # Text as long as a row is more likely to name the columns than to label them.
            fitting = [v for v in vectors if lengths[v] == n_rows and not _are_names(arrays[v])]
            if fitting:
                break
        tables += [(name, vector) for vector in fitting] or [(name,)]
    return tables


def _are_names(vector: Any) -> bool:
    """Whether a vector holds texts that all differ, as column names do."""
    return vector.dtype.kind in "OU" and len(set(vector.flat)) == vector.size > 2


def _only_table(arrays: dict[str, Any], title: str) -> tuple[str, ...]:
    """The variables of the file's one table. Raise if it has none or several."""
    if len(tables := _tables(arrays)) != 1:
        raise PawlakError(f"{title} does not hold just one table. {_remedy(arrays)}")
    return tables[0]


def _remedy(arrays: dict[str, Any]) -> str:
    """The end of an error message: the file's variables, and how to choose among them."""
    if not arrays:
        return "It has no matrix. Save a MATLAB table as CSV, with writetable."
    listed = abridge([_described(name, array) for name, array in arrays.items()])
    tables = _tables(arrays)[:MOST_SUGGESTIONS] or [tuple(arrays)]
    examples = " or ".join(option("--variables", ",".join(names)) for names in tables)
    return f"It has {listed}. Name the data and then any labels, as in {examples}"


def _described(name: str, array: Any) -> str:
    return f"{name} ({array.shape[0]:,} by {array.shape[1]:,})"


def _column(columns: list[tuple[Any, int]], position: int) -> Cells:
    block, place = columns[position]
    cells = block[:, place] if isinstance(block, np.ndarray) else block[:, [place]].toarray()[:, 0]
    # MATLAB keeps whole numbers as floats, but a class is 1 and not 1.0.
    is_whole = cells.dtype.kind == "f" and ((cells == cells.round()) & (abs(cells) < 2**53)).all()
    return cells_of(cells.astype(np.int64) if is_whole else np.ascontiguousarray(cells))
