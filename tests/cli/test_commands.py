import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from symbn.cli.main import app

LINE = "A -> B; P(A) = p; P(B|A) = q; P(B|~A) = 0"


def run(*arguments):
    return CliRunner().invoke(app, [str(each) for each in arguments], catch_exceptions=False)


@pytest.mark.parametrize(
    ("arguments", "status", "shown"),
    [
        (["query", "burglary", "P(B|J,M)"], 0, "P(B=1 | J=1, M=1) = 592242590/2084100239 ≈ 0.284172"),
        (["query", "burglary", "P(B|J,M)", "--digits", "3"], 0, "≈ 0.284\n"),
        (["query", "burglary", "P(B)", "--set", "P(B)=0.01"], 0, "= 1/100 = 0.01"),
        (["query", "enco", "P(X2)", "--vary", "P(X1)=p"], 0, "= (p + 2) / 5"),
        (["query", "enco", "P(X2) - p", "--vary", "P(X1)=p", "--set", "p=1/2"], 0, "= 0"),
        (["query", "enco", "P(~X1)", "--symbolic"], 0, "= 1 - P(X1)"),
        (["query", LINE, "P(B|A)"], 0, "provided p != 0"),
        (["query", "A: x, y; P(A) = 1, 2", "P(A)", "--normalise"], 0, "2/3   ≈ 0.666667"),
        (["query", "X -> Y, Z", "P(Z|Y) = ΣP(Z|X)P(X|Y)"], 0, "holds"),
        (["query", "X -> Y, Z", "P(Z|Y) = P(Z)"], 1, "At P(X) = "),
        (["query", LINE, "P(B) > 1/4"], 3, "depends"),
        (["derive", "X -> Y, Z", "P(Z|Y)", "--format", "latex"], 0, r"P(Z|Y) &= \sum_X P(Z,X|Y) \\"),
        (["derive", "X -> Y, Z", "P(Z|Y)", "--format", "markdown"], 0, "$$\n\\begin{aligned}"),
        (["derive", "X -> Y, Z", "P(Z|Y)", "--sums", "compact", "--steps", "1"], 0, "P(Z|Y) = sum_X P(Z|X) P(X|Y)\n"),
        (["derive", "X -> Y, Z", "P(Z|Y)", "--known", "P(X|Y)", "--reasons"], 0, "Z ⊥ Y | X"),
        (["derive", "burglary", "P(B|J,M)", "--order", "E,A"], 0, "f1(B,A) = sum_E P(E) P(A|B,E)"),
        (
            ["derive", "burglary", "P(B|J,M)", "--detail", "result", "--style", "numbers=decimals", "--digits", "3"],
            0,
            "P(B|J,M) ≈ 0.284\n",
        ),
        (
            ["query", "burglary", "P(B|~J)", "--style", "signed", "--names", "J=C", "--format", "latex"],
            0,
            r"P(+b \mid -c)",
        ),
        (["dsep", "burglary", "B _|_ E"], 0, "B -> A <- E is blocked"),
        (["dsep", "burglary", "B _|_ E | J"], 1, "its descendant J is observed"),
        (["dsep", "burglary"], 0, "J ⊥ B, E, M | A"),
        (["dsep", "burglary", "--pairwise"], 0, "J ⊥ M | A"),
        (["dsep", "burglary", "--blanket", "B"], 0, "is E, A."),
        (["show", "enco", "--set", "P(X1)=1/3"], 0, "1/3     2/3"),
        (
            ["show", "enco", "--given", "X2", "--path", "X1,X2", "--format", "latex"],
            0,
            r"\draw[->,highlight] (X1) -- (X2);",
        ),
        (["show", "enco", "--format", "json"], 0, '"joint": "P(X1) P(X2|X1) P(X3|X2)"'),
        (["derive", LINE, "P(B)", "--set", "p=1/2", "--set", "q=1/3"], 0, "[at p = 1/2, q = 1/3]"),
    ],
)
def test_results(arguments, status, shown):
    result = run(*arguments)
    assert (result.exit_code, shown in result.stdout) == (status, True), result.output


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["burglery", "P(B)"], 2, "did you mean burglary"),
        (["missing.bif", "P(B)"], 2, "no file missing.bif"),
        (["A -> B -> A", "P(B)"], 2, "cycle"),
        (["burglary", "P(B"], 2, "column 4"),
        ([LINE, "P(B|A)", "--set", "p=0"], 2, "impossible"),
        ([LINE, "P(B)", "--set", "p"], 2, "--set: column 2"),
        ([LINE, "P(B)", "--vary", "p=q"], 2, "table entry"),
        (["burglary", "P(B)", "--digits", "0"], 2, "digits"),
        (["burglary", "9^9^9"], 3, "SYMBN_MAX_DIGITS"),
    ],
)
@pytest.mark.parametrize("command", ["query", "derive"])
def test_a_failure_is_short_and_leaves_the_output_alone(command, arguments, status, message, tmp_path):
    output = tmp_path / "kept.tex"
    output.write_text("earlier work")
    result = run(command, *arguments, "-o", output)
    assert (result.exit_code, result.stdout) == (status, "")
    assert message in result.stderr
    assert len(result.stderr.splitlines()) <= 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier work"]


def test_the_ending_picks_the_format(tmp_path):
    for name in "d.JSON", "d.tex":
        assert run("derive", "enco", "P(X2)", "-o", tmp_path / name).stdout == ""
    data = json.loads((tmp_path / "d.JSON").read_text())
    assert (data["value"], data["decimal"], data["lines"][0]["reason"]) == ("27/50", "0.54", "sum over X1")
    assert r"\begin{split}" in (tmp_path / "d.tex").read_text()
    assert run("derive", "enco", "P(X2)", "-o", tmp_path / "d.docx").exit_code == 2
    assert "cannot write" in run("derive", "enco", "P(X2)", "-o", tmp_path / "no" / "d.md").stderr


def test_as_a_process_notices_go_to_standard_error_and_sympy_stays_unloaded():
    command = [sys.executable, "-X", "importtime", "-m", "symbn", "derive", "X -> Y; P(X) = 0.3", "P(Y)"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "not given" in result.stderr
    assert "not given" not in result.stdout
    assert "sympy" not in result.stderr
