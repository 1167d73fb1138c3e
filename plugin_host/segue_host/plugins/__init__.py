"""Finding plugins, and playing each in a process of its own."""
