"""Getting about report.html in real Chromium: by its address, the keyboard, the filters and a phone."""

import re
from urllib.parse import quote

import numpy as np
import pytest
from playwright.sync_api import expect

from support.pages import HOSTILE, column, pixels

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


def shown(page):
    parts = ("#caption", "#legend", "#frame-label", "#storeys [aria-pressed=true]", "#observers summary", ".picked")
    return [page.locator(part).all_text_contents() for part in parts]


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_an_address_opens_on_the_same_finding_storey_frame_and_view(page, visit, demo):
    page.locator("#detections tr", has_text="Outside").first.get_by_text("Outside").click()
    press(page, "[", "v", "v", "v", ".", ".", "m", "+", "ArrowLeft")
    page.click("#observers summary")
    page.locator("#observers").get_by_label("Camera").uncheck()
    page.uncheck("#layers [name=cone]")
    page.check("#layers [name=moves]")
    expect(page).to_have_url(re.compile("storey=1&frame=9&view=watched&observer=.*&show=moves&hide=cone&at="))
    again = visit(demo / "report.html", "#" + page.url.partition("#")[2])
    assert shown(again) == shown(page)
    assert (abs(pixels(again).astype(int) - pixels(page)) > 40).mean() < 0.002
    expect(again.locator(".picked")).to_be_in_viewport()
    expect(again.locator("#stale")).to_be_hidden()


def test_every_table_has_addresses_and_back_goes_from_pick_to_pick(page):
    steps = [shown(page)]
    for table in page.locator("#tables section").all():
        table.locator("tbody tr:not(.filler)").last.dispatch_event("click")
        steps.append(shown(page))
    assert len(steps) > 10
    for step in steps[-2::-1]:
        page.go_back()
        expect(page.locator("#caption")).to_have_text(step[0][0])
        assert shown(page) == step
    page.go_forward()
    expect(page.locator("#caption")).to_have_text(steps[1][0][0])


def test_a_stale_or_hostile_address_is_named_as_text_and_the_rest_of_it_works(page):
    opening = shown(page)
    addresses = {
        "table=rules&row=Gone": "“Gone” of Rules",
        f"table=markers&row={quote(HOSTILE[1])}": HOSTILE[1],
        "table=__proto__&row=constructor&view=toString": "view toString",
        "storey=3&frame=1e3&seconds=-1": "frame 1e3; storey 3",
        "storey=0.5&frame=&at=NaN_0_1_1": "the place NaN_0_1_1",
        "at=1e9_0_5_5&hide=__proto__&show=x": "the place",
        "at=0_0_0_0&observer=Nobody": "the observer Nobody",
        f"table=%E0%A4%A&row={'x' * 5000}": "xxx…",
    }
    for address, words in addresses.items():
        page.evaluate("(address) => (location.hash = address)", address)
        expect(page.locator("#stale")).to_contain_text(words)
        assert shown(page) == opening
    assert page.locator("#x").count() == 0
    page.evaluate("location.hash = 'table=rules&row=Gone&storey=2&view=heard'")
    expect(page.locator("#legend")).to_contain_text("Hearing")
    expect(page.locator("#storeys [aria-pressed=true]")).to_have_text("2")


def test_tab_crosses_the_whole_page_in_few_presses(visit, crowd):
    page, places = visit(crowd / "report.html"), []
    where = "document.activeElement.closest('section, header.verdict, nav')?.id ?? null"
    while len(places) < 30 and (places[-1:] != [None]):
        press(page, "Tab")
        places.append(page.evaluate(where))
    assert places[-1] is None
    assert [places.count(table) for table in ("rules", "detections", "markers", "intake")] == [3] * 4
    assert places.count("map-panel") == 5


def test_the_keys_reach_sort_and_pick_every_row_of_a_long_table(visit, crowd):
    page = visit(crowd / "report.html")
    cursor = page.locator("#detections .cursor")
    press(page, "t", "t", *["PageDown"] * 7, "ArrowDown")
    expect(cursor).to_have_attribute("aria-rowindex", "73")
    press(page, "End", "Enter")
    expect(cursor).to_be_in_viewport(ratio=0.9)
    expect(page.locator("#caption")).to_contain_text("Guard 9 (cone) → Thief O'Neil: Seen")
    press(page, "f")
    assert set(column(page, "detections", 1)) == {"Guard 9"}
    press(page, "f")
    assert set(column(page, "detections", 3)) == {"Thief O'Neil"}
    press(page, "f", "Tab", "ArrowRight", "ArrowRight", "Enter")
    assert column(page, "detections", 3)[:12] == ['The "Boss"'] * 12
    press(page, "/", "t", "Escape")
    expect(page.locator("#detections .count")).to_have_text("96")
    expect(page.locator("#caption")).not_to_be_empty()
    press(page, "?")
    expect(page.locator("#keys")).to_be_visible()
    press(page, "Escape", "Escape")
    expect(page.locator("#caption")).to_be_empty()


def test_a_name_or_a_phrase_finds_its_own_rows_only(visit, crowd):
    page = visit(crowd / "report.html")
    counts = {
        "Guard 1": 8,
        '"Guard 1"': 8,
        "“guard 1” thief": 7,
        '"Guard"': 8,
        "Guard": 96,
        '"Guard 1" "Thief 1"': 1,
        '"Guard 1': 8,
        "Guard 1 Thief 2": 1,
        "seen guard  1": 8,
        'The "Boss" Gate Guard': 1,
        '"The ""Boss"""': 12,
        '"uard 1"': 0,
        '"(" .*': 0,
    }
    for text, count in counts.items():
        page.get_by_label("Filter Detections").fill(text)
        expect(page.locator("#detections .count"), text).to_have_text(f"{count} of 96")
    for text, count in (('"Guard 1"', 0), ('"Guard 10"', 1), ('"m away"', 1)):
        page.get_by_label("Filter Rules").fill(text)
        expect(page.locator("#rules .count"), text).to_have_text(f"{count} of 1")

    page.get_by_label("Filter Markers").fill("o’neil")
    expect(page.locator("#markers .count")).to_have_text("1 of 20")

    page.get_by_label("Filter Detections").fill("seen Guard 1")
    page.locator("#detections").get_by_text("Guard 1", exact=True).first.click()
    expect(page.get_by_label("Filter Detections")).to_have_value("seen")
    for name, count in (("Guard", 8), ('The "Boss"', 1), ("Guard", 12)):
        page.locator("#detections").get_by_text(name, exact=True).first.click()
        expect(page.locator("#detections .count")).to_have_text(f"{count} of 96")


@pytest.mark.parametrize("level", ["demo", "crowd"])
def test_on_a_phone_nothing_is_cut_off_and_every_row_can_be_reached(visit, request, level):
    page = visit(request.getfixturevalue(level) / "report.html", **PHONE)
    cut_off = """[...document.querySelectorAll("td, th, button, label, select")].filter((node) => node.checkVisibility()
      && (node.getBoundingClientRect().right > 348 || node.scrollWidth > node.clientWidth + 1))
      .map((node) => node.outerHTML)"""
    assert page.evaluate(cut_off) == []
    rows, turn = page.locator("#detections tbody tr"), page.locator("#detections").get_by_role("button", name="Next")
    seen = rows.all_inner_texts()
    while turn.is_visible():
        turn.tap()
        seen += rows.all_inner_texts()
    assert len(set(seen)) == int(page.inner_text("#detections .count")) > 20


def test_on_a_phone_one_finger_and_the_wheel_scroll_the_page_and_two_fingers_move_the_map(visit, demo):
    page = visit(demo / "report.html", **PHONE)
    device = page.context.new_cdp_session(page)

    def scrolled_by(gesture):
        page.locator("#map").evaluate("(map) => map.scrollIntoView({block: 'center'})")
        before, picture = page.evaluate("scrollY"), pixels(page)
        gesture()
        has_moved = not np.array_equal(pixels(page), picture)
        if not has_moved:
            page.wait_for_function(f"() => scrollY > {before} + 40")
        return has_moved, page.evaluate("scrollY") > before

    def swipe(*lefts):
        for step in range(9):
            fingers = [{"x": left, "y": 450 - 15 * step} for left in lefts]
            device.send(
                "Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": fingers}
            )
        device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    assert scrolled_by(lambda: swipe(120, 240)) == (True, False)
    page.mouse.move(180, 370)
    assert scrolled_by(lambda: page.mouse.wheel(0, 100)) == (False, True)
    assert scrolled_by(lambda: swipe(180)) == (False, True)
