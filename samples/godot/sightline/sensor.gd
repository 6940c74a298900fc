@tool
class_name SightlineSensor
extends SightlineMarker
## An observer's cones, strips and hearing. It faces -Z. Call it from `_physics_process`.

const MOVEMENT := 1
const SIGHT := 2
const NOISE := 4
const DOORS := 8
const WALKING := 1
const SOUND := 2
const EDGE := 0.0001
## Metres to the observer's right, and above the feet.
const BODY_POINTS := {
	"stand": [[0, 1.65], [-0.25, 1.4], [0.25, 1.4], [0, 1.2], [0, 0.85], [0, 0.45], [0, 0.1]],
	"crouch": [[0, 0.95], [-0.25, 0.75], [0.25, 0.75], [0, 0.45], [0, 0.1]],
}

## The level's `[agent]`.
@export var agent := {}


## The senses that are on, each with its `kind`, `name` and settings.
func senses() -> Array:
	var found: Array = settings.get("senses", []).duplicate()
	for kind: String in ["cone", "strip", "hearing"]:
		var sense := {"kind": kind, "name": kind}
		for key: String in settings:
			if key.begins_with(kind + "_"):
				sense[key.trim_prefix(kind + "_")] = settings[key]
		if sense.get("range", 0) > 0:
			found.append(sense)
	return found


func detects(sense: Dictionary, target: SightlineMarker) -> bool:
	return _hears(sense, target) if sense.kind == "hearing" else _sees(sense, target)


func _sees(sense: Dictionary, target: SightlineMarker) -> bool:
	var crouched: bool = target.settings.stance == "crouch"
	var reach: float = sense.range
	if crouched and sense.get("crouch_range", 0) > 0:
		reach = minf(reach, sense.crouch_range)
	var dimmed := _from_zones("crouch_visibility" if crouched else "visibility", target.feet())
	reach *= dimmed.min() if dimmed else 1.0
	var eye := global_position + Vector3.UP * float(settings.eye_height)
	var points := _body_points(target, eye)
	var seen := points.filter(func(point: Vector3) -> bool:
		var in_shape := _in_shape(sense, reach, (point - eye) * global_basis.orthonormalized())
		return in_shape and not (sense.occlusion and _ray(eye, point, SIGHT, target)))
	return reach > 0 and seen and seen.size() >= sense.get("min_visibility", 0) * points.size() - EDGE


func _in_shape(sense: Dictionary, reach: float, local: Vector3) -> bool:
	var ahead := -local.z
	var aside := Vector2(local.x, local.y).length()
	if sense.kind == "strip":
		var in_box: bool = absf(local.x) <= sense.width / 2 + EDGE and absf(local.y) <= sense.height / 2 + EDGE
		var within: bool = aside <= sense.width / 2 + EDGE if sense.shape == "round" else in_box
		return within and ahead >= -EDGE and ahead <= reach + EDGE
	if local.length() < sense.near - EDGE or local.length() > reach + EDGE:
		return false
	if sense.vertical_angle == 0:
		return _within(aside, ahead, sense.angle)
	var level := Vector2(local.x, ahead).length()
	return _within(local.x, ahead, sense.angle) and _within(local.y, level, sense.vertical_angle)


func _within(across: float, along: float, full_angle: float) -> bool:
	return rad_to_deg(atan2(absf(across), along)) <= full_angle / 2 + EDGE


## A body faces the eye. Points above a ceiling, and a shoulder that pokes through a wall, are not part of it.
func _body_points(target: SightlineMarker, eye: Vector3) -> Array[Vector3]:
	var points: Array[Vector3] = []
	if target.settings.stance not in BODY_POINTS:
		var offsets: Array = target.settings.get("points", [0, 0, 0])
		for at in range(0, offsets.size(), 3):
			points.append(target.global_position + Vector3(offsets[at], offsets[at + 1], offsets[at + 2]))
		return points
	var floor_point := target.feet()
	var right := (floor_point - eye).cross(Vector3.UP).normalized()
	var ceiling := _ray(floor_point + Vector3.UP * 0.5, floor_point + Vector3.UP * 1.65, MOVEMENT)
	for point: Array in BODY_POINTS[target.settings.stance]:
		var spine: Vector3 = floor_point + Vector3.UP * point[1]
		var is_cut_off: bool = ceiling and spine.y >= ceiling.position.y
		if not (is_cut_off or (point[0] and _ray(spine, spine + right * point[0], SIGHT))):
			points.append(spine + right * point[0])
	return points


## The navmesh leads through doorways, so a walk counts only if no door is shut across it.
func _hears(sense: Dictionary, target: SightlineMarker) -> bool:
	var reach: float = sense.range * target.settings.loudness * _noise_at(target.feet())
	if not target.settings.running or reach == 0:
		return false
	if sense.mode == "straight":
		return feet().distance_to(target.feet()) <= reach + EDGE
	var ends := [feet(), target.feet()].map(_on_navmesh)
	if null in ends or ends[0].distance_to(ends[1]) > reach + EDGE:
		return false
	var query := NavigationPathQueryParameters3D.new()
	query.map = get_world_3d().navigation_map
	query.navigation_layers = WALKING | SOUND
	query.path_search_max_polygons = 0
	query.start_position = ends[0]
	query.target_position = ends[1]
	var walk := NavigationPathQueryResult3D.new()
	NavigationServer3D.query_path(query, walk)
	for leg in range(1, walk.path.size()):
		if _ray(walk.path[leg - 1] + Vector3.UP, walk.path[leg] + Vector3.UP, DOORS):
			return false
	return walk.path and walk.path[-1].distance_to(ends[1]) < 0.01 and walk.path_length <= reach + EDGE


## The place on the navmesh for some feet, or null.
func _on_navmesh(point: Vector3) -> Variant:
	if NavigationServer3D.map_get_iteration_id(get_world_3d().navigation_map) == 0:
		return null
	var ground := _ray(point + Vector3.UP * agent.climb, point + Vector3.DOWN * 2.0, MOVEMENT)
	var standing: Vector3 = ground.position if ground else point
	var nearest := NavigationServer3D.map_get_closest_point(get_world_3d().navigation_map, standing)
	var aside := Vector2(nearest.x - point.x, nearest.z - point.z).length()
	var lift: Vector3 = Vector3.UP * (agent.climb + 0.05)
	var is_near: bool = aside <= agent.radius + 2 * agent.cell_size and absf(nearest.y - standing.y) <= 0.6 + aside
	return nearest if is_near and not _ray(standing + lift, nearest + lift, MOVEMENT) else null


## The loudest zone's noise, times the floor's.
func _noise_at(point: Vector3) -> float:
	var zoned := _from_zones("noise", point)
	var ground := _ray(point + Vector3.UP * 0.5, point + Vector3.DOWN * 2.0, MOVEMENT | NOISE)
	return (zoned.max() if zoned else 1.0) * (ground.collider.get_meta("noise", 1.0) if ground else 1.0)


## The values other than 1 that the zones round some feet have for a setting.
func _from_zones(setting: String, point: Vector3) -> Array:
	var values := []
	for zone: SightlineMarker in get_tree().get_nodes_in_group("sightline_zone"):
		if zone.settings[setting] != 1 and zone.holds(point, agent.climb):
			values.append(zone.settings[setting])
	return values


## The first hit between two points, less 2 mm at each end. A target does not hide itself.
func _ray(from: Vector3, to: Vector3, mask: int, target: Node = null) -> Dictionary:
	var query := PhysicsRayQueryParameters3D.create(from.move_toward(to, 0.002), to.move_toward(from, 0.002), mask)
	if target:
		query.exclude = target.find_children("*", "PhysicsBody3D", true, false).map(func(body): return body.get_rid())
	return get_world_3d().direct_space_state.intersect_ray(query)
