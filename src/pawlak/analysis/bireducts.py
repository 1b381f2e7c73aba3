"""A sample of bireducts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from pawlak import progress
from pawlak.analysis.arguments import analysing
from pawlak.analysis.result import Result
from pawlak.data.source import Name
from pawlak.errors import PawlakError, require_count, require_number, require_seed
from pawlak.kernels.partition.columns import Ints, Rows
from pawlak.kernels.runtime.threads import parallel_map
from pawlak.reduction.bireducts import by_ordering, share_left_out, with_epsilon
from pawlak.reduction.measures import ROUNDING
from pawlak.relations.equality import Equality
from pawlak.table.decision_table import DecisionTable


@dataclass(frozen=True, eq=False)
class Bireduct:
    """`attributes` that decide within `rows`. None of them can go, and no other row can join."""

    attributes: tuple[Name, ...]
    _table: DecisionTable = field(repr=False)
    _left_out: Rows = field(repr=False)

    @property
    def rows(self) -> Ints:
        """The rows' positions in the input, from 0."""
        data = self._table.data
        return data.positions(np.delete(np.arange(data.n_rows), self._left_out))

    @property
    def coverage(self) -> float:
        """The rows' share of the table."""
        return self._table.data.weight_besides(self._left_out) / self._table.total_weight


@dataclass(frozen=True, repr=False, eq=False)
class Bireducts(Result):
    """The result of `bireducts`: a sequence in which each item is a `Bireduct`.

    They are drawn independently, so one may repeat another.
    """

    _found: tuple[Bireduct, ...]

    def __iter__(self) -> Iterator[Bireduct]:
        return iter(self._found)

    def __len__(self) -> int:
        return len(self._found)

    def __getitem__(self, number: int) -> Bireduct:
        return self._found[number]

    def _tabulated(self) -> pa.Table:
        return pa.table(
            {
                "attributes": [", ".join(map(str, each.attributes)) for each in self],
                "size": [len(each.attributes) for each in self],
                "coverage": [each.coverage for each in self],
            }
        )

    def __repr__(self) -> str:
        sizes = [len(each.attributes) for each in self]
        return f"<Bireducts: {len(self):,}, of {min(sizes)} to {max(sizes)} attributes>"


def bireducts(
    table: DecisionTable,
    n: int = 100,
    *,
    epsilon: float | None = 0.1,
    seed: int = 0,
    threads: int | None = None,
) -> Bireducts:
    """Draw bireducts: few attributes, and as many rows as they can decide without contradiction.

    Parameters
    ----------
    table : DecisionTable
        The table to analyse.
    n : int, default 100
        How many to draw. A larger `n` gives the same first ones.
    epsilon : float or None, default 0.1
        The largest share of the rows that one may leave out. With None there is no bound, and each
        comes from the ordering algorithm, on a shuffled list of the rows and the attributes.
    seed : int, default 0
        Fixes the draws.
    threads : int, optional
        How many threads to use. Every core by default. No answer depends on it.

    Returns
    -------
    Bireducts
        Each has `attributes`, `rows` and `coverage`.

    Examples
    --------
    >>> table = DecisionTable({"a": [0, 0, 0, 1, 1], "b": [0, 0, 1, 0, 1], "d": [*"ppqqq"]})
    >>> found = bireducts(table, 1, epsilon=0.2, seed=1)[0]
    >>> len(found.attributes), len(found.rows)
    (1, 4)
    """
    require_count("n", n, 1)
    require_seed(seed)
    with analysing(table, threads):
        relation = Equality.required(table.relation, "A bireduct")
        if epsilon is not None:
            require_number("epsilon", epsilon)
            if (least := share_left_out(relation, relation.inconsistent)) > epsilon + ROUNDING:
                raise PawlakError(
                    f"Even all the attributes must leave out {least:.1%} of the rows. "
                    f"Use --epsilon {math.ceil(100 * least) / 100:g} or more."
                )
        items = np.arange(-len(table.conditions), table.n_rows)

        def draw(number: int) -> Bireduct:
            progress.report(f"Bireduct {number + 1:,} of {n:,}")
            rng = np.random.default_rng([seed, number])
            attributes, left_out = (
                by_ordering(relation, rng.permutation(items))
                if epsilon is None
                else with_epsilon(relation, epsilon, rng)
            )
            return Bireduct(table.names(attributes), table, left_out)

        return Bireducts(table, tuple(parallel_map(draw, range(n), cells=8 * table.n_rows)))
