"""A frame's markers: the scene's and the config file's together."""

from collections.abc import Iterable
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple, TypeVar

from ...core.settings.markers import Marker
from ...core.settings.senses import unused_name
from ...core.snapshot import BakeWarning, Link, Observer, Target, Zone
from ..limits import refuse_too_many_markers

_Marker = TypeVar("_Marker", Observer, Target, Zone, Link)


class FrameMarkers(NamedTuple):
    """One frame's markers by role, each sorted by name, and the warnings from merging them."""

    observers: tuple[Observer, ...]
    targets: tuple[Target, ...]
    zones: tuple[Zone, ...]
    links: tuple[Link, ...]
    warnings: tuple[BakeWarning, ...]

    @property
    def markers(self) -> tuple[Observer | Target, ...]:
        return *self.observers, *self.targets


def merge_markers(placed: Iterable[Marker], configured: Iterable[Marker]) -> FrameMarkers:
    """Merges the scene's markers with the config file's, which replace those of the same name and role."""
    named: dict[type, dict[str, Marker]] = {kind: {} for kind in (Observer, Target, Zone, Link)}
    for marker in placed:
        same_role = named[type(marker)]
        name = unused_name(marker.name, same_role)
        same_role[name] = marker if name == marker.name else replace(marker, name=name)
    warnings = []
    for marker in configured:
        if marker.name in named[type(marker)]:
            message = f'The config file makes a marker "{marker.name}", which takes the place of the one in the scene.'
            warnings.append(BakeWarning("marker_replaced", marker.name, message))
        named[type(marker)][marker.name] = marker
    refuse_too_many_markers(sum(map(len, named.values())))

    def of(kind: type[_Marker]) -> tuple[_Marker, ...]:
        return tuple(sorted(named[kind].values(), key=attrgetter("name")))  # type: ignore[arg-type]

    return FrameMarkers(of(Observer), of(Target), of(Zone), of(Link), tuple(warnings))
