"""Makes songs audible: plugins in child processes, built-in sounds, rendering and playback.

>>> with Studio() as studio:
...     studio.render_file(clip, Rack(melody=Strip(Plugin("Kars.vst3"))), Path("song.wav"))

Names load on first use, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from segue.errors import Cancelled as Cancelled
    from segue.rack import AUDIO_SUFFIXES as AUDIO_SUFFIXES
    from segue.rack import BUILT_IN as BUILT_IN
    from segue.rack import PLUGIN_SUFFIXES as PLUGIN_SUFFIXES
    from segue.rack import RACK_SUFFIX as RACK_SUFFIX
    from segue.rack import Plugin as Plugin
    from segue.rack import Rack as Rack
    from segue.rack import Strip as Strip
    from segue_host.audio import SAMPLE_RATE as SAMPLE_RATE
    from segue_host.audio import Audio as Audio
    from segue_host.errors import NoEditor as NoEditor
    from segue_host.errors import PluginError as PluginError
    from segue_host.messages import Transport as Transport
    from segue_host.playback.devices import output_devices as output_devices
    from segue_host.playback.mixer import Mixer as Mixer
    from segue_host.playback.player import Player as Player
    from segue_host.playback.score import Music as Music
    from segue_host.plugins.catalog import Catalog as Catalog
    from segue_host.plugins.catalog import PluginInfo as PluginInfo
    from segue_host.plugins.catalog import find_plugin as find_plugin
    from segue_host.plugins.catalog import presets as presets
    from segue_host.plugins.catalog import scan_file as scan_file
    from segue_host.plugins.catalog import scan_plugins as scan_plugins
    from segue_host.plugins.folders import add_folder as add_folder
    from segue_host.plugins.folders import added_folders as added_folders
    from segue_host.plugins.folders import plugin_folders as plugin_folders
    from segue_host.plugins.folders import remove_folder as remove_folder
    from segue_host.plugins.remote import Parameter as Parameter
    from segue_host.sounds.general_midi import general_midi_path as general_midi_path
    from segue_host.studio import Studio as Studio
else:
    _HOMES = (  # of the names above, the lightest to import first
        "segue.errors",
        "segue.rack",
        "segue_host.errors",
        "segue_host.plugins.folders",
        "segue_host.sounds.general_midi",
        "segue_host.audio",
        "segue_host.playback.devices",
        "segue_host.plugins.catalog",
        "segue_host.plugins.remote",
        "segue_host.playback.score",
        "segue_host.studio",
        "segue_host.playback.player",
    )

    def __getattr__(name: str) -> object:
        for home in map(import_module, () if name.startswith("_") else _HOMES):
            if hasattr(home, name):
                return getattr(home, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
