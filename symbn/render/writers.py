"""Blocks as plain text, LaTeX and Markdown."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable

from symbn.notation.terms import Index
from symbn.notation.text import Text, text
from symbn.render.document import (
    Block,
    Caption,
    Equation,
    Grid,
    Items,
    Paragraph,
    Phrase,
    Span,
    State,
    Verbatim,
    joined,
)
from symbn.render.latex import latex
from symbn.render.names import upright
from symbn.render.wrap import wrap


class Writer(ABC):
    printer: Text
    room: float

    def __call__(self, blocks: Iterable[Block]) -> str:
        return "\n\n".join(filter(None, map(self.block, blocks)))

    def block(self, block: Block) -> str:
        match block:
            case Equation():
                return self.equation(block)
            case Grid():
                return self.grid([[self.phrase(cell) for cell in row] for row in (block.header, *block.rows)])
            case Paragraph(spans):
                return self.paragraph(spans)
            case Items(items):
                return self.items(list(map(self.phrase, items)))
            case Caption(spans):
                return self.caption(spans)

    def math(self, span: Span) -> str:
        match span:
            case Index():
                return self.printer.index(span)
            case Verbatim(message):
                return self.verbatim(message)
            case State(name):
                return self.printer.state(name)
        return span if isinstance(span, str) else self.printer(span)

    def rows(self, equation: Equation) -> list[tuple[str, str]]:
        """Each row's relation and what follows it. A row that continues a line has no relation."""
        room = max(self.room - self.printer.width(equation.left) - 3, self.room / 2)
        rows: list[tuple[str, str]] = []
        used = room
        for line in equation.lines:
            (first, width), *rest = wrap(self.printer, line.right, room)
            relation = self.printer.relation(line.relation)
            if equation.inline and not rest and used + width + 3 <= room:
                rows[-1] = rows[-1][0], f"{rows[-1][1]} {relation} {first}"
                used += width + 3
            else:
                rows += [(relation, first), *(("", row) for row, _ in rest)]
                used = rest[-1][1] if rest else width
            if line.reasons:
                first, *more = self.reasons(line.reasons, room)
                fits = used + self.printer.width(first) + 2 <= room
                rows.append((rows[-1][0], f"{rows.pop()[1]} {first}") if fits else ("", first))
                rows += (("", row) for row in more)
                used = room
        return rows

    def reasons(self, reasons: Iterable[Phrase], room: float) -> list[str]:
        """As many to a row as fit."""
        rows: list[Phrase] = []
        for reason in reasons:
            if rows and self.printer.width(self.reason(both := joined([rows[-1], reason], "; "))) + 6 <= room:
                rows[-1] = both
            else:
                rows.append(reason)
        return list(map(self.reason, rows))

    def verbatim(self, message: str) -> str:
        return message

    def paragraph(self, spans: Phrase) -> str:
        return self.phrase(spans)

    def caption(self, spans: Phrase) -> str:
        return ""

    def items(self, items: list[str]) -> str:
        return "\n".join(f"- {item}" for item in items)

    @abstractmethod
    def phrase(self, spans: Phrase) -> str: ...

    @abstractmethod
    def reason(self, spans: Phrase) -> str: ...

    @abstractmethod
    def equation(self, equation: Equation) -> str: ...

    @abstractmethod
    def grid(self, rows: list[list[str]]) -> str: ...


class _Readable(Text):
    independent = " ⊥ "


class Plain(Writer):
    printer = _Readable()
    room = 110

    def phrase(self, spans: Phrase) -> str:
        return "".join(map(self.math, spans))

    caption = phrase

    def reason(self, spans: Phrase) -> str:
        return f"   [{self.phrase(spans)}]"

    def equation(self, equation: Equation) -> str:
        left = text(equation.left)
        rows = [f"{relation or '   '} {row}" for relation, row in self.rows(equation)]
        return f"{left} " + f"\n{' ' * min(len(left), 50)} ".join(rows)

    def grid(self, rows: list[list[str]]) -> str:
        widths = [min(max(map(len, column)), 60) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


class Tex(Writer):
    printer = latex
    room = 66

    def phrase(self, spans: Phrase) -> str:
        return "".join(self.prose(span) if isinstance(span, str) else f"${self.math(span)}$" for span in spans)

    def verbatim(self, message: str) -> str:
        return "$ $".join(map(upright, message.split()))

    def prose(self, words: str) -> str:
        return words.replace("≈", r"$\approx$").replace("->", r"$\to$")

    def paragraph(self, spans: Phrase) -> str:
        return r"\noindent " + self.phrase(spans)

    def reason(self, spans: Phrase) -> str:
        inside = "".join(rf"\text{{{span}}}" if isinstance(span, str) else self.math(span) for span in spans)
        return rf"\qquad ({inside})"

    def items(self, items: list[str]) -> str:
        return "\n".join([r"\begin{itemize}", *(rf"    \item {item}" for item in items), r"\end{itemize}"])

    def display(self, equation: Equation, environment: str) -> str:
        left, rows = latex(equation.left), self.rows(equation)
        if len(rows) == 1:
            return f"    {left} {rows[0][0]} {rows[0][1]}"
        body = " \\\\\n    ".join(f"&{relation} {row}" if relation else rf"&\ \ \ \ {row}" for relation, row in rows)
        return f"\\begin{{{environment}}}\n    {left} {body}\n\\end{{{environment}}}"

    def equation(self, equation: Equation) -> str:
        return f"\\begin{{equation*}}\n{self.display(equation, 'split')}\n\\end{{equation*}}"

    def grid(self, rows: list[list[str]]) -> str:
        head, *body = (" & ".join(row) + r" \\" for row in rows)
        table = [rf"\begin{{tabular}}{{{'l' * len(rows[0])}}}", head, r"\hline", *body, r"\end{tabular}"]
        return "\n".join([r"\begin{center}", *table, r"\end{center}"])


class Markdown(Tex):
    room = 90
    items = Writer.items

    def prose(self, words: str) -> str:
        return words.replace("->", "→")

    def paragraph(self, spans: Phrase) -> str:
        return self.phrase(spans)

    def block(self, block: Block) -> str:
        # A name such as <b> must not reach a Markdown renderer as HTML.
        return super().block(block).replace("{<}", r"{\lt}").replace("{>}", r"{\gt}")

    def equation(self, equation: Equation) -> str:
        return f"$$\n{self.display(equation, 'aligned').lstrip()}\n$$"

    def grid(self, rows: list[list[str]]) -> str:
        head, *body = ("| " + " | ".join(re.sub(r"\|", r"\\vert ", cell) for cell in row) + " |" for row in rows)
        return "\n".join([head, "|---" * len(rows[0]) + "|", *body])


def standalone(fragment: str) -> str:
    preamble = [r"\documentclass{article}", r"\usepackage[T1]{fontenc}", r"\usepackage{amsmath}"]
    return "\n".join([*preamble, r"\begin{document}", fragment, r"\end{document}"])
