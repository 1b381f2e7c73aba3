"""Texts that may be new spellings of some words, described in terms that every database has.

`predict` knows a word with any padding, in wide letters or with a final full stop. SQL can only
trim spaces and lower ASCII letters, so it fails on these texts rather than take them as unseen.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from functools import cache, cached_property
from itertools import groupby
from typing import NamedTuple

from pawlak.data.parsing.cleaning import PADDING
from pawlak.data.parsing.spellings import plain

# What may stand round a word, apart from control characters, which portable SQL cannot write.
EDGES = "".join(each for each in PADDING if each >= " ") + ".'\uff0e\uff07"
# A LIKE pattern for a date with a time of day, which has a spelling for every time zone.
MOMENT_PATTERN = "____-__-_____:__:__%"
# Later planes of Unicode have no letters with a case or a second form.
_CODE_POINTS = range(0x20, 0x30000)


class Shape(NamedTuple):
    """What a word's spellings share: their characters, a LIKE pattern and any greatest length."""

    characters: str
    pattern: str = "%"
    longest: int | None = None


class Lookalikes:
    """All new spellings of some words that go beyond printable ASCII, and a few other texts.

    Without its `EDGES`, such a text has one of the `shapes`. Or else it has a control character at
    one end, and only the words' `characters` before its first one.
    """

    def __init__(self, words: Collection[str], *, has_moments: bool) -> None:
        self._words, self.has_moments = words, has_moments

    @cached_property
    def shapes(self) -> list[Shape]:
        """One for each word, except that the ASCII words share theirs, to keep the SQL short."""
        forms = sorted({_simplest_form(word.strip(PADDING)).strip(EDGES) for word in self._words})
        in_ascii = list(filter(str.isascii, forms))
        shared = [Shape(_characters_for(in_ascii))] if in_ascii else []
        return shared + [_shape_of(form) for form in forms if not form.isascii()]

    @cached_property
    def characters(self) -> str:
        """Those of all the shapes and of `EDGES`, apart from control characters."""
        every = set(EDGES).union(*(shape.characters for shape in self.shapes))
        return "".join(sorted(each for each in every if each >= " "))

    def __contains__(self, text: str) -> bool:
        if self.has_moments and re.fullmatch(_as_regex(MOMENT_PATTERN), text, re.DOTALL):
            return True
        if (text.isascii() and text.isprintable()) or not self._words:
            return False
        bare = text.strip(EDGES)
        if min(bare[:1], bare[-1:]) < " " and bare.lstrip(self.characters)[:1] < " ":
            return True
        return bool(self._any_shape.fullmatch(bare))

    @cached_property
    def _any_shape(self) -> re.Pattern[str]:
        tests = (
            rf"(?=[{re.escape(characters)}]{{0,{longest or ''}}}\Z){_as_regex(pattern)}"
            for characters, pattern, longest in self.shapes
        )
        return re.compile("|".join(tests), re.DOTALL)


def _as_regex(pattern: str) -> str:
    return re.escape(pattern).replace("_", ".").replace("%", ".*")


def _simplest_form(text: str) -> str:
    """A text in ordinary width and lower case, with its accents as separate characters."""
    return unicodedata.normalize("NFD", plain(text).casefold())


def _shape_of(form: str) -> Shape:
    characters, pattern = _characters_for([form]), ""
    # These parts may be joined to the one before, as an accent is to its letter.
    joinable = {part for each in characters for part in _simplest_form(each)[1:]}
    varying = joinable | _variants_by_first_part().keys()
    for varies, run in groupby(form, lambda part: part in varying or part.isdecimal()):
        parts = "".join(run)
        pattern += "_" * sum(part not in joinable for part in parts) + "%" if varies else parts
    # An i may gain a second dot, and a number may gain ".00".
    longest = len(form) + form.count("i") + (3 if form[-1].isdecimal() else 0)
    return Shape(characters, pattern, longest if "%" in pattern else None)


def _characters_for(forms: list[str]) -> str:
    """Every character that a spelling of these forms can have."""
    parts = set(".").union(*forms)
    if any(map(str.isdecimal, parts)):
        parts.update(",0")
    variants = (each for part in parts for each in _variants_by_first_part().get(part, ()))
    found = parts.union(
        character
        for character, own in variants
        # Accents may come in any order, but the letters of a ligature may not.
        if parts.issuperset(own) and (not own[1:].isalpha() or any(own in each for each in forms))
    )
    if "i" in parts:
        found.update("İ\u0307")  # The Turkish İ, and the second dot that lowering it leaves.
    return "".join(sorted(found))


@cache
def _variants_by_first_part() -> dict[str, list[tuple[str, str]]]:
    """The characters that differ from their simplest form, each with that form."""
    characters = list(map(chr, _CODE_POINTS))
    forms = _simplest_form("\n".join(characters)).split("\n")
    found = defaultdict(list)
    for character, form in zip(characters, forms, strict=True):
        if character != form:
            found[form[0]].append((character, form))
    return found
