"""A plain window of sliders and presets, for a plugin that has no window of its own."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from segue.rack import Plugin
from segue_app.window.controllers.document import Document
from segue_app.window.rack.plugins import Change, Plugins, PluginSettings
from segue_app.window.widgets.controls import Choice, ElidedLabel, Slider, captioned, column, label, row, scrolling

MOST_KNOBS = 512
_WIDTH, _ROW_HEIGHT, _MOST_HEIGHT = 460, 28, 620


class Knobs(QDialog):
    """It follows the document, so undo moves its sliders, and it closes when the plugin leaves the rack."""

    def __init__(self, plugin: Plugin, document: Document, plugins: Plugins, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(plugin.label)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.slot, self._plugins = plugin.id, plugins
        self.sliders: dict[str, Slider] = {}
        self.readouts: dict[str, ElidedLabel] = {}
        self.presets = Choice("Preset", {})
        self.presets.picked.connect(self._choose_preset)
        self._preset_row, self._rows = captioned(self.presets), column(spacing=8)
        self._preset_row.hide()
        self._shown: Plugin | None = None
        self._turned: dict[str, float] = {}  # what waits for the plugin to answer
        self._preset: str | None = None
        self._busy = self._closed = False
        self.setLayout(
            column(scrolling(column(self._preset_row, self._rows, None, spacing=12, margins=(18, 16, 18, 16))))
        )
        self.resize(_WIDTH, 4 * _ROW_HEIGHT)
        self.finished.connect(self._finish)
        document.changed.connect(self._catch_up)
        plugins.worker.busy_changed.connect(self._recover)
        self._catch_up()

    def _finish(self) -> None:
        self._closed = True

    def _turn(self, name: str, value: float) -> None:
        self._turned[name] = value
        self._catch_up()

    def _choose_preset(self, name: str | None) -> None:
        self._preset, self._turned = name, {}
        self._catch_up()

    def _recover(self) -> None:
        """A request that failed or was cancelled is never answered."""
        self._busy = self._busy and not self._plugins.worker.idle

    def _catch_up(self) -> None:
        """One request at a time, so that a dragged slider never builds up a queue."""
        if not (plugin := self._plugins.in_slot(self.slot)):
            self.close()
        elif not self._busy and (self._turned or self._preset or plugin != self._shown):
            self._plugins.adjust(plugin, self._next_change(), self._show)
            self._shown, self._busy = plugin, True

    def _next_change(self) -> Change:
        if preset := self._preset:
            self._preset = None
            return lambda studio, plugin: studio.choose_preset(plugin, preset)
        turned, self._turned = self._turned, {}
        return lambda studio, plugin: studio.adjust(plugin, turned) if turned else plugin

    def _show(self, plugin: Plugin, settings: PluginSettings) -> None:
        self._busy, self._shown = False, plugin
        if self._closed:
            return
        if not self._rows.count():
            self._lay_out(settings)
        for name, value, text in settings.parameters:
            if slider := self.sliders.get(name):
                self.readouts[name].setText(text)
                if name not in self._turned and not slider.isSliderDown():
                    slider.show_value(value)
        self._catch_up()

    def _lay_out(self, settings: PluginSettings) -> None:
        self.presets.set_choices({None: "Choose…", **{name: name for name in settings.presets}})
        self._preset_row.setVisible(bool(settings.presets))
        for name, value, _ in settings.parameters[:MOST_KNOBS]:
            caption, readout = ElidedLabel(), ElidedLabel("muted")
            caption.setText(name)
            caption.setFixedWidth(140)
            readout.setFixedWidth(80)
            slider = Slider(name, 0, 1, value, 0.005, "A double click puts it back.")
            slider.picked.connect(partial(self._turn, name))
            self.sliders[name], self.readouts[name] = slider, readout
            self._rows.addLayout(row(caption, slider, readout))
        if not settings.parameters:
            self._rows.addWidget(label("This plugin has no settings.", "muted"))
        self.resize(_WIDTH, min((len(self.sliders) + 2 + 2 * bool(settings.presets)) * _ROW_HEIGHT, _MOST_HEIGHT))
