"""The Linux libraries that Segue takes from the system, and the Debian package for each."""

import ctypes
import sys

from segue.errors import SegueError

WINDOW = {
    "libdbus-1.so.3": "libdbus-1-3",
    "libEGL.so.1": "libegl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    # The bundle carries the rest.
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
}
RENDERING = {"libatomic.so.1": "libatomic1"}
DEVICES = {"libasound.so.2": "libasound2"}


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def require(libraries: dict[str, str], purpose: str) -> None:
    """Name all that are missing at once. The loader names only the first, and Qt aborts with a wrong guess."""
    missing = [package for name, package in libraries.items() if sys.platform == "linux" and not _loads(name)]
    if missing:
        cure = f"On Debian or Ubuntu: sudo apt install {' '.join(missing)}"
        raise SegueError(f"{purpose} needs system libraries that are missing. {cure}")
