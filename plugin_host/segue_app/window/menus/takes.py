"""The Takes menu."""

from segue.project.work import MOST_TAKES
from segue_app.window.commands import Command, Item
from segue_app.window.controllers.activity import Activity
from segue_app.window.controllers.audition import Audition
from segue_app.window.controllers.composer import Composer
from segue_app.window.controllers.note_editor import NoteEditor
from segue_app.window.controllers.pages import Pages


def items(composer: Composer, audition: Audition, editor: NoteEditor, activity: Activity, pages: Pages) -> list[Item]:
    document = composer.document

    def rewrite() -> None:
        """The selected bars, or else those of the picked notes, or else the take's."""
        audition.select(document.work.selected_bars or editor.picked_bars)
        composer.generate(job="redo")

    def take(number: int) -> Command:
        index = number - 1 if number else None
        return Command(
            f"take{number}",
            f"Hear take &{number}" if number else "Hear the song &without a take",
            str(number),
            lambda: audition.hear(0 if index is None is document.work.chosen else index),
            lambda: pages.writing() and len(document.work.takes) >= max(number, 1),
            lambda: bool(document.work.takes) and document.work.chosen == index,
        )

    def selected() -> object:
        return pages.writing() and (document.work.selected_bars or editor.picked or document.work.takes)

    return [
        Command("generate", "&Generate", "G; Ctrl+Return", composer.generate, pages.writing, attempt=True),
        Command("rewrite", "&Rewrite the selection", "R", rewrite, selected, attempt=True),
        Command("keep", "&Keep this take", "K", composer.keep, lambda: pages.writing() and document.work.takes),
        Command("cancel", "&Cancel", "Ctrl+.", activity.cancel),
        None,
        *map(take, (*range(1, MOST_TAKES + 1), 0)),
    ]
