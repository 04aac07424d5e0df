"""Products of powers over pairwise coprime bases. Only small numbers are ever factored."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, TypeAlias

from flint import fmpz

SMALL = 10**15
_PRIMORIAL = fmpz.primorial_ui(1000)  # type: ignore[arg-type]

Powers: TypeAlias = list[tuple[fmpz, Any]]
"""Bases, each with an exponent from any ring."""


def coprime_powers(powers: Iterable[tuple[int, Any]]) -> dict[int, Any]:
    """The same product, over pairwise coprime bases. Each base below `SMALL` is a prime."""
    found: dict[int, Any] = {}
    for base, exponent in powers:
        for factor, count in _easy_factors(base):
            found[factor] = found.get(factor, 0) + exponent * count
    found = {base: exponent for base, exponent in found.items() if exponent != 0}
    if all(base < SMALL for base in found):
        return found
    refined = _coprime([(fmpz(base), exponent) for base, exponent in sorted(found.items())])
    return {factor: exponent * count for base, exponent in refined for factor, count in _easy_factors(int(base))}


@lru_cache(4096)
def _easy_factors(number: int) -> tuple[tuple[int, int], ...]:
    smooth, rest = _split(fmpz(number), _PRIMORIAL)
    found = smooth.factor() + (rest.factor() if rest < SMALL else [(rest, 1)])
    return tuple((int(factor), count) for factor, count in found)


def _split(number: fmpz, other: fmpz) -> tuple[fmpz, fmpz]:
    """The part of the number that is made of the other's primes, and the rest."""
    rest, common = number, number.gcd(other)
    while common != 1:
        rest //= common
        common = rest.gcd(common * common)
    return number // rest, rest


def _product(powers: Powers) -> fmpz:
    half = len(powers) // 2
    return _product(powers[:half]) * _product(powers[half:]) if half else powers[0][0]


def _coprime(powers: Powers) -> Powers:
    half = len(powers) // 2
    return _merge(_coprime(powers[:half]), _coprime(powers[half:])) if half else powers


def _merge(left: Powers, right: Powers) -> Powers:
    """Halving, with one large gcd at each level, avoids comparing every pair."""
    if not left or not right:
        return left + right
    if len(left) == len(right) == 1:
        return _refine(left + right)
    if len(left) < len(right):
        left, right = right, left
    merged: Powers = []
    for half in left[: len(left) // 2], left[len(left) // 2 :]:
        touched, right = _split_all(right, _product(half))
        merged += _merge(half, touched)
    return merged + right


def _split_all(powers: Powers, other: fmpz) -> tuple[Powers, Powers]:
    if not powers or (common := other.gcd(_product(powers))) == 1:
        return [], powers
    if half := len(powers) // 2:
        first, second = _split_all(powers[:half], common), _split_all(powers[half:], common)
        return first[0] + second[0], first[1] + second[1]
    inside, outside = _split(powers[0][0], common)
    return [(inside, powers[0][1])], [(outside, powers[0][1])] * (outside != 1)


def _refine(waiting: Powers) -> Powers:
    done: Powers = []
    while waiting:
        base, exponent = waiting.pop()
        if base == 1 or exponent == 0:
            continue
        for position, (other, other_exponent) in enumerate(done):
            if (common := base.gcd(other)) != 1:
                del done[position]
                waiting += (base // common, exponent), (other // common, other_exponent)
                waiting.append((common, exponent + other_exponent))
                break
        else:
            done.append((base, exponent))
    return done
