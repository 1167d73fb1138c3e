"""The Edit menu."""

from functools import partial

from segue.project.work import Bars
from segue_app.window.commands import Command, Item
from segue_app.window.controllers.audition import Audition
from segue_app.window.controllers.composer import Composer
from segue_app.window.controllers.document import Document
from segue_app.window.controllers.pages import Pages
from segue_app.window.widgets.controls import literal


def history(document: Document) -> list[Item]:
    def text(verb: str) -> str:
        steps = document.past if verb == "Undo" else document.future
        return f"&{verb}: {literal(steps[-1][0])}" if steps else f"&{verb}"

    return [
        Command("undo", partial(text, "Undo"), "Ctrl+Z", document.undo, lambda: document.past),
        Command("redo", partial(text, "Redo"), "Ctrl+Shift+Z; Ctrl+Y", document.redo, lambda: document.future),
    ]


def items(composer: Composer, audition: Audition, pages: Pages) -> list[Item]:
    document = composer.document

    def select_all() -> None:
        if shown := document.work.shown:
            audition.select(Bars(0, len(shown.song.sheet.bars)))

    def locked(part: str) -> bool:
        return document.work.task.locked == part

    def lock(part: str) -> None:
        composer.set_task(locked=None if locked(part) else part)

    def locking(part: str, key: str) -> Command:
        return Command(
            f"lock_{part}", f"Lock the {part}", key, partial(lock, part), pages.writing, partial(locked, part)
        )

    return [
        Command("all", "Select &all bars", "Ctrl+A", select_all, pages.writing),
        Command("none", "Select &no bars", "Ctrl+Shift+A", partial(audition.select, None), pages.writing),
        None,
        locking("melody", "M"),
        locking("chords", "C"),
    ]
