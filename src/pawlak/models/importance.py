"""How much of a model rests on each column."""

from collections import defaultdict

import numpy as np

from pawlak.data.source import Name
from pawlak.kernels.partition.columns import Ints, Weights
from pawlak.kernels.trees.grid import owners_of
from pawlak.kernels.trees.nodes import NONE, Nodes
from pawlak.models.rules import Rules
from pawlak.models.tree import Tree


def importances(model: Rules | Tree) -> dict[Name, float]:
    """The tested columns' shares, which add up to 1."""
    attributes, amounts = _of_splits(model.nodes) if isinstance(model, Tree) else _of_rules(model)
    shares: dict[Name, float] = defaultdict(float)
    sums = np.bincount(attributes, amounts) / (amounts.sum() or 1)
    for attribute in np.flatnonzero(sums).tolist():
        shares[model.schema.encoders[attribute].name] += float(sums[attribute])
    return shares


def _of_splits(nodes: Nodes) -> tuple[Ints, Weights]:
    """Each split's attribute, and the information that it gains."""
    tally, splits = nodes.tally, nodes.attribute != NONE
    owners = owners_of(tally.starts)
    entropy = np.bincount(owners, tally.counts * np.log(tally.totals[owners] / tally.counts))
    gains = entropy - np.bincount(nodes.parent[1:], entropy[1:], len(entropy))
    return nodes.attribute[splits], gains[splits].clip(0)


def _of_rules(rules: Rules) -> tuple[Ints, Weights]:
    """Each condition's attribute, and its equal share of what the rule adds to a guess.

    That is the rows which the rule gets right beyond those that chance would, times its vote.
    """
    amounts = np.array(
        [rule.correct * (1 - 1 / max(1, rule.lift)) * (rule.vote or 1) for rule in rules]
    )
    owners = owners_of(rules.boxes.starts)
    return rules.boxes.tests[:, 0].astype(np.int64), amounts[owners] / rules.boxes.lengths[owners]
