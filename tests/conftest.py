import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=80,
    database=None,
    suppress_health_check=list(HealthCheck),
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
