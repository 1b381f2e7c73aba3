"""SQL for names and values, and for reading a raw cell the way that its `Encoder` does."""

import calendar
import datetime as dt
import math
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from pawlak.data.encoder import Encoder
from pawlak.data.parsing.cleaning import MISSING
from pawlak.data.parsing.numbers import GAP, MISSING_NUMBERS, UNIT, is_number
from pawlak.data.parsing.spellings import case_matters, plain
from pawlak.errors import PawlakError

MONTHS = "".join(calendar.month_abbr).lower()


@dataclass(frozen=True)
class Syntax:
    """What differs between dialects. The standard one is written so that SQLite can run it too."""

    dialect: str

    def name(self, name: object) -> str:
        """A quoted column name."""
        quote = "`" if self.dialect == "spark" else '"'
        return quote + _without_nul(str(name)).replace(quote, quote * 2) + quote

    def literal(self, value: Any) -> str:
        """A value. Floats have an exponent, without which they would be read as decimals."""
        if value is None:
            return "NULL"
        if isinstance(value, int | Decimal):
            return str(value).upper()
        if isinstance(value, float):
            if math.isinf(value) and self.dialect == "spark":
                return f"CAST('{value}' AS DOUBLE)"
            text = repr(float(value)).replace("inf", "9e999")
            return text if "e" in text else f"{text}e0"
        if isinstance(value, bytes) and self.dialect == "duckdb":
            return f"UNHEX('{value.hex()}')"
        if isinstance(value, bytes):
            return f"X'{value.hex()}'"
        if isinstance(value, dt.timedelta):
            count = value // dt.timedelta(microseconds=1)
            return f"{'INTERVAL ' * (self.dialect == 'spark')}'{count} microseconds'"
        text = _without_nul(str(value))
        if self.dialect == "spark":
            return "'" + re.sub(r"[\\']|(?<=\$)\{", r"\\\g<0>", text) + "'"
        return "'" + text.replace("'", "''") + "'"

    def moment(self, value: Any) -> str:
        """A time in its longest form, which as text is above every other form of the same time."""
        if isinstance(value, dt.datetime):
            value = value.astimezone(dt.UTC) if value.tzinfo else value.replace(tzinfo=dt.UTC)
            return self.literal(value.isoformat(" ", "microseconds"))
        return self.literal(value.isoformat("microseconds") if type(value) is dt.time else value)

    def among(self, cell: str, values: Iterable[Any]) -> str:
        """A test that a cell has one of some values."""
        first, *others = dict.fromkeys(map(self.literal, values))
        return f"{cell} IN ({', '.join([first, *others])})" if others else f"{cell} = {first}"

    def text(self, cell: str) -> str:
        """A cell of any type as text."""
        return f"CAST({cell} AS {'STRING' if self.dialect == 'spark' else 'VARCHAR'})"

    def quantity(self, attribute: Encoder) -> str:
        """A column's numbers or times. One that came from a file may be typed, or still text."""
        cell = self.name(attribute.name)
        if attribute.cleaned and attribute.kind == "number":
            return self._typed_number(cell, attribute.decimal, attribute.unit)
        if attribute.cleaned:
            return self._typed_time(f"TRIM({self.text(cell)})", attribute.date_format)
        if attribute.kind == "number" and self.dialect != "standard" and _may_be_float(attribute):
            return f"NULLIF({cell}, CAST('NaN' AS DOUBLE))"
        return cell

    def _typed_number(self, cell: str, decimal: str, unit: str) -> str:
        cell = f"REPLACE({self.text(cell)}, {self.literal(unit)}, '')" if unit else cell
        text = bare = f"TRIM({self.text(cell)})"
        changes = {"(": "-", "−": "-"} | dict.fromkeys([*UNIT[1:-1], *GAP[1:-1], ")"], "")
        for old, new in changes.items():
            bare = f"REPLACE({bare}, {self.literal(old)}, {self.literal(new)})"
        # The other mark groups thousands only where it can: in "3,5" it is a decimal mark too.
        other = "," if decimal == "." else "."
        grouping = (
            f"{text} LIKE '%{decimal}%' OR {text} NOT LIKE '0{other}%'"
            f" AND REPLACE({text}, ')', '') || ' ' LIKE '%{other}___ %'"
        )
        bare = f"REPLACE({bare}, '{other}', CASE WHEN {grouping} THEN '' ELSE '.' END)"
        bare = f"REPLACE({bare}, ',', '.')" if decimal == "," else bare
        trim = "BTRIM" if self.dialect == "spark" else "TRIM"
        cast = "CAST({} AS DOUBLE PRECISION)"
        cast = cast if self.dialect == "standard" else "TRY_CAST({} AS DOUBLE)"
        typed = f"{trim}({text}, '0123456789+-.eE') = ''"
        if decimal == ",":
            typed += f" AND LOWER(TYPEOF({cell})) NOT IN ('text', 'varchar', 'string')"
        marks = "".join(dict.fromkeys(["+", "-", ".", ",", "e", "E", *changes]))
        largest = sys.float_info.max
        return (
            f"CASE WHEN {trim}({text}, {self.literal(marks)}) = '' THEN NULL"
            f" WHEN {typed} THEN {cast.format(cell)}"
            f" WHEN LOWER({text}) IN ('inf', 'infinity') THEN {largest}"
            f" WHEN LOWER({text}) IN ('-inf', '-infinity') THEN {-largest}"
            f" WHEN {trim}({text}, {self.literal('0123456789' + marks)}) = ''"
            f" THEN {cast.format(bare)} END"
        )

    def _typed_time(self, text: str, date_format: str | None) -> str:
        """ISO text, which is also what a typed column gives, and which sorts as times do."""
        missing = self.among(f"LOWER({text})", sorted(MISSING_NUMBERS))
        iso = f"REPLACE({text}, 'T', ' ')"
        if not date_format:
            return f"CASE WHEN {missing} THEN NULL ELSE {iso} END"
        is_iso = f"{text} LIKE '____-__-__' OR {text} LIKE '____-__-_____:__:__%'"
        is_iso += f" OR {text} LIKE '__:__:__'"
        parsed = self._parsed_time(text, date_format)
        return f"CASE WHEN {missing} THEN NULL WHEN {is_iso} THEN {iso} ELSE {parsed} END"

    def _parsed_time(self, rest: str, date_format: str) -> str:
        fields = {}
        if not re.fullmatch(r"(%[YymdbBHIMSp][^%]*)+", date_format):
            raise PawlakError(f"SQL cannot read dates as {date_format!r}. Train on typed dates.")
        for code, mark, more in re.findall(r"%(.)([^%]*)(?=(.?))", date_format):
            width = 4 if code == "Y" else 3 if code == "b" else 2
            end = f"INSTR({rest}, {self.literal(mark)})" if mark else str(width + 1)
            fields[code] = f"SUBSTR({rest}, 1, {end} - 1)" if mark or more else rest
            rest = f"SUBSTR({rest}, {end} + {len(mark)})"
        if month := fields.get("b") or fields.get("B"):
            names = (f"WHEN '{MONTHS[3 * n : 3 * n + 3]}' THEN '{n + 1}'" for n in range(12))
            fields["m"] = f"CASE LOWER(SUBSTR({month}, 1, 3)) {' '.join(names)} END"
        if year := fields.get("y"):
            fields["Y"] = f"CASE WHEN {year} < '69' THEN '20' ELSE '19' END || {year}"
        if hour := fields.get("I"):
            noon = f"CASE UPPER({fields.get('p', 'NULL')}) WHEN 'PM' THEN 12 ELSE 0 END"
            fields["H"] = self.text(f"CAST({hour} AS INTEGER) % 12 + {noon}")
        two = {code: f"SUBSTR('0' || {fields[code]}, -2)" for code in "mdHMS" if code in fields}
        month, day = (two.get(code, "'01'") for code in "md")
        parts = [f"{fields['Y']} || '-' || {month} || '-' || {day}"] if "Y" in fields else []
        if "H" in fields:
            parts.append(" || ':' || ".join(two.get(code, "'00'") for code in "HMS"))
        return " || ' ' || ".join(parts) or "NULL"

    def has_symbol(self, attribute: Encoder, codes: range, spellings: list[str]) -> str:
        """A test that a column of words holds one of these values, none of them missing."""
        cell, values = self.name(attribute.name), [attribute.values[code] for code in codes]
        if not attribute.cleaned:
            types = {type(value) for value in attribute.values if value is not None}
            if len(types) > 1 or any(isinstance(v, str) and is_number(v) for v in values):
                return self.among(self.text(cell), map(str, values))
            return self.among(cell, values)
        text, tests = f"TRIM({self.text(cell)})", []
        typed = [each.strip(" ") for each in (*values, *spellings)]
        if exact := [t for t in typed if case_matters(plain(t.strip()).casefold())]:
            tests.append(self.among(text, exact))
        if words := [t for t in typed if t not in exact]:
            # SQLite's LOWER knows only ASCII letters.
            in_ascii = [re.sub("[A-Z]+", lambda found: found[0].lower(), word) for word in words]
            tests.append(self.among(f"LOWER({text})", [*map(str.lower, words), *in_ascii]))
        return f"({' OR '.join(tests)})" if tests[1:] else tests[0]

    def is_missing(self, attribute: Encoder, spellings: list[str]) -> str:
        """A test that a category's cell is missing."""
        cell = self.name(attribute.name)
        if not attribute.cleaned:
            return f"{self.quantity(attribute)} IS NULL"
        marks = sorted(MISSING_NUMBERS)
        if attribute.kind == "symbol":
            marks = [mark.lower() for mark in MISSING if mark not in attribute.values]
        typed = (spelling.strip(" ").lower() for spelling in spellings)
        return self.among(f"COALESCE(LOWER(TRIM({self.text(cell)})), '')", [*marks, *typed])


def _may_be_float(attribute: Encoder) -> bool:
    return attribute.binned or float in map(type, attribute.values)


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise PawlakError(f"SQL cannot hold the NUL character in {text!r}. Remove it first.")
    return text
