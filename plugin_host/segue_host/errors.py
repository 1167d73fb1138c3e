"""How a plugin fails."""

from segue.errors import SegueError


class PluginError(SegueError):
    """A plugin is missing, crashed, hung or made invalid sound. The message names it."""
