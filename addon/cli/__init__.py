"""The `sightline` command, which is also `blender --command sightline`."""

import ctypes
import os
import shutil
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from ..api import SightlineError
from . import interrupts
from .console import flush_streams, print_line
from .status import COULD_NOT_BAKE, cause_of


def main(argv: Sequence[str], *, in_blender: bool = False) -> int:
    """Runs the command in this process and returns its exit code."""
    try:
        return _run_catching_errors(argv, in_blender)
    except SystemExit as refusal:  # argparse has printed the help or what is wrong
        return COULD_NOT_BAKE if refusal.code else 0
    finally:
        flush_streams()


def blender_command(argv: Sequence[str]) -> int:
    """Runs `blender --command sightline` and returns its exit code. Without a LEVEL, it bakes the open file."""
    _prepare_process()
    return main(argv, in_blender=True)


def run() -> NoReturn:
    """The console script. It exits without Python's shutdown, in which `bpy` can crash and lose the exit code."""
    _prepare_process()
    code = main(sys.argv[1:])
    # Blender would have removed its scratch folder in that shutdown.
    if (bpy := sys.modules.get("bpy")) and Path(bpy.app.tempdir).name.startswith("blender_"):
        shutil.rmtree(bpy.app.tempdir, ignore_errors=True)
    if sys.platform == "win32":
        # There `os._exit` still unloads Blender, which then prints "Error: Not freed memory blocks".
        ctypes.windll.kernel32.TerminateProcess(ctypes.c_void_p(-1), code)  # -1 is this process.
    os._exit(code)


def _prepare_process() -> None:
    """Installs the signal handlers, and makes sure that there is a stdout and a stderr."""
    interrupts.listen()
    # A scheduler may start the command with these closed.
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: PTH123, SIM115


def _run_catching_errors(argv: Sequence[str], in_blender: bool) -> int:
    """Runs the command. Any error gives a message and exit 2, since Python's exit 1 would read as a failed rule."""
    verbose = False
    try:
        # Imported here because the extension imports this module whenever Blender starts.
        from .arguments import parse
        from .commands import execute

        arguments = parse(argv, in_blender=in_blender)
        verbose = arguments.verbose
        return execute(arguments)
    except (Exception, KeyboardInterrupt) as error:
        if verbose and not isinstance(error, SightlineError | KeyboardInterrupt | MemoryError):
            traceback.print_exc()
        cause = cause_of(error)
    print_line(f"sightline: error: {cause}", sys.stderr)
    return COULD_NOT_BAKE
