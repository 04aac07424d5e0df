"""Exact posteriors, beside pyAgrum's and pgmpy's floats."""

import random
import statistics
import warnings

from common import arguments, header, heading, isolated, row, timed

import symbn

NETWORKS = ["asia", "sachs", "alarm", "insurance", "hailfinder", "hepar2", "win95pts", "andes"]


def sample_queries(net, count, generator):
    """Distinct queries: a random target, and up to five other variables as one forward sample has them."""
    import networkx

    order = list(networkx.topological_sort(net.graph))
    tables = {name: net.cpt(name).to_numpy(float) for name in order}
    queries = {}
    while len(queries) < count:
        world = {}
        for name in order:
            weights = tables[name][tuple(world[parent] for parent in net.parents(name))]
            world[name] = generator.choices(range(len(weights)), weights)[0]
        target, *observed = generator.sample(net.variables, 1 + generator.randint(0, 5))
        evidence = {name: net.states(name)[world[name]] for name in observed}
        queries[target, frozenset(evidence.items())] = target, evidence
    return list(queries.values())


def with_symbn(path):
    import sympy  # noqa: F401 (imports are not timed, for any tool)

    net = symbn.load(path)
    return lambda target, evidence: list(symbn.posterior(net, target, evidence).values())


def with_pyagrum(path):
    import pyagrum

    pyagrum.setNumberOfThreads(1)
    engine = pyagrum.VariableElimination(pyagrum.loadBN(str(path)))
    engine.setNumberOfThreads(1)

    def ask(target, evidence):
        engine.setEvidence(evidence)
        engine.setTargets({target})
        engine.makeInference()
        return engine.posterior(target)

    return ask


def with_pgmpy(path):
    warnings.simplefilter("ignore")
    from pgmpy.inference import VariableElimination
    from pgmpy.readwrite import BIFReader

    engine = VariableElimination(BIFReader(str(path)).get_model())
    return lambda target, evidence: engine.query([target], evidence, show_progress=False).values


def check_agreement(path, queries):
    ours, *peers = with_symbn(path), with_pyagrum(path), with_pgmpy(path)
    for query in queries:
        exact = ours(*query)
        for peer in peers:
            # pyAgrum reads BIF at single precision.
            assert all(abs(a - b) < 1e-5 for a, b in zip(exact, peer(*query).tolist(), strict=True)), query


def times(tool, path, queries):
    """A fresh engine meets each query once."""
    ask = tool(path)
    return [timed(ask, *query)[0] for query in queries]


def main():
    options = arguments(__doc__, queries=200)
    heading("symbn", "pyagrum", "pgmpy")
    header(
        "Network",
        "symbn (µs)",
        "pyAgrum (µs)",
        "pgmpy (µs)",
        "× pyAgrum",
        "× pgmpy",
        "× pyAgrum, by total time",
        "symbn (MB)",
    )
    ratios = []
    for name in NETWORKS:
        path = options.networks / f"{name}.bif"
        queries = sample_queries(symbn.load(path), options.queries, random.Random(f"{name} {options.seed}"))
        isolated(check_agreement, path, queries)
        (ours, memory), (agrum, _), (pgmpy, _) = (
            isolated(times, t, path, queries) for t in (with_symbn, with_pyagrum, with_pgmpy)
        )
        medians = [statistics.median(each) for each in (ours, agrum, pgmpy)]
        ratios.append([medians[1] / medians[0], medians[2] / medians[0], sum(agrum) / sum(ours)])
        row(name, *(f"{each * 1e6:.0f}" for each in medians), *(f"{each:.1f}" for each in ratios[-1]), memory)
    row(
        "Geometric mean",
        "",
        "",
        "",
        *(f"**{statistics.geometric_mean(each):.1f}**" for each in zip(*ratios, strict=True)),
        "",
    )


if __name__ == "__main__":
    main()
