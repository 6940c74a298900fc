"""Exit codes, of which a higher one is worse, and the words for exit 2."""

from ..core.errors import SightlineError

PASSED = 0
FAILED = 1
COULD_NOT_BAKE = 2

# Starts a line on stderr that changes no exit code.
NOTE_PREFIX = "sightline: note: "


def cause_of(error: BaseException) -> str:
    """The sentence that says why a level could not be baked."""
    if isinstance(error, SightlineError):
        return str(error)
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted."
    if isinstance(error, MemoryError):
        return "Out of memory. Try a larger cell_size or exposure_cell, or fewer frames."
    return f"Internal fault ({type(error).__name__}: {error}). Please report it, with the output of --verbose."
