"""Building a PDF."""

import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from symbn.errors import SymbnError

_INSTALL = "install TeX Live or MiKTeX (on Debian: texlive-latex-base, texlive-latex-recommended and texlive-pictures)"


def compile_pdf(document: str) -> bytes:
    program = shutil.which("pdflatex")
    if not program:
        raise SymbnError(f"a PDF needs pdflatex; {_INSTALL}, or write a .tex file")
    with TemporaryDirectory() as folder:
        Path(folder, "page.tex").write_text(document, encoding="utf-8")
        command = [program, "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "page.tex"]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)
        if run.returncode:
            complaint = re.search(r"^! (.*)", run.stdout, re.M)
            cause = complaint[1] if complaint else "it stopped"
            fix = _INSTALL if "not found" in cause else "check any LaTeX that you gave for names"
            raise SymbnError(f"pdflatex failed: {cause.rstrip('.')}; {fix}")
        return Path(folder, "page.pdf").read_bytes()
