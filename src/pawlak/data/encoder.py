"""New data in a known attribute's codes, by the cleaning and the bins that it was made with."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pawlak.data.attribute import Attribute
from pawlak.data.cells import python_values
from pawlak.data.parsing.cleaning import MISSING, PADDING, Cleaner
from pawlak.data.parsing.numbers import MISSING_NUMBERS
from pawlak.data.parsing.spellings import case_matters, plain
from pawlak.data.parsing.text_quantities import read_as_quantity
from pawlak.data.parsing.values import Values, clean, forced_numbers, has_many_values
from pawlak.data.source import Source
from pawlak.data.symbols import code_cells
from pawlak.errors import PawlakError
from pawlak.kernels.binning.cuts import bin_codes

UNSEEN = -1
TRUTH_WORDS = (("yes", "no"), ("y", "n"), ("t", "f"))


def recode(attribute: Attribute, source: Source) -> NDArray[np.int32]:
    """Each row's code. It is UNSEEN for a value, missing included, that the attribute never had."""
    try:
        return _recode(attribute, source)
    except (pa.ArrowNotImplementedError, TypeError) as error:
        raise PawlakError(
            f"Column {attribute.name!r} holds lists or other compound values. "
            "Give it one value a cell."
        ) from error


def _recode(attribute: Attribute, source: Source) -> NDArray[np.int32]:
    cells = source.fetch(source.position(attribute.name))
    missing = next((code for code, v in enumerate(attribute.values) if v is None), UNSEEN)
    if attribute.role == "continuous":
        values = _quantities(
            attribute, source, cells if has_many_values(cells) else code_cells(cells)
        )
        lookup = np.array([*range(len(attribute.cuts) + 1), missing], np.int32)
        return lookup.take(bin_codes(values.numbers, attribute.cuts))
    column, distinct = symbols = code_cells(cells)
    listed = python_values(distinct)
    known = {value: code for code, value in enumerate(attribute.values)} | dict(attribute.spellings)
    codes = np.array([known.get(value, UNSEEN) for value in listed], np.int32)
    if (codes == UNSEEN).any():
        each_once = symbols._replace(
            column=column._replace(codes=np.arange(column.size, dtype=np.uint32))
        )
        leniently = _match_words if attribute.kind == "symbol" else _match_quantities
        guesses = leniently(attribute, source, each_once, missing)
        codes = np.where(codes == UNSEEN, np.array(guesses, np.int32), codes)
    return codes.take(column.codes)


def known_spellings(attribute: Attribute) -> dict[str, int]:
    """The code of each text that stands for a value. Other readers make booleans of yes and no."""
    spellings = dict(attribute.spellings)
    if attribute.cleaned and len(attribute.values) <= 3:
        code_of = {str(v).lower(): code for code, v in enumerate(attribute.values) if v is not None}
        for yes, no in TRUTH_WORDS:
            if set(code_of) == {yes, no}:
                return {"true": code_of[yes], "false": code_of[no]} | spellings
    return spellings


def _quantities(attribute: Attribute, source: Source, cells: Any) -> Values:
    """Text that is no number counts as missing, so one bad cell does not stop a batch."""
    mark = source.decimal or attribute.decimal
    cleaner = Cleaner(source, attribute.date_format, mark, expects_quantities=True)
    values = clean(cells, cleaner)
    if values.kind == "symbol":
        all_missing = values.is_missing().all()
        if values.obstacle or (attribute.kind != "number" and not all_missing):
            stray = not values.obstacle and read_as_quantity(values, cleaner).stray
            which = f"{stray!r} is no" if stray else "not every cell is a"
            reason = values.obstacle or f"{which} {attribute.kind}. Mend it."
            raise PawlakError(f"Column {attribute.name!r}: {reason}")
        return forced_numbers(values, mark if attribute.unit else source.decimal, attribute.unit)
    if (
        values.kind.removesuffix("time") != attribute.kind.removesuffix("time")
        and not values.is_missing().all()
    ):
        raise PawlakError(
            f"Column {attribute.name!r} holds {values.kind}s, but the model was made from "
            f"{attribute.kind}s. Give it the same kind of values."
        )
    return values


def _match_quantities(
    attribute: Attribute, source: Source, distinct: Any, missing: int
) -> list[int]:
    present = {code: value for code, value in enumerate(attribute.values) if value is not None}
    known = Values(cells=pa.array(list(present.values()))).numbers.tolist() if present else []
    # Past 2**53 a float no longer says which whole number it was.
    limit = 2**53 if attribute.kind == "number" else np.inf
    code_at = {n: code for n, code in zip(known, present, strict=True) if abs(n) < limit}
    by_digits = {str(value): code for code, value in present.items()}
    numbers = _quantities(attribute, source, distinct).numbers.tolist()
    texts = (str(value).strip(PADDING).lower() for value in python_values(distinct.values))
    return [
        missing if text in MISSING_NUMBERS else code_at.get(number, by_digits.get(text, UNSEEN))
        for text, number in zip(texts, numbers, strict=True)
    ]


def _match_words(attribute: Attribute, source: Source, distinct: Any, missing: int) -> list[int]:
    """A frame may hold as numbers or booleans what a file had as text, and the other way round."""
    from_file = attribute.cleaned or (source.raw_text and not attribute.as_is)

    def key(value: Any) -> str | None:
        if not from_file:
            return str(value)
        text = plain(str(value).strip(PADDING))
        return (
            None if text in MISSING else text if case_matters(text.casefold()) else text.casefold()
        )

    code_of: dict[str | None, int] = {"": missing} if source.raw_text else {}
    own = ((value, code) for code, value in enumerate(attribute.values))
    spellings = [*known_spellings(attribute).items(), *own]
    code_of |= {key(value): code for value, code in spellings if value is not None}
    code_of[None] = missing
    listed = python_values(distinct.values)
    return [UNSEEN if value is None else code_of.get(key(value), UNSEEN) for value in listed]
