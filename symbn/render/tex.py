"""Blocks as LaTeX that stays within a given width and breaks across pages."""

import math
from collections.abc import Callable, Iterable, Iterator

from symbn.notation.terms import Condition, Term
from symbn.render import metrics, tikz
from symbn.render.document import Equation, Grid, Phrase, Picture, Span, Verbatim, joined
from symbn.render.latex import Latex
from symbn.render.wrap import Piece, pack, words
from symbn.render.writer import Row, Writer

_TALLEST_BLOCK = 400
"""In points. Anything taller must be able to break across pages."""

_SIZES = (("", 1.0, 6), (r"\footnotesize", 0.87, 3))
"""The font sizes that a table may take, each with its scale and the space on either side of a column."""


class Mathematical(Writer):
    """What LaTeX and Markdown share."""

    printer: Latex

    def __init__(self, printer: Latex, room: float) -> None:
        self.printer, self.room = printer, room

    def spans(self, spans: Phrase, room: float) -> Iterator[tuple[str, float, bool]]:
        """The words of a phrase: each with its width, and whether it is mathematics."""
        for span in spans:
            if isinstance(span, str):
                yield from (
                    (word, metrics.width(word, prose=True), False)
                    for word in span.replace(" ", " \0").split("\0")
                    if word
                )
                continue
            for position, (piece, width) in enumerate(self._math_words(span, room)):
                yield from [(" ", 3.4, False)] * bool(position)
                yield piece, width, True

    def _math_words(self, span: Span, room: float) -> list[Piece]:
        if isinstance(span, Verbatim):
            return [(word, metrics.width(word)) for word in map(self.printer.state, span.message.split())]
        if isinstance(span, Term | Condition):
            return pack(words(self.printer, span, room - 30), room - 5)
        return [(written := self.math(span), metrics.width(written))]

    def phrase(self, spans: Phrase, room: float | None = None) -> str:
        return "".join(f"${word}$" if is_math else word for word, _, is_math in self.spans(spans, room or self.room))

    def as_math(self, spans: Phrase, room: float) -> list[str]:
        """Rows of a phrase for use inside mathematics."""
        pieces = ((word if is_math else rf"\text{{{word}}}", width) for word, width, is_math in self.spans(spans, room))
        return [row.replace(r" }\text{", " ").replace(r"}\text{ }", r"}\ ") for row, _ in pack(pieces, room)]

    def reason(self, spans: Phrase) -> str:
        return rf"\qquad ({self.as_math(spans, math.inf)[0]})"

    def long_reason(self, spans: Phrase, room: float) -> list[str]:
        return self.as_math(("(", *spans, ")"), room)

    def aligned(self, left: list[str], rows: list[Row]) -> str:
        def row(relation: str, rest: str) -> str:
            return f"&{rest}" if relation == "&" else f"&{relation} {rest}" if relation else rf"&\ \ \ \ {rest}"

        return "    " + "".join(f"{each} " for each in left) + " \\\\\n    ".join(row(*each) for each in rows)

    def display(self, equation: Equation, environment: str) -> str:
        left, rows = self.rows(equation)
        if len(rows) == 1:
            return "    " + " ".join([*left, *rows[0]])
        return f"\\begin{{{environment}}}\n{self.aligned(left, rows)}\n\\end{{{environment}}}"


class Tex(Mathematical):
    def paragraph(self, spans: Phrase) -> str:
        # Justified text cannot stretch enough around long formulas.
        pieces = list(self.spans(spans, self.room))
        ragged = sum(width for _, width, _ in pieces) > self.room and any(is_math for *_, is_math in pieces)
        return rf"{{\raggedright {self.phrase(spans)}\par}}" if ragged else rf"\noindent {self.phrase(spans)}"

    def items(self, items: Iterable[Phrase]) -> str:
        lines = (rf"    \item {self.phrase(item, self.room - 30)}" for item in items)
        return "\n".join([r"\begin{itemize}\raggedright", *lines, r"\end{itemize}"])

    def equation(self, equation: Equation) -> str:
        left, rows = self.rows(equation)
        if (
            sum(32 if r"\frac" in row or r"\sum" in row else 22 if r"\Big" in row else 15 for _, row in rows)
            > _TALLEST_BLOCK
        ):
            return f"{{\\allowdisplaybreaks\n\\begin{{align*}}\n{self.aligned(left, rows)}\n\\end{{align*}}}}"
        return f"\\begin{{equation*}}\n{self.display(equation, 'split')}\n\\end{{equation*}}"

    def picture(self, picture: Picture) -> str:
        return tikz.draw(picture, self.printer, self.room)

    def grid(self, grid: Grid) -> str:
        """At its natural size, or smaller, or with its widest columns wrapped. Failing those, as a list."""
        table = [grid.header, *grid.rows]
        natural = [max(self._width(cell, math.inf, sum) for cell in column) for column in zip(*table, strict=True)]
        for size, scale, gap in _SIZES:
            room = (self.room - (2 * gap + 2) * len(natural)) / scale
            if sum(natural) <= room:
                return self._tables(grid, natural, natural, size, gap)
        widths = _narrowed(natural, room)
        if min(widths, default=0) >= min(min(natural), 45) and all(
            self._width(cell, width, max) <= width + 0.01
            for row in table
            for cell, width in zip(row, widths, strict=True)
        ):
            return self._tables(grid, natural, widths, size, gap)
        rows = (
            joined(
                (
                    joined([name, cell], ": ") if name else cell
                    for name, cell in zip(grid.header, row, strict=True)
                    if cell
                ),
                "; ",
            )
            for row in grid.rows
        )
        return "\n\n".join([self.paragraph(grid.title)] * bool(grid.title) + [self.items(rows)])

    def _width(self, cell: Phrase, room: float, combine: Callable[[list[float]], float]) -> float:
        return combine([0, *(width for _, width, _ in self.spans(cell, room + 30))])

    def _tables(self, grid: Grid, natural: list[float], widths: list[float], size: str, gap: int) -> str:
        """A long table comes in parts, each with the header, which works in any number of columns."""
        wrapped = [width < whole for width, whole in zip(widths, natural, strict=True)]
        columns = "".join(
            f"p{{{width / 10 + 0.2:.1f}em}}" if wraps else "l" for width, wraps in zip(widths, wrapped, strict=True)
        )

        def row(cells: tuple[Phrase, ...]) -> Piece:
            texts = [
                self.phrase(cell, width + 30) if wraps else self.phrase(cell, math.inf)
                for cell, width, wraps in zip(cells, widths, wrapped, strict=True)
            ]
            line = " & ".join(
                rf"\raggedright {text}" if wraps else text for text, wraps in zip(texts, wrapped, strict=True)
            )
            lines = max(
                1 + 2 * (self._width(cell, math.inf, sum) // (width + 1))
                for cell, width in zip(cells, widths, strict=True)
            )
            end = r"\tabularnewline" if any(wrapped) else r"\\"
            return f"{line} {end}{'[2pt]' if chr(92) + 'frac' in line else ''}\n", 14 * lines

        title = [self.phrase(grid.title), r"\\*[2pt]"] if grid.title else []
        setup = [rf"{size}\setlength{{\tabcolsep}}{{{gap}pt}}"] if size else []
        return "\n".join(
            "\n".join(
                [
                    r"\begin{center}",
                    *title,
                    *setup,
                    rf"\begin{{tabular}}{{{columns}}}",
                    row(grid.header)[0] + r"\hline",
                    body,
                    r"\end{tabular}",
                    r"\end{center}",
                ]
            )
            for body, _ in pack(map(row, grid.rows), _TALLEST_BLOCK - 50)
        )


def _narrowed(widths: list[float], room: float) -> list[float]:
    """Cut the widest columns down to one common width, so that all fit."""
    rest = sorted(widths)
    while len(rest) > 1 and rest[0] <= room / len(rest):
        room -= rest.pop(0)
    return [min(width, room / len(rest)) for width in widths]


def preamble(fragment: str) -> list[str]:
    """What a document needs for this fragment."""
    needs = {
        r"\usepackage{amsmath}": True,
        r"\usepackage{amssymb}": r"\mathbb" in fragment,
        r"\usepackage{tikz}": r"\begin{tikzpicture}" in fragment,
        r"\usetikzlibrary{positioning,shapes.geometric}": r"\begin{tikzpicture}" in fragment,
    }
    return [line for line, needed in needs.items() if needed]


def standalone(fragment: str, width: float | None = None) -> str:
    page = (
        [rf"\usepackage[textwidth={width:.0f}pt,paperwidth={max(width + 100, 597):.0f}pt]{{geometry}}"] if width else []
    )
    return "\n".join(
        [r"\documentclass{article}", *page, *preamble(fragment), r"\begin{document}", fragment, r"\end{document}"]
    )
