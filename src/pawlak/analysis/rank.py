"""The attributes, best first."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa

from pawlak.analysis.arguments import analysing
from pawlak.analysis.result import Result
from pawlak.data.source import Name, abridge
from pawlak.errors import require_count, require_seed
from pawlak.reduction.rank import score_attributes
from pawlak.relations.equality import Equality
from pawlak.table.decision_table import DecisionTable


class Ranked(NamedTuple):
    """One attribute's standing over the trials that offered it.

    `frequency` is the share of them whose reduct kept it. `gain` is the mean share of the
    decision's entropy that it removed beyond what a shuffled copy did, and 0 where it was not kept.
    """

    attribute: Name
    gain: float
    frequency: float


@dataclass(frozen=True, repr=False)
class Ranking(Result):
    """The result of `rank`: a sequence of `Ranked` items, the greatest gain first.

    Attributes
    ----------
    trials : int
        How many samples were reduced.
    """

    scores: tuple[Ranked, ...]
    trials: int

    @property
    def attributes(self) -> tuple[Name, ...]:
        """The names, best first."""
        return tuple(each.attribute for each in self.scores)

    def __iter__(self) -> Iterator[Ranked]:
        return iter(self.scores)

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, place: Any) -> Any:
        return self.scores[place]

    def _tabulated(self) -> pa.Table:
        names, gains, frequencies = zip(*self.scores, strict=True)
        columns = {"attribute": list(map(str, names)), "gain": gains, "frequency": frequencies}
        return pa.table(columns)

    def __repr__(self) -> str:
        return f"<Ranking: {abridge([f'{a!r} {gain:.2g}' for a, gain, _ in self.scores], 6)}>"


def rank(
    table: DecisionTable,
    *,
    trials: int | None = None,
    epsilon: float = 0.1,
    seed: int = 0,
    threads: int | None = None,
) -> Ranking:
    """Score each attribute over approximate reducts of random samples of the rows and columns.

    Parameters
    ----------
    table : DecisionTable
        The table to analyse.
    trials : int, optional
        How many samples to reduce. By default at least 100, and enough to offer each attribute 10
        times.
    epsilon : float, default 0.1
        The share of its sample's information that each reduct may lose.
    seed : int, default 0
        Fixes the samples.
    threads : int, optional
        How many threads to use. Every core by default. No answer depends on it.

    Returns
    -------
    Ranking
        Every condition with its gain and frequency, best first.

    Examples
    --------
    >>> table = DecisionTable({"a": [0, 1] * 20, "b": [0, 0, 1, 1] * 10, "d": [0, 0, 1, 1] * 10})
    >>> rank(table).attributes
    ('b', 'a')
    """
    if trials is not None:
        require_count("trials", trials, 1)
    with analysing(table, threads):
        data = Equality.required(table.relation, "A ranking").data
        gains, frequencies, trials = score_attributes(data, trials, epsilon, require_seed(seed))
    scores = map(Ranked, table.conditions, gains, frequencies)
    return Ranking(table, tuple(sorted(scores, key=lambda s: (-s.gain, -s.frequency))), trials)
