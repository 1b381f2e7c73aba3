"""The columns that matter on a noisy table."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from pawlak.analysis.arguments import analysing, constraints_of
from pawlak.analysis.reduced_table import write_reduced
from pawlak.analysis.result import Result
from pawlak.data.source import Name, abridge
from pawlak.data.symbols import code_cells
from pawlak.errors import PawlakError, require_count, require_seed
from pawlak.kernels.runtime.threads import parallel_map
from pawlak.reduction.selection.leaks import NOWHERE_NEAR, nearly_settling
from pawlak.reduction.selection.sample import Cells, Sample, draw_rows
from pawlak.reduction.selection.search import select_attributes
from pawlak.relations.equality import Equality
from pawlak.table.decision_table import DecisionTable


class Selected(NamedTuple):
    """One selected column.

    Attributes
    ----------
    attribute : str or int
        Its name.
    gain : float
        The share of the uncertainty about held-out rows' decisions that it removes, beyond chance
        and beyond the columns before it.
    significant : bool
        False if it does no better than chance, and is there only for `k` or `require`.
    together_with : tuple
        The columns that it was added with, since they tell more together than apart.
    stand_ins : tuple
        Similar columns that were left out, each of which would gain nearly as much in its place.
    """

    attribute: Name
    gain: float
    significant: bool
    together_with: tuple[Name, ...]
    stand_ins: tuple[Name, ...]


@dataclass(frozen=True, repr=False)
class Selection(Result):
    """The result of `select`. Iterating over it gives the columns' names.

    `to_frame` has a row for each column, with its figures and the `total` gain so far.

    Attributes
    ----------
    columns : tuple of Selected
        Each selected column with its figures, best first.
    suspects : tuple
        Columns that nearly settle the decision alone, while all the others come nowhere near.
        Ask of each: is this known before the outcome?
    without_suspects : Selection or None
        The selection from the other columns, if there are suspects.

    Examples
    --------
    >>> table = DecisionTable({"a": [0, 1] * 40, "b": [0, 0, 1, 1] * 20, "d": [*"pqqp"] * 20})
    >>> select(table).columns[0].together_with
    ('b',)
    """

    columns: tuple[Selected, ...]
    suspects: tuple[Name, ...] = ()
    without_suspects: "Selection | None" = None

    @property
    def attributes(self) -> tuple[Name, ...]:
        """The names, best first."""
        return tuple(each.attribute for each in self.columns)

    @property
    def gain(self) -> float:
        """The share of the uncertainty that the columns remove between them."""
        return sum(each.gain for each in self.columns)

    def __iter__(self) -> Iterator[Name]:
        return iter(self.attributes)

    def __len__(self) -> int:
        return len(self.columns)

    def _tabulated(self) -> pa.Table:
        def texts(lists: Iterable[Iterable[Name]]) -> Any:
            return pa.array([", ".join(map(str, names)) for names in lists], pa.string())

        gains = [each.gain for each in self.columns]
        columns = {
            "attribute": texts([name] for name in self),
            "gain": pa.array(gains, pa.float64()),
            "total": pa.array(accumulate(gains), pa.float64()),
            "significant": pa.array([each.significant for each in self.columns], pa.bool_()),
            "together_with": texts(each.together_with for each in self.columns),
            "stand_ins": texts(each.stand_ins for each in self.columns),
            "suspect": pa.array([name in self.suspects for name in self], pa.bool_()),
        }
        return pa.table(columns)

    def write(self, path: str | os.PathLike[str], *, verbatim: bool = False) -> None:
        """Save the selected columns, the decision and any weights, with their original values.

        Parameters
        ----------
        path : str or path
            The name's ending gives the format.
        verbatim : bool, default False
            In CSV, put no apostrophe before text that a spreadsheet would run as a formula.

        Examples
        --------
        >>> import pawlak
        >>> table = DecisionTable({"a": [0, 1] * 40, "b": [0, 0, 1, 1] * 20, "d": [0, 1] * 40})
        >>> select(table).write("selected.csv")
        >>> pawlak.read("selected.csv").conditions
        ('a',)
        """
        write_reduced(self.table, self.attributes, path, verbatim=verbatim)

    def __repr__(self) -> str:
        listed = abridge([f"{each.attribute!r} {each.gain:.0%}" for each in self.columns])
        if self.suspects:
            listed += f"; is {abridge(list(map(repr, self.suspects)))} known before the outcome?"
        return f"<Selection: {listed or 'no column does better than chance'}>"


def select(
    table: DecisionTable,
    k: int | None = None,
    *,
    require: Name | Iterable[Name] = (),
    exclude: Name | Iterable[Name] = (),
    seed: int = 0,
    threads: int | None = None,
) -> Selection:
    """Find the columns that help to predict the decision of held-out rows, best first.

    An exact reduct must explain every row, noise included. This keeps only what beats chance.

    Parameters
    ----------
    table : DecisionTable
        Its rows must be compared by equality, as they are by default.
    k : int, optional
        How many columns to give, if the table has so many. By default, as many as help.
    require, exclude : column or list of columns
        Columns to put first whatever they gain, and columns to leave out.
    seed : int, default 0
        The seed of the samples of rows.
    threads : int, optional
        Every core by default. The result does not depend on it.

    Returns
    -------
    Selection
        Without `k`, it is empty if no column does better than chance.

    Examples
    --------
    >>> import numpy as np
    >>> a, b, noise = np.random.default_rng(0).random((3, 120))
    >>> select(DecisionTable({"noise": noise, "a": a, "b": b, "d": 2 * a > b + 0.5})).attributes
    ('a', 'b')
    """
    require_seed(seed)
    if k is not None:
        require_count("k", k, 1)
    with analysing(table, threads):
        if not table.decision:
            raise PawlakError("A selection needs a decision to predict. Name the decision column.")
        Equality.required(table.relation, "A selection")
        data, constraints = table.data, constraints_of(table, require, exclude)
        required = constraints.required
        if k is not None and k < len(required):
            raise PawlakError(f"{len(required)} columns are required, but k is {k}. Raise k.")
        allowed = sorted(set(data.attributes) - set(constraints.excluded))
        sample = _sample_of(table, seed)

        def named(attributes: Iterable[int]) -> tuple[Name, ...]:
            return tuple(table.conditions[attribute] for attribute in attributes)

        def among(attributes: Sequence[int], k: int | None) -> Selection:
            first = [attribute for attribute in required if attribute in attributes]
            chosen = select_attributes(sample, attributes, first, k, seed)
            columns = (
                Selected(table.conditions[a], gain, significant, named(together), named(stand_ins))
                for a, gain, significant, together, stand_ins in chosen
            )
            return Selection(table, tuple(columns))

        found = among(allowed, k)
        # Only a table with such a column among the chosen ones pays for testing them all.
        helpful = table.attributes(each.attribute for each in found.columns if each.significant)
        if not nearly_settling(data, sample, helpful):
            return found
        settling = nearly_settling(data, sample, allowed)
        others = [attribute for attribute in allowed if attribute not in settling]
        without = among(others, None)
        if not others or without.gain >= NOWHERE_NEAR * max(settling.values()):
            return found
        without = without if k is None else among(others, k)
        return replace(found, suspects=table.names(settling), without_suspects=without)


def _sample_of(table: DecisionTable, seed: int) -> Sample:
    """Automatic bins are coarse and fitted to the decision, so their numbers are read again."""
    data, options = table.data, table.local.options
    rows = draw_rows(data.decision.codes, data.weights, seed)
    source = table.source.take(data.positions(rows))
    described = table.backend.describe(table.backend.condition_positions)
    columns = data.columns.take(data.attributes)
    given_cuts = set(map(source.locate, options.cuts or ()))

    def cells(attribute: int) -> Cells:
        encoder, codes = described[attribute].encoder, columns[attribute].codes[rows]
        position = table.backend.condition_positions[attribute]
        if encoder.binned and options.bins == "auto" and position not in given_cuts:
            column, distinct = code_cells(source.fetch(position))
            # The table has accepted these cells, so whatever is no number is missing.
            numbers = replace(encoder, lenient=True).read(distinct, encoder.kind, source)
            return Cells(numbers.take(column.codes), ordered=True)
        if encoder.n_ordered:
            return Cells(np.where(codes < encoder.n_ordered, codes, np.nan), ordered=True)
        return Cells(codes, ordered=False)

    work = data.n_rows * len(columns)
    return Sample.of(data, rows, parallel_map(cells, data.attributes, cells=work // 16))
