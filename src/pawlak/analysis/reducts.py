"""All the reducts, as a lazy stream."""

import math
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from pawlak.analysis.arguments import analysing, constraints_of
from pawlak.analysis.stream import Stream
from pawlak.choices import Preserve
from pawlak.data.frames import frame_in
from pawlak.data.source import Name
from pawlak.errors import require_count
from pawlak.reduction.deadline import Deadline
from pawlak.reduction.problem import Problem
from pawlak.reduction.reducts import ReductBatch, ReductSearch
from pawlak.table.decision_table import DecisionTable


class Reducts(Stream[tuple[Name, ...]]):
    """A lazy stream of reducts, each a tuple of names in column order.

    `found` counts those given so far. Once the stream has ended, `complete` says whether that
    was all of them, or whether a limit cut it short.
    """

    def __init__(
        self, table: DecisionTable, search: ReductSearch, limit: float, threads: int | None
    ) -> None:
        self._search = search
        batches = ((each.found, partial(_named, table, search, each)) for each in search.batches())
        super().__init__(table, batches, threads, limit)

    def count(self) -> int:
        """Run to the end without building the reducts, and give their number."""
        self._search.keep = False
        return super().count()

    def to_frame(self, library: str = "pandas") -> Any:
        """The reducts not yet given, as a "pandas", "polars" or "pyarrow" frame of flags.

        It has a row for each reduct and a column for each attribute.
        """
        sets = list(map(frozenset, self))
        flags = {str(name): [name in each for each in sets] for name in self.table.conditions}
        return frame_in(library, pa.table({n: pa.array(f, pa.bool_()) for n, f in flags.items()}))


def _named(
    table: DecisionTable, search: ReductSearch, batch: ReductBatch, count: int
) -> Iterator[tuple[Name, ...]]:
    """The first reducts of a batch, as names."""
    attributes = np.array([*search.fixed, *batch.attributes], np.intp)
    order = attributes.argsort()
    in_all = np.ones((count, len(search.fixed)), np.bool_)
    flags = np.hstack([in_all, batch.flags[:count]])[:, order]
    names = np.array(table.conditions, object)[attributes[order]]
    listed = tuple(names[flags.nonzero()[1]].tolist())
    ends = flags.sum(axis=1).cumsum().tolist()
    return (listed[begin:end] for begin, end in zip([0, *ends], ends, strict=False))


def reducts(
    table: DecisionTable,
    *,
    preserve: Preserve = "positive-region",
    precision: float | None = None,
    require: Name | Iterable[Name] = (),
    exclude: Name | Iterable[Name] = (),
    max_size: int | None = None,
    limit: int | None = None,
    time_limit: float | None = None,
    threads: int | None = None,
) -> Reducts:
    """List all the reducts, lazily and in bounded memory.

    Parameters
    ----------
    table : DecisionTable
        The table to analyse.
    preserve : {"positive-region", "generalized-decision", "distribution", "discernibility"}
        What must be kept on an inconsistent table. All agree on a consistent one. With a
        `precision`, it is "lower-distribution" or "upper-distribution".
        Under dominance it may also be "upward" or "downward".
    precision : float, optional
        For variable precision: the share of a class, over 0.5, that makes its decision certain.
    require, exclude : column or list of columns, optional
        Attributes to keep even if they are needless, and attributes to leave out.
    max_size : int, optional
        Take only the reducts with at most this many attributes.
    limit : int, optional
        Stop after this many reducts.
    time_limit : float, optional
        Stop after this many seconds.
    threads : int, optional
        How many threads to use. Every core by default. No answer depends on it.

    Returns
    -------
    Reducts
        An iterator over tuples of names. Afterwards, `complete` says whether a limit cut it short.

    Examples
    --------
    >>> table = DecisionTable({"a": [0, 1], "b": [0, 1], "d": ["no", "yes"]})
    >>> list(reducts(table))
    [('a',), ('b',)]
    """
    deadline = Deadline(time_limit)
    with analysing(table, threads, preserve, precision) as preserved:
        table.relation.require_difference_sets("All the reducts")
        problem = Problem.of(table.relation, preserved).under(
            constraints_of(table, require, exclude)
        )
    search = ReductSearch(problem, _at_most("max_size", max_size), deadline)
    return Reducts(table, search, _at_most("limit", limit), threads)


def count_reducts(
    table: DecisionTable,
    *,
    preserve: Preserve = "positive-region",
    precision: float | None = None,
    require: Name | Iterable[Name] = (),
    exclude: Name | Iterable[Name] = (),
    max_size: int | None = None,
    threads: int | None = None,
) -> int:
    """Count the reducts without building them. For a time limit, use `reducts(...).count()`.

    Parameters
    ----------
    table : DecisionTable
        The table to analyse.
    preserve : {"positive-region", "generalized-decision", "distribution", "discernibility"}
        What must be kept on an inconsistent table. All agree on a consistent one. With a
        `precision`, it is "lower-distribution" or "upper-distribution".
        Under dominance it may also be "upward" or "downward".
    precision : float, optional
        For variable precision: the share of a class, over 0.5, that makes its decision certain.
    require, exclude : column or list of columns, optional
        Attributes to keep even if they are needless, and attributes to leave out.
    max_size : int, optional
        Take only the reducts with at most this many attributes.
    threads : int, optional
        How many threads to use. Every core by default. No answer depends on it.

    Returns
    -------
    int

    Examples
    --------
    >>> table = DecisionTable({"a": [0, 1], "b": [0, 1], "d": ["no", "yes"]})
    >>> count_reducts(table)
    2
    """
    return reducts(
        table,
        preserve=preserve,
        precision=precision,
        require=require,
        exclude=exclude,
        max_size=max_size,
        threads=threads,
    ).count()


def _at_most(option: str, number: int | None) -> float:
    return math.inf if number is None else require_count(option, number, 0)
