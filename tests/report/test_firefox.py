"""The page's main path in real Firefox, with real key presses."""

import bpy

from support.firefox import DOWN, END, ENTER, ESCAPE, TAB, eventually, started

STATE = """["#caption", "#legend", "#frame-label", "#storeys [aria-pressed=true]", ".picked"]
    .map((selector) => document.querySelector(selector)?.textContent)"""
COLOURS = "new Set(new Uint32Array(document.querySelector('#map').getContext('2d').getImageData(0, 0, 600, 400).data.buffer)).size"  # noqa: E501


def test_a_finding_is_picked_by_keyboard_reopened_by_its_address_and_saved(firefox, demo, crowd, tmp_path):
    def load(url):
        page.open(url)
        eventually(lambda: page.text("#legend"))

    with started(firefox, tmp_path / "profile") as page:
        load((demo / "report.html").as_uri())
        assert page.text("h1").startswith("Passed")
        eventually(lambda: page.value(COLOURS) > 100)
        page.press(f"tt/Sniper{ENTER}{ENTER}v..")
        address = eventually(lambda: "frame=9&view=count" in (url := page.value("location.href")) and url)
        state = page.value(STATE)
        assert "Sniper (strip) → Scout: Seen in frame 9." in state[0]
        page.press(ESCAPE)
        assert page.text("#caption") == ""
        page.command("Back")
        eventually(lambda: page.value(STATE) == state)
        load(address)
        assert page.value(STATE) == state

        load((crowd / "report.html").as_uri())
        page.press(f"tt{DOWN}{END}")
        assert page.value("document.querySelector('#detections .cursor').ariaRowIndex") == "97"
        page.press(TAB * 2)
        assert page.value("document.activeElement.ariaLabel") == "Filter Markers"
        page.click("#save")
        saved = tmp_path / "profile" / "level-exposure-storey-1.png"
        eventually(lambda: saved.exists() and saved.read_bytes().endswith(b"IEND\xaeB`\x82"))
        assert bpy.data.images.load(str(saved)).size[1] > page.value("document.querySelector('#map').height")
