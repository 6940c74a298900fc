"""Reads the F-curves of an action, with or without the slots of Blender 4.4 and later."""

from typing import Any


def curves_of(owner: Any) -> Any:
    """The collection of F-curves that animate a data-block in its active action, or an empty tuple."""
    return played_curves(owner.animation_data)


def played_curves(player: Any) -> Any:
    """The collection of F-curves that animation data or an NLA strip plays, or an empty tuple."""
    if not (player and player.action):
        return ()
    if not hasattr(player, "action_slot"):
        return player.action.fcurves
    return next((bag.fcurves for bag in _channelbags(player.action) if bag.slot == player.action_slot), ())


def own_action(player: Any) -> Any:
    """As `played_curves`, after giving it a copy of a shared or linked action, so that other users keep theirs."""
    action = player and player.action
    if action and (action.library or action.users > 1 + action.use_fake_user):
        slot = getattr(player, "action_slot", None)
        player.action = action.copy()
        if slot:
            player.action_slot = player.action.slots[slot.identifier]
    return played_curves(player)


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
