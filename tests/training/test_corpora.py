import threading
import zipfile
import zlib
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO
from xml.etree.ElementTree import fromstring

import numpy as np
import pytest

from segue.errors import SegueError
from segue_training.cli import parser
from segue_training.corpora import archives, bands, lieder, synthetic, titles
from segue_training.corpora.corpus import CREDITS, READERS
from segue_training.examples import example
from segue_training.networks.choice import new_network
from segue_training.order import chosen_recipe
from segue_training.recipe import load_recipe

PAPER, RECALL = load_recipe("paper"), load_recipe("recall")


def test_the_papers_filter_leaves_its_997_tunes(nottingham):
    assert [len(nottingham.split(split)) for split in ("train", "valid", "test")] == [665, 169, 163]
    steps = [len(nottingham.vocabulary.encode(piece.sheet)) for piece in nottingham.pieces]
    assert (int(np.mean(steps)), max(steps)) == (516, 3588)
    assert nottingham.vocabulary.sizes == (35, 31)
    tokens = (nottingham.vocabulary.encode(piece.sheet).astype(np.int8).tobytes() for piece in nottingham.pieces)
    assert zlib.crc32(b"".join(tokens)) == 827497424  # as 0.1.0 read them, whatever chords Segue has learnt since


def test_recall_has_the_papers_targets(nottingham):
    courses = [(r.data, nottingham.vocabulary, new_network(r, nottingham.vocabulary)) for r in (PAPER, RECALL)]
    assert (RECALL.data.corpora, RECALL.data.synthetic_tunes) == (("nottingham",), 0)
    for piece in nottingham.split("test"):
        theirs, ours = (example(piece, *course) for course in courses)
        assert np.array_equal(ours.tokens, theirs.tokens) and np.array_equal(ours.scored, theirs.scored)


def test_synthetic_tunes_are_only_trained_on_and_fit_the_papers_vocabulary(nottingham):
    vocabulary = nottingham.vocabulary
    for piece in synthetic.pieces(30):
        assert piece.split == "train"
        assert all(note.pitch in vocabulary.melody for note in piece.sheet.melody)
        assert all(span.chord in vocabulary.harmony for span in piece.sheet.chords)


def zipped(name, text="tune"):
    with zipfile.ZipFile(data := BytesIO(), "w") as archive:
        archive.writestr(name, text)
    return data.getvalue()


ARCHIVE = zipped("Nottingham/tune.txt")


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Stands in for Nottingham's host, on loopback. It answers with its `body`, or with 404 if that is None."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            self.send_response(200 if server.body else 404)
            self.send_header("Content-Length", str(len(server.body or b"")))
            self.end_headers()
            self.wfile.write(server.body or b"")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.requests = ARCHIVE, 0
        url = f"http://127.0.0.1:{server.server_port}/dataset.zip"
        monkeypatch.setattr(
            archives,
            "SOURCES",
            {"nottingham": archives.Archive("", url, r"Nottingham/.*", archives.checksum({"": b"tune"}))},
        )
        monkeypatch.setattr(archives, "cache_folder", lambda: tmp_path)
        monkeypatch.delenv("SEGUE_CORPORA", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def fetched():
    return list(archives.corpus_files("nottingham"))


def test_a_corpus_is_downloaded_once_and_again_if_the_cache_is_damaged(server, tmp_path):
    assert fetched() == fetched() == ["Nottingham/tune.txt"]
    assert server.requests == 1
    (tmp_path / "nottingham.zip").write_bytes(ARCHIVE[:40])
    assert fetched() == ["Nottingham/tune.txt"]
    assert server.requests == 2


@pytest.mark.parametrize(
    ("body", "reason"), [(zipped("Nottingham/tune.txt", "other"), "files are not"), (None, "404")], ids=["", ""]
)
def test_a_bad_download_is_refused_and_not_kept(server, tmp_path, body, reason):
    server.body = body
    with pytest.raises(SegueError, match=f"^Cannot get nottingham.zip: .*{reason}.*SEGUE_CORPORA"):
        fetched()
    assert not any(tmp_path.iterdir())


def test_a_login_page_is_not_cached_as_a_corpus(server):
    server.body = b"<html>Sign in to the wifi</html>"
    with pytest.raises(SegueError, match="not a zip"):
        fetched()
    server.body = ARCHIVE
    assert fetched() == ["Nottingham/tune.txt"]


def test_a_folder_of_corpora_replaces_the_download(server, tmp_path, monkeypatch):
    monkeypatch.setenv("SEGUE_CORPORA", str(tmp_path))
    with pytest.raises(SegueError, match="No such file"):
        fetched()
    (tmp_path / "nottingham.zip").write_bytes(zipped("holiday.jpg"))
    with pytest.raises(SegueError, match="files are not the nottingham corpus"):
        fetched()
    assert server.requests == 0


@pytest.mark.parametrize(("name", "count"), [("improvisor", 2607), ("wjazzd", 369)])
def test_jazz_is_read_with_its_blues_and_without_the_standards_that_are_held_out(corpora, name, count):
    pieces = list(READERS[name]())
    assert len(pieces) == count
    blues = [piece.sheet for piece in pieces if piece.style == "blues"]
    assert len(blues) > 50 and all(len(sheet.bars) % 12 == 0 and sheet.sections for sheet in blues)
    held_out = {title for title, split in titles.openewld_splits().items() if split != "train"}
    assert not held_out & {titles.letters(piece.name) for piece in pieces if piece.split == "train"}
    assert titles.standard_split("Bells Of St. Mary's, The") == titles.standard_split("The_Bells_of_St._Mary's")


def test_only_freely_licensed_game_music_is_read(corpora):
    licences = {row["licence"] for row, _ in bands.files()}
    assert licences == {"BSD-3-Clause", "CC0-1.0", "CC-BY-4.0", "GPL-2.0-or-later", "GPL-3.0"}


def test_an_art_song_is_read_as_music21_reads_it(corpora):
    from music21 import converter

    score = lieder.musicxml(next(iter(archives.corpus_files("lieder").values())))
    voice = converter.parseData(score, format="musicxml").parts[0].stripTies()
    highest = dict(sorted((note.offset, note.pitch.midi) for note in voice.flatten().notes))  # it has a second voice
    theirs = list(highest.values())
    ours = [note.pitch for note in lieder.lead_sheet(fromstring(score)).melody]
    assert len(ours) > 30 and ours == theirs[: len(ours)]


def test_one_option_leaves_out_every_song_in_copyright():
    recipe = chosen_recipe(parser().parse_args(["--without", "copyright"]), None)
    assert set(recipe.data.corpora) == {name for name, credit in CREDITS.items() if "in copyright" not in credit}
