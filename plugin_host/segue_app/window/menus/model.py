"""The Model menu, and the models that are dropped on the window."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from segue_app.window.commands import Command, Item
from segue_app.window.controllers.composer import Composer
from segue_app.window.controllers.opening import Opener, Openers
from segue_app.window.widgets import dialogs
from segue_app.window.widgets.controls import label
from segue_app.window.widgets.notices import Notices

if TYPE_CHECKING:
    from segue.model import Model

MODEL_SUFFIX = ".onnx"


class ModelMenu:
    def __init__(self, composer: Composer, openers: Openers, notices: Notices, parent: QWidget) -> None:
        self._composer, self._document, self._notices, self._parent = composer, composer.document, notices, parent
        openers.add([MODEL_SUFFIX], Opener(lambda path, _: self.use(path), "Write with this model"))

    def items(self) -> list[Item]:
        def another_in_use() -> object:
            return self._document.work.model_path

        return [
            Command("about_model", "&About this model", "", lambda: self._composer.with_model(self._describe)),
            Command("model", "&Use another model…", "", self._choose, attempt=True),
            Command("built_in", "Use the &built-in model", "", partial(self.use, None), another_in_use),
        ]

    def use(self, path: Path | None) -> None:
        def tell(model: "Model") -> None:
            name = path.name if path else "the built-in model"
            self._notices.say(f"Now writing with {name}. Trained on: {model.info.trained_on}")

        self._composer.use_model(path, tell)

    def _choose(self) -> None:
        if path := dialogs.ask_to_open(self._parent, "Use a model", "Segue models", [MODEL_SUFFIX]):
            self.use(path)

    def _describe(self, model: "Model") -> None:
        info = model.info
        facts = {"Trained on": "\n\n".join(info.credits), "Jobs": ", ".join(info.jobs)}
        if path := self._document.work.model_path:
            facts["File"] = path
        lines = (line for name, text in facts.items() for line in (label(name, "heading"), dialogs.paragraph(text)))
        dialogs.show(self._parent, "About this model", dialogs.paragraph(info.name, "strong"), *lines)
