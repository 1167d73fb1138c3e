"""The blues, rags and folk songs of the Public Domain Song Anthology, from ABC."""

import re
from collections.abc import Iterator

from segue_training.corpora.archives import corpus_files
from segue_training.corpora.openewld import lead_sheet
from segue_training.corpora.piece import Piece, with_key
from segue_training.corpora.titles import standard_split

STYLES = {"blues": "blues", "jazz": "standards", "rag": "standards"}


def pieces() -> Iterator[Piece]:
    """Only the plain chords, as the others are garbled. A tune stops at a change of key or meter, or at slashes."""
    for data in corpus_files("anthology").values():
        for tune in re.split(r"^(?=X:)", data.decode(), flags=re.MULTILINE)[1:]:
            fields = dict(re.findall(r"^([TR]):(.*)", tune, re.MULTILINE))
            plain = re.sub(r'"(\\.|[^"\\])*"', lambda quoted: quoted[0] * (quoted[0][1] in "ABCDEFG"), tune)
            plain = re.sub(r":?\|[:\d]?", "|", re.split(r"\[[KM]:| sB", plain)[0])
            plain = re.sub(r'(?<=["/][A-G])b(?=[^ ]*")', "-", plain)  # music21's flat
            if plain.count("|") >= 8 and (sheet := lead_sheet(re.sub(r"![^!\n]*!", "", plain), "abc")).chords:
                yield Piece(fields["T"], standard_split(fields["T"]), with_key(sheet), STYLES.get(fields["R"], "folk"))
