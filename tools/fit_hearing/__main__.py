"""python -m tools.fit_hearing [NETWORK ...], with SEGUE_CORPORA and SEGUE_TEST_MIDI set."""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from random import Random

import numpy as np
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from segue.arrays import Array
from segue.hearing.chords import NAMES, beat_profiles, chord_features
from segue.hearing.downbeat import COMMON_METERS, downbeat_features
from segue.hearing.key import key_features
from segue.hearing.melody import track_features
from segue.hearing.notes import Notes, clip_notes
from segue.hearing.quantize import QUARTER, SIXTEENTH, beat_edges
from segue.hearing.voices import POSSIBLE, Voices, chances_from, reading_order
from segue.music.clip import Clip
from segue.music.sheet import LeadSheet
from segue.music.theory import Chord, Meter
from tools.fit_hearing import arranging
from tools.fit_hearing.arranging import PATTERNS, Stroke, any_backing, any_excerpt, bass_line, played
from tools.fit_hearing.fitting import Example, fit
from tools.fit_hearing.material import arrangements, folk_sheets, labelled_beats, pop_sheets
from tools.fit_hearing.remixing import MELODY, differently_played, remix

UNLABELLED = -100
MOST_TRACKS = 6


def choice_loss(scores: Tensor, targets: Tensor) -> Tensor:
    """Each row has one right answer among all its scores."""
    return cross_entropy(scores.flatten(1), targets, ignore_index=UNLABELLED)


def notes_of(clip: Clip) -> Notes:
    return clip_notes(clip)[0]


def loops(random: Random, count: int) -> Iterator[LeadSheet]:
    sheets = pop_sheets("train") + folk_sheets("train")
    while count:
        sheet = any_excerpt(random.choice(sheets), random)
        if len(sheet.melody) > 3 and sheet.chords:
            count -= 1
            yield sheet


def windows(features: Array, targets: Array, rows: int) -> list[Example]:
    features = features.astype(np.float16)
    starts = range(0, max(len(targets) - rows // 2, 1), rows // 2)
    return [(features[start : start + rows], targets[start : start + rows]) for start in starts]


def fit_key(random: Random) -> None:
    examples = []
    for sheet in 16 * (pop_sheets("train") + folk_sheets("train")):
        bars = random.choice([2, 4, 4, 8, 8, 16, 32, 999])
        part = sheet.excerpt(first := random.randrange(0, max(len(sheet.bars) - bars, 1), 2), first + bars)
        melody, chords = random.choice([(part.melody, ()), ((), part.chords), (part.melody, part.chords)])
        if melody or chords:
            target = 2 * sheet.key.major_tonic + sheet.key.minor
            examples.append((key_features(melody, chords)[None].astype(np.float16), np.array([target])))
    fit("key", examples, choice_loss, width=24, outputs=2, steps=1200, batch=128)


def fit_track(random: Random) -> None:
    def example(notes: Notes) -> Example:
        """The melody is the first part. Others are repeated to fill the row."""
        features = track_features(notes.by_track())
        return features[None, [0, *(1 + index % (len(features) - 1) for index in range(MOST_TRACKS - 1))]], np.array(
            [0]
        )

    examples, songs = [], list(map(notes_of, arrangements("melody", held_out=False)))
    for _ in range(1200):
        notes = remix(songs, pop_sheets("train"), random) if random.random() < 0.7 else random.choice(songs)
        examples.append(example(replace(notes, velocity=0 * notes.velocity) if random.random() < 0.3 else notes))
    for sheet in loops(random, 3000):
        melody = [*sheet.melody, *(arranging.doubling(sheet, random) if random.random() < 0.25 else [])]
        others = [bass_line(sheet, random), any_backing(sheet, random)]
        others += [arranging.backing(sheet, random, kind, random.randint(52, 72)) for kind in ("arpeggio", "held")]
        others += [[(start, end, 66 + (chord.pitch_classes[1] - 6) % 12) for start, end, chord in sheet.chords]]
        others += [[(start, end, pitch + 5) for start, end, pitch in sheet.melody[: len(sheet.melody) // 4]]]
        others = random.sample(others, random.randint(1, 5))
        if random.random() < 0.3:
            others[2:] = [arranging.inner_voice(sheet, random, below) for below in (3, 8)[: random.randint(1, 2)]]
        if any(others):
            examples.append(example(notes_of(played(sheet, [melody, *others], random))))
    fit("track", examples, choice_loss, width=16, outputs=1, steps=1000, batch=128, decay=0.3)


def misjudged(chances: Array, random: Random) -> Array:
    """The first listen is too sure of the songs it was fitted on. In others it errs by note, passage and song."""
    normal, rows = np.random.default_rng(random.getrandbits(32)).normal, np.arange(len(chances))
    passages = np.arange(0, len(chances) + 60, 60)
    error = normal(0, 0.5, len(rows)) + np.interp(rows, passages, normal(0, 1.2, len(passages))) + normal(0, 0.5)
    odds = ((chances + 1e-6) / (1 - chances + 1e-6)) ** random.uniform(0.6, 1.1) * np.exp(error)
    return np.asarray(odds / (1 + odds))


def fit_melody(random: Random) -> None:
    songs, tunes = list(map(notes_of, arrangements("melody", held_out=False))), pop_sheets("train")

    def parts(remixes: int) -> Iterator[Notes]:
        for _ in range(remixes):
            yield differently_played(
                remix(songs, tunes, random) if random.random() < 0.9 else random.choice(songs), random
            )
        for sheet in loops(random, 5000):
            melody, backing, luck = list(sheet.melody), [any_backing(sheet, random)], random.random()
            if luck < 0.3:
                melody, backing = (
                    [],
                    [arranging.backing(sheet, random, random.choice(PATTERNS), random.randint(45, 66))],
                )
            elif luck < 0.45:
                backing = [arranging.doubling(sheet, random), *backing[: random.randint(0, 1)]]
            elif luck < 0.52:
                backing = [bass_line(sheet, random)]
            yield notes_of(played(sheet, [[], melody, *backing], random))

    def loss(scores: Tensor, targets: Tensor) -> Tensor:
        return binary_cross_entropy_with_logits(scores[:, 0], targets)

    def heard(remixes: int) -> Iterator[tuple[Voices, Array]]:
        for voices in (Voices(part[reading_order(part)]) for part in parts(remixes)):
            yield voices, (voices.part.track == MELODY).astype(np.float32)

    fit_listen = partial(fit, loss=loss, width=48, outputs=1, batch=16, decay=0.4)
    examples = [window for voices, sung in heard(1200) for window in windows(voices.features, sung, 128)]
    fit_listen("melody", examples, steps=2400, reaches=(1, 2, 4, 8, 16))
    examples = []
    for voices, sung in heard(2800):
        chances = chances_from("melody", voices.features)
        if (possible := chances > POSSIBLE).any():
            examples += windows(voices.features_given(misjudged(chances, random), possible), sung[possible], 192)
    fit_listen("melody_again", examples, steps=3000, reaches=(1, 2, 4, 8, 16, 32))


def labelled_piano() -> Iterator[tuple[Notes, Meter, list[tuple[float, Chord]]]]:
    """Each song from a bar line, which is where its chords most often change, with its chords' pulses."""
    for clip in arrangements("chords", held_out=False):
        piano, beats = labelled_beats(clip)
        scale, meter = QUARTER / clip.ticks_per_quarter, clip.meters[0].meter
        changes = Counter(note.start_tick * scale % meter.bar_pulses for note in clip.tracks[-1].notes)
        origin = changes.most_common(1)[0][0] - meter.bar_pulses
        yield notes_of(piano).earlier(origin), meter, [(tick * scale - origin, chord) for tick, chord in beats]


def fit_chords(random: Random) -> None:
    def examples_of(notes: Notes, sheet: LeadSheet, labels: list[tuple[float, Chord]]) -> list[Example]:
        edges = beat_edges(sheet.bars)
        targets = np.full(len(edges), UNLABELLED)
        for pulse, chord in labels:
            targets[np.searchsorted(edges[1:], pulse)] = chord.root * len(NAMES) + NAMES.index(chord.quality)
        found = windows(chord_features(*beat_profiles(notes, sheet.bars)), targets[:-1], 24)
        return [example for example in found if example[1].max() >= 0]

    examples = []
    for notes, meter, labels in labelled_piano():
        sheet = LeadSheet().with_more_bars(int(notes.end.max() // meter.bar_pulses) + 1, meter)
        for shift in (-4, 0, 4):
            moved = [(pulse, chord.transposed(shift)) for pulse, chord in labels]
            examples += examples_of(replace(notes, pitch=notes.pitch + shift), sheet, moved)
    for sheet in loops(random, 1500):
        melody: list[Stroke] = [*sheet.melody] * (random.random() < 0.5)
        parts = [melody, any_backing(sheet, random), bass_line(sheet, random)]
        if random.random() < 0.25:  # a bass line implies only plain triads
            del parts[1]
            plain = {"maj7": "", "7": "", "6": "", "sus2": "", "sus4": "", "7sus4": "", "m7": "m", "m6": "m"}
            chords = (s._replace(chord=Chord(s[2].root, plain.get(s[2].quality, s[2].quality))) for s in sheet.chords)
            sheet = replace(sheet, chords=tuple(chords))
        elif random.random() < 0.6:
            del parts[2]
        beats = (beat_edges(sheet.bars)[:-1] + 5).tolist()
        labels = [(pulse, chord) for start, end, chord in sheet.chords for pulse in beats if start <= pulse < end]
        examples += examples_of(notes_of(played(sheet, parts, random)), sheet, labels)
    fit("chords", examples, choice_loss, width=32, outputs=len(NAMES), steps=3000, batch=12, reaches=(1, 2))


def fit_downbeat(random: Random) -> None:
    def example(melody: Notes, backing: Notes, meter: Meter) -> Example:
        before = sum(other.bar_pulses // SIXTEENTH for other in COMMON_METERS[: COMMON_METERS.index(meter)])
        return downbeat_features(melody, backing, COMMON_METERS)[None], np.array([before])

    examples = []
    sheets = [sheet for sheet in pop_sheets("train") + folk_sheets("train") if sheet.bars[0].meter in COMMON_METERS]
    for sheet in 5 * sheets:
        bars = random.choice([2, 4, 4, 8, 8, 16, 32])
        part = sheet.excerpt(first := random.randrange(max(len(sheet.bars) - bars, 1)), first + bars)
        if len(part.melody) > 3 and part.chords:
            melody: list[Stroke] = [*part.melody]
            backing = random.choice([any_backing, any_backing, bass_line])(part, random)
            notes = notes_of(played(part, random.choice(2 * [[melody], [melody, backing]] + [[[], backing]]), random))
            examples.append(example(notes[notes.track == 0], notes[notes.track == 1], part.bars[0].meter))
    for notes, meter, _ in labelled_piano():
        for _ in range(8 * (meter in COMMON_METERS)):
            start = random.choice(notes.start.tolist())
            near = notes[abs(notes.start - start) < random.choice([8, 16, 64, 999]) * QUARTER]
            tune = (near.velocity > np.percentile(near.velocity, 75)) & (random.random() < 0.8)
            examples.append(example(near[tune], near[~tune], meter))
    fit("downbeat", examples, choice_loss, width=32, outputs=1, steps=1500, batch=64)


FITS = {"key": fit_key, "track": fit_track, "melody": fit_melody, "chords": fit_chords, "downbeat": fit_downbeat}

for name in sys.argv[1:] or FITS:
    FITS[name](Random(0))
