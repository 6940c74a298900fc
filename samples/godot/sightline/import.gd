@tool
extends EditorScenePostImport
## Makes sensors, patrol paths, navigation links and collision from a level that Sightline exported.

const Marker := preload("marker.gd")
const Sensor := preload("sensor.gd")
const Blocker := preload("blocker.gd")

var _scene: Node
var _level: Dictionary
var _clip: Animation
var _shaded := {}


func _post_import(scene: Node) -> Object:
	var nodes := scene.find_children("*", "Node3D")
	for node in nodes:
		_level = _extras(node).get("_sightline", {}).get("level", _level)
	if not _level:
		return scene
	_scene = scene
	_scene.set_meta("sightline", _level)
	_play_clip()
	for node: Node3D in nodes:
		match _extras(node).get("sightline_role"):
			"observer", "target", "zone":
				_make_marker(node)
			"link":
				_add_link(node)
			_ when node is MeshInstance3D:
				_add_collision(node)
	return scene


func _play_clip() -> void:
	var player: AnimationPlayer = _scene.get_node_or_null("AnimationPlayer")
	if not player:
		player = _add(_scene, AnimationPlayer.new(), "AnimationPlayer")
		player.add_animation_library("", AnimationLibrary.new())
		player.get_animation_library("").add_animation("Level", Animation.new())
	player.autoplay = "Level"
	player.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_PHYSICS
	player.process_physics_priority = -2
	_clip = player.get_animation("Level")
	_clip.length = (_level.played - _level.first) / _level.fps
	_clip.loop_mode = Animation.LOOP_LINEAR if str(_level.settled_at) == "inf" else Animation.LOOP_NONE


func _make_marker(node: Node3D) -> void:
	var extras := _extras(node)
	var own: Dictionary = extras.get("_sightline", {})
	node.set_script(Sensor if extras.sightline_role == "observer" else Marker)
	node.add_to_group("sightline_" + extras.sightline_role, true)
	node.level_name = own.get("name", String(node.name))
	node.settings = _settings(extras).merged(_settings(own))
	if extras.sightline_role == "observer":
		node.agent = _level.agent
	if "changes" in own:
		_key_changes(node, own.changes)
	if "patrol" in own:
		_add_patrol(node, own.patrol)


func _key_changes(marker: Marker, changes: Dictionary) -> void:
	var by_frame := {}
	for frame: String in changes:
		by_frame[int(frame)] = _settings(changes[frame])
	by_frame.sort()
	marker.changes = by_frame
	var track := _clip.add_track(Animation.TYPE_VALUE)
	_clip.track_set_path(track, "%s:frame" % _scene.get_path_to(marker))
	_clip.track_insert_key(track, 0.0, _level.first)
	_clip.track_insert_key(track, _clip.length, _level.played)


## A path for a game that moves its guards itself. Its `times` are the seconds of arriving at and leaving each point.
func _add_patrol(marker: Node3D, patrol: Dictionary) -> void:
	var path: Path3D = _add(_scene, Path3D.new(), marker.name + " patrol")
	var times := PackedVector2Array()
	path.curve = Curve3D.new()
	path.curve.up_vector_enabled = false
	for at in range(0, patrol.points.size(), 3):
		var point := Vector3(patrol.points[at], patrol.points[at + 1], patrol.points[at + 2])
		var seconds: float = patrol.seconds[at / 3]
		# A curve cannot have one point twice in a row, as a wait has.
		if times and point.distance_to(path.curve.get_point_position(times.size() - 1)) < 0.02:
			times[-1].y = seconds
		else:
			path.curve.add_point(point)
			times.append(Vector2(seconds, seconds))
	path.set_meta("times", times)
	path.set_meta("loops", patrol.loops)


func _add_link(node: Node3D) -> void:
	var link: NavigationLink3D = _add(node, NavigationLink3D.new(), "Link")
	link.end_position = node.get_child(0).position
	link.bidirectional = _extras(node).sightline_two_way
	link.navigation_layers = Sensor.SOUND if _extras(node).sightline_sound_only else Sensor.WALKING


## A mesh whose faces differ has its settings on its materials.
func _add_collision(node: MeshInstance3D) -> void:
	var shown := false
	for surface in node.mesh.get_surface_count():
		var settings := _settings(_extras(node)).merged(_settings(_extras(node.mesh.surface_get_material(surface))))
		var faces := _faces(node.mesh, surface)
		var sight := Sensor.SIGHT if settings.get("blocks_sight") else 0
		var rest := (Sensor.MOVEMENT if settings.get("blocks_movement") else 0) | (Sensor.NOISE if "noise" in settings else 0)
		if sight and settings.one_sided:
			_add_blocker(node, faces, sight, settings).both_sides = false
			sight = 0
		if sight | rest:
			_add_blocker(node, faces, sight | rest, settings)
		shown = shown or settings.get("blocks_sight", false)
	node.visible = shown
	node.mesh = _with_normals(node.mesh)


## glTF asks for flat normals where a file has none, and Godot does not make them.
func _with_normals(mesh: Mesh) -> Mesh:
	if mesh not in _shaded:
		_shaded[mesh] = ArrayMesh.new()
		for surface in mesh.get_surface_count():
			var tool := SurfaceTool.new()
			tool.begin(Mesh.PRIMITIVE_TRIANGLES)
			tool.set_smooth_group(-1)
			tool.set_material(mesh.surface_get_material(surface))
			for corner in _faces(mesh, surface):
				tool.add_vertex(corner)
			tool.generate_normals()
			tool.commit(_shaded[mesh])
	return _shaded[mesh]


func _faces(mesh: Mesh, surface: int) -> PackedVector3Array:
	var arrays := mesh.surface_get_arrays(surface)
	var faces := PackedVector3Array()
	for index: int in arrays[Mesh.ARRAY_INDEX]:
		faces.append(arrays[Mesh.ARRAY_VERTEX][index])
	return faces


func _add_blocker(mesh: Node, faces: PackedVector3Array, layers: int, settings: Dictionary) -> Blocker:
	var body: Blocker = _add(mesh, Blocker.new(), "Blocker")
	body.faces = faces
	body.moves = _is_animated(mesh)
	body.collision_layer = layers | (Sensor.DOORS if body.moves and layers & Sensor.MOVEMENT else 0)
	body.set_meta("noise", settings.get("noise", 1.0))
	return body


func _is_animated(node: Node) -> bool:
	if node == _scene:
		return false
	var kinds := [Animation.TYPE_POSITION_3D, Animation.TYPE_ROTATION_3D, Animation.TYPE_SCALE_3D]
	var path := _scene.get_path_to(node)
	return kinds.any(func(kind): return _clip.find_track(path, kind) >= 0) or _is_animated(node.get_parent())


func _add(parent: Node, node: Node, name: String) -> Node:
	node.name = name
	parent.add_child(node, true)
	node.owner = _scene
	return node


func _extras(owner: Object) -> Dictionary:
	return owner.get_meta("extras", {}) if owner else {}


func _settings(extras: Dictionary) -> Dictionary:
	var settings := {}
	for key: String in extras:
		if key.begins_with("sightline_") or key in ["feet", "points"]:
			settings[key.trim_prefix("sightline_")] = extras[key]
	return settings
