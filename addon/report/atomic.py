"""Replaces a set of files so that a full disk, a file held open, Ctrl-C or a kill leaves the earlier ones whole."""

import errno
import os
import shutil
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from ..core.errors import SightlineError

Content = bytes | Iterable[bytes]

_STAGING_PREFIX = ".sightline-staging-"
_LOCK_NAME = ".sightline-lock"
# Seconds. Where folders cannot be locked, only age tells a killed writer's staging folder from a live one's.
_ABANDONED_AFTER = 600


def check_writable(folder: Path) -> None:
    """Refuses, before any long work, a folder that cannot be made or written to."""
    nearest = next((path for path in (folder, *folder.absolute().parents) if os.path.lexists(path)), folder)
    if not nearest.is_dir():
        raise SightlineError(f"Cannot write to {folder}: {nearest} is not a folder.")
    if not os.access(nearest, os.W_OK):
        raise SightlineError(f"Cannot write to {folder}: permission denied.")


def replace_files(folder: Path, files: Mapping[str, Content], obsolete: Iterable[str] = ()) -> None:
    """Writes all `files` into `folder` and removes the `obsolete` ones, or changes none. Others are left alone.

    Content that is an iterator is consumed only as it is written, after the files before it.
    """
    try:
        with _staging(folder) as staging:
            for name, content in files.items():
                _write_synced(staging / name, content)
            _swap(folder, staging, list(files), sorted(set(obsolete) - set(files)))
    except OSError as error:
        raise SightlineError(f"Cannot write to {error.filename2 or folder}: {error.strerror or error}.") from error


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """Yields a hidden folder inside `folder`, and so on the same disk. First clears any that a killed process left."""
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        alone = _lock(folder, stack)
        for leftover in folder.glob(f"{_STAGING_PREFIX}*"):
            with suppress(OSError):
                if alone or time.time() - leftover.stat().st_mtime > _ABANDONED_AFTER:
                    shutil.rmtree(leftover)
        staging = folder / f"{_STAGING_PREFIX}{uuid4().hex[:8]}"
        stack.callback(shutil.rmtree, staging, ignore_errors=True)
        (staging / "earlier").mkdir(parents=True)
        yield staging


def _lock(folder: Path, stack: ExitStack) -> bool:
    """Locks `folder`, waiting for other writers, so that two reports never mix.

    Returns False where it cannot, as on some network shares.
    """
    if sys.platform == "win32":
        import msvcrt

        with suppress(OSError):
            # Windows locks no folders. It deletes this file when the last writer closes it, or is killed.
            descriptor = os.open(folder / _LOCK_NAME, os.O_CREAT | os.O_RDWR | os.O_TEMPORARY)
            stack.callback(os.close, descriptor)
            while True:
                try:
                    msvcrt.locking(descriptor, msvcrt.LK_LOCK, 1)
                    return True
                except OSError as error:
                    if error.errno != errno.EDEADLOCK:  # It gives up after ten seconds.
                        raise
    else:
        import fcntl

        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            return True
    return False


def _write_synced(path: Path, content: Content) -> None:
    with path.open("wb") as file:
        file.writelines([content] if isinstance(content, bytes) else content)
        file.flush()
        # Some file systems report a full disk only now.
        os.fsync(file.fileno())


def _swap(folder: Path, staging: Path, names: list[str], obsolete: list[str]) -> None:
    """Moves the staged files into `folder` and removes the obsolete ones. If one step fails, it undoes the others."""
    present = [name for name in (*obsolete, *names) if (folder / name).is_file()]
    earlier = {name: _back_up(folder / name, staging / "earlier" / name) for name in present}
    try:
        for name in obsolete:
            with _changing(folder / name):
                (folder / name).unlink(missing_ok=True)
        for name in names:
            with _changing(folder / name):
                (staging / name).replace(folder / name)
    except BaseException:
        removed = [name for name in obsolete if not (folder / name).exists()]
        for name in (*removed, *(name for name in names if not (staging / name).exists())):
            if name in earlier:
                earlier[name].replace(folder / name)
            else:
                (folder / name).unlink(missing_ok=True)
        raise


def _back_up(path: Path, copy: Path) -> Path:
    """Keeps the file `path` as `copy` too. On Windows it first refuses one that could not be replaced."""
    if sys.platform == "win32":
        if not os.access(path, os.W_OK):
            raise SightlineError(f"Cannot write to {path}: it is read-only. Make it writable, or write elsewhere.")
        with _changing(path):
            path.rename(path)
            # Not a link, which could not be deleted again if a program opened the file meanwhile.
            return Path(shutil.copy2(path, copy))
    try:
        copy.hardlink_to(path)
    except OSError:  # FAT and some network shares have no links
        shutil.copy2(path, copy)
    return copy


@contextmanager
def _changing(path: Path) -> Iterator[None]:
    """Explains Windows' refusal to rename, replace or delete a file that is open, such as a CSV in a spreadsheet."""
    try:
        yield
    except PermissionError as error:
        if sys.platform == "win32" and path.is_file():
            raise SightlineError(
                f"Cannot write to {path}: another program has it open, or it is protected. Close it and try again."
            ) from error
        raise
