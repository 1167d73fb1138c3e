"""The two ways in which the host's work ends early."""

from segue.errors import SegueError


class PluginError(SegueError):
    """A plugin is missing, crashed, hung or made invalid sound. The message names it."""


class Cancelled(SegueError):
    """The caller set the `cancel` event."""

    def __init__(self) -> None:
        super().__init__("Cancelled.")
