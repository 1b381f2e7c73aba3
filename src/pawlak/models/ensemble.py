"""An ensemble of many weak rules that vote, made by gradient boosting."""

from dataclasses import replace

import numpy as np

from pawlak import progress
from pawlak.errors import require_count
from pawlak.kernels.partition.columns import Ints
from pawlak.kernels.rules.boosting import VOTE_UNIT, Batch, Fit, Settings, add_rules
from pawlak.kernels.trees.grid import Boxes, starts_of
from pawlak.models.clauses import with_first
from pawlak.models.examples import Examples
from pawlak.models.rules import Rules
from pawlak.models.schema import Schema
from pawlak.models.training import Limits, Training
from pawlak.relations.equality import Equality

# The learning rate, and the L2 penalty on a rule's vote.
RATE, RIDGE = 0.2, 20.0
# Each rule is grown on this share of the rows, up to a limit.
ROW_SHARE, MOST_SAMPLED_ROWS = 0.8, 4000
MOST_CONDITIONS = 10
# Each condition chooses among half of the attributes, or in a wide table their square root.
MOST_DRAWN = 30
# The rounds for two classes and a few hundred rows. They grow slowly with both.
FEWEST_ROUNDS, MOST_ROUNDS = 1000, 8000
ROWS_PER_CALL = 2_000_000


def boosted_rules(training: Training, n_rules: int | None, limits: Limits, seed: int) -> Rules:
    """Boost rules. They are listed by falling vote, and then come the classes' priors."""
    Equality.required(training.relation, "Boosting")
    examples = Examples.of(training)
    width, n_classes = len(examples.grid.sizes), examples.n_classes
    if n_rules is None:
        growth = (n_classes / 2) ** 0.5 * max(1, len(examples) / 300) ** 0.25
        n_rules = min(MOST_ROUNDS, round(FEWEST_ROUNDS * growth))
    n_rules = require_count("n_rules", n_rules, 1)
    longest = MOST_CONDITIONS if limits.max_length is None else int(limits.max_length)
    settings = Settings(
        RATE,
        # With more classes each has less curvature, which the ridge must not swamp.
        RIDGE * (2 / n_classes) ** 1.5,
        ROW_SHARE,
        MOST_SAMPLED_ROWS,
        min(width, round(max(2, width**0.5, min(width / 2, MOST_DRAWN)))),
        float(limits.least_support),
        float(limits.min_confidence),
    )
    shares = examples.class_weights
    priors = 1 + (np.log(shares / shares.min()) / VOTE_UNIT).round().astype(np.int64)
    odds = np.exp(priors * VOTE_UNIT)[:, None].repeat(len(examples), axis=1)
    fit = Fit(examples.labels, examples.weights, odds, odds.sum(axis=0))
    batch = Batch(
        np.zeros((n_rules, min(longest, MOST_CONDITIONS), 4), np.int64),
        lengths=np.zeros(n_rules, np.int64),
        decisions=np.zeros(n_rules, np.int64),
        votes=np.zeros(n_rules, np.int64),
        counts=np.zeros((n_rules, n_classes)),
    )
    rng, step = np.random.default_rng(seed), 1 + ROWS_PER_CALL // (len(examples) + width)
    for first in range(0, n_rules, step):
        progress.report(f"Boosting rules: {first:,} of {n_rules:,}")
        part = Batch._make(each[first : first + step] for each in batch)
        add_rules(examples.space, fit, settings, rng, part)

    batch = Batch._make(each[batch.votes > 0] for each in batch)
    schema, boxes = _as_boxes(training.schema, batch)
    firsts, votes = _merged(boxes, batch)
    unconditional = Boxes(np.zeros(n_classes + 1, np.int64), boxes.tests[:0])
    counts = np.vstack([batch.counts[firsts], np.tile(shares, (n_classes, 1))])
    return Rules.counted(
        schema,
        "boosting",
        Boxes.join([boxes.take(firsts), unconditional]),
        np.append(batch.decisions[firsts], np.arange(n_classes)),
        counts * schema.class_counts.sum() / shares.sum(),
        votes=np.append(votes, priors),
        vote_unit=np.array([VOTE_UNIT]),
    )


def _as_boxes(schema: Schema, batch: Batch) -> tuple[Schema, Boxes]:
    """The rules with one range for each encoder that they test, and a schema of those encoders."""
    rule, place = (np.arange(batch.conditions.shape[1]) < batch.lengths[:, None]).nonzero()
    attribute, low, high, negated = batch.conditions[rule, place].T
    sizes = np.array([len(encoder.values) for encoder in schema.encoders], np.int64)
    last, is_negated, span = sizes[attribute] - 1, negated == 1, int(sizes.max(initial=1))
    # To exclude a value from the middle, a copy of the encoder moves it to the front.
    moved = np.where(is_negated & (low < last), low, 0)
    high = np.where(is_negated, last - (low == last), high)
    low = np.where(is_negated, low < last, low)
    keys, number = np.unique(attribute * span + moved, return_inverse=True)
    encoders = tuple(
        with_first(schema.encoders[a], [code] if code else [])
        for a, code in (divmod(key, span) for key in keys.tolist())
    )
    pairs, merged = np.unique(rule * len(keys) + number, return_inverse=True)
    rule_of, encoder_of = np.divmod(pairs, max(len(keys), 1))
    tests = np.column_stack([encoder_of, np.zeros_like(pairs), np.full_like(pairs, span)])
    np.maximum.at(tests[:, 1], merged, low)
    np.minimum.at(tests[:, 2], merged, high)
    lengths = np.bincount(rule_of, minlength=len(batch.votes))
    return replace(schema, encoders=encoders), Boxes(starts_of(lengths), tests.astype(np.int32))


def _merged(boxes: Boxes, batch: Batch) -> tuple[Ints, Ints]:
    """One of each set of equal rules and the sum of their votes, the largest first."""
    box_numbers = np.unique(boxes.sort_keys(), return_inverse=True)[1]
    keys = batch.decisions * len(box_numbers) + box_numbers
    _, firsts, same = np.unique(keys, return_index=True, return_inverse=True)
    votes = np.bincount(same, batch.votes, len(firsts)).astype(np.int64)
    order = np.lexsort((firsts, -votes))
    return firsts[order], votes[order]
