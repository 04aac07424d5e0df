"""Which signs a rational function can take on a box. What is ruled out is proved impossible."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from flint import fmpz_mpoly
from numpy.typing import NDArray

from symbn.algebra.ratio import Value, factors, generators

Signs: TypeAlias = frozenset[int]
ANY_SIGN: Signs = frozenset({-1, 0, 1})
_MOST_COEFFICIENTS = 2**13


@dataclass(frozen=True)
class Range:
    low: Fraction = Fraction(0)
    high: Fraction = Fraction(1)
    low_open: bool = False
    high_open: bool = False

    def __contains__(self, value: Fraction) -> bool:
        if value == self.low:
            return not self.low_open
        return self.low < value < self.high or (value == self.high and not self.high_open)

    def describe(self, name: str) -> str:
        left, right = ("<" if is_open else "<=" for is_open in (self.low_open, self.high_open))
        return f"{self.low} {left} {name} {right} {self.high}"


UNIT = Range()
Box: TypeAlias = Mapping[str, Range]


def signs(value: Value, box: Box) -> Signs:
    """Every sign that the value may have where it exists. A symbol not in the box lies in [0, 1]."""
    if isinstance(value, Fraction):
        return frozenset({_sign(value)})
    below = _factored_signs(value.denominator, box) - {0}
    return frozenset(a * b for a in _factored_signs(value.numerator, box) for b in below)


def _sign(number: Fraction | int) -> int:
    return (number > 0) - (number < 0)


def _factored_signs(polynomial: fmpz_mpoly, box: Box) -> Signs:
    content, found = factors(polynomial)
    result = frozenset({_sign(content)})
    for factor, exponent in found:
        result = frozenset(a * b**exponent for b in polynomial_signs(factor, box) for a in result)
    return result


def polynomial_signs(polynomial: fmpz_mpoly, box: Box) -> Signs:
    """On a box, a polynomial is a weighted mean of its Bernstein coefficients."""
    names = generators(polynomial.context())
    degrees = {axis: int(degree) for axis, degree in enumerate(polynomial.degrees()) if degree > 0}
    if math.prod(n + 1 for n in degrees.values()) > _MOST_COEFFICIENTS or max(degrees.values()) > 50:
        return ANY_SIGN
    grid: NDArray[Any] = np.zeros([degree + 1 for degree in degrees.values()], dtype=object)
    for powers, coefficient in polynomial.terms():
        grid[tuple(int(powers[axis]) for axis in degrees)] = int(coefficient)
    ranges = [box.get(names[axis], UNIT) for axis in degrees]
    for degree, bounds in zip(degrees.values(), ranges, strict=True):
        grid = np.tensordot(grid, _to_bernstein(degree, bounds), (0, 0))
    found = frozenset(map(_sign, grid.flat)) - {0}
    if len(found) == 2:
        return ANY_SIGN
    # With one sign, it vanishes only on a face of the box whose coefficients are all zero.
    alive: Any = grid != 0
    for axis, bounds in enumerate(ranges):
        ends = [end for end, is_open in ((0, bounds.low_open), (-1, bounds.high_open)) if not is_open]
        alive = alive.take(ends, axis) if ends else alive.any(axis, keepdims=True)
    return found if alive.all() else found | {0}


@lru_cache(256)
def _to_bernstein(degree: int, bounds: Range) -> NDArray[Any]:
    """Row k holds (low + high t)^k (1 + t)^(degree - k), scaled to integers."""
    scale = math.lcm(bounds.low.denominator, bounds.high.denominator)
    ends = np.array([int(bounds.low * scale), int(bounds.high * scale)], dtype=object)
    ones = np.array([scale, scale], dtype=object)
    rows = []
    for k in range(degree + 1):
        row = np.array([1], dtype=object)
        for factor in [ends] * k + [ones] * (degree - k):
            row = np.convolve(row, factor)
        rows.append(row)
    return np.array(rows, dtype=object)
