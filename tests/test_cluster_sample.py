"""The loop of solving and asking, on many small tables, with a list standing for the cluster."""

from itertools import product
from types import SimpleNamespace

import pyarrow as pa
from hypothesis import given, strategies as st

from pawlak.options import TableOptions
from pawlak.spark.sample import ClassSample
from tests.samples import samples


def conflicts(labels, attributes):
    return [
        (one, other)
        for one, other in product(labels, repeat=2)
        if labels[one] != labels[other] and all(one[a] == other[a] for a in attributes)
    ]


def sample_of(labels, n_pairs):
    """A sample that starts with one class, and is told a few conflicts at a time."""
    numbers = range(len(next(iter(labels))))

    def fetch(rows):
        columns = {f"a{a}": [row[a] for row in rows] for a in numbers}
        label = [labels[row] for row in rows]
        return pa.table(columns | {"label": label, "low": label, "high": label})

    def answer(attributes, _):
        pairs = conflicts(labels, attributes)
        return fetch([row for pair in pairs[:n_pairs] for row in pair]), len(pairs) <= n_pairs

    table = SimpleNamespace(condition_positions=numbers, decision_positions=[len(numbers)])
    table.options, table.header = (
        TableOptions(sample_size=1),
        SimpleNamespace(names=[*numbers, "d"]),
    )
    table.values, table.decision_values = lambda _, cells: cells.to_pylist(), range(4)
    classes = SimpleNamespace(count=len(labels), positive_region=0, conflicts=answer)
    classes.sample = lambda size: fetch([*labels][:size])
    classes.keys = SimpleNamespace(unpacked=numbers)
    return ClassSample(table, classes), numbers


@given(samples(), st.integers(1, 12))
def test_the_core_is_exact(table, n_pairs):
    labels = dict(zip(*table, strict=True))
    sample, numbers = sample_of(labels, n_pairs)
    witnesses = sample.witnesses(numbers)
    assert list(witnesses) == [a for a in numbers if conflicts(labels, set(numbers) - {a})]
    for attribute, (one, other) in witnesses.items():
        assert [name for name in one if one[name] != other[name]] == [attribute, "d"]


@given(samples(), st.integers(1, 12))
def test_the_last_attributes_are_dropped_first(table, n_pairs):
    labels = dict(zip(*table, strict=True))
    sample, numbers = sample_of(labels, n_pairs)
    kept = set(numbers)
    for attribute in reversed(numbers):
        kept -= set() if conflicts(labels, kept - {attribute}) else {attribute}
    assert set(sample.minimal([], numbers, sample.sufficient([], numbers))) == kept
