"""Replaces a set of files so that a full disk, Ctrl-C or a kill leaves the earlier ones whole."""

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
            _swap(folder, staging, list(files))
            for name in set(obsolete) - set(files):
                (folder / name).unlink(missing_ok=True)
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

    Returns False where it cannot: on Windows and on some network shares.
    """
    if sys.platform != "win32":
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


def _swap(folder: Path, staging: Path, names: list[str]) -> None:
    """Moves the staged files into `folder`. If one move fails, it puts the earlier files back.

    Renames need no space, but one can still fail: Windows refuses to replace a CSV that is open in Excel.
    """
    earlier = {name: _back_up(folder / name, staging / "earlier" / name) for name in names if (folder / name).is_file()}
    try:
        for name in names:
            (staging / name).replace(folder / name)
    except BaseException:
        for name in names:
            if (staging / name).exists():
                break
            if name in earlier:
                earlier[name].replace(folder / name)
            else:
                (folder / name).unlink()
        raise


def _back_up(path: Path, copy: Path) -> Path:
    try:
        copy.hardlink_to(path)
    except OSError:  # FAT and some network shares have no links
        shutil.copy2(path, copy)
    return copy
