"""Writes the built-in bands as MIDI files: `python -m tools.write_grooves`."""
