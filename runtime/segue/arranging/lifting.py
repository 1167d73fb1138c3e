"""Taking a groove from the bars of a song, as a musician lifts a part from a record."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from segue.arranging.groove import (
    EARLY,
    ENERGIES,
    FULL,
    PUSH,
    QUIET,
    Figure,
    Groove,
    GrooveBar,
    GrooveNote,
    Hit,
    Move,
    Player,
    Purpose,
)
from segue.arranging.habits import habit_of
from segue.arranging.moves import Channels
from segue.arranging.refitting import Grip
from segue.music.clip import DEFAULT_BPM, Note
from segue.music.part import Role
from segue.music.sheet import ChordSpan, LeadSheet, Section, between
from segue.music.song import Song
from segue.music.theory import Chord

PITCHED: tuple[Role, ...] = ("chords", "bass", "other")
OVERHANG = 4  # pulses that a note may ring into the next chord as mere legato
HELD = 8  # pulses: no longer a passing note
TOGETHER = 1.0  # pulses between the notes of one strum
PURPOSES: dict[str, Purpose] = {"fill": "fill", "ending": "ending"}


def band_parts(song: Song) -> list[int]:
    """The accompaniment, with the keyswitches of any instrument that is heard."""
    switches = (index for index, part in enumerate(song.parts) if part.keyswitches and part.belongs_to is not None)
    heard = [index for index in switches if song.parts[song.parts[index].belongs_to or 0].role != "alone"]
    return sorted(song.playing("drums", *PITCHED) + heard)


def section_at(sheet: LeadSheet, bar: int) -> Section | None:
    passed = bisect_right(sheet.sections, bar, key=lambda section: section.first_bar)
    return sheet.sections[passed - 1] if passed and bar < sheet.sections[passed - 1].stop_bar else None


def place_of(sheet: LeadSheet, bar: int) -> int:
    """Bars since its section began, or else since the last one ended."""
    passed = bisect_right(sheet.sections, bar, key=lambda section: section.first_bar)
    _, first, stop, _ = sheet.sections[passed - 1] if passed else Section("", 0, len(sheet.bars))
    return bar - max(first if bar < stop else stop, sheet.pickup)


class Recording:
    """A song's accompaniment, sorted into bars."""

    def __init__(self, song: Song, parts: Sequence[int] | None = None) -> None:
        self.song, self.parts = song, band_parts(song) if parts is None else parts
        self._lines = [bar.start_pulse for bar in song.sheet.bars]
        self._changes = [span.start_pulse for span in song.sheet.chords]
        self._cuts = sorted({*self._lines, *self._changes})
        self.sounding: dict[int, dict[int, list[Note]]] = defaultdict(dict)  # by bar, and then by part
        early, overhang = (song.pulse_to_tick(pulses) - song.origin_tick for pulses in (EARLY, OVERHANG))
        lines = [song.pulse_to_tick(pulse) for pulse in (*self._lines, *(b.end_pulse for b in song.sheet.bars[-1:]))]
        for part in self.parts:
            rings = song.parts[part].role != "drums"
            for note in song.notes(part):
                first = max(bisect_right(lines, note.start_tick + early) - 1, 0)
                stop = max(bisect_left(lines, note.end_tick - overhang), first + 1) if rings else first + 1
                for bar in range(first, min(stop, len(self._lines))):
                    self.sounding[bar].setdefault(part, []).append(note)

    @cached_property
    def _channels(self) -> Channels:
        return Channels(self.song)

    def groove(self, bars: Sequence[int], *, loops: bool = True) -> Groove:
        """Those bars of the sheet. If it `loops`, the last leads back to the first."""
        song, sheet = self.song, self.song.sheet
        parts = [part for part in self.parts if any(part in self.sounding[bar] for bar in bars)]
        players, figures = [], []
        moved: set[tuple[int, int]] = set()  # a channel's controllers go with the first part on it
        for index, part in enumerate(parts):
            own = song.parts[part]
            name, role, channel, port = own.name, own.role, own.channel, own.port
            notes, grips = self._notes(part, index, bars, loops)
            channels = {(port, note.hit.channel) for bar in notes for note in bar} - moved if role != "alone" else set()
            moved |= channels
            moves = self._moves(index, channels, bars)
            figures.append([Figure(tuple(notes[at]), moves[at]) for at in range(len(bars))])
            pitched = [note for bar in notes for note in bar if note.grip]
            habit = habit_of(role, grips, power_chords=3 * sum(note.above > 0 for note in pitched) > len(pitched))
            owner = song.parts[part].belongs_to
            program, mix = self._channels.sound(port, channel, song.pulse_to_tick(sheet.bars[bars[-1]].end_pulse) - 1)
            players.append(
                Player(name, role, channel, program, part, habit, parts.index(owner) if owner in parts else None, mix)
            )
        lifted = (
            self._bar(bar, tuple(row[at] for row in figures), bars[0] if loops else None) for at, bar in enumerate(bars)
        )
        middle = song.pulse_to_tick(sheet.bars[bars[len(bars) // 2]].start_pulse)
        tempo_bpm = next((bpm for tick, bpm in reversed(song.clip.tempos) if tick <= max(middle, 0)), DEFAULT_BPM)
        return Groove(tuple(players), tuple(lifted), song.swing, song.swung_pulses, tempo_bpm)

    def _bar(self, index: int, figures: tuple[Figure, ...], first: int | None) -> GrooveBar:
        sheet = self.song.sheet
        start, end, meter = sheet.bars[index]
        section = section_at(sheet, index)
        word = "".join(filter(str.isalpha, section.name.lower())) if section else ""
        energy = QUIET if word == "quiet" else ENERGIES.get(section.kind or "", FULL) if section else FULL
        following = sheet.bars[first].start_pulse if first is not None and end >= sheet.end_pulse else end
        before, after = self._chord(start - 1 if start else sheet.end_pulse), self._chord(following)
        chords = between(sheet.chords, start, end, move=-start)
        purpose = PURPOSES.get(word, "time")
        return GrooveBar(
            meter, place_of(sheet, index), chords, before, after, sheet.key_at(start), figures, energy, purpose
        )

    def _span(self, pulse: float) -> ChordSpan | None:
        """The chord there or, in a gap, the one before."""
        chords = self.song.sheet.chords
        return chords[max(bisect_right(self._changes, pulse) - 1, 0)] if chords else None

    def _chord(self, pulse: float) -> Chord | None:
        return span.chord if (span := self._span(pulse)) else None

    def _pieces(self, note: Note, player: int, bar: int) -> Iterator[tuple[Hit, float]]:
        """What lies in the bar of a note, cut at chord changes, each piece with its anchor. Time is the sheet's."""
        song, (line, next_line, _) = self.song, self.song.sheet.bars[bar]
        start, end = song.tick_to_pulse(note.start_tick), song.tick_to_pulse(note.end_tick)
        cuts: Sequence[float] = ()
        if song.parts[note.part].role != "drums":
            first = max(bisect_right(self._cuts, start + EARLY), bisect_left(self._cuts, line))
            cuts = self._cuts[first : bisect_left(self._cuts, min(end - OVERHANG, next_line + 1))]
        for index, (a, b) in enumerate(pairwise([start, *cuts, end])):
            if (bar == 0 or line <= a + EARLY) and a + EARLY < next_line:
                pushed = not index and cuts and b - a <= PUSH and end - b >= b - a - EARLY
                hit = Hit(
                    a, b, player, note.pitch, note.velocity, note.channel, note.release_velocity, index > 0, note.id
                )
                yield hit, b if pushed else a + EARLY

    def _notes(
        self, part: int, player: int, bars: Sequence[int], loops: bool
    ) -> tuple[list[list[GrooveNote]], list[tuple[int, Grip]]]:
        """The part's notes in each bar, and its grips."""
        sheet, role = self.song.sheet, self.song.parts[part].role
        pieces = [
            sorted(p for n in self.sounding[bar].get(part, ()) for p in self._pieces(n, player, bar)) for bar in bars
        ]
        shapes = {hit: shape for bar in pieces for hit, shape in _shapes([hit for hit, _ in bar])}

        def stretch(anchor: float) -> int:
            return self._cuts[max(bisect_right(self._cuts, anchor) - 1, 0)]

        hands: dict[int, list[Hit]] = defaultdict(list)
        for hit, anchor in (piece for bar in pieces for piece in bar if role in PITCHED):
            hands[stretch(anchor)].append(hit)
        grips = {}
        for start, hits in sorted(hands.items()):
            key = sheet.key_at(start)
            held = (h.pitch for h in hits if shapes[h][0] or h.tied or h.end_pulse - h.start_pulse > HELD)
            chord = self._chord(start) or Chord(key.tonic, "m" * key.minor)
            lengths = [0.0] * 12
            for hit in hits:
                lengths[hit.pitch % 12] += (hit.end_pulse - hit.start_pulse + 2) * (1.5 if hit is hits[0] else 1)
            main = lengths.index(max(lengths))
            grips[start] = Grip(chord, key, tuple(sorted({hit.pitch for hit in hits})), frozenset(held), main)
        aims = self._aims([piece for bar in pieces for piece in bar], bars, loops) if role == "bass" else {}

        notes = []
        for bar, own in zip(bars, pieces, strict=True):
            line = sheet.bars[bar].start_pulse
            notes.append([
                GrooveNote(
                    Hit(hit[0] - line, hit[1] - line, *hit[2:]),
                    anchor - line,
                    grips.get(stretch(anchor)),
                    shapes[hit][1] if grips else 0,
                    aims.get(hit),
                )
                for hit, anchor in own
            ])  # fmt: skip
        return notes, [(start - self._lines[sheet.bar_at(start)], grip) for start, grip in grips.items()]

    def _aims(self, pieces: Sequence[tuple[Hit, float]], bars: Sequence[int], loops: bool) -> dict[Hit, int]:
        """The notes of a bass line that step onto the next chord's bass note, or sound it early."""
        sheet, aims = self.song.sheet, {}
        ends = [*self._cuts, sheet.bars[-1].end_pulse]
        for (hit, anchor), (goal, goal_anchor) in zip(pieces, [*pieces[1:], *pieces[: int(loops)]], strict=False):
            index = max(bisect_right(ends, anchor), 1)
            if index == len(ends) or not (chord := self._chord(anchor)) or not (following := self._chord(goal_anchor)):
                continue
            start, end = ends[index - 1], ends[index]
            lands = goal_anchor < anchor or end <= goal_anchor < end + 3
            late = anchor > max(end - 12, start + 3) and not hit.tied and anchor < hit.start_pulse + 2 * EARLY
            strays = hit.pitch % 12 != chord.bass_class and goal.pitch % 12 == following.bass_class
            step = (hit.pitch - goal.pitch + 6) % 12 - 6
            if (
                lands
                and late
                and strays
                and abs(step) <= 2
                and (abs(step) == 1 or hit.pitch % 12 not in chord.pitch_classes)
            ):
                aims[hit] = step
        return aims

    def _moves(self, player: int, channels: set[tuple[int, int]], bars: Sequence[int]) -> list[tuple[Move, ...]]:
        song = self.song
        edges = [[song.pulse_to_tick(pulse) for pulse in song.sheet.bars[bar][:2]] for bar in bars]
        lanes = [lane for port, channel in sorted(channels) for lane in self._channels.lanes(port, channel)]
        lanes = [lane for lane in lanes if lane.moves_between(edges[0][0], edges[-1][1])]
        moves = []
        for start, end in edges:
            line = song.tick_to_pulse(start)
            events = sorted((event for lane in lanes for event in lane.from_tick(start, end)), key=lambda e: e.tick)
            moves.append(tuple(Move(song.tick_to_pulse(tick) - line, player, data) for tick, data in events))
        return moves


def _shapes(hits: Sequence[Hit]) -> Iterator[tuple[Hit, tuple[bool, int]]]:
    """For each hit, whether it is struck with another pitch class, and how far up a power chord it lies."""
    strikes: list[list[Hit]] = []
    for hit in hits:
        if not strikes or hit.start_pulse - strikes[-1][-1].start_pulse > TOGETHER:
            strikes.append([])
        strikes[-1].append(hit)
    for strike in strikes:
        bottom = min(hit.pitch for hit in strike)
        intervals = {(hit.pitch - bottom) % 12 for hit in strike}
        power = intervals == {0, 7}
        for hit in strike:
            yield hit, (len(intervals) > 1 and not power, (hit.pitch - bottom) * power)
