"""From terms to exact values and back."""

import math
import re
from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

from flint import fmpz_mpoly

from symbn import limits
from symbn.algebra import quantities, ratio
from symbn.algebra.forms import Atom, Form, Inverse, Ln, Minimum
from symbn.algebra.numbers import integer_text, terminating
from symbn.algebra.quantities import Infinite, Quantity
from symbn.algebra.ratio import Ratio, Value
from symbn.errors import SymbnError, UndefinedError
from symbn.notation.terms import (
    INFINITY,
    ONE,
    Add,
    Div,
    Least,
    Log,
    Mul,
    Neg,
    Number,
    Parameter,
    Pow,
    Term,
    add,
    multiply,
)
from symbn.notation.text import text
from symbn.notation.trees import walk


def operate(term: Term, value_of: Callable[[Term], Any], divisors: list[Any] | None = None) -> Any:
    """Do the term's outermost operation on the values of its parts, and note what it divides by."""

    def divisor(value: Any) -> Any:
        if value == 0:
            raise UndefinedError(f"{text(term)} divides by zero")
        if isinstance(value, Form) and not value.symbols and 0 in quantities.signs_of(value, {}):
            raise SymbnError(f"cannot decide whether {text(term)} divides by zero")
        if divisors is not None:
            divisors.append(value)
        return value

    match term:
        case Number(value):
            return value
        case Parameter(name):
            return ratio.symbol(name)
        case Add(terms):
            return quantities.total(map(value_of, terms))
        case Mul(factors):
            return math.prod(map(value_of, factors), start=Fraction(1))
        case Neg(inner):
            return -value_of(inner)
        case Div(above, below):
            return value_of(above) / divisor(value_of(below))
        case Pow(base, exponent):
            n = value_of(exponent)
            if not isinstance(n, Fraction) or n.denominator != 1:
                raise SymbnError(f"the exponent in {text(term)} must be a whole number")
            return ratio.power(value_of(base) if n >= 0 else 1 / divisor(value_of(base)), abs(int(n)))
    raise SymbnError(f"{text(term)} cannot stand here; use numbers and parameters")


def calculate(term: Term) -> Value:
    """The value of a term made of numbers and parameters."""
    return operate(term, calculate)  # type: ignore[no-any-return]


def spell(value: Quantity, like: Iterable[Term] = (), percent: bool = False) -> Term:
    """A term for the value. A number follows the habit of the terms that it came from.

    It is a decimal if they have any and, with `percent`, a percentage if those all are.
    """
    if isinstance(value, Fraction):
        return Neg(_number(-value, like, percent)) if value < 0 else _number(value, like, percent)
    if isinstance(value, Infinite):
        return INFINITY if value.sign > 0 else Neg(INFINITY)
    if isinstance(value, Form):
        return _form(value)
    limits.TERMS.check(len(value.numerator) + len(value.denominator), "writing the result out")
    (top, above), (bottom, below) = _factored(value.numerator), _factored(value.denominator)
    above, below = ([_integer(abs(n))] * (abs(n) != 1) + rest for n, rest in ((top, above), (bottom, below)))
    term = Div(multiply(above), multiply(below)) if below else multiply(above)
    return Neg(term) if top * bottom < 0 else term


def _form(form: Form) -> Term:
    """Collected by logarithm: those of polynomials first, then those of integers in rising order."""
    limits.TERMS.check(len(form.terms), "writing the result out")
    rows = []
    for product, coefficient in form.terms.items():
        powers = []
        for atom, n in product:
            term, scale = _atom(atom, form.positive)
            powers.append((term, n))
            coefficient = coefficient * scale**n
        powers.sort(key=lambda power: _order(power[0]))
        signed = spell(coefficient)
        size = signed.term if isinstance(signed, Neg) else signed
        above, below = ([_raised(term, abs(n)) for term, n in powers if n * side > 0] for side in (1, -1))
        logs = [Div(multiply(above), multiply(below))] if below else above
        term = multiply([size] * (size != ONE) + logs)
        rows.append(([_order(term) for term, _ in powers], Neg(term) if isinstance(signed, Neg) else term))
    return add([term for _, term in sorted(rows, key=lambda row: row[0])])


def _order(term: Term) -> tuple[bool, int, str]:
    shown = text(term)
    return isinstance(term, Log) and isinstance(term.argument, Number), len(shown), shown


def _atom(atom: Atom, positive: frozenset[Ratio]) -> tuple[Term, Fraction]:
    """A term, and what it must be multiplied by to be the atom."""
    match atom:
        case Ln(int(number)):
            return Log(_integer(number)), Fraction(1)
        case Ln(Ratio() as polynomial):
            for oriented in polynomial, -polynomial:
                if oriented in positive:
                    return Log(expanded(oriented.numerator)), Fraction(1)
            return Log(_raised(expanded(polynomial.numerator), 2)), Fraction(1, 2)
        case Ln(Form() as argument):
            return Log(spell(argument)), Fraction(1)
        case Inverse(argument):
            return Div(ONE, spell(argument)), Fraction(1)
    assert isinstance(atom, Minimum)
    return Least(tuple(map(spell, atom.options))), Fraction(1)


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
        terms.append(_raised(expanded(factor), exponent))
    if content < 0 and found and found[-1][1] == 1 and isinstance(terms[-1], Add):
        flipped = [part.term if isinstance(part, Neg) else Neg(part) for part in terms[-1].terms]
        if not all(isinstance(part, Neg) for part in flipped):
            content, terms[-1] = -content, _positive_first(flipped)
    return content, terms


def _raised(base: Term, exponent: int) -> Term:
    return base if exponent == 1 else Pow(base, _integer(exponent))


def expanded(polynomial: fmpz_mpoly) -> Term:
    terms: list[Term] = []
    for coefficient, powers in ratio.monomials(polynomial):
        scale = _integer(abs(coefficient))
        term = multiply([scale] * (scale != ONE) + [_raised(Parameter(name), n) for name, n in powers])
        terms.append(Neg(term) if coefficient < 0 else term)
    return _positive_first(terms)


def _positive_first(terms: list[Term]) -> Term:
    return add(sorted(terms, key=lambda term: isinstance(term, Neg)) if isinstance(terms[0], Neg) else terms)
