"""Bireducts beside scikit-rough's, all minimal rules, and attribute weights."""

import argparse
from statistics import mean

import pawlak
from benchmarks import tables
from benchmarks.measuring import best_time, print_header, print_row
from benchmarks.peers import time_peer

N_BIREDUCTS = 20


def measure(name, frame, peer):
    def table():
        return pawlak.DecisionTable(frame, as_is=True)

    seconds, found = best_time(lambda: pawlak.bireducts(table(), N_BIREDUCTS))
    theirs = peer and time_peer(peer, "bireducts", frame, 300, n=N_BIREDUCTS, epsilon=0.1)
    sizes = f"{mean(len(each.attributes) for each in found):.1f}"
    ratio, sizes = (theirs[0] / seconds, f"{sizes}; {theirs[1]:.1f}") if theirs else ("", sizes)
    longest = 3 if name == "letter" else None
    rule_seconds, count = best_time(
        lambda: pawlak.minimal_rules(table(), max_length=longest).count(), 1
    )
    weight_seconds, _ = best_time(lambda: pawlak.significance(table()), 1)
    print_row(name, seconds, ratio, sizes, count, rule_seconds, weight_seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables")
    parser.add_argument("--peer", help="a Python that has scikit-rough")
    given = parser.parse_args()
    print_header(
        "table", f"{N_BIREDUCTS} bireducts, s", "times scikit-rough", "mean size; theirs",
        "minimal rules", "counting them, s", "weights, s",
    )  # fmt: skip
    for name in ("vote", "mushroom", "letter"):
        measure(name, tables.public(given.tables, name), given.peer)


if __name__ == "__main__":
    main()
