"""Which reader a file goes to, and writing files whole or not at all."""

import gzip
import os
import shutil
import zlib
from collections.abc import Callable
from importlib import resources
from pathlib import Path
from tempfile import TemporaryDirectory

from symbn import limits
from symbn.errors import SymbnError, choices, listing
from symbn.formats import bif, bn
from symbn.model.model import Model

READERS: dict[str, Callable[[str, str, bool], Model]] = {".bn": bn.read, ".bif": bif.read}
_EXAMPLES = resources.files("symbn") / "examples"


def ending(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_text(path: Path) -> str:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            content: str = file.read(limits.FILE.value + 1)
    except UnicodeError:
        raise SymbnError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except (OSError, EOFError, zlib.error) as error:
        raise SymbnError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    limits.FILE.check(len(content), str(path))
    return content


def load(path: Path, normalise: bool = False) -> Model:
    if ending(path) not in READERS:
        raise SymbnError(f"cannot tell the format of {path}; its name must end in one of {listing(READERS)}")
    return READERS[ending(path)](read_text(path), str(path), normalise)


def example_names() -> list[str]:
    return sorted(file.name.removesuffix(".bn") for file in _EXAMPLES.iterdir() if file.name.endswith(".bn"))


def example(name: str) -> Model:
    if name not in example_names():
        raise SymbnError(f"unknown example {name}; {choices(str(name), example_names(), 'examples')}")
    return bn.read((_EXAMPLES / f"{name}.bn").read_text(encoding="utf-8"), name)


def save(model: Model, path: Path) -> None:
    if ending(path) != ".bn":
        raise SymbnError(f"cannot write {path}; a model is saved to a name that ends in .bn")
    content = bn.write(model).encode()
    write_whole(path, gzip.compress(content, mtime=0) if path.suffix.lower() == ".gz" else content)


def write_whole(path: Path, content: bytes) -> None:
    """An earlier file stays as it was until the new one is complete."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(content)  # a pipe or a device must not be replaced
            return
        target = path.resolve()
        with TemporaryDirectory(dir=target.parent, prefix=".symbn-") as folder:
            draft = Path(folder, "draft")
            draft.write_bytes(content)
            if target.exists():
                shutil.copymode(target, draft)
            os.replace(draft, target)
    except OSError as error:
        raise SymbnError(f"cannot write {path}: {error.strerror}") from None
