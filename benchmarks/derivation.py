"""Whole derivations of posteriors, replayed and written as LaTeX. No peer derives."""

import random
import statistics

from common import arguments, header, heading, row, timed
from posterior import sample_queries

import symbn


def written(net, target, evidence):
    given = ", ".join(f'"{name}"="{state}"' for name, state in evidence.items())
    query = f'P("{target}"="{net.states(target)[0]}"{" | " * bool(given)}{given})'
    return symbn.derive(net, query).latex()


def main():
    options = arguments(__doc__, queries=40)
    heading("symbn")
    header("Network", "Median (s)", "Slowest (s)")
    for name in "asia", "child", "alarm":
        net = symbn.load(options.networks / f"{name}.bif")
        queries = sample_queries(net, options.queries, random.Random(f"{name} {options.seed}"))
        times = [timed(written, net, *query)[0] for query in queries]
        row(name, f"{statistics.median(times):.2f}", f"{max(times):.2f}")


if __name__ == "__main__":
    main()
