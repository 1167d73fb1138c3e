"""On Windows no test plugin has an editor, so a plain window stands in. test_editor.py has the real thing on X11."""

import ctypes
import sys

from segue_host.plugins.titles import name_windows

if sys.platform == "win32":
    from ctypes import wintypes

    def test_a_window_is_named_and_its_title_bar_brought_onto_the_screen():
        user = ctypes.WinDLL("user32")
        user.CreateWindowExW.restype = wintypes.HWND
        window = wintypes.HWND(user.CreateWindowExW(0, "STATIC", "Pedalboard", 0, 0, -30, 200, 100, *[None] * 4))
        name_windows("Sÿnth")
        title, place = ctypes.create_unicode_buffer(32), wintypes.RECT()
        user.GetWindowTextW(window, title, len(title))
        user.GetWindowRect(window, ctypes.byref(place))
        user.DestroyWindow(window)
        assert title.value == "Sÿnth" and place.top > 0
