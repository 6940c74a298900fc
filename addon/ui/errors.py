"""Turns an exception into a message for the designer."""

import logging

from ..core.errors import SightlineError

_log = logging.getLogger(__name__)


def sentence(error: Exception) -> str:
    """The message to show for an exception. An unexpected one is also logged, with its traceback."""
    if isinstance(error, SightlineError):
        return str(error)
    if isinstance(error, MemoryError):
        return "Out of memory. Try a larger cell size or map cell size, or fewer frames."
    _log.error("Internal fault", exc_info=error)
    return f"Internal fault ({type(error).__name__}: {error}). Please report it; the system console has the details."
