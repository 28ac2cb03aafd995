"""What a user does in the console. SCREENSHOTS may name a folder for a picture of each page."""

import os
import random

import pytest
from playwright.sync_api import expect

expect.set_options(timeout=60_000)

PHONE = {"width": 390, "height": 800}
DESKTOP = {"width": 1280, "height": 800}
STICKING_OUT = """() => [...document.querySelectorAll("main *, header *")].filter((element) => {
    const edge = element.closest("section")?.getBoundingClientRect().right ?? innerWidth;
    return element.checkVisibility() && !element.closest("svg, .sideways table") && element.getBoundingClientRect().right > edge + 1;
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


def applicants(rows, seed=1, shift=0):
    rng = random.Random(seed)
    lines = ["applicant,age,debt,months_since_arrears,housing,outcome"]
    for number in range(rows):
        age, debt = rng.randint(19, 75), round(rng.lognormvariate(8 + shift, 0.7), -1)
        months, housing = rng.choice([-7, -7, rng.randint(0, 60)]), rng.choice(["owns", "rents", "family"])
        pull = (40 - age) / 18 + min(debt, 9000) / 3000 + (0 <= months < 24) * 1.6 + (housing == "rents") - 3
        lines.append(f"A-{number},{age},{debt:.0f},{months},{housing},{'bad' if rng.gauss(pull, 1.2) > 0 else 'good'}")
    return "\n".join(lines)


def bits():
    rng = random.Random(1)
    rows = [",".join(rng.choice("01") for _ in range(12)) for _ in range(220)]
    return "\n".join([",".join(f"x{n}" for n in range(12)), *rows])


def open_model(page, server, table, tab="", **request):
    model = server.train(table, **request)["model_id"]
    page.goto(f"{server.url}/#/models/{model}/{tab}")
    expect(page.get_by_text(model)).to_be_visible()
    return model


def tab(page, name, heading):
    press(page, name, "link", page.get_by_role("navigation", name="Model"))
    expect(page.get_by_role("heading", name=heading, exact=True)).to_be_visible()
