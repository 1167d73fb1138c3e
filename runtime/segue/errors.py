"""The exceptions that separate bad input, and a change of mind, from bugs."""

from threading import Event


class SegueError(Exception):
    """Something the user can mend. The message is one plain line that names the cause."""


class Cancelled(SegueError):
    """The caller set the `cancel` event."""

    def __init__(self) -> None:
        super().__init__("Cancelled.")


def check_cancelled(cancel: Event | None) -> None:
    if cancel and cancel.is_set():
        raise Cancelled
