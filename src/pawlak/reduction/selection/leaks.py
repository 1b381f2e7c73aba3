"""Attributes that nearly settle the decision by themselves, as one made after it would."""

from collections.abc import Sequence

import numpy as np

from pawlak.data.dataset import Dataset
from pawlak.reduction.selection.sample import OTHER, Sample, by_frequency

# A suspect removes this share of the uncertainty alone, and all the others under half as much.
NEARLY_ALL, NOWHERE_NEAR = 0.7, 0.5


def nearly_settling(data: Dataset, sample: Sample, attributes: Sequence[int]) -> dict[int, float]:
    """Those of the attributes that remove `NEARLY_ALL` of the entropy alone, with their shares.

    Each row is predicted from the others that have its value or its bin, or are empty like it.
    """
    labels, weights, n_classes = sample.labels, sample.weights, len(sample.starts) - 1
    if n_classes < 2:
        return {}
    prior = (np.bincount(labels, weights) / weights.sum())[labels]
    entropy, found = -(weights * np.log(prior)).sum(), {}
    for attribute, (all_codes, _) in zip(attributes, data.columns.take(attributes), strict=True):
        codes = by_frequency(all_codes[sample.rows]).astype(np.int64)
        cells = labels * (OTHER + 1) + codes
        agreeing, alike = (np.bincount(keys, weights)[keys] - weights for keys in (cells, codes))
        left = -(weights * np.log((agreeing.clip(0) + prior) / (alike.clip(0) + 1))).sum()
        if left <= (1 - NEARLY_ALL) * entropy:
            found[attribute] = float(1 - left / entropy)
    return found
