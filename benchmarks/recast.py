"""Builds and runs the Recast and Detour peer. It needs g++ and Debian's librecast-dev."""

import subprocess
from pathlib import Path

import numpy as np

from addon.core.arrays import Floats
from addon.core.snapshot import Agent

from .figures import REPEATS

AGENT = Agent(radius=0.4, height=1.8, climb=0.4, slope=45, cell_size=0.1)


class Recast:
    def __init__(self, folder: Path) -> None:
        self._folder, self._program = folder, folder / "recast_peer"
        source = Path(__file__).with_name("recast_peer.cpp")
        flags = "-O2", "-std=c++20", "-I/usr/include/recastnavigation", "-lRecast", "-lDetour"
        try:
            subprocess.run(["g++", source, "-o", self._program, *flags], check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError) as error:
            raise SystemExit(f"The peer did not build: install g++ and librecast-dev. ({error})") from None

    def seconds(self, triangles: Floats, *routes: Floats) -> list[float]:
        """For the bake, and then for each array (n, 2, 3) of routes."""
        files = [self._folder / f"{index}.floats" for index in range(1 + len(routes))]
        for file, points in zip(files, (triangles, *routes), strict=True):
            (points[..., [0, 2, 1]] * (1, 1, -1)).astype(np.float32).tofile(file)
        runs = [subprocess.check_output([self._program, *files]).split() for _ in range(REPEATS)]
        return [min(map(float, times)) for times in zip(*runs, strict=True)]
