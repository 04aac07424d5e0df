"""A derivation as blocks, with reasons that a student can read."""

from collections.abc import Iterator
from typing import Any

from symbn.algebra.quantities import Quantity
from symbn.derivation import algebra_rules as algebra
from symbn.derivation import measure_rules as measures
from symbn.derivation import probability_rules as probability
from symbn.derivation.derive import Derived, Section
from symbn.derivation.proof import Proof, Rule, Step
from symbn.inference.engine import Engine
from symbn.inference.evaluate import Evaluator
from symbn.model.meaning import abbreviate, table_of
from symbn.model.model import Model
from symbn.notation.terms import Compare, Index, Number, Parameter, Prob, Term, free_indices, unknowns
from symbn.notation.text import text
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
    measures.Definition: "definition",
    measures.Divergence: "an expected KL divergence, so not negative",
    measures.NoWeight: "terms of weight 0 are 0",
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
        case measures.Separation(claim):
            return ("zero by d-separation: ", claim)
        case measures.Idleness(dropped):
            return ("d-separation removes ", *joined([Index(name)] for name in dropped))
        case measures.Totality(index):
            return ("the sum over ", index, " is 1")
        case algebra.Supposing(values):
            return ("at ", *joined([Compare(Parameter(name), "=", value)] for name, value in values))
        case algebra.Lemma(proof) if unknowns(proof.right):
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


def _is_remarkable(rule: Rule) -> bool:
    """What is said even if reasons were not asked for, since the line alone does not show it."""
    return rule.supposes or isinstance(rule, measures.Separation | measures.Divergence)


def right_sides(model: Model, proof: Proof) -> list[Term]:
    return [abbreviate(model, step.result, free_indices(proof.left)) for step in proof.steps]


def _equation(engine: Engine, proof: Proof, reasons: bool, digits: int, inline: bool = False) -> Equation:
    model, lines = engine.model, []
    for step, right in zip(proof.steps, right_sides(model, proof), strict=True):
        remarks = tuple(_reason(model, each.rule) for each in step.applications if _is_remarkable(each.rule))
        in_full = (reasons and not inline) or not step.applications
        lines.append(Line(right, "=", _reasons(model, step) if in_full else remarks))
    if not isinstance(proof.right, Number):
        shown = {text(line.right) for line in lines[-2:]}
        lines += (line for line in decimal(closed_value(engine, proof), digits) if text(line.right) not in shown)
    return Equation(abbreviate(model, proof.left), tuple(lines), inline)


def closed_value(engine: Engine, proof: Proof) -> Quantity | None:
    """The value of the last line, if it has only numbers and parameters."""
    return None if unknowns(proof.right) or free_indices(proof.left) else Evaluator(engine).value(proof.right)


def _section(engine: Engine, section: Section, reasons: bool, digits: int) -> Iterator[Block]:
    yield _equation(engine, section.proof, reasons, digits)
    if section.cases:
        yield Paragraph(("so that",))
        yield from (_equation(engine, case, reasons, digits, inline=True) for case in section.cases)


def blocks(derived: Derived, reasons: bool, digits: int) -> Iterator[Block]:
    yield from _section(derived.engine, derived.main, reasons, digits)
    for position, lemma in enumerate(derived.lemmas):
        opening = "and" if position else "where"
        indices = joined([index] for index in free_indices(lemma.proof.left))
        yield Paragraph((f"{opening}, for each state of ", *indices, ",") if indices else (opening,))
        yield from _section(derived.engine, lemma, reasons, digits)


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
