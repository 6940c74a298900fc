"""Terminal output: prints our own messages and progress, and silences Blender's."""

import ctypes
import io
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import TextIO

_STDOUT, _STDERR = 1, 2
# Seconds. Work that ends sooner shows no progress, and a log gets far fewer lines than a terminal gets redraws.
_FIRST_DELAY = 2.0
_REDRAW_INTERVAL = 0.1
_LOG_INTERVAL = 5.0
_BAR_WIDTH = 24


def print_line(text: str, stream: TextIO | None = None) -> None:
    """Prints `text`. It never fails on a character that the console cannot encode, or on a closed pipe."""
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    with suppress(OSError):
        print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def flush_streams() -> None:
    """Empties Python's buffers and C's, which Blender prints through."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)


@contextmanager
def silencing_blender(*, verbose: bool) -> Iterator[TextIO]:
    """Drops all that Blender and its importers print, or with `verbose` sends it to stderr. Yields the real stderr."""
    with ExitStack() as stack:
        terminal = stack.enter_context(os.fdopen(os.dup(_STDERR), "w"))
        sink = terminal if verbose else stack.enter_context(open(os.devnull, "w"))  # noqa: PTH123
        for descriptor in (_STDOUT, _STDERR):
            stack.enter_context(_redirected(descriptor, sink.fileno()))
        # Not `sink`: the glTF importer's logger keeps the stream that it first saw, and that must stay open.
        python_sink = sys.stderr if verbose else io.StringIO()
        stack.enter_context(redirect_stdout(python_sink))
        stack.enter_context(redirect_stderr(python_sink))
        yield terminal


@contextmanager
def _redirected(descriptor: int, sink: int) -> Iterator[None]:
    """Redirects the file descriptor `descriptor` to `sink` for the duration of the block."""
    flush_streams()
    saved = os.dup(descriptor)
    try:
        os.dup2(sink, descriptor)
        yield
    finally:
        flush_streams()
        os.dup2(saved, descriptor)
        os.close(saved)


class ProgressLine:
    """Shows progress as a bar on a terminal, or as an occasional line in a log. Short work shows none."""

    def __init__(self, stream: TextIO, clock: Callable[[], float] = time.monotonic) -> None:
        self._stream = stream
        self._clock = clock
        self._due = clock() + _FIRST_DELAY
        self._drawn = 0

    def show(self, stage: str, share: float) -> None:
        now = self._clock()
        if now < self._due or share >= 1:
            return
        if self._stream.isatty():
            self._draw(f"[{'#' * round(share * _BAR_WIDTH):.<{_BAR_WIDTH}}] {share:4.0%} {stage}")
            self._due = now + _REDRAW_INTERVAL
        else:
            print_line(f"{stage}: {share:.0%}", self._stream)
            self._due = now + _LOG_INTERVAL

    def close(self) -> None:
        """Erases the bar."""
        if self._drawn:
            self._draw("")

    def _draw(self, line: str) -> None:
        self._stream.write(f"\r{line:<{self._drawn}}\r")
        self._stream.flush()
        self._drawn = len(line)
