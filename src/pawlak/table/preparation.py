"""From a source's column to an attribute and its codes: cleaning, role, then bins."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, cast

import numpy as np
import pyarrow.compute as pc

from pawlak.engine.cascade import Cascade
from pawlak.engine.columns import Column, code_type
from pawlak.engine.cuts import Numbers, bin_codes, discerning_gaps
from pawlak.engine.spill import release
from pawlak.errors import PawlakError
from pawlak.table.attribute import Attribute, bins_of
from pawlak.table.binning import Cutter, cuts_in, given_cuts
from pawlak.table.cells import Cells, python_values
from pawlak.table.cleaning import MISSING, Cleaner
from pawlak.table.options import Settings
from pawlak.table.roles import (
    AS_IS,
    BINNED_DECISION,
    FEW_VALUES,
    FOR_KEYS,
    GIVEN,
    Verdict,
    is_continuous_decision,
    judge,
)
from pawlak.table.source import Name, Source
from pawlak.table.spellings import Spellings
from pawlak.table.symbols import Outcome, Symbols, code_cells, map_columns
from pawlak.table.values import (
    MOST_CODES,
    Values,
    clean,
    forced_numbers,
    has_many_values,
    stray_text,
)


class Prepared(NamedTuple):
    """An attribute and its codes. It has none if it is set aside, or while `numbers` await cuts."""

    attribute: Attribute
    column: Column | None = None
    spellings: Spellings | None = None
    numbers: Numbers | None = None


class Preparer:
    """Prepares the columns of one source under one set of options."""

    def __init__(self, source: Source, settings: Settings) -> None:
        self.source, self._settings = source, settings
        self._cleaner = Cleaner(source, settings.date_format)
        self._cuts = {source.position(name): cuts for name, cuts in (settings.cuts or {}).items()}
        self.given = {p: Verdict("continuous", "you gave its cuts") for p in self._cuts}
        for name, role in (settings.roles or {}).items():
            if role != "continuous" and source.position(name) in self._cuts:
                raise PawlakError(f"Column {name!r} has both cuts and the role {role}. Give one.")
            verdict = Verdict("ignored" if role == "ignore" else role, GIVEN)
            self.given.setdefault(source.position(name), verdict)

    def decisions(self, positions: Sequence[int]) -> list[Prepared]:
        """Prepare decision columns, which are binned only on request."""
        cutter = Cutter(self._settings.bins, self._settings.n_bins, None)

        def prepare(position: int, values: Values) -> Prepared:
            name, given = self.source.names[position], self.given.get(position)
            if not self._settings.as_is and values.is_missing().all():
                raise PawlakError("it is the decision, but it is empty. Name another with -d.")
            if given and given.role == "ignored":
                raise PawlakError("it is the decision, so it cannot be ignored. Name another.")
            if given and given.role == "continuous":
                return self._binned(position, values, BINNED_DECISION, cutter)
            nominal = self.source.declared.get(name) == "nominal"
            if not (given or nominal or self._settings.as_is) and is_continuous_decision(values):
                raise PawlakError(_continuous_decision(name, self._settings.n_bins))
            return self._category(position, values, Verdict("decision", "the column to explain"))

        return self._map(prepare, positions)

    def conditions(
        self, positions: Sequence[int], decision: Column | None, *, keep: bool = False
    ) -> list[Prepared]:
        """Prepare condition columns. With `keep`, none is set aside for naming the rows."""
        settings = self._settings
        cutter = None
        if settings.bins != "md" or decision is None:
            cutter = Cutter(settings.bins, settings.n_bins, decision)

        def prepare(position: int, values: Values) -> Prepared:
            verdict = self._verdict(position, values, decision)
            if verdict.role == "continuous":
                return self._parked(self._binned(position, values, verdict, cutter))
            if verdict.role == "identifier" and keep:
                verdict = Verdict("category", "no other column is left")
            if verdict.role == "identifier":
                return Prepared(Attribute(self.source.names[position], *verdict, values.kind))
            return self._parked(self._category(position, values, verdict))

        return self._map(prepare, positions)

    def symbols(self, positions: Sequence[int]) -> list[Symbols]:
        """Code columns that are taken as they are."""

        def parked(position: int, symbols: Symbols) -> Symbols:
            return Symbols(self._parked_column(symbols.column), symbols.values)

        return map_columns(parked, self.source, positions, lambda _: False)

    def as_it_is(self, position: int, symbols: Symbols) -> Prepared:
        """The attribute of such a column, which lists its values and so is made on demand."""
        return self._category(position, Values(symbols), AS_IS)

    def cut_together(self, prepared: list[Prepared], decision: Column) -> list[Prepared]:
        """Cut the waiting columns by the MD heuristic, for what the others leave undecided."""
        waiting = {place: p.numbers for place, p in enumerate(prepared) if p.numbers is not None}
        cascade = Cascade.start(decision.codes).refine(p.column for p in prepared if p.column)
        done = list(prepared)
        gaps = discerning_gaps(list(waiting.values()), cascade)
        for (place, numbers), found in zip(waiting.items(), gaps, strict=True):
            attribute = prepared[place].attribute
            done[place] = self._parked(_cut(attribute, numbers, cuts_in(found, attribute.kind)))
            release(numbers)
        return done

    def _parked(self, prepared: Prepared) -> Prepared:
        """Under a tight budget, the same with its codes or numbers on disk."""
        if not (budget := self.source.tight_budget):
            return prepared
        if column := prepared.column:
            return prepared._replace(column=self._parked_column(column))
        return prepared._replace(numbers=budget.park(np.asarray(prepared.numbers)))

    def _parked_column(self, column: Column) -> Column:
        budget = self.source.tight_budget
        return Column(budget.park(column.codes), column.size) if budget else column

    def ignored(self, position: int) -> Attribute | None:
        """The attribute of a column that the user or the file says to leave out."""
        name, given = self.source.names[position], self.given.get(position)
        if given:
            return Attribute(name, *given) if given.role == "ignored" else None
        if not self._settings.as_is and self.source.declared.get(name) == "ignored":
            return Attribute(name, "ignored", "the file says so")
        return None

    def missing_rows(self, positions: Sequence[int]) -> np.ndarray[Any, np.dtype[np.bool_]]:
        """Which rows lack a value in one of these columns, or have `?` in a table taken as is."""
        lacking = np.zeros(self.source.n_rows, np.bool_)

        def mark(position: int, values: Values) -> None:
            if self._settings.as_is and values.kind == "symbol":
                column, distinct = values.symbols
                blank = [code for code, v in enumerate(python_values(distinct)) if v in MISSING]
                lacking[np.isin(column.codes, blank)] = True
            lacking[values.is_missing()] = True

        self._map(mark, positions)
        return lacking

    def _verdict(self, position: int, values: Values, decision: Column | None) -> Verdict:
        if position in self.given:
            return self.given[position]
        if self._settings.as_is:
            return AS_IS
        if decision is None:
            # A key must tell the rows themselves apart, so bins would make a false one.
            return FOR_KEYS
        name = self.source.names[position]
        verdict = judge(name, values, first=position == 0)
        if verdict != FEW_VALUES:
            self._refuse_doubt(name, values, verdict)
        declared = self.source.declared.get(name)
        if declared == "nominal" and verdict.role == "continuous":
            return Verdict("category", "the file says so")
        if declared == "numeric" and verdict.role == "category" and values.kind != "symbol":
            return Verdict("continuous", "the file says so")
        return verdict

    def _refuse_doubt(self, name: Name, values: Values, verdict: Verdict) -> None:
        """A quantity taken for text would be set aside, or become a reduct all by itself."""
        if values.obstacle:
            raise values.obstacle
        if values.kind != "symbol" or self.source.declared.get(name) == "nominal":
            return
        column, distinct = values.symbols
        if (verdict.role == "identifier" or column.size > MOST_CODES) and (
            stray := stray_text(values)
        ):
            kind, text = stray
            row = int((column.codes == pc.index(distinct, text).as_py()).argmax())
            missing = f"=continuous takes such cells as missing, and {name}" * (kind == "numbers")
            raise PawlakError(
                f"it holds {kind}, but row {self.source.row_number(row)} has {text!r}. Mend the "
                f"cell, or give a role: --roles {name}{missing}=category takes cells as text."
            )

    def _category(self, position: int, values: Values, verdict: Verdict) -> Prepared:
        if values.texts is not None:
            values = clean(code_cells(values.texts), self._cleaner)
        column, distinct = values.symbols
        listed, spellings, kind = python_values(distinct), {}, values.kind
        if kind not in ("symbol", "number") and str in map(type, listed):
            # Python cannot hold some of these times, so all are known by their text.
            listed, kind = [None if time is None else str(time) for time in listed], "symbol"
        if values.typed:
            texts, codes = values.typed
            pairs = zip(texts.to_pylist(), codes.tolist(), strict=True)
            spellings = {t: code for t, code in pairs if t is not None and t != str(listed[code])}
        merged = values.spellings
        if values.kind == "number" and spellings:
            merged = _merged_fractions(values, listed)
        attribute = Attribute(
            self.source.names[position],
            *verdict,
            kind,
            listed,
            cleaned=values.typed is not None,
            spellings=spellings,
            decimal=values.decimal,
            date_format=values.date_format,
        )
        return Prepared(attribute, column, merged)

    def _binned(
        self, position: int, values: Values, verdict: Verdict, cutter: Cutter | None
    ) -> Prepared:
        if values.obstacle:
            raise values.obstacle
        if values.kind == "symbol":
            any_value = not values.is_missing().all()
            values = forced_numbers(values, self.source.decimal)
            if any_value and values.is_missing().all():
                raise PawlakError("it holds no numbers or dates to bin. Make it a category.")
        attribute = Attribute(
            self.source.names[position],
            *verdict,
            values.kind,
            cleaned=self.source.raw_text,
            decimal=values.decimal,
            date_format=values.date_format,
        )
        if position in self._cuts:
            cuts = given_cuts(self._cuts[position], values.kind, Cleaner(self.source, mark="."))
        elif cutter:
            cuts = cuts_in(cutter.gaps(values.numbers), values.kind)
        else:
            return Prepared(attribute, numbers=values.numbers)
        return _cut(attribute, values.numbers, cuts)

    def _map(
        self, prepare: Callable[[int, Values], Outcome], positions: Sequence[int]
    ) -> list[Outcome]:
        """Call a function with each column's position and values. An error names the column."""

        def named(position: int, cells: Cells | Symbols) -> Outcome:
            given = self.given.get(position)
            quantity = given is not None and given.role == "continuous"
            cleans = quantity or (self.source.raw_text and not self._settings.as_is)
            try:
                return prepare(position, clean(cells, self._cleaner if cleans else None))
            except PawlakError as error:
                raise PawlakError(f"Column {self.source.names[position]!r}: {error}") from error

        return map_columns(named, self.source, positions, has_many_values)


def _merged_fractions(values: Values, listed: list[Any]) -> Spellings:
    """3.1 and 3.10 are one number, but as a category they might have been two versions."""
    groups: dict[int, set[str]] = {}
    texts, codes = cast(tuple[Any, Any], values.typed)
    for text, code in zip(python_values(texts), codes.tolist(), strict=True):
        if isinstance(listed[code], float) and not listed[code].is_integer():
            groups.setdefault(code, set()).add(text.strip())
    return Spellings([], [sorted(group) for group in groups.values() if len(group) > 1], [])


def _cut(attribute: Attribute, numbers: Numbers, cuts: tuple[float, ...]) -> Prepared:
    codes = bin_codes(numbers, cuts)
    values = [*bins_of(cuts, attribute.kind), *([None] if codes.max() > len(cuts) else [])]
    column = Column(codes.astype(code_type(len(values)), copy=False), len(values))
    return Prepared(replace(attribute, values=values, cuts=cuts), column)


def _continuous_decision(name: Name, n_bins: int) -> str:
    return (
        "the decision is continuous, so nearly every row would be a class of its own. Bin it at "
        f"your own cuts (cuts={{{name!r}: [10, 20]}} or --cuts {name}=10,20) or into {n_bins} "
        f"equal groups (roles={{{name!r}: 'continuous'}} or --roles {name}=continuous), or name "
        f"another decision. If these are classes, use --roles {name}=category."
    )
