"""Removes the keys and drivers of settings, which would otherwise bring a removed setting back on the next frame."""

import re
from collections.abc import Callable, Container, Iterable, Iterator
from typing import Any

from ..fcurves import own_action, played_curves
from .values import GROUP

REMOVED = "Keys or drivers of the old settings were removed too"
# In the panel's group, in the dictionary that an export made of it, or flat.
_SETTING = re.compile(rf'(?:{GROUP}\.|\["{GROUP}"\]\["|\["{GROUP}_)\s*(\w+)', re.IGNORECASE)
# A driver may give the row by name.
_SENSE_ROW = re.compile(rf'{GROUP}\.senses\[(?:(\d+)|"(.*)")\]\.(\w+)')


def animates(block: Any, name: str) -> bool:
    """Whether a data-block has a key or a driver for a setting, in its action or in an NLA strip."""
    return any(_setting_at(curve.data_path) == name for _, curves in _sources(block) for curve in curves)


def drop(blocks: Iterable[Any], names: Container[str]) -> set[str]:
    """Removes the animation of these settings. Returns what to tell the user: `REMOVED`, and what had to stay."""

    def kept(path: str) -> str | None:
        return None if _setting_at(path) in names else path

    return {remark for block in blocks for remark in _rewrite(block, kept)}


def drop_sense(obj: Any, index: int, row_stays: bool) -> set[str]:
    """As `drop`, for one extra sense. Call it before the row goes: later rows' curves are renumbered to follow them."""

    def renumbered(path: str) -> str | None:
        if not (row := _SENSE_ROW.fullmatch(path)):
            return path
        if (at := _index_of(obj, row)) == index:
            return None
        return f"{GROUP}.senses[{at - 1}].{row[3]}" if row[1] and at > index and not row_stays else path

    return _rewrite(obj, renumbered)


def trim_senses(obj: Any, settings_of: Callable[[Any], Container[str]]) -> set[str]:
    """As `drop`, for the curves of extra senses that are gone, and of settings that `settings_of` their row lacks."""
    rows = obj.sightline.senses

    def kept(path: str) -> str | None:
        if not (row := _SENSE_ROW.fullmatch(path)):
            return path
        at = _index_of(obj, row)
        return path if 0 <= at < len(rows) and row[3] in settings_of(rows[at]) else None

    return _rewrite(obj, kept)


def _setting_at(path: str) -> str | None:
    found = _SETTING.match(path)
    return found[1].lower() if found else None


def _index_of(obj: Any, row: re.Match[str]) -> int:
    return int(row[1] or obj.sightline.senses.find(row[2]))


def _sources(block: Any) -> Iterator[tuple[Any, Any]]:
    """Each collection of curves that animates a data-block, after what plays it. Drivers have None."""
    if animation := getattr(block, "animation_data", None):
        yield None, animation.drivers
        for player in (animation, *_strips(strip for track in animation.nla_tracks for strip in track.strips)):
            yield player, played_curves(player)


def _strips(strips: Iterable[Any]) -> Iterator[Any]:
    for strip in strips:
        yield from (strip, *_strips(strip.strips))


def _rewrite(block: Any, new_path: Callable[[str], str | None]) -> set[str]:
    """Gives each curve its new path, or removes it for None. Other users of an action keep it as it is."""
    remarks = set()
    for player, curves in _sources(block):
        if all(new_path(curve.data_path) == curve.data_path for curve in curves):
            continue
        if why := _why_fixed(block, player):
            remarks.add(f'"{block.name}" still has keys or drivers that will bring the old settings back: {why}')
            continue
        own = own_action(player) if player else curves
        for curve in list(own):
            if (path := new_path(curve.data_path)) is None:
                own.remove(curve)
                remarks.add(REMOVED)
            elif path != curve.data_path:
                curve.data_path = path
        (player.action if player else block).update_tag()
    return remarks


def _why_fixed(block: Any, player: Any) -> str:
    """Why these curves cannot be changed, if they cannot."""
    animation = block.animation_data
    if block.library or (block.override_library and player != animation):
        return "they are in a linked file"
    return "an NLA strip is in tweak mode. Undo, leave it and try again" if player and animation.use_tweak_mode else ""
