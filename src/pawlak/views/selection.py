"""A selection of columns, for people and for programs."""

from itertools import accumulate

from pawlak.analysis.selection import Selected, Selection
from pawlak.views.layout import BLANK, Blocks, bar, footnote, grid, labelled
from pawlak.views.records import Record, table_record
from pawlak.views.text import heading
from pawlak.views.wording import counted, listing, printable


def summary(found: Selection) -> str:
    """One sentence on what was selected."""
    if not any(each.significant for each in found.columns):
        verdict = "No column does better than chance: either none matters, or the rows are too few."
        return f"{verdict} These are only the likeliest." if found.columns else verdict
    size = f"{len(found):,} of {counted(len(found.table.conditions), 'column')}"
    return f"{size}, removing {found.gain:.0%} of the uncertainty about held-out rows."


def leak_warning(found: Selection) -> str:
    """The question to ask about the suspects."""
    verb = "nearly settles" if len(found.suspects) == 1 else "each nearly settle"
    return (
        f"{listing(found.suspects)} {verb} the decision alone, while the other columns come "
        "nowhere near. Is this known before the outcome? If not, it is a leak."
    )


def remark(column: Selected) -> str:
    """What else is known of a selected column."""
    remarks = [] if column.significant else ["no better than chance"]
    if column.together_with:
        remarks.append(f"together with {listing(column.together_with)}")
    if column.stand_ins:
        remarks.append(f"or use {listing(column.stand_ins)}")
    return "; ".join(remarks)


def selection_text(found: Selection) -> Blocks:
    """The selected columns and, if some are suspect, the selection without those."""
    yield from heading(found.table, with_consistency=False)
    if found.suspects:
        yield labelled(("Warning", leak_warning(found)))
        yield BLANK
    yield labelled(("Selected", summary(found)))
    yield from _columns(found)
    if (others := found.without_suspects) is not None:
        yield BLANK
        yield labelled(("Without", f"{listing(found.suspects)}: {summary(others)}"))
        yield from _columns(others)
    if found.columns:
        yield BLANK
        yield footnote(
            "Gain: the share of the uncertainty that a column removes, after those above."
        )


def _columns(found: Selection) -> Blocks:
    totals = accumulate(each.gain for each in found.columns)
    rows = [
        (printable(c.attribute), f"{c.gain:.1%}", bar(c.gain), f"{total:.1%}", remark(c))
        for c, total in zip(found.columns, totals, strict=True)
    ]
    if rows:
        yield BLANK
        yield grid(["column", "gain", "", "total", ""], rows, "lrlrl")


def selection_record(found: Selection) -> Record:
    """The columns with their figures, and the same again without any suspects."""
    others = found.without_suspects
    leaks = {
        "suspects": found.suspects,
        "without_suspects": None if others is None else _figures(others),
    }
    return table_record(found.table) | _figures(found) | leaks


def _figures(found: Selection) -> Record:
    columns = [each._asdict() for each in found.columns]
    return {"attributes": found.attributes, "gain": found.gain, "columns": columns}
