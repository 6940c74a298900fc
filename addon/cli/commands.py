"""Runs a subcommand. `bake` and `demo` are here too."""

import sys
import time
from contextlib import closing, suppress
from pathlib import Path

from ..api import SightlineError, bake
from ..core.snapshot import BakeWarning
from ..report.atomic import check_writable
from ..report.baseline.compare import baseline_file
from ..report.formats import junit
from ..samples import demo_path
from . import interrupts
from .arguments import Arguments
from .batch import bake_batch
from .console import ProgressLine, print_line, silencing_blender
from .export import export_level
from .levels import expand
from .status import FAILED, NOTE_PREFIX, PASSED, cause_of


def execute(arguments: Arguments) -> int:
    """Runs the subcommand and returns its exit code."""
    check_writable(arguments.out)
    if arguments.command == "demo":
        return _bake_one(demo_path(), arguments)
    if arguments.command == "export":
        if len(arguments.levels) > 1:
            raise SightlineError("Export one level at a time.")
        if not arguments.levels:
            _require_open_file("export")
        export_level(Path(arguments.levels[0]) if arguments.levels else None, arguments)
        return PASSED
    if not arguments.levels:
        return _bake_one(None, arguments)
    levels = expand(arguments.levels)
    # A wildcard or --jobs gives the same layout of folders however few levels there are today.
    if arguments.jobs or len(levels) > 1 or levels[0] != Path(arguments.levels[0]):
        return bake_batch(levels, arguments)
    return _bake_one(levels[0], arguments)


def _require_open_file(command: str) -> None:
    import bpy

    # Otherwise Blender's start-up cube would be baked, and pass.
    if not bpy.data.filepath:
        raise SightlineError(f"No level is open. Run: blender -b level.blend --command sightline {command}")


def _bake_one(level: Path | None, arguments: Arguments) -> int:
    """Bakes one level (None: the open scene) in this process, writes its report and returns the exit code."""
    try:
        return _bake_and_write(level, arguments)
    except (Exception, KeyboardInterrupt) as error:
        # A build server would show an earlier run's results as this one's.
        with suppress(SightlineError, OSError):
            if (arguments.out / junit.FILE_NAME).is_file():
                junit.write_error(arguments.out, level.stem if level else "level", cause_of(error))
        raise


def _bake_and_write(level: Path | None, arguments: Arguments) -> int:
    started = time.perf_counter()
    if level is None:
        _require_open_file("bake")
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
            strict=arguments.strict,
            on_progress=advance,
        )
        if arguments.baseline and _is_replaced(baseline := baseline_file(arguments.baseline), arguments.out):
            message = (
                f"This report replaces its own baseline, {baseline}, so a change fails once and then passes. "
                "Keep the baseline outside --out."
            )
            report = report._with_warning(BakeWarning("baseline_in_out", None, message))
        advance("report", 0)
        report.write(arguments.out, **dict.fromkeys(arguments.formats, True))
    _note_slow_caster()
    print_line(report.summary())
    seconds = time.perf_counter() - started
    print_line(f"Baked in {seconds:.1f} s with {report.caster}. Report: {arguments.out / 'report.html'}")
    return PASSED if report.passed else FAILED


def _note_slow_caster() -> None:
    """Not a warning of the report, which is the same with either caster."""
    from ..rays.backend import fallback

    if found := fallback():
        print_line(f"{NOTE_PREFIX}{found.message}", sys.stderr)


def _is_replaced(baseline: Path, out: Path) -> bool:
    """Whether the file `baseline` is the report.json in `out`, or a link that leads through it."""
    if baseline.name.casefold() == "report.json" and out.is_dir() and baseline.parent.samefile(out):
        return True
    return baseline.is_symlink() and _is_replaced(baseline.parent / baseline.readlink(), out)
