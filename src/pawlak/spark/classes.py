"""The classes of a set of attributes on a cluster, and the conflicts that a subset leaves."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from pawlak.spark.frame import CodedColumn, Decisions, Frame, draw, join_small, sql

ROWS_PER_PARTITION = 500_000
_DECISION_RANGE = ("min(decision) AS low", "max(decision) AS high")
_POSITIVE_REGION = "coalesce(sum(if(low = high, size, 0)), 0)"


class Keys:
    """Attributes packed side by side into 64-bit keys. One that has no codes is its own key."""

    def __init__(self, symbols: Mapping[int, CodedColumn]) -> None:
        parts: dict[str, list[str]] = {}
        # For each attribute, the expression that takes it out of the keys again.
        self.unpacked: dict[int, CodedColumn] = {}
        key, used = "", 64
        for attribute, symbol in symbols.items():
            if symbol.size is None:
                parts[f"k{attribute}"] = [symbol.sql]
                self.unpacked[attribute] = symbol._replace(sql=f"k{attribute}")
                continue
            bits = (symbol.size - 1).bit_length()
            if used + bits > 63:
                key, used = f"k{attribute}", 0
            parts.setdefault(key, []).append(f"shiftleft({symbol.sql}, {used})")
            code = f"(shiftright({key}, {used}) & {(1 << bits) - 1}L)"
            self.unpacked[attribute] = symbol._replace(sql=code)
            used += bits
        self.sql = [" | ".join(each) for each in parts.values()] or ["0L"]
        self.names = list(parts) or ["k"]

    def packed(self, prefix: str = "") -> list[str]:
        """The keys' named expressions."""
        return [f"{key} AS {prefix}{name}" for key, name in zip(self.sql, self.names, strict=True)]

    def columns(self) -> list[str]:
        """An expression for each attribute, named by its number."""
        return [f"{symbol.sql} AS a{attribute}" for attribute, symbol in self.unpacked.items()]


@dataclass(frozen=True, eq=False)
class Classes:
    """A row for each class: its keys, `size`, `label`, and `low` and `high` decisions."""

    rows: Any
    keys: Keys
    count: int
    positive_region: int

    def sample(self, size: int) -> pa.Table:
        """Some classes: a column for each attribute, then `label`, `low` and `high`."""
        return draw(self._unpack(self.rows), self.count, size)

    def conflicts(self, attributes: Iterable[int], most: int) -> tuple[pa.Table, bool]:
        """Classes that these attributes confuse with another label's, and whether that is all."""
        subset = Keys({attribute: self.keys.unpacked[attribute] for attribute in attributes})
        rows = self.rows.selectExpr("*", *subset.packed("s"))
        names = [f"s{name}" for name in subset.names]
        tasks = (
            rows.groupBy(*names)
            .agg(*sql("count(1) AS members", "min(label) != max(label) AS open"))
            .where("open")
            .orderBy("members", *names)
            .limit(most // 2 + 1)
        )
        # A small task is sent whole. Of a large one, a class for each label is enough.
        small, keys = math.isqrt(most), ", ".join(self.keys.names)
        slot = f"if(members <= {small}, struct({keys}), NULL) AS slot"
        chosen = (
            join_small(rows, tasks, names)
            .groupBy("members", *names, "label", *sql(slot))
            .agg(*sql(f"min(struct({keys}, low, high)) AS first"))
            .selectExpr("members", *names, "label", "first.*")
        )
        first = chosen.orderBy("members", *names, "label", *self.keys.names).limit(most + 1)
        found = self._unpack(first, "members").toArrow()
        whole = len(found) <= most and bool((found["members"].to_numpy() <= small).all())
        return found.drop_columns("members"), whole

    def _unpack(self, rows: Any, *others: str) -> Any:
        return rows.selectExpr(*self.keys.columns(), "label", "low", "high", *others)


@dataclass(frozen=True, eq=False)
class CodedFrame:
    """A table on a cluster as the analysis sees it."""

    frame: Frame
    n_rows: int
    symbols: list[CodedColumn]
    decisions: Decisions

    def _keyed(self, attributes: Iterable[int], *others: str) -> tuple[Any, Keys]:
        keys = Keys({attribute: self.symbols[attribute] for attribute in attributes})
        rows = self.decisions.attach(self.frame.rows)
        return rows.selectExpr(*keys.packed(), "decision", *others), keys

    def positive_region(self, attributes: Iterable[int]) -> int:
        """How many rows these attributes decide."""
        rows, keys = self._keyed(attributes)
        classes = rows.groupBy(*keys.names).agg(*sql(*_DECISION_RANGE, "count(1) AS size"))
        return int(classes.selectExpr(_POSITIVE_REGION).collect()[0][0])

    def count_classes(self, attributes: Iterable[int], most: int) -> pa.Table:
        """The `count` of each class and `decision`, by first appearance. It stops past `most`."""
        rows, keys = self._keyed(attributes, "monotonically_increasing_id() AS place")
        sums = sql("count(1) AS count", "min(place) AS place")
        first = rows.groupBy(*keys.names, "decision").agg(*sums).orderBy("place").limit(most + 1)
        return first.selectExpr(*keys.columns(), "decision", "count").toArrow()

    @contextmanager
    def classes(self, attributes: Iterable[int], preserve: str) -> Iterator[Classes]:
        """Label the classes of these attributes, and keep them on the cluster for a while."""
        rows, keys = self._keyed(attributes)
        labelled = _labelled(rows, keys.names, preserve)
        labelled = labelled.coalesce(max(8, self.n_rows // ROWS_PER_PARTITION))
        with _cached(labelled):
            count, decided = labelled.selectExpr("count(1)", _POSITIVE_REGION).collect()[0]
            yield Classes(labelled, keys, count, decided)


@contextmanager
def _cached(rows: Any) -> Iterator[None]:
    """Cache a frame for a while. Where that is refused, each question computes it again."""
    from pyspark.errors import PySparkException

    with ExitStack() as stack:
        # Databricks serverless has no cache.
        with suppress(PySparkException):
            stack.callback(rows.persist().unpersist, blocking=True)
        yield


def _labelled(rows: Any, keys: list[str], preserve: str) -> Any:
    """Two classes get equal labels exactly where `relations.equality` gives them equal ones."""
    if preserve == "distribution":
        counts = rows.groupBy(*keys, "decision").count()
        tally = "sort_array(collect_list(struct(decision, count))) AS tally"
        classes = counts.groupBy(*keys).agg(*sql(*_DECISION_RANGE, "sum(count) AS size", tally))
        # Whole numbers, since floats would merge close shares: with sizes below 2**40, two
        # different shares are over 2**-80 apart, and so differ within 25 decimal places.
        scaled = f"CAST(each.count AS DECIMAL(13)) * {10**13}BD"
        share = f"{scaled} div size, {scaled} % size * {10**12}BD div size"
        label = f"transform(tally, each -> array(each.decision, {share}))"
    else:
        decisions = ["sort_array(collect_set(decision)) AS decisions"]
        extra = decisions if preserve == "generalized-decision" else []
        classes = rows.groupBy(*keys).agg(*sql(*_DECISION_RANGE, "count(1) AS size", *extra))
        own = ", ".join(f"if(low = high, NULL, {key})" for key in keys)
        label = {
            "positive-region": "if(low = high, low, -1)",
            "generalized-decision": "decisions",
            "discernibility": f"struct(low, high, {own})",
        }[preserve]
    return classes.selectExpr(*keys, "size", "low", "high", f"{label} AS label")
