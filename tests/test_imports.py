"""Imports between the five packages go one way, and the light ones stay light."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = {
    "segue": "runtime",
    "segue_training": "training",
    "segue_export": "export",
    "segue_host": "plugin_host",
    "segue_app": "plugin_host",
}
GUARDED = {*FOLDERS, "torch", "onnx", "music21", "matplotlib", "PySide6", "pedalboard", "sounddevice"}
ALLOWED = {
    "segue": set(),
    "segue_training": {"segue", "torch", "onnx", "music21", "matplotlib"},
    "segue_export": {"segue", "segue_training", "torch", "onnx"},
    "segue_host": {"segue", "pedalboard", "sounddevice"},
    "segue_app": {"segue", "segue_host", "PySide6"},
}


def imported(path):
    """The top-level packages that a file imports, inside functions too."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.split(".")[0]


@pytest.mark.parametrize("package", FOLDERS)
def test_a_package_imports_only_what_it_rests_on(package):
    found = {(str(path), name) for path in (ROOT / FOLDERS[package] / package).rglob("*.py") for name in imported(path)}
    assert found
    assert {(path, name) for path, name in found if name in GUARDED - ALLOWED[package] - {package}} == set()
