"""Each test has a home of its own, with the plugin installed in it."""

from contextlib import closing

import pytest

from segue_host.bridge import installing
from tests.conftest import need
from tests.support import daw as support


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "Zoë's home"
    folder.mkdir()
    for name, value in support.home_variables(folder).items():
        monkeypatch.setenv(name, value)
    return folder


@pytest.fixture
def bundle(home):
    need((installing.built_folder() / "Segue.vst3").exists(), "the plugin: make -C plugin_host/daw_plugin")
    return support.install_plugin()


@pytest.fixture
def daw(bundle):
    with closing(support.Daw(bundle)) as made:
        yield made


@pytest.fixture
def app_end(bundle):
    with support.app() as made:
        yield made
