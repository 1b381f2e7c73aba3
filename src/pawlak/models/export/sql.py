"""A model as one SQL expression over the raw columns.

SQLite allows expressions 1,000 deep and about 100 open constructs, so nothing here nests far.
"""

import math
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import cache
from itertools import pairwise
from typing import Any, get_args

import numpy as np

from pawlak.choices import Dialect
from pawlak.errors import require_choice
from pawlak.kernels.trees.grid import owners_of
from pawlak.kernels.trees.nodes import NONE, Nodes
from pawlak.models.export.column_tests import ColumnTests
from pawlak.models.export.pruning import pruned, tested_ranges
from pawlak.models.export.sql_syntax import Syntax
from pawlak.models.schema import RuleList, Schema, Structure

Test = Callable[[int, int, int], str]

LONGEST_CHAIN = 30


def to_sql(schema: Schema, model: Structure, dialect: Dialect) -> str:
    """An expression whose value on each row is what `predict` gives, or that fails."""
    require_choice("dialect", dialect, get_args(Dialect))
    schema, model = pruned(schema, model)
    syntax, encoders = Syntax(dialect), schema.encoders
    labels = _labels(syntax, schema.classes)
    default = labels[schema.default]
    columns = [ColumnTests(encoder, syntax) for encoder in encoders]
    test = cache(lambda attribute, low, high: columns[attribute].in_range(low, high))
    failures = (
        f"  {syntax.failing_when(unfit, str(encoders[number].name), wanted, default)}"
        for number, ranges in tested_ranges(model).items()
        for unfit, wanted in columns[number].unreadable(ranges)
    )
    if checks := list(dict.fromkeys(failures)):
        checks = ["  /* Fail on cells that would be misread */", *checks, "  /* Predict */"]
    if isinstance(model, Nodes):
        return "\n".join(_tree(model, test, labels, checks))
    tests, starts = [test(*each) for each in model.boxes.tests.tolist()], model.boxes.starts
    premises = [_chain(tests[a:b], " AND ".join) or "1 = 1" for a, b in pairwise(starts)]
    if model.votes is None:
        outcomes = zip(premises, model.tally.majority.tolist(), strict=True)
        whens = [f"  WHEN {premise} THEN {labels[decision]}" for premise, decision in outcomes]
    else:
        names = [str(each.name) for each in encoders]
        whens, default = [], _poll(model, premises, [*reversed(labels), default], syntax, names)
    if not checks and not whens:
        return default
    return "\n".join(["CASE", *checks, *whens, f"  ELSE {default}", "END"])


def _labels(syntax: Syntax, classes: tuple[Any, ...]) -> list[str]:
    """Decisions become text unless they are all booleans, or all finite numbers of one type."""
    types = {type(label) for label in classes if label is not None}
    if len(types) == 1 and all(c is None or _is_finite_number(c) for c in classes):
        return list(map(syntax.literal, classes))
    parts = (label if isinstance(label, tuple) else (label,) for label in classes)
    return [syntax.literal(None if p == (None,) else ", ".join(map(str, p))) for p in parts]


def _is_finite_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal) and math.isfinite(value)


def _chain(terms: list[str], join: Callable[[list[str]], str]) -> str:
    """Join terms, in groups of groups where they are many."""
    while len(terms) > LONGEST_CHAIN:
        firsts = range(0, len(terms), LONGEST_CHAIN)
        terms = [f"({join(terms[first : first + LONGEST_CHAIN])})" for first in firsts]
    return join(terms)


def _poll(
    rules: RuleList, premises: list[str], outcomes: list[str], syntax: Syntax, names: list[str]
) -> str:
    """Each decision scores `base` a vote, plus a remainder that breaks ties and names its outcome.

    The last outcome is the default, which so wins only where there are no votes.
    """
    base, votes = len(outcomes), rules.whole_votes(len(outcomes) - 1)
    # Wide from the start, since some databases would add up in 32 bits.
    terms = [[syntax.cast(str(remainder), "BIGINT")] for remainder in reversed(range(base - 1))]
    ballots = zip(owners_of(rules.tally.starts), rules.tally.decisions, votes.tolist(), strict=True)
    for rule, decision, vote in ballots:
        terms[decision].append(f"CASE WHEN {premises[rule]} THEN {vote * base} ELSE 0 END")
    if syntax.dialect == "duckdb":
        # It plans a long sum in quadratic time, and a list in linear time.
        sums = [syntax.cast("LIST_SUM([" + ",\n  ".join(each) + "])", "BIGINT") for each in terms]
    else:
        sums = [_chain(each, "\n  + ".join) for each in terms]
    scores = [str(base - 1), *sums]
    score = "score"
    while score in map(str.lower, names):
        score += "_"

    def greatest(scores: list[str]) -> str:
        if syntax.dialect == "standard":
            rows = "\nUNION ALL ".join(f"SELECT {each} AS {score}" for each in scores)
            return f"(SELECT MAX({score}) FROM ({rows}) AS scores)"
        function = "MAX" if syntax.dialect == "sqlite" else "GREATEST"
        return f"{function}(\n" + ",\n".join(scores) + ")" if scores[1:] else scores[0]

    place, listed = f"{_chain(scores, greatest)} % {base}", ", ".join(outcomes)
    # These two would copy a CASE's operand into each of its branches.
    if syntax.dialect == "duckdb":
        return f"[{listed}][{place} + 1]"
    if syntax.dialect == "spark":
        return f"ELEMENT_AT(ARRAY({listed}), CAST({place} + 1 AS INT))"
    whens = "".join(f"  WHEN {number} THEN {label}\n" for number, label in enumerate(outcomes))
    if syntax.dialect == "standard":
        return f"(SELECT CASE {score}\n{whens}END FROM (SELECT {place} AS {score}) AS winner)"
    return f"CASE {place}\n{whens}END"


def _tree(nodes: Nodes, test: Test, labels: list[str], checks: list[str]) -> Iterator[str]:
    """Nested CASEs, where a node's largest subtree carries on in its parent's CASE."""
    majority = nodes.tally.majority.tolist()
    sizes = np.ones(len(nodes.attribute), np.int64)
    for node in range(len(nodes.attribute) - 1, 0, -1):
        sizes[nodes.parent[node]] += sizes[node]

    def holds(child: int) -> str:
        if nodes.low[child] == NONE:
            return fails(child + 1)
        return test(nodes.attribute[nodes.parent[child]], nodes.low[child], nodes.high[child])

    def fails(child: int) -> str:
        return f"({holds(child)}) IS NOT TRUE"

    def case(node: int, opening: str, indent: str) -> Iterator[str]:
        if not nodes.children_of(node):
            yield f"{indent}{opening}{labels[majority[node]]}"
            return
        yield f"{indent}{opening}CASE"
        if not node:
            yield from checks
        while children := nodes.children_of(node):
            largest = max(children, key=sizes.__getitem__)
            exhaustive = nodes.low[children[0]] == NONE
            carries_on = exhaustive or sizes[largest] > 1
            for child in children:
                if child != largest or not carries_on:
                    yield from case(child, f"WHEN {holds(child)} THEN ", f"{indent}  ")
            if not carries_on:
                break
            if not exhaustive:
                yield f"{indent}  WHEN {fails(largest)} THEN {labels[majority[node]]}"
            node = largest
        yield f"{indent}  ELSE {labels[majority[node]]}"
        yield f"{indent}END"

    return case(0, "", "")
