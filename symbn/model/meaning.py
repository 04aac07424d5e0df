"""What a written term means in a model, and the way back to how people write it."""

from collections.abc import Collection
from dataclasses import replace

from symbn.errors import SymbnError
from symbn.model.model import Model
from symbn.model.table import Setting, Table
from symbn.notation.terms import (
    Compare,
    Condition,
    Delta,
    Entropy,
    Event,
    Except,
    Factor,
    Guarantee,
    Independent,
    Index,
    Information,
    MeanDelta,
    Parameter,
    Prob,
    Sum,
    Term,
    names_entry,
    variables,
)
from symbn.notation.text import text
from symbn.notation.trees import children, free_indices, probabilities, with_children


def resolve(model: Model, term: Term, ranging: bool = False, other_side: Term | None = None) -> Term:
    """The term with exact names and no shorthand.

    A bare yes/no variable is true, unless a sum binds it or all bare variables are `ranging`.
    A sum with no index runs over the variables that the `other_side` of its equation lacks.
    """

    def exact(index: Index) -> Index:
        return replace(index, variable=model.variable(index.variable).name)

    def visit(term: Term, bound: frozenset[Index]) -> Term:
        match term:
            case Parameter(name):
                return Parameter(model.parameter(name))
            case Prob(targets, given):
                sides = (tuple(_event(model, event, bound) for event in side) for side in (targets, given))
                return _checked(Prob(*sides))
            case Entropy() | Information() | Delta() | MeanDelta():
                return _measure(model, term)
            case Sum(indices, body):
                indices = tuple(map(exact, indices)) or implied(body, bound)
                if len(set(indices)) < len(indices):
                    raise SymbnError(f"the sum in {text(term)} names an index twice; prime one of them")
                return Sum(indices, visit(body, bound.union(indices)))
        return with_children(term, [visit(child, bound) for child in children(term)])

    def implied(body: Term, bound: frozenset[Index]) -> tuple[Index, ...]:
        if other_side is not None:
            shown = {model.variable(name).name for name in _unbound_names(other_side)}
            indices = dict.fromkeys(map(exact, free_indices(body)))
            if lacking := [i for i in indices if i not in bound and (i.primes or i.variable not in shown)]:
                return tuple(lacking)
        raise SymbnError(f"say what the sum of {text(body)} runs over, as in sum_X")

    return visit(term, frozenset(map(exact, free_indices(term)) if ranging else ()))


def _measure(model: Model, term: Entropy | Information | Delta | MeanDelta) -> Term:
    given = model.variables(term.given)
    if isinstance(term, Entropy):
        return Entropy(model.variables(term.targets), given)
    if isinstance(term, Information):
        return Information(model.variables(term.left), model.variables(term.right), given)
    cause, effect = model.variable(term.cause).name, model.variable(term.effect).name
    if cause == effect or cause in given or effect in given:
        raise SymbnError(f"{text(term)} needs two different variables, and neither may be given")
    if isinstance(term, Delta):
        return Delta(cause, effect, given, model.variable(term.target).name)
    return MeanDelta(cause, effect, given)


def _unbound_names(term: Term) -> set[str]:
    if isinstance(term, Prob):
        return set(variables(term.events))
    names = set().union(*map(_unbound_names, children(term)))
    return names - {index.variable for index in term.indices} if isinstance(term, Sum) else names


def _event(model: Model, event: Event, bound: Collection[Index]) -> Event:
    variable = model.variable(event.variable)
    state: Index | tuple[str, ...]
    match event.state:
        case Index(_, primes):
            state = Index(variable.name, primes)
            if variable.truth and not primes and state not in bound:
                state = (variable.truth[True],)
        case bool(truth):
            state = (variable.state(truth),)
            if Index(variable.name) in bound:
                fixed = text.event(Event(variable.name, state))
                raise SymbnError(f"{text.event(event)} is ambiguous where {variable.name} ranges; write {fixed}")
        case Except(excluded):
            state = tuple(other for other in variable.states if other not in variable.among(excluded))
        case states:
            state = variable.among(states)
    resolved = Event(variable.name, state, event.do)
    if not state:
        raise SymbnError(f"{text.event(event)} leaves {variable.name} no state")
    if event.do and not resolved.is_point:
        raise SymbnError(f"{text.event(event)} must set one state")
    return resolved


def _checked(prob: Prob) -> Prob:
    actions = variables(event for event in dict.fromkeys(prob.events) if event.do)
    if len(set(actions)) < len(actions):
        raise SymbnError(f"{text(prob)} intervenes on one variable in two ways; keep one")
    return prob


def resolve_condition(model: Model, condition: Condition) -> Condition:
    match condition:
        case Compare(left, sign, right):
            return Compare(resolve(model, left, other_side=right), sign, resolve(model, right, other_side=left))
        case Independent(left, right, given):
            return Independent(*(model.variables(names) for names in (left, right, given)))
        case Guarantee(sparsity):
            return Guarantee(sparsity and resolve(model, sparsity))
    return replace(condition, operands=tuple(resolve_condition(model, part) for part in condition.operands))


def abbreviate(model: Model, term: Term, ranging: Collection[Index] = ()) -> Term:
    """Write `X` and `~X` for the states of yes/no variables, except where `X` is also an index."""

    def shorten(event: Event, indices: Collection[Index]) -> Event:
        if isinstance(event.state, tuple) and event.is_point and Index(event.variable) not in indices:
            return model.tables[event.variable].variable.shorthand(event.state[0], event.do)
        return event

    def visit(term: Term, indices: frozenset[Index]) -> Term:
        if isinstance(term, Prob):
            return Prob(*(tuple(shorten(e, indices) for e in side) for side in (term.targets, term.given)))
        if isinstance(term, Factor):
            return Factor(term.definition, tuple(shorten(event, indices) for event in term.events))
        inner = indices.union(term.indices) if isinstance(term, Sum) else indices
        return with_children(term, [visit(child, inner) for child in children(term)])

    return visit(term, frozenset((*ranging, *free_indices(term))))


def table_of(model: Model, prob: Prob) -> Table | None:
    """The table that the probability is an entry of, if it is one."""
    target = prob.targets[0]
    if len(prob.targets) > 1 or prob.actions or not all(event.is_point for event in prob.events):
        return None
    table = model.intervention(target.variable) if target.do else model.tables[target.variable]
    return table if sorted(variables(prob.given)) == sorted(p.name for p in table.parents) else None


def locate(model: Model, prob: Term) -> tuple[Table, Setting, str]:
    """The table, row and column of one entry."""
    table = table_of(model, prob) if isinstance(prob, Prob) else None
    if not isinstance(prob, Prob) or table is None or free_indices(prob):
        found = [model.tables[p.targets[0].variable] for _, p in probabilities(prob)] or model.all_tables
        example = found[0].label(
            tuple(p.reading_order[0] for p in found[0].parents), found[0].variable.reading_order[0]
        )
        raise SymbnError(f"{text(abbreviate(model, prob))} is not one table entry; an entry looks like {example}")
    state = {event.variable: event.state[0] for event in prob.events if isinstance(event.state, tuple)}
    return table, tuple(state[parent.name] for parent in table.parents), state[table.variable.name]


def as_entry_value(model: Model, term: Term) -> Term:
    """A term to put in a table: each probability in it must be an entry, and becomes that entry's symbol."""
    if isinstance(term, Prob):
        table, setting, state = locate(model, resolve(model, term))
        return Parameter(table.label(setting, state))
    if isinstance(term, Parameter) and names_entry(term.name):
        return term
    return with_children(term, [as_entry_value(model, child) for child in children(term)])
