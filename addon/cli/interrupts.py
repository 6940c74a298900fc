"""Turns Ctrl-C and SIGTERM into KeyboardInterrupt, so that the bake unwinds and cleans up after itself."""

import signal
import threading

_received = threading.Event()


def listen() -> None:
    """Installs the signal handlers."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)


def check() -> None:
    """Raises KeyboardInterrupt if a signal has arrived: Blender swallows one raised while it runs its own scripts."""
    if _received.is_set():
        raise KeyboardInterrupt


def _interrupt(*_: object) -> None:
    _received.set()
    raise KeyboardInterrupt
