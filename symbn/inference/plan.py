"""Variable elimination, planned with no arithmetic and then run over any ring."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from symbn import limits
from symbn.inference.layout import Layout, Shape
from symbn.inference.order import fill, greedy_order, members, table_size

Step: TypeAlias = tuple[int, int, tuple[Shape, Shape, int, int]]
"""Multiply the factor in the second slot, if any, into the first, aligned as `Layout.align` says."""

_NO_SLOT = -1
_PRODUCTS_PER_VARIABLE = 300
"""About how many products can be made in the time that it takes to order one variable afresh."""


class Plan(NamedTuple):
    """Slot k starts with the k-th table. The last step leaves the answer in its first slot."""

    tables: list[int]
    steps: list[Step]
    cost: int


def plan(layout: Layout, tables: int, observed: int, keep: int) -> Plan:
    """Sum everything but `keep` out of the product of the tables, whose observed axes are gone."""
    numbers = members(tables)
    scopes = [layout.family[number] & ~observed for number in numbers]
    best = Plan(numbers, *_eliminate(layout, scopes, keep, int.bit_length, None))
    for score in table_size, fill:
        if best.cost <= _PRODUCTS_PER_VARIABLE * len(numbers):
            break
        order = greedy_order(scopes, keep, layout.sizes, score)
        urgency = {variable: len(order) - position for position, variable in enumerate(order)}
        other = _eliminate(layout, scopes, keep, _most_urgent(urgency), [0, *reversed(order)])
        if other[1] < best.cost:
            best = Plan(numbers, *other)
    limits.PLAN.check(best.cost, "exact inference here", "ask about fewer variables")
    return best


def _most_urgent(urgency: dict[int, int]) -> Callable[[int], int]:
    return lambda scope: max(map(urgency.__getitem__, members(scope)), default=0)


def _eliminate(
    layout: Layout, scopes: list[int], keep: int, bucket_of: Callable[[int], int], owners: list[int] | None
) -> tuple[list[Step], int]:
    """Each factor waits in the bucket of its first variable to go. Bucket 0 sums nothing out."""
    summable, known, align = ~keep, layout.alignments, layout.align
    buckets: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
    for slot, scope in enumerate(scopes):
        buckets[bucket_of(scope & summable)].append((scope.bit_count(), scope, slot))
    steps: list[Step] = []
    cost = 0
    while True:
        top = max(buckets)
        factors = buckets.pop(top)
        summed = top and 1 << (owners[top] if owners else top - 1)
        factors.sort()
        _, scope, slot = factors[0]
        for _, other, other_slot in factors[1:-1]:
            alignment = known.get((scope, other, 0)) or align(scope, other, 0)
            steps.append((slot, other_slot, alignment))
            scope |= other
            cost += alignment[3]
        _, other, other_slot = factors[-1] if len(factors) > 1 else (0, 0, _NO_SLOT)
        alignment = known.get((scope, other, summed)) or align(scope, other, summed)
        steps.append((slot, other_slot, alignment))
        cost += alignment[3]
        if not top:
            return steps, cost
        scope = (scope | other) ^ summed
        buckets[bucket_of(scope & summable)].append((scope.bit_count(), scope, slot))


def run(plan: Plan, factors: list[Any], watch: Callable[[Any, Any], None] | None = None) -> NDArray[Any]:
    """The flat array of the result. `watch` sees each pair of factors first, and may refuse them."""
    for slot, other, (left_shape, right_shape, axis, _) in plan.steps:
        left = factors[slot].reshape(left_shape)
        if other == _NO_SLOT:
            factors[slot] = left if axis < 0 else np.add.reduce(left, axis, left.dtype)
            continue
        right = factors[other].reshape(right_shape)
        factors[other] = None
        if watch:
            watch(left, right)
        # A row times a column multiplies and sums at once, so the larger product is never stored.
        factors[slot] = left * right if axis < 0 else left.swapaxes(axis, -1) @ right.swapaxes(axis, -2)
    return factors[slot].ravel()  # type: ignore[no-any-return]
