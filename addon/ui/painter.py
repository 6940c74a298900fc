"""Paints marks with the GPU, in whatever view is current: the viewport's, or an offscreen one."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import gpu
from gpu_extras.batch import batch_for_shader

from .drawing.palette import Colour, Ink

if TYPE_CHECKING:
    from .drawing.marks import Mark

# Marks are pulled towards the camera by this share of their distance, to win against the faces that they lie on.
PERSPECTIVE_PULL = 0.004
ORTHOGRAPHIC_PULL_METRES = 0.05
STALE_COLOUR, STALE_OPACITY = (0.6, 0.6, 0.6), 0.55

_SHADERS = {"TRIS": "UNIFORM_COLOR", "LINES": "POLYLINE_UNIFORM_COLOR"}
_batches: "WeakKeyDictionary[Mark, gpu.types.GPUBatch]" = WeakKeyDictionary()


def paint(
    marks: "Iterable[tuple[Mark, bool]]", colour_of: Callable[[Ink], Colour], unit_scale: float, pixel_size: float = 1.0
) -> None:
    """`marks` come with whether each is out of date. `unit_scale` is metres per unit of the scene."""
    # Floors first and lines last, since none writes depth.
    ordered = sorted(marks, key=lambda entry: (entry[0].primitive == "LINES", entry[0].solid))
    matrices: Any = gpu.matrix
    with matrices.push_pop(), matrices.push_pop_projection():
        _pull_towards_camera(unit_scale)
        gpu.matrix.scale_uniform(1 / unit_scale)
        gpu.state.blend_set("ALPHA")
        gpu.state.depth_mask_set(False)
        for hidden in (True, False):
            gpu.state.depth_test_set("GREATER" if hidden else "LESS_EQUAL")
            for mark, stale in ordered:
                opacity = mark.opacity * (mark.through if hidden else 1.0) * (STALE_OPACITY if stale else 1.0)
                if opacity:
                    _paint_mark(mark, (*(STALE_COLOUR if stale else colour_of(mark.ink)), opacity), pixel_size)
    gpu.state.face_culling_set("NONE")
    gpu.state.depth_test_set("NONE")
    gpu.state.blend_set("NONE")


def _pull_towards_camera(unit_scale: float) -> None:
    projection = gpu.matrix.get_projection_matrix()
    if projection[3][3]:
        projection[2][3] += projection[2][2] * ORTHOGRAPHIC_PULL_METRES / unit_scale
    else:
        projection[2][3] *= 1 + PERSPECTIVE_PULL
    gpu.matrix.load_projection_matrix(projection)


def _paint_mark(mark: "Mark", colour: tuple[float, ...], pixel_size: float) -> None:
    shader = gpu.shader.from_builtin(_SHADERS[mark.primitive])
    if mark not in _batches:
        _batches[mark] = batch_for_shader(shader, mark.primitive, {"pos": mark.vertices})  # type: ignore[dict-item]
    shader.bind()
    shader.uniform_float("color", colour)
    if mark.primitive == "LINES":
        state: Any = gpu.state
        shader.uniform_float("viewportSize", state.viewport_get()[2:])
        shader.uniform_float("lineWidth", mark.width * pixel_size)
    gpu.state.face_culling_set("BACK" if mark.solid else "NONE")
    _batches[mark].draw(shader)


def release() -> None:
    _batches.clear()
