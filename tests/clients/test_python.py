"""The Python client, against a real server."""

import datetime
import http.client
import http.server
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest

import hyperplain
from bench.harness import ROOT, free_port, serving

CLIENT = ROOT / "clients/python"
CANCER = ROOT / "samples/breast_cancer.csv"


@pytest.fixture
def client():
    with serving() as server, hyperplain.Client(server.url) as own:
        yield own


def loans(rows=400):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "debt": np.where(rng.random(rows) < 0.1, np.nan, rng.random(rows) / 3),
            "zip": rng.choice(["007", "7", "042"], rows),
            "since": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 400, rows), "D"),
            "owner": pd.array(rng.choice([True, False, None], rows), "boolean"),
            "age": pd.cut(rng.integers(20, 80, rows), [0, 40, 60, 100]),
            7: rng.choice(np.array([1, "two", None], object), rows),
        },
        index=[f"loan {n // 2}" for n in range(rows)],
    )
    return frame.assign(status=np.where((frame.debt > 0.2) | (frame.zip == "007"), "<bad>", "good"))


@contextmanager
def losing_each_first_answer(url):
    """A proxy that passes every request on, and answers 503 to the first try of each write."""
    tried = set()

    class Handler(http.server.BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            connection = http.client.HTTPConnection(url.removeprefix("http://"))
            connection.request(self.command, self.path, body, dict(self.headers) | {"Accept-Encoding": "identity"})
            reply = connection.getresponse()
            request = (self.command, self.path, body, self.headers["idempotency-key"])
            is_lost = self.command != "GET" and request not in tried
            tried.add(request)
            self.send_response(503 if is_lost else reply.status)
            self.send_header("content-type", "text/plain" if is_lost else reply.getheader("content-type", ""))
            self.end_headers()
            self.wfile.write(reply.read())
            connection.close()

        do_GET = do_POST = do_PUT = do_DELETE = relay  # noqa: N815

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{proxy.server_port}"
        proxy.shutdown()


def test_a_frame_keeps_its_types_and_gets_its_own_index_back(client, monkeypatch):
    frame = loans()
    dataset = client.upload(frame, name="loans", tags={"team": "risk"})
    types = {column["name"]: column["type"] for column in dataset.document["columns"]}
    assert types == dict.fromkeys(map(str, frame), "category") | {"debt": "number", "since": "date"}
    model = client.train(dataset, "status", progress=False, algorithm="additive", name="card")
    monkeypatch.setattr("hyperplain.model.CELLS_PER_REQUEST", 700)
    answers = model.predict(frame, reasons_for="<bad>")
    assert answers.index.equals(frame.index) and (answers.label == frame.status).mean() > 0.99
    assert np.allclose(answers["probability_<bad>"] + answers.probability_good, 1)
    assert answers.reasons[(frame.zip == "007").to_numpy()].map(str).str.contains("007").all()
    assert model.predict(frame[:0]).empty and len(model.predict(pd.DataFrame({"debt": [None], "zip": [None]}))) == 1
    with pytest.raises(ValueError, match="Row 400, "):
        model.predict(frame.assign(debt=["0.1"] * 399 + ["much"]))
    with pytest.raises(TypeError, match="upload"):
        model.evaluate(frame)
    assert model.drift()["rows"] >= 401 and model.drift(dataset)["score_psi"] == 0
    assert model.drift(since=datetime.date(2020, 1, 1), until="2020-02-01")["rows"] == 0
    assert [own.id for own in client.models(name="card")] == [model.id]
    assert [own.id for own in client.datasets(tags={"team": "risk"})] == [dataset.id]


def test_a_file_gives_rules_a_report_exports_and_a_card_for_a_notebook(client, capsys):
    model = client.train(CANCER, "diagnosis", params={"max_terms": np.int64(3)})
    assert "succeeded" in (bar := capsys.readouterr().err) and "(output): primal" in bar
    assert list(client.datasets()) == []
    program = {}
    exec(model.export("python"), program)
    frame = pd.read_csv(CANCER)
    assert model.predict(CANCER).label.tolist() == [program["predict"](row) for row in frame.to_dict("records")]
    assert "Predict diagnosis = malignant" in model.rules() and model.report().startswith("<!DOCTYPE html>")
    assert b'"loans"' in model.export("sql", table="loans", typed=True)
    card = client.train(loans(), "status", progress=False)._repr_html_()
    assert "<table>" in card and "&lt;bad&gt;" in card and "<bad>" not in card


def test_errors_and_warnings_carry_the_servers_code(client):
    with pytest.raises(ValueError, match='unknown_column: .*Did you mean "status"') as refusal:
        client.train(loans(), "statu")
    assert (pickle.loads(pickle.dumps(refusal.value)).code, refusal.value.status) == ("unknown_column", 422)
    assert list(client.datasets()) == []
    with pytest.raises(hyperplain.NotFoundError, match="no model or alias"):
        client.model("../jobs")
    with pytest.warns(hyperplain.HyperplainWarning, match="other_columns"):
        for name in ("debt", "zip"):
            client.set_alias("live", client.train(loans(), "status", progress=False, features=[name]))
    with pytest.raises(hyperplain.HyperplainError, match="unreachable"):
        hyperplain.Client(f"http://127.0.0.1:{free_port()}").model("live")
    with serving("--api-key", "a-key-of-sixteen-or-more") as server:
        assert list(hyperplain.Client(server.url, "a-key-of-sixteen-or-more").jobs()) == []
        with pytest.raises(hyperplain.HyperplainError, match="unauthorized"):
            list(hyperplain.Client(server.url).jobs())


def test_a_write_whose_answer_is_lost_takes_effect_once(client):
    with losing_each_first_answer(client.url) as url, hyperplain.Client(url) as unlucky:
        first = unlucky.train(loans(), "status", progress=False)
        second, third = (unlucky.import_model(first.document) for _ in range(2))
        unlucky.set_alias("live", first)
        unlucky.set_alias("live", second, if_at=first)
        unlucky.set_alias("live", third)
        assert unlucky.roll_back_alias("live").model_id == second.id
    assert [len(list(own)) for own in (client.datasets(), client.jobs(), client.models())] == [0, 1, 3]
    with pytest.raises(hyperplain.HyperplainError, match="precondition_failed"):
        client.set_alias("live", third, if_at=first)
    assert list(client.aliases()) == [hyperplain.Alias("live", second.id)]


def test_a_full_queue_is_waited_for_but_not_for_ever():
    with serving("--workers", "0", "--max-queued", "1") as server:
        client = hyperplain.Client(server.url)
        dataset = client.upload(loans())
        blocker = client.submit(dataset, "status")
        with pytest.raises(hyperplain.HyperplainError, match="queue_full"):
            hyperplain.Client(server.url, patience_s=0).submit(dataset, "status")
        threading.Timer(0.5, blocker.cancel).start()
        assert client.submit(dataset, "status").status == "queued"
        with pytest.raises(hyperplain.HyperplainError, match="cancelled"):
            blocker.wait(progress=False)


def test_ctrl_c_cancels_the_job_and_leaves_no_dataset(client):
    script = """
import hyperplain, numpy, pandas, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
frame = pandas.DataFrame(numpy.random.default_rng(1).random((300, 30)))
hyperplain.Client().train(frame.assign(y=[0, 1] * 150), "y", algorithm="hyperplane", time_limit_s=600)
"""
    settings = os.environ | {"HYPERPLAIN_URL": client.url, "PYTHONPATH": str(CLIENT)}
    with subprocess.Popen([sys.executable, "-c", script], env=settings, stderr=subprocess.PIPE) as user:
        while not any(job.document["progress"] for job in client.jobs()):
            assert user.poll() is None
            time.sleep(0.05)
        user.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in user.stderr.read()
    assert [job.status for job in client.jobs()] == ["cancelled"] and list(client.datasets()) == []


def test_a_model_is_adjusted_and_an_estimator_takes_a_policy(client):
    frame = pd.DataFrame({"x": [*range(100)] * 3})
    frame["y"] = np.where(frame["x"] >= 60, "yes", "no")
    blank = pd.DataFrame({"x": [np.nan]})
    model = client.train(client.upload(frame), "y", progress=False, algorithm="additive")
    cautious = model.adjust(unknown="riskiest", decision={"min_sensitivity": 1}, name="cautious")
    assert (cautious.name, cautious.document["parent_id"]) == ("cautious", model.id)
    assert cautious.predict(blank)["label"].tolist() == ["yes"]

    estimator = hyperplain.HyperplainClassifier(client.url, unknown="refuse", max_ranges=3, bins={"x": [60]})
    estimator.fit(frame[["x"]], frame["y"])
    assert estimator.document_["request"]["params"] == {"max_ranges": 3}
    with pytest.raises(ValueError, match="unknown to this model"):
        estimator.predict(blank)


def test_the_evidence_for_a_card_and_its_promotion(client):
    table = pd.read_csv(ROOT / "samples/loans.csv")
    early, late = client.upload(table[:3000]), client.upload(table[3000:])
    columns = early.screen("outcome", positive_class="default", special_values=[-7])
    assert columns["information_value"].is_monotonic_decreasing and columns.loc["housing", "bins"]["rows"].sum() == 3000

    request = {"algorithm": "additive", "positive_class": "default", "special_values": [-7], "exclude": ["applied"]}
    nightly = {"evaluation": {"dataset_id": late.id, "bootstrap": 20}, "promote": {"alias": "live"}}
    job = client.submit(early, "outcome", **request, **nightly)
    model = job.wait(progress=False)
    assert job.promotion["promoted"] and model.metrics["bootstrap"]["resamples"] == 20
    with pytest.warns(hyperplain.HyperplainWarning, match="not_promoted: .* is worse"):
        small = client.train(early, "outcome", progress=False, params={"max_terms": 1}, **request, **nightly)
    client.set_alias("small", small)
    with pytest.warns(hyperplain.HyperplainWarning, match="other_columns"):
        assert client.set_alias("small", model, dry_run=True).warnings
    assert [alias.model_id for alias in client.aliases(search="SMA")] == [small.id]

    grades = [{"name": "A", "max_probability": 0.1}, {"name": "B"}]
    graded = model.adjust(late, recalibrate="slope", grades=grades, labels={"income": {"text": "Yearly income"}})
    graded.rename("Loans, June")
    assert [own.id for own in client.models(search="june")] == [graded.id]
    assert set(graded.predict(table, reasons_from="average")["grade"]) == {"A", "B"}
    assert (
        "Adverse impact" in graded.report(late, group_by="region", against=small) and "Yearly income" in graded.form()
    )


def labels_by(model):
    return [model.predict(loans(20)).label.tolist() for _ in range(25)]


def test_forked_and_pickled_models_get_their_own_replies(client):
    models = [client.train(loans(), "status", progress=False, features=[name]) for name in ("debt", "zip")]
    wanted = [labels_by(model) for model in models]
    assert wanted[0] != wanted[1] and [labels_by(pickle.loads(pickle.dumps(model))) for model in models] == wanted

    def check(index):
        assert labels_by(models[index]) == wanted[index]

    children = [multiprocessing.get_context("fork").Process(target=check, args=[index]) for index in (0, 1)]
    for step in ("start", "join"):
        for child in children:
            getattr(child, step)()
    assert [child.exitcode for child in children] == [0, 0]


def test_a_stored_table_of_intervals_is_read_as_in_training_or_refused(client):
    ages = pd.Series([np.nan, *range(20, 80)] * 5)
    frame = pd.DataFrame({"age": pd.cut(ages, [0, 40, 60, 100]), "y": ages > 60})
    model = client.train(frame, "y", progress=False)
    assert model.evaluate(client.upload(pd.DataFrame(frame.to_dict("records"))))["accuracy"] == 1
    with pytest.raises(ValueError, match="Cut it as in training"):
        model.evaluate(client.upload(frame.assign(age=pd.cut(ages, [0.0, 40.0, 60.0, 100.0]))))
