"""Each fast path, against enumeration on random networks with mixed numbers of states and zeros."""

from fractions import Fraction

import numpy as np
import pytest
import sympy
from flint import fmpq
from hypothesis import given

import symbn
from symbn.inference import plan
from symbn.notation import terms as t
from symbn.notation import trees
from symbn.notation.text import text
from tests.oracle import UndefinedError, fraction, random_oracle, random_prob, randoms


def agree(compute, expect):
    """Both give the same value, or both say that there is none."""
    try:
        expected = expect()
    except UndefinedError:
        with pytest.raises(symbn.UndefinedError):
            compute()
    else:
        assert compute() == expected


@given(randoms)
def test_query(random):
    oracle = random_oracle(random, random.randint(1, 6), zeros=random.random() < 0.6)
    net = oracle.network()
    for _ in range(6):
        prob = random_prob(random, oracle)
        agree(lambda prob=prob: fraction(symbn.query(net, text(prob))), lambda prob=prob: oracle.value(prob))


@pytest.mark.parametrize("replanning", [False, True])
@given(randoms)
def test_posterior(replanning, random):
    oracle = random_oracle(random, random.randint(1, 7), zeros=random.random() < 0.6)
    net = oracle.network()
    with pytest.MonkeyPatch.context() as patch:
        if replanning:
            patch.setattr(plan, "_EFFORTS", [(score, 0) for score, _ in plan._EFFORTS])
            plan.plan.cache_clear()
        for _ in range(6):
            name = random.choice(list(oracle.states))
            observed = random.sample(list(oracle.states), random.randint(0, min(4, len(oracle.states))))
            evidence = {v: random.sample(oracle.states[v], random.choice([1, 1, 1, 2])) for v in observed}
            agree(
                lambda n=name, e=evidence: {s: fraction(p) for s, p in symbn.posterior(net, n, e).items()},
                lambda n=name, e=evidence: {s: oracle.probability([(n, [s])], e.items()) for s in oracle.states[n]},
            )


def ranging(random, prob):
    def loosen(event):
        return t.Event(event.variable, t.Index(event.variable), event.do) if random.random() < 0.6 else event

    return t.Prob(tuple(map(loosen, prob.targets)), tuple(map(loosen, prob.given)))


@given(randoms)
def test_table(random):
    oracle = random_oracle(random, random.randint(1, 5), zeros=random.random() < 0.6)
    prob = ranging(random, random_prob(random, oracle))
    expected = {}
    axes = trees.free_indices(t.Prob(prob.given, prob.targets))
    for at in oracle.assignments(axes):
        try:
            expected[tuple(state for (state,) in at.values())] = oracle.value(prob, at)
        except UndefinedError:
            continue
    if not expected:
        with pytest.raises(symbn.UndefinedError):
            symbn.table(oracle.network(), text(prob))
        return
    table = symbn.table(oracle.network(), text(prob))
    assert table.axes == tuple(index.variable for index in axes)
    assert {states: fraction(value) for states, value in table.items()} == expected


@given(randoms)
def test_sums_and_arithmetic(random):
    oracle = random_oracle(random, random.randint(2, 5), zeros=random.random() < 0.3)
    first, second, third = (ranging(random, random_prob(random, oracle, fancy=False)) for _ in range(3))
    body = t.Mul((first, t.Add((second, t.Neg(t.Div(t.ONE, third)))), third))
    term = t.Sum(trees.free_indices(body), body) if trees.free_indices(body) else body
    agree(lambda: fraction(symbn.query(oracle.network(), text(term))), lambda: oracle.value(term))


def parametric(random, oracle):
    """The network with some rows varied, sharing parameters and with ratios among the entries."""
    net = oracle.network()
    for _ in range(random.randint(1, 4)):
        name = random.choice(list(oracle.states))
        setting = ", ".join(f"{parent}={random.choice(oracle.states[parent])}" for parent in oracle.parents[name])
        entry = f"P({name}={random.choice(oracle.states[name])}{' | ' if setting else ''}{setting})"
        net = net.vary(entry, random.choice(["p", "q", "1 - p", "p q", "q^2 / 2", "p / (1 + q)"]))
    return net


@given(randoms)
def test_formula_agrees_in_every_form(random):
    oracle = random_oracle(random, random.randint(1, 5), zeros=random.random() < 0.4)
    net, prob = parametric(random, oracle), random_prob(random, oracle)
    point = {
        str(name): random.choice([0, 1, Fraction(1, 3), Fraction(2, 7), Fraction(4, 5)]) for name in net.parameters
    }
    at = {sympy.Symbol(name): sympy.Rational(value) for name, value in point.items()}
    try:
        expected = oracle.with_tables_of(net.subs(point)).value(prob)
    except UndefinedError:
        expected = None
    try:
        formula = symbn.formula(net, text(prob))
    except symbn.UndefinedError:
        assert expected is None
        return
    assert all(condition.subs(at) for condition in formula.conditions) == (expected is not None)
    if expected is None:
        with pytest.raises(symbn.UndefinedError):
            formula.subs(point)
        assert np.isnan(formula.lambdify()(**point))
        return
    assert fraction(formula.subs(point)) == fraction(formula.expr.subs(at)) == expected
    assert formula.lambdify()(**point) == pytest.approx(float(expected), abs=1e-12)
    above, below = formula.polynomials()
    values = [fmpq(*Fraction(point[name]).as_integer_ratio()) for name in above.context().names()]
    assert above(*values) / below(*values) == fmpq(*expected.as_integer_ratio())
    assert above.gcd(below).is_one()
    assert formula.gradient(point) == {str(name): formula.expr.diff(name).subs(at) for name in at}


@given(randoms)
def test_a_bare_graph_gives_the_formula_of_all_its_networks(random):
    oracle = random_oracle(random, random.randint(1, 4), zeros=False, kinds=[("0", "1")] * 3 + [("a", "b", "c")])
    net, prob = oracle.network(), random_prob(random, oracle, fancy=False)
    value = symbn.query(net.symbolic(), text(prob))
    entries = {symbol: symbn.query(net, symbol.name) for symbol in value.free_symbols}
    assert fraction(value.xreplace(entries)) == oracle.value(prob)


@given(randoms)
def test_holds_proves_or_gives_a_true_counterexample(random):
    oracle = random_oracle(random, random.randint(2, 4), zeros=False, kinds=[("0", "1")] * 3 + [("a", "b", "c")])
    bare, left = oracle.network().symbolic(), random_prob(random, oracle, fancy=False)
    right = t.Prob(left.targets, tuple(t.Event(e.variable, e.state, random.random() < 0.2) for e in left.given[1:]))
    judgement = symbn.holds(bare, f"{text(left)} = {text(right)}")
    if judgement:
        assert oracle.value(left) == oracle.value(right)
    else:
        assert judgement.verdict == "fails"
        counterexample = oracle.with_tables_of(bare.subs(judgement.witness))
        assert counterexample.value(left) != counterexample.value(right)
