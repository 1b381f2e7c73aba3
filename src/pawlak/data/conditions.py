"""A table's condition attributes and their codes."""

from collections.abc import Sequence

from pawlak import progress
from pawlak.data.preparation import Prepared, Preparer
from pawlak.data.symbols import Symbols
from pawlak.errors import PawlakError
from pawlak.kernels.partition.columns import Column, Columns
from pawlak.kernels.runtime.threads import thread_pool
from pawlak.options import TableOptions


class Conditions:
    """The candidate columns that turned out to be conditions, numbered from 0.

    Taken as it is, a column is coded on first use. Otherwise its role depends on its values, and
    all the columns are prepared together.
    """

    def __init__(
        self,
        preparer: Preparer,
        candidates: Sequence[int],
        decision: Column | None,
        options: TableOptions,
    ) -> None:
        self._preparer, self._decision = preparer, decision
        ignored = {p: attribute for p in candidates if (attribute := preparer.unused(p))}
        self.prepared = {position: Prepared(attribute) for position, attribute in ignored.items()}
        self.positions = [position for position in candidates if position not in ignored]
        if not self.positions:
            raise PawlakError(
                f"{preparer.source.title} has no column besides the decision to explain it by. "
                "Add a condition column."
            )
        self._symbols: dict[int, Symbols] | None = {}
        if not options.as_is or preparer.given or options.relation != "equality":
            self._symbols = None
            with thread_pool():
                self._prepare_all()

    def _prepare_all(self) -> None:
        progress.report("Looking at the columns")
        prepared = self._preparer.conditions(self.positions, self._decision)
        if all(each.attribute.role == "identifier" for each in prepared):
            prepared[-1:] = self._preparer.conditions(
                self.positions[-1:], self._decision, keep=True
            )
        if self._decision and any(each.numbers is not None for each in prepared):
            prepared = self._preparer.cut_together(prepared, self._decision)
        self.prepared.update(zip(self.positions, prepared, strict=True))
        self.positions = [position for position in self.positions if self.prepared[position].column]

    def _load_columns(self, numbers: Sequence[int]) -> list[Column]:
        positions = [self.positions[number] for number in numbers]
        if self._symbols is None:
            return [column for position in positions if (column := self.prepared[position].column)]
        self._load_symbols(positions)
        return [self._symbols[position].column for position in positions]

    def _load_symbols(self, positions: Sequence[int]) -> None:
        assert self._symbols is not None
        if new := [position for position in positions if position not in self._symbols]:
            self._symbols.update(zip(new, self._preparer.symbols(new), strict=True))

    def columns(self) -> Columns:
        """The codes, which are loaded on first use."""
        return Columns(len(self.positions), self._preparer.source.n_rows, self._load_columns)

    def prepare(self, positions: Sequence[int]) -> dict[int, Prepared]:
        """`prepared`, once it holds these columns."""
        if self._symbols is not None:
            self._load_symbols(new := [p for p in positions if p not in self.prepared])
            self.prepared |= {p: self._preparer.as_it_is(p, self._symbols[p]) for p in new}
        return self.prepared
