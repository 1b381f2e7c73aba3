"""Every reduct: the minimal hitting sets of the minimal difference sets."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pawlak import progress
from pawlak.analysis.core import beyond_core, find_core
from pawlak.choices import Preserve
from pawlak.data.source import Name
from pawlak.errors import require_count
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.sets import lattice
from pawlak.kernels.sets.differences import (
    SIFTS_PER_COMPACTION,
    from_flags,
    set_of,
    sizes,
    to_flags,
)
from pawlak.kernels.sets.hitting import hitting_sets
from pawlak.reduction.deadline import Deadline, OutOfTimeError
from pawlak.reduction.difference_sets import DifferenceSets
from pawlak.reduction.problem import Constraints, Problem, analysing
from pawlak.reduction.prune import leave_one_out
from pawlak.table.decision_table import DecisionTable

# A larger family is not held. The search is divided until each part has few pairs.
MOST_SETS = 1 << 15
FEW_PAIRS = 1 << 16
PAIRS_AT_ONCE = 1 << 20


class Batch(NamedTuple):
    """Some reducts: how many, and for each a line of flags over the attributes listed."""

    found: int
    attributes: Sequence[int]
    flags: NDArray[np.bool_]


class _Search:
    def __init__(self, problem: Problem, max_size: float, deadline: Deadline) -> None:
        self.problem, self.deadline, self.keep = problem, deadline, True
        self.max_size = max_size

    def batches(self) -> Iterator[Batch]:
        """The reducts, as what they add to the core and the required attributes."""
        problem = self.problem
        core = find_core(problem)
        self.fixed = [*problem.constraints.required, *core]
        candidates, self.after_core = beyond_core(problem, core)
        yield from self._holding([], candidates)

    def _holding(self, chosen: list[int], candidates: list[int]) -> Iterator[Batch]:
        """The reducts that hold `chosen` and otherwise only candidates."""
        problem, room = self.problem, self.max_size - len(self.fixed)
        cascade = problem.refine(self.after_core, chosen)
        # Only pairs that differ on at most one chosen attribute bear on these reducts.
        without = dict(leave_one_out(problem.table.columns, self.after_core, chosen))
        pairs = cascade.count_pairs()
        needless = (a not in without or without[a].count_pairs() == pairs for a in chosen)
        if len(chosen) + bool(cascade) > room or any(needless):
            return
        if not cascade:
            yield Batch(1, chosen, np.ones((1, len(chosen)), np.bool_))
            return
        if not candidates:
            return
        self.deadline.check()
        cascades = list(without.values()) or [cascade]
        few = not chosen or sum(each.count_pairs() for each in cascades) <= FEW_PAIRS
        if few and (batches := self._at_once(chosen, candidates, cascades, room)):
            yield from batches
            return
        for attribute in self._narrow_difference(cascade, candidates):
            candidates = [other for other in candidates if other != attribute]
            yield from self._holding([*chosen, attribute], candidates)

    def _at_once(
        self, chosen: list[int], candidates: list[int], cascades: list[Cascade], room: float
    ) -> Iterator[Batch] | None:
        """The reducts from all the cascades' difference sets, or None if those are too many."""
        attributes = [*chosen, *candidates]
        rows = np.concatenate([cascade.rows for cascade in cascades])
        family = DifferenceSets(self.problem.table.columns.take(attributes), rows, self.deadline)
        # Counting can wait for a large family, where a stream must start soon.
        most = MOST_SETS if self.keep else 8 * MOST_SETS
        if narrow := not chosen and len(attributes) <= lattice.MOST_ATTRIBUTES:
            most = min(MOST_SETS, max(MOST_SETS // 16, 1 << len(attributes) // 2))
        if all(family.add_all(cascade, most) for cascade in cascades):
            return self._by_hitting(len(chosen), np.array(attributes), family, room)
        return self._by_lattice(attributes, family, room) if narrow else None

    def _by_hitting(
        self, n_chosen: int, attributes: NDArray[np.intp], family: DifferenceSets, room: float
    ) -> Iterator[Batch]:
        # An attribute in no minimal set is in no reduct, and fewer attributes take fewer words.
        flags = to_flags(family.sets)[:, : len(attributes)]
        used = np.logical_or.reduce(flags, axis=0)
        if not used.any() or not used[:n_chosen].all():
            return
        attributes, sets = attributes[used], from_flags(flags[:, used])
        start, costs = set_of(range(n_chosen), len(attributes)), np.ones(len(attributes))
        for turn in hitting_sets(sets, costs, chosen=start, limit=float(room), keep=self.keep):
            yield Batch(turn.found, attributes.tolist(), to_flags(turn.sets)[:, : len(attributes)])
            self.deadline.check()

    def _by_lattice(
        self, attributes: list[int], family: DifferenceSets, room: float
    ) -> Iterator[Batch]:
        """With few attributes, marking every pair's set is quicker than absorbing many."""
        subsets, pairs = lattice.Lattice(len(attributes)), family.pairs_of(self.after_core)
        subsets.add(known := family.sets[:SIFTS_PER_COMPACTION])
        while pairs.compared < pairs.total:
            self.deadline.check()
            progress.report(f"Comparing rows: {pairs.compared / pairs.total:.0%} of the pairs")
            subsets.add(pairs.sift(PAIRS_AT_ONCE, known))
        for sets in subsets.minimal_hitting_sets():
            short = sets[sizes(sets) <= room]
            yield Batch(len(short), attributes, to_flags(short)[:, : len(attributes)])
            self.deadline.check()

    def _narrow_difference(self, cascade: Cascade, candidates: list[int]) -> list[int]:
        """The candidates that tell one pair apart, for a pair where they are few."""
        columns = self.problem.table.columns.take(candidates)
        for column in columns:
            cascade = cascade.refine([column]) or cascade
        one, other = cascade.conflict()
        return [
            a
            for a, (codes, _) in zip(candidates, columns, strict=True)
            if codes[one] != codes[other]
        ]


class Reducts(Iterator[tuple[Name, ...]]):
    """A lazy stream of reducts, each a tuple of names in column order.

    `found` counts those given so far. Once the stream has ended, `complete` says whether that
    was all of them, or whether a limit cut it short.
    """

    def __init__(self, search: _Search, limit: float, threads: int | None) -> None:
        self.table, self.found, self.complete = search.problem.table, 0, False
        self._search, self._limit, self._threads = search, limit, threads
        self._batches: Iterator[Batch] | None = search.batches()
        self._ready: Iterator[tuple[Name, ...]] = iter(())
        self._made = 0

    @property
    def notes(self) -> tuple[str, ...]:
        """What was done to the table before it was analysed."""
        return self.table.notes

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> tuple[Name, ...]:
        while (names := next(self._ready, None)) is None:
            with analysing(self.table, self._threads):
                if (batch := next(self._within_limits(), None)) is None:
                    raise StopIteration
            self._ready = self._named(batch)
        self.found += 1
        return names

    def count(self) -> int:
        """Run to the end without building the reducts, and give their number."""
        self._search.keep, self._ready = False, iter(())
        with analysing(self.table, self._threads):
            for _ in self._within_limits():
                progress.report(f"Counting reducts: {self._made:,} so far")
        self.found = self._made
        return self.found

    def _within_limits(self) -> Iterator[Batch]:
        while self._batches:
            try:
                batch = next(self._batches)
            except (StopIteration, OutOfTimeError) as ending:
                self._batches, self.complete = None, isinstance(ending, StopIteration)
                return
            except BaseException:
                self._batches = None
                raise
            if batch.found > self._limit - self._made:
                self._batches, batch = None, batch._replace(found=int(self._limit) - self._made)
            self._made += batch.found
            yield batch

    def _named(self, batch: Batch) -> Iterator[tuple[Name, ...]]:
        attributes = np.array([*self._search.fixed, *batch.attributes], np.intp)
        order = attributes.argsort()
        in_all = np.ones((batch.found, len(self._search.fixed)), np.bool_)
        flags = np.hstack([in_all, batch.flags[: batch.found]])[:, order]
        names = np.array(self.table.conditions, object)[attributes[order]]
        listed = tuple(names[flags.nonzero()[1]].tolist())
        ends = flags.sum(axis=1).cumsum().tolist()
        return (listed[begin:end] for begin, end in zip([0, *ends], ends, strict=False))

    def __repr__(self) -> str:
        state = "complete" if self.complete else "running" if self._batches else "incomplete"
        return f"<Reducts: {self.found:,} found, {state}>"


def reducts(
    table: DecisionTable,
    *,
    preserve: Preserve = "positive-region",
    require: Name | Iterable[Name] = (),
    exclude: Name | Iterable[Name] = (),
    max_size: int | None = None,
    limit: int | None = None,
    time_limit: float | None = None,
    threads: int | None = None,
) -> Reducts:
    """Stream all the reducts, or those of at most `max_size` attributes, in bounded memory.

    The stream ends early after `limit` reducts or `time_limit` seconds.

    >>> table = DecisionTable({"a": [0, 1], "b": [0, 1], "d": ["no", "yes"]})
    >>> list(reducts(table))
    [('a',), ('b',)]
    """
    deadline = Deadline(time_limit)
    with analysing(table, threads):
        problem = Problem.of(table, preserve).under(Constraints.of(table, require, exclude))
    search = _Search(problem, _at_most("max_size", max_size), deadline)
    return Reducts(search, _at_most("limit", limit), threads)


def count_reducts(
    table: DecisionTable,
    *,
    preserve: Preserve = "positive-region",
    require: Name | Iterable[Name] = (),
    exclude: Name | Iterable[Name] = (),
    max_size: int | None = None,
    threads: int | None = None,
) -> int:
    """Count the reducts without building them. For a time limit, use `reducts(...).count()`."""
    return reducts(
        table,
        preserve=preserve,
        require=require,
        exclude=exclude,
        max_size=max_size,
        threads=threads,
    ).count()


def _at_most(option: str, number: int | None) -> float:
    return math.inf if number is None else require_count(option, number, 0)
