"""The kinds of number that a plan can run over."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
from flint import fmpz_mpoly
from numpy.typing import NDArray

from symbn import limits
from symbn.algebra import ratio
from symbn.algebra.circuit import Circuit
from symbn.algebra.ratio import Ratio, Value
from symbn.model.table import Table


class Ring:
    """Whole numbers. A table is scaled by its common denominator, so elimination needs no gcd."""

    watch: Callable[[Any, Any, int], None] | None = None

    def __init__(self) -> None:
        self.lifted: dict[int, tuple[NDArray[Any], Any]] = {}

    def lift(self, table: Table) -> tuple[NDArray[Any], Any]:
        """The table's entries in this ring, and what they must be divided by."""
        return table.integers

    def divide(self, numerator: Any, denominator: Any) -> Any:
        return Fraction(numerator, denominator)


class Support(Ring):
    """Truth values: whether a probability can be more than zero."""

    def lift(self, table: Table) -> tuple[NDArray[Any], Any]:
        return table.support, 1


class Polynomials(Ring):
    """Integer polynomials in the symbols of some tables. What has no symbol stays a whole number."""

    def __init__(self, tables: Iterable[Table], limit: limits.Limit = limits.POLYNOMIAL) -> None:
        super().__init__()
        tables = list(tables)
        limits.SYMBOLS.check(sum(table.free_count for table in tables), "the closed form", "give more entries")
        self.context = ratio.context(name for table in tables for name in (*table.mentions, *table.free_entries()))
        self.limit = limit
        self.watch = self._watch

    def lift(self, table: Table) -> tuple[NDArray[Any], Any]:
        if table.is_numeric:
            return table.integers
        fractions = [self._parts(value) for value in table.array.flat]
        whole = math.lcm(*{below for _, below in fractions if isinstance(below, int)})
        scale = reduce(_lcm, (below for _, below in fractions if not isinstance(below, int)), whole)
        array = np.fromiter((above * (scale // below) for above, below in fractions), object, len(fractions))
        return array.reshape(table.shape), scale

    def _parts(self, value: Value) -> tuple[Any, Any]:
        if isinstance(value, Fraction):
            return value.as_integer_ratio()
        below = value.denominator
        divisor = int(below.leading_coefficient()) if below.is_constant() else ratio.into(self.context, below)
        return ratio.into(self.context, value.numerator), divisor

    def divide(self, numerator: Any, denominator: Any) -> Any:
        return ratio.quotient(self._polynomial(numerator), self._polynomial(denominator))

    def _polynomial(self, value: Any) -> fmpz_mpoly:
        return value if isinstance(value, fmpz_mpoly) else self.context.constant(value)

    def _watch(self, left: NDArray[Any], right: NDArray[Any], products: int) -> None:
        longest = [max(len(x) if isinstance(x, fmpz_mpoly) else 1 for x in side.flat) for side in (left, right)]
        words = math.prod(longest) * ratio.words_per_term(self.context) * products
        self.limit.check(words, "the closed form", "give more entries numbers")


def _lcm(left: Any, right: fmpz_mpoly) -> Any:
    return left * (right / right.gcd(right.context().constant(1) * left))


class Wires(Ring):
    """Fractions, and the wires of a circuit wherever a symbol is involved."""

    def __init__(self, circuit: Circuit) -> None:
        super().__init__()
        self.circuit = circuit

    def lift(self, table: Table) -> tuple[NDArray[Any], Any]:
        values = [v.at(self.circuit.wire) if isinstance(v, Ratio) else v for v in table.array.flat]
        return np.array(values, dtype=object).reshape(table.shape), 1

    def divide(self, numerator: Any, denominator: Any) -> Any:
        return (Fraction(numerator) if isinstance(numerator, int) else numerator) / denominator
