"""Gives an editor's window its plugin's name, where pedalboard calls every one "Pedalboard"."""

import ctypes
import os
import sys
from ctypes import POINTER, byref, c_char_p, c_int, c_long, c_uint, c_ulong, c_void_p

if sys.platform == "win32":
    from ctypes import wintypes

    _KEEP_SIZE_AND_ORDER, _MARGIN = 0x1 | 0x4, 60

    def name_windows(title: str) -> None:
        """This thread's. They open with the title bar above the screen, so they are moved down too."""
        user, found = ctypes.WinDLL("user32"), list[wintypes.HWND]()

        @ctypes.WINFUNCTYPE(wintypes.BOOL, wintypes.HWND, wintypes.LPARAM)
        def visit(handle: int, _: int) -> bool:
            text = ctypes.create_unicode_buffer(16)
            user.GetWindowTextW(wintypes.HWND(handle), text, len(text))
            if text.value == "Pedalboard":
                found.append(wintypes.HWND(handle))
            return True

        user.EnumThreadWindows(ctypes.windll.kernel32.GetCurrentThreadId(), visit, 0)
        for window in found:
            user.SetWindowTextW(window, title)
            user.SetWindowPos(window, None, _MARGIN, _MARGIN, 0, 0, _KEEP_SIZE_AND_ORDER)

elif sys.platform == "darwin":

    def name_windows(title: str) -> None:
        runtime = ctypes.CDLL("/usr/lib/libobjc.A.dylib")
        runtime.objc_getClass.restype = runtime.sel_registerName.restype = c_void_p

        def send(to: int, message: bytes, *arguments: int | bytes) -> int:
            call = ctypes.CFUNCTYPE(c_void_p, *[c_void_p] * (2 + len(arguments)))(("objc_msgSend", runtime))
            return int(call(to, runtime.sel_registerName(message), *arguments) or 0)

        text = send(runtime.objc_getClass(b"NSString"), b"stringWithUTF8String:", title.encode())
        windows = send(send(runtime.objc_getClass(b"NSApplication"), b"sharedApplication"), b"windows")
        for index in range(send(windows, b"count")):
            send(send(windows, b"objectAtIndex:", index), b"setTitle:", text)

else:
    _CARDINAL, _DEEPEST = 6, 3  # a window manager wraps a window in a frame or two

    def name_windows(title: str) -> None:
        """This process's top windows."""
        x = ctypes.CDLL("libX11.so.6")
        x.XOpenDisplay.restype = c_void_p
        x.XInternAtom.restype = x.XDefaultRootWindow.restype = c_ulong
        display = c_void_p(x.XOpenDisplay(None))

        def atom(name: bytes) -> c_ulong:
            return c_ulong(x.XInternAtom(display, c_char_p(name), False))

        def is_ours(window: c_ulong) -> bool:
            count, value = c_ulong(), POINTER(c_ulong)()
            answers = (byref(c_ulong()), byref(c_int()), byref(count), byref(c_ulong()), byref(value))
            x.XGetWindowProperty(display, window, owner, c_long(0), c_long(1), False, c_ulong(_CARDINAL), *answers)
            ours = bool(count.value) and value[0] == os.getpid()
            x.XFree(value)
            return ours

        def ours_under(parent: c_ulong, depth: int) -> list[c_ulong]:
            count, children = c_uint(), POINTER(c_ulong)()
            x.XQueryTree(display, parent, byref(c_ulong()), byref(c_ulong()), byref(children), byref(count))
            windows = [c_ulong(children[index]) for index in range(count.value)]
            x.XFree(children)
            return [
                found
                for window in windows
                for found in ([window] if is_ours(window) else ours_under(window, depth - 1) if depth else [])
            ]

        if not display:
            return
        owner, text = atom(b"_NET_WM_PID"), title.encode()
        found = ours_under(c_ulong(x.XDefaultRootWindow(display)), _DEEPEST)
        for window in found:
            for name in (b"WM_NAME", b"_NET_WM_NAME"):
                x.XChangeProperty(display, window, atom(name), atom(b"UTF8_STRING"), 8, 0, text, len(text))
        x.XCloseDisplay(display)
