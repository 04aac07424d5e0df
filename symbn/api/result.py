"""What all results share: they show themselves in every format."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from symbn.errors import SymbnError
from symbn.render import writers
from symbn.render.document import DIGITS, Block


@dataclass(frozen=True)
class Display:
    reasons: bool = False
    digits: int = DIGITS

    def __post_init__(self) -> None:
        if not isinstance(self.digits, int) or not 1 <= self.digits <= 100_000:
            raise SymbnError(f"digits must be a whole number from 1 to 100000, not {self.digits}")


class Result(ABC):
    """Each format takes `digits`, for decimals, and `reasons`, for the steps of a derivation."""

    __slots__ = ()

    @abstractmethod
    def _blocks(self, display: Display) -> Iterable[Block]: ...

    @abstractmethod
    def _data(self, display: Display) -> dict[str, Any]: ...

    def text(self, *, reasons: bool = False, digits: int = DIGITS) -> str:
        return writers.Plain()(self._blocks(Display(reasons, digits)))

    def latex(self, *, reasons: bool = False, digits: int = DIGITS, standalone: bool = False) -> str:
        """A fragment that needs `amsmath`, or with `standalone` a whole document."""
        fragment = writers.Tex()(self._blocks(Display(reasons, digits)))
        return writers.standalone(fragment) if standalone else fragment

    def markdown(self, *, reasons: bool = False, digits: int = DIGITS) -> str:
        return writers.Markdown()(self._blocks(Display(reasons, digits)))

    def json(self, *, reasons: bool = False, digits: int = DIGITS) -> str:
        return json.dumps(self._data(Display(reasons, digits)), indent=2, ensure_ascii=False)

    def __repr__(self) -> str:
        return self.text()

    def _repr_markdown_(self) -> str:
        return self.markdown()


class ByName(dict[str, Any]):
    """Values by the name of a parameter or an entry. Its symbol finds it too."""

    def __missing__(self, key: Any) -> Any:
        name = "".join(str(getattr(key, "name", key)).split())
        for other, value in self.items():
            if "".join(other.split()) == name:
                return value
        raise KeyError(key)
