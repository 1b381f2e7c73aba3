"""What every public analysis does with its arguments."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import get_args

from pawlak.choices import Preserve
from pawlak.data.source import Name, Source, abridge, listed_names
from pawlak.errors import NoReductError, PawlakError, require_choice
from pawlak.kernels.runtime.threads import thread_pool
from pawlak.kernels.scoring.ahead import prepare_scoring
from pawlak.reduction.problem import Constraints, OverExcludedError
from pawlak.relations.equality import Equality
from pawlak.relations.precision import Distribution, Preserved, with_precision
from pawlak.table.decision_table import DecisionTable


@contextmanager
def analysing(
    table: DecisionTable,
    threads: int | None,
    preserve: Preserve = "positive-region",
    precision: float | None = None,
) -> Iterator[Preserved]:
    """Check the common arguments, start the threads, and put errors in the table's own terms.

    Yield what a reduct must keep.
    """
    if not isinstance(table, DecisionTable):
        raise PawlakError(
            f"Expected a DecisionTable, not a {type(table).__name__}. Wrap a frame with "
            "pawlak.DecisionTable(frame), or open a file with pawlak.read(path)."
        )
    require_choice("preserve", preserve, get_args(Preserve))
    if isinstance(preserved := with_precision(preserve, precision), Distribution):
        Equality.required(table.relation, "Variable precision")
    try:
        with thread_pool(threads):
            yield preserved
    except OverExcludedError as error:
        rows, differing = "two rows", table.names(error.differing)
        if table.is_local:
            rows = "rows {} and {}".format(*map(table.source.row_number, error.rows))
        raise NoReductError(
            f"No reduct is left: {rows} must be told apart, and differ only in "
            f"{abridge(differing)}. Stop excluding {'one of these' if differing[1:] else 'it'}.",
            error.rows,
        ) from None


def expect_greedy(source: Source) -> None:
    """Start to compile for a greedy reduct, unless a second process could exceed a given budget."""
    if not (source.budget and source.budget.is_given):
        prepare_scoring(source.n_rows)


def constraints_of(
    table: DecisionTable, require: Name | Iterable[Name], exclude: Name | Iterable[Name]
) -> Constraints:
    """Constraints from names. A column that was set aside is excluded already."""
    required = table.attributes(require)
    excluded = table.attributes(n for n in listed_names(exclude) if not table.is_set_aside(n))
    if both := table.names(set(required) & set(excluded)):
        raise PawlakError(f"{both[0]!r} is both required and excluded. Choose one.")
    return Constraints(tuple(required), tuple(excluded))
