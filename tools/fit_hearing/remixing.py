"""A few dozen arrangements varied without end, so that a network cannot learn them by heart."""

from dataclasses import fields, replace
from random import Random

import numpy as np

from segue.hearing.notes import Notes
from segue.hearing.quantize import QUARTER, SIXTEENTH
from segue.music.sheet import LeadSheet

MELODY, BRIDGE, PIANO = 1, 2, 3


def mixed(parts: list[Notes]) -> Notes:
    notes = Notes(*(np.concatenate([getattr(part, column.name) for part in parts]) for column in fields(Notes)))
    return notes[np.lexsort((notes.pitch, notes.start))]


def remix(songs: list[Notes], tunes: list[LeadSheet], random: Random) -> Notes:
    """One song with another's balance and touch, and perhaps another tune or countermelody."""
    song, model = random.choice(songs), random.choice(songs)
    melody, bridge, piano = (song[song.track == track] for track in (MELODY, BRIDGE, PIANO))
    if random.random() < 0.5:
        melody = _sung_instead(melody, random.choice(tunes), random)
    elif random.random() < 0.5:
        melody = replace(melody, pitch=2 * int(np.median(melody.pitch)) - melody.pitch)
    if random.random() < 0.6:
        melody = _with_touch(melody, model[model.track == MELODY], random)
    if random.random() < 0.3:
        other = random.choice(songs)
        other = other[(other.track == BRIDGE) & (other.start < song.start[-1])]
        bridge = other.earlier(_lateness(other) - _lateness(melody)) if len(other) else bridge
    parts, borrow = [], random.random() < 0.7
    for part in filter(len, (melody, bridge, piano)):
        like = model[model.track == part.track[0]]
        like = like if borrow and len(like) else part
        louder = (part.velocity - part.velocity.mean()) / (part.velocity.std() + 1) * (like.velocity.std() + 1)
        velocity = np.clip(np.round(louder + like.velocity.mean() + random.gauss(0, 4)), 1, 127)
        shift = round(np.mean(like.pitch) - np.mean(part.pitch) + random.gauss(0, 1.5))
        end = part.start + np.round((part.end - part.start) * random.choice([1, random.uniform(0.85, 1.1)]) * 40) / 40
        parts.append(replace(part, end=end, velocity=velocity, pitch=np.clip(part.pitch + shift, 0, 127)))
    return mixed(parts)


def differently_played(song: Notes, random: Random) -> Notes:
    """Now and then with fewer parts, in part, without dynamics, or freely and at another pace."""
    tracks = random.choices([(MELODY, BRIDGE, PIANO), (MELODY, PIANO), (PIANO,)], [17, 2, 1])[0]
    song = song[np.isin(song.track, tracks)]
    if random.random() < 0.15:
        song = song[abs(song.start - song.start[random.randrange(len(song))]) < random.choice([16, 32, 64]) * QUARTER]
    if random.random() < 0.15:
        song = replace(song, velocity=np.full(len(song), 90))
    if random.random() < 0.12:
        pace, looseness = random.choice([(0.5, 0), (1.5, 0), (1, 0.3), (random.uniform(0.6, 1.4), 0.3)])
        late, later = np.random.default_rng(random.getrandbits(32)).normal(0, looseness, (2, len(song)))
        song = replace(song, start=song.start * pace + late, end=song.end * pace + late + abs(later))
    return mixed([song])


def _lateness(part: Notes) -> float:
    """Where in the file's beat its notes most often start."""
    return float(np.bincount(np.round(part.start * 40).astype(int) % (40 * QUARTER)).argmax() / 40)


def _sung_instead(melody: Notes, tune: LeadSheet, random: Random) -> Notes:
    """The tune's notes wherever the melody was sung, as loud, as late and as detached as the melody was."""
    start, end, pitch = np.array(tune.melody).T
    bar = 4 * QUARTER
    move = (melody.start[0] // bar - start[0] // bar) * bar + _lateness(melody)
    start, end = start + move, end + move
    place = np.asarray(np.searchsorted(melody.start, start)).clip(1, len(melody) - 1)
    sung = np.minimum(abs(melody.start[place] - start), abs(melody.start[place - 1] - start)) <= 1.5 * QUARTER
    if sung.sum() < 0.6 * len(melody):
        return melody
    pitch = pitch + round(np.mean(melody.pitch) - np.mean(pitch))
    return _with_touch(replace(melody[place], start=start, end=end, pitch=pitch)[sung], melody, random)


def _with_touch(melody: Notes, model: Notes, random: Random) -> Notes:
    """Each note held as long as one of the model's that has as much time before the next."""
    waits, theirs = (np.minimum(np.round(np.diff(x.start, append=np.inf) / SIXTEENTH), 12) for x in (melody, model))
    order = np.argsort(theirs, kind="stable")
    first, stop = (np.searchsorted(theirs[order], waits, side) for side in ("left", "right"))
    luck = np.random.default_rng(random.getrandbits(32)).random((128, 13))[melody.pitch, waits.astype(int)]
    chosen = order[np.maximum((first + luck * (stop - first)).astype(int) - (first == stop), 0)]
    return replace(melody, end=melody.start + (model.end - model.start)[chosen])
