import os
import shutil
import subprocess

import pytest
import sympy

import symbn

ODD = r"""
CKNI_12_00 -> "Größe" -> "\\input{x}"
CKNI_12_00: ">=7.5", "50%", "$5 & up"
"Größe": "#1", "a_b^c~"
P(CKNI_12_00) = medical, (1 - medical) / 3, 2 (1 - medical) / 3
"""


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


@pytest.fixture
def compiled(tmp_path):
    """The log of pdflatex, which must succeed."""
    if not shutil.which("pdflatex") and not os.environ.get("CI"):
        pytest.skip("pdflatex is not installed")

    def compiled(document):
        (tmp_path / "page.tex").write_text(document, encoding="utf-8")
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "page.tex"]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert run.returncode == 0, run.stdout[-1500:]
        return run.stdout

    return compiled


def test_odd_names_compile(compiled):
    net = symbn.parse(ODD)
    results = [
        symbn.derive(net, r'P(CKNI_12_00="50%" | "\\input{x}")'),
        symbn.table(net, 'P(CKNI_12_00, "Größe")'),
        symbn.holds(net, 'CKNI_12_00 _|_ "Größe"'),
        symbn.holds(net, 'P("Größe"="#1" | CKNI_12_00="50%", CKNI_12_00="$5 & up") = 1'),
    ]
    for result in results:
        assert "Output written" in compiled(result.latex(reasons=True, standalone=True))


@pytest.mark.parametrize(
    ("name", "query"), [("burglary", "P(B | J, M)"), ("sprinkler", "P(S | W)"), ("enco", "P(X1 | X3)")]
)
def test_examples_stay_within_the_margins(compiled, name, query):
    assert "Overfull" not in compiled(symbn.derive(symbn.example(name), query).latex(reasons=True, standalone=True))
