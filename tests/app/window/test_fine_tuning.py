"""Fine-tuning from the Model menu, with the real trainer."""

import pytest

from segue.midi import write_midi
from segue_app.window import folders
from segue_app.window.controllers import fine_tuning
from tests.conftest import need
from tests.support.hands import answer_with, errors, settle, until


@pytest.fixture(autouse=True)
def train_extra():
    need(fine_tuning.available(), "the train extra")


def fine_tune(window, folder):
    answer_with(folder)
    window.commands.actions["fine_tune"].trigger()


def test_a_folder_of_songs_becomes_the_model(working, tmp_path):
    (folder := tmp_path / "My songs").mkdir()
    for number, take in enumerate(working.document.work.takes[:2]):
        write_midi(take.song.clip, folder / f"{number}.mid")
    fine_tune(working, folder)
    assert working.commands.actions["fine_tune"].text() == "Stop &fine-tuning"
    until(lambda: not working.notices.shown[-1].text.startswith("Fine-tuning on"), 600)
    assert not errors(working)
    working.notices.shown[-1].offer.click()
    working.composer.generate()
    settle(working)
    assert working.document.work.model_path == str(folders.models() / "My songs.onnx")
    assert not errors(working)


def test_an_empty_folder_gets_the_trainers_sentence(window, tmp_path):
    (folder := tmp_path / "Empty").mkdir()
    fine_tune(window, folder)
    (error,) = until(lambda: errors(window), 300)
    assert error.startswith("Fine-tuning stopped. Training needs") and error.endswith("found 0.")
