"""The window and the `segue` command."""
