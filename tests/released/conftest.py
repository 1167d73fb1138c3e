"""Files that a release saved. They are never written again."""

import os
from pathlib import Path

import pytest

from tests.conftest import need


@pytest.fixture(scope="session")
def saved():
    return Path(__file__).parents[1] / "fixtures" / "0.1.0"


@pytest.fixture(scope="session")
def saved_elsewhere():
    return Path(need(os.environ.get("SEGUE_RELEASED"), "SEGUE_RELEASED, a folder of files saved by releases"), "0.1.0")
