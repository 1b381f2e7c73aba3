"""How fast about 1,000 rules predict: many rows in each container, and one row from a dict.

python -m benchmarks.prediction [ROWS]
"""

import logging
import sys
import time
import timeit

import numpy as np
import pyarrow as pa

import pawlak
from benchmarks.measuring import print_header, print_row
from pawlak.kernels.runtime.threads import thread_pool


def generated(n_rows, seed):
    """Four columns each of words, counts and measurements, and a noisy decision."""
    rng = np.random.default_rng(seed)
    codes = rng.integers(5, size=(8, n_rows))
    words = pa.array(["red", "green", "blue", "grey", "pink"])
    columns = {f"word {n}": words.take(codes[n]) for n in range(4)}
    columns |= {f"count {n}": codes[4 + n] for n in range(4)}
    columns |= {f"size {n}": rng.normal(size=n_rows).round(3) for n in range(4)}
    return pa.table(columns | {"d": codes[0] + codes[4] + rng.normal(0, 4, n_rows) > 4})


def seconds(function, number):
    """Processor time for one call on one thread: the least of three trials."""
    function()
    return min(timeit.repeat(function, timer=time.process_time, number=number, repeat=3)) / number


def main(n_rows=1_000_000):
    logging.getLogger("pawlak").setLevel(logging.ERROR)
    table = pawlak.DecisionTable(generated(4000, 0))
    model, new = pawlak.rules(table, "lem2", attributes="all"), generated(int(n_rows), 1)
    as_text = new.cast(pa.schema((name, pa.string()) for name in new.column_names))
    print_header("rules", "rows in", "rows a second, on one thread")
    with thread_pool(1):
        for name, rows in (("Arrow", new), ("pandas", new.to_pandas()), ("text", as_text)):
            print_row(len(model), name, len(new) / seconds(lambda r=rows: model.decide(r), 1))
    for name, rows in (("typed", new), ("text", as_text)):
        row = rows.slice(0, 1).to_pylist()[0]
        taken = seconds(lambda r=row: model.predict(r), 200)
        print(f"One {name} row of 12 columns from a dict: {1000 * taken:.2f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
