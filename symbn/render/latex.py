"""Terms in LaTeX, in the style of lecture notes."""

import re

from symbn.notation.parser import parse_term
from symbn.notation.terms import (
    Add,
    Div,
    Index,
    Log,
    Measure,
    Neg,
    Number,
    Parameter,
    Pow,
    Prob,
    Sum,
    Term,
    children,
    names_entry,
    walk,
)
from symbn.notation.text import Part, Text
from symbn.render.names import symbol, upright

_RELATIONS = {"!=": r"\neq", "<=": r"\leq", ">=": r"\geq", "≈": r"\approx"}


_FUNCTIONS = {
    "ln": r"\ln",
    "min": r"\min",
    "delta": r"\Delta",
    "mean_delta": r"\bar{\Delta}",
    "lambda_max": r"\lambda_{\max}",
    "enco": r"\mathrm{ENCO}",
}


def _is_numeric(term: Term) -> bool:
    return not any(isinstance(part, Parameter | Prob | Log | Measure) for _, part in walk(term))


def _is_word(term: Term) -> bool:
    base = term.base if isinstance(term, Pow) else term
    return isinstance(base, Parameter) and not names_entry(base.name) and symbol(base.name) == upright(base.name)


class Latex(Text):
    negation = r"\sim "
    times = r" \cdot "
    independent = r" \perp "
    bar = r" \mid "
    arrow = r" \to "
    infinity = r"\infty"

    def loose(self, factor: Term, broken: bool) -> bool:
        return isinstance(factor, Add | Neg)

    def adjoin(self, left: Term, right: Term) -> bool:
        first = right.base if isinstance(right, Pow) else right
        mixed_number = isinstance(left, Number) and isinstance(right, Div)
        return isinstance(right, Log) or not (
            _is_numeric(first)
            or mixed_number
            or (_is_word(left) and not isinstance(right, Add))
            or (_is_word(right) and not isinstance(left, Number))
        )

    def enclose(self, term: Term, needed: bool, broken: bool) -> list[Part]:
        if needed and any(isinstance(part, Div | Sum) for _, part in walk(term)):
            # \left and \right must be on one row.
            return [r"\Bigl( ", term, r" \Bigr)"] if broken else [r"\left( ", term, r" \right)"]
        return super().enclose(term, needed, broken)

    def fraction(self, term: Div, broken: bool) -> list[Part]:
        if broken:
            return [
                r"\Bigl[ ",
                term.numerator,
                r" \Bigr]",
                r" \Big/ ",
                r"\Bigl[ ",
                term.denominator,
                r" \Bigr]",
            ]
        return [r"\frac{", term.numerator, "}{", term.denominator, "}"]

    def exponent(self, term: Term) -> str:
        return f"^{{{self(term)}}}"

    def sum(self, indices: tuple[Index, ...]) -> str:
        inside = ",".join(map(self.index, indices))
        return rf"\sum_{inside} " if len(inside) == 1 else rf"\sum_{{{inside}}} "

    def among(self, name: str, states: str) -> str:
        return rf"{name} \in \{{{states}\}}"

    def function(self, name: str) -> str:
        return _FUNCTIONS[name]

    def action(self, event: str) -> str:
        return rf"\mathrm{{do}}({event})"

    def name(self, name: str) -> str:
        return symbol(name)

    def parameter(self, name: str) -> str:
        return self(parse_term(name)) if names_entry(name) else symbol(name)

    def state(self, state: str) -> str:
        return upright(state)

    def number(self, text: str) -> str:
        scientific = re.sub(r"[eE]\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", text)
        return scientific.replace("%", r"\%")

    def relation(self, sign: str) -> str:
        return _RELATIONS.get(sign, sign)

    def word(self, word: str) -> str:
        return rf"\text{{{word}}}"

    def width(self, part: Part) -> float:
        """In characters of about half an em."""
        if isinstance(part, Div):
            return max(map(self.width, children(part))) + 0.5
        if not isinstance(part, str):
            return sum(map(self.width, self.parts(part)))
        seen = re.sub(r"\\(mathrm|text|left|right|Big[lr]?)(?![a-z])|[{}_^]", "", part.replace(r"\qquad", "." * 7))
        seen = re.sub(r"\\(ln|to|min|max|Delta|sim|sum|perp|approx|in|neq|times)\b", "=", seen)
        seen = re.sub(r"\\[a-zA-Z]*", ".", seen)
        return sum(_WIDTHS.get(c, 1.7 if c.isupper() else 1.05) for c in seen)


_WIDTHS = {" ": 0.3, "=": 2.6, "+": 2.0, "-": 2.0, "(": 0.8, ")": 0.8, "|": 0.6, ".": 0.6, ",": 0.9}

latex = Latex()
