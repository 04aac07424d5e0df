"""Every name that `symbn` offers."""

from symbn.api.derivation import Derivation, derive
from symbn.api.enco import EncoReport, enco_conditions
from symbn.api.formula import Formula, formula
from symbn.api.judgement import Judgement, holds
from symbn.api.network import Network, example, load, parse
from symbn.api.queries import latex, marginals, posterior, query, table
from symbn.api.tables import Distribution, Table
from symbn.errors import LimitError, ProofError, SymbnError, UndefinedError
from symbn.inference.decide import Verdict

__all__ = [
    "Derivation",
    "Distribution",
    "EncoReport",
    "Formula",
    "Judgement",
    "LimitError",
    "Network",
    "ProofError",
    "SymbnError",
    "Table",
    "UndefinedError",
    "Verdict",
    "derive",
    "enco_conditions",
    "example",
    "formula",
    "holds",
    "latex",
    "load",
    "marginals",
    "parse",
    "posterior",
    "query",
    "table",
]
