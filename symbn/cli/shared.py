"""What every command does: open the model, write the result, and exit with its status."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option, echo

from symbn.errors import LimitError, SymbnError

if TYPE_CHECKING:
    from symbn.api.network import Network
    from symbn.api.result import Result


class Format(StrEnum):
    text = "text"
    latex = "latex"
    markdown = "markdown"
    json = "json"


@dataclass(frozen=True)
class Job:
    """`settings` are the texts of --set, which a command applies in its own way."""

    net: "Network"
    settings: list[str]


Texts = list[str] | None


def _run(
    command: Callable[[Job], "Result"],
    model: Annotated[
        str, Argument(metavar="MODEL", help="A .bn or .bif file, .bn text, or burglary, sprinkler or enco.")
    ],
    settings: Annotated[
        Texts, Option("--set", metavar="NAME=VALUE", help="Give a parameter or an entry a value.")
    ] = None,
    vary: Annotated[Texts, Option(metavar="ENTRY=NAME", help="Make an entry a parameter: 'P(Y|X)=q'.")] = None,
    symbolic: Annotated[bool, Option("--symbolic", help="Make every entry its own symbol.")] = False,
    normalise: Annotated[bool, Option("--normalise", help="Take the model's rows as weights.")] = False,
    format: Annotated[Format | None, Option("--format", case_sensitive=False, help="The default is text.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A .txt, .tex, .pdf, .md, .json, .svg or .png file.")
    ] = None,
    standalone: Annotated[bool, Option("--standalone", help="Write a whole LaTeX document.")] = False,
    style: Annotated[
        Texts, Option(metavar="PRESET|CHOICE=VALUE", help="The notation, such as bishop or negation=neg.")
    ] = None,
    names: Annotated[Texts, Option(metavar="NAME=LATEX", help="A name's own LaTeX, such as Burglary=B.")] = None,
    digits: Annotated[int | None, Option(help="Significant digits of each decimal. The default is 6.")] = None,
    width: Annotated[str | None, Option(metavar="LENGTH", help="The width of the LaTeX column, such as 8cm.")] = None,
) -> int:
    from symbn.api import commands
    from symbn.api.result import format_for

    chosen = format_for(output, format, standalone)  # settled before any work is done
    options = commands.display_options(style or [], names or [], digits, width)
    result = command(Job(commands.open_model(model, normalise, symbolic, vary or []), settings or []))
    if output:
        result.save(output, format=chosen, standalone=standalone, **options)
    else:
        echo(result.latex(standalone=True, **options) if standalone else getattr(result, chosen)(**options))
    return commands.status(result)


def with_shared_options(command: Callable[..., "Result"]) -> Callable[..., None]:
    """Give a command MODEL before its own arguments, and the shared flags after them."""
    _, model, *flags = inspect.signature(_run).parameters.values()
    _, *own = inspect.signature(command).parameters.values()

    @functools.wraps(command)
    def wrapper(**arguments: Any) -> None:
        bound = functools.partial(command, **{each.name: arguments.pop(each.name) for each in own})
        try:
            raise Exit(_run(bound, **arguments))
        except SymbnError as error:
            echo(f"error: {error}", err=True)
            raise Exit(3 if isinstance(error, LimitError) else 2) from None
        except (MemoryError, RecursionError):
            echo("error: this is too large to work through, even with the limits raised", err=True)
            raise Exit(3) from None

    del wrapper.__wrapped__
    wrapper.__signature__ = inspect.Signature([model, *own, *flags])  # type: ignore[attr-defined]
    wrapper.__annotations__ = {each.name: each.annotation for each in (model, *own, *flags)}
    return wrapper
