"""A decision table whose rows stay on a Spark cluster."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NoReturn

import pyarrow as pa

from pawlak import progress
from pawlak.data.attribute import Attribute
from pawlak.data.encoder import Bin
from pawlak.data.notes import column_notes
from pawlak.data.parsing.cleaning import BLANK
from pawlak.data.preparation import Preparer
from pawlak.data.prepared_column import Prepared
from pawlak.data.prepared_table import Decision, Default, locate_decision
from pawlak.data.source import Source, abridge
from pawlak.errors import PawlakError
from pawlak.options import TableOptions
from pawlak.spark.classes import CodedFrame
from pawlak.spark.frame import CodedColumn, Frame
from pawlak.spark.survey import Survey


def not_on_a_cluster(what: str = "This") -> NoReturn:
    """Refuse work that needs the rows on this machine."""
    raise PawlakError(
        f"{what} cannot run on a cluster. These can: core, reduct (greedy, segment-sig or "
        "ordered), check, regions(table).dependency, rules and tree. For the rest, collect a "
        "sample or a reduct's columns with frame.toArrow(), and make a DecisionTable of that."
    )


class ClusterTable:
    """A Spark frame's names, roles and bins, and the queries that code its rows."""

    def __init__(self, frame: Any, decision: Decision, options: TableOptions) -> None:
        if options.weight is not None or options.missing in ("any", "lost"):
            not_on_a_cluster("A table with weights or unknown cells")
        if options.relation != "equality":
            raise PawlakError(
                f"relation={options.relation} cannot run on a cluster. Collect a sample with "
                "frame.toArrow(), and make a DecisionTable of that."
            )
        self.options = options
        self.header = Source(tuple(frame.columns), 1, lambda _: not_on_a_cluster())
        names, self.preparer = self.header.names, Preparer(self.header, options)
        self.decision_positions = decisions = locate_decision(self.preparer, decision)
        if not decisions:
            not_on_a_cluster("A table with no decision")
        decision = decision if isinstance(decision, Default) else [names[p] for p in decisions]

        progress.report("Looking at the columns")
        used = [p for p in range(len(names)) if p in decisions or not self.preparer.unused(p)]
        self._frame = Frame.of(frame, set(range(len(names))) - set(used))
        self._profile = self._frame.profile(used)
        if not self._profile.n_rows:
            raise PawlakError("The table has no rows. Check the query that makes it.")
        self._row_notes: list[str] = []
        drops = options.missing == "drop"
        if drops or (self._profile.with_missing & set(decisions) and not options.as_is):
            self._drop_rows(decisions, used, "no decision")
        self._survey = Survey(self._frame, self._profile, names, decision, options)
        if drops and self._drop_rows(
            self._survey.sample_table.condition_positions, used, "a missing cell"
        ):
            self._survey = Survey(self._frame, self._profile, names, decision, options)

        self.n_rows = self.total_weight = self._profile.n_rows
        self.condition_positions = self._survey.sample_table.condition_positions
        symbols = list(map(self._survey.symbol, self.condition_positions))
        self.coded = CodedFrame(self._frame, self.n_rows, symbols, self._survey.decisions)
        self.notes = tuple(self._notes())

    def _drop_rows(self, positions: list[int], used: list[int], reason: str) -> int:
        before, blank = self._profile.n_rows, BLANK if self.options.as_is else ()
        self._frame = self._frame.without_missing(positions, blank)
        self._profile = self._frame.profile(used)
        if not self._profile.n_rows:
            raise PawlakError(f"Every row has {reason}, so none is left. Check the columns used.")
        if count := before - self._profile.n_rows:
            rows = "row" if count == 1 else "rows"
            self._row_notes.append(f"Left out {count:,} {rows} with {reason}.")
        return count

    def _notes(self) -> Iterable[str]:
        yield from self._row_notes
        prepared = []
        for position, each in enumerate(self._survey.attributes):
            lacks = position in self._profile.with_missing and each.role != "identifier"
            if not each.encoder.as_is:
                encoder = replace(each.encoder, values=[None] if lacks else [])
                prepared.append(Prepared(replace(each, encoder=encoder)))
        yield from column_notes(prepared, self.options)
        yield from self._survey.sample_table.advice
        if estimated := self._survey.estimated:
            yield (
                f"Cuts chosen on a sample: {abridge(estimated)}. They may differ from the whole "
                "table's, and the answers are exact for them."
            )

    def describe(self, positions: Sequence[int]) -> list[Attribute]:
        """These columns' roles, the reasons for them, and their bins. Categories list no values."""
        return [self._survey.attributes[position] for position in positions]

    def values(self, attribute: int, cells: pa.ChunkedArray) -> list[Any]:
        """The values or bins that a condition's cells from the cluster stand for."""
        known = self._survey.attributes[self.condition_positions[attribute]]
        return _values(known, self.coded.symbols[attribute], cells)

    @property
    def decision_values(self) -> list[Any]:
        """The decision that each code stands for: a tuple where it has several columns."""
        found, parts = self.coded.decisions, []
        for p, symbol, cells in zip(
            self.decision_positions, found.symbols, found.cells.columns, strict=True
        ):
            values = _values(self._survey.attributes[p], symbol, cells)
            parts.append([str(value) if isinstance(value, Bin) else value for value in values])
        return parts[0] if len(parts) == 1 else list(zip(*parts, strict=True))


def _values(attribute: Attribute, symbol: CodedColumn, cells: pa.ChunkedArray) -> list[Any]:
    values = map(symbol.value, cells.to_pylist())
    if attribute.binned:
        return [None if number is None else attribute.values[number] for number in values]
    return list(values)
