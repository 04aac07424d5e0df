"""An author's notation."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from symbn.errors import SymbnError, choices

CHOICES: dict[str, tuple[str, ...]] = {
    "probability": ("P", "p", "Pr", "mathbb"),
    "bar": ("|", "mid"),
    "negation": ("sim", "neg", "bar"),
    "states": ("bare", "superscript", "signed", "explicit"),
    "case": ("keep", "lower"),
    "numbers": ("typed", "fractions", "decimals"),
}

_LOWER = {"bar": "mid", "case": "lower", "negation": "neg"}
PRESETS: dict[str, dict[str, str]] = {
    "notes": {},
    "bishop": {**_LOWER, "probability": "p"},
    "russell-norvig": _LOWER,
    "koller-friedman": {**_LOWER, "states": "superscript"},
    "signed": {**_LOWER, "states": "signed"},
    "explicit": {"bar": "mid", "states": "explicit"},
}


@dataclass(frozen=True, init=False)
class Style:
    r"""A preset, with any of its choices changed. `names` gives variables and parameters their own LaTeX.

    >>> Style("bishop", negation="bar", digits=3, names={"Burglary": "B"}).probability
    'p'
    """

    probability: str = "P"
    bar: str = "|"
    negation: str = "sim"
    states: str = "bare"
    case: str = "keep"
    numbers: str = "typed"
    digits: int = 6
    names: Mapping[str, str] = field(default_factory=dict)

    def __init__(self, preset: str = "notes", **changes: Any) -> None:
        wanted = str(preset).lower().replace("_", "-")
        fitting = [name for name in PRESETS if name == wanted or wanted in name.split("-")]
        if not fitting:
            raise SymbnError(f"unknown style {preset}; {choices(wanted, PRESETS, 'styles')}")
        settings = {"names": {}, **PRESETS[fitting[0]], **changes}
        vars(self).update({name: _checked(name, value) for name, value in settings.items()})

    @staticmethod
    def of(style: Style | str | Mapping[str, Any] | None) -> Style:
        """From a style, a dict of choices, or text such as `bishop, numbers=decimals`."""
        if isinstance(style, Style):
            return style
        if isinstance(style, str):
            parts = [part.strip().rpartition("=") for part in style.split(",")]
            style = {name.strip() or "preset": value.strip() for name, _, value in parts}
        if not isinstance(style, Mapping | None):
            raise SymbnError(f"a style is the name of a preset, a dict or a Style, not {type(style).__name__}")
        return Style(**{str(name): value for name, value in (style or {}).items()})

    def but(self, **changes: Any) -> Style:
        return Style(**{**vars(self), **changes})


def _checked(name: str, value: Any) -> Any:
    if name == "digits":
        if not (str(value).isdecimal() and len(str(value)) < 7 and 1 <= int(value) <= 100_000):
            raise SymbnError(f"digits must be a whole number from 1 to 100000, not {value}")
        return int(value)
    if name == "names":
        if not isinstance(value, Mapping) or not all(isinstance(each, str) for each in (*value, *value.values())):
            raise SymbnError("names is a dict from each name to its LaTeX, such as {'Burglary': 'B'}")
        return dict(value)
    if name not in CHOICES:
        raise SymbnError(f"a style has no choice {name}; {choices(name, [*CHOICES, 'digits', 'names'], 'choices')}")
    if value not in CHOICES[name]:
        raise SymbnError(f"{name} cannot be {value}; {choices(str(value), CHOICES[name], 'choices')}")
    return value
