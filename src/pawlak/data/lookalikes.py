"""Texts that may be new spellings of some words, described in terms that every database has.

`predict` knows a word with any padding, in wide letters or with a final full stop. SQL can only
trim spaces and lower ASCII letters, so it fails on these texts rather than take them as unseen.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from functools import cache, cached_property

from pawlak.data.parsing.cleaning import PADDING
from pawlak.data.parsing.spellings import plain

# A LIKE pattern for a date with a time of day, which has a spelling for every time zone.
MOMENT_PATTERN = "____-__-_____:__:__%"
_MOMENT = re.compile(MOMENT_PATTERN.replace("_", ".").replace("%", ".*"), re.DOTALL)
# Later planes of Unicode have no letters with a case or a second form.
_CODE_POINTS = range(0x20, 0x30000)


class Lookalikes:
    """All new spellings of some words that go beyond printable ASCII, and a few other texts.

    A text is one if it has a character outside `ordinary`, and fits one of the `alphabets`: it has
    at least that many characters, and uses no others before its end or its first control character.
    """

    def __init__(self, words: Collection[str], *, has_moments: bool) -> None:
        self._words, self.has_moments = words, has_moments

    @cached_property
    def alphabets(self) -> dict[str, int]:
        """The characters that a word can be spelt with, and how few. ASCII words share theirs."""
        forms = {_simplest_form(word.strip(PADDING)) for word in self._words}
        in_ascii = [form for form in forms if form.isascii()]
        found = {_characters_for("".join(in_ascii)): 0} if in_ascii else {}
        for form in sorted(forms.difference(in_ascii), key=lambda form: (-len(form), form)):
            characters = _characters_for(form)
            # These parts may be joined to the one before, as an accent is to its letter.
            joinable = {part for each in characters for part in _simplest_form(each)[1:]}
            found[characters] = sum(part not in joinable for part in form)
        return found

    @cached_property
    def ordinary(self) -> str:
        """The ASCII characters of the alphabets."""
        return "".join(sorted(filter(str.isascii, set("".join(self.alphabets)))))

    def __contains__(self, text: str) -> bool:
        if self.has_moments and _MOMENT.fullmatch(text):
            return True
        if (text.isascii() and text.isprintable()) or not self._words:
            return False
        return bool(self._in_an_alphabet.match(text))

    @cached_property
    def _in_an_alphabet(self) -> re.Pattern[str]:
        tests = (f"(?=.{{{n}}})[{re.escape(each)}]*" for each, n in self.alphabets.items())
        return re.compile(rf"(?:{'|'.join(tests)})(?:\Z|[\0-\x1f])", re.DOTALL)


def _simplest_form(text: str) -> str:
    """A text in ordinary width and lower case, with its accents as separate characters."""
    return unicodedata.normalize("NFD", plain(text).casefold())


def _characters_for(form: str) -> str:
    """Every character, except control characters, that a spelling of this form can have."""
    parts = {*form, *PADDING, "."}
    if any(map(str.isdecimal, form)):
        parts.update(",0")  # A number may end in ".0" or ",0".
    if parts.intersection("=+-@"):
        parts.add("'")  # It may stand before what looks like a formula.
    variants = (each for part in parts for each in _variants_by_first_part().get(part, ()))
    found = parts.union(character for character, own in variants if parts.issuperset(own))
    if "i" in form:
        found.update("İ\u0307")  # The Turkish İ, and the second dot that lowering it leaves.
    return "".join(sorted(character for character in found if character >= " "))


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
