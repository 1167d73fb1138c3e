"""Standards turn up in several corpora, so all of those split by title, and none trains on what OpenEWLD holds out."""

import re
from functools import cache
from pathlib import Path, PurePosixPath

from segue_training.corpora.piece import Split, split_by_title

PUBLIC_DOMAIN = Path(__file__).parent.parent / "data" / "openewld-public-domain.txt"


def letters(title: str) -> str:
    return re.sub(r"^(the|a)[ _]|[ ,_]+the$|\(.*\)|[^a-z0-9]", "", title.lower())


@cache
def openewld_splits() -> dict[str, Split]:
    titles = [PurePosixPath(path).stem for path in PUBLIC_DOMAIN.read_text("utf-8").splitlines()]
    return {letters(title): split_by_title(title) for title in titles}


def standard_split(title: str) -> Split:
    return openewld_splits().get(letters(title)) or split_by_title(letters(title))
