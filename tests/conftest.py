"""What every test shares: a scratch Blender profile, repeatable property tests, and outside programs."""

import os
import shutil
import tempfile

import pytest
from hypothesis import HealthCheck, settings

from support import programs

# Marker: how to find its program, and what to say if that fails. A fixture of the same name sets the marker.
PROGRAMS = {
    "blender": (programs.find_blender, "needs Blender 4.2 or newer: set BLENDER, or run tools/blender --install"),
    "window": (programs.find_window, "needs a Blender executable and xvfb-run"),
    "chromium": (programs.find_chromium, "needs Chromium on the path, or in CHROMIUM"),
    "firefox": (programs.find_firefox, "needs Firefox on the path, or in FIREFOX"),
    "tsc": (programs.find_tsc, "needs TypeScript's tsc on the path: on Debian or Ubuntu, install node-typescript"),
    "opengl": (programs.has_opengl, "needs OpenGL: on Debian or Ubuntu, install libegl1 and libgl1-mesa-dri"),
}

settings.register_profile(
    "repeatable", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")


def pytest_configure(config):
    # Set before any test imports bpy, so that none reads or writes the user's own preferences and extensions.
    profile = os.environ["BLENDER_USER_RESOURCES"] = tempfile.mkdtemp(prefix="sightline-profile-")
    config.add_cleanup(lambda: shutil.rmtree(profile, ignore_errors=True))
    for name, (_, need) in PROGRAMS.items():
        config.addinivalue_line("markers", f"{name}: {need}")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        for name in PROGRAMS.keys() & item.fixturenames:
            item.add_marker(name)


def pytest_runtest_setup(item):
    for name, (find, need) in PROGRAMS.items():
        if item.get_closest_marker(name) and not find():
            if os.environ.get("CI"):
                pytest.fail(need, pytrace=False)
            pytest.skip(need)


@pytest.fixture(scope="session")
def blender():
    """The path of a real Blender executable."""
    return programs.find_blender()


@pytest.fixture(scope="session")
def window():
    """The path of a real Blender executable, where `tools.window` can give it a virtual screen."""
    return programs.find_window()


@pytest.fixture(scope="session")
def chromium():
    """The path of Chromium."""
    return programs.find_chromium()


@pytest.fixture(scope="session")
def firefox():
    """The path of Firefox."""
    return programs.find_firefox()


@pytest.fixture(scope="session")
def tsc():
    """The path of TypeScript's compiler."""
    return programs.find_tsc()


@pytest.fixture
def stage(tmp_path):
    """An empty Blender scene to build in."""
    from support.stage import Stage  # Late, so that the core's tests never load Blender.

    return Stage(tmp_path)
