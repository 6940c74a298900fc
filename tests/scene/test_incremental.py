"""A reader that is told of updates redoes only what changed, and gives what a new one gives."""

import random

import bpy
import pytest
from scene.building import collection, key, material, placer, scatter, wall
from scene.reading import content, following, read

from addon.core.errors import SightlineError
from addon.scene import cache
from addon.scene.evaluate.meshes import GeometryReader
from addon.scene.properties import groups
from addon.scene.reader import ReadOptions

NAMES = ["Wall", "UCX_Wall", "Wall_LOD1", "Clip-colonly", "Guard", "Ground-navmesh", "Crate"]
CONFIGS = ["", '[[geometry]]\nname = "*a*"\nblocks_movement = false', "[bake]\ncollision_sight = true"]


@pytest.fixture
def town(stage):
    root = stage.scene.collection
    stage.floor()
    wall(stage).modifiers.new("Door", "BOOLEAN").object = stage.box("Cutter", (-1, 1, -1), (1, 3, 2))
    hull = wall(stage, "UCX_Wall")
    hull.parent, hull.hide_viewport = bpy.data.objects["Wall"], True
    stage.place("Twin", stage.box("Crate", (3, 3, 0), (4, 4, 1)).data)
    material("Glass", bpy.data.objects["Crate"])
    wall(stage, "Figure").parent = stage.target(stance="surface")
    key(stage.observer(cone_range=9), "location", {1: (0, 0, 0), 20: (5, 0, 0)})
    kit = collection(
        "Kit", wall(stage, "Panel"), stage.observer("Sentry"), scatter(stage, "Bolts", [(0, 0, 1)]), parent=root
    )
    placer(stage, "Fort", collection("Outer", placer(stage, "Gate", kit, (0, 9, 0))))
    collection("Props", placer(stage, "Post", kit), scatter(stage, "Rocks", [(1, 0, 0), (2, 0, 0)], kit), parent=root)
    stage.save()
    return stage


class Designer:
    """Each method is one edit, made as the interface would make it."""

    def __init__(self, stage, seed):
        self.stage, self.chance = stage, random.Random(seed)

    def edit(self):
        name = self.chance.choice(sorted(name for name in vars(Designer) if name.startswith("do_")))
        obj = self.chance.choice(bpy.data.objects)
        done = f"{name} {obj.name}"
        if obj.name in bpy.context.view_layer.objects:
            bpy.context.view_layer.objects.active = obj
        elif name not in ("do_exclude", "do_give_role", "do_rename", "do_move_again"):
            return None
        getattr(self, name)(obj)
        bpy.context.view_layer.update()
        return done

    def flip(self, owner, name):
        setattr(owner, name, not getattr(owner, name))

    def a_layer(self):
        return self.chance.choice(bpy.context.view_layer.layer_collection.children)

    def do_move(self, obj):
        obj.location[self.chance.randrange(3)] += self.chance.uniform(-2, 2)

    # This one also reaches objects that are not in the view layer, as a script or a driver may.
    do_move_again = do_move

    def do_turn(self, obj):
        obj.rotation_euler.z, obj.scale.x = self.chance.uniform(0, 6), self.chance.choice([-1, 1, 2])

    def do_reshape(self, obj):
        if obj.type == "MESH" and obj.visible_get():
            obj.data.vertices[0].co.z += 0.3
            obj.data.update()

    def do_modify(self, obj):
        if obj.type == "MESH" and "Array" not in obj.modifiers:
            obj.modifiers.new("Array", "ARRAY")
        elif obj.modifiers:
            self.flip(obj.modifiers[-1], "show_viewport")

    def do_rename(self, obj):
        obj.name = self.chance.choice(NAMES)

    def do_add(self, _):
        wall(self.stage, self.chance.choice(NAMES), y=self.chance.uniform(0, 9))

    def do_delete(self, obj):
        if len(bpy.data.objects) > 12 and obj.name != "Floor":
            bpy.data.objects.remove(obj)

    def do_delete_prefab(self, _):
        if outer := bpy.data.collections.get("Outer"):
            bpy.data.collections.remove(outer)

    def do_parent(self, obj):
        parent = self.chance.choice(bpy.data.objects)
        if (
            parent != obj
            and not parent.parent
            and not obj.children
            and not parent.modifiers
            and not parent.instance_collection
        ):
            obj.parent = parent

    def do_hide(self, obj):
        obj.hide_set(not obj.hide_get())

    def do_disable(self, obj):
        self.flip(obj, "hide_viewport")

    def do_outline(self, obj):
        obj.display_type = self.chance.choice(["WIRE", "SOLID"])

    def do_give_role(self, obj):
        obj.sightline.role = self.chance.choice(["none", "observer", "target", "zone", "link", "ignore"])

    def do_set_range(self, obj):
        obj.sightline.cone_range = self.chance.uniform(1, 9)

    def do_set_flag(self, obj):
        owner = self.chance.choice([obj, bpy.data.materials["Glass"], self.a_layer().collection])
        if self.chance.random() < 0.3:
            groups.unset(owner, "blocks_sight")
        else:
            self.flip(owner.sightline, "blocks_sight")

    def do_paint(self, obj):
        if obj.type == "MESH":
            obj.data.materials.append(bpy.data.materials["Glass"])

    def do_regroup(self, obj):
        if not obj.modifiers and not obj.instance_collection and not obj.parent:
            for holder in obj.users_collection:
                holder.objects.unlink(obj)
            self.a_layer().collection.objects.link(obj)

    def do_exclude(self, _):
        self.flip(self.a_layer(), "exclude")

    def do_shut(self, _):
        self.flip(self.chance.choice([self.a_layer(), self.a_layer().collection]), "hide_viewport")

    def do_shift_prefab(self, _):
        bpy.data.collections["Kit"].instance_offset.x += 1

    def do_scrub(self, _):
        self.stage.scene.frame_set(self.chance.randrange(1, 20))

    def do_change_units(self, _):
        self.stage.scene.unit_settings.scale_length = self.chance.choice([1, 2])

    def do_configure(self, _):
        (self.stage.folder / "level.sightline.toml").write_text(self.chance.choice(CONFIGS))


@pytest.mark.parametrize("seed", range(12))
def test_an_incremental_read_equals_a_cold_one_after_any_edits(town, seed):
    designer, done = Designer(town, seed), []
    with following() as reader:
        for _ in range(40):
            snapshot = content(read(reader))
            # Unwatched, so that the updates which a cold read sets off cannot help the other reader.
            handlers, bpy.app.handlers.depsgraph_update_post[:] = list(bpy.app.handlers.depsgraph_update_post), []
            cold = content(read())
            bpy.app.handlers.depsgraph_update_post[:] = handlers
            for field, value in cold.items():
                assert snapshot[field] == value, (field, done[-2:])
            done.append([designer.edit() for _ in range(designer.chance.choice([1, 1, 3]))])


@pytest.fixture
def work(monkeypatch):
    """The names of the objects that are placed anew, and of those whose meshes are read."""
    done = {"placed": [], "meshes": []}

    def spy(owner, method, log):
        original = getattr(owner, method)
        monkeypatch.setattr(owner, method, lambda self, it: (done[log].append(it.name), original(self, it))[1])

    spy(cache.ObjectExtractor, "extract", "placed")
    spy(GeometryReader, "of_object", "meshes")
    return done


@pytest.mark.parametrize(("name", "renewed"), [("Guard", []), ("Crate", ["Crate"]), ("Floor", ["Floor"])])
def test_moving_one_object_redoes_only_it(town, work, name, renewed):
    with following() as reader:
        before = read(reader)
        work["placed"].clear()
        work["meshes"].clear()
        bpy.data.objects[name].location.y += 1
        after = read(reader)
    assert work == {"placed": [name], "meshes": []}
    assert [part.name for part in after.parts if id(part) not in map(id, before.parts)] == renewed
    assert (after.parts is before.parts) == (not renewed)


def test_edits_that_leave_the_geometry_alone_give_the_very_same_parts(town):
    with following() as reader:
        before = read(reader)
        bpy.data.objects["Floor"].select_set(True)
        assert read(reader) == before
        town.observer("Newcomer")
        bpy.data.objects["Guard"].sightline.cone_range = 3
        town.scene.frame_set(5)
        assert read(reader).parts is before.parts


def test_a_reader_recovers_once_a_mistake_is_put_right(town):
    with following() as reader:
        read(reader)
        crate = bpy.data.objects["Crate"]
        crate["sightline_blocks_sight"], crate.location.x = "maybe", 7
        for _ in range(2):
            with pytest.raises(SightlineError, match="maybe"):
                read(reader)
        groups.unset(crate, "blocks_sight")
        assert content(read(reader)) == content(read())


@pytest.mark.parametrize("steps", range(1, 14))
def test_a_read_may_be_dropped_at_any_step_and_the_scene_edited(town, monkeypatch, steps):
    monkeypatch.setattr(cache, "_BATCH", 3)
    with following() as reader:
        dropped = reader.read(town.scene, ReadOptions())
        for _ in zip(range(steps), dropped, strict=False):
            pass
        dropped.close()
        bpy.data.objects.remove(bpy.data.objects["Twin"])
        bpy.data.objects["Panel"].location.x += 1
        assert content(read(reader)) == content(read())
