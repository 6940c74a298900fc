class_name SightlineBlocker
extends StaticBody3D
## Some faces of its parent, a mesh. Godot's physics cannot take a mirrored, sheared or uneven scale, so it places them itself.

## In the space of its parent.
@export var faces := PackedVector3Array()
@export var both_sides := true
@export var moves := false
var _shape := ConcavePolygonShape3D.new()
var _stretch := Basis()


func _ready() -> void:
	top_level = true
	process_physics_priority = -1
	_shape.backface_collision = both_sides
	_shape.set_faces(faces)
	shape_owner_add_shape(create_shape_owner(self), _shape)
	_physics_process(0.0)
	set_physics_process(moves)


func _physics_process(_delta: float) -> void:
	var placed: Transform3D = get_parent().global_transform
	# The export scales what is absent from a frame to next to nothing.
	var is_absent := placed.basis.get_scale().length() < 1e-8
	shape_owner_set_disabled(0, is_absent)
	if is_absent:
		return
	var turn := Basis(placed.basis.get_rotation_quaternion())
	var stretch := turn.inverse() * placed.basis
	global_transform = Transform3D(turn, placed.origin)
	if not stretch.is_equal_approx(_stretch):
		_stretch = stretch
		var stretched := Transform3D(stretch) * faces
		if stretch.determinant() < 0:
			stretched.reverse()
		_shape.set_faces(stretched)
