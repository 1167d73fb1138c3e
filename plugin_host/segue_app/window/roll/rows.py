"""Which rows the piano roll needs for a song."""

from collections.abc import Iterable

from segue.music.song import Song
from segue_app.window.controllers.note_index import NoteIndex

FEWEST_ROWS = 22
MARGIN_ROWS = 2
# General MIDI's kit, as a drummer stacks it: cymbals at the top and the kick at the bottom.
DRUM_NAMES = {
    **{49: "Crash", 57: "Crash 2", 55: "Splash", 52: "China", 51: "Ride", 59: "Ride 2", 53: "Bell"},
    **{46: "Open hat", 42: "Hat", 44: "Pedal hat", 54: "Tamb.", 56: "Cowbell", 69: "Cabasa", 70: "Shaker"},
    **{82: "Shaker 2", 75: "Clave", 60: "Bongo", 61: "Bongo 2", 62: "Conga", 63: "Conga 2", 64: "Conga 3"},
    **{50: "Tom 1", 48: "Tom 2", 47: "Tom 3", 45: "Tom 4", 43: "Tom 5", 41: "Tom 6"},
    **{39: "Clap", 37: "Rim", 40: "Snare 2", 38: "Snare", 35: "Kick 2", 36: "Kick"},
}
BASIC_KIT = {36, 37, 38, 39, 42, 45, 46, 48, 49, 51}  # rows to draw on when the drums are in focus


def needed_rows(songs: Iterable[Song], index: NoteIndex, focus: int | None) -> tuple[range, tuple[int, ...]]:
    """The pitches from the lowest to the highest, and the drums. With a part in focus, only its own."""
    pitches, drums, drums_alone = set[int](), set[int](), False
    for song in songs:
        drums_alone |= focus in song.playing("drums")
        for pitch, part in index.keys(song):
            if focus == part or (focus is None and song.parts[part].role != "alone"):
                (drums if song.parts[part].role == "drums" else pitches).add(pitch)
    order = [*sorted(drums - DRUM_NAMES.keys(), reverse=True), *DRUM_NAMES]
    stacked = tuple(pitch for pitch in order if pitch in drums or (drums_alone and pitch in BASIC_KIT))
    return range(0) if drums_alone else range(min(pitches, default=62), max(pitches, default=62) + 1), stacked


def with_margin(pitches: range) -> range:
    margin = max(MARGIN_ROWS, (FEWEST_ROWS - len(pitches)) // 2)
    return range(max(pitches.start - margin, 0), min(pitches.stop + margin, 128)) if pitches else pitches
