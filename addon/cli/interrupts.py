"""Ctrl-C and a polite kill. Both unwind the bake, so that it cleans up after itself."""

import signal
import threading

_received = threading.Event()


def listen() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)


def check() -> None:
    """Raises an interrupt again: Blender swallows one that arrives while it runs its own scripts."""
    if _received.is_set():
        raise KeyboardInterrupt


def _interrupt(*_: object) -> None:
    _received.set()
    raise KeyboardInterrupt
