"""Works out how much light a shader lets through, from the nodes that lead to it.

Every value is a range (2, channels, places): the least and the most that it can be, at each sampled place of the
textures. An axis has length 1 where all are alike. What cannot be worked out, such as a noise texture, is a wide range,
so it matters only where it could change the answer.
"""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from ...core.arrays import Floats
from . import images
from .objects import Uid
from .shader_links import ShaderLinks, Socket


def _between(low: float, high: float) -> Floats:
    return np.array([low, high], float).reshape(2, 1, 1)


def _exactly(channels: Any) -> Floats:
    """The range of known values, given as a number, a colour or (channels, places)."""
    known = np.atleast_1d(np.asarray(channels, float))
    return np.stack([known.reshape(len(known), -1)[:3]] * 2)


_NONE, _ALL, _SHARE, _ANY = _between(0, 0), _between(1, 1), _between(0, 1), _between(-1e6, 1e6)
# What a Fresnel or Layer Weight node gives, unless the face is seen nearly edge on.
_FACING = _between(0, 0.3)
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722])[:, None]
_RAMP_STEPS = np.linspace(0, 1, 256)

# Each only rises or only falls with each argument, so that the ends of the arguments' ranges give those of its own.
_MATH: dict[str, Callable[..., Any]] = {
    "ADD": np.add,
    "SUBTRACT": np.subtract,
    "MULTIPLY": np.multiply,
    "MULTIPLY_ADD": lambda a, b, c: a * b + c,
    "DIVIDE": lambda a, b: _divided(a, b),
    "POWER": lambda a, b: a.clip(1e-9) ** b.clip(-30, 30),
    "MINIMUM": np.minimum,
    "MAXIMUM": np.maximum,
    "LESS_THAN": np.less,
    "GREATER_THAN": np.greater,
    "ROUND": lambda a: np.floor(a + 0.5),
    "FLOOR": np.floor,
    "CEIL": np.ceil,
}
_BLENDS: dict[str, Callable[..., Any]] = {
    "MIX": lambda _, b: b,
    "DARKEN": np.minimum,
    "LIGHTEN": np.maximum,
    **{name: _MATH[name] for name in ("ADD", "SUBTRACT", "MULTIPLY")},
}


class ShaderValues:
    """Evaluates the nodes of one material, and only those that bear on what it lets through.

    It gathers the types of the `shaders` that it met, the stamps of the `images` that it read, and words for each
    thing that was `unknown`.
    """

    def __init__(self) -> None:
        self.links = ShaderLinks()
        self.shaders: set[str] = set()
        self.images: dict[Uid, object] = {}
        self.unknown: list[str] = []
        self._known: dict[tuple[Socket, bool], Floats] = {}

    def through(self, shader: Socket) -> Floats:
        """The share of light that the shader at an input lets through."""
        return self._at(shader, as_shader=True)

    def _at(self, socket: Socket, *, as_shader: bool = False) -> Floats:
        source = self.links.source(socket)
        if (source, as_shader) not in self._known:
            self._known[source, as_shader] = self._shader(source) if as_shader else self._value(source)
        return self._known[source, as_shader]

    def _number(self, at: Socket, key: str | int) -> Floats:
        return _grey(self._at(at.input(key)))

    def _share(self, at: Socket, key: str | int) -> Floats:
        return self._number(at, key).clip(0, 1)

    def _shader(self, at: Socket) -> Floats:
        if not at.socket.is_output:
            return _NONE
        node = at.socket.node
        if node.type not in ("MIX_SHADER", "ADD_SHADER"):
            self.shaders.add(node.type)
        match node.type:
            case "BSDF_PRINCIPLED":
                alpha, transmission = self._share(at, "Alpha"), self._share(at, "Transmission Weight")
                return _over(lambda solid, clear: 1 - solid * (1 - clear), alpha, transmission)
            case "EEVEE_SPECULAR":
                return self._share(at, "Transparency")
            case "BSDF_GLASS" | "BSDF_REFRACTION":
                return _ALL
            case "BSDF_TRANSPARENT":
                brightest: Floats = self._at(at.input("Color")).max(axis=1, keepdims=True)
                return brightest.clip(0, 1)
            case "ADD_SHADER":
                return (self.through(at.input(0)) + self.through(at.input(1))).clip(0, 1)
            case "MIX_SHADER":
                first, second = self.through(at.input(1)), self.through(at.input(2))
                # The mask between two opaque shaders is not read.
                return first if np.array_equal(first, second) else _over(_mixed, self._share(at, 0), first, second)
        is_shader = node.type.startswith("BSDF_") or node.type in ("EMISSION", "HOLDOUT", "SUBSURFACE_SCATTERING")
        opaque = (is_shader and node.type != "BSDF_RAY_PORTAL") or at.socket.type != "SHADER" or "VOLUME" in node.type
        return _NONE if opaque else self._unknown_node(node, _SHARE)

    def _value(self, at: Socket) -> Floats:
        socket, node = at.socket, at.socket.node
        if not socket.is_output or node.type in ("VALUE", "RGB"):
            return _exactly(getattr(socket, "default_value", 0))
        match node.type:
            case "TEX_IMAGE":
                return self._image(node.image, socket.identifier == "Alpha")
            case "MATH" if node.operation in _MATH:
                arguments = [self._number(at, index) for index in range(sum(one.enabled for one in node.inputs))]
                divides_by_nothing = node.operation == "DIVIDE" and (arguments[1].prod(axis=0) < 0).any()
                value = _ANY if divides_by_nothing else _over(_MATH[node.operation], *arguments)
                return value.clip(0, 1) if node.use_clamp else value
            case "MIX" | "MIX_RGB" if (blend := node.blend_type if socket.type == "RGBA" else "MIX") in _BLENDS:
                first, second = self._at(at.input(1)), self._at(at.input(2))
                return _over(
                    lambda share, a, b: _mixed(share, a, _BLENDS[blend](a, b)), self._share(at, 0), first, second
                )
            case "INVERT":
                return _over(lambda share, a: _mixed(share, a, 1 - a), self._share(at, 0), self._at(at.input(1)))
            case "CLAMP":
                return _over(np.clip, *(self._number(at, index) for index in range(3)))
            case "MAP_RANGE" if node.data_type == "FLOAT" and node.interpolation_type != "STEPPED":
                value, start, end, low, high = (self._number(at, index) for index in range(5))
                share = _over(lambda v, a, b: _divided(v - a, b - a), value, start, end)
                clamps = node.clamp or node.interpolation_type != "LINEAR"
                return _over(_mixed, share.clip(0, 1) if clamps else share, low, high)
            case "VALTORGB":
                return _ramp(node.color_ramp, self._share(at, 0), socket.identifier == "Alpha")
            case "RGBTOBW":
                return self._number(at, 0)
            case "SEPARATE_COLOR" | "SEPXYZ" if getattr(node, "mode", "RGB") == "RGB":
                colour = self._at(at.input(0))
                return colour[:, [node.outputs[:].index(socket) % colour.shape[1]]]
            case "LIGHT_PATH" if socket.identifier != "Ray Length":
                return _ALL if socket.identifier == "Is Camera Ray" else _NONE
            case "FRESNEL" | "LAYER_WEIGHT":
                return _FACING
        is_share = node.type in ("VERTEX_COLOR", "TEX_NOISE", "TEX_CHECKER") or socket.name in ("Alpha", "Backfacing")
        return self._unknown_node(node, _SHARE if is_share else _ANY)

    def _image(self, image: Any, alpha: bool) -> Floats:
        if image is None:
            self.unknown.append("an Image Texture node without an image")
            return _SHARE
        self.images[image.session_uid] = images.stamp_of(image)
        samples = images.samples_of(image)
        if samples is None:
            self.unknown.append(f'the image "{image.name}", which is missing or cannot be read')
            return _SHARE
        return _exactly(samples[3:] if alpha else samples[:3])

    def _unknown_node(self, node: Any, possible: Floats) -> Floats:
        self.unknown.append(f'the node "{node.label or node.name}"')
        return possible


def _over(function: Callable[..., Any], *ranges: Floats) -> Floats:
    """The range of a function of ranges, from its values at their ends."""
    ends = (known[:1] if np.array_equal(*known) else known for known in ranges)
    with np.errstate(all="ignore"):
        values = np.array([function(*arguments) for arguments in product(*ends)], float)
    spanned: Floats = np.nan_to_num(np.stack([values.min(axis=0), values.max(axis=0)]))
    return spanned.clip(-1e9, 1e9)


def _mixed(share: Floats, first: Floats, second: Floats) -> Floats:
    return first + share * (second - first)


def _divided(top: Floats, bottom: Floats) -> Floats:
    """As in Blender, where a division by zero gives zero."""
    quotient: Floats = top / np.where(bottom == 0, np.inf, bottom)
    return quotient


def _grey(value: Floats) -> Floats:
    grey: Floats = value if value.shape[1] < 3 else (value * _LUMINANCE).sum(axis=1, keepdims=True)
    return grey[:, :1]


def _ramp(ramp: Any, share: Floats, alpha: bool) -> Floats:
    colours = np.array([ramp.evaluate(step) for step in _RAMP_STEPS]).T[slice(3, 4) if alpha else slice(3)]
    low, high = np.rint(share[:, 0] * (len(_RAMP_STEPS) - 1)).astype(int)
    whole = np.stack([colours.min(axis=1, keepdims=True), colours.max(axis=1, keepdims=True)])
    return np.where(low == high, colours[:, low], whole)
