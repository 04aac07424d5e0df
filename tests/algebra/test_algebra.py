import itertools
import pickle
from fractions import Fraction

import pytest
from hypothesis import given

from symbn.algebra.numbers import float_as_meant, rounded
from symbn.algebra.ratio import Ratio, symbol
from symbn.algebra.signs import Range, signs
from symbn.notation.parser import parse_term
from symbn.notation.text import text
from symbn.notation.values import calculate, spell
from tests.oracle import randoms


@pytest.mark.parametrize(
    ("number", "meant"),
    [
        (0.1, "1/10"),
        (1 - 0.7, "3/10"),
        (1 / 3, "1/3"),
        (1e-20, "1e-20"),
        (0.1 + 0.2 - 0.3, repr(0.1 + 0.2 - 0.3)),
        (2**0.5, repr(2**0.5)),
    ],
)
def test_floats_are_read_as_meant(number, meant):
    assert float_as_meant(repr(number)) == Fraction(meant)


@pytest.mark.parametrize(
    ("value", "digits", "expected"),
    [
        ("2/3", 6, ("0.666667", False)),
        ("1/8", 6, ("0.125", True)),
        ("1/8", 2, ("0.13", False)),
        ("9999999/10000000", 6, ("1.00000", False)),
        ("1/30000000000", 3, ("3.33e-11", False)),
        ("-1/7", 30, ("-0.142857142857142857142857142857", False)),
    ],
)
def test_decimals(value, digits, expected):
    assert rounded(Fraction(value), digits) == expected


def random_value(random, depth=3):
    if not depth:
        return random.choice([symbol("p"), symbol("é"), symbol("q 2"), Fraction(random.randint(-3, 3), 2)])
    left, right = random_value(random, depth - 1), random_value(random, depth - 1)
    return random.choice([left + right, left - right, left * right, left / right if right != 0 else left**2])


@given(randoms)
def test_values_survive_printing_and_pickling(random):
    value = random_value(random)
    assert calculate(parse_term(text(spell(value)))) == value == pickle.loads(pickle.dumps(value))


@given(randoms)
def test_no_sign_that_occurs_is_ruled_out(random):
    value = random_value(random, random.randint(1, 3))
    box = {
        name: Range(Fraction(random.randint(-2, 0), 2), Fraction(1), random.random() < 0.5, random.random() < 0.5)
        for name in ("p", "é", "q 2")
    }
    grids = [[x for k in range(-4, 5) if (x := Fraction(k, 4)) in bounds] for bounds in box.values()]
    possible = signs(value, box)
    for point in itertools.product(*grids) if isinstance(value, Ratio) else ():
        try:
            at = value.at(dict(zip(box, point, strict=True)).get)
        except ZeroDivisionError:
            continue
        assert (at > 0) - (at < 0) in possible


def test_signs_use_open_ends_and_squares():
    p, q = symbol("p"), symbol("q")
    assert signs(p * (1 - p), {}) == {0, 1}
    assert signs(p * (1 - p), {"p": Range(low_open=True, high_open=True)}) == {1}
    assert signs(-((p - q) ** 2), {}) == {-1, 0}
