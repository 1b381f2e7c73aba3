"""A table's condition attributes and their codes."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

from pawlak import progress
from pawlak.data.preparation import Preparer
from pawlak.data.prepared_column import Prepared
from pawlak.data.symbols import Symbols
from pawlak.errors import PawlakError
from pawlak.kernels.partition.columns import Column, Columns
from pawlak.kernels.runtime.threads import thread_pool
from pawlak.options import TableOptions


class Conditions:
    """The candidate columns that turned out to be conditions, numbered from 0.

    Taken as it is, a column is coded on first use. Otherwise its role depends on its values, and
    all the columns are prepared together.

    Attributes
    ----------
    positions
        Where the conditions stand in the source, in ascending order.
    columns
        Their codes.
    """

    def __init__(
        self,
        preparer: Preparer,
        candidates: Sequence[int],
        decision: Column | None,
        options: TableOptions,
    ) -> None:
        self._preparer, source = preparer, preparer.source
        unused = preparer.unused_columns
        # Like columns have the name of the first here. `prepared` gives each its own.
        self._unnamed = {p: Prepared(unused[p]) for p in candidates if p in unused}
        self.positions = [position for position in candidates if position not in unused]
        if not self.positions:
            raise PawlakError(
                f"{source.title} has no column besides the decision to explain it by. "
                "Add a condition column."
            )
        # The values of the columns that have been coded as they are.
        self._values: dict[int, Any] = {}
        if options.as_is and not preparer.given and options.relation == "equality":
            load = partial(_code_as_they_are, preparer, self.positions, self._values)
            self.columns = Columns(len(self.positions), source.n_rows, load)
            return
        with thread_pool():
            prepared = self._prepare_all(decision)
        self._unnamed.update(zip(self.positions, prepared, strict=True))
        self.positions = [p for p in self.positions if self._unnamed[p].column]
        self.columns = Columns.of([each.column for each in prepared if each.column], source.n_rows)

    def _prepare_all(self, decision: Column | None) -> list[Prepared]:
        progress.report("Looking at the columns")
        preparer = self._preparer
        prepared = preparer.unnamed_conditions(self.positions, decision)
        if all(each.attribute.role == "identifier" for each in prepared):
            prepared[-1:] = preparer.unnamed_conditions(self.positions[-1:], decision, keep=True)
        if decision and any(each.numbers is not None for each in prepared):
            return preparer.cut_together(prepared, decision)
        return prepared

    @cached_property
    def prepared(self) -> dict[int, Prepared]:
        """The candidates by position, apart from any taken as they are and not yet `prepare`d."""
        names = self._preparer.source.names
        return {position: each.named(names[position]) for position, each in self._unnamed.items()}

    def prepare(self, positions: Sequence[int]) -> dict[int, Prepared]:
        """`prepared`, once it holds these columns."""
        new = [position for position in positions if position not in self.prepared]
        columns = self.columns.take([bisect_left(self.positions, position) for position in new])
        for position, column in zip(new, columns, strict=True):
            symbols = Symbols(column, self._values[position])
            self.prepared[position] = self._preparer.as_it_is(position, symbols)
        return self.prepared


def _code_as_they_are(
    preparer: Preparer, positions: list[int], values: dict[int, Any], numbers: list[int]
) -> list[Column]:
    """Code the conditions with these numbers, and add their values to `values`."""
    wanted = [positions[number] for number in numbers]
    coded = preparer.symbols(wanted)
    values.update(zip(wanted, (each.values for each in coded), strict=True))
    return [each.column for each in coded]
