"""Approximate reducts: minimal sets that keep all but a share of the whole table's quality."""

from collections.abc import Callable, Sequence
from typing import Literal

from pawlak import progress
from pawlak.choices import Measure
from pawlak.errors import PawlakError, require_choice, require_seed
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import Columns
from pawlak.kernels.scoring.conflicts import conflicts_left
from pawlak.kernels.scoring.entropy import SMALLEST_SAMPLED_TASK, entropy_left
from pawlak.kernels.scoring.tiles import Tiles
from pawlak.reduction.measures import LOSSES, Quality
from pawlak.reduction.permutation_test import grow_while_significant
from pawlak.reduction.problem import (
    Constraints,
    Problem,
    Witness,
    inconsistent_classes,
    undivided,
)
from pawlak.reduction.prune import drop_needless, leave_one_out
from pawlak.table.decision_table import DecisionTable


def approximate(
    table: DecisionTable,
    constraints: Constraints,
    order: Sequence[int] | None,
    epsilon: float | Literal["auto"],
    measure: Measure | None,
    seed: int,
) -> tuple[list[int], dict[int, Witness], Measure, float]:
    """The attributes, a witness for each needed one, the measure, and the share of it kept.

    With an order, attributes are dropped from its end. Otherwise they are first grown greedily.
    """
    columns = table.columns
    measure = measure or ("entropy" if epsilon == "auto" else "positive-region")
    require_choice("measure", measure, LOSSES)
    quality = Quality.of(measure, undivided(table), inconsistent_classes(table))
    start = undivided(table).refine(columns.stream(constraints.required))
    candidates = constraints.free(range(len(columns)))
    if epsilon == "auto":
        if order is not None:
            raise PawlakError("Only the greedy method takes epsilon auto. Give a share instead.")
        chosen = grow_while_significant(columns, start, candidates, require_seed(seed))
    else:
        enough = quality.keeps_all_but(epsilon)
        if constraints.excluded and not enough(start.refine(columns.stream(candidates))):
            Problem.of(table, "discernibility").under(constraints)  # This names two rows.
        order = _grow(columns, start, candidates, measure, enough) if order is None else order
        chosen = list(needed := drop_needless(columns, start, order, enough))
    if epsilon == "auto" or constraints.required:
        every = leave_one_out(columns, undivided(table), [*constraints.required, *chosen])
        needed = {a: rows for a, left in every if (rows := left.conflict_on(columns[a]))}
    kept = quality.kept(start.refine(columns.stream(chosen)))
    return list(dict.fromkeys([*constraints.required, *needed])), needed, measure, kept


def _grow(
    columns: Columns,
    cascade: Cascade,
    candidates: Sequence[int],
    measure: Measure,
    enough: Callable[[Cascade], bool],
) -> list[int]:
    """Add the attribute that leaves the least disorder, until the set is good enough.

    The positive region and accuracy often gain nothing from any one attribute, so entropy
    steers for them too.
    """
    tiles, added = Tiles(columns, candidates), list[int]()
    while not enough(cascade):
        progress.report(f"Growing the reduct: {len(cascade.rows):,} rows are still undecided")
        if measure == "conflicts":
            left = conflicts_left(tiles, cascade)
        else:
            left = entropy_left(tiles, tiles.sample(cascade, SMALLEST_SAMPLED_TASK))
        # Inconsistent rows stay open, so a sample can hide every gain: skip what splits nothing.
        ranked = (candidates[place] for place in left.argsort(kind="stable"))
        added.append(next(a for a in ranked if a not in added and cascade.is_split_by(columns[a])))
        cascade = cascade.refine([columns[added[-1]]])
    return added
