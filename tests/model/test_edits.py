import pickle

import pytest
import sympy

import symbn

p, q = sympy.symbols("p q")
WEATHER = symbn.parse(
    "Z -> W; W: sun, rain, snow; P(Z) = p; P(W | Z) = 0.5, 0.3, 0.2; P(W | ~Z) = 1, 0, 0; 0 < p < 1/2"
)


def row(net, *setting):
    return list(net.cpt("W")[setting])


def test_vary_keeps_the_proportions_of_the_rest():
    assert row(WEATHER.vary("P(W=sun | Z)", q), 1) == [q, (3 - 3 * q) / 5, (2 - 2 * q) / 5]
    assert row(WEATHER.subs({"P(W=sun | Z)": 0.1, "P(W=snow | Z)": 0.1}), 1) == [
        sympy.Rational(k, 10) for k in (1, 8, 1)
    ]


def test_a_rest_of_zeros_shares_equally_and_says_so(caplog):
    assert row(WEATHER.vary("P(W=sun | ~Z)", "q"), 0) == [q, (1 - q) / 2, (1 - q) / 2]
    assert "equally" in caplog.text


def test_subs_is_simultaneous():
    net = symbn.parse("P(A) = p; P(B) = q").subs(p="q", q="1 - p")
    assert symbn.query(net, "P(A, ~B)") == p * q


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"p": "1/2"}, "outside its range 0 < p < 1/2"),
        ({"pp": 0.1}, "did you mean p"),
        ({"Z": 1}, r"write P\(Z\)"),
        ({"P(W=sun | Z)": 1.5}, r"outside \[0, 1\]"),
        ({"P(W=sun | Z)": 0.7, "P(W=rain | Z)": 0.7}, "more than 1"),
        ({"P(W=sun)": 0.5}, "not one table entry"),
        ({"P(Z)": 0.5, "P(Z=1)": 0.6}, "twice"),
        ({"p": float("nan")}, "not a value"),
    ],
)
def test_bad_values(values, message):
    with pytest.raises(symbn.SymbnError, match=message):
        WEATHER.subs(values)


def test_a_value_in_range_must_still_leave_distributions():
    with pytest.raises(symbn.SymbnError, match=r"outside \[0, 1\]"):
        symbn.parse("P(A) = 2p").subs(p=0.6)
    with pytest.raises(symbn.UndefinedError, match="divides by zero"):
        symbn.parse("P(A) = a / (a + b)").subs(a=0, b=0)


def test_do_cuts_arrows_and_leaves_the_original():
    net = symbn.example("sprinkler")
    done = net.do(S=1)
    assert (done.parents("S"), net.parents("S")) == ((), ("C",))
    assert symbn.query(done, "P(W)") == symbn.query(net, "P(W | do(S))") != symbn.query(net, "P(W | S)")


def test_missing_entries_are_symbols_that_print_as_themselves():
    entry = symbn.example("enco").symbolic().cpt("X2")[0, 1]
    assert (str(entry), sympy.latex(entry)) == ("P(X2|~X1)", r"P(X_2|\sim X_1)")
    assert pickle.loads(pickle.dumps(entry)) == entry


def test_an_entry_may_be_written_in_terms_of_another():
    net = symbn.parse("X -> Y; P(Y | ~X) = 1 - P(Y | X)")
    for key, value in ("P(Y | X)", 0.9), ("P(~Y | X)", 0.1), (net.cpt("Y")[1, 1], 0.9):
        assert net.subs({key: value}).cpt("Y")[0, 1] == sympy.Rational(1, 10)


def test_networks_pickle_and_never_change():
    symbn.query(WEATHER, "P(Z)")
    assert pickle.loads(pickle.dumps(WEATHER)) == WEATHER
    with pytest.raises(AttributeError):
        WEATHER.variables = ()
