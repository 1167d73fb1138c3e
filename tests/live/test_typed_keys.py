"""The computer's keys play by where they lie."""

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent

from segue_app.window.live.typed_keys import place_of

E_FLAT, B, OCTAVE_DOWN = 3, 11, 18


def key_event(letter, scan_code, virtual_key):
    return QKeyEvent(QEvent.Type.KeyPress, ord(letter), Qt.KeyboardModifier.NoModifier, scan_code, virtual_key, 0)


@pytest.mark.parametrize(
    ("system", "letter", "scan_code", "virtual_key", "place"),
    [
        ("win32", "Q", 0x1E, ord("Q"), 0),  # on AZERTY
        ("win32", "A", 0x10, ord("A"), None),
        ("win32", "Y", 0x2C, ord("Y"), OCTAVE_DOWN),  # on QWERTZ
        ("win32", "J", 0x24, ord("J"), B),
        ("darwin", "Q", 1, 0x00, 0),
        ("darwin", "A", 1, 0x0C, None),
        ("darwin", "Y", 1, 0x06, OCTAVE_DOWN),
        ("darwin", "E", 1, 0x0E, E_FLAT),
        ("linux", "E", 0, 0, E_FLAT),  # from an on-screen keyboard
    ],
)
def test_each_systems_codes_give_the_same_places(system, letter, scan_code, virtual_key, place):
    assert place_of(key_event(letter, scan_code, virtual_key), system) == place
