"""What the commands `significance`, `bireducts` and `compare` print."""

from collections import Counter
from typing import Any

from pawlak.analysis.bireducts import Bireducts
from pawlak.analysis.significance import Significance
from pawlak.views.layout import BLANK, Blocks, bar, footnote, grid, labelled, left_out
from pawlak.views.text import heading
from pawlak.views.wording import counted, listing, percent, printable

MOST_LINES = 30
UNITS = {
    "entropy": "Bits of entropy removed",
    "positive-region": "Share of the rows decided",
    "conflicts": "Share of the conflicting pairs told apart",
    "accuracy": "Accuracy gained",
}


def significance_text(found: Significance) -> Blocks:
    """The heaviest attributes, and how their weights are formed."""
    yield from heading(found.table)
    caution = "This describes these rows, noise included. To predict new rows, run pawlak select"
    total = "Weights", f"{UNITS[found.measure]} by all columns: {found.total:.4g}"
    yield labelled(("Note", caution), total) if found.table.decision else labelled(total)
    yield BLANK
    rows = [
        (printable(name), f"{lost:.4f}", f"{alone:.4f}", f"{weight:.4f}", bar(weight))
        for name, lost, alone, weight in found.scores[:MOST_LINES]
    ]
    yield grid(["attribute", "lost without it", "alone", "weight", ""], rows, "lrrrl")
    yield from left_out(len(found), MOST_LINES, "attribute")
    orders = "all their orders" if found.is_exact else "random orders"
    yield footnote(f"A weight is the share that a column adds to those before it, over {orders}.")


def bireducts_text(found: Bireducts) -> Blocks:
    """The different sets of attributes that were drawn, the smallest first."""
    yield from heading(found.table)
    drawn = Counter(each.attributes for each in found)
    coverage = {each.attributes: each.coverage for each in found}
    yield labelled(
        (
            "Bireducts",
            f"{len(found):,} drawn, with {counted(len(drawn), 'different set')} of attributes.",
        )
    )
    yield BLANK
    smallest = sorted(drawn, key=lambda names: (len(names), -coverage[names]))[:MOST_LINES]
    rows = [[percent(coverage[s]), f"{drawn[s]:,}", listing(s) or "(none)"] for s in smallest]
    yield grid(["rows decided", "times drawn", "attributes"], rows, "rrl")
    yield from left_out(len(drawn), MOST_LINES, "set")


def comparison_text(results: list[dict[str, Any]]) -> Blocks:
    """A line for each table and method, and then why any of them failed."""
    rows = [(printable(row["table"]), row["method"], *_figures(row)) for row in results]
    yield grid(["table", "method", "length", "seconds", "accuracy"], rows, "llrrr")
    for row in results:
        if row["error"]:
            yield footnote(printable(f"{row['table']}, {row['method']}: {row['error']}"))


def _figures(row: dict[str, Any]) -> tuple[str, str, str]:
    if row["error"]:
        return "", "", "failed"
    length = f"{row['length']:,} of {row['attributes']:,}"
    return length, f"{row['seconds']:.3f}", f"{row['accuracy']:.1%} ± {100 * row['deviation']:.1f}"
