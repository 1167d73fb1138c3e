"""The commands of the song, one menu a file. The rack, the Live page and the DAW add theirs from their own folders."""
