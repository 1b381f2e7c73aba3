"""Turning a text column into numbers for a typed file, where that loses nothing."""

import pyarrow as pa
import pyarrow.compute as pc

from pawlak.data.parsing.cleaning import Cleaner, among_numbers, is_text, trimmed
from pawlak.errors import PawlakError

# A number cannot carry a unit, nor the plus of a telephone number.
BARE = r"^[^+$€£¥₹%]*([eE]\+\d+)?$"
EXACT_DIGITS = 15


def as_numbers(cells: pa.ChunkedArray, cleaner: Cleaner) -> pa.ChunkedArray:
    """Convert text to numbers, unless that would lose a digit or make two texts equal."""
    if not is_text(cells.type):
        return cells
    # Only the distinct texts are cleaned, which spares several copies of a long column.
    typed = pc.dictionary_encode(cells)
    coded = pc.dictionary_encode(among_numbers(trimmed(typed.chunks[-1].dictionary)))
    texts = coded.dictionary
    try:
        meanings = cleaner.quantities(texts)
    except PawlakError:
        return cells
    if not meanings or pa.types.is_temporal(meanings.values.type):
        return cells
    numbers = meanings.values
    if (
        len(numbers.unique()) < len(texts)
        or not pc.all(pc.match_substring_regex(texts, BARE)).as_py()
    ):
        return cells
    long = pc.greater(pc.binary_length(texts), EXACT_DIGITS)
    if not _digits(texts.filter(long)).equals(_digits(numbers.filter(long))):
        return cells
    meant = numbers.take(coded.indices)
    return pa.chunked_array([meant.take(chunk.indices) for chunk in typed.chunks])


def _digits(values: pa.Array) -> pa.Array:
    """The significant digits of texts, or of numbers as they are printed."""
    return pc.utf8_trim(pc.replace_substring_regex(values.cast(pa.string()), r"[eE].*|\D", ""), "0")
