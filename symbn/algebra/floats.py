"""Floats whose error is proved. Only the operations that IEEE 754 rounds correctly are used."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

ROUNDING = 2.0**-53
LOG_ERROR = 8 * ROUNDING
"""`log` is off by at most this times 1 + |ln x|."""

_LN_2 = 0.6931471805599453


def log(values: NDArray[np.float64]) -> NDArray[Any]:
    """The logarithm of positive normal floats. NumPy's own makes no promise about its error.

    With x = m 2^e and z = (m - 1) / (m + 1), ln x = e ln 2 + 2 (z + z^3/3 + ...). As z^2 < 0.03, eleven terms
    leave less than one rounding. Computing the series costs 7 roundings of |ln m| < 0.35, and the rest costs 3
    of |ln x| + 0.35.
    """
    mantissa, exponent = np.frexp(values)
    low = mantissa < 0.5**0.5
    mantissa = np.ldexp(mantissa, low)
    z = (mantissa - 1) / (mantissa + 1)
    square, series = z * z, np.full_like(z, 1 / 21)
    for odd in range(19, 0, -2):
        series *= square
        series += 1 / odd
    return (exponent - low) * _LN_2 + 2 * z * series  # type: ignore[no-any-return]
