"""The window's side of the host: the transport, the plugin list and the plugins' editors."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

import segue_host
from segue.errors import Cancelled, SegueError
from segue.files import creating
from segue.music.part import Role
from segue.project.work import Version
from segue.rack import Plugin, Rack
from segue_app.window import folders
from segue_app.window.controllers import trust
from segue_app.window.controllers.document import Document
from segue_app.window.controllers.workers import Worker

if TYPE_CHECKING:
    from segue_host import Catalog, Player, PluginInfo, Studio

FRAME_MS = 16
MOST_EDITORS = 16


def _numbered(path: Path) -> Iterator[Path]:
    return (path.with_stem(f"{path.stem} {number}") for number in count(2))


class Sound(QObject):
    """Plays whatever the document shows. Positions are in the pulses of that song."""

    changed = Signal()  # playing, looping, loading, the devices or the catalog
    started = Signal()
    moved = Signal()
    warned = Signal(str)
    held_back = Signal(str)  # the path of a plugin that waits for `allow`
    _tweaked = Signal(object)

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.playing = False
        self.looping = True
        self.loading = False
        self.led = False  # by a DAW that is rolling
        self.in_daw = False  # whether a DAW holds the song on show
        self.playhead_pulse = 0.0
        self.device: str | None = None
        self.devices: list[str] = []
        self.catalog: Catalog | None = None
        self.general_midi: list[PluginInfo] = []  # the presets that come with Segue
        self.studio: Studio | None = None
        self.transport = Worker(self)  # opening a sound card can take a while
        self.plugins = Worker(self, threads=2)
        self.editors = Worker(self, threads=MOST_EDITORS)
        self._document = document
        self._player: Player | None = None
        self._heard: Version | None = None
        self._identity = ""
        self._plugin_paths: set[str] = set()
        self._strangers: list[str] = []
        self._open_editors: dict[str, Event] = {}
        self._cancel = Event()
        self._timer = QTimer(self, interval=FRAME_MS)
        self._timer.timeout.connect(self._poll)
        self._tweaked.connect(self._put_back)
        self.transport.failed.connect(self.pause)
        document.changed.connect(self._follow)

    @property
    def rack(self) -> Rack:
        """The document's, less the plugins that are held back."""
        rack = self._document.work.rack
        if (paths := {plugin.path for plugin in rack.plugins if not plugin.is_soundfont}) != self._plugin_paths:
            self._plugin_paths, self._strangers = paths, trust.strangers(sorted(paths))
            for path in self._strangers:
                self.held_back.emit(path)
        return trust.without(rack, self._strangers)

    def allow(self, path: str) -> None:
        trust.approve(path)
        if path in self._strangers:
            self._strangers.remove(path)
            self._follow()
            self.changed.emit()

    def start(self) -> None:
        """Load the host, which is too slow to do before the window shows."""
        wanted = folders.settings().value("device")

        def load() -> list[str]:
            devices = segue_host.output_devices()
            self.device = str(wanted) if wanted in devices else None
            self.studio = segue_host.Studio(self.warned.emit, carry_on=True)
            self._player = segue_host.Player(self.studio, self.device)
            return devices

        def loaded(devices: list[str]) -> None:
            self.devices, self._heard = devices, None
            self._follow()
            self.seek(self.playhead_pulse)
            self.changed.emit()

        self.transport.run(load, loaded)

    def close(self) -> None:
        self._timer.stop()
        self._cancel.set()
        self.transport.close()
        self.close_editors()
        if self._player and self.studio:
            self._player.close()
            self.studio.close()
        self.editors.close()
        self.plugins.close()

    def play(self) -> None:
        if self._document.work.shown and not (self.playing or self.led):
            self.playing = True
            self._tell(lambda player: player.play())
            self._timer.start()
            self.started.emit()
            self.changed.emit()

    def pause(self) -> None:
        if self.playing:
            self.playing = False
            self._tell(lambda player: player.pause())
            self.changed.emit()

    def toggle(self) -> None:
        (self.pause if self.playing else self.play)()

    def seek(self, pulse: float) -> None:
        if shown := self._document.work.shown:
            self.playhead_pulse = pulse
            self._tell(lambda player: player.seek(shown.song.pulse_to_tick(pulse)))
            self.moved.emit()

    def follow(self, pulse: float, rolling: bool) -> None:
        """The playhead goes where a DAW's is. While that is rolling, it makes the sound."""
        if shown := self._document.work.shown:
            set_off, self.led = rolling and not self.led, rolling
            self.pause()
            pulse = min(max(pulse, 0), shown.song.sheet.end_pulse)
            if rolling:
                self.playhead_pulse = pulse
                self.moved.emit()
            else:
                self.seek(pulse)
            if set_off:
                self.started.emit()
        else:
            self.led = False

    def audition(self, part: int | Role, pitches: Sequence[int], velocity: int = 90) -> None:
        """For half a second, or until the next. With no audio device it is silent, since nobody asked for sound."""

        def sound(player: "Player") -> None:
            with suppress(SegueError):
                player.audition(part, pitches, velocity)

        self._tell(sound)

    def save_stems(self, folder: Path, title: str, then: Callable[[list[Path]], object]) -> None:
        """A WAV file for each part that is heard. No file is replaced."""
        shown, rack, studio, cancel = self._document.work.shown, self.rack, self.studio, self._cancel

        def render() -> list[Path]:
            if not (shown and studio):
                raise SegueError("The sound is still starting. Try again in a moment.")
            music, written = segue_host.Music.of(shown.song), list[Path]()
            with ExitStack() as files:
                paths = {}
                for part, stem in music.stem_names(rack).items():
                    path = folder / f"{folders.file_stem(title)} - {stem}.wav"
                    paths[part] = files.enter_context(creating(path, _numbered(path), written.append))
                if not paths:
                    raise SegueError("Every part is muted, so there are no stems to save.")
                studio.render_stems(music, rack, paths, cancel=cancel)
            return written[::-1]

        self.plugins.run(render, then, "Saving stems")

    def set_looping(self, looping: bool) -> None:
        self.looping = looping
        self._follow()
        self.changed.emit()

    def set_device(self, device: str | None) -> None:
        self.device = device
        folders.settings().setValue("device", device or "")
        self._tell(lambda player: player.set_device(device))
        self.changed.emit()

    def cancel(self) -> None:
        """Stop waiting for plugins to load or to be found."""
        self._cancel.set()
        self._cancel = Event()
        self.plugins.cancel()
        if self._player and self.loading:
            self._player.cancel_loading()

    def scan(self, rescan: bool = False, new_folder: Path | None = None) -> None:
        def find(cancel: Event = self._cancel) -> "Catalog":
            if new_folder:
                segue_host.add_folder(new_folder)
            if self.studio and (font := self.studio.pool.general_midi):
                with suppress(SegueError):  # playback tells of it
                    self.general_midi = segue_host.presets(Path(font.path))[1:]
            return segue_host.scan_plugins(rescan=rescan, cancel=cancel)

        def found(catalog: "Catalog") -> None:
            self.catalog = catalog
            self.changed.emit()

        self.plugins.run(find, found, "Looking for plugins")

    def examine(self, path: Path, then: Callable[[list["PluginInfo"]], object]) -> None:
        cancel = self._cancel
        self.plugins.run(lambda: segue_host.scan_file(path, cancel=cancel), then, f"Examining {path.stem}")

    def load_preset(self, plugin: Plugin, path: Path) -> None:
        if studio := self.studio:
            self.allow(plugin.path)
            cancel = self._cancel
            self.plugins.run(lambda: studio.load_preset(plugin, path, cancel=cancel), self._put_back, "Loading")

    def open_editor(self, plugin: Plugin) -> None:
        """The editor is a window of the plugin's own process. What is changed in it comes back as it happens."""
        if (studio := self.studio) and plugin.id not in self._open_editors:
            self.allow(plugin.path)
            cancel = self._open_editors[plugin.id] = Event()

            def edit() -> None:
                try:
                    studio.edit(plugin, changed=self._tweaked.emit, cancel=cancel)
                except Cancelled:
                    pass
                finally:
                    del self._open_editors[plugin.id]

            self.editors.run(edit)

    def close_editors(self) -> None:
        """Returns once their last changes are on their way to the document."""
        for cancel in list(self._open_editors.values()):
            cancel.set()
        self.editors.wait()

    def _put_back(self, plugin: Plugin) -> None:
        self._document.edit(f"Change {plugin.label}", plugin.id, rack=self._document.work.rack.with_plugin(plugin))

    def _tell(self, order: Callable[["Player"], object]) -> None:
        self.transport.run(lambda: self._player and order(self._player))

    def _follow(self) -> None:
        work, player = self._document.work, self._player
        for slot, cancel in list(self._open_editors.items()):
            if all(plugin.id != slot for plugin in work.rack.plugins):
                cancel.set()
        if work.identity != self._identity:
            self._identity = work.identity
            self.pause()
            self.seek(0)
        if player:
            player.set_rack(self.rack)
            if player.loading:
                self._timer.start()
        if player and (shown := work.shown):
            song = shown.song
            if shown is not self._heard:
                self._heard = shown
                player.set_song(song)
            start, end = work.looped_bars.span(song.sheet)
            player.set_loop((max(song.pulse_to_tick(start), 0), song.pulse_to_tick(end)) if self.looping else None)

    def _poll(self) -> None:
        player, shown = self._player, self._document.work.shown
        if not (player and self.transport.idle):
            return
        if self.playing and shown:
            self.playhead_pulse = max(shown.song.tick_to_pulse(player.playhead), 0)
            self.moved.emit()
            if not player.playing:
                self.pause()
        if self.loading != player.loading:
            self.loading = not self.loading
            self.changed.emit()
        if not (self.playing or self.loading):
            self._timer.stop()
