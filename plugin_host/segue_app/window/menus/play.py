"""The Play menu."""

from functools import partial

from segue_app.window.commands import Command, Item
from segue_app.window.controllers.pages import Pages
from segue_app.window.controllers.sound import Sound


def items(sound: Sound, pages: Pages) -> list[Item]:
    def loop() -> None:
        sound.set_looping(not sound.looping)

    return [
        Command("play", lambda: "&Pause" if sound.playing else "&Play", "Space", sound.toggle, pages.writing),
        Command("rewind", "Go to the &start", "Home", partial(sound.seek, 0), pages.writing),
        Command("loop", "&Loop the selection or the song", "L", loop, pages.writing, lambda: sound.looping),
    ]
