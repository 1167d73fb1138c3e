"""The card that opens on a chord: a field to type in, and other chords to try."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QGridLayout, QLineEdit

from segue.music.sheet import LeadSheet, Span, between
from segue.music.symbols import chord_name
from segue.project import chords
from segue_app.window.controllers.composer import Composer
from segue_app.window.controllers.sound import Sound
from segue_app.window.roll.canvas import Canvas
from segue_app.window.roll.layout import NOTES_TOP
from segue_app.window.widgets.controls import ENTER_KEYS, Button, column, describe, label, row
from segue_app.window.widgets.lettering import engraved

WIDTH = 320
COLUMNS = 4


def chord_span(sheet: LeadSheet, pulse: float) -> Span:
    """As much of the chord at `pulse`, or of the silence there, as lies in its bar."""
    bar = sheet.bars[sheet.bar_at(pulse)]
    start, end = bar.start_pulse, min(bar.end_pulse, sheet.end_pulse)
    edges = [edge for chord in between(sheet.chords, start, end) for edge in chord[:2]]
    start = max([start, *(edge for edge in edges if edge <= pulse and edge < end)])
    return Span(start, min([end, *(edge for edge in edges if edge > start)]))


class Offer(Button):
    pointed_at = Signal()

    def __init__(self, suggestion: chords.Suggestion) -> None:
        super().__init__(engraved(suggestion.name), "chord")
        self.suggestion = suggestion
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # the field's Up and Down reach it

    def enterEvent(self, event: QEvent) -> None:
        self.pointed_at.emit()


class ChordPicker(QFrame):
    """Enter changes the chord, Shift+Enter only corrects its name, and Tab changes it and moves on."""

    def __init__(self, canvas: Canvas, composer: Composer, sound: Sound) -> None:
        super().__init__(canvas)
        self._canvas, self._composer, self._sound = canvas, composer, sound
        self.span, self._was = Span(0, 0), ""
        self.offers: list[Offer] = []
        self.setProperty("role", "popup")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setFixedWidth(WIDTH)
        self.field = QLineEdit(maxLength=200, placeholderText="Am7")
        describe(self.field, "Chord", "Up and Down play the suggestions. Tab moves on to the next chord.")
        self.field.installEventFilter(self)
        self.setFocusProxy(self.field)  # or a press on the card would give the focus to the roll, and close it
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.change = Button("Change the chord", "primary", tip="The band plays the new chord (Enter)")
        self.correct = Button("Correct its name", tip="Segue misheard it. No note moves (Shift+Enter)")
        for button, correcting in ((self.change, False), (self.correct, True)):
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.clicked.connect(lambda _=False, correcting=correcting: self._accept(correcting))
        self._headings = {False: label("Likely", "heading"), True: label("Bolder", "heading")}
        self._grids = {bold: QGridLayout() for bold in self._headings}
        kinds = (item for bold in self._headings for item in (self._headings[bold], self._grids[bold]))
        self.setLayout(
            column(self.field, *kinds, 4, row(self.correct, self.change), spacing=6, margins=(10, 8, 10, 10))
        )
        self.layout().setSizeConstraint(QGridLayout.SizeConstraint.SetMinimumSize)  # type: ignore[union-attr]
        self.hide()
        canvas.scrolled.connect(self._place)

    def open(self, pulse: float) -> None:
        sheet = self._canvas.places.song.sheet
        span = self.span = chord_span(sheet, pulse)
        self._was = "".join(chord_name(chord, sheet.key_at(start)) for start, _, chord in between(sheet.chords, *span))
        self._canvas.reveal(span.start_pulse, room=40)
        self.field.setText(self._was)
        self.field.selectAll()
        self._offer(span, [])
        self.show()
        self.field.setFocus()
        self._composer.ask(lambda work: chords.suggest_chords(work, span), partial(self._offer, span))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut and not QApplication.activePopupWidget():
            self.hide()
            self._canvas.viewport().update()
        ours = (*ENTER_KEYS, Qt.Key.Key_Tab, Qt.Key.Key_Escape, Qt.Key.Key_Up, Qt.Key.Key_Down)
        if not (isinstance(event, QKeyEvent) and event.key() in ours):
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            self._press(event.key(), shifted=bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier))
        return True

    def _press(self, key: int, shifted: bool) -> None:
        if key == Qt.Key.Key_Escape:
            self._canvas.setFocus()
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._step(1 if key == Qt.Key.Key_Down else -1)
        else:
            self._accept(correcting=shifted)
            if key == Qt.Key.Key_Tab and self.span.end_pulse < self._canvas.places.song.sheet.end_pulse:
                self.open(self.span.end_pulse)

    def _step(self, step: int) -> None:
        if self.offers:
            here = next((index for index, offer in enumerate(self.offers) if offer.isChecked()), -(step > 0))
            wanted = self.offers[(here + step) % len(self.offers)]
            for offer in self.offers:
                offer.setChecked(offer is wanted)
            self.field.setText(wanted.suggestion.name)
            self.field.selectAll()
            self._hear(wanted.suggestion)

    def _hear(self, suggestion: chords.Suggestion) -> None:
        self._sound.audition("chords", suggestion.pitches)

    def _take(self, suggestion: chords.Suggestion) -> None:
        self._hear(suggestion)
        self.field.setText(suggestion.name)
        self._accept(correcting=False)

    def _accept(self, correcting: bool) -> None:
        span, text = self.span, self.field.text()
        self._canvas.setFocus()
        self.hide()
        if text != self._was and correcting:
            self._composer.apply("Correct a chord's name", lambda work: chords.correct_chord(work, span, text))
        elif text != self._was:
            self._composer.apply("Change a chord", lambda work: chords.change_chord(work, span, text))

    def _offer(self, span: Span, suggestions: list[chords.Suggestion]) -> None:
        if span != self.span:
            return
        for old in self.offers:
            old.setParent(None)
        self.offers = [Offer(suggestion) for suggestion in sorted(suggestions, key=lambda offered: offered.bold)]
        for bold, grid in self._grids.items():
            grid.setSpacing(4)
            kind = [offer for offer in self.offers if offer.suggestion.bold == bold]
            self._headings[bold].setVisible(bool(kind))
            for place, offer in enumerate(kind):
                offer.pointed_at.connect(partial(self._hear, offer.suggestion))
                offer.clicked.connect(lambda _=False, offer=offer: self._take(offer.suggestion))
                grid.addWidget(offer, *divmod(place, COLUMNS))
                offer.show()
        self._place()

    def _place(self) -> None:
        self.adjustSize()
        left = min(self._canvas.x_of(self.span.start_pulse), self._canvas.width() - WIDTH - 4)
        self.move(left, NOTES_TOP)
        self._canvas.viewport().update()
