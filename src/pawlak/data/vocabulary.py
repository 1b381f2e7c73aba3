"""Which of a column's words a new cell is, whatever type another reader has given it."""

import datetime as dt
import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import product
from typing import Any, TypeAlias

import numpy as np

from pawlak.data.lookalikes import Lookalikes
from pawlak.data.notation import UnreadableCellError
from pawlak.data.parsing.cleaning import BLANK, MISSING, PADDING
from pawlak.data.parsing.spellings import case_matters, plain

# SQL compares a cell with a text as it is, without spaces round it, or also in lower case.
WAYS = ("exact", "trimmed", "lowered")
# Some texts for each of those ways, with None for NULL.
Texts: TypeAlias = dict[str, list[Any]]

TRUTH_WORDS = (("yes", "no"), ("y", "n"), ("t", "f"))
_WHOLE = re.compile(r"[-+]?[0-9]{1,40}")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?(Z|[-+][\d:]+)?")


class Vocabulary:
    """A column's words, and the code of any cell that is one of them.

    A cell is a word if it equals it. Otherwise it must fit one word only: as another spelling of it
    (unless the column is taken as it is), or as the number, boolean or time that a typed reader
    makes of it. So 2134 is "02134".
    """

    def __init__(self, values: Sequence[Any], spellings: Mapping[str, int], as_is: bool) -> None:
        self._as_is = as_is
        self._exact = {**spellings, **{value: code for code, value in enumerate(values)}}
        self._written: dict[int, list[str]] = defaultdict(list)
        self._by_spelling: dict[str, set[int]] = defaultdict(set)
        self._by_type: dict[str, set[int]] = defaultdict(set)
        for value, code in [*zip(values, range(len(values)), strict=True), *spellings.items()]:
            text = text_of(value)
            forms = _typed_forms(text.strip(PADDING))
            self._written[code] += [text, *forms]
            self._by_spelling[key := self.key(text)].add(code)
            for each in (key, *map(self.key, forms)):
                self._by_type[each].add(code)

    def key(self, text: str) -> str:
        """What all spellings of a word share. It is empty for a missing cell."""
        if self._as_is:
            return _in_utc(text)
        if (text := plain(_in_utc(text.strip(PADDING)))) in MISSING:
            return ""
        # Unicode lowers the Turkish İ to an i with a second dot, and databases to a plain i.
        return text if case_matters(folded := text.casefold()) else folded.replace("i\u0307", "i")

    def code(self, cell: Any) -> int | None:
        """The code of a cell's word, if it has one."""
        if (code := self._exact.get(cell)) is not None:
            return code
        if not (key := self.key(text_of(cell))) and None in self._exact:
            return self._exact[None]
        is_typed = key and not isinstance(cell, str)
        fitting = self._by_type if is_typed or key not in self._by_spelling else self._by_spelling
        codes = fitting.get(key, set())
        if is_typed and len(codes) > 1:
            one, other, *_ = (self._written[code][0] for code in sorted(codes))
            raise UnreadableCellError(cell, f"could be {one!r} or {other!r}. Give it as text.")
        return next(iter(codes)) if len(codes) == 1 else None

    def texts(self, code: int) -> Texts:
        """Texts that have this code.

        Databases agree on the case of ASCII letters only, so other words are listed in each case.
        """
        found: Texts = defaultdict(list)
        for text in self._written[code]:
            key = self.key(text)
            if self._as_is or self._by_spelling.get(key, set()) - {code}:
                found["exact"] += [text] if self.code(text) == code else []
                continue
            for bare in dict.fromkeys([text.strip(" "), plain(text.strip(PADDING)), key]):
                variants = bare, bare.lower(), bare.upper(), bare.capitalize(), bare.title()
                cases = list(dict.fromkeys(variants))
                fitting = [case for case in cases if self.code(case) == code]
                if bare.isascii() and fitting == cases:
                    found["lowered"].append(bare.lower())
                else:
                    found["trimmed"] += fitting
        return found

    def with_needless_marks(self, texts: Texts) -> Texts:
        """New spellings of some ASCII texts, with marks at their ends that `plain` drops."""
        listed = {text.lower() for way in WAYS for text in texts[way] if text}
        return {
            way: [
                longer
                for text in dict.fromkeys(filter(None, texts[way]))
                for start, end in product(("", "'"), ("", ".", ".0", ".00", ",0", ",00"))
                if text.isascii()
                and (longer := start + text + end).lower() not in listed
                and plain(longer) == plain(text)
            ]
            for way in ("trimmed", "lowered")
        }

    def lookalikes(self, texts: Texts) -> Lookalikes:
        """What may be any other new spelling of some texts."""
        words = {text for text in (*texts["trimmed"], *texts["lowered"]) if text is not None}
        every = filter(None, [*words, *texts["exact"]])
        return Lookalikes(words, has_moments=any(map(_MOMENT.fullmatch, every)))

    def missing_texts(self, *, is_unknown: bool) -> Texts:
        """The same for a missing cell."""
        code = self.code(None)
        marks = [text for text in MISSING if not self.key(text) and self.code(text) == code]
        is_plain = not self._as_is and self._by_spelling.get("", set()) <= {code}
        found: Texts = defaultdict(list) if code is None else self.texts(code)
        found["trimmed"] += BLANK if is_unknown else ()
        found["trimmed" if is_plain else "exact"] += [None, *marks]
        return found

    def resembles(self, value: Any) -> bool:
        """Whether a value, in some spelling or type, could be taken for a word or as missing."""
        text = text_of(value)
        keys = map(self.key, [text, *_typed_forms(text.strip(PADDING))])
        return any(not key or key in self._by_type for key in keys)


def text_of(cell: Any) -> str:
    """A cell as text, the same for equal numbers of any type. It is empty for a missing cell."""
    if cell is None or isinstance(cell, str):
        return cell or ""
    if isinstance(cell, bytes):
        return cell.hex()
    if isinstance(cell, bool | np.bool_):
        return str(cell).lower()
    if isinstance(cell, float | Decimal | np.floating):
        if math.isnan(cell):
            return ""
        return str(int(cell)) if math.isfinite(cell) and cell == int(cell) else str(float(cell))
    return str(cell)


def truth_spellings(values: Sequence[Any]) -> dict[str, int]:
    """Codes for true and false in a column of yes and no, of which some readers make booleans."""
    code_of = {str(value).lower(): code for code, value in enumerate(values[:4]) if value}
    for yes, no in TRUTH_WORDS:
        if len(values) <= 3 and set(code_of) == {yes, no}:
            return {"true": code_of[yes], "false": code_of[no]}
    return {}


def _typed_forms(text: str) -> list[str]:
    """How a text is written again after a reader has made a number, a boolean or a time of it."""
    if (lower := text.lower()) in ("true", "false"):
        return [lower, lower.title(), lower.upper(), *_typed_forms(str(int(lower == "true")))]
    if _NUMBER.fullmatch(text):
        number = str(int(text)) if _WHOLE.fullmatch(text) else text_of(float(text))
        return [number, f"{number}.0"] if _WHOLE.fullmatch(number) else [number]
    if _MOMENT.fullmatch(text):
        return [moment := _in_utc(text), f"{moment}+00"]
    return [f"{text} 00:00:00"] if _MOMENT.fullmatch(f"{text} 00:00:00") else []


def _in_utc(text: str) -> str:
    """An ISO date and time in one form, with all its digits. Any other text is unchanged."""
    if found := _MOMENT.fullmatch(text):
        with suppress(ValueError, OverflowError):
            moment = dt.datetime.fromisoformat(text)
            moment = moment.replace(tzinfo=None, microsecond=0) - (
                moment.utcoffset() or dt.timedelta()
            )
            return f"{moment}{(found[1] or '').rstrip('0').rstrip('.')}"
    return text
