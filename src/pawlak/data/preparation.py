"""From a source's column to an attribute and its codes: cleaning, role, then bins."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pawlak.data.attribute import Attribute, bins_of
from pawlak.data.binning import Cutter, cuts_in, given_cuts
from pawlak.data.cells import Cells, python_values
from pawlak.data.options import Settings
from pawlak.data.parsing.cleaning import BLANK, Cleaner
from pawlak.data.parsing.spellings import Spellings
from pawlak.data.parsing.text_quantities import read_as_quantity
from pawlak.data.parsing.values import (
    Values,
    clean,
    clean_declared,
    clean_if_untidy,
    forced_numbers,
    has_many_values,
)
from pawlak.data.roles.evidence import Evidence
from pawlak.data.roles.judging import Judge
from pawlak.data.roles.principles import (
    AS_IS,
    BINNED_DECISION,
    FOR_KEYS,
    GIVEN,
    NEARLY_ALL,
    SORTING_ROW_NUMBER,
    Role,
    Verdict,
)
from pawlak.data.source import Name, Source
from pawlak.data.symbols import Outcome, Symbols, code_cells, map_columns
from pawlak.errors import PawlakError
from pawlak.kernels.binning.cuts import Numbers, bin_codes, discerning_gaps
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import Column, code_type
from pawlak.kernels.runtime.spill import release

FEWEST_DOUBTED_ROWS = 10


class Prepared(NamedTuple):
    """An attribute and its codes. It has none if it is set aside, or while `numbers` await cuts.

    `advice` tells the user how to overrule a choice that may not be what they meant.
    """

    attribute: Attribute
    column: Column | None = None
    spellings: Spellings | None = None
    numbers: Numbers | None = None
    advice: str | None = None


class UnlikelyDecisionError(PawlakError):
    """No decision was named, and the last column is a quantity or empty. `name` would do."""

    def __init__(self, message: str, name: Name = "") -> None:
        super().__init__(message)
        self.name = name


class Preparer:
    """Prepares the columns of one source under one set of options."""

    def __init__(self, source: Source, settings: Settings) -> None:
        self.source, self._settings = source, settings
        self._cleaner = Cleaner(source, settings.date_format)
        self._cuts = {source.locate(name): cuts for name, cuts in (settings.cuts or {}).items()}
        self.given = {p: Verdict("continuous", "you gave its cuts") for p in self._cuts}
        for name, role in (settings.roles or {}).items():
            if role != "continuous" and source.locate(name) in self._cuts:
                raise PawlakError(f"Column {name!r} has both cuts and the role {role}. Give one.")
            verdict = Verdict("ignored" if role == "ignore" else role, GIVEN)
            self.given.setdefault(source.locate(name), verdict)
        marked = [*self.given, *map(source.position, source.declared.keys() & source.names)]
        self.judge = Judge(source, self._cleaner, set(filter(self.ignored, marked)))

    def decisions(self, positions: Sequence[int], *, assumed: bool) -> list[Prepared]:
        """Prepare decision columns. A quantity is binned, or refused if it was only `assumed`."""
        cutter = Cutter(self._settings.bins, self._settings.n_bins, None)
        source, as_is = self.source, self._settings.as_is

        def prepare(position: int, values: Values) -> Prepared:
            given, values = self.given.get(position), self._tidied(position, values)
            if not as_is and values.is_missing().all():
                reason = f"it is the decision, but it is empty. {self._others(position)}"
                if assumed and (likely := self.judge.likely_decisions(position)):
                    message = f"Column {source.names[position]!r}: {reason}"
                    raise UnlikelyDecisionError(message, source.names[likely[0]])
                raise PawlakError(reason)
            if given and given.role == "ignored":
                raise PawlakError("it is the decision, so it cannot be ignored. Name another.")
            if given and given.role == "continuous":
                return self._binned(position, values, BINNED_DECISION, cutter)
            if given or as_is or not (amounts := self.judge.continuous_decision(position, values)):
                return self._classes(position, values, doubted=assumed and not (given or as_is))
            if assumed:
                raise UnlikelyDecisionError(
                    f"The last column, {source.names[position]!r}, is continuous and so no likely "
                    f"decision. {self._others(position)} To explain it all the same, in "
                    f"{self._settings.n_bins} ranges, use {source.option('-d', position)}",
                    source.names[position],
                )
            binned = self._binned(position, amounts, BINNED_DECISION, cutter)
            return binned._replace(advice=self._advice_on_ranges(position, binned.attribute))

        return self._map(prepare, positions)

    def _classes(self, position: int, values: Values, *, doubted: bool) -> Prepared:
        prepared = self._category(position, values, Verdict("decision", "the column to explain"))
        column, name = Evidence(values), prepared.attribute.name
        if doubted and column.n_rows >= FEWEST_DOUBTED_ROWS:
            if column.is_mostly_unique:
                doubt = f"Most rows have their own {name}."
                return prepared._replace(advice=f"{doubt} {self._others(position)}")
            if column.n_values == 1 and self.judge.likely_decisions(position):
                doubt = f"Every row has the same {name}."
                return prepared._replace(advice=f"{doubt} {self._others(position)}")
        return prepared

    def _others(self, position: int) -> str:
        likely = [self.source.option("-d", p) for p in self.judge.likely_decisions(position)]
        if not likely:
            return "No other column has a few classes."
        return f"Use {' or '.join(likely)} to explain a column with a few classes."

    def _advice_on_ranges(self, position: int, attribute: Attribute) -> str:
        cuts = ",".join(str(each.high) for each in attribute.values[: len(attribute.cuts)])
        return (
            f"The decision {attribute.name} is continuous, so it was cut into ranges as by "
            f"{self.source.option('--cuts', position, cuts)} with which you can move them. Use "
            f"{self.source.option('--roles', position, 'category')} to keep each value as a class."
        )

    def conditions(
        self, positions: Sequence[int], decision: Column | None, *, keep: bool = False
    ) -> list[Prepared]:
        """Prepare condition columns. With `keep`, none is set aside for naming the rows."""
        settings = self._settings
        cutter = None
        if settings.bins != "md" or decision is None:
            cutter = Cutter(settings.bins, settings.n_bins, decision)

        def prepare(position: int, values: Values) -> Prepared:
            verdict, values = self._verdict(position, values, decision)
            if verdict.role == "identifier" and keep:
                role: Role = "continuous" if verdict is SORTING_ROW_NUMBER else "category"
                verdict = Verdict(role, "no other column is left")
            if verdict.role == "continuous":
                return self._parked(self._binned(position, values, verdict, cutter))
            if verdict.role == "category":
                return self._parked(self._category(position, values, verdict))
            attribute = Attribute(self.source.names[position], *verdict, values.kind)
            if verdict is not SORTING_ROW_NUMBER:
                return Prepared(attribute)
            keeping = self.source.option("--roles", position, "continuous")
            return Prepared(attribute, advice=f"Use {keeping} if {attribute.name} is a quantity.")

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
            values = self._tidied(position, values)
            if self._settings.as_is and values.kind == "symbol":
                column, distinct = values.symbols
                blank = [code for code, v in enumerate(python_values(distinct)) if v in BLANK]
                lacking[np.isin(column.codes, blank)] = True
            lacking[values.is_missing()] = True

        self._map(mark, positions)
        return lacking

    def _tidied(self, position: int, values: Values) -> Values:
        """A file's text has been cleaned by now. A frame's must come to the same."""
        source = self.source
        is_nominal = source.declared.get(source.names[position]) == "nominal"
        if source.raw_text or self._settings.as_is or is_nominal:
            return values
        return clean_if_untidy(values, self._cleaner)

    def _verdict(
        self, position: int, values: Values, decision: Column | None
    ) -> tuple[Verdict, Values]:
        # Text that differs in nearly every row is set aside, and need not be cleaned first.
        is_judged = decision and position not in self.given and values.kind == "symbol"
        if not (is_judged and values.symbols.column.size > NEARLY_ALL * self.source.n_rows > 1000):
            values = self._tidied(position, values)
        if position in self.given:
            return self.given[position], values
        if self._settings.as_is:
            return AS_IS, values
        if decision is None:
            # A key must tell the rows themselves apart, so bins would make a false one.
            return FOR_KEYS, values
        return self.judge.condition(position, values, decision)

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
        if values.kind == "number" and values.typed and len(values.typed[0]) > len(listed):
            merged = _merged_numbers(*values.typed, listed)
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
            values = read_as_quantity(values, self._cleaner).values or values
        if values.kind == "symbol":
            any_value = not values.is_missing().all()
            values = forced_numbers(values, self.source.decimal)
            if any_value and values.is_missing().all():
                raise PawlakError("it holds no numbers or dates to bin. Make it a category.")
        attribute = Attribute(
            self.source.names[position],
            *verdict,
            values.kind,
            cleaned=self.source.raw_text or values.was_text or bool(values.typed),
            unit=values.unit,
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
            is_nominal = self.source.declared.get(self.source.names[position]) == "nominal"
            read = clean_declared if is_nominal and not quantity else clean
            try:
                return prepare(position, read(cells, self._cleaner if cleans else None))
            except UnlikelyDecisionError:
                raise
            except PawlakError as error:
                raise PawlakError(f"Column {self.source.names[position]!r}: {error}") from error

        return map_columns(named, self.source, positions, has_many_values)


def _merged_numbers(texts: Any, codes: Any, listed: list[Any]) -> Spellings:
    """3.1 and 3.10 are one number, but as a category they might have been two codes."""
    groups: dict[int, set[str]] = {}
    for text, code in zip(python_values(texts), codes.tolist(), strict=True):
        if listed[code] is not None:
            groups.setdefault(code, set()).add(text.strip())
    return Spellings([], [sorted(group) for group in groups.values() if len(group) > 1], [])


def _cut(attribute: Attribute, numbers: Numbers, cuts: tuple[float, ...]) -> Prepared:
    codes = bin_codes(numbers, cuts)
    values = [*bins_of(cuts, attribute.kind), *([None] if codes.max() > len(cuts) else [])]
    column = Column(codes.astype(code_type(len(values)), copy=False), len(values))
    return Prepared(replace(attribute, values=values, cuts=cuts), column)
