"""The distribution of one variable, from a single elimination."""

from collections.abc import Mapping
from typing import Any

from symbn.inference.engine import Engine, Evidence
from symbn.inference.evaluate import impossible
from symbn.inference.rings import Ring
from symbn.notation.terms import Event


def posterior(engine: Engine, name: str, given: Mapping[str, tuple[str, ...]]) -> tuple[Ring, list[Any], Any]:
    """A weight for each of the variable's states, in the ring that holds them, and their total."""
    number = engine.layout.number
    evidence = Evidence({number[other]: states for other, states in given.items()})
    target = 1 << number[name]
    tables = engine.requisite(target & ~evidence.fixed, evidence)
    ring = engine.exact_ring(tables) if tables & engine.symbolic else engine.compiled
    if tables:
        weights = engine.weights(ring, tables, evidence, target).tolist()
    else:
        weights = [int(state in given[name]) for state in engine.model.tables[name].variable.states]
    total = sum(weights)
    if total == 0 or not engine.possible(evidence, trusted=tables):
        raise impossible(tuple(Event(other, states) for other, states in given.items()))
    return ring, weights, total
