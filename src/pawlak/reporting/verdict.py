"""A report's first screen, in words for someone who has never heard of rough sets."""

import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pawlak.data.source import Name
from pawlak.reporting.findings import Findings
from pawlak.views.relation_words import words_for
from pawlak.views.wording import counted, listing, percent, shown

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


def outcome(findings: Findings) -> str:
    """What the page calls the decision."""
    return f"“{shown(findings.table.decision, sys.maxsize)}”"


def verdict(findings: Findings) -> Headline:
    """Which columns decide the outcome, and how completely."""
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
    rest = f"The other {others} can go, and just as many rows are settled."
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


def _some(names: Sequence[Name]) -> str:
    return listing([f"“{shown(name, sys.maxsize)}”" for name in names], 4)


def cautions(findings: Findings) -> Iterator[Caution]:
    """Warnings about contradictions, noise, overfitting and small samples."""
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
    sound = findings.beyond_chance if table.data.n_cases >= FEW_ROWS else ()
    if 0 < len(sound) < len(reduct):
        doubtful = [name for name in reversed(reduct.steps) if name not in sound]
        yield Caution(
            "Some of this may be noise.",
            f"The need for {_some(doubtful)} may come from a few odd rows: shuffled values did "
            "about as well.",
            "importance",
        )
    elif weak := reduct.weak_attributes:
        others, n_rows = reduct.without_weak_attributes
        rows = counted(n_rows, "row")
        yield Caution(
            "Some of this may be noise.",
            f"It takes {_some(weak)} to settle the last {rows}. "
            f"The other kept columns decide {percent(others)} on their own.",
            "importance",
        )
    if findings.has_choice and table.data.n_cases < FEW_ROWS:
        yield Caution(
            "The table is small.",
            f"With {counted(table.data.n_cases, 'row')}, columns can fit by luck.",
            "accuracy",
        )
