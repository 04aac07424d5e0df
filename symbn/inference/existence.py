"""Where a value with symbols exists: what cancelling must not forget."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from symbn import limits
from symbn.algebra import ratio
from symbn.algebra.ratio import Ratio
from symbn.algebra.signs import Box, polynomial_signs
from symbn.errors import LimitError
from symbn.inference.engine import Engine, Evidence
from symbn.inference.evaluate import Evaluator
from symbn.inference.rings import Polynomials
from symbn.notation.terms import Prob

_WORTH_EXPANDING = replace(limits.POLYNOMIAL, default=2_000_000)


@dataclass(frozen=True)
class NonZero:
    """Polynomials that must not vanish, and the evidence whose probability they are the factors of.

    There are no polynomials if they are too long to write out.
    """

    factors: tuple[Ratio, ...]
    evidence: Prob | None = None


def requirements(evaluator: Evaluator) -> list[NonZero]:
    """What the terms that were evaluated need, leaving out what is proved on the parameters' ranges."""
    box = evaluator.engine.model.ranges
    found = []
    for engine, evidence, shown in evaluator.evidence.values():
        try:
            if factors := _may_vanish(list(_evidence_weights(engine, evidence)), box):
                found.append(NonZero(factors, shown if engine is evaluator.engine else None))
        except LimitError:
            if engine is not evaluator.engine:
                raise
            found.append(NonZero((), shown))
    divisors = [value.numerator for value in evaluator.divisors if isinstance(value, Ratio)]
    for engine, tables in evaluator.tables_used.items():
        for table in engine.tables_in(tables & engine.symbolic):
            entries = (entry.value for row in table.rows.values() for entry in row if entry)
            divisors += (value.denominator for value in entries if isinstance(value, Ratio))
    if factors := _may_vanish(divisors, box):
        found.append(NonZero(factors))
    return found


def _evidence_weights(engine: Engine, evidence: Evidence) -> Iterator[Any]:
    for part in engine.independent_parts(evidence):
        if part & engine.symbolic:
            ring = Polynomials(engine.tables_in(part & engine.symbolic), _WORTH_EXPANDING)
            yield from (engine.weights(ring, part, evidence)[0], engine.scale(ring, part))


def _may_vanish(polynomials: list[Any], box: Box) -> tuple[Ratio, ...]:
    varying = (each for each in polynomials if not isinstance(each, int) and not each.is_constant())
    factors = (factor for each in varying for factor, _ in ratio.factors(each)[1])
    distinct = dict.fromkeys(Ratio(factor, factor.context().constant(1)) for factor in factors)
    return tuple(factor for factor in distinct if 0 in polynomial_signs(factor.numerator, box))
