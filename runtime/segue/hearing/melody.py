"""Which track carries the melody, and which of its notes."""

import re
from collections.abc import Mapping

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from segue.hearing.network import Array, run_network
from segue.hearing.notes import TOGETHER, Notes
from segue.hearing.quantize import QUARTER

NEIGHBOURS = 12  # notes looked at on each side
HIGHEST_BASS = 50  # a line that centres on D3 or below is a bass line
TRACKS_TRIED = 3
MELODY_NAME = re.compile(r"melod|vocal|voice|vox|(?<![a-z])(lead|tune|sopran|topline|voz|chant|gesang)|旋律|メロ")
BACKING_NAME = re.compile(r"chord|bass|(?<![a-z])(pad|arp|accomp|comp\b|back|harmon|rhythm|counter)")


def find_melody(notes: Notes, names: Mapping[int, str], insist: bool = False) -> Array:
    """Whether each note is melody. `insist` takes the likeliest track's top line rather than none."""
    melody = np.zeros(len(notes), bool)
    tracks = np.unique(notes.track).tolist()
    parts = [notes[notes.track == track] for track in tracks]
    scores = np.array([_name_hint(names[track]) for track in tracks], float)
    if len(parts) > 1:
        scores += run_network("track", track_features(parts))[:, 0]
    ranked = np.argsort(-scores, kind="stable")
    for place in ranked[:TRACKS_TRIED]:
        part, named = parts[place], _name_hint(names[tracks[place]]) > 0
        if is_line(part):
            found = np.full(len(part), insist or named or not (is_bass(part) or _is_arpeggio(part)))
        elif _is_doubled_line(part):
            found = np.full(len(part), True)
        else:
            found = _melody_notes(part)
        if (insist or named) and not found.any():
            found = top_line(part)
        if found.any():
            melody[notes.track == tracks[place]] = found
            break
    return melody


def _name_hint(name: str) -> float:
    """Enough to settle a close call, and no more."""
    return -2.0 if BACKING_NAME.search(name.lower()) else 4.0 if MELODY_NAME.search(name.lower()) else 0.0


def _overlapping(part: Notes) -> float:
    """The share of notes that go on sounding through most of the next, beyond what legato playing explains."""
    overlap = np.minimum(part.end[:-1], part.end[1:]) - part.start[1:]
    length = part.end - part.start
    return float(np.sum(overlap > 0.7 * length[1:])) / max(len(part), 1)


def is_line(part: Notes) -> bool:
    return _overlapping(part) < 0.1


def is_bass(part: Notes) -> bool:
    """Low and, unless very low, less given to steps than a man's voice."""
    centre, leaps = np.median(part.pitch), abs(np.diff(part.pitch))
    stepwise = np.sum((leaps > 0) & (leaps <= 2)) > 0.3 * len(part)
    return bool(centre <= HIGHEST_BASS - 3 * stepwise) and _overlapping(part) < 0.55 and not _is_arpeggio(part)


def _is_arpeggio(part: Notes) -> bool:
    """An even figure of leaps, over and over, which no one would sing."""
    if len(part) < 8 or np.median(part.pitch) < 45:
        return False
    leaps, waits = abs(np.diff(part.pitch)), np.diff(part.start)
    even = np.mean(abs(waits / max(np.median(waits), 0.1) - 1) < 0.4)
    rises = np.diff(part.pitch) > 0
    figured = max(
        np.mean(rises[period:] == rises[:-period]) for period in (3, 4, 6, 8, 12, 16) if period < len(part) - 3
    )
    return bool(even > 0.9 and figured > 0.8 and np.mean(leaps <= 2) < 0.2 and np.mean(leaps == 12) < 0.5)


def _is_doubled_line(part: Notes) -> bool:
    """A tune in thirds, sixths or octaves. Power chords are fifths, and a bass in octaves is low."""
    strikes, top = part.strikes(), top_line(part)
    below = part.pitch[top][strikes[~top]] - part.pitch[~top]
    if not len(below) or np.bincount(strikes).max() > 2 or np.median(part.pitch[top]) < 60:
        return False
    moves = np.mean(np.diff(part.pitch[top], append=0) != 0) > 0.4
    return bool(moves and is_line(part[top]) and np.mean(np.isin(below, (3, 4, 8, 9, 12))) > 0.7)


def top_line(part: Notes) -> Array:
    strikes = part.strikes()
    order = np.lexsort((part.pitch, strikes))
    top = np.zeros(len(part), bool)
    top[order[np.diff(strikes[order], append=-1) != 0]] = True
    return top


def _melody_notes(part: Notes) -> Array:
    """The melody inside a part that plays several notes at once. A few scattered notes are no melody."""
    order = reading_order(part)
    found = np.zeros(len(part), bool)
    found[order] = run_network("melody", note_features(part[order]))[:, 0] > 0
    found[found] = top_line(part[found])
    sung, played = (len(np.unique(starts // (4 * QUARTER))) for starts in (part.start[found], part.start))
    return found & (sung >= 0.3 * played and found.sum() >= max(1.25 * sung, 3))


def reading_order(part: Notes) -> Array:
    """By strike, then from low to high."""
    return np.lexsort((part.pitch, part.strikes()))


def note_features(part: Notes) -> Array:
    """How each note stands among its neighbours. `part` is in reading order."""

    def around(column: Array, beyond: float) -> Array:
        window = sliding_window_view(
            np.pad(column.astype(float), NEIGHBOURS, constant_values=beyond), 2 * NEIGHBOURS + 1
        )
        return np.asarray(np.delete(window, NEIGHBOURS, axis=1) - column[:, None], np.float32)

    def span(pulses: Array) -> Array:
        return np.asarray(np.sign(pulses) * np.log1p(np.minimum(abs(pulses), 8 * QUARTER) / 2) / 2)

    rows, length = np.arange(len(part)), part.end - part.start
    above, later = around(part.pitch, 0), around(part.start, -1e9)
    outlasts, louder = around(part.end, -1e9), around(part.velocity, np.median(part.velocity)) / 20
    real, together = later > -1e8, abs(later) <= TOGETHER
    sounding = together | ((later < 0) & (outlasts + length[:, None] > TOGETHER))
    during = (later > TOGETHER) & (later < length[:, None] - TOGETHER)
    twins = together & (abs(outlasts) <= TOGETHER)
    columns = [
        (part.pitch - 66) / 12,
        (part.pitch - np.median(part.pitch)) / 12,
        (above * real).sum(axis=1) / (real.sum(axis=1) + 1) / 12,
        span(length),
        (part.velocity - np.median(part.velocity)) / 20,
        louder.mean(axis=1),
        louder.max(axis=1),
        np.full(len(part), np.std(part.velocity) / 20),
        (together & (above == 12)).any(axis=1),
        (together & (above == -12)).any(axis=1),
        (louder * together).min(axis=1),
        (louder * together).max(axis=1),
        span(np.where(together, abs(later), 9).min(axis=1) * 10),
    ]
    for group in (sounding, together, twins, during):
        for side in (above, -above):
            there = group & (side > 0)
            columns += [np.sqrt(there.sum(axis=1)), np.where(there, np.minimum(side, 24), 24).min(axis=1) / 12]
    # The notes that would come before and after this one in its own voice, and simply next in time.
    for side in (later, -later):
        for leap_cost in (2.0, 0.01):
            cost = np.where(real & (side > TOGETHER), side + leap_cost * abs(above), np.inf)
            at = rows, cost.argmin(axis=1)
            there = np.isfinite(cost[at])
            gap = later[at] - length if side is later else -(outlasts[at] + length)
            facts = np.clip(above[at], -18, 18) / 6, abs(above[at]) <= 2, span(side[at]), span(gap), louder[at]
            columns += [there, *(there * fact for fact in facts)]
    return np.array(columns, np.float32).T


def track_features(parts: list[Notes]) -> Array:
    """How each part moves, by itself and beside the others."""
    rows = []
    for part in parts:
        top = part[top_line(part)]
        leaps, waits = abs(np.diff(top.pitch, append=top.pitch[-1])), np.diff(top.start, append=top.end[-1])
        rows.append(
            [
                np.log(len(top)),
                np.log(len(np.unique(top.start // (4 * QUARTER)))),
                np.mean(part.velocity) / 20,
                np.median(top.pitch) / 12,
                max(58 - np.median(top.pitch), 0) / 6,
                max(np.median(top.pitch) - 78, 0) / 6,
                np.std(part.pitch) / 6,
                min(len(np.unique(top.pitch)), 6) / 3,
                2 * _overlapping(part),
                2 * np.mean(leaps == 0),
                2 * np.mean((leaps > 0) & (leaps <= 2)),
                2 * np.mean(leaps > 7),
                np.log1p(np.median(waits)) - 2,
                2 * np.mean(abs(np.diff(np.log1p(abs(waits)), append=0)) > 0.3),
            ]
        )
    features = np.array(rows)
    features[:, :4] -= features[:, :4].max(axis=0)
    return features
