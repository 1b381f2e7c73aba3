"""A column whose role is settled: making its encoder and codes, as a category or in bins."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, NamedTuple

from pawlak.data.attribute import Attribute
from pawlak.data.binning import Cutter, cuts_in
from pawlak.data.cells import python_values
from pawlak.data.encoder import bins_of
from pawlak.data.ordering import in_order
from pawlak.data.parsing.spellings import Spellings
from pawlak.data.parsing.values import Values
from pawlak.data.source import Name
from pawlak.data.vocabulary import truth_spellings
from pawlak.kernels.binning.cuts import Numbers
from pawlak.kernels.partition.columns import Column, Ints, code_type


class Prepared(NamedTuple):
    """An attribute and its codes. It has none if it is set aside, or while `numbers` await cuts.

    `advice` tells the user how to overrule a choice that may not be what they meant.
    """

    attribute: Attribute
    column: Column | None = None
    spellings: Spellings | None = None
    numbers: Numbers | None = None
    advice: str | None = None

    def named(self, name: Name) -> Prepared:
        """The same column under this name."""
        if self.attribute.name == name:
            return self
        return Prepared(self.attribute.changed(name=name), *self[1:])

    def take(self, rows: Ints) -> Prepared:
        """The same attribute, with the codes of some rows."""
        assert self.column
        return Prepared(self.attribute, self.column._replace(codes=self.column.codes[rows]))

    def in_order(self, levels: list[Any] | None) -> Prepared:
        """The same category as an ordinal one: by these levels, or by the size of its values."""
        assert self.column
        encoder, column = in_order(self.attribute.encoder, self.column, levels)
        return self._replace(attribute=replace(self.attribute, encoder=encoder), column=column)


def as_category(attribute: Attribute, values: Values, *, ordered: bool) -> Prepared:
    """Give each different value a code. If `ordered`, the codes ascend with the values."""
    column, distinct = values.symbols
    listed, spellings, kind = python_values(distinct), {}, values.kind
    if kind not in ("symbol", "number") and str in map(type, listed):
        # Python cannot hold some of these times, so all are known by their text.
        listed, kind = [None if time is None else str(time) for time in listed], "symbol"
    if values.typed:
        texts, codes = values.typed
        pairs = zip(texts.to_pylist(), codes.tolist(), strict=True)
        spellings = {t: code for t, code in pairs if t is not None and t != str(listed[code])}
    if kind == "symbol" and not attribute.encoder.as_is:
        spellings = truth_spellings(listed) | spellings
    merged = values.spellings
    if values.kind == "number" and values.typed and len(values.typed[0]) > len(listed):
        merged = _merged_numbers(*values.typed, listed)
    notation = {} if kind == "symbol" else notation_of(values)
    attribute = attribute.changed(values=listed, ordered=ordered, spellings=spellings, **notation)
    prepared = Prepared(attribute, column, merged)
    if ordered and (None in listed or listed != sorted(listed)):
        return prepared.in_order(None)
    return prepared


def notation_of(values: Values) -> dict[str, Any]:
    """An encoder's fields for how these numbers or times are written."""
    cells = values.coded.values if values.coded else values.cells
    zoned = bool(getattr(getattr(cells, "type", None), "tz", None))
    shared = ("kind", "decimal", "date_format", "unit", "signs")
    return {name: getattr(values, name) for name in shared} | {"zoned": zoned}


def _merged_numbers(texts: Any, codes: Any, listed: list[Any]) -> Spellings:
    """3.1 and 3.10 are one number, but as a category they might have been two codes."""
    groups: dict[int, set[str]] = {}
    for text, code in zip(python_values(texts), codes.tolist(), strict=True):
        if listed[code] is not None:
            groups.setdefault(code, set()).add(text.strip())
    return Spellings([], [sorted(group) for group in groups.values() if len(group) > 1], [])


def cut_block(cutter: Cutter | None, attribute: Attribute, block: Numbers) -> list[Prepared]:
    """Cut like columns, which are the rows of a block. With no cutter, they wait uncut."""
    if not cutter:
        return [Prepared(attribute, numbers=numbers) for numbers in block]
    pairs, kind = zip(block, cutter.gaps(block), strict=True), attribute.kind
    return [cut_at(attribute, numbers, cuts_in(gaps, kind)) for numbers, gaps in pairs]


def cut_at(attribute: Attribute, numbers: Numbers, cuts: tuple[float, ...]) -> Prepared:
    """Give each number the code of its bin, and a missing one the code after the last bin's."""
    values: list[Any] = bins_of(cuts, attribute.kind)
    attribute = attribute.changed(cuts=cuts, values=values)
    codes = attribute.encoder.bin_codes(numbers)
    if codes[codes.argmax()] > len(cuts):
        values.append(None)
    size = len(values)
    return Prepared(attribute, Column(codes.astype(code_type(size), copy=False), size))
