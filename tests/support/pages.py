"""Reads the report's page in Chromium."""

import base64
import re

import numpy as np
from playwright.sync_api import expect

ACCENT = (0x5B, 0x3F, 0xD6)
HOSTILE = ["</script><b id=x>", "<img src=x id=x>", "<!--<script>", "$data ${x} &amp;", "__proto__", '경비병 "하나"']
expect.set_options(timeout=30_000)


def pixels(page, selector="#map"):
    """The canvas (rows, columns, 3), once it has been redrawn."""
    script = """async (canvas) => {
      await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
      const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
      copy.drawImage(canvas, 0, 0);
      const reader = new FileReader();
      reader.readAsDataURL(new Blob([copy.getImageData(0, 0, canvas.width, canvas.height).data]));
      await new Promise((done) => (reader.onload = done));
      return [canvas.width, reader.result.split(",")[1]];
    }"""
    width, data = page.locator(selector).first.evaluate(script)
    return np.frombuffer(base64.b64decode(data), np.uint8).reshape(-1, width, 4)[..., :3]


def lit(page):
    """How many pixels of the map have the colour that rings what is picked."""
    return (pixels(page) == ACCENT).all(axis=2).sum()


def painted(page, colour):
    """Which pixels of the map are close to a colour of the theme."""
    code = page.evaluate(f"getComputedStyle(document.documentElement).getPropertyValue('--{colour}')")
    return (abs(pixels(page).astype(int) - list(bytes.fromhex(code.strip(" #")))) < 20).all(axis=2)


def place_of(page, mask):
    """The X and Y in the level of the middle of some pixels, from the map's readout."""
    rows, columns = np.nonzero(mask)
    page.locator("#map").hover(position={"x": (columns.min() + columns.max()) / 2, "y": (rows.min() + rows.max()) / 2})
    return [float(number) for number in re.findall(r"-?\d+\.\d+", page.inner_text("#readout"))[-2:]]


def column(page, table, number):
    return page.locator(f"#{table} tbody tr:not(.filler) td:nth-child({number})").all_inner_texts()


def legend_areas(page):
    return [float(re.sub("[^0-9.]", "", area)) for area in page.locator("#legend b").all_inner_texts()]


def written_texts(page):
    """Notes what is written on any canvas. Returns a function that gives the texts since it was last called."""
    page.evaluate("""() => {
      const { prototype } = CanvasRenderingContext2D;
      const { fillText } = prototype;
      window.written = [];
      prototype.fillText = function (text, ...place) {
        written.push({ text, left: place[0] });
        fillText.call(this, text, ...place);
      };
    }""")

    def written():
        pixels(page)
        return page.evaluate("written.splice(0).map(({ text }) => text)")

    return written
