"""A SEGMENT-SIG trace for a terminal."""

from pawlak.analysis.textbook import textbook_names
from pawlak.analysis.trace import Scan, Step, Trace
from pawlak.table.decision_table import DecisionTable
from pawlak.views.layout import BLANK, Blocks, footnote, grid, labelled, left_out
from pawlak.views.text import MOST_LISTED
from pawlak.views.wording import counted, listing, printable

MOST_TASKS = 6
MOST_ROWS = 12


def trace_text(trace: Trace) -> Blocks:
    """SEGMENT's cascade tasks, SIG's steps and the backward pass."""
    table = trace.table
    yield BLANK
    yield labelled(("SEGMENT", "Keep each attribute that splits an open task."))
    if scans := trace.segment[:MOST_LISTED]:
        rows = [
            (printable(scan.attribute), "kept" if scan.kept else "skipped", _tasks(table, scan))
            for scan in scans
        ]
        yield grid(["after", "", "open tasks"], rows, "lll")
    yield from left_out(len(trace.segment), MOST_LISTED, "attribute")
    yield footnote(f"s_reduct: {listing(trace.s_reduct, MOST_LISTED) or 'empty'}")
    if trace.inconsistent:
        yield footnote(
            f"Inconsistent, marked ?: {listing(textbook_names(table, trace.inconsistent))}"
        )

    start = listing(trace.start, MOST_LISTED) or "empty"
    yield BLANK
    yield labelled(("SIG", f"Start from the core of the table cut down to s_reduct: {start}."))
    if trace.sig:
        rows = [(str(number), *_step(step)) for number, step in enumerate(trace.sig, 1)]
        yield grid(["step", "adds", "significance, in rows"], rows, "rll")
    else:
        yield footnote("That is enough, so nothing is added.")

    verdicts = [f"{'keep' if kept else 'drop'} {name}" for name, kept in trace.backward.items()]
    yield BLANK
    yield labelled(("Backward", f"{listing(verdicts, MOST_LISTED) or 'Nothing to test'}."))


def _tasks(table: DecisionTable, scan: Scan) -> str:
    if not scan.kept:
        return "unchanged"
    if scan.n_tasks > MOST_TASKS or scan.n_rows > MOST_TASKS * MOST_ROWS:
        return f"{counted(scan.n_rows, 'row')} in {counted(scan.n_tasks, 'task')}"
    return (
        " ".join(f"{{{listing(textbook_names(table, task), MOST_ROWS)}}}" for task in scan.tasks)
        or "none"
    )


def _step(step: Step) -> tuple[str, str]:
    ranked = sorted(step.significance.items(), key=lambda item: -item[1])
    scores = listing([f"{name}: {rows:,}" for name, rows in ranked], MOST_ROWS)
    if step.added is None:
        return "nothing", f"{scores} (all below the least significance)"
    if len(ranked) > 1 and ranked[0][1] == ranked[1][1]:
        scores += " (a tie: the fewest value combinations win)"
    return printable(step.added), scores
