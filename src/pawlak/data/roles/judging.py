"""Giving each column of one table its role: from the user, from the file, or from its values."""

import math
import re
from contextlib import suppress

import numpy as np
import pyarrow as pa

from pawlak.data.cells import python_values
from pawlak.data.parsing.cleaning import Cleaner
from pawlak.data.parsing.text_quantities import Reading, read_as_quantity
from pawlak.data.parsing.values import MOST_CODES, Values, clean, has_many_values
from pawlak.data.roles.evidence import Evidence
from pawlak.data.roles.principles import (
    FEW_VALUES,
    Verdict,
    has_few_values,
    is_continuous_decision,
    judge,
)
from pawlak.data.source import Source
from pawlak.data.symbols import code_cells
from pawlak.data.weights import counts_of
from pawlak.errors import PawlakError
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import Column, Rows

MOST_SUGGESTIONS = 4
# Equal rows are copies only if the other conditions would mostly have told them apart.
MOST_CHANCE_OF_EQUAL = 1 / 3
# In a wider table, only this many columns from each end are thought of as its decision.
END_COLUMNS = 100
_SAYS_DECISION = re.compile(r"(?i)class|target|label|outcome|decision|diagnosis|status|^y$")


class Judge:
    """Judges the columns of one source. `ignored` are those that take no part."""

    def __init__(self, source: Source, cleaner: Cleaner, ignored: set[int]) -> None:
        self._source, self._cleaner, self._ignored = source, cleaner, ignored
        self.counts = counts_of(source.weights)
        self._copies: tuple[Rows | None, float] | None = None

    def condition(self, position: int, values: Values, decision: Column) -> tuple[Verdict, Values]:
        """A condition's role, and its values as that role needs them."""
        name = self._source.names[position]
        is_nominal = self._source.is_categorical(position)

        def verdict_on(values: Values) -> Verdict:
            column = Evidence(values, self.counts, decision, self._distinct_rows)
            return judge(name, column, first=position == 0, nominal=is_nominal)

        verdict = verdict_on(values)
        if values.kind == "symbol" and not is_nominal and verdict != FEW_VALUES:
            if values.obstacle:
                raise values.obstacle
            quantities, stray = read_as_quantity(values, self._cleaner)
            as_quantity = verdict_on(quantities) if quantities else None
            is_quantity = as_quantity is None or as_quantity.role == "continuous"
            if not stray and quantities and as_quantity:
                return as_quantity._replace(ordered=False), quantities if is_quantity else values
            # Taken for text, a quantity would be set aside, or become a reduct all by itself.
            is_many = verdict.role == "identifier" or values.symbols.column.size > MOST_CODES
            if stray and is_quantity and is_many:
                raise self._stray_error(position, values, Reading(quantities, stray))
        is_numeric = self._source.declared.get(name) == "numeric"
        if is_numeric and verdict.role == "category" and values.kind != "symbol":
            return Verdict("continuous", "the file says so"), values
        return verdict, values

    def continuous_decision(self, position: int, values: Values) -> Values | None:
        """A decision's values if they are a quantity, and None if they are classes."""
        name = self._source.names[position]
        if self._source.is_categorical(position):
            return None
        quantities, stray = Reading(values)
        if values.kind == "symbol" and not has_few_values(Evidence(values, self.counts)):
            quantities, stray = read_as_quantity(values, self._cleaner)
        if not quantities or not is_continuous_decision(name, Evidence(quantities, self.counts)):
            return None
        if stray:
            raise self._stray_error(position, values, Reading(quantities, stray))
        return quantities

    def likely_decisions(self, besides: int) -> list[int]:
        """The columns with a few repeated values, the likeliest decision first."""
        source, sizes = self._source, {}
        positions = range(len(source.names))
        for position in {*positions[:END_COLUMNS], *positions[-END_COLUMNS:]} - self._ignored:
            with suppress(pa.ArrowNotImplementedError, TypeError):
                if position != besides and not has_many_values(cells := source.fetch(position)):
                    cleaner = self._cleaner if source.raw_text else None
                    sizes[position] = Evidence(clean(code_cells(cells), cleaner)).n_values

        def doubt(position: int) -> tuple[bool, bool, int, int]:
            is_named = _SAYS_DECISION.search(str(source.names[position]))
            return not is_named, position > 0, sizes[position], -position

        few = (p for p, size in sizes.items() if 2 <= size <= min(MOST_CODES, source.n_rows // 2))
        return sorted(few, key=doubt)[:MOST_SUGGESTIONS]

    def _stray_error(self, position: int, values: Values, reading: Reading) -> PawlakError:
        source, (column, distinct) = self._source, values.symbols
        texts = [str(each).strip() for each in python_values(distinct)]
        stray = str(reading.stray).strip()
        row = int((column.codes == texts.index(stray)).argmax()) if stray in texts else 0
        remedy = f"{source.option('--roles', position, 'category')} to take all cells as text"
        if reading.values:
            other = (
                f"{source.option('--roles', position, 'continuous')} to take such cells as missing"
            )
        else:
            other = f"{source.option('--roles', position, 'ignore')} to leave the column out"
        return PawlakError(
            f"it holds {'numbers' if reading.values else 'dates'}, but row "
            f"{source.row_number(row)} has {stray!r}. Mend the cell, or use {other}, or {remedy}."
        )

    def _distinct_rows(self, column: Column, decision: Column) -> Rows | None:
        """One row of each set of copies, or None if rows could well be equal by chance."""
        if self._copies is None:
            self._copies = self._find_copies(column)
        rows, log_chance = self._copies
        of_others = log_chance - sum(map(self._log_chance_of_equal, (column, decision)))
        return rows if of_others < math.log(MOST_CHANCE_OF_EQUAL) else None

    def _find_copies(self, start: Column) -> tuple[Rows | None, float]:
        """Starting from a column with many values, few others are read unless rows do repeat."""
        source, log_chance = self._source, 0.0
        copies = Cascade.of_classes(source.n_rows).refine([start])
        for position in set(range(len(source.names))) - self._ignored:
            # A column that cannot be coded is reported when its own turn comes.
            with suppress(pa.ArrowNotImplementedError, TypeError):
                column = code_cells(source.fetch(position)).column
                copies = copies.refine([column])
                log_chance += self._log_chance_of_equal(column)
            source.storage.release()
            if not copies and self.counts is None:
                return None, 0
        is_first = np.ones(source.n_rows, np.bool_)
        is_first[copies.rows] = False
        is_first[copies.rows[copies.starts[:-1]]] = True
        return np.flatnonzero(is_first).astype(np.uint32), log_chance

    def _log_chance_of_equal(self, column: Column) -> float:
        """The logarithm of the chance that two random rows are equal in this column."""
        counts = np.bincount(column.codes, self.counts)
        return math.log(np.square(counts / counts.sum()).sum())
