"""A model's answers for new rows, and the rows that had unseen values or matched no rule."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pawlak.data.source import Name, abridge
from pawlak.kernels.partition.columns import Ints
from pawlak.models.new_rows import Flags


@dataclass(frozen=True, eq=False, repr=False)
class Predictions:
    """What `predict_details` gives. Each array has an item for each row.

    Attributes
    ----------
    decisions, places
        The decisions, and their places in the model's `classes`.
    deciders
        The number of the rule or node that decided, or -1.
    unseen_by_column
        For each column that has values unknown to the model, which rows have them.
    """

    decisions: NDArray[Any]
    places: Ints
    deciders: Ints
    unseen_by_column: dict[Name, Flags]

    @property
    def unseen(self) -> Flags:
        """Which rows have, in a tested column, a value that the model does not know."""
        rows = np.zeros(len(self.places), np.bool_)
        for each in self.unseen_by_column.values():
            rows |= each
        return rows

    @property
    def unmatched(self) -> Flags:
        """Which rows matched no rule, and so got the default decision."""
        return self.deciders < 0

    @property
    def notes(self) -> tuple[str, ...]:
        """The counts of both, in words. It is empty if there are none."""
        unseen, unmatched = (int(np.count_nonzero(rows)) for rows in (self.unseen, self.unmatched))
        return prediction_notes(len(self.places), unseen, unmatched, self.unseen_by_column)

    def __repr__(self) -> str:
        counts = f"{self.unseen.sum():,} with unseen values, {self.unmatched.sum():,} unmatched"
        return f"<Predictions: {len(self.places):,} rows, {counts}>"


def prediction_notes(
    n_rows: int, unseen: int, unmatched: int, columns: Iterable[Name]
) -> tuple[str, ...]:
    """Sentences on how many rows had unseen values in some columns, and how many met no rule."""
    notes = []
    if unseen:
        rows, names = f"{unseen:,} of {n_rows:,} rows", abridge(list(map(repr, columns)))
        notes.append(f"{rows} had unseen values, which meet no condition, in {names}.")
    if unmatched:
        rows = f"{unmatched:,} of {n_rows:,} rows"
        notes.append(f"No rule matched {rows}, which got the default decision.")
    return tuple(notes)
