"""The instruments that are not plugins: SoundFonts, and sounds that are computed when they are first played."""
