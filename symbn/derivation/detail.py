"""The same proof with more lines or fewer."""

from itertools import groupby

from symbn.derivation.algebra_rules import Arithmetic, Naming, Substitution
from symbn.derivation.proof import Application, Kernel, Proof, Step


def result_only(proof: Proof) -> Proof:
    """One line, and one more if it goes on at some values of the parameters."""
    ends = [k for k, step in enumerate(proof.steps) if any(each.rule.supposes for each in step.applications)]
    spans = [proof.steps[start:end] for start, end in zip([0, *ends], [*ends, None], strict=True)]
    merged = (
        Step(tuple(each for step in span for each in step.applications), span[-1].result) for span in spans if span
    )
    return Proof(proof.left, tuple(merged))


def every_step(kernel: Kernel, proof: Proof) -> Proof:
    """A line for each rule, unless it would show a probability that does not exist."""
    steps: list[Step] = []
    line = proof.left
    for step in proof.steps:
        waiting: list[Application] = []
        for _, run in groupby(step.applications, _kind):
            for application in run:
                line = kernel.apply(line, application)
                waiting.append(application)
            if line == step.result or (line != (steps[-1].result if steps else proof.left) and kernel.exists(line)):
                steps.append(Step(tuple(waiting), line))
                waiting = []
        steps += [Step(tuple(waiting), line)] * bool(waiting or not step.applications)
    return Proof(proof.left, tuple(steps))


def _kind(application: Application) -> object:
    """Each factor is named on a line of its own, and values go in together, wherever they come from."""
    rule = application.rule
    return (
        rule
        if isinstance(rule, Naming)
        else Substitution
        if rule.gives_value and not isinstance(rule, Arithmetic)
        else type(rule)
    )
