"""Values, tables and verdicts as blocks."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from symbn.algebra.ratio import Ratio, Value, symbol
from symbn.inference.decide import Finding, Verdict, mentioned
from symbn.inference.existence import NonZero
from symbn.model.meaning import abbreviate
from symbn.model.model import Model
from symbn.notation.terms import (
    ZERO,
    Compare,
    Condition,
    Index,
    Neg,
    Parameter,
    Prob,
    Term,
    variables,
    walk,
)
from symbn.notation.text import text
from symbn.notation.values import spell
from symbn.render.document import (
    Block,
    Equation,
    Grid,
    Line,
    Paragraph,
    Phrase,
    State,
    Verbatim,
    decimal,
    joined,
)

_LONGEST_CONDITION = 12


def non_zero(model: Model, requirements: Sequence[NonZero], longest: float = float("inf")) -> list[Ratio]:
    """What must not be zero. The probability of the evidence stands in for a polynomial that is too long."""
    found: list[Ratio] = []
    for each in requirements:
        short = each.factors and all(len(factor.numerator) <= longest for factor in each.factors)
        found += each.factors if short or not each.evidence else [symbol(text(abbreviate(model, each.evidence)))]
    return list(dict.fromkeys(found))


def provisos(model: Model, requirements: Sequence[NonZero]) -> list[Compare]:
    terms = map(_unsigned, non_zero(model, requirements, _LONGEST_CONDITION))
    return [Compare(term, "!=", ZERO) for term in terms]


def _unsigned(polynomial: Ratio) -> Term:
    """Of the polynomial and its negative, the one that is larger at the middle of the unit box."""
    term = spell(polynomial if polynomial.at(lambda _: Fraction(1, 2)) >= 0 else -polynomial)
    return term.term if isinstance(term, Neg) else term


def provided(model: Model, requirements: Sequence[NonZero]) -> Iterator[Block]:
    if conditions := provisos(model, requirements):
        yield Paragraph(("provided ", *joined(([each] for each in conditions), " and ")))


def equation(left: Term, value: Value, digits: int) -> Equation:
    return Equation(left, (Line(spell(value)), *decimal(value, digits)), inline=True)


def grid(left: Term, axes: Sequence[Index], cells: Mapping[tuple[str, ...], Value | None], digits: int) -> Grid:
    def row(states: tuple[str, ...], value: Value | None) -> tuple[Phrase, ...]:
        rounded = tuple(span for line in decimal(value, digits) for span in (f"{line.relation} ", line.right))
        return (
            *((State(state),) for state in states),
            ("undefined" if value is None else spell(value),),
            rounded,
        )

    return Grid((*((axis,) for axis in axes), (left,), ()), tuple(row(*cell) for cell in cells.items()))


def verdict(model: Model, condition: Condition, finding: Finding, digits: int) -> Iterator[Block]:
    yield Paragraph((f"{finding.verdict}: ", condition))
    if finding.reason:
        yield Paragraph((Verbatim(finding.reason),))
    above = model.graph.ancestors(variables(mentioned(condition)))
    idle = {name for variable, table in model.tables.items() if variable not in above for name in table.free_entries()}
    if point := [[Compare(Parameter(n), "=", spell(value))] for n, value in finding.point.items() if n not in idle]:
        opening = "It is true at some values, but false at " if finding.verdict is Verdict.DEPENDS else "At "
        yield Paragraph((opening, *joined(point), ":"))
    if finding.comparison:
        sides = finding.comparison.left, finding.comparison.right
        for side, value in zip(sides, finding.sides, strict=True):
            if not isinstance(value, Ratio) and any(isinstance(part, Prob | Parameter) for _, part in walk(side)):
                yield equation(side, value, digits)
