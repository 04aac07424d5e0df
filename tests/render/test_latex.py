import pytest
import sympy

import symbn


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("P(X1 | ~alpha, do(Y'))", r"P(X_1|\sim \alpha,\mathrm{do}(Y'))"),
        ('P(CKNI_12_00=">=7.5")', r"P(\mathrm{CKNI}\_12\_00={>}{=}7.5)"),
        ('P(G in {a, "50%"})', r"P(G \in \{\mathrm{a}, 50\%\})"),
        ("2 * 3 * p * 1e-5", r"2 \cdot 3 p \cdot 1 \times 10^{-5}"),
        ("2 (a / b)", r"2 \cdot \frac{a}{b}"),
        ("(sum_X P(X)) (1 - p)^2", r"\left( \sum_X P(X) \right) (1 - p)^{2}"),
        ("a - (b - c)", "a - (b - c)"),
        (1 - sympy.Symbol("medical"), r"1 - \mathrm{medical}"),
    ],
)
def test_terms(value, expected):
    assert symbn.latex(value) == expected


def test_markdown_keeps_names_out_of_html_and_tables():
    table = symbn.table(symbn.parse('A -> B; A: "<b>", "x|y"'), "P(B | A)").markdown()
    assert "<" not in table
    assert {line.count("|") for line in table.splitlines() if line.startswith("|")} == {5}


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ("notes", r"P(Z|\sim Y) = \sum_X P(Z|X) P(X|\sim Y)"),
        ("bishop", r"p(z \mid \neg y) = \sum_x p(z \mid x) p(x \mid \neg y)"),
        ("russell-norvig", r"P(z \mid \neg y) = \sum_x P(z \mid x) P(x \mid \neg y)"),
        ("koller-friedman", r"P(z^1 \mid y^0) = \sum_x P(z^1 \mid x) P(x \mid y^0)"),
        ("signed", r"P(+z \mid -y) = \sum_x P(+z \mid x) P(x \mid -y)"),
        ("explicit", r"P(Z = 1 \mid Y = 0) = \sum_x P(Z = 1 \mid X = x) P(X = x \mid Y = 0)"),
        ("probability=Pr, negation=bar", r"\Pr(Z|\bar{Y}) = \sum_X \Pr(Z|X) \Pr(X|\bar{Y})"),
        (
            symbn.Style("bishop", names={"x": r"\theta"}),
            r"p(z \mid \neg y) = \sum_{\theta} p(z \mid \theta) p(\theta \mid \neg y)",
        ),
    ],
)
def test_notations(style, expected):
    derivation = symbn.derive(symbn.parse("X -> Y, Z"), "P(Z|~Y)", known=["P(X|Y)"], sums="compact", style=style)
    assert derivation.latex().splitlines()[1].strip() == expected
    assert derivation.lines == [expected.split(") = ", 1)[1]]


def test_explicit_states_are_the_models_own():
    net = symbn.parse("Rain: no, yes; Rain -> W; W: dry, wet")
    assert r"P(W = \mathrm{wet} \mid R = \mathrm{no})" in symbn.formula(net, "P(W=wet | ~Rain)").latex(
        style="explicit", names={"Rain": "R"}
    )


def test_names_that_would_print_alike_are_kept_apart():
    net = symbn.parse("X1 -> X_1; a -> A; P(X1) = p1; P(X_1 | X1) = p_1")
    assert r"P(X_1,\mathrm{X}\_1) = p_1 \mathrm{p}\_1" in symbn.formula(net, "P(X1, X_1)").latex()
    assert r"P(a, A)" in symbn.formula(net, "P(a, A)").latex(style="russell-norvig")


def test_whatever_is_rounded_is_marked():
    derivation = symbn.derive(symbn.parse("X -> Y; P(X) = 1/3; P(Y|X) = 0.5; P(Y|~X) = 1/4"), "P(Y)")
    assert derivation.text(style="numbers=decimals", digits=3).splitlines()[-3:] == [
        "     ≈ 0.5 * 0.333 + 0.25 * 0.667",
        "     ≈ 0.167 + 0.167",
        "     ≈ 0.333",
    ]
    assert "." not in derivation.text(style="numbers=fractions")
    assert symbn.latex(sympy.Rational(1, 3), style="numbers=decimals, digits=2") == r"\approx 0.33"
    assert r"$\approx$ $0.333333$" in symbn.parse("P(X) = 1/3").latex(style="numbers=decimals")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"style": "bishopp"}, "did you mean bishop"),
        ({"style": "negation=tilde"}, "sim, neg, bar"),
        ({"names": {"Q": "q"}}, "unknown variable Q"),
        ({"width": "2cm"}, "at least 5cm"),
        ({"colour": "red"}, "unknown option colour"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(symbn.SymbnError, match=message):
        symbn.example("enco").latex(**options)


def test_a_variable_keeps_its_case_where_a_parameter_has_the_lower():
    derivation = symbn.derive(symbn.parse("A -> B; P(A) = a; P(B|A) = 1; P(B|~A) = 0"), "P(B)", style="russell-norvig")
    assert derivation.lines[0] == r"\sum_A P(b, A)"


def test_own_names_may_have_superscripts_but_must_differ():
    net = symbn.parse("Burglary -> B; P(Burglary) = p; P(B|Burglary) = p; P(B|~Burglary) = 0")
    assert "{p^*}^{2}" in symbn.formula(net, "P(B)").latex(names={"p": "p^*"})
    with pytest.raises(symbn.SymbnError, match="both print as B"):
        symbn.formula(net, "P(B)").latex(names={"Burglary": "B"})


def test_factors_avoid_the_models_names():
    assert "g1(B)" in symbn.derive(symbn.parse("f1 -> B -> C -> f2"), "P(f1|f2)", method="elimination").text()


def test_a_style_reaches_into_sympy_values_and_tables_of_logarithms():
    net = symbn.parse("X -> Y; P(X) = 1/3")
    assert symbn.latex(net.cpt("Y")[0, 0], style="bishop") == r"1 - p(y \mid \neg x)"
    assert "≈ -1.09861" in symbn.table(net, "ln P(X)").text(style="numbers=decimals")
