"""The command behind docs/paper.md, on the openings of a few tunes."""

import re
import shutil
from dataclasses import replace

import pytest

from segue.errors import SegueError
from segue_training import report
from segue_training.corpora import nottingham as reader
from tools.paper import __main__ as paper


def test_one_command_fills_the_page_and_trains_nothing_twice(nottingham, tmp_path, monkeypatch):
    few = [piece for split in ("train", "valid", "test") for piece in nottingham.split(split)[:3]]
    few = [replace(piece, sheet=piece.sheet.excerpt(0, 6)) for piece in few]
    monkeypatch.setattr("tools.paper.runs.public_corpus", lambda data: replace(nottingham, pieces=few))
    clips = [(split, clip) for split, clip in reader.clips() if clip.name in {piece.name for piece in few}]
    monkeypatch.setattr(reader, "clips", lambda: clips)
    monkeypatch.setattr(report, "save_plot", lambda path, history: None)  # most of so short a run's time
    page = shutil.copy(paper.ROOT / "docs" / "paper.md", tmp_path / "page.md")
    published = page.read_text("utf-8")

    def run(epochs):
        paper.run(paper.parser().parse_args([f"--runs={tmp_path / 'runs'}", f"--page={page}", f"--epochs={epochs}"]))
        return page.read_text("utf-8"), {path: path.stat().st_mtime_ns for path in tmp_path.glob("runs/*.json")}

    written, reports = run(1)
    ours, theirs = (re.findall("<!-- .*?<!-- end -->", text, re.DOTALL) for text in (written, published))
    assert len(ours) == len(paper.TABLES) and all(map(str.__ne__, ours, theirs)) and "nan" not in "".join(ours)
    assert {path.name for path in tmp_path.glob("page/*")} == set(re.findall(r"\(paper/(\w+\.png)\)", written))
    monkeypatch.setattr(paper, "FIGURES", ())
    assert run(1) == (written, reports)
    with pytest.raises(SegueError, match="trained with other settings"):
        run(2)
