"""Finds the programs that some tests drive. Each finder returns something false where its program is missing."""

import os
import re
import shutil
import subprocess
import sys
from ctypes.util import find_library
from functools import cache

from . import ROOT

OLDEST_BLENDER = (4, 2)


@cache
def find_blender():
    """$BLENDER, else the one that tools/blender installed, else one on the path that is new enough."""
    if chosen := os.environ.get("BLENDER"):
        return chosen
    launcher = ROOT / "tools" / "blender"
    if sys.platform == "linux" and subprocess.run([launcher, "--installed"]).returncode == 0:
        return str(launcher)
    found = shutil.which("blender")
    return found if found and _version(found) >= OLDEST_BLENDER else None


def _version(blender):
    printed = subprocess.run([blender, "--version"], capture_output=True, text=True, timeout=60).stdout
    match = re.search(r"Blender (\d+)\.(\d+)", printed)
    return (int(match[1]), int(match[2])) if match else (0, 0)


def find_window():
    return shutil.which("xvfb-run") and find_blender()


def find_chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


def find_firefox():
    return os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")


def find_tsc():
    return shutil.which("tsc")


def has_opengl():
    """Whether `bpy` can draw without a window."""
    return sys.platform != "linux" or bool(find_library("EGL"))
