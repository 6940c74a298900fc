"""The `bake` and `demo` subcommands."""

import time
from contextlib import closing
from pathlib import Path

from ..api import SightlineError, bake
from ..report.atomic import check_writable
from ..samples import demo_path
from . import interrupts
from .arguments import Arguments
from .batch import bake_batch
from .console import ProgressLine, print_line, silencing_blender
from .levels import expand
from .status import FAILED, PASSED


def execute(arguments: Arguments) -> int:
    """Runs the subcommand and returns its exit code."""
    check_writable(arguments.out)
    if arguments.command == "demo":
        return _bake_one(demo_path(), arguments)
    if not arguments.levels:
        _require_open_file()
        return _bake_one(None, arguments)
    levels = expand(arguments.levels)
    # A wildcard or --jobs gives the same layout of folders however few levels there are today.
    if arguments.jobs or len(levels) > 1 or levels[0] != Path(arguments.levels[0]):
        return bake_batch(levels, arguments)
    return _bake_one(levels[0], arguments)


def _require_open_file() -> None:
    import bpy

    # Otherwise Blender's start-up cube would be baked, and pass.
    if not bpy.data.filepath:
        raise SightlineError("No level is open. Run: blender -b level.blend --command sightline bake")


def _bake_one(level: Path | None, arguments: Arguments) -> int:
    """Bakes one level (None: the open scene) in this process, writes its report and returns the exit code."""
    started = time.perf_counter()
    with silencing_blender(verbose=arguments.verbose) as terminal, closing(ProgressLine(terminal)) as progress:

        def advance(stage: str, share: float) -> None:
            interrupts.check()
            progress.show(stage, share)

        report = bake(
            level,
            config=arguments.config,
            baseline=arguments.baseline,
            frames=arguments.frames,
            unit_scale=arguments.unit_scale,
            up=arguments.up,
            scene=arguments.scene,
            on_progress=advance,
        )
        advance("report", 0)
        report.write(arguments.out, **dict.fromkeys(arguments.formats, True))
    print_line(report.summary())
    seconds = time.perf_counter() - started
    print_line(f"Baked in {seconds:.1f} s with {report.caster}. Report: {arguments.out / 'report.html'}")
    return PASSED if report.passed else FAILED
