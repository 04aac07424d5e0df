"""Progress of long runs, as notices."""

import time

from symbn.errors import notice

_QUIET_SECONDS = 3


class Progress:
    """Silent unless the work takes more than a few seconds."""

    def __init__(self, label: str, total: int) -> None:
        self._label, self._total, self._done = label, total, 0
        self._last = time.monotonic()

    def advance(self, amount: int = 1) -> None:
        self._done += amount
        if time.monotonic() - self._last > _QUIET_SECONDS:
            self._last = time.monotonic()
            notice(f"{self._label}: {100 * self._done // self._total}%")
