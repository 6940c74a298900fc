@tool
class_name SightlineMarker
extends Node3D
## An observer, a target or a zone, with its settings. A zone is the box from -1 to 1 in its own space.

## What rules and reports call it. Godot may have changed the node's name.
@export var level_name := ""
## By name, less the prefix `sightline_`; and `feet` and `points`, which are offsets along the world's axes.
@export var settings := {}
## The settings that are keyed, by the rising frames from which they count.
@export var changes := {}
## The level's frame. The animation sets it.
var frame := 0.0:
	set(value):
		frame = value
		if changes:
			var starts := changes.keys()
			settings = settings.merged(changes[starts[maxi(starts.bsearch(roundi(frame), false) - 1, 0)]], true)


func feet() -> Vector3:
	var offset: Array = settings.get("feet", [0, 0, 0])
	return global_position + Vector3(offset[0], offset[1], offset[2])


## Whether this zone holds some feet. It may hover a step above them, and a tall one ends just under its top.
func holds(point: Vector3, step: float) -> bool:
	if settings.role != "zone":
		return false
	var axes := get_parent_node_3d().global_basis * Basis(quaternion)
	var height := 2.0 * (Vector3(axes.x.y, axes.y.y, axes.z.y).abs()).dot(scale)
	for axis in 3:
		for outward: Vector3 in [axes[axis], -axes[axis]]:
			var slack := outward.y * ((0.05 if height < 1.5 else -0.05) if outward.y > 0 else -maxf(step, 0.05))
			if outward.dot(point - global_position) > scale[axis] + slack + 0.0001:
				return false
	return true
