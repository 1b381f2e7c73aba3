import datetime as dt
import itertools
from collections import Counter
from math import inf, log2
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st

import pawlak
from pawlak.kernels.binning import mdl

METHODS = ["auto", "equal-width", "equal-frequency", "mdl", "md"]
methods = pytest.mark.parametrize("method", METHODS)


def binned(columns, decisions, method, **options):
    frame = dict(enumerate(columns)) | {"d": decisions}
    roles = dict.fromkeys(range(len(columns)), "continuous")
    return pawlak.DecisionTable(frame, roles=roles, bins=method, **options)


def cuts(values, decisions, method, **options):
    return binned([values], decisions, method, **options).attribute(0).cuts


def entropy(labels):
    return -sum(n / len(labels) * log2(n / len(labels)) for n in Counter(labels).values())


def mdl_places(pairs):
    """Fayyad and Irani's recursion on sorted (value, label) pairs: the rows below each cut."""
    labels, n = [label for _, label in pairs], len(pairs)

    def remaining(place):
        return (place * entropy(labels[:place]) + (n - place) * entropy(labels[place:])) / n

    places = [place for place in range(1, n) if pairs[place - 1][0] < pairs[place][0]]
    if not places:
        return []
    best = min(places, key=lambda place: round(remaining(place), 9))
    costs = [len(set(part)) * entropy(part) for part in (labels, labels[:best], labels[best:])]
    delta = log2(3 ** len(set(labels)) - 2) - (costs[0] - costs[1] - costs[2])
    if entropy(labels) - remaining(best) <= (log2(n - 1) + delta) / n + 1e-9:
        return []
    return [*mdl_places(pairs[:best]), best, *(best + p for p in mdl_places(pairs[best:]))]


@st.composite
def trends(draw, n_columns=1):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n_rows, spread = draw(st.integers(2, 70)), draw(st.sampled_from([3, 12, 1000]))
    columns = rng.integers(-spread, spread, (n_columns, n_rows)) / 4
    blurred = columns.mean(axis=0) / spread * 4 + rng.normal(0, draw(st.floats(0, 0.4)), n_rows)
    return list(columns), np.floor(blurred * 2).astype(int).tolist()


def dealt_into_buckets(rows_per_count):
    """Short columns take the path of long ones."""
    return mock.patch.multiple(mdl, FEWEST_DEALT_ROWS=0, ROWS_PER_COUNT=rows_per_count)


@given(trends(), st.sampled_from([1, 3, 1000]))
def test_mdl_follows_the_definition(trend, rows_per_count):
    (values,), decisions = trend
    with dealt_into_buckets(rows_per_count):
        below = [int((values <= cut).sum()) for cut in cuts(values, decisions, "mdl")]
    assert below == mdl_places(sorted(zip(values, decisions, strict=True)))


@pytest.mark.parametrize("signal", [0, 0.03, 0.9])
@pytest.mark.parametrize("shape", ["normal", "skewed", "rounded", "extreme"])
def test_a_long_column_gets_the_cuts_of_a_full_sort(shape, signal):
    rng = np.random.default_rng(1)
    normal = rng.normal(size=60_000)
    values = {
        "normal": normal,
        "skewed": np.exp(4 * normal),
        "rounded": np.where(normal > 2, np.nan, normal.round(1)),
        "extreme": np.array([-inf, -1e308, -0.0, 0.0, 1e-320, 1e308])[(normal + 3).astype(int) % 6],
    }[shape]
    decisions = (
        np.where(rng.random(60_000) < signal, 3 * normal // 1, rng.integers(0, 9, 60_000)) % 3
    )
    found = cuts(values, decisions, "auto")
    with dealt_into_buckets(len(values)):
        assert found == cuts(values, decisions, "auto") != ()


@given(trends(n_columns=3))
def test_md_takes_the_most_discerning_cut_each_time(trend):
    columns, decisions = trend
    rows = range(len(decisions))
    pairs = {(i, j) for i, j in itertools.combinations(rows, 2) if decisions[i] != decisions[j]}

    def parted(cut):
        values, low = columns[cut[0]], cut[1]
        return {(i, j) for i, j in pairs if (values[i] <= low) != (values[j] <= low)}

    expected, candidates = (
        Counter(),
        [(c, low) for c in range(3) for low in sorted(set(columns[c]))],
    )
    while gained := parted(best := max(candidates, key=lambda cut: len(parted(cut)))):
        pairs -= gained
        expected[best[0]] += 1
    table = binned(columns, decisions, "md")
    assert [len(table.attribute(c).cuts) for c in range(3)] == [expected[c] for c in range(3)]
    raw = pawlak.DecisionTable(dict(enumerate(columns)) | {"d": decisions}, as_is=True)
    assert pawlak.regions(table).dependency == pawlak.regions(raw).dependency


@methods
@given(trends(n_columns=2), st.sampled_from([1e-9, 3.0, 1e12]), st.randoms())
def test_bins_depend_on_neither_row_order_nor_scale(method, trend, scale, random):
    columns, decisions = trend
    order = random.sample(range(len(decisions)), len(decisions))
    table = binned(columns, decisions, method)
    other = binned([c[order] * scale for c in columns], np.array(decisions)[order], method)
    for one, moved in zip(
        table.data.columns.take([0, 1]), other.data.columns.take([0, 1]), strict=True
    ):
        assert one.codes[order].tolist() == moved.codes.tolist()


@methods
@given(st.lists(st.floats() | st.sampled_from([1.0, 1 + 2**-52]), min_size=1, max_size=30))
def test_a_printed_bin_selects_the_rows_of_the_real_one(method, values):
    table = binned([values], [value > 1 for value in values], method)
    for position, value in enumerate(values):
        found = table.value(0, position)
        if value != value:
            assert found is None
        else:
            assert found.low is None or value > float(str(found.low))
            assert found.high is None or value <= float(str(found.high))


@pytest.mark.parametrize("method", ["auto", "mdl", "md"])
def test_plain_cases(method):
    assert cuts([1, 2, 3, 4], list("ppqq"), method) == (2.5,)
    assert cuts([1, 2, 3, 4], list("pppp"), method) == ()
    orders = itertools.permutations(zip([1, 1, 2, 2], "pqpq", strict=True))
    assert len({cuts(*map(list, zip(*rows, strict=True)), method) for rows in orders}) == 1


def test_unsupervised_methods():
    values = [0, 1, 2, 3, 4, 5, 6, 100]
    assert cuts(values, [0] * 8, "equal-frequency") == (1.5, 3.5, 5.5)
    assert cuts(values, [0] * 8, "equal-width") == (25, 50, 75)


@pytest.mark.parametrize("extra", [0, 300])
def test_the_end_bins_are_open(extra):
    given_cuts = [2.5, *range(1000, 1000 + extra)]
    values = [-inf, -100, 2.5, 2.5000001, 100, None, inf]
    table = binned([values], [0] * 7, "auto", cuts={0: given_cuts})
    assert table.data.columns[0].codes.tolist() == [0, 0, 0, 1, 1, extra + 2, extra + 1]


def test_columns_that_matter_only_jointly_survive():
    cells = np.random.default_rng(0).normal(size=(5, 2000))
    table = pawlak.DecisionTable(dict(enumerate(cells)) | {"d": (cells[1] > 0) ^ (cells[3] > 0)})
    assert {1, 3} <= set(pawlak.core(table).attributes)
    assert pawlak.regions(table, [1, 3]).dependency > 0.5


@pytest.mark.parametrize(
    ("values", "cut"),
    [
        (pd.date_range("2024-01-01", periods=40).date, dt.date(2024, 1, 20)),
        (pd.date_range("2024-01-01", periods=40, freq="7h"), dt.datetime(2024, 1, 6, 16)),
        (pd.to_timedelta(range(0, 400, 10), "min"), dt.timedelta(minutes=195)),
    ],
)
def test_times_are_cut_at_round_times(values, cut):
    table = pawlak.DecisionTable({"t": values, "d": [0] * 20 + [1] * 20})
    assert [each.high for each in table.attribute("t").values] == [cut, None]
    assert table.data.columns[0].codes.tolist() == [0] * 20 + [1] * 20
    same = pawlak.DecisionTable(table.source, cuts={"t": [cut]})
    assert same.attribute("t").cuts == table.attribute("t").cuts
