"""The core, a reduct, a check and the dependency of a table on a cluster.

Rows there have no positions, so each witness is two dicts of values.
"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

from pawlak.analysis.check import Check
from pawlak.analysis.core import Core
from pawlak.analysis.reduct import reduct as local_reduct
from pawlak.analysis.reduct_result import Reduct
from pawlak.analysis.regions import Regions
from pawlak.analysis.result import Result
from pawlak.choices import Method, Preserve
from pawlak.data.source import Name, abridge
from pawlak.errors import NoReductError
from pawlak.reduction.problem import Constraints
from pawlak.spark.sample import Sample, sampling
from pawlak.spark.table import ClusterTable, not_on_a_cluster


def core(table: ClusterTable, preserve: Preserve, threads: int | None) -> Core:
    """The attributes that the set of all of them cannot do without."""
    everything = range(len(table.conditions))
    with sampling(table, everything, preserve, threads) as sample:
        witnesses = sample.witnesses(everything)
    return Core(table, preserve, tuple(witnesses), witnesses)


def reduct(
    table: ClusterTable,
    method: Method,
    preserve: Preserve,
    constraints: Constraints,
    preference: Sequence[int],
    threads: int | None,
) -> Reduct:
    """Let the method grow a set until it is sufficient, then drop what is needless."""
    if method == "shortest":
        not_on_a_cluster("The shortest method")
    required = constraints.required
    with sampling(table, range(len(table.conditions)), preserve, threads) as sample:

        def extend(chosen: list[int]) -> list[int]:
            local, order = sample.problem.table, None if method == "greedy" else preference
            options: dict[str, Any] = {"require": chosen, "exclude": constraints.excluded}
            found = local_reduct(local, method, order=order, threads=threads, **options)
            return [attribute for attribute in local.attributes(found) if attribute not in chosen]

        if (enough := sample.sufficient(required, preference, extend)) is None:
            raise _no_reduct(table, sample, [*required, *preference])
        order = preference if method == "ordered" else enough[len(required) :]
        chosen = sample.minimal(required, order, enough)
        witnesses = sample.witnesses(chosen)
    names, decided = table.names(chosen), sample.positive_region
    return ClusterReduct(table, preserve, names, witnesses, method=method, positive_region=decided)


def _no_reduct(table: ClusterTable, sample: Sample, allowed: list[int]) -> NoReductError:
    rows: Any = sample.values(sample.left_open(allowed).conflict())
    differing = [name for name in table.conditions if rows[0][name] != rows[1][name]]
    return NoReductError(
        f"No reduct is left: two rows must be told apart, and differ only in {abridge(differing)}. "
        f"Stop excluding {'one of these' if differing[1:] else 'it'}.",
        rows,
    )


def check(
    table: ClusterTable, names: Name | Iterable[Name], preserve: Preserve, threads: int | None
) -> Check:
    """An insufficient set is minimal if it needs each attribute to keep what it does achieve."""
    chosen = sorted(table.attributes(names))
    conflict: Any = None
    with sampling(table, range(len(table.conditions)), preserve, threads) as sample:
        if sample.sufficient([], chosen) is None:
            conflict = sample.values(sample.left_open(chosen).conflict())
        else:
            witnesses = sample.witnesses(chosen)
    if conflict:
        with sampling(table, chosen, preserve, threads) as sample:
            witnesses = sample.witnesses(chosen)
    return Check(table, preserve, table.names(chosen), sample.positive_region, conflict, witnesses)


@dataclass(frozen=True, repr=False, kw_only=True)
class ClusterReduct(Reduct):
    """A reduct whose `significance` and `steps` each cost a group-by for every attribute."""

    @cached_property
    def significance(self) -> dict[Name, float]:
        """For each attribute, the share of the rows that the reduct cannot decide without it."""
        return {
            name: (self.positive_region - self._decided(set(self) - {name})) / self.table.n_rows
            for name in self
        }

    @cached_property
    def steps(self) -> dict[Name, float]:
        """The dependency after each attribute is added, the most significant first."""
        ranked = sorted(self, key=lambda name: -self.significance[name])
        return {
            name: self._decided(ranked[:count]) / self.table.n_rows
            for count, name in enumerate(ranked, 1)
        }

    def _decided(self, names: Iterable[Name]) -> int:
        return regions(cast(ClusterTable, self.table), names).n_decided

    def write(self, path: str | os.PathLike[str], *, verbatim: bool = False) -> None:
        """Refuse: Spark's own writers save the columns."""
        not_on_a_cluster("Writing a file")


@dataclass(frozen=True, repr=False)
class ClusterRegions(Result):
    """How many rows a set of attributes decides. The rows themselves stay on the cluster."""

    attributes: tuple[Name, ...]
    n_decided: int

    @property
    def dependency(self) -> float:
        """The positive region's share of the rows."""
        return self.n_decided / self.table.n_rows

    @property
    def is_consistent(self) -> bool:
        """Whether the boundary is empty."""
        return self.n_decided == self.table.n_rows

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_") and hasattr(Regions, name):
            not_on_a_cluster(f"Listing rows by position ({name})")
        raise AttributeError(name)

    def __repr__(self) -> str:
        return (
            f"<Regions: {self.n_decided:,} rows in the positive region, "
            f"{self.table.n_rows - self.n_decided:,} in the boundary>"
        )


def regions(table: ClusterTable, names: Name | Iterable[Name] | None) -> ClusterRegions:
    """Count the rows that these attributes decide, in one group-by."""
    chosen = sorted(table.attributes(table.conditions if names is None else names))
    return ClusterRegions(table, table.names(chosen), table.coded.positive_region(chosen))
