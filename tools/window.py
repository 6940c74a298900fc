"""Drives a real Blender window on a virtual screen, for the window tests and the screenshots.

`run` starts Blender, in which `play` steps through a scenario: a generator that yields whenever Blender should handle
input and redraw. The screen's memory is a file, so a scenario can look at it.
"""

import os
import struct
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Generator, Iterator, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from tools import screen_text

ROOT = Path(__file__).resolve().parent.parent
Steps = Iterator[None]
Pixel = tuple[float, float]
# Seconds that a scenario waits for something before it gives up.
PATIENCE = 120


def run(blender: str, scenario: str, folder: Path, size: tuple[int, int] = (1600, 1000), timeout: float = 600) -> str:
    """Plays `path/to/file.py:function`, and returns what Blender printed. Raises if the scenario or a callback did."""
    (folder / "profile").mkdir(exist_ok=True)
    screen = f"--server-args=-screen 0 {size[0]}x{size[1]}x24 -nocursor -fbdir {folder}"
    start = f"import sys; sys.path.insert(0, {str(ROOT)!r}); from tools.window import play; play({scenario!r})"
    window = ["--factory-startup", "--enable-event-simulate", "--window-geometry", "0", "0", *map(str, size)]
    # `timeout` ends the virtual screen along with Blender, which Python's own would leave running.
    launcher = ["timeout", str(timeout), "xvfb-run", "--auto-servernum", screen, blender]
    finished = subprocess.run(
        [*launcher, *window, "--python-exit-code", "1", "--python-expr", start],
        cwd=folder,
        env={**os.environ, "BLENDER_USER_RESOURCES": str(folder / "profile"), "TMPDIR": str(folder)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if finished.returncode or "Traceback" in finished.stdout or not (folder / "finished").exists():
        raise RuntimeError(f"Blender ended with code {finished.returncode}:\n{finished.stdout}")
    return finished.stdout


def play(scenario: str) -> None:
    import runpy

    import bpy

    path, _, name = scenario.rpartition(":")
    preferences: Any = bpy.context.preferences
    preferences.view.show_splash = preferences.view.show_tooltips = preferences.view.use_save_prompt = False
    import_module("addon.extension").register()
    steps = runpy.run_path(path)[name](Window())

    def advance() -> float | None:
        try:
            with bpy.context.temp_override(**Window().place):
                next(steps)
        except StopIteration:
            Path("finished").touch()
        except Exception:
            traceback.print_exc()
        else:
            return 0.02
        sys.stdout.flush()
        import_module("addon.extension").unregister()
        bpy.ops.wm.quit_blender()
        return None

    bpy.app.timers.register(advance, first_interval=0.5, persistent=True)


class Window:
    """Pixels count from the bottom left. Nothing of Blender's is kept, since loading a file replaces it all."""

    def __init__(self) -> None:
        self._bpy: Any = import_module("bpy")
        self._mouse: Pixel = (0, 0)

    @property
    def place(self) -> dict[str, Any]:
        """The window, with its 3D viewport, for `temp_override`."""
        window = self._bpy.context.window_manager.windows[0]
        area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
        return {"window": window, "area": area, "region": next(each for each in area.regions if each.type == "WINDOW")}

    @property
    def space(self) -> Any:
        return self.place["area"].spaces.active

    @property
    def sidebar(self) -> Any:
        return next(region for region in self.place["area"].regions if region.type == "UI")

    @property
    def session(self) -> Any:
        return import_module("addon.ui.live.scheduler").existing_session(self.place["window"].scene)

    def pixel_of(self, point: Sequence[float]) -> Pixel:
        region = self.place["region"]
        x, y = import_module("bpy_extras.view3d_utils").location_3d_to_region_2d(region, region.data, point)
        return (region.x + x, region.y + y)

    def in_sidebar(self, across: float, down: float) -> Pixel:
        """`across` is a share of its width, and `down` is in pixels from its top."""
        return (self.sidebar.x + across * self.sidebar.width, self.sidebar.y + self.sidebar.height - down)

    def places_of(self, label: str, part: Any = None) -> list[Pixel]:
        """Where a label is on the screen, or in one area or region of it, from the top down."""
        left, bottom = (part.x, part.y) if part else (0, 0)
        return [(left + x, bottom + y) for x, y in screen_text.places_of(label, self.screen(part))]

    def scroll_to(self, label: str) -> Generator[None, None, Pixel]:
        """Finds a label in the sidebar, scrolling down and then up if it is out of view, and returns its pixel."""
        for wheel in ("WHEELDOWNMOUSE", "WHEELUPMOUSE"):
            top = None
            while not (found := self.places_of(label, self.sidebar)):
                if top == (top := self.sidebar.view2d.region_to_view(0, 0)):
                    break
                yield from self.hover(self.in_sidebar(0.02, 100))
                for _ in range(5):
                    self.place["window"].event_simulate(
                        wheel, "PRESS", x=round(self._mouse[0]), y=round(self._mouse[1])
                    )
                yield from self.settle()
            if found:
                return found[0]
        raise LookupError(f'The sidebar has no "{label}".')

    def scroll_to_top(self, label: str) -> Steps:
        """Pans the sidebar until a label is at its top, or as near as it goes."""
        _, y = yield from self.scroll_to(label)
        x, top = self.in_sidebar(0.02, 16)
        yield from self.drag((x, y), (x, top), "MIDDLEMOUSE")

    def send(self, kind: str, value: str, **details: Any) -> Steps:
        x, y = map(round, self._mouse)
        self.place["window"].event_simulate(kind, value, x=x, y=y, **details)
        yield
        yield

    def move(self, to: Pixel, steps: int = 2) -> Steps:
        for pixel in np.linspace(self._mouse, to, steps + 1)[1:]:
            self._mouse = tuple(pixel)
            yield from self.send("MOUSEMOVE", "NOTHING")

    def press(self, key: str, **modifiers: bool) -> Steps:
        yield from self.send(key, "PRESS", **modifiers)
        yield from self.send(key, "RELEASE", **modifiers)

    def click(self, at: Pixel) -> Steps:
        yield from self.hover(at)
        yield from self.press("LEFTMOUSE")

    def hover(self, at: Pixel) -> Steps:
        """Arrives and then stirs, as a hand does: a button lights up only on a move inside its own region."""
        yield from self.move((at[0] + 1, at[1]), steps=1)
        yield from self.move(at, steps=1)

    def drag(self, start: Pixel, end: Pixel, button: str = "LEFTMOUSE") -> Steps:
        yield from self.hover(start)
        yield from self.send(button, "PRESS")
        yield from self.move(end, steps=4)
        yield from self.send(button, "RELEASE")

    def until(self, condition: Callable[[], object]) -> Steps:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError("What the scenario waits for has not happened.")
            yield

    def settle(self) -> Steps:
        """Waits for the live bake, and for the screen to show it."""

        def at_work(session: Any) -> bool:
            return bool(session.busy or session.display.drag.under_way or session.catching_up)

        for _ in range(2):
            yield
            yield from self.until(lambda: not (self.session and at_work(self.session)))
            yield
            yield

    def open_tab(self) -> Steps:
        self.space.show_region_ui = True
        yield from self.until(import_module("addon.ui.operators.baking").show_tab)
        yield from self.settle()

    def screen(self, part: Any = None) -> Any:
        """The screen, or one area or region of it, as (row, column, red green blue), bottom row first."""
        dump = Path("Xvfb_screen0").read_bytes()
        header = struct.unpack(">25I", dump[:100])
        size, width, height, colours = header[0], header[4], header[5], header[19]
        pixels = np.frombuffer(dump, np.uint8, width * height * 4, size + 12 * colours)
        pixels = pixels.reshape(height, width, 4)[::-1, :, 2::-1]
        return pixels[part.y : part.y + part.height, part.x : part.x + part.width] if part else pixels

    def photograph(self, name: str, part: Any = None) -> None:
        """Writes the screen, or one area or region of it, as a PPM file."""
        pixels = self.screen(part)
        Path(name).parent.mkdir(exist_ok=True)
        Path(f"{name}.ppm").write_bytes(b"P6 %d %d 255\n" % pixels.shape[1::-1] + pixels[::-1].tobytes())
