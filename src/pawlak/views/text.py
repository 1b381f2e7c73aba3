"""Tables, cores, reducts and checks for a terminal."""

from collections.abc import Iterator, Sequence

from rich.text import Text

from pawlak.analysis.check import Check
from pawlak.analysis.core import Core
from pawlak.analysis.reduct_result import Reduct
from pawlak.analysis.regions import regions
from pawlak.analysis.result import Preserving, Witness
from pawlak.data.attribute import Attribute
from pawlak.data.encoder import Bin
from pawlak.data.source import Name
from pawlak.models.schema import Condition
from pawlak.reduction.problem import ONE_SIDED
from pawlak.table.decision_table import DecisionTable
from pawlak.views.layout import BLANK, Blocks, bar, footnote, grid, labelled, left_out
from pawlak.views.records import cut_labels
from pawlak.views.relation_words import words_for
from pawlak.views.wording import amount, counted, listing, percent, printable, shown

MOST_LISTED = 100
MOST_SHARED_CELLS = 8
QUALITIES = {
    "positive-region": "rows decided",
    "conflicts": "conflicting pairs told apart",
    "entropy": "information gained",
    "accuracy": "accuracy reached",
}


def heading(table: DecisionTable, *, with_consistency: bool = True) -> Blocks:
    """The table's shape, what was done to it, and its consistency."""
    decision = "no decision"
    if not table.decision and table.data.decision.size == table.data.n_cases:
        decision += ", so reducts are minimal keys"
    if table.decision:
        values = counted(table.data.decision.size, "value")
        decision = f"decision {listing(table.decision)} ({values})"
    shape = f"{counted(table.n_rows, 'row')}, {counted(len(table.conditions), 'condition')}"
    yield labelled(
        ("Table", f"{printable(table.source.title)}: {shape}, {decision}"),
        *(("", line) for line in (consistency(table) if with_consistency else ())),
        *(("Note", printable(note)) for note in table.notes),
    )
    yield BLANK


def consistency(table: DecisionTable) -> Iterator[str]:
    """Whether rows with equal conditions agree. With no decision, whether there are such rows."""
    if not table.decision:
        repeats, equal = table.data.repeats()
        if repeats:
            yield (
                f"No unique key: {counted(repeats, 'row')} repeating another in every column "
                f"(such as rows {_row_numbers(table, equal)}). "
                "A reduct tells all the different rows apart."
            )
        return
    found = regions(table)
    words = words_for(table)
    if found.is_consistent:
        if words.is_equality:
            yield "Consistent: rows with equal conditions have equal decisions."
        else:
            yield "Consistent: every row is decided."
        return
    rows = _row_numbers(table, found.boundary[:6].tolist())
    after = " after binning" if table.has_bins else ""
    more = ", ..." if len(found.boundary) > 6 else ""
    fault = f"have the conditions of a row with another decision (rows {rows}{more})."
    if not words.is_equality:
        fault = f"conflict with others (rows {rows}{more}). {words.contradiction}"
    yield (
        f"Inconsistent{after}: {counted(len(found.boundary), 'row')} {fault} "
        f"{percent(found.dependency)} are decided."
    )
    if _lost_to_bins(table) and table.options.get("bins") != "md":
        yield "The bins may have lost the decision. Use --bins md for bins that keep all of it."


def _row_numbers(table: DecisionTable, positions: Sequence[int], most: int = 12) -> str:
    return listing([table.source.row_number(position) for position in positions], most)


def _lost_to_bins(table: DecisionTable) -> bool:
    """Whether no row is decided, perhaps only because bins made its numbers equal."""
    return table.has_bins and not regions(table).dependency


def _core_line(core: Core) -> tuple[str, str]:
    if not core.attributes and _lost_to_bins(core.table):
        return "Core", "Empty."
    if not core.attributes:
        return "Core", "Empty. That is a valid result: no single attribute is indispensable."
    return "Core", f"{listing(core.attributes, MOST_LISTED)} ({len(core):,} in every reduct)"


def core_text(core: Core, *, explain: bool) -> Blocks:
    """The core, and on request its witnesses."""
    yield from heading(core.table)
    yield labelled(_core_line(core))
    if explain:
        yield from _witnesses(core.table, core.witnesses, core.table.conditions)


def reduct_text(reduct: Reduct, select_command: str, *, explain: bool) -> Blocks:
    """The core and the reduct, with each attribute's significance and any sign of noise."""
    table, advice = reduct.table, "To see which columns really matter, run:"
    if noise := reduct.noise:
        warning = (
            "This reduct may be fitted to noise: it decides rows by singling them out, so it says "
            "little about new rows. "
            f"A row's closest match on it has another decision {noise.held_out:.0%} of the time, "
            f"and a random row {noise.at_random:.0%}. {advice}"
        )
        yield labelled(("Warning", warning), ("", printable(select_command)))
        yield BLANK
    yield from heading(table)
    # An approximate reduct need not contain the core.
    core = () if reduct.approximate else reduct.core.attributes
    lines = [] if reduct.approximate else [_core_line(reduct.core)]
    yield labelled(*lines, ("Reduct", _reduct_sentence(reduct)), *_guarantee(reduct))
    if reduct.attributes:
        yield BLANK
        yield from _losses(reduct) if reduct.is_by_measure else _significance(reduct, core)
    if not noise and (weak := reduct.weak_attributes):
        rest_decide, n_rows = reduct.without_weak_attributes
        hint = (
            f"Only {counted(n_rows, 'row')} depend on {listing(weak)}, which may be fitting noise. "
            f"The others decide {percent(rest_decide)}. {advice}"
        )
        yield BLANK
        yield labelled(("Hint", hint), ("", printable(select_command)))
    if explain:
        yield from _witnesses(table, reduct.witnesses, reduct.attributes)


def _significance(reduct: Reduct, core: Sequence[Name]) -> Blocks:
    rows = [
        (
            printable(name),
            percent(share),
            amount(round(share * reduct.table.total_weight, 6)),
            bar(share),
            "core" if name in core else "",
        )
        for name, share in sorted(reduct.significance.items(), key=lambda item: -item[1])
    ]
    yield grid(["attribute", "significance", "rows", "", ""], rows, "lrrll")
    yield BLANK
    yield footnote("Significance: the rows that this reduct cannot decide without the attribute.")


def _losses(reduct: Reduct) -> Blocks:
    ranked = sorted(reduct.losses.items(), key=lambda item: -item[1])
    rows = [(printable(name), f"{share:.1%}", bar(share)) for name, share in ranked]
    yield grid(["attribute", "significance", ""], rows, "lrl")
    yield BLANK
    yield footnote(f"Significance: the share of the {_quality(reduct)} that is lost without it.")


def _quality(reduct: Reduct) -> str:
    return QUALITIES.get(str(reduct.measure), f"quality by {reduct.measure}")


def _guarantee(reduct: Reduct) -> Iterator[tuple[str, str]]:
    if reduct.kept is not None:
        yield "Kept", f"{percent(reduct.kept)} of the {_quality(reduct)} with all the attributes."
    if reduct.optimal:
        yield "Cost", f"{reduct.cost:g}, proven optimal: no reduct costs less."
    elif reduct.optimal is not None:
        bound = f"No reduct costs less than {reduct.lower_bound:g}. Try a longer time limit."
        yield "Cost", f"{reduct.cost:g}, not proven optimal. {bound}"


def _approximations_kept(found: Preserving) -> str | None:
    """What a reduct keeps, where that need not be the rows decided."""
    preserve = found.preserve
    if found.precision is not None:
        side = preserve.removesuffix("-distribution")
        return f"the {side} approximations at precision {float(found.precision):g}"
    return f"the lower approximations of the {preserve} unions" if preserve in ONE_SIDED else None


def _reduct_sentence(reduct: Reduct) -> str:
    table = reduct.table
    whole = regions(table).dependency
    if kept := _approximations_kept(reduct):
        return f"{len(reduct):,} of {counted(len(table.conditions), 'attribute')}, keeping {kept}."
    if not reduct.attributes and _lost_to_bins(table):
        return "Empty, since no row is decided after binning."
    if not reduct.attributes and not reduct.approximate:
        reason = "every row has the same decision" if table.decision else "all rows are equal"
        reason = reason if whole else "the conditions decide no row"
        return f"Empty. That is a valid result: {reason}, so no attribute is needed."
    size = f"{len(reduct):,} of {counted(len(table.conditions), 'attribute')} ({reduct.method})"
    if not table.decision and not reduct.approximate:
        return f"{size}, enough to tell all different rows apart."
    if reduct.is_by_measure:
        return f"Approximate: {size}."
    decides = f"{size}, deciding {percent(reduct.dependency)} of the rows"
    if reduct.approximate:
        return f"Approximate: {decides}, where all the attributes decide {percent(whole)}."
    return f"{decides}, as many as all the attributes do."


def check_text(check: Check, *, explain: bool) -> Blocks:
    """The verdict on a set of attributes, with the rows that show any shortfall."""
    table = check.table
    yield from heading(table)
    sufficient = f"Yes. It decides {percent(check.dependency)} of the rows, as all attributes do."
    if kept := _approximations_kept(check):
        verdict = "Yes. It keeps" if check.is_sufficient else "No. It does not keep"
        sufficient = f"{verdict} {kept}."
    elif not check.is_sufficient:
        whole = percent(regions(table).dependency)
        sufficient = f"No. It decides {percent(check.dependency)} of the rows; all decide {whole}."
    minimal = "Yes. No attribute can go."
    if not check.is_minimal:
        any_one = "any one of " if len(check.redundant) > 1 else ""
        lead = "It can do" if check.is_sufficient else "It does no worse"
        minimal = f"No. {lead} without {any_one}{listing(check.redundant)}."
    yield labelled(
        ("Set", listing(check.attributes, MOST_LISTED) or "Empty."),
        ("Reduct", "Yes." if check.is_reduct else "No."),
        ("Sufficient", sufficient),
        ("Minimal", minimal),
    )
    if check.conflict:
        yield BLANK
        if words_for(table).is_equality:
            yield Text("These rows agree on the whole set, yet must be told apart:")
        else:
            yield Text("These rows must be told apart, and the whole set does not do so:")
        others = (name for name in table.conditions if name not in check.attributes)
        differing = [name for name in others if table.tells_apart(name, check.conflict)]
        yield from _pair(table, check.conflict, differing[:3], check.attributes)
    if explain:
        yield from _witnesses(table, check.witnesses, check.attributes)


def _witnesses(
    table: DecisionTable, witnesses: dict[Name, Witness], among: Sequence[Name]
) -> Blocks:
    for name, rows in witnesses.items():
        yield BLANK
        yield Text.assemble(
            (printable(name), "bold"), " is needed: it alone tells these rows apart."
        )
        yield from _pair(table, rows, [name], [other for other in among if other != name])


def _pair(
    table: DecisionTable, rows: Witness, differing: Sequence[Name], shared: Sequence[Name]
) -> Blocks:
    """Two rows side by side: where they differ, their decisions, then what they share."""
    source, names = table.source, [*differing, *table.decision]
    columns = [[shown(cell) for cell in source.cells(name, rows)] for name in names]
    numbers = [str(source.row_number(row)) for row in rows]
    header = ["row", *map(printable, names)]
    yield grid(header, zip(numbers, *columns, strict=True), "r" + "l" * len(names))
    if shared:
        # Outside equality, cells may differ and yet not tell their rows apart.
        values = [
            dict.fromkeys(_cell_text(name, table.value(name, row)) for row in rows)
            for name in shared[:MOST_SHARED_CELLS]
        ]
        cells = [" and ".join(both) for both in values]
        subject = "Both" if all(len(both) == 1 for both in values) else "They"
        hidden = len(shared) - len(cells)
        yield footnote(
            f"{subject} have {', '.join(cells)}{f' and {hidden:,} more' if hidden else ''}."
        )


def _cell_text(name: Name, value: object) -> str:
    is_range = isinstance(value, Bin)
    return str(Condition(name, value)) if is_range else f"{printable(name)}={shown(value)}"


def description_text(table: DecisionTable) -> Blocks:
    """The table's columns, each decision's approximations, and the largest contradictions."""
    yield from heading(table)
    columns = table.describe()
    rows = [
        (
            printable(c.name),
            c.role,
            c.reason,
            f"{len(c.values):,}" if c.values else "",
            _examples(c),
        )
        for c in columns[:MOST_LISTED]
    ]
    yield grid(["column", "role", "why", "values", ""], rows, "lllrl")
    yield from left_out(len(columns), MOST_LISTED, "column")
    found = regions(table)
    if sizes := list(found.sizes().items()):
        counts = [(shown(value), *map(amount, each)) for value, each in sizes[:20]]
        yield BLANK
        yield grid(["decision", "rows", "certain (lower)", "possible (upper)"], counts, "lrrr")
        yield from left_out(len(sizes), 20, "decision")
    if groups := found.largest_groups(10):
        yield BLANK
        is_equality = words_for(table).is_equality
        kind = "with equal conditions and different decisions" if is_equality else "in conflict"
        yield Text(f"Rows {kind}:")
        yield from map(footnote, dict.fromkeys(_row_numbers(table, g.tolist()) for g in groups))
        yield from left_out(found.n_inconsistent_groups, 10, "group")


def _examples(attribute: Attribute) -> str:
    if attribute.cuts:
        return f"cuts at {listing(cut_labels(attribute), 6)}"
    more = ", ..." if len(attribute.values) > 4 else ""
    return ", ".join(shown(value, 16) for value in attribute.values[:4]) + more
