"""How a plugin fails."""

from segue.errors import SegueError


class PluginError(SegueError):
    """A plugin is missing, crashed, hung or made invalid sound. The message names it."""


class NoEditor(SegueError):
    """The plugin has no window of its own, or there is nowhere to show it."""
