"""The report in a real browser, and the guides that end in it."""

import os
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
    served = server.post("/v1/models/loans/predict", (ROOT / "samples/loans.csv").read_bytes())["predictions"]
    found = [row[:3] for row in database.execute((tmp_path / "card.sql").read_text())]
    assert found == [(own["label"], own["score"], own["probabilities"]["default"]) for own in served]
