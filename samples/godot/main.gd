extends Node3D
## Plays the first export in res://levels, and lists who detects whom.


func _ready() -> void:
	var files := Array(DirAccess.get_files_at("res://levels")) if DirAccess.dir_exists_absolute("res://levels") else []
	files = files.filter(func(file: String) -> bool: return file.ends_with(".glb"))
	if files.is_empty():
		$Detections.text = "Export a level into the folder levels: sightline export LEVEL --out levels"
		set_physics_process(false)
		return
	add_child(load("res://levels/" + files[0]).instantiate())
	for marker: Node3D in get_tree().get_nodes_in_group("sightline_observer"):
		_show(marker, Color.ORANGE)
	for marker: Node3D in get_tree().get_nodes_in_group("sightline_target"):
		_show(marker, Color.DODGER_BLUE)


func _physics_process(_delta: float) -> void:
	var lines := PackedStringArray()
	for sensor: SightlineSensor in get_tree().get_nodes_in_group("sightline_observer"):
		for target: SightlineMarker in get_tree().get_nodes_in_group("sightline_target"):
			for sense in sensor.senses():
				if sensor.detects(sense, target):
					lines.append("%s detects %s by %s" % [sensor.level_name, target.level_name, sense.name])
	$Detections.text = "\n".join(lines)


func _show(marker: Node3D, colour: Color) -> void:
	var figure := CSGCylinder3D.new()
	figure.radius = 0.3
	figure.height = 1.8
	figure.position.y = 0.9
	figure.material = StandardMaterial3D.new()
	figure.material.albedo_color = colour
	marker.add_child(figure)
