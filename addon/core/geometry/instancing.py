"""Which meshes stay instances. The others are flattened, since a ray is quicker through one tree than through two."""

from collections import Counter
from collections.abc import Sequence

from ..snapshot import Mesh, Part

# Triangles, counting every copy. A level of up to this many is flattened whole.
MOST_FLATTENED = 1_500_000
# A mesh stays an instance if that saves this many triangles; one with few of its own, if it saves `MOST_FLATTENED`.
LEAST_SAVED, FEW_TRIANGLES = 50_000, 64


def instanced_meshes(parts: Sequence[Part]) -> frozenset[bytes]:
    """The keys of the meshes that are repeated too often to flatten."""
    placed = placed_triangles(parts)
    if placed.total() <= MOST_FLATTENED:
        return frozenset()
    return frozenset(
        mesh.key
        for mesh, count in placed.items()
        if count - len(mesh.triangles) >= (LEAST_SAVED if len(mesh.triangles) > FEW_TRIANGLES else MOST_FLATTENED)
    )


def placed_triangles(parts: Sequence[Part]) -> Counter[Mesh]:
    """The triangles of each mesh, counting every copy."""
    copies: dict[Mesh, int] = {}
    for part in parts:
        copies[part.mesh] = copies.get(part.mesh, 0) + len(part.matrices)
    return Counter({mesh: count * len(mesh.triangles) for mesh, count in copies.items()})


def stored_triangles(parts: Sequence[Part]) -> Counter[Mesh]:
    """The triangles of each mesh that a bake has to hold: those of one copy, if it is instanced."""
    instanced, placed = instanced_meshes(parts), placed_triangles(parts)
    return Counter({mesh: len(mesh.triangles) if mesh.key in instanced else count for mesh, count in placed.items()})
