"""The programs that exports run in, and what predict says that they must give."""

import json
from urllib.parse import urlencode

import pytest
from pyspark.sql import SparkSession

from bench.postgres import cluster

# The outputs that are one cell each.
SINGLE = ("label", "value", "score", "flagged", "grade")


def export(server, model, **query):
    return server.send("GET", f"/v1/models/{model}/export?{urlencode(query)}")


def every_output(case):
    """The query that asks for all that this model has."""
    names = [name for name in (*SINGLE, "risks") if name in case.predictions[0]]
    names += ["probability", "probabilities"] if case.model["classes"] else []
    if case.outcome:
        return {"outputs": ",".join([*names, "reasons"]), "reasons_for": case.outcome, "reasons_from": case.baseline}
    return {"outputs": ",".join(names)}


def expected(case):
    """For each row, those outputs side by side."""

    def outputs(answer):
        cells = [answer[name] for name in SINGLE if name in answer]
        cells += [risk["probability"] for risk in answer.get("risks", [])]
        if chances := answer.get("probabilities"):
            cells.append(chances[case.model["positive_class"] or answer["label"]])
            cells += [chances[label] for label in case.model["classes"]]
        return cells + ([answer["reasons"]] if case.outcome else [])

    return [outputs(answer) for answer in case.predictions]


def check_rows(case, rows):
    """The outputs come first, and the table's own columns follow."""
    wanted = expected(case)
    width = len(wanted[0])
    assert len(rows) == len(wanted) and len(rows[0]) == width + len(case.rows[0])
    for row, own, cells in zip(rows, wanted, case.rows, strict=True):
        found = [*row[: width - 1], json.loads(row[width - 1])] if case.outcome else [*row[:width]]
        assert found == own, cells


@pytest.fixture(scope="session")
def postgresql():
    with cluster(timezone="Asia/Tokyo", fsync="off") as database:
        yield {"conninfo": database.url}


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """On loopback, in a zone that is not UTC."""
    folder = tmp_path_factory.mktemp("spark")
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.session.timeZone": "Asia/Kolkata",
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.local.dir": str(folder),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    session.sparkContext.setLogLevel("OFF")
    yield session
    session.stop()
