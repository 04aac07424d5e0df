"""Exact inference and proved textbook derivations for Bayesian networks."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from symbn.api.public import *  # noqa: F403


def __getattr__(name: str) -> Any:
    """Load the public names on first use, so that the command line starts quickly."""
    if name == "__all__" or (name.isidentifier() and name[0] != "_" and not find_spec(f"symbn.{name}")):
        public = import_module("symbn.api.public")
        globals().update({each: getattr(public, each) for each in public.__all__}, __all__=public.__all__)
    if name not in globals():
        raise AttributeError(f"module 'symbn' has no attribute {name!r}")
    return globals()[name]


def __dir__() -> list[str]:
    return list(__getattr__("__all__"))
