"""The report in a real browser, and the guides that end in it."""

import os
import re
import sqlite3
import subprocess

import pandas as pd
import pytest

from bench.harness import ROOT


def follow(guide, server, folder):
    """Runs a guide's commands, which must print what it shows."""
    parts = (ROOT / "docs" / guide).read_text().split("```")

    def blocks(language):
        return "".join(part.removeprefix(f"{language}\n") for part in parts if part.startswith(f"{language}\n"))

    (folder / "samples").symlink_to(ROOT / "samples")
    script = blocks("sh").replace("http://127.0.0.1:8080", server.url)
    environment = os.environ | {"no_proxy": "*"}
    run = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert run.stdout == blocks("text")


@pytest.mark.parametrize("width", [1280, 390])
def test_the_report_of_any_model_fits_its_page_and_asks_for_nothing(server, case, page, width):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(f"{server.url}/v1/models/{case.id}/report")
    assert asked == [page.url] and page.locator("figure svg").count() >= 1
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert "NaN" not in page.content()


def test_the_report_shows_users_text_as_text(server, page):
    odd = "<img src=x onerror=alert(1)></style><b id=odd>"
    table = f"{odd},y\n" + f"{odd},{odd}\nplain,other\n" * 20
    job = server.train(table.encode(), "name=%3Cb%20id%3Dodd%3E", positive_class=odd, evaluation={"folds": 2})
    page.goto(f"{server.url}/v1/models/{job['model_id']}/report?dataset_id={job['dataset_id']}")
    assert page.locator("img, #odd").count() == 0 and page.inner_text("body").count(odd) > 5


def test_the_guide_to_a_bedside_card_does_what_it_says(server, tmp_path):
    follow("survival.md", server, tmp_path)
    assert "Kaplan-Meier" in (tmp_path / "report.html").read_text()


def test_the_page_on_proofs_does_what_it_says(server, tmp_path):
    follow("proofs.md", server, tmp_path)


def test_the_guide_to_a_credit_scorecard_does_what_it_says(server, tmp_path):
    follow("guide.md", server, tmp_path)
    assert "<svg" in (tmp_path / "report.html").read_text() and "<Scorecard" in (tmp_path / "card.pmml").read_text()

    database = sqlite3.connect(":memory:")
    pd.read_csv(ROOT / "samples/loans.csv").to_sql("loans", database, index=False)
    exported = re.search(r"[0-9a-f-]{36}", (tmp_path / "form.html").read_text())[0]
    served = server.post(f"/v1/models/{exported}/predict", (ROOT / "samples/loans.csv").read_bytes())["predictions"]
    found = [row[:3] for row in database.execute((tmp_path / "card.sql").read_text())]
    assert found == [(own["label"], own["score"], own["probabilities"]["default"]) for own in served]


def test_no_section_of_a_full_report_is_empty_and_the_form_fits_one_page(server, page):
    table = pd.read_csv(ROOT / "samples/loans.csv")
    early, late = (part.to_csv(index=False).encode() for part in (table[:3000], table[3000:]))
    request = {"algorithm": "additive", "positive_class": "default", "exclude": ["applied"], "name": "Loans <June>"}
    grades = [{"name": "A", "max_probability": 0.1}, {"name": "B"}]
    model = server.train(early, **request, grades=grades, evaluation={"bootstrap": 20, "folds": 3})["model_id"]
    rival, test = server.train(early)["model_id"], server.post("/v1/datasets", late)["id"]
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(f"{server.url}/v1/models/{model}/report?dataset_id={test}&group_by=region&against={rival}")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    titles = page.locator("h2").all_inner_texts()
    assert page.inner_text("h1") == "Loans <June>" and titles[0] == "Summary"
    assert {"The rows", "Decision curve", "Grades", "Groups", "Stability", "Candidate columns"} < set(titles)
    assert page.locator("section:not(:has(table, svg, dl))").count() == 1

    page.goto(f"{server.url}/v1/models/{model}/report?format=form")
    card = server.get(f"/v1/models/{model}/rules?format=json")["card"]["characteristics"]
    assert page.locator("input[type=checkbox]").count() == sum(len(own["attributes"]) for own in card)
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4"))) == 1
