"""Proved float bounds on all of ENCO's terms at once, from the cross-entropy of every marginal."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symbn import limits
from symbn.algebra import floats
from symbn.model.measures import Family
from symbn.model.model import Model
from symbn.model.table import Table
from symbn.progress import Progress

_SMALLEST = Fraction(1, 10**280)


class Bounds(NamedTuple):
    """For each term of a family."""

    low: NDArray[np.float64]
    high: NDArray[np.float64]
    undefined: NDArray[np.bool_]


def can_survey(model: Model) -> bool:
    """Floats keep their relative accuracy, and zero means zero, as long as nothing underflows."""
    if not model.is_numeric:
        return False
    tables = [*model.tables.values(), *map(model.intervention, model.tables)]
    return bool(math.prod(min(value for value in table.array.flat if value) for table in tables) > _SMALLEST)


class _Part:
    """A connected part of the graph. Row k is under the k-th intervention, and the last row is under none.

    For each set of variables, `sums` has the sum of weight × ln p, and `gaps` whether p = 0 anywhere that has weight.
    """

    def __init__(self, model: Model, names: list[str], progress: Progress) -> None:
        self.names = names
        self.sums = np.zeros((len(names) + 1, 1 << len(names)))
        self.gaps = np.zeros(self.sums.shape, dtype=bool)
        self._progress = progress
        sizes = [model.tables[name].shape[-1] for name in names]
        joints = np.ones((len(names) + 1, *sizes))
        for row, name in enumerate(names):
            table = self._aligned(model.tables[name])
            joints[:row] *= table
            joints[row] *= self._aligned(model.intervention(name))
            joints[row + 1 :] *= table
        self._descend(joints, (1 << len(names)) - 1, 0)
        # A cell of a marginal has been through one rounding for each entry, product and addition. The sum over the
        # cells and the mean over the targets add theirs. The factor 4 covers higher orders and combining the sums.
        roundings = 2 * len(names) + sum(sizes) + math.prod(sizes) + len(model.tables)
        self.relative_error = 4 * (roundings * floats.ROUNDING + floats.LOG_ERROR)

    def _aligned(self, table: Table) -> NDArray[Any]:
        axes = [self.names.index(each.name) for each in (*table.parents, table.variable)]
        absent = [axis for axis in range(len(self.names)) if axis not in axes]
        return np.expand_dims(table.array.astype(float).transpose(np.argsort(axes)), absent)

    def _descend(self, marginals: NDArray[Any], kept: int, first: int) -> None:
        """Each marginal is summed from one with a variable more, and each is made once."""
        flat = marginals.reshape(len(marginals), -1)
        impossible = flat[-1] == 0
        self.sums[:, kept] = flat @ floats.log(flat[-1] + impossible)
        self.gaps[:, kept] = flat[:, impossible].any(axis=1)
        self._progress.advance(flat.shape[1])
        before = 1
        for axis, size in enumerate(marginals.shape[1:]):
            if axis >= first:
                summed = flat.reshape(len(flat), before, size, -1).sum(axis=2)
                shape = (*marginals.shape[: axis + 1], 1, *marginals.shape[axis + 2 :])
                self._descend(summed.reshape(shape), kept ^ 1 << axis, axis + 1)
            before *= size

    def bit(self, name: str) -> int:
        return 1 << self.names.index(name) if name in self.names else 0

    def row(self, target: str) -> int:
        return self.names.index(target) if target in self.names else -1


class Survey:
    def __init__(self, model: Model) -> None:
        groups = model.graph.parts()
        sizes = [[model.tables[name].shape[-1] for name in names] for names in groups]
        limits.JOINTS.check(max(math.prod(each) * (len(each) + 1) for each in sizes), "checking ENCO's conditions")
        progress = Progress("bounding ENCO's terms", sum(math.prod(size + 1 for size in each) for each in sizes))
        self._parts = [_Part(model, names, progress) for names in groups]

    def bounds(self, family: Family, shares: dict[str, Any]) -> Bounds:
        """`shares` gives each target its weight."""
        numbers = np.arange(family.size)
        middle, error = np.zeros((2, family.size))
        undefined, infinite = np.zeros((2, family.size), dtype=bool)
        for part in self._parts:
            given = sum(((numbers >> k & 1) * part.bit(name) for k, name in enumerate(family.others)), 0 * numbers)
            cause, effect = part.bit(family.cause), part.bit(family.effect)
            weights = np.zeros(len(part.sums))
            for target, share in shares.items():
                weights[part.row(target)] += float(share)
            gaps: Any = part.gaps[[part.row(target) for target in shares]].any(axis=0)
            undefined |= gaps[given | cause] | gaps[given | effect]
            infinite |= gaps[given | cause | effect]
            if effect:  # the other parts' sums cancel
                sums = (weights @ part.sums)[[given | cause | effect, given, given | cause, given | effect]]
                middle = sums[0] + sums[1] - sums[2] - sums[3]
                error = part.relative_error * (np.abs(sums) + 1).sum(axis=0)
        return Bounds(
            np.where(infinite, -np.inf, middle - error), np.where(infinite, -np.inf, middle + error), undefined
        )
