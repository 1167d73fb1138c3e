"""Changes to the rack, each of which can be undone."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from segue.errors import SegueError
from segue.rack import PART_LABELS, Plugin, Rack
from segue_app.window import folders
from segue_app.window.controllers.document import Document

MIX = "mix"  # in place of a part: the effects on everything


def last_rack() -> Rack:
    """The rack that the window had last, so that a musician sets their sounds up once."""
    try:
        return Rack.load(folders.last_rack())
    except SegueError:
        return Rack()


def place_name(part: str) -> str:
    return PART_LABELS.get(part, "Mix")


def effects_of(rack: Rack, part: str) -> tuple[Plugin, ...]:
    return rack.effects if part == MIX else rack.strip(part).effects


def set_strip(document: Document, name: str, part: str, **changes: Any) -> None:
    gesture = (part, "level") if "level_db" in changes else None
    document.edit(name, gesture, rack=document.work.rack.with_strip(part, **changes))


def set_effects(document: Document, name: str, part: str, effects: Sequence[Plugin]) -> None:
    if part == MIX:
        document.edit(name, rack=replace(document.work.rack, effects=tuple(effects)))
    else:
        set_strip(document, name, part, effects=tuple(effects))


def add_effect(document: Document, part: str, effect: Plugin) -> None:
    set_effects(document, f"Add {effect.label}", part, [*effects_of(document.work.rack, part), effect])
