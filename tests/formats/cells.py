"""A source's content as plain Python."""


def columns_of(source):
    return {name: source.fetch(place).to_pylist() for place, name in enumerate(source.names)}


def row_numbers(source):
    return [source.row_number(position) for position in range(source.n_rows)]
