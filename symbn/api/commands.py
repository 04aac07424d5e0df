"""What the command line's strings mean."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from symbn.api.derivation import Derivation
from symbn.api.formula import with_settings
from symbn.api.network import Network, example, load, parse
from symbn.api.queries import answer
from symbn.api.result import Result
from symbn.errors import SymbnError, choices, located
from symbn.formats import files
from symbn.notation.parser import parse_question, parse_setting
from symbn.notation.terms import Parameter, Prob, Term, map_sides
from symbn.notation.text import text


def open_model(source: str, normalise: bool, symbolic: bool, vary: Iterable[str]) -> Network:
    """A file, the name of an example, or `.bn` text."""
    looks_like_text = re.search(r"[<>→←;\n(,]|:(?![\\/])|^\s*\w\s*$", source)
    if os.path.exists(source) and not os.path.isdir(source):
        net = load(source, normalise=normalise)
    elif source in files.example_names():
        net = example(source)
    elif looks_like_text and files.ending(Path(source[-200:])) not in files.READERS:
        net = parse(source, normalise=normalise)
    elif re.search(r"[./\\]", source):
        raise SymbnError(f"there is no file {source}")
    else:
        raise SymbnError(
            f"{source!r} is no file, model or example; {choices(source, files.example_names(), 'examples')}"
        )
    net = net.symbolic() if symbolic else net
    varied = _settings("--vary", vary)
    for key in varied:
        if isinstance(key, Parameter):
            raise SymbnError(f"--vary takes a table entry, as in 'P(Y|X)=q'; use --set for {key.name}")
    return net._assign(varied, {})


def _settings(flag: str, texts: Iterable[str]) -> dict[Prob | Parameter, Term]:
    settings: dict[Prob | Parameter, Term] = {}
    for each in texts:
        with located(flag):
            key, value = parse_setting(each)
            if settings.setdefault(key, value) != value:
                raise SymbnError(f"{text(key)} is given twice with different values; keep one")
    return settings


def ask(net: Network, question: str, settings: Iterable[str]) -> Result:
    values = _settings("--set", settings)
    asked = map_sides(parse_question(question), lambda term: with_settings(net._model, term, values))
    return answer(net._assign(values, {}), asked)


def carried_on(derivation: Derivation, settings: Iterable[str]) -> Derivation:
    values = _settings("--set", settings)
    return derivation._carried_on(values, {}) if values else derivation
