"""A model as one SQL expression over the raw columns.

SQLite allows expressions 1,000 deep and about 100 open constructs, so nothing here nests far.
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import astuple
from functools import cache
from typing import Any, get_args

import numpy as np

from pawlak.choices import Dialect
from pawlak.data.encoder import Encoder
from pawlak.errors import require_choice
from pawlak.kernels.partition.columns import Weights
from pawlak.kernels.trees.grid import owners_of
from pawlak.kernels.trees.nodes import NONE, Nodes
from pawlak.models.export.sql_cells import Syntax
from pawlak.models.schema import RuleList, Schema, Structure

Test = Callable[[int, int, int], str]

LONGEST_CHAIN = 60
HEAT = 12


def to_sql(schema: Schema, model: Structure, tested: list[int], dialect: str) -> str:
    """An expression whose value on each row is what `predict` gives."""
    require_choice("dialect", dialect, get_args(Dialect))
    syntax, attributes = Syntax(dialect), schema.encoders
    # A prefix for our own names that no column has.
    own = "_" * max(
        (len(n) - len(n.lstrip("_")) for n in (str(a.name) for a in attributes)), default=0
    )
    cells, bound = {}, []
    for number in tested:
        attribute = attributes[number]
        cells[number] = "" if attribute.kind == "symbol" else syntax.quantity(attribute)
        # Reading typed text takes a long expression, so it is done once and given a name.
        if cells[number] and attribute.cleaned and dialect != "spark":
            name = syntax.name(f"{own}_{number + 1} {attribute.name}")
            bound.append(f"{cells[number]} AS {name}")
            cells[number] = name
    tests = {number: _tester(syntax, attributes[number], cell) for number, cell in cells.items()}
    test = cache(lambda attribute, low, high: tests[attribute](low, high))
    labels = _labels(syntax, schema.classes)
    if isinstance(model, Nodes):
        body = "\n".join(_tree(model, test, labels))
    else:
        body = _rules(model, schema.default, test, labels, syntax, f"{own}_score")
    if not bound:
        return body
    return f"(SELECT {body}\nFROM (SELECT\n  " + ",\n  ".join(bound) + "\n) AS cleaned)"


def _labels(syntax: Syntax, classes: tuple[Any, ...]) -> list[str]:
    """A CASE has one type, so decisions of several types or several columns become text."""
    types = {type(label) for label in classes if label is not None}
    if len(types) <= 1 and tuple not in types:
        return list(map(syntax.literal, classes))
    parts = (label if isinstance(label, tuple) else (label,) for label in classes)
    return [syntax.literal(None if p == (None,) else ", ".join(map(str, p))) for p in parts]


def _tester(syntax: Syntax, attribute: Encoder, cell: str) -> Callable[[int, int], str]:
    """How to test that an attribute's code is in a range."""
    spellings = defaultdict(list)
    for text, code in attribute.all_spellings().items():
        spellings[code].append(text)
    values = attribute.values

    def in_bins(low: int, high: int) -> str:
        if values[low] is None:
            return f"{cell} IS NULL"
        ends = ((">", values[low].low), ("<=", values[high].high))
        tests = [f"{cell} {sign} {syntax.moment(end)}" for sign, end in ends if end is not None]
        return " AND ".join(tests) or f"{cell} IS NOT NULL"

    def among_values(low: int, high: int) -> str:
        codes = range(low, high + 1)
        if values[low] is None:
            return syntax.is_missing(attribute, spellings[low])
        if low < high and attribute.is_by_magnitude:
            ends = zip((">=", "<="), astuple(attribute.covered(low, high)), strict=True)
            tests = [f"{cell} {sign} {syntax.moment(end)}" for sign, end in ends if end is not None]
            return " AND ".join(tests) or f"{cell} IS NOT NULL"
        if attribute.kind == "symbol":
            return syntax.has_symbol(attribute, codes, [t for c in codes for t in spellings[c]])
        if attribute.kind not in ("datetime", "time"):
            return syntax.among(cell, values[low : high + 1])
        forms = ((syntax.literal(_shortest(values[c])), syntax.moment(values[c])) for c in codes)
        return _chain([f"{cell} BETWEEN {short} AND {long}" for short, long in forms], " OR ", True)

    def or_any_value(low: int, high: int) -> str:
        tests = [known(low, high), f"TRIM({syntax.text(syntax.name(attribute.name))}) = '*'"]
        if attribute.unknown == "any":
            tests.append(syntax.is_missing(attribute, ["?", ""]))
        return f"({' OR '.join(tests)})"

    known = in_bins if attribute.binned else among_values
    return or_any_value if attribute.unknown else known


def _shortest(moment: Any) -> Any:
    return moment.astimezone(dt.UTC) if getattr(moment, "tzinfo", None) else moment


def _chain(terms: list[str], joint: str, enclosed: bool = False) -> str:
    """Join terms, in brackets of brackets where they are many."""
    while len(terms) > LONGEST_CHAIN:
        firsts = range(0, len(terms), LONGEST_CHAIN)
        terms = [f"({joint.join(terms[first : first + LONGEST_CHAIN])})" for first in firsts]
    return f"({joint.join(terms)})" if enclosed and terms[1:] else joint.join(terms)


def _rules(
    rules: RuleList, default: int, test: Test, labels: list[str], syntax: Syntax, score: str
) -> str:
    tests, starts = [test(*each) for each in rules.boxes.tests.tolist()], rules.boxes.starts
    premises = [_chain(tests[starts[n] : starts[n + 1]], " AND ") for n in range(len(rules.tally))]
    premises = [premise or "1 = 1" for premise in premises]
    if not premises:
        return labels[default]
    if rules.votes is None:
        outcomes = zip(premises, rules.tally.majority.tolist(), strict=True)
        whens = [f"  WHEN {premise} THEN {labels[decision]}" for premise, decision in outcomes]
        return "\n".join(["CASE", *whens, f"  ELSE {labels[default]}", "END"])
    return _poll(rules, default, rules.votes, premises, labels, syntax, score)


def _poll(
    rules: RuleList,
    default: int,
    votes: Weights,
    premises: list[str],
    labels: list[str],
    syntax: Syntax,
    score: str,
) -> str:
    """Each decision scores `base` a vote, plus a remainder that names it and breaks ties.

    The last remainder belongs to the default, which so wins only where there are no votes.
    """
    base = len(labels) + 1
    if votes.dtype.kind == "f":
        votes = (votes * (1 << 40) / votes.sum()).round().astype(np.int64) + 1
    # Wide from the start, since some databases would add up in 32 bits.
    terms = [[f"CAST({remainder} AS BIGINT)"] for remainder in reversed(range(len(labels)))]
    ballots = zip(owners_of(rules.tally.starts), rules.tally.decisions, votes.tolist(), strict=True)
    for rule, decision, vote in ballots:
        terms[decision].append(f"CASE WHEN {premises[rule]} THEN {vote * base} ELSE 0 END")
    scores = [str(len(labels)), *(_chain(each, "\n  + ") for each in terms)]
    outcomes = [*reversed(labels), labels[default]]
    listed, greatest = ", ".join(outcomes), "GREATEST(\n" + ",\n".join(scores) + ")"
    if syntax.dialect == "duckdb":
        return f"[{listed}][{greatest} % {base} + 1]"
    if syntax.dialect == "spark":
        return f"ELEMENT_AT(ARRAY({listed}), CAST({greatest} % {base} + 1 AS INT))"
    best, source = _tournament(scores, score)
    whens = "".join(f"  WHEN {place} THEN {label}\n" for place, label in enumerate(outcomes))
    return f"(SELECT CASE {best} % {base}\n{whens}END{source})"


def _tournament(scores: list[str], prefix: str) -> tuple[str, str]:
    """The name of the greatest score, and the FROM that defines it. SQLite lacks GREATEST."""
    source, level = "", 0
    while True:
        level += 1
        names = [f"{prefix}{level}_{number}" for number in range(len(scores))]
        named = ",\n".join(f"{score} AS {name}" for score, name in zip(scores, names, strict=True))
        source, scores = f"\nFROM (SELECT {named}{source}) AS round{level}", []
        if len(names) == 1:
            return names[0], source
        for first in range(0, len(names), HEAT):
            heat = names[first : first + HEAT]
            beats = (" AND ".join(f"{a} > {b}" for b in heat[i + 1 :]) for i, a in enumerate(heat))
            whens = "".join(f" WHEN {w} THEN {a}" for w, a in zip(beats, heat, strict=True) if w)
            scores.append(f"CASE{whens} ELSE {heat[-1]} END" if whens else heat[0])


def _tree(nodes: Nodes, test: Test, labels: list[str]) -> Iterator[str]:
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
