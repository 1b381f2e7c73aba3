"""Local search for a decision list that makes few errors and is short to write down.

A list's loss is the weight of its errors plus a price for each bit of its conditions. Rules are
added, regrown, moved and dropped while that falls.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pawlak.kernels.partition.columns import Ints
from pawlak.kernels.rules.search import Aim, Task, improve_rule, matching
from pawlak.kernels.rules.space import RESOLUTION, Flags, Floats
from pawlak.models.clauses import Clause
from pawlak.models.examples import Examples
from pawlak.models.training import Limits

# Rows whose answer a rule does not change count for this much, as signs of how new rows will fare.
INDIFFERENCE = 0.2
# In a thorough search, each rule is grown from this many different first attributes.
N_STARTS = 4
# A table with more cells than this, for each two classes, gets a briefer search.
MOST_THOROUGH_CELLS = 60_000


class Opening(NamedTuple):
    """How a first list is made: the order of the classes, and the cost of a wrong row."""

    rarest_first: bool
    caution: float


OPENINGS = (Opening(True, 1.0), Opening(False, 3.0), Opening(True, 3.0))


class Draft(NamedTuple):
    """A decision list, and what an error on each class cost when it was made."""

    clauses: tuple[Clause, ...]
    default: int
    costs: Floats

    @property
    def decisions(self) -> Ints:
        """Each rule's decision, and then the default."""
        return np.array([*(clause.decision for clause in self.clauses), self.default])

    def deciders(self, examples: Examples) -> Ints:
        """The first rule that matches each row, or the number after the last."""
        first, rows = np.full(len(examples), len(self.clauses)), examples.rows
        for place, (allowed, bits, _) in enumerate(self.clauses):
            first[matching(examples.space, (allowed, bits), rows)] = place
            rows = rows[first[rows] > place]
        return first

    def counts(self, examples: Examples) -> Floats:
        """The weight of each class among the rows that each rule, and then the default, decides."""
        shape = (len(self.clauses) + 1, examples.n_classes)
        cells = self.deciders(examples) * examples.n_classes + examples.labels
        counts = np.bincount(cells, examples.weights, shape[0] * shape[1])
        return counts.astype(np.float64).reshape(shape)


@dataclass(frozen=True)
class Goal:
    """What a list is for. With a `target` and no `costs`, that is the target's F1.

    Confidence is estimated as if each rule had `smoothing` more rows, mixed like all the rows.
    """

    limits: Limits = field(default_factory=Limits)
    target: int | None = None
    costs: Floats | None = None
    max_rules: int | None = None
    smoothing: float = 0.0

    def empty_list(self, examples: Examples) -> Draft:
        """The best list that has only a default."""
        return ListSearch(examples, self, 0, None).draft


class ListSearch:
    """A list that is being improved on some examples, and the rule that decides each of them."""

    def __init__(self, examples: Examples, goal: Goal, price: float, start: Draft | None) -> None:
        self.examples, self.goal, self.price = examples, goal, price
        self._clauses: list[Clause] = []
        self._covers: list[Flags] = []
        self._first = np.zeros(len(examples), np.int32)
        self._decisions = [0]
        self._set_costs(start.costs if start else self._best_costs(None))
        self._choose_default()
        if start:
            self._decisions[0] = start.default
            for place, clause in enumerate(start.clauses):
                self._insert(place, clause, self._cover_of(clause))

    @property
    def draft(self) -> Draft:
        """The list as it stands."""
        return Draft(tuple(self._clauses), self._decisions[-1], self._costs)

    @property
    def errors(self) -> float:
        """The cost of the list's errors."""
        return float(self._weights[self._predicted() != self._labels].sum())

    @property
    def loss(self) -> float:
        """What the search lowers."""
        return self.errors + sum(map(self._price_of, self._clauses))

    def _price_of(self, clause: Clause) -> float:
        return self.price * float(clause.bits.sum())

    def _predicted(self) -> Ints:
        return np.array(self._decisions).take(self._first)

    def _best_costs(self, predicted: Ints | None) -> Floats:
        """The given costs, or those at which fewer errors mean a higher F1 than the present one."""
        examples, target = self.examples, self.goal.target
        if self.goal.costs is not None:
            return self.goal.costs
        costs = np.ones(examples.n_classes)
        if target is not None and (wanted := examples.class_weights[target]):
            f1 = 2 * wanted / (wanted + examples.weights.sum())
            if predicted is not None:
                flagged = examples.weights * (predicted == target)
                f1 = max(
                    f1, 2 * flagged[examples.labels == target].sum() / (wanted + flagged.sum())
                )
            costs[target] = 2 / f1 - 1
        return costs

    def _set_costs(self, costs: Floats) -> None:
        examples, target = self.examples, self.goal.target
        self._costs = costs * examples.weights.sum() / ((costs @ examples.class_weights) or 1)
        self._weights = examples.weights * self._costs[examples.labels]
        self._labels = examples.labels
        if target is not None and examples.n_classes > 1:
            # All the other classes count as one: the largest, which is the default.
            others = np.where(np.arange(len(costs)) == target, -1, examples.class_weights)
            self._labels = np.where(examples.labels == target, target, others.argmax())
            self._decisions[-1] = int(others.argmax())

    def _choose_default(self) -> None:
        rest = self._first == len(self._clauses)
        if self.goal.target is None and rest.any():
            self._decisions[-1] = int(np.bincount(self._labels[rest], self._weights[rest]).argmax())

    def _cover_of(self, clause: Clause) -> Flags:
        """Whether each row meets a rule's conditions."""
        cover, rule = np.zeros(len(self.examples), np.bool_), (clause.allowed, clause.bits)
        cover[matching(self.examples.space, rule, self.examples.rows)] = True
        return cover

    def _insert(self, place: int, clause: Clause, cover: Flags) -> None:
        rows = cover.nonzero()[0]
        self._first += self._first >= place
        self._first[rows] = np.minimum(self._first[rows], place)
        self._clauses.insert(place, clause)
        self._covers.insert(place, cover)
        self._decisions.insert(place, clause.decision)

    def _remove(self, place: int) -> tuple[Clause, Flags]:
        """Take a rule out of the list, and return it with its cover."""
        (rows,) = (self._first == place).nonzero()
        self._first -= self._first > place
        later = [cover.take(rows) for cover in self._covers[place + 1 :]]
        self._first[rows] = place + np.array([*later, np.ones(len(rows), np.bool_)]).argmax(axis=0)
        del self._decisions[place]
        return self._clauses.pop(place), self._covers.pop(place)

    def _aim(self, decision: int, caution: float, indifference: float) -> Aim:
        """The limits are on counts of rows, which the search sees multiplied by their costs."""
        limits, shares, cost = self.goal.limits, self.examples.class_weights, self._costs[decision]
        confidence, share = min(limits.min_confidence, 1 - 1e-12), shares[decision] / shares.sum()
        others = (self._costs @ shares - cost * shares[decision]) / (
            shares.sum() - shares[decision] or 1
        )
        return Aim(
            self.price,
            caution,
            indifference,
            cost * limits.least_support,
            cost / (others or 1) * confidence / (1 - confidence),
            cost * self.goal.smoothing * (confidence - share) / (1 - confidence),
            len(self.examples.grid.sizes) if limits.max_length is None else int(limits.max_length),
        )

    def _searched(
        self, start: Clause, place: int, n_starts: int, caution: float | None = None
    ) -> Clause | None:
        """The best rule that is found for a place. With `caution`, later rules are disregarded."""
        rows = np.flatnonzero(self._first >= place).astype(np.uint32)
        is_other, is_right = self._labels != start.decision, self._predicted() == self._labels
        effects = is_other.view(np.uint8) + 2 * (is_other != is_right).view(np.uint8)
        aim = self._aim(start.decision, caution or 1.0, 1.0 if caution else INDIFFERENCE)
        rule = start.allowed.copy(), start.bits.copy()
        task = Task(effects, self._weights, self.examples.packing)
        worth = improve_rule(self.examples.space, rows, task, aim, rule, n_starts)
        return Clause(*rule, start.decision) if worth else None

    def _blank(self, decision: int) -> Clause:
        space = self.examples.space
        return Clause(np.ones(space.offsets[-1], np.bool_), np.zeros(len(space.n_bins)), decision)

    def _place(self, clause: Clause, cover: Flags, preferred: int) -> bool:
        """Put a rule where it mends the most, if that pays for it."""
        (rows,) = cover.nonzero()
        labels, first = self._labels[rows], self._first[rows]
        change = (labels == clause.decision) * 1.0 - (labels == np.array(self._decisions)[first])
        by_rule = np.bincount(first, change * self._weights[rows], len(self._decisions))
        gains = by_rule[::-1].cumsum()[::-1]
        is_movable = self.goal.target is None and gains.max() > gains[preferred] + RESOLUTION
        place = int(gains.argmax()) if is_movable else preferred
        if pays := bool(gains[place] > self._price_of(clause)):
            self._insert(place, clause, cover)
        return pays

    def _classes(self) -> list[int]:
        """The classes that rules may give, the rarest first."""
        if self.goal.target is not None:
            return [self.goal.target]
        weights = self.examples.class_weights
        return [each for each in weights.argsort(kind="stable").tolist() if weights[each]]

    def _has_room(self) -> bool:
        """A capped list may grow to twice its size, so that `trim` has a choice."""
        return self.goal.max_rules is None or len(self._clauses) < 2 * self.goal.max_rules

    def cover(self, opening: Opening, n_starts: int) -> None:
        """Append rules for one class after another. The last class is left to the default."""
        classes = self._classes()[:: 1 if opening.rarest_first else -1]
        for decision in classes[:-1] if self.goal.target is None else classes:
            blank = self._blank(decision)
            while clause := self._searched(blank, len(self._clauses), n_starts, opening.caution):
                self._insert(len(self._clauses), clause, self._cover_of(clause))
                if self.goal.target is not None:
                    self._set_costs(self._best_costs(self._predicted()))
        self._choose_default()

    def extend(self, n_starts: int) -> None:
        """Add rules for the rows that are still wrong, at the end and as exceptions at the top."""
        for decision in self._classes():
            for at_end in (True, False) if self.goal.target is None else (True,):
                while self._has_room() and not (at_end and decision == self._decisions[-1]):
                    place = len(self._clauses) if at_end else 0
                    clause = self._searched(self._blank(decision), place, n_starts)
                    if not clause or not self._place(clause, self._cover_of(clause), place):
                        break
        self._choose_default()

    def revise(self, n_starts: int) -> None:
        """Regrow each rule in the light of all the others, and move or drop it."""
        for old in self._clauses[::-1]:
            place = next(place for place, each in enumerate(self._clauses) if each is old)
            _, cover = self._remove(place)
            if clause := self._searched(old, place, n_starts):
                is_same = np.array_equal(clause.allowed, old.allowed)
                self._place(clause, cover if is_same else self._cover_of(clause), place)
        self._choose_default()
        self._set_costs(self._best_costs(self._predicted()))

    def trim(self) -> None:
        """Drop the rules that are missed the least, until the list is within `max_rules`."""
        while self.goal.max_rules is not None and len(self._decisions) > self.goal.max_rules:
            losses = []
            for place in range(len(self._clauses)):
                removed = self._remove(place)
                losses.append(self.errors)
                self._insert(place, *removed)
            n_dropped = max(1, (len(self._decisions) - self.goal.max_rules) // 3)
            for place in sorted(np.argsort(losses, kind="stable")[:n_dropped], reverse=True):
                self._remove(int(place))
            self.revise(0)


def _is_small(examples: Examples) -> bool:
    return examples.grid.codes.size * max(1, examples.n_classes / 2) <= MOST_THOROUGH_CELLS


def _opened(
    examples: Examples, goal: Goal, price: float, opening: Opening, n_starts: int
) -> ListSearch:
    search = ListSearch(examples, goal, price, None)
    search.cover(opening, n_starts)
    return search


def _best(searches: Iterable[ListSearch]) -> ListSearch:
    return min(searches, key=lambda search: round(search.loss, 6))


def _finished(search: ListSearch, n_starts: int) -> ListSearch:
    search.extend(n_starts)
    search.revise(0)
    search.trim()
    return search


def trial_list(
    examples: Examples, goal: Goal, price: float, earlier: Draft | None, opening: Opening | None
) -> Draft:
    """A list for one round of cross-validation, given the fold's list from the round before.

    On a small table that list competes with a new one from the `opening`, if there is one.
    """
    searches = [ListSearch(examples, goal, price, earlier)] if earlier else []
    if opening and (_is_small(examples) or not earlier):
        searches.append(_opened(examples, goal, price, opening, 1))
    for search in searches:
        search.revise(0)
    return _finished(_best(searches), 1).draft


def best_list(examples: Examples, goal: Goal, price: float, earlier: Sequence[Draft]) -> Draft:
    """The best list that is reached from some earlier lists or, on a small table, an opening."""
    start = _best(ListSearch(examples, goal, price, draft) for draft in earlier)
    if not _is_small(examples):
        start.revise(0)
        return _finished(start, 1).draft
    searches = [start, *(_opened(examples, goal, price, each, N_STARTS) for each in OPENINGS)]
    for search in searches:
        search.revise(N_STARTS)
    return _best(_finished(search, N_STARTS) for search in searches).draft
