"""Arithmetic recorded as a straight-line program, which stays small where a polynomial would not."""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

Gate: TypeAlias = tuple[Callable[[Any, Any], Any], int, int]


class Circuit:
    """Numbered gates. Each is a symbol, a constant, or an operation on two earlier gates."""

    def __init__(self) -> None:
        self.gates: list[str | Fraction | Gate] = []
        self._numbers: dict[str | Fraction | Gate, int] = {}

    def wire(self, gate: str | Fraction | Gate) -> Wire:
        number = self._numbers.setdefault(gate, len(self.gates))
        if number == len(self.gates):
            self.gates.append(gate)
        return Wire(self, number)

    def number(self, value: Wire | Fraction | int) -> int:
        return (value if isinstance(value, Wire) else self.wire(Fraction(value))).number

    def program(self, outputs: Sequence[int]) -> dict[int, list[int]]:
        """The gates that the outputs need, in order, each with the gates that it is the last to read."""
        needed = set(outputs)
        program: dict[int, list[int]] = {}
        for number in reversed(range(len(self.gates))):
            if number in needed:
                gate = self.gates[number]
                program[number] = list(set(gate[1:]) - needed) if isinstance(gate, tuple) else []
                needed.update(program[number])
        return dict(reversed(program.items()))

    def run(
        self, program: Mapping[int, list[int]], inputs: Mapping[str, Any], constant: Callable[[Fraction], Any]
    ) -> dict[int, Any]:
        values: dict[int, Any] = {}
        for number, spent in program.items():
            gate = self.gates[number]
            if isinstance(gate, tuple):
                values[number] = gate[0](values[gate[1]], values[gate[2]])
            else:
                values[number] = inputs[gate] if isinstance(gate, str) else constant(gate)
            for other in spent:
                del values[other]
        return values

    def gradient(self, output: int, inputs: Mapping[str, Any]) -> dict[str, Any]:
        """The derivative of one gate by every symbol, from one pass forward and one back."""
        values = self.run({number: [] for number in self.program([output])}, inputs, Fraction)
        slopes: dict[int, Any] = defaultdict(Fraction, {output: Fraction(1)})
        result = dict.fromkeys(inputs, Fraction(0))
        for number in reversed(values):
            gate, slope = self.gates[number], slopes[number]
            if isinstance(gate, str):
                result[gate] = slope
            elif isinstance(gate, tuple):
                operation, left, right = gate
                by_left, by_right = _PARTIALS[operation](values[left], values[right])
                slopes[left] += slope * by_left
                slopes[right] += slope * by_right
        return result


_PARTIALS: dict[Any, Callable[[Any, Any], tuple[Any, Any]]] = {
    operator.add: lambda a, b: (1, 1),
    operator.mul: lambda a, b: (b, a),
    operator.truediv: lambda a, b: (1 / b, -a / b**2),
}


class Wire:
    """A value that records what is done to it."""

    __slots__ = ("circuit", "number")

    def __init__(self, circuit: Circuit, number: int) -> None:
        self.circuit = circuit
        self.number = number

    def _gate(self, operation: Callable[[Any, Any], Any], left: Operand, right: Operand) -> Wire:
        return self.circuit.wire((operation, self.circuit.number(left), self.circuit.number(right)))

    def __add__(self, other: Operand) -> Wire:
        return self if other == 0 else self._gate(operator.add, self, other)

    def __mul__(self, other: Operand) -> Operand:
        if other == 0:
            return other
        return self if other == 1 else self._gate(operator.mul, self, other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Operand:
        return self * -1

    def __truediv__(self, other: Operand) -> Operand:
        if isinstance(other, Wire):
            return self._gate(operator.truediv, self, other)
        return self * (1 / Fraction(other))

    def __rtruediv__(self, other: Operand) -> Wire:
        return self._gate(operator.truediv, other, self)

    def __pow__(self, exponent: int) -> Any:
        if exponent < 0:
            return 1 / self**-exponent
        if exponent == 0:
            return Fraction(1)
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half


Operand: TypeAlias = Wire | Fraction | int
