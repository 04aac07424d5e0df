"""Entropy, mutual information and ENCO's terms: their definitions, and what the graph alone says of them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from symbn import limits
from symbn.errors import UndefinedError
from symbn.model.graph import Graph
from symbn.model.model import Model
from symbn.model.table import Entry
from symbn.notation.terms import (
    INFINITY,
    ONE,
    Add,
    Delta,
    Div,
    Entropy,
    Event,
    Index,
    Information,
    LambdaMax,
    Least,
    Log,
    MeanDelta,
    Measure,
    Mul,
    Neg,
    Prob,
    Sum,
    Term,
    add,
    ranging,
)
from symbn.notation.values import spell


def _expectation(names: tuple[str, ...], of: Term, target: str | None = None) -> Sum:
    """Under the joint in which the target, if there is one, is drawn from its intervention distribution."""
    names = tuple(dict.fromkeys((target, *names) if target else names))
    weight = Prob(tuple(Event(name, Index(name), name == target) for name in names))
    return Sum(tuple(map(Index, names)), Mul((weight, of)))


def _log_ratio(effect: tuple[str, ...], cause: tuple[str, ...], given: tuple[str, ...]) -> Term:
    more = tuple(dict.fromkeys(given + cause))
    return Add((Log(Prob(ranging(effect), ranging(more))), Neg(Log(Prob(ranging(effect), ranging(given))))))


def definition(model: Model, term: Measure) -> Term:
    """One level of unfolding. In a sum of weights times logarithms, a term of weight 0 is 0."""
    match term:
        case Entropy(targets, given):
            return Neg(_expectation(given + targets, Log(Prob(ranging(targets), ranging(given)))))
        case Information(left, right, given):
            return _expectation(given + left + right, _log_ratio(right, left, given))
        case Delta(cause, effect, given, target):
            return _expectation((*given, cause, effect), _log_ratio((effect,), (cause,), given), target)
        case MeanDelta():
            weights = target_weights(model, term)
            parts = [delta if weight.value == 1 else Mul((weight.written, delta)) for delta, weight in weights.items()]
            whole = sum((weight.value for weight in weights.values()), Fraction(0))
            return add(parts) if whole == 1 else Div(add(parts), spell(whole, (w.written for w in weights.values())))
        case LambdaMax():
            options = tuple(each for family in edge_families(model.graph) for each in family)
            return Least(options) if len(options) > 1 else options[0] if options else INFINITY


def target_weights(model: Model, term: MeanDelta) -> dict[Delta, Entry]:
    """The terms that are averaged, each with its weight. Those of weight 0 are left out."""
    weights = {name: model.weights.get(name, Entry(Fraction(1), ONE)) for name in model.tables if name != term.effect}
    found = {Delta(term.cause, term.effect, term.given, k): w for k, w in weights.items() if w.value != 0}
    if not found:
        raise UndefinedError(f"every target but {term.effect} has weight 0, so there is nothing to average")
    return found


def is_separated(graph: Graph, term: Information | Delta | MeanDelta) -> bool:
    """Then it is 0 wherever it exists."""
    if isinstance(term, Information):
        return graph.separated(term.left, term.right, term.given)
    return graph.separated([term.effect], [term.cause], term.given)


def without_idle(graph: Graph, term: Delta | MeanDelta) -> Delta | MeanDelta:
    """The term without the given variables that d-separation drops from both of its conditionals."""
    linked = graph.connected([term.effect], term.given) | graph.connected([term.effect], {*term.given, term.cause})
    return replace(term, given=tuple(name for name in term.given if name in linked))


def is_divergence(model: Model, term: Term) -> bool:
    """Whether it is an expected KL divergence or a mean of such, and so not negative.

    That is so when the intervention leaves the effect's distribution, given the cause and the rest, as it was.
    """
    if isinstance(term, MeanDelta):
        return all(is_divergence(model, delta) for delta in target_weights(model, term))
    if isinstance(term, Delta):
        return term.target not in model.graph.tables_needed([term.effect], {*term.given, term.cause})
    return isinstance(term, Information)


@dataclass(frozen=True)
class Family:
    """The terms of one pair, one for each subset of `others`. Bit k of a term's number says if it has the k-th."""

    cause: str
    effect: str
    others: tuple[str, ...]
    averaged: bool

    @property
    def size(self) -> int:
        return 1 << len(self.others)

    def __getitem__(self, number: int) -> Delta | MeanDelta:
        given = tuple(name for k, name in enumerate(self.others) if number >> k & 1)
        return (
            MeanDelta(self.cause, self.effect, given)
            if self.averaged
            else Delta(self.cause, self.effect, given, self.cause)
        )

    def __iter__(self) -> Iterator[Delta | MeanDelta]:
        return map(self.__getitem__, range(self.size))


def check_sets(count: int) -> None:
    limits.SETS.check(count, "checking ENCO's conditions")


def _edge_sets(graph: Graph) -> int:
    counts = ((len(parents), len(graph.descendants([name]))) for name, parents in graph.parents.items() if parents)
    return sum(parents << len(graph.order) - below - 2 for parents, below in counts)


def edge_families(graph: Graph) -> list[Family]:
    """Condition 3: each edge, given any set that has no descendant of its head."""
    check_sets(_edge_sets(graph))
    found = []
    for effect in graph.order:
        barred = graph.descendants([effect]) | {effect} if graph.parents[effect] else set()
        for cause in sorted(graph.parents[effect], key=graph.rank.__getitem__):
            found.append(Family(cause, effect, tuple(v for v in graph.parents if v not in barred and v != cause), True))
    return found


def ancestor_families(graph: Graph) -> list[Family]:
    """Conditions 1 and 2: each variable and each of its ancestors, given any set."""
    pairs = sum(len(graph.descendants([name])) for name in graph.order)
    check_sets((pairs << max(len(graph.order) - 2, 0)) + _edge_sets(graph))
    return [
        Family(cause, effect, tuple(name for name in graph.parents if name not in (cause, effect)), False)
        for cause in graph.order
        for effect in sorted(graph.descendants([cause]), key=graph.rank.__getitem__)
    ]
