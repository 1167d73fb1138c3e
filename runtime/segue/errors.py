"""The one exception that separates bad input from bugs."""


class SegueError(Exception):
    """Something the user can mend. The message is one plain line that names the cause."""
