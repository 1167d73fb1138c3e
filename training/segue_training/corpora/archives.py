"""Where each corpus comes from, and fetching it once."""

import os
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile, is_zipfile

import pooch
from platformdirs import user_cache_path

from segue.errors import SegueError


class Source(NamedTuple):
    credit: str
    url: str
    sha256: str | None = None  # GitHub does not promise the same bytes for an archive; its URL pins the commit


SOURCES = {
    "nottingham": Source(
        "Nottingham Music Database (Eric Foxley), in Boulanger-Lewandowski's split",
        "https://raw.githubusercontent.com/llSourcell/AI_Composer/1133f8f42d032c206e4fbdc9fa1b3aeb0455f986/dataset.zip",
        "fd4eb21b656002790cb8429c3482518876c48881ce58270f5296fe5aad50075f",
    ),
    "pop909": Source(
        "POP909 (Wang et al. 2020; bar-aligned by Dai, Zhang and Dannenberg 2020), whose songs are in copyright",
        "https://github.com/Dsqvival/hierarchical-structure-analysis/archive/3a8d0d096e8dd2f62e38e48500bf0b230eeca585.zip",
    ),
    "openewld": Source(
        "OpenEWLD (Simonetta et al. 2018, entered by Wikifonia's users): "
        "traditional songs, and those performed by 1930",
        "https://github.com/00sapo/OpenEWLD/archive/ec03cbd809ca5296ee708591b970d0423dcbe31c.zip",
    ),
}


def cache_folder() -> Path:
    return user_cache_path("segue") / "corpora"


def open_archive(name: str) -> ZipFile:
    """From the folder that SEGUE_CORPORA names or else from the cache, downloading it first if need be."""
    source = SOURCES[name]
    try:
        if folder := os.environ.get("SEGUE_CORPORA"):
            return ZipFile(Path(folder) / f"{name}.zip")
        path = cache_folder() / f"{name}.zip"
        if not is_zipfile(path):  # a login page, say, where there was no checksum to catch it
            path.unlink(missing_ok=True)
        return ZipFile(pooch.retrieve(source.url, source.sha256, path.name, path.parent, progressbar=True))
    except (OSError, ValueError, BadZipFile) as error:
        reason = str(error).splitlines()[0].rstrip(".")
        raise SegueError(f"Cannot get {name}.zip: {reason}. SEGUE_CORPORA can name a folder that holds it.") from error


def members(archive: ZipFile, top_folder: str) -> dict[str, str]:
    """The archive's names, by their path from `top_folder` on."""
    names = {name[name.index(top_folder) :]: name for name in sorted(archive.namelist()) if top_folder in name}
    if not names:
        raise SegueError(f"{archive.filename} holds no {top_folder} folder, so it is not the corpus.")
    return names
