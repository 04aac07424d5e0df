import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given

import symbn
from symbn.algebra import floats
from symbn.algebra.coprime import coprime_powers
from tests.enco.slow import mp
from tests.oracle import randoms

NET = symbn.parse("P(X) = p; P(Y) = q")
BIG, OTHER = 2**521 - 1, 2**607 - 1


@pytest.mark.parametrize(
    ("condition", "verdict"),
    [
        ("log 6 - log 2 - log 3 = 0", "holds"),
        ("log 6 - log 2 - log 3 > 0", "fails"),
        (f"ln({BIG}^2 * {OTHER}) - ln({BIG} * {OTHER}) = ln {BIG}", "holds"),
        (f"ln({BIG * OTHER})^2 = (ln {BIG} + ln {OTHER})^2", "holds"),
        ("ln(1 + 1e-300) < 1e-300 and ln(1 + 1e-300) > 1e-300 - 1e-600", "holds"),
        ("log2(8) = 3 and ln 10 / ln 100 = 1/2", "holds"),
        ("ln 2 ln 5 < (ln 3)^2 and ln(ln 3) > 0", "holds"),
        ("1 / ln 6 + 1 / ln 10 = ln(60) / (ln 6 ln 10)", "undecided"),
        ("ln(p q^2) = ln(p) + 2 ln(q)", "holds"),
        ("ln(p + q) = ln(p) + ln(q)", "fails"),
        ("H(X, Y) = H(X) + H(Y) and I(X; Y) >= 0", "holds"),
        ("H(X) > 1/2", "depends"),
        ("ln(-1) = 0", "undefined"),
        ("ln 0 < -1e100", "holds"),
        ("p ln(0) < 0", "depends"),
    ],
)
def test_signs_are_decided(condition, verdict):
    assert symbn.holds(NET, condition).verdict == verdict


@pytest.mark.parametrize("digits", [1, 6, 17, 300])
def test_every_digit_is_right(digits):
    shown = symbn.formula(NET, "ln(1 + 1e-30) - 1e-30 + 1e-70 ln 3").text(digits=digits).split("≈ ")[1]
    tiny = sympy.Rational(1, 10**30)
    exact = (sympy.log(1 + tiny) - tiny + tiny**2 / 10**10 * sympy.log(3)).evalf(digits + 30, maxn=2000)
    assert abs(sympy.Rational(shown) / exact - 1) <= sympy.Rational(1, 2) / 10 ** (digits - 1) / 4


@pytest.mark.parametrize(
    "query",
    [
        "ln(360/7)",
        "log2(p / 3)",
        "ln((p - q)^2 (1 - p))",
        "1 / (1 + ln 2)",
        "min(ln(p), q - 1)",
        "-ln 0",
        "ln(2 - ln 2)",
    ],
)
def test_what_is_printed_parses_back(query):
    printed = symbn.formula(NET, query).text().split("\n\n")[0].split(" = ")[1].split(" ≈ ")[0]
    assert symbn.query(NET, printed) == symbn.query(NET, query)


def test_a_logarithm_keeps_its_condition():
    p = sympy.Symbol("p")
    assert symbn.formula(NET, "ln(2p - 1)").conditions == (2 * p - 1 > 0,)


@given(randoms)
def test_coprime_bases_keep_the_product(random):
    pool = [random.getrandbits(random.choice([8, 40, 70, 200])) + 2 for _ in range(8)]
    powers = [
        (math.prod(random.choices(pool, k=random.randint(1, 4))), random.randint(-2, 2))
        for _ in range(random.randint(1, 25))
    ]
    found = coprime_powers(powers)
    assert math.prod(Fraction(b) ** e for b, e in found.items()) == math.prod(Fraction(b) ** e for b, e in powers)
    assert all(math.gcd(a, b) == 1 for a, b in itertools.combinations(found, 2))
    assert all(base > 1 and exponent for base, exponent in found.items())


def test_the_float_logarithm_keeps_its_bound():
    generator = np.random.default_rng(0)
    values = np.concatenate(
        [generator.random(1000), 10 ** -generator.uniform(0, 280, 1000), [1, 0.5, 0.5**0.5, 1 - 2**-53]]
    )
    for value, result in zip(values.tolist(), floats.log(values).tolist(), strict=True):
        assert abs(mp.log(value) - result) <= floats.LOG_ERROR * (1 + abs(result))
