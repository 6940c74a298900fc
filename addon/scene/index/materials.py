"""What is known of a material, as plain values that can be kept and compared."""

from typing import Any, NamedTuple

from ..blocking import BlockingOverride, override_from
from .objects import values_or_fault


class MaterialInfo(NamedTuple):
    """A material as plain values. `fault` is the message about a bad setting, and `facts` say how it looks."""

    name: str
    library: str | None
    override: BlockingOverride
    fault: str | None
    facts: frozenset[str]


def material_info(material: Any) -> MaterialInfo:
    values, fault = values_or_fault(material)
    override = override_from(values, f'on material "{material.name}"')
    library = material.library.name if material.library else None
    return MaterialInfo(
        material.name, library, override, fault, frozenset({"clear"} if material.diffuse_color[3] < 1 / 3 else ())
    )
