"""What each rule of the grammar builds."""

import itertools
import re
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from lark import Token, Transformer, v_args

from symbn import limits
from symbn.algebra.numbers import read_number
from symbn.algebra.signs import UNIT, Range
from symbn.notation.statements import Assignment, Bounds, Declaration, Edges, Statement
from symbn.notation.terms import (
    Compare,
    Condition,
    Div,
    Event,
    Events,
    Except,
    Independent,
    Index,
    Logic,
    Mul,
    Neg,
    Number,
    Parameter,
    Pow,
    Prob,
    Sum,
    Term,
    add,
    names_entry,
)

_SPELLINGS = {"==": "=", "≠": "!=", "≤": "<=", "≥": ">="}
FUNCTIONS = {"ln", "log", "log2", "exp", "sqrt"}


class MisplacedError(Exception):
    """The grammar allows it, but it makes no sense or could mean two things."""

    def __init__(self, position: int | None, cause: str) -> None:
        super().__init__(cause)
        self.position = position or 0


class Parsed(NamedTuple):
    """A term or a condition, with what errors and limits need to know about its text."""

    tree: Any
    start: Token
    depth: int = 1
    bracketed: bool = False

    @property
    def term(self) -> Term:
        if isinstance(self.tree, Condition):
            raise MisplacedError(self.start.start_pos, "a condition stands where a value is needed")
        return self.tree  # type: ignore[no-any-return]

    @property
    def condition(self) -> Condition:
        if not isinstance(self.tree, Condition):
            raise MisplacedError(self.start.start_pos, "a value stands where a condition is needed")
        return self.tree


def _over(tree: Term | Condition, *parts: Parsed, deeper: bool = True) -> Parsed:
    depth = max(part.depth for part in parts) + deeper
    limits.NESTING.check(depth, "the expression")
    return Parsed(tree, parts[0].start, depth)


def _plain(names: tuple[Token, ...]) -> tuple[str, ...]:
    return tuple(map(str, names))


def _line(token: Token) -> int:
    return token.line or 1


@v_args(inline=True)
class Builder(Transformer[Token, Any]):
    def question(self, parsed: Parsed) -> Any:
        return parsed.tree

    def setting(self, key: Parsed | Token, value: Parsed) -> tuple[Any, Term]:
        return (key.tree if isinstance(key, Parsed) else Parameter(str(key))), value.term

    def family(self, *sides: tuple[Token, ...]) -> list[tuple[str, ...]]:
        return [_plain(side) for side in sides]

    def model(self, *statements: Statement) -> tuple[Statement, ...]:
        return statements

    def edges(self, *parts: Any) -> Edges:
        lists = [_plain(names) for names in parts[::2]]
        edges: list[tuple[str, str]] = []
        for left, arrow, right in zip(lists, parts[1::2], lists[1:], strict=False):
            edges += itertools.product(*((left, right) if arrow in ("->", "→") else (right, left)))
        return Edges(_line(parts[0][0]), tuple(itertools.chain(*lists)), tuple(edges))

    def declaration(self, names: tuple[Token, ...], states: tuple[str, ...]) -> Declaration:
        return Declaration(_line(names[0]), _plain(names), states)

    def assignment(self, entry: Parsed, *values: Parsed) -> Assignment:
        return Assignment(_line(entry.start), entry.tree, tuple(value.term for value in values))

    def bounds_from(self, first: Fraction, sign: Token, names: tuple[Token, ...], *rest: Any) -> Bounds:
        bounds = _bounded(UNIT, sign in ("<", "<=", "≤"), sign, first)
        if rest[0] is not None:
            if (sign in ("<", "<=", "≤")) != (rest[0] in ("<", "<=", "≤")):
                raise MisplacedError(rest[0].start_pos, "the two signs must point the same way")
            bounds = _bounded(bounds, rest[0] in (">", ">=", "≥"), *rest)
        return Bounds(_line(sign), _plain(names), bounds)

    def bounds_to(self, names: tuple[Token, ...], sign: Token, end: Fraction) -> Bounds:
        return Bounds(_line(sign), _plain(names), _bounded(UNIT, sign in (">", ">=", "≥"), sign, end))

    def bound(self, minus: Token | None, above: Token, below: Token | None) -> Fraction:
        divisor = self.number(below).tree.value if below else 1
        if below and not divisor:
            raise MisplacedError(below.start_pos, "division by zero")
        return Fraction(self.number(above).tree.value * (-1 if minus else 1), divisor)

    def disjunction(self, *parts: Parsed) -> Parsed:
        return _over(Logic("or", tuple(part.condition for part in parts)), *parts)

    def conjunction(self, *parts: Parsed) -> Parsed:
        return _over(Logic("and", tuple(part.condition for part in parts)), *parts)

    def negated(self, part: Parsed) -> Parsed:
        return _over(Logic("not", (part.condition,)), part)

    def comparison(self, *parts: Any) -> Parsed:
        links = tuple(
            Compare(left.term, _SPELLINGS.get(sign, str(sign)), right.term)
            for left, sign, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False)
        )
        return _over(links[0] if len(links) == 1 else Logic("and", links), *parts[::2])

    def independence(self, left: Any, right: Any, given: Any) -> Parsed:
        return Parsed(Independent(_plain(left), _plain(right), _plain(given or ())), left[0])

    def addition(self, first: Parsed, *rest: Any) -> Parsed:
        signed = zip(rest[::2], rest[1::2], strict=True)
        terms = [part.term if sign == "+" else Neg(part.term) for sign, part in signed]
        return _over(add([first.term, *terms]), first, *rest[1::2])

    def minus(self, _sign: Token, part: Parsed) -> Parsed:
        return _over(Neg(part.term), part)

    def extend(self, left: Parsed, operator: Token | None, right: Parsed) -> Parsed:
        if operator == "/":
            return _over(Div(left.term, right.term), left, right)
        so_far = left.tree.factors if isinstance(left.tree, Mul) and not left.bracketed else (left.term,)
        if operator is None and not left.bracketed:
            if isinstance(left.tree, Div):
                raise MisplacedError(right.start.start_pos, "a/b c is ambiguous; write (a/b) c or a/(b c)")
            if isinstance(so_far[-1], Number) and right.start.type == "NUMBER":
                raise MisplacedError(right.start.start_pos, "two numbers in a row; put ',' or '*' between")
        return _over(Mul((*so_far, right.term)), left, right, deeper=len(so_far) == 1)

    def summation(self, indices: tuple[Index, ...] | None, body: Parsed) -> Parsed:
        return _over(Sum(indices or (), body.term), body)

    def power(self, base: Parsed, exponent: Parsed) -> Parsed:
        return _over(Pow(base.term, exponent.term), base, exponent)

    def number(self, token: Token) -> Parsed:
        text = token.replace(" ", "")
        return Parsed(Number(read_number(text), text), token)

    def decimal_comma(self, token: Token) -> None:
        point, row = token.replace(",", "."), token.replace(",", ", ")
        raise MisplacedError(token.start_pos, f"{token} may have a decimal comma; write {point} or {row}")

    def parameter(self, name: Token) -> Parsed:
        if name.type == "NAME" and name in FUNCTIONS:
            raise MisplacedError(name.start_pos, f"{name} is not supported; use + - * / and ^")
        if names_entry(name):
            raise MisplacedError(name.start_pos, "write a table entry without quotes")
        return Parsed(Parameter(str(name)), name)

    def bracket(self, inside: Parsed) -> Parsed:
        start = Token.new_borrow_pos("_OPEN", "(", inside.start)
        return _over(inside.tree, inside)._replace(start=start, bracketed=True)

    def probability(self, start: Token, targets: Events, given: Events | None) -> Parsed:
        return Parsed(Prob(targets, given or ()), start)

    def events(self, *items: Event | Events) -> Events:
        return tuple(event for item in items for event in (item if isinstance(item, tuple) else (item,)))

    def intervention(self, *events: Event) -> Events:
        return tuple(replace(event, do=True) for event in events)

    def bare(self, index: Index) -> Event:
        return Event(index.variable, index)

    def false(self, name: Token) -> Event:
        return Event(str(name), False)

    def equal(self, name: Token, state: str) -> Event:
        return Event(str(name), (state,))

    def unequal(self, name: Token, state: str) -> Event:
        return Event(str(name), Except((state,)))

    def among(self, name: Token, states: tuple[str, ...]) -> Event:
        return Event(str(name), states)

    def index(self, name: Token, primes: Token | None) -> Index:
        return Index(str(name), len(primes or ""))

    def names(self, *items: Any) -> tuple[Any, ...]:
        return items

    indices = states = names

    def name(self, token: Token) -> Token:
        return token.update(value=re.sub(r"\\(.)", r"\1", token[1:-1])) if token.type == "QUOTED" else token

    def state(self, token: Token) -> str:
        return str(self.name(token))


def _bounded(bounds: Range, from_below: bool, sign: Token, end: Fraction) -> Range:
    is_open = sign in ("<", ">")
    return replace(bounds, low=end, low_open=is_open) if from_below else replace(bounds, high=end, high_open=is_open)
