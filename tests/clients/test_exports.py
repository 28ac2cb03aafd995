"""Each export, in its real engine, gives predict's label on every row."""

import contextlib
import datetime
import json
import math
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import onnxruntime
import psycopg
import pytest
from conftest import NUMBERS

TABLE = 'odd "table"'


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def export(server, model, **query):
    return server.send("GET", f"/v1/models/{model}/export?{urlencode(query)}")


@pytest.fixture(scope="session")
def postgresql():
    """A server of its own, on a socket in a temporary folder. It refuses to run as root."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            subprocess.run(
                [programs / program, "-D", "data", *arguments],
                cwd=folder,
                user=user,
                check=True,
                stdout=subprocess.DEVNULL,
            )

        run("initdb", "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "--locale=C")
        run("pg_ctl", "start", "--log=log", f"--options=-k {folder} -c listen_addresses= -c timezone=Asia/Tokyo")
        try:
            yield {"host": folder, "user": "test", "dbname": "postgres"}
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


@pytest.mark.parametrize("as_text", [False, True])
def test_sqlite(server, case, as_text):
    """With `as_text`, the table is as SQLite's own CSV import leaves it."""
    database = sqlite3.connect(":memory:")
    database.execute(f"CREATE TABLE {quoted(TABLE)} ({', '.join(map(quoted, case.rows[0]))})")
    cells = [
        ["" if cell is None else str(cell) for cell in row.values()] if as_text else [*row.values()]
        for row in case.rows
    ]
    database.executemany(f"INSERT INTO {quoted(TABLE)} VALUES ({', '.join('?' * len(cells[0]))})", cells)
    assert [
        row[0] for row in database.execute(export(server, case.id, format="sql", table=TABLE).decode())
    ] == case.labels


def test_sqlite_gives_no_label_for_text_that_is_no_number_and_fails_without_a_column(server):
    model = server.train(b"x,y\n" + b"1,low\n9,high\n-999,low\n" * 10, "missing=-999,?")["model_id"]
    query = export(server, model, format="sql", table="t", label_column="guess").decode()
    database = sqlite3.connect(":memory:")
    database.executescript("CREATE TABLE t (x); INSERT INTO t VALUES (' 9 '), ('9 kg'), ('1,5'), ('?'), (-999), (NULL)")
    assert [row[0] for row in database.execute(query)] == ["high", None, None, "low", "low", "low"]
    database.execute("ALTER TABLE t RENAME COLUMN x TO z")
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        database.execute(query)


def test_sqlite_runs_a_hyperplane_of_a_thousand_columns(server):
    names = [f"x{column}" for column in range(1000)]
    table = "x0,x1,x2,y\n" + "".join(f"{n & 1},{n >> 1 & 1},{n >> 2},{n.bit_count() > 1}\n" for n in range(8)) * 5
    document = server.get(f"/v1/models/{server.train(table.encode(), algorithm='hyperplane')['model_id']}")
    definition = document["definition"]
    first = definition["features"][0]
    definition["features"] = [json.loads(json.dumps(first).replace('"x0"', f'"{name}"')) for name in names]
    term = definition["rule"]["linear"]["terms"][0]
    terms = json.dumps(term)
    definition["rule"]["linear"]["terms"] = [
        json.loads(terms.replace('"feature": 0', f'"feature": {index}')) | {"coefficient": (-1) ** index * 0.1}
        for index in range(len(names))
    ]
    del document["features"], document["size"]
    model = server.post("/v1/models", document)["id"]
    rng = random.Random(1)
    rows = [{name: rng.randint(0, 9) / 10 for name in names} for _ in range(50)]
    database = sqlite3.connect(":memory:")
    database.execute(f"CREATE TABLE t ({', '.join(names)})")
    database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(names))})", [[*row.values()] for row in rows])
    labels = [row[0] for row in database.execute(export(server, model, format="sql", table="t").decode())]
    assert labels == server.labels(model, rows) and len(set(labels)) == 2


@pytest.mark.parametrize(
    ("timezone", "datestyle"), [("Asia/Tokyo", "ISO"), ("Asia/Kolkata", "SQL, DMY"), ("America/St_Johns", "German")]
)
def test_postgresql(server, case, postgresql, timezone, datestyle):
    types = dict.fromkeys(NUMBERS, "double precision") | {"seen": "date", "at": "timestamptz", "_1": "numeric"}
    with psycopg.connect(**postgresql) as database:
        database.execute(
            f"CREATE TEMP TABLE {quoted(TABLE)} ({', '.join(quoted(name) + ' ' + types.get(name, 'text') for name in case.rows[0])})"
        )
        with database.cursor().copy(f"COPY {quoted(TABLE)} FROM STDIN") as copy:
            for row in case.rows:
                copy.write_row([*row.values()])
        database.execute(f"SET timezone = '{timezone}'; SET datestyle = '{datestyle}'")
        query = export(server, case.id, format="sql", table=TABLE, dialect="postgresql")
        # psycopg reads dates in the ISO style only, so it is given just the labels.
        result = database.execute(query).pgresult
        assert [type(case.labels[0])(result.get_value(row, 0).decode()) for row in range(result.ntuples)] == case.labels


def test_python(server, case, tmp_path):
    (tmp_path / "model.py").write_bytes(export(server, case.id, format="python"))
    script = "import json, sys, model; print(json.dumps([model.predict(row) for row in json.load(sys.stdin)]))"
    # -S keeps out every installed package.
    run = subprocess.run(
        [sys.executable, "-S", "-c", script],
        cwd=tmp_path,
        input=json.dumps(case.rows).encode(),
        capture_output=True,
        check=True,
    )
    assert json.loads(run.stdout) == case.labels


def test_onnx(server, case):
    def column(name):
        cells, kind = [row.get(name) for row in case.rows], case.types.get(name, "number")
        if kind == "category":
            return np.array([[cell or ""] for cell in cells], dtype=object)
        if kind != "number":
            times = [
                cell and datetime.datetime.fromisoformat(cell).replace(tzinfo=datetime.UTC).timestamp()
                for cell in cells
            ]
            cells = [time and time / (86400 if kind == "date" else 1) for time in times]
        return np.array([[math.nan if cell is None else cell] for cell in cells])

    session = onnxruntime.InferenceSession(export(server, case.id, format="onnx"))
    assert list(session.run(None, {given.name: column(given.name) for given in session.get_inputs()})[0]) == case.labels


@pytest.mark.parametrize("written", [["1", "2", "2.5", "007", "7"], ["1.0", "2.0", "2.50", "007", "7.0"]])
def test_a_numeric_level_is_the_same_in_every_export(server, postgresql, written):
    table = "plan,y\n" + "".join(f"{level},{label}\n" for level, label in zip(written, "abcde", strict=True)) * 20
    model = server.train(table.encode(), "types=plan:category")["model_id"]
    module = {}
    exec(export(server, model, format="python"), module)
    session = onnxruntime.InferenceSession(export(server, model, format="onnx"))
    for kind, cells, labels in [
        ("integer", [1, 2, 7], "abe"),
        ("double precision", [1.0, 2.0, 2.5, 7.0], "abce"),
        ("numeric(5, 2)", [1, 2, 2.5], "abc"),
        ("text", ["2", "2.0", "2.00", "2.5", "2.50", "007", "7", "7.0"], "bbbccdee"),
    ]:
        rows = [{"plan": cell} for cell in cells]
        assert server.labels(model, rows) == [module["predict"](row) for row in rows] == list(labels)
        assert list(session.run(None, {"plan": np.array([[str(cell)] for cell in cells], object)})[0]) == list(labels)
        for dialect, database in [
            ("sqlite", sqlite3.connect(":memory:")),
            ("postgresql", psycopg.connect(**postgresql)),
        ]:
            assert (
                labels_in(database, kind, cells, export(server, model, format="sql", table="t", dialect=dialect))
                == labels
            )


def test_a_detection_limit_is_the_same_in_every_export(server, postgresql):
    model = server.train(b"plan,y\n" + b"<0.6,a\n1.5,a\n450,b\n>900,b\n" * 10)["model_id"]
    cells, module = ["<0.6", ">900", ">= 450", "\u22641.5", "1.5"], {}
    exec(export(server, model, format="python"), module)
    rows = [{"plan": cell} for cell in cells]
    assert server.labels(model, rows) == [module["predict"](row) for row in rows] == list("abbaa")
    for dialect, database in [("sqlite", sqlite3.connect(":memory:")), ("postgresql", psycopg.connect(**postgresql))]:
        assert (
            labels_in(database, "text", cells, export(server, model, format="sql", table="t", dialect=dialect))
            == "abbaa"
        )


def labels_in(database, kind, cells, query):
    """For a table t with the one column plan."""
    with contextlib.closing(database):
        database.execute(f"CREATE TEMP TABLE t (plan {kind})")
        database.execute(f"INSERT INTO t VALUES {', '.join(f'({cell!r})' for cell in cells)}")
        return "".join(row[0] for row in database.execute(query.decode()))
