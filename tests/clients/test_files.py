"""Files as pandas, polars, DuckDB and spreadsheet libraries write them."""

import datetime
import decimal
import io
import uuid

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
import xlwt
from odf import opendocument, table, text

from bench.harness import RefusedError

ROWS = 60
FRAME = pd.DataFrame(
    {
        "dose": [None if n == 3 else n / 8 for n in range(ROWS)],
        "visits": [n % 7 for n in range(ROWS)],
        "seen": [datetime.datetime(2024, 1, 1) + datetime.timedelta(days=n) for n in range(ROWS)],
        "town": [["Oslo", "São Paulo", "007"][n % 3] for n in range(ROWS)],
        "y": ["late" if n >= 30 else "ok" for n in range(ROWS)],
    }
)


def written(write, **options):
    file = io.BytesIO()
    write(file, **options)
    return file.getvalue()


def by_duckdb(query, folder, frame=FRAME):
    database = duckdb.connect()
    database.register("frame", frame)
    database.sql(query).write_parquet(str(folder / "table.parquet"))
    return (folder / "table.parquet").read_bytes()


def xls(frame, hidden=False):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, cells in enumerate([frame.columns, *frame.astype(object).where(frame.notna(), None).to_numpy()]):
        for column, cell in enumerate(cells):
            style = "dd/mm/yy" if isinstance(cell, datetime.datetime) else "General"
            sheet.write(row, column, cell, xlwt.easyxf(num_format_str=style))
    sheet.row(4).hidden = sheet.col(1).hidden = hidden
    return written(book.save)


def read(server, file):
    dataset = server.post("/v1/datasets", file)
    return dataset, server.every(f"/v1/datasets/{dataset['id']}/rows")


def codes(reply):
    return [warning["code"] for warning in reply["warnings"]]


WRITERS = {
    **{
        f"pandas {name}": lambda _, name=name: written(FRAME.to_parquet, compression=name)
        for name in ["snappy", "brotli", "gzip", "lz4", "zstd"]
    },
    "pandas categories": lambda _: written(FRAME.astype({"town": "category", "dose": "float32"}).to_parquet),
    "pandas as Spark": lambda _: written(FRAME.to_parquet, use_deprecated_int96_timestamps=True),
    "pandas feather": lambda _: written(FRAME.to_feather),
    "pandas xlsx": lambda _: written(FRAME.to_excel, index=False, engine="xlsxwriter"),
    "pandas ods": lambda _: written(FRAME.to_excel, index=False, engine="odf"),
    "pandas json": lambda _: written(FRAME.to_json, orient="records", date_format="iso"),
    "polars parquet": lambda _: written(pl.from_pandas(FRAME).write_parquet),
    "polars ipc": lambda _: written(pl.from_pandas(FRAME).write_ipc, compression="zstd"),
    "polars stream": lambda _: written(pl.from_pandas(FRAME).cast({"town": pl.Categorical}).write_ipc_stream),
    "duckdb": lambda folder: by_duckdb(
        "SELECT * REPLACE (seen::DATE AS seen, dose::DECIMAL(9, 3) AS dose) FROM frame", folder
    ),
    "xls": lambda _: xls(FRAME),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_every_writer_gives_the_table_of_the_csv(server, writer, tmp_path):
    csv, file = FRAME.to_csv(index=False).encode(), WRITERS[writer](tmp_path)
    (expected, rows), (dataset, found) = read(server, csv), read(server, file)
    assert (dataset["columns"], found) == (expected["columns"], rows)
    assert server.labels(server.train(csv)["model_id"], file) == list(FRAME.y)


def durations_in_xlsx(frame):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, frame.columns)
        sheet.write_column(1, 0, frame.wait / pd.Timedelta(days=1), book.add_format({"num_format": "[h]:mm"}))
        sheet.write_column(1, 1, frame.y)
    return file.getvalue()


def test_a_duration_means_the_same_from_every_writer(server, tmp_path):
    frame = pd.DataFrame({"wait": pd.to_timedelta(range(ROWS), unit="h"), "y": FRAME.y})
    files = [
        written(frame.astype({"wait": "timedelta64[ns]"}).to_parquet),
        written(pl.from_pandas(frame).cast({"wait": pl.Duration("us")}).write_parquet),
        written(pl.from_pandas(frame).cast({"wait": pl.Duration("ms")}).write_ipc),
        by_duckdb("FROM frame", tmp_path, frame),
        durations_in_xlsx(frame),
    ]
    for training in files:
        model = server.train(training)["model_id"]
        assert all(server.labels(model, file) == list(frame.y) for file in files)
        assert (b"wait is in days" if training is files[-1] else b"wait is in seconds") in server.send(
            "GET", f"/v1/models/{model}/rules"
        )
        module = {}
        exec(server.send("GET", f"/v1/models/{model}/export?format=python"), module)
        assert [module["predict"]({"wait": wait}) for wait in frame.wait] == list(frame.y)
        for file in files:
            dataset = server.post("/v1/datasets", file)
            assert server.post(f"/v1/models/{model}/evaluate", {"dataset_id": dataset["id"]})["errors"] == 0


def test_periods_are_their_first_days_and_a_categorical_of_codes_is_a_category(server):
    frame = pd.DataFrame({freq: pd.period_range("2020-01-06", periods=3, freq=freq) for freq in "YQMWD"})
    starts = frame.map(lambda period: str(period.start_time.date())).assign(plan=["1", "2", None])
    frame["plan"] = pd.Series([1, 2, None]).astype("category")
    for file in [written(frame.to_parquet), written(frame.to_feather)]:
        assert read(server, file)[1] == starts.to_dict("records")


def test_duckdb_types_that_csv_has_not(server, tmp_path):
    key = uuid.UUID(int=7919)
    cells = f"'{key}'::UUID AS key, INTERVAL 1 MONTH AS gap, 1::DECIMAL(38, 0) AS whole, [1, 2] AS list, DATE '9999-12-31' AS ends"
    dataset, rows = read(server, by_duckdb(f"SELECT {cells}, '\\xFF'::BLOB AS bytes", tmp_path))
    assert rows == [
        {"key": str(key), "gap": 30 * 86400, "whole": 1, "list": "[1, 2]", "ends": "9999-12-31", "bytes": "0xff"}
    ]
    assert codes(dataset) == ["binary_cells", "months_as_days"]


def test_whole_decimals_are_labels_without_a_point(server):
    labels = pa.array([decimal.Decimal(n // 30) for n in range(ROWS)], pa.decimal128(38, 0))
    file = written(lambda file: pq.write_table(pa.table({"x": FRAME.dose, "y": labels}), file))
    assert server.get(f"/v1/models/{server.train(file)['model_id']}")["classes"] == ["0", "1"]


def test_invalid_text_is_refused_with_its_row_until_its_encoding_is_named(server):
    towns = pa.array([b"Oslo", "Köln".encode("cp1252")]).view(pa.string())
    file = written(lambda file: pq.write_table(pa.table({"town": towns}), file))
    with pytest.raises(RefusedError, match=r"Row 2.*town.*UTF-8"):
        server.post("/v1/datasets", file)
    dataset = server.post("/v1/datasets?encoding=windows-1252", file)
    assert server.every(f"/v1/datasets/{dataset['id']}/rows")[1] == {"town": "Köln"}


@pytest.mark.parametrize("name", [None, "visit"])
def test_a_saved_index_is_no_feature(server, name):
    frame = FRAME[["visits", "y"]].set_axis(pd.Index([n * n for n in range(ROWS)], name=name))
    job = server.train(written(frame.to_parquet), target="y")
    assert [feature["name"] for feature in server.get(f"/v1/models/{job['model_id']}")["features"]] in ([], ["visits"])
    assert "unused_columns" in codes(job)


def hidden_in_xlsx():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet("Cover").set_row(1, options={"hidden": True})
        sheet = book.add_worksheet("R&D")
        for row, cells in enumerate([["a", "b"], *[[n, n] for n in range(9)]]):
            sheet.write_row(row, 0, cells)
        sheet.set_row(4, options={"hidden": True})
        sheet.set_column(1, 1, options={"hidden": True})
    return file.getvalue()


def hidden_in_ods():
    document, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Data")
    for visibility in ["visible", "collapse"]:
        sheet.addElement(table.TableColumn(visibility=visibility))
    for row, cells in enumerate([["a", "b"], *[[n, n] for n in range(9)]]):
        line = table.TableRow(visibility="filter" if row == 4 else "visible")
        for value in cells:
            cell = table.TableCell(valuetype="float", value=value) if row else table.TableCell(valuetype="string")
            cell.addElement(text.P(text=str(value)))
            line.addElement(cell)
        sheet.addElement(line)
    document.spreadsheet.addElement(sheet)
    return written(document.write)


@pytest.mark.parametrize("file", [hidden_in_xlsx, hidden_in_ods, lambda: xls(FRAME.iloc[:9, :3], hidden=True)])
def test_hidden_rows_and_columns_are_read_with_a_warning(server, file):
    dataset = server.post("/v1/datasets", file())
    rows, columns = (warning["message"] for warning in dataset["warnings"])
    assert dataset["rows"] == 9 and "1 hidden row like the others: 5." in rows and "others: B." in columns


@pytest.mark.parametrize("version", [114, 118])
def test_a_stata_file_is_refused_by_name(server, version):
    with pytest.raises(RefusedError, match="Stata"):
        server.post("/v1/datasets", written(FRAME[["dose", "y"]].to_stata, version=version))
