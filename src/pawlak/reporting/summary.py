"""What a noisy table's report leads with: the columns that matter, some rules, and their test."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

from pawlak.analysis.selection import Selection, select
from pawlak.data.encoder import Bin
from pawlak.data.source import Name
from pawlak.models.answers import RANGE
from pawlak.models.evaluation import splits_of
from pawlak.models.induction import class_code, rules
from pawlak.models.model import Model
from pawlak.models.rules import Rules
from pawlak.models.scoring import Evaluation, HeldOutRule, evaluate_answers, evaluate_fitted
from pawlak.reporting.profiles import ValueGroup, profiles
from pawlak.table.decision_table import DecisionTable
from pawlak.views.sentences import value_words

# A column with under this share of the selection's gain is left out of the summary.
LEAST_GAIN_SHARE = 0.01
MOST_CHARTS = 6
MOST_CHARTED_OUTCOMES = 6
MOST_SENTENCES = 5
MOST_RULES, LONGEST_RULE = 12, 3
# One of this many parts of the rows is held back.
N_PARTS = 3


@dataclass(frozen=True, eq=False)
class Summary:
    """`model` was tested on rows that were "held back", on a "test" table, or on "this" one.

    `focus` is the outcome that matters most: the target, or the rarer of two.
    """

    selection: Selection
    model: Model
    evaluation: Evaluation
    tested_on: Literal["held back", "test", "this"]
    focus: Any
    outcomes: list[Any]
    profiles: dict[Name, list[ValueGroup]]

    @property
    def n_tested(self) -> float:
        """The weight of the rows that the model was tested on."""
        return self.evaluation.chosen.confusion.sum().item()  # type: ignore[no-any-return]

    @property
    def sentences(self) -> list[HeldOutRule]:
        """A few rules for as many outcomes as fit, with the focus and then the rarest first."""
        schema, n_seen = self.model.schema, Counter[Any]()
        rows_of = dict(zip(schema.classes, schema.class_counts.tolist(), strict=True))

        def priority(each: HeldOutRule) -> float:
            """Each outcome's first rule comes before any second one, except for the focus."""
            decision = each.rule.decision
            n_seen[decision] += 1
            return n_seen[decision] / (MOST_SENTENCES if decision == self.focus else 1)

        def reading_order(each: HeldOutRule) -> tuple[bool, float, int]:
            return each.rule.decision != self.focus, rows_of[each.rule.decision], each.number

        tested = (each for each in self.evaluation.rules() if each.rule.conditions)
        strongest = sorted(tested, key=lambda each: -each.rule.correct)
        return sorted(sorted(strongest, key=priority)[:MOST_SENTENCES], key=reading_order)

    @property
    def otherwise(self) -> HeldOutRule | None:
        """The default rule, if the sentences are all the others."""
        every = list(self.evaluation.rules())
        is_whole = len(every) == len(self.sentences) + 1
        return every[-1] if is_whole and not every[-1].rule.conditions else None

    def name_of(self, outcome: Any) -> str:
        """An outcome in words. The ranges of a continuous decision are known by their text."""
        backend = self.selection.table.backend
        if backend.describe(backend.decision_positions)[0].binned and (
            ends := RANGE.fullmatch(str(outcome))
        ):
            outcome = Bin(ends[2] or ends[4], ends[1] or ends[3])
        return value_words(outcome)

    def has_exceptions(self, held_out: HeldOutRule) -> bool:
        """Whether an earlier rule may give a row that meets this one another outcome."""
        earlier = range(held_out.number - 1 if isinstance(self.model, Rules) else 0)
        return any(self.model.rule(n).decision != held_out.rule.decision for n in earlier)


def main_columns(selection: Selection) -> list[Name]:
    """The selected columns that give over `LEAST_GAIN_SHARE` of the total gain."""
    least = LEAST_GAIN_SHARE * selection.gain
    return [each.attribute for each in selection.columns if each.significant and each.gain > least]


def summarise(
    table: DecisionTable,
    selection: Selection,
    model: Model | None,
    test: Any,
    target: Any,
    k: int | None,
    seed: int,
) -> Summary:
    """Test the model, or compact rules that are learnt from `table` without the test rows."""
    whole, values = selection.table, selection.table.decision_values
    commonest = [
        values[c] for c in (-whole.data.count_by(*whole.data.decision)).argsort(kind="stable")
    ]
    focus = commonest[-1] if len(values) == 2 else None
    focus = focus if target is None else values[class_code(values, target)]
    tested_on: Literal["held back", "test", "this"] = "test"
    if model is None:
        tested_on = "held back" if test is None else "test"
        training, answers = next(splits_of(table, test, N_PARTS, seed))
        model = _short_rules(training, k, focus, seed)
        evaluation = evaluate_answers(model, table, answers)
    else:
        tested_on = "this" if test is None else "test"
        evaluation = evaluate_fitted(model, whole if test is None else test)
    outcomes = [each for each in evaluation.classes if each in commonest[:MOST_CHARTED_OUTCOMES]]
    outcomes = outcomes if focus is None else [focus]
    charted = main_columns(selection) if k is None else selection.attributes
    charts = profiles(whole, charted[:MOST_CHARTS], outcomes)
    return Summary(selection, model, evaluation, tested_on, focus, outcomes, charts)


def _short_rules(training: DecisionTable, k: int | None, focus: Any, seed: int) -> Rules:
    """Rules that can be read aloud. Their columns are selected anew, without the test rows."""
    selection = select(training, k, seed=seed)
    useful = main_columns(selection) if k is None else selection.attributes
    rarest = training.data.count_by(*training.data.decision).min()
    return rules(
        training,
        "compact",
        attributes=useful or "all",
        target=focus if useful and focus in training.decision_values else None,
        max_rules=max(MOST_RULES, 2 * training.data.decision.size),
        # A rule on fewer rows would meet too few of the test rows to be judged.
        min_support=max(1, math.isqrt(int(rarest))),
        max_length=LONGEST_RULE if useful else 0,
    )
