"""The commands. The engine is imported only once one runs, so that --help is quick."""

from typing import Annotated

from typer import Argument, Exit, Option, Typer

from symbn.cli import options as o
from symbn.cli.output import Destination, reporting_errors

app = Typer(
    help="Exact inference and proved textbook derivations for Bayesian networks.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.command()
def derive(
    model: o.Model,
    expression: Annotated[str, Argument(metavar="EXPR", help="What to derive, such as 'P(Z | Y)'.")],
    known: Annotated[list[str] | None, Option(metavar="TERM", help="Stop at this term, in all its states.")] = None,
    steps: Annotated[int | None, Option(help="Stop after this many lines.")] = None,
    sums: Annotated[str, Option(metavar="expanded|compact", help="Whether short sums are written out.")] = "expanded",
    method: Annotated[str, Option(metavar="auto|textbook", help="The strategy.")] = "auto",
    reasons: Annotated[bool, Option("--reasons", help="Give the reason for each line.")] = False,
    settings: o.Set = None,
    vary: o.Vary = None,
    symbolic: o.Symbolic = False,
    normalise: o.Normalise = False,
    format: o.FormatOption = None,
    output: o.Output = None,
    standalone: o.Standalone = False,
    digits: o.Digits = 6,
) -> None:
    """Derive a probability step by step, down to the table entries and on to its value."""
    from symbn.api import commands, derivation

    with reporting_errors():
        destination = Destination.of(format, output, standalone)
        net = commands.open_model(model, normalise, symbolic, vary or [])
        result = derivation.derive(net, expression, method=method, known=known or (), steps=steps, sums=sums)
        destination.write(commands.carried_on(result, settings or []), reasons=reasons, digits=digits)


@app.command()
def query(
    model: o.Model,
    question: Annotated[str, Argument(metavar="EXPR|CONDITION", help="Such as 'P(Z | Y)' or 'P(Z | Y) = P(Z)'.")],
    settings: o.Set = None,
    vary: o.Vary = None,
    symbolic: o.Symbolic = False,
    normalise: o.Normalise = False,
    format: o.FormatOption = None,
    output: o.Output = None,
    standalone: o.Standalone = False,
    digits: o.Digits = 6,
) -> None:
    """Give the exact value of an expression, or prove or refute a condition.

    A condition exits with 0 if it holds, 1 if it fails, and 3 if it is neither.
    """
    from symbn.api import commands

    with reporting_errors():
        destination = Destination.of(format, output, standalone)
        net = commands.open_model(model, normalise, symbolic, vary or [])
        result = commands.ask(net, question, settings or [])
        destination.write(result, digits=digits)
    raise _status(result)


@app.command()
def enco(
    model: o.Model,
    lambda_sparse: Annotated[
        str | None, Option(metavar="VALUE", help="Check this λ. The default is: some λ > 0.")
    ] = None,
    weights: Annotated[
        list[str] | None, Option(metavar="VARIABLE=WEIGHT", help="How often it is the target; the default is 1.")
    ] = None,
    terms: Annotated[bool, Option("--terms", help="List every single term.")] = False,
    settings: o.Set = None,
    vary: o.Vary = None,
    symbolic: o.Symbolic = False,
    normalise: o.Normalise = False,
    format: o.FormatOption = None,
    output: o.Output = None,
    standalone: o.Standalone = False,
    digits: o.Digits = 6,
) -> None:
    """Check the conditions under which the causal discovery method ENCO is sure to find this graph."""
    from symbn.api import commands

    with reporting_errors():
        destination = Destination.of(format, output, standalone)
        net = commands.open_model(model, normalise, symbolic, vary or [])
        result = commands.enco(net, lambda_sparse, weights or [], settings or [], terms)
        destination.write(result, digits=digits)
    raise _status(result)


def _status(result: object) -> Exit:
    return Exit({"holds": 0, "fails": 1}.get(getattr(result, "verdict", "holds"), 3))
