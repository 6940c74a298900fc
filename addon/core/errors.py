"""The one exception that users are meant to see."""


class SightlineError(Exception):
    """A level or setting that cannot be baked. The message names the file, object or key, and the cause."""
