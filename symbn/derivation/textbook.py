"""The textbook method: a main chain down to table entries, with lemmas for what recurs or will not fit."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from symbn import limits
from symbn.derivation.algebra_rules import Expansion, Lemma, match
from symbn.derivation.draft import Draft
from symbn.derivation.moves import Kind, Moves
from symbn.derivation.proof import Kernel, Proof
from symbn.errors import SymbnError
from symbn.model.meaning import table_of
from symbn.notation.terms import (
    Event,
    Index,
    Place,
    Prob,
    Sum,
    Term,
    free_indices,
    probabilities,
    variables,
    walk,
)
from symbn.notation.text import text

Family: TypeAlias = tuple[frozenset[tuple[str, bool]], frozenset[tuple[str, bool]]]
_READABLE = 24
"""The most probabilities that a line may grow to."""


def family(prob: Prob) -> Family:
    """What a probability has in common with itself in all other states."""
    targets, given = (frozenset((e.variable, e.do) for e in side) for side in (prob.targets, prob.given))
    return targets, given


def size(term: Term) -> int:
    return len(probabilities(term))


class Textbook:
    def __init__(self, kernel: Kernel, known: Iterable[Prob], compact: bool) -> None:
        self.kernel = kernel
        self.known = set(map(family, known))
        self.moves = Moves(kernel, self.is_final, compact)

    def is_final(self, prob: Prob) -> bool:
        return bool(table_of(self.kernel.model, prob)) or family(prob) in self.known

    def open_terms(self, term: Term) -> list[tuple[Place, Prob]]:
        return [(place, prob) for place, prob in probabilities(term) if not self.is_final(prob)]

    def derive(self, term: Term, lines: int | None) -> tuple[Proof, list[Proof]]:
        """The main chain, and the lemmas in the order that a reader meets them."""
        shared: set[Family] = set()
        while True:
            main, in_place = self.chain(term, shared, lines)
            if lines is not None and len(main.steps) >= lines:
                return main, []
            lemmas = self.lemmas(main.right)
            in_place.update(family(lemma.left) for lemma in lemmas if isinstance(lemma.left, Prob))
            twice = {each for each, count in in_place.items() if count > 1} - shared
            if not twice:
                return self.close(main, lemmas), lemmas
            shared |= twice

    def chain(self, term: Term, shared: set[Family] | None, lines: int | None = None) -> tuple[Proof, Counter[Family]]:
        """Rewrite until only entries and terms for lemmas remain. If `shared` is None, all long work is left."""
        draft = Draft(self.kernel, term)
        left_over: set[Family] = set()
        in_place: Counter[Family] = Counter()
        while lines is None or len(draft.steps) < lines:
            limits.TERMS.check(size(draft.term) * len(draft.steps), "the derivation", "ask for compact sums")
            if self._separate_clashes(draft):
                continue
            kind, moves = self._next_moves(draft, left_over)
            if not moves:
                break
            if kind >= Kind.CHAIN and () not in moves:
                probs = Counter(proof.left for proof in moves.values() if isinstance(proof.left, Prob))
                grown = size(draft.term) + sum(size(proof.right) - 1 for proof in moves.values())
                crowded = shared is None or grown > _READABLE
                waiting = {family(p) for p, n in probs.items() if crowded or n > 1 or family(p) in (shared or ())}
                if waiting:
                    left_over |= waiting
                    continue
                in_place.update(set(map(family, probs)))
            draft.graft(moves)
        self._write_out_sums(draft, lambda part: self.moves.writes_out(part) and size(draft.term) <= _READABLE)
        return draft.proof(), in_place

    def _next_moves(self, draft: Draft, left_over: set[Family]) -> tuple[Kind, dict[Place, Proof]]:
        free = free_indices(draft.left)
        found = {}
        for place, prob in self.open_terms(draft.term):
            kind, proof = self.moves.next(prob, not place, free + draft.bound_at(place))
            if kind < Kind.CHAIN or family(prob) not in left_over:
                found[place] = kind, proof
        first = min((kind for kind, _ in found.values()), default=Kind.TIDY)
        return first, {place: proof for place, (kind, proof) in found.items() if kind == first}

    def _separate_clashes(self, draft: Draft) -> bool:
        """Whether two events on one variable agree can be told only once their states are fixed."""
        for place, prob in probabilities(draft.term):
            states = Counter(name for name, _ in {(event.variable, event.state) for event in prob.events})
            for index in free_indices(prob):
                if states[index.variable] > 1:
                    if index not in draft.bound_at(place):
                        raise SymbnError(f"{text(prob)} names {index.variable} twice; give it a state each time")
                    self._write_out_sums(draft, lambda part: index in part.indices)  # noqa: B023 (used at once)
                    return True
        return False

    def _write_out_sums(self, draft: Draft, wanted: Callable[[Sum], bool]) -> None:
        for place, part in reversed(list(walk(draft.term))):
            if isinstance(part, Sum) and wanted(part):
                draft.apply(Expansion(), place)
        draft.end_line()

    def lemmas(self, term: Term) -> list[Proof]:
        """The hardest term goes first, so that all the uses of an easier one are known by its turn."""
        lemmas: list[Proof] = []
        uses: dict[Family, list[Prob]] = {}
        while True:
            for _, prob in self.open_terms(term):
                if not lemma_for(prob, lemmas):
                    uses.setdefault(family(prob), []).append(prob)
            if not uses:
                return lemmas
            limits.LEMMAS.check(len(lemmas) + 1, "the derivation", "stop it with steps or known")
            hardest = max(uses, key=lambda each: self._difficulty(uses[each][0]))
            lemmas.append(self.chain(_generalise(uses.pop(hardest)), None)[0])
            term = lemmas[-1].right

    def _difficulty(self, prob: Prob) -> tuple[int, int, bool]:
        graph, cut = self.kernel.graph, variables(prob.actions)
        backwards = not graph.descendants(variables(prob.targets), cut).isdisjoint(variables(prob.given))
        return len(cut), len(graph.ancestors(variables(prob.events), cut)), backwards

    def close(self, main: Proof, lemmas: Sequence[Proof]) -> Proof:
        """Put the lemmas' results into the main chain, if the line can be read then."""
        draft = Draft(self.kernel, main)
        while found := self.open_terms(draft.term):
            for place, prob in found:
                rule = lemma_for(prob, lemmas, free_indices(main.left) + draft.bound_at(place))
                assert rule
                draft.apply(rule, place)
            if size(draft.term) > _READABLE:
                return main
        return draft.proof()


def lemma_for(prob: Prob, lemmas: Iterable[Proof], taken: tuple[Index, ...] = ()) -> Lemma | None:
    wanted = family(prob)
    for lemma in lemmas:
        if isinstance(lemma.left, Prob) and family(lemma.left) == wanted:
            binding = match(lemma.left, prob)
            if binding is not None:
                return Lemma(lemma, tuple(binding.items()), taken)
    return None


def _generalise(uses: list[Prob]) -> Prob:
    """The most specific probability that covers every use."""
    events = {event for use in uses for event in use.events}
    states = Counter(variables(events))

    def general(event: Event) -> Event:
        fixed = states[event.variable] == 1 and isinstance(event.state, tuple)
        return event if fixed else Event(event.variable, Index(event.variable), event.do)

    return Prob(tuple(map(general, uses[0].targets)), tuple(map(general, uses[0].given)))
