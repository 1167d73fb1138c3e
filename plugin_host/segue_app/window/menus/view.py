"""The View menu's pages. The piano roll adds its own zoom."""

from functools import partial

from segue_app.window.commands import Command, Item
from segue_app.window.controllers.pages import Pages


def items(pages: Pages) -> list[Item]:
    def page(name: str, keys: str) -> Command:
        text = f"&{name.capitalize()}"
        return Command(name, text, keys, partial(pages.turn_to, name), checked=lambda: pages.name == name)

    return [page("write", "Ctrl+Shift+W"), page("live", "Ctrl+Shift+L")]
