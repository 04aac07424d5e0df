"""The kernel's rules for entropies and ENCO's terms."""

from dataclasses import dataclass

from symbn.derivation.proof import Kernel, Rule
from symbn.errors import UndefinedError
from symbn.inference.evaluate import split_weight
from symbn.model.measures import definition, is_divergence, is_separated, without_idle
from symbn.notation.terms import (
    ZERO,
    Delta,
    Independent,
    Index,
    Information,
    MeanDelta,
    Measure,
    Prob,
    Sum,
    Term,
    factors,
    multiply,
)
from symbn.notation.trees import free_indices


@dataclass(frozen=True)
class Unfolding(Rule):
    """An entropy, a mutual information or one of ENCO's terms is what defines it."""

    def rewrite(self, term: Term, kernel: Kernel) -> Term:
        self.require(isinstance(term, Measure), "it needs H, I or one of ENCO's terms")
        assert isinstance(term, Measure)
        return definition(kernel.model, term)


def pair_claim(term: Information | Delta | MeanDelta) -> Independent:
    if isinstance(term, Information):
        return Independent(term.left, term.right, term.given)
    return Independent((term.effect,), (term.cause,), term.given)


@dataclass(frozen=True)
class Separation(Rule):
    """I(X; Y | S) = 0 and delta(X -> Y | S, do(K)) = 0, if S d-separates X from Y."""

    claim: Independent

    def rewrite(self, term: Term, kernel: Kernel) -> Term:
        fits = isinstance(term, Information | Delta | MeanDelta) and self.claim == pair_claim(term)
        self.require(fits and is_separated(kernel.graph, term), "the two are not d-separated")  # type: ignore[arg-type]
        return ZERO


@dataclass(frozen=True)
class Idleness(Rule):
    """delta(X -> Y | S, R, do(K)) = delta(X -> Y | S, do(K)), if S d-separates Y from R, with X and without."""

    dropped: tuple[str, ...]

    def rewrite(self, term: Term, kernel: Kernel) -> Term:
        self.require(isinstance(term, Delta | MeanDelta), "it needs one of ENCO's terms")
        assert isinstance(term, Delta | MeanDelta)
        result = without_idle(kernel.graph, term)
        self.require(
            self.dropped and set(self.dropped) == set(term.given) - set(result.given), "these are not what is idle"
        )
        return result


@dataclass(frozen=True)
class Divergence(Rule):
    """Changes nothing, and certifies that the term is an expected KL divergence, so not negative."""

    def rewrite(self, term: Term, kernel: Kernel) -> Term:
        self.require(is_divergence(kernel.model, term), "the intervention may change the conditional")
        return term


@dataclass(frozen=True)
class Totality(Rule):
    """sum_X P(X) c = c, for a factor c that does not mention X. X may be drawn from its intervention distribution."""

    index: Index

    def rewrite(self, term: Term, kernel: Kernel) -> Term:
        self.require(isinstance(term, Sum) and self.index in term.indices, "it needs a sum over the index")
        assert isinstance(term, Sum)
        inside = [factor for factor in factors(term.body) if self.index in free_indices(factor)]
        alone = len(inside) == 1 and isinstance(inside[0], Prob) and len(inside[0].events) == 1
        self.require(alone, "the index must occur in one marginal only")
        body = multiply([factor for factor in factors(term.body) if factor not in inside])
        indices = tuple(index for index in term.indices if index != self.index)
        return Sum(indices, body) if indices else body


@dataclass(frozen=True)
class NoWeight(Rule):
    """0 ln x = 0, even if x is 0 or has no value."""

    def rewrite(self, term: Term, kernel: Kernel) -> Term:
        weight, logs = split_weight(term)
        self.require(logs and not free_indices(term), "it needs a weight times a logarithm, at fixed states")
        try:
            value = kernel.evaluator.value(multiply(weight))
        except UndefinedError:
            value = None
        self.require(value == 0, "the weight is not 0")
        return ZERO
