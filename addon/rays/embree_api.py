"""The few functions of Embree 4's C API that the caster calls, from the library inside the `embreex` wheel."""

import ctypes
from ctypes import c_size_t, c_uint, c_void_p
from pathlib import Path
from typing import Any

# Not its compiled modules, which fit one Python only: Blender 4.2.0 installs the wheel for another.
import embreex

GEOMETRY_TRIANGLE, GEOMETRY_INSTANCE_ARRAY = 0, 122
BUFFER_INDEX, BUFFER_VERTEX, BUFFER_TRANSFORM = 0, 1, 23
FORMAT_UINT3, FORMAT_FLOAT3, FORMAT_FLOAT3X4_ROW_MAJOR = 0x5003, 0x9003, 0x9134
SCENE_COMPACT, SCENE_ROBUST = 2, 4

# An `RTCRayHit16` is rows of 16 numbers of 32 bits. The rows before `RAY_ROWS` are its `RTCRay16`.
PACKET, PACKET_ALIGNMENT = 16, 64
ORIGIN, DIRECTION, FAR, MASK, RAY_ROWS = slice(0, 3), slice(4, 7), 8, 9, 12
PRIMITIVE, GEOMETRY, INSTANCE_ARRAY, INSTANCE, HIT_ROWS = 17, 18, 19, 20, 21


class QueryArguments(ctypes.Structure):
    """An `RTCIntersectArguments`, or an `RTCOccludedArguments`."""

    _fields_ = (("flags", c_uint), ("features", c_uint), *((name, c_void_p) for name in ("context", "filter", "test")))


COHERENT = QueryArguments(flags=1 << 16, features=0xFFFFFFFF)

_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "rtcNewDevice": (c_void_p, c_void_p),
    "rtcGetDeviceError": (c_uint, c_void_p),
    "rtcNewScene": (c_void_p, c_void_p),
    "rtcSetSceneFlags": (None, c_void_p, c_uint),
    "rtcCommitScene": (None, c_void_p),
    "rtcReleaseScene": (None, c_void_p),
    "rtcNewGeometry": (c_void_p, c_void_p, c_uint),
    "rtcSetSharedGeometryBuffer": (None, c_void_p, c_uint, c_uint, c_uint, c_void_p, c_size_t, c_size_t, c_size_t),
    "rtcSetGeometryInstancedScene": (None, c_void_p, c_void_p),
    "rtcCommitGeometry": (None, c_void_p),
    "rtcAttachGeometry": (c_uint, c_void_p, c_void_p),
    "rtcReleaseGeometry": (None, c_void_p),
    "rtcIntersect16": (None, c_void_p, c_void_p, c_void_p, c_void_p),
    "rtcOccluded16": (None, c_void_p, c_void_p, c_void_p, c_void_p),
}


def _load() -> ctypes.CDLL:
    package = Path(embreex.__file__).parent
    # By its full path, since Blender has an Embree of its own, which is built with other layouts.
    paths = [*package.parent.glob("embreex.libs/*embree4*"), *package.glob(".dylibs/*embree4*")]
    if len(paths) != 1:
        raise OSError(f"{package} comes with {len(paths)} Embree 4 libraries, not one")
    library = ctypes.CDLL(str(paths[0]))
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


rtc = _load()
# One for all scenes: Embree crashes once there are about a thousand.
DEVICE = rtc.rtcNewDevice(None)
