"""What a musician would hear in a clip."""

from segue.hearing.hints import Hints
from segue.hearing.listening import hear

__all__ = ["Hints", "hear"]
