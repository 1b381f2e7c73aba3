"""A list of IF-THEN rules, and how it decides."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from pawlak.data.frames import frame_in
from pawlak.kernels.partition.columns import Ints
from pawlak.kernels.rules.driver import first_boxes, poll
from pawlak.kernels.trees.grid import Boxes, Grid, Tally
from pawlak.models.model import Model, Rule


@dataclass(frozen=True, eq=False, repr=False)
class Rules(Model):
    """Rules, the most confident first and then the best supported.

    The first rule that matches a row decides it. If there are `votes`, one for each count in
    `tally`, all the matching rules vote instead. With no match, the most frequent decision wins.
    """

    boxes: Boxes
    tally: Tally
    votes: Ints | None = None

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

    def _decide(self, grid: Grid) -> tuple[Ints, Ints]:
        if self.votes is None:
            first = first_boxes(grid, self.boxes)
            return np.append(self.tally.majority, self.schema.default)[first], first
        winners, first = self._poll(grid, self.votes, totals=False).T
        return np.where(first < 0, self.schema.default, winners), first

    def _weigh(self, grid: Grid) -> Ints:
        if self.votes is None:
            first = first_boxes(grid, self.boxes)
            weights = np.zeros((len(first), len(self.classes)), np.int64)
            weights[first >= 0] = self.tally.take(first[first >= 0]).dense(len(self.classes))
        else:
            weights = self._poll(grid, self.votes, totals=True)
        weights[~weights.any(axis=1)] = self.schema.class_counts
        return weights

    def _poll(self, grid: Grid, votes: Ints, *, totals: bool) -> Ints:
        ballots = Tally(self.tally.starts, self.tally.decisions, votes)
        return poll(grid, self.boxes, ballots, len(self.classes), totals=totals)

    def to_text(self, most: int | None = None) -> str:
        """A rule a line. With `most`, only the first that many are shown."""
        from pawlak.views.model_text import rules_text

        return rules_text(self, most)

    def to_frame(self, library: str = "pandas") -> Any:
        """A "pandas", "polars" or "pyarrow" frame with a row a rule."""
        from pawlak.views.model_text import rules_frame

        return frame_in(library, rules_frame(self))
