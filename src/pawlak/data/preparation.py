"""From a source's column to an attribute and its codes: cleaning, role, then bins."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from pawlak.data.attribute import Attribute
from pawlak.data.binning import Cutter, cuts_in, given_cuts
from pawlak.data.blocks import Block, map_columns, measured_columns
from pawlak.data.cells import Cells, python_values
from pawlak.data.encoder import Encoder
from pawlak.data.like_columns import LikeColumns
from pawlak.data.parsing.cleaning import BLANK, Cleaner
from pawlak.data.parsing.text_quantities import read_as_quantity
from pawlak.data.parsing.values import (
    LONG_COLUMN,
    Values,
    clean,
    clean_declared,
    clean_if_untidy,
    forced_numbers,
    has_many_values,
)
from pawlak.data.prepared_column import (
    Prepared,
    as_category,
    cut_at,
    cut_block,
    notation_of,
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
from pawlak.data.symbols import Outcome, Symbols, code_cells
from pawlak.data.weights import weight_position
from pawlak.errors import PawlakError
from pawlak.kernels.binning.cuts import discerning_gaps
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import Column
from pawlak.kernels.runtime.spill import release
from pawlak.options import TableOptions

FEWEST_DOUBTED_ROWS = 10
FEWEST_UNCLEANED_TEXTS = 1000


class UnlikelyDecisionError(PawlakError):
    """No decision was named, and the last column is a quantity or empty. `name` would do."""

    def __init__(self, message: str, name: Name = "") -> None:
        super().__init__(message)
        self.name = name


class Preparer:
    """Prepares the columns of one source under one set of options.

    With `lenient`, their encoders never refuse a new cell.
    """

    def __init__(self, source: Source, options: TableOptions, *, lenient: bool = False) -> None:
        self.source, self._options, self._lenient = source, options, lenient
        self._cleaner = Cleaner(source, options.date_format, weights=source.weights)
        self._cuts = {source.locate(name): cuts for name, cuts in (options.cuts or {}).items()}
        self._levels = {source.locate(name): each for name, each in (options.levels or {}).items()}
        self.given: dict[int, Verdict] = {}
        roles = [(source.locate(name), role) for name, role in (options.roles or {}).items()]
        weight = weight_position(source, options.weight)
        for position, verdict in (
            *((p, Verdict("continuous", "you gave its cuts")) for p in self._cuts),
            *((p, Verdict("ordinal", "you gave its levels")) for p in self._levels),
            *((p, Verdict("weight", GIVEN)) for p in [weight] if p is not None),
            *((p, Verdict("ignored" if role == "ignore" else role, GIVEN)) for p, role in roles),
        ):
            if (first := self.given.setdefault(position, verdict)).role != verdict.role:
                raise PawlakError(
                    f"Column {source.names[position]!r} cannot be both {first.role} "
                    f"({first.reason}) and {verdict.role}. Give one."
                )
        ignored = {name for name, kind in source.declared.items() if kind == "ignored"}
        marked = [*self.given, *map(source.position, ignored.intersection(source.names))]
        self.unused_columns = {p: attribute for p in marked if (attribute := self.unused(p))}
        self.judge = Judge(source, self._cleaner, set(self.unused_columns))

    def _cutter(self, decision: Column | None) -> Cutter:
        return Cutter(self._options.bins, self._options.n_bins, decision, self.source.weights)

    def decisions(self, positions: Sequence[int], *, assumed: bool) -> list[Prepared]:
        """Prepare decision columns. A quantity is binned, or refused if it was only `assumed`."""
        cutter = self._cutter(None)
        source, as_is = self.source, self._options.as_is

        def prepare(position: int, values: Values) -> Prepared:
            given, values = self.given.get(position), self._tidied(position, values)
            if not as_is and values.is_missing().all():
                reason = f"it is the decision, but it is empty. {self._others(position)}"
                if assumed and (likely := self.judge.likely_decisions(position)):
                    message = f"Column {source.names[position]!r}: {reason}"
                    raise UnlikelyDecisionError(message, source.names[likely[0]])
                raise PawlakError(reason)
            if given and self.unused(position):
                what = "the weight" if given.role == "weight" else "ignored"
                raise PawlakError(f"it is the decision, so it cannot be {what}. Name another.")
            if given and given.role == "continuous":
                return self._binned(position, values, BINNED_DECISION, cutter)
            if given or as_is or not (amounts := self.judge.continuous_decision(position, values)):
                return self._classes(position, values, doubted=assumed and not (given or as_is))
            if assumed:
                raise UnlikelyDecisionError(
                    f"The last column, {source.names[position]!r}, is continuous and so no likely "
                    f"decision. {self._others(position)} To explain it all the same, in "
                    f"{self._options.n_bins} ranges, use {source.option('-d', position)}",
                    source.names[position],
                )
            binned = self._binned(position, amounts, BINNED_DECISION, cutter)
            return binned._replace(advice=self._advice_on_ranges(position, binned.attribute))

        return self._map(prepare, positions)

    def _classes(self, position: int, values: Values, *, doubted: bool) -> Prepared:
        prepared = self._category(position, values, Verdict("decision", "the column to explain"))
        column, name = Evidence(values, self.judge.counts), prepared.attribute.name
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

    def conditions(self, positions: Sequence[int], decision: Column | None) -> list[Prepared]:
        """Prepare condition columns."""
        pairs = zip(positions, self.unnamed_conditions(positions, decision), strict=True)
        return [each.named(self.source.names[position]) for position, each in pairs]

    def unnamed_conditions(
        self, positions: Sequence[int], decision: Column | None, *, keep: bool = False
    ) -> list[Prepared]:
        """As `conditions`, but like columns have the name of the first until they are `named`.

        With `keep`, none is set aside for naming the rows.
        """
        cutter = None if self._options.bins == "md" and decision else self._cutter(decision)

        def read_uncoded(block: Block) -> dict[int, Any]:
            if self.source.n_rows >= LONG_COLUMN or not decision or self._options.as_is:
                return _with_many_values(block)
            return self._measured(block, decision, cutter)

        def prepare(position: int, values: Values) -> Prepared:
            verdict, values = self._verdict(position, values, decision)
            if verdict.role == "identifier" and keep:
                role: Role = "continuous" if verdict is SORTING_ROW_NUMBER else "category"
                verdict = Verdict(role, "no other column is left")
            return self._condition(position, values, verdict, cutter)

        like_columns = LikeColumns(self.source, partial(self._read, prepare))

        def prepare_once(position: int, cells: Any) -> Prepared:
            if isinstance(cells, Symbols) and self._may_be_like_others(position):
                return self._stored(like_columns.prepared(position, cells))
            is_done = isinstance(cells, Prepared)
            return self._stored(cells if is_done else self._read(prepare, position, cells))

        return map_columns(prepare_once, self.source, positions, read_uncoded)

    def _measured(
        self, block: Block, decision: Column, cutter: Cutter | None
    ) -> dict[int, Prepared]:
        """Prepare a block's short columns of many fractions, which differ only in their cuts."""
        source = self.source
        prepared: dict[int, Prepared] = {}
        free = [
            position
            for position in block.positions
            if self._may_be_like_others(position) and not source.is_categorical(position)
        ]
        cleaner = self._cleaner if source.raw_text else None
        for positions, numbers, decimal in measured_columns(block.joined(free), cleaner):
            first = positions[0]
            verdict, values = self._verdict(first, Values(None, numbers[0], decimal), decision)
            like = self._attribute(first, verdict, **notation_of(values))
            prepared.update(zip(positions, cut_block(cutter, like, numbers), strict=True))
        return prepared

    def _may_be_like_others(self, position: int) -> bool:
        """Whether a column is short, and the user has said nothing about it."""
        return self.source.n_rows < LONG_COLUMN and position not in self.given

    def _condition(
        self, position: int, values: Values, verdict: Verdict, cutter: Cutter | None
    ) -> Prepared:
        if verdict.role == "continuous":
            return self._binned(position, values, verdict, cutter)
        if verdict.role == "ordinal":
            return self._ordinal(position, values, verdict)
        if verdict.role == "category":
            return self._category(position, values, verdict)
        attribute = self._attribute(position, verdict, kind=values.kind)
        if verdict is not SORTING_ROW_NUMBER:
            return Prepared(attribute)
        keeping = self.source.option("--roles", position, "continuous")
        return Prepared(attribute, advice=f"Use {keeping} if {attribute.name} is a quantity.")

    def symbols(self, positions: Sequence[int]) -> list[Symbols]:
        """Code columns that are taken as they are."""

        def stored(_: int, symbols: Symbols) -> Symbols:
            if not self.source.storage.on_disk:
                return symbols
            return Symbols(self._stored_column(symbols.column), symbols.values)

        return map_columns(stored, self.source, positions)

    def as_it_is(self, position: int, symbols: Symbols) -> Prepared:
        """The attribute of such a column, which lists its values and so is made on demand."""
        return self._category(position, Values(symbols), AS_IS)

    def cut_together(self, prepared: list[Prepared], decision: Column) -> list[Prepared]:
        """Cut the waiting columns by the MD heuristic, for what the others leave undecided."""
        waiting = {place: p.numbers for place, p in enumerate(prepared) if p.numbers is not None}
        cascade = Cascade.start(decision.codes, weights=self.source.weights)
        cascade = cascade.refine(p.column for p in prepared if p.column)
        done = list(prepared)
        gaps = discerning_gaps(list(waiting.values()), cascade)
        for (place, numbers), found in zip(waiting.items(), gaps, strict=True):
            attribute = prepared[place].attribute
            done[place] = self._stored(cut_at(attribute, numbers, cuts_in(found, attribute.kind)))
            release(numbers)
        return done

    def _stored(self, prepared: Prepared) -> Prepared:
        """The same column, with its codes or its numbers in the table's storage."""
        if not self.source.storage.on_disk:
            return prepared
        if column := prepared.column:
            return prepared._replace(column=self._stored_column(column))
        if prepared.numbers is None:
            return prepared
        return prepared._replace(numbers=self.source.storage.keep(prepared.numbers))

    def _stored_column(self, column: Column) -> Column:
        return Column(self.source.storage.keep(column.codes), column.size)

    def _attribute(self, position: int, verdict: Verdict, **encoding: Any) -> Attribute:
        encoding = {"as_is": verdict is AS_IS, "lenient": self._lenient} | encoding
        return Attribute(
            verdict.role, verdict.reason, Encoder(self.source.names[position], **encoding)
        )

    def unused(self, position: int) -> Attribute | None:
        """The attribute of a column that holds weights, or that the user or the file leaves out."""
        if given := self.given.get(position):
            return self._attribute(position, given) if given.role in ("ignored", "weight") else None
        declared = self.source.declared.get(self.source.names[position])
        if declared == "ignored" and not self._options.as_is:
            return self._attribute(position, Verdict("ignored", "the file says so"))
        return None

    def missing_rows(self, positions: Sequence[int]) -> np.ndarray[Any, np.dtype[np.bool_]]:
        """Which rows lack a value in one of these columns, or have `?` in a table taken as is."""
        lacking = np.zeros(self.source.n_rows, np.bool_)

        def mark(position: int, values: Values) -> None:
            values = self._tidied(position, values)
            if self._options.as_is and values.kind == "symbol":
                column, distinct = values.symbols
                blank = [code for code, v in enumerate(python_values(distinct)) if v in BLANK]
                lacking[np.isin(column.codes, blank)] = True
            lacking[values.is_missing()] = True

        self._map(mark, positions)
        return lacking

    def _tidied(self, position: int, values: Values) -> Values:
        """A file's text has been cleaned by now. A frame's must come to the same."""
        source = self.source
        if source.raw_text or self._options.as_is or source.is_categorical(position):
            return values
        return clean_if_untidy(values, self._cleaner)

    def _verdict(
        self, position: int, values: Values, decision: Column | None
    ) -> tuple[Verdict, Values]:
        if not (decision and self._is_plainly_identifier(position, values)):
            values = self._tidied(position, values)
        if position in self.given:
            return self.given[position], values
        if self._options.as_is:
            return AS_IS, values
        if self.source.declared.get(self.source.names[position]) == "ordinal":
            return Verdict("ordinal", "its type has an order"), values
        if decision is None:
            # A key must tell the rows themselves apart, so bins would make a false one.
            return FOR_KEYS, values
        return self.judge.condition(position, values, decision)

    def _is_plainly_identifier(self, position: int, values: Values) -> bool:
        """Whether a long column's text differs in nearly every row, so that cleaning is wasted."""
        if position in self.given or values.kind != "symbol" or self.judge.counts is not None:
            return False
        return values.symbols.column.size > NEARLY_ALL * self.source.n_rows > FEWEST_UNCLEANED_TEXTS

    def _category(self, position: int, values: Values, verdict: Verdict) -> Prepared:
        if values.texts is not None:
            values = clean(code_cells(values.texts), self._cleaner)
        return as_category(self._attribute(position, verdict), values, ordered=verdict.ordered)

    def _ordinal(self, position: int, values: Values, verdict: Verdict) -> Prepared:
        prepared, levels = self._category(position, values, verdict), self.levels(position)
        attribute = prepared.attribute
        if levels is None and attribute.kind == "symbol":
            listed = ",".join(str(value) for value in attribute.values[:20] if value is not None)
            raise PawlakError(
                "text has no order of its own. Give its values from lowest to highest, as in "
                f"{self.source.option('--levels', position, listed)}"
            )
        return prepared.in_order(levels)

    def levels(self, position: int) -> list[Any] | None:
        """A column's levels, if the user or its type gives them."""
        if (
            position in self._levels
            or self.source.declared.get(self.source.names[position]) != "ordinal"
        ):
            return self._levels.get(position)
        cells: Any = self.source.fetch(position)
        listed = (python_values(chunk.dictionary) for chunk in cells.chunks)
        return list(dict.fromkeys(level for levels in listed for level in levels))

    def _binned(
        self, position: int, values: Values, verdict: Verdict, cutter: Cutter | None
    ) -> Prepared:
        if values.obstacle:
            raise values.obstacle
        lenient = self._lenient
        if values.kind == "symbol":
            reading = read_as_quantity(values, self._cleaner)
            values = reading.values or values
            lenient |= reading.stray is not None or values.kind == "symbol"
        if values.kind == "symbol":
            any_value = not values.is_missing().all()
            values = forced_numbers(values, self.source.decimal)
            if any_value and values.is_missing().all():
                raise PawlakError("it holds no numbers or dates to bin. Make it a category.")
        attribute = self._attribute(position, verdict, lenient=lenient, **notation_of(values))
        if position not in self._cuts:
            return cut_block(cutter, attribute, values.numbers[None])[0]
        cuts = given_cuts(self._cuts[position], values.kind, Cleaner(self.source, mark="."))
        return cut_at(attribute, values.numbers, cuts)

    def _map(
        self, prepare: Callable[[int, Values], Outcome], positions: Sequence[int]
    ) -> list[Outcome]:
        """Call a function with each column's position and values."""
        return map_columns(partial(self._read, prepare), self.source, positions, _with_many_values)

    def _read(
        self, prepare: Callable[[int, Values], Outcome], position: int, cells: Cells | Symbols
    ) -> Outcome:
        """Call a function with a column's position and values. An error names the column."""
        given = self.given.get(position)
        quantity = given is not None and given.role == "continuous"
        cleans = quantity or (self.source.raw_text and not self._options.as_is)
        read = clean_declared if self.source.is_categorical(position) and not quantity else clean
        try:
            return prepare(position, read(cells, self._cleaner if cleans else None))
        except UnlikelyDecisionError:
            raise
        except PawlakError as error:
            raise PawlakError(f"Column {self.source.names[position]!r}: {error}") from error


def _with_many_values(block: Block) -> dict[int, Cells]:
    long = block.positions if block.source.n_rows >= LONG_COLUMN else ()
    return {position: block[position] for position in long if has_many_values(block[position])}
