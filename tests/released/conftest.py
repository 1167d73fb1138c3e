"""Files that a release saved. They are never written again."""

import os
from pathlib import Path

import pytest

from tests.conftest import need

RELEASES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(scope="session")
def saved():
    return RELEASES / "0.1.0"


@pytest.fixture(scope="session")
def saved_0_2():
    return RELEASES / "0.2.0"


@pytest.fixture(scope="session")
def saved_elsewhere():
    return Path(need(os.environ.get("SEGUE_RELEASED"), "SEGUE_RELEASED, a folder of files saved by releases"), "0.1.0")
