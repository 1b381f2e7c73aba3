"""Which spellings in a column are one value: `Yes` and `YES` are, `AA` and `Aa` are not."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import pyarrow.compute as pc

SHORT_WORDS = {"no", "ok", "on", "up", "si", "sí", "ja", "da"}
INITIALS = [{"y", "n"}, {"t", "f"}, {"m", "f"}]
LONGEST_CODE = 6
_WIDE = re.compile("[\u3000\uff00-\uffef]+")
_GUARDED_FORMULAS = ("'=", "'+", "'-", "'@")
_NEEDLESS_END = re.compile(r"^(-?\d+)[.,]0{1,2}$|([^\W_])\.$")


class Spellings(NamedTuple):
    """The usual spelling of each text, and the groups of texts that were merged or kept apart."""

    usual: list[str]
    merged: list[list[str]]
    apart: list[list[str]]


def plain(text: str) -> str:
    """A text in ordinary width, with "1.0" as "1", and with no full stop after a word.

    It also loses the apostrophe that keeps a spreadsheet from running it as a formula.
    """
    if not text.isascii():
        narrow = _WIDE.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
        text = unicodedata.normalize("NFC", narrow)
    text = text[1:] if text.startswith(_GUARDED_FORMULAS) else text
    return _NEEDLESS_END.sub(r"\1\2", text) if text.endswith((".", "0")) else text


def rough_keys(texts: Any) -> Any:
    """For Arrow texts, keys that are equal wherever two could be spellings of one value."""
    if pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
        folded = pc.ascii_lower(texts)
    else:
        lower = pc.utf8_lower(pc.utf8_upper(pc.utf8_normalize(texts, "NFKD")))
        folded = pc.replace_substring(lower, "ß", "ss")
    return pc.replace_substring_regex(folded, r"^'|[.,]00?$|\.$", "")


def settle_spellings(texts: Sequence[str], counts: Sequence[int], *, are_all: bool) -> Spellings:
    """Group some or all of a column's distinct texts, each group under its commonest spelling."""
    groups: dict[str, list[str]] = defaultdict(list)
    for _, text in sorted(zip((-count for count in counts), texts, strict=True)):
        groups[plain(text).casefold()].append(text)
    initials = are_all and any(set(groups) <= each for each in INITIALS)
    usual: dict[str, str] = {}
    merged, apart = [], []
    for folded, group in groups.items():
        codes = len(group) > 1 and not initials and case_matters(folded)
        parts: dict[str, list[str]] = defaultdict(list)
        for text in group:
            parts[plain(text) if codes else folded].append(text)
        usual |= {text: part[0] for part in parts.values() for text in part}
        merged += [part for part in parts.values() if len(part) > 1]
        if len(parts) > 1:
            apart.append([part[0] for part in parts.values()])
    return Spellings([usual[text] for text in texts], merged, apart)


def case_matters(folded: str) -> bool:
    """Whether a case-folded text is a short code, in which case matters, and not a word."""
    if folded in SHORT_WORDS or len(folded) > LONGEST_CODE:
        return False
    letters = list(filter(str.isalpha, folded))
    # Genotypes and grades repeat their letters: AaBb, AAA.
    paired = letters[::2] == letters[1::2]
    return len(letters) < 3 or len(set(letters)) == 1 or paired
