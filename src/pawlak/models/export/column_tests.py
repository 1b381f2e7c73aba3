"""A model's conditions on one column, and what it cannot read there, as SQL."""

from collections.abc import Collection, Iterator
from dataclasses import astuple

from pawlak.data.encoder import Encoder
from pawlak.models.export.sql_syntax import SqlColumn, Syntax, any_of


class ColumnTests:
    """SQL that sorts a column's cells as its encoder does."""

    def __init__(self, encoder: Encoder, syntax: Syntax) -> None:
        self._encoder = encoder
        is_binary = isinstance(next(filter(None, encoder.values), None), bytes)
        self._column = SqlColumn(syntax, str(encoder.name), encoder.kind, encoder.zoned, is_binary)

    def in_range(self, low: int, high: int) -> str:
        """A test for cells whose code is in a range, or that may be any value."""
        encoder, column, codes = self._encoder, self._column, range(low, high + 1)
        if encoder.kind == "symbol":
            return column.among_words(encoder.texts_of(codes))
        present = [code for code in codes if code != encoder.missing_code]
        tests = [column.is_missing] if encoder.missing_meets(codes) else []
        if present and (cuts := encoder.cuts) is not None:
            places = {">": present[0] - 1, "<=": present[-1]}.items()
            singles = encoder.single_cuts
            ends = [(sign, cuts[n], singles.get(n)) for sign, n in places if 0 <= n < len(cuts)]
            tests.append(column.between(ends, as_float=True))
        elif present[1:] and encoder.is_by_magnitude:
            covered = astuple(encoder.covered(present[0], present[-1]))
            levels = [(s, v) for s, v in zip((">=", "<="), covered, strict=True) if v is not None]
            tests.append(column.between([(s, v, encoder.single_of(v)) for s, v in levels]))
        elif present:
            values = [encoder.values[code] for code in present]
            tests.append(column.among([*values, *filter(None, map(encoder.single_of, values))]))
        return any_of(tests)

    def unreadable(self, ranges: Collection[tuple[int, int]]) -> Iterator[tuple[str, str]]:
        """Tests for cells that `in_range` could sort wrongly, each with what they must be."""
        encoder, column = self._encoder, self._column
        if encoder.kind != "symbol":
            if unfit := column.unfit_for_quantities():
                yield unfit, f"{encoder.kind}s"
            return
        if unfit := column.unfit_for_words(encoder.vocabulary.code(str(encoder.name)) is not None):
            yield unfit, "compared exactly"
        if column.is_binary:
            return
        tested = encoder.texts_of({code for low, high in ranges for code in range(low, high + 1)})
        known = encoder.texts_of(range(len(encoder.values)))
        with_marks = encoder.vocabulary.with_needless_marks(tested)
        if unfit := column.respelt(with_marks, encoder.vocabulary.lookalikes(tested), known):
            yield unfit, "free of what may be a new spelling of a known word"
