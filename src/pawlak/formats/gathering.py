"""Collecting a file's batches of rows into columns, on disk where memory is short."""

from collections.abc import Callable, Iterable

import pyarrow as pa

from pawlak import progress
from pawlak.formats.content import Content

# A cell of one character and its separator become a 4-byte code, and then get coded again.
BYTES_PER_BYTE = 4
# In bytes: a parsed file, and a group of batches on its way to disk.
SURE_TO_FIT, SMALLEST_GROUP, LARGEST_GROUP = 1 << 24, 1 << 22, 1 << 28


def fits_in_memory(content: Content) -> bool:
    """Whether a text file is sure to fit the memory budget once it is parsed."""
    return BYTES_PER_BYTE * content.largest_size() < max(content.budget.spare // 2, SURE_TO_FIT)


def gather(
    batches: Iterable[pa.RecordBatch],
    schema: pa.Schema,
    content: Content,
    check: Callable[[list[pa.ChunkedArray]], object] | None = None,
) -> pa.Table:
    """Join batches into one table, spilling groups of them to disk if the budget requires it.

    `check` is given the columns of each group before it is kept, and may raise.
    """

    def checked(group: pa.Table) -> pa.Table:
        if check:
            check(group.columns)
        return group

    budget, fits = content.budget, fits_in_memory(content)
    groups: list[pa.Table] = []
    waiting: list[pa.RecordBatch] = []
    n_rows = waiting_bytes = 0
    for batch in batches:
        waiting.append(batch)
        n_rows, waiting_bytes = n_rows + len(batch), waiting_bytes + batch.get_total_buffer_size()
        if not fits and waiting_bytes > min(max(budget.spare // 8, SMALLEST_GROUP), LARGEST_GROUP):
            progress.report(f"Reading {content.title}: {n_rows:,} rows so far")
            budget.require(n_rows, content.title, at_least=True)
            # Joined, since every piece of every column costs some memory even on disk.
            group = pa.Table.from_batches(waiting, schema).combine_chunks()
            waiting, waiting_bytes = [], 0
            groups.append(budget.disk.keep_table(checked(group)))
            del group
            budget.disk.release()
    return pa.concat_tables([*groups, checked(pa.Table.from_batches(waiting, schema))])
