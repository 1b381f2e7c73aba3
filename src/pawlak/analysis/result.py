"""What the results of an analysis have in common."""

import io
import pickle
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
import pyarrow as pa

from pawlak.choices import Preserve
from pawlak.data.dataset import Dataset
from pawlak.data.frames import frame_in
from pawlak.data.source import Name, Source, abridge
from pawlak.errors import PawlakError
from pawlak.kernels.partition.columns import Columns
from pawlak.relations.precision import Distribution, Preserved
from pawlak.table.decision_table import DecisionTable, NoRows

# Two rows: their positions in the input from 0, or on a cluster, two dicts of their values.
Witness: TypeAlias = tuple[Any, Any]
# These cached properties need the rows, so they are computed before a result is pickled.
PICKLED_PROPERTIES = (
    "core",
    "significance",
    "losses",
    "noise",
    "steps",
    "positive_region",
    "boundary",
)


@dataclass(frozen=True, repr=False)
class Result:
    """An answer about a table. Pickling keeps the answer, and not the table's rows."""

    table: DecisionTable = field(compare=False)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was done to the table before it was analysed."""
        return self.table.notes

    def to_frame(self, library: str = "pandas") -> Any:
        """Give the result as a frame.

        Parameters
        ----------
        library : {"pandas", "polars", "pyarrow"}, default "pandas"

        Returns
        -------
        frame

        Examples
        --------
        >>> import pawlak
        >>> table = DecisionTable({"a": [0, 0, 1], "b": [0, 1, 1], "d": [*"pqq"]})
        >>> pawlak.core(table).to_frame()["attribute"].tolist()
        ['b']
        """
        return frame_in(library, self._tabulated())

    def _tabulated(self) -> pa.Table:
        raise NotImplementedError

    def _repr_html_(self) -> str | None:
        from pawlak.views.notebook import display

        return None if isinstance(self.table.backend, NoRows) else display(self)

    def __getstate__(self) -> bytes:
        """The answer and the figures that it gives on demand, without the table's rows."""
        kind = type(self)
        lazy = {n for n in dir(kind) if isinstance(getattr(kind, n, None), cached_property)}
        for name in lazy.intersection(PICKLED_PROPERTIES):
            with suppress(PawlakError):
                getattr(self, name)
        state = {n: v for n, v in vars(self).items() if not (n in lazy and n.startswith("_"))}
        pickler = _RowlessPickler(file := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
        # A result that lists rows needs their positions and decisions.
        pickler.keeps_decisions = any(isinstance(v, np.ndarray) for v in state.values())
        pickler.dump(state)
        return file.getvalue()

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state))

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: Any) -> Self:
        return self


class _RowlessPickler(pickle.Pickler):
    keeps_decisions = False

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, DecisionTable):
            bare = obj.without_rows(keep_decisions=self.keeps_decisions)
            return pickle.loads, (pickle.dumps(bare),)
        return (NoRows, ()) if isinstance(obj, Source | Dataset | Columns) else NotImplemented


@dataclass(frozen=True, repr=False)
class Preserving(Result):
    """An answer that depends on what a reduct must keep."""

    _preserved: Preserved

    @property
    def preserve(self) -> Preserve:
        """What must be kept, as the option of this name gives it."""
        kept = self._preserved
        return kept.side if isinstance(kept, Distribution) else kept

    @property
    def precision(self) -> float | None:
        """The precision at which it must be kept, if it has one."""
        return self._preserved.precision if isinstance(self._preserved, Distribution) else None


@dataclass(frozen=True, repr=False)
class AttributeSet(Preserving):
    """Names in column order. Each that is needed has two rows (positions from 0) that show why."""

    attributes: tuple[Name, ...]
    witnesses: dict[Name, Witness] = field(hash=False)

    def __iter__(self) -> Iterator[Name]:
        return iter(self.attributes)

    def __len__(self) -> int:
        return len(self.attributes)

    def _tabulated(self) -> pa.Table:
        return witness_table(self.attributes, self.witnesses)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self._summary()}>"

    def _summary(self) -> str:
        return abridge([repr(name) for name in self]) or "empty"


def witness_table(names: tuple[Name, ...], witnesses: dict[Name, Witness]) -> pa.Table:
    """A row for each attribute: whether it is needed, and the two rows that show it."""
    pairs = [witnesses.get(name, (None, None)) for name in names]
    return pa.table(
        {
            "attribute": pa.array(map(str, names), pa.string()),
            "needed": pa.array([name in witnesses for name in names], pa.bool_()),
            "row": [pair[0] for pair in pairs],
            "other_row": [pair[1] for pair in pairs],
        }
    )
