"""Breaking a long term into rows."""

from collections.abc import Iterator

from symbn.notation.terms import Log, Term, children
from symbn.notation.text import Text

Piece = tuple[str, float]


def _pieces(printer: Text, term: Term, room: float) -> Iterator[Piece | None]:
    """The largest parts that fit on a row, with None wherever a row may end."""
    width = printer.width(term)
    if width <= room or not children(term):
        yield printer(term), width
        return
    for part in printer.parts(term, broken=True):
        if isinstance(part, str):
            yield part, printer.width(part)
            if part == printer.comma or (
                part.startswith(" ") and part.endswith(" ") and not (part == " " and isinstance(term, Log))
            ):
                yield None
        else:
            yield from _pieces(printer, part, room)


def wrap(printer: Text, term: Term, room: float) -> list[Piece]:
    """Rows that end after an operator, each with its width."""
    words: list[Piece] = [("", 0)]
    for piece in (
        _pieces(printer, term, room - 4) if printer.width(term) > room else [(printer(term), printer.width(term))]
    ):
        words.append(("", 0) if piece is None else _joined(words.pop(), piece))
    rows = words[:1]
    for word in words[1:]:
        rows.append(_joined(rows.pop(), word) if rows[-1][1] + word[1] <= room else word)
    return [(row.rstrip(), width) for row, width in rows]


def _joined(first: Piece, second: Piece) -> Piece:
    return first[0] + second[0], first[1] + second[1]
