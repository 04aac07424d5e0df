import pickle
import re

import numpy as np
import pytest
import sympy

import symbn

FORK, COLLIDER = symbn.parse("X -> Y, Z"), symbn.parse("X -> Z <- Y")
LINE = symbn.parse("X -> Y; P(X) = p; P(Y|X) = 0.9; P(Y|~X) = 0.2")
XOR = symbn.parse("P(X) = 0.5; P(Y) = 0.5; P(Z|X,Y) = e; P(Z|~X,~Y) = e; P(Z|X,~Y) = 1 - e; P(Z|~X,Y) = 1 - e")


def test_burglary():
    assert round(float(symbn.query(symbn.example("burglary"), "P(B | J, M)")), 4) == 0.2842


@pytest.mark.parametrize(
    ("net", "condition", "verdict"),
    [
        (FORK, "P(Z|Y) = ΣP(Z|X)P(X|Y)", "holds"),
        (FORK, "P(Z|Y) = ΣP(Z|X)P(X)", "fails"),
        (FORK, "P(Y) = P(Y|X) + P(Y|~X)", "fails"),
        (FORK, "Y _|_ Z | X and P(Y|do(Z)) = P(Y)", "holds"),
        (FORK, "Y _|_ Z", "fails"),
        (COLLIDER, "X _|_ Y | Z", "fails"),
        (COLLIDER, "P(X|Y,Z) = P(Z|X,Y) P(X|Y) / P(Z|Y)", "holds"),
        (COLLIDER, "P(X|Y,Z) = P(Z|X,Y) P(X|Y) / P(Z|X)", "fails"),
        (XOR, "X _|_ Z", "holds"),
        (XOR, "X _|_ Z | Y", "fails"),
        (LINE, "P(Y) = 0.2 + 0.7p", "holds"),
        (LINE, "P(Y) = 0.55", "fails"),
        (LINE, "P(Y) = 0.2 + 0.7p + 1e-40 p^50", "fails"),
        (LINE, "P(Y) != 0.55", "depends"),
        (LINE, "0.2 <= P(Y) <= 0.9", "holds"),
        (LINE, "P(Y) > 0.2", "depends"),
        (FORK, "P(X) > 0", "depends"),
        (symbn.parse("X: a, b, c"), "0 <= P(X=c) <= 1", "holds"),
        (LINE, "P(Y) > 0.9", "fails"),
        (LINE, "not P(Y) > 0.9", "holds"),
        (LINE, "(p^2 - 1/2)^2 > 0", "undecided"),
        (LINE, "1 / (P(X) - p) = 0", "undefined"),
        (LINE, "P(Y|X,~X) = 0 or 1 < 2", "holds"),
        (symbn.example("enco"), "P(X2) = 0.54 and not X1 _|_ X3", "holds"),
        (symbn.parse("A: x, y, z; P(A) = a, b, 1 - a - b"), "P(A) = a", "fails"),
    ],
)
def test_verdicts(net, condition, verdict):
    judgement = symbn.holds(net, condition)
    assert judgement.verdict == symbn.query(net, condition).verdict == verdict
    assert bool(judgement) == bool(judgement.verdict) == (verdict == "holds")
    if verdict in ("fails", "depends"):
        at_witness = re.sub(r"(?<![a-z])[a-z](?![a-z-])", lambda name: f"*({judgement.witness[name[0]]})", condition)
        assert symbn.holds(net.subs(judgement.witness), at_witness.replace("= *", "= ")).verdict == "fails"


def test_an_identity_far_too_large_to_expand():
    net = symbn.parse("; ".join(f"A{k}, B{k} -> A{k + 1}, B{k + 1}" for k in range(30)))
    assert symbn.holds(net, "P(A0 | A30) = P(A30 | A0) P(A0) / P(A30)")
    assert symbn.holds(net, "P(A30 | A0, A15, B15) = P(A30 | A15, B15)")
    assert symbn.holds(net, "P(A30 | A0, A15) = P(A30 | A15)").verdict == "fails"


def test_a_cell_that_does_not_exist_is_never_a_number():
    table = symbn.table(symbn.parse("X -> Y; P(X) = 1; P(Y|X) = 0.5; P(Y|~X) = 0.5"), "P(Y | X)")
    assert np.isnan(table.to_numpy(float)).tolist() == [[True, True], [False, False]]
    assert "undefined" in table.text()
    with pytest.raises(symbn.UndefinedError):
        table[0, 1]


def test_conditions_proved_on_the_range_are_left_out():
    text = "A -> B; P(A) = p; P(B|A) = q; P(B|~A) = 0.5"
    assert symbn.formula(symbn.parse(f"{text}; 0 < p < 1"), "P(A|B)").conditions == ()
    assert len(symbn.formula(symbn.parse(text), "P(A|B)").conditions) == 1


def test_a_formula_takes_entries_and_idle_parameters():
    formula = symbn.formula(symbn.parse(f"{LINE}; C; P(C) = idle"), "p P(Y)")
    assert formula.subs({"p": "1/2", "idle": 0, "P(Y|X)": 0.4}) == sympy.Rational(3, 20)
    slopes = formula.gradient({"p": "1/2", "P(Y | X)": 0.4})
    assert (slopes[sympy.Symbol("p")], slopes["P(Y | X)"], slopes["idle"]) == (
        sympy.Rational(2, 5),
        sympy.Rational(1, 4),
        0,
    )
    assert np.allclose(formula.lambdify()(p=np.array([0, 1])), [0, 0.9])
    assert np.allclose(formula.lambdify(["p"])([0, 1]), [0, 0.9])
    with pytest.raises(symbn.SymbnError, match="idle, p"):
        formula.lambdify()(0.5)


def chain(length, entry):
    rows = (f"P(X{k + 1}|X{k}) = {entry(k)}; P(X{k + 1}|~X{k}) = 0.25" for k in range(length))
    return symbn.parse("\n".join(["P(X0) = 0.5", *rows]))


def test_hundreds_of_parameters_stay_compact():
    net = chain(300, lambda k: f"a{k}")
    formula, point = symbn.formula(net, "P(X300)"), dict.fromkeys(net.parameters, "3/4")
    assert formula.subs(point) == sympy.Rational(1, 2)
    assert formula.gradient(point)["a298"] == sympy.Rational(1, 4)


def test_a_long_chain_never_builds_the_joint():
    assert symbn.query(chain(1500, lambda k: 0.75), "P(X0 | X1500)") == sympy.Rational(2**1500 + 1, 2**1501)


def test_a_plan_that_is_too_costly_is_refused():
    size = 30
    arrays = {}
    for i, j in np.ndindex(size, size):
        parents = [f"V{i - 1}_{j}"] * (i > 0) + [f"V{i}_{j - 1}"] * (j > 0)
        arrays[f"V{i}_{j}" + (" | " + ", ".join(parents) if parents else "")] = np.full((2,) * (len(parents) + 1), 0.5)
    with pytest.raises(symbn.LimitError, match=r"multiplications.*SYMBN_MAX_PLAN"):
        symbn.query(symbn.Network(arrays), f"P(V{size - 1}_{size - 1})")


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("P(Wether)", "did you mean Weather"),
        ("P(Weather=rian)", "did you mean rain"),
        ("P(~Weather)", "not a yes/no variable"),
        ("2 q", "unknown parameter q"),
        ("sum_X P(~X)", "ambiguous"),
        ("sum P(X)", "runs over"),
        ("P(X | do(Weather != sun))", "one state"),
        ("P(Weather=sun | do(X), do(~X))", "two ways"),
    ],
)
def test_bad_questions(query, message):
    with pytest.raises(symbn.SymbnError, match=message):
        symbn.query(symbn.parse("X -> Weather; Weather: sun, rain, snow"), query)


def test_marginals_and_their_display():
    marginals = symbn.marginals(symbn.example("enco"), {"X1": True})
    assert marginals["X1"] == {"0": 0, "1": 1}
    assert r"$\frac{11}{25}$" in marginals["X3"].latex()


def test_long_coefficients_factor():
    assert "(p + 1) * (p + 3000000000)" in symbn.formula(LINE, "(p + 3000000000) * (p + 1)").text()


def test_results_pickle():
    for result in symbn.formula(LINE, "P(X|Y)"), symbn.derive(LINE, "P(X|Y)"), symbn.table(LINE, "P(X|Y)"):
        assert result.text() == pickle.loads(pickle.dumps(result)).text()


def test_a_posterior_takes_states_as_evidence_does():
    posterior = symbn.posterior(symbn.example("enco"), "X1")
    assert posterior["1"] == posterior[1] == posterior[True] == sympy.Rational(7, 10)
