"""The worked example: values put in as they were typed, then the arithmetic."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import islice

from symbn.derivation.algebra_rules import Arithmetic, Expansion, Inference, Lemma, Substitution, Supposing
from symbn.derivation.draft import Draft
from symbn.derivation.proof import Kernel, Proof
from symbn.derivation.textbook import drop_weightless, lemma_for
from symbn.model.meaning import table_of
from symbn.notation.terms import (
    Add,
    Div,
    Factor,
    Infinity,
    Least,
    Log,
    Mul,
    Neg,
    Number,
    Parameter,
    Place,
    Prob,
    Sum,
    Term,
    factors,
    summands,
)
from symbn.notation.text import text
from symbn.notation.trees import children, free_indices, instantiate, unknowns, walk
from symbn.notation.values import calculate, spell

MOST_CASES = 18
"""A formula with more cases than this is not worked through one case at a time."""

_MOST_VALUES = 120
_LONG_NUMBER = 18


class Worker:
    """Carries proofs on to their values. `cases` holds what was worked out on the way, for each lemma."""

    def __init__(self, kernel: Kernel, lemmas: Sequence[Proof]) -> None:
        self.kernel = kernel
        self.lemmas = lemmas
        self.cases: dict[Proof, dict[Term, Proof]] = {}

    def case(self, rule: Lemma, as_fraction: bool = False) -> Proof:
        """The value of a lemma at fixed states. With no free index, that continues the lemma itself."""
        left = instantiate(rule.proof.left, dict(rule.binding))
        cases = self.cases.setdefault(rule.proof, {})
        if left not in cases:
            draft = Draft(self.kernel, left).apply(rule) if rule.binding else Draft(self.kernel, rule.proof)
            if self._values_in(draft.term) > _MOST_VALUES:
                self._infer(draft, (), as_fraction)
            else:
                self._put_values_in(draft)
                # Very long numbers are not worth a line of their own.
                do_arithmetic(draft if has_long_numbers(draft.term) else draft.end_line(), as_fraction)
            cases[left] = draft.proof()
        return cases[left]

    def count(self, term: Term) -> int:
        """How many cases the term's free indices make."""
        return self.kernel.model.combinations(index.variable for index in free_indices(term))

    def _values_in(self, term: Term) -> int:
        inside = sum(map(self._values_in, children(term))) or 1
        return inside * self.count(term.body) // self.count(term) if isinstance(term, Sum) else inside

    def _put_values_in(self, draft: Draft) -> None:
        for place, part in reversed(list(walk(draft.term))):
            if isinstance(part, Sum):
                draft.apply(Expansion(), place)
        for place, prob in unknowns(drop_weightless(draft).term):
            if isinstance(prob, Prob) and table_of(self.kernel.model, prob):
                draft.attempt(Substitution(), place)
            elif (rule := lemma_for(prob, self.lemmas)) and self.count(rule.proof.left) <= MOST_CASES:
                draft.apply(Lemma(self.case(rule)), place)
            else:
                self._infer(draft, place, as_fraction=False)

    def _infer(self, draft: Draft, place: Place, as_fraction: bool) -> None:
        value = self.kernel.evaluator.value(draft.at(place))
        draft.apply(Inference(spell(value, () if as_fraction else self._habit(draft.at(place)))), place)

    def _habit(self, term: Term) -> Iterable[Term]:
        """How the tables of the term's targets were typed."""
        for _, part in unknowns(term):
            if isinstance(part, Factor):
                yield from self._habit(part.definition.body)
            elif isinstance(part, Prob):
                for row in islice(self.kernel.model.tables[part.targets[0].variable].rows.values(), 1):
                    yield from (entry.written for entry in row if entry)


def do_arithmetic(draft: Draft, as_fraction: bool) -> None:
    """Numbers are worked from the inside out, a layer to a line. Symbols go straight to their closed form."""
    like = () if as_fraction else [draft.term]
    numeric = not has_long_numbers(draft.term) and not any(
        isinstance(part, Parameter | Prob) for _, part in walk(draft.term)
    )
    while numeric and (layer := dict(_innermost(draft.term))) and () not in layer:
        for place, part in layer.items():
            draft.apply(Arithmetic(spell(calculate(part), [part])), place)
        draft.end_line()
    result = spell(draft.kernel.evaluator.value(draft.term), like)
    if text(result) != text(draft.term) or unknowns(draft.term):
        draft.apply(Arithmetic(result)).end_line()


def has_long_numbers(term: Term) -> bool:
    return any(isinstance(part, Number) and len(part.text) > _LONG_NUMBER for _, part in walk(term))


def _is_literal(term: Term) -> bool:
    match term:
        case Neg(inner):
            return _is_literal(inner) and not isinstance(inner, Neg)
        case Div(Number(above, _), Number(below, _)):
            whole = above.denominator == below.denominator == 1
            return whole and Fraction(above, below).denominator == below != 1
    return isinstance(term, Number)


def _innermost(term: Term, place: Place = ()) -> Iterable[tuple[Place, Term]]:
    """The operations whose operands are all plain numbers."""
    operands = summands(term) if isinstance(term, Add) else factors(term) if isinstance(term, Mul) else children(term)
    if not _is_literal(term) and not isinstance(term, Log | Least | Infinity) and all(map(_is_literal, operands)):
        yield place, term
    elif not _is_literal(term):
        for position, child in enumerate(children(term)):
            yield from _innermost(child, (*place, position))


def suppose(kernel: Kernel, proof: Proof, values: Mapping[str, Term]) -> Proof:
    """Carry a closed form on to some values of its parameters."""
    present = {part.name for _, part in walk(proof.right) if isinstance(part, Parameter)}
    if present.isdisjoint(values):
        return proof
    draft = Draft(kernel, proof).apply(Supposing(tuple(item for item in values.items() if item[0] in present)))
    do_arithmetic(draft.end_line(), as_fraction=True)
    return draft.proof()
