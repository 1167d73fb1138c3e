"""Impro-Visor's jazz chord charts. They have no melodies."""

import re
from collections.abc import Iterator
from dataclasses import replace

from segue.music.sheet import LeadSheet
from segue.music.symbols import LETTERS
from segue.music.theory import Chord, Meter
from segue_training.corpora.archives import corpus_files
from segue_training.corpora.labelling import BLUES_BARS, as_blues, chord_spans
from segue_training.corpora.piece import Piece, with_key
from segue_training.corpora.titles import standard_split

# The first pattern that matches the start of a suffix gives its quality, in Impro-Visor's or the Weimar spelling.
QUALITY_PATTERNS = {
    "m7b5": r"m(7|9|11)b5|h",
    "dim7": r"(o|dim)M?7",
    "dim": r"o|dim",
    "maj7": r"(M|maj|\+?j)(7|9|13)",
    "m7": r"[m-](7|9|11|13)",
    "m6": r"[m-]6",
    "m": r"m(?!aj)|-",
    "7sus4": r"(7|9|13)(b9)?sus|sus7|11",
    "sus2": r"sus2|2",
    "sus4": r"sus",
    "7": r"\+?(7|9|13)",
    "6": r"M?6",
    "aug": r"\+|aug",
}


def jazz_chord(symbol: str) -> Chord | None:
    """Without its tensions and bass. None for no chord."""
    match = re.match(r"([A-G])([#b]?)(.*)", symbol)
    if not match:
        return None
    root = (LETTERS[match[1]] + (match[2] == "#") - (match[2] == "b")) % 12
    return Chord(root, next((name for name, start in QUALITY_PATTERNS.items() if re.match(start, match[3])), ""))


def lead_sheet(text: str, meter: Meter) -> LeadSheet:
    """The symbols in a bar share it equally, and a slash repeats the one before."""
    bars = [bar.split() for line in re.findall(r"^[^(\n]*\|.*", text, re.MULTILINE) for bar in line.split("|")]
    bars = [symbols for symbols in bars if symbols]
    sheet = LeadSheet().with_more_bars(len(bars), meter)
    chords: list[Chord | None] = []
    edges = []
    for bar, symbols in zip(sheet.bars, bars, strict=True):
        for index, symbol in enumerate(symbols):
            chords.append(chords[-1] if symbol == "/" and chords else jazz_chord(symbol))
            edges.append(bar.start_pulse + 6 * (index * meter.bar_pulses // len(symbols) // 6))
    return replace(sheet, chords=chord_spans(chords, [*edges, sheet.end_pulse]))


def pieces() -> Iterator[Piece]:
    """A blues goes round twice, so that its return is learnt."""
    for text in (data.decode("latin-1") for data in corpus_files("improvisor").values()):
        title, meter = re.search(r"\(title (.*)\)", text), re.search(r"\(meter (\d+) (\d+)\)", text)
        if not (title and meter):
            continue
        sheet = lead_sheet(text, Meter(int(meter[1]), int(meter[2])))
        if len(sheet.bars) == BLUES_BARS:
            sheet = lead_sheet(text + "\n" + text, sheet.bars[0].meter)
        if len(sheet.bars) >= 8 and len(sheet.chords) > 1:
            blues = as_blues(sheet) if len(sheet.bars) == 2 * BLUES_BARS else None
            style = "blues" if blues else "jazz"
            yield Piece(title[1], standard_split(title[1]), blues or with_key(sheet), style, ends=False)
