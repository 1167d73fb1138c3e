"""The Python end of the DAW plugin, the DAW scripts, and installing both. The plugin's source is in `daw_plugin/`."""
