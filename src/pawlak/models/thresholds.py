"""Fine bins, among which a model that tolerates noise finds its own thresholds."""

from dataclasses import replace

import numpy as np

from pawlak.choices import Binning
from pawlak.data.encoder import Encoder, bins_of
from pawlak.data.preparation import Preparer
from pawlak.kernels.partition.columns import Column, Columns, code_type
from pawlak.models.training import Training
from pawlak.options import TableOptions
from pawlak.relations.equality import Equality
from pawlak.table.decision_table import DecisionTable

N_QUANTILES = 100


def with_fine_bins(table: DecisionTable, training: Training) -> Training:
    """Add cuts at the percentiles of each binned column, unless the user said how to cut it."""
    options = table.local.options
    if options.bins != "auto" or options.n_bins != TableOptions.n_bins:
        return training
    return with_more_cuts(table, training, "equal-frequency")


def with_more_cuts(table: DecisionTable, training: Training, method: Binning) -> Training:
    """Add another method's cuts to each binned column whose cuts were not given."""
    options, source, data = table.local.options, table.source, training.relation.data
    encoders, given = list(training.schema.encoders), set(map(source.locate, options.cuts or {}))
    positions = {
        number: position
        for number, each in enumerate(encoders)
        if each.binned and (position := source.position(each.name)) not in given
    }
    if not positions:
        return training
    finely = TableOptions(
        roles={source.names[position]: "continuous" for position in positions.values()},
        bins=method,
        n_bins=N_QUANTILES,
        date_format=options.date_format,
    )
    analysed = source if data.row_ids is None else source.take(data.row_ids)
    preparer = Preparer(replace(analysed, weights=data.weights), finely)
    columns = data.columns.take(data.attributes)
    prepared = preparer.conditions(list(positions.values()), data.decision)
    for number, fine in zip(positions, prepared, strict=True):
        assert fine.column
        encoders[number], columns[number] = _overlaid(
            (encoders[number], columns[number]), (fine.attribute.encoder, fine.column)
        )
    return Training(
        replace(training.schema, encoders=tuple(encoders)),
        Equality(replace(data, columns=Columns.of(columns, data.n_rows))),
    )


def _overlaid(*binnings: tuple[Encoder, Column]) -> tuple[Encoder, Column]:
    """One column with the cuts of all these binnings of it."""
    encoder = binnings[0][0]
    cuts = tuple(sorted({cut for each, _ in binnings for cut in each.cuts or ()}))
    values = [*bins_of(cuts, encoder.kind), *encoder.values[encoder.n_ordered :]]
    lowest_codes = []
    for each, column in binnings:
        lowest = [0, *np.searchsorted(cuts, each.cuts or (), "right"), len(values) - 1]
        lowest_codes.append(np.array(lowest, code_type(len(values))).take(column.codes))
    codes = np.maximum.reduce(lowest_codes)
    return replace(encoder, cuts=cuts, values=values), Column(codes, len(values))
