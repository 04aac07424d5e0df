"""Models and values from Python data."""

import math
import numbers
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symbn.algebra.numbers import float_as_meant, read_number
from symbn.errors import SymbnError, located
from symbn.model.meaning import as_entry_value
from symbn.model.model import Model
from symbn.model.rows import RowChecker, entry_from
from symbn.model.table import Table
from symbn.model.variable import Variable, check_name
from symbn.notation.parser import parse_family, parse_setting, parse_term
from symbn.notation.terms import Add, Key, Log, Mul, Neg, Number, Parameter, Pow, Term, names_entry
from symbn.notation.trees import has_logs, probabilities
from symbn.notation.values import calculate, spell

Symbols = dict[str, Any]
"""The user's own SymPy symbols by name, so that results can hand the same objects back."""


def term_of(value: object, symbols: Symbols) -> Term:
    """A number, a text or a SymPy expression as a term. Symbols that it meets are added to `symbols`."""
    sympy = sys.modules.get("sympy")  # nobody can hold a SymPy object before SymPy is loaded
    if isinstance(value, str):
        return parse_term(value)
    if isinstance(value, numbers.Rational):
        return spell(Fraction(int(value.numerator), int(value.denominator)))
    if isinstance(value, Decimal) and value.is_finite():
        return _signed(value < 0, Number(read_number(str(value.copy_abs())), str(value.copy_abs())))
    if isinstance(value, numbers.Real) and math.isfinite(value):
        digits = str(abs(value if isinstance(value, np.floating) else float(value)))
        exact = float_as_meant(digits)
        return _signed(value < 0, Number(exact, digits) if exact == Fraction(digits) else spell(exact))
    if sympy and isinstance(value, sympy.Basic):
        term = _from_sympy(value, symbols)
        # SymPy keeps 1 - p as 1 + (-1) p, which is not how anyone wrote it.
        return term if probabilities(term) or has_logs(term) else spell(calculate(term), [term])
    raise SymbnError(f"{value!r} is not a value; give a finite number, a text such as '1 - p' or a SymPy expression")


def _signed(negative: bool, term: Term) -> Term:
    return Neg(term) if negative else term


def _from_sympy(value: Any, symbols: Symbols) -> Term:
    if value.is_Symbol:
        check_name(value.name)
        if names_entry(value.name):
            return parse_term(value.name)
        if symbols.setdefault(value.name, value) != value:
            raise SymbnError(f"two different SymPy symbols are both named {value.name}; rename one")
        return Parameter(value.name)
    if value.func.__name__ == "log":
        return Log(term_of(value.args[0], symbols))
    if not (value.is_Add or value.is_Mul or value.is_Pow):
        raise SymbnError(f"{value} is not a ratio of polynomials; use rational numbers, symbols and + - * /")
    parts = tuple(term_of(part, symbols) for part in value.args)
    return Add(parts) if value.is_Add else Mul(parts) if value.is_Mul else Pow(*parts)


def key_of(key: object) -> Key:
    """A parameter's name, an entry such as `P(Y | X)`, the symbol of either, or `weight(X)`."""
    name = key if isinstance(key, str) else getattr(key, "name", None)
    if not isinstance(name, str):
        raise SymbnError(f"{key!r} is neither a parameter nor a table entry")
    if name.lstrip().startswith(("P(", "p(", "Pr(", "weight(")):
        return parse_setting(f"{name} = 0")[0]
    return Parameter(name)


def build(
    tables: Mapping[str, Any],
    states: Mapping[str, Sequence[object]],
    interventions: Mapping[str, Any],
    normalise: bool,
    symbols: Symbols,
) -> Model:
    """Each array has the parents' axes first, in the key's order. None stands for what is not given."""
    families = [(*_family(key), _array(key, data)) for key, data in tables.items()]
    sizes: dict[str, int] = {}
    for name, parents, array in families:
        if array.ndim == len(parents) + 1:
            sizes = dict(zip((*parents, name), array.shape, strict=True)) | sizes | {name: array.shape[-1]}
    names = dict.fromkeys([name for name, _, _ in families] + [p for _, parents, _ in families for p in parents])
    known = {name: _variable(name, states.get(name, range(sizes.get(name, 2)))) for name in names}
    bare = {name: Table(known[name]) for name in known}
    for name, parents, _ in families:
        bare[name] = Table(known[name], tuple(known[parent] for parent in parents))
    if len({name for name, _, _ in families}) < len(families):
        raise SymbnError("a variable has two tables; give each one key")
    model, checker = Model(bare), RowChecker({}, normalise)
    for name in states.keys() - known.keys():
        raise SymbnError(f"states are given for {name}, which is in no table; add it or check its spelling")
    given = [(bare[name], array) for name, _, array in families]
    given += [(model.intervention(model.variable(name).name), _array(name, row)) for name, row in interventions.items()]
    return checker.finish(model.with_tables(_filled(model, table, array, checker, symbols) for table, array in given))


def _family(key: object) -> tuple[str, tuple[str, ...]]:
    if not isinstance(key, str):
        raise SymbnError(f"the key {key!r} must be text such as 'Y | X'")
    key = key[2:-1] if key.startswith("P(") and key.endswith(")") else key
    if '"' in key:
        targets, *rest = parse_family(key)
    else:
        targets, *rest = (tuple(name.strip() for name in side.split(",")) for side in key.split("|"))
    if len(targets) != 1 or len(rest) > 1 or (rest and len(set(rest[0])) < len(rest[0])):
        raise SymbnError(f"the key {key!r} must name one variable and each parent once, as in 'Y | X, Z'")
    return targets[0], rest[0] if rest else ()


def _variable(name: str, states: Sequence[object]) -> Variable:
    if isinstance(states, str) or not isinstance(states, Iterable):
        raise SymbnError(f"the states of {name} must be a list, such as ['low', 'high']")
    return Variable(name, tuple(map(str, states)))


def _array(key: str, data: Any) -> NDArray[Any]:
    try:
        return data if isinstance(data, np.ndarray) else np.array(data, dtype=object)
    except ValueError:
        raise SymbnError(f"the rows of {key} differ in length") from None


def _filled(model: Model, table: Table, array: NDArray[Any], checker: RowChecker, symbols: Symbols) -> Table:
    variable = table.variable
    if not array.ndim and array.item() is None:
        return table
    if not array.ndim and variable.truth and not table.parents:
        array = np.array([array[()] if state == variable.truth[True] else None for state in variable.states])
    if array.shape != table.shape:
        axes = ", ".join(each.name for each in (*table.parents, variable))
        raise SymbnError(
            f"the table of {variable.name} has shape {array.shape}, but needs {table.shape} for the axes {axes}"
        )
    rows = {}
    for setting, data in zip(table.settings(), np.asarray(array).reshape(-1, table.shape[-1]), strict=True):
        if any(value is not None for value in data):
            with located(f"the table of {variable.name}"):
                terms = [None if value is None else as_entry_value(model, term_of(value, symbols)) for value in data]
                row = tuple(None if term is None else entry_from(term) for term in terms)
            rows[setting] = checker.complete(table, setting, row)
    return replace(table, rows=rows)
