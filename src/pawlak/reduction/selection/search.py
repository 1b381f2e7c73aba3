"""Forward selection on held-out rows.

Each step adds a new attribute, a group that matters only together, or more strength to an attribute
that is already in. A step must gain more than the best of its many rivals would by chance.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pawlak import progress
from pawlak.kernels.partition.columns import Ints
from pawlak.reduction.selection.candidates import Candidates
from pawlak.reduction.selection.sample import Sample
from pawlak.reduction.selection.vote import STRENGTHS, Factor, Vote, scales_of

# A first step must gain log(rivals * classes / this) nats, which under 5% of noise tables allow.
FIRST_STEP_ODDS = 0.15
# Any step must gain this many nats, and this share of what can be gained.
LEAST_GAIN, LEAST_SHARE = 1.0, 0.002
# In few rows a gain is uncertain, so an attribute's gain alone counts too: by this many over the
# number of rows, up to a limit.
FEW_ROWS, MOST_WEIGHT_OF_ALONE = 100, 0.1
# A new attribute must clearly beat more strength for an old one.
NEW_DISCOUNT = 0.9
# An attribute that tells nothing alone must gain this many times the usual standard errors.
UNKNOWN_CAUTION = 1.2
# How many of the best estimates are worked out exactly, for new attributes and for old ones.
N_VERIFIED_NEW, N_VERIFIED_OLD = 5, 2
# Attributes whose distances correlate this much are copies, and this much are alike.
COPY, ALIKE = 0.95, 0.3
# A stand-in is alike, and has at least this share of an attribute's gain.
STAND_IN_SHARE = 0.8
MOST_STAND_INS = 5


class Choice(NamedTuple):
    """A selected attribute. `gain` is its share of all that could be gained, beyond chance."""

    attribute: int
    gain: float
    significant: bool
    partners: tuple[int, ...]
    stand_ins: tuple[int, ...]


class ForwardStep(NamedTuple):
    """Factors that could be added, and the nats that they gain, of which `chance` may be luck.

    Of the significant steps, the one with the most `merit` is taken.
    """

    factors: tuple[Factor, ...]
    gain: float
    chance: float
    significant: bool
    merit: float


def select_attributes(
    sample: Sample, allowed: Sequence[int], required: Sequence[int], k: int | None, seed: int
) -> list[Choice]:
    """The required attributes and then the best, until there are `k` or no more help."""
    if not allowed:
        return []
    search = ForwardSearch(sample, allowed, required, k, seed)
    for attribute in required:
        search.require(attribute)
    while search.advance():
        progress.report(f"Selecting: {len(search.gains):,} columns so far")
    choices = search.choices()
    # A slight step may open the way to a better one. Those that opened none are taken back.
    while k is None and len(choices) > max(len(required), 1):
        if search.gains[choices[-1].attribute] >= LEAST_GAIN or choices[-1].partners:
            break
        choices.pop()
    return choices


class ForwardSearch:
    """The state of one selection. `gains` has the nats of each chosen attribute, in order."""

    def __init__(
        self,
        sample: Sample,
        allowed: Sequence[int],
        required: Sequence[int],
        k: int | None,
        seed: int,
    ) -> None:
        self._sample, self._k, self._rng = sample, k, np.random.default_rng(seed)
        self._vote = Vote(sample)
        self._candidates = Candidates(self._vote, allowed, required, k, self._rng)
        self._is_copy = np.zeros(len(sample.codes), np.bool_)
        self._entered_by: dict[int, ForwardStep] = {}
        self._stand_ins: dict[int, list[int]] = {}
        self._estimates = self._candidates.first_gains.copy()
        self._needs_estimates = True
        self._group_merits = {
            tuple(Factor(a, scales_of(sample, a)[end], STRENGTHS[-1]) for a in group): math.inf
            for group in self._candidates.groups
            for end in (0, -1)
        }
        self.gains: Counter[int] = Counter()

    def require(self, attribute: int) -> None:
        """Add an attribute, whatever it gains."""
        views = np.flatnonzero(self._candidates.attributes == attribute)
        self._take(max(self._single_steps(views), key=lambda step: step.gain))

    def advance(self) -> bool:
        """Take the best step, and say whether there may be more."""
        room = math.inf if self._k is None else self._k - len(self.gains)
        if self.gains and self._needs_estimates:
            places = self._candidates.places_by_row
            self._estimates = self._vote.estimated_gains(places, self._rng).max(axis=1)
        steps = list(self._single_steps(self._shortlist(room)))
        good = [step for step in steps if step.significant]
        if not good and not self._needs_estimates:
            self._needs_estimates = True
            return True
        good += self._group_steps(room, max([0, *(step.merit for step in good)]))
        if not good and self._k is not None:
            good = [step for step in steps if len(step.factors) == len(self._new_in(step)) == 1]
        if good:
            self._take(max(good, key=lambda step: step.merit))
        return bool(good)

    def choices(self) -> list[Choice]:
        """The attributes so far."""
        return [
            Choice(
                attribute,
                max(self.gains[attribute], 0) / max(self._vote.attainable, 1e-9),
                step.significant,
                tuple(each.attribute for each in step.factors if each.attribute != attribute),
                tuple(a for a in self._stand_ins[attribute] if a not in self.gains),
            )
            for attribute, step in self._entered_by.items()
        ]

    def _new_in(self, step: ForwardStep) -> list[int]:
        return [each.attribute for each in step.factors if each.attribute not in self.gains]

    def _take(self, step: ForwardStep) -> None:
        candidates, new = self._candidates, self._new_in(step)
        alone = np.where(candidates.is_relevant, candidates.alone, 0)
        for attribute in sorted(new, key=lambda attribute: -alone[attribute]):
            likeness = candidates.likeness(attribute)
            self._is_copy[candidates.attributes[likeness > COPY]] = True
            self._stand_ins[attribute] = self._stand_ins_for(attribute, step, likeness)
            self._entered_by[attribute] = step
        # More strength changes the other gains little, so their estimates serve a while longer.
        self._needs_estimates = bool(new)
        # A group's members are credited with what each gains alone, and share the rest equally.
        credited = new or [factor.attribute for factor in step.factors]
        parts = alone[credited] + max(step.gain - alone[credited].sum(), 1e-9) / len(credited)
        shares = parts / parts.sum() * (step.gain - step.chance)
        self.gains.update(dict(zip(credited, shares.tolist(), strict=True)))
        self._vote.add(step.factors)

    def _stand_ins_for(
        self, attribute: int, step: ForwardStep, likeness: NDArray[np.float32]
    ) -> list[int]:
        """An attribute's copies, and the alike ones that would gain nearly as much in its step."""
        candidates = self._candidates
        order = (-likeness).argsort(kind="stable")
        order = order[~np.isin(candidates.attributes[order], [attribute, *self.gains])]
        found = order[likeness[order] > COPY]
        if step.significant and len(step.factors) == 1:
            is_close = (likeness > ALIKE) & (self._estimates > STAND_IN_SHARE / 2 * step.gain)
            if len(close := order[is_close[order]][: 2 * MOST_STAND_INS]):
                gains = self._vote.gains(candidates.places[close])[0].max(axis=1)
                found = np.append(found, close[gains >= STAND_IN_SHARE * step.gain])
        return list(dict.fromkeys(candidates.attributes[found].tolist()))[:MOST_STAND_INS]

    def _first_step_bar(self, size: int) -> float:
        n_rivals, n_classes = math.comb(self._candidates.count, size), len(self._sample.starts) - 1
        return math.log(n_rivals * n_classes / FIRST_STEP_ODDS)

    def _terms(self) -> tuple[NDArray[np.bool_], NDArray[np.float64], NDArray[np.float64]]:
        """For each view: whether it is old, the nats that may be luck, and a bonus to its merit."""
        candidates = self._candidates
        attributes = candidates.attributes
        is_old = np.isin(attributes, list(self.gains))
        if n_found := sum(step.significant for step in self._entered_by.values()):
            is_known = is_old | candidates.is_relevant[attributes]
            chance = np.where(is_known, LEAST_GAIN, candidates.chance(n_found))
        else:
            # Many attributes that each fall a little short are evidence too (Simes).
            bar = self._first_step_bar(1)
            bar -= math.log(max(candidates.n_passing(bar), 1))
            # Chance gains scatter more among many separate values.
            n_values = np.where(candidates.scales == 1, self._sample.n_values[attributes], 2)
            chance = bar + np.log(n_values.clip(2) / 2) / 2
        weight = min(MOST_WEIGHT_OF_ALONE, FEW_ROWS / len(self._sample.labels))
        bonus = np.where(is_old, 0, weight * candidates.alone[attributes].clip(0))
        return is_old, chance, bonus

    def _shortlist(self, room: float) -> Ints:
        """The views with the best estimates. A copy is offered only if `k` leaves no other way."""
        is_old, chance, bonus = self._terms()
        is_new = ~is_old & ~self._is_copy[self._candidates.attributes]
        if self._k is not None and not is_new.any():
            is_new = ~is_old
        order = (chance - bonus - self._estimates).argsort(kind="stable")
        new = order[is_new[order]][: N_VERIFIED_NEW if room > 0 else 0]
        return np.append(order[is_old[order]][:N_VERIFIED_OLD], new)

    def _single_steps(self, views: Ints) -> Iterator[ForwardStep]:
        candidates, (is_old, chance, bonus) = self._candidates, self._terms()
        exact = self._vote.gains(candidates.places[views])
        for view, gains, errors in zip(views, *exact, strict=True):
            passes = gains > max(chance[view], LEAST_SHARE * self._vote.attainable)
            if self.gains:
                # Once few rows vote, gains scatter more than likelihoods do.
                z = 1 if is_old[view] else math.sqrt(2 * chance[view])
                passes &= gains > z * errors * (UNKNOWN_CAUTION if chance[view] > LEAST_GAIN else 1)
            self._estimates[view] = gains.max()
            best = np.lexsort([gains, passes])[-1]
            factor = Factor(
                int(candidates.attributes[view]), float(candidates.scales[view]), STRENGTHS[best]
            )
            gain, luck = float(gains[best]), float(chance[view])
            merit = gain * (1 if is_old[view] else NEW_DISCOUNT) + bonus[view] - luck
            yield ForwardStep((factor,), gain, luck, bool(passes[best]), merit)

    def _group_steps(self, room: float, to_beat: float) -> Iterator[ForwardStep]:
        """The significant steps among the groups, whose merit is shared between their members.

        A group is slow to judge, so it is judged again only if its last merit could win.
        """
        for factors, last_merit in self._group_merits.items():
            new = [factor.attribute for factor in factors if factor.attribute not in self.gains]
            # The last member of a group shows its gain by itself.
            if 1 < len(new) <= room and last_merit > to_beat and not self._is_copy[new].any():
                chance, gain = self._first_step_bar(len(factors)), self._vote.gain_of(factors)
                merit = self._group_merits[factors] = (gain - chance) / len(factors)
                if merit > 0:
                    yield ForwardStep(factors, gain, chance, True, merit)
