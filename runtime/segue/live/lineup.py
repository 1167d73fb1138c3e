"""Who plays in a jam. Inside Segue each part has a fixed channel."""

from segue.music.clip import DRUM_CHANNEL

PLAYER, MELODY, CHORDS, BASS, DRUMS = 0, 1, 2, 3, DRUM_CHANNEL
