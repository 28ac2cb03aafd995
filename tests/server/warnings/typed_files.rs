//! What the reader leaves out or converts in workbooks and Arrow files.

use std::sync::Arc;

use arrow_array::{ArrayRef, DurationMillisecondArray, Int64Array, RecordBatch, StringArray, Time32SecondArray};
use rust_xlsxwriter::{Workbook, Worksheet};
use serde_json::json;

use super::{assert_lacks, assert_warns};
use crate::support::Server;

fn sheet(name: &str, rows: u32) -> Worksheet {
    let mut sheet = Worksheet::new();
    sheet.set_name(name).unwrap().write_row(0, 0, ["age", "dose", "y"]).unwrap();
    for row in 1..=rows {
        sheet.write_row(row, 0, [30 + row, row % 3, row % 2]).unwrap();
    }
    sheet
}

fn xlsx(sheets: impl IntoIterator<Item = Worksheet>) -> Vec<u8> {
    let mut workbook = Workbook::new();
    sheets.into_iter().for_each(|sheet| workbook.push_worksheet(sheet));
    workbook.save_to_buffer().unwrap()
}

/// The column `wait`, and a label `y` that is "late" in the second half of the rows.
fn arrow(wait: ArrayRef) -> Vec<u8> {
    let labels = (0..wait.len()).map(|row| if 2 * row < wait.len() { "early" } else { "late" });
    let labels: ArrayRef = Arc::new(StringArray::from_iter_values(labels));
    let batch = RecordBatch::try_from_iter([("wait", wait), ("y", labels)]).unwrap();
    let mut writer = arrow_ipc::writer::FileWriter::try_new(Vec::new(), &batch.schema()).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

#[test]
fn the_sheets_that_were_not_read_are_named() {
    let server = Server::start();
    let file = xlsx([sheet("Pilot", 2), sheet("Trial", 6)]);
    let dataset = server.upload(&file);
    assert_warns(&dataset, "other_sheets", &["fullest sheet, \"Trial\"", "`sheet` for \"Pilot\""]);
    assert_eq!(server.rows(&dataset).len(), 6);
    assert_lacks(&server.try_upload("sheet=Pilot", &file).json(), "other_sheets");
    assert_lacks(&server.upload(xlsx([Worksheet::new(), sheet("Trial", 6)])), "other_sheets");
}

#[test]
fn hidden_rows_and_columns_are_read_and_named() {
    let server = Server::start();
    let hiding = |row: u32, column: u16| {
        let mut sheet = sheet("Trial", 6);
        sheet.set_row_hidden(row).unwrap().set_column_hidden(column).unwrap();
        server.upload(xlsx([sheet]))
    };
    let inside_the_table = hiding(3, 1);
    assert_warns(&inside_the_table, "hidden_rows", &["1 hidden row", ": 4."]);
    assert_warns(&inside_the_table, "hidden_columns", &["1 hidden column", ": B."]);
    let outside_the_table = hiding(20, 9);
    assert_lacks(&outside_the_table, "hidden_rows");
    assert_lacks(&outside_the_table, "hidden_columns");
    assert_eq!(server.rows(&inside_the_table), server.rows(&outside_the_table));
}

#[test]
fn a_column_that_cannot_be_converted_is_missing() {
    let server = Server::start();
    let times = |hours: [i32; 2]| arrow(Arc::new(Time32SecondArray::from_iter_values(hours.map(|hour| 3600 * hour))));
    let dataset = server.upload(times([9, 25]));
    assert_warns(&dataset, "unreadable_column", &["\"wait\"", "missing"]);
    assert_eq!(dataset["columns"][0]["missing"], 2);
    assert_lacks(&server.upload(times([9, 23])), "unreadable_column");
}

#[test]
fn a_model_of_plain_numbers_reads_durations_in_the_unit_of_their_file() {
    let server = Server::start();
    let milliseconds = || (0..40).map(|row| 1000 * (row / 4));
    let numbers = arrow(Arc::new(Int64Array::from_iter_values(milliseconds())));
    let durations = arrow(Arc::new(DurationMillisecondArray::from_iter_values(milliseconds())));
    let request = json!({"algorithm": "hyperplane"});

    let of_numbers = server.train(&numbers, request.clone());
    let [for_numbers, for_durations] = [&numbers, &durations].map(|file| of_numbers.predict_file("", file).json());
    assert_warns(&for_durations, "duration_as_count", &["\"wait\"", "training had plain numbers"]);
    assert_eq!(for_durations["predictions"], for_numbers["predictions"]);
    assert_eq!(for_durations["predictions"][39]["label"], "late");
    assert_lacks(&for_numbers, "duration_as_count");
    assert_lacks(&server.train(&durations, request).predict_file("", &durations).json(), "duration_as_count");
}
