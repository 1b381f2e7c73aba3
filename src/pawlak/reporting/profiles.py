"""How the outcome varies over the values of a column."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pawlak.data.encoder import Encoder
from pawlak.data.source import Name
from pawlak.kernels.partition.columns import Weights
from pawlak.table.decision_table import DecisionTable
from pawlak.views.sentences import value_words

MOST_GROUPS = 5


class ValueGroup(NamedTuple):
    """Some of a column's values, their rows, and each outcome's share of those."""

    label: str
    n_rows: float
    shares: list[float]


def profiles(
    table: DecisionTable, names: Sequence[Name], outcomes: Sequence[Any]
) -> dict[Name, list[ValueGroup]]:
    """For each column, a few groups of values with the shares of these outcomes."""
    # Bins that are fitted to the decision can be one, or too uneven to compare.
    evenly = DecisionTable(
        table.source, table.decision, **table.options | {"bins": "equal-frequency"}
    )
    codes, size = table.data.decision
    places = [table.decision_values.index(outcome) for outcome in outcomes]
    # The outcomes that are not shown share the last place.
    place_of = np.full(size, len(places))
    place_of[places] = range(len(places))
    found = {}
    for name in names:
        coded = table if len(table.attribute(name).values) > 3 else evenly
        column = coded.data.columns[coded.attributes(name)[0]]
        cells = column.codes.astype(np.int64) * (len(places) + 1) + place_of[codes]
        counts = table.data.count_by(cells, column.size * (len(places) + 1)).reshape(
            column.size, -1
        )
        found[name] = [
            ValueGroup(label, total, (counts[members].sum(axis=0)[:-1] / total).tolist())
            for label, members in _groups(coded.attribute(name).encoder, counts)
            if (total := counts[members].sum().item())
        ]
    return found


def _groups(encoder: Encoder, counts: Weights) -> list[tuple[str, list[int]]]:
    """Runs of ordered values with about equal rows, or the commonest values and the others."""
    sizes = counts.sum(axis=1)
    if not (n_ordered := encoder.n_ordered):
        ranked = (-sizes).argsort(kind="stable").tolist()
        named = ranked if len(ranked) <= MOST_GROUPS + 1 else ranked[:MOST_GROUPS]
        others = ranked[len(named) :]
        named.sort(key=lambda code: counts[code] @ np.arange(counts.shape[1]) / (sizes[code] or 1))
        groups = [(value_words(encoder.values[code]), [code]) for code in named]
        return [*groups, (f"{len(others):,} others", others)]
    ends = np.arange(1, n_ordered + 1)
    if n_ordered > MOST_GROUPS + 1:
        running = sizes[:n_ordered].cumsum()
        # The tails get groups of their own, since risk often sits there.
        marks = running[-1] * np.array([0.08, 0.3, 0.5, 0.7, 0.92])
        ends = np.unique([*running.searchsorted(marks) + 1, n_ordered])
    runs = zip([0, *ends.tolist()], ends.tolist(), strict=False)
    groups = [(value_words(encoder.covered(a, b - 1)), list(range(a, b))) for a, b in runs]
    return [*groups, ("missing", list(range(n_ordered, len(sizes))))]
