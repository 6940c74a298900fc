"""What the scene tests build with, beyond the `stage` fixture."""

import bpy


def wall(stage, name="Wall", y=2, **settings):
    return stage.box(name, (-2, y - 0.1, 0), (2, y + 0.1, 3), **settings)


def collection(name, *objects, parent=None, **settings):
    """Takes the objects out of their other collections. Without a `parent` it is in no scene, as a prefab may be."""
    made = bpy.data.collections.new(name)
    for obj in objects:
        for holder in obj.users_collection:
            holder.objects.unlink(obj)
        made.objects.link(obj)
    if parent:
        parent.children.link(made)
    return flagged(made, **settings)


def material(name, *objects, **settings):
    made = bpy.data.materials.new(name)
    for obj in objects:
        obj.data.materials.append(made)
    return flagged(made, **settings)


def flagged(owner, **settings):
    for name, value in settings.items():
        owner[f"sightline_{name}"] = value
    return owner


def layer(name):
    return bpy.context.view_layer.layer_collection.children[name]


def placer(stage, name, prefab, at=(0, 0, 0), **settings):
    empty = stage.place(name, at=at, **settings)
    empty.instance_type, empty.instance_collection = "COLLECTION", prefab
    return empty


def mesh(stage, name, vertices, faces=(), edges=(), **settings):
    data = bpy.data.meshes.new(name)
    data.from_pydata(vertices, edges, faces)
    return stage.place(name, data, **settings)


def curve(stage, name, points, bevel=0.0, **settings):
    data = bpy.data.curves.new(name, "CURVE")
    data.dimensions, data.bevel_depth = "3D", bevel
    spline = data.splines.new("POLY")
    spline.points.add(len(points) - 1)
    for point, at in zip(spline.points, points, strict=True):
        point.co = (*at, 1)
    return stage.place(name, data, **settings)


def add_nodes(obj, build):
    """Gives `obj` geometry nodes. `build` gets a maker of linked nodes and the input, and returns the output."""
    tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")

    def node(kind, **inputs):
        made = tree.nodes.new(f"GeometryNode{kind}")
        for name, value in inputs.items():
            socket = made.inputs[name.replace("_", " ")]
            if isinstance(value, bpy.types.NodeSocket):
                tree.links.new(value, socket)
            else:
                socket.default_value = value
        return next((output for output in made.outputs if output.type == "GEOMETRY"), None)

    result = build(node, tree.nodes.new("NodeGroupInput").outputs[0])
    tree.links.new(result, tree.nodes.new("NodeGroupOutput").inputs[0])
    obj.modifiers.new("Nodes", "NODES").node_group = tree
    return obj


def scatter(stage, name, points, source=None, **settings):
    """Puts an object, a collection or else a unit cube on each point."""

    def build(node, geometry):
        if source is None:
            instance = node("MeshCube")
        elif isinstance(source, bpy.types.Collection):
            instance = node("CollectionInfo", Collection=source)
        else:
            instance = node("ObjectInfo", Object=source, As_Instance=True)
        return node("InstanceOnPoints", Points=geometry, Instance=instance)

    return add_nodes(mesh(stage, name, points, **settings), build)


def key(owner, path, values):
    """Keys a property at {frame: value}."""
    for frame, value in values.items():
        if path.startswith("["):
            owner[path[2:-2]] = value
        else:
            setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)
