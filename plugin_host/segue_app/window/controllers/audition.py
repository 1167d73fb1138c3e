"""What is being listened to: the take, the selected bars, and where the playhead waits for them."""

from segue.project.work import Bars
from segue_app.window.controllers.document import Document
from segue_app.window.controllers.sound import Sound


class Audition:
    def __init__(self, document: Document, sound: Sound) -> None:
        self._document, self._sound = document, sound

    def select(self, bars: Bars | None) -> None:
        work = self._document.work
        if bars != work.selection:
            self._document.amend(selection=bars)
            if bars and work.shown and not self._sound.playing:
                self._sound.seek(bars.span(work.shown.song.sheet).start_pulse)

    def hear(self, take: int | None) -> None:
        """While the takes' bars play, the take comes in on the same beat. Otherwise it starts just before them."""
        if take is None or take < len(self._document.work.takes):
            self._document.amend(chosen=take)
            if not self._sound.in_daw:  # which would sound it too
                self.cue()
                self._sound.play()

    def hear_or_pause(self, take: int) -> None:
        if self._sound.playing and take == self._document.work.chosen:
            self._sound.pause()
        else:
            self.hear(take)

    def cue(self) -> None:
        work = self._document.work
        if shown := work.shown:
            start, end = work.audition_bars.span(shown.song.sheet)
            if not (self._sound.playing and start <= self._sound.playhead_pulse <= end):
                self._sound.seek(start)
