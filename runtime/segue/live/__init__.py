"""Playing along: an engine that knows nothing later than the present, for a jam or for a file."""

from segue.live.engine import Engine
from segue.live.leader import Status
from segue.live.replay import harmonize_live
from segue.live.settings import Settings

__all__ = ["Engine", "Settings", "Status", "harmonize_live"]
