"""Changes to the rack, each of which can be undone."""

from dataclasses import replace
from typing import Any

from segue.errors import SegueError
from segue.music.part import Part
from segue.project.work import Work
from segue.rack import Plugin, Rack, Strip, absent_roles, strip_names
from segue_app.window import folders
from segue_app.window.controllers.document import Document

Place = int | str  # a part of the song on show, a role that has no part yet, or MIX
MIX = "mix"  # the effects on everything


def last_rack() -> Rack:
    """The rack that the window had last, so that a musician sets their sounds up once."""
    try:
        return Rack.load(folders.last_rack()).for_new_song()
    except SegueError:
        return Rack()


def parts_of(work: Work) -> tuple[Part, ...]:
    return work.shown.song.parts if work.shown else ()


def places(work: Work) -> dict[Place, str]:
    """Each with its name."""
    parts = parts_of(work)
    own: dict[Place, str] = {
        index: name for index, name in enumerate(strip_names(parts)) if parts[index].belongs_to is None
    }
    return {**own, **{role: role.capitalize() for role in absent_roles(parts)}, MIX: "Mix"}


def place_name(work: Work, place: Place) -> str:
    return strip_names(parts_of(work))[place] if isinstance(place, int) else place.capitalize()


def place_of_role(work: Work, role: str) -> Place:
    """Segue's own part of that role, if there is one."""
    parts = parts_of(work)
    playing = [index for index, part in enumerate(parts) if part.role == role]
    return max(playing, key=lambda index: parts[index].by_segue, default=role)


def strip_of(work: Work, place: Place) -> Strip:
    if isinstance(place, int):
        return work.rack.strip(parts_of(work), place)
    return Strip(effects=work.rack.effects) if place == MIX else work.rack.role_strip(place)


def set_strip(document: Document, name: str, place: Place, **changes: Any) -> None:
    """A slider's changes undo as one."""
    work = document.work
    if isinstance(place, int):
        rack = work.rack.with_part(parts_of(work), place, **changes)
    else:
        rack = replace(work.rack, **changes) if place == MIX else work.rack.with_strip(place, **changes)
    document.edit(name, (place, *changes) if changes.keys() & {"level_db", "pan"} else None, rack=rack)


def add_effect(document: Document, place: Place, effect: Plugin) -> None:
    set_strip(document, f"Add {effect.label}", place, effects=(*strip_of(document.work, place).effects, effect))


def own_plugin(document: Document, place: Place, slot: str) -> Plugin:
    """The plugin in that slot, ready to be changed: if another part plays through it too, this one gets a copy."""
    work = document.work
    strip, parts = strip_of(work, place), parts_of(work)
    plugin = next(plugin for plugin in strip.plugins if plugin.id == slot)
    strips = dict(zip(strip_names(parts), work.rack.strips(parts), strict=True))
    if not isinstance(place, int) or sum(plugin in other.plugins for other in strips.values()) < 2:
        return plugin
    copy = Plugin(plugin.path, plugin.name, plugin.state)
    if plugin == strip.instrument:
        document.amend(rack=work.rack.with_part(parts, place, instrument=copy))
    else:
        effects = tuple(copy if effect == plugin else effect for effect in strip.effects)
        document.amend(rack=work.rack.with_part(parts, place, effects=effects))
    return copy
