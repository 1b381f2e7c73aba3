"""The analyses behind a report, each bounded so that any table gets one soon."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pawlak import progress
from pawlak.analysis.conflicts import Conflicts, conflicts
from pawlak.analysis.rank import Ranking, rank
from pawlak.analysis.reduct import reduct
from pawlak.analysis.reduct_result import Reduct
from pawlak.analysis.reducts import reducts
from pawlak.analysis.regions import Regions, regions
from pawlak.choices import Preserve
from pawlak.data.source import Name
from pawlak.errors import PawlakError, require_seed
from pawlak.models.evaluation import Evaluation, evaluate
from pawlak.models.induction import NO_LIMITS, induce, rules
from pawlak.models.rules import Rules
from pawlak.models.training import Training
from pawlak.models.tree import Tree, grow_tree
from pawlak.reduction.deadline import Deadline, OutOfTimeError
from pawlak.relations.equality import Equality
from pawlak.table.decision_table import DecisionTable

T = TypeVar("T")

MOST_REDUCTS_SOUGHT = 1_000
# Of the time limit, the search for all the reducts gets this much.
SYSTEMATIC_SHARE = 0.7
MOST_MODEL_ROWS = 25_000
MOST_BRANCHES = 12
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
    """All that a report shows. The last five are None where there is nothing to predict."""

    table: DecisionTable
    preserve: Preserve
    time_limit: float
    seed: int
    reduct: Reduct
    regions: Regions
    conflicts: Conflicts | None
    alternatives: Alternatives | None
    # Those of the reduct's attributes that beat shuffled copies of themselves.
    beyond_chance: tuple[Name, ...] = ()
    n_model_rows: int | None = None
    ranking: Ranking | None = None
    rules: Rules | None = None
    tree: Tree | None = None
    accuracy: Evaluation | None = None

    @property
    def has_choice(self) -> bool:
        """Whether there is a decision with more than one value, and so something to predict."""
        return self.rules is not None


def investigate(table: DecisionTable, preserve: Preserve, time_limit: float, seed: int) -> Findings:
    """Run every analysis of a report."""
    # Checked now, since some tables never reach the searches that use them.
    Deadline(time_limit)
    require_seed(seed)
    found, decided = reduct(table, preserve=preserve), regions(table)
    has_conflicts = table.decision and not decided.is_consistent
    findings = Findings(
        table,
        preserve,
        time_limit,
        seed,
        found,
        decided,
        conflicts(table) if has_conflicts else None,
        _if_offered(_alternatives, found, time_limit),
    )
    if not table.decision or table.data.decision.size == 1:
        return findings
    if not isinstance(table.relation, Equality):
        return replace(findings, rules=_if_offered(rules, table), n_model_rows=table.n_rows)
    others = [name for name in table.conditions if name not in found.attributes]
    beyond_chance = reduct(table, exclude=others, epsilon="auto", seed=seed) if found else ()
    training = Training.of(table, found.attributes or None, preserve)
    if table.n_rows > MOST_MODEL_ROWS:
        data = training.relation.data.take(_sample(table, MOST_MODEL_ROWS, seed))
        training = Training(
            replace(training.schema, class_counts=data.count_by(*data.decision)), Equality(data)
        )
    # A branch for every bin, or for each of many values, would be hard to read.
    widest = max((len(each.values) for each in training.schema.encoders), default=0)
    tree_method = "binary" if any(training.schema.n_bins) or widest > MOST_BRANCHES else "id3"
    return replace(
        findings,
        beyond_chance=tuple(beyond_chance),
        n_model_rows=training.relation.data.n_rows,
        ranking=rank(table, seed=seed),
        rules=induce(training, "value-reduction", NO_LIMITS, {}),
        tree=grow_tree(training, tree_method, max_depth=None, min_split=2, pruning=0),
        accuracy=_accuracy(table, preserve, seed),
    )


def _if_offered(analysis: Callable[..., T], *arguments: Any) -> T | None:
    """An analysis's result, or None if the table's relation has no such thing."""
    try:
        return analysis(*arguments)
    except PawlakError:
        return None


def _alternatives(own: Reduct, time_limit: float) -> Alternatives:
    """Other reducts, as far as the limits allow."""
    if own.attributes == own.core.attributes:
        return Alternatives([own.attributes], complete=True, out_of_time=False)
    progress.report("Looking for other reducts")
    # A first search compiles the kernels, which must not use up the time limit.
    list(reducts(DecisionTable({"a": [0, 1], "b": [0, 1], "d": [0, 1]}, as_is=True)))
    seconds = SYSTEMATIC_SHARE * time_limit
    search = reducts(
        own.table, preserve=own.preserve, limit=MOST_REDUCTS_SOUGHT, time_limit=seconds
    )
    found = list(search)
    if out_of_time := not search.complete and len(found) < MOST_REDUCTS_SOUGHT:
        found += _substitutes(own, Deadline(time_limit - seconds))
    others = sorted((each for each in dict.fromkeys(found) if each != own.attributes), key=len)
    return Alternatives([own.attributes, *others], search.complete, out_of_time)


def _substitutes(own: Reduct, deadline: Deadline) -> Iterator[tuple[Name, ...]]:
    """A reduct without each replaceable attribute. On a wide table, little else is found."""
    with suppress(OutOfTimeError):
        for name in own:
            if name not in own.core.attributes:
                deadline.check()
                yield reduct(own.table, preserve=own.preserve, exclude=name).attributes


def _accuracy(table: DecisionTable, preserve: Preserve, seed: int) -> Evaluation | None:
    """Cross-validated rules, on a sample if the table is large. None if they cannot be had."""
    size = max(MOST_EVALUATED_CELLS // len(table.conditions), FEWEST_SAMPLED_ROWS)
    rows = _sample(table, min(size, MOST_EVALUATED_ROWS), seed)
    folds = 5 if len(rows) * len(table.conditions) <= MOST_EVALUATED_CELLS else 3
    if table.data.n_cases < 2 * folds or table.data.decision.size > MOST_EVALUATED_DECISIONS:
        return None
    try:
        sample = (
            table
            if len(rows) == table.n_rows
            else table.refitted(rows, table.data.take(rows).weights)
        )
        return evaluate(sample, preserve=preserve, folds=folds, seed=seed)
    except PawlakError:
        # A part may be refused where the whole is not, as when its dates read two ways.
        return None


def _sample(table: DecisionTable, size: int, seed: int) -> NDArray[np.int64]:
    rng = np.random.default_rng(seed)
    return np.sort(rng.choice(table.n_rows, min(size, table.n_rows), replace=False))
