import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=80, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("deep", settings.get_profile("quick"), derandomize=False, max_examples=3000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture
def shared():
    """The folder of public networks and notes beside the checkout. It is not part of the project."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "networks").is_dir():
        pytest.skip("there is no ../shared folder of sample files")
    return folder


@pytest.fixture
def compiled(tmp_path):
    """Gives the log of pdflatex, which must succeed."""
    if not shutil.which("pdflatex") and not os.environ.get("CI"):
        pytest.skip("pdflatex is not installed")

    def compiled(document):
        (tmp_path / "page.tex").write_text(document, encoding="utf-8")
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "page.tex"]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert run.returncode == 0, run.stdout[-1500:]
        return run.stdout

    return compiled
