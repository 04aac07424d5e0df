"""Numbers as fractions or as decimals. Whatever is rounded is marked."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction

from symbn.algebra.numbers import rounded
from symbn.notation.terms import Div, Log, Number, Pow, Term, factors, is_fraction
from symbn.notation.text import text
from symbn.notation.trees import children, with_children
from symbn.notation.values import spell
from symbn.render.document import Block, Equation, Grid, Line, Phrase, Sign, decimal_line
from symbn.render.style import Style


def restyled(term: Term, style: Style, may_round: bool = True) -> tuple[Term, bool]:
    """The term with its numbers in the style's form, and whether it is still exact."""
    if style.numbers == "typed" or _is_exact_form(term):
        return term, True
    if isinstance(term, Number) or (isinstance(term, Div) and _is_plain_fraction(term)):
        value = term.value if isinstance(term, Number) else Fraction(*(part.value for part in children(term)))  # type: ignore[union-attr]
        if style.numbers == "fractions" or value.denominator == 1:
            return spell(value), True
        shown, exact = rounded(value, style.digits)
        return (decimal_line(shown, exact).right, exact) if exact or may_round else (term, True)
    if isinstance(term, Pow):
        base, exact = restyled(term.base, style, may_round)
        return Pow(base, term.exponent), exact
    parts = [restyled(child, style, may_round) for child in children(term)]
    return with_children(term, [part for part, _ in parts]), all(exact for _, exact in parts)


def _is_exact_form(term: Term) -> bool:
    """7/5 ln 2 is how an exact result is written, and its decimal comes after it."""
    parts = factors(term)
    return len(parts) == 2 and is_fraction(parts[0]) and isinstance(parts[1], Log) and text(parts[1].argument).isdigit()


def _is_plain_fraction(term: Div) -> bool:
    return is_fraction(term) and all(text(part).isdigit() for part in children(term)) and text(term.denominator) != "0"


def _lines(lines: Iterable[Line], style: Style) -> Iterator[Line]:
    previous, was_exact = None, True
    for line in lines:
        right, exact = (
            (line.right, line.relation == "=") if line.is_decimal else restyled(line.right, style, line.relation == "=")
        )
        if not (line.is_decimal and style.numbers == "fractions") and (text(right) != previous or line.reasons):
            yield replace(
                line, right=right, relation="≈" if line.relation == "=" and not (exact and was_exact) else line.relation
            )
            previous, was_exact = text(right), exact


def _cell(cell: Phrase, style: Style) -> Phrase:
    if len(cell) != 1 or not isinstance(cell[0], Number | Div | Log):
        return cell
    term, exact = restyled(cell[0], style)
    return (term,) if exact else (Sign("≈"), " ", term)


def in_style(block: Block, style: Style) -> Block:
    if style.numbers == "typed":
        return block
    if isinstance(block, Equation):
        return replace(block, lines=tuple(_lines(block.lines, style)))
    if isinstance(block, Grid):
        # The last column of a table of values only repeats the one before it as decimals.
        end = -1 if block.ends_in_decimals else None
        rows = tuple(tuple(_cell(cell, style) for cell in row[:end]) for row in block.rows)
        if end and style.numbers == "decimals":
            rows = tuple(
                (*new[:-1], old[-1]) if old[-1][:1] == (Sign("≈"),) else new
                for new, old in zip(rows, block.rows, strict=True)
            )
        return replace(block, header=block.header[:end], rows=rows)
    return block
