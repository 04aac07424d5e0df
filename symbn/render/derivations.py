"""A derivation as blocks, with reasons that a student can read."""

from collections.abc import Iterator
from typing import Any

from symbn.derivation import algebra_rules as algebra
from symbn.derivation import probability_rules as probability
from symbn.derivation.derive import Derived, Section
from symbn.derivation.proof import Proof, Rule, Step
from symbn.model.meaning import abbreviate, table_of
from symbn.model.model import Model
from symbn.notation.terms import Compare, Index, Parameter, Prob, Term, free_indices, probabilities
from symbn.notation.text import text
from symbn.notation.values import calculate
from symbn.render.document import Block, Equation, Line, Paragraph, Phrase, decimal, joined
from symbn.render.latex import latex
from symbn.render.writers import Plain

_NAMES: dict[type[Rule], str] = {
    probability.Conditioning: "definition of conditional probability",
    probability.ChainRule: "chain rule",
    probability.Bayes: "Bayes' rule",
    probability.Additivity: "the states exclude each other",
    probability.Merging: "events on the same variable",
    probability.Factorisation: "factorisation of the network",
    probability.Drawing: "draw the intervention, then do it",
    algebra.Cancelling: "cancel",
    algebra.Expansion: "write out the sum",
    algebra.Substitution: "values from the tables",
    algebra.Inference: "by variable elimination",
    algebra.Arithmetic: "arithmetic",
}


def _reason(model: Model, rule: Rule) -> Phrase:
    match rule:
        case probability.Marginalisation(indices):
            return ("sum over ", *joined([index] for index in indices))
        case probability.Independence(claim):
            return (claim,)
        case probability.Exchange(claim):
            return ("no back door from ", Index(claim.right[0]), " is open")
        case probability.Inaction(claim):
            return ("setting ", Index(claim.right[0]), " has no effect")
        case algebra.Supposing(values):
            return ("at ", *joined([Compare(Parameter(name), "=", value)] for name, value in values))
        case algebra.Lemma(proof) if probabilities(proof.right):
            return ("the formula for ", abbreviate(model, proof.left))
        case algebra.Lemma():
            return ("values found below",)
    return (_NAMES[type(rule)],)


def _reasons(model: Model, step: Step) -> tuple[Phrase, ...]:
    if not step.applications:
        is_entry = isinstance(step.result, Prob) and table_of(model, step.result)
        return (("a table entry" if is_entry else "nothing is left to derive",),)
    return tuple(dict.fromkeys(_reason(model, each.rule) for each in step.applications))


def reason_text(model: Model, step: Step) -> str:
    return Plain().phrase(joined(_reasons(model, step), "; "))


def supposition(step: Step) -> bool:
    return any(isinstance(application.rule, algebra.Supposing) for application in step.applications)


def right_sides(model: Model, proof: Proof) -> list[Term]:
    return [abbreviate(model, step.result, free_indices(proof.left)) for step in proof.steps]


def _equation(model: Model, proof: Proof, reasons: bool, digits: int, inline: bool = False) -> Equation:
    # A line that holds only at some values must say so, whether or not reasons were asked for.
    lines = [
        Line(
            right,
            "=",
            _reasons(model, step) if (reasons and not inline) or supposition(step) or step.result == proof.left else (),
        )
        for step, right in zip(proof.steps, right_sides(model, proof), strict=True)
    ]
    if not probabilities(proof.right):
        shown = {text(line.right) for line in lines[-2:]}
        is_decimal = "/" not in text(proof.right)
        lines += (d for d in decimal(calculate(proof.right), digits) if not is_decimal and text(d.right) not in shown)
    return Equation(abbreviate(model, proof.left), tuple(lines), inline)


def _section(model: Model, section: Section, reasons: bool, digits: int) -> Iterator[Block]:
    yield _equation(model, section.proof, reasons, digits)
    if section.cases:
        yield Paragraph(("so that",))
        yield from (_equation(model, case, reasons, digits, inline=True) for case in section.cases)


def blocks(derived: Derived, reasons: bool, digits: int) -> Iterator[Block]:
    model = derived.engine.model
    yield from _section(model, derived.main, reasons, digits)
    for position, lemma in enumerate(derived.lemmas):
        opening = "and" if position else "where"
        indices = joined([index] for index in free_indices(lemma.proof.left))
        yield Paragraph((f"{opening}, for each state of ", *indices, ",") if indices else (opening,))
        yield from _section(model, lemma, reasons, digits)


def data(model: Model, section: Section) -> dict[str, Any]:
    def chain(proof: Proof) -> dict[str, Any]:
        left = abbreviate(model, proof.left)
        lines = [
            {"text": text(right), "latex": latex(right), "reason": reason_text(model, step)}
            for step, right in zip(proof.steps, right_sides(model, proof), strict=True)
        ]
        ranging = [text.index(index) for index in free_indices(left)]
        return {"left": {"text": text(left), "latex": latex(left)}, "for_each": ranging, "lines": lines}

    return chain(section.proof) | {"cases": [chain(case) for case in section.cases]}
