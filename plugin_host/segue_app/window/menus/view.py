"""The View menu."""

from functools import partial

from segue_app.window.commands import Command, Item
from segue_app.window.controllers.pages import Pages
from segue_app.window.roll.view import Roll

ZOOM = 1.5


def items(pages: Pages, roll: Roll) -> list[Item]:
    def page(name: str, keys: str) -> Command:
        text = f"&{name.capitalize()}"
        return Command(name, text, keys, partial(pages.turn_to, name), checked=lambda: pages.name == name)

    return [
        page("write", "Ctrl+Shift+W"),
        page("live", "Ctrl+Shift+L"),
        None,
        Command("in", "Zoom &in", "+; =; Ctrl++; Ctrl+=", partial(roll.zoom, ZOOM), pages.writing),
        Command("out", "Zoom &out", "-; Ctrl+-", partial(roll.zoom, 1 / ZOOM), pages.writing),
        Command("zoom_selection", "&Zoom to the selection", "Z", roll.zoom_to_selection, pages.writing),
        Command("fit", "&Fit the song", "F", roll.fit, pages.writing),
        Command("roll", "Go to the &piano roll", "P", roll.setFocus, pages.writing),
    ]
