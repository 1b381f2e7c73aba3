"""The analyses behind a report, each bounded so that any table gets one soon."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pawlak import progress
from pawlak.analysis.reduct import reduct
from pawlak.analysis.reduct_result import Reduct
from pawlak.analysis.regions import Regions, regions
from pawlak.choices import Preserve
from pawlak.data.source import Name
from pawlak.errors import PawlakError
from pawlak.kernels.partition.columns import Column
from pawlak.models.evaluation import Evaluation, evaluate
from pawlak.models.induction import NO_LIMITS, induce
from pawlak.models.rules import Rules
from pawlak.models.training import Training
from pawlak.models.tree import Tree, grow_tree
from pawlak.reduction.deadline import Deadline, OutOfTimeError
from pawlak.reduction.rank import Ranking, rank
from pawlak.reduction.reducts import reducts
from pawlak.table.decision_table import DecisionTable

MOST_REDUCTS_SOUGHT = 1_000
# Of the time limit, the search for all the reducts gets this much.
SYSTEMATIC_SHARE = 0.7
MOST_MODEL_ROWS = 25_000
MOST_EVALUATED_ROWS = 5_000
MOST_EVALUATED_CELLS = 250_000
FEWEST_SAMPLED_ROWS = 200
MOST_EVALUATED_DECISIONS = 1_000


@dataclass(frozen=True)
class Alternatives:
    """The report's reduct, then the others that were found, shortest first."""

    reducts: list[tuple[Name, ...]]
    complete: bool
    out_of_time: bool


@dataclass(frozen=True, eq=False)
class Findings:
    """A table and the options of its report. Each finding is made when first needed."""

    table: DecisionTable
    preserve: Preserve
    time_limit: float
    seed: int

    @cached_property
    def reduct(self) -> Reduct:
        """The reduct that the report is about."""
        return reduct(self.table, preserve=self.preserve)

    @cached_property
    def regions(self) -> Regions:
        """What all the conditions decide."""
        return regions(self.table)

    @property
    def has_choice(self) -> bool:
        """Whether there is a decision with more than one value, and so something to predict."""
        return bool(self.table.decision) and self.table.decision_column.size > 1

    @cached_property
    def beyond_chance(self) -> tuple[Name, ...]:
        """Those of the reduct's attributes that beat shuffled copies of themselves."""
        if not self.has_choice or not self.reduct.attributes:
            return ()
        others = [name for name in self.table.conditions if name not in self.reduct.attributes]
        return reduct(self.table, exclude=others, epsilon="auto", seed=self.seed).attributes

    @cached_property
    def ranking(self) -> Ranking | None:
        """The conditions, best first."""
        return rank(self.table, seed=self.seed) if self.has_choice else None

    @cached_property
    def alternatives(self) -> Alternatives:
        """Other reducts, as far as the limits allow."""
        own = self.reduct.attributes
        if own == self.reduct.core.attributes:
            return Alternatives([own], complete=True, out_of_time=False)
        progress.report("Looking for other reducts")
        # A first search compiles the kernels, which must not use up the time limit.
        list(reducts(DecisionTable({"a": [0, 1], "b": [0, 1], "d": [0, 1]}, as_is=True)))
        seconds = SYSTEMATIC_SHARE * self.time_limit
        search = reducts(
            self.table, preserve=self.preserve, limit=MOST_REDUCTS_SOUGHT, time_limit=seconds
        )
        found = list(search)
        if out_of_time := not search.complete and len(found) < MOST_REDUCTS_SOUGHT:
            found += self._substitutes(Deadline(self.time_limit - seconds))
        others = sorted((each for each in dict.fromkeys(found) if each != own), key=len)
        return Alternatives([own, *others], search.complete, out_of_time)

    def _substitutes(self, deadline: Deadline) -> Iterator[tuple[Name, ...]]:
        """A reduct without each replaceable attribute. On a wide table, little else is found."""
        with suppress(OutOfTimeError):
            for name in self.reduct:
                if name not in self.reduct.core.attributes:
                    deadline.check()
                    yield reduct(self.table, preserve=self.preserve, exclude=name).attributes

    @cached_property
    def training(self) -> Training:
        """The reduct's columns, on a sample of the rows if there are many."""
        whole = Training.of(self.table, self.reduct.attributes or None, self.preserve)
        if self.table.n_rows <= MOST_MODEL_ROWS:
            return whole
        rows = self._sample(MOST_MODEL_ROWS)
        decisions = whole.decisions.take(rows)
        counts = np.bincount(decisions, minlength=len(whole.schema.classes))
        columns = [Column(codes.take(rows), size) for codes, size in whole.columns]
        return Training(replace(whole.schema, class_counts=counts), columns, decisions)

    @cached_property
    def rules(self) -> Rules:
        """Rules over the reduct."""
        progress.report("Making rules")
        return induce(self.training, "value-reduction", NO_LIMITS, {})

    @cached_property
    def tree(self) -> Tree:
        """A tree over the reduct. A branch for every bin would be hard to read."""
        method = "binary" if any(self.training.schema.n_bins) else "id3"
        return grow_tree(self.training, method, max_depth=None, min_split=2, pruning=0)

    @cached_property
    def accuracy(self) -> Evaluation | None:
        """Cross-validated rules, on a sample if the table is large. None if they cannot be had."""
        table = self.table
        if not self.has_choice or table.decision_column.size > MOST_EVALUATED_DECISIONS:
            return None
        size = max(MOST_EVALUATED_CELLS // len(table.conditions), FEWEST_SAMPLED_ROWS)
        rows = self._sample(min(size, MOST_EVALUATED_ROWS))
        folds = 5 if len(rows) * len(table.conditions) <= MOST_EVALUATED_CELLS else 3
        if len(rows) < 2 * folds:
            return None
        try:
            if len(rows) < table.n_rows:
                sample = table.source.take(table.positions(rows))
                table = DecisionTable(sample, table.decision, **table.options)
            return evaluate(table, preserve=self.preserve, folds=folds, seed=self.seed)
        except PawlakError:
            # A part may be refused where the whole is not, as when its dates read two ways.
            return None

    def _sample(self, size: int) -> NDArray[np.int64]:
        rng = np.random.default_rng(self.seed)
        return np.sort(rng.choice(self.table.n_rows, min(size, self.table.n_rows), replace=False))
