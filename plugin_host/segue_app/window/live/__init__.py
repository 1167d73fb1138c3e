"""The window's Live page."""

from segue_app.window.live.view import LiveView

__all__ = ["LiveView"]
