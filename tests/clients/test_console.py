"""The console in headless Chromium."""

import csv
import io
import json
import re

import pytest
from browsing import (
    PHONE,
    applicants,
    bits,
    choose_file,
    downloaded,
    drop,
    enter,
    look,
    open_model,
    press,
    reach,
    tab,
    unfold,
)
from playwright.sync_api import expect

from bench.harness import ROOT, serving

CANCER = ROOT / "samples/breast_cancer.csv"
WINE = ROOT / "samples/wine.csv"


@pytest.mark.usefixtures("each_screen")
def test_from_a_file_to_an_edited_aliased_model_and_a_scored_file_by_keyboard(fresh, page, tmp_path):
    (tmp_path / "loans.csv").write_text(applicants(3000))
    (tmp_path / "april.csv").write_text(applicants(800, seed=2, shift=0.6))
    page.goto(fresh.url)
    choose_file(page, page.locator("input[type=file]"), tmp_path / "loans.csv")
    expect(page.get_by_text("3,000 rows · 6 columns")).to_be_visible()
    enter(page, page.get_by_label("Name of the model"), "Arrears card")
    unfold(page, "More settings")
    enter(page, page.get_by_label("Special values"), "-7")
    enter(page, page.get_by_label("Scale of the score"), "600")
    enter(page, page.get_by_label("Positive class"), "bad")
    look(page, "dataset")
    press(page, "Train")
    expect(page.get_by_role("button", name="Open the model")).to_be_visible()
    look(page, "job")
    press(page, "Open the model")

    expect(page.get_by_text("Predict outcome = bad when the score is")).to_be_visible()
    expect(page.get_by_role("link", name="loans.csv")).to_be_visible()
    expect(page.get_by_text("The algorithm ended by itself.")).to_be_visible()
    expect(page.get_by_role("img", name="Points against debt")).to_be_visible()
    press(page, "Predict")
    expect(page.get_by_role("status")).to_contain_text("or less predicts bad")
    look(page, "rules")
    tab(page, "Figures", "Calibration")
    look(page, "figures")
    tab(page, "Cut-off", "ROC curve")
    reach(page, page.get_by_role("slider"))
    page.keyboard.press("End")
    cases = applicants(3000).count(",bad")
    expect(page.get_by_role("row", name=re.compile("^Flagged"))).to_have_text(f"Flagged{cases:,}{3000 - cases:,}")
    page.keyboard.press("PageDown")
    page.keyboard.press("PageDown")
    look(page, "cutoff")

    tab(page, "Edit", "Ranges")
    reach(page, page.get_by_role("group", name="housing").first.get_by_label("Drop this column"))
    page.keyboard.press("Space")
    reach(page, page.get_by_role("group", name="debt").first.get_by_role("button", name="Add a range"))
    page.keyboard.press("Enter")
    page.keyboard.type("1234")
    tab(page, "Rules", "Card")
    tab(page, "Edit", "Ranges")
    enter(page, page.get_by_label("Name of the new model"), "Arrears card 2")
    look(page, "edit")
    press(page, "Refit")
    press(page, "Open the model")
    expect(page.get_by_role("heading", level=1)).to_have_text("Arrears card 2")
    expect(page.locator(".printed")).to_contain_text("1234 ")
    expect(page.locator(".printed")).not_to_contain_text("housing")
    tab(page, "Compare", "The other")
    press(page, "Compare on this table")
    expect(page.get_by_text("On the same 3,000 rows of loans.csv.")).to_be_visible()
    look(page, "compare")

    tab(page, "Use", "Score a file")
    enter(page, page.get_by_label("Alias", exact=True), "arrears")
    press(page, "Set the alias")
    expect(page.get_by_role("link", name="arrears", exact=True)).to_be_visible()
    rules = fresh.send("GET", "/v1/models/arrears/rules").decode()
    assert "23" in rules and "rents" not in rules
    choose_file(page, page.get_by_label("File to score"), tmp_path / "april.csv")
    enter(page, page.get_by_label("Column to copy as id"), "applicant")
    name, text = downloaded(page, "Score")
    name_of_report, report = downloaded(page, "Report")
    assert re.fullmatch(r"Arrears-card-2-\w{6}-report\.html", name_of_report) and "<svg" in report
    assert "def predict(row" in downloaded(page, "Python")[1]
    unfold(page, "As SQL")
    assert "probability" in downloaded(page, "Download SQL")[1]
    look(page, "use")
    tab(page, "Drift", "Columns, by their shift")
    expect(page.locator("summary").first).to_have_text(re.compile("debt.*large shift"))
    look(page, "drift")
    scored = list(csv.DictReader(io.StringIO(text)))
    assert (name, scored[-1]["applicant"]) == ("april-scored.csv", "A-799")
    assert [row["label"] for row in scored] == fresh.labels("arrears", (tmp_path / "april.csv").read_bytes())
    press(page, "Hyperplain", "link")
    expect(page.get_by_text("Latest tables")).to_be_visible()
    expect(page.get_by_role("link", name="loans.csv")).to_be_visible()
    look(page, "home")


@pytest.mark.usefixtures("each_screen")
@pytest.mark.parametrize(
    ("name", "settings", "grounds"),
    [
        ("boxes", {"algorithm": "hypercube"}, r"box \d"),
        ("short-named", {"algorithm": "hypercube"}, r"box \d"),
        ("projected", {"algorithm": "hypercube", "params": {"projection": "lda"}}, r"box \d"),
        ("joint", {"algorithm": "additive"}, "That class has"),
        ("cards", {}, "That class has"),
        ("amount", {"task": "regression", "target": "alcohol"}, "95% interval"),
        (
            "hyperplane",
            {"algorithm": "hyperplane", "time_limit_s": 2},
            r"sum is -?[\d.]{1,13}, and .* or more predicts",
        ),
    ],
)
def test_every_kind_of_model_fits_the_page_and_explains_a_row(server, page, name, settings, grounds):
    long_name = b"" if name == "short-named" else b"a_class_with_a_name_that_is_much_too_long_for_any_table_"
    table = re.sub(
        rb",(class_\d|malignant|benign)$",
        b"," + long_name + rb"\1",
        (CANCER if name == "hyperplane" else WINE).read_bytes(),
        flags=re.M,
    )
    open_model(page, server, table, **settings)
    page.get_by_role("button", name="Predict").click()
    expect(page.get_by_role("status")).to_contain_text(re.compile(grounds))
    look(page, name)
    page.get_by_role("spinbutton").first.fill("1")
    expect(page.get_by_role("status")).to_be_empty()
    tab(page, "Figures", "Calibration")
    look(page, f"{name}-figures")


@pytest.mark.usefixtures("each_screen")
@pytest.mark.parametrize("need", ["A time to an event", "A rate"])
def test_a_card_is_trained_on_the_time_between_two_dates(fresh, page, need):
    table = (ROOT / "samples/patients.csv").read_text()
    dataset = fresh.post("/v1/datasets", re.sub("lost|alive", "0", table.replace("died", "1")).encode())
    if need == "A rate":
        rows = [
            row for row in fresh.every(f"/v1/datasets/{dataset['id']}/rows") if row["last_seen"] > row["first_seen"]
        ]
        dataset = fresh.post("/v1/datasets", json.dumps(rows).encode())
    page.goto(f"{fresh.url}/#/datasets/{dataset['id']}")
    page.get_by_role("radio", name=need).check()
    page.get_by_label("Exposure" if need == "A rate" else "Time followed", exact=True).select_option("last_seen")
    page.get_by_label("From the date").select_option("first_seen")
    look(page, f"{need}-dataset")
    press(page, "Train")
    press(page, "Open the model")
    expect(page.locator(".printed")).to_contain_text("from first_seen to last_seen")
    press(page, "Predict")
    expect(page.get_by_role("status")).to_contain_text("Rate of status" if need == "A rate" else "Risk by 365")
    look(page, f"{need}-rules")
    tab(page, "Figures", "Calibration")
    expect(page.get_by_text("Deviance explained" if need == "A rate" else "Harrell").first).to_be_visible()
    look(page, f"{need}-figures")


@pytest.mark.usefixtures("each_screen")
@pytest.mark.parametrize("objective", ["Ranking the risk", "The fewest errors"])
def test_the_best_possible_card_shows_one_pair_of_bounds_closing(fresh, page, objective):
    dataset = fresh.post("/v1/datasets", applicants(3000).encode())
    page.goto(f"{fresh.url}/#/datasets/{dataset['id']}")
    page.get_by_role("radio", name="The best possible card of a few yes-or-no items").check()
    page.get_by_label("Best at").select_option(label=objective)
    press(page, "Train")
    expect(page.get_by_role("button", name="Open the model")).to_be_visible()
    for text in ("none: proven", "100.0%", "Search 1: the whole card. The bounds cover every card"):
        expect(page.get_by_text(text).first).to_be_visible()
    expect(page.get_by_role("img", name="The primal and dual bounds over time")).to_be_visible()
    look(page, f"proof-{objective}")
    press(page, "Open the model")
    expect(page.get_by_text("It is proven to be the best of its kind.")).to_be_visible()


def test_a_condition_on_two_columns_is_drawn_over_the_rows(server, page):
    open_model(page, server, CANCER.read_bytes(), params={"growth": "paper", "max_neurons": 1})
    expect(page.get_by_role("img", name="over the training rows").locator(".dot")).to_have_count(569)
    look(page, "pair")


def test_the_bounds_are_live_and_start_afresh_and_a_cancelled_job_keeps_its_model(fresh, page):
    page.goto(fresh.url)
    drop(page, "bits.csv", bits())
    page.get_by_label("The fewest errors").check()
    unfold(page, "More settings")
    page.get_by_label("Kind of model").select_option("hyperplane")
    page.get_by_label("Time limit").fill("600")
    page.get_by_label("Learn from x0", exact=True).uncheck()
    press(page, "Train")
    expect(page.get_by_text("Best found (primal)")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Kind of model")).to_have_value("hyperplane")
    expect(page.get_by_label("Learn from x0", exact=True)).not_to_be_checked()
    fresh.send("POST", f"/v1/jobs/{fresh.every('/v1/jobs')[0]['id']}/cancel")
    page.get_by_label("Learn from x0", exact=True).check()
    press(page, "Train")
    dual = page.get_by_role("img", name="bounds over time").locator(".line.second")
    expect(dual).not_to_have_attribute("points", dual.get_attribute("points"))
    look(page, "live")
    fresh.restart()
    expect(page.get_by_text("has started again")).to_be_visible()
    across = [float(point.split(",")[0]) for point in dual.get_attribute("points").split()]
    assert across == sorted(across)
    press(page, "Cancel and keep the best so far")
    expect(page.get_by_text("The job was cancelled.")).to_be_visible()
    press(page, "Open the model")
    expect(page.get_by_role("heading", name="Hyperplane")).to_be_visible()


def test_the_home_page_follows_a_running_job(fresh, page):
    job = fresh.submit(fresh.post("/v1/datasets", bits().encode()), algorithm="hyperplane", time_limit_s=600)
    page.goto(fresh.url)
    expect(page.get_by_text("running")).to_be_visible()
    fresh.send("POST", f"/v1/jobs/{job['id']}/cancel")
    expect(page.get_by_text("cancelled")).to_be_visible()


def test_older_work_is_reached_by_paging_and_by_search(fresh, page):
    model = fresh.get(
        f"/v1/models/{fresh.train(WINE.read_bytes(), name='the first', tags={'team': 'cellar'})['model_id']}"
    )
    for number in range(25):
        fresh.post("/v1/models", model | {"name": f"copy {number}", "tags": {}})
    page.set_viewport_size(PHONE)
    page.goto(fresh.url)
    press(page, "All models", "link")
    expect(page.get_by_role("link", name="copy")).to_have_count(20)
    press(page, "Older", "link")
    expect(page.get_by_role("link", name="the first")).to_be_visible()
    look(page, "list")
    page.get_by_label("Tag").fill("team:cellar")
    press(page, "Search")
    expect(page.get_by_role("row")).to_have_count(2)
    page.get_by_label("Part of a name or id").fill(model["id"])
    press(page, "Search")
    expect(page.get_by_role("heading", level=1)).to_have_text("the first")


def test_a_refused_file_is_repaired_on_disk_and_an_accepted_one_is_read_again(server, page, tmp_path):
    file = tmp_path / "doses.csv"
    file.write_text("dose,y\n" + "1,a\n2,b\n" * 10 + "3,b,too,many\n" + "99,a\n" * 5)
    page.goto(server.url)
    choose_file(page, page.locator("input[type=file]"), file)
    expect(page.get_by_role("alert")).to_contain_text("“Broken lines” set to “Leave them out”")
    look(page, "refusal")
    file.write_text(file.read_text().replace(",too,many", ""))
    with page.expect_file_chooser() as chooser:
        press(page, "Read the file again")
    expect(page.get_by_role("alert")).to_contain_text("has changed on disk")
    chooser.value.set_files(file)
    expect(page.get_by_role("cell", name="1 to 99")).to_be_visible()
    unfold(page, "Read the file again with other options")
    page.get_by_label("Also missing").fill("99")
    press(page, "Read the file again")
    expect(page.get_by_role("cell", name="1 to 3")).to_be_visible()


def test_a_slow_upload_drops_no_other_and_leaves_the_user_where_they_are(fresh, page):
    held = []
    page.route("**/v1/datasets?name=slow*", lambda route: held.append(route))
    page.goto(fresh.url)
    for name in ("slow.csv", "next.csv"):
        drop(page, name, "x,y\n1,a\n2,b\n")
    expect(page.get_by_text("next.csv is waiting.")).to_be_visible()
    press(page, "Aliases", "link")
    expect(page.get_by_role("heading", level=1)).to_have_text("Aliases")
    held[0].continue_()
    expect(page.get_by_text("is ready.")).to_have_count(2)
    assert page.url.endswith("#/aliases") and len(fresh.every("/v1/datasets")) == 2


def test_a_refusal_names_its_control_and_users_text_stays_text(server, page):
    markup = "<img src=x onerror=fail()>"
    page.goto(server.url)
    drop(page, f"{markup}.csv", f"{markup};y\n" + f"1,250;{markup}\n2,500;b\n" * 10)
    expect(page.get_by_role("alert")).to_contain_text("“Decimal mark” to “Comma: 1,5”")
    page.get_by_label("Decimal mark").select_option("comma")
    press(page, "Read the file again")
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{markup}.csv")
    unfold(page, "More settings")
    page.get_by_label("Positive class").fill("dates=dmy")
    press(page, "Train")
    expect(page.get_by_role("alert")).to_contain_text('Positive class: "dates=dmy"')
    page.get_by_label("Positive class").fill("")
    press(page, "Train")
    press(page, "Open the model")
    press(page, "Predict")
    expect(page.get_by_role("status").get_by_text(markup, exact=True)).to_be_visible()
    expect(page.locator(".printed")).to_contain_text(markup)
    expect(page.locator("main img")).to_have_count(0)


def test_it_asks_for_a_key_until_it_has_a_good_one(page):
    with serving("--api-key", "a-key-of-sixteen-or-more") as server:
        page.goto(server.url)
        for key, reason in [("wrong", "needs an API key"), ("a-key-of-sixteen-or-more", "not known")]:
            expect(page.get_by_role("dialog")).to_contain_text(reason)
            page.keyboard.type(key)
            page.keyboard.press("Enter")
        expect(page.get_by_text("Drop a table here")).to_be_visible()


def test_the_api_docs_can_send_a_request(server, page):
    page.goto(f"{server.url}/docs")
    page.get_by_text("Whether the process answers").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"ok"')


def test_a_greedy_cover_is_not_called_the_best_and_an_edited_model_shows_no_figures(server, page):
    table = (ROOT / "samples/breast_cancer.csv").read_bytes()
    page.goto(f"{server.url}/#/jobs/{server.train(table, algorithm='hypercube')['id']}")
    expect(page.get_by_text("Other boxes may do better")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text(re.compile("possible|proven"))
    document = server.get(f"/v1/models/{server.train(table)['model_id']}")
    document["definition"]["rule"]["card"]["output"]["risk"]["cutoff"] += 1
    page.goto(f"{server.url}/#/models/{server.post('/v1/models', document)['id']}")
    expect(page.get_by_text("it has none of its own")).to_be_visible()
    expect(page.get_by_role("columnheader", name="in training")).to_have_count(0)
    page.get_by_role("link", name="Hyperplain").click()
    expect(page.get_by_text("Latest models")).to_be_visible()


def test_a_page_shows_the_policy_for_the_unknown_and_where_a_blank_gains(fresh, page):
    model = open_model(page, fresh, applicants(1500).encode(), algorithm="additive", unknown="refuse")
    expect(page.get_by_role("cell", name="refused").first).to_be_visible()

    file = fresh.get(f"/v1/models/{model}")
    del file["definition"]["unknown"]
    for characteristic in file["definition"]["rule"]["card"]["characteristics"]:
        characteristic["attributes"][-1]["points"] = [-50]
    page.goto(f"{fresh.url}/#/models/{fresh.post('/v1/models', file)['id']}/")
    expect(page.get_by_text("A blank or a new value would gain in")).to_be_visible()

    other = fresh.post("/v1/datasets", applicants(500, seed=2).encode())
    request = {"decision": {"min_sensitivity": 0.99}, "dataset_id": other["id"], "positive_class": "bad"}
    adjusted = fresh.post(f"/v1/models/{model}/adjust", request)["id"]
    for part in ("", "figures", "cutoff"):
        page.goto(f"{fresh.url}/#/models/{adjusted}/{part}")
        expect(page.get_by_text(adjusted)).to_be_visible()
        expect(page.get_by_text("edited")).to_have_count(0)
