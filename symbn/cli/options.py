"""The arguments that the commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


class Format(StrEnum):
    text = "text"
    latex = "latex"
    markdown = "markdown"
    json = "json"


ENDINGS = {".txt": Format.text, ".tex": Format.latex, ".md": Format.markdown, ".json": Format.json}

Model = Annotated[
    str,
    Argument(metavar="MODEL", help="A .bn or .bif file, .bn text, or an example: burglary, sprinkler, enco."),
]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Give a parameter or an entry a value: p=1/2."),
]
Vary = Annotated[list[str] | None, Option(metavar="ENTRY=NAME", help="Make an entry a parameter: 'P(Y|X)=q'.")]
Symbolic = Annotated[bool, Option("--symbolic", help="Make every entry its own symbol.")]
Normalise = Annotated[bool, Option("--normalise", help="Take the model's rows as weights.")]
FormatOption = Annotated[
    Format | None, Option("--format", case_sensitive=False, help="The default is text, or what -o ends in.")
]
Output = Annotated[Path | None, Option("--output", "-o", help="Write to a .txt, .tex, .md or .json file.")]
Standalone = Annotated[bool, Option("--standalone", help="Write a whole LaTeX document.")]
Digits = Annotated[int, Option(help="Significant digits of each decimal.")]
