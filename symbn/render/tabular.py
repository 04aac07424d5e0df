"""A grid as LaTeX tables that fit their column."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from symbn.render.document import Grid, Phrase
from symbn.render.wrap import Piece, pack

if TYPE_CHECKING:
    from symbn.render.tex import Mathematical

_SIZES = (("", 1.0, 6), (r"\footnotesize", 0.87, 3))
"""The font sizes that a table may take, each with its scale and the space on either side of a column."""

_NARROWEST, _SLACK = 45, 2
_TALLEST = 350


@dataclass(frozen=True)
class _Column:
    writer: Mathematical
    width: float
    wraps: bool

    @property
    def specification(self) -> str:
        return f"p{{{(self.width + _SLACK) / 10:.1f}em}}" if self.wraps else "l"

    def can_hold(self, cell: Phrase) -> bool:
        return all(width <= self.width + 0.01 for _, width, _ in self.writer.spans(cell, self._room))

    def set(self, cell: Phrase) -> str:
        return r"\raggedright " * self.wraps + self.writer.phrase(cell, self._room)

    def lines(self, cell: Phrase) -> float:
        """At most, as ragged lines may be only half full."""
        return 1 + 2 * (_natural_width(self.writer, cell) // (self.width + 1))

    @property
    def _room(self) -> float:
        return self.width + self.writer.BRACKETS if self.wraps else math.inf


def fitted(writer: Mathematical, grid: Grid) -> str | None:
    """At its natural size, or smaller, or with its widest columns wrapped. None if even that is too wide."""
    cells = list(zip(grid.header, *grid.rows, strict=True))
    natural = [max(_natural_width(writer, cell) for cell in column) for column in cells]
    for size, scale, gap in _SIZES:
        room = (writer.room - (2 * gap + _SLACK) * len(natural)) / scale
        setup = [rf"{size}\setlength{{\tabcolsep}}{{{gap}pt}}"] if size else []
        if sum(natural) <= room:
            return _tables(writer, grid, [_Column(writer, width, False) for width in natural], setup)
    widest = _common_width(natural, room)
    columns = [_Column(writer, min(width, widest), width > widest) for width in natural]
    holds = (column.can_hold(cell) for column, its in zip(columns, cells, strict=True) for cell in its)
    return _tables(writer, grid, columns, setup) if widest >= _NARROWEST and all(holds) else None


def _natural_width(writer: Mathematical, cell: Phrase) -> float:
    return sum(width for _, width, _ in writer.spans(cell, math.inf))


def _common_width(widths: list[float], room: float) -> float:
    """What the widest columns must be cut down to, so that all fit."""
    rest = sorted(widths)
    while len(rest) > 1 and rest[0] <= room / len(rest):
        room -= rest.pop(0)
    return room / len(rest)


def _row(columns: list[_Column], cells: tuple[Phrase, ...]) -> Piece:
    """Its source and its height."""
    line = " & ".join(map(_Column.set, columns, cells))
    end = r"\tabularnewline" if any(column.wraps for column in columns) else r"\\"
    space = "[2pt]" if r"\frac" in line else ""
    return f"{line} {end}{space}\n", 14 * max(map(_Column.lines, columns, cells))


def _tables(writer: Mathematical, grid: Grid, columns: list[_Column], setup: list[str]) -> str:
    """A long table comes in parts, each with the header. Unlike `longtable`, that works in two columns too."""
    title = [writer.phrase(grid.title), r"\\*[2pt]"] if grid.title else []
    specification = "".join(column.specification for column in columns)
    opening = [r"\begin{center}", *title, *setup, rf"\begin{{tabular}}{{{specification}}}"]
    header = _row(columns, grid.header)[0] + r"\hline"
    parts = pack((_row(columns, cells) for cells in grid.rows), _TALLEST)
    return "\n".join("\n".join([*opening, header, body, r"\end{tabular}", r"\end{center}"]) for body, _ in parts)
