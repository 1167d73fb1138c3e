"""The work in hand, its edits, excerpts and sessions: one musical policy for every face of Segue."""
