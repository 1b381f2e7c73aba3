"""A decision table whose rows stay on a Spark cluster."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NoReturn, Unpack

import pyarrow as pa

from pawlak import progress
from pawlak.data.attribute import Attribute, Bin
from pawlak.data.notes import column_notes
from pawlak.data.options import Settings, TableOptions
from pawlak.data.parsing.cleaning import BLANK
from pawlak.data.preparation import Prepared, Preparer
from pawlak.data.roles.principles import GIVEN
from pawlak.data.source import Name, Source, abridge, listed_names
from pawlak.errors import PawlakError
from pawlak.spark.classes import Coded
from pawlak.spark.frame import Frame, Symbol
from pawlak.spark.survey import Survey
from pawlak.table.decision_table import (
    Decision,
    DecisionTable,
    Default,
    decision_positions,
    set_aside,
)


def not_on_a_cluster(what: str = "This") -> NoReturn:
    """Refuse work that needs the rows on this machine."""
    raise PawlakError(
        f"{what} cannot run on a cluster. These can: core, reduct (greedy, segment-sig or "
        "ordered), check, regions(table).dependency, rules and tree. For the rest, collect a "
        "sample or a reduct's columns with frame.toArrow(), and make a DecisionTable of that."
    )


class ClusterTable(DecisionTable):
    """What `DecisionTable` gives for a Spark frame. It has names, roles and bins, but no rows."""

    def __init__(
        self, frame: Any, decision: Decision = Default.LAST_COLUMN, **options: Unpack[TableOptions]
    ) -> None:
        self.options = options
        self._settings = settings = Settings.of(options)
        self.header = Source(tuple(frame.columns), 1, lambda _: not_on_a_cluster())
        names, preparer = self.header.names, Preparer(self.header, settings)
        self._decision_positions = decisions = decision_positions(preparer, decision)
        if not decisions:
            not_on_a_cluster("A table with no decision")
        self.decision = tuple(names[position] for position in decisions)
        decision = decision if isinstance(decision, Default) else self.decision
        self.sample_size = settings.sample_size

        progress.report("Looking at the columns")
        used = [p for p in range(len(names)) if p in decisions or not preparer.ignored(p)]
        self._frame = Frame.of(frame, set(range(len(names))) - set(used))
        self._profile = self._frame.profile(used)
        if not self._profile.n_rows:
            raise PawlakError("The table has no rows. Check the query that makes it.")
        self._row_notes = []
        drops = settings.missing == "drop"
        if drops or (self._profile.lacking & set(decisions) and not settings.as_is):
            self._drop_rows(decisions, used, "no decision")
        self._survey = Survey(self._frame, self._profile, names, decision, settings)
        if drops and self._drop_rows(self._positions(), used, "a missing cell"):
            self._survey = Survey(self._frame, self._profile, names, decision, settings)

        self.n_rows, self.conditions = self._profile.n_rows, self._survey.pilot.conditions
        symbols = list(map(self._survey.symbol, self._positions()))
        self.coded = Coded(self._frame, self.n_rows, symbols, self._survey.decisions)
        self.notes = tuple(self._notes())

    def _positions(self) -> list[int]:
        return list(map(self.header.position, self._survey.pilot.conditions))

    def _drop_rows(self, positions: list[int], used: list[int], reason: str) -> int:
        before, blank = self._profile.n_rows, BLANK if self._settings.as_is else ()
        self._frame = self._frame.without_missing(positions, blank)
        self._profile = self._frame.profile(used)
        if not self._profile.n_rows:
            raise PawlakError(f"Every row has {reason}, so none is left. Check the columns used.")
        if count := before - self._profile.n_rows:
            self._row_notes.append(f"Left out {count:,} row{'s' * (count > 1)} with {reason}.")
        return count

    def _notes(self) -> Iterable[str]:
        yield from self._row_notes
        prepared = []
        for position, each in enumerate(self.describe()):
            lacks = position in self._profile.lacking and each.role != "identifier"
            if not self._settings.as_is or each.binned or each.reason == GIVEN:
                prepared.append(Prepared(replace(each, values=[None] * lacks)))
        yield from column_notes(prepared, self._settings)
        yield from self._survey.pilot.advice
        if estimated := self._survey.estimated:
            yield (
                f"Cuts chosen on a sample: {abridge(estimated)}. They may differ from the whole "
                "table's, and the answers are exact for them."
            )

    @property
    def has_bins(self) -> bool:
        """Whether some condition is binned."""
        return any(each.role == "continuous" for each in self._survey.attributes)

    def describe(self) -> list[Attribute]:
        """Every column's role, the reason for it, and its bins. Categories list no values."""
        return list(self._survey.attributes)

    def is_set_aside(self, name: Name) -> bool:
        """Whether a column takes no part, being ignored or only naming the rows."""
        return self._survey.attributes[self.header.locate(name)].role in ("identifier", "ignored")

    def attribute(self, name: Name) -> Attribute:
        """What is known of one condition."""
        self.attributes(name)
        return self._survey.attributes[self.header.locate(name)]

    def attributes(self, names: Name | Iterable[Name]) -> list[int]:
        """The numbers of these conditions, each once, in the order given."""
        for name in (listed := listed_names(names)):
            if (each := self._survey.attributes[self.header.locate(name)]).role == "identifier":
                raise set_aside(each, self.header)
        return self._survey.pilot.attributes(listed)

    def values(self, attribute: int, cells: pa.ChunkedArray) -> list[Any]:
        """The values or bins that a condition's cells from the cluster stand for."""
        known = self.attribute(self.conditions[attribute])
        return _values(known, self.coded.symbols[attribute], cells)

    @property
    def decision_values(self) -> list[Any]:
        """The decision that each code stands for: a tuple where it has several columns."""
        found, parts = self.coded.decisions, []
        for p, symbol, cells in zip(
            self._decision_positions, found.symbols, found.cells.columns, strict=True
        ):
            values = _values(self._survey.attributes[p], symbol, cells)
            parts.append([str(value) if isinstance(value, Bin) else value for value in values])
        return parts[0] if len(parts) == 1 else list(zip(*parts, strict=True))

    def __getattr__(self, name: str) -> Any:
        # What a local table keeps of its rows. Whatever asks for it cannot run here.
        if name in ("source", "_preparer", "_decisions", "_kept"):
            not_on_a_cluster()
        raise AttributeError(name)

    def _find_conditions(self) -> NoReturn:
        not_on_a_cluster()


def _values(attribute: Attribute, symbol: Symbol, cells: pa.ChunkedArray) -> list[Any]:
    values = map(symbol.value, cells.to_pylist())
    if attribute.binned:
        return [None if number is None else attribute.values[number] for number in values]
    return list(values)
