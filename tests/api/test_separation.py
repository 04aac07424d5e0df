import itertools

import networkx
import pytest
from hypothesis import given

import symbn
from tests.oracle import random_oracle, randoms


def random_claim(random):
    net = random_oracle(random, random.randint(4, 7), zeros=False).network().symbolic()
    names = random.sample(net.variables, len(net.variables))
    first, second = random.choice([(1, 2), (1, 2), (1, 3), (2, 4)])
    return net, names[:first], names[first:second], names[second : random.randint(second, len(names))]


@given(randoms)
def test_paths_against_the_definition(random):
    net, left, right, observed = random_claim(random)
    graph, result = net.graph, symbn.separation(net, left, right, observed, max_paths=10_000)

    def is_open(path):
        for before, name, after in zip(path, path[1:], path[2:], strict=False):
            if graph.has_edge(before, name) and graph.has_edge(after, name):
                if not (networkx.descendants(graph, name) | {name}) & set(observed):
                    return False
            elif name in observed:
                return False
        return True

    routes = (path for start in left for path in networkx.all_simple_paths(graph.to_undirected(), start, right))
    expected = {tuple(path): is_open(path) for path in routes if not set(path[1:-1]) & {*left, *right}}
    assert sorted((path.variables, path.is_open) for path in result.paths) == sorted(expected.items())
    assert result.separated == (not any(expected.values()))
    assert result.separated or result.paths[0].is_open
    assert result.text()


@given(randoms)
def test_smallest_sets_against_trying_them_all(random):
    net, left, right, _ = random_claim(random)
    rest = [name for name in net.variables if name not in left + right]
    subsets = (set(each) for size in range(len(rest) + 1) for each in itertools.combinations(rest, size))
    working = [each for each in subsets if networkx.is_d_separator(net.graph, set(left), set(right), each)]
    expected = [sorted(each) for each in working if len(each) == len(working[0])]
    assert sorted(map(sorted, symbn.separation(net, left, right).smallest_sets)) == sorted(expected)


@given(randoms)
def test_blankets_and_implied_independences_are_separations(random):
    net, (name, *_), _, _ = random_claim(random)
    blanket = set(symbn.markov_blanket(net, name))
    rest = set(net.variables) - blanket - {name}
    assert networkx.is_d_separator(net.graph, name, rest, blanket)
    assert not any(networkx.is_d_separator(net.graph, name, rest | {each}, blanket - {each}) for each in blanket)
    pairwise = symbn.independences(net, pairwise=True)
    assert len(pairwise) == len(list(networkx.non_edges(net.graph.to_undirected())))
    assert all(symbn.holds(net, claim) for claim in (*symbn.independences(net), *pairwise))


def test_no_set_and_the_empty_set_are_different_answers():
    assert symbn.separating_set(symbn.parse("A -> B"), "A", "B") is None
    assert symbn.separating_set(symbn.parse("A -> B <- C"), "A", "C") == ()


def test_conditioning_can_open_a_collider():
    net = symbn.parse("A -> X, B; B -> X; C -> B, Y")
    result = symbn.separation(net, "X", "Y", given=["B"])
    assert (result.separated, str(result.paths[0])) == (False, "X <- A -> B <- C -> Y")
    assert "B is head-to-head and observed" in result.text()
    assert result.smallest_sets == (("C",),)


def test_paths_are_found_lazily_among_astronomically_many():
    net = symbn.parse("; ".join(f"A{k}, B{k} -> A{k + 1}, B{k + 1}" for k in range(60)))
    result = symbn.separation(net, "A0", "A60", ["A30", "B30"], max_paths=3)
    assert (result.separated, len(result.paths)) == (True, 3)
    assert "There are more paths" in result.text()


def test_the_sets_must_not_overlap():
    with pytest.raises(symbn.SymbnError, match="X1 is in two of the three sets"):
        symbn.separation(symbn.example("enco"), "X1", "X3", given=["x_1"])
