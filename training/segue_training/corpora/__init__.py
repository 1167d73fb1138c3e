"""The music that models learn from, as lead sheets."""
