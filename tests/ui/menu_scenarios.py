"""What `test_window` plays inside a real Blender, about menus, shortcuts and the tab's layout."""

import re

import bpy

from addon.ui import keymaps, operators
from addon.ui.panels import menus
from addon.ui.panels.status import message_of
from tests.ui.scenarios import new_level, open_level


def marked_level(window):
    stage = new_level()
    yield
    stage.observer("Guard", cone_range=9)
    stage.target("Player", (0, 5, 0))
    stage.save()
    yield from open_level(window)
    yield from window.hover(window.pixel_of((0, -6, 0)))


def entries_of(menu):
    """The label and the operator, if any, of each entry that Blender draws for a menu."""
    drawn = []

    def draw(popup, _context):
        popup.layout.menu_contents(menu)
        drawn.extend(popup.layout.introspect())

    bpy.context.window_manager.popup_menu(draw)
    while drawn:
        drawn += (item := drawn.pop()).get("items", ())
        if item.get("draw_string"):
            yield (
                item["draw_string"].partition("|")[0],
                "".join(re.findall(r"ops\.(sightline\.\w+)", item.get("operator", ""))),
            )


def searching(window):
    yield from marked_level(window)
    entries, reached = [], [menu for menu in menus.ENTRIES if menu.startswith("VIEW3D")]
    for menu in reached:
        own = list(entries_of(menu))
        yield from window.press("ESC")
        entries += own
        submenus = {label for label, operator in own if not operator}
        reached += (
            kind.__name__ for kind in menus.CLASSES if kind.bl_label in submenus and kind.__name__ not in reached
        )
    public = {kind.bl_idname for kind in operators.CLASSES if "INTERNAL" not in getattr(kind, "bl_options", ())}
    assert {operator for _, operator in entries if operator} == public, public ^ {name for _, name in entries}

    for words in ("add rule", "sightline marker player", "toggle sightline"):
        yield from window.press("F3")
        for letter in words:
            yield from window.send(letter.upper().replace(" ", "SPACE"), "PRESS", unicode=letter)
        yield from window.press("RET")
    assert bpy.context.scene.sightline.rules.keys() == ["Nobody sees anyone"]
    assert bpy.context.view_layer.objects.active.name == "Player" and not bpy.context.scene.sightline_view.show_overlay

    # The shortcuts are off at first, and take no key of Blender's.
    for keymap in bpy.context.window_manager.keyconfigs.default.keymaps:
        if keymap.name in (
            "Window",
            "Screen",
            "Frames",
            "3D View",
            "3D View Generic",
            "Object Mode",
            "Object Non-modal",
        ):
            assert keymap.keymap_items
            assert not [
                item.idname
                for item in keymap.keymap_items
                if item.type in keymaps.SHORTCUTS and item.shift and item.alt and not item.ctrl
            ]
    for on in (False, True):
        keymaps.use_shortcuts(on)
        yield
        yield from window.press("V", shift=True, alt=True)
        assert bpy.context.scene.sightline_view.show_overlay == on


def long_names(window):
    yield from marked_level(window)
    for kind in ("seen", "hidden"):
        bpy.ops.sightline.add_rule(auto_name=True, expect=kind, start="Guard", end="Player")
    settings = bpy.context.scene.sightline
    settings.rules[0].name = "Northern_watchman oversees_the_gatehouse"
    for panel in ("Guards and Stealth", "Map Review", "Gating"):
        yield from window.click((yield from window.scroll_to(panel)))
        yield from window.settle()
    yield from window.scroll_to("oversees_the_gatehouse")
    yield from window.click((yield from window.scroll_to("Northern_watchman")))
    assert settings.active_rule == 0


def messages(window):
    yield from marked_level(window)
    scene, places, said = bpy.context.scene, set(), set()

    def bake_slowly():
        scene.sightline.use_frames, scene.sightline.frame_end = True, 40_000

    for step in (
        lambda: None,
        bpy.ops.sightline.export_report,
        lambda: bpy.ops.sightline.add_rule(start="A marker that is not there " * 5),
        bpy.ops.sightline.remove_rule,
        lambda: (setattr(scene.sightline_view, "live", False), setattr(bpy.data.objects["Guard"].location, "x", 1)),
        lambda: (bake_slowly(), bpy.ops.sightline.bake("INVOKE_DEFAULT")),
    ):
        step()
        yield from window.until(lambda: window.session.activity) if scene.sightline.use_frames else window.settle()
        yield from window.hover(window.pixel_of((0, -6, 0)))
        places.add(*window.places_of("Guards and Stealth", window.sidebar))
        said.add(message_of(window.session).text)
    bpy.ops.sightline.cancel()
    assert len(places) == 1 and len(said) >= 5, (places, said)
