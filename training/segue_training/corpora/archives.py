"""Where each corpus comes from, and fetching it once."""

import hashlib
import os
import re
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile, is_zipfile

import pooch
from platformdirs import user_cache_path

from segue.errors import SegueError


class Archive(NamedTuple):
    credit: str
    url: str
    files: str  # a pattern for the end of the path of each file that is read
    checksum: str  # of those files. GitHub does not promise the same bytes for a whole archive


def github(repository: str, commit: str) -> str:
    return f"https://github.com/{repository}/archive/{commit}.zip"


SOURCES = {
    "nottingham": Archive(
        "Nottingham Music Database (Eric Foxley), in Boulanger-Lewandowski's split",
        "https://raw.githubusercontent.com/llSourcell/AI_Composer/1133f8f42d032c206e4fbdc9fa1b3aeb0455f986/dataset.zip",
        r"Nottingham/\w+/[^./][^/]*\.mid",
        "f9a8058c9743593e1d5782fb5eae065b",
    ),
    "pop909": Archive(
        "POP909 (Wang et al. 2020; bar-aligned by Dai, Zhang and Dannenberg 2020), whose songs are in copyright",
        github("Dsqvival/hierarchical-structure-analysis", "3a8d0d096e8dd2f62e38e48500bf0b230eeca585"),
        r"POP909/\d+/(melody|finalized_chord|human_label1)\.txt",
        "4a5d50337507dcae3b710865d5742c2e",
    ),
    "openewld": Archive(
        "OpenEWLD (Simonetta et al. 2018, entered by Wikifonia's users): "
        "traditional songs, and those performed by 1930",
        github("00sapo/OpenEWLD", "ec03cbd809ca5296ee708591b970d0423dcbe31c"),
        r"dataset/.*\.mxl",
        "5ff3c3d4575524f83ee647643430be94",
    ),
    "anthology": Archive(
        "The Public Domain Song Anthology (Berger and Israels), CC0",
        github("willieT97/William-troy-music", "0d82a90dbe3abb6f82cb63f6676913197f26f802"),
        r"tunes/(beginner|trad-jazz)\.abc",
        "395f7a341a19779cb23a1d09e722e1b9",
    ),
    "lieder": Archive(
        "OpenScore Lieder (Gotham and Jonas), CC0",
        github("OpenScore/Lieder", "bca122458de6da362abe62dd6aec62e25d7759b1"),
        r"scores/.*\.mxl",
        "3cfe80017a9d4314b49c001e1d143052",
    ),
    "improvisor": Archive(
        "Impro-Visor's chord charts (Keller and others), GPL-2.0-or-later, whose tunes are in copyright",
        github("Impro-Visor/Impro-Visor", "550bbb554962249aceb0e82a72142e3e5b3c0d4a"),
        r"leadsheets/imaginary-book/[^/]*\.ls",
        "ae7749a8cb20ce3b7ad88f14d8888cb1",
    ),
    "wjazzd": Archive(
        "The Weimar Jazz Database (Pfleiderer et al. 2017), whose recordings are in copyright",
        github("klausfrieler/jazzodata", "0dc98cf9e14fdf034e86ffdfe4728cb924d750f1"),
        r"data/wjd_(annotated_beat_tracks|meta|transforms)\.rda",
        "8b2d1f08cdf98c7f874bb7bf0a511012",
    ),
}
ARCHIVE_NAMES = {"anthology": "pdsa"}


def cache_folder() -> Path:
    return user_cache_path("segue") / "corpora"


def offline_folder() -> Path | None:
    return Path(folder) if (folder := os.environ.get("SEGUE_CORPORA")) else None


def cannot_get(file_name: str, error: Exception) -> SegueError:
    reason = str(error).splitlines()[0].rstrip(".")
    return SegueError(f"Cannot get {file_name}: {reason}. SEGUE_CORPORA can name a folder that holds it.")


def open_archive(name: str) -> ZipFile:
    """From the folder that SEGUE_CORPORA names or else from the cache, downloading it first if need be."""
    file_name = f"{ARCHIVE_NAMES.get(name, name)}.zip"
    try:
        if folder := offline_folder():
            return ZipFile(folder / file_name)
        path = cache_folder() / file_name
        if not is_zipfile(path):  # a login page, say
            path.unlink(missing_ok=True)
        return ZipFile(pooch.retrieve(SOURCES[name].url, None, path.name, path.parent, progressbar=True))
    except (OSError, ValueError, BadZipFile) as error:
        raise cannot_get(file_name, error) from error


def checksum(files: dict[str, bytes]) -> str:
    """Of their contents alone, since systems spell the accents in their names differently."""
    return hashlib.sha256(b"".join(sorted(hashlib.sha256(data).digest() for data in files.values()))).hexdigest()[:32]


def corpus_files(name: str) -> dict[str, bytes]:
    """A corpus's files, in the order of their paths."""
    source = SOURCES[name]
    with open_archive(name) as archive:
        found = (re.search(rf"(?:^|/)({source.files})$", path) for path in sorted(archive.namelist()))
        try:
            files = {match[1]: archive.read(match.string) for match in found if match}
        except BadZipFile:
            files = {}
    if checksum(files) != source.checksum:
        if not offline_folder():
            Path(str(archive.filename)).unlink()
        raise cannot_get(Path(str(archive.filename)).name, ValueError(f"its files are not the {name} corpus's"))
    return files
