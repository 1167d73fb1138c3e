"""The Band menu: who plays the new chords."""

from functools import partial

from PySide6.QtWidgets import QWidget

from segue.controls import GROOVES, BandFile, parse_band
from segue.music.clip import CLIP_SUFFIXES
from segue_app.window.commands import Command, Item
from segue_app.window.controllers.composer import Composer
from segue_app.window.controllers.pages import Pages
from segue_app.window.widgets import dialogs
from segue_app.window.widgets.choices import BAND_NAMES, BAND_TIPS


def items(composer: Composer, pages: Pages, parent: QWidget) -> list[Item]:
    def choice(band: str) -> Command:
        def chosen() -> bool:
            return composer.document.work.controls.band == band

        text = f"{BAND_NAMES[band]}\t{BAND_TIPS[band]}"
        return Command(f"band_{band}", text, "", partial(composer.set_band, lambda: band), pages.writing, chosen)

    def borrow() -> None:
        if path := dialogs.ask_to_open(parent, "Borrow a band", "MIDI files", CLIP_SUFFIXES):
            composer.set_band(partial(parse_band, path))

    def borrowed() -> bool:
        return isinstance(composer.document.work.controls.band, BandFile)

    return [
        *map(choice, ("auto", "own", "none")),
        None,
        *map(choice, GROOVES),
        None,
        Command("band_file", "From a &file…", "", borrow, pages.writing, borrowed, attempt=True),
    ]
