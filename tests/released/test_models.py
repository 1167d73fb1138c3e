"""Released models read the same inputs and give the same outputs, and released checkpoints still export."""

import numpy as np
import pytest

import segue
from segue.encoding.conditioning import conditioning
from segue.encoding.grid import Grid
from segue.encoding.plans import Trait, measure, open_plan
from segue.encoding.scene import Scene
from segue.encoding.surroundings import surroundings
from segue.music.sheet import ChordSpan, LeadSheet, MelodyNote, Section
from segue_export import cli


@pytest.fixture(scope="module")
def golden(saved):
    return dict(np.load(saved / "model.npz"))


@pytest.fixture(scope="module")
def model(saved):
    return segue.Model(saved / "model.onnx", "cpu")


def test_a_sheet_is_told_to_a_format_1_model_as_it_was(model, golden):
    spans = zip(golden["chords"].tolist(), golden["qualities"].tolist(), strict=True)
    empty = LeadSheet().with_more_bars(4)
    sheet = LeadSheet(
        empty.bars,
        empty.end_pulse,
        tuple(MelodyNote(*note) for note in golden["melody"].tolist()),
        tuple(ChordSpan(start, end, segue.Chord(root, quality)) for (start, end, root), quality in spans),
    )
    vocabulary, grid = model.vocabulary, Grid.of(sheet)
    tokens = vocabulary.encode(sheet, vocabulary.shift_for(sheet))
    plan = open_plan()
    plan[[Trait.PACE, Trait.CHORD_PACE, Trait.REPEATS]] = 1.2, 0.3, 0.25
    scene = Scene(vocabulary, grid, tokens, golden["known"], style="pop", mode="minor", ends=True, plan=plan)
    assert np.array_equal(tokens, golden["tokens"])
    assert np.allclose(conditioning(scene, model.info.conditioning), golden["conditioning"], atol=1e-6)
    assert np.array_equal(conditioning(scene, ["counters"]), golden["counters"])
    assert np.allclose(surroundings(scene, np.flatnonzero(grid.on_beat)), golden["surroundings"], atol=1e-6)


def plays_as_it_did(model, golden):
    played = model.run(model.initial_state(), golden["tokens"], golden["conditioning"], int8=False)
    return np.allclose(played.logits[:, 0], golden["logits"], atol=1e-4) and np.allclose(
        model.chord_guesses(golden["surroundings"]), golden["chord_hints"], atol=1e-2
    )


def test_the_model_gives_the_same_outputs(model, golden):
    assert plays_as_it_did(model, golden)


def test_the_model_does_every_job(model):
    song = segue.hear(segue.demo_clip())
    (longer,) = segue.continue_song(song, 2, model=model, seed=1)
    assert longer.song.sheet.melody[-1].start_pulse >= song.sheet.end_pulse
    assert segue.harmonize(song, model=model, seed=1)[0].song.sheet.chords != song.sheet.chords
    assert segue.write_melody(song, model=model, seed=1)[0].song.sheet.melody != song.sheet.melody


def test_the_checkpoint_exports_to_the_same_model(saved, golden, tmp_path):
    assert not cli.main([str(saved / "model.pt"), "-o", str(tmp_path / "model.onnx")])
    assert plays_as_it_did(segue.Model(tmp_path / "model.onnx", "cpu"), golden)


def test_a_checkpoint_from_elsewhere_exports_and_plays(saved_elsewhere, tmp_path):
    assert not cli.main([str(saved_elsewhere / "model.pt"), "-o", str(tmp_path / "model.onnx")])
    song = segue.hear(segue.demo_clip())
    (take,) = segue.continue_song(song, 2, model=segue.Model(tmp_path / "model.onnx"), seed=1)
    assert take.song.sheet.melody[-1].start_pulse >= song.sheet.end_pulse


def test_a_scene_is_told_to_a_format_2_model_as_it_was(saved_0_2):
    model, golden = segue.Model(saved_0_2 / "model.onnx", "cpu"), np.load(saved_0_2 / "model.npz")
    grid, sections = Grid.of(LeadSheet().with_more_bars(4)), (Section("Verse", 0, 3), Section("Chorus", 3, 11))
    scene = Scene(model.vocabulary, grid, golden["tokens"], golden["known"], False, "jazz", "dorian", sections, True)
    assert np.allclose(conditioning(scene, model.info.conditioning), golden["conditioning"], atol=1e-6)
    assert np.allclose(measure(scene.tokens, grid, grid.bar // 4, model.vocabulary), golden["plan"], atol=1e-5)
    assert np.array_equal(model.phrasebook.traits, golden["phrase"], equal_nan=True)


@pytest.mark.parametrize("name", ["model.onnx", "model.pt"])
def test_format_2_gives_the_same_outputs(saved_0_2, name, tmp_path):
    path, golden = saved_0_2 / name, np.load(saved_0_2 / "model.npz")
    if path.suffix == ".pt":
        assert not cli.main([str(path), "-o", str(tmp_path / "model.onnx")])
        path = tmp_path / "model.onnx"
    model = segue.Model(path, "cpu")
    played = model.run(model.initial_state(), golden["tokens"], golden["conditioning"], int8=False, plan=golden["plan"])
    assert np.allclose(played.logits[:, 0], golden["logits"], atol=1e-4)
    assert np.allclose(model.chord_guesses(golden["surroundings"], in_order=True), golden["chord_hints"], atol=1e-2)
