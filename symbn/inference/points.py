"""Exact values for all of a model's symbols that make every table a distribution."""

import random
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

from symbn import limits
from symbn.algebra.signs import UNIT, Range
from symbn.errors import LimitError, SymbnError
from symbn.model.edits import assign
from symbn.model.model import Model
from symbn.model.rows import RowChecker, derived, settle
from symbn.model.table import Table
from symbn.notation.terms import Parameter
from symbn.notation.values import spell

Point = dict[str, Fraction]
_GRIDS = (10, 10, 10, 10, 100, 4, 1000, 10**6)


def points(model: Model, attempts: int) -> Iterator[tuple[Point, Model]]:
    """Seeded points, with the model at each. Simple fractions come first, and the ends of ranges later."""
    limits.SYMBOLS.check(sum(table.free_count for table in model.all_tables), "a counterexample")
    generator = random.Random(0)
    for attempt in range(attempts):
        grid = _GRIDS[attempt % len(_GRIDS)]
        # Rows such as a, b, 1 - a - b are valid only where their parameters are small.
        reach = Fraction(1, 2 ** generator.randrange(8)) if attempt % 3 == 2 else Fraction(1)
        ends = attempt >= len(_GRIDS) and attempt % 2 == 0
        point = {name: _within(model.ranges.get(name, UNIT), generator, grid, reach, ends) for name in model.parameters}
        try:
            at = assign(model, {Parameter(name): spell(value) for name, value in point.items()})
            filled = [_fill(table, point, generator, grid, ends) for table in at.all_tables if table.free_count]
            yield point, settle(at.with_tables(filled))
        except LimitError:
            raise
        except SymbnError:
            continue


def _within(bounds: Range, generator: random.Random, grid: int, reach: Fraction, ends: bool) -> Fraction:
    if ends and (end := generator.choice([bounds.low, bounds.high])) in bounds and generator.random() < 0.8:
        return end
    return bounds.low + (bounds.high - bounds.low) * reach * Fraction(generator.randrange(1, grid), grid)


def _fill(table: Table, point: Point, generator: random.Random, grid: int, ends: bool) -> Table:
    """Share out what each row has left among its missing entries, and note them in the point."""
    rows = dict(table.rows)
    checker = RowChecker({})
    while grid < 2 * len(table.variable.states):
        grid *= 10
    for setting in table.settings(true_first=True):
        if missing := table.missing(setting):
            row = list(table.row(setting))
            left = 1 - sum(entry.value for entry in row if entry and isinstance(entry.value, Fraction))
            cuts = [0, *sorted(generator.sample(range(1, grid), len(missing) - 1))]
            if ends and generator.random() < 0.5:
                cuts = [0, *sorted(generator.choices([0, grid], k=len(missing) - 1))]
            for state, (start, end) in zip(missing, pairwise(cuts), strict=False):
                value = point[table.label(setting, state)] = left * Fraction(end - start, grid)
                row[table.variable.position[state]] = derived(value)
            rows[setting] = checker.complete(table, setting, tuple(row))
    return replace(table, rows=rows)
