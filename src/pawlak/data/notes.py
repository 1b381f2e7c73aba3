"""Saying what was done to a table's columns."""

from collections.abc import Iterator, Sequence

from pawlak.data.prepared_column import Prepared
from pawlak.data.source import abridge
from pawlak.options import TableOptions

KEEPING_APART = "Use --as-is to keep them apart."


def column_notes(prepared: Sequence[Prepared], options: TableOptions) -> Iterator[str]:
    """A sentence for each kind of thing done, however many columns it was done to."""
    attributes = [each.attribute for each in prepared]
    aside = [f"{a.name} ({a.reason})" for a in attributes if a.is_set_aside]
    if aside:
        yield f"Set aside: {abridge(aside)}."
    if binned := [a for a in attributes if a.binned]:
        counts = [f"{a.name} ({len(a.cuts) + 1} bin{'s' if a.cuts else ''})" for a in binned]
        method = "" if options.bins == "auto" else f" by {options.bins}"
        yield f"Binned{method}: {abridge(counts)}."
    lacking = [a.name for a in attributes if None in a.values]
    if lacking and options.missing not in ("any", "lost"):
        yield f"A missing cell is a value of its own in: {abridge(lacking)}."
    spelled = [(each.attribute.name, each.spellings) for each in prepared if each.spellings]
    if merged := [f"{' = '.join(g)} in {name}" for name, found in spelled for g in found.merged]:
        yield f"Spellings merged into one value: {abridge(merged, 6)}. {KEEPING_APART}"
    if apart := [f"{' / '.join(g)} in {name}" for name, found in spelled for g in found.apart]:
        yield f"Kept apart, as letter case may matter in short codes: {abridge(apart, 6)}."
