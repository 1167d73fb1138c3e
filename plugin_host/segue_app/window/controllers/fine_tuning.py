"""Fine-tuning the model on a folder: `train-mlm` and then `export-onnx`, each in a process of its own."""

import sys
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from zlib import crc32

from PySide6.QtCore import QObject, QProcess, Signal

from segue.files import reserve
from segue_app.window import folders

TRAIN, EXPORT = "segue_training.cli", "segue_export.cli"


def available() -> bool:
    """Whether the train extra is installed."""
    return all(map(find_spec, ("segue_training", "segue_export", "torch", "onnx")))


class FineTuning(QObject):
    """A run that is stopped goes on from its last epoch when the same folder is chosen again."""

    progressed = Signal(str)  # the latest line that was printed
    finished = Signal(Path)  # the new model
    failed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.folder: Path | None = None  # while it is running
        self._process = QProcess(self)
        self._process.setProcessChannelMode(QProcess.ProcessChannelMode.MergedChannels)
        self._process.readyRead.connect(self._read)
        self._process.finished.connect(self._go_on)
        self._last_line = ""

    def start(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._checkpoint.unlink(missing_ok=True)  # an earlier run's, which is a model by now
        self._run(TRAIN, self.folder, "-o", folders.with_folder(self._checkpoint))

    def stop(self) -> None:
        self.folder = None
        self._process.kill()
        self._process.waitForFinished()

    @property
    def _checkpoint(self) -> Path:
        assert self.folder
        run = folders.models() / "runs" / f"{crc32(bytes(self.folder)):08x}"
        return run / f"{folders.file_stem(self.folder.name)}.pt"

    def _run(self, module: str, *arguments: str | Path) -> None:
        self._last_line = ""
        self._process.start(sys.executable, ["-X", "utf8", "-m", module, *map(str, arguments)])

    def _read(self) -> None:
        while self._process.canReadLine():
            if line := bytes(self._process.readLine().data()).decode(errors="replace").strip():
                self._last_line = line
                self.progressed.emit(line)

    def _go_on(self, code: int, status: QProcess.ExitStatus) -> None:
        if not self.folder:
            return
        checkpoint = self._checkpoint
        if code or status != QProcess.ExitStatus.NormalExit:
            self.folder = None
            self.failed.emit(f"Fine-tuning stopped. {self._last_line.removeprefix('train-mlm: ')}")
        elif TRAIN in self._process.arguments():
            self._run(EXPORT, checkpoint, "--force")
        else:
            self.folder, wanted = None, folders.models() / f"{checkpoint.stem}.onnx"
            numbered = (wanted.with_stem(f"{wanted.stem} {number}") for number in count(2))
            self.finished.emit(checkpoint.with_suffix(".onnx").replace(reserve(wanted, numbered)))
