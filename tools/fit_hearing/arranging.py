"""Lead sheets played in the ways that people's loops are, so that the right answer is known."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, pairwise
from random import Random

from segue.hearing.notes import Notes
from segue.music.clip import Clip, MeterChange, Note, Track
from segue.music.sheet import Bar, LeadSheet
from segue.music.theory import PULSES_PER_QUARTER, QUALITIES, Chord
from tools.fit_hearing.material import folk_sheets, pop_sheets

TICKS_PER_PULSE = 40
Stroke = tuple[float, float, int]  # start and end in pulses, and pitch
HEARD_QUALITIES = ("", "m", "7", "maj7", "m7", "dim", "m7b5", "sus2", "sus4", "aug", "dim7", "7sus4", "6", "m6")
PATTERNS = ("held", "held", "held", "pulse", "stabs", "arpeggio", "arpeggio", "oom-pah")


def any_excerpt(sheet: LeadSheet, random: Random) -> LeadSheet:
    """A few bars in any key, sometimes with diatonic sevenths added."""
    bars = random.choice([2, 4, 4, 8, 8, 12])
    part = sheet.excerpt(first := random.randrange(max(len(sheet.bars) - bars, 1)), first + bars)
    shift, sevenths = random.randint(-6, 6), random.choice([0, 0, 0, 0.4, 1])

    def coloured(chord: Chord) -> Chord:
        richer = {"": ("maj7", "7"), "m": ("m7",), "dim": ("m7b5",)}.get(chord.quality, ())
        fitting = [name for name in richer if set(Chord(chord.root, name).pitch_classes) <= set(sheet.key.scale)]
        if random.random() < 0.05 * bool(sevenths):
            return Chord(chord.root, random.choice([name for name in HEARD_QUALITIES if "6" not in name]))
        return Chord(chord.root, fitting[0]) if fitting and random.random() < sevenths else chord

    return replace(
        part,
        melody=tuple(note._replace(pitch=note.pitch + shift) for note in part.melody),
        chords=tuple(span._replace(chord=coloured(span.chord).transposed(shift)) for span in part.chords),
    )


def loops(random: Random, count: int) -> Iterator[LeadSheet]:
    """Excerpts of the training tunes, each with a melody and chords."""
    sheets = pop_sheets("train") + folk_sheets("train")
    while count:
        sheet = any_excerpt(random.choice(sheets), random)
        if len(sheet.melody) > 3 and sheet.chords:
            count -= 1
            yield sheet


def any_stretch(notes: Notes, random: Random, quarters: Sequence[int]) -> Notes:
    """From a bar of 4/4 in which something is played."""
    start = notes.start[random.randrange(len(notes))] // (4 * PULSES_PER_QUARTER) * 4 * PULSES_PER_QUARTER - 1
    return notes[(notes.start >= start) & (notes.start < start + 1 + random.choice(quarters) * PULSES_PER_QUARTER)]


def _by_bar(sheet: LeadSheet, step_pulses: int) -> Iterator[tuple[Chord, Bar, list[tuple[int, int]]]]:
    for bar in sheet.bars:
        for span in sheet.chords:
            start, end = max(span.start_pulse, bar.start_pulse), min(span.end_pulse, bar.end_pulse)
            if start < end:
                yield span.chord, bar, list(pairwise([*range(start, end, step_pulses), end]))


def backing(sheet: LeadSheet, random: Random, pattern: str, lowest: int) -> list[Stroke]:
    """The chords, voiced from `lowest` up."""
    voicing = random.choice(["root", "root", "close", "close", "open"])
    left_hand = pattern == "oom-pah" or random.random() < 0.3
    octave, rings, gate = random.random() < 0.3, random.random() < 0.4, random.choice([1, 1, 0.9, 0.5])
    figure = random.choice([(0, 1, 2, 3), (0, 1, 2, 3, 2, 1), (0, 2, 1, 2), (0, 2, 3, 1), (3, 2, 1, 0), (0, 1, 2)])
    beat = sheet.bars[0].meter.beat_pulses
    step = {"held": 999, "arpeggio": random.choice([3, 6, 6, 6, 12]), "stabs": random.choice([9, 18])}.get(pattern)

    def voiced(chord: Chord) -> list[int]:
        root = lowest + (chord.root - lowest) % 12
        pitches = [root + interval for interval in QUALITIES[chord.quality]]
        if voicing == "close":
            pitches = sorted(lowest + 3 + (pitch - lowest - 3) % 12 for pitch in pitches)
        elif voicing == "open":
            pitches = sorted([root - 12, pitches[2] - 12, pitches[1], *pitches[3:]])
        return pitches + [pitches[0] + 12] * ((octave or pattern == "arpeggio") and len(pitches) == 3)

    strokes: list[Stroke] = []
    if pattern == "held" and not left_hand and random.random() < 0.5:
        return [(start, end, pitch) for start, end, chord in sheet.chords for pitch in voiced(chord)]
    for chord, _, steps in _by_bar(sheet, step or random.choice([6, beat])):
        hand, last = voiced(chord), steps[-1][1]
        low = hand[0] - 5 - (hand[0] - 5 - chord.root) % 12
        if left_hand:
            strokes.append((steps[0][0], steps[0][1] if pattern == "oom-pah" else last, low))
        for (start, stop), place in zip(steps[pattern == "oom-pah" and len(steps) > 1 :], cycle(figure)):
            release = start + (stop - start) * (gate if pattern != "held" else 1)
            if pattern == "arpeggio" and len(steps) > 2:
                strokes.append((start, min(last, start + 3 * (release - start)) if rings else release, hand[place]))
            else:
                strokes += [(start, release, pitch) for pitch in hand]
    return strokes


def bass_line(sheet: LeadSheet, random: Random) -> list[Stroke]:
    lowest, step = random.randint(28, 40), random.choice([999, 999, 24, 18, 12, 12, 6, 6])
    figure = random.choice([(0,), (0,), (0,), (0, 2), (0, 0, 2, 0), (0, 1, 2, 1), (0, 3), (0, 0, 0, 2), (0, 2, 3, 2)])
    return [
        (start, end, lowest + (chord.root - lowest) % 12 + (*QUALITIES[chord.quality][:3], 12)[place])
        for chord, _, steps in _by_bar(sheet, step)
        for (start, end), place in zip(steps, cycle(figure))
    ]


def walking_bass(sheet: LeadSheet, random: Random) -> list[Stroke]:
    """A note on every beat: up the chord to its sixth, or to a step from the next root."""
    lowest, boogie, strokes = random.randint(28, 38), random.random() < 0.5, list[Stroke]()
    pieces = list(_by_bar(sheet, sheet.bars[0].meter.beat_pulses))
    for (chord, _, steps), (following, *_) in zip(pieces, [*pieces[1:], *pieces[:1]], strict=True):
        root, goal = (lowest + (tone - lowest) % 12 for tone in (chord.root, following.root))
        pitches = [root + tone for tone, _ in zip(cycle([*QUALITIES[chord.quality][:3], 9]), steps)]
        if not boogie and len(pitches) > 1:
            pitches[-1] = goal + random.choice([-1, 1, -2, 2, 7])
        strokes += [(start, end, pitch) for (start, end), pitch in zip(steps, pitches, strict=True)]
    return strokes


def open_arpeggio(sheet: LeadSheet, random: Random) -> list[Stroke]:
    """One shape on every chord, spread over two octaves, with a ninth or a seventh among its notes."""
    lowest, step, gate = random.randint(43, 62), random.choice([3, 6, 6]), random.uniform(0.5, 1)
    shape = sorted(random.sample(range(1, 7), random.randint(3, 4)))
    shape = [0, *shape, *random.choice([shape[-2::-1], shape[-2::-1], shape[1:], []])]
    strokes: list[Stroke] = []
    for chord, _, steps in _by_bar(sheet, step):
        root, third = lowest + (chord.root - lowest) % 12, QUALITIES[chord.quality][1]
        tones = 0, 7, 7 + third, 12, 14, 12 + third, 19
        strokes += [(a, a + (b - a) * gate, root + tones[place]) for (a, b), place in zip(steps, cycle(shape))]
    return strokes


def strums(sheet: LeadSheet, random: Random) -> list[Stroke]:
    """A guitar's five or six strings, swept down on the beat and up between, in one rhythm throughout."""
    lowest, spread, strings = random.randint(40, 48), random.uniform(0, 0.5), random.randint(4, 6)
    rests, upward = [random.random() < 0.35 for _ in range(8)], random.choice([3, 4, 6, 6])
    strokes: list[Stroke] = []
    for chord, bar, steps in _by_bar(sheet, 6):
        root = lowest + (chord.root - lowest) % 12
        tones = [pitch for pitch in range(root + random.choice([1, 5]), 96) if pitch % 12 in chord.pitch_classes]
        starts = [start for start, _ in steps if start == steps[0][0] or not rests[(start - bar.start_pulse) // 6 % 8]]
        for start, end in pairwise([*starts, steps[-1][1]]):
            hand = [root, *tones][:strings]
            hand = hand[::-1][:upward] if start % PULSES_PER_QUARTER else hand
            strokes += [(start + place * spread, end, pitch) for place, pitch in enumerate(hand)]
    return strokes


def riff(sheet: LeadSheet, random: Random, lowest: int, thick: bool, follows: bool = False) -> list[Stroke]:
    """One bar of a guitar's figure, moved to each chord: a boogie or a rock riff, in single notes or `thick`."""
    boogie, step = random.random() < 0.4, random.choice([3, 6, 6, 6])
    if boogie:
        figure = random.choice([(7, 7, 9, 9), (7, 9), (7, 7, 9, 7), (7, 7, 9, 9, 10, 10, 9, 9), (7, 9, 10, 9)])
        shapes: list[tuple[int, ...]] = [(0, top) if thick else (top,) for top in figure]
        if not thick and random.random() < 0.7:
            shapes = [(tone,) for tone in random.choice([(0, 4, 7, 9, 10, 9, 7, 4), (0, 0, 4, 4, 7, 7, 9, 7)])]
    else:
        tones = [0, *random.choices([0, 3, 5, 6, 7, 10, 12, -2, 1, None], [8, 3, 3, 1, 3, 3, 2, 2, 1, 4], k=7)]
        voicing = random.choice([(0, 7), (0, 7, 12), (0, 5)]) if thick else (0,)
        shapes = [() if tone is None else tuple(tone + interval for interval in voicing) for tone in tones]
    follows, swing, gate = (
        follows or boogie or random.random() < 0.5,
        2 * (random.random() < 0.5 * boogie),
        random.uniform(0.5, 1),
    )
    strokes: list[Stroke] = []
    for chord, bar, steps in _by_bar(sheet, 6 if boogie else step):
        root = lowest + ((chord.root if follows else sheet.key.tonic) - lowest) % 12
        for start, end in steps:
            late = swing * (start % PULSES_PER_QUARTER == 6)
            shape = shapes[(start - bar.start_pulse) // (6 if boogie else step) % len(shapes)]
            strokes += [(start + late, start + late + (end - start - late) * gate, root + tone) for tone in shape]
    return strokes


def doubling(sheet: LeadSheet, random: Random) -> list[Stroke]:
    """A second voice under the melody: in octaves, or on the next chord tone down."""
    if random.random() < 0.5:
        return [(start, end, pitch - 12) for start, end, pitch in sheet.melody]
    return _chord_tones_under(sheet, 3)


def inner_voice(sheet: LeadSheet, random: Random, below: int) -> list[Stroke]:
    """An alto or a tenor, who moves with the melody and sometimes passes between its notes."""
    strokes: list[Stroke] = []
    for start, end, pitch in _chord_tones_under(sheet, below):
        middle = (start + end) / 2
        passing = end - start >= PULSES_PER_QUARTER and random.random() < 0.3
        strokes += [(start, middle, pitch), (middle, end, pitch - 2)] if passing else [(start, end, pitch)]
    return strokes


def _chord_tones_under(sheet: LeadSheet, semitones: int) -> list[Stroke]:
    return [
        (start, end, next(low for low in range(pitch - semitones, 0, -1) if low % 12 in span.chord.pitch_classes))
        for start, end, pitch in sheet.melody
        for span in sheet.chords
        if span.start_pulse <= start < span.end_pulse
    ]


def played(sheet: LeadSheet, parts: Sequence[Sequence[Stroke]], random: Random) -> Clip:
    """A track for each part, entered or played by hand. The first part may be the louder."""
    loose, spread, louder = random.choice([(0, 0, 0), (0, 0, 0), (0, 6, 10), (0.3, 8, 0), (0.4, 8, 15)])
    level, tracks = random.randint(65, 105), []
    for index, part in enumerate(parts):
        notes, gate = [], random.choice([1, 0.95, 0.8]) if loose or random.random() < 0.2 else 1
        for start, end, pitch in part:
            late = max(start + random.gauss(0, loose), 0)
            end = max(start + (end - start) * gate + random.gauss(0, 2 * loose), late + 0.5)
            velocity = min(max(round(random.gauss(level + louder * (index == 0), spread)), 1), 127)
            notes.append(Note(round(late * TICKS_PER_PULSE), round(end * TICKS_PER_PULSE), pitch, velocity))
        tracks.append(Track("", tuple(sorted(notes))))
    meters = (MeterChange(0, sheet.bars[0].meter),)
    ticks_per_quarter = PULSES_PER_QUARTER * TICKS_PER_PULSE
    return Clip("arranged", ticks_per_quarter, sheet.end_pulse * TICKS_PER_PULSE, tuple(tracks), meters=meters)


def any_backing(sheet: LeadSheet, random: Random) -> list[Stroke]:
    """In any pattern, for the most part below the melody."""
    floor = min((note.pitch for note in sheet.melody), default=72)
    return backing(sheet, random, random.choice(PATTERNS), min(floor - random.randint(12, 24), random.randint(45, 60)))
