"""Where a sheet has music, between its long silences."""

from itertools import pairwise

from segue.music.sheet import LeadSheet, Span

LONG_SILENCE_BARS = 32  # longer than any solo that a melody waits through


def sounding_spans(sheet: LeadSheet, whole: Span) -> list[Span]:
    """`whole`, less each long run of bars with no melody note or chord."""
    sounds = sorted(item[:2] for item in (*sheet.melody, *sheet.chords))
    edges, silent_from = [whole.start_pulse], whole.start_pulse
    for start, end in sounds:
        last_bar, next_bar = sheet.bar_at(silent_from - 1), sheet.bar_at(start)
        if next_bar - last_bar > LONG_SILENCE_BARS and start < whole.end_pulse:
            edges += sheet.bars[last_bar].end_pulse, sheet.bars[next_bar].start_pulse
        silent_from = max(silent_from, end)
    spans = list(pairwise([*edges, whole.end_pulse]))[::2]
    return [Span(start, end) for start, end in spans if start < end]
