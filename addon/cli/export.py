"""The `export` subcommand."""

from contextlib import closing
from pathlib import Path

from ..api import _check_options, _frames_to_read, _scene_to_bake
from . import interrupts
from .arguments import Arguments
from .console import ProgressLine, print_line, silencing_blender


def export_level(level: Path | None, arguments: Arguments) -> None:
    """Exports one level (None: the open scene), and prints what was written."""
    _check_options(arguments.frames, arguments.unit_scale, arguments.up)
    with silencing_blender(verbose=arguments.verbose) as terminal, closing(ProgressLine(terminal)) as line:
        # Imported here, since Blender prints as it loads.
        from ..core.progress import Progress, finish
        from ..engine.export import export_scene
        from ..scene.reader import ReadOptions, SceneReader

        def advance(progress: Progress) -> None:
            interrupts.check()
            line.show(progress.stage, progress.share)

        scene = _scene_to_bake(level, arguments.up, arguments.scene)
        frames = _frames_to_read(scene, arguments.frames, arguments.config, SceneReader())
        options = ReadOptions(arguments.config, frames, arguments.unit_scale)
        export = finish(export_scene(scene, arguments.out, options), advance)
    print_line(f"{export.paths.glb.stem}: {export.contents}")
    for warning in export.warnings:
        print_line(f"  Warning    {warning.message}")
    print_line(f"Wrote {export.paths.glb} and {export.paths.config}")
