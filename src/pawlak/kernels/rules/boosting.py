"""Gradient boosting of rules under the multinomial log loss.

Each rule is grown on a sample of the rows and of the attributes, to fit one class's residuals. It
then adds a vote to that class's log odds wherever it holds.
"""

import math
from typing import NamedTuple

import numpy as np

from pawlak.kernels.partition.columns import Ints, Rows
from pawlak.kernels.rules.space import Floats, Space
from pawlak.kernels.runtime.bits import signed, unsigned
from pawlak.kernels.runtime.compile import kernel, step

# Votes are whole multiples of this, so that their sums are the same in any database.
VOTE_UNIT = 1 / 1024
# The longest Newton step, in log odds.
MOST_STEP = 4.0
LEAST_USUAL_RESIDUAL = 0.1
# How often to look again at which classes need rules the most.
ROUNDS_PER_SURVEY = 8
# Excluding one value means listing all the others, which is not done for more than this many.
MOST_NEGATED_VALUES = 64
# The columns of a condition. One that is negated holds for every code outside its range.
ATTRIBUTE, LOW, HIGH, NEGATED = range(4)


class Settings(NamedTuple):
    """How rules are grown and weighed.

    A vote is `rate` times a Newton step, with `ridge` added to the curvature. A rule is grown on
    at most `row_share` of the rows and about `most_rows`, and each condition chooses among
    `n_drawn` attributes.
    """

    rate: float
    ridge: float
    row_share: float
    most_rows: int
    n_drawn: int
    least_support: float
    min_confidence: float


class Fit(NamedTuple):
    """Class c has the probability `odds[c, row] / totals[row]`."""

    labels: Ints
    weights: Floats
    odds: Floats
    totals: Floats


class Batch(NamedTuple):
    """Room for some rules. One that gets no vote is to be left out."""

    conditions: Ints
    lengths: Ints
    decisions: Ints
    votes: Ints
    counts: Floats


class _Sample(NamedTuple):
    """The rows that a rule is grown on, each row's slope and curvature, and room to work in."""

    rows: Rows
    derivatives: Floats
    attributes: Ints
    sums: Floats


@step
def _holding(space: Space, condition: Ints, rows: Rows, count: int) -> int:
    """Move those of the first `count` rows that meet a condition to the front, and count them."""
    a, low, high = unsigned(condition[ATTRIBUTE]), condition[LOW], condition[HIGH]
    is_negated, kept = condition[NEGATED] == 1, 0
    for place in range(count):
        row = rows[place]
        code = signed(space.codes[row, a])
        rows[unsigned(kept)] = row
        kept += ((low <= code) & (code <= high)) != is_negated
    return kept


@step
def _gain(slope: float, curvature: float, ridge: float) -> float:
    """Twice the fall in the loss from a Newton step. It is negative if the step would be."""
    return slope * abs(slope) / (curvature + ridge)


@step
def _best_condition(
    space: Space, a: int, sums: Floats, ridge: float, least: float, shift: float, condition: Ints
) -> float:
    """Write the best condition on an attribute if its gain is over `least`, and give that gain.

    `sums` has each code's slope and curvature. A threshold goes a share `shift` of the way through
    the empty bins around it.
    """
    size, n_bins = space.offsets[a + 1] - space.offsets[a], space.n_bins[a]
    slope = curvature = 0.0
    for code in range(n_bins if n_bins else size):
        slope, curvature = slope + sums[code, 0], curvature + sums[code, 1]
    low, high, is_negated = -1, -1, False
    slope_below = curvature_below = 0.0
    previous = -1
    for code in range(size):
        if not sums[code, 1]:
            continue
        if code >= n_bins:
            gain = _gain(sums[code, 0], sums[code, 1], ridge)
            if gain > least:
                least, low, high, is_negated = gain, code, code, False
            gain = _gain(slope - sums[code, 0], curvature - sums[code, 1], ridge)
            if gain > least and not n_bins and size <= MOST_NEGATED_VALUES:
                least, low, high, is_negated = gain, code, code, True
            continue
        if previous >= 0:
            gain = _gain(slope_below, curvature_below, ridge)
            if gain > least:
                least, low, high = gain, 0, previous + int(shift * (code - previous))
            gain = _gain(slope - slope_below, curvature - curvature_below, ridge)
            if gain > least:
                least, low, high = gain, previous + int(shift * (code - previous)) + 1, n_bins - 1
        slope_below, curvature_below = slope_below + sums[code, 0], curvature_below + sums[code, 1]
        previous = code
    if low >= 0:
        condition[ATTRIBUTE], condition[LOW], condition[HIGH] = a, low, high
        condition[NEGATED] = is_negated
    return least


@kernel
def _shortfalls(fit: Fit) -> Floats:
    """For each class, the probability that its own rows lack."""
    labels, weights, odds, totals = fit
    shortfalls = np.zeros(len(odds))
    for row in range(len(labels)):
        shortfalls[labels[row]] += weights[row] * (1 - odds[labels[row], row] / totals[row])
    return shortfalls


@step
def _draw(amounts: Floats, share: float) -> int:
    """The item within which a share of the amounts' sum is reached."""
    mark = 0.0
    for amount in amounts:
        mark += share * amount
    item = 0
    while item < len(amounts) - 1 and mark >= amounts[item]:
        item, mark = item + 1, mark - amounts[item]
    return item


@kernel
def _draw_rows(
    fit: Fit, decision: int, share: float, usual: float, rng: np.random.Generator, sample: _Sample
) -> int:
    """Fill the sample, and give its size.

    A row whose residual is below the `usual` one is drawn less often, and then counts for more.
    """
    # The next row is drawn once the chance of having drawn none falls below a random mark.
    count, none_drawn, mark = 0, 1.0, rng.random()
    for row in range(len(fit.labels)):
        chance = fit.odds[decision, row] / fit.totals[row]
        residual = (fit.labels[row] == decision) - chance
        frequency = min(1.0, fit.weights[row] * abs(residual) * (1 / usual))
        none_drawn *= 1 - share * frequency
        if none_drawn < mark:
            weight = fit.weights[row] / frequency
            sample.derivatives[row, 0] = weight * residual
            sample.derivatives[row, 1] = weight * max(chance * (1 - chance), 1e-9)
            sample.rows[count] = row
            count, none_drawn, mark = count + 1, 1.0, rng.random()
    return count


@kernel
def _grow(
    space: Space,
    sample: _Sample,
    count: int,
    settings: Settings,
    rng: np.random.Generator,
    conditions: Ints,
) -> int:
    """Add the best condition for as long as that raises the gain, and give their number."""
    rows, derivatives, attributes, sums = sample
    offsets, drawn, gain = space.offsets, attributes[: settings.n_drawn], 0.0
    for length in range(len(conditions)):
        for place in range(len(drawn)):
            other = place + int(rng.random() * (len(attributes) - place))
            attributes[place], attributes[other] = attributes[other], attributes[place]
            for slot in range(offsets[drawn[place]], offsets[drawn[place] + 1]):
                sums[slot, 0] = sums[slot, 1] = 0
        for row in rows[:count]:
            slope, curvature = derivatives[row, 0], derivatives[row, 1]
            for a in drawn:
                own = unsigned(offsets[unsigned(a)]) + space.codes[row, unsigned(a)]
                sums[own, 0] += slope
                sums[own, 1] += curvature
        least, shift = gain * (1 + 1e-9) + 1e-9, rng.random()
        gain = least
        for a in drawn:
            by_code = sums[offsets[a] : offsets[a + 1]]
            gain = _best_condition(
                space, a, by_code, settings.ridge, gain, shift, conditions[length]
            )
        if gain == least:
            return length
        count = _holding(space, conditions[length], rows, count)
    return len(conditions)


@step
def _cast_vote(fit: Fit, decision: int, rows: Rows, settings: Settings, counts: Floats) -> int:
    """Count a rule's rows, and add its vote to the fit. It has none if it breaks a limit."""
    labels, weights, odds, totals = fit
    slope = curvature = matched = 0.0
    for row in rows:
        chance = odds[decision, row] / totals[row]
        slope += weights[row] * ((labels[row] == decision) - chance)
        curvature += weights[row] * chance * (1 - chance)
        counts[labels[row]] += weights[row]
        matched += weights[row]
    least_right = max(settings.least_support, settings.min_confidence * matched)
    if slope <= 0 or counts[decision] < least_right:
        return 0
    vote = round(settings.rate * min(slope / (curvature + settings.ridge), MOST_STEP) / VOTE_UNIT)
    growth = math.expm1(vote * VOTE_UNIT)
    for row in rows:
        totals[row] += odds[decision, row] * growth
        odds[decision, row] += odds[decision, row] * growth
    return int(vote)


@kernel
def add_rules(
    space: Space, fit: Fit, settings: Settings, rng: np.random.Generator, batch: Batch
) -> None:
    """Fill a batch of zeros with the next rules, and bring the fit up to date."""
    n_rows, shortfalls = len(fit.labels), np.empty(len(fit.odds))
    rows, attributes = np.empty(n_rows, np.uint32), np.arange(len(space.n_bins))
    sample = _Sample(rows, np.empty((n_rows, 2)), attributes, np.empty((space.offsets[-1], 2)))
    for rule in range(len(batch.votes)):
        if rule % ROUNDS_PER_SURVEY == 0:
            shortfalls = _shortfalls(fit)
        decision, conditions = _draw(shortfalls, rng.random()), batch.conditions[rule]
        usual = max(LEAST_USUAL_RESIDUAL, 2 * shortfalls[decision] / settings.most_rows)
        count = _draw_rows(fit, decision, settings.row_share, usual, rng, sample)
        length = _grow(space, sample, count, settings, rng, conditions)
        if length:
            for row in range(n_rows):
                rows[row] = row
            count = n_rows
            for place in range(length):
                count = _holding(space, conditions[place], rows, count)
            batch.votes[rule] = _cast_vote(
                fit, decision, rows[:count], settings, batch.counts[rule]
            )
            batch.lengths[rule], batch.decisions[rule] = length, decision
