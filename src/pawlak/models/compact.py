"""A short decision list that tolerates noise. Cross-validation sets the price of a condition."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from pawlak import progress
from pawlak.kernels.rules.space import Floats
from pawlak.kernels.runtime.threads import parallel_map
from pawlak.models.clauses import as_boxes
from pawlak.models.examples import Examples
from pawlak.models.list_search import OPENINGS, Draft, Goal, Opening, best_list, trial_list
from pawlak.models.rules import Rules
from pawlak.models.schema import Schema
from pawlak.models.training import Training
from pawlak.models.tuning import ClassTotals, Trial, best_trial, nested_totals, penalised_losses

# Prices are in errors a bit, and a condition takes about 8 bits.
LOWEST_PRICE, PRICE_STEP = 0.1, 1.7
MOST_SEARCHED_ROWS, MOST_REVISED_ROWS = 30_000, 200_000
SMOOTHINGS = np.geomspace(1, 128, 22)

Fold = tuple[Examples, Examples]


def compact_rules(training: Training, goal: Goal) -> Rules:
    """Learn the list, with a note on how such lists did on held-out rows."""
    examples = Examples.of(training)
    folds = [(part.thinned(MOST_SEARCHED_ROWS), held_out) for part, held_out in examples.folds()]
    draft, answers = goal.empty_list(examples), None
    goal = replace(goal, smoothing=SMOOTHINGS[0])
    if folds:
        prices, drafts, trials = zip(*_trials(folds, goal), strict=True)
        loss = partial(_loss, goal)
        best = best_trial(trials, loss)
        goal = replace(goal, smoothing=_best_smoothing(drafts[best], folds))
        answers = nested_totals(trials, loss)
        is_for_accuracy = goal.target is None and goal.costs is None
        if answers.beats_chance() and (answers.beats_guess() or not is_for_accuracy):
            searched = examples.thinned(MOST_REVISED_ROWS)
            draft = best_list(searched, goal, prices[best], drafts[best])
    draft, counts = _within_limits(draft, examples, goal)
    schema, boxes = as_boxes(training.schema, examples.space, draft.clauses)
    # Evidence is put back in the units of the table's own weights.
    unit = schema.class_counts.sum() / examples.weights.sum()
    costs = draft.costs
    if goal.target is not None:
        # A part of the list keeps the default, however many of the target's rows it leaves.
        costs = np.where(np.arange(len(costs)) == draft.default, 1.0, 0.0)
    found = Rules.counted(
        schema,
        "compact",
        boxes,
        draft.decisions,
        counts * unit,
        smoothing=np.array([goal.smoothing * unit]),
        costs=costs,
    )
    if answers is None or not draft.clauses:
        notes: tuple[str, ...] = ("No rule was found that beats a guess on held-out rows.",)
        if answers and answers.beats_chance() and goal.target is None:
            notes += ("The columns do say something. Name a rare class as the target to see what.",)
        return replace(found, notes=notes)
    notes = (answers.note(), *_class_notes(answers, schema, goal))
    return replace(found, notes=notes, held_out_accuracy=answers.accuracy)


def _trials(folds: Sequence[Fold], goal: Goal) -> Iterator[tuple[float, list[Draft], Trial]]:
    """Lists at ever lower prices, until two in a row have been clearly worse than the best."""
    weights = folds[0][0].class_weights
    highest = max(8, (weights.sum() - weights.max()) / 40)
    earlier: list[Draft | None] = [None] * len(folds)
    trials: list[Trial] = []
    is_worse = [False]

    def tried(price: float, opening: Opening | None, fold: int) -> tuple[Draft, ClassTotals]:
        part, held_out = folds[fold]
        draft = earlier[fold] = trial_list(part, goal, price, earlier[fold], opening)
        return draft, ClassTotals.of(held_out, draft.decisions[draft.deciders(held_out)])

    for step in range(round(np.log(highest) / np.log(PRICE_STEP)), -1, -1):
        progress.report(f"Testing rule lists on held-out rows: round {len(trials) + 1}")
        price, cells = LOWEST_PRICE * PRICE_STEP**step, folds[0][0].grid.codes.size
        # Once lists have begun to fit the noise, the next price is tried only to confirm that.
        opening = None if is_worse[-1] else OPENINGS[len(trials) % len(OPENINGS)]
        drafts, answers = zip(
            *parallel_map(partial(tried, price, opening), range(len(folds)), cells=cells),
            strict=True,
        )
        lengths = [np.count_nonzero(clause.bits) for each in drafts for clause in each.clauses]
        trials.append(Trial(answers, sum(lengths) / len(folds)))
        yield price, list(drafts), trials[-1]
        so_far = penalised_losses(trials, partial(_loss, goal))
        is_worse = (so_far > so_far.min() + np.sqrt(so_far.min()) / 4).tolist()
        if all(is_worse[-2:]):
            return


def _loss(goal: Goal, answers: ClassTotals) -> float:
    """How badly the answers serve the goal, on the scale of a count of errors."""
    actual, target = answers.actual, goal.target
    if goal.costs is None:
        return answers.errors if target is None else 2 * actual[target] * (1 - answers.f1(target))
    missed = goal.costs * (actual - answers.correct)
    if target is not None:
        is_other = np.arange(len(actual)) != target
        mean_cost = goal.costs[is_other] @ actual[is_other] / (actual[is_other].sum() or 1)
        missed = missed[target] + mean_cost * (answers.predicted - answers.correct)[target]
    return float(missed.sum() * actual.sum() / (goal.costs @ actual))


def _best_smoothing(drafts: Sequence[Draft], folds: Sequence[Fold]) -> float:
    """The smoothing under which rules' confidence best foretells their held-out rows."""
    likelihood = np.zeros(len(SMOOTHINGS))
    for draft, (part, held_out) in zip(drafts, folds, strict=True):
        seen, new = draft.counts(part), draft.counts(held_out)
        right = new[np.arange(len(new)), draft.decisions]
        confidence = _confidence(draft, seen, SMOOTHINGS[:, None]).clip(1e-9, 1 - 1e-9)
        likelihood += np.log(confidence) @ right + np.log1p(-confidence) @ (new.sum(axis=1) - right)
    return float(SMOOTHINGS[likelihood.round(6).argmax()])


def _confidence(draft: Draft, counts: Floats, smoothing: float | Floats) -> Floats:
    right = counts[np.arange(len(counts)), draft.decisions]
    shares = counts.sum(axis=0)[draft.decisions] / counts.sum()
    return np.asarray((right + smoothing * shares) / (counts.sum(axis=1) + smoothing))


def _within_limits(draft: Draft, examples: Examples, goal: Goal) -> tuple[Draft, Floats]:
    """The list and its counts, without rules that lost too many rows to earlier ones."""
    while True:
        counts = draft.counts(examples)
        right = counts[np.arange(len(counts)), draft.decisions]
        fails = (right < goal.limits.least_support) | (right == 0)
        fails |= _confidence(draft, counts, goal.smoothing) < goal.limits.min_confidence
        if not fails[:-1].any():
            if goal.target is None and counts[-1].any():
                draft = draft._replace(default=int((counts[-1] * draft.costs).argmax()))
            return draft, counts
        first = fails.argmax()
        draft = draft._replace(clauses=draft.clauses[:first] + draft.clauses[first + 1 :])


def _class_notes(answers: ClassTotals, schema: Schema, goal: Goal) -> list[str]:
    """How the target fared, or else the rarest class if costs were given."""
    if goal.target is None and goal.costs is None:
        return []
    code = int(schema.class_counts.argmin()) if goal.target is None else goal.target
    actual, predicted, correct = (each[code] for each in answers)
    return [
        f"For {schema.classes[code]!r} on held-out rows: "
        f"precision {correct / (predicted or 1):.1%}, recall {correct / (actual or 1):.1%}, "
        f"F1 {answers.f1(code):.2f}."
    ]
