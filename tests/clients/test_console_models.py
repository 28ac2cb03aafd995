"""What the console does with a model, on a desktop and on a phone."""

import re

import pytest
from browsing import agree, applicants, downloaded, look, open_model, press, tab, unfold
from playwright.sync_api import expect

from bench.harness import ROOT

pytestmark = pytest.mark.usefixtures("each_screen")

LOANS = (ROOT / "samples/loans.csv").read_bytes()
WINE = (ROOT / "samples/wine.csv").read_bytes()
CARD = {"algorithm": "additive", "positive_class": "default", "exclude": ["applied"]}
SCALING = {"points": 600, "odds": 20, "double": 20}


def figure(page, name):
    return page.locator(".figures div").filter(has=page.get_by_text(name, exact=True)).locator("dd")


def choose_table(page, name):
    menu = page.get_by_label("Table", exact=True)
    menu.select_option(menu.locator("option", has_text=name).get_attribute("value"))


def part(page, column):
    return page.get_by_role("group", name=column, exact=True)


def newest_model(server):
    return server.get("/v1/models?order=newest&limit=1")["results"][0]


@pytest.mark.parametrize(
    ("table", "settings", "rows"),
    [
        (LOANS, CARD | {"scaling": SCALING, "evaluation": {"folds": 3}}, "train"),
        (LOANS, CARD | {"evaluation": {"holdout": 0.3}}, "evaluation"),
        (applicants(150).encode(), {"algorithm": "additive", "evaluation": {"folds": 3}}, "train"),
        (applicants(300).encode(), {"algorithm": "hyperplane", "params": {"tolerance": 0.2}}, "train"),
    ],
    ids=["scaled", "held-out", "small", "hyperplane"],
)
def test_the_cut_off_that_is_shown_is_the_one_that_is_made(fresh, page, table, settings, rows):
    parent = fresh.get(f"/v1/models/{open_model(page, fresh, table, 'cutoff', **settings)}")
    shares = {"Sensitivity": "sensitivity", "Specificity": "specificity", "Right when flagged": "ppv"}

    def shown():
        return [figure(page, name).inner_text() for name in shares]

    def measured(model):
        values = [model["metrics"][rows][name] for name in shares.values()]
        return ["–" if value is None else f"{100 * value:.1f}%" for value in values]

    expect(page.get_by_text("That is the model's own cut-off.")).to_be_visible()
    assert shown() == measured(parent)
    page.get_by_label("Figure").fill("101")
    expect(page.get_by_text("No cut-off meets that")).to_be_visible()
    page.get_by_label("Figure").fill("95")
    promised = shown()
    assert float(promised[0][:-1]) >= 95
    page.get_by_label("Name of the new model").fill("Cautious")
    look(page, "cutoff")
    press(page, "Make a model with this cut-off")
    expect(page.get_by_role("heading", level=1)).to_have_text("Cautious")
    made = newest_model(fresh)
    assert (measured(made), made["parent_id"], len(fresh.every("/v1/jobs"))) == (promised, parent["id"], 1)
    tab(page, "Cut-off", "ROC curve")
    assert shown() == promised


def test_a_cut_off_that_no_tested_row_has_is_shown_and_made_as_it_is(fresh, page):
    table = (ROOT / "samples/breast_cancer.csv").read_bytes()
    model = open_model(page, fresh, table, "cutoff", algorithm="additive", evaluation={"holdout": 0.2})
    model = fresh.get(f"/v1/models/{model}")
    own = model["definition"]["rule"]["card"]["output"]["risk"]["cutoff"]
    expect(page.locator(".lead")).to_contain_text(f"a score of {own} or more")
    listed = [int(entry["cutoff"]) for entry in model["metrics"]["evaluation"]["by_cutoff"]]
    typed = min(set(range(listed[0], listed[-1])) - {*listed, own})
    page.get_by_label("Aim").select_option(label="Score")
    page.get_by_label("Figure").fill(str(typed))
    press(page, "Make a model with this cut-off")
    expect(page.locator(".printed")).to_contain_text(f"add up to {typed} or more")


def test_an_added_column_keeps_its_codes_and_its_order(fresh, page):
    declared = {
        "special_values": {"months_since_late": [-7]},
        "ordered": {"housing": ["owns", "mortgage", "other", "rents"]},
    }
    open_model(page, fresh, LOANS, "edit", **CARD, **declared, params={"max_terms": 1, "required": ["income"]})
    for name in ("months_since_late", "housing"):
        page.get_by_label("Another column").select_option(name)
        press(page, "Add the column")
        expect(part(page, name)).to_be_visible()
    press(page, "Refit")
    press(page, "Open the model")
    expect(page.locator(".printed")).to_contain_text("code -7")
    assert any(own["field"].get("ranks") for own in newest_model(fresh)["definition"]["features"])


def test_a_table_without_outcomes_is_named_as_the_cause(fresh, page):
    fresh.train(WINE, features=["alcohol"])
    fresh.post("/v1/datasets?name=blank", re.sub(rb"class_\d", b"", WINE))
    open_model(page, fresh, WINE, "figures")
    for name, heading, verb in [("Figures", "Calibration", "Test"), ("Compare", "The other", "Compare on this table")]:
        tab(page, name, heading)
        choose_table(page, "blank")
        press(page, verb)
        expect(page.get_by_role("alert")).to_contain_text("has a value in cultivar")


def test_a_card_is_edited_as_its_table_and_leaves_no_draft(fresh, page):
    settings = {"algorithm": "additive", "features": ["debt_ratio", "inquiries"], "evaluation": {"bootstrap": 10}}
    model = open_model(page, fresh, LOANS, "edit", **settings)
    card = fresh.get(f"/v1/models/{model}/rules?format=json")["card"]["characteristics"]
    (debt,) = [own["attributes"] for own in card if own["columns"] == ["debt_ratio"]]
    points = [f"{own['points'][0]:+g}".replace("+0", "0") for own in debt]
    cells = part(page, "debt_ratio").locator("td.number")
    expect(cells).to_have_text(points)
    start = part(page, "debt_ratio").get_by_label("Start of the range").first
    start.fill("0.123")
    for field in (start, page.get_by_label("Name of the new model")):
        field.press("Enter")
    expect(cells).to_have_text(["new", "new", *points[2:]])
    part(page, "inquiries").get_by_role("button", name="Join").first.click()
    page.get_by_label("Another column").select_option("housing")
    press(page, "Add the column")
    part(page, "housing").get_by_label("Group of owns").select_option(label="A new group")
    expect(part(page, "housing").get_by_role("textbox")).to_have_count(0)
    look(page, "edit")
    assert len(fresh.every("/v1/jobs")) == 1
    press(page, "Refit")
    press(page, "Open the model")
    expect(page.locator(".printed")).to_contain_text("under 0.123")
    expect(page.locator(".printed").get_by_role("cell", name="owns", exact=True)).to_be_visible()
    assert [own["parent_id"] for own in fresh.every("/v1/models")] == [None, model]
    assert "A person edited" in fresh.send("GET", f"/v1/models/{newest_model(fresh)['id']}/report").decode()

    page.evaluate(f"location.hash = '#/models/{model}/edit'")
    expect(cells).to_have_text(points)
    expect(part(page, "housing")).to_have_count(0)
    start.fill("0.111")
    press(page, "Undo all changes")
    expect(cells).to_have_text(points)


@pytest.mark.parametrize(
    ("table", "settings"),
    [
        (LOANS, CARD | {"scaling": SCALING}),
        (WINE, {"algorithm": "additive"}),
        (WINE, {}),
        (WINE, {"task": "regression", "target": "alcohol"}),
    ],
    ids=["scaled", "joint", "cards", "amount"],
)
def test_a_tried_row_adds_up_and_is_no_traffic(fresh, page, table, settings):
    model = open_model(page, fresh, table, **settings)
    press(page, "Predict")
    result = page.get_by_role("status")
    expect(result).to_contain_text("Every row starts with")
    *lines, total = map(float, result.locator("td.number").all_inner_texts())
    assert len(lines) > 1 and sum(lines) == pytest.approx(total)
    classes = len(fresh.get(f"/v1/models/{model}")["classes"])
    expect(result.get_by_text("Chance of")).to_have_count({0: 0, 2: 1, 3: 3}[classes])
    assert fresh.get(f"/v1/models/{model}/drift")["rows"] == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('id,housing,income\n"two\n""lines"",",owns,5e4\nb,owns,much\nc,owns,little\n', "2 lines could not be scored"),
        ("id,housing,income\na,boat,50000\nb,tent,50000\n", '2 of 2 rows got a warning.*"boat"'),
        ("id,housing,income\n", "has no rows"),
        ("id,housing,income\na,owns,50000\n", r"rows-scored.csv, with 1 row\.$"),
    ],
    ids=["errors", "warnings", "empty", "clean"],
)
def test_scoring_a_file_says_how_it_went(server, page, tmp_path, text, message):
    (tmp_path / "rows.csv").write_text(text)
    open_model(page, server, LOANS, "use", algorithm="additive", features=["housing", "income"])
    page.get_by_label("File to score").set_input_files(tmp_path / "rows.csv")
    page.get_by_label("Column to copy as id").fill("id")
    unfold(page, "Reading options")
    page.get_by_label("A row with a bad cell").select_option("row")
    press(page, "Score")
    expect(page.get_by_text(re.compile(message))).to_be_visible()


def test_figures_and_drift_name_their_table_and_offer_only_those_that_suit(fresh, page):
    model = fresh.train(LOANS, "name=training", **CARD)["model_id"]
    header, *lines = LOANS.splitlines(keepends=True)
    fresh.post("/v1/datasets?name=june", header + b"".join(lines[-500:]))
    fresh.post("/v1/datasets?name=spoilt", header + b"".join(lines[:50]).replace(b"repaid", b"lost"))
    fresh.post("/v1/datasets?name=wine", WINE)
    page.goto(f"{fresh.url}/#/models/{model}/figures")
    menu = page.get_by_label("Table", exact=True)
    for name, heading in [("Figures", "Calibration"), ("Drift", "Other days"), ("Figures", "Calibration")]:
        tab(page, name, heading)
        expect(menu).to_have_value("")
        expect(menu.locator("option")).to_contain_text(["Choose a table", "spoilt", "june", "training"])
        expect(menu).not_to_contain_text("wine")
    choose_table(page, "june")
    press(page, "Test")
    expect(page.get_by_role("heading", name="On june")).to_be_visible()
    choose_table(page, "spoilt")
    press(page, "Test")
    expect(page.get_by_role("alert")).to_contain_text("lost")
    expect(page.get_by_role("heading", name=re.compile("^On "))).to_have_text("On training rows")

    tab(page, "Drift", "Other days")
    expect(page.get_by_text("4,000 rows of training, on which the model was trained")).to_be_visible()
    choose_table(page, "june")
    press(page, "Make it the reference")
    expect(page.get_by_role("dialog")).to_contain_text("against “june”")
    agree(page, "Replace")
    expect(page.get_by_text("The reference is 500 rows of june.")).to_be_visible()


def test_a_comparison_shows_its_intervals(fresh, page):
    fresh.train(LOANS, features=["income"], positive_class="default")
    open_model(page, fresh, LOANS, "compare", **CARD)
    press(page, "Compare on this table")
    expect(page.get_by_text(re.compile(r"^0\.\d+ to 0\.\d+$")).first).to_be_visible()
    look(page, "compare")


def test_a_card_gets_words_grades_a_policy_and_new_risks(fresh, page):
    first = open_model(page, fresh, LOANS, "adjust", **CARD, special_values={"months_since_late": [-7]})
    press(page, "Make the model")
    expect(page.get_by_role("alert")).to_have_text("Nothing has been changed yet.")
    part(page, "debt_ratio").get_by_label("Shown as").fill("Debt to income")
    part(page, "debt_ratio").get_by_label("Wording of its reason").fill("Too much debt")
    part(page, "months_since_late").get_by_text("Words for its values").click()
    part(page, "months_since_late").get_by_label("-7").fill("Never late")
    for name in ("Prime", "Watch"):
        press(page, "Add a grade")
        page.keyboard.type(name)
    page.get_by_label("Up to a risk of").first.fill("7")
    page.get_by_label("A blank or a new value").select_option("refuse")
    page.get_by_label("Recalibrate").select_option("slope")
    page.get_by_label("Table", exact=True).select_option(index=1)
    page.get_by_label("Name of the new model").fill("Worded")
    look(page, "adjust")
    press(page, "Make the model")
    expect(page.get_by_role("heading", level=1)).to_have_text("Worded")
    for text in ("Debt to income", "Never late", "at most 7%", "refused", "recalibrated"):
        expect(page.locator(".printed")).to_contain_text(text)
    made = newest_model(fresh)
    assert (made["parent_id"], made["definition"]["labels"]["debt_ratio"]["reason"]) == (first, "Too much debt")
    press(page, "Predict")
    expect(figure(page, "Grade")).to_have_text(re.compile("Prime|Watch"))
    look(page, "worded")
    tab(page, "Figures", "Grades")
    expect(page.get_by_role("row", name=re.compile("^Prime"))).to_be_visible()

    tab(page, "Adjust", "Words")
    expect(page.get_by_label("Up to a risk of").first).to_have_value("7")
    part(page, "debt_ratio").get_by_label("Shown as").fill("")
    page.get_by_label("Name of the new model").fill("Plainer")
    press(page, "Make the model")
    expect(page.get_by_role("heading", level=1)).to_have_text("Plainer")
    labels = {"debt_ratio": {"reason": "Too much debt"}, "months_since_late": {"special_values": {"-7": "Never late"}}}
    assert newest_model(fresh)["definition"]["labels"] == labels

    tab(page, "Use", "Rename")
    assert 'type="checkbox"' in downloaded(page, "Form to tick")[1]
    page.get_by_label("Name", exact=True).fill(" Loans, June ")
    press(page, "Rename")
    expect(page.get_by_role("heading", level=1)).to_have_text("Loans, June")


@pytest.mark.parametrize(
    ("file", "settings", "plots"),
    [
        ("loans", CARD, 1),
        (
            "patients",
            {"task": "survival", "positive_class": "died", "start_column": "first_seen", "end_column": "last_seen"},
            1,
        ),
        ("wine", {"task": "regression", "target": "alcohol"}, 0),
        ("wine", {"algorithm": "additive"}, 0),
    ],
    ids=["classes", "survival", "amount", "joint"],
)
def test_figures_show_stability_and_the_decision_curve(server, page, file, settings, plots, request):
    table = (ROOT / f"samples/{file}.csv").read_bytes()
    open_model(page, server, table, "figures", **settings, evaluation={"folds": 2, "bootstrap": 10})
    expect(figure(page, "Same columns")).to_contain_text("of 10")
    expect(page.get_by_role("img", name="How far predictions move")).to_be_visible()
    expect(page.get_by_role("img", name="The decision curve")).to_have_count(plots)
    assert "NaN" not in page.content()
    look(page, f"evidence-{request.node.callspec.id.split('-')[1]}")
