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
from pawlak.data.dataset import Dataset
from pawlak.data.frames import cells_of
from pawlak.data.source import Name
from pawlak.data.symbols import code_cells
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import Column, Columns
from pawlak.reduction.problem import Problem
from pawlak.reduction.prune import indispensable, prune
from pawlak.relations.base import Pair
from pawlak.relations.equality import Equality
from pawlak.relations.precision import Preserved
from pawlak.spark.classes import Classes
from pawlak.spark.table import ClusterTable

RowValues: TypeAlias = dict[Name, Any]
# Given the attributes chosen so far, those to add so that the sample has no conflict left.
Extend: TypeAlias = Callable[[list[int]], Sequence[int]]


class ClassSample:
    """Some classes of a table on a cluster. `problem` is theirs, with the table's own numbering."""

    def __init__(self, table: ClusterTable, classes: Classes) -> None:
        self._table, self._classes = table, classes
        self.positive_region = classes.positive_region
        self._hold(classes.sample(table.options.sample_size))
        # The sets whose every conflict is in the sample.
        self._covered: list[set[int]] = [set()] if len(self._rows) == classes.count else []

    def _hold(self, rows: pa.Table) -> None:
        self._rows, labels = rows, rows["label"]
        if pa.types.is_nested(labels.type):
            labels = pa.array(map(repr, labels.to_pylist()))
        held, blank = set(rows.column_names), Column(np.zeros(len(rows), np.uint8), 1)

        def load(attributes: list[int]) -> list[Column]:
            names = (f"a{attribute}" for attribute in attributes)
            return [
                code_cells(cells_of(rows[name])).column if name in held else blank for name in names
            ]

        columns = Columns(len(self._table.condition_positions), len(rows), load)
        self._relation = Equality(Dataset(columns, code_cells(cells_of(labels)).column))
        self.problem = Problem.of(self._relation, "positive-region")

    def left_open(self, attributes: Sequence[int]) -> Cascade:
        """The conflicts that these attributes leave in the sample."""
        return self._relation.refine(self.problem.start, attributes)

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
                chosen += (
                    extend(chosen) if extend else prune(self.problem.relation, left, candidates)
                )
            if any(each <= set(chosen) for each in self._covered):
                return chosen
            self._ask(chosen)
        return None

    def _ask(self, attributes: list[int]) -> None:
        progress.report(f"Asking the cluster what {len(attributes):,} attributes leave in conflict")
        found, whole = self._classes.conflicts(sorted(attributes), self._table.options.sample_size)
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

    def witnesses(self, attributes: Sequence[int]) -> dict[int, Any]:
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
        return {a: self.values(found[a]) for a in sorted(found)}

    def values(self, rows: Pair) -> tuple[RowValues, RowValues]:
        """Two conflicting classes as a user should see them: with different decisions."""
        table, pair = self._table, self._rows.take(list(rows))
        names = table.header.names
        cells = {
            names[table.condition_positions[a]]: table.values(a, pair[f"a{a}"])
            for a in self._classes.keys.unpacked
        }
        (low, other_low), (high, other_high) = pair["low"].to_pylist(), pair["high"].to_pylist()
        codes = (low, other_high) if low != other_high else (high, other_low)
        decisions = [table.decision_values[code] for code in codes]
        parts = zip(*decisions, strict=True) if table.decision_positions[1:] else [decisions]
        cells |= zip((names[p] for p in table.decision_positions), map(list, parts), strict=True)
        one, other = ({name: values[row] for name, values in cells.items()} for row in (0, 1))
        return one, other


@contextmanager
def sampling(
    table: ClusterTable, attributes: Sequence[int], preserve: Preserved
) -> Iterator[ClassSample]:
    """A sample of these attributes' classes, which stay cached on the cluster until the end."""
    progress.report("Labelling the classes on the cluster")
    with table.coded.classes(attributes, str(preserve)) as classes:
        yield ClassSample(table, classes)
