"""A table as the algorithms see it: integer codes, a decision and weights."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pawlak.data.storage import IN_MEMORY, Storage
from pawlak.data.weights import repeated_rows
from pawlak.kernels.partition.columns import Column, Columns, Ints, Weights
from pawlak.kernels.runtime.spill import gather


@dataclass(frozen=True, eq=False)
class Dataset:
    """Coded condition attributes, numbered from 0, and the decision of each row.

    `weights` says how often each row counts, and `row_ids` where it stands in the input. Both are
    None where that is trivial: once, and at its own number.
    """

    columns: Columns
    decision: Column
    weights: Weights | None = None
    row_ids: Ints | None = None
    storage: Storage = IN_MEMORY

    @property
    def n_rows(self) -> int:
        """How many rows there are, whatever their weights."""
        return self.columns.n_rows

    @property
    def attributes(self) -> range:
        """The numbers of all the attributes."""
        return range(len(self.columns))

    @cached_property
    def total_weight(self) -> float:
        """The sum of the weights, which is the number of rows if there are none."""
        return self.n_rows if self.weights is None else self.weights.sum().item()

    def weight_besides(self, rows: NDArray[np.integer[Any]]) -> float:
        """The sum of the weights of all the rows but these, which must differ from each other."""
        if self.weights is None:
            return self.n_rows - len(rows)
        return np.delete(self.weights, rows).sum().item()  # type: ignore[no-any-return]

    def count_by(self, groups: NDArray[Any], size: int, rows: Any = slice(None)) -> Weights:
        """The weight of each group, given the group of each of `rows`."""
        if self.weights is None:
            return np.bincount(groups, minlength=size)
        return np.bincount(groups, self.weights[rows], size).astype(self.weights.dtype)

    def positions(self, rows: Sequence[int] | NDArray[np.integer[Any]]) -> Ints:
        """Where these rows stand in the input, from 0."""
        rows = np.asarray(rows, np.int64)
        return rows if self.row_ids is None else self.row_ids[rows]

    def select(self, attributes: Sequence[int]) -> "Dataset":
        """Some of the attributes, numbered anew."""

        def load(numbers: list[int]) -> list[Column]:
            return self.columns.take([attributes[number] for number in numbers])

        return replace(self, columns=Columns(len(attributes), self.n_rows, load))

    def take(self, rows: NDArray[np.integer[Any]]) -> "Dataset":
        """Some of the rows, with their weights. A column is copied only when it is used."""

        def load(attributes: list[int]) -> list[Column]:
            return [Column(gather(c, rows), size) for c, size in self.columns.take(attributes)]

        return Dataset(
            Columns(len(self.columns), len(rows), load),
            self.decision._replace(codes=self.decision.codes[rows]),
            None if self.weights is None else self.weights[rows],
            self.positions(rows),
        )

    @cached_property
    def n_cases(self) -> int:
        """How many observations the rows stand for. Fractional weights add none."""
        is_counted = self.weights is not None and self.weights.dtype.kind == "i"
        return int(self.total_weight) if is_counted else self.n_rows

    def repeats(self) -> tuple[int, list[int]]:
        """How many observations have an earlier one's decision, and the positions of two such."""
        codes, size = self.decision
        repeated = (
            self.count_by(codes, size) if self.n_cases > self.n_rows else np.bincount(codes)
        ) > 1
        return self.n_cases - size, self.positions(
            np.flatnonzero(codes == repeated.argmax())[:2]
        ).tolist()

    def sample(self, size: int, rng: np.random.Generator) -> "Dataset":
        """Random observations, with no weights: a row is drawn in proportion to its weight."""
        cases = np.sort(rng.choice(self.n_cases, min(size, self.n_cases), replace=False))
        rows = cases if self.weights is None else repeated_rows(self.weights, cases, self.n_cases)
        return replace(self.take(rows), weights=None)
