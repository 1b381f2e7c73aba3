"""Solve on a sample, ask the cluster what the answer leaves in conflict, add that, and repeat.

The sample holds classes with their labels in the whole table, so a conflict in it is a real one.
Once it holds all the conflicts of a set, it answers for every superset without another job.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from pawlak import progress
from pawlak.choices import Preserve
from pawlak.data.source import Name
from pawlak.errors import require_choice
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.runtime.threads import thread_pool
from pawlak.reduction.problem import RELABELLINGS, Problem, Witness
from pawlak.reduction.prune import indispensable, prune
from pawlak.spark.classes import Classes
from pawlak.spark.table import ClusterTable
from pawlak.table.decision_table import DecisionTable

RowValues: TypeAlias = dict[Name, Any]
# Given the attributes chosen so far, those to add so that the sample has no conflict left.
Extend: TypeAlias = Callable[[list[int]], Sequence[int]]


class Sample:
    """Some classes of a table on a cluster. `problem` is theirs, with the table's own numbering."""

    def __init__(self, table: ClusterTable, classes: Classes) -> None:
        self._table, self._classes = table, classes
        self.positive_region = classes.positive_region
        self._hold(classes.sample(table.sample_size))
        # The sets whose every conflict is in the sample.
        self._covered: list[set[int]] = [set()] if len(self._rows) == classes.count else []

    def _hold(self, rows: pa.Table) -> None:
        self._rows, labels = rows, rows["label"]
        if pa.types.is_nested(labels.type):
            labels = pa.array(map(repr, labels.to_pylist()))
        held, blank = set(rows.column_names), np.zeros(len(rows), np.uint8)
        numbers = range(len(self._table.conditions))
        columns = {a: rows[f"a{a}"] if f"a{a}" in held else blank for a in numbers}
        local = DecisionTable({**columns, "label": labels}, as_is=True)
        self.problem = Problem.of(local, "positive-region")

    def left_open(self, attributes: Sequence[int]) -> Cascade:
        """The conflicts that these attributes leave in the sample."""
        return self.problem.refine(self.problem.start, attributes)

    def sufficient(
        self, fixed: Sequence[int], candidates: Sequence[int], extend: Extend | None = None
    ) -> list[int] | None:
        """The fixed attributes and enough candidates for the whole table, the earlier preferred.

        None means that all of them are not enough, and the sample then holds a conflict to show it.
        """
        allowed = [*fixed, *candidates]
        covered = (each for each in self._covered if not extend and each <= set(allowed))
        chosen = list(dict.fromkeys([*fixed, *sorted(next(covered, ()))]))
        while not self.left_open(allowed):
            if left := self.left_open(chosen):
                chosen += extend(chosen) if extend else prune(self.problem, left, candidates)
            if any(each <= set(chosen) for each in self._covered):
                return chosen
            self._ask(chosen)
        return None

    def _ask(self, attributes: list[int]) -> None:
        progress.report(f"Asking the cluster what {len(attributes):,} attributes leave in conflict")
        found, whole = self._classes.conflicts(sorted(attributes), self._table.sample_size)
        if whole:
            self._covered.append(set(attributes))
        if len(found):
            self._hold(pa.concat_tables([self._rows, found], promote_options="permissive"))

    def minimal(
        self, required: Sequence[int], order: Sequence[int], enough: list[int]
    ) -> list[int]:
        """Drop each attribute that is needless, the last first, given a subset that is `enough`."""
        kept = list(required)
        for place, attribute in reversed(list(enumerate(order))):
            if attribute in enough:
                if (without := self.sufficient(kept, order[:place])) is None:
                    kept.append(attribute)
                else:
                    enough = without
        return kept

    def witnesses(self, attributes: Sequence[int]) -> dict[Name, Any]:
        """The attributes that a sufficient set cannot do without, each with two rows' values."""
        # Each of them is in every sufficient subset, so one such subset clears all the others.
        needed = list(indispensable(self.problem, attributes))
        others = [attribute for attribute in attributes if attribute not in needed]
        suspects = set(self.sufficient(needed, others) or ()) - set(needed) if others else set()
        while suspects:
            suspects.remove(suspect := max(suspects))
            rest = sorted((a for a in others if a != suspect), key=suspects.__contains__)
            if (enough := self.sufficient(needed, rest)) is not None:
                suspects &= set(enough)
        found = indispensable(self.problem, attributes)
        return {self._table.conditions[a]: self.values(found[a]) for a in sorted(found)}

    def values(self, rows: Witness) -> tuple[RowValues, RowValues]:
        """Two conflicting classes as a user should see them: with different decisions."""
        table, pair = self._table, self._rows.take(list(rows))
        cells = {
            table.conditions[a]: table.values(a, pair[f"a{a}"]) for a in self._classes.keys.unpacked
        }
        (low, other_low), (high, other_high) = pair["low"].to_pylist(), pair["high"].to_pylist()
        codes = (low, other_high) if low != other_high else (high, other_low)
        decisions = [table.decision_values[code] for code in codes]
        parts = zip(*decisions, strict=True) if table.decision[1:] else [decisions]
        cells |= zip(table.decision, map(list, parts), strict=True)
        one, other = ({name: values[row] for name, values in cells.items()} for row in (0, 1))
        return one, other


@contextmanager
def sampling(
    table: ClusterTable, attributes: Sequence[int], preserve: Preserve, threads: int | None
) -> Iterator[Sample]:
    """A sample of these attributes' classes, which stay cached on the cluster until the end."""
    require_choice("preserve", preserve, RELABELLINGS)
    progress.report("Labelling the classes on the cluster")
    with thread_pool(threads), table.coded.classes(attributes, preserve) as classes:
        yield Sample(table, classes)
