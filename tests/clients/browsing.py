"""What a user does in the console. SCREENSHOTS may name a folder for a picture of each page."""

import os

import pytest
from playwright.sync_api import expect

expect.set_options(timeout=60_000)

PHONE = {"width": 390, "height": 800}
DESKTOP = {"width": 1280, "height": 800}
STICKING_OUT = """() => [...document.querySelectorAll("main *, header *")].filter((element) => {
    const edge = element.closest("section")?.getBoundingClientRect().right ?? innerWidth;
    return element.checkVisibility() && !element.closest("svg") && element.getBoundingClientRect().right > edge + 1;
}).map((element) => element.outerHTML.slice(0, 80))"""


def look(page, name):
    """Nothing may stick out of its section, or make the page scroll sideways."""
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}-{page.viewport_size['width']}.png", full_page=True)
    sticking_out = page.evaluate(STICKING_OUT)
    assert not sticking_out, sticking_out[-3:]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def drop(page, name, text):
    script = (
        "([name, text]) => { const held = new DataTransfer(); held.items.add(new File([text], name)); return held; }"
    )
    page.locator(".drop").dispatch_event("drop", {"dataTransfer": page.evaluate_handle(script, [name, text])})


def reach(page, control):
    """By Tab alone."""
    expect(control).to_be_visible()
    for _ in range(150):
        if control.evaluate("control => control === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {control}")


def press(page, name, role="button", within=None):
    reach(page, (within or page).get_by_role(role, name=name, exact=True))
    page.keyboard.press("Enter")


def unfold(page, title):
    reach(page, page.locator("summary", has_text=title))
    page.keyboard.press("Enter")


def enter(page, control, text):
    reach(page, control)
    if control.evaluate("control => control.tagName") == "INPUT":
        page.keyboard.press("Control+A")
    page.keyboard.type(text)


def choose_file(page, control, path):
    reach(page, control)
    with page.expect_file_chooser() as chooser:
        page.keyboard.press("Space")
    chooser.value.set_files(path)


def downloaded(page, name):
    with page.expect_download() as download:
        press(page, name)
    return download.value.suggested_filename, download.value.path().read_text()


def agree(page, verb):
    press(page, verb, within=page.get_by_role("dialog"))
