"""Where results and errors go."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from typer import Exit, echo

from symbn.cli.options import ENDINGS, Format
from symbn.errors import LimitError, SymbnError, listing

if TYPE_CHECKING:
    from symbn.api.result import Result


@contextmanager
def reporting_errors() -> Iterator[None]:
    try:
        yield
    except SymbnError as error:
        echo(f"error: {error}", err=True)
        raise Exit(3 if isinstance(error, LimitError) else 2) from None


@dataclass(frozen=True)
class Destination:
    format: Format
    path: Path | None
    standalone: bool

    @staticmethod
    def of(format: Format | None, path: Path | None, standalone: bool) -> Destination:
        """Settled before any work is done."""
        implied = ENDINGS.get(path.suffix.lower()) if path else None
        if path and path.suffix and not implied and (not format or path.suffix.lower() in _NOT_TEXT):
            raise SymbnError(f"cannot write {path}; use a name that ends in one of {listing(ENDINGS)}")
        format = format or implied or (Format.latex if standalone else Format.text)
        if standalone and format is not Format.latex:
            raise SymbnError("--standalone makes a LaTeX document; leave it out, or use --format latex")
        return Destination(format, path, standalone)

    def write(self, result: Result, **display: Any) -> None:
        from symbn.formats.files import write_whole

        content = getattr(result, self.format)(**display, **({"standalone": True} if self.standalone else {}))
        if self.path:
            write_whole(self.path, f"{content}\n".encode())
        else:
            echo(content)


_NOT_TEXT = {".pdf", ".png", ".svg", ".bn", ".bif", ".gz"}
