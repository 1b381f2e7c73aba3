"""A list of IF-THEN rules, and how it decides."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from pawlak.data.frames import frame_in
from pawlak.data.source import Name
from pawlak.errors import PawlakError, require_count
from pawlak.kernels.partition.columns import Ints, Weights
from pawlak.kernels.rules.driver import count_votes, first_boxes
from pawlak.kernels.runtime.threads import thread_pool
from pawlak.kernels.trees.grid import Boxes, DecisionCounts, Grid
from pawlak.models.model import Model
from pawlak.models.new_rows import ranges_on_grid
from pawlak.models.schema import Condition, Rule, RuleList, Schema


@dataclass(frozen=True, eq=False, repr=False)
class Rules(Model):
    """IF-THEN rules, as `pawlak.rules` makes them.

    The first rule that matches a row decides it. If there are `votes`, one for each count in
    `tally`, all the matching rules vote instead. With no match, the most frequent decision wins.
    A number as an index gives one `Rule`. A slice or a list of numbers gives a model of those.

    Attributes
    ----------
    method : str
        How the rules were made.
    notes : tuple of str
        What a reader should know about them.
    held_out_accuracy : float or None
        The share of held-out rows that such rules got right, if they were tested as they were made.
    parameters : dict of arrays
        For compact lists and ensembles, whose `tally` has only each rule's decision: the `counts`
        of every rule and class, and what turns them or the votes into probabilities.

    Examples
    --------
    >>> import pawlak
    >>> model = pawlak.rules(pawlak.DecisionTable({"a": [*"xxxyyz"], "d": [*"pppqqr"]}))
    >>> model[1:].predict({"a": ["y", "z"]}).tolist()
    ['q', 'r']
    """

    boxes: Boxes
    tally: DecisionCounts
    votes: Weights | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    held_out_accuracy: float | None = None

    @classmethod
    def counted(
        cls,
        schema: Schema,
        method: str,
        boxes: Boxes,
        decisions: Ints,
        counts: Weights,
        votes: Ints | None = None,
        **more: Any,
    ) -> "Rules":
        """Rules whose decisions need not be the majority of their `counts`, a row for each."""
        if schema.class_counts.dtype.kind == "i":
            counts = counts.round()
        right = counts[np.arange(len(decisions)), decisions].astype(schema.class_counts.dtype)
        tally = DecisionCounts(
            np.arange(len(decisions) + 1), decisions, np.where(right > 0, right, 1)
        )
        parameters = {"counts": counts.ravel(), "class_counts": schema.class_counts * 1.0, **more}
        return cls(schema, method, (), boxes, tally, votes, parameters)

    def __post_init__(self) -> None:
        if not self.parameters:
            return
        n_classes = len(self.classes)
        sizes = {"counts": len(self) * n_classes, "class_counts": n_classes}
        sizes |= {"smoothing": 1, "costs": n_classes} if self.votes is None else {"vote_unit": 1}
        given = {name: np.asarray(self.parameters.get(name, ())) for name in sizes}
        if any(name in self.parameters for name in sizes) and not all(
            len(numbers) == sizes[name]
            and (numbers >= 0).all()
            and (numbers.any() or name == "counts")
            for name, numbers in given.items()
        ):
            raise PawlakError("The model's counts do not fit its rules. Save the model again.")

    @property
    def attributes(self) -> tuple[Name, ...]:
        """The attributes that the rules were made over, or for a compact list, that it tests."""
        return tuple(dict.fromkeys(super().attributes))

    @property
    def is_ordered(self) -> bool:
        """Whether this is a compact list, in which a rule holds only if no earlier one does."""
        return "smoothing" in self.parameters

    def __len__(self) -> int:
        return len(self.tally)

    def __iter__(self) -> Iterator[Rule]:
        return map(self.rule, range(len(self)))

    @overload
    def __getitem__(self, number: int) -> Rule: ...
    @overload
    def __getitem__(self, number: slice | Sequence[int] | Ints) -> "Rules": ...
    def __getitem__(self, number: Any) -> "Rule | Rules":
        numbers = range(len(self))
        if isinstance(number, slice):
            return self._chosen(np.array(numbers[number], np.int64))
        if not np.ndim(number):
            return self.rule(numbers[number])
        chosen = np.arange(len(self))[np.asarray(number) if len(number) else slice(0)]
        return self._chosen(np.array(list(dict.fromkeys(chosen.tolist())), np.int64))

    def _chosen(self, numbers: Ints) -> "Rules":
        """A model of some of the rules, in this order."""
        if np.array_equal(numbers, np.arange(len(self))):
            return self
        schema, votes, parameters = self.schema, self.votes, dict(self.parameters)
        if votes is not None:
            votes = replace(self.tally, counts=votes).take(numbers).counts
        if "counts" in parameters:
            parameters["counts"] = self._counts[numbers].ravel()
        notes: tuple[str, ...] = ()
        if self.is_ordered:
            # The largest of the schema's counts decides the rows that the other rules decided.
            rest = self._smoothed(self._rest(self._counts[numbers])) * parameters["costs"]
            favoured = np.arange(len(rest)) == rest.argmax()
            schema = replace(schema, class_counts=favoured + 1)
            if not np.array_equal(numbers, np.arange(len(numbers))):
                notes = ("Counts and confidence are those that the rules had in the whole list.",)
        boxes, tally = self.boxes.take(numbers), self.tally.take(numbers)
        return Rules(schema, self.method, notes, boxes, tally, votes, parameters)

    @cached_property
    def _counts(self) -> Weights:
        return np.reshape(self.parameters["counts"], (len(self), len(self.classes)))

    def _rest(self, counts: Weights) -> Weights:
        """The training rows that these rules of a list do not decide."""
        return np.asarray(self.parameters["class_counts"] - counts.sum(axis=0)).clip(0)

    def _smoothed(self, counts: Weights) -> Weights:
        """Counts as probabilities, drawn towards the classes' shares of all the rows."""
        prior, added = self.parameters["class_counts"], self.parameters["smoothing"][0]
        counts = counts + added * prior / prior.sum()
        return np.asarray(counts / counts.sum(axis=-1, keepdims=True))

    def rule(self, number: int) -> Rule:
        """One rule, made only now: there may be millions."""
        tests = self.boxes.tests[slice(*self.boxes.starts[number : number + 2])].tolist()
        conditions = tuple(self.schema.condition(*test) for test in tests)
        if "counts" in self.parameters:
            return self._counted_rule(conditions, number)
        return self.schema.rule(conditions, self.tally, number)

    def _counted_rule(self, conditions: tuple[Condition, ...], number: int) -> Rule:
        counts, decision = self._counts[number], int(self.tally.majority[number])
        codes = [decision, *(c for c in (-counts).argsort(kind="stable").tolist() if counts[c])]
        amounts = (int(n) if n.is_integer() else n for n in counts[codes].tolist())
        named = dict(zip((self.classes[code] for code in codes), amounts, strict=True))
        totals, estimate, vote = self.parameters["class_counts"], None, None
        if self.votes is None:
            estimate = float(self._smoothed(counts)[decision])
        else:
            vote = float(self.votes[number] * self.parameters["vote_unit"][0])
        coverage, target = float(counts[decision] / totals[decision]), self.schema.decision
        rule = Rule(conditions, self.classes[decision], named, coverage, 0, target, estimate, vote)
        return replace(rule, lift=float(rule.confidence * totals.sum() / totals[decision]))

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

    @cached_property
    def _whole_votes(self) -> Weights:
        return self.structure.whole_votes(len(self.classes))

    def _decide(self, grid: Grid) -> tuple[Ints, Ints]:
        if self.votes is None:
            first = first_boxes(grid, self._boxes_on_grid)
            return np.append(self.tally.majority, self.schema.default)[first], first
        winners, first = self._poll(grid, self._whole_votes, totals=False).T
        return np.where(first < 0, self.schema.default, winners), first

    def _weigh(self, grid: Grid) -> Weights:
        if self.is_ordered:
            shares = self._smoothed(np.vstack([self._counts, self._rest(self._counts)]))
            return shares[first_boxes(grid, self._boxes_on_grid)]
        if self.votes is None:
            first = first_boxes(grid, self._boxes_on_grid)
            weights = np.zeros((len(first), len(self.classes)), self.tally.counts.dtype)
            weights[first >= 0] = self.tally.take(first[first >= 0]).dense(len(self.classes))
        else:
            weights = self._poll(grid, self.votes, totals=True)
        is_unmatched = ~weights.any(axis=1)
        if "vote_unit" in self.parameters:
            log_odds = weights - weights.max(axis=1, keepdims=True)
            weights = np.exp(log_odds * self.parameters["vote_unit"][0])
        weights[is_unmatched] = self.schema.class_counts
        return weights

    def reasons(self, frame: Any, most: int = 3) -> list[list[Rule]]:
        """Give the strongest rules that match each row and are for its predicted decision.

        Parameters
        ----------
        frame : table or dict
            As for `predict`.
        most : int, default 3
            How many rules to give for a row. A compact list has one: the rule that decided it.

        Returns
        -------
        list of lists of Rule

        Examples
        --------
        >>> import pawlak
        >>> table = pawlak.DecisionTable({"a": [*"xxyy"], "b": [*"uvuv"], "d": [1, 1, 1, 0]})
        >>> pawlak.rules(table).reasons({"a": ["x"], "b": ["u"]})
        [[IF b=u THEN d=1 (2), IF a=x THEN d=1 (2)]]
        """
        most = min(require_count("most", most, 1), 1 if self.is_ordered else len(self))
        with thread_pool():
            grid = self._grid(self.rows_of(frame))
            decisions = self._decide_any(grid)[0]
        found: list[list[Rule]] = [[] for _ in decisions]
        n_found, (starts, tests) = np.zeros(len(decisions), np.int64), self._boxes_on_grid
        for decision in np.unique(decisions):
            lacking = np.flatnonzero(decisions == decision)
            for number in np.flatnonzero(self.tally.majority == decision).tolist():
                attributes, low, high = tests[starts[number] : starts[number + 1]].T
                codes = grid.codes[lacking[:, None], attributes]
                is_any = grid.has_wildcards & (codes == grid.sizes[attributes] - 1)
                matched = lacking[(is_any | ((low <= codes) & (codes <= high))).all(axis=1)]
                if len(matched):
                    rule = self.rule(number)
                    for row in matched.tolist():
                        found[row].append(rule)
                    n_found[matched] += 1
                    if not len(lacking := lacking[n_found[lacking] < most]):
                        break
        return found

    def _poll(self, grid: Grid, votes: Weights, *, totals: bool) -> Weights:
        ballots = DecisionCounts(self.tally.starts, self.tally.decisions, votes)
        return count_votes(grid, self._boxes_on_grid, ballots, len(self.classes), totals=totals)

    def to_text(self, most: int | None = None) -> str:
        """A rule a line. With `most`, only the first that many are shown."""
        from pawlak.views.model_text import rules_text

        return rules_text(self, most)

    def to_frame(self, library: str = "pandas") -> Any:
        """A "pandas", "polars" or "pyarrow" frame with a row a rule."""
        from pawlak.views.model_text import rules_frame

        return frame_in(library, rules_frame(self, self.classes))
