"""A list of IF-THEN rules, and how it decides."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from pawlak.data.frames import frame_in
from pawlak.kernels.partition.columns import Ints, Weights
from pawlak.kernels.rules.driver import first_boxes, poll
from pawlak.kernels.trees.grid import Boxes, Grid, Tally
from pawlak.models.model import Model
from pawlak.models.new_rows import ranges_on_grid
from pawlak.models.schema import Rule, RuleList


@dataclass(frozen=True, eq=False, repr=False)
class Rules(Model):
    """Rules, the most confident first and then the best supported.

    The first rule that matches a row decides it. If there are `votes`, one for each count in
    `tally`, all the matching rules vote instead. With no match, the most frequent decision wins.
    """

    boxes: Boxes
    tally: Tally
    votes: Weights | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.tally)

    def __iter__(self) -> Iterator[Rule]:
        return map(self.rule, range(len(self)))

    @overload
    def __getitem__(self, number: int) -> Rule: ...
    @overload
    def __getitem__(self, number: slice) -> list[Rule]: ...
    def __getitem__(self, number: int | slice) -> Rule | list[Rule]:
        chosen = range(len(self))[number]
        return self.rule(chosen) if isinstance(chosen, int) else list(map(self.rule, chosen))

    def rule(self, number: int) -> Rule:
        """One rule, made only now: there may be millions."""
        tests = self.boxes.tests[slice(*self.boxes.starts[number : number + 2])].tolist()
        conditions = tuple(self.schema.condition(*test) for test in tests)
        return self.schema.rule(conditions, self.tally, number)

    @cached_property
    def tested(self) -> NDArray[Any]:
        """The numbers of the attributes that some rule tests."""
        return np.flatnonzero(np.bincount(self.boxes.tests[:, 0]))

    @property
    def structure(self) -> RuleList:
        """The rules as arrays."""
        return RuleList(self.boxes, self.tally, self.votes, self.parameters)

    @cached_property
    def _boxes_on_grid(self) -> Boxes:
        attributes, low, high = self.boxes.tests.T.astype(np.int64)
        tests = np.column_stack([attributes, *ranges_on_grid(self.schema, attributes, low, high)])
        return self.boxes._replace(tests=tests.astype(np.int32))

    def _decide(self, grid: Grid) -> tuple[Ints, Ints]:
        if self.votes is None:
            first = first_boxes(grid, self._boxes_on_grid)
            return np.append(self.tally.majority, self.schema.default)[first], first
        winners, first = self._poll(grid, self.votes, totals=False).T
        return np.where(first < 0, self.schema.default, winners), first

    def _weigh(self, grid: Grid) -> Weights:
        if self.votes is None:
            first = first_boxes(grid, self._boxes_on_grid)
            weights = np.zeros((len(first), len(self.classes)), self.tally.counts.dtype)
            weights[first >= 0] = self.tally.take(first[first >= 0]).dense(len(self.classes))
        else:
            weights = self._poll(grid, self.votes, totals=True)
        weights[~weights.any(axis=1)] = self.schema.class_counts
        return weights

    def _poll(self, grid: Grid, votes: Weights, *, totals: bool) -> Weights:
        ballots = Tally(self.tally.starts, self.tally.decisions, votes)
        return poll(grid, self._boxes_on_grid, ballots, len(self.classes), totals=totals)

    def to_text(self, most: int | None = None) -> str:
        """A rule a line. With `most`, only the first that many are shown."""
        from pawlak.views.model_text import rules_text

        return rules_text(self, most)

    def to_frame(self, library: str = "pandas") -> Any:
        """A "pandas", "polars" or "pyarrow" frame with a row a rule."""
        from pawlak.views.model_text import rules_frame

        return frame_in(library, rules_frame(self))
