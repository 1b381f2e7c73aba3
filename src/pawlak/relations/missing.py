"""Missing cells as unknown: Kryszkiewicz's "any value" and Grzymala-Busse's "lost value".

An attribute tells x from y if x's cell is known, and y's is another value or lost.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pawlak.data.dataset import Dataset
from pawlak.data.decision import number_classes
from pawlak.kernels.partition.columns import Codes, Column, Columns, Rows, code_type
from pawlak.kernels.partition.tolerance import (
    ANY,
    FIRST_KNOWN,
    LOST,
    Opponents,
    Trie,
    tells_apart,
)
from pawlak.relations.pairs import NO_ROWS, OpenPairs, PairRelation, PairTest

# A mostly empty row is reported if it leaves this share of the rows undecided.
UNDECIDED_SHARE, MOST_EMPTY_ROWS = 0.05, 20


class Unknowns(NamedTuple):
    """A column's code for missing cells, and which of those mean "any value" and not "lost"."""

    code: int | None
    is_any: NDArray[np.bool_] | bool


class Tolerance(PairRelation):
    """The relation of a dataset with unknown cells."""

    opponents: Opponents

    def __init__(
        self, data: Dataset, unknowns: Sequence[Unknowns], option: str, *, has_decision: bool
    ) -> None:
        self.unknowns, self.option, self.has_decision = unknowns, option, has_decision
        columns = list(map(_with_unknowns, data.columns.take(data.attributes), unknowns))
        classes, firsts = number_classes(Columns.of([*columns, data.decision], data.n_rows))
        super().__init__(data, classes.codes, firsts)
        self.columns = [Column(codes.take(firsts), size) for codes, size in columns]
        self._cell_type = code_type(max((column.size for column in columns), default=1))
        no_cells = np.empty((0, 0), self._cell_type)
        none_excused = np.zeros(self.n_distinct + 1, np.int64)
        self.opponents = Opponents(self.labels, none_excused, NO_ROWS, no_cells)

    def _cells(self, attributes: Sequence[int]) -> Codes:
        return np.array([self.columns[a].codes for a in attributes], self._cell_type).T.copy()

    def index(self, attributes: Sequence[int], opponents: Opponents) -> Trie:
        return Trie([self.columns[a] for a in attributes], opponents)

    def pair_test(self, attributes: Sequence[int]) -> PairTest:
        is_single = len(attributes) == 1
        cells = self.columns[attributes[0]].codes[:, None] if is_single else self._cells(attributes)
        return lambda ones, others: tells_apart(
            cells.take(ones, axis=0), cells.take(others, axis=0)
        )

    def opponents_told_by(self, attributes: Sequence[int]) -> Opponents:
        return self.opponents._replace(all_cells=self._cells(attributes))

    def still_open(self, conflicts: OpenPairs, attributes: Sequence[int]) -> tuple[Rows, Rows]:
        ones, others = conflicts.ones, conflicts.others
        for attribute in attributes:
            if not len(ones):
                break
            codes = self.columns[attribute].codes
            is_left = np.flatnonzero(~tells_apart(codes.take(ones), codes.take(others)))
            ones, others = ones.take(is_left), others.take(is_left)
        return ones, others

    def mostly_empty_rows(self) -> Rows:
        """The rows that are so empty that they leave many others undecided."""
        n_any = np.sum([column.codes == ANY for column in self.columns], axis=0)
        emptiest, labels = (-n_any).argsort(kind="stable")[:MOST_EMPTY_ROWS], self.labels
        copies, found = self.data.count_by(self.distinct_of, len(labels)), []
        for row in emptiest[2 * n_any[emptiest] > len(self.columns)].tolist():
            is_opposed = labels != labels[row]
            for codes, _ in self.columns:
                is_opposed &= ~tells_apart(codes, codes[row])
            if copies[is_opposed].sum() >= max(2, UNDECIDED_SHARE * copies.sum()):
                found.append(row)
        is_found = self.flags(np.array(found, np.uint32))
        return np.flatnonzero(is_found[self.distinct_of]).astype(np.uint32)


def _with_unknowns(column: Column, unknowns: Unknowns) -> Column:
    """A column in the codes of the tolerance kernels."""
    codes = column.codes.astype(code_type(size := column.size + FIRST_KNOWN))
    codes += FIRST_KNOWN
    if unknowns.code is not None:
        is_missing = column.codes == unknowns.code
        codes[is_missing] = LOST
        codes[is_missing & unknowns.is_any] = ANY
    return Column(codes, size)
