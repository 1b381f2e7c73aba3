"""How time and memory grow with the table and shrink with threads, and the cost of a tiny job."""

import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

import pawlak
from benchmarks.everything import FUNCTIONS, SHAPES
from benchmarks.measuring import COMMAND, best_time, print_header, print_row, process_time
from benchmarks.tables import generated

GROWING = ["core", "greedy", "segment-sig", "ordered", "epsilon", "auto", "rank", "rules", "tree"]


def from_frame(function, frame, **options):
    return function(pawlak.DecisionTable(frame, as_is=True), **options)


def in_turns(jobs, rounds):
    """Each job's least seconds. Taking turns gives them all the same share of any disturbance."""
    seconds = np.empty((rounds, len(jobs)))
    for turn, place in np.ndindex(seconds.shape):
        start = time.perf_counter()
        jobs[place]()
        seconds[turn, place] = time.perf_counter() - start
    return seconds.min(axis=0).tolist()


def peak_memory(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def growth():
    frames = [generated(*shape) for shape in ((100_000, 40), (1_000_000, 40), (100_000, 400))]
    print_header("10 times the", "rows: time", "rows: memory", "columns: time", "columns: memory")
    for name in GROWING:
        jobs = [partial(from_frame, FUNCTIONS[name], frame) for frame in frames]
        small, tall, wide = np.array([in_turns(jobs, 5), list(map(peak_memory, jobs))]).T
        print_row(name, *(tall / small).tolist(), *(wide / small).tolist())


def two_sorts(numbers, threads):
    """Work that divides perfectly, to show what this machine's second core is worth."""
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(np.sort, numbers))


def threads():
    jobs = {
        f"greedy, {rows:,} × {columns}": partial(
            from_frame, pawlak.reduct, generated(rows, columns)
        )
        for rows, columns in ((1_000_000, 50), (4_000_000, 50), (1_000_000, 200), (100_000, 400))
    }
    jobs["counting, 100 × 60"] = partial(from_frame, pawlak.count_reducts, generated(100, 60))
    jobs["two sorts by NumPy"] = partial(two_sorts, np.random.default_rng(0).random((2, 4_000_000)))
    print_header("job", "1 thread, s", "2 threads, s", "speed-up")
    for name, job in jobs.items():
        one, two = in_turns([partial(job, threads=count) for count in (1, 2)], 9)
        print_row(name, one, two, one / two)


def tiny():
    frame = SHAPES["100 rows"]()
    table = pawlak.DecisionTable(frame)
    jobs = {
        "a table": lambda: pawlak.reduct(table),
        "a frame, as is": lambda: from_frame(pawlak.reduct, frame),
        "a frame, with roles and 2 columns to bin": lambda: pawlak.reduct(
            pawlak.DecisionTable(frame)
        ),
    }
    print_header("a reduct of 100 × 12 from", "ms")
    for name, job in jobs.items():
        print_row(name, 1000 * best_time(job, 200)[0])
    print(f"\npawlak --help: {process_time([*COMMAND, '--help']):.2f} s")


if __name__ == "__main__":
    growth()
    threads()
    tiny()
