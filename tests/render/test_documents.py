"""Real documents compile, within their margins."""

import re
import shutil
from random import Random

import pytest

import symbn
from symbn.render import metrics, tex
from symbn.render.style import PRESETS
from tests.cli.test_commands import run
from tests.oracle import random_oracle

ODD = symbn.parse(
    r"""
    CKNI_12_00 -> "Größe", rate_of_pay -> "\\input{x}" -> "a^b~c", "温度"
    CKNI_12_00: ">=7.5", "50%", "$5 & up"
    "Größe": "#1", "<5"
    P(CKNI_12_00) = medical, (1 - medical) / 3, 2 (1 - medical) / 3
    """
)


def assert_fits(compiled, results, **options):
    body = "\n\n".join(result.latex(**options) for result in results)
    log = compiled(tex.standalone(body, metrics.points(options["width"]) if options.get("width") else None))
    assert not re.findall(r"Overfull.*|Missing character.*", log)
    return int(re.search(r"\((\d+) pages?", log)[1])


def odd_results():
    return [
        ODD.show(given="Größe", path=["Größe", "CKNI_12_00"]),
        symbn.derive(ODD, r'P(CKNI_12_00="50%" | "Größe"="<5")', reasons=True),
        symbn.derive(ODD.symbolic(), 'P("a^b~c")', method="elimination"),
        symbn.table(ODD, 'P(CKNI_12_00, "Größe")'),
        symbn.holds(ODD, 'CKNI_12_00 _|_ "Größe"'),
        symbn.holds(ODD, 'P("Größe"="#1" | CKNI_12_00="50%", CKNI_12_00="$5 & up") = 1'),
        symbn.separation(ODD, "Größe", "rate_of_pay", given="温度"),
    ]


@pytest.mark.parametrize("style", [*PRESETS, "probability=mathbb, negation=bar, numbers=decimals"])
def test_odd_names_in_every_style(compiled, style):
    assert_fits(compiled, [*odd_results(), symbn.enco_conditions(symbn.example("enco"))], style=style)


def test_users_text_is_never_a_command():
    for result in odd_results():
        assert r"\input" not in result.latex() + result.markdown() + result._repr_latex_()


def sample(net, random):
    def event(name):
        return f'"{name}"="{random.choice(net.states(name))}"'

    target, *given = random.sample(net.variables, 3)
    query = f"P({event(target)} | {', '.join(map(event, given))})"
    return [symbn.derive(net, query, reasons=True), symbn.formula(net, query), symbn.separation(net, target, *given)]


@pytest.mark.parametrize("width", [None, "8cm"])
def test_long_names_and_long_numbers(compiled, width):
    random = Random(3)
    oracle = random_oracle(random, 9, zeros=False)
    text = re.sub(r"\b([A-M])\b", r"LONGVARIABLE\1", str(oracle.network()))
    net = symbn.parse(text)
    small = symbn.example("sprinkler").subs({"P(W | ~S, ~R)": "1/123456789123456789123456789^4"})
    extras = [
        symbn.enco_conditions(small),
        symbn.derive(small, "H(W)"),
        symbn.table(small, "P(C | W)"),
        symbn.independences(net),
    ]
    assert_fits(
        compiled, [net.show(), *sample(net, random), *sample(net.symbolic(), random)[::2], *extras], width=width
    )


@pytest.mark.parametrize("name", ["child", "alarm"])
def test_public_networks(compiled, shared, name):
    net, random = symbn.load(shared / "networks" / f"{name}.bif"), Random(name)
    assert_fits(compiled, [net.show(), *sample(net, random), *sample(net, random)])


def test_a_posterior_on_alarm_takes_a_few_pages(compiled, shared):
    net = symbn.load(shared / "networks" / "alarm.bif")
    assert assert_fits(compiled, [symbn.derive(net, "P(HYPOVOLEMIA | BP=LOW)")]) <= 5


@pytest.mark.parametrize(
    "arguments",
    [
        ["derive", "enco", "P(X1|X3)"],
        ["query", "enco", "H(X1)"],
        ["show", "enco"],
        ["dsep", "enco", "X1 _|_ X3 | X2"],
        ["enco", "enco"],
    ],
)
def test_every_command_writes_a_pdf_and_a_fragment_that_names_its_needs(compiled, arguments, tmp_path):
    for name in "part.tex", "whole.pdf":
        assert run(*arguments, "-o", tmp_path / name).exit_code == 0
    assert (tmp_path / "whole.pdf").read_bytes().startswith(b"%PDF")
    needs = (tmp_path / "part.tex").read_text().splitlines()[0].removeprefix("% Needs ")
    assert "Output written" in compiled(
        rf"\documentclass{{article}}{needs}\begin{{document}}\input{{part}}\end{{document}}"
    )


def test_without_pdflatex_it_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setattr(shutil, "which", lambda name: None)
    result = run("show", "enco", "-o", tmp_path / "a.pdf")
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert "texlive-pictures" in result.stderr


@pytest.mark.filterwarnings("ignore:Glyph")
def test_notebooks_get_only_what_mathjax_and_katex_know():
    for result in ODD, *odd_results()[1:]:
        formula = result._repr_latex_()
        assert re.fullmatch(r"(\$\$\n\\begin\{array\}.*?\\end\{array\}\n\$\$\n?)+", formula, re.S)
        assert set(re.findall(r"\\begin\{(\w+)", formula)) <= {"array", "aligned"}
    assert "data:image/png;base64," in ODD._repr_markdown_()
