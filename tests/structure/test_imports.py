"""What import-linter cannot state: a list of what is allowed, and how an import is spelt."""

import ast
import sys

from support import ROOT


def absolute_imports(folder):
    """The top-level names that the modules in a folder import by an absolute path."""
    names = set()
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.add(node.module)
    return {name.partition(".")[0] for name in names}


def test_the_core_needs_only_numpy_and_the_standard_library():
    assert absolute_imports(ROOT / "addon" / "core") - sys.stdlib_module_names == {"numpy"}


def test_the_extension_needs_only_what_blender_has_and_never_names_its_own_package():
    in_blender = {
        "numpy",
        "bpy",
        "bpy_extras",
        "blf",
        "bmesh",
        "gpu",
        "gpu_extras",
        "mathutils",
        "rna_keymap_ui",
        "addon_utils",
    }
    assert absolute_imports(ROOT / "addon") - sys.stdlib_module_names - in_blender == {"embreex"}
