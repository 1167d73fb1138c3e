import pytest

from segue_host import Studio
from tests.support.card import start  # noqa: F401


@pytest.fixture
def notices():
    return []


@pytest.fixture
def studio(notices):
    with Studio(notices.append) as studio:
        yield studio


@pytest.fixture
def forgiving_studio(notices):
    """As the window has it."""
    with Studio(notices.append, carry_on=True) as studio:
        yield studio
