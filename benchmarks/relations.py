"""The cost of unknown cells and of row weights, beside the plain reduct of the same table."""

import numpy as np

import pawlak
from benchmarks import tables
from benchmarks.measuring import best_time, print_header, print_row


def reduct_time(frame, **options):
    return best_time(lambda: pawlak.reduct(pawlak.DecisionTable(frame, **options)))[0]


def main():
    rng = np.random.default_rng(0)
    print_header("100,000 × 30", "equality, s", "any", "lost", "weights up to 1,000")
    for kind in ("uniform", "mixed", "skewed", "correlated"):
        frame = tables.generated(100_000, 30, kind)
        is_missing = rng.random(frame.shape) < 0.01
        is_missing[:, -1] = False
        frame = frame.mask(is_missing)
        others = [
            {"missing": "any"},
            {"missing": "lost"},
            {"weight": rng.integers(1, 1000, len(frame))},
        ]
        plain = reduct_time(frame)
        print_row(kind, plain, *(reduct_time(frame, **options) / plain for options in others))


if __name__ == "__main__":
    main()
