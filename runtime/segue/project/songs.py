"""Writing a section, and a whole song. The lead sheet is composed section by section, and the band plays it once."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from segue import jobs
from segue.arranging import perform
from segue.controls import Controls
from segue.errors import SegueError
from segue.jobs import Options, Take
from segue.music.sheet import MOST_BARS, SECTION_KINDS, Draft, LeadSheet, Span
from segue.music.song import Song
from segue.project.bands import has_own_band, silenced, with_a_band
from segue.project.form import DEFAULT_FORM, Entry, name_for, parse_form
from segue.project.layout import Label, Slot, laid_out, layout, new_label
from segue.project.links import section_at, section_bars
from segue.project.songwriter import CHARACTERS, USUAL_BARS, Songwriter

BLUES_BARS = 12


def write_song(song: Song, form: str = DEFAULT_FORM, **options: Unpack[Options]) -> list[Take]:
    """The clip is the first section named, and gets whichever of melody and chords it lacks.

    A song that has sections already goes on from as much of the form as they make up.
    """
    entries, slots = parse_form(form), layout(song.sheet)
    clip_bars, kinds = len(slots), [section.kind for section in song.sheet.sections]
    if not any(kinds):
        slots, kinds = _as_first_section(song.sheet, entries[0]), [entries[0].kind]
    for kind in kinds:
        entries = entries[1:] if entries and entries[0].kind == kind else entries
    if not entries and len(slots) == clip_bars and song.contents == "both" and song.sheet.sections:
        raise SegueError("The song has that form already. Add sections to the form, or rewrite some bars.")
    for entry in entries:
        slots += _new_section(song.sheet, slots, entry)
    if len(slots) - clip_bars > MOST_BARS:
        raise SegueError(f"Segue writes at most {MOST_BARS:,} bars at once.")
    base = laid_out(song, slots)
    controls = options.get("controls", Controls())
    options["controls"] = replace(controls, ending="final") if controls.ending == "open" else controls
    return _written(song, base, Span(song.sheet.end_pulse, base.sheet.end_pulse), **options)


def write_section(song: Song, kind: str, before_bar: int | None = None, **options: Unpack[Options]) -> list[Take]:
    """One of SECTION_KINDS, before that index into the bars: by default at the end, or for an intro at the start.

    If the song has one of that kind, this one repeats it and is linked to it. A clip without sections becomes a verse,
    or the chorus for a new verse.
    """
    if kind not in SECTION_KINDS:
        raise SegueError(f"A section is one of {', '.join(SECTION_KINDS)}.")
    sheet = song.sheet
    at = min(before_bar, len(sheet.bars)) if before_bar is not None else 0 if kind == "intro" else len(sheet.bars)
    if at < 0:
        raise SegueError("The song has no such bar.")
    slots = layout(sheet)
    if not sheet.sections and len(slots) <= 2 * USUAL_BARS + sheet.pickup:
        slots = _as_first_section(sheet, Entry("chorus" if kind == "verse" else "verse"))
        at += (len(slots) - len(sheet.bars)) * (at == len(sheet.bars))
    new = _new_section(sheet, slots, Entry(kind))
    if sheet.pickup and at <= 1 < len(slots):  # the pickup goes on leading into its own section
        at, new, slots[0] = 0, new[1:], Slot(0, new[0].label)
    slots[at:at] = new
    base = laid_out(song, slots)
    empty = [place for place, slot in enumerate(slots) if slot.bar is None]
    start = sheet.end_pulse if empty[0] == len(sheet.bars) else base.sheet.bars[at].start_pulse
    return _written(song, base, Span(start, base.sheet.bars[at + len(new) - 1].end_pulse), **options)


def _as_first_section(sheet: LeadSheet, entry: Entry) -> list[Slot]:
    """A short loop is given empty bars to go round in."""
    pickup = sheet.pickup and len(sheet.bars) > 1
    bars = len(sheet.bars) - pickup
    wanted = entry.bars or CHARACTERS[entry.kind].bars // bars * bars
    label = Label(name_for(entry.kind), 0, 0)
    own = (Slot(bar, label if bar >= pickup else None) for bar in range(len(sheet.bars)))
    return [*own, *[Slot(None, label)] * (wanted - bars)]


def _new_section(sheet: LeadSheet, slots: Sequence[Slot], entry: Entry) -> list[Slot]:
    """Empty bars: as many as the first of that kind has, to which it is linked."""
    labels = [label for _, label in slots if label]
    first = next((label for label in labels if _kind(label) == entry.kind), None)
    usual = CHARACTERS[entry.kind].bars
    blues = usual == USUAL_BARS and labels and labels.count(labels[0]) == BLUES_BARS and entry.kind != "bridge"
    bars = entry.bars or (labels.count(first) if first else BLUES_BARS if blues else usual)
    return [Slot(None, new_label(slots, f"{entry.kind.capitalize()} 1" if first else name_for(entry.kind), first))] * bars


def _kind(label: Label) -> str | None:
    from segue.music.sheet import Section

    return Section(label.name, 0, 0).kind


def _written(song: Song, base: Song, empty: Span, **options: Unpack[Options]) -> list[Take]:
    """`base` is the song with its new bars empty. They are written, and so is what the rest lacks."""
    controls, seed = options.get("controls", Controls()), options.get("seed")
    seed = jobs.fresh_seed() if seed is None else seed
    whole, sheet = Span(0, base.sheet.end_pulse), base.sheet
    melody = empty if song.sheet.melody else whole
    bare = not (has_own_band(song) or song.playing("drums"))
    chords = whole if bare or not song.sheet.chords else empty
    base, playing = silenced(base, chords), with_a_band(song, controls)
    writer = Songwriter(controls, options.get("model") or jobs.default_model(), options.get("cancel"))
    sheet = writer.harmonized(sheet, empty, seed)

    takes = []
    for take in range(jobs.checked_takes(options.get("takes", 1), controls)):
        draft = Draft(writer.written(sheet, empty, seed, take), melody, chords)
        takes.append(Take(perform(base, draft, playing), draft, seed, base))
    return takes
