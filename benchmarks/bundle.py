"""The bundle's size, and its time to a window beside the installed package's.

python -m benchmarks.bundle [dist/segue]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.screen import running, x_server

ROUNDS = 7


def seconds_to_window(program: Path, display: str) -> float:
    """From starting the process until the X server reports a window of Segue's as shown."""
    with tempfile.TemporaryDirectory() as home:
        environment = {"DISPLAY": display, "HOME": home, "PATH": os.environ["PATH"]}
        find = ["xdotool", "search", "--onlyvisible", "--name", "Segue$"]
        while subprocess.run(find, env=environment, capture_output=True).returncode == 0:
            time.sleep(0.05)  # the last round's window
        start = time.perf_counter()
        with running(program, env=environment, stderr=subprocess.DEVNULL) as process:
            while subprocess.run(find, env=environment, capture_output=True).returncode:
                if process.poll() is not None:
                    sys.exit(f"{program} ended without a window.")
                time.sleep(0.01)
            return time.perf_counter() - start


def main() -> None:
    folder = Path(sys.argv[1] if sys.argv[1:] else "dist/segue").resolve()
    if not (folder / "segue").exists():
        sys.exit("Build the bundle first: python installer/build.py")
    programs = (Path(sys.executable).with_name("segue"), folder / "segue")
    with x_server() as display:
        rounds = [[seconds_to_window(program, display) for program in programs] for _ in range(ROUNDS)]
    package, bundle = map(min, zip(*rounds, strict=True))
    print("| Measure | Result | Goal |\n|---|---|---|")
    print(f"| On disk | {sum(path.lstat().st_size for path in folder.rglob('*')) / 1e6:.0f} MB | ≤ 250 MB |")
    for archive in folder.parent.glob("segue-*.tar.gz"):
        print(f"| Packed | {archive.stat().st_size / 1e6:.0f} MB | ≤ 100 MB |")
    times = f"{bundle:.2f} s, against {package:.2f} s for the installed package"
    print(f"| Time to window, best of {ROUNDS} | {times}: {bundle / package:.2f}x | ≤ 1.5x |")


if __name__ == "__main__":
    main()
