"""Reads the F-curves of an action, with or without the slots of Blender 4.4 and later."""

from typing import Any


def curves_of(owner: Any) -> Any:
    """The collection of F-curves that animate a data-block in its active action, or an empty tuple."""
    animation = owner.animation_data
    if not (animation and animation.action):
        return ()
    if not hasattr(animation, "action_slot"):
        return animation.action.fcurves
    return next((bag.fcurves for bag in _channelbags(animation.action) if bag.slot == animation.action_slot), ())


def keyed_paths(owner: Any) -> set[str]:
    """The data paths that an animated data-block's action and NLA strips key, in any slot."""
    animation = owner.animation_data
    actions = {animation.action, *(strip.action for track in animation.nla_tracks for strip in track.strips)} - {None}
    return {curve.data_path for action in actions for curve in action_curves(action)}


def action_curves(action: Any) -> list[Any]:
    """An action's F-curves, in all its slots."""
    if not hasattr(action, "slots"):
        return list(action.fcurves)
    return [curve for bag in _channelbags(action) for curve in bag.fcurves]


def _channelbags(action: Any) -> list[Any]:
    return [bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags]
