"""Turning text as it was typed into the values that it means: numbers, times or words."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pawlak.data.cells import python_values
from pawlak.data.parsing.numbers import (
    ANSWERS,
    FORMULA_ERRORS,
    MISSING_NUMBERS,
    evident_mark,
    is_number,
    plain_numbers,
    signs_in,
    typed_numbers,
)
from pawlak.data.parsing.spellings import Spellings, rough_keys, settle_spellings
from pawlak.data.parsing.times import read_times
from pawlak.data.source import Source
from pawlak.errors import PawlakError

BLANK = ("", "?")
MISSING = (*BLANK, *FORMULA_ERRORS)
PADDING = " \t\r\n\x1a\u00a0\u2002\u2003\u2009\u200b\u202f\u3000\ufeff"
HEAD = 16


class Meanings(NamedTuple):
    """The value of each text, null if it is missing, and how they were written: see `Notation`."""

    values: Any
    decimal: str = "."
    date_format: str | None = None
    signs: str = ""


def is_text(arrow_type: Any) -> bool:
    """Whether an Arrow column holds text, plainly or through a dictionary."""
    if pa.types.is_dictionary(arrow_type):
        return is_text(arrow_type.value_type)
    return arrow_type in (pa.string(), pa.large_string())


def trimmed(texts: Any) -> Any:
    """Texts without spaces round them, and null where a cell is missing."""
    bare = pc.utf8_trim(texts, PADDING)
    return pc.if_else(pc.is_in(bare, pa.array(MISSING, bare.type)), None, bare)


def among_numbers(texts: Any, marks: frozenset[str] = MISSING_NUMBERS) -> Any:
    """Prepare trimmed texts to be numbers or times: normal width, and null for `NA` and such."""
    if not pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
        is_wide = pc.match_substring_regex(texts, "[\uff00-\uffef]")
        texts = pc.if_else(is_wide, pc.utf8_normalize(texts, "NFKC"), texts)
    is_mark = pc.is_in(pc.ascii_lower(texts), pa.array(sorted(marks), texts.type))
    return pc.if_else(is_mark, None, texts)


def _head(texts: Any) -> list[str]:
    """The first few texts that are not null."""
    head: list[str] = texts[: 64 * HEAD].drop_null()[:HEAD].to_pylist()
    return head or texts.drop_null()[:HEAD].to_pylist()


@dataclass(eq=False)
class Cleaner:
    """Reads the text columns of one file."""

    source: Source
    date_format: str | None = None
    # A decimal mark that overrules the source's.
    mark: str | None = None
    # Whether the column is known to be a quantity, so that 007 is 7 and "none" is missing.
    expects_quantities: bool = False
    # The weights of the rows being cleaned, which decide a word's most frequent spelling.
    weights: Any = None
    # For each small set of texts that has been read: the texts, and what they mean.
    readings: dict[frozenset[str], tuple[list[str], Meanings]] = field(default_factory=dict)

    def quantities(self, texts: Any) -> Meanings | None:
        """The numbers or times that the texts mean, or None if they are words."""
        head = _head(texts)
        if self._stated_mark != "," and (numbers := plain_numbers(texts, head)):
            return Meanings(numbers)
        first = (text.strip(PADDING).lower() for text in head)
        if any(
            text.isalpha() and text not in MISSING_NUMBERS and not is_number(text) for text in first
        ):
            return None
        marks = MISSING_NUMBERS if self.expects_quantities else MISSING_NUMBERS - ANSWERS
        texts = among_numbers(trimmed(texts), marks)
        if not (head := _head(texts)):
            return None
        if all(map(is_number, head)) and (meanings := self._numbers(texts, head)):
            return meanings
        times, date_format = read_times(texts, head, self.date_format)
        return None if times is None else Meanings(times, date_format=date_format)

    def fractions(self, texts: Any) -> Meanings | None:
        """Read several joined columns as numbers, if each would be read in the same way alone."""
        with suppress(PawlakError):
            meanings = self.quantities(texts)
            if meanings and pa.types.is_floating(meanings.values.type) and not meanings.signs:
                return meanings if self._settles_on(meanings.decimal) else None
        return None

    def _settles_on(self, mark: str) -> bool:
        """Whether this is taken as the decimal mark in a column that could be read either way."""
        with suppress(PawlakError):
            return self._settle_mark(f"1{mark}234") == mark
        return False

    def _numbers(self, texts: Any, head: list[str]) -> Meanings | None:
        if self._stated_mark != ",":
            uses_point = "." in "".join(head) and not evident_mark(head) and self._settles_on(".")
            if numbers := plain_numbers(texts, head, uses_point=uses_point):
                return Meanings(numbers)
        if not (typed := typed_numbers(texts, self._settle_mark, padded=self.expects_quantities)):
            return None
        numbers, mark = typed
        return Meanings(numbers, mark or ".", signs=signs_in(texts, mark or "."))

    @property
    def _stated_mark(self) -> str | None:
        return self.mark or self.source.decimal

    @cached_property
    def decimal(self) -> str | None:
        """The file's decimal mark, as it was given or as its first rows show it."""
        if self._stated_mark:
            return self._stated_mark
        source = self.source
        columns = map(source.fetch, range(min(len(source.names), 200)))
        cells = {cell for column in columns for cell in python_values(column[:200])}
        return evident_mark([cell for cell in cells if isinstance(cell, str)])

    def _settle_mark(self, example: str) -> str:
        """Choose the decimal mark for a number such as 1,234, or raise if nothing shows it."""
        if self.decimal:
            return self.decimal
        separator = self.source.separator if self.source.raw_text else ","
        if separator == "," or (separator != ";" and "," not in example):
            return "."
        raise PawlakError(
            f"{example!r} could have a decimal mark or a thousands mark. "
            "Use --decimal . if the decimal mark is a point, or --decimal , if it is a comma."
        )


def words(texts: Any, codes: Any, weights: Any) -> tuple[Any, Spellings | None]:
    """Trim distinct texts, and replace each by the most frequent spelling of its word.

    `codes` gives each row's index into `texts`. Also return the spellings that were compared.
    """
    bare = trimmed(texts)
    coded = pc.dictionary_encode(bare)
    distinct = coded.dictionary
    # Few texts have another spelling, and only those are compared in Python.
    keys = pc.dictionary_encode(rough_keys(distinct)).indices.to_numpy()
    if not (has_variant := np.bincount(keys)[keys] > 1).any():
        return bare, None
    slots = coded.indices.fill_null(len(distinct)).to_numpy()
    counts = np.bincount(slots, np.bincount(codes, weights), len(distinct))[: len(distinct)]
    # Whether single letters are initials depends on all the values.
    has_variant |= keys.max() < 2
    variants = distinct.filter(has_variant).to_pylist()
    spellings = settle_spellings(
        variants, counts[has_variant].tolist(), are_all=bool(has_variant.all())
    )
    usual = pc.replace_with_mask(distinct, has_variant, pa.array(spellings.usual, bare.type))
    return usual.take(coded.indices), spellings
