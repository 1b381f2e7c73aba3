"""A discernibility matrix, and the core and the function that can be read from it."""

import os
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from pawlak.analysis.arguments import analysing
from pawlak.analysis.core import Core
from pawlak.analysis.result import Result, Witness
from pawlak.analysis.textbook import CORNER, Sheet, simplified_table, textbook_names
from pawlak.choices import MatrixKind, Preserve
from pawlak.data.frames import frame_in
from pawlak.data.source import Name
from pawlak.data.storage import Budget
from pawlak.errors import PawlakError, require_choice
from pawlak.formats.latex import tabular
from pawlak.formats.writing import write_result
from pawlak.kernels.runtime.bits import Words
from pawlak.kernels.runtime.memory import parse_size, size_text
from pawlak.kernels.sets.differences import Planes, members, n_words
from pawlak.kernels.sets.matrix import Pairs, absorb
from pawlak.reduction.matrix_kinds import KINDS, Universe, algorithm_2
from pawlak.relations.equality import Equality
from pawlak.table.decision_table import DecisionTable

Entry: TypeAlias = tuple[Name, ...]

MOST_SPELLED_OUT = 1_000_000


@dataclass(frozen=True, repr=False, eq=False)
class Matrix(Result):
    """For pairs of rows that must be told apart, the attributes on which they differ.

    `entries` and `nbytes` are counted. The matrix is filled only when something needs its cells.
    """

    kind: MatrixKind
    _universe: Universe
    _pairs: Pairs
    _memory: int
    _threads: int | None

    def __repr__(self) -> str:
        return f"<Matrix: {self.kind}, {self.entries:,} entries, {size_text(self.nbytes)}>"

    @property
    def entries(self) -> int:
        """How many entries are stored, the empty ones included."""
        return self._pairs.count

    @property
    def nbytes(self) -> int:
        """The memory that the entries take: 8 bytes each for every 64 attributes."""
        return self.entries * n_words(len(self.table.conditions)) * 8

    @property
    def most_cells_written(self) -> int:
        """The most cells that `cells`, `to_frame` and `write` will give."""
        return MOST_SPELLED_OUT // n_words(len(self.table.conditions))

    @property
    def preserve(self) -> Preserve:
        """The meaning of "reduct" that this matrix serves. Hu's differs from the others'."""
        return "discernibility" if self.kind == "hu" else "positive-region"

    def of_kind(self, kind: MatrixKind) -> "Matrix":
        """The same table's matrix of another kind, without sorting its rows into classes again."""
        require_choice("kind", kind, KINDS)
        return replace(self, kind=kind, _pairs=KINDS[kind](self._universe))

    @cached_property
    def core(self) -> Core:
        """The attributes that are alone in some entry. That entry's rows are the witness."""
        with analysing(self.table, self._threads):
            if self.kind == "sidm":
                found = algorithm_2(self._pairs, self._planes)
            else:
                found = self._pairs.singletons(self._planes, self._bit_sets)
        names = self.table.conditions
        witnesses = {names[a]: self._witness(*rows) for a, rows in sorted(found.items())}
        return Core(self.table, self.preserve, tuple(witnesses), witnesses)

    @cached_property
    def function(self) -> tuple[Entry, ...]:
        """The discernibility function after absorption: an AND of ORs, the shortest first."""
        with analysing(self.table, self._threads):
            clauses = sorted(map(members, absorb(self._bit_sets)), key=lambda c: (len(c), c))
        return tuple(map(self.table.names, clauses))

    @cached_property
    def cells(self) -> dict[Witness, Entry]:
        """Every stored entry, by the positions of its line's row and its column's."""
        self._require_small(self.entries)
        rows = self.table.data.positions(self._pairs.rows).tolist()
        firsts = self._pairs.firsts.tolist()
        pairs = ((rows[line], other) for line, first in enumerate(firsts) for other in rows[first:])
        distinct, numbers = np.unique(self._bit_sets, axis=0, return_inverse=True)
        entries = [self.table.names(members(each)) for each in distinct]
        return dict(zip(pairs, map(entries.__getitem__, numbers.ravel().tolist()), strict=True))

    @cached_property
    def axes(self) -> tuple[list[int], list[int]]:
        """The positions of the rows that head the lines, and of those that head the columns."""
        rows, firsts = self.table.data.positions(self._pairs.rows), self._pairs.firsts
        lines = rows[: len(firsts)][firsts < len(rows)]
        return sorted(lines.tolist()), sorted(rows[firsts.min(initial=len(rows)) :].tolist())

    def to_frame(self, library: str = "pandas") -> Any:
        """The matrix as text in a "pandas", "polars" or "pyarrow" frame. Null is not stored."""
        return _frame(self._sheet(), library)

    def to_latex(self) -> str:
        """The matrix as a LaTeX `tabular`, which needs no package."""
        return tabular(self._sheet())

    def simplified(self, library: str = "pandas") -> Any:
        """The table with one row for each class of equal rows, as a frame of text.

        Each inconsistent class gets a fresh decision: ?1, ?2 and so on.
        """
        return _frame(simplified_table(self.table, self._universe), library)

    def write(
        self, path: str | os.PathLike[str], *, simplified: bool = False, verbatim: bool = False
    ) -> None:
        """Save the matrix, or else the simplified table, as LaTeX (.tex) or as a table file.

        `verbatim` is that of `Reduct.write`.
        """
        sheet = simplified_table(self.table, self._universe) if simplified else self._sheet()
        write_result(_frame(sheet, "pyarrow"), path, self.table.source.origin, verbatim=verbatim)

    @cached_property
    def _planes(self) -> Planes:
        # All the work on pairs starts here, so nothing large is allocated before this check.
        if self.nbytes > self._memory:
            raise self._too_large(f"the limit of {size_text(self._memory)}")
        columns = self.table.data.columns
        return Planes.of(columns.take(range(len(columns))), self._pairs.rows)

    @cached_property
    def _bit_sets(self) -> Words:
        with analysing(self.table, self._threads):
            try:
                return self._pairs.fill(self._planes)
            except MemoryError as error:
                raise self._too_large("this machine can give") from error

    def _too_large(self, limit: str) -> PawlakError:
        return PawlakError(
            f"The {self.kind} matrix would store {self.entries:,} entries in "
            f"{size_text(self.nbytes)}, more than {limit}. `pawlak core` (pawlak.core in Python) "
            "finds the core with no matrix, and `pawlak matrix --count` only counts."
        )

    def _require_small(self, cells: int) -> None:
        if cells > (most := self.most_cells_written):
            raise PawlakError(
                f"The {self.kind} matrix has {cells:,} cells, and at most {most:,} are written "
                "out. Take fewer rows, or ask for its core or its function."
            )

    def _witness(self, one: int, other: int) -> Witness:
        decisions, classes = self._universe.decisions, self._universe.classes
        if decisions[one] == decisions[other]:
            # One of them is then in U2, so an equal row has another decision.
            if self._universe.labels[one] == self._universe.undecided:
                one, other = other, one
            other = int(np.argmax((classes == classes[other]) & (decisions != decisions[one])))
        first, second = self.table.data.positions(sorted((one, other))).tolist()
        return first, second

    def _sheet(self) -> Sheet:
        lines, columns = self.axes
        self._require_small(len(lines) * len(columns))
        cells = self.cells
        texts = {e: f"{{{', '.join(map(str, e))}}}" if e else "∅" for e in set(cells.values())}
        sheet: Sheet = {CORNER: textbook_names(self.table, lines)}
        for column, name in zip(columns, textbook_names(self.table, columns), strict=True):
            entries = (cells.get((line, column)) for line in lines)
            sheet[name] = [None if entry is None else texts[entry] for entry in entries]
        return sheet


def matrix(
    table: DecisionTable,
    kind: MatrixKind = "sidm",
    *,
    memory: int | str | None = None,
    threads: int | None = None,
) -> Matrix:
    """Lay out a discernibility matrix: for pairs of rows, the attributes that tell them apart.

    Parameters
    ----------
    table : DecisionTable
        The table to analyse.
    kind : {"hu", "ye", "idm", "merged-idm", "sidm", "skowron"}, default "sidm"
        Which pairs of rows to store. "sidm" is the paper's compressed matrix.
    memory : int or str, optional
        The most that the cells may take, in bytes or as in "2GB". By default, half of what the
        table's budget leaves. A larger matrix can be counted, but not filled.
    threads : int, optional
        How many threads to use. Every core by default. No answer depends on it.

    Returns
    -------
    Matrix
        Its size at once, and its cells, core and function on first use.

    Examples
    --------
    >>> table = DecisionTable({"a": [0, 0, 1], "b": [0, 1, 1], "d": ["no", "yes", "yes"]})
    >>> found = matrix(table)
    >>> found.entries, found.cells, found.core
    (2, {(0, 1): ('b',), (0, 2): ('a', 'b')}, <Core: 'b'>)
    """
    require_choice("kind", kind, KINDS)
    with analysing(table, threads):
        spare = (table.source.budget or Budget.of(None)).spare
        limit = max(spare // 2, 1 << 20) if memory is None else parse_size(memory)
        universe = Universe.of(Equality.required(table.relation, "A discernibility matrix"))
        return Matrix(table, kind, universe, KINDS[kind](universe), limit, threads)


def _frame(sheet: Sheet, library: str) -> Any:
    return frame_in(
        library, pa.table({n: pa.array(cells, pa.string()) for n, cells in sheet.items()})
    )
