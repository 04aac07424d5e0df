"""Terms: frozen trees that never simplify themselves."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias


@dataclass(frozen=True)
class Index:
    """Stands for each state of a variable. It is bound if a sum above it names it, and free if not."""

    variable: str
    primes: int = 0


@dataclass(frozen=True)
class Except:
    """Every state but these."""

    states: tuple[str, ...]


@dataclass(frozen=True)
class Event:
    """A variable with its state: an index, or the fixed states that it may have.

    A truth value and `Except` are shorthand. They occur only in what was just parsed or is about to be
    printed; `model.meaning` takes them out and puts them back.
    """

    variable: str
    state: Index | tuple[str, ...] | bool | Except
    do: bool = False

    @property
    def is_point(self) -> bool:
        """Whether it picks one state, as it must if it is to block a path."""
        return not isinstance(self.state, tuple) or len(self.state) == 1


Events: TypeAlias = tuple[Event, ...]


@dataclass(frozen=True)
class Number:
    """A whole number or a decimal, not negative, with its spelling."""

    value: Fraction
    text: str


@dataclass(frozen=True)
class Parameter:
    name: str


@dataclass(frozen=True)
class Prob:
    targets: Events
    given: Events = ()

    @property
    def events(self) -> Events:
        return self.targets + self.given

    @property
    def actions(self) -> Events:
        return tuple(event for event in self.given if event.do)

    @property
    def drawn(self) -> Events:
        """The targets that come from their intervention distributions."""
        return tuple(event for event in self.targets if event.do)

    @property
    def observations(self) -> Events:
        return tuple(event for event in self.given if not event.do)


@dataclass(frozen=True)
class Sum:
    indices: tuple[Index, ...]
    body: Term


@dataclass(frozen=True)
class Add:
    terms: tuple[Term, ...]


@dataclass(frozen=True)
class Mul:
    factors: tuple[Term, ...]


@dataclass(frozen=True)
class Neg:
    term: Term


@dataclass(frozen=True)
class Div:
    numerator: Term
    denominator: Term


@dataclass(frozen=True)
class Pow:
    base: Term
    exponent: Term


@dataclass(frozen=True)
class Log:
    """The natural logarithm."""

    argument: Term


@dataclass(frozen=True)
class Least:
    options: tuple[Term, ...]


@dataclass(frozen=True)
class Infinity:
    pass


@dataclass(frozen=True)
class Entropy:
    targets: tuple[str, ...]
    given: tuple[str, ...] = ()


@dataclass(frozen=True)
class Information:
    left: tuple[str, ...]
    right: tuple[str, ...]
    given: tuple[str, ...] = ()


@dataclass(frozen=True)
class Delta:
    """How much knowing the cause raises the effect's log-likelihood, on data that intervenes on the target."""

    cause: str
    effect: str
    given: tuple[str, ...]
    target: str


@dataclass(frozen=True)
class MeanDelta:
    """The weighted mean of `Delta` over all targets but the effect."""

    cause: str
    effect: str
    given: tuple[str, ...] = ()


@dataclass(frozen=True)
class LambdaMax:
    pass


@dataclass(frozen=True, eq=False)
class Definition:
    """An intermediate factor of an elimination, as a function of some indices."""

    number: int
    indices: tuple[Index, ...]
    body: Term


@dataclass(frozen=True)
class Factor:
    """A defined factor, at one event for each of its indices."""

    definition: Definition
    events: Events


@dataclass(frozen=True)
class Weight:
    """How often ENCO intervenes on a variable, relative to the others. It is set, never evaluated."""

    variable: str


Measure: TypeAlias = Entropy | Information | Delta | MeanDelta | LambdaMax
Term: TypeAlias = (
    Number | Parameter | Prob | Sum | Add | Mul | Neg | Div | Pow | Log | Least | Infinity | Measure | Factor
)
Unknown: TypeAlias = Prob | Measure | Factor
Key: TypeAlias = Prob | Parameter | Weight
"""What can be given a value."""
INFINITY = Infinity()
Place: TypeAlias = tuple[int, ...]
ZERO = Number(Fraction(0), "0")
ONE = Number(Fraction(1), "1")


@dataclass(frozen=True)
class Compare:
    left: Term
    relation: str
    right: Term


@dataclass(frozen=True)
class Independent:
    left: tuple[str, ...]
    right: tuple[str, ...]
    given: tuple[str, ...] = ()


@dataclass(frozen=True)
class Logic:
    """`and` or `or` of several conditions, or `not` of one."""

    connective: str
    operands: tuple[Condition, ...]


@dataclass(frozen=True)
class Guarantee:
    """ENCO's guarantee holds for this λ or, with none, for some λ."""

    sparsity: Term | None = None


Condition: TypeAlias = Compare | Independent | Logic | Guarantee


def names_entry(symbol: str) -> bool:
    """Whether a symbol stands for a table entry that was not given. Its name is then that entry."""
    return symbol.startswith("P(")


def variables(events: Iterable[Event]) -> tuple[str, ...]:
    return tuple(event.variable for event in events)


def add(terms: Sequence[Term]) -> Term:
    return Add(tuple(terms)) if len(terms) > 1 else terms[0] if terms else ZERO


def multiply(factors: Sequence[Term]) -> Term:
    return Mul(tuple(factors)) if len(factors) > 1 else factors[0] if factors else ONE


def is_fraction(term: Term) -> bool:
    return isinstance(term, Div) and isinstance(term.numerator, Number) and isinstance(term.denominator, Number)


def summands(term: Term) -> list[Term]:
    return [part for inner in term.terms for part in summands(inner)] if isinstance(term, Add) else [term]


def factors(term: Term) -> list[Term]:
    return [part for inner in term.factors for part in factors(inner)] if isinstance(term, Mul) else [term]


def children(term: Term) -> tuple[Term, ...]:
    match term:
        case Add(parts) | Mul(parts) | Least(parts):
            return parts
        case Sum(_, only) | Neg(only) | Log(only):
            return (only,)
        case Div(first, second) | Pow(first, second):
            return first, second
    return ()


def with_children(term: Term, parts: Sequence[Term]) -> Term:
    match term:
        case Add() | Mul() | Least():
            return type(term)(tuple(parts))
        case Sum(indices):
            return Sum(indices, parts[0])
        case Neg() | Div() | Pow() | Log():
            return type(term)(*parts)
    return term


def walk(term: Term, place: Place = ()) -> Iterator[tuple[Place, Term]]:
    """Every subterm with its place, in reading order."""
    yield place, term
    for position, child in enumerate(children(term)):
        yield from walk(child, (*place, position))


def probabilities(term: Term) -> list[tuple[Place, Prob]]:
    return [(place, part) for place, part in walk(term) if isinstance(part, Prob)]


def unknowns(term: Term) -> list[tuple[Place, Unknown]]:
    """The parts that get their values from the model's tables."""
    return [(place, part) for place, part in walk(term) if isinstance(part, Unknown)]


def has_logs(term: Term) -> bool:
    return isinstance(term, Log | Measure) or any(map(has_logs, children(term)))


def subterm(term: Term, place: Place) -> Term:
    for position in place:
        term = children(term)[position]
    return term


def replace_at(term: Term, place: Place, new: Term) -> Term:
    if not place:
        return new
    parts = list(children(term))
    parts[place[0]] = replace_at(parts[place[0]], place[1:], new)
    return with_children(term, parts)


def put_values(term: Term, values: Mapping[str, Term]) -> Term:
    """Replace parameters, all at once."""
    if isinstance(term, Parameter):
        return values.get(term.name, term)
    return with_children(term, [put_values(child, values) for child in children(term)])


def map_sides(tree: Term | Condition, change: Callable[[Term], Term]) -> Any:
    """Change a term, or each term that a condition compares."""
    match tree:
        case Compare(left, relation, right):
            return Compare(change(left), relation, change(right))
        case Logic(connective, operands):
            return Logic(connective, tuple(map_sides(operand, change) for operand in operands))
        case Guarantee(sparsity):
            return Guarantee(sparsity and change(sparsity))
        case Independent():
            return tree
    return change(tree)


def free_indices(term: Term) -> tuple[Index, ...]:
    """In reading order."""
    found: Iterable[Index]
    match term:
        case Prob() | Factor():
            found = (event.state for event in term.events if isinstance(event.state, Index))
        case Sum(indices, body):
            found = (index for index in free_indices(body) if index not in indices)
        case _:
            found = (index for child in children(term) for index in free_indices(child))
    return tuple(dict.fromkeys(found))


def fresh_index(variable: str, taken: Iterable[Index]) -> Index:
    """The variable's own letter, with as few primes as set it apart."""
    used = {index.primes for index in taken if index.variable == variable}
    return Index(variable, min(set(range(len(used) + 1)) - used))


Binding: TypeAlias = Mapping[Index, Index | tuple[str, ...]]


def bind(events: Events, binding: Binding) -> Events:
    return tuple(
        Event(event.variable, binding.get(event.state, event.state), event.do)
        if isinstance(event.state, Index)
        else event
        for event in events
    )


def instantiate(term: Term, binding: Binding) -> Term:
    """Replace free indices. A sum's own index is renamed if it would capture one."""
    match term:
        case Prob(targets, given):
            return Prob(bind(targets, binding), bind(given, binding))
        case Factor(definition, events):
            return Factor(definition, bind(events, binding))
        case Sum(indices, body):
            inner = {index: state for index, state in binding.items() if index not in indices}
            arriving = [state for state in binding.values() if isinstance(state, Index)]
            renamed: list[Index] = []
            for index in indices:
                if index in arriving:
                    taken = (*arriving, *indices, *renamed, *free_indices(body))
                    inner[index] = index = fresh_index(index.variable, taken)
                renamed.append(index)
            return Sum(tuple(renamed), instantiate(body, inner))
    return with_children(term, [instantiate(child, binding) for child in children(term)])
