"""Where the bundle starts: as the `segue` command, or as the child process that hosts one plugin."""

import ctypes.util
import io
import os
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

ERROR_ICON = 0x10
SPARES = Path(__file__).parent / "spare"  # on no search path, so that these never shadow the system's


def load(name: str, *needs: str) -> str:
    """Load the system's library or, if it has none, the spare one after what that `needs`."""
    try:
        ctypes.CDLL(name)
    except OSError:
        for needed in needs:
            load(*needed.split())
        name = str(SPARES / name)
        ctypes.CDLL(name)
    return name


def prefer_system_libraries() -> None:
    # This process has its search path already. Programs that it starts get the user's back.
    os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")
    if (SPARES / "libatomic.so.1").exists():
        load("libatomic.so.1")
    find_library = ctypes.util.find_library

    def find_portaudio(name: str) -> str | None:
        """sounddevice asks this way, and the standard answer knows only the system's folders."""
        return load("libportaudio.so.2", "libjack.so.0 libdb-5.3.so") if name == "portaudio" else find_library(name)

    ctypes.util.find_library = find_portaudio


def prepare_qt() -> None:
    """Only where it is used: it is slow to load, and a plugin or a file manager may need a Qt of its own."""
    import_module("pyi_rth_pyside6")
    for name in "QT_PLUGIN_PATH", "QML2_IMPORT_PATH":  # the hook also tells Qt its folder in a way that stays here
        del os.environ[name]
    if os.environ.get("QT_QPA_PLATFORM", "").startswith("wayland"):  # the bundle draws through XWayland
        os.environ["QT_QPA_PLATFORM"] = "xcb"


def without_a_console(main: Callable[[], int]) -> int:
    """Windows gives `Segue App.exe` nowhere to print, so a failure's last line is shown in a box."""
    sys.stdout, sys.stderr = io.StringIO(), (complaints := io.StringIO())
    try:
        status = main()
    except SystemExit as ended:
        status = int(bool(ended.code))
    if status and (lines := complaints.getvalue().splitlines()):
        ctypes.windll.user32.MessageBoxW(None, lines[-1].removeprefix("segue: "), "Segue", ERROR_ICON)
    return status


if __name__ == "__main__":
    if sys.platform == "linux":
        prefer_system_libraries()
    if sys.argv[1:] == ["--plugin-child"]:
        from segue_host.plugins import child

        child.main()
    else:
        from segue_app import cli

        if not sys.argv[1:] or sys.argv[1] not in cli.COMMANDS.keys() - {"doctor"}:
            prepare_qt()
        cli.run() if sys.stderr else sys.exit(without_a_console(cli.main))
