"""Sets of variables as bit masks, and greedy orders of elimination over them."""

import heapq
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias

Score: TypeAlias = Callable[[int, Mapping[int, int], Sequence[int]], float]


def members(mask: int) -> list[int]:
    """The numbers of the set bits, highest first."""
    found = []
    while mask:
        top = mask.bit_length() - 1
        found.append(top)
        mask ^= 1 << top
    return found


def table_size(variable: int, neighbours: Mapping[int, int], sizes: Sequence[int]) -> float:
    """The size of the table that eliminating the variable leaves."""
    return math.prod(map(sizes.__getitem__, members(neighbours[variable])))


def fill(variable: int, neighbours: Mapping[int, int], sizes: Sequence[int]) -> float:
    """How many pairs of its neighbours eliminating the variable would join, with ties going to small tables."""
    around = neighbours[variable]
    others = members(around)
    joined = sum((around & ~neighbours[other]).bit_count() - 1 for other in others)
    return joined - 1 / math.prod(map(sizes.__getitem__, others))


def greedy_order(scopes: Iterable[int], keep: int, sizes: Sequence[int], score: Score) -> list[int]:
    """Eliminate the variable with the lowest score, again and again, until only `keep` is left."""
    neighbours: dict[int, int] = {}
    for scope in scopes:
        for variable in members(scope):
            neighbours[variable] = neighbours.get(variable, 0) | scope ^ 1 << variable
    scores = {v: score(v, neighbours, sizes) for v in neighbours if not keep >> v & 1}
    heap = [(value, variable) for variable, value in scores.items()]
    heapq.heapify(heap)
    order = []
    while scores:
        value, variable = heapq.heappop(heap)
        if scores.get(variable) != value:
            continue
        del scores[variable]
        order.append(variable)
        around = neighbours[variable]
        others = members(around)
        for other in others:
            neighbours[other] = (neighbours[other] | around) ^ (1 << other | 1 << variable)
        for other in others:
            if other in scores:
                scores[other] = score(other, neighbours, sizes)
                heapq.heappush(heap, (scores[other], other))
    return order
