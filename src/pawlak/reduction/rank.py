"""Attributes ranked by their part in many approximate reducts of random sub-tables."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from pawlak import progress
from pawlak.analysis.result import Result
from pawlak.data.frames import frame_in
from pawlak.data.source import Name, abridge
from pawlak.errors import require_count, require_seed
from pawlak.kernels.partition.cascade import Cascade
from pawlak.kernels.partition.columns import Column, Columns
from pawlak.kernels.runtime.spill import gather
from pawlak.kernels.runtime.threads import parallel_map
from pawlak.kernels.scoring.entropy import excess_gain
from pawlak.kernels.scoring.tiles import Tiles
from pawlak.reduction.measures import Quality
from pawlak.reduction.problem import analysing
from pawlak.reduction.prune import drop_needless
from pawlak.table.decision_table import DecisionTable

ROW_SHARE = 0.8
MOST_ROWS = 4096
FEWEST_TRIALS = 100
OFFERS = 10
TRIALS_AT_ONCE = 32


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
    """Every condition, the greatest gain first."""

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

    def to_frame(self, library: str = "pandas") -> Any:
        """The ranking as a "pandas", "polars" or "pyarrow" frame."""
        names, gains, frequencies = zip(*self.scores, strict=True)
        columns = {"attribute": list(map(str, names)), "gain": gains, "frequency": frequencies}
        return frame_in(library, pa.table(columns))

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

    By default there are at least 100 trials, and enough to offer each attribute 10 times.
    Each trial's reduct may lose `epsilon` of the information that its sub-table has.

    >>> table = DecisionTable({"a": [0, 1] * 20, "b": [0, 0, 1, 1] * 10, "d": [0, 0, 1, 1] * 10})
    >>> rank(table).attributes
    ('b', 'a')
    """
    if trials is not None:
        require_count("trials", trials, 1)
    with analysing(table, threads):
        n_attributes = len(table.conditions)
        width = min(n_attributes, max(4, round(2 * math.sqrt(n_attributes))))
        trials = trials or max(FEWEST_TRIALS, OFFERS * math.ceil(n_attributes / width))
        offers = _offers(n_attributes, width, trials, np.random.default_rng(require_seed(seed)))
        columns, decision = table.columns, table.decision_column
        offered, kept, gained = np.zeros((3, n_attributes))

        def run(number: int) -> dict[int, float]:
            rng = np.random.default_rng([seed, number])
            return _trial(columns.stream(offers[number]), decision, epsilon, rng)

        for first in range(0, trials, TRIALS_AT_ONCE):
            progress.report(f"Ranking: trial {first:,} of {trials:,}")
            numbers = range(first, min(first + TRIALS_AT_ONCE, trials))
            cells = min(table.n_rows, MOST_ROWS) * width * 4
            for number, gains in zip(numbers, parallel_map(run, numbers, cells=cells), strict=True):
                offered[offers[number]] += 1
                for place, gain in gains.items():
                    kept[offers[number][place]] += 1
                    gained[offers[number][place]] += gain
        means = (np.array([gained, kept]) / np.maximum(offered, 1)).tolist()
        scores = map(Ranked, table.conditions, *means)
        ordered = sorted(scores, key=lambda each: (-each.gain, -each.frequency))
        return Ranking(table, tuple(ordered), trials)


def _offers(
    n_attributes: int, width: int, trials: int, rng: np.random.Generator
) -> list[list[int]]:
    """Deal the attributes out, pack after shuffled pack, so that all are offered equally often."""
    offers: list[list[int]] = []
    while len(offers) < trials:
        pack = rng.permutation(n_attributes)
        offers += [hand.tolist() for hand in np.array_split(pack, math.ceil(n_attributes / width))]
    return offers


def _trial(
    offered: Iterator[Column], decision: Column, epsilon: float, rng: np.random.Generator
) -> dict[int, float]:
    """The gain of each offered column that is in this sub-table's approximate reduct."""
    n_rows = len(decision.codes)
    rows = np.sort(rng.choice(n_rows, min(MOST_ROWS, math.ceil(ROW_SHARE * n_rows)), replace=False))
    if n_rows > 2 * MOST_ROWS:
        columns = Columns.of([Column(gather(c, rows), size) for c, size in offered], len(rows))
        start = Cascade.start(decision.codes.take(rows))
    else:
        # Copying short columns would cost more than it saves.
        columns = Columns.of(list(offered), n_rows)
        start = Cascade.start(decision.codes, rows.astype(np.uint32))
    cascade, everything = start, range(len(columns))
    quality = Quality.of("entropy", start, start.refine(columns.stream(everything)))
    enough = quality.keeps_all_but(epsilon)
    tiles, gains = Tiles(columns, everything), dict[int, float]()
    while not enough(cascade):
        excess = excess_gain(tiles, cascade, int(rng.integers(2**62)))
        best = next(int(a) for a in (-excess).argsort(kind="stable") if a not in gains)
        gains[best] = max(int(excess[best]), 0) / quality.perfect
        cascade = cascade.refine([columns[best]])
    return {place: gains[place] for place in drop_needless(columns, start, list(gains), enough)}
