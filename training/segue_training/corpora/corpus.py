"""The pieces that a recipe asks for, and the vocabulary that spells them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from segue.encoding.vocabulary import Vocabulary
from segue.music.theory import Chord
from segue_training.corpora import nottingham, openewld, own, pop909, synthetic
from segue_training.corpora.archives import SOURCES
from segue_training.corpora.piece import Piece, Split, sung_stretches
from segue_training.recipe import Data

STUDIO_QUALITIES = ("", "m", "7", "maj7", "m7", "dim", "m7b5", "sus2", "sus4")
STUDIO_VOCABULARY = Vocabulary(
    melody=("rest", "hold", "triplet", *range(45, 90)),
    harmony=(None, *(Chord(root, quality) for root in range(12) for quality in STUDIO_QUALITIES)),
    home_tonic=0,
    home_pitch=66,
)


@dataclass(frozen=True, slots=True)
class Corpus:
    pieces: list[Piece]
    vocabulary: Vocabulary
    credits: tuple[str, ...]

    def split(self, split: Split) -> list[Piece]:
        return [piece for piece in self.pieces if piece.split == split]


def own_corpus(paths: Iterable[Path], vocabulary: Vocabulary | None, skipped: Callable[[str], None]) -> Corpus:
    pieces = own.pieces(paths, skipped)
    return Corpus(pieces, vocabulary or STUDIO_VOCABULARY, ("the user's own MIDI files",))


def public_corpus(data: Data) -> Corpus:
    made_up = list(synthetic.pieces(data.synthetic_tunes))
    if data.encoding == "paper":
        pieces = nottingham.paper_pieces()
        return Corpus(pieces + made_up, nottingham.paper_vocabulary(pieces), (SOURCES["nottingham"].credit,))
    readers = {"nottingham": nottingham, "pop909": pop909, "openewld": openewld}
    pieces = [stretch for name in data.corpora for piece in readers[name].pieces() for stretch in sung_stretches(piece)]
    return Corpus(pieces + made_up, STUDIO_VOCABULARY, tuple(SOURCES[name].credit for name in data.corpora))
