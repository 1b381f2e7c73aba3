"""A table's condition attributes and their codes."""

from collections.abc import Sequence

from pawlak import progress
from pawlak.data.attribute import Attribute
from pawlak.data.options import Settings
from pawlak.data.preparation import Prepared, Preparer
from pawlak.data.symbols import Symbols
from pawlak.errors import PawlakError
from pawlak.kernels.partition.columns import Column, Columns
from pawlak.kernels.runtime.threads import thread_pool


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
        settings: Settings,
    ) -> None:
        self._preparer, self._decision = preparer, decision
        ignored = {p: attribute for p in candidates if (attribute := preparer.ignored(p))}
        self.prepared = {position: Prepared(attribute) for position, attribute in ignored.items()}
        self.positions = [position for position in candidates if position not in ignored]
        if not self.positions:
            raise PawlakError(
                f"{preparer.source.title} has no column besides the decision to explain it by. "
                "Add a condition column."
            )
        self._symbols: dict[int, Symbols] | None = {}
        if not settings.as_is or preparer.given:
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
        if new := [position for position in positions if position not in self._symbols]:
            self._symbols.update(zip(new, self._preparer.symbols(new), strict=True))
        return [self._symbols[position].column for position in positions]

    def columns(self) -> Columns:
        """The codes, for the engine."""
        return Columns(len(self.positions), self._preparer.source.n_rows, self._load_columns)

    def attributes(self, numbers: Sequence[int]) -> list[Attribute]:
        """What is known of these conditions."""
        self._load_columns(numbers)
        positions = [self.positions[number] for number in numbers]
        for position in positions:
            if self._symbols is not None and position not in self.prepared:
                self.prepared[position] = self._preparer.as_it_is(position, self._symbols[position])
        return [self.prepared[position].attribute for position in positions]
