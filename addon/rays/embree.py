"""Rays through Embree, which reads the triangles and the instances' matrices where numpy holds them."""

from collections import deque
from collections.abc import Sequence
from ctypes import addressof
from itertools import repeat
from typing import Any
from weakref import finalize

import numpy as np
from numpy.typing import NDArray

from ..core.arrays import Floats, Ints, Mask, batches
from ..core.errors import SightlineError
from ..core.geometry.backend import Instances
from . import embree_api as api
from .embree_api import DEVICE, PACKET, rtc

# Rays that are packed at a time: few enough to stay in the processor's cache.
RAYS_AT_ONCE = 8192
# Past this many triangles, a tree that is a third of the size is worth its slower rays.
COMPACT_FROM = 2_000_000
# The first and last rays of a packet run together if their starts and directions differ by less than this.
TOGETHER = 0.15


class _Scene:
    """An Embree scene, and all that it points into."""

    def __init__(self, *, compact: bool = False) -> None:
        self.handle = rtc.rtcNewScene(DEVICE)
        self._kept: list[object] = []
        finalize(self, rtc.rtcReleaseScene, self.handle).atexit = False
        rtc.rtcSetSceneFlags(self.handle, api.SCENE_ROBUST | api.SCENE_COMPACT * compact)

    @classmethod
    def of_triangles(cls, corners: Floats) -> "_Scene":
        scene, geometry = cls(compact=len(corners) > COMPACT_FROM), rtc.rtcNewGeometry(DEVICE, api.GEOMETRY_TRIANGLE)
        indices = np.arange(3 * len(corners), dtype=np.uint32).reshape(-1, 3)
        scene._share(geometry, api.BUFFER_VERTEX, api.FORMAT_FLOAT3, _padded(corners.reshape(-1, 3)))
        scene._share(geometry, api.BUFFER_INDEX, api.FORMAT_UINT3, indices)
        scene._attach(geometry)
        return scene._built()

    @classmethod
    def of_instances(cls, groups: Sequence[Instances]) -> "_Scene":
        scene = cls()
        for corners, matrices in groups:
            shared, geometry = cls.of_triangles(corners), rtc.rtcNewGeometry(DEVICE, api.GEOMETRY_INSTANCE_ARRAY)
            scene._kept.append(shared)
            rtc.rtcSetGeometryInstancedScene(geometry, shared.handle)
            scene._share(geometry, api.BUFFER_TRANSFORM, api.FORMAT_FLOAT3X4_ROW_MAJOR, _padded(matrices))
            scene._attach(geometry)
        return scene._built()

    def _share(self, geometry: int, kind: int, item: int, array: NDArray[Any]) -> None:
        self._kept.append(array)
        rtc.rtcSetSharedGeometryBuffer(geometry, kind, 0, item, array.ctypes.data, 0, array[0].nbytes, len(array))

    def _attach(self, geometry: int) -> None:
        rtc.rtcCommitGeometry(geometry)
        rtc.rtcAttachGeometry(self.handle, geometry)
        rtc.rtcReleaseGeometry(geometry)

    def _built(self) -> "_Scene":
        rtc.rtcCommitScene(self.handle)
        # A scene that failed to build hides nothing.
        if error := rtc.rtcGetDeviceError(DEVICE):
            raise SightlineError(f"Embree could not build its tree (error {error}). The machine may be out of memory.")
        return self


class EmbreeCaster:
    """A `Caster` for the triangles `corners` (n, 3, 3)."""

    def __init__(self, corners: Floats) -> None:
        self._scene = _Scene.of_triangles(corners)

    def first_hit(self, origins: Floats, directions: Floats, distances: Floats) -> Ints:
        hits = np.empty(len(origins), np.int64)
        for some in batches(len(hits), RAYS_AT_ONCE):
            packets = self._cast(rtc.rtcIntersect16, api.HIT_ROWS, origins[some], directions[some], distances[some])
            hits[some] = self._numbers(packets.view(np.int32)).ravel()[: some.stop - some.start]
        return hits

    def any_hit(self, origins: Floats, directions: Floats, distances: Floats) -> Mask:
        hits = np.empty(len(origins), bool)
        for some in batches(len(hits), RAYS_AT_ONCE):
            packets = self._cast(rtc.rtcOccluded16, api.RAY_ROWS, origins[some], directions[some], distances[some])
            hits[some] = (packets[:, api.FAR] < 0).ravel()[: some.stop - some.start]
        return hits

    def _numbers(self, packets: Ints) -> Ints:
        """The triangle that each ray of the packets hit, or -1."""
        return np.where(packets[:, api.GEOMETRY] < 0, -1, packets[:, api.PRIMITIVE])

    def _cast(self, query: Any, rows: int, origins: Floats, directions: Floats, distances: Floats) -> Floats:
        """The packets (n, rows, 16) of the rays, after Embree has written its answers into them."""
        packets = _aligned(-(-len(origins) // PACKET), rows)
        whole, rest = divmod(len(origins), PACKET)
        packets[whole:, api.FAR] = -1
        for row, values in ((api.ORIGIN, origins), (api.DIRECTION, directions), ([api.FAR], distances[:, None])):
            packets[:whole, row] = values[: whole * PACKET].T.reshape(values.shape[1], whole, PACKET).swapaxes(0, 1)
            packets[whole:, row, :rest] = values[whole * PACKET :].T
        packets.view(np.int32)[:, api.MASK] = packets.view(np.int32)[:, api.GEOMETRY :] = -1
        start, step = packets.ctypes.data, packets.strides[0]
        addresses = range(start, start + len(packets) * step, step)
        # Embree's path for rays that run together is faster, but may pick another of two faces in one place.
        hint = addressof(api.COHERENT) if rows == api.RAY_ROWS and _run_together(packets) else None
        # One call for each packet, with no loop in Python.
        deque(map(query, repeat(_VALID.ctypes.data), repeat(self._scene.handle), addresses, repeat(hint)), 0)
        return packets


class EmbreeInstances(EmbreeCaster):
    """A `Caster` for instances, each group of which is one instance array."""

    def __init__(self, groups: Sequence[Instances]) -> None:
        self._scene = _Scene.of_instances(groups)
        self._sizes = np.array([len(group.corners) for group in groups], np.int64)
        self._firsts = Instances.firsts(groups)

    def _numbers(self, packets: Ints) -> Ints:
        group = packets[:, api.INSTANCE_ARRAY]
        numbers = self._firsts[group] + self._sizes[group] * packets[:, api.INSTANCE] + packets[:, api.PRIMITIVE]
        return np.where(packets[:, api.GEOMETRY] < 0, -1, numbers)


def _run_together(packets: Floats) -> bool:
    """Whether the rays of most packets leave from one place in about one direction."""
    rays = packets[::8, : api.DIRECTION.stop]
    return 2 * np.count_nonzero(abs(rays[..., 0] - rays[..., -1]).max(axis=1) < TOGETHER) > len(rays)


def _padded(array: Floats) -> Floats:
    """A float32 copy with room after its last item, which Embree reads past."""
    copy = np.zeros((len(array) + 2, *array.shape[1:]), np.float32)[: len(array)]
    copy[:] = array
    return copy


def _aligned(count: int, rows: int) -> Floats:
    """Zeroed packets (count, rows, 16) at an address that Embree accepts."""
    size = count * rows * PACKET
    memory = np.zeros(size + PACKET, np.float32)
    skip = -memory.ctypes.data % api.PACKET_ALIGNMENT // memory.itemsize
    return memory[skip : skip + size].reshape(count, rows, PACKET)


# Which of a packet's rays count: all. Those that only fill the last packet end before they start.
_VALID = _aligned(1, 1).view(np.int32)
_VALID[:] = -1
