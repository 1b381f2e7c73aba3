"""A Spark frame's columns, and the bounded summaries of them that the driver may hold.

Columns are renamed c0, c1, ... at once, so no user's text is ever written into a query.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pyarrow as pa

from pawlak.errors import PawlakError

_WHOLE = ("byte", "short", "integer", "long")
# Each ordered type's place on the number line, which for times is in microseconds.
_ON_LINE = dict.fromkeys((*_WHOLE, "float", "double", "decimal"), "{}") | {
    "date": "unix_date({}) * 86400000000",
    "timestamp": "unix_micros({})",
    "timestamp_ntz": "timestampdiff(MICROSECOND, TIMESTAMP_NTZ '1970-01-01 00:00:00', {})",
}
# NaN is missing, -0.0 is 0.0, and text is compared byte by byte whatever its collation.
_PLAIN = {
    "float": "nanvl({0}, CAST(NULL AS FLOAT)) + CAST(0 AS FLOAT)",
    "double": "nanvl({0}, NULL) + 0D",
    "string": "CAST({0} AS STRING)",
    "void": "CAST({0} AS STRING)",
}


def sql(*texts: str) -> list[Any]:
    """SQL expressions as Spark columns."""
    from pyspark.sql.functions import expr

    return list(map(expr, texts))


def join_small(frame: Any, small: Any, keys: Sequence[str]) -> Any:
    """The rows whose keys are in a small frame, with its other columns. Null equals null."""
    small = small.withColumnsRenamed({key: f"other_{key}" for key in keys}).hint("broadcast")
    equal = " AND ".join(f"{key} <=> other_{key}" for key in keys) or "true"
    return frame.join(small, *sql(equal)).drop(*(f"other_{key}" for key in keys))


def at_most(frame: Any, count: int, *order: str) -> pa.Table:
    """The first rows in some order. Each partition sends only its own first rows."""
    return frame.orderBy(*sql(*order)).limit(count).toArrow()


class CodedColumn(NamedTuple):
    """What the analysis sees of a column: its values, or codes below `size` that start at `low`."""

    sql: str
    size: int | None = None
    low: int = 0
    missing: int | None = None

    def value(self, cell: Any) -> Any:
        """The value, or the number of the bin, that a cell stands for."""
        if self.size is None:
            return cell
        return None if cell == self.missing else cell + self.low


class Profile(NamedTuple):
    """The number of rows, the columns with missing cells, and whole numbers' least and greatest."""

    n_rows: int
    with_missing: frozenset[int]
    ranges: Mapping[int, tuple[int, int]]


@dataclass(frozen=True, eq=False)
class Frame:
    """Numbered columns on a cluster."""

    rows: Any
    types: tuple[str, ...]

    @classmethod
    def of(cls, frame: Any, ignored: Iterable[int]) -> "Frame":
        """Wrap a Spark frame. The ignored columns are never read."""
        if frame.isStreaming:
            raise PawlakError("A stream has no last row. Save it to a table, and read that.")
        types, unread = [field.dataType.typeName() for field in frame.schema], set(ignored)
        plain = [
            f"{'0' if p in unread else _PLAIN.get(kind, '{0}').format(f'c{p}')} AS c{p}"
            for p, kind in enumerate(types)
        ]
        renamed = frame.toDF(*(f"c{p}" for p in range(len(types))))
        return cls(renamed.selectExpr(*plain), tuple(types))

    def is_ordered(self, position: int) -> bool:
        """Whether a column can be binned."""
        return self.types[position] in _ON_LINE

    def _on_line(self, position: int) -> str:
        return f"CAST({_ON_LINE[self.types[position]].format(f'c{position}')} AS DOUBLE)"

    def without_missing(self, positions: Sequence[int], texts: Sequence[str] = ()) -> "Frame":
        """The rows that have no null in these columns, and none of these plain texts."""
        tests = [f"c{p} IS NOT NULL" for p in positions]
        tests += [f"c{p} != '{t}'" for p in positions if self.types[p] == "string" for t in texts]
        return replace(self, rows=self.rows.where(" AND ".join(tests)))

    def profile(self, positions: Sequence[int]) -> Profile:
        """Measure these columns in one pass."""
        whole = [p for p in positions if self.types[p] in _WHOLE]
        n_rows, counts, *ends = self.rows.selectExpr(
            "count(1)",
            f"array({', '.join(f'count(c{p})' for p in positions)})",
            *(f"array(min(c{p}), max(c{p}))" for p in whole),
        ).collect()[0]
        with_missing = frozenset(p for p, n in zip(positions, counts, strict=True) if n < n_rows)
        ranges = {p: (low or 0, high or 0) for p, (low, high) in zip(whole, ends, strict=True)}
        return Profile(n_rows, with_missing, ranges)

    def count_distinct(self, positions: Sequence[int]) -> dict[int, tuple[int, int, int]]:
        """For each column that has values: how many, in how many cells, and how many just once."""
        if not positions:
            return {}
        cells = ", ".join(f"CAST(c{p} AS STRING)" for p in positions)
        totals = sql("count(1)", "sum(count)", "count_if(count = 1)")
        counted = (
            self.rows.selectExpr(f"posexplode(array({cells})) AS (place, cell)")
            .where("cell IS NOT NULL")
            .groupBy("place", "cell")
            .count()
            .groupBy("place")
            .agg(*totals)
        )
        return {positions[place]: tuple(counts) for place, *counts in counted.collect()}

    def count_values(
        self, positions: Sequence[int], decisions: "Decisions", most: int
    ) -> dict[int, pa.Table]:
        """The `count` of each `number` and `decision`, for the columns with few such pairs."""
        cells = ", ".join(map(self._on_line, positions))
        pairs = (
            decisions.attach(self.rows)
            .selectExpr(f"posexplode(array({cells})) AS (place, number)", "decision")
            .groupBy("place", "number", "decision")
            .count()
        )
        rank = "row_number() OVER (PARTITION BY place ORDER BY number, decision) AS rank"
        few = (
            pairs.selectExpr("*", rank)
            .where(f"rank <= {most + 1}")
            .selectExpr("*", "max(rank) OVER (PARTITION BY place) AS pairs")
            .where(f"pairs <= {most}")
            .toArrow()
        )
        places = few["place"].to_numpy()
        return {positions[place]: few.filter(places == place) for place in set(places.tolist())}

    def category(self, position: int, profile: Profile) -> CodedColumn:
        """A column's values, as codes if they are whole numbers in a short range."""
        low, high = profile.ranges.get(position, (0, 1 << 32))
        if high - low >= 1 << 31:
            return CodedColumn(f"c{position}")
        missing = high - low + 1 if position in profile.with_missing else None
        code = f"coalesce(c{position} - ({low}L), {high - low + 1}L)"
        return CodedColumn(code, (missing or high - low) + 1, low, missing)

    def binned(self, position: int, cuts: Sequence[float]) -> CodedColumn:
        """How many cuts lie below each number. A missing one gets the code after the last bin's."""
        number, missing = self._on_line(position), len(cuts) + 1

        def search(low: int, high: int) -> str:
            if low == high:
                return f"{low}L"
            middle = (low + high) // 2
            below, above = search(low, middle), search(middle + 1, high)
            return f"if({number} <= double('{float(cuts[middle])!r}'), {below}, {above})"

        code = f"if(c{position} IS NULL, {missing}L, {search(0, len(cuts))})"
        return CodedColumn(code, missing + 1, 0, missing)


def draw(frame: Any, n_rows: int, size: int) -> pa.Table:
    """A seeded sample of a frame with this many rows, or all of them in order if they are few."""
    if n_rows <= size:
        return frame.toArrow()
    # Not `frame.sample(share, seed=...)`: PySpark ignores that seed and draws one at random.
    drawn = frame.withColumn("draw", *sql("rand(1)"))
    enough = drawn.where(f"draw < {(1.1 * size + 100) / n_rows}")
    return at_most(enough, size, "draw").drop_columns("draw")


@dataclass(frozen=True, eq=False)
class Decisions:
    """The different decisions in order of first appearance, a column for each of `symbols`."""

    symbols: Sequence[CodedColumn]
    cells: pa.Table

    @classmethod
    def of(cls, frame: Frame, symbols: Sequence[CodedColumn], most: int) -> "Decisions":
        """Find the decisions, or more than `most` of them."""
        keys = [f"d{number}" for number in range(len(symbols))]
        rows = frame.rows.selectExpr(*_named(symbols), "monotonically_increasing_id() AS place")
        found = at_most(rows.groupBy(*keys).agg(*sql("min(place) AS place")), most + 1, "place")
        return cls(symbols, found.select(keys))

    def attach(self, rows: Any) -> Any:
        """These rows with the number of their `decision`."""
        numbered = self.cells.append_column("decision", pa.array(range(len(self.cells)), "int32"))
        small = rows.sparkSession.createDataFrame(numbered)
        keyed = rows.selectExpr("*", *_named(self.symbols))
        return join_small(keyed, small, self.cells.column_names)


def _named(symbols: Sequence[CodedColumn]) -> list[str]:
    return [f"{symbol.sql} AS d{number}" for number, symbol in enumerate(symbols)]
