"""Preparing columns for the relations that compare numbers themselves, and not their bins."""

import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any, overload

import numpy as np

from pawlak.data.parsing.text_quantities import read_as_quantity
from pawlak.data.parsing.times import time_at
from pawlak.data.parsing.values import Kind, Values, clean
from pawlak.data.preparation import Preparer
from pawlak.data.prepared_column import Prepared
from pawlak.data.roles.principles import Verdict, is_labelled
from pawlak.kernels.binning.cuts import Numbers, bin_codes
from pawlak.kernels.partition.columns import Column, code_type

FEW_NUMBERS = 32
MEASURED = Verdict("continuous", "its values are compared by size")


class SortedNumbers(Sequence[Any]):
    """A column's different numbers or times in ascending order, and then None if any is missing.

    There may be one for each row, so they become Python values only on demand.
    """

    def __init__(self, numbers: Numbers, kind: Kind, *, has_missing: bool) -> None:
        self.numbers, self._kind, self._has_missing = numbers, kind, has_missing

    def __len__(self) -> int:
        return len(self.numbers) + self._has_missing

    @overload
    def __getitem__(self, code: int) -> Any: ...
    @overload
    def __getitem__(self, code: slice) -> list[Any]: ...
    def __getitem__(self, code: int | slice) -> Any:
        chosen = range(len(self))[code]
        return self._value(chosen) if isinstance(chosen, int) else list(map(self._value, chosen))

    def __iter__(self) -> Iterator[Any]:
        return map(self._value, range(len(self)))

    def __contains__(self, value: object) -> bool:
        return self._has_missing if value is None else super().__contains__(value)

    def index(self, value: Any, start: int = 0, stop: int = sys.maxsize) -> int:
        """A value's code. That of None is found at once."""
        if value is None and self._has_missing and start <= len(self.numbers) < stop:
            return len(self.numbers)
        return super().index(value, start, stop)

    def _value(self, code: int) -> Any:
        if code == len(self.numbers):
            return None
        number = self.numbers.item(code)
        if self._kind != "number" and self._kind != "symbol":
            return time_at(number, self._kind)
        return int(number) if number.is_integer() and abs(number) < 1e15 else number


class UnbinnedPreparer(Preparer):
    """Gives each different number or time a code of its own, in ascending order.

    Such a column is a category only if the user, the file or its name says so. `criteria` are the
    positions of columns that must have an order.
    """

    def __init__(self, binning: Preparer, criteria: Collection[int]) -> None:
        # With the MD heuristic, columns wait uncut for `cut_together`.
        options = replace(binning._options, bins="md")
        super().__init__(binning.source, options, lenient=binning._lenient)
        self._criteria = criteria

    def _may_be_like_others(self, position: int) -> bool:
        return position not in self._criteria and super()._may_be_like_others(position)

    def _verdict(
        self, position: int, values: Values, decision: Column | None
    ) -> tuple[Verdict, Values]:
        is_settled = position in self.given or self.levels(position) is not None
        if position in self._criteria and values.kind != "symbol" and not is_settled:
            return MEASURED, values
        verdict, values = super()._verdict(position, values, decision)
        if is_settled or verdict.role == "continuous":
            return verdict, values
        is_code = self.source.is_categorical(position) or is_labelled(self.source.names[position])
        if position in self._criteria:
            verdict = Verdict("category", "you gave its direction")
        elif verdict.role == "identifier" or is_code:
            return verdict, values
        values = self._as_numbers(values)
        return verdict if values.kind == "symbol" else MEASURED, values

    def _as_numbers(self, values: Values) -> Values:
        """Text that holds only quantities, as in "$5", or in a file that is taken as it is."""
        if values.kind != "symbol":
            return values
        is_unread = self._options.as_is and self.source.raw_text
        if is_unread and (cleaned := clean(values.symbols, self._cleaner)).kind != "symbol":
            return cleaned
        quantities, stray = read_as_quantity(values, self._cleaner)
        return quantities if quantities and stray is None else values

    def cut_together(self, prepared: list[Prepared], decision: Column) -> list[Prepared]:
        """Code the waiting columns by rank."""
        return [each if each.numbers is None else self._stored(_ranked(each)) for each in prepared]


def _ranked(waiting: Prepared) -> Prepared:
    attribute, cells = waiting.attribute, np.asarray(waiting.numbers)
    distinct = np.unique(cells)
    numbers = distinct[~np.isnan(distinct)]
    # Sorting the numbers alone is several times quicker than keeping track of their rows.
    if 0 < len(numbers) <= FEW_NUMBERS:
        codes = bin_codes(cells, numbers[:-1].tolist())
    else:
        codes = np.unique(cells, return_inverse=True)[1].astype(np.uint32)
    values = SortedNumbers(numbers, attribute.kind, has_missing=len(numbers) < len(distinct))
    encoder = replace(attribute.encoder, values=values, ordered=True)
    column = Column(codes.astype(code_type(len(values))), len(values))
    return Prepared(replace(attribute, encoder=encoder), column)
