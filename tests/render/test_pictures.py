import itertools
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings

import symbn
from symbn.render.document import Picture
from symbn.render.latex import latex
from symbn.render.layout import HEIGHT
from symbn.render.tikz import laid_out
from tests.cli.test_commands import run
from tests.oracle import random_oracle, randoms


def check_layout(net):
    layout = laid_out(Picture(net._model.graph), latex)
    centres, radii = layout.centres, {name: np.array([width, HEIGHT]) / 2 for name, width in layout.widths.items()}
    for first, second in itertools.combinations(centres, 2):
        assert (abs(centres[first] - centres[second]) > radii[first] + radii[second]).any()
    for (parent, child), bends in layout.bends.items():
        route = np.vstack(
            [np.linspace(a, b, 200) for a, b in itertools.pairwise([centres[parent], *bends, centres[child]])]
        )
        for name in centres.keys() - {parent, child}:
            assert (((route - centres[name]) / radii[name]) ** 2).sum(axis=1).min() > 1
    steps = np.array([centres[child] - centres[parent] for parent, child in layout.bends]).reshape(-1, 2)
    assert (steps[:, 1] < 0).all() or (steps[:, 0] > 0).all()


@settings(max_examples=30)
@given(randoms)
def test_layers_with_no_overlap_and_no_arrow_through_a_node(random):
    text = str(random_oracle(random, random.randint(1, 12), zeros=False).network().symbolic())
    check_layout(symbn.parse(re.sub(r"\b([ACE])\b", r"Quite_a_long_name\1", text)))


@pytest.mark.parametrize("name", ["child", "insurance", "alarm"])
def test_public_networks(shared, name):
    check_layout(symbn.load(shared / "networks" / f"{name}.bif"))


def test_a_chain_is_placed_as_a_person_would():
    lines = symbn.parse("X -> Y -> Z").latex(given="Y", parts="graph").splitlines()
    assert r"\node[roundnode,observed](Y)[right=4.8em of X]{$Y$};" in lines
    assert r"\draw[->] (Y) -- (Z);" in lines


def test_svg_and_png(tmp_path):
    for name in "a.svg", "b.svg", "a.png":
        assert run("dsep", '"$a$" -> X1 <- "<b>"', '"$a$" _|_ "<b>" | X1', "-o", tmp_path / name).exit_code == 1
    assert ElementTree.parse(tmp_path / "a.svg").getroot().tag.endswith("svg")
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert "no picture" in run("query", "enco", "P(X1)", "-o", tmp_path / "c.png").stderr


def test_a_path_must_follow_the_arrows():
    with pytest.raises(symbn.SymbnError, match="no arrow joins X1 and X3"):
        symbn.example("enco").show(path=["X1", "X3"])
