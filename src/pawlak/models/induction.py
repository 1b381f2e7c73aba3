"""`rules`, which chooses a method, and the exact methods that cover every row."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from pawlak.analysis.arguments import analysing
from pawlak.choices import Preserve, RuleMethod
from pawlak.data.source import abridge
from pawlak.errors import PawlakError, require_choice, require_count, require_seed
from pawlak.kernels.rules.driver import first_boxes
from pawlak.kernels.trees.grid import Boxes
from pawlak.models.compact import compact_rules
from pawlak.models.covers import Covers, covers_for
from pawlak.models.dominance_rules import DOMLEM, dominance_rules
from pawlak.models.hierarchy import Hierarchy, Parents, read_hierarchy
from pawlak.models.list_search import Goal
from pawlak.models.minimal_rules import gather_minimal_boxes
from pawlak.models.noise import NoiseTest, can_be_tested, look_for_noise
from pawlak.models.rules import Rules
from pawlak.models.schema import Schema
from pawlak.models.thresholds import with_fine_bins
from pawlak.models.training import Attributes, Limits, Training, repeatable
from pawlak.reduction.deadline import Deadline
from pawlak.relations.dominance import Dominance
from pawlak.relations.equality import Equality
from pawlak.relations.precision import ROUNDING
from pawlak.table.decision_table import DecisionTable

ClassWeight: TypeAlias = Literal["balanced"] | Mapping[Any, float] | None

NO_LIMITS, NO_DEADLINE = Limits(), Deadline(None)


def rules(
    table: DecisionTable,
    method: RuleMethod | None = None,
    *,
    attributes: Attributes = None,
    target: Any = None,
    class_weight: ClassWeight = None,
    max_rules: int | None = None,
    max_length: int | None = None,
    min_support: int = 1,
    min_confidence: float = 0.0,
    preserve: Preserve = "positive-region",
    precision: float | None = None,
    hierarchy: Hierarchy | None = None,
    time_limit: float | None = None,
    threads: int | None = None,
) -> Rules:
    """Induce IF-THEN rules.

    Parameters
    ----------
    table : DecisionTable
    method : {"compact", "value-reduction", "lem2", "classes", "all"}, optional
        "compact" is a short, ordered list that tolerates noise. The others give every consistent
        row its own decision: "classes" by a rule for each class of the reduced table, and
        "value-reduction" and "lem2" by only the conditions and rules that are needed. "all" gives
        every minimal rule, over all the columns by default; `minimal_rules` streams them.
        By default a table gets "value-reduction" if it has under 50 rows or those rules are
        right on 99% of held-out rows, and "compact" otherwise. Under dominance give no method:
        rules are made by VC-DomLEM, and conclude "at least" or "at most" a decision.
    attributes : column, list of columns or "all", optional
        What rules may test. By default "compact" takes all the columns, and the others a reduct.
    target : optional
        For "compact": the one class to give rules for. They are chosen for its F1, unless there is
        a `class_weight`.
    class_weight : "balanced" or dict, optional
        For "compact": the cost of getting a row of each class wrong, which is 1 if not given.
        "balanced" makes every class count the same in all.
    max_rules : int, optional
        For "compact": the most rules, the default rule among them.
    max_length : int, optional
        The most columns that a rule tests.
    min_support : int, default 1
        The fewest rows that a rule is right on.
    min_confidence : float, default 0
        The least confidence of a rule. The search of "compact" keeps within the three limits. The
        other methods shorten a rule that is too long, and drop one that is too weak.
    preserve : str, default "positive-region"
        For the exact methods: what the reduct keeps, as in `reduct`.
    precision : float, optional
        For the exact methods: cover only the classes in which one decision has this share, over
        0.5, as if they were consistent. Every rule then has at least this confidence.
    hierarchy : dict or path, optional
        For "value-reduction" and "lem2": each value's parent, for more general conditions.
    time_limit : float, optional
        For "all": the seconds to search for. A note says if the rules are incomplete.
    threads : int, optional
        Every core by default.

    Returns
    -------
    Rules
        A model that can be read, predict, be saved and give SQL.

    Examples
    --------
    >>> rules(DecisionTable({"wind": ["low", "high", "high"], "sail": ["no", "yes", "yes"]}))
    IF wind=high THEN sail=yes (2)
    IF wind=low THEN sail=no (1)
    """
    limits = Limits(max_length, min_support, min_confidence)
    for_lists = {"target": target, "class_weight": class_weight, "max_rules": max_rules}
    for_covers = {
        "hierarchy": hierarchy,
        "precision": precision,
        "preserve": None if preserve == "positive-region" else preserve,
    }
    attributes = repeatable("all" if attributes is None and method == "all" else attributes)
    if time_limit is not None and method != "all":
        raise PawlakError("Only the method all takes a time_limit. Leave it out.")
    deadline = Deadline(time_limit)
    with analysing(table, threads, preserve, precision):
        if method == DOMLEM or (table.is_local and isinstance(table.relation, Dominance)):
            _require_domlem(table, method, for_lists | for_covers)
            return dominance_rules(table, attributes, limits)
        method, accuracy = _implied_method(method, for_lists, for_covers), None
        if method is None and can_be_tested(table):
            needs_list, accuracy = _test_for_noise(table, attributes)
            method = "compact" if needs_list else None
        if method == "compact":
            if not table.is_local:
                raise PawlakError("Compact rules need the rows on this machine. Take a sample.")
            training = Training.of(table, "all" if attributes is None else attributes)
            Equality.required(training.relation, "A compact list")
            goal = goal_of(training.schema, limits, **for_lists)
            return compact_rules(with_fine_bins(table, training), goal)
        parents = {} if hierarchy is None else read_hierarchy(hierarchy, table.backend.header)
        training = Training.of(table, attributes, preserve, precision)
        found = induce(
            training,
            method or "value-reduction",
            limits,
            parents,
            precision=precision,
            deadline=deadline,
        )
        was_tested = limits == NO_LIMITS and attributes is None
        return replace(found, held_out_accuracy=accuracy if was_tested else None)


def _require_domlem(table: DecisionTable, method: str | None, foreign: dict[str, Any]) -> None:
    """Dominance has one method, which no other relation has."""
    if not isinstance(table.relation, Dominance):
        raise PawlakError(f"The {DOMLEM} method needs ordered data. Use --relation dominance")
    if method not in (None, DOMLEM):
        raise PawlakError(f"With relation=dominance rules are made by {DOMLEM}. Name no method.")
    if given := [name for name, value in foreign.items() if value is not None]:
        raise PawlakError(f"The {DOMLEM} method takes no {given[0]}. Leave it out.")


def is_noisy(table: DecisionTable) -> bool:
    """Whether `rules` would give this table a compact list by default."""
    return can_be_tested(table) and _test_for_noise(table, None).is_noisy


def _test_for_noise(table: DecisionTable, attributes: Attributes) -> NoiseTest:
    """Try exact rules on held-out rows."""

    def exact_rules(part: DecisionTable) -> Rules:
        return induce(Training.of_part(part, attributes), "value-reduction", NO_LIMITS, {})

    training = Training.of(table, "all" if attributes is None else attributes)
    return look_for_noise(table, training, exact_rules)


def _implied_method(
    method: RuleMethod | None, for_lists: dict[str, Any], for_covers: dict[str, Any]
) -> RuleMethod | None:
    """The method that was named, or else the one that the given options belong to, if any."""
    if method is not None:
        require_choice("method", method, get_args(RuleMethod))
    of_lists, of_covers = (
        [name for name, value in options.items() if value is not None]
        for options in (for_lists, for_covers)
    )
    method = method or ("compact" if of_lists else "value-reduction" if of_covers else None)
    if foreign := of_covers if method == "compact" else of_lists:
        other = "value-reduction" if method == "compact" else "compact"
        raise PawlakError(f"The {method} method takes no {foreign[0]}. Use the method {other}.")
    return method


def goal_of(
    schema: Schema, limits: Limits, target: Any, class_weight: ClassWeight, max_rules: int | None
) -> Goal:
    """Check the options of a compact list, and put them in terms of the classes' codes."""
    costs = None
    if isinstance(class_weight, Mapping):
        costs = np.ones(len(schema.classes))
        for label, cost in class_weight.items():
            if not isinstance(cost, Real) or not 1e-12 <= float(cost) <= 1e12:
                raise PawlakError(f"The weight of {label!r} must be above 0, not {cost!r}.")
            costs[class_code(schema.classes, label)] = cost
    elif isinstance(class_weight, str) and class_weight == "balanced":
        costs = 1 / schema.class_counts
    elif class_weight is not None:
        raise PawlakError('class_weight must be "balanced", or give a cost for some classes.')
    code = None if target is None else class_code(schema.classes, target)
    most = None if max_rules is None else require_count("max_rules", max_rules, 1)
    return Goal(limits, code, costs, most)


def class_code(classes: Sequence[Any], label: Any) -> int:
    """A class may be given by its text, as it is on a command line."""
    for form in (lambda value: value, str, lambda value: str(value).strip().casefold()):
        for code, each in enumerate(classes):
            if np.ndim(label) == np.ndim(each) and form(each) == form(label):
                return code
    raise PawlakError(f"The decision is never {label!r}. Name one of: {abridge(classes)}.")


def induce(
    training: Training,
    method: str,
    limits: Limits,
    parents: Parents,
    seeds: range = range(1),
    *,
    precision: float | None = None,
    deadline: Deadline = NO_DEADLINE,
) -> Rules:
    """Make rules on columns that are already chosen. Each seed adds another cover of the rows."""
    require_choice("method", method, get_args(RuleMethod))
    if method == "compact":
        Equality.required(training.relation, "A compact list")
        return compact_rules(training, Goal(limits))
    if parents and method in ("classes", "all"):
        raise PawlakError(f"The {method} method takes no hierarchy. Use value-reduction or lem2.")
    to_cover = training if precision is None else training.at_precision(precision)
    covers, tally, is_complete = covers_for(to_cover, parents), None, True
    if method == "all":
        boxes, tally, is_complete = gather_minimal_boxes(to_cover, covers, limits, deadline)
    else:
        boxes = _covering_boxes(covers, method, seeds, limits.max_length)
    if precision is not None:
        # Rules are counted by the true decisions. Those of classes with no label then fall short.
        covers, tally = covers_for(training, parents), None
        limits = replace(limits, min_confidence=max(limits.min_confidence, precision - ROUNDING))
    if tally is None:
        tally = covers.count(boxes)
    confidence = tally.largest / tally.totals
    order = np.lexsort((tally.majority, boxes.lengths, -tally.largest, -confidence))
    meets = (tally.largest >= limits.least_support) & (confidence >= limits.min_confidence)
    order = order[meets[order]]
    found = Rules(covers.schema, method, (), boxes.take(order), tally.take(order))
    notes = [] if limits == NO_LIMITS else _losses(found, covers)
    if not is_complete:
        notes.append("Incomplete: the time limit came before all the minimal rules were found.")
    if parents and not covers.schema.concepts:
        notes.append("The hierarchy names no value of the attributes used, so it changed nothing.")
    return replace(found, notes=tuple(notes))


def _covering_boxes(covers: Covers, method: str, seeds: range, max_length: int | None) -> Boxes:
    """A method's boxes, each once, cut down to a length and with their tests in column order."""
    if method == "value-reduction":
        parts = [boxes for seed in seeds for boxes in covers.by_value_reduction(seed)]
    else:
        parts = covers.by_lem2() if method == "lem2" else [covers.by_classes()]
    boxes = Boxes.join(parts)
    boxes = boxes.take(np.arange(len(boxes.lengths)), max_length).in_column_order()
    may_repeat = len(parts) > 1 or max_length is not None or covers.grid.has_wildcards
    return boxes.distinct() if may_repeat else boxes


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
