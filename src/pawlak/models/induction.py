"""Three ways from a table to rules."""

from dataclasses import dataclass, replace
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from pawlak.choices import Preserve, RuleMethod
from pawlak.data.decision import number_classes
from pawlak.errors import PawlakError, require_choice, require_count, require_number, require_seed
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import Columns, Ints, Rows
from pawlak.kernels.rules.driver import IndexedTrainingRows, first_boxes
from pawlak.kernels.trees.grid import Boxes, Grid, Tally
from pawlak.kernels.trees.growing import grow
from pawlak.kernels.trees.weighing import weigh_boxes
from pawlak.models.hierarchy import Hierarchy, Parents, read_hierarchy, with_concepts
from pawlak.models.rules import Rules
from pawlak.models.training import Attributes, Training
from pawlak.reduction.problem import RELABELLINGS, analysing
from pawlak.table.decision_table import DecisionTable


@dataclass(frozen=True)
class Limits:
    """What every rule must meet."""

    max_length: int | None = None
    min_support: int = 1
    min_confidence: float = 0.0

    def __post_init__(self) -> None:
        require_count("max_length", 0 if self.max_length is None else self.max_length, 0)
        require_count("min_support", self.min_support, 1)
        require_number("min_confidence", self.min_confidence)


NO_LIMITS = Limits()


def rules(
    table: DecisionTable,
    method: RuleMethod = "value-reduction",
    *,
    attributes: Attributes = None,
    preserve: Preserve = "positive-region",
    max_length: int | None = None,
    min_support: int = 1,
    min_confidence: float = 0.0,
    hierarchy: Hierarchy | None = None,
    threads: int | None = None,
) -> Rules:
    """Induce IF-THEN rules over the default reduct, the given `attributes`, or "all" of them.

    "classes" gives a rule for each class of the reduced table. "value-reduction" and "lem2" keep
    only the conditions and the rules that are needed, and widen conditions along bins and up a
    `hierarchy`. A rule longer than `max_length` is shortened and counted again. One that is
    right on fewer than `min_support` rows, or less often than `min_confidence`, is dropped.

    >>> rules(DecisionTable({"wind": ["low", "high", "high"], "sail": ["no", "yes", "yes"]}))
    IF wind=high THEN sail=yes (2)
    IF wind=low THEN sail=no (1)
    """
    limits = Limits(max_length, min_support, min_confidence)
    with analysing(table, threads, cluster=True):
        parents = {} if hierarchy is None else read_hierarchy(hierarchy, table.header)
        training = Training.of(table, attributes, preserve)
        with training.within_budget():
            return induce(training, method, limits, parents)


def induce(
    training: Training, method: str, limits: Limits, parents: Parents, seeds: range = range(1)
) -> Rules:
    """Make rules on columns that are already chosen. Each seed adds another cover of the rows."""
    require_choice("method", method, get_args(RuleMethod))
    if parents and method == "classes":
        raise PawlakError("The classes method takes no hierarchy. Use value-reduction or lem2.")
    training, steps = with_concepts(training, parents)
    grid, (labels, n_consistent) = training.grid(), _relabel(training)
    covers = []
    for seed in seeds if method == "value-reduction" else range(1):
        growth = grow(grid, labels, "gain-ratio", binary=grid.n_bins > 0, seed=seed)
        rows = IndexedTrainingRows.of(growth, grid, labels)
        if method == "classes":
            covers.append(_classes(training, grid))
        else:
            covers.append(rows.lem2(steps) if method == "lem2" else rows.reduce_leaves(steps))
    boxes = Boxes.join(covers)
    boxes = boxes.take(np.arange(len(boxes.lengths)), limits.max_length).in_column_order()
    if len(covers) > 1 or limits.max_length is not None:
        boxes = boxes.distinct()

    tally = weigh_boxes(rows, boxes, training.decisions, training.weights)
    confidence = tally.largest / tally.totals
    order = np.lexsort((tally.majority, boxes.lengths, -tally.largest, -confidence))
    meets = (tally.largest >= limits.min_support) & (confidence >= limits.min_confidence)
    order = order[meets[order]]
    found = Rules(training.schema, method, (), boxes.take(order), tally.take(order))
    notes = [] if limits == NO_LIMITS else _losses(found, grid, n_consistent, training.weights)
    if parents and not training.schema.concepts:
        notes.append("The hierarchy names no value of the attributes used, so it changed nothing.")
    return replace(found, notes=tuple(notes))


def voting_rules(
    training: Training, n_covers: int, limits: Limits = NO_LIMITS, seed: int = 0
) -> Rules:
    """The rules of several covers, each from a tree of random choices. They vote by support."""
    require_count("n_covers", n_covers, 1)
    first = 1 + require_seed(seed) % 2**20 * n_covers
    found = induce(training, "value-reduction", limits, {}, range(first, first + n_covers))

    return replace(found, votes=found.tally.counts)


def _relabel(training: Training) -> tuple[Rows, int]:
    """Label an inconsistent class by its decisions and its majority. Count the other rows."""
    classes = Cascade.start(training.decisions).refine(training.columns)
    labels = classes.labels.copy()
    if classes:
        segments = classes.segment_starts().astype(np.int64)
        decisions = labels[classes.rows[segments[:-1]]].astype(np.int64)
        counts = np.diff(segments)
        if training.weights is not None:
            counts = np.add.reduceat(training.weights[classes.rows], segments[:-1])
        tally = Tally(segments.searchsorted(classes.starts), decisions, counts)
        sets = RELABELLINGS["generalized-decision"](classes).astype(np.int64)
        fresh = np.unique(sets << 32 | tally.majority, return_inverse=True)[1]
        labels[classes.rows] = (len(training.schema.classes) + fresh).repeat(classes.sizes)
    return labels, _count(labels < len(training.schema.classes), training.weights)


def _count(chosen: NDArray[np.bool_], weights: Ints | None) -> int:
    return int(np.count_nonzero(chosen) if weights is None else weights[chosen].sum())


def _classes(training: Training, grid: Grid) -> Boxes:
    """A box for each combination of values that occurs."""
    _, firsts = number_classes(Columns.of(training.columns, len(grid.codes)))
    codes = grid.codes[firsts]
    tests = np.empty((*codes.shape, 3), np.int32)
    tests[..., 0], tests[..., 1], tests[..., 2] = np.arange(codes.shape[1]), codes, codes
    return Boxes(np.arange(len(codes) + 1) * codes.shape[1], tests.reshape(-1, 3))


def _losses(found: Rules, grid: Grid, n_consistent: int, weights: Ints | None) -> list[str]:
    first, n_rows = first_boxes(grid, found.boxes), int(found.schema.class_counts.sum())
    n_certain = _count(np.append(found.tally.largest == found.tally.totals, False)[first], weights)
    notes = []
    if n_certain < n_consistent:
        notes.append(
            f"The limits cost certainty: a certain rule decides {n_certain:,} of {n_rows:,} "
            f"rows, against {n_consistent:,} without them."
        )
    if unmatched := _count(first < 0, weights):
        notes.append(f"No rule matches {unmatched:,} of {n_rows:,} rows.")
    return notes
