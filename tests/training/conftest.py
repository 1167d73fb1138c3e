import pytest

from segue_training.corpora.corpus import public_corpus
from segue_training.recipe import load_recipe
from tests.support.tunes import sheets, write_song


@pytest.fixture(scope="session")
def nottingham(corpora):
    return public_corpus(load_recipe("paper").data)


@pytest.fixture(scope="session")
def songs(tmp_path_factory):
    """A folder of eight MIDI files."""
    folder = tmp_path_factory.mktemp("songs")
    for number, sheet in enumerate(sheets(8)):
        write_song(sheet, folder / f"song {number}.mid")
    return folder
