"""Building the neighbourhood, fuzzy and dominance relations from a table, and their notes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from pawlak.data.dataset import Dataset
from pawlak.data.encoder import Encoder
from pawlak.data.preferences import (
    COST,
    GAIN,
    PLAIN,
    Criterion,
    ascending,
    contrary,
    direction_of,
    given_directions,
)
from pawlak.data.preparation import Preparer
from pawlak.data.prepared_column import Prepared
from pawlak.data.source import Source, abridge
from pawlak.data.unbinned import SortedNumbers
from pawlak.errors import PawlakError, option
from pawlak.kernels.partition.columns import Columns
from pawlak.options import DEFAULT_RADIUS, TableOptions
from pawlak.relations.distance import DistanceRelation, Scale
from pawlak.relations.dominance import Dominance
from pawlak.relations.fuzzy import Fuzzy
from pawlak.relations.missing import Unknowns
from pawlak.relations.neighborhood import Neighborhood


def distance_relation(
    data: Dataset,
    prepared: Sequence[Prepared],
    unknowns: Sequence[Unknowns | None],
    options: TableOptions,
) -> Neighborhood | Fuzzy:
    """The neighbourhood or the fuzzy relation."""
    scales = list(map(_scale, prepared, unknowns))
    if options.relation == "fuzzy":
        return Fuzzy(data, scales)
    radius = DEFAULT_RADIUS if options.radius is None else options.radius
    return Neighborhood(data, scales, radius, options.metric or "chebyshev")


def _scale(prepared: Prepared, unknowns: Unknowns | None) -> Scale:
    """Numbers are measured as they are, and levels and given bins as equal steps."""
    attribute = prepared.attribute
    if not isinstance(attribute.values, SortedNumbers):
        has_steps = attribute.role != "category" and attribute.encoder.n_ordered
        steps = np.arange(attribute.encoder.n_ordered, dtype=np.float64) if has_steps else None
        return Scale(steps, unknowns=unknowns)
    numbers = attribute.values.numbers
    finite = numbers[np.isfinite(numbers)]
    if not len(finite):
        return Scale(None, unknowns=unknowns)
    rounding, largest = 0.0, max(-finite[0], finite[-1])
    if (finite != np.floor(finite)).any():
        # Numbers that were held in 32 bits were rounded to that precision.
        is_single = largest < 1e30 and (finite.astype(np.float32) == finite).all()
        rounding = float(np.spacing(np.float32(largest) if is_single else largest))
    return Scale(finite, int(numbers[0] == -np.inf), rounding, unknowns)


def dominance_relation(
    data: Dataset,
    preparer: Preparer,
    conditions: dict[int, Prepared],
    decision: tuple[int, Prepared],
    options: TableOptions,
) -> Dominance:
    """The dominance relation, from the conditions and the decision with their positions."""
    given, criteria = given_directions(preparer.source, options), []
    for position, each in conditions.items():
        assert each.column
        direction = direction_of(each.attribute, given.get(position))
        if direction == PLAIN:
            criteria.append(Criterion(PLAIN, each.attribute.encoder, each.column))
        else:
            criteria.append(Criterion(direction, *ascending(preparer, position, each)))
    encoder, (codes, _) = ascending(preparer, *decision)
    if None in encoder.values and (codes == encoder.missing_code).any():
        raise PawlakError("A missing decision has no place in the order. Use --missing drop")
    direction, levels = given.get(decision[0]) or GAIN, np.empty(data.decision.size, np.int64)
    levels[data.decision.codes] = codes
    data = replace(data, columns=Columns.of([each.column for each in criteria], data.n_rows))
    grade_of = (direction * levels).argsort().argsort()
    return Dominance(data, criteria, grade_of, direction, options.inconsistency or 0)


def require_criteria(relation: Dominance, source: Source) -> None:
    """Raise if no column is a gain or a cost."""
    if all(each.direction == PLAIN for each in relation.criteria):
        encoders = [each.encoder for each in relation.criteria if each.encoder.n_ordered]
        remedy = f", as in {_flag('--gain', source, encoders)}" if encoders else "."
        raise PawlakError(
            "Dominance needs to know which way is better, and does not guess. Name columns with "
            f"--gain or --cost, or give their --levels from worst to best{remedy}"
        )


def _flag(flag: str, source: Source, encoders: Sequence[Encoder]) -> str:
    """A command-line option that names these columns, or the first 20, ready to paste."""
    encoders = encoders[:20]
    names = [str(each.name) for each in encoders]
    if any("," in name or not name.isprintable() for name in names):
        return " ".join(source.option(flag, source.position(name)) for name in names)
    return option(flag, ",".join(names))


def relation_notes(
    relation: DistanceRelation, encoders: Sequence[Encoder], source: Source
) -> Iterator[str]:
    """Notes on how rows are compared, with warnings of an unsuitable radius or direction."""
    if isinstance(relation, Dominance):
        yield from _dominance_notes(relation, source)
        return
    assert isinstance(relation, Neighborhood | Fuzzy)
    if isinstance(relation, Fuzzy):
        yield (
            "Rows are similar by degrees, and not at all once their gaps add up to one standard "
            "deviation. A row counts as far as it is decided."
        )
    elif relation.metric == "chebyshev":
        yield f"Neighbours are within {relation.radius:g} of the range in every numeric column."
    else:
        yield (
            f"Neighbours are within a Euclidean distance of {relation.radius:g}, with each numeric "
            "column scaled from 0 to 1."
        )
    pairs = zip(encoders, relation.scales, strict=True)
    if categories := [encoder.name for encoder, scale in pairs if scale.numbers is None]:
        yield f"Compared as categories, which must be equal: {abridge(categories)}."
    if isinstance(relation, Neighborhood) and (better := relation.better_radius()):
        radius, decided = better
        yield (
            f"This radius leaves almost no row decided. Use --radius {radius:g} to decide "
            f"{decided / relation.data.total_weight:.0%} of them."
        )


def _dominance_notes(relation: Dominance, source: Source) -> Iterator[str]:
    criteria, data = list(relation.criteria), relation.data
    for direction, words in ((GAIN, "Higher is better in"), (COST, "Lower is better in")):
        if names := [each.encoder.name for each in criteria if each.direction == direction]:
            yield f"{words}: {abridge(names)}."
    if plain := [each.encoder for each in criteria if each.direction == PLAIN]:
        has_numbers = any(isinstance(each.values, SortedNumbers) for each in plain)
        remedy = " Give numbers a direction with --gain or --cost" if has_numbers else ""
        names = [each.name for each in plain]
        yield f"Rows are compared only if they are equal in: {abridge(names)}.{remedy}"
    wrong = [criteria[a] for a in contrary(data, criteria, relation.grade_of[data.decision.codes])]
    for direction, way, flag in ((GAIN, "higher", "--cost"), (COST, "lower", "--gain")):
        if encoders := [each.encoder for each in wrong if each.direction == direction]:
            yield (
                f"Other things being equal, {way} values go with worse decisions in: "
                f"{abridge([each.name for each in encoders])}. If the direction is wrong, use "
                f"{_flag(flag, source, encoders)}"
            )
