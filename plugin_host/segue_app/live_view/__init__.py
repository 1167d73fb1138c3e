"""The window's Live page."""

from segue_app.live_view.view import LiveView

__all__ = ["LiveView"]
