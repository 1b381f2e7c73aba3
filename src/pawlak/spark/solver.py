"""The core, a reduct, a check and the positive region of a table on a cluster.

Rows there have no positions, so each witness is two dicts of values.
"""

from collections.abc import Sequence
from dataclasses import replace

from pawlak.reduction.problem import OverExcludedError
from pawlak.reduction.solver import Checked, Found, LocalSolver, ReductOptions, Solver, Witnesses
from pawlak.relations.precision import Preserved
from pawlak.spark.sample import sampling
from pawlak.spark.table import ClusterTable, not_on_a_cluster


class ClusterSolver(Solver):
    """The local algorithms on a sample, which grows until the cluster confirms their answer."""

    def __init__(self, table: ClusterTable) -> None:
        self._table, self._all = table, range(len(table.condition_positions))

    def core(self, preserve: Preserved) -> Witnesses:
        with sampling(self._table, self._all, preserve) as sample:
            return sample.witnesses(self._all)

    def reduct(self, options: ReductOptions) -> Found:
        if options.method == "shortest":
            not_on_a_cluster("The shortest method")
        for option in ("min_significance", "trace", "epsilon"):
            if getattr(options, option) is not None:
                not_on_a_cluster(f"A reduct with {option}")
        required, preference = options.constraints.required, options.preference
        with sampling(self._table, self._all, options.preserve) as sample:

            def extend(chosen: list[int]) -> list[int]:
                constraints = replace(options.constraints, required=tuple(chosen))
                local = ReductOptions(
                    options.method, "positive-region", constraints, constraints.free(preference)
                )
                found = LocalSolver(sample.problem.relation).reduct(local)
                return sorted(set(found.attributes) - set(chosen))

            if (enough := sample.sufficient(required, preference, extend)) is None:
                pair = sample.left_open([*required, *preference]).conflict()
                differing = (a for a in self._all if sample.problem.relation.tells_apart(pair, a))
                raise OverExcludedError(sample.values(pair), differing)
            order = preference if options.method == "ordered" else enough[len(required) :]
            chosen = sample.minimal(required, order, enough)
            return Found(chosen, sample.witnesses(chosen), sample.positive_region)

    def check(self, attributes: Sequence[int], preserve: Preserved) -> Checked:
        with sampling(self._table, self._all, preserve) as sample:
            if sample.sufficient([], attributes) is not None:
                return Checked(sample.positive_region, None, sample.witnesses(attributes))
            conflict = sample.values(sample.left_open(attributes).conflict())
        with sampling(self._table, attributes, preserve) as sample:
            return Checked(sample.positive_region, conflict, sample.witnesses(attributes))

    def count_decided(self, attributes: Sequence[int] | None) -> float:
        return self._table.coded.positive_region(
            self._all if attributes is None else sorted(attributes)
        )
