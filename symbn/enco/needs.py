"""What a condition needs of the parameters, and its simplest form."""

from collections.abc import Iterable
from typing import Any, TypeAlias

from symbn.algebra import ratio
from symbn.algebra.ratio import Ratio
from symbn.inference.engine import Engine
from symbn.inference.existence import may_vanish
from symbn.inference.information import joint, scope
from symbn.notation.terms import Compare, Delta

Fact: TypeAlias = Ratio | Compare
"""A polynomial that is not zero, or an inequality."""

Need: TypeAlias = frozenset[frozenset[Fact]]
"""Alternatives. It is met when all the facts of any one of them are true."""

ALWAYS: Need = frozenset({frozenset()})
NEVER: Need = frozenset()


def only(fact: Fact) -> Need:
    return frozenset({frozenset({fact})})


def any_of(needs: Iterable[Need]) -> Need:
    alternatives = frozenset().union(*needs)
    return frozenset(each for each in alternatives if not any(other < each for other in alternatives))


def simplify(needs: Iterable[Need]) -> set[Need]:
    """The same needs, with single facts on their own and nothing that the others imply."""
    waiting = set(needs) - {ALWAYS}
    facts: set[Fact] = set()
    while common := {fact for need in waiting if need for fact in frozenset.intersection(*need)}:
        facts |= common
        waiting = {any_of([frozenset(each - common for each in need)]) for need in waiting} - {ALWAYS}

    def implies(first: Need, second: Need) -> bool:
        return first != second and all(any(other <= each for other in second) for each in first)

    return set(map(only, facts)) | {need for need in waiting if not any(implies(other, need) for other in waiting)}


def conditionals_differ(engine: Engine, delta: Delta) -> Need:
    """Where an expected KL divergence is positive, as long as no entry that has symbols is 0."""
    observed, box = joint(engine, scope(delta)), engine.model.ranges
    shape = -1, *observed.cells.shape[-2:]
    reached: Any = joint(engine, scope(delta), delta.target, support=True).cells.reshape(shape).any(axis=2)
    differences: set[Any] = set()
    for cells, weighted in zip(observed.cells.reshape(shape), reached, strict=True):
        # Where every row has weight, the rows equal their mean exactly if they equal the first.
        rows = cells[weighted]
        reference = cells.sum(axis=0) if any(row.sum() != 0 for row in cells[~weighted]) else rows[:1].sum(axis=0)
        for row in rows:
            pairs = zip(row[1:], reference[1:], strict=True)
            differences.update(
                observed.ring.divide(a, row.sum()) - observed.ring.divide(b, reference.sum()) for a, b in pairs
            )
    differences.discard(0)
    if not all(isinstance(difference, Ratio) for difference in differences):
        return ALWAYS
    factors = [may_vanish([difference.numerator], box) for difference in differences]
    probabilities = [
        cell for kept in (observed.names, observed.names[:-1], delta.given) for cell in observed.over(kept).flat
    ]
    may_be_zero = {
        factor for factor in set().union(*factors) if not any(_divides(factor, cell) for cell in probabilities)
    }
    return any_of(frozenset({frozenset(may_be_zero.intersection(each))}) for each in factors)


def _divides(factor: Ratio, probability: Any) -> bool:
    """A factor of a probability that is positive is not zero either."""
    if isinstance(probability, int) or probability.is_zero():
        return False
    return bool((probability % ratio.into(probability.context(), factor.numerator)).is_zero())
