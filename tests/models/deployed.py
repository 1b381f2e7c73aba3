"""Kinds of column, the containers that rows come in, and models of them."""

import csv
import datetime as dt
import math
import unicodedata
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

import pawlak
from pawlak.data.encoder import Encoder, bins_of
from pawlak.kernels.trees.grid import Boxes, DecisionCounts, starts_of
from pawlak.models.induction import voting_rules
from pawlak.models.schema import Schema
from pawlak.models.training import Training

NAME = "a \"b\" 'c' `d`"
MAKERS = {
    "rules": lambda table: pawlak.rules(table, "value-reduction", attributes="all"),
    "short": lambda table: pawlak.rules(table, "lem2", attributes="all", min_support=4),
    "compact": lambda table: pawlak.rules(table, "compact"),
    "voting": lambda table: voting_rules(Training.of(table, "all"), n_covers=2),
    "segment": lambda table: pawlak.tree(table, "segment", attributes="all"),
    "binary": lambda table: pawlak.tree(table, "binary", attributes="all"),
}
every_model = pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)


class Kind(NamedTuple):
    """Different values of one type, and the containers and databases that cannot hold them."""

    cells: list
    type: object = None
    unfit: str = ""

    @property
    def has_order(self):
        return not isinstance(self.cells[0], str | bool | bytes)


DAY, NOON = dt.date(2021, 3, 1), dt.datetime(2021, 3, 1, 12)
CLOCK_CHANGE = dt.datetime(2021, 10, 30, 23, 30, tzinfo=dt.UTC)
KINDS = {
    "quotes": Kind(
        ["it's", 'say "no"', "'; DROP TABLE t; --", "a\\", "x\ny", "${x}", "50%", "\\'"]
    ),
    "alphabets": Kind(["İzmir", "ΒΟΛΟΣ", "École", "ecole", "Straße", "北京", "é", "É", "😀", "😁"]),
    "genotypes": Kind(["AA", "Aa", "aa", "a", "A", "B"]),
    "postcodes": Kind(["02134", "10001", "00501", "94105", "60601"]),
    "date words": Kind(["2021-03-01", "2021-03-02", "2021-03-04"], unfit="xlsx"),
    "yes and no": Kind(["yes", "no"]),
    "booleans": Kind([True, False]),
    "bytes": Kind([b"\0\1", b"a", b"\xff"], unfit="text xlsx"),
    "counts": Kind([-3, 0, 1, 2, 5, 8, 13, 1000, 20_000]),
    "floats": Kind([-1e-300, 0.1, 0.3, 0.30000000000000004, 2.5, 9.125, 1e22], unfit="xlsx digits"),
    "decimals": Kind([Decimal(n) / 100 for n in range(-30, 600, 70)], pa.decimal128(9, 2)),
    "singles": Kind([0.1, 0.2, 0.3, 0.7, 1.1, 2.5, 1234.56], pa.float32()),
    "infinite": Kind([-math.inf, -1.5, 0.0, 2.5, math.inf], unfit="xlsx mysql"),
    "large": Kind([-5, 2**53, 2**53 + 1, 2**62, 2**62 + 1], unfit="xlsx floats"),
    "unsigned": Kind([1, 2**63, 2**63 + 1, 2**64 - 1], pa.uint64(), "xlsx floats sqlite spark"),
    "dates": Kind([DAY + dt.timedelta(n * n) for n in range(8)]),
    "moments": Kind([NOON + dt.timedelta(hours=6 * n) for n in range(8)]),
    "instants": Kind([NOON + dt.timedelta(microseconds=n**6) for n in range(12)], unfit="xlsx"),
    "zoned": Kind(
        [CLOCK_CHANGE + dt.timedelta(minutes=30 * n) for n in range(8)],
        pa.timestamp("us", "Europe/Berlin"),
        "xlsx",
    ),
    "times": Kind([dt.time(3 * n, n, n) for n in range(8)], unfit="spark"),
    "durations": Kind(
        [dt.timedelta(hours=7 * n, microseconds=n) for n in range(-1, 7)], unfit="xlsx sqlite"
    ),
}


def _as_printed(cells):
    is_single = cells.type == pa.float32()
    return (cells.cast(pa.string()).cast(pa.float64()) if is_single else cells).to_pylist()


def _csv(frame, path):
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = zip(*map(_as_printed, frame.columns), strict=True)
        csv.writer(file).writerows([frame.column_names, *rows])
    return path


def _xlsx(frame, path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        forms = {dt.date: "yyyy-mm-dd", dt.datetime: "yyyy-mm-dd hh:mm", dt.time: "hh:mm:ss"}
        for place, name in enumerate(frame.column_names):
            for row, cell in enumerate([name, *_as_printed(frame[name])]):
                form = book.add_format({"num_format": forms.get(type(cell), "General")})
                sheet.write(row, place, cell, form)
    return path


def _written(write, path):
    write(path)
    return path


# Each container, and the word for it in `Kind.unfit`.
CONTAINERS = {
    "dict": ("", lambda frame, _: frame.to_pydict()),
    "objects": ("", lambda f, _: {n: np.array(c, object) for n, c in f.to_pydict().items()}),
    "polars": ("", lambda frame, _: pl.from_arrow(frame)),
    "pandas": ("floats", lambda frame, _: frame.to_pandas()),
    "parquet": (
        "",
        lambda f, at: _read(_written(lambda p: pq.write_table(f, p), at / "new.parquet")),
    ),
    "csv": ("text", lambda frame, at: _read(_csv(frame, at / "new.csv"))),
    "csv by pandas": (
        "text floats",
        lambda f, at: _read(_written(lambda p: f.to_pandas().to_csv(p, index=False), at / "p.csv")),
    ),
    "csv to pandas": (
        # The parser of pandas 3.0 rounds a float's last digits before a model sees them.
        "text floats digits",
        lambda frame, at: pd.read_csv(_csv(frame, at / "new.csv")),
    ),
    "xlsx": ("xlsx", lambda frame, at: _read(_xlsx(frame, at / "new.xlsx"))),
}


def _read(path):
    return pawlak.read(path, **({} if path.suffix == ".parquet" else {"header": True}))


def containers(kind, frame, folder):
    for name, (words, make) in CONTAINERS.items():
        if set(words.split()).isdisjoint(kind.unfit.split()):
            yield name, make(frame, folder)


def new_rows(kind):
    cells = pa.array([None, *kind.cells], kind.type)
    return pa.table({NAME: cells, "other": ["x"] * len(cells)})


def trained(kind, seed, folder):
    """A model of some of a kind's values, with random options, and the labels it was taught."""
    rng, every = np.random.default_rng([seed, *repr(kind.cells).encode()]), new_rows(kind)[NAME]
    rows = rng.permutation(len(every))[: max(3, len(every) - rng.integers(3))]
    labels = [f"o'{n}\\é" for n in rng.integers(3, size=len(rows))]
    frame = pa.table({NAME: every.take(np.tile(rows, 2)), "d": labels * 2})
    roles = ["category", "ordinal", "continuous"] if kind.has_order else ["category"]
    role, maker = rng.choice(roles), rng.choice(list(MAKERS))
    options = {"roles": {NAME: role}, "bins": "equal-frequency", "n_bins": 40}
    if role == "category" and rng.random() < 0.3:
        options = {"as_is": True}
    if maker in ("rules", "short") and rng.random() < 0.4:
        options["missing"] = rng.choice(["any", "lost"])
    is_typed_only = (
        "as_is" in options or type(kind.cells[0]) is dt.timedelta or "floats" in kind.unfit
    )
    if "text" in kind.unfit or (kind.has_order and is_typed_only) or rng.random() < 0.5:
        table = pawlak.DecisionTable(frame, **options)
    else:
        table = pawlak.read(_csv(frame, folder / "training.csv"), header=True, **options)
    is_exact = maker not in ("short", "compact") and "missing" not in options
    is_exact &= role != "continuous" or "floats" not in kind.unfit
    return MAKERS[maker](table), dict(zip(rows.tolist(), labels, strict=True)) if is_exact else {}


# Words of training, and values that are none of them.
RESPELT = {
    "english": (
        ["yes", "no", "Acme Inc.", "AA", "7", "+ve", None],
        ["on", "aa", "eyes.", "München", "北京", "nose\nand", "so\u00a0on"],
    ),
    "europe": (
        ["École", "Straße", "İzmir", "ΒΟΛΟΣ", "Việt", "fifty", "It\u2019s a fine man"],
        ["Cléo", "ΒΟΛ", "Évry", "Sam\u2019s fame"],
    ),
    "asia": (
        ["不满意", "第1部\uff08北\uff09", "ガス", "서울"],
        ["满意", "意满不", "上海", "第2部\uff08北\uff09", "부산"],
    ),
    "moments": (["2021-03-01 12:00:00", "never"], ["2021-03-01", "ever"]),
}


def respelt(name):
    """A model with a rule for each word; the words; new spellings with decisions; other values."""
    words, others = RESPELT[name]
    frame = {"x": [*words, *["default"] * 3], "d": [*range(1, len(words) + 1), 0, 0, 0]}
    table = pawlak.DecisionTable(frame, roles={"x": "category", "d": "category"})
    model, spellings = pawlak.rules(table, "lem2"), {}
    for decision, word in enumerate((word or "?" for word in words), 1):
        wide = "".join(chr(ord(c) + 0xFEE0) if "!" <= c <= "~" else c for c in word)
        cells = [f"{word}\t", f"\r\n{word}", f"\u00a0{word}\u200b", f"{word}.", f"{word},00"]
        cells += [wide, wide[0] + word[1:], word.swapcase(), word.rstrip("."), word.casefold()]
        cells += [f"'{word}", f"'{word}.", f"'{word}\t"]
        cells += [unicodedata.normalize(form, word) for form in ("NFD", "NFKC")]
        cells += ["ｶﾞｽ", "ﬁfty", "ΒοΛοσ", "Vi\u00ea\u0323t", "2021-03-01T13:00:00+01:00"]
        spellings |= {c: decision for c in cells if model.predict({"x": [c]})[0] == decision}
    assert len(spellings) > 4 * len(words)
    return model, words, spellings, others


COLOURS = ["red", "green", None, "blue", "grey"]
ENCODERS = (
    Encoder("colour", values=COLOURS),
    Encoder("unused", values=["secret"]),
    Encoder("colour", values=COLOURS[::-1]),
    Encoder("size", "number", [*bins_of([1.5, 2.5, 3.5], "number"), None], (1.5, 2.5, 3.5)),
    Encoder("code", "number", [7, None, 3, 9]),
)
ROWS = pa.Table.from_pylist(
    [
        {"colour": colour, "size": size, "code": code}
        for colour in [*COLOURS, "pink"]
        for size in (1.0, 2.0, 3.5, 9.0, None)
        for code in (3, 4, 7, None)
    ]
)


def built_by_hand(seed, n_rules, votes=None):
    """Random rules on `ENCODERS`, and what they decide on `ROWS`, by the definition."""
    rng, rules = np.random.default_rng(seed), []
    for _ in range(n_rules):
        tests = []
        for attribute in np.flatnonzero(rng.random(5) < [0.6, 0, 0.6, 0.6, 0.4]):
            size = 4 if attribute > 2 else 5
            tests.append((attribute, *sorted(rng.integers(size, size=2))))
        rules.append((tests, int(rng.integers(3)), rng.choice(votes or [1]).item()))

    def holds(row, attribute, low, high):
        cell, values = row[ENCODERS[attribute].name], ENCODERS[attribute].values[low : high + 1]
        if attribute != 3:
            return cell in values
        return cell is not None and low + 0.5 < min(cell, 4) <= high + 1.5

    def decision(row):
        met = [(d, vote) for tests, d, vote in rules if all(holds(row, *test) for test in tests)]
        if not met or not votes:
            return met[0][0] if met else 1
        return max(range(3), key=lambda each: sum(vote for d, vote in met if d == each))

    schema = Schema(ENCODERS, ("d",), (10, 20, 30), np.array([1.5, 4.0, 2.0]))
    tests = np.array([test for each, _, _ in rules for test in each], np.int32).reshape(-1, 3)
    boxes = Boxes(starts_of(np.array([len(each) for each, _, _ in rules], np.int64)), tests)
    decisions = np.array([d for _, d, _ in rules], np.int64)
    tally = DecisionCounts(np.arange(n_rules + 1), decisions, np.full(n_rules, 0.5))
    model = pawlak.Rules(schema, "by hand", (), boxes, tally)
    if votes:
        model = replace(model, votes=np.array([vote for _, _, vote in rules], type(votes[0])))
    return model, [10 * (decision(row) + 1) for row in ROWS.to_pylist()]
