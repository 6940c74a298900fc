"""Paints marks with the GPU, in whatever view is current: the viewport's, or an offscreen one."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

import gpu
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix

from ..drawing.palette import Colour, Ink
from ..drawing.planes import Planes

if TYPE_CHECKING:
    from ..drawing.marks import Mark

# Marks are pulled towards the camera by this share of their distance, to win against the faces that they lie on.
PERSPECTIVE_PULL = 0.004
ORTHOGRAPHIC_PULL_METRES = 0.05
STALE_COLOUR, STALE_OPACITY = (0.6, 0.6, 0.6), 0.55
FADED_OPACITY = 0.2
# A line is painted over a wider dark one, so that it shows on a floor of any colour. The width is in pixels.
CASING_COLOUR, CASING_OPACITY, CASING_WIDTH = (0.08, 0.08, 0.08), 0.45, 1.4
# A map may have the very colour of a route or a lane. That then has a solid dark rim, this much wider.
RIM_WIDTH = 3.4
# In Edit Mode a tint is this faint, so that the edges and vertices under it show.
EDITING_OPACITY = 0.15
# Each mark keeps a batch for this many ways of being cut, which is enough for the views of a window or two.
_MOST_BATCHES = 6
OUTLINE_OPACITY = 0.8

_SHADERS = {"TRIS": "UNIFORM_COLOR", "LINES": "POLYLINE_UNIFORM_COLOR"}
_matrices: Any = gpu.matrix
_state: Any = gpu.state
_batches: "WeakKeyDictionary[Mark, dict[Planes, gpu.types.GPUBatch | None]]" = WeakKeyDictionary()


class ShownMark(NamedTuple):
    """A mark and how to paint it: grey if it is `stale` (out of date), and faint if it is `faded`.

    It is cut to `planes`, in metres. Lines are `rimmed` over a floor map, and faces are faint while `editing`.
    """

    mark: "Mark"
    stale: bool
    faded: bool
    planes: Planes = ()
    rimmed: bool = False
    editing: bool = False

    @property
    def opacity(self) -> float:
        opacity = self.mark.opacity * (STALE_OPACITY if self.stale else 1.0) * (FADED_OPACITY if self.faded else 1.0)
        return opacity * (EDITING_OPACITY if self.editing and self.mark.primitive == "TRIS" else 1.0)

    def colour(self, colour_of: Callable[[Ink], Colour]) -> Sequence[float]:
        return [value * self.mark.brightness for value in (STALE_COLOUR if self.stale else colour_of(self.mark.ink))]


def paint(marks: Iterable[ShownMark], colour_of: Callable[[Ink], Colour], unit_scale: float, pixel_size: float) -> None:
    """Paints the marks, fainter where the level hides them. `unit_scale` is metres per unit of the scene."""
    # Floors first and figures last, since none writes depth.
    ordered = sorted(marks, key=lambda shown: (shown.mark.order, shown.mark.solid, shown.rimmed, shown.mark.width))
    figures = [shown for shown in ordered if shown.mark.is_figure]
    backdrop = [shown for shown in ordered if not shown.mark.is_figure]
    with _matrices.push_pop(), _matrices.push_pop_projection():
        _pull_towards_camera(unit_scale)
        gpu.matrix.scale_uniform(1 / unit_scale)
        gpu.state.blend_set("ALPHA")
        gpu.state.depth_mask_set(False)
        gpu.state.depth_test_set("GREATER")
        for shown in (shown for shown in ordered if shown.mark.through):
            _paint_mark(shown, shown.colour(colour_of), shown.opacity * shown.mark.through, pixel_size)
        gpu.state.depth_test_set("LESS_EQUAL")
        for shown in backdrop:
            if shown.mark.width > 1 and shown.mark.cased:
                opacity, wider = (1.0, RIM_WIDTH) if shown.rimmed else (CASING_OPACITY, CASING_WIDTH)
                _paint_mark(shown, CASING_COLOUR, shown.opacity * opacity, pixel_size, wider)
            _paint_mark(shown, shown.colour(colour_of), shown.opacity, pixel_size)
        _outline([shown for shown in figures if not shown.editing], pixel_size)
        for shown in figures:
            _paint_mark(shown, shown.colour(colour_of), shown.opacity, pixel_size)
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


def _outline(figures: Sequence[ShownMark], pixel_size: float) -> None:
    """Paints figures dark, a pixel to each side, since one often stands on a footprint of its own colour."""
    projection, (width, height) = gpu.matrix.get_projection_matrix(), _state.viewport_get()[2:]
    for x, y in product((-2 * pixel_size, 2 * pixel_size), repeat=2):
        gpu.matrix.load_projection_matrix(Matrix.Translation((x / width, y / height, 0)) @ projection)
        for shown in figures:
            _paint_mark(shown, CASING_COLOUR, shown.opacity * OUTLINE_OPACITY, pixel_size)
    gpu.matrix.load_projection_matrix(projection)


def _paint_mark(
    shown: ShownMark, colour: Sequence[float], opacity: float, pixel_size: float, wider: float = 0.0
) -> None:
    mark = shown.mark
    shader = gpu.shader.from_builtin(_SHADERS[mark.primitive])
    if (batch := _batch(mark, shown.planes, shader)) is None:
        return
    shader.bind()
    shader.uniform_float("color", (*colour, opacity))
    if mark.primitive == "LINES":
        shader.uniform_float("viewportSize", _state.viewport_get()[2:])
        shader.uniform_float("lineWidth", (mark.width + wider) * pixel_size)
    gpu.state.face_culling_set("BACK" if mark.solid else "NONE")
    batch.draw(shader)


def _batch(mark: "Mark", planes: Planes, shader: Any) -> "gpu.types.GPUBatch | None":
    """The mark on the GPU, or None if the planes leave nothing of it.

    It is cut once, as it is sent there, since Blender's shader for wide lines cannot clip.
    """
    batches = _batches.setdefault(mark, {})
    if planes not in batches:
        if len(batches) == _MOST_BATCHES:
            del batches[next(iter(batches))]
        content: Any = {"pos": mark.cut_to(planes)}
        batches[planes] = batch_for_shader(shader, mark.primitive, content) if len(content["pos"]) else None
    return batches[planes]


def release() -> None:
    """Frees the cached GPU batches."""
    _batches.clear()
