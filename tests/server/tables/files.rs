//! Formats, options and limits of the reader, through upload, training and predict.

use std::sync::Arc;

use itertools::Itertools;
use parquet::data_type::{BoolType, ByteArrayType, FloatType, Int32Type, Int64Type};
use parquet::file::writer::SerializedFileWriter;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
use serde_json::{Value, json};

use crate::support::host::gzip;
use crate::support::tables::{generated, repeated, to_csv};
use crate::support::{Server, codes};

fn clean_rows() -> Vec<Value> {
    let row = |n: u8| {
        json!({
            "dose": (n != 3).then(|| f64::from(1000 + 7 * u32::from(n)) / 1000.0),
            "seen": format!("2024-01-{:02}", n + 1),
            "zip": format!("00{}", n % 3),
            "ok": n.is_multiple_of(2),
            "y": if n < 12 { "a" } else { "b" },
        })
    };
    (0..24).map(row).collect()
}

fn workbook(rows: &[Value]) -> Vec<u8> {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().set_name("Notes").unwrap().write(0, 0, "See the next sheet").unwrap();
    let sheet = workbook.add_worksheet().set_name("Data").unwrap();
    sheet.write(0, 1, "Trial results").unwrap().write_row(2, 1, rows[0].as_object().unwrap().keys()).unwrap();
    for (row, cells) in (3..).zip(rows) {
        for (column, cell) in (1..).zip(cells.as_object().unwrap().values()) {
            match cell {
                Value::String(date) if date.contains('-') => sheet.write_with_format(
                    row,
                    column,
                    ExcelDateTime::parse_from_str(date).unwrap(),
                    &Format::new().set_num_format("dd/mm/yy"),
                ),
                Value::String(text) => sheet.write(row, column, text),
                Value::Bool(truth) => sheet.write(row, column, *truth),
                number => sheet.write(row, column, number.as_f64()),
            }
            .unwrap();
        }
    }
    workbook.save_to_buffer().unwrap()
}

fn parquet(rows: &[Value]) -> Vec<u8> {
    let schema = "message rows { optional float dose; required int64 seen (TIMESTAMP(NANOS,false)); required binary \
        zip (STRING); required boolean ok; required binary y (STRING); required int32 born (DATE); }";
    let settings = parquet::file::properties::WriterProperties::builder()
        .set_compression(parquet::basic::Compression::SNAPPY)
        .build();
    let mut writer = SerializedFileWriter::new(
        Vec::new(),
        Arc::new(parquet::schema::parser::parse_message_type(schema).unwrap()),
        Arc::new(settings),
    )
    .unwrap();
    let mut group = writer.next_row_group().unwrap();
    let cells = |name: &'static str| rows.iter().map(move |row| &row[name]);
    for name in ["dose", "seen", "zip", "ok", "y", "born"] {
        let mut column = group.next_column().unwrap().unwrap();
        match name {
            "dose" => column.typed::<FloatType>().write_batch(
                &cells(name).filter_map(|cell| Some(cell.as_f64()? as f32)).collect_vec(),
                Some(&cells(name).map(|cell| i16::from(!cell.is_null())).collect_vec()),
                None,
            ),
            "seen" => column.typed::<Int64Type>().write_batch(
                &(19_723..19_747).map(|day| day * 86_400_000_000_000).collect_vec(),
                None,
                None,
            ),
            "ok" => {
                column.typed::<BoolType>().write_batch(&cells(name).map(|cell| *cell == true).collect_vec(), None, None)
            }
            "born" => column.typed::<Int32Type>().write_batch(&[-1; 24], None, None),
            _ => column.typed::<ByteArrayType>().write_batch(
                &cells(name).map(|cell| cell.as_str().unwrap().into()).collect_vec(),
                None,
                None,
            ),
        }
        .unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn every_format_gives_the_same_rows_the_same_rules_and_the_same_predictions() {
    let server = Server::start();
    let rows = clean_rows();
    let request = json!({"target": "y", "algorithm": "hypercube"});
    let clean = server.train(to_csv(&rows), request.clone());
    let json_lines = rows
        .iter()
        .map(|row| {
            json!(
                row.as_object()
                    .unwrap()
                    .iter()
                    .filter(|(_, cell)| !cell.is_null())
                    .collect::<indexmap::IndexMap<_, _>>()
            )
        })
        .join("\n");
    for (format, file) in [
        ("json", json!(rows).to_string().into_bytes()),
        ("json", json!({"rows": rows}).to_string().into_bytes()),
        ("json", gzip(&json_lines)),
        ("json", json_lines.into_bytes()),
        ("csv", gzip(to_csv(&rows))),
        ("xlsx", workbook(&rows)),
        ("parquet", parquet(&rows)),
    ] {
        let dataset = server.upload(&file);
        let mut read = server.rows(&dataset);
        read.iter_mut()
            .filter_map(|row| row.as_object_mut().unwrap().remove("born"))
            .for_each(|born| assert_eq!(born, "1969-12-31"));
        assert_eq!((&dataset["dialect"]["format"], read), (&json!(format), clean.training_rows()));
        assert_eq!(server.train_on(&dataset, request.clone()).rules(), clean.rules(), "{format}");
        assert_eq!(clean.predict_file("", &file).json()["predictions"], json!(clean.predict(&rows)), "{format}");
    }
}

#[test]
fn a_cell_merged_downward_counts_in_each_of_its_rows() {
    let server = Server::start();
    let plain = Format::new();
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    for (rows, columns, text) in [
        ((0, 0), (0, 3), "Trial results"),
        ((1, 2), (0, 0), "site"),
        ((1, 1), (1, 2), "dose"),
        ((1, 2), (3, 3), "y"),
        ((3, 4), (0, 0), "north, upper"),
        ((4, 6), (3, 3), "b"),
    ] {
        sheet.merge_range(rows.0, columns.0, rows.1, columns.1, text, &plain).unwrap();
    }
    sheet.write_row(2, 1, ["low", "high"]).unwrap().write(3, 3, "a").unwrap();
    sheet.write_row_matrix(3, 1, [[1, 2], [3, 4], [5, 6]]).unwrap().write_row(7, 1, [7, 8]).unwrap();
    let rows = server.rows(&server.upload(workbook.save_to_buffer().unwrap()));
    assert_eq!(
        json!(rows),
        json!([
            {"site": "north, upper", "low": 1, "high": 2, "y": "a"},
            {"site": "north, upper", "low": 3, "high": 4, "y": "b"},
            {"site": null, "low": 5, "high": 6, "y": "b"},
            {"site": null, "low": 7, "high": 8, "y": null},
        ])
    );
}

#[test]
fn a_damaged_or_foreign_file_is_refused_by_name() {
    let server = Server::start();
    let rows = clean_rows();
    for (file, named) in [(workbook(&rows), "xlsx"), (parquet(&rows), "Parquet"), (gzip(to_csv(&rows)), "gzip")] {
        server.try_upload("", &file[..file.len() / 2]).refused(422, "damaged_file", &[named]);
    }
    server.try_upload("", b"\xD0\xCF\x11\xE0rest").refused(422, "unsupported_format", &["Excel"]);
    server.try_upload("", "// saved\n[\n{\"a\": 1}\n]").refused(422, "malformed_json", &["comment"]);
    for (start, named) in [(&b"$FL2@(#) SPSS"[..], "SPSS"), (b"HEADER RECORD*******LIBRARY", "SAS")] {
        server.try_upload("", start).refused(422, "unsupported_format", &[named]);
    }
    server.try_upload("", "[{\"a\": 1},\n{\"a\": }]").refused(422, "malformed_json", &["line 2"]);
    server.try_upload("encoding=utf-8", b"name,y\nJos\xC3\xA9,a\nRen\xC3\xA9e,b\nZo\xC3,a\n").refused(
        422,
        "bad_encoding",
        &["Line 4", "encoding"],
    );
    let unmarked: Vec<u8> = "x,y\n1,a\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    server.try_upload("", &unmarked).refused(422, "bad_encoding", &["Line 1", "encoding"]);
    assert_eq!(server.try_upload("encoding=utf-16le", &unmarked).status, 201);
    server.try_upload("sheet=Date", workbook(&rows)).refused(422, "invalid_parameter", &["Did you mean \"Data\""]);
}

#[test]
fn a_parquet_file_that_aborts_its_reader_costs_only_that_request() {
    // Thrift's compact form, in which a dictionary page's header is field 7 and starts with its count.
    let mut false_count = parquet(&clean_rows());
    let count = false_count.windows(2).position(|pair| pair == b"\x4C\x15").unwrap() + 2;
    false_count.splice(count..=count, *b"\xFE\xFF\xFF\xFF\x0F");

    // A schema of 2^17 elements: a root, groups that each hold the next, and one column.
    let groups = b"\x35\x00\x18\x01g\x15\x02\x00".repeat((1 << 17) - 2);
    let root = b"\x15\x02\x19\xFC\x80\x80\x08\x48\x01r\x15\x02\x00";
    let footer = [root, &groups[..], b"\x15\x02\x25\x00\x18\x01x\x00\x16\x00\x19\x0C\x00"].concat();
    let too_deep = [b"PAR1\x15", &footer[..], &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat();

    let server = Server::start();
    for file in [false_count, too_deep] {
        server.try_upload("", file).refused(422, "damaged_file", &["Parquet", "too much memory"]);
    }
    assert_eq!(server.try_upload("", parquet(&clean_rows())).status, 201);
}

#[test]
fn limits_on_a_parquet_file_are_refused_by_name() {
    let file = parquet(&clean_rows());
    Server::with(&["--max-rows", "23"]).try_upload("", &file).refused(422, "too_many_rows", &["23"]);
    Server::with(&["--max-columns", "5"]).try_upload("", &file).refused(422, "too_many_columns", &["5"]);
}

#[test]
fn each_decision_is_reported_and_can_be_overridden() {
    let server = Server::start();
    let file = b"preis;tag;zip;y\n1,5 \x80;31/01/2024;10115;a\n2 \x80;01/02/2024;-999;b\n";
    let dataset = server.upload(file);
    assert_eq!(
        dataset["dialect"],
        json!({"format": "csv", "delimiter": ";", "header": true, "encoding": "windows-1252", "skipped_rows": 0})
    );
    assert_eq!(
        [
            &dataset["columns"][0]["decimal"],
            &dataset["columns"][0]["unit"],
            &dataset["columns"][1]["dates"],
            &dataset["columns"][1]["max"]
        ],
        ["comma", "€", "dmy", "2024-02-01"]
    );
    for (query, file, first_row) in [
        ("types=zip:category&missing=-999", &b"zip,x\n10115,-999.0\n"[..], json!({"zip": "10115", "x": null})),
        ("missing=", b"y,x\nnull,1\n", json!({"y": "null", "x": 1})),
        ("decimal=comma&dates=mdy", b"x;day\n1,234;01/02/2024\n", json!({"x": 1.234, "day": "2024-01-02"})),
        ("header=true&delimiter=:", b"2023:2024\n5:6\n", json!({"2023": 5, "2024": 6})),
        ("header=false", b"red,big\n", json!({"column_1": "red", "column_2": "big"})),
        ("skip_rows=2&encoding=koi8-r", b"a,b\nc,d\nx,y\n1,\xC4\xC1\n", json!({"x": 1, "y": "да"})),
    ] {
        assert_eq!(server.rows(&server.try_upload(query, file).json())[0], first_row, "{query}");
    }
    let skipping = server.try_upload("bad_rows=skip", "x,y\n1,a\n2\n3,b\n4,b,c\n").json();
    assert!(
        skipping["rows"] == 2 && skipping["warnings"][0]["message"].as_str().unwrap().contains("line 3, line 5"),
        "{skipping}"
    );
}

#[test]
fn predict_reads_cells_as_training_did_and_refuses_what_could_be_misread() {
    let server = Server::start();
    let trained = server.train(repeated("sum;y / 900,50;low / 1.800;high", 10), json!({}));
    assert_eq!(trained.labels(json!([{"sum": "1.700"}, {"sum": 1.7}, {"sum": "1,700"}])), ["high", "low", "low"]);
    assert_eq!(trained.labels(json!([{"sum": "1700.5"}])), ["high"]);
    trained.try_predict("", json!([{"sum": "1.700"}, {"sum": "1700.5"}])).refused(422, "ambiguous_number", &["1700.5"]);
    assert_eq!(trained.predict_file("decimal=point", "sum\n1.700\n").json()["predictions"][0]["label"], "low");
    let plain = server.train(repeated("sum,y / 900.5,low / 1800,high", 10), json!({}));
    for cell in ["1,700", "17%"] {
        plain.try_predict("", json!([{"sum": cell}])).refused(422, "not_a_number", &[cell]);
    }
    let yes_no = server.train(repeated("Smoker,y / Yes,ill / No,well", 10), json!({}));
    assert_eq!(yes_no.labels(json!([{"Smoker": true}, {"smoker": "NO"}, {"Smoker": 1}])), ["ill", "well", "ill"]);
}

#[test]
fn rules_print_dates_as_dates() {
    let server = Server::start();
    let trained = server.train(repeated("joined,y / 30/01/2024,old / 31/01/2024,old / 01/02/2024,new", 10), json!({}));
    assert_eq!(trained.conditions(), ["joined >= 2024-02-01"]);
    assert_eq!(trained.labels(json!([{"joined": "2024-01-31T23:59:00"}, {"joined": "01/02/2024"}])), ["old", "new"]);
    trained.try_predict("", json!([{"joined": 45000}])).refused(422, "not_a_date", &["joined"]);
}

#[test]
fn identifiers_text_and_constants_stay_out_unless_asked_for() {
    let server = Server::start();
    let row = |n: usize| format!("{n},{},user-{n},1,{},{}\n", 100 + 7 * n, n * 37 % 11, ["yes", "no", ""][n / 30]);
    let dataset = server.upload(format!(",CustomerId,name,version,x,y\n{}", (0..65).map(row).join("")));
    let trained = server.train_on(&dataset, json!({}));
    assert!(
        trained.features().iter().all(|feature| *feature == "x")
            && codes(&trained.job).starts_with(&["unused_columns", "rows_without_target"]),
        "{}",
        trained.job
    );
    assert!(
        ["column_1", "CustomerId", "name", "version"]
            .iter()
            .all(|name| trained.job["warnings"][0]["message"].as_str().unwrap().contains(name))
    );
    assert_eq!(trained.job["warnings"][1]["message"], "Left out 5 rows without a target.");
    assert_eq!(server.train_on(&dataset, json!({"features": ["CustomerId"]})).features(), ["CustomerId"]);
}

#[test]
fn labels_that_differ_only_in_how_they_are_written_are_one_class() {
    let server = Server::start();
    for (table, classes) in
        [("x,y / 1,Ill / 2,ill  / 3,ill / 9,well", ["ill", "well"]), ("x,y / 1,1 / 2,1.0 / 9,0", ["0", "1"])]
    {
        let trained = server.train(repeated(table, 10), json!({}));
        assert!(
            trained.model["classes"] == json!(classes) && codes(&trained.job).contains(&"merged_labels"),
            "{}",
            trained.job
        );
    }
    server.try_submit(&server.upload(generated(1, 400, 2, |_, rng| rng.bool())), json!({"target": "x1"})).refused(
        422,
        "too_many_classes",
        &["x1", "regression"],
    );
}

#[test]
fn past_a_limit_comes_a_refusal_that_states_it() {
    let server =
        Server::with(&["--max-body-mb", "1", "--max-rows", "100", "--max-columns", "3", "--max-cell-bytes", "50"]);
    let large = repeated("x,y / 1,a", 300_000);
    server.send("POST", "/v1/datasets", &[("expect", "100-continue")], &large).refused(
        413,
        "body_too_large",
        &["1 MB"],
    );
    server.try_upload("", gzip(&large)).refused(413, "body_too_large", &["Unpacked"]);
    server.try_upload("", repeated("x,y / 1,a", 101)).refused(422, "too_many_rows", &["100"]);
    server.try_upload("", "a,b,c,d\n1,2,3,4\n").refused(422, "too_many_columns", &["3"]);
    server.try_upload("", format!("x,y\n1,{}\n", "a".repeat(51))).refused(422, "cell_too_long", &["Line 2", "50"]);
    assert_eq!(server.upload(repeated("x,y / 1,a", 100))["rows"], 100);
}
