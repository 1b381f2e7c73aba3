"""What an algorithm may ask about how rows are compared."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, Generic, Protocol, TypeAlias, TypeVar

import numpy as np

from pawlak.data.dataset import Dataset
from pawlak.errors import PawlakError
from pawlak.kernels.partition.columns import Ints, Rows, Weights
from pawlak.kernels.runtime.bits import Words
from pawlak.relations.precision import Preserved

Pair: TypeAlias = tuple[int, int]


class OpenConflicts(Protocol):
    """Pairs of rows that must be told apart, and that the attributes so far do not tell apart.

    It is false if there are none.
    """

    @property
    def rows(self) -> Rows:
        """The rows that still have an opponent."""

    @property
    def size(self) -> int:
        """About how many such rows there are. Asking costs nothing."""

    def conflict(self) -> Pair:
        """One of the pairs."""

    def count_pairs(self) -> int:
        """About how many pairs there are."""


class Boundary(Protocol):
    """The undecided rows in groups of equal ones. Group g is `rows[starts[g]:starts[g + 1]]`."""

    @property
    def rows(self) -> Rows: ...

    @property
    def starts(self) -> Rows: ...

    def examples(self) -> tuple[Ints, Rows]:
        """For each group and each decision that it may have: the group, and a row that shows it."""


class Comparison(Protocol):
    """The difference sets of some conflicts, made a batch of pairs at a time."""

    compared: int

    @property
    def share_done(self) -> float:
        """The share of the pairs that have been compared, which ends at 1."""

    def sift(self, n_pairs: int, known: Words) -> Words:
        """The sets of about this many more pairs, except those that hold a known set."""


Open = TypeVar("Open", bound=OpenConflicts)


class Relation(ABC, Generic[Open]):
    """A dataset, and a rule for when an attribute tells one of its rows from another."""

    # For messages: the option that asks for this relation, and how to get classes instead.
    option: str
    way_to_classes = "Use --missing value or --missing drop for it."
    # Whether a set settles a conflict exactly when one of its attributes does so alone.
    has_difference_sets = True

    def __init__(self, data: Dataset) -> None:
        self.data = data
        self._boundaries: dict[tuple[int, ...] | None, Boundary] = {}

    def boundary(self, attributes: Sequence[int] | None = None) -> Boundary:
        """The rows that these attributes, or all of them, leave undecided."""
        key = None if attributes is None else tuple(attributes)
        if (found := self._boundaries.get(key)) is None:
            found = self._find_boundary(self.data.attributes[::-1] if key is None else key)
            # Only the whole table's and the latest are kept.
            self._boundaries = {k: v for k, v in self._boundaries.items() if k is None}
            self._boundaries[key] = found
        return found

    @abstractmethod
    def _find_boundary(self, attributes: Sequence[int]) -> Boundary: ...

    def count_decided(self, boundary: Any, left: Open | None = None) -> float:
        """The weight of the rows outside a boundary, less those in any conflicts that are left."""
        undecided = boundary.rows
        if left:
            rows = left.rows
            if len(undecided):
                rows = np.append(undecided, rows[~np.isin(rows, undecided, kind="table")])
            undecided = rows
        return self.data.weight_besides(undecided)

    def degrees(self, boundary: Any) -> Weights:
        """How far each row is decided, from 0 to 1."""
        degrees = np.ones(self.data.n_rows)
        degrees[boundary.rows] = 0
        return degrees

    def require_difference_sets(self, what: str) -> None:
        """Refuse a search that rests on difference sets, if this relation has none."""
        if not self.has_difference_sets:
            raise PawlakError(
                f"{what} cannot be found with {self.option}, where gaps add up over the columns. "
                "Ask for one greedy reduct, or use --relation neighborhood --metric chebyshev"
            )

    @abstractmethod
    def conflicts(self, preserve: Preserved, boundary: Any) -> Open:
        """The pairs that must be told apart to keep what the boundary's attributes achieve."""

    @abstractmethod
    def refine(self, conflicts: Open, attributes: Sequence[int]) -> Open:
        """The conflicts that these attributes leave."""

    @abstractmethod
    def tells_apart(self, pair: Pair, attribute: int) -> bool:
        """Whether an attribute tells the first row from the second."""

    @abstractmethod
    def conflict_on(self, conflicts: Open, attribute: int) -> Pair | None:
        """One of the conflicts that an attribute settles, if it settles any."""

    @abstractmethod
    def scorer(self, candidates: Sequence[int]) -> Callable[[Open], Weights]:
        """A function that gives how many conflicts, or sampled ones, each candidate leaves."""

    @abstractmethod
    def comparer(
        self, attributes: Sequence[int], among: Sequence[Open]
    ) -> Callable[[Open], Comparison]:
        """A function that compares pairs from `among`. Bit i of a set is `attributes[i]`."""

    def distinct(self, conflicts: Open, attributes: Sequence[int]) -> Open:
        """The conflicts without rows that repeat another on these attributes, if that helps."""
        return conflicts

    def stored(self, conflicts: Open) -> Open:
        """The same conflicts, in a form that may be held for long within the memory budget."""
        return conflicts

    def witness(self, pair: Pair, boundary: Any) -> Pair:
        """A conflict as users should see it: two rows with different decisions."""
        return pair
