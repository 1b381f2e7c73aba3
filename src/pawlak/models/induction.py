"""Three ways from a table to rules."""

from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from pawlak.analysis.arguments import analysing
from pawlak.choices import Preserve, RuleMethod
from pawlak.errors import PawlakError, require_choice, require_count, require_number, require_seed
from pawlak.kernels.rules.driver import first_boxes
from pawlak.kernels.trees.grid import Boxes
from pawlak.models.covers import Covers, covers_for
from pawlak.models.hierarchy import Hierarchy, Parents, read_hierarchy
from pawlak.models.rules import Rules
from pawlak.models.training import Attributes, Training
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
    with analysing(table, threads, preserve):
        parents = {} if hierarchy is None else read_hierarchy(hierarchy, table.backend.header)
        return induce(Training.of(table, attributes, preserve), method, limits, parents)


def induce(
    training: Training, method: str, limits: Limits, parents: Parents, seeds: range = range(1)
) -> Rules:
    """Make rules on columns that are already chosen. Each seed adds another cover of the rows."""
    require_choice("method", method, get_args(RuleMethod))
    if parents and method == "classes":
        raise PawlakError("The classes method takes no hierarchy. Use value-reduction or lem2.")
    covers = covers_for(training, parents)
    if method == "value-reduction":
        parts = [boxes for seed in seeds for boxes in covers.by_value_reduction(seed)]
    else:
        parts = covers.by_lem2() if method == "lem2" else [covers.by_classes()]
    boxes = Boxes.join(parts)
    boxes = boxes.take(np.arange(len(boxes.lengths)), limits.max_length).in_column_order()
    if len(parts) > 1 or limits.max_length is not None or covers.grid.has_wildcards:
        boxes = boxes.distinct()

    tally = covers.count(boxes)
    confidence = tally.largest / tally.totals
    order = np.lexsort((tally.majority, boxes.lengths, -tally.largest, -confidence))
    # The default support is no limit, even where rows weigh under 1.
    least_support = limits.min_support if limits.min_support > 1 else 0
    meets = (tally.largest >= least_support) & (confidence >= limits.min_confidence)
    order = order[meets[order]]
    found = Rules(covers.schema, method, (), boxes.take(order), tally.take(order))
    notes = [] if limits == NO_LIMITS else _losses(found, covers)
    if parents and not covers.schema.concepts:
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


def _losses(found: Rules, covers: Covers) -> list[str]:
    """Notes on what the limits cost."""
    data, first = covers.data, first_boxes(covers.grid, found.boxes)
    is_certain = np.append(found.tally.largest == found.tally.totals, False)[first]
    n_certain = data.weight_besides(np.flatnonzero(~is_certain))
    n_consistent, n_rows = data.weight_besides(covers.boundary.rows), data.total_weight
    notes = []
    if n_certain < n_consistent:
        notes.append(
            f"The limits cost certainty: a certain rule decides {n_certain:,.15g} of "
            f"{n_rows:,.15g} rows, against {n_consistent:,.15g} without them."
        )
    if unmatched := data.weight_besides(np.flatnonzero(first >= 0)):
        notes.append(f"No rule matches {unmatched:,.15g} of {n_rows:,.15g} rows.")
    return notes
