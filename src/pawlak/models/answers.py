"""The true decisions of test rows, in terms of a model's classes."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pawlak.data.frames import cells_of
from pawlak.data.preparation import Preparer
from pawlak.data.source import Name, Source, abridge
from pawlak.data.weights import read_weights
from pawlak.errors import PawlakError
from pawlak.kernels.partition.columns import Ints, Weights
from pawlak.table.decision_table import DecisionTable

MOST_CLASSES = 5000
# A model knows the ranges of a continuous decision by their text: <=1, (1, 2] and >2.
RANGE = re.compile(r"<=(.+)|\((.+), (.+)\]|>(.+)")


class Answers(NamedTuple):
    """Rows to predict, with each one's place in `classes` and its weight."""

    source: Source
    classes: tuple[Any, ...]
    actual: Ints
    weights: Weights


def answers_of(table: DecisionTable, decision: Sequence[Name], classes: Sequence[Any]) -> Answers:
    """A table's rows that have a decision. Values that are not among `classes` become new ones."""
    source = table.source
    source = replace(source, weights=read_weights(source, table.options.get("weight")))
    if table.options.get("missing") == "drop":
        source = source.take(table.data.positions(np.arange(table.n_rows)))
    positions = [source.position(name) for name in decision]
    # Only the decision is read here: a model reads the other columns in its own way.
    narrow = replace(source, names=tuple(decision), fetch=lambda p: source.fetch(positions[p]))
    narrow = narrow.with_column("any", cells_of(np.zeros(source.n_rows, np.uint8)))
    roles: dict[Name, str] = dict.fromkeys(decision, "category")
    options: dict[str, Any] = {"as_is": table.options.get("as_is", False)}
    labelled = DecisionTable(narrow, decision, roles=roles, **options)

    parts = [[each[p] for each in classes] for p in range(len(decision))] if decision[1:] else []
    cuts = {}
    for attribute, known in zip(labelled.describe(), parts or [list(classes)], strict=False):
        ranges = [RANGE.fullmatch(each) if isinstance(each, str) else None for each in known]
        if all(ranges) and set(known).isdisjoint(attribute.values):
            cuts[attribute.name] = [end for r in ranges if r for end in r.groups() if end]
            roles[attribute.name] = "continuous"
    if cuts:
        labelled = DecisionTable(narrow, decision, roles=roles, cuts=cuts, **options)

    place_of = {_key(label): place for place, label in enumerate(classes)}
    place_of |= {label: place for place, label in enumerate(classes)}
    every, places = list(classes), []
    for label in labelled.decision_values:
        places.append(place_of.get(label, place_of.get(_key(label), len(every))))
        if places[-1] == len(every):
            every.append(label)
    if min(places) >= len(classes):
        raise PawlakError(
            f"{source.title} has the decisions {abridge(labelled.decision_values, 5)}, but the "
            f"model knows only {abridge(classes, 5)}. Write them in the same way."
        )
    require_few(every)
    data = labelled.data
    return Answers(
        source if data.row_ids is None else source.take(data.row_ids),
        tuple(every),
        np.array(places)[data.decision.codes],
        np.ones(data.n_rows, np.int64) if data.weights is None else data.weights,
    )


def require_few(classes: Sequence[Any]) -> None:
    """Refuse a decision whose confusion matrix would be huge."""
    if len(classes) > MOST_CLASSES:
        raise PawlakError(f"The decision has over {MOST_CLASSES:,} values. Name another.")


def in_natural_order(table: DecisionTable, answers: Answers) -> Answers:
    """The same answers with ranges, levels and numbers ascending. Others keep their order."""
    classes, (position, *others) = answers.classes, table.backend.decision_positions
    levels = None if others else Preparer(table.source, table.local.options).levels(position)
    ranges = [RANGE.fullmatch(each) if isinstance(each, str) else None for each in classes]
    if levels:
        rank = {_key(level): place for place, level in enumerate(levels)}
        keys: Sequence[Any] = [rank.get(_key(label), len(rank)) for label in classes]
    elif all(ranges):
        keys = [_lower_end(each) for each in ranges if each]
    elif len({type(each) for each in classes}) == 1 and not isinstance(classes[0], str | tuple):
        keys = classes
    else:
        return answers
    order = sorted(range(len(classes)), key=keys.__getitem__)
    return answers._replace(
        classes=tuple(classes[place] for place in order), actual=np.argsort(order)[answers.actual]
    )


def _lower_end(found: re.Match[str]) -> tuple[float, str]:
    """Numbers sort by value, and dates by their text."""
    low = found[2] or found[4] or "-inf"
    try:
        return float(low), ""
    except ValueError:
        return 0, low


def _key(label: Any) -> Any:
    """One file's 1 may be another's "1", and its yes another's Yes."""
    if isinstance(label, tuple):
        return tuple(map(_key, label))
    return str(label).strip().casefold().removesuffix(".0")
