"""From a song to the speakers or to a file."""
