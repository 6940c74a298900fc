"""The `bake` and `demo` subcommands."""

import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from ..api import SightlineError, bake
from ..report.atomic import check_writable
from . import interrupts
from .arguments import Arguments, format_frames
from .batch import bake_batch
from .console import ProgressLine, print_line, silencing_blender
from .levels import expand
from .status import FAILED, PASSED


def execute(arguments: Arguments) -> int:
    """Runs the subcommand and returns its exit code."""
    check_writable(arguments.out)
    if arguments.command == "demo":
        return _bake_demo(arguments)
    if not arguments.levels:
        _require_open_file()
        return _bake_one(None, arguments)
    levels = expand(arguments.levels)
    # A wildcard or --jobs gives the same layout of folders however few levels there are today.
    if arguments.jobs or len(levels) > 1 or levels[0] != Path(arguments.levels[0]):
        return bake_batch(levels, arguments)
    return _bake_one(levels[0], arguments)


def _bake_demo(arguments: Arguments) -> int:
    from ..samples import demo_path

    with silencing_blender(verbose=arguments.verbose):
        from ..scene.files.loading import open_level
        from ..scene.properties.groups import frame_range

        frames = frame_range(open_level(demo_path()))
    return _bake_one(None, replace(arguments, frames=arguments.frames or frames))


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
    if arguments.frames is None:
        _suggest_saved_frames(arguments.scene)
    print_line(report.summary())
    seconds = time.perf_counter() - started
    print_line(f"Baked in {seconds:.1f} s with {report.caster}. Report: {arguments.out / 'report.html'}")
    return PASSED if report.passed else FAILED


def _suggest_saved_frames(scene: str | None) -> None:
    """Suggests --frames if the scene has a saved frame range: a rule that fails in a later frame would pass here."""
    import bpy

    from ..scene.properties.groups import frame_range

    if frames := frame_range(bpy.data.scenes[scene] if scene else bpy.context.scene):
        print_line(
            f"Note: one frame was baked. For the panel's frame range, add --frames {format_frames(frames)}", sys.stderr
        )
