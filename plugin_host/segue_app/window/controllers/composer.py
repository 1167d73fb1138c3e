"""What a musician can ask of the song. Slow changes queue up, and each starts from the work as it then stands."""

from collections import deque
from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from segue.errors import SegueError
from segue.music.clip import Clip
from segue.music.sheet import Span
from segue.project.work import Work
from segue_app.window.controllers.document import Document
from segue_app.window.controllers.workers import Worker

if TYPE_CHECKING:
    from segue.model import Model

WRITING = "Writing takes"


class Step(NamedTuple):
    name: str | None  # in the Edit menu; None makes it part of the step before
    change: Callable[[Work], Work]
    doing: str = ""
    then: Callable[[], object] | None = None
    gesture: object = None


def _writing() -> Any:
    """Called on the worker, so that NumPy and ONNX Runtime load there, after the window has shown."""
    from segue.project import writing

    return writing


class Composer(QObject):
    wrote = Signal()  # fresh takes are on show
    refused = Signal(str)

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.document = document
        self.worker = Worker(self, threads=2)  # the second starts work while a cancelled job runs out
        self._steps: deque[Step] = deque()
        self._stop_writing = Event()
        self.worker.failed.connect(self._carry_on)
        document.travelled.connect(self.cancel)

    def warm_up(self) -> None:
        self._queue(Step(None, lambda work: _writing().rehearse(work)))

    def with_model(self, then: Callable[["Model"], object]) -> None:
        path, loaded = self.document.work.model_path, []

        def load(work: Work) -> Work:
            loaded.append(_writing().load_model(path))
            return work

        self._queue(Step(None, load, then=lambda: then(loaded[0])))

    def cancel(self) -> None:
        self._steps.clear()
        self._stop_writing.set()
        self.worker.cancel()

    def finish(self) -> None:
        """Wait for every change but the writing of takes, which can be asked for again."""
        self._drop_takes_in_progress()
        self._advance()
        while not self.worker.idle:
            self.worker.wait()

    def open(
        self,
        name: str,
        change: Callable[[Work], Work],
        *,
        generate: bool = True,
        then: Callable[[], object] | None = None,
    ) -> None:
        """Begin another song. `then` is called once it is on show, before its first takes are written."""
        self._drop_takes_in_progress()
        self._queue(Step(name, change, "Opening", then))
        if generate:
            self._queue(self._takes(None))

    def open_midi(self, path: Path) -> None:
        self.open(f"Open {path.name}", lambda work: _writing().from_file(work, path))

    def open_jam(self, clip: Clip) -> None:
        self.open("Open the jam", lambda work: _writing().from_clip(work, clip), generate=False)

    def open_demo(self) -> None:
        self.open("Open the demo", lambda work: _writing().from_demo(work))

    def open_chords(self, text: str) -> None:
        self.open("Start from chords", lambda work: _writing().from_chords(work, text))

    def open_nothing(self) -> None:
        self.open("Start from nothing", lambda work: _writing().from_nothing(work))

    def use_model(self, path: Path | None, then: Callable[["Model"], object]) -> None:
        name = str(path.absolute()) if path else None

        def load(work: Work) -> Work:
            _writing().load_model(name)
            return replace(work, model_path=name)

        self._queue(Step("Change the model", load, "Loading the model", lambda: self.with_model(then)))

    def generate(self) -> None:
        self._drop_takes_in_progress()
        self._queue(self._takes("Generate"))

    def correct(self, **corrections: Any) -> None:
        """Takes that were on show are written again, to suit what is now heard."""
        again = self.document.work.takes or self.worker.doing == WRITING
        self._drop_takes_in_progress()
        self._queue(Step("Correct what was heard", lambda work: _writing().corrected(work, **corrections), "Listening"))
        if again:
            self._queue(self._takes(None))

    def set_tempo(self, bpm: float) -> None:
        self._queue(Step("Set the tempo", lambda work: _writing().at_tempo(work, bpm), gesture="tempo"))

    def type_chords(self, span: Span, text: str) -> None:
        self._queue(Step("Type a chord", lambda work: _writing().with_chords(work, span, text)))

    def set_task(self, **changes: Any) -> None:
        self.document.edit("Change the task", tuple(changes), task=replace(self.document.work.task, **changes))

    def set_controls(self, **changes: Any) -> None:
        try:
            controls = replace(self.document.work.controls, **changes)
        except SegueError as error:
            self.refused.emit(str(error))
            self.document.amend()  # puts the control back
        else:
            self.document.edit("Change a control", tuple(changes), controls=controls)

    def choose(self, take: int | None) -> None:
        self.document.amend(chosen=take)

    def keep(self) -> None:
        if (chosen := self.document.work.chosen) is not None:
            self._drop_takes_in_progress()
            self._queue(Step(f"Keep take {chosen + 1}", lambda work: replace(work, chosen=chosen).keeping()))

    def _takes(self, name: str | None) -> Step:
        stop = self._stop_writing = Event()
        return Step(name, lambda work: _writing().generated(work, stop), WRITING, self.wrote.emit)

    def _drop_takes_in_progress(self) -> None:
        wanted = [step for step in self._steps if step.doing != WRITING]
        self._steps.clear()
        self._steps.extend(wanted)
        self._stop_writing.set()
        if self.worker.doing == WRITING:
            self.worker.cancel()

    def _carry_on(self) -> None:
        """After a failure, leave out what was to follow from it."""
        while self._steps and self._steps[0].name is None and self._steps[0].doing == WRITING:
            self._steps.popleft()
        self._advance()

    def _queue(self, step: Step) -> None:
        self._steps.append(step)
        self._advance()

    def _advance(self) -> None:
        if self._steps and self.worker.idle:
            step, before = self._steps.popleft(), self.document.work
            self.worker.run(lambda: step.change(before), lambda after: self._apply(step, before, after), step.doing)

    def _apply(self, step: Step, before: Work, after: Work) -> None:
        """Only what the step changed, so that a fader moved in the meantime stays where it is."""
        names = (field.name for field in fields(Work))
        changes = {name: getattr(after, name) for name in names if getattr(after, name) is not getattr(before, name)}
        if len(after.takes) != len(before.takes) or step.doing == WRITING:
            changes["chosen"] = after.chosen
        if step.name:
            self.document.edit(step.name, step.gesture, **changes)
        elif changes:
            self.document.amend(**changes)
        if step.then:
            step.then()
        self._advance()
