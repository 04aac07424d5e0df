"""Breaking a long term into rows."""

import re
from collections.abc import Iterable, Iterator

from symbn.notation.terms import Compare, Condition, Log, Number, Sum, Term
from symbn.notation.text import Part, Text

Piece = tuple[str, float]
_BREAK = None


def _pieces(printer: Text, part: Part, room: float) -> Iterator[Piece | None]:
    """The largest parts that fit on a row, with a break wherever a row may end."""
    width = printer.width(part)
    if width <= room:
        yield part if isinstance(part, str) else printer(part), width
    elif isinstance(part, str):
        yield from _within(printer, part, room)
    elif isinstance(part, Sum) and (count := _indices_that_fit(printer, part, room)) < len(part.indices):
        yield from _pieces(printer, Sum(part.indices[:count], Sum(part.indices[count:], part.body)), room)
    else:
        for inner in printer.parts(part, broken=True):
            yield from _pieces(printer, inner, room)
            is_mark = isinstance(inner, str) and inner.endswith(" ") and not isinstance(part, Log | Number)
            if is_mark:
                yield _BREAK


def _indices_that_fit(printer: Text, term: Sum, room: float) -> int:
    counts = range(len(term.indices), 1, -1)
    return next((count for count in counts if printer.width(printer.sum(term.indices[:count])) <= room), 1)


def _within(printer: Text, written: str, room: float) -> Iterator[Piece | None]:
    """One probability breaks after its commas and its bar, and one number between its digits."""
    if printer.continued and re.fullmatch(r"[0-9.]+", number := written.partition(" ")[0]):
        size = max(int(room / printer.width("0")) - 5, 5)
        chunks = [number[start : start + size] for start in range(0, len(number), size)]
        words = [chunk + printer.continued for chunk in chunks[:-1]] + [chunks[-1] + written[len(number) :]]
    else:
        words, depth, start = [], 0, 0
        for mark in re.finditer(r"\\mid |\\[{}]|[{}]|(?<!\\)[,|] ?", written):
            depth += {"{": 1, "}": -1}.get(mark[0], 0)
            if not depth and mark[0][-1] not in "{}":
                words.append(written[start : (start := mark.end())])
        words.append(written[start:])
        words = [each for word in words for each in _around_equals(printer, word, room)]
    for position, word in enumerate(words):
        yield from [_BREAK] * bool(position)
        yield word, printer.width(word)


def _around_equals(printer: Text, event: str, room: float) -> list[str]:
    """In a very narrow column, even X = state may need two rows."""
    before, sign, after = event.partition("=")
    can_break = sign and before.count("{") == before.count("}")
    return [before + sign, after] if can_break and printer.width(event) > room else [event]


def words(printer: Text, tree: Term | Condition, room: float) -> list[Piece]:
    """Pieces between which a row may end. One that fits stays whole."""
    pieces: Iterable[Piece | None]
    if isinstance(tree, Compare):
        sign = f" {printer.relation(tree.relation)} "
        pieces = [
            *_pieces(printer, tree.left, room),
            (sign, printer.width(sign)),
            _BREAK,
            *_pieces(printer, tree.right, room),
        ]
    elif isinstance(tree, Condition):
        pieces = [
            piece
            for part in printer.condition_parts(tree)
            for word in (words(printer, part, room) if not isinstance(part, str) else _pieces(printer, part, room))
            for piece in ((word, _BREAK) if word else ())
        ]
    else:
        pieces = _pieces(printer, tree, room)
    found: list[Piece] = [("", 0)]
    for piece in pieces:
        found.append(("", 0) if piece is None else _joined(found.pop(), piece))
    return [word for word in found if word[0]]


def wrap(printer: Text, tree: Term | Condition, room: float) -> list[Piece]:
    """Rows that end after an operator, each with its width."""
    if not isinstance(tree, Condition) and (width := printer.width(tree)) <= room:
        return [(printer(tree), width)]
    # A piece may still gain brackets and an operator.
    return pack(words(printer, tree, room - printer.width(r"(( + ))")), room)


def pack(pieces: Iterable[Piece], room: float) -> list[Piece]:
    rows: list[Piece] = []
    for piece in pieces:
        rows.append(_joined(rows.pop(), piece) if rows and rows[-1][1] + piece[1] <= room else piece)
    return [(row.rstrip() if not row.endswith("\\ ") else row, width) for row, width in rows]


def _joined(first: Piece, second: Piece) -> Piece:
    return first[0] + second[0], first[1] + second[1]
