"""Every line of every derivation equals its left side, by enumeration."""

import itertools
from random import Random

import pytest
from hypothesis import given

import symbn
from symbn.notation import terms as t
from symbn.notation import trees
from symbn.notation.text import text
from tests.inference.test_against_enumeration import parametric, ranging
from tests.oracle import UndefinedError, fraction, random_oracle, random_prob, randoms, with_random_tables


def sections(derivation):
    return derivation._derived.main, *derivation._derived.lemmas


def check_lines(derivation, oracle):
    for section in sections(derivation):
        for proof in section.proof, *section.cases:
            for at in itertools.islice(oracle.assignments(trees.free_indices(proof.left)), 12):
                try:
                    expected = oracle.value(proof.left, at)
                except UndefinedError:
                    assert at
                    continue
                for step in proof.steps:
                    assert oracle.value(step.result, at, read_tables=True) == expected, text(step.result)


def check_ends_at_entries(derivation, oracle):
    """Whatever is left is an entry or has a lemma, and no lemma is given twice."""
    lemmas = [t.variables(s.proof.left.targets) + t.variables(s.proof.left.given) for s in sections(derivation)[1:]]
    for section in sections(derivation):
        for _, prob in trees.probabilities(section.proof.right):
            name, given_names = prob.targets[0].variable, sorted(t.variables(prob.given))
            parents = [] if prob.drawn else sorted(oracle.parents[name])
            is_entry = len(prob.targets) == 1 and not prob.actions and given_names == parents
            assert is_entry or sorted(t.variables(prob.events)) in map(sorted, lemmas), text(prob)
    lefts = [section.proof.left for section in sections(derivation)[1:]]
    assert len(set(lefts)) == len(lefts)


def random_options(random, oracle, prob):
    hidden = [name for name in oracle.states if name not in t.variables(prob.events)]
    order = random.sample(hidden, random.randint(0, len(hidden)))
    method = random.choice([{}, {"method": "textbook"}, {"method": "elimination"}, {"order": order}])
    return {**method, "detail": random.choice(["main", "main", "all", "result"])}


@given(randoms)
def test_worked_examples(random):
    oracle = random_oracle(random, random.randint(1, 5), zeros=random.random() < 0.6)
    prob, sums = random_prob(random, oracle), random.choice(["expanded", "compact"])
    try:
        expected = oracle.value(prob)
    except UndefinedError:
        with pytest.raises(symbn.UndefinedError):
            symbn.derive(oracle.network(), text(prob), sums=sums)
        return
    derivation = symbn.derive(oracle.network(), text(prob), sums=sums, **random_options(random, oracle, prob))
    check_lines(derivation, oracle)
    assert fraction(derivation.value) == expected
    assert derivation.steps[-1].text == str(expected)
    assert derivation.latex(reasons=True)


@given(randoms)
def test_bare_graphs(random):
    oracle = random_oracle(random, random.randint(2, 6), zeros=False)
    net, prob = oracle.network(), random_prob(random, oracle)
    try:
        expected = oracle.value(prob)
    except UndefinedError:
        return
    derivation = symbn.derive(
        net.symbolic(), text(prob), sums=random.choice(["expanded", "compact"]), **random_options(random, oracle, prob)
    )
    check_lines(derivation, oracle)
    check_ends_at_entries(derivation, oracle)
    for step in derivation.steps:
        assert fraction(symbn.query(net, step.text)) == expected


@given(randoms)
def test_queries_whose_variables_range(random):
    oracle = random_oracle(
        random, random.randint(2, 4), zeros=random.random() < 0.5, kinds=[("a", "b"), ("a", "b", "c")]
    )
    prob = ranging(random, random_prob(random, oracle, fancy=False))
    try:
        symbn.query(oracle.network(), text(prob))
    except symbn.UndefinedError:
        return
    derivation = symbn.derive(oracle.network(), text(prob), **random_options(random, oracle, prob))
    check_lines(derivation, oracle)
    assert derivation.text()


@given(randoms)
def test_closed_forms_and_their_substitution(random):
    oracle = random_oracle(random, random.randint(1, 4), zeros=False)
    net, prob = parametric(random, oracle), random_prob(random, oracle, fancy=False)
    point = {name: random.choice(["1/3", "0.25", "3/5"]) for name in net.parameters}
    derivation = symbn.derive(net, text(prob), method=random.choice(["textbook", "elimination"]))
    assert symbn.query(net, derivation.steps[-1].text) == derivation.value
    substituted = derivation.subs(point)
    assert substituted.lines[: len(derivation.lines)] == derivation.lines
    assert substituted.steps[-1].text == str(oracle.with_tables_of(net.subs(point)).value(prob))


@pytest.mark.parametrize(
    "graph",
    [
        "A -> B -> C -> D -> E",
        "A -> B, C -> D -> E",
        "A -> B, C, D, E; B -> C, D, E; C -> D, E; D -> E",
        "A, B -> C; B -> D; C, D -> E",
    ],
)
def test_every_query_of_a_five_variable_graph(graph):
    net = symbn.parse(graph)
    states, parents = ({name: each(name) for name in net.variables} for each in (net.states, net.parents))
    oracle = with_random_tables(Random(1), states, parents, zeros=False)
    for roles in itertools.product("tg-", repeat=5):
        targets, evidence = (", ".join(v for v, r in zip("ABCDE", roles, strict=True) if r == role) for role in "tg")
        if targets:
            derivation = symbn.derive(net, f"P({targets}{' | ' if evidence else ''}{evidence})", method="textbook")
            check_ends_at_entries(derivation, oracle)
            proof = derivation._derived.main.proof
            assert oracle.value(proof.right) == oracle.value(proof.left)
