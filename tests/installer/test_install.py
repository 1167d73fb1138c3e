"""Installed away from the checkout, with no compiler and no torch, Segue makes music.

To need no network, the new environment links to this one's copies of the declared dependencies, and to nothing else.
"""

import os
import shutil
import subprocess
import sys
import tomllib
import venv
from importlib.metadata import distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from installer.smoke import check_music
from tests.conftest import need

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def link(requirements, folder):
    folder.mkdir(exist_ok=True)
    for requirement in map(Requirement, requirements):
        if requirement.marker is None or requirement.marker.evaluate({"extra": ""}):
            package = distribution(requirement.name)
            for name in {file.parts[0] for file in package.files} - {"..", "__pycache__", *os.listdir(folder)}:  # noqa: PTH208
                (folder / name).symlink_to(package.locate_file(name))
            link(package.requires or [], folder)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a commit, so that a file which git ignores is missed here too."""
    need(shutil.which("git") and (ROOT / ".git").exists(), "a git checkout")
    copy = tmp_path_factory.mktemp("repository")
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    run(*git, "init", cwd=copy)
    run(*git, f"--work-tree={ROOT}", "add", "--all", cwd=copy)
    run(*git, "commit", "--no-verify", "-m", "Snapshot", cwd=copy)
    run(*git, "checkout", ".", cwd=copy)
    return copy


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_segue_makes_music(repository, source, tmp_path):
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    link(project["project"]["dependencies"], next(home.glob("lib/python*/site-packages")))
    link(project["build-system"]["requires"], tmp_path / "builder")
    (home / "bin" / "git").symlink_to(shutil.which("git"))
    bare = {"PATH": str(home / "bin"), "HOME": str(tmp_path)}  # no compiler on it

    target = f"git+{repository.as_uri()}"
    if source == "wheel":  # by way of the source archive
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, repository, cwd=tmp_path)
        (target,) = tmp_path.glob("segue-*-py3-none-any.whl")
    pip = [sys.executable, "-m", "pip", "--python", home, "install", "--no-index", "--no-build-isolation"]
    run(*pip, target, env=bare | {"PYTHONPATH": str(tmp_path / "builder")}, cwd=tmp_path)

    run("segue", "continue", "-o", "demo.wav", env=bare, cwd=tmp_path)
    check_music(tmp_path / "demo.wav", 36)
    where = "import segue, importlib.util as u; print(segue.__file__, u.find_spec('torch'))"
    path, torch = run("python", "-c", where, env=bare, cwd=tmp_path).rsplit(maxsplit=1)
    assert (Path(path).is_relative_to(home), torch) == (True, "None")
    for command in (["train-mlm"], ["export-onnx", "model.pt"]):
        done = subprocess.run(command, env=bare, cwd=tmp_path, capture_output=True, text=True)
        assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
        assert "[train]" in done.stderr
