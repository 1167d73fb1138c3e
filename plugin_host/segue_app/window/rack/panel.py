"""The rack: an instrument, effects and a level for each part, effects on the mix, and the audio device."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QMenu, QSizePolicy, QWidget

from segue.rack import BUILT_IN, Plugin
from segue_app.window.controllers.document import Document
from segue_app.window.controllers.rack import MIX, add_effect, effects_of, place_name, set_effects, set_strip
from segue_app.window.controllers.sound import Sound
from segue_app.window.roll.notes import COLOURS
from segue_app.window.widgets import dialogs, theme
from segue_app.window.widgets.controls import (
    Button,
    Choice,
    Slider,
    captioned,
    column,
    frame,
    label,
    literal,
    row,
    scrolling,
)

if TYPE_CHECKING:
    from segue_host import PluginInfo

WIDTH = 296
ORDER = ("melody", "chords", "bass", "clip", "drums", MIX)
MOST_UNGROUPED = 24


def sound_name(instrument: Plugin | str) -> str:
    if isinstance(instrument, Plugin):
        return instrument.label
    return "Built-in sound" if instrument == "auto" else f"Built-in {instrument}"


def list_plugins(menu: QMenu, plugins: Sequence["PluginInfo"], pick: Callable[["PluginInfo"], object]) -> None:
    """By maker, when there are many."""
    makers = sorted({info.maker for info in plugins}) if len(plugins) > MOST_UNGROUPED else []
    groups = {maker: menu.addMenu(literal(maker or "Other")) for maker in makers if len(makers) > 1}
    for info in plugins:
        groups.get(info.maker, menu).addAction(literal(info.name), partial(pick, info))


def _with_menu(button: Button, fill: Callable[[QMenu], None]) -> Button:
    menu = QMenu(button)
    menu.aboutToShow.connect(menu.clear)
    menu.aboutToShow.connect(lambda: fill(menu))
    button.setMenu(menu)
    return button


class StripCard(QFrame):
    """One part, or the mix. A plugin dropped on it goes into it."""

    browse_wanted = Signal(str)

    def __init__(self, part: str, document: Document, sound: Sound) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.part, self._document, self._sound = part, document, sound
        name, dot = place_name(part), QFrame()
        dot.setFixedSize(8, 8)
        dot.setStyleSheet(f"background: {COLOURS.get(part, theme.FAINT).name()}; border-radius: 4px")
        title = label(name, "strong")
        title.setFixedWidth(78)
        self.add = _with_menu(Button("Effect", "flat", name=f"Add an effect to {name}"), self._offer_effects)
        self.add.setIcon(theme.icon("plus", theme.MUTED.name()))
        self.add.setFont(theme.font(12))
        self.add.setFixedWidth(68)
        self._effects, self._effect_rows = column(spacing=4), list[QWidget]()
        self._shown_effects: list[str] = []
        if part == MIX:
            lines = [row(dot, title, None, self.add, spacing=6)]
        else:
            self.level = Slider(f"{name} level", -48, 12, 0, 0.5, "Level in decibels. A double click resets it.")
            self.level.picked.connect(lambda db: set_strip(document, "Set a level", part, level_db=db))
            self.switches = {which: self._switch(which) for which in ("mute", "solo")}
            self.instrument = _with_menu(self._slot(f"{name} instrument"), self._offer_instruments)
            self.editor = Button(role="flat", icon="editor", name=f"Open the editor of the {name} instrument")
            self.editor.clicked.connect(lambda: self._edit(self._instrument.id if self._instrument else ""))
            top = row(dot, 2, title, self.level, 2, *self.switches.values(), spacing=4)
            lines = [top, row(self.instrument, self.editor, self.add, spacing=2)]
        self.setLayout(column(*lines, self._effects, spacing=5, margins=(10, 7, 7, 7)))

    def refresh(self) -> None:
        rack = self._document.work.rack
        if self.part != MIX:
            strip = rack.strip(self.part)
            self.level.show_value(max(strip.level_db, -48))
            self.level.setToolTip(f"{strip.level_db:+g} dB. A double click resets it.")
            for which, switch in self.switches.items():
                switch.setChecked(getattr(strip, which))
            self.instrument.setText(self._fitted(sound_name(strip.instrument), 120 if self._instrument else 150))
            self.instrument.setAccessibleDescription(sound_name(strip.instrument))
            self.editor.setVisible(self._instrument is not None)
        effects = effects_of(rack, self.part)
        if [effect.id for effect in effects] != self._shown_effects:
            self._shown_effects = [effect.id for effect in effects]
            for old in self._effect_rows:
                old.hide()
                old.deleteLater()
            self._effect_rows = [self._effect_row(effect) for effect in effects]
            for new in self._effect_rows:
                self._effects.addWidget(new)

    @property
    def _instrument(self) -> Plugin | None:
        instrument = self._document.work.rack.strip(self.part).instrument
        return instrument if isinstance(instrument, Plugin) else None

    def _plugin(self, slot: str) -> Plugin:
        """In its present state, which a button made earlier does not know."""
        return next(plugin for plugin in self._document.work.rack.plugins if plugin.id == slot)

    def _fitted(self, text: str, width: int) -> str:
        """Indented with spaces, since Qt ignores the left padding of a button that has a menu."""
        return literal(self.fontMetrics().elidedText(f"  {text}", Qt.TextElideMode.ElideRight, width))

    @staticmethod
    def _slot(name: str) -> Button:
        slot = Button(role="slot", name=name)
        slot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        return slot

    def _switch(self, which: str) -> Button:
        name = f"{which.capitalize()} {place_name(self.part)}"
        switch = Button(which[0].upper(), "switch", name=name)
        switch.setCheckable(True)
        switch.setFixedSize(22, 22)
        switch.clicked.connect(lambda on: set_strip(self._document, name, self.part, **{which: on}))
        return switch

    def _effect_row(self, effect: Plugin) -> QWidget:
        slot = _with_menu(self._slot(effect.label), partial(self._offer_changes, effect.id))
        slot.setText(self._fitted(effect.label, 170))
        editor = Button(role="flat", icon="editor", name=f"Open the editor of {effect.label}")
        editor.clicked.connect(lambda: self._edit(effect.id))
        remove = Button(role="flat", icon="close", name=f"Remove {effect.label}")
        remove.clicked.connect(lambda: self._move(effect.id, None))
        return frame(row(slot, editor, remove, spacing=2))

    def _edit(self, slot: str) -> None:
        self._sound.open_editor(self._plugin(slot))

    def _load_preset(self, slot: str) -> None:
        if path := dialogs.ask_to_open(self.window(), "Load a preset", "VST3 presets", [".vstpreset"]):
            self._sound.load_preset(self._plugin(slot), path)

    def _move(self, slot: str, places: int | None) -> None:
        """Along the chain, or out of it."""
        effects, effect = list(effects_of(self._document.work.rack, self.part)), self._plugin(slot)
        index = effects.index(effect)
        del effects[index]
        if places:
            effects.insert(max(index + places, 0), effect)
        set_effects(self._document, f"{'Move' if places else 'Remove'} {effect.label}", self.part, effects)

    def _offer_settings(self, slot: str, menu: QMenu) -> None:
        menu.addAction("Open its editor", partial(self._edit, slot))
        menu.addAction("Load a preset…", partial(self._load_preset, slot))
        menu.addSeparator()

    def _offer_changes(self, slot: str, menu: QMenu) -> None:
        self._offer_settings(slot, menu)
        for text, places in (("Move earlier", -1), ("Move later", 1), ("Remove", None)):
            menu.addAction(text, partial(self._move, slot, places))

    def _offer_instruments(self, menu: QMenu) -> None:
        def use(instrument: Plugin | str) -> None:
            set_strip(self._document, f"Use {sound_name(instrument)}", self.part, instrument=instrument)

        if plugin := self._instrument:
            self._offer_settings(plugin.id, menu)
        for name in BUILT_IN:
            menu.addAction(sound_name(name), partial(use, name))
        menu.addSeparator()
        catalog = self._sound.catalog
        self._offer_plugins(menu, catalog and catalog.instruments, lambda info: use(info.plugin()))

    def _offer_effects(self, menu: QMenu) -> None:
        catalog = self._sound.catalog
        self._offer_plugins(
            menu, catalog and catalog.effects, lambda info: add_effect(self._document, self.part, info.plugin())
        )

    def _offer_plugins(
        self, menu: QMenu, plugins: Sequence["PluginInfo"] | None, pick: Callable[["PluginInfo"], object]
    ) -> None:
        list_plugins(menu, plugins or (), pick)
        if not plugins:
            searching = not self._sound.plugins.idle
            menu.addAction("Looking for plugins…" if searching else "No plugins found").setEnabled(False)
        menu.addSeparator()
        menu.addAction("Choose a plugin file…", partial(self.browse_wanted.emit, self.part))


class RackPanel(QFrame):
    def __init__(self, document: Document, sound: Sound) -> None:
        super().__init__()
        self.setProperty("role", "drawer")
        self.setFixedWidth(WIDTH)
        self._sound = sound
        self.strips = {part: StripCard(part, document, sound) for part in ORDER}
        self.device = Choice("Audio device", {None: "System default"})
        self.device.picked.connect(sound.set_device)
        advice = label("Drop a plugin on a part to use it there.", "muted", wrap=True)
        cards = column(
            label("Rack", "heading"), *self.strips.values(), advice, None, spacing=7, margins=(14, 14, 14, 4)
        )
        self.setLayout(column(scrolling(cards), row(captioned(self.device), margins=(14, 6, 14, 14)), spacing=0))
        document.changed.connect(self.refresh)
        sound.changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        for strip in self.strips.values():
            strip.refresh()
        self.device.set_choices({None: "System default", **{name: name for name in self._sound.devices}})
        self.device.show_value(self._sound.device)

    def showEvent(self, event: QShowEvent) -> None:
        if self._sound.catalog is None and self._sound.plugins.idle:
            self._sound.scan()
