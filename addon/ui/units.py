"""Lengths in the scene's units."""

from dataclasses import dataclass
from typing import Any

from ..scene.properties.values import metres_per_unit

_UNITS = {
    "KILOMETERS": (1000.0, "km", 3),
    "METERS": (1.0, "m", 1),
    "CENTIMETERS": (0.01, "cm", 0),
    "MILLIMETERS": (0.001, "mm", 0),
    "MILES": (1609.344, "mi", 3),
    "FEET": (0.3048, "ft", 1),
    "INCHES": (0.0254, "in", 0),
}


@dataclass(frozen=True)
class Units:
    """Formats a length in metres as text in the scene's unit, when called. `scale` is metres per Blender unit."""

    scale: float
    name: str

    @classmethod
    def of(cls, scene: Any) -> "Units":
        settings = scene.unit_settings
        usual = "FEET" if settings.system == "IMPERIAL" else "METERS"
        chosen = settings.system != "NONE" and settings.length_unit in _UNITS
        return cls(metres_per_unit(scene), settings.length_unit if chosen else usual)

    def exactly(self, metres: float) -> str:
        """A length as text to five significant digits, as for a setting."""
        size, symbol, _ = _UNITS[self.name]
        return f"{metres / size:.5g} {symbol}"

    def __call__(self, metres: float) -> str:
        size, symbol, decimals = _UNITS[self.name]
        return f"{metres / size:,.{decimals}f} {symbol}"
