"""Whole runs of `train-mlm`."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from torch.nn.utils import parameters_to_vector

from benchmarks.fine_tuning import new_songs, producers_chords, write_loops
from segue.model import DEFAULT_MODEL, Model
from segue_export.cli import main as export_onnx
from segue_training import fitting
from segue_training.checkpoint import load_checkpoint
from segue_training.cli import main
from segue_training.corpora import own
from segue_training.machine import Machine, open_machine
from segue_training.recipe import load_recipe
from segue_training.train import train
from tests.support.tunes import sheets, small_corpus, write_recipe, write_song

KILLED_AFTER_EPOCH_2 = """
import os, sys
from segue_training import cli, fitting
fitting.say = lambda machine, line: line.startswith("Epoch 2") and os.kill(os.getpid(), 9)
cli.main(sys.argv[1:])
"""


def report(path):
    return json.loads(path.with_suffix(".json").read_text())


def weights(path):
    return load_checkpoint(path).modules.state_dict()


def command(songs, recipe, output):
    return [str(songs), "--from-scratch", "--recipe", recipe, "--device", "cpu", "-o", str(output)]


def test_a_killed_run_resumes_to_the_very_same_weights(songs, tmp_path, capsys):
    recipe = write_recipe(tmp_path / "tiny.toml", epochs=4, averaged=0.75)
    whole, cut = tmp_path / "whole.pt", tmp_path / "cut.pt"
    again = [*command(songs, recipe, cut), "--force"]
    assert subprocess.run([sys.executable, "-c", KILLED_AFTER_EPOCH_2, *again]).returncode and not cut.exists()
    assert main([*command(songs, recipe, cut), "--seed", "1"]) == 1
    assert "other data or settings" in capsys.readouterr().err
    assert main(again) == 0
    assert "Resuming the sequence after epoch 2." in capsys.readouterr().out
    assert main(command(songs, recipe, whole)) == 0
    torch.testing.assert_close(weights(cut), weights(whole), rtol=0, atol=0)
    assert sorted(path.name for path in tmp_path.glob("cut*")) == ["cut.json", "cut.png", "cut.pt"]


def test_ctrl_c_pauses_and_force_drops_the_progress_of_other_settings(songs, tmp_path, monkeypatch, capsys):
    def interrupt(machine, line):
        if line.startswith("Epoch 1"):
            raise KeyboardInterrupt

    arguments = command(songs, write_recipe(tmp_path / "tiny.toml"), tmp_path / "model.pt")
    with monkeypatch.context() as patch:
        patch.setattr("segue_training.fitting.say", interrupt)
        assert main(arguments) == 130
    assert "same command to resume" in capsys.readouterr().err
    assert (tmp_path / "model.sequence.resume").exists()
    assert main([*arguments, "--seed", "1", "--force"]) == 0
    assert "Epoch 1/2" in capsys.readouterr().out


def test_the_best_epoch_is_kept_and_not_the_last(tmp_path):
    """Validation is in another key, so that learning more of the training tunes does harm."""
    recipe, corpus = load_recipe(write_recipe(tmp_path / "tiny.toml", epochs=6)), small_corpus()
    held_out = corpus.split("valid")[0]
    melody = tuple(note._replace(pitch=note.pitch + 1) for note in held_out.sheet.melody)
    chords = tuple(span._replace(chord=span.chord.transposed(1)) for span in held_out.sheet.chords)
    foreign = replace(held_out, sheet=replace(held_out.sheet, melody=melody, chords=chords))
    corpus = replace(corpus, pieces=[*corpus.split("train"), foreign])
    kept = train(recipe, corpus, tmp_path / "model.pt", Machine()).metrics["valid"]["loss"]
    losses = [epoch["valid_loss"] for epoch in report(tmp_path / "model.pt")["history"]]
    assert kept == min(losses) < losses[-1]


def test_the_last_epochs_are_averaged_over_their_steps(tmp_path, monkeypatch):
    teach, steps = fitting.teach, []

    def watched(course, module, optimizers, machine, epoch):
        for progress in teach(course, module, optimizers, machine, epoch):
            steps.extend([parameters_to_vector(module.parameters()).detach()] * (epoch > 2))
            yield progress

    monkeypatch.setattr(fitting, "teach", watched)
    recipe = load_recipe(write_recipe(tmp_path / "tiny.toml", epochs=4, averaged=0.5))
    kept = parameters_to_vector(train(recipe, small_corpus(), tmp_path / "model.pt", Machine()).network.parameters())
    assert torch.allclose(kept, torch.stack(steps).mean(0), atol=1e-5)
    assert not torch.allclose(kept, steps[-1], atol=1e-3)


def test_the_harmonizer_and_the_overview_learn_the_chords(tmp_path):
    small = {"epochs": 15, "batch_size": 64, "learning_rate": 0.01, "dropout": 0, "input_dropout": 0}
    recipe = load_recipe("studio").changed(
        network={"units": 8},
        training={"epochs": 1},
        harmonizer=small | {"members": 1, "units": [16]},
        overview=small | {"units": 16, "batch_size": 2, "transposed": 0},
    )
    metrics = train(recipe, small_corpus(40), tmp_path / "model.pt", Machine()).metrics
    assert min(metrics[name]["test"]["triad_accuracy"] for name in ("harmonizer", "overview")) > 0.8


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_two_processes_learn_what_one_does(songs, tmp_path):
    recipe = write_recipe(tmp_path / "tiny.toml", dropout=0, muon="false")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    printed = subprocess.check_output(
        [sys.executable, *torchrun, "-m", "segue_training.cli", *command(songs, recipe, tmp_path / "two.pt")],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
        text=True,
    )
    assert printed.count("Epoch 1/") == 1
    assert main(command(songs, recipe, tmp_path / "one.pt")) == 0
    one, two = (torch.cat([w.flatten() for w in weights(tmp_path / name).values()]) for name in ("one.pt", "two.pt"))
    assert (two - one).abs().mean() < 1e-3  # bfloat16 rounds each half of a batch on its own
    one, two = ([row["train_loss"] for row in report(tmp_path / name)["history"][1:]] for name in ("one", "two"))
    assert two == pytest.approx(one, rel=1e-3) and one[1] < 0.9 * one[0]


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("name", ["paper", "recall", "studio"])
def test_cuda_learns_what_the_cpu_does(name, tmp_path):
    recipe = load_recipe(name).changed(network={"input_dropout": 0, "hidden_dropout": 0}, training={"epochs": 2})
    losses = {}
    for device in ("cpu", "cuda"):
        with open_machine(device) as machine:
            train(recipe, small_corpus(), tmp_path / f"{device}.pt", machine)
        losses[machine.device.type] = [epoch["valid_loss"] for epoch in report(tmp_path / device)["history"]]
    assert losses["cuda"] == pytest.approx(losses["cpu"], rel=0.05)
    assert load_checkpoint(tmp_path / "cuda.pt").metrics["valid"]["loss"] < losses["cuda"][0]


def test_fine_tuning_lowers_the_held_out_loss_and_the_result_plays(songs, tmp_path, capsys):
    folder, output = shutil.copytree(songs, tmp_path / "my songs"), tmp_path / "mine.pt"
    tunes = sheets(10)
    write_song(replace(tunes[8], chords=()), folder / "melody alone.MID")
    write_song(replace(tunes[9], melody=()), folder / "chords.mid")
    write_song(tunes[9].excerpt(0, 1), folder / "riff.mid")
    shutil.copy(folder / "song 0.mid", folder / "song 0_final.mid")
    (folder / "notes.mid").write_text("not music")
    assert main([str(folder), "--epochs", "2", "-o", str(output)]) == 0
    printed, found = capsys.readouterr().out, report(output)
    skipped = [line for line in printed.splitlines() if line.startswith("Skipped")]
    reasons = ["notes.mid", "riff.mid has neither 4 bars", "same melody as song 0.mid"]
    assert all(reason in line for reason, line in zip(reasons, skipped, strict=True))
    assert found["pieces"] in [{"train": 8 + sung, "valid": 1, "test": 1} for sung in (0, own.SUNG_TAKES)]
    assert re.search(r"^chords.mid: 8 bars in \w+ \w+, no melody, [A-G]", printed, re.MULTILINE)
    assert re.search(r"^melody alone.MID: 8 bars in \w+ \w+, a melody of 64 notes, no chords$", printed, re.MULTILINE)
    assert found["test"]["loss"] < found["before"]["loss"]
    assert f"{found['before']['loss']:.4f} before, {found['test']['loss']:.4f} after" in printed
    assert export_onnx([str(output)]) == 0
    mine, default = Model(output.with_suffix(".onnx")).info, Model(DEFAULT_MODEL).info
    assert (mine.jobs, mine.credits[:-1]) == (default.jobs, default.credits)


def test_a_song_with_a_break_is_held_out_whole(tmp_path):
    for number, sheet in enumerate(sheets(8, bars=12)):
        melody = tuple(n for n in sheet.melody if not sheet.bars[4].start_pulse <= n[0] < sheet.bars[8].start_pulse)
        write_song(replace(sheet, melody=melody), tmp_path / f"{number}.mid")
    pieces = own.own_corpus([tmp_path], None, print).pieces
    assert len(pieces) == 16 and len({(piece.name, piece.split) for piece in pieces}) == 8
    assert {piece.split for piece in pieces} == {"train", "valid", "test"}


@pytest.mark.skipif(sys.platform != "linux", reason="asks GNU OpenMP")
def test_threads_do_not_spin_while_they_wait(tmp_path):
    command = [sys.executable, "-m", "segue_training.cli", "--recipe", "absent"]
    done = subprocess.run(command, env={"OMP_DISPLAY_ENV": "VERBOSE"}, cwd=tmp_path, capture_output=True, text=True)
    assert "GOMP_SPINCOUNT = '0'" in done.stderr


def test_a_run_leaves_the_programs_arithmetic_as_it_found_it():
    with open_machine("cpu"):
        pass
    assert sys.float_info.min / 2 > 0


def test_fine_tuning_on_loops_with_no_melody_changes_the_takes(tmp_path):
    write_loops(tmp_path)
    assert main([str(tmp_path), "-o", str(tmp_path / "mine.pt")]) == 0
    assert export_onnx([str(tmp_path / "mine.pt")]) == 0
    before, after = (producers_chords(new_songs(Model(path), 24)) for path in (None, tmp_path / "mine.onnx"))
    assert after > before + 0.2
