"""The derivations that a course gives for the chain, the fork and the collider."""

import re

import pytest

import symbn

CHAIN, FORK, COLLIDER = "X -> Y -> Z", "X -> Y, Z", "X -> Z <- Y"


def canonical(line):
    """Without spacing, and with the variables on each side of a bar in order."""

    def ordered(match):
        return "P(" + "|".join(",".join(sorted(side.split(","))) for side in match[1].split("|")) + ")"

    return re.sub(r"P\(([^()]*)\)", ordered, re.sub(r"\s", "", line))


@pytest.mark.parametrize(
    ("graph", "query", "expected"),
    [
        (CHAIN, "P(X,Y,Z)", ["P(X) P(Y|X) P(Z|X,Y)", "P(X) P(Y|X) P(Z|Y)"]),
        (CHAIN, "P(Y)", ["P(Y|X) P(X) + P(Y|~X) P(~X)"]),
        (CHAIN, "P(Z)", ["P(Z|Y) P(Y) + P(Z|~Y) P(~Y)"]),
        (CHAIN, "P(Z|X)", ["P(Z|Y) P(Y|X) + P(Z|~Y) P(~Y|X)"]),
        (CHAIN, "P(X|Z)", ["P(Z|X) P(X) / P(Z)"]),
        (FORK, "P(X,Y,Z)", ["P(X) P(Y|X) P(Z|X)"]),
        (FORK, "P(Y,Z|X)", ["P(X,Y,Z) / P(X)", "P(X) P(Y|X) P(Z|X) / P(X)", "P(Y|X) P(Z|X)"]),
        (
            FORK,
            "P(X|Z)",
            ["P(Z|X) P(X) / P(Z)", "P(Z|X) P(X) / (sum_X P(X,Z))", "P(Z|X) P(X) / (P(Z|X) P(X) + P(Z|~X) P(~X))"],
        ),
        (
            FORK,
            "P(Z|Y)",
            [
                "sum_X P(X,Z|Y)",
                "P(Z|X) P(X|Y) + P(Z|~X) P(~X|Y)",
                "P(Z|X) (P(Y|X) P(X) / P(Y)) + P(Z|~X) (P(Y|~X) P(~X) / P(Y))",
            ],
        ),
        (COLLIDER, "P(X,Y,Z)", ["P(X) P(Y) P(Z|X,Y)"]),
        (COLLIDER, "P(X,Y)", ["P(X) P(Y)"]),
        (
            COLLIDER,
            "P(Z)",
            [
                "sum_{X,Y} P(X,Y,Z)",
                "P(Z|X,Y) P(X,Y) + P(Z|X,~Y) P(X,~Y) + P(Z|~X,Y) P(~X,Y) + P(Z|~X,~Y) P(~X,~Y)",
                "P(Z|X,Y) P(X) P(Y) + P(Z|X,~Y) P(X) P(~Y) + P(Z|~X,Y) P(~X) P(Y) + P(Z|~X,~Y) P(~X) P(~Y)",
            ],
        ),
        (
            COLLIDER,
            "P(Z|X)",
            ["sum_Y P(Y,Z|X)", "P(Z|X,Y) P(Y|X) + P(Z|X,~Y) P(~Y|X)", "P(Z|X,Y) P(Y) + P(Z|X,~Y) P(~Y)"],
        ),
        (COLLIDER, "P(X|Z)", ["P(Z|X) P(X) / P(Z)"]),
        (COLLIDER, "P(X|Y,Z)", ["P(Z|X,Y) P(X|Y) / P(Z|Y)"]),
    ],
)
def test_the_course_lines_come_in_order_and_it_ends_at_entries(graph, query, expected):
    net = symbn.parse(graph)
    derivation = symbn.derive(net, query)
    lines = map(canonical, derivation.lines)
    for line in expected:
        assert canonical(symbn.latex(line)) in lines
    for target, given in re.findall(r"P\(([^|()]*)\|?([^()]*)\)", derivation.steps[-1].text.replace("~", "")):
        assert sorted(filter(None, given.split(","))) == sorted(net.parents(target))


def test_the_layout():
    assert symbn.derive(symbn.parse(COLLIDER), "P(Z|X)").latex().splitlines() == [
        r"\begin{equation*}",
        r"\begin{split}",
        r"    P(Z|X) &= \sum_Y P(Z,Y|X) \\",
        r"    &= P(Z|Y,X) P(Y|X) + P(Z|\sim Y,X) P(\sim Y|X) \\",
        r"    &= P(Z|Y,X) P(Y) + P(Z|\sim Y,X) P(\sim Y)",
        r"\end{split}",
        r"\end{equation*}",
    ]


@pytest.mark.parametrize(
    ("graph", "query", "spans"),
    [
        (CHAIN, "P(X,Y,Z)", [(44, 44), (45, 45)]),
        (CHAIN, "P(Z|X)", [(54, 54)]),
        (CHAIN, "P(X|Z)", [(57, 57)]),
        (FORK, "P(X,Y,Z)", [(74, 74)]),
        (FORK, "P(Y,Z|X)", [(79, 79), (80, 80), (81, 81)]),
        (FORK, "P(X|Z)", [(88, 88), (89, 89), (90, 90)]),
        (FORK, "P(Z|Y)", [(97, 97), (98, 98), (99, 100)]),
        (COLLIDER, "P(X,Y,Z)", [(118, 118)]),
        (COLLIDER, "P(X,Y)", [(121, 121)]),
        (COLLIDER, "P(Z)", [(128, 128), (129, 132), (133, 136)]),
        (COLLIDER, "P(Z|X)", [(143, 143), (144, 144), (145, 145)]),
        (COLLIDER, "P(X|Z)", [(150, 150)]),
    ],
)
def test_the_latex_is_that_of_real_notes(shared, graph, query, spans):
    notes = (shared / "course" / "graphic.tex").read_text().splitlines()
    lines = map(canonical, symbn.derive(symbn.parse(graph), query).lines)
    for first, last in spans:
        right = " ".join(notes[first - 1 : last]).partition("=")[2]
        assert canonical(re.sub(r"\\\\|\\ |[&$]", "", right)) in lines
