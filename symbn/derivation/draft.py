"""How a strategy writes: it names rules and places, and the kernel makes the terms."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import zip_longest

from symbn.derivation.proof import Application, Kernel, Proof, Rule, Step
from symbn.errors import ProofError
from symbn.notation.terms import Index, Place, Sum, Term
from symbn.notation.trees import children, subterm


class Draft:
    def __init__(self, kernel: Kernel, start: Term | Proof) -> None:
        proof = start if isinstance(start, Proof) else Proof(start)
        self.kernel = kernel
        self.left = proof.left
        self.steps = list(proof.steps)
        self.term = proof.right
        self._line: list[Application] = []

    def at(self, place: Place) -> Term:
        return subterm(self.term, place)

    def bound_at(self, place: Place) -> tuple[Index, ...]:
        """The indices of the sums around a place."""
        term = self.term
        bound: list[Index] = []
        for position in place:
            bound += term.indices if isinstance(term, Sum) else ()
            term = children(term)[position]
        return tuple(bound)

    def apply(self, rule: Rule, place: Place = ()) -> Draft:
        application = Application(place, rule)
        self.term = self.kernel.apply(self.term, application)
        self._line.append(application)
        return self

    def attempt(self, rule: Rule, place: Place = ()) -> bool:
        try:
            self.apply(rule, place)
        except ProofError:
            return False
        return True

    def end_line(self) -> Draft:
        if self._line:
            self.steps.append(Step(tuple(self._line), self.term))
            self._line = []
        return self

    def include(self, step: Step, place: Place) -> None:
        """Do to the term at a place what a step did to it alone."""
        for application in step.applications:
            self.apply(application.rule, place + application.place)

    def graft(self, proofs: Mapping[Place, Proof]) -> None:
        """Follow the proofs side by side, each at its place, a line at a time."""
        for steps in zip_longest(*(proof.steps for proof in proofs.values())):
            for place, step in zip(proofs, steps, strict=True):
                if step:
                    self.include(step, place)
            self.end_line()

    def proof(self) -> Proof:
        return Proof(self.left, tuple(self.end_line().steps))
