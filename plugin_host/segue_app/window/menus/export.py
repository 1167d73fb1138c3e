"""The Export menu."""

from functools import partial

from segue.project.excerpts import PIECES, has_piece
from segue_app.window import folders
from segue_app.window.commands import Command, Item
from segue_app.window.controllers.document import Document
from segue_app.window.controllers.exporting import Exports
from segue_app.window.controllers.pages import Pages


def items(exports: Exports, document: Document, pages: Pages) -> list[Item]:
    def exists(piece: str) -> bool:
        return pages.writing() and document.work.shown is not None and has_piece(document.work.shown, piece)

    made: list[Item] = []
    for verb, keys, send in (("Save", "Ctrl+", exports.save_piece), ("Copy", "Alt+", exports.copy_piece)):
        for number, piece in enumerate(PIECES, 1):
            text = f"{verb} {PIECES[piece].lower()}{'…' if verb == 'Save' else ' as a file'}"
            name = f"{verb.lower()}_{piece}"
            made.append(Command(name, text, f"{keys}{number}", partial(send, piece), partial(exists, piece)))
        made.append(None)
    return [*made, Command("dragged", "Show dragged files", "", lambda: folders.reveal_own(folders.dragged()))]
