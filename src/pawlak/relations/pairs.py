"""What the relations that make no classes share. Their conflicts are ordered pairs of rows.

Only a few pairs are listed for each row, to keep the memory linear, and more are searched for once
those have been told apart.
"""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pawlak.data.dataset import Dataset
from pawlak.errors import PawlakError
from pawlak.kernels.partition.columns import Codes, Ints, Rows, Weights
from pawlak.kernels.runtime.bits import Words
from pawlak.kernels.sets.differences import from_flags, without_supersets
from pawlak.kernels.trees.grid import starts_of
from pawlak.relations.base import Comparison, Pair, Relation
from pawlak.relations.precision import Preserved

# A search lists about this many pairs in all, but at least a few for each row.
LISTED_PAIRS, FEWEST_PER_ROW = 1 << 17, 2
# Candidates are scored on at most this many pairs, and on no fewer than a quarter of it.
SCORED_PAIRS = 1 << 13
# To learn whether any pair is left, one row in this many is tried first.
PROBED_EVERY = 16
MOST_COMPARED_CELLS = 1 << 24
NO_ROWS = np.empty(0, np.uint32)

Flags: TypeAlias = NDArray[np.bool_]
# Given pairs, it says for each of them and each of some attributes whether that tells them apart.
PairTest: TypeAlias = Callable[[Rows, Rows], Flags]


class OpponentIndex(Protocol):
    """The distinct rows, arranged for finding those that some attributes do not tell apart."""

    def search(self, rows: Rows, most: int, *, one_per_label: bool = False) -> tuple[Rows, Rows]:
        """Pairs of one of these rows and an opponent, at most `most` for a row."""


@dataclass(eq=False)
class OpenPairs:
    """The conflicts that `attributes` leave, as pairs (`ones[i]`, `others[i]`) of distinct rows.

    The `unfinished` rows may have more opponents than are listed. Asking about them searches.
    """

    relation: "PairRelation"
    opponents: Any
    attributes: tuple[int, ...]
    unfinished: Rows
    ones: Rows
    others: Rows

    def index(self) -> OpponentIndex:
        """The rows, ready to be searched."""
        return self.relation.index(self.attributes, self.opponents)

    def search(self, rows: Rows, *, until_any: bool = False) -> None:
        """List anew the opponents of these unfinished rows, or only until some are found."""
        if not len(rows):
            return
        n_rows, index = self.relation.n_distinct, self.index()
        most = min(max(FEWEST_PER_ROW, self.relation.n_listed // len(rows)), n_rows)
        ones = NO_ROWS
        if until_any and len(rows) > PROBED_EVERY**2:
            ones, others = index.search(rows[::PROBED_EVERY], most)
        if len(ones):
            rows = rows[::PROBED_EVERY]
        else:
            ones, others = index.search(rows, most)
        is_searched = self.relation.flags(rows)
        kept = ~is_searched[self.ones]
        self.ones = np.append(self.ones[kept], ones)
        self.others = np.append(self.others[kept], others)
        is_unfinished = ~is_searched | (np.bincount(ones, minlength=n_rows) == most)
        self.unfinished = self.unfinished[is_unfinished[self.unfinished]]

    def open_rows(self) -> Rows:
        """The distinct rows that have an opponent."""
        self.search(self.unfinished[~self.relation.flags(self.ones)[self.unfinished]])
        return np.flatnonzero(self.relation.flags(self.ones)).astype(np.uint32)

    def __bool__(self) -> bool:
        if not len(self.ones):
            self.search(self.unfinished, until_any=self.relation.is_quickly_indexed)
        return bool(len(self.ones))

    @property
    def rows(self) -> Rows:
        """The dataset's rows that have an opponent."""
        is_open = self.relation.flags(self.open_rows())[self.relation.distinct_of]
        return np.flatnonzero(is_open).astype(np.uint32)

    @property
    def size(self) -> int:
        """At least the number of distinct rows that have an opponent."""
        return min(len(self.ones) + len(self.unfinished), self.relation.n_distinct)

    def conflict(self) -> Pair:
        """A row of the dataset, and one that it must be told from."""
        assert self
        return self.pair(int(self.ones.argmin()))

    def pair(self, number: int) -> Pair:
        """One listed pair, as rows of the dataset."""
        one, other = self.relation.firsts[[self.ones[number], self.others[number]]].tolist()
        return one, other

    def sample(self) -> tuple[Rows, Rows]:
        """Some of the pairs, to score candidates on."""
        if len(self.ones) < SCORED_PAIRS // 4:
            self.search(self.unfinished)
        step = len(self.ones) // SCORED_PAIRS + 1
        return self.ones[::step].copy(), self.others[::step].copy()

    def count_pairs(self) -> int:
        """The number of pairs, with those of the unfinished rows estimated from a few."""
        if not len(self.unfinished):
            return len(self.ones)
        some = self.unfinished[:: len(self.unfinished) // 32 + 1]
        n_found = len(self.index().search(some, self.relation.n_distinct)[0])
        return len(self.ones) + n_found * len(self.unfinished) // len(some)


class PairBoundary:
    """A group for each distinct row that some attributes leave undecided."""

    def __init__(self, conflicts: OpenPairs) -> None:
        self.conflicts, self.undecided = conflicts, conflicts.open_rows()
        self.rows, self.starts = conflicts.relation.groups(self.undecided)

    @cached_property
    def opposed(self) -> tuple[Rows, Rows]:
        """Each undecided row in turn, paired with one opponent of each other decision."""
        relation = self.conflicts.relation
        # With no decision each row has its own, and one opponent shows that there is no key.
        most = max(1, relation.data.decision.size - 1) if relation.has_decision else 1
        ones, others = self.conflicts.index().search(self.undecided, most, one_per_label=True)
        order = ones.argsort(kind="stable")
        return ones[order], others[order]

    def examples(self) -> tuple[Ints, Rows]:
        ones, others = (np.append(self.undecided, each) for each in self.opposed)
        order = np.lexsort((self.conflicts.relation.labels[others], ones))
        firsts = self.conflicts.relation.firsts
        return self.undecided.searchsorted(ones[order]), firsts[others[order]]


class _Comparison:
    def __init__(self, pair_test: PairTest, width: int, conflicts: OpenPairs) -> None:
        self._pair_test, self._width = pair_test, width
        self._conflicts, self._rows = conflicts, conflicts.open_rows()
        self.compared = self._n_done = 0

    @property
    def share_done(self) -> float:
        return self._n_done / len(self._rows) if self._n_done < len(self._rows) else 1

    @cached_property
    def _index(self) -> OpponentIndex:
        return self._conflicts.index()

    def next_pairs(self, n_pairs: int) -> tuple[Rows, Rows]:
        """All the pairs of the next rows: about this many, to judge by the rows before."""
        conflicts, n_rows = self._conflicts, self._conflicts.relation.n_distinct
        estimate = n_pairs * self._n_done // max(self.compared, 1)
        count = min(estimate, self._n_done, LISTED_PAIRS * 64 // n_rows) + 1
        rows, self._n_done = self._rows[self._n_done : self._n_done + count], self._n_done + count
        if len(conflicts.unfinished):
            return self._index.search(rows, n_rows)
        is_next = conflicts.relation.flags(rows)[conflicts.ones]
        return conflicts.ones[is_next], conflicts.others[is_next]

    def sift(self, n_pairs: int, known: Words) -> Words:
        ones, others = self.next_pairs(n_pairs)
        self.compared += len(ones)
        step, found = MOST_COMPARED_CELLS // self._width + 1, []
        for first in range(0, len(ones), step):
            is_told = self._pair_test(ones[first : first + step], others[first : first + step])
            found.append(without_supersets(from_flags(is_told), known))
        return np.concatenate(found)


class PairRelation(Relation[OpenPairs]):
    """A relation that works on distinct rows.

    `distinct_of` numbers the dataset's rows by the distinct one that each equals, and `firsts` goes
    back. `opponents` describes every pair with different decisions, in the form that `index` takes.
    """

    opponents: Any
    has_decision = True
    # Whether making an index costs much less than searching it for every row.
    is_quickly_indexed = False

    def __init__(self, data: Dataset, distinct_of: Codes, firsts: Rows) -> None:
        super().__init__(data)
        self.distinct_of, self.firsts, self.n_distinct = distinct_of, firsts, len(firsts)
        self.labels = data.decision.codes.take(firsts).astype(np.uint32)

    @property
    def n_listed(self) -> int:
        """About how many pairs a search lists."""
        return LISTED_PAIRS

    @abstractmethod
    def index(self, attributes: Sequence[int], opponents: Any) -> OpponentIndex:
        """The rows, ready to be searched for the opponents that these attributes leave."""

    @abstractmethod
    def pair_test(self, attributes: Sequence[int]) -> PairTest:
        """A function that says which of these attributes tell each of some pairs apart."""

    @abstractmethod
    def still_open(self, conflicts: OpenPairs, attributes: Sequence[int]) -> tuple[Rows, Rows]:
        """The listed pairs that are left when these attributes are added."""

    @abstractmethod
    def opponents_told_by(self, attributes: Sequence[int]) -> Any:
        """`opponents`, without the pairs that these attributes do not tell apart."""

    def flags(self, rows: Rows) -> Flags:
        """A flag for each distinct row, which is set for these."""
        flags = np.zeros(self.n_distinct, np.bool_)
        flags[rows] = True
        return flags

    def groups(self, distinct: Rows) -> tuple[Rows, Rows]:
        """The dataset's rows that equal each of these ascending rows, and where each run starts."""
        rows = np.flatnonzero(self.flags(distinct)[self.distinct_of]).astype(np.uint32)
        starts = starts_of(np.bincount(self.distinct_of)[distinct]).astype(np.uint32)
        return rows[self.distinct_of[rows].argsort(kind="stable")], starts

    def unsearched(self, opponents: Any, is_wanted: Flags | None = None) -> OpenPairs:
        """The conflicts of some distinct rows, or of all, before any attribute is chosen."""
        rows = np.arange(self.n_distinct) if is_wanted is None else np.flatnonzero(is_wanted)
        return OpenPairs(self, opponents, (), rows.astype(np.uint32), NO_ROWS, NO_ROWS)

    def _find_boundary(self, attributes: Sequence[int]) -> Any:
        return PairBoundary(self.refine(self.unsearched(self.opponents), attributes))

    def conflicts(self, preserve: Preserved, boundary: Any) -> OpenPairs:
        if preserve == "distribution":
            raise PawlakError(
                f"With {self.option} there are no classes, and so no distribution to preserve. "
                "Use --preserve generalized-decision instead."
            )
        if preserve == "discernibility" or not self.has_decision:
            if not (attributes := boundary.conflicts.attributes):
                return self.unsearched(self.opponents, self.flags(NO_ROWS))
            return self.unsearched(self.opponents_told_by(attributes))
        if preserve == "generalized-decision":
            ones, others = boundary.opposed
            starts = starts_of(np.bincount(ones, minlength=self.n_distinct))
            excusing = self.opponents._replace(excused_starts=starts, excused=self.labels[others])
            return self.unsearched(excusing)
        return self.unsearched(self.opponents, ~self.flags(boundary.undecided))

    def refine(self, conflicts: OpenPairs, attributes: Sequence[int]) -> OpenPairs:
        ones, others = self.still_open(conflicts, attributes)
        return replace(
            conflicts, attributes=(*conflicts.attributes, *attributes), ones=ones, others=others
        )

    def tells_apart(self, pair: Pair, attribute: int) -> bool:
        one, other = self.distinct_of[list(pair)].astype(np.uint32).reshape(2, 1)
        return bool(self.pair_test([attribute])(one, other)[0, 0])

    def conflict_on(self, conflicts: OpenPairs, attribute: int) -> Pair | None:
        some, batches = conflicts, _Comparison(self.pair_test([attribute]), 1, conflicts)
        while not len(settled := self._settled(some, attribute)):
            if not len(conflicts.unfinished) or batches.share_done == 1:
                return None
            ones, others = batches.next_pairs(LISTED_PAIRS)
            some = replace(conflicts, ones=ones, others=others)
        return some.pair(int(settled[0]))

    def _settled(self, conflicts: OpenPairs, attribute: int) -> Ints:
        """The numbers of the listed pairs that adding an attribute settles."""
        return np.flatnonzero(self.pair_test([attribute])(conflicts.ones, conflicts.others))

    def scorer(self, candidates: Sequence[int]) -> Callable[[OpenPairs], Weights]:
        pair_test = self.pair_test(candidates)

        def pairs_left(conflicts: OpenPairs) -> Weights:
            ones, others = conflicts.sample()
            return np.asarray(len(ones) - np.count_nonzero(pair_test(ones, others), axis=0))

        return pairs_left

    def comparer(
        self, attributes: Sequence[int], among: Sequence[OpenPairs]
    ) -> Callable[[OpenPairs], Comparison]:
        return partial(_Comparison, self.pair_test(attributes), len(attributes))
