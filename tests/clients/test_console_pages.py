"""The console's tables, uploads, lists and aliases, on a desktop and on a phone."""

import re

import pytest
from browsing import agree, applicants, bits, drop, look, press, unfold
from playwright.sync_api import expect

from bench.harness import ROOT, serving

pytestmark = pytest.mark.usefixtures("each_screen")

LOANS = (ROOT / "samples/loans.csv").read_bytes()
WINE = (ROOT / "samples/wine.csv").read_bytes()
SMALL = "x,y\n" + "1,a\n2,b\n" * 10
BROKEN_WORDS = """cells => cells.flatMap((cell) => [...cell.childNodes]).filter((word) => {
    const range = document.createRange();
    range.selectNodeContents(word);
    return range.getClientRects().length > 1;
}).map((word) => word.textContent)"""


def open_table(page, server, table, name="loans"):
    dataset = server.post(f"/v1/datasets?name={name}", table)["id"]
    page.goto(f"{server.url}/#/datasets/{dataset}")
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    return dataset


def running_job(server):
    return server.submit(server.post("/v1/datasets", bits().encode()), algorithm="hyperplane", time_limit_s=600)


def lose_first_answer(page, pattern):
    """The server gets the first such request, and the page never hears of it."""
    page.route(pattern, lambda route: (route.fetch(), route.abort()), times=1)


def test_a_table_is_screened_and_its_rows_are_read(fresh, page):
    dataset = open_table(page, fresh, LOANS)
    press(page, "Screen", "link")
    unfold(page, "More settings")
    page.get_by_label("Special values").fill("-7")
    press(page, "Screen")
    columns = fresh.post(f"/v1/datasets/{dataset}/screen", {"target": "outcome", "special_values": [-7]})["columns"]
    expect(page.locator(".ranked")).to_have_text([f"{own['name']}{own['information_value']:.3f}" for own in columns])
    expect(page.get_by_role("row", name=re.compile("^code -7"))).to_contain_text(f"{columns[0]['bins'][0]['woe']:.2f}")
    look(page, "screening")
    for kind, target in [("Classes", "housing"), ("An amount", "income"), ("A rate", "inquiries")]:
        page.get_by_label("The target is").select_option(label=kind)
        page.get_by_label("Column to predict").select_option(target)
        press(page, "Screen")
        expect(page.get_by_text(f"Each column alone against {target}")).to_be_visible()
        look(page, f"screening-{target}")

    press(page, "Rows", "link")
    expect(page.get_by_role("row").nth(1)).to_contain_text("2023-01-01east58300")
    look(page, "rows")
    press(page, "Later", "link")
    expect(page.get_by_role("heading", name="Rows 26 to 50")).to_be_visible()
    press(page, "Train", "link")
    expect(page.get_by_label("Special values")).to_have_value("-7")


def test_weights_directions_the_unknown_and_the_bootstrap_reach_the_job(fresh, page):
    header, *lines = applicants(600).splitlines()
    open_table(
        page, fresh, "\n".join([f"weight,{header}", *(f"{n % 3 + 1},{line}" for n, line in enumerate(lines))]).encode()
    )
    expect(page.get_by_label("Weight of a row")).to_be_hidden()
    unfold(page, "More settings")
    unfold(page, "Directions")
    page.get_by_label("Weight of a row").select_option("weight")
    page.get_by_label("Direction of debt").select_option("increasing")
    page.get_by_label("A blank or a new value").select_option("riskiest")
    page.get_by_label("Test of stability").select_option("200")
    page.get_by_label("Positive class").fill("bad")
    page.get_by_label("Name of the model").fill("   ")
    press(page, "Train")
    expect(page.get_by_role("alert")).to_contain_text("Kind of weights")
    page.get_by_label("Kind of weights").select_option("sampling")
    look(page, "settings")
    press(page, "Train")
    press(page, "Open the model")
    expect(page.get_by_role("heading", level=1)).to_have_text("Model for outcome")
    (request,) = [model["request"] for model in fresh.every("/v1/models")]
    assert (request["weight_column"], request["weight_kind"], request["unknown"]) == ("weight", "sampling", "riskiest")
    assert request["params"] == {"monotone": {"debt": "increasing"}} and "weight" not in request["features"]
    assert request["evaluation"] == {"folds": 5, "bootstrap": 200}


def test_every_column_is_in_view_with_its_words_whole_and_all_are_ticked_at_once(fresh, page):
    table = (ROOT / "samples/breast_cancer.csv").read_bytes().replace(b"mean_area", b"MSinceMostRecentInqexcl7days", 1)
    open_table(page, fresh, table)
    assert page.locator("tbody td:nth-child(2)").evaluate_all(BROKEN_WORDS) == []
    assert page.locator(".table").evaluate("box => box.scrollHeight <= box.clientHeight")
    look(page, "columns")
    ticked = page.locator("tbody input:checked")
    page.get_by_label("Learn from all columns").uncheck()
    expect(ticked).to_have_count(0)
    press(page, "Train")
    expect(page.get_by_role("alert")).to_contain_text("Tick a column")
    page.get_by_label("Learn from all columns").check()
    expect(ticked).to_have_count(31)


def test_a_question_names_its_object_and_goes_with_its_page(fresh, page):
    for name in ("first", "second"):
        open_table(page, fresh, SMALL.encode(), name)
    press(page, "Delete this table")
    expect(page.get_by_role("dialog")).to_contain_text("Delete the table “second”")
    look(page, "question")
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("first")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert len(fresh.every("/v1/datasets")) == 2


def test_everything_can_be_deleted(fresh, page):
    job = fresh.train(WINE)
    for path, noun in [
        (f"models/{job['model_id']}/use", "model"),
        (f"datasets/{job['dataset_id']}", "table"),
        (f"jobs/{job['id']}", "job"),
    ]:
        page.goto(f"{fresh.url}/#/{path}")
        if noun == "job":
            expect(page.get_by_text("Its model has been deleted.")).to_be_visible()
            expect(page.get_by_role("button", name="Open the model")).to_have_count(0)
        press(page, f"Delete this {noun}")
        agree(page, "Delete")
        expect(page.get_by_role("heading", level=1)).to_have_text(f"{noun.title()}s")
    assert [fresh.every(f"/v1/{kind}") for kind in ("datasets", "jobs", "models")] == [[], [], []]


def test_an_alias_moves_only_after_its_dry_run_and_its_messages_stay_fresh(fresh, page):
    first, second = (fresh.train(WINE, name=name, features=[name])["model_id"] for name in ("alcohol", "proline"))
    fresh.train(LOANS, name="unrelated")
    fresh.send("PUT", "/v1/aliases/live", {"model_id": first})
    page.goto(f"{fresh.url}/#/aliases")
    unfold(page, "Move it")
    menu = page.get_by_label("To the model")
    expect(menu.locator("option")).to_have_text(["Choose a model", re.compile("^proline")])
    expect(page.get_by_role("button", name="Roll back")).to_have_count(0)
    menu.select_option(second)
    press(page, "Move")
    expect(page.get_by_role("dialog")).to_contain_text(re.compile('Move live to “proline”.*“alcohol”.*type: "proline"'))
    look(page, "dry-run")
    assert fresh.get("/v1/aliases/live")["model_id"] == first
    agree(page, "Move")
    expect(page.get_by_role("link", name="proline")).to_be_visible()
    press(page, "Roll back")
    expect(page.get_by_role("dialog")).to_contain_text("Roll back live to “alcohol”")
    agree(page, "Roll back")
    expect(page.get_by_role("link", name="alcohol")).to_be_visible()
    expect(page.locator(".notice:visible")).to_have_count(0)

    fresh.send("PUT", "/v1/aliases/live", {"model_id": second})
    press(page, "Delete the alias")
    agree(page, "Delete")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was changed")
    expect(page.get_by_role("link", name="proline")).to_be_visible()
    look(page, "aliases")
    press(page, "Delete the alias")
    agree(page, "Delete")
    expect(page.get_by_text("has been deleted")).to_be_visible()
    expect(page.locator(".notice:visible")).to_have_count(0)


def test_an_upload_shows_its_progress_can_be_cancelled_and_is_missed_after_a_reload(fresh, page):
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    page.goto(fresh.url)
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    network.send(
        "Network.emulateNetworkConditions",
        {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 50_000},
    )
    for name in ("first.csv", "second.csv"):
        drop(page, name, SMALL + "1,a\n" * 1_000_000)
    expect(page.get_by_role("progressbar", name="first.csv")).to_have_attribute("value", re.compile(r"^0\.\d"))
    look(page, "uploads")
    page.get_by_role("button", name="Cancel").first.click()
    expect(page.get_by_text("first.csv was cancelled.")).to_be_visible()
    expect(page.get_by_role("progressbar", name="second.csv")).to_be_visible()
    page.reload()
    expect(page.locator("#uploads p")).to_have_text([re.compile("second.csv was interrupted")])
    assert asked == ["beforeunload"] and fresh.every("/v1/datasets") == []


def test_a_double_click_or_a_retry_makes_one_table_and_one_job(fresh, page):
    page.goto(fresh.url)
    drop(page, "small.csv", SMALL)
    unfold(page, "Read the file again with other options")
    before = page.url
    page.get_by_role("button", name="Read the file again").dblclick()
    expect(page).not_to_have_url(before)
    expect(page.get_by_role("button", name="Read the file again")).to_be_hidden()
    lose_first_answer(page, "**/v1/jobs")
    press(page, "Train")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    press(page, "Train")
    expect(page.get_by_role("button", name="Open the model")).to_be_visible()
    assert [len(fresh.every(f"/v1/{kind}")) for kind in ("datasets", "jobs")] == [2, 1]
    page.go_back()
    press(page, "Train")
    expect(page.get_by_role("button", name="Open the model")).to_be_visible()
    assert len(fresh.every("/v1/jobs")) == 2


def test_reading_options_do_not_pass_to_the_next_file(fresh, page):
    page.goto(fresh.url)
    unfold(page, "Reading options")
    page.get_by_label("Lines above the table").fill("1")
    drop(page, "ragged.csv", "title\n" + SMALL + "3,b,too,many\n")
    expect(page.get_by_role("alert")).to_contain_text("ragged.csv")
    expect(page.get_by_label("Lines above the table")).to_have_value("1")
    drop(page, "plain.csv", SMALL)
    expect(page.get_by_text("20 rows · 2 columns")).to_be_visible()
    assert [column["name"] for column in fresh.every("/v1/datasets")[0]["columns"]] == ["x", "y"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "The file is empty"),
        ((ROOT / "docs/bounds.png").read_bytes(), "The file is a picture. Save the table as CSV"),
        (SMALL.encode() + b"1,a\n" * 300_000, "the limit of 1 MB"),
    ],
    ids=["empty", "picture", "large"],
)
def test_a_refusal_is_in_the_users_words(page, tmp_path, content, message):
    (tmp_path / "file").write_bytes(content)
    with serving("--max-body-mb", "1") as server:
        page.goto(server.url)
        page.locator("input[type=file]").set_input_files(tmp_path / "file")
        expect(page.get_by_role("alert").first).to_contain_text(message)
        expect(page.get_by_role("alert").first).not_to_contain_text(re.compile("body|bytes|ncoding|`"))


def test_a_search_finds_what_a_list_shows(fresh, page):
    models = [
        fresh.train(WINE, name=name, tags={"team": team}) for name, team in [("Model for May", "risk"), (" ", "cellar")]
    ]
    page.goto(f"{fresh.url}/#/models")
    expect(page.get_by_role("link", name="Unnamed model")).to_be_visible()
    printed_tag = page.locator(".badge.tag").first.inner_text()
    for field, text, found in [
        ("Part of a name or id", "model for m", "Model for May"),
        ("Part of a name or id", models[1]["model_id"][-6:], "Unnamed model"),
        ("Tag", printed_tag, "Unnamed model"),
        ("Tag", "team: risk", "Model for May"),
    ]:
        for name in ("Part of a name or id", "Tag"):
            page.get_by_label(name).fill(text if name == field else "")
        press(page, "Search")
        expect(page.locator("tbody a")).to_have_text([found])


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Etc/GMT+12"])
def test_since_goes_by_the_users_own_day(fresh, page, zone):
    """At any hour, one of the two zones has another day than UTC."""
    made = fresh.post("/v1/datasets?name=new", SMALL.encode())["created_at"]
    page.context.new_cdp_session(page).send("Emulation.setTimezoneOverride", {"timezoneId": zone})
    page.goto(f"{fresh.url}/#/datasets")
    for days, rows in [(0, 1), (1, 0)]:
        day = page.evaluate(
            "([time, days]) => new Date(Date.parse(time) + days * 864e5).toLocaleDateString('sv')", [made, days]
        )
        page.get_by_label("Since").fill(day)
        with page.expect_response(re.compile("created_after")):
            press(page, "Search")
        expect(page.locator("tbody tr")).to_have_count(rows)
        expect(page.get_by_label("Since")).to_have_value(day)


def test_a_failed_cancel_keeps_its_error_and_no_job_is_called_running_while_the_server_is_down(fresh, page):
    job = running_job(fresh)
    page.route("**/cancel", lambda route: route.abort())
    page.goto(f"{fresh.url}/#/jobs/{job['id']}")
    press(page, "Cancel and keep the best so far")
    for _ in range(4):
        page.wait_for_event("response")
    expect(page.get_by_role("alert").first).to_contain_text("does not answer", timeout=1)
    for path in (f"jobs/{job['id']}", "jobs"):
        page.goto(f"{fresh.url}/#/{path}")
        expect(page.locator(".badge")).to_have_text("running")
        expect(page.get_by_role("heading", level=1)).to_have_text("Jobs" if path == "jobs" else "Unnamed job")
        fresh.kill()
        expect(page.locator(".badge")).to_have_text("unknown")
        look(page, "down")
        fresh.start(fresh.address)
        expect(page.locator(".badge")).to_have_text("running")
    expect(page.get_by_text("out of date")).to_have_count(0)


def test_a_key_that_was_declined_is_not_asked_for_again_by_a_poll(fresh, page):
    page.goto(f"{fresh.url}/#/jobs")
    expect(page.get_by_text("None yet.")).to_be_visible()
    fresh.flags = ("--api-key", "a-key-of-sixteen-or-more")
    fresh.restart()
    agree(page, "Cancel")
    expect(page.get_by_role("alert").last).to_contain_text("Give one under “API key”")
    for _ in range(3):
        page.wait_for_event("response")
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(page, "API key")
    page.keyboard.type("a-key-of-sixteen-or-more\n")
    expect(page.get_by_text("out of date")).to_have_count(0)
