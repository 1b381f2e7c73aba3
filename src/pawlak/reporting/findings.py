"""The analyses behind a report, each bounded so that any table gets one soon."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from pawlak import progress
from pawlak.analysis.conflicts import Conflicts, conflicts
from pawlak.analysis.rank import Ranking, rank
from pawlak.analysis.reduct import reduct
from pawlak.analysis.reduct_result import Reduct
from pawlak.analysis.reducts import reducts
from pawlak.analysis.regions import Regions, regions
from pawlak.analysis.selection import Selection, select
from pawlak.choices import Preserve
from pawlak.data.source import Name
from pawlak.errors import PawlakError, require_seed
from pawlak.models.evaluation import Evaluation, evaluate
from pawlak.models.induction import NO_LIMITS, induce, is_noisy, rules
from pawlak.models.model import Model
from pawlak.models.rules import Rules
from pawlak.models.training import Training, require_decision
from pawlak.models.tree import Tree, grow_tree, tree
from pawlak.reduction.deadline import Deadline, OutOfTimeError
from pawlak.relations.equality import Equality
from pawlak.reporting.summary import Summary, main_columns, summarise
from pawlak.table.decision_table import DecisionTable
from pawlak.views.extra import require_extra

T = TypeVar("T")

MOST_REDUCTS_SOUGHT = 1_000
# Of the time limit, the search for all the reducts gets this much.
SYSTEMATIC_SHARE = 0.7
MOST_MODEL_ROWS = 25_000
MOST_BRANCHES = 12
DEEPEST_NOISY_TREE = 4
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


@dataclass(frozen=True)
class ReportOptions:
    """The options of `pawlak.report`."""

    preserve: Preserve = "positive-region"
    time_limit: float | None = 3
    seed: int = 0
    target: Any = None
    k: int | None = None
    test: Any = None
    model: Model | None = None

    @property
    def is_about_predicting(self) -> bool:
        """Whether an option asks for the first screen that a noisy table gets."""
        return any(each is not None for each in (self.target, self.k, self.test, self.model))


@dataclass(frozen=True, eq=False)
class Findings:
    """All that a report shows. A noisy table has a `summary`, and a clean one a `ranking`."""

    table: DecisionTable
    options: ReportOptions
    reduct: Reduct
    regions: Regions
    conflicts: Conflicts | None
    alternatives: Alternatives | None
    selection: Selection | None = None
    summary: Summary | None = None
    n_model_rows: int | None = None
    ranking: Ranking | None = None
    rules: Rules | None = None
    tree: Tree | None = None
    accuracy: Evaluation | None = None

    @cached_property
    def stand_ins(self) -> list[Name]:
        """The columns outside the reduct that rank as high as if they were in it."""
        best = self.ranking.scores[: len(self.reduct)] if self.ranking else ()
        return [name for name, gain, _ in best if gain and name not in self.reduct.attributes]


def analyse(table: DecisionTable, options: ReportOptions) -> Findings:
    """Run every analysis of a report."""
    require_extra("jinja2", "matplotlib")
    # Checked now, since some tables never reach the searches that use them.
    Deadline(options.time_limit)
    require_seed(options.seed)
    if options.is_about_predicting:
        require_decision(table)
        Equality.required(table.relation, "A report with a target, k, test or model")
    found, decided = reduct(table, preserve=options.preserve), regions(table)
    findings = Findings(
        table,
        options,
        found,
        decided,
        conflicts(table) if table.decision and not decided.is_consistent else None,
        _if_supported(_alternatives, found, options.time_limit),
    )
    if not table.decision or table.data.decision.size == 1:
        return findings
    if not isinstance(table.relation, Equality):
        return replace(findings, rules=_if_supported(rules, table), n_model_rows=table.n_rows)
    findings = replace(findings, selection=select(table, options.k, seed=options.seed))
    sample = _sampled(table, MOST_MODEL_ROWS, options.seed)
    findings = replace(findings, n_model_rows=sample.n_rows)
    if options.is_about_predicting or is_noisy(sample):
        return _with_summary(findings, sample)
    return _with_exact_models(findings)


def _with_summary(findings: Findings, sample: DecisionTable) -> Findings:
    options, selection = findings.options, cast(Selection, findings.selection)
    summary = summarise(
        sample, selection, options.model, options.test, options.target, options.k, options.seed
    )
    if isinstance(summary.model, Tree):
        return replace(findings, summary=summary, tree=summary.model)
    useful = [name for name in main_columns(selection) if name in sample.conditions]
    shown = None
    if useful and options.model is None:
        shown = tree(sample, "binary", attributes=useful, max_depth=DEEPEST_NOISY_TREE, pruning=2)
    return replace(findings, summary=summary, rules=cast(Rules, summary.model), tree=shown)


def _with_exact_models(findings: Findings) -> Findings:
    table, preserve, seed = findings.table, findings.options.preserve, findings.options.seed
    training = Training.of(table, findings.reduct.attributes or None, preserve)
    if table.n_rows > MOST_MODEL_ROWS:
        data = training.relation.data.take(_random_rows(table, MOST_MODEL_ROWS, seed))
        training = Training(
            replace(training.schema, class_counts=data.count_by(*data.decision)), Equality(data)
        )
    # A branch for every bin, or for each of many values, would be hard to read.
    widest = max((len(each.values) for each in training.schema.encoders), default=0)
    tree_method = "binary" if any(training.schema.n_bins) or widest > MOST_BRANCHES else "id3"
    return replace(
        findings,
        ranking=rank(table, seed=seed),
        rules=induce(training, "value-reduction", NO_LIMITS, {}),
        tree=grow_tree(training, tree_method, max_depth=None, min_split=2, pruning=0),
        accuracy=_accuracy(table, preserve, seed),
    )


def _if_supported(analysis: Callable[..., T], *arguments: Any) -> T | None:
    """An analysis's result, or None if the table's relation has no such thing."""
    try:
        return analysis(*arguments)
    except PawlakError:
        return None


def _alternatives(own: Reduct, time_limit: float | None) -> Alternatives:
    """Other reducts, as far as the limits allow."""
    if own.attributes == own.core.attributes:
        return Alternatives([own.attributes], complete=True, out_of_time=False)
    progress.report("Looking for other reducts")
    time_limit = math.inf if time_limit is None else time_limit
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
    size = min(size, MOST_EVALUATED_ROWS, table.n_rows)
    folds = 5 if size * len(table.conditions) <= MOST_EVALUATED_CELLS else 3
    if table.data.n_cases < 2 * folds or table.data.decision.size > MOST_EVALUATED_DECISIONS:
        return None
    try:
        sample = _sampled(table, size, seed)
        return evaluate(sample, method="value-reduction", preserve=preserve, folds=folds, seed=seed)
    except PawlakError:
        # A part may be refused where the whole is not, as when its dates read two ways.
        return None


def _sampled(table: DecisionTable, size: int, seed: int) -> DecisionTable:
    if table.n_rows <= size:
        return table
    rows = _random_rows(table, size, seed)
    return table.refitted(rows, table.data.take(rows).weights)


def _random_rows(table: DecisionTable, size: int, seed: int) -> NDArray[np.int64]:
    return np.sort(np.random.default_rng(seed).choice(table.n_rows, size, replace=False))
