"""The core: the attributes that no reduct can do without."""

from dataclasses import dataclass

from pawlak import progress
from pawlak.analysis.result import AttributeSet
from pawlak.choices import Preserve
from pawlak.kernels.partition.cascade import Cascade
from pawlak.reduction.problem import Problem, Witness, analysing
from pawlak.reduction.prune import indispensable
from pawlak.spark.table import ClusterTable
from pawlak.table.decision_table import DecisionTable


@dataclass(frozen=True, repr=False)
class Core(AttributeSet):
    """The core. Each witness is two rows that differ on that condition alone."""


def core(
    table: DecisionTable, *, preserve: Preserve = "positive-region", threads: int | None = None
) -> Core:
    """Find the attributes that belong to every reduct.

    >>> table = DecisionTable({"a": [0, 0, 1], "b": [0, 1, 1], "d": ["no", "yes", "yes"]})
    >>> core(table).witnesses
    {'b': (0, 1)}
    """
    if isinstance(table, ClusterTable):
        from pawlak.spark import solver as cluster

        return cluster.core(table, preserve, threads)
    with analysing(table, threads):
        problem = Problem.of(table, preserve)
        return core_of(problem, find_core(problem))


def core_of(problem: Problem, found: dict[int, Witness]) -> Core:
    """The core as users get it."""
    witnesses = problem.witnesses(found)
    return Core(problem.table, problem.preserve, tuple(witnesses), witnesses)


def find_core(problem: Problem) -> dict[int, Witness]:
    """An attribute is in the core if two rows with different labels differ on it alone."""
    progress.report("Finding the core")
    return indispensable(problem, problem.attributes)


def beyond_core(problem: Problem, core: dict[int, Witness]) -> tuple[list[int], Cascade]:
    """What a search starts from: the other attributes, and the distinct rows left for them."""
    candidates = [attribute for attribute in problem.attributes if attribute not in core]
    after_core = problem.refine(problem.start, list(core))
    return candidates, after_core.distinct(problem.table.columns.stream(candidates))
