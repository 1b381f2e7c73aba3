"""Roles and bins for a table on a cluster: the local code, run on summaries of its columns."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pawlak.data.attribute import Attribute
from pawlak.data.encoder import bins_of
from pawlak.data.parsing.values import MOST_CODES, Values
from pawlak.data.preparation import Preparer
from pawlak.data.prepared_table import Decision, PreparedTable
from pawlak.data.roles.evidence import TELLING_REPEATS, Evidence
from pawlak.data.roles.principles import MOST_REPEATED_FRACTIONS, NEARLY_ALL, judge
from pawlak.data.source import Declared, Name, Source
from pawlak.errors import PawlakError
from pawlak.kernels.partition.columns import Column, code_type
from pawlak.options import TableOptions
from pawlak.spark.frame import CodedColumn, Decisions, Frame, Profile, draw

MOST_DECISIONS = 100_000
# Value-by-decision counts are fetched for a column that has at most this many, or `sample_size`.
MOST_PAIRS = 1000


class Survey:
    """Every column's `Attribute`. `estimated` names those whose cuts come from a sample."""

    def __init__(
        self,
        frame: Frame,
        profile: Profile,
        names: tuple[Name, ...],
        decision: Decision,
        options: TableOptions,
    ) -> None:
        self._frame, self._profile, self._names, self._options = frame, profile, names, options
        self._decision = decision
        self._sample = draw(frame.rows, profile.n_rows, options.sample_size)
        # The cluster cannot read text as a quantity, so the sample must not either.
        texts = [name for p, name in enumerate(names) if not frame.is_ordered(p)]
        declared: dict[Name, Declared] = dict.fromkeys(texts, "nominal")
        self._source = Source(names, len(self._sample), self._sample.column, declared=declared)
        self.sample_table = self._prepared_sample(options)
        self.attributes = self.sample_table.describe(range(len(names)))
        symbols = list(map(self.symbol, self.sample_table.decision_positions))
        self.decisions = Decisions.of(frame, symbols, MOST_DECISIONS)
        if len(self.decisions.cells) > MOST_DECISIONS:
            raise PawlakError(
                f"The decision has over {MOST_DECISIONS:,} values. Bin it, or name another."
            )
        self.estimated = (
            self._correct_from_whole_table() if len(self._sample) < profile.n_rows else []
        )
        self.attributes = list(map(self._completed, range(len(names))))

    def _prepared_sample(self, options: TableOptions) -> PreparedTable:
        """The sample, as a table on this machine."""
        return PreparedTable(self._source, self._decision, replace(options, missing="value"))

    def symbol(self, position: int) -> CodedColumn:
        """How the cluster gets a column's values or bins."""
        attribute = self.attributes[position]
        if not attribute.binned:
            return self._frame.category(position, self._profile)
        if not self._frame.is_ordered(position):
            raise PawlakError(
                f"Column {attribute.name!r}: on a cluster, only numbers, dates and timestamps can "
                "be binned. Cast it to one of these, or give it the role category."
            )
        return self._frame.binned(position, attribute.cuts)

    def _completed(self, position: int) -> Attribute:
        """A sample knows only some of a category's values, so none are listed."""
        attribute = self.attributes[position]
        if not attribute.binned:
            return _with(attribute, values=())
        missing = [None] if position in self._profile.with_missing else []
        return _with(attribute, values=[*bins_of(attribute.cuts, attribute.kind), *missing])

    def _correct_from_whole_table(self) -> list[Name]:
        """Replace the sample's roles and cuts. Return the columns whose cuts stay estimates."""
        cut = {self._source.locate(name) for name in self._options.cuts or ()}
        given = Preparer(self._source, self._options).given
        doubtful = [
            p
            for p, each in enumerate(self.attributes)
            if each.role != "decision"
            and (each.binned and p not in cut if p in given else self._is_doubtful(p))
        ]
        counted = self._by_exact_counts([p for p in doubtful if self._frame.is_ordered(p)])
        judged = self._by_distinct_counts(
            [p for p in doubtful if p not in given and p not in counted]
        )
        for position, attribute in (counted | judged).items():
            self.attributes[position] = attribute
        if all(each.is_set_aside or each.role == "decision" for each in self.attributes):
            last = max(p for p, each in enumerate(self.attributes) if each.role == "identifier")
            kept = replace(self.attributes[last], role="category", reason="no other column is left")
            self.attributes[last] = kept
        conditions = (a for a in self.attributes if a.role not in ("decision", "ignored"))
        roles = {a.name: "ignore" if a.is_set_aside else a.role for a in conditions}
        settled: Any = {**(self._options.roles or {}), **roles}
        self.sample_table = self._prepared_sample(replace(self._options, roles=settled))

        estimated = []
        for position, redone in enumerate(self.sample_table.describe(range(len(self._names)))):
            attribute = self.attributes[position]
            if not attribute.binned or position in cut:
                continue
            if position not in counted or self._options.bins == "md":
                self.attributes[position] = _with(attribute, cuts=redone.cuts)
                estimated.append(attribute.name)
        return estimated

    def _is_doubtful(self, position: int) -> bool:
        """Whether the whole column might get another role than its sample did."""
        if self._options.as_is:
            return False
        low, high = self._profile.ranges.get(position, (0, MOST_REPEATED_FRACTIONS))
        return high - low >= MOST_REPEATED_FRACTIONS

    def _share_different(self, position: int, least_rows: int = 1) -> float:
        cells = self._sample.column(position)
        present = max(len(cells) - cells.null_count, least_rows)
        return float(pc.count_distinct(cells).as_py() / present)

    def _by_exact_counts(self, positions: list[int]) -> dict[int, Attribute]:
        """Rows with the same value-by-decision counts get the same role and the same cuts."""
        repeating = [p for p in positions if self._share_different(p, MOST_PAIRS) < NEARLY_ALL]
        most = max(MOST_PAIRS, self._options.sample_size)
        tallies = self._frame.count_values(repeating, self.decisions, most) if repeating else {}
        return {
            position: self._from_value_counts(position, each) for position, each in tallies.items()
        }

    def _from_value_counts(self, position: int, tally: pa.Table) -> Attribute:
        cells, size = tally["number"], len(self.decisions.cells)
        if self.attributes[position].kind != "number":
            times = cells.cast(pa.int64(), safe=False).cast(pa.timestamp("us"))
            cells = times.cast(self._sample.column(position).type)
        # The other columns are unknown, so they are given as constant.
        others, counts = np.zeros(len(tally), np.uint8), tally["count"].to_numpy().copy()
        source = Source(
            self._names, len(tally), lambda p: cells if p == position else others, weights=counts
        )
        decision = Column(tally["decision"].to_numpy().astype(code_type(size)), size)
        return Preparer(source, self._options).conditions([position], decision)[0].attribute

    def _by_distinct_counts(self, positions: list[int]) -> dict[int, Attribute]:
        """A sample may overlook rare values, or repeats of them. Only a full count settles it."""
        whole, n_rows = self._profile.ranges, self._profile.n_rows

        def is_suspect(p: int) -> bool:
            if self._frame.is_ordered(p) and self.attributes[p].role == "category":
                return True
            may_name_rows = p in whole or self.attributes[p].kind == "symbol"
            return may_name_rows and self._share_different(p) >= NEARLY_ALL / 2

        counted = self._frame.count_distinct(list(filter(is_suspect, positions)))
        judged = {}
        for p, (n_values, n_present, n_unique) in counted.items():
            if n_values <= MOST_CODES:
                continue
            # Whether order tells the decision is left to the sample. The rest is counted.
            column = Evidence(
                Values(cells=self._sample.column(p)), decision=self.sample_table.data.decision
            )
            low, high = whole.get(p, (0, math.inf))
            avoids_repeats = (
                n_values == n_present and n_values**2 / (high - low + 1) / 2 >= TELLING_REPEATS
            )
            vars(column).update(
                n_rows=n_rows,
                n_present=n_present,
                n_values=n_values,
                ends=(low, high),
                is_whole=p in whole,
                is_mostly_unique=2 * n_unique > n_present,
                counts_rows=low in (0, 1) and high - low + 1 == n_values == n_rows,
                avoids_repeats=avoids_repeats,
                identity_tells_decision=False,
            )
            role, reason, _ = judge(self._names[p], column, first=p == 0)
            attribute = _with(
                self.attributes[p], cuts=() if role == "continuous" else None, ordered=False
            )
            judged[p] = replace(attribute, role=role, reason=reason)
        return judged


def _with(attribute: Attribute, **encoding: Any) -> Attribute:
    return replace(attribute, encoder=replace(attribute.encoder, **encoding))
