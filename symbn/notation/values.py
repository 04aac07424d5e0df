"""From terms to exact values and back."""

import math
import re
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

from flint import fmpz_mpoly

from symbn import limits
from symbn.algebra import ratio
from symbn.algebra.numbers import integer_text, terminating
from symbn.algebra.ratio import Value
from symbn.errors import SymbnError, UndefinedError
from symbn.notation.terms import (
    ONE,
    Add,
    Div,
    Mul,
    Neg,
    Number,
    Parameter,
    Pow,
    Term,
    add,
    multiply,
    walk,
)
from symbn.notation.text import text


def operate(term: Term, value_of: Callable[[Term], Any], divisors: list[Any] | None = None) -> Any:
    """Do the term's outermost operation on the values of its parts, and note what it divides by."""

    def inverse(value: Any) -> Any:
        if value == 0:
            raise UndefinedError(f"{text(term)} divides by zero")
        if divisors is not None:
            divisors.append(value)
        return 1 / value

    match term:
        case Number(value):
            return value
        case Parameter(name):
            return ratio.symbol(name)
        case Add(terms):
            return sum(map(value_of, terms), Fraction(0))
        case Mul(factors):
            return math.prod(map(value_of, factors), start=Fraction(1))
        case Neg(inner):
            return -value_of(inner)
        case Div(above, below):
            return value_of(above) * inverse(value_of(below))
        case Pow(base, exponent):
            n = value_of(exponent)
            if not isinstance(n, Fraction) or n.denominator != 1:
                raise SymbnError(f"the exponent in {text(term)} must be a whole number")
            return ratio.power(value_of(base) if n >= 0 else inverse(value_of(base)), abs(int(n)))
    raise SymbnError(f"{text(term)} cannot stand here; use numbers and parameters")


def calculate(term: Term) -> Value:
    """The value of a term made of numbers and parameters."""
    return operate(term, calculate)  # type: ignore[no-any-return]


def spell(value: Value, like: Iterable[Term] = (), percent: bool = False) -> Term:
    """A term for the value. A number follows the habit of the terms that it came from.

    It is a decimal if they have any and, with `percent`, a percentage if those all are.
    """
    if isinstance(value, Fraction):
        return Neg(_number(-value, like, percent)) if value < 0 else _number(value, like, percent)
    limits.TERMS.check(len(value.numerator) + len(value.denominator), "writing the result out")
    (top, above), (bottom, below) = _factored(value.numerator), _factored(value.denominator)
    above, below = ([_integer(abs(n))] * (abs(n) != 1) + rest for n, rest in ((top, above), (bottom, below)))
    term = Div(multiply(above), multiply(below)) if below else multiply(above)
    return Neg(term) if top * bottom < 0 else term


def _integer(value: int) -> Number:
    return Number(Fraction(value), integer_text(value))


def _number(value: Fraction, like: Iterable[Term], percent: bool) -> Term:
    spellings = [part.text for term in like for _, part in walk(term) if isinstance(part, Number)]
    inexact = [spelling for spelling in spellings if not re.fullmatch(r"\d+", spelling)]
    percent = percent and all(spelling.endswith("%") for spelling in inexact)
    if inexact and (digits := terminating(value * 100 if percent else value)):
        return Number(value, digits + "%" * percent)
    if value.denominator == 1:
        return _integer(value.numerator)
    return Div(_integer(value.numerator), _integer(value.denominator))


def _factored(polynomial: fmpz_mpoly) -> tuple[int, list[Term]]:
    content, found = ratio.factors(polynomial)
    terms: list[Term] = []
    for factor, exponent in found:
        # Symbols are mostly probabilities, so 1 - p reads better than -(p - 1).
        if factor(*[1] * factor.context().nvars()) + factor(*[0] * factor.context().nvars()) < 0:
            factor, content = -factor, content * (-1) ** exponent
        terms.append(_raised(_expanded(factor), exponent))
    if content < 0 and found and found[-1][1] == 1 and isinstance(terms[-1], Add):
        flipped = [part.term if isinstance(part, Neg) else Neg(part) for part in terms[-1].terms]
        if not all(isinstance(part, Neg) for part in flipped):
            content, terms[-1] = -content, _positive_first(flipped)
    return content, terms


def _raised(base: Term, exponent: int) -> Term:
    return base if exponent == 1 else Pow(base, _integer(exponent))


def _expanded(polynomial: fmpz_mpoly) -> Term:
    terms: list[Term] = []
    for coefficient, powers in ratio.monomials(polynomial):
        scale = _integer(abs(coefficient))
        term = multiply([scale] * (scale != ONE) + [_raised(Parameter(name), n) for name, n in powers])
        terms.append(Neg(term) if coefficient < 0 else term)
    return _positive_first(terms)


def _positive_first(terms: list[Term]) -> Term:
    return add(sorted(terms, key=lambda term: isinstance(term, Neg)) if isinstance(terms[0], Neg) else terms)
