extends SceneTree
## Answers the questions in res://questions.json about res://levels/level.glb, into res://answers.json.

var _level: Node3D


func _initialize() -> void:
	var questions: Dictionary = JSON.parse_string(FileAccess.get_file_as_string("res://questions.json"))
	_level = load("res://levels/level.glb").instantiate()
	root.add_child(_level)
	await process_frame
	var answers := {"nodes": _nodes(), "detected": [], "walks": []}
	for frame: float in questions.get("frames", []):
		answers.detected.append(await _detected(frame))
	for settings: Dictionary in questions.get("maps", []):
		answers.walks.append(await _walks(settings, questions.pairs))
	if "write_back" in questions:
		_write_back()
	FileAccess.open("res://answers.json", FileAccess.WRITE).store_string(JSON.stringify(answers))
	quit()


func _nodes() -> Dictionary:
	var nodes := {}
	for node in _level.find_children("*"):
		var about := {"class": node.get_script().get_global_name() if node.get_script() else node.get_class()}
		if node is Path3D:
			about.length = node.curve.get_baked_length()
		elif node is NavigationLink3D:
			about.length = node.get_global_start_position().distance_to(node.get_global_end_position())
		elif node is AnimationPlayer:
			about.clips = node.get_animation_list()
		nodes[_level.get_path_to(node)] = about
	return nodes


func _detected(frame: float) -> Array:
	var level: Dictionary = _level.get_meta("sightline")
	var player: AnimationPlayer = _level.get_node("AnimationPlayer")
	player.get_animation("Level").loop_mode = Animation.LOOP_NONE
	player.play("Level")
	# Just after, since 32 bits may put the frame's key a little later.
	player.seek((frame - level.first) / level.fps + 0.00001, true)
	player.pause()
	await _settle(_level.get_world_3d().navigation_map)
	var found := []
	for sensor: Node in get_nodes_in_group("sightline_observer"):
		for sense: Dictionary in sensor.senses():
			for target: Node in get_nodes_in_group("sightline_target"):
				if sensor.detects(sense, target):
					found.append([sensor.level_name, sense.name, target.level_name])
	return found


## The length of each pair's walk on a map with these settings, or null if it does not arrive.
func _walks(settings: Dictionary, pairs: Array) -> Array:
	var mesh: NavigationMesh = _level.find_children("*", "NavigationRegion3D")[0].navigation_mesh.duplicate()
	var map := NavigationServer3D.map_create()
	var region := NavigationServer3D.region_create()
	var place := Transform3D(Basis(Vector3.UP, deg_to_rad(settings.turn)), Vector3.ONE * settings.shift)
	mesh.cell_size = settings.cell
	mesh.cell_height = settings.cell
	NavigationServer3D.map_set_cell_size(map, settings.cell)
	NavigationServer3D.map_set_cell_height(map, settings.cell)
	NavigationServer3D.map_set_merge_rasterizer_cell_scale(map, settings.scale)
	NavigationServer3D.map_set_use_edge_connections(map, settings.connect)
	NavigationServer3D.map_set_active(map, true)
	NavigationServer3D.region_set_transform(region, place)
	NavigationServer3D.region_set_map(region, map)
	NavigationServer3D.region_set_navigation_mesh(region, mesh)
	await _settle(map)
	var lengths := []
	for pair: Array in pairs:
		var query := NavigationPathQueryParameters3D.new()
		var walk := NavigationPathQueryResult3D.new()
		query.map = map
		query.path_search_max_polygons = 0
		query.start_position = place * Vector3(pair[0][0], pair[0][1], pair[0][2])
		query.target_position = place * Vector3(pair[1][0], pair[1][1], pair[1][2])
		NavigationServer3D.query_path(query, walk)
		lengths.append(walk.path_length if walk.path and walk.path[-1].distance_to(query.target_position) < 0.3 else null)
	NavigationServer3D.free_rid(region)
	NavigationServer3D.free_rid(map)
	return lengths


## Waits until physics and navigation have taken in what changed. The test turns navigation's threads off.
func _settle(map: RID) -> void:
	for _step in 6:
		await physics_frame
	assert(NavigationServer3D.map_get_iteration_id(map) > 0)


func _write_back() -> void:
	var document := GLTFDocument.new()
	var read := GLTFState.new()
	var written := GLTFState.new()
	document.append_from_file("res://levels/level.glb", read)
	var scene := document.generate_scene(read, 24)
	document.append_from_scene(scene, written)
	document.write_to_filesystem(written, "res://back.glb")
	scene.free()
