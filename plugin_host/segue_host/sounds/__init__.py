"""The built-in instruments. Nothing is sampled: every sound is computed when it is first played."""
