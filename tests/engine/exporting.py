"""Exporting a level in this process, reading the file, and comparing two bakes."""

import json
from dataclasses import asdict, replace

import numpy as np
import pytest

from addon.core.geometry.triangles import flatten, normals
from addon.core.progress import finish
from addon.engine.export import export_scene
from addon.scene.files.loading import open_level
from addon.scene.reader import ReadOptions, SceneReader


def export(level, folder=None, **options):
    """The path of the .glb of a level's file, as the command writes it."""
    scene = open_level(level)
    options.setdefault("frames", SceneReader().frame_range(scene))
    return finish(export_scene(scene, folder or level.parent / "game", ReadOptions(**options))).paths.glb


def document_of(path):
    content = path.read_bytes()
    return json.loads(content[20 : 20 + int.from_bytes(content[12:16], "little")])


def nodes_of(path):
    return {node["name"]: node for node in document_of(path)["nodes"]}


def assert_alike(ours, theirs, tolerance, place=""):
    """Nested values must be equal, but for `tolerance` in their numbers."""
    if isinstance(theirs, dict):
        assert ours.keys() == theirs.keys(), place
        for key in theirs:
            assert_alike(ours[key], theirs[key], tolerance, f"{place}/{key}")
    elif isinstance(theirs, list | tuple):
        assert len(ours) == len(theirs), place
        for index, (one, other) in enumerate(zip(ours, theirs, strict=True)):
            assert_alike(one, other, tolerance, f"{place}/{index}")
    else:
        assert ours == (pytest.approx(theirs, abs=tolerance) if isinstance(theirs, float) else theirs), place


def faces(parts):
    """By name, source and surface: how many faces and copies, their area, and sums that tell where they are."""
    found = {}
    for part in parts:
        soup = flatten([part])
        for surface in set(part.surfaces):
            corners = soup.corners[soup.where(surface.__eq__)]
            facing, middles = normals(corners), corners.mean(axis=1)
            sums = [np.linalg.norm(facing, axis=1).sum(), *middles.sum(0), *(facing.T @ middles).ravel()]
            key = part.name, "" if surface.of_target else part.source, surface
            found[key] = found.get(key, 0) + np.array([len(corners), len(part.matrices), *sums])
    return {key: [*sums[:2].tolist(), *(sums[2:] / sums[0] / 20).tolist()] for key, sums in found.items()}


def level_in(snapshot):
    """All that a bake goes by, once bodies stand on their floors."""

    def marker(one):
        plain = asdict(
            replace(one, below_origin=0.0, origin=None, **{"large_body": ()} if "stance" in vars(one) else {})
        )
        senses = sorted(plain.get("senses", ()), key=lambda sense: sense["name"])
        body = sum(len(part.matrices) * len(part.mesh.triangles) for part in getattr(one, "large_body", ()))
        return plain | {"origin": one.origin or one.position, "senses": senses, "body": body}

    def box(zone):
        return (np.transpose(zone.axes) @ np.diag(zone.half_size) @ zone.axes).tolist()

    def zones(some):
        return [
            [one.name, one.centre, one.team, one.visibility, one.visibility_of("crouch"), one.noise, box(one)]
            for one in some
        ]

    return {
        "frames": {
            frame.number: {
                "markers": [marker(one) for one in frame.markers],
                "moving": faces(frame.moving_parts),
                "zones": zones(snapshot.zones if frame.zones is None else frame.zones),
            }
            for frame in snapshot.frames
        },
        "still": faces(snapshot.parts),
        "navmesh": faces(snapshot.navmesh_parts),
        "links": [asdict(link) for link in snapshot.links],
        **{name: getattr(snapshot, name) for name in ("routes", "rules", "agent", "options", "fps", "timed", "name")},
    }
