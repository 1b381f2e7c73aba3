"""Lists of reducts and rankings, for people and for programs."""

from collections.abc import Callable, Iterator

from pawlak import progress
from pawlak.analysis.rank import Ranking
from pawlak.analysis.reducts import Reducts
from pawlak.analysis.regions import regions
from pawlak.data.source import Name
from pawlak.table.decision_table import DecisionTable
from pawlak.views.layout import BLANK, Blocks, bar, footnote, grid, left_out
from pawlak.views.records import Record, table_record, to_json
from pawlak.views.text import consistency, heading
from pawlak.views.wording import counted, percent, printable

MOST_RANKED = 40


def _as_lines(found: Reducts, spell: Callable[[Name], str]) -> Iterator[str]:
    spellings = {name: spell(name) for name in found.table.conditions}
    for names in found:
        if not found.found % 50_000:
            progress.report(f"Listing reducts: {found.found:,} so far")
        yield ", ".join(map(spellings.__getitem__, names))


def _quoted_if_needed(name: Name) -> str:
    text = printable(name)
    return '"{}"'.format(text.replace('"', '""')) if "," in text or '"' in text else text


def caveats(table: DecisionTable) -> list[str]:
    """The line on contradictory or equal rows, if there are any."""
    if table.decision and regions(table).is_consistent:
        return []
    return list(consistency(table))


def reduct_lines(found: Reducts) -> Iterator[str]:
    """A line for each reduct, as it is found."""
    empty = "(the empty set: no attribute is needed)"
    return (line or empty for line in _as_lines(found, _quoted_if_needed))


def reducts_summary(found: Reducts, max_size: int | None) -> Iterator[str]:
    """How many there were, and whether that is all. It is worded only once the stream has ended."""
    total = counted(found.found, "reduct")
    total += "" if max_size is None else f" of at most {counted(max_size, 'attribute')}"
    yield (
        f"{total} in all." if found.complete else f"Incomplete: stopped at the limit after {total}."
    )


def reducts_json(found: Reducts, *, listed: bool) -> Iterator[str]:
    """One JSON object, a line for each reduct, so that it too can stream."""
    yield f"{to_json(table_record(found.table))[:-1]},"
    if listed:
        yield '"reducts": ['
        yield from (
            f",[{line}]" if found.found > 1 else f"[{line}]" for line in _as_lines(found, to_json)
        )
        yield "],"
    yield to_json({"count": found.found, "complete": found.complete})[1:]


def ranking_text(ranking: Ranking) -> Blocks:
    """The best attributes, with their gain and frequency."""
    yield from heading(ranking.table)
    most = ranking.scores[0].gain or 1
    rows = [
        (printable(name), f"{gain:.1%}", bar(gain / most), percent(frequency))
        for name, gain, frequency in ranking.scores[:MOST_RANKED]
    ]
    yield grid(["attribute", "gain", "", "frequency"], rows, "lrlr")
    yield from left_out(len(ranking), MOST_RANKED, "attribute")
    yield BLANK
    yield footnote(
        f"Over {counted(ranking.trials, 'approximate reduct')} of random rows and columns."
    )
    yield footnote("Gain: the share of the decision's entropy that it removes, beyond chance.")
    yield footnote("Frequency: how often it was kept when it was offered.")


def ranking_record(ranking: Ranking) -> Record:
    """Every attribute, best first."""
    scores = [each._asdict() for each in ranking]
    return table_record(ranking.table) | {"trials": ranking.trials, "ranking": scores}
