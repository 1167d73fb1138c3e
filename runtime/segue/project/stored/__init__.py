"""What each version of a session file holds. These schemas use none of the runtime's classes, which are free to change.

A released schema is frozen. The next one gets a module of its own, with a migration from the last.
"""
