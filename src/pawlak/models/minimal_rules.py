"""All the minimal rules of a table or of one row, as a lazy stream."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from pawlak.analysis.arguments import analysing
from pawlak.analysis.stream import Stream
from pawlak.data.frames import frame_in
from pawlak.errors import PawlakError, require_count
from pawlak.kernels.sets.differences import to_flags
from pawlak.kernels.trees.grid import Boxes, DecisionCounts, starts_of
from pawlak.models.covers import Covers, covers_for
from pawlak.models.rules import Rules
from pawlak.models.schema import Rule
from pawlak.models.training import Attributes, Limits, Training
from pawlak.reduction.deadline import Deadline, OutOfTimeError
from pawlak.reduction.local_reducts import local_reducts
from pawlak.relations.equality import Equality
from pawlak.table.decision_table import DecisionTable

MOST_HELD_RULES = 2_000_000


def minimal_boxes(
    training: Training, covers: Covers, row: int | None, limits: Limits, deadline: Deadline
) -> Iterator[tuple[Boxes, DecisionCounts]]:
    """The minimal rules that meet the limits, with their counts, a batch at a time."""
    relation = Equality.required(training.relation, "Listing all the minimal rules")
    longest = math.inf if limits.max_length is None else limits.max_length
    for rows, sets in local_reducts(relation, row, longest, deadline):
        if not len(sets):
            continue
        flags = to_flags(sets)
        owners, attributes = flags.nonzero()
        codes = covers.grid.codes[rows[owners], attributes]
        tests = np.column_stack([attributes, codes, codes]).astype(np.int32)
        boxes = Boxes(starts_of(flags.sum(axis=1)), tests)
        tally = covers.count(boxes)
        if len(kept := np.flatnonzero(tally.largest >= limits.least_support)):
            yield boxes.take(kept), tally.take(kept)


def gather_minimal_boxes(
    training: Training, covers: Covers, limits: Limits, deadline: Deadline
) -> tuple[Boxes, DecisionCounts, bool]:
    """The minimal rules for a model to hold, their counts, and whether the time sufficed."""
    no_boxes = Boxes(np.zeros(1, np.int64), np.empty((0, 3), np.int32))
    parts, tallies, count, is_complete = [no_boxes], [covers.count(no_boxes)], 0, True
    try:
        for boxes, tally in minimal_boxes(training, covers, None, limits, deadline):
            parts.append(boxes)
            tallies.append(tally)
            if (count := count + len(tally)) > MOST_HELD_RULES:
                raise PawlakError(
                    f"There are over {MOST_HELD_RULES:,} minimal rules, too many for a model. Use "
                    "--max-length 3, or stream them with the command minimal-rules."
                )
    except OutOfTimeError:
        is_complete = False
    pieces = [(np.diff(each.starts), each.decisions, each.counts) for each in tallies]
    return Boxes.join(parts), DecisionCounts.join(pieces), is_complete


class MinimalRules(Stream[Rule]):
    """A lazy stream of rules, grouped by decision.

    `found` counts those given so far. Once the stream has ended, `complete` says whether that
    was all of them, or whether the time limit cut it short.
    """

    def to_frame(self, library: str = "pandas") -> Any:
        """The rules not yet given, as a frame with the columns of `Rules.to_frame`."""
        from pawlak.views.model_text import rules_frame

        return frame_in(library, rules_frame(self, self.table.decision_values))


def minimal_rules(
    table: DecisionTable,
    row: int | None = None,
    *,
    attributes: Attributes = "all",
    max_length: int | None = None,
    min_support: int = 1,
    time_limit: float | None = None,
    threads: int | None = None,
) -> MinimalRules:
    """List every minimal rule once, lazily and in bounded memory.

    A rule is minimal if it matches only decisions that its own row may have, and would not without
    any one condition. Its attributes are a local reduct of that row. To predict with these rules,
    use `rules(table, "all")`.

    Parameters
    ----------
    table : DecisionTable
        The table to analyse.
    row : int, optional
        Take only the rules of this row, given as its position in the input from 0.
    attributes : column or list of columns, default "all"
        The attributes that rules may test.
    max_length : int, optional
        Take only the rules with at most this many conditions.
    min_support : int, default 1
        Take only the rules that are right on this many rows.
    time_limit : float, optional
        Stop after this many seconds.
    threads : int, optional
        How many threads to use. Every core by default. No answer depends on it.

    Returns
    -------
    MinimalRules
        An iterator over rules. `count()` gives their number without making them.

    Examples
    --------
    >>> table = DecisionTable({"a": ["x", "x", "y"], "b": ["u", "v", "v"], "d": [*"pqq"]})
    >>> [[condition.attribute for condition in r.conditions] for r in minimal_rules(table, 2)]
    [['a'], ['b']]
    """
    limits, deadline = Limits(max_length, min_support), Deadline(time_limit)
    with analysing(table, threads):
        Equality.required(table.relation, "Listing all the minimal rules")
        training = Training.of(table, attributes)
        covers = covers_for(training, {})
        found = minimal_boxes(training, covers, _row_at(table, row), limits, deadline)
    batches = (Rules(covers.schema, "all", (), *each) for each in found)
    return MinimalRules(table, ((len(each), partial(islice, each)) for each in batches), threads)


def _row_at(table: DecisionTable, position: int | None) -> int | None:
    if position is None:
        return None
    positions = table.data.positions(np.arange(table.n_rows))
    if not len(rows := np.flatnonzero(positions == require_count("row", position, 0))):
        raise PawlakError("That row is not in the table, or was left out. Give another.")
    return int(rows[0])
