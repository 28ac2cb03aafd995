"""Tests that run the server against other people's programs. PROGRAM names the binary."""

import csv
import io
import random
import shutil
import unicodedata
from dataclasses import dataclass
from urllib.parse import urlencode

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from browsing import DESKTOP, PHONE
from engines import postgresql, spark  # noqa: F401 (they are fixtures)
from playwright.sync_api import sync_playwright

from bench.harness import serving

NUMBERS = {"size (cm)": -1, 'dose"; --': -8, "label": 0, "größe\n%s": -2, "_1": 6}
LEVELS = ["O'Neil", "a, b", "007", "back\\slash", "😀"]
CLASSES = ["stay", 'it\'s "100%"\\', "-1", "é"]
DECLARED = {"special_values": [-3, 0.2, 0.01], "ordered": {"who": LEVELS}}
SCALING = {"points": 600, "odds": 20, "double": 20}
AT_A_HORIZON = {"horizons": [0.5, 2], "decision": {"horizon": 2, "min_sensitivity": 0.8}}
GRADES = [{"name": 'it\'s "A"', "max_probability": 0.2}, {"name": "B*/--", "max_probability": 0.7}, {"name": "C"}]
LABELS = {
    "size (cm)": {"text": 'Size "<b>" */', "unit": "cm", "reason": "It's too small \\ 100%", "reason_code": "R'1"},
    "who": {"text": "Who", "levels": {"O'Neil": "One & only", "007": "Agent"}, "reason_code": "R2"},
    "label": {"special_values": {"-3": "Not asked"}, "reason": "Too low"},
}
PAIR = [{"column": "size (cm)", "coefficient": 1}, {"column": 'dose"; --', "coefficient": 2e7}]
# What no learner is sure to find: several boundaries and two sums on one pair, a date, a time, a column with a factor,
# and more ranges than an export lists in a row.
ADDED = [
    ({"sum": PAIR}, [{"from": 0.3}, {"over": -0.4}]),
    ({"sum": [PAIR[0], PAIR[1] | {"coefficient": -1e7}]}, [{"from": 0.1}]),
    ({"sum": [{"column": "label", "coefficient": -2}]}, [{"from": 4}, {"special": -3}]),
    ({"column": "seen"}, [{"from": "1970-01-14"}]),
    ({"column": "at"}, [{"over": "2024-03-01T11:30:00Z"}]),
    ({"column": "smoker"}, [{"levels": ["Yes"]}, "missing"]),
    ({"column": "label"}, [{"special": -3}, *({"over" if at % 3 else "from": at / 16} for at in range(-70, 70))]),
]
REQUESTS = {
    "scorecard": (2, {"params": {"max_terms": 12}}),
    "class cards": (3, {"class_weights": "balanced"}),
    "declared scorecard": (2, DECLARED),
    "proven scorecard": (2, {"params": {"growth": "exact", "max_terms": 3}, **DECLARED}),
    "additive": (2, {"algorithm": "additive", "params": {"max_terms": 12}}),
    "declared additive": (2, {"algorithm": "additive", **DECLARED}),
    "scaled scorecard": (2, {"scaling": SCALING, "decision": {"min_sensitivity": 0.9}, **DECLARED}),
    "scaled additive": (2, {"algorithm": "additive", "scaling": SCALING, "decision": {"max_positive_rate": 0.2}}),
    "worded scorecard": (2, {"labels": LABELS, "grades": GRADES, "unknown": "average", **DECLARED}),
    "worded additive": (
        2,
        {"algorithm": "additive", "scaling": SCALING, "labels": LABELS, "grades": GRADES, **DECLARED},
    ),
    "edited scorecard": (2, DECLARED),
    "joint card": (4, {"algorithm": "additive", "class_weights": "balanced"}),
    "amount": (4, {"task": "regression", "target": "size (cm)", **DECLARED}),
    "limited amount": (4, {"task": "regression", "target": "grade"}),
    "survival": (
        4,
        {
            "task": "survival",
            "target": "event",
            "duration_column": "time",
            "grades": GRADES,
            **AT_A_HORIZON,
            **DECLARED,
        },
    ),
    "rate": (
        4,
        {
            "task": "rate",
            "target": "event",
            "exposure_column": "time",
            "grades": [{"name": "low", "max_rate": 0.3}, {"name": "high"}],
        },
    ),
    "constant": (2, {"features": ["coin"]}),
    "pair": (2, {"algorithm": "hyperplane", "params": {"max_features": 2}}),
    "hyperplane": (2, {"algorithm": "hyperplane", "params": {"tolerance": 0.15}}),
    "moved hyperplane": (
        2,
        {"algorithm": "hyperplane", "params": {"tolerance": 0.15}, "decision": {"min_specificity": 0.99}},
    ),
    "riskiest hyperplane": (2, {"algorithm": "hyperplane", "params": {"tolerance": 0.15}, "unknown": "riskiest"}),
    "tight boxes": (4, {"algorithm": "hypercube", "params": {"max_boxes": 30}}),
    "cells": (3, {"algorithm": "hypercube", "params": {"boxes": "cells", "max_boxes": 30}}),
    "projected boxes": (3, {"algorithm": "hypercube", "params": {"projection": "lda"}}),
}


def awkward_row(rng, classes, reach):
    steps = [rng.randint(-reach, reach) for _ in range(7)]
    row = {name: float(f"{step}e{exponent}") for (name, exponent), step in zip(NUMBERS.items(), steps, strict=False)}
    row |= {
        "seen": f"1970-01-{12 + steps[5]:02}",
        "at": f"2024-03-01T{12 + steps[6]:02}:30:00Z",
        "who": rng.choice(LEVELS),
    }
    row |= {"smoker": rng.choice(["Yes", "No"]), "coin": rng.choice(["heads", "tails"])}
    pull = sum(steps) + steps[0] + 7 * (row["who"] in LEVELS[:2]) + 6 * (row["smoker"] == "Yes") - 6
    row = {name: None if rng.random() < 0.06 else cell for name, cell in row.items()}
    pull += 12 * (row["größe\n%s"] is None) + 9 * (row["who"] is None)
    return row | {"class": CLASSES[int(min(max(pull / 11 + classes / 2, 0), classes - 1))]}


def numbers_in(value):
    if isinstance(value, dict):
        return [number for member in value.values() for number in numbers_in(member)]
    if isinstance(value, list):
        return [number for item in value for number in numbers_in(item)]
    return [value] if isinstance(value, float) else []


def main_answer(prediction):
    """What an export gives first, if it is asked for nothing else."""
    if "risks" in prediction:
        return prediction["risks"][0]["probability"]
    return prediction.get("label", prediction.get("value"))


@dataclass
class Case:
    id: str
    types: dict
    rows: list
    labels: list
    # What predict answers, with the reasons for `outcome` if the model is a card.
    predictions: list
    outcome: str | None
    model: dict
    baseline: str


@pytest.fixture(scope="session")
def server():
    with serving() as running:
        yield running


@pytest.fixture
def fresh():
    """A server of the test's own, with nothing stored."""
    with serving() as running:
        yield running


@pytest.fixture(scope="session", params=REQUESTS)
def case(server, request):
    """A model, and rows with missing values, unseen levels, and cells exactly on its thresholds."""
    classes, job_request = REQUESTS[request.param]
    rng = random.Random(1)
    training = [awkward_row(rng, classes, 5) for _ in range(600)]
    if job_request.get("target") == "grade":
        training = [row | {"grade": CLASSES.index(row["class"]) / 2, "class": None} for row in training]
    if job_request.get("target") == "event":
        for row in training:
            time = rng.expovariate(2 ** CLASSES.index(row["class"]) / 8)
            row |= {"class": None, "time": round(min(time, 3), 2) + 0.005, "event": int(time < 3)}
    text = io.StringIO()
    writer = csv.DictWriter(text, list(training[0]))
    writer.writeheader()
    writer.writerows(training)
    is_directed = {"decision", "scaling", "unknown"} & set(job_request) and "task" not in job_request
    job = server.train(text.getvalue().encode(), **job_request, positive_class=CLASSES[0] if is_directed else None)
    model = server.get(f"/v1/models/{job['model_id']}")
    if request.param == "edited scorecard":
        card = model["definition"]["rule"]["card"]
        replaced = [subject.get("column") for subject, _ in ADDED if "column" in subject]
        card["characteristics"] = [own for own in card["characteristics"] if own.get("column") not in replaced]
        card["characteristics"] += [
            subject | {"attributes": [{"when": when} for when in whens]} for subject, whens in ADDED
        ]
        job = server.wait(server.post("/v1/jobs", job["request"] | {"refit": server.post("/v1/models", model)["id"]}))
        model = server.get(f"/v1/models/{job['model_id']}")
    types = {feature["name"]: feature["type"] for feature in model["features"]}
    own_numbers = numbers_in(model["definition"]["rule"])
    rows = [awkward_row(rng, classes, 7) for _ in range(1500)]
    for row in rows:
        for name, exponent in NUMBERS.items():
            near = [number for number in own_numbers if 0.3 <= abs(number) / 10**exponent < 8]
            if near and rng.random() < 0.2:
                row[name] = rng.choice(near)
        for name, others in [("who", ["teal", "NA", ""]), ("smoker", ["true", "NO", "maybe"])]:
            if rng.random() < 0.1:
                row[name] = rng.choice(others)
    is_card = "card" in model["definition"]["rule"]
    outcome = [*model["classes"], "lower"][0] if is_card else None
    baseline = "average" if request.param in ("worded additive", "additive", "joint card", "amount", "rate") else "best"
    query = urlencode({"reasons_for": outcome, "reasons_from": baseline} if is_card else {})
    predictions = server.post(f"/v1/models/{model['id']}/predict?{query}", {"rows": rows})["predictions"]
    labels = [main_answer(prediction) for prediction in predictions]
    assert (len(set(labels)) == 1) == (request.param == "constant")
    return Case(model["id"], types, rows, labels, predictions, outcome, model, baseline)


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    assert program, "these tests need Chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=["--disable-background-networking", "--disable-component-update"]
        )


@pytest.fixture
def page(browser):
    """Fails the test if a script fails, the content policy blocks something, or a request leaves the server."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 800}), []
    # Listening takes a moment to start, and a file dialog that opens meanwhile would be missed.
    page.on("filechooser", lambda _: None)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on(
        "request",
        lambda request: request.url.startswith(("http://127.0.0.1:", "blob:", "data:")) or faults.append(request.url),
    )
    yield page
    page.close()
    assert faults == []


@pytest.fixture(params=[DESKTOP, PHONE], ids=["desktop", "phone"])
def each_screen(request, page):
    page.set_viewport_size(request.param)


@pytest.fixture(scope="session")
def lookalikes(server):
    """A model of the column plan, and other spellings of its levels that have the label a."""
    table = "plan,y\n" + 'Café,a\n"two\nlines",a\nbasic,b\ngold,b\nplain,b\n' * 20
    model = server.train(table.encode(), positive_class="a")["model_id"]
    cells = ["Cafe\u0301", "two\r\nlines"]
    assert server.labels(model, [{"plan": cell} for cell in [*cells, "other"]]) == list("aab")
    return model, cells


@pytest.fixture(scope="session")
def padded(server, lookalikes):
    """One of those levels inside each control character, space and invisible mark, and the labels of all."""
    marks = [mark for mark in map(chr, range(1, 0x10000)) if unicodedata.category(mark)[0] == "Z" or mark < " "]
    cells = [f"{mark}Café{mark}" for mark in [*marks, "\x85", "\u200b", "\u200c", "\ufeff"]]
    labels = "".join(server.labels(lookalikes[0], [{"plan": cell} for cell in cells]))
    assert labels.count("a") == 27
    return cells, labels


@pytest.fixture(scope="session", params=["", "T10:00:00"], ids=["date", "datetime"])
def open_ended(server, request):
    """A model of the column plan, where 31/12/9999 is missing, and ISO cells with the labels a, b, a and b."""
    time = request.param
    table = "plan,y\n" + f"2020-01-01{time},a\n2024-01-01{time},b\n2025-01-01{time},b\n31/12/9999,a\n" * 20
    model = server.train(table.encode(), "also_missing=31/12/9999")["model_id"]
    cells = [day + (time and "T00:00:00") for day in ["2019-01-01", "2026-01-01", "9999-12-31", "9999-12-30"]]
    assert server.labels(model, [{"plan": cell} for cell in cells]) == list("abab")
    return model, cells


@pytest.fixture(scope="session", params=["ascii", "other letters"])
def cased(server, request):
    """A model of the column plan, cells in other letter cases, and predict's labels for those."""
    levels = ["rents", "AA", "aa", "Big [x]*?"]
    cells = ["RENTS", " Rents ", "AA", "aa", "Aa", "BIG [X]*?", "big x", "big [x]ab", "rentſ"]
    if request.param == "other letters":
        levels += ["Köln", "ΟΔΟΣ", "straße", "kır", "İzmir"]
        cells += ["KÖLN", "KO\u0308LN", "οδος", "οδοσ", "STRAßE", "STRASSE", "KıR", "KIR", "İZMIR", "izmir"]
    rows = [f"{level},{'b' if level == 'aa' else 'a'}\n" for level in levels] + ["plain,b\n"] * 40
    model = server.train(("plan,y\n" + "".join(rows) * 20).encode(), positive_class="b", unknown="riskiest")
    labels = "".join(server.labels(model["model_id"], [{"plan": cell} for cell in cells]))
    assert labels == "aaabbabbbaaaaababab"[: len(cells)]
    return model["model_id"], cells, labels


@pytest.fixture(scope="session", params=["additive", "hyperplane", "hypercube"])
def refusing(server, request):
    """A model that refuses the unknown, rows of x and plan, and predict's labels, with None for a refused row."""
    rows = [(x, plan) for x in range(20) for plan in ("basic", "gold", "none")]
    table = "".join(f"{x},{plan},{'ab'[x + 10 * (plan == 'gold') > 14]}\n" for x, plan in rows)
    codes = {"special_values": [-9]} if request.param == "additive" else {}
    job = server.train(f"x,plan,y\n{table * 5}".encode(), algorithm=request.param, unknown="refuse", **codes)
    cells = [(3.0, "basic"), (12.0, "Gold"), (None, "gold"), (3.0, None), (3.0, "new"), (-9.0, "basic")]
    rows = [{"x": x, "plan": plan} for x, plan in cells]
    answers = server.post(f"/v1/models/{job['model_id']}/predict?on_error=row", {"rows": rows})["predictions"]
    labels = [answer.get("label") for answer in answers]
    assert labels == ["a", "b", None, None, None, None if codes else "a"]
    return job["model_id"], rows, labels


@pytest.fixture(scope="session", params=["additive", "hyperplane", "hypercube"])
def short_floats(server, request):
    """A model of the column plan, which was 4-byte floats, its cells widened to doubles, and predict's labels."""
    tenths = [*range(1, 30), -9999] * 10
    floats = pa.array([tenth / 10 for tenth in tenths], pa.float32())
    is_a = {"hyperplane": lambda tenth: tenth < 7}.get(request.param, lambda tenth: (tenth + 1) % 8 < 4)
    file = io.BytesIO()
    pq.write_table(pa.table({"plan": floats, "y": ["a" if is_a(tenth) else "b" for tenth in tenths]}), file)
    bins = {"plan": [0.3, 0.7, 1.1, 1.5, 1.9, 2.3, 2.7]} if request.param == "additive" else None
    model = server.train(file.getvalue(), "also_missing=-999.9", algorithm=request.param, bins=bins)["model_id"]
    cells, labels = floats.to_pylist()[:30], "".join(server.labels(model, file.getvalue())[:30])
    assert labels == "".join("a" if is_a(tenth) else "b" for tenth in tenths[:30])
    assert "".join(server.labels(model, [{"plan": cell} for cell in cells])) == labels
    return model, cells, labels
