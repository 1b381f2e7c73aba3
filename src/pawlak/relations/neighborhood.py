"""Neighbourhood rough sets (Hu, Yu, Liu and Wu, 2008).

Numbers are scaled to [0, 1]. A row's neighbours are those within the radius, which includes the
radius itself, and it is decided if they all share its decision.
"""

from collections.abc import Sequence

import numpy as np

from pawlak.data.dataset import Dataset
from pawlak.kernels.binning.cuts import Numbers
from pawlak.kernels.partition.proximity import LARGEST_GAP, SUM_OF_SQUARES
from pawlak.options import Metric
from pawlak.relations.distance import DistanceRelation, Scale, points

# A distance that exceeds the radius by less than this share of it does so only by rounding.
ROUNDING = 1e-11
ROUND_RADII = [step / 10**power for power in range(1, 7) for step in (5, 2, 1)]
# A radius is too large if it decides under this share of the rows that a radius of 0 does.
TOO_FEW, ENOUGH = 0.1, 0.5


class Neighborhood(DistanceRelation):
    """An attribute set tells two rows apart if they are further apart on it than the radius."""

    def __init__(
        self, data: Dataset, scales: Sequence[Scale], radius: float, metric: Metric
    ) -> None:
        self.scales, self.radius, self.metric = scales, radius, metric
        self.option = "relation=neighborhood" if metric == "chebyshev" else f"metric={metric}"
        limit, cells = radius * (1 + ROUNDING), points(data, scales, self._scaled)
        if metric == "chebyshev":
            super().__init__(data, cells, np.zeros(len(scales)), LARGEST_GAP, limit)
        else:
            super().__init__(data, cells, np.zeros(len(scales)), SUM_OF_SQUARES, limit**2)

    def _scaled(self, attribute: int) -> Numbers:
        numbers, _, rounding, _ = self.scales[attribute]
        assert numbers is not None
        if not self.radius or len(numbers) == 1:
            return np.arange(len(numbers), dtype=np.float64)
        # Halves cannot overflow. The range is widened by as much as rounding can add to a gap.
        above_least = numbers / 2 - numbers[0] / 2
        return np.asarray(above_least / (above_least[-1] + rounding / self.radius))

    def better_radius(self) -> tuple[float, float] | None:
        """If almost no row is decided, the largest round radius that helps, and what it decides."""

        def decided_within(radius: float) -> float:
            other = Neighborhood(self.data, self.scales, radius, self.metric)
            return other.count_decided(other.boundary())

        decided = self.count_decided(self.boundary())
        if decided >= TOO_FEW * self.data.total_weight:
            return None
        if decided >= TOO_FEW * (most := decided_within(0)):
            return None
        smaller = ((r, decided_within(r)) for r in ROUND_RADII if r < self.radius)
        return next((each for each in smaller if each[1] >= ENOUGH * most), (0, most))
