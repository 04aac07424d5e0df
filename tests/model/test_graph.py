import networkx
from hypothesis import given

from symbn.model.graph import Graph
from tests.oracle import random_oracle, randoms


@given(randoms)
def test_d_separation_agrees_with_networkx(random):
    parents = random_oracle(random, 8, zeros=False).parents
    for _ in range(10):
        left, right, *rest = random.sample(list(parents), random.randint(2, 6))
        cut, mute = (set(random.sample(list(parents), random.randint(0, 2))) for _ in range(2))
        twin = networkx.DiGraph((p, v) for v in parents for p in parents[v] if v not in cut and p not in mute)
        twin.add_nodes_from(parents)
        expected = networkx.is_d_separator(twin, left, right, set(rest))
        assert Graph(parents).separated([left], [right], rest, cut, mute) == expected
