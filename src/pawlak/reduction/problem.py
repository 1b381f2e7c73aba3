"""The problem that every exact method solves: find attributes that leave no conflict."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pawlak.errors import PawlakError
from pawlak.relations.base import Boundary, OpenConflicts, Pair, Relation
from pawlak.relations.dominance import Dominance
from pawlak.relations.precision import Distribution, Preserved

ONE_SIDED = ("upward", "downward")


@dataclass(frozen=True)
class Constraints:
    """Attributes that a reduct must hold, needed or not, and those that it must not."""

    required: tuple[int, ...] = ()
    excluded: tuple[int, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.required or self.excluded)

    def free(self, attributes: Sequence[int]) -> Sequence[int]:
        """Those of the attributes that are left to choose from."""
        settled = {*self.required, *self.excluded}
        return [a for a in attributes if a not in settled] if settled else attributes


class OverExcludedError(Exception):
    """Two `rows` must be told apart, and only the excluded attributes in `differing` do so."""

    def __init__(self, rows: Any, differing: Iterable[int]) -> None:
        self.rows, self.differing = rows, list(differing)


@dataclass(frozen=True, eq=False)
class Problem:
    """The `conflicts` that a reduct must settle, to keep the `boundary` as it is."""

    relation: Relation[Any]
    preserve: Preserved
    boundary: Boundary
    conflicts: Any
    constraints: Constraints = Constraints()

    @classmethod
    def of(
        cls, relation: Relation[Any], preserve: Preserved, boundary: Boundary | None = None
    ) -> "Problem":
        """The problem of keeping what all the attributes achieve, or those of another boundary."""
        if preserve in ONE_SIDED and not isinstance(relation, Dominance):
            raise PawlakError(
                f"Only ordered decisions have {preserve} unions to preserve. Use --relation "
                "dominance, or leave out --preserve"
            )
        boundary = relation.boundary() if boundary is None else boundary
        return cls(relation, preserve, boundary, relation.conflicts(preserve, boundary))

    def under(self, constraints: Constraints) -> "Problem":
        """The same problem with other constraints. Raise if they leave no reduct."""
        problem = replace(self, constraints=constraints)
        if constraints.excluded and (left := problem.refine(problem.start, problem.attributes)):
            pair = left.conflict()
            differing = (a for a in constraints.excluded if self.relation.tells_apart(pair, a))
            raise OverExcludedError(self.witness(pair), differing)
        return problem

    def cut_down(self, attributes: Sequence[int]) -> "Problem":
        """The problem of keeping only what these attributes, and the required ones, achieve."""
        boundary = self.relation.boundary([*self.constraints.required, *attributes])
        return replace(
            Problem.of(self.relation, self.preserve, boundary), constraints=self.constraints
        )

    @cached_property
    def start(self) -> Any:
        """The conflicts before any attribute is chosen, but for the required ones."""
        return self.refine(self.conflicts, self.constraints.required)

    @property
    def attributes(self) -> Sequence[int]:
        """The attributes to choose from."""
        return self.constraints.free(self.relation.data.attributes)

    def refine(self, conflicts: OpenConflicts, attributes: Sequence[int]) -> Any:
        """The conflicts that these attributes leave."""
        return self.relation.refine(conflicts, attributes)

    def positive_region(self, left: OpenConflicts | None = None) -> float:
        """The weight of the rows that are decided where these conflicts are left, or none."""
        return self.relation.count_decided(self.boundary, left)

    def decided_by(self, attributes: Sequence[int], left: OpenConflicts | None = None) -> float:
        """The positive region of some attributes, which leave these conflicts or none."""
        if isinstance(self.preserve, Distribution):
            # Classes may merge without a conflict here, so the conflicts do not tell.
            return self.relation.data.weight_besides(self.relation.boundary(attributes).rows)
        return self.positive_region(left)

    def witness(self, pair: Pair) -> Pair:
        """A conflict as two positions in the input, of rows with different decisions."""
        one, other = self.relation.data.positions(
            self.relation.witness(pair, self.boundary)
        ).tolist()
        return one, other

    def witnesses(self, conflicts: dict[int, Pair]) -> dict[int, Pair]:
        """Each attribute's conflict as a `witness`, in column order."""
        return {attribute: self.witness(pair) for attribute, pair in sorted(conflicts.items())}
