"""The musical types, their theory and their symbols. Nothing here reads a file or a model."""
