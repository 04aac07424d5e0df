"""Entropies and ENCO's conditions by enumeration, at 50 digits."""

import itertools
from fractions import Fraction

import mpmath
import networkx

from tests.oracle import UndefinedError

mp = mpmath.mp.clone()
mp.dps = 60
TINY = mp.mpf(10) ** -50


def real(fraction):
    return mp.mpf(fraction.numerator) / fraction.denominator


def marginal(oracle, names, target=None):
    sums = {}
    for world, weight in oracle.joint(frozenset(), frozenset([target] if target else [])):
        key = tuple(world[name] for name in names)
        sums[key] = sums.get(key, Fraction(0)) + weight
    return sums


def entropy(oracle, names):
    return -sum(real(p) * mp.log(real(p)) for p in marginal(oracle, names).values() if p)


def delta(oracle, cause, effect, given, target):
    given = tuple(given)
    whole, no_effect, no_cause, neither = (
        marginal(oracle, given + more) for more in [(cause, effect), (cause,), (effect,), ()]
    )
    terms = []
    for (*rest, i, j), weight in marginal(oracle, (*given, cause, effect), target).items():
        if weight:
            if not no_effect[(*rest, i)] or not no_cause[(*rest, j)]:
                raise UndefinedError
            ratio = (whole[(*rest, i, j)] / no_effect[(*rest, i)]) / (no_cause[(*rest, j)] / neither[tuple(rest)])
            terms.append(real(weight) * mp.log(real(ratio)))
    return sum(terms)


def mean_delta(oracle, cause, effect, given, weights=None):
    weights = {name: (weights or {}).get(name, 1) for name in oracle.states if name != effect}
    if not any(weights.values()):
        raise UndefinedError
    return sum(w * delta(oracle, cause, effect, given, k) for k, w in weights.items() if w) / sum(weights.values())


def subsets(names):
    return [frozenset(each) for size in range(len(names) + 1) for each in itertools.combinations(sorted(names), size)]


def or_none(function, *arguments):
    try:
        return function(*arguments)
    except UndefinedError:
        return None


def conditions(oracle, weights=None, sparsity=0):
    """The verdict, lambda_max, and each failure as its condition, pair and set."""
    graph = networkx.DiGraph(oracle.parents).reverse()
    failures, undefined, bounds = set(), False, [mp.inf]
    for j in graph:
        for i in networkx.ancestors(graph, j):
            values = {s: or_none(delta, oracle, i, j, s, i) for s in subsets(set(graph) - {i, j})}
            undefined |= None in values.values()
            failures |= {(1, (i, j), s) for s, value in values.items() if value is not None and value < -TINY}
            if all(value is not None and value < TINY for value in values.values()):
                failures.add((2, (i, j), None))
        for i in oracle.parents[j]:
            for s in subsets(set(graph) - {i, j} - networkx.descendants(graph, j)):
                bounds.append(or_none(mean_delta, oracle, i, j, s, weights))
                if bounds[-1] is not None and bounds[-1] < sparsity + TINY:
                    failures.add((3, (i, j), s))
    verdict = "fails" if failures else "undefined" if undefined or None in bounds else "holds"
    return verdict, None if None in bounds else min(bounds), failures


def close(exact, expected):
    """Whether a SymPy value is the expected one to 50 digits."""
    value = mp.mpf(str(exact.evalf(70)).replace("oo", "inf"))
    return value == expected or abs(value - expected) < TINY
