import json

import pytest
import sympy

import symbn

FORK = symbn.parse("X -> Y, Z")


def texts(derivation):
    return [step.text for step in derivation.steps]


def test_reasons_and_assumptions():
    derivation = symbn.derive(FORK, "P(Z|Y)")
    assert "Z ⊥ Y | X" in derivation.steps[1].reason
    assert derivation.steps[2].assumes == ("P(Y)",)
    assert "Z ⊥ Y | X" in derivation.text(reasons=True)
    assert "⊥" not in derivation.text()
    assert r"Z \perp Y \mid X" in derivation.latex(reasons=True)


def test_a_term_that_recurs_is_a_lemma():
    lemmas = json.loads(symbn.derive(FORK, "P(Z|Y)").json())["lemmas"]
    assert [lemma["left"]["text"] for lemma in lemmas] == ["P(Y)"]


def test_known_terms_in_all_their_states():
    assert texts(symbn.derive(FORK, "P(Z|Y)", known=["P(X|Y)"]))[-1] == "P(Z|X) P(X|Y) + P(Z|~X) P(~X|Y)"
    assert texts(symbn.derive(symbn.example("enco"), "P(X3)", known=["P(X2)"]))[2] == "0.2 * 0.54 + 0.8 * 0.46"


@pytest.mark.parametrize("net", [FORK, symbn.example("sprinkler")])
def test_steps_gives_the_first_lines(net):
    query = f"P({net.variables[2]} | {net.variables[1]})"
    whole = symbn.derive(net, query).lines
    assert all(symbn.derive(net, query, steps=n).lines == whole[:n] for n in range(1, len(whole) + 2))


def test_a_single_line_is_one_displayed_equation():
    derivation = symbn.derive(FORK, "P(Z|Y)", known=["P(X|Y)"], sums="compact")
    assert derivation.latex() == "\\begin{equation*}\n    P(Z|Y) = \\sum_X P(Z|X) P(X|Y)\n\\end{equation*}"


def test_values_go_in_as_they_were_typed():
    derivation = symbn.derive(symbn.parse("X -> Y; P(X) = 30%; P(Y|X) = 9/10; P(Y|~X) = 0.20"), "P(Y)")
    assert derivation.lines[2:] == [r"\frac{9}{10} \cdot 30\% + 0.20 \cdot 70\%", "0.27 + 0.14", r"\frac{41}{100}"]
    assert derivation.text().endswith("= 41/100\n     = 0.41")


def test_parameters_end_in_a_closed_form_that_subs_carries_on():
    derivation = symbn.derive(symbn.parse("A -> B; P(A) = p; P(B|A) = 0.9; P(B|~A) = 0.1"), "P(A|B)")
    assert derivation.lines[-1] == r"\frac{9 p}{8 p + 1}"
    at_half = derivation.subs(p="1/2")
    assert at_half.lines[: len(derivation.lines)] == derivation.lines
    assert (at_half.value, texts(at_half)[-1]) == (sympy.Rational(9, 10), "9/10")
    assert "at p = 1/2" in at_half.text()
    assert derivation.subs(p="1 - q").subs(q="1/2").value == at_half.value
    assert texts(derivation.subs({"p": "1/2", "P(B|A)": 0.3}))[-1] == "3/4"


def test_entries_of_a_bare_graph_can_be_given_afterwards():
    bare = symbn.derive(symbn.parse("X -> Y"), "P(Y)")
    worked = bare.subs({"P(X)": 0.5, "P(Y|X)": 0.2, "P(Y|~X)": 0.4})
    assert worked.lines[:2] == bare.lines
    assert texts(worked)[-1] == "3/10"


def test_a_ranging_variable_gives_sums_with_primed_copies():
    derivation = symbn.derive(symbn.parse("X -> Y; X: a, b, c; Y: u, v"), "P(X|Y)")
    assert derivation.lines[-1] == r"\frac{P(Y|X) P(X)}{\sum_{X'} P(Y|X') P(X')}"
    assert derivation.value.axes == ("Y", "X")


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        ("P(Z) = 1", {}, "is a condition"),
        ("P(Z)", {"method": "textbok"}, "did you mean textbook"),
        ("P(Z)", {"sums": "short"}, "expanded, compact"),
        ("P(Z)", {"steps": 0}, "from 1 up"),
        ("P(Z)", {"known": ["P(X) + 1"]}, "one probability"),
    ],
)
def test_bad_requests(query, options, message):
    with pytest.raises(symbn.SymbnError, match=message):
        symbn.derive(FORK, query, **options)


BURGLARY = symbn.example("burglary")


def test_elimination_as_a_course_teaches_it():
    derivation = symbn.derive(BURGLARY, "P(B|J,M)", order=["A", "E"])
    shown = derivation.text()
    assert "= P(B) sum_E P(E) sum_A P(A|B,E) P(J|A) P(M|A)" in shown
    assert "f2(B) = sum_E P(E) f1(B,E)" in shown
    assert "0.598525  0.59223" in shown
    assert texts(derivation)[2] == "0.00059224259 / (0.00059224259 + 0.001491857649)"
    assert not any("f_" in line for line in symbn.derive(BURGLARY, "P(J)", method="elimination").lines)


def test_the_default_turns_to_elimination_when_the_textbook_would_be_long():
    chain = symbn.parse(" -> ".join(f"X{k}" for k in range(25)))
    assert "f1(" not in symbn.derive(chain, "P(X3)").text()
    assert "f23(" in symbn.derive(chain, "P(X24)").text()


def test_detail():
    result, main, everything = (texts(symbn.derive(FORK, "P(Z|Y)", detail=each)) for each in ("result", "main", "all"))
    assert result == main[-1:]
    assert [line for line in everything if line in main] == main
    assert "sum_X P(Z|X,Y) P(X|Y)" in everything
