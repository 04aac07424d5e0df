"""Exact values with logarithms: polynomials in logarithms, with rational functions as coefficients.

Logarithms are of pairwise coprime integers and of irreducible polynomials. Such logarithms and 1 are linearly
independent, so a sum of them is zero exactly when all of its coefficients are.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

from symbn import limits
from symbn.algebra.coprime import SMALL, coprime_powers
from symbn.algebra.ratio import Ratio, Value


@dataclass(frozen=True)
class Ln:
    """The logarithm of the argument's absolute value."""

    argument: int | Ratio | Form


@dataclass(frozen=True)
class Inverse:
    argument: Form


@dataclass(frozen=True)
class Minimum:
    options: tuple[Finite, ...]


Atom: TypeAlias = Ln | Inverse | Minimum
Product: TypeAlias = frozenset[tuple[Atom, int]]
Terms: TypeAlias = Iterable[tuple[Product, Value]]
UNIT: Product = frozenset()


def inside(atom: Atom) -> tuple[Finite | int, ...]:
    return atom.options if isinstance(atom, Minimum) else (atom.argument,)


def of_atom(atom: Atom) -> Form:
    return Form({frozenset({(atom, 1)}): Fraction(1)})


class Form:
    """A value that is no rational function. `positive` holds polynomials that are known not to be negative."""

    def __init__(self, terms: Mapping[Product, Value], positive: frozenset[Ratio] = frozenset()) -> None:
        self.terms = terms
        self.positive = positive

    @cached_property
    def symbols(self) -> frozenset[str]:
        parts = [part for product in self.terms for atom, _ in product for part in inside(atom)]
        return frozenset().union(*(p.symbols for p in (*parts, *self.terms.values()) if isinstance(p, Ratio | Form)))

    @cached_property
    def is_linear(self) -> bool:
        """Whether it is a plain sum of logarithms."""
        powers = [(atom, n, len(product)) for product in self.terms for atom, n in product]
        return all(isinstance(a, Ln) and not isinstance(a.argument, Form) and n == k == 1 for a, n, k in powers)

    def __add__(self, other: Finite | int) -> Finite:
        return total([self, other]) if isinstance(other, Finite | int) else NotImplemented

    def __mul__(self, other: Finite | int) -> Finite:
        if isinstance(other, Form):
            limits.TERMS.check(len(self.terms) * len(other.terms), "a product of sums of logarithms")
            return collect(_products(self.terms.items(), other.terms.items()), self.positive | other.positive)
        if not isinstance(other, Value | int):
            return NotImplemented
        return Form({key: value * other for key, value in self.terms.items()}, self.positive) if other else Fraction(0)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Finite:
        return self * -1

    def __sub__(self, other: Finite | int) -> Finite:
        return self + -other

    def __rsub__(self, other: Finite | int) -> Finite:
        return -self + other

    def __truediv__(self, other: Finite | int) -> Finite:
        if isinstance(other, Form) and (key := next(iter(other.terms))) in self.terms:
            factor = self.terms[key] / other.terms[key]
            if self == other * factor:
                return factor
        return self * (Fraction(1) / other)

    def __rtruediv__(self, other: Value | int) -> Finite:
        (product, coefficient), *rest = self.terms.items()
        # A large integer may yet be split, so its logarithm cannot go below the line on its own.
        if rest or any(isinstance(n := inside(atom)[0], int) and n >= SMALL for atom, _ in product):
            return of_atom(Inverse(self)) * other
        return Form({frozenset((atom, -n) for atom, n in product): 1 / coefficient}, self.positive) * other

    def __pow__(self, exponent: int) -> Finite:
        limits.DEGREE.check(exponent, "a power")
        result: Finite = Fraction(1)
        for _ in range(exponent):
            result = self * result
        return result

    def __eq__(self, other: object) -> bool:
        """True is a proof. False is one only for plain sums of logarithms of numbers."""
        if not isinstance(other, Form):
            return False
        return self.terms == other.terms or (not isinstance(difference := self - other, Form) and difference == 0)

    def __hash__(self) -> int:
        return hash(self.symbols)

    def __repr__(self) -> str:
        return f"Form({self.terms})"


Finite: TypeAlias = Value | Form


def symbols_in(value: object) -> frozenset[str]:
    return value.symbols if isinstance(value, Form | Ratio) else frozenset()


def total(values: Iterable[Finite | int]) -> Finite:
    terms: list[tuple[Product, Any]] = []
    positive: set[Ratio] = set()
    for value in values:
        terms += value.terms.items() if isinstance(value, Form) else [(UNIT, value)]
        positive.update(value.positive if isinstance(value, Form) else ())
    return collect(terms, frozenset(positive))


def _products(left: Terms, right: Terms) -> list[tuple[Product, Value]]:
    found = []
    for (first, a), (second, b) in itertools.product(left, right):
        powers = Counter(dict(first))
        powers.update(dict(second))
        found.append((frozenset(item for item in powers.items() if item[1]), a * b))
    return found


def _summed(terms: Terms) -> dict[Product, Value]:
    sums: dict[Product, Value] = {}
    for product, coefficient in terms:
        sums[product] = sums.get(product, Fraction(0)) + coefficient
    return {product: coefficient for product, coefficient in sums.items() if coefficient != 0}


def _integers(product: Product) -> list[int]:
    return [atom.argument for atom, _ in product if isinstance(atom, Ln) and isinstance(atom.argument, int)]


def logs_of(powers: Mapping[int, Any]) -> list[tuple[Product, Any]]:
    return [(frozenset({(Ln(base), 1)}), exponent) for base, exponent in powers.items()]


def collect(terms: Terms, positive: frozenset[Ratio] = frozenset()) -> Finite:
    """The sum of terms whose integers are primes or large. It is a plain value if no logarithm is left."""
    sums = _summed(terms)
    if any(number >= SMALL for product in sums for number in _integers(product)):
        sums = _summed(_over_coprime_bases(sums))
    return Form(sums, positive) if sums.keys() - {UNIT} else sums.get(UNIT, Fraction(0))


def _over_coprime_bases(terms: Mapping[Product, Value]) -> Terms:
    numbers = {product: _integers(product) for product in terms}
    if all(
        sum(abs(n) for _, n in product) == 1 and min(n for _, n in product) == 1
        for product in terms
        if numbers[product]
    ):
        yield from ((product, value) for product, value in terms.items() if not numbers[product])
        yield from logs_of(coprime_powers((numbers[p][0], value) for p, value in terms.items() if numbers[p]))
        return
    bases = coprime_powers((number, 1) for each in numbers.values() for number in each)
    for product, coefficient in terms.items():
        expanded: Terms = [(UNIT, coefficient)]
        for atom, n in product:
            if isinstance(atom, Ln) and isinstance(atom.argument, int) and atom.argument >= SMALL:
                for _ in range(n):
                    expanded = _summed(_products(expanded, logs_of(_exponents(atom.argument, bases)))).items()
            else:
                expanded = _products(expanded, [(frozenset({(atom, n)}), Fraction(1))])
        yield from expanded


def _exponents(number: int, bases: Iterable[int]) -> Counter[int]:
    found: Counter[int] = Counter()
    for base in bases:
        while number % base == 0:
            number //= base
            found[base] += 1
    return found
