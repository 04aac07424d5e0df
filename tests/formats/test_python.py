from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy

import symbn


@pytest.mark.parametrize(
    "value",
    [
        0.3,
        1 - 0.7,
        "0.3",
        "3/10",
        "30%",
        Fraction(3, 10),
        Decimal("0.3"),
        sympy.Rational(3, 10),
        sympy.Float(0.3),
        np.float32(0.3),
    ],
)
def test_kinds_of_number(value):
    assert symbn.query(symbn.Network({"X": [0.7, value]}), "P(X)") == sympy.Rational(3, 10)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_arrays_have_conditions_first_in_written_order(dtype):
    array = np.array([[[0.9, 0.1], [0.8, 0.2], [0.7, 0.3]], [[0.6, 0.4], [0.5, 0.5], [0.25, 0.75]]], dtype=dtype)
    net = symbn.Network({"A": [0.2, 0.3, 0.5], "B": 0.4, "Y | B, A": array}, states={"A": ["x", "y", "z"]})
    assert symbn.query(net, "P(Y | A=z, ~B)") == sympy.Rational(3, 10)
    assert np.allclose(net.cpt("Y").to_numpy(float), array)
    assert np.allclose(symbn.table(net, "P(Y | A, B)").to_numpy(float), array.transpose(1, 0, 2))


def test_the_users_symbols_come_back():
    theta, dummy = sympy.Symbol("θ_{1}", positive=True), sympy.Dummy("d")
    net = symbn.Network({"X": [1 - theta, theta], "Y | X": [[None, dummy], [None, 1 / (1 + theta)]]})
    assert symbn.query(net, "P(X)") is theta
    assert symbn.query(net.subs({theta: 0.5}), "P(Y)") == dummy / 2 + sympy.Rational(1, 3)
    assert symbn.formula(net, "P(X)").polynomials()[0].total_degree() == 1


def test_names_are_not_parsed():
    net = symbn.Network({"Blood pressure": [0.5, 0.5], "1 + 1 | Blood pressure": None})
    assert net.parents("1 + 1") == ("Blood pressure",)


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"X": [0.5, 0.6]}, "sums to 1.1"),
        ({"X": [0.5, 0.5], "Y | X": [0.1, 0.9]}, r"shape \(2,\), but needs \(2, 2\)"),
        ({"X": [0.5, 0.5], "Y | X": [[0.1, 0.9], [1]]}, "shape"),
        ({"X": [0.2, 0.3, 0.5], "Y | X": [[0.1, 0.9], [0.1, 0.9]]}, r"needs \(3, 2\)"),
        ({"X": [None, sympy.sqrt(2) / 2]}, "whole number"),
        ({"X": [None, sympy.sin(sympy.Symbol("t"))]}, "not a ratio of polynomials"),
        ({"X": [1 - sympy.Symbol("p"), sympy.Symbol("p", real=True)]}, "both named p"),
        ({"X | Y": None, "Y | X": None}, "cycle"),
        ({"X, Y": None}, "one variable"),
    ],
)
def test_bad_data(tables, message):
    with pytest.raises(symbn.SymbnError, match=message):
        symbn.Network(tables)
