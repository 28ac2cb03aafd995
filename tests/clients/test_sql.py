"""The SQL export, in each real engine, gives predict's answer on every row."""

import datetime
import json
import random
import sqlite3

import duckdb
import psycopg
import pyarrow as pa
import pytest
from conftest import NUMBERS
from engines import check_rows, every_output, export
from pyspark.errors import PySparkException

from bench.harness import RefusedError

TABLE = 'odd "table"'
FORMS = pytest.mark.parametrize("typed", ["false", "true"])


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def query_for(server, case, dialect, typed, table=TABLE):
    return export(
        server, case.id, format="sql", table=table, dialect=dialect, typed=typed, **every_output(case)
    ).decode()


def rows_for(case, typed):
    """A typed table has no word for a missing value."""
    return [row | {"who": None} if typed == "true" and row["who"] == "NA" else row for row in case.rows]


def as_arrow(rows):
    table = pa.Table.from_pylist(rows)
    kinds = {"seen": pa.date32(), "at": pa.timestamp("us", "UTC")}
    return pa.table({name: table[name].cast(kinds.get(name, table[name].type)) for name in table.column_names})


def as_text(rows):
    return [{name: "" if cell is None else str(cell) for name, cell in row.items()} for row in rows]


@pytest.mark.parametrize(("is_text", "typed"), [(False, "false"), (True, "false"), (False, "true")])
def test_sqlite(server, case, is_text, typed):
    """With `is_text`, the table is as SQLite's own CSV import leaves it."""
    database = sqlite3.connect(":memory:")
    database.execute(f"CREATE TABLE {quoted(TABLE)} ({', '.join(map(quoted, case.rows[0]))})")
    cells = [[*row.values()] for row in (as_text(case.rows) if is_text else rows_for(case, typed))]
    database.executemany(f"INSERT INTO {quoted(TABLE)} VALUES ({', '.join('?' * len(cells[0]))})", cells)
    check_rows(case, database.execute(query_for(server, case, "sqlite", typed)).fetchall())
    labels = database.execute(export(server, case.id, format="sql", table=TABLE, typed=typed).decode())
    assert [row[0] for row in labels] == case.labels


@pytest.mark.parametrize(
    ("timezone", "datestyle", "typed"),
    [("Asia/Tokyo", "ISO", "false"), ("Asia/Kolkata", "SQL, DMY", "true"), ("America/St_Johns", "German", "false")],
)
def test_postgresql(server, case, postgresql, timezone, datestyle, typed):
    types = dict.fromkeys(NUMBERS, "double precision") | {"seen": "date", "at": "timestamptz", "_1": "numeric"}
    with psycopg.connect(**postgresql) as database:
        columns = ", ".join(f"{quoted(name)} {types.get(name, 'text')}" for name in case.rows[0])
        database.execute(f"CREATE TEMP TABLE {quoted(TABLE)} ({columns})")
        with database.cursor().copy(f"COPY {quoted(TABLE)} FROM STDIN") as copy:
            for row in rows_for(case, typed):
                copy.write_row([*row.values()])
        database.execute(f"SET timezone = '{timezone}'; SET datestyle = '{datestyle}'")
        # As text, psycopg reads dates in the ISO style only.
        check_rows(case, database.execute(query_for(server, case, "postgresql", typed), binary=True).fetchall())


@pytest.mark.parametrize(("is_text", "typed"), [(False, "false"), (True, "false"), (False, "true")])
def test_duckdb(server, case, is_text, typed):
    database = duckdb.connect()
    database.execute("SET TimeZone = 'America/St_Johns'")
    database.register("given", pa.Table.from_pylist(as_text(case.rows)) if is_text else as_arrow(rows_for(case, typed)))
    database.execute(f"CREATE TABLE {quoted(TABLE)} AS FROM given")
    check_rows(case, database.execute(query_for(server, case, "duckdb", typed)).fetchall())


@FORMS
def test_spark(server, case, spark, typed):
    spark.createDataFrame(as_arrow(rows_for(case, typed))).createOrReplaceTempView("applications")
    check_rows(case, spark.sql(query_for(server, case, "spark", typed, "applications")).collect())


@pytest.fixture
def labels_in(server, postgresql, spark):
    """The labels that each engine gives a table t with the one column plan."""

    def labels(model, kind, cells, typed="false"):
        def query(dialect):
            return export(server, model, format="sql", table="t", dialect=dialect, typed=typed).decode()

        values = ", ".join(f"('{cell}')" if isinstance(cell, str) else f"({cell})" for cell in cells)
        found = {}
        engines = {
            "sqlite": sqlite3.connect(":memory:"),
            "postgresql": psycopg.connect(**postgresql),
            "duckdb": duckdb.connect(),
        }
        for dialect, database in engines.items():
            database.execute(f"CREATE TEMP TABLE t (plan {kind})")
            database.execute(f"INSERT INTO t VALUES {values}")
            found[dialect] = database.execute(query(dialect)).fetchall()
            database.close()
        own_kind = {"text": "string", "double precision": "double"}.get(kind, kind)
        spark.sql(f"CREATE OR REPLACE TEMP VIEW t AS SELECT CAST(col1 AS {own_kind}) AS plan FROM VALUES {values}")
        found["spark"] = spark.sql(query("spark")).collect()
        return {dialect: "".join(row[0] for row in rows) for dialect, rows in found.items()}

    return labels


@FORMS
@pytest.mark.parametrize("written", [["1", "2", "2.5", "007", "70000000"], ["1.0", "2.0", "2.50", "007", "70000000.0"]])
def test_a_numeric_level_has_one_spelling(server, labels_in, written, typed):
    table = "plan,y\n" + "".join(f"{level},{label}\n" for level, label in zip(written, "abcde", strict=True)) * 20
    model = server.train(table.encode(), "types=plan:category")["model_id"]
    for kind, cells, labels in [
        ("integer", [1, 2, 70000000], "abe"),
        ("double precision", [1.0, 2.0, 2.5, 7e7], "abce"),
        ("numeric(5, 2)", [1, 2, 2.5], "abc"),
        ("text", ["2", "2.0", "2.00", "2.5", "2.50", "007", "70000000.0"], "bbbccde"),
    ]:
        assert server.labels(model, [{"plan": cell} for cell in cells]) == list(labels)
        assert set(labels_in(model, kind, cells, typed).values()) == {labels}


def test_a_detection_limit_counts_as_its_limit(server, labels_in):
    model = server.train(b"plan,y\n" + b"<0.6,a\n1.5,a\n450,b\n>900,b\n" * 10)["model_id"]
    assert set(labels_in(model, "text", ["<0.6", ">900", ">= 450", "\u22641.5", "1.5"]).values()) == {"abbaa"}


@FORMS
def test_what_the_upload_named_as_missing_is_missing(server, labels_in, typed):
    model = server.train(b"plan,y\n" + b"1,a\n9,b\n-999,b\n" * 10, "also_missing=-999")["model_id"]
    assert set(labels_in(model, "integer", [1, 9, -999, -998], typed).values()) == {"abba"}


@FORMS
def test_a_date_named_as_missing_is_missing_in_any_spelling(labels_in, open_ended, typed):
    model, cells = open_ended
    assert set(labels_in(model, "text" if "T" in cells[0] else "date", cells, typed).values()) == {"abab"}


@FORMS
@pytest.mark.parametrize("kind", ["real", "double precision"])
def test_a_short_float_counts_as_its_decimal(labels_in, short_floats, kind, typed):
    model, cells, labels = short_floats
    assert set(labels_in(model, kind, cells, typed).values()) == {labels}


def test_a_level_is_cleaned_as_predict_cleans_it(labels_in, lookalikes, padded):
    (model, alike), (cells, labels) = lookalikes, padded
    assert set(labels_in(model, "text", alike + cells).values()) == {"aa" + labels}


def test_a_level_is_read_in_any_letter_case(labels_in, cased):
    model, cells, labels = cased
    assert set(labels_in(model, "text", cells).values()) == {labels}


@FORMS
def test_a_refused_row_gets_null(server, refusing, postgresql, spark, typed):
    model, rows, labels = refusing
    # A typed table spells its levels as the model does.
    rows = [(row["x"], "gold" if typed == "true" and row["plan"] == "Gold" else row["plan"]) for row in rows]
    values = str(rows)[1:-1].replace("None", "NULL")

    def query(dialect):
        options = {"dialect": dialect, "typed": typed, "outputs": "label,probability"}
        return export(server, model, format="sql", table="t", **options).decode()

    spark.sql(f"CREATE OR REPLACE TEMP VIEW t AS SELECT CAST(col1 AS double) AS x, col2 AS plan FROM VALUES {values}")
    found = [spark.sql(query("spark")).collect()]
    engines = [sqlite3.connect(":memory:"), psycopg.connect(**postgresql), duckdb.connect()]
    for dialect, database in zip(["sqlite", "postgresql", "duckdb"], engines, strict=True):
        database.execute("CREATE TEMP TABLE t (x double precision, plan text)")
        database.execute(f"INSERT INTO t VALUES {values}")
        found.append(database.execute(query(dialect)).fetchall())
        database.close()
    for answers in found:
        assert [(row[0], row[1] is None) for row in answers] == [(label, label is None) for label in labels]


def test_a_time_is_read_with_its_zone_and_without_its_fraction(server, labels_in):
    start = datetime.datetime(2024, 3, 1, 11, 59, 50)
    table = "".join(f"{start + datetime.timedelta(seconds=n):%FT%T}Z,{'ab'[n >= 10]}\n" for n in range(20))
    model = server.train(b"plan,y\n" + table.encode() * 3)["model_id"]
    cells = ["2024-03-01T11:59:59.9996Z", "2024-03-01 12:00:00", "2024-03-01 13:59:59+02", "2024-03-01T14:00:00+0200"]
    cells += ["2024-03-01T07:00:00-05:00", "2024-03-01"]
    assert server.labels(model, [{"plan": cell} for cell in cells]) == list("ababba")
    assert set(labels_in(model, "text", cells).values()) == {"ababba"}


def test_spark_fails_on_text_that_is_no_number_in_either_mode(server, spark):
    model = server.train(b"x,y\n" + b"1,low\n9,high\n" * 10)["model_id"]
    query = export(server, model, format="sql", table="t", dialect="spark").decode()
    spark.sql("CREATE OR REPLACE TEMP VIEW t AS SELECT '9 kg' AS x")
    for is_ansi in (False, True):
        spark.conf.set("spark.sql.ansi.enabled", is_ansi)
        with pytest.raises(PySparkException, match="column x cannot be read"):
            spark.sql(query).collect()


def test_spark_puts_none_of_its_settings_into_users_text(server, spark):
    odd = "${system:line.separator}"
    model = server.train(f"x,y\n{odd},a{odd}\nplain,b\n".encode() + f"{odd},a{odd}\nplain,b\n".encode() * 9)["model_id"]
    spark.createDataFrame(pa.table({"x": [odd, "plain"]})).createOrReplaceTempView("t")
    rows = spark.sql(export(server, model, format="sql", table="t", dialect="spark").decode()).collect()
    assert [row[0] for row in rows] == [f"a{odd}", "b"]
    with pytest.raises(RefusedError, match="settings"):
        export(server, model, format="sql", table=odd, dialect="spark")


@pytest.mark.parametrize("dialect", ["sqlite", "postgresql", "duckdb"])
def test_a_column_may_have_a_name_that_the_query_uses(server, postgresql, dialect):
    names = ["x", "t", "total", "original", "value", "card", "answer", "x1_x"]
    model = server.train(b"x,y\n" + b"1,low\n9,high\n" * 10)["model_id"]
    connect = {"sqlite": lambda: sqlite3.connect(":memory:"), "duckdb": duckdb.connect}
    database = connect.get(dialect, lambda: psycopg.connect(**postgresql))()
    database.execute(
        f"CREATE TEMP TABLE card AS SELECT {', '.join(f'{9 - n} AS {quoted(name)}' for n, name in enumerate(names))}"
    )
    query = export(
        server, model, format="sql", table="card", dialect=dialect, typed="true", outputs="label:guess,score"
    )
    result = database.execute(query.decode())
    assert [column[0] for column in result.description] == ["guess", "score", *names]
    [(label, _, *cells)] = result.fetchall()
    assert (label, cells) == ("high", [9, 8, 7, 6, 5, 4, 3, 2])
    database.close()


def test_sqlite_gives_no_label_for_text_that_is_no_number_and_fails_without_a_column(server):
    model = server.train(b"x,y\n" + b"1,low\n9,high\n-999,low\n" * 10, "missing=-999,?")["model_id"]
    query = export(server, model, format="sql", table="t", outputs="label:guess").decode()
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
