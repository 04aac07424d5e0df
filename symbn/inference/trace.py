"""A term as a circuit: as small as its elimination, however many symbols it has."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from symbn.algebra.circuit import Circuit, Wire
from symbn.inference.engine import Engine
from symbn.inference.evaluate import Evaluator, States
from symbn.inference.rings import Ring, Wires
from symbn.notation.terms import Parameter, Term


class _Tracer(Evaluator):
    def __init__(self, engine: Engine, circuit: Circuit) -> None:
        super().__init__(engine)
        self.circuit = circuit
        self._wires: dict[Engine, Wires] = {}

    def ring(self, engine: Engine, tables: int) -> Ring:
        if not tables & engine.symbolic:
            return engine.integers
        return self._wires.setdefault(engine, Wires(self.circuit))

    def value(self, term: Term, at: States | None = None) -> Any:
        return self.circuit.wire(term.name) if isinstance(term, Parameter) else super().value(term, at)


class Trace:
    def __init__(self, engine: Engine, term: Term) -> None:
        self.circuit = Circuit()
        self._tracer = _Tracer(engine, self.circuit)
        self.output = self.circuit.number(self._tracer.value(term))

    @cached_property
    def guards(self) -> list[int]:
        """The gates that must not be zero, including those of evidence that cancelled."""
        values = list(self._tracer.divisors)
        for engine, evidence, _ in self._tracer.evidence.values():
            for part in engine.independent_parts(evidence):
                if part & engine.symbolic:
                    values.append(engine.weights(self._tracer.ring(engine, part), part, evidence)[0])
        return [value.number for value in values if isinstance(value, Wire)]

    @cached_property
    def _program(self) -> dict[int, list[int]]:
        return self.circuit.program([self.output, *self.guards])

    @property
    def symbols(self) -> list[str]:
        gates = (self.circuit.gates[number] for number in self._program)
        return [gate for gate in gates if isinstance(gate, str)]

    def floats(self, inputs: Mapping[str, Any]) -> Any:
        """The value at arrays of points, and NaN where it does not exist."""
        arrays = {name: np.asarray(value, dtype=float) for name, value in inputs.items()}
        with np.errstate(divide="ignore", invalid="ignore"):
            values = self.circuit.run(self._program, arrays, _float)
        result = np.broadcast_to(values[self.output], np.broadcast_shapes(*(a.shape for a in arrays.values())))
        exists = np.isfinite(result)
        for guard in self.guards:
            exists &= values[guard] != 0
        return np.where(exists, result, np.nan)[()]


def _float(value: Fraction) -> np.float64:
    return np.float64(float(value))
