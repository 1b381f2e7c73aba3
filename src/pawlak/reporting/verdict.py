"""A report's first screen, in words for someone who has never heard of rough sets."""

import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pawlak.data.source import Name
from pawlak.reporting.findings import Findings
from pawlak.reporting.summary import Summary, main_columns
from pawlak.views.relation_words import words_for
from pawlak.views.wording import amount, counted, listing, percent, shown, whole_percent

FEW_ROWS = 50
# Held-out accuracies that are closer than this are taken as equal.
MARGIN = 0.02
WIDE_GAP = 0.2


class Headline(NamedTuple):
    """The answer in one line, and what it means."""

    headline: str
    meaning: str


class Caution(NamedTuple):
    """A reason not to take the answer at face value, and the section that has the evidence."""

    title: str
    text: str
    section: str


class Tag(NamedTuple):
    """A short label, and the classes that style it."""

    text: str
    style: str


def outcome(findings: Findings) -> str:
    """What the page calls the decision."""
    return f"“{shown(findings.table.decision, sys.maxsize)}”"


def verdict(findings: Findings) -> Headline:
    """The page's answer: which columns matter if the table is noisy, or else which decide."""
    if findings.summary is None:
        return exact_verdict(findings)
    target, total = outcome(findings), len(findings.table.conditions)
    useful = main_columns(findings.summary.selection)
    if not useful:
        return Headline(
            f"No column predicts {target} better than chance",
            "Either none of them matters, or there are too few rows to tell.",
        )
    share = f"{len(useful):,} of the {total:,} columns" if len(useful) < total else "Every column"
    helps = "helps" if len(useful) in (1, total) else "help"
    rest = " Given these, the others add little or nothing."
    return Headline(
        f"{_quoted_names(useful[:1])} matters most for {target}",
        f"{share} {helps} to predict it on new rows."
        + (rest if len(useful) < total and findings.options.k is None else ""),
    )


def trust(summary: Summary) -> Headline:
    """How well the model did, beside guessing."""
    found, rows = summary.evaluation, "rows" if summary.tested_on == "this" else "new rows"
    subject = "The rules were" if found.model == "rules" else "The tree was"
    accuracy = (
        f"{subject} right on {whole_percent(found.accuracy)} of {amount(summary.n_tested)} {rows}. "
        f"Always guessing the commonest outcome gave {whole_percent(found.majority.accuracy)}."
    )
    if summary.focus not in found.classes:
        return Headline(accuracy, "")
    place, confusion = found.classes.index(summary.focus), found.chosen.confusion
    right = confusion[place, place]
    n_actual, n_predicted = confusion[place].sum(), confusion[:, place].sum()
    is_rare = n_predicted and not found.majority.confusion[place, place]
    focus = f"“{summary.name_of(summary.focus)}”"
    if summary.tested_on == "held back" and is_rare and found.accuracy < found.majority.accuracy:
        accuracy += f" But guessing finds no {focus}, which these rules were chosen to find."
    if not n_predicted or not n_actual:
        return Headline(
            accuracy,
            f"Rows with {focus}: {amount(n_actual)}. Rows given it: {amount(n_predicted)}.",
        )
    return Headline(
        accuracy,
        f"Of the {counted(n_actual, 'row')} with {focus}, {whole_percent(right / n_actual)} were "
        f"found. A prediction of {focus} was right {whole_percent(right / n_predicted)} of the "
        f"time, against {whole_percent(n_actual / summary.n_tested)} for rows picked at random.",
    )


def exact_verdict(findings: Findings) -> Headline:
    """Which columns decide the outcome of these very rows, and how completely."""
    table, reduct = findings.table, findings.reduct
    total, kept, target = len(table.conditions), len(reduct), outcome(findings)
    words = words_for(table)
    if table.data.decision.size == 1:
        same = f"has the same {target}" if table.decision else "is the same"
        return Headline(f"Every row {same}", "There is nothing to explain, so no column is needed.")
    if not reduct.positive_region:
        return Headline(
            f"No row's {target} follows for certain from the other columns",
            f"Every row is contradicted by another. {words.contradiction} The columns may still "
            "shift the odds.",
        )
    these, ending = ("this column", "s") if kept == 1 else ("these columns", "")
    subject = f"{kept:,} of the {total:,} columns"
    others = "column" if total - kept == 1 else f"{total - kept:,} columns"
    rest = f"Without the other {others}, just as many rows are settled."
    if kept == total:
        subject = "The one column" if total == 1 else f"All {total:,} columns together"
        rest = "No column can be spared."
    if not table.decision:
        return Headline(
            f"{subject} tell{ending} the rows apart",
            f"No outcome was named. Rows that agree on {these} agree on all that were used. {rest}",
        )
    where, meaning = "every row", f"A row is decided if {words.decided.format(these)}."
    if not findings.regions.is_consistent:
        where = f"{percent(reduct.dependency)} of the rows"
    elif words.is_equality:
        meaning = f"In this table, rows that agree on {these} always have the same outcome."
    return Headline(f"{subject} decide{ending} {target} in {where}", f"{meaning} {rest}")


def column_verdicts(findings: Findings) -> dict[Name, Tag]:
    """A word or two on each condition, the most important first."""
    reduct, summary = findings.reduct, findings.summary
    if summary is None:
        in_core = reduct.core.witnesses
        kinds = [
            ([name for name in reduct.steps if name in in_core], Tag("irreplaceable", "tag core")),
            (list(reduct.steps), Tag("kept", "tag")),
            (findings.stand_ins, Tag("says the same", "tag")),
            (list(findings.table.conditions), Tag("can go", "quiet")),
        ]
    else:
        columns, model = summary.selection.columns, summary.model
        kinds = [
            (list(summary.selection.suspects), Tag("may be a leak", "tag warning")),
            (main_columns(summary.selection), Tag("matters", "tag core")),
            (list(summary.selection), Tag("adds little", "tag")),
            ([name for c in columns for name in c.stand_ins], Tag("says the same", "tag")),
            ([model.schema.encoders[a].name for a in model.tested], Tag("in a rule", "tag")),
            (list(findings.table.conditions), Tag("not selected", "quiet")),
        ]
    verdicts: dict[Name, Tag] = {}
    for names, tag in kinds:
        verdicts |= {name: tag for name in names if name not in verdicts}
    return verdicts


def _quoted_names(names: Sequence[Name]) -> str:
    return listing([f"“{shown(name, sys.maxsize)}”" for name in names], 4)


def cautions(findings: Findings) -> Iterator[Caution]:
    """Warnings about leaks, contradictions, overfitting and small samples."""
    table, selection = findings.table, findings.selection
    if selection is not None and (others := selection.without_suspects) is not None:
        one, suspects = len(selection.suspects) == 1, _quoted_names(selection.suspects)
        without = (
            f"what matters is {_quoted_names(main_columns(others))}"
            if others
            else "nothing matters"
        )
        yield Caution(
            f"{'Is' if one else 'Are'} {suspects} known before the outcome?",
            f"{'It' if one else 'Each'} nearly settles the outcome alone, while the other columns "
            "come nowhere near. If it is filled in afterwards, it is a leak, and nothing here will "
            f"work in practice. Without {'it' if one else 'them'}, {without}.",
            "columns",
        )
    if findings.summary is None:
        yield from _about_the_reduct(findings)
    elif findings.summary.evaluation.balanced_accuracy < (
        findings.summary.evaluation.majority.balanced_accuracy + 2 * MARGIN
    ):
        yield Caution(
            "Do not rely on this to predict.",
            "In the test, it did about as well as always guessing the commonest outcome.",
            "accuracy",
        )
    if findings.selection is not None and table.data.n_cases < FEW_ROWS:
        yield Caution(
            "The table is small.",
            f"With {counted(table.data.n_cases, 'row')}, columns can fit by luck.",
            "accuracy",
        )


def _about_the_reduct(findings: Findings) -> Iterator[Caution]:
    table, reduct, regions = findings.table, findings.reduct, findings.regions
    if reduct.positive_region and not regions.is_consistent:
        binned = " Numbers in the same range count as the same." if table.has_bins else ""
        yield Caution(
            f"{counted(len(regions.boundary), 'row')} contradict each other.",
            f"{words_for(table).contradiction}{binned} "
            "That may be a typing error, or a cause that the table lacks.",
            "contradictions",
        )
    if accuracy := findings.accuracy:
        kept, whole = accuracy.reduct.accuracy, accuracy.all_attributes.accuracy
        if kept < accuracy.majority.accuracy + MARGIN and kept < 1:
            yield Caution(
                "Do not rely on this to predict.",
                "On rows they had not seen, the rules did about as well as always guessing the "
                "commonest outcome, or worse. The fit to this table may be chance.",
                "accuracy",
            )
        elif kept < reduct.dependency - WIDE_GAP:
            yield Caution(
                "It fits better than it predicts.",
                f"These columns decide {percent(reduct.dependency)} of this table, but predicted "
                f"only {percent(kept)} of the rows held back. Some of the fit may be chance.",
                "accuracy",
            )
        elif kept < whole - MARGIN:
            yield Caution(
                "To predict, keep more columns.",
                "The kept columns sum up this table, but all of them did better on new rows.",
                "accuracy",
            )
    if weak := reduct.weak_attributes:
        others, n_rows = reduct.without_weak_attributes
        yield Caution(
            "Some of this rests on few rows.",
            f"It takes {_quoted_names(weak)} to settle the last {counted(n_rows, 'row')}. "
            f"The other kept columns decide {percent(others)} on their own.",
            "importance",
        )
