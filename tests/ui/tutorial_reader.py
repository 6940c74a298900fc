"""Does what docs/tutorial.md says, with the mouse and the keyboard, and holds the page to what the screen shows."""

import re

import bpy
from mathutils import Euler

from tools.window import ROOT

PAGE = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
STEPS = re.findall(r"(?ms)^## \d+\. .*?(?=^## )", PAGE)


class Reader:
    """The reader of one step. Each phrase that its text has in bold or italics must be met, and no other."""

    def __init__(self, window, text):
        self.window, self.text, self._met = window, text, set()
        self._places = [(float(x), float(y), 0) for x, y in re.findall(r"\((-?[\d.]+), (-?[\d.]+)\)", text)]

    def finish(self):
        named = {phrase for _, phrase in re.findall(r"(\*\*?)(.+?)\1", self.text)}
        assert named == self._met, f"Only in the text: {named - self._met}. Only in the steps: {self._met - named}."
        assert not self._places, "The text gives a place that no step uses."

    def next_place(self):
        """The pixel of the next place that the text gives."""
        return self.window.pixel_of(self._places.pop(0))

    def empty_place(self):
        """A pixel of the viewport with nothing under it."""
        region = self.window.place["region"]
        return (region.x + 300, region.y + 20)

    def sees(self, *labels):
        """Finds each label in the tab, and returns the pixel of the last."""
        self._met.update(labels)
        for label in labels:
            pixel = yield from self.window.scroll_to(label)
        return pixel

    def reads(self, words, sentence):
        """Checks a part of a sentence, which the tab wraps over several lines."""
        self._met.add(words)
        assert words in sentence, sentence

    def clicks(self, label):
        yield from self.clicks_at((yield from self.sees(label)))

    def clicks_at(self, pixel, **modifiers):
        yield from self.window.hover(pixel)
        yield from self.window.press("LEFTMOUSE", **modifiers)
        yield from self.window.settle()

    def chooses(self, present, wanted):
        """Opens the menu that shows `present`, and picks `wanted`."""
        before = self.window.places_of(wanted)
        yield from self.clicks(present)
        self._met.add(wanted)
        (entry,) = set(self.window.places_of(wanted)) - set(before)
        yield from self.clicks_at(entry)

    def types(self, *keys):
        yield from self.window.hover(self.empty_place())
        for key in keys:
            yield from self.window.press(key)
        yield from self.window.settle()

    def types_number(self):
        """Types the one number that the text gives as code, and Enter."""
        (text,) = re.findall(r"`([-\d.]+)`", self.text)
        names = {"-": "MINUS", ".": "PERIOD"}
        for letter in text:
            yield from self.window.send(names.get(letter, f"NUMPAD_{letter}"), "PRESS", unicode=letter)
        yield from self.window.press("RET")
        yield from self.window.settle()

    def looks_at_the_yard(self, centre=(4, 0.2, 0), distance=30, tilt=0.6, turn=0.3):
        view = self.window.space.region_3d
        view.view_location, view.view_distance = centre, distance
        view.view_rotation = Euler((tilt, 0, turn)).to_quaternion()
        yield from self.window.settle()

    def takes_picture(self, panel=None):
        """Takes the one picture that the step shows, with the tab scrolled to a panel."""
        if panel:
            yield from self.window.scroll_to_top(panel)
        (name,) = re.findall(r"\(images/(.*)\.png\)", self.text)
        yield from self.window.hover(self.empty_place())
        # Smooth edges are slow to draw without a GPU.
        bpy.context.preferences.system.viewport_aa = "FXAA"
        yield from self.window.settle()
        self.window.photograph(name, self.window.place["area"])
        bpy.context.preferences.system.viewport_aa = "OFF"
