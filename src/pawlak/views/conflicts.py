"""What the command `conflicts` prints."""

from itertools import islice

from pawlak.analysis.conflicts import Conflicts, Group
from pawlak.views.layout import BLANK, Blocks, footnote, grid, labelled
from pawlak.views.records import Record, table_record
from pawlak.views.relation_words import words_for
from pawlak.views.text import heading
from pawlak.views.wording import amount, counted, listing, shown

MOST_ROW_NUMBERS, MOST_SHOWN_COLUMNS = 6, 3
REMARKS = {"after binning": "equal only as bins", "by being empty": "has empty cells"}


def conflicts_text(found: Conflicts, most: int) -> Blocks:
    """The first groups, each with what its rows share and which of them dissent."""
    table = found.table
    yield from heading(table)
    columns = (
        "every column" if found.attributes == table.conditions else listing(found.attributes, 6)
    )
    conditions = (name for name in found.attributes if not table.is_set_aside(name))
    if any(table.attribute(name).encoder.binned for name in conditions):
        columns += " after binning"
    words = words_for(table)
    label = "Conflicts" if table.decision else "Repeats"
    if not found:
        outcome = f"agree on {listing(table.decision)}" if table.decision else "do not occur"
        none = f"Rows that agree on {columns} {outcome}"
        yield labelled((label, f"None. {none if words.is_equality else 'Every row is decided'}."))
        return
    groups = f"{counted(len(found), 'group')} of rows that agree on {columns}"
    if table.decision and not words.is_equality:
        summary = f"{counted(len(found), 'group')} of rows, by {columns}. {words.contradiction}"
    elif table.decision:
        summary = (
            f"{groups} but not on {listing(table.decision)}. Outside a majority: "
            f"{found.n_dissenting:,} of their {counted(found.n_rows, 'row')}."
        )
    else:
        summary = f"{groups}, with {counted(found.n_dissenting, 'row')} too many."
    yield labelled((label, summary))
    yield BLANK
    names = found.attributes if len(found.attributes) <= MOST_SHOWN_COLUMNS else ()
    header = [
        *map(shown, names),
        *(["majority", "dissenting rows"] if table.decision else ["first row", "repeats"]),
        "",
    ]
    rows = [
        [
            *(shown(table.source.cells(name, group.rows[:1])[0], 24) for name in names),
            *_summary(found, group),
            REMARKS.get(group.agreement, ""),
        ]
        for group in islice(found, most)
    ]
    yield grid(header, rows, "l" * len(header))
    if len(found) > most:
        hidden = counted(len(found) - most, "more group")
        yield footnote(f"... and {hidden}. Use -o conflicts.csv for all, with their cells.")


def _summary(found: Conflicts, group: Group) -> tuple[str, str]:
    table, source = found.table, found.table.source
    first = group.dissenting[:MOST_ROW_NUMBERS]
    numbers = [str(source.row_number(position)) for position in first]
    majority = str(source.row_number(group.rows[0]))
    if table.decision:
        decisions = zip(*(source.cells(name, first) for name in table.decision), strict=True)
        numbers = [
            f"{number} ({shown(d, 20)})" for number, d in zip(numbers, decisions, strict=True)
        ]
        counts = list(group.counts.values())
        share = f"{amount(counts[0])} of {amount(sum(counts))}"
        majority = "a tie" if counts[0] == counts[1] else f"{shown(group.majority, 20)}: {share}"
    hidden = len(group.dissenting) - len(first)
    return majority, ", ".join(numbers) + (f" and {hidden:,} more" if hidden else "")


def conflicts_record(found: Conflicts) -> Record:
    """Every group, with rows as positions from 0."""
    groups = [
        group._asdict() | {"counts": [{"decision": d, "rows": n} for d, n in group.counts.items()]}
        for group in found
    ]
    return table_record(found.table) | {"attributes": found.attributes, "groups": groups}
