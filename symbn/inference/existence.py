"""Where a value with symbols exists: what cancelling must not forget."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from symbn import limits
from symbn.algebra import ratio
from symbn.algebra.forms import Finite, Form, symbols_in
from symbn.algebra.quantities import signs_of
from symbn.algebra.ratio import Ratio
from symbn.algebra.signs import Box, polynomial_signs
from symbn.errors import LimitError
from symbn.inference.engine import Engine, Evidence
from symbn.inference.evaluate import Evaluator
from symbn.inference.information import finiteness
from symbn.inference.rings import Polynomials
from symbn.model.measures import edge_families
from symbn.notation.terms import Delta, LambdaMax, MeanDelta, Prob

_WORTH_EXPANDING = replace(limits.POLYNOMIAL, default=2_000_000)


@dataclass(frozen=True)
class Requirement:
    """Values that must stand in this relation to zero, and the evidence whose probability they are factors of.

    There are no values if they are too long to write out.
    """

    values: tuple[Finite, ...]
    evidence: Prob | None = None
    relation: str = "!="


def requirements(evaluator: Evaluator) -> list[Requirement]:
    """What the terms that were evaluated need, leaving out what is proved on the parameters' ranges."""
    box = evaluator.engine.model.ranges
    found = []
    for engine, evidence, shown in evaluator.evidence.values():
        try:
            if factors := may_vanish(_evidence_weights(engine, evidence), box):
                found.append(Requirement(factors, shown if engine is evaluator.engine else None))
        except LimitError:
            if engine is not evaluator.engine:
                raise
            found.append(Requirement((), shown))
    may_be_negative = [value for value in evaluator.logged if symbols_in(value) and -1 in signs_of(value, box)]
    divisors = [*_divisors(evaluator), *(value for value in evaluator.logged if value not in may_be_negative)]
    with_logs = [value for value in divisors if isinstance(value, Form) and value.symbols]
    factors = may_vanish((value.numerator for value in divisors if isinstance(value, Ratio)), box)
    rest = Requirement((*factors, *with_logs)), Requirement(tuple(may_be_negative), relation=">")
    return found + [each for each in rest if each.values]


def _divisors(evaluator: Evaluator) -> Iterator[Any]:
    yield from evaluator.divisors
    engine = evaluator.engine
    tables = [t for each, used in evaluator.tables_used.items() for t in each.tables_in(used & each.symbolic)]
    for table in engine.model.all_tables if evaluator.measured else tables:
        entries = (entry.value for row in table.rows.values() for entry in row if entry)
        yield from (
            ratio.polynomial(v.denominator) for v in entries if isinstance(v, Ratio) and not v.denominator.is_constant()
        )
    for measure in evaluator.measured if not engine.model.is_numeric else ():
        families = edge_families(engine.model.graph) if isinstance(measure, LambdaMax) else [[measure]]
        for term in (each for family in families for each in family if isinstance(each, Delta | MeanDelta)):
            yield from finiteness(engine, term)


def _evidence_weights(engine: Engine, evidence: Evidence) -> Iterator[Any]:
    for part in engine.independent_parts(evidence):
        if part & engine.symbolic:
            ring = Polynomials(engine.tables_in(part & engine.symbolic), _WORTH_EXPANDING)
            yield from (engine.weights(ring, part, evidence)[0], engine.scale(ring, part))


def may_vanish(polynomials: Iterable[Any], box: Box) -> tuple[Ratio, ...]:
    """The distinct factors of the polynomials, but for those that are proved never to be zero on the box."""
    varying = (each for each in polynomials if not isinstance(each, int) and not each.is_constant())
    distinct = dict.fromkeys(ratio.polynomial(factor) for each in varying for factor, _ in ratio.factors(each)[1])
    return tuple(factor for factor in distinct if 0 in polynomial_signs(factor.numerator, box))
