"""SQL for names, values and tests on one column, in each dialect.

The standard dialect runs on SQLite, DuckDB and PostgreSQL. MySQL and Spark, which would take its
quoted names for text, refuse its casts.
"""

import math
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pawlak.choices import Dialect
from pawlak.data.lookalikes import EDGES, MOMENT_PATTERN, Lookalikes
from pawlak.data.notation import MICROSECOND, place_of
from pawlak.data.parsing.times import EPOCH
from pawlak.data.parsing.values import Kind
from pawlak.data.vocabulary import Texts
from pawlak.errors import PawlakError

# The cell {x} as text, and how to compare a text {t} exactly whatever the column's collation is.
WORDS = {
    "standard": ("CAST({x} AS TEXT)", "{t} || ''"),
    "sqlite": ("{x}", "{t} || ''"),
    "duckdb": ('CAST({x} AS TEXT) COLLATE "C"', "{t}"),
    "postgres": ('CAST({x} AS TEXT) COLLATE "C"', "{t}"),
    "mysql": ("CONVERT({x} USING utf8mb4)", "CAST({t} AS BINARY)"),
    "spark": ("CAST(CAST(CAST({x} AS STRING) AS BINARY) AS STRING)", "{t}"),
}
# For {x}, a time's microseconds: from 1970 in UTC, or from zero.
_SQLITE_TIME = (
    "(STRFTIME('%s', SUBSTR({x}, 1, 19) || LTRIM(SUBSTR({x}, 20), '.0123456789')) * 1000000"
    " + ROUND(CAST('0' || SUBSTR({x}, 20, 7) AS REAL) * 1000000))"
)
_MYSQL_TIME = "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', {x})"
_SPARK_TIME = "TIMESTAMPDIFF(MICROSECOND, TIMESTAMP_NTZ '1970-01-01', CAST({x} AS TIMESTAMP_NTZ))"
_EPOCH = "EXTRACT(EPOCH FROM {x}) * 1000000"
MICROSECONDS = {
    ("standard", "duration"): f"ROUND({_EPOCH})",
    ("sqlite", "time"): _SQLITE_TIME.format(x="'1970-01-01 ' || {x}"),
    ("sqlite", ""): _SQLITE_TIME,
    ("duckdb", ""): "EPOCH_US({x})",
    ("postgres", ""): _EPOCH,
    **dict.fromkeys(
        [("mysql", "time"), ("mysql", "duration")],
        _MYSQL_TIME.format(x="TIMESTAMP('1970-01-01', {x})"),
    ),
    ("mysql", ""): _MYSQL_TIME,
    ("spark", "time"): _SPARK_TIME.format(x="'1970-01-01 ' || CAST({x} AS STRING)"),
    ("spark", "duration"): "CAST({x} AS DECIMAL(24, 6)) * 1000000",
    ("spark", "zoned"): "UNIX_MICROS(CAST({x} AS TIMESTAMP))",
    ("spark", ""): _SPARK_TIME,
}


@dataclass(frozen=True)
class Syntax:
    """How a dialect writes names, values and errors."""

    dialect: Dialect

    def _written(self, node: Any) -> str:
        if "\0" in node.name:
            raise PawlakError(f"SQL cannot hold the NUL character in {node.name!r}. Remove it.")
        return str(node.sql("postgres" if self.dialect == "standard" else self.dialect))

    def name(self, name: str) -> str:
        """A quoted column name."""
        from sqlglot import exp

        # SQLite takes a name in double quotes for text if there is no such column.
        quoting = Syntax("mysql") if self.dialect == "sqlite" else self
        return quoting._written(exp.to_identifier(name, quoted=True))

    def cast(self, sql: str, kind: str) -> str:
        """An expression as a DOUBLE or a BIGINT."""
        from sqlglot import exp

        return self._written(exp.Cast(this=exp.var(sql), to=exp.DataType.build(kind)))

    def literal(self, value: Any) -> str:
        """Text, a finite number, a boolean or NULL."""
        from sqlglot import exp

        if not isinstance(value, str):
            text = "NULL" if value is None else str(value).upper()
            # Without an exponent, a float would be read as a decimal.
            return f"{text}E0" if isinstance(value, float) and "E" not in text else text
        quoted = self._written(exp.Literal.string(value))
        if self.dialect == "spark":
            return quoted.replace("${", "$\\{")  # Spark would put a variable's value there.
        if "\\" not in quoted or self.dialect in ("sqlite", "duckdb"):
            return quoted
        # What a backslash means depends on the server's settings.
        if self.dialect == "mysql":
            return f"_utf8mb4 X'{value.encode().hex()}'"
        if self.dialect == "postgres":
            return "E" + quoted.replace("\\", "\\\\")
        return f"CAST({quoted} AS TEXT)"

    def failing_when(self, condition: str, name: str, wanted: str, label: str) -> str:
        """A branch of a CASE that stops the query. `label` only gives it the others' type."""
        if self.dialect == "standard":
            # Standard SQL has no function that fails, but an escape must be one character.
            message = self.literal(f"{name} must exist and be {wanted}, or name the dialect")
            escape = f"CASE WHEN {condition} THEN {message} ELSE '!' END"
            return f"WHEN 'a' LIKE 'b' ESCAPE {escape} THEN {label}"
        message, cell = self.literal(f"{name} must be {wanted}"), self.name(name)
        # MySQL has no such function, but quotes the expression that overflows.
        overflow = f"({cell} IS NULL) + LENGTH({message}) + ~0"
        failure = {
            "sqlite": f"JSON_EXTRACT('{{}}', '!' || {message} || ': ' || QUOTE({cell}))",
            "duckdb": f"ERROR(CONCAT({message}, ': ', {cell}))",
            "postgres": f"CASE CAST({message} || ': ' || {cell} AS INT) WHEN 0 THEN {label} END",
            "mysql": f"CASE WHEN {overflow} THEN {label} END",
            "spark": f"RAISE_ERROR({message})",
        }[self.dialect]
        return f"WHEN {condition} THEN {failure}"


@dataclass(frozen=True)
class SqlColumn:
    """Tests on one column, which holds words, or else typed numbers or times."""

    syntax: Syntax
    name: str
    kind: Kind
    zoned: bool
    is_binary: bool

    @cached_property
    def _x(self) -> str:
        return self.syntax.name(self.name)

    @cached_property
    def _text(self) -> str:
        dialect = self.syntax.dialect
        in_hex = "ENCODE({x}, 'hex')" if dialect == "postgres" else "LOWER(HEX({x}))"
        return (in_hex if self.is_binary else WORDS[dialect][0]).format(x=self._x)

    def among_words(self, texts_by_way: Texts) -> str:
        """A test for some texts."""
        return any_of(self._word_tests(texts_by_way))

    def _word_tests(self, texts_by_way: Texts) -> list[str]:
        dialect, text, tests = self.syntax.dialect, self._text, []
        exactly = WORDS[dialect][1]
        ways = {"exact": text, "trimmed": f"TRIM({text})", "lowered": f"LOWER(TRIM({text}))"}
        for way, cell in ways.items():
            texts = texts_by_way.get(way, [])
            tests += [f"{self._x} IS NULL"] if None in texts else []
            # SQLite's functions make text and drop the collation by themselves.
            is_plain = dialect in ("sqlite", "standard") and way != "exact"
            cell = cell if is_plain else exactly.format(t=cell)
            tests += _among(cell, (self.syntax.literal(t) for t in texts if t is not None))
        return tests

    def respelt(self, spellings: Texts, lookalikes: Lookalikes, known: Texts) -> str | None:
        """A test for some spellings, and for the lookalikes that are not known."""
        excused = {way: [t for t in known[way] if t and t in lookalikes] for way in known}
        outcomes = [(test, "TRUE") for test in self._word_tests(spellings)]
        outcomes += [(test, "FALSE") for test in self._word_tests(excused)]
        if lookalikes.has_moments:
            outcomes.append((f"{self._text} LIKE '{MOMENT_PATTERN}'", "TRUE"))
        if lookalikes.shapes:
            outcomes += self._lookalike_outcomes(lookalikes)
        whens = " ".join(f"WHEN {test} THEN {outcome}" for test, outcome in outcomes)
        return f"CASE {whens} END" if outcomes else None

    def _lookalike_outcomes(self, lookalikes: Lookalikes) -> Iterator[tuple[str, str]]:
        """The steps of `Lookalikes.__contains__`, as branches of a CASE."""
        # MySQL compares and counts bytes only after a cast.
        exactly = (WORDS["mysql"][1] if self.syntax.dialect == "mysql" else "{t}").format
        ordinary = "".join(filter(str.isascii, lookalikes.characters))
        yield f"{exactly(t=self._trimmed(self._text, ordinary))} = ''", "FALSE"
        bare = self._trimmed(self._text, EDGES)
        ends, rest = exactly(t=bare), exactly(t=self._trimmed(self._text, lookalikes.characters))
        at_an_end = f"SUBSTR({ends}, 1, 1) < ' ' OR SUBSTR({ends}, LENGTH({ends})) < ' '"
        yield f"SUBSTR({rest}, 1, 1) < ' ' AND ({at_an_end})", "TRUE"
        for characters, pattern, longest in lookalikes.shapes:
            tests = [f"{exactly(t=self._trimmed(bare, characters))} = ''"]
            if pattern != "%":
                tests.append(f"{bare} LIKE {self.syntax.literal(pattern)}")
            if longest:
                tests.append(f"{bare} NOT LIKE '{'_' * longest}_%'")
            yield " AND ".join(tests), "TRUE"

    def _trimmed(self, text: str, characters: str) -> str:
        """A text without these characters at either end."""
        if self.syntax.dialect == "mysql":
            run = f"[{re.escape(characters)}]+"
            ends = self.syntax.literal(rf"(?-i)^{run}|{run}\z")
            return f"REGEXP_REPLACE({text}, {ends}, '')"
        function = "BTRIM" if self.syntax.dialect == "spark" else "TRIM"
        return f"{function}({text}, {self.syntax.literal(characters)})"

    def unfit_for_words(self, is_named_like_a_word: bool) -> str | None:
        """Only the standard dialect can meet a name taken for text, or a collation of its own."""
        if self.syntax.dialect != "standard":
            return None
        text = f"CAST({self._x} AS TEXT)"
        ignores_case = f"({text} || 'a') = ({text} || 'A')"
        if not is_named_like_a_word:
            return f"{text} = {self.syntax.literal(self.name)} OR {ignores_case}"
        if re.fullmatch("[a-z][a-z0-9_]*", self.name):
            return f"{self._x} <> {self.name} OR {ignores_case}"
        # To SQLite, the name in another case is the same column, but not the same text.
        other = re.sub("[A-Za-z]", lambda letter: letter[0].swapcase(), self.name)
        if other == self.name:
            raise PawlakError(
                f"Standard SQL cannot tell the column {self.name!r} from its value {self.name!r}. "
                "Name the database, as in --dialect sqlite."
            )
        return f"{self._x} <> {self.syntax.name(other)} OR {ignores_case}"

    def unfit_for_quantities(self) -> str | None:
        """A test for cells of another type. PostgreSQL refuses those by itself."""
        dialect, x, kind = self.syntax.dialect, self._x, self.kind
        if dialect == "postgres":
            return None
        if dialect == "mysql":
            # A TIMESTAMP comes in the connection's zone, and cannot be told from a DATETIME.
            zone = " OR NOW() <> UTC_TIMESTAMP()" if self.zoned else ""
            return f"{x} IS NOT NULL AND (CHARSET({x}) <> 'binary'{zone})"
        if dialect == "duckdb":
            return f"{x} IS NOT NULL AND TYPEOF({x}) SIMILAR TO '(VARCHAR|ENUM).*'"
        if dialect == "spark":
            if self.zoned:
                instant = f"UNIX_MICROS(CAST({x} AS TIMESTAMP)) <> {_SPARK_TIME.format(x=x)}"
                return f"TYPEOF({x}) LIKE 'string%' OR TYPEOF({x}) <> 'timestamp' AND {instant}"
            return f"{x} IS NOT NULL AND TYPEOF({x}) LIKE 'string%'" if kind != "time" else None
        if kind == "number" or (kind == "duration" and dialect == "standard"):
            text = f"CAST({x} AS TEXT) = '' OR " if dialect == "standard" else ""
            return f"{text}+{x} <> {x} + 0" if kind == "number" else f"CAST({x} AS TEXT) = ''"
        if kind == "duration":
            raise PawlakError(f"SQLite has no durations. Train on {self.name!r} as a number.")
        text, shape = f"CAST({x} AS TEXT)", "__:__%" if kind == "time" else "____-__-__%"
        if dialect == "sqlite":
            return f"{x} NOT LIKE '{shape}' OR {x} IS NOT NULL AND {self._cell} IS NULL"
        in_utc = f"REPLACE(REPLACE(SUBSTR({text}, 11), '+00:00', ''), '+00', '')"
        return f"{text} NOT LIKE '{shape}' OR RTRIM({in_utc}, '0123456789:.TZ ') <> ''"

    @cached_property
    def _is_digits(self) -> bool:
        """The standard dialect has no times that SQLite knows, so it compares their digits."""
        return self.syntax.dialect == "standard" and self.kind not in ("number", "duration")

    @cached_property
    def _cell(self) -> str:
        if self.kind == "number":
            return self._x
        if self._is_digits:
            digits = f"CAST({self._x} AS TEXT)"
            for mark in "-:.+ TZ":
                digits = f"REPLACE({digits}, '{mark}', '')"
            return f"SUBSTR({digits} || '000000000000', 1, {12 if self.kind == 'time' else 20})"
        keys = [(self.syntax.dialect, key) for key in ("zoned" if self.zoned else self.kind, "")]
        return next(filter(None, map(MICROSECONDS.get, keys))).format(x=self._x)

    def _literal(self, value: Any) -> str:
        if self.kind == "number":
            return self.syntax.literal(value)
        place = int(place_of(value))
        if not self._is_digits:
            return str(place)
        digits = re.sub(r"\D", "", (EPOCH + place * MICROSECOND).isoformat(timespec="microseconds"))
        return f"'{digits[8:] if self.kind == 'time' else digits}'"

    @cached_property
    def _is_present(self) -> str:
        """Where a database has NaN, it ranks above all numbers. To a model it is missing."""
        if self.kind != "number" or self.syntax.dialect in ("sqlite", "mysql"):
            return f"{self._x} IS NOT NULL"
        return f"{self.syntax.cast(self._x, 'DOUBLE')} <> 'NaN'"

    @property
    def is_missing(self) -> str:
        """A test for a missing number or time."""
        present = self._is_present
        return f"{self._x} IS NULL" if present.endswith("NULL") else f"({present}) IS NOT TRUE"

    def among(self, values: Sequence[Any]) -> str:
        """A test for some numbers or times."""
        finite = [value for value in values if value not in (math.inf, -math.inf)]
        tests = _among(self._cell, map(self._literal, finite))
        # Not every database can write infinity.
        for sign, end in ((">", sys.float_info.max), ("<", -sys.float_info.max)):
            if end * 2 in values:
                tests.append(self.between([(sign, end, None)]))
        return any_of(tests)

    def between(self, ends: Sequence[tuple[str, Any, float | None]], as_float: bool = False) -> str:
        """A test for a range. An end is a sign, a value, and any other number that counts as it."""
        tests = []
        for sign, end, alias in ends:
            # Bins are of floats, which whole numbers this large are rounded to.
            is_rounded = as_float and self.kind == "number" and abs(end) >= 2**53
            cell = self.syntax.cast(self._cell, "DOUBLE") if is_rounded else self._cell
            test = f"{cell} {sign} {self._literal(end)}"
            if alias and sign == ">":
                test += f" AND {cell} <> {self._literal(alias)}"
            elif alias and (alias > end) == (sign == "<="):
                test = f"({test} OR {cell} = {self._literal(alias)})"
            tests.append(test)
        is_open_above = not any("<" in sign for sign, _, _ in ends)
        if is_open_above and not (tests and self._is_present.endswith("NULL")):
            tests.append(self._is_present)
        return " AND ".join(tests)


def any_of(tests: Sequence[str]) -> str:
    """A test that holds if one of these does."""
    return f"({' OR '.join(tests)})" if tests[1:] else tests[0] if tests else "1 = 0"


def _among(cell: str, literals: Iterable[str]) -> list[str]:
    listed = list(dict.fromkeys(literals))
    return [f"{cell} IN ({', '.join(listed)})"] if listed[1:] else [f"{cell} = {v}" for v in listed]
