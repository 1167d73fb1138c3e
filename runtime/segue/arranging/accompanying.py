"""A band in a song: its notes refitted where the chords change, and its groove played where it has none."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from segue.arranging.band import Band, comper_of
from segue.arranging.channels import Sound, with_events, with_segue_part
from segue.arranging.clashes import giving_way
from segue.arranging.cues import Cue
from segue.arranging.feel import DEFAULT_VELOCITY, Level
from segue.arranging.following import follow, joined, spelled_out
from segue.arranging.groove import EARLY, ENERGIES, SPARSE, Groove, Hit, Move
from segue.arranging.grooves import THIN, Sources
from segue.arranging.lifting import OVERHANG, PITCHED, Recording, place_of, section_at
from segue.arranging.moves import Channels, at_rest, lane_of
from segue.arranging.plain import users_notes, with_more_notes
from segue.midi.messages import PROGRAM, channel_of, on_channel
from segue.music.clip import Event, Note
from segue.music.sheet import Bar, LeadSheet, Span, between
from segue.music.song import Song
from segue.music.theory import PULSES_PER_QUARTER, Chord

SEGUE_PREFIX = "Segue "
AROUND_BARS = 3  # on each side, whose chords help to choose a bar
REFITTED_AT_ONCE = 16  # bars, from which the players' habits are learnt
UNDER_THE_MELODY = 0.86  # a borrowed band's mean velocity, against the melody's


def _bars(sheet: LeadSheet, span: Span) -> range:
    return range(sheet.bar_at(span.start_pulse), sheet.bar_at(span.end_pulse - 1) + 1)


def _chord_at(sheet: LeadSheet, pulse: int) -> Chord | None:
    return next((span.chord for span in between(sheet.chords, pulse, pulse + 1)), None)


def cues(sheet: LeadSheet, bars: Sequence[int], phrase_bars: int, *, final: bool) -> Iterator[Cue]:
    """The drums fill into each phrase and section, and crash on it. A `final` sheet or an outro comes to an end."""

    def ends(index: int) -> bool:
        section = section_at(sheet, index)
        outro = section is not None and section.kind == "outro" and index == section.stop_bar - 1
        return outro or (final and index == len(sheet.bars) - 1)

    timeless = {index: between(sheet.chords, *sheet.bars[index][:2], move=-sheet.bars[index][0]) for index in bars}
    filled = None
    for index in bars:
        bar, section, place = sheet.bars[index], section_at(sheet, index), place_of(sheet, index)
        kind = section.kind if section else None
        turns = index + 1 < len(sheet.bars) and (section_at(sheet, index + 1) != section or ends(index + 1))
        fill = (turns or place % phrase_bars == phrase_bars - 1) and not ends(index) and place >= 0
        energy = ENERGIES.get(kind or "")
        crash = (filled == index - 1 or (section is not None and index == section.first_bar > 0)) and energy != SPARSE
        phrase = range(index - place % phrase_bars, index - place % phrase_bars + phrase_bars)
        near = (other for other in phrase if 0 < abs(other - index) <= AROUND_BARS and other in timeless)
        filled = index if fill else None
        yield Cue(
            bar,
            between(sheet.chords, bar.start_pulse, bar.end_pulse),
            sheet.key_at(bar.start_pulse),
            place,
            _chord_at(sheet, bar.end_pulse),
            energy,
            fill,
            crash,
            ends(index),
            last_chord=_chord_at(sheet, bar.start_pulse - 1),
            around=tuple((other - index, timeless[other]) for other in near if section_at(sheet, other) == section),
            contrast=kind == "bridge",
        )


def refitted(song: Song, old: LeadSheet, span: Span, *, silence: bool) -> Song:
    """With the notes that played `old`'s chords in `span` moved to the song's. They keep their ids.

    With `silence`, the notes go where a chord has been taken away.
    """
    sheet = song.sheet
    parts = [index for index in song.playing(*PITCHED) if not song.parts[index].locked]
    bars = [
        index
        for index in _bars(sheet, span)
        if index < len(old.bars)
        and between(old.chords, *sheet.bars[index][:2]) not in ((), between(sheet.chords, *sheet.bars[index][:2]))
    ]
    if not (parts and bars):
        return song
    recording = Recording(replace(song, sheet=old), parts)
    pieces: dict[int, list[Hit]] = defaultdict(list)  # by the id of the note, whose part stands for the player
    added: list[Hit] = []
    for _, run in groupby(bars, lambda bar: bar // REFITTED_AT_ONCE):
        changed = list(run)
        context = range(max(min(changed[0] - 1, changed[-1] - 7), 0), min(changed[-1] + 2, len(old.bars)))
        groove = recording.groove(context, loops=False)
        wanted = sorted({*changed, *(bar - 1 for bar in changed if bar)})  # a chord may be pushed from the bar before
        for bar, cue in zip(wanted, cues(sheet, wanted, groove.phrase_bars, final=False), strict=True):
            for hit in _bar_refitted(groove, bar - context.start, cue, old, span, silence):
                (pieces[hit.id] if hit.id else added).append(hit)
    for part in parts:
        new = _notes(song, (hit for hit in added if hit.player == part))
        song = song.with_notes(part, [*(n for note in song.notes(part) for n in _remade(song, note, pieces)), *new])
    return song


GONE = -1  # as a pitch


def _bar_refitted(groove: Groove, index: int, cue: Cue, old: LeadSheet, span: Span, silence: bool) -> Iterator[Hit]:
    """The pieces of notes that change, in the sheet's time, each with its part as the player."""
    source, (line, end, meter) = groove.bars[index], cue.bar
    chords = between(cue.chords, line, end, move=-line)
    # Wherever the new sheet has no chord, the old one stands in, so that every note comes out.
    edges = sorted({0, end - line, *(pulse for chord in (*chords, *source.chords) for pulse in chord[:2])})
    spans = [
        piece
        for start, stop in pairwise(edges)
        for piece in between(chords, start, stop) or between(source.chords, start, stop)
    ]
    same = [piece for piece in spans if between(source.chords, *piece[:2]) == (piece,)]
    cue = cue._replace(bar=Bar(0, end - line, meter), chords=tuple(spans), next_chord=cue.next_chord or source.after)
    hits = [hit for at, player in enumerate(groove.players) for hit in follow(source, at, player.habit, cue, same)]
    if comper := comper_of(groove):
        for chord in (chord for chord in chords if between(source.chords, *chord[:2]) != (chord,)):
            hits = spelled_out(hits, chord, comper.player, comper)
    for hit in hits:
        start = hit.start_pulse + line
        pushed = hit.end_pulse == end - line and hit.end_pulse - hit.start_pulse < PULSES_PER_QUARTER
        if span.start_pulse <= start + EARLY < span.end_pulse or (pushed and end == span.start_pulse):
            under = int(hit.start_pulse + EARLY)
            cleared = silence and between(source.chords, under, under + 1) and not between(chords, under, under + 1)
            part, pitch = groove.players[hit.player].part, GONE if cleared else hit.pitch
            yield hit._replace(start_pulse=start, end_pulse=hit.end_pulse + line, player=part, pitch=pitch)


def _remade(song: Song, note: Note, pieces: dict[int, list[Hit]]) -> list[Note]:
    """A note with some stretches at other pitches. The first has its id, and those struck afresh are Segue's."""
    changes = [hit for hit in pieces.get(note.id, ()) if hit.pitch != note.pitch]
    if note.locked or not changes:
        return [note]
    pitches = {note.start_tick: note.pitch}  # from each tick on
    for hit in sorted(changes):
        pitches[song.pulse_to_tick(hit.start_pulse)] = hit.pitch
        pitches[song.pulse_to_tick(hit.end_pulse)] = note.pitch
    ticks = sorted(tick for tick in pitches if tick < note.end_tick or tick == note.start_tick)
    starts = [next(run) for _, run in groupby(ticks, pitches.__getitem__)]
    made = [
        note._replace(start_tick=start, end_tick=end, pitch=pitches[start])
        for start, end in zip(starts, [*starts[1:], note.end_tick], strict=True)
        if pitches[start] != GONE
    ]
    return made[:1] + [piece._replace(id=0) for piece in made[1:]]


def played_on(song: Song, old: LeadSheet, span: Span, *, final: bool, among_strays: bool) -> Song:
    """With the song's own band playing the bars of `span` that it has no notes in, or only strays."""
    recording = Recording(replace(song, sheet=old))
    sources, sheet = Sources(recording), song.sheet
    present = recording if sheet.bars == old.bars else Recording(song)
    pitched = song.playing(*PITCHED)

    def starts(bar: int, part: int) -> int:
        """Notes that last into the bar count too, if they fill most of it."""
        line, end = (song.pulse_to_tick(pulse - EARLY) for pulse in sheet.bars[bar][:2])
        notes = present.sounding[bar].get(part, ())
        fills = bar < len(old.bars) and between(old.chords, *sheet.bars[bar][:2])
        return sum(note.start_tick >= line or (bool(fills) and 2 * note.end_tick > line + end) for note in notes)

    def vacant(bar: int) -> bool:
        count = sum(starts(bar, part) for part in pitched or recording.parts)
        everyone = sum(starts(bar, part) for part in recording.parts)
        return not count or (among_strays and everyone < min(THIN * sources.typical_count, 4))

    bars = [bar for bar in _bars(sheet, span) if vacant(bar)]
    bands: dict[tuple[int, ...], Band] = {}
    hits: list[Hit] = []
    moves: list[Move] = []
    for (_, section), run in groupby(enumerate(bars), lambda pair: (pair[1] - pair[0], section_at(sheet, pair[1]))):
        stretch = [bar for _, bar in run]
        if not (window := sources.near(stretch[0], section.kind if section else None)):
            break
        band = bands[window] = bands.get(window) or Band(recording.groove(window))
        parts = [player.part for player in band.groove.players]

        def plays(bar: int, player: int, parts: list[int] = parts) -> bool:
            return not song.parts[parts[player]].locked and starts(bar, parts[player]) < 3

        own_hits, own_moves = _performed(band, sheet, stretch, span, final, plays)
        hits += (Hit(*hit[:2], parts[hit.player], *hit[3:]) for hit in own_hits)
        moves += (Move(pulse, parts[player], data) for pulse, player, data in own_moves)
    return _written(song, hits, moves, span)


def played_by(song: Song, groove: Groove, span: Span, *, final: bool) -> Song:
    """With a borrowed band playing `span` on tracks of Segue's. Its drums and bass rest where the user's play."""
    sheet, start_tick = song.sheet, max(song.pulse_to_tick(span.start_pulse), 0)
    band = Band(groove, song.swing if song.swing > 0.5 else None, song.swung_pulses)
    names = track_names(groove)
    barred = {part.name for part in song.parts if part.by_segue and (part.locked or part.role == "alone")}
    theirs = [i for i in song.playing("drums", "bass") if not song.parts[i].by_segue or song.parts[i].locked]
    taken = {(bar, song.parts[part].role) for bar, parts in Recording(song, theirs).sounding.items() for part in parts}

    def plays(bar: int, player: int) -> bool:
        return (bar, groove.players[player].role) not in taken and names[player] not in barred

    tune = users_notes(song, "melody")
    level = Level(tune) if tune else None
    loudness = (lambda pulse: band_level(level.at(song.pulse_to_tick(pulse)))) if level else None
    hits, moves = _performed(band, sheet, _bars(sheet, span), span, final, plays, loudness)

    parts: dict[int, int] = {}
    for index in sorted({hit.player for hit in hits if groove.players[hit.player].role != "alone"}):
        player = groove.players[index]
        song, parts[index] = with_segue_part(
            song, names[index], player.role, Sound(player.program, player.mix), start_tick
        )
        song = _with_program(song, parts[index], player.program, span)
    channels = {index: song.parts[part].channel for index, part in parts.items()}
    hits = [
        Hit(start, end, parts[player], pitch, velocity, channels[player], release)
        for start, end, player, pitch, velocity, _, release, _, _ in hits
        if player in parts
    ]
    moves = [
        Move(at, parts[player], on_channel(data, channels[player])) for at, player, data in moves if player in parts
    ]
    return _written(song, hits, moves, span)


def band_level(melody_velocity: float) -> float:
    """A borrowed band's mean velocity. It follows the melody's only part of the way."""
    return UNDER_THE_MELODY * (2 * melody_velocity + DEFAULT_VELOCITY) / 3


def track_names(groove: Groove) -> list[str]:
    names: list[str] = []
    for player in groove.players:
        own = player.role if player.role in ("drums", "bass") else player.name.removeprefix(SEGUE_PREFIX).lower()
        name = SEGUE_PREFIX + ("keys" if own in ("chords", "melody", "") else own)
        names.append(
            next(new for new in (name, *(f"{name} {n}" for n in range(2, len(names) + 2))) if new not in names)
        )
    return names


def _with_program(song: Song, index: int, program: int, span: Span) -> Song:
    """For `span` alone, if another band has given the part its sound."""
    part = song.parts[index]
    start, end = (max(song.pulse_to_tick(pulse - EARLY), 0) for pulse in span)
    notes, channels = song.clip.tracks[part.track].notes, Channels(song)
    before, after = (channels.sound(part.port, part.channel, tick)[0] for tick in (start, end))
    changes = [(start, program)] * (before != program) + [(end, after)] * (
        after != program and any(note.start_tick >= end for note in notes[-1:])
    )
    events = (Event(tick, bytes((PROGRAM | part.channel, number))) for tick, number in changes)
    return with_events(song, part.track, events) if notes else song


def _performed(
    band: Band,
    sheet: LeadSheet,
    bars: Sequence[int],
    span: Span,
    final: bool,
    plays: Callable[[int, int], bool],
    level: Callable[[int], float] | None = None,
) -> tuple[list[Hit], list[Move]]:
    """What each player who `plays` a bar does in it, within `span`. The band waits out a pickup."""
    hits: list[Hit] = []
    moves: list[Move] = []
    players, (first, last) = band.groove.players, span
    for bar, cue in zip(bars, cues(sheet, bars, band.groove.phrase_bars, final=final), strict=True):
        if cue.place < 0 and not cue.chords:
            continue
        playing = band.play(cue._replace(level=level(cue.bar.start_pulse)) if level else cue)
        present = [plays(bar, player) for player in range(len(players))]
        own = playing.hits if all(present) else [hit for hit in playing.hits if present[hit.player]]
        if cue.bar.start_pulse < first or cue.bar.end_pulse > last:
            own = [
                hit._replace(
                    start_pulse=first if hit.start_pulse + EARLY < first else hit.start_pulse,
                    end_pulse=min(hit.end_pulse, last),
                )
                for hit in own
                if hit.start_pulse + EARLY < last
                and (
                    first <= hit.start_pulse + EARLY
                    or (players[hit.player].role != "drums" and hit.end_pulse > first + OVERHANG)
                )
            ]
        hits += own
        moves += (move for move in playing.moves if present[move.player] and first <= move.pulse < last)
    if sheet.melody:
        hits = list(giving_way(hits, sheet, band.groove.playing("chords", "other")))
    return joined(hits), moves


def _notes(song: Song, hits: Iterable[Hit]) -> list[Note]:
    """Whatever falls before the file's first tick is left out."""
    origin, ticks = song.origin_tick, song.clip.ticks_per_quarter / PULSES_PER_QUARTER
    last = song.pulse_to_tick(song.sheet.end_pulse)
    notes = []
    for start_pulse, end_pulse, part, pitch, velocity, channel, release, _, _ in hits:
        start, end = max(origin + round(start_pulse * ticks), 0), min(origin + round(end_pulse * ticks), last)
        if end >= start and end > 0:
            notes.append(Note(start, max(end, start + 1), pitch, velocity, channel, release, 0, part, True))
    return notes


def _written(song: Song, hits: Sequence[Hit], moves: Sequence[Move], span: Span) -> Song:
    """Each player is the index of a part."""
    by_part: dict[int, list[Note]] = defaultdict(list)
    for note in _notes(song, hits):
        by_part[note.part].append(note)
    for part, notes in by_part.items():
        song = with_more_notes(song, part, notes)
    channels = Channels(song) if moves else None
    for part, own in groupby(sorted(moves, key=lambda move: move.player), lambda move: move.player):
        assert channels
        song = _with_moves(song, channels, part, list(own), span)
    return song


def _with_moves(song: Song, channels: Channels, index: int, moves: Sequence[Move], span: Span) -> Song:
    """Only those that change something. Afterwards each controller stands as the later notes expect, or is let go."""
    part, events = song.parts[index], []
    start, end = song.pulse_to_tick(moves[0].pulse), song.pulse_to_tick(span.end_pulse)
    lanes = {
        lane_of(lane.events[0].data): lane
        for c in {channel_of(m.data) for m in moves}
        for lane in channels.lanes(part.port, c)
    }
    standing = {name: lane.before(start + 1) for name, lane in lanes.items()}
    for pulse, _, data in moves:
        if standing.get(lane_of(data), at_rest(data)) != data:
            standing[lane_of(data)] = data
            events.append(Event(max(song.pulse_to_tick(pulse), 0), data))
    for name in dict.fromkeys(lane_of(move.data) for move in moves):
        goes_on, last = name in lanes and span.end_pulse < song.sheet.end_pulse, standing.get(name)
        wanted = lanes[name].before(end) if goes_on else last and at_rest(last)
        if wanted and wanted != last:
            events.append(Event(end, wanted))
    return with_events(song, part.track, events)
