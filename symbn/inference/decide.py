"""Whether a condition holds. Algebra proves it, and an exact point refutes it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial
from itertools import islice

from symbn.algebra.ratio import Value
from symbn.algebra.signs import signs
from symbn.errors import LimitError, UndefinedError
from symbn.inference.engine import Engine
from symbn.inference.evaluate import Evaluator, assignments
from symbn.inference.points import Point, points
from symbn.model.model import Model
from symbn.model.table import Table
from symbn.notation.terms import (
    Add,
    Compare,
    Condition,
    Event,
    Independent,
    Index,
    Logic,
    Mul,
    Prob,
    free_indices,
    instantiate,
    map_sides,
    probabilities,
    put_values,
    variables,
)
from symbn.notation.values import spell

_SIGNS = {"=": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}
_FIRST_POINTS, _ATTEMPTS = 3, 120
_COARSE_VARIABLES = 6


class Verdict(StrEnum):
    """Only `holds` is truthy."""

    HOLDS = holds = "holds"
    FAILS = fails = "fails"
    UNDEFINED = undefined = "undefined"
    DEPENDS = depends = "depends"
    UNDECIDED = undecided = "undecided"

    def __bool__(self) -> bool:
        return self is Verdict.HOLDS


@dataclass(frozen=True)
class Finding:
    """The verdict everywhere that the model's symbols range, and the comparison that shows it, with its sides."""

    verdict: Verdict
    comparison: Compare | None = None
    sides: tuple[Value, ...] = ()
    reason: str = ""
    point: Point = field(default_factory=dict)


def decide(engine: Engine, condition: Condition) -> Finding:
    model = engine.model
    if not model.parameters and all(table.is_numeric for table in model.all_tables):
        return _prove(Evaluator(engine), condition)
    if isinstance(condition, Independent) and _separated(model, condition):
        return Finding(Verdict.HOLDS, reason="by d-separation")
    samples = _samples(model, condition)
    seen = {finding.verdict: finding for finding in reversed(list(islice(samples, _FIRST_POINTS)))}
    identity = _is_identity(condition)
    if identity and Verdict.FAILS in seen:
        return seen[Verdict.FAILS]
    if identity and Verdict.HOLDS in seen and _holds_coarsely(model, condition):
        return Finding(Verdict.HOLDS)
    try:
        proved = _prove(Evaluator(engine), condition)
    except LimitError as error:
        proved = Finding(Verdict.UNDECIDED, reason=str(error))
    if proved.verdict in (Verdict.HOLDS, Verdict.UNDEFINED):
        return proved
    refutable = identity or proved.verdict is Verdict.FAILS
    while Verdict.FAILS not in seen or not (refutable or Verdict.HOLDS in seen):
        if (finding := next(samples, None)) is None:
            return proved
        seen.setdefault(finding.verdict, finding)
    witness = seen[Verdict.FAILS]
    return witness if refutable else replace(witness, verdict=Verdict.DEPENDS)


def _samples(model: Model, condition: Condition) -> Iterator[Finding]:
    for point, at in points(model, _ATTEMPTS):
        values = {name: spell(point[name]) for name in model.parameters}
        finding = _prove(Evaluator(Engine(at)), map_sides(condition, partial(put_values, values=values)))
        yield replace(finding, point=point)


def _is_identity(condition: Condition) -> bool:
    """Equations are claimed for all values, so one exception refutes them."""
    if isinstance(condition, Logic):
        return condition.connective == "and" and all(map(_is_identity, condition.operands))
    return isinstance(condition, Independent) or condition.relation == "="


def _separated(model: Model, claim: Independent) -> bool:
    return model.graph.separated(claim.left, claim.right, claim.given)


def _prove(evaluator: Evaluator, condition: Condition) -> Finding:
    match condition:
        case Compare():
            return _combine(_instances(evaluator, condition), Verdict.FAILS)
        case Independent():
            if _separated(evaluator.engine.model, condition):
                return Finding(Verdict.HOLDS, reason="by d-separation")
            # Independence asks nothing of states of the given variables that cannot occur.
            instances = _instances(evaluator, as_equation(condition))
            return _combine((each for each in instances if each.verdict is not Verdict.UNDEFINED), Verdict.FAILS)
        case Logic("not", (operand,)):
            inner = _prove(evaluator, operand)
            opposite = {Verdict.HOLDS: Verdict.FAILS, Verdict.FAILS: Verdict.HOLDS}.get(inner.verdict, inner.verdict)
            return replace(inner, verdict=opposite)
    decisive = Verdict.FAILS if condition.connective == "and" else Verdict.HOLDS
    return _combine((_prove(evaluator, operand) for operand in condition.operands), decisive)


def _combine(findings: Iterable[Finding], decisive: Verdict) -> Finding:
    """One decisive finding settles it. Otherwise the least settled one stands."""
    others = []
    for finding in findings:
        if finding.verdict is decisive:
            return finding
        others.append(finding)
    for verdict in Verdict.UNDECIDED, Verdict.UNDEFINED:
        if unsettled := [finding for finding in others if finding.verdict is verdict]:
            return unsettled[0]
    return others[0] if len(others) == 1 else Finding(others[0].verdict)


def _instances(evaluator: Evaluator, comparison: Compare) -> Iterator[Finding]:
    """The comparison at each state of its free indices."""
    model, allowed = evaluator.engine.model, _SIGNS[comparison.relation]
    for at in assignments(model, free_indices(Add((comparison.left, comparison.right)))):
        try:
            left, right = evaluator.value(comparison.left, at), evaluator.value(comparison.right, at)
        except UndefinedError as error:
            yield Finding(Verdict.UNDEFINED, reason=str(error))
            continue
        possible = {0} if left == right else signs(left - right, model.ranges)
        verdict = Verdict.HOLDS if possible <= allowed else Verdict.UNDECIDED if possible & allowed else Verdict.FAILS
        instance = Compare(instantiate(comparison.left, at), comparison.relation, instantiate(comparison.right, at))
        yield Finding(verdict, instance, (left, right))


def as_equation(claim: Independent) -> Compare:
    left, right, given = (tuple(Event(v, Index(v)) for v in names) for names in (claim.left, claim.right, claim.given))
    return Compare(Prob(left + right, given), "=", Mul((Prob(left, given), Prob(right, given))))


def mentioned(condition: Condition) -> list[Event]:
    """The events of every probability in the condition."""
    match condition:
        case Compare(left, _, right):
            return [event for _, prob in probabilities(Add((left, right))) for event in prob.events]
        case Independent():
            return mentioned(as_equation(condition))
    return [event for operand in condition.operands for event in mentioned(operand)]


def _holds_coarsely(model: Model, condition: Condition) -> bool:
    """Try the identity on a small bare network that can express any marginal of this one.

    Each mentioned variable gets as parents those before it that it is not d-separated from.
    """
    events, graph = mentioned(condition), model.graph
    names = sorted(set(variables(events)), key=graph.rank.__getitem__)
    if any(event.do for event in events) or not 0 < len(names) <= _COARSE_VARIABLES:
        return False
    tables = {}
    for position, name in enumerate(names):
        linked = graph.connected([name], names[:position])
        parents = tuple(model.tables[other].variable for other in names[:position] if other in linked)
        tables[name] = Table(model.tables[name].variable, parents)
    with suppress(LimitError):
        return bool(_prove(Evaluator(Engine(Model(tables))), condition).verdict)
    return False
