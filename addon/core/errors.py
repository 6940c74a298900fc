"""The one exception that users are meant to see."""


class SightlineError(Exception):
    """An error in a level or a setting. The message names the file, object or key, and the cause."""
