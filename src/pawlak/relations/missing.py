"""Missing cells as unknown: Kryszkiewicz's "any value" and Grzymala-Busse's "lost value".

An attribute tells x from y if x's cell is known, and y's is another value or lost. That makes no
classes, so conflicts are ordered pairs. Only a few are listed for each row, to keep the memory
linear, and more are looked for once those have been told apart.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pawlak.choices import Preserve
from pawlak.data.dataset import Dataset
from pawlak.data.decision import number_classes
from pawlak.errors import PawlakError
from pawlak.kernels.partition.columns import Codes, Column, Columns, Ints, Rows, Weights, code_type
from pawlak.kernels.partition.tolerance import ANY, FIRST_KNOWN, LOST, Opponents, Trie, tells
from pawlak.kernels.runtime.bits import Words
from pawlak.kernels.sets.differences import from_flags, without_supersets
from pawlak.kernels.trees.grid import starts_of
from pawlak.relations.base import Comparison, Pair, Relation

# A search lists about this many pairs in all, but at least a few for each row.
LISTED_PAIRS, FEWEST_PER_ROW = 1 << 17, 2
# Candidates are scored on at most this many pairs, and on no fewer than a quarter of it.
SCORED_PAIRS = 1 << 13
MOST_COMPARED_CELLS = 1 << 24
# A row spoils the answer if most of it is missing, and it leaves this share of the rows undecided.
SPOILED_SHARE, MOST_SPOILERS = 0.05, 20
NO_ROWS = np.empty(0, np.uint32)


class Unknowns(NamedTuple):
    """A column's code for missing cells, and which of those mean "any value" and not "lost"."""

    code: int | None
    is_any: NDArray[np.bool_] | bool


@dataclass(eq=False)
class OpenPairs:
    """The conflicts that `attributes` leave, as pairs (`ones[i]`, `others[i]`) of distinct rows.

    The `unfinished` rows may have more opponents than are listed. Asking about them searches.
    """

    relation: "Tolerance"
    opponents: Opponents
    attributes: tuple[int, ...]
    unfinished: Rows
    ones: Rows
    others: Rows

    def trie(self) -> Trie:
        """The rows, ready to be searched."""
        return Trie([self.relation.columns[a] for a in self.attributes], self.opponents)

    def search(self, rows: Rows) -> None:
        """List anew the opponents of these unfinished rows."""
        if not len(rows):
            return
        n_rows = len(self.opponents.labels)
        most = min(max(FEWEST_PER_ROW, LISTED_PAIRS // len(rows)), n_rows)
        ones, others = self.trie().search(rows, most)
        is_searched = self.relation.flags(rows)
        kept = ~is_searched[self.ones]
        self.ones, self.others = (
            np.append(self.ones[kept], ones),
            np.append(self.others[kept], others),
        )
        is_unfinished = ~is_searched | (np.bincount(ones, minlength=n_rows) == most)
        self.unfinished = self.unfinished[is_unfinished[self.unfinished]]

    def open_rows(self) -> Rows:
        """The distinct rows that have an opponent."""
        self.search(self.unfinished[~self.relation.flags(self.ones)[self.unfinished]])
        return np.flatnonzero(self.relation.flags(self.ones)).astype(np.uint32)

    def __bool__(self) -> bool:
        if not len(self.ones):
            self.search(self.unfinished)
        return bool(len(self.ones))

    @property
    def rows(self) -> Rows:
        """The dataset's rows that have an opponent."""
        is_open = self.relation.flags(self.open_rows())[self.relation.distinct_of]
        return np.flatnonzero(is_open).astype(np.uint32)

    @property
    def size(self) -> int:
        """At least the number of distinct rows that have an opponent."""
        return min(len(self.ones) + len(self.unfinished), len(self.opponents.labels))

    def conflict(self) -> Pair:
        """A row of the dataset, and one that it must be told from."""
        assert self
        return self.pair(int(self.ones.argmin()))

    def pair(self, number: int) -> Pair:
        """One listed pair, as rows of the dataset."""
        one, other = self.relation.firsts[[self.ones[number], self.others[number]]].tolist()
        return one, other

    def count_pairs(self) -> int:
        """The number of pairs, with those of the unfinished rows estimated from a few."""
        if not len(self.unfinished):
            return len(self.ones)
        some = self.unfinished[:: len(self.unfinished) // 32 + 1]
        n_found = len(self.trie().search(some, len(self.opponents.labels))[0])
        return len(self.ones) + n_found * len(self.unfinished) // len(some)


class _Boundary:
    """A group for each distinct row that some attributes leave undecided."""

    def __init__(self, conflicts: OpenPairs) -> None:
        self.conflicts, self.undecided = conflicts, conflicts.open_rows()
        rows, distinct_of = conflicts.rows, conflicts.relation.distinct_of
        self.rows = rows[distinct_of[rows].argsort(kind="stable")]
        self.starts = starts_of(np.bincount(distinct_of)[self.undecided]).astype(np.uint32)

    @cached_property
    def opposed(self) -> tuple[Rows, Rows]:
        """Each undecided row in turn, paired with one opponent of each other decision."""
        relation = self.conflicts.relation
        # With no decision each row has its own, and one opponent shows that there is no key.
        most = max(1, relation.data.decision.size - 1) if relation.has_decision else 1
        ones, others = self.conflicts.trie().search(self.undecided, most, one_per_label=True)
        order = ones.argsort(kind="stable")
        return ones[order], others[order]

    def examples(self) -> tuple[Ints, Rows]:
        ones, others = (np.append(self.undecided, each) for each in self.opposed)
        order = np.lexsort((self.conflicts.opponents.labels[others], ones))
        return self.undecided.searchsorted(ones[order]), self.conflicts.relation.firsts[
            others[order]
        ]


class _Comparison:
    def __init__(self, cells: Codes, conflicts: OpenPairs) -> None:
        self._cells, self._conflicts, self._rows = cells, conflicts, conflicts.open_rows()
        self.compared = self._n_done = 0

    @property
    def share_done(self) -> float:
        return self._n_done / len(self._rows) if self._n_done < len(self._rows) else 1

    @cached_property
    def _trie(self) -> Trie:
        return self._conflicts.trie()

    def next_pairs(self, n_pairs: int) -> tuple[Rows, Rows]:
        """All the pairs of the next rows: about this many, to judge by the rows before."""
        conflicts, n_rows = self._conflicts, len(self._cells)
        count = (
            min(
                n_pairs * self._n_done // max(self.compared, 1),
                self._n_done,
                LISTED_PAIRS * 64 // n_rows,
            )
            + 1
        )
        rows, self._n_done = self._rows[self._n_done : self._n_done + count], self._n_done + count
        if len(conflicts.unfinished):
            return self._trie.search(rows, n_rows)
        is_next = conflicts.relation.flags(rows)[conflicts.ones]
        return conflicts.ones[is_next], conflicts.others[is_next]

    def sift(self, n_pairs: int, known: Words) -> Words:
        ones, others = self.next_pairs(n_pairs)
        self.compared += len(ones)
        step, found = MOST_COMPARED_CELLS // self._cells.shape[1] + 1, []
        for first in range(0, len(ones), step):
            pairs = (
                self._cells.take(each[first : first + step], axis=0) for each in (ones, others)
            )
            found.append(without_supersets(from_flags(tells(*pairs)), known))
        return np.concatenate(found)


class Tolerance(Relation[OpenPairs]):
    """The relation of a dataset with unknown cells.

    It works on distinct rows. `distinct_of` numbers the dataset's rows by the distinct one that
    each equals, and `firsts` goes back.
    """

    def __init__(
        self, data: Dataset, unknowns: Sequence[Unknowns], option: str, *, has_decision: bool
    ) -> None:
        super().__init__(data)
        self.unknowns, self.option, self.has_decision = unknowns, option, has_decision
        columns = list(map(_with_unknowns, data.columns.take(data.attributes), unknowns))
        classes, self.firsts = number_classes(Columns.of([*columns, data.decision], data.n_rows))
        self.distinct_of = classes.codes
        self.columns = [Column(codes.take(self.firsts), size) for codes, size in columns]
        self._cell_type = code_type(max((column.size for column in columns), default=1))
        labels = data.decision.codes.take(self.firsts).astype(np.uint32)
        no_cells = np.empty((0, 0), self._cell_type)
        self._opponents = Opponents(labels, np.zeros(len(labels) + 1, np.int64), NO_ROWS, no_cells)

    def flags(self, rows: Rows) -> NDArray[np.bool_]:
        """A flag for each distinct row, which is set for these."""
        flags = np.zeros(len(self.firsts), np.bool_)
        flags[rows] = True
        return flags

    def _cells(self, attributes: Sequence[int]) -> Codes:
        return np.array([self.columns[a].codes for a in attributes], self._cell_type).T.copy()

    def _unsearched(self, opponents: Opponents, is_wanted: NDArray[np.bool_]) -> OpenPairs:
        rows = np.flatnonzero(is_wanted).astype(np.uint32)
        return OpenPairs(self, opponents, (), rows, NO_ROWS, NO_ROWS)

    def _find_boundary(self, attributes: Sequence[int]) -> _Boundary:
        every_pair = self._unsearched(self._opponents, ~self.flags(NO_ROWS))
        return _Boundary(self.refine(every_pair, attributes))

    def conflicts(self, preserve: Preserve, boundary: _Boundary) -> OpenPairs:
        opponents, is_wanted = self._opponents, ~self.flags(NO_ROWS)
        if preserve == "distribution":
            raise PawlakError(
                f"With {self.option} there are no classes, and so no distribution to preserve. "
                "Use --preserve generalized-decision instead."
            )
        if preserve == "discernibility" or not self.has_decision:
            if not (attributes := boundary.conflicts.attributes):
                return self._unsearched(opponents, ~is_wanted)
            opponents = opponents._replace(all_cells=self._cells(attributes))
        elif preserve == "generalized-decision":
            ones, others = boundary.opposed
            starts = starts_of(np.bincount(ones, minlength=len(self.firsts)))
            opponents = opponents._replace(excused_starts=starts, excused=opponents.labels[others])
        else:
            is_wanted[boundary.undecided] = False
        return self._unsearched(opponents, is_wanted)

    def refine(self, conflicts: OpenPairs, attributes: Sequence[int]) -> OpenPairs:
        ones, others = conflicts.ones, conflicts.others
        for attribute in attributes:
            if not len(ones):
                break
            codes = self.columns[attribute].codes
            is_left = np.flatnonzero(~tells(codes.take(ones), codes.take(others)))
            ones, others = ones.take(is_left), others.take(is_left)
        return replace(
            conflicts, attributes=(*conflicts.attributes, *attributes), ones=ones, others=others
        )

    def tells(self, pair: Pair, attribute: int) -> bool:
        return bool(tells(*self.columns[attribute].codes[self.distinct_of[list(pair)]]))

    def conflict_on(self, conflicts: OpenPairs, attribute: int) -> Pair | None:
        codes, some = self.columns[attribute].codes, conflicts
        comparison = _Comparison(codes[:, None], conflicts)
        while not (is_told := tells(codes[some.ones], codes[some.others])).any():
            if not len(conflicts.unfinished) or comparison.share_done == 1:
                return None
            ones, others = comparison.next_pairs(LISTED_PAIRS)
            some = replace(conflicts, ones=ones, others=others)
        return some.pair(int(is_told.argmax()))

    def scorer(self, candidates: Sequence[int]) -> Callable[[OpenPairs], Weights]:
        cells = self._cells(candidates)

        def pairs_left(conflicts: OpenPairs) -> Weights:
            if len(conflicts.ones) < SCORED_PAIRS // 4:
                conflicts.search(conflicts.unfinished)
            step = len(conflicts.ones) // SCORED_PAIRS + 1
            ones, others = (
                cells.take(rows[::step], axis=0) for rows in (conflicts.ones, conflicts.others)
            )
            return np.asarray(len(ones) - np.count_nonzero(tells(ones, others), axis=0))

        return pairs_left

    def comparer(
        self, attributes: Sequence[int], among: Sequence[OpenPairs]
    ) -> Callable[[OpenPairs], Comparison]:
        return partial(_Comparison, self._cells(attributes))

    def spoilers(self) -> Rows:
        """The rows that are so empty that they leave many others undecided."""
        n_any = np.sum([column.codes == ANY for column in self.columns], axis=0)
        emptiest, labels = (-n_any).argsort(kind="stable")[:MOST_SPOILERS], self._opponents.labels
        copies, found = self.data.count_by(self.distinct_of, len(labels)), []
        for row in emptiest[2 * n_any[emptiest] > len(self.columns)].tolist():
            is_opposed = labels != labels[row]
            for codes, _ in self.columns:
                is_opposed &= ~tells(codes, codes[row])
            if copies[is_opposed].sum() >= max(2, SPOILED_SHARE * copies.sum()):
                found.append(row)
        return np.flatnonzero(self.flags(np.array(found, np.uint32))[self.distinct_of]).astype(
            np.uint32
        )


def _with_unknowns(column: Column, unknowns: Unknowns) -> Column:
    """A column in the codes of the tolerance kernels."""
    codes = column.codes.astype(code_type(size := column.size + FIRST_KNOWN))
    codes += FIRST_KNOWN
    if unknowns.code is not None:
        is_missing = column.codes == unknowns.code
        codes[is_missing] = LOST
        codes[is_missing & unknowns.is_any] = ANY
    return Column(codes, size)
