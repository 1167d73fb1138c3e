"""Check a built bundle on any platform: python installer/smoke.py dist/segue/segue [WINDOWED_PROGRAM]"""

import os
import subprocess
import sys
import tempfile
import wave
from pathlib import Path

import numpy as np

WINDOW_SECONDS = 5


def check_music(path: Path, seconds: float) -> None:
    """Raise unless there is sound in every two seconds of the first `seconds`."""
    with wave.open(str(path)) as file:
        rate, width = file.getframerate() * file.getnchannels(), file.getsampwidth()
        high_bytes = np.frombuffer(file.readframes(file.getnframes()), np.int8)[width - 1 :: width]
    silent = [at for at in range(0, int(seconds), 2) if not np.any(high_bytes[at * rate : (at + 2) * rate] > 0)]
    if silent:
        raise AssertionError(f"{path} is silent at {silent} seconds")


def main(program: Path, windowed: Path | None = None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([program, "doctor"], check=True)
        subprocess.run([program, "continue", "--seed", "1", "-o", "demo.wav"], cwd=scratch, check=True)
        check_music(Path(scratch, "demo.wav"), 36)
        # Only a plugin process that has started and loaded pedalboard can turn this down.
        Path(scratch, "Empty.vst3").mkdir()
        command = [program, "continue", "--effect", Path(scratch, "Empty.vst3"), "-o", "refused.wav"]
        refusal = subprocess.run(list(map(str, command)), cwd=scratch, capture_output=True, text=True).stderr
        if "could not be loaded" not in refusal:
            sys.exit(f"The plugin process did not answer: {refusal}")
    try:
        subprocess.run([windowed or program], env=os.environ | {"QT_QPA_PLATFORM": "offscreen"}, timeout=WINDOW_SECONDS)
    except subprocess.TimeoutExpired:
        print("The bundle makes music, its plugin process answers, and its window stays open.")
    else:
        sys.exit("The window did not stay open.")


if __name__ == "__main__":
    main(*(Path(word).resolve() for word in sys.argv[1:]))
