//! What the reader assumes about the header and the cells of delimited text.

use serde_json::{Value, json};

use super::{assert_lacks, assert_warns};
use crate::support::Server;
use crate::support::tables::repeated;

/// In `lines`, ` / ` separates the lines.
fn upload(server: &Server, query: &str, lines: &str) -> Value {
    server.try_upload(query, repeated(lines, 1)).json()
}

fn column(server: &Server, dataset: &Value, name: &str) -> Value {
    server.rows(dataset).iter().map(|row| row[name].clone()).collect()
}

#[test]
fn a_first_line_of_data_is_kept_as_a_row() {
    let server = Server::start();
    let file = "1,5,a / 2,6,b / 3,7,a";
    let guessed = upload(&server, "", file);
    assert_warns(&guessed, "no_header", &["first line looks like data", "header=true"]);
    assert_eq!(column(&server, &guessed, "column_1"), json!([1, 2, 3]));
    assert_lacks(&upload(&server, "header=false", file), "no_header");
    assert_lacks(&upload(&server, "", &format!("x,z,y / {file}")), "no_header");
}

#[test]
fn a_repeated_name_gets_a_suffix() {
    let server = Server::start();
    let dataset = upload(&server, "", "x,x,y / 1,5,a / 2,6,b");
    assert_warns(&dataset, "duplicate_names", &["repeat", "\"x_2\""]);
    assert_eq!(column(&server, &dataset, "x_2"), json!([5, 6]));
    assert_lacks(&upload(&server, "", "x,z,y / 1,5,a / 2,6,b"), "duplicate_names");
}

#[test]
fn a_header_without_a_name_for_the_row_numbers_is_shifted() {
    let server = Server::start();
    let rows = "1,50,a / 2,61,b / 3,47,a / 4,38,b";
    let dataset = upload(&server, "", &format!("age,y / {rows}"));
    assert_warns(&dataset, "row_numbers", &["one cell short", "first column"]);
    assert_eq!(column(&server, &dataset, "age"), json!([50, 61, 47, 38]));
    assert_lacks(&upload(&server, "", &format!("n,age,y / {rows}")), "row_numbers");
}

#[test]
fn an_ambiguous_number_takes_the_decimal_mark_of_the_other_columns() {
    let server = Server::start();
    let file = "dose;price;y / 0,5;1,234;a / 2,25;7;b";
    let dataset = upload(&server, "", file);
    assert_warns(&dataset, "assumed_decimal_mark", &["\"price\"", "\"1,234\" read as 1.234"]);
    assert_eq!(column(&server, &dataset, "price"), json!([1.234, 7]));
    assert_lacks(&upload(&server, "decimal=comma", file), "assumed_decimal_mark");
}

#[test]
fn points_and_commas_in_one_column_are_both_decimal_marks() {
    let server = Server::start();
    let dataset = upload(&server, "", "dose;y / 1.5;a / 2,5;b");
    assert_warns(&dataset, "mixed_decimal_marks", &["\"dose\"", "\"2,5\""]);
    assert_eq!(column(&server, &dataset, "dose"), json!([1.5, 2.5]));
    assert_lacks(&upload(&server, "", "dose;y / 1,5;a / 2,5;b"), "mixed_decimal_marks");
}

#[test]
fn cells_that_contradict_an_option_overrule_it() {
    let server = Server::start();
    let numbers = "dose;y / 1,5;a / 1,234;b";
    let dataset = upload(&server, "decimal=point", numbers);
    assert_warns(&dataset, "option_overruled", &["\"dose\"", "`decimal`"]);
    assert_eq!(column(&server, &dataset, "dose"), json!([1.5, 1.234]));
    assert_lacks(&upload(&server, "decimal=comma", numbers), "option_overruled");

    let dates = "seen,y / 31/01/2024,a / 01/02/2024,b";
    let dataset = upload(&server, "dates=mdy", dates);
    assert_warns(&dataset, "option_overruled", &["\"seen\"", "\"31/01/2024\"", "`dates`"]);
    assert_eq!(column(&server, &dataset, "seen"), json!(["2024-01-31", "2024-02-01"]));
    assert_lacks(&upload(&server, "dates=dmy", dates), "option_overruled");
}

#[test]
fn percentages_become_fractions() {
    let server = Server::start();
    let dataset = upload(&server, "", "share,y / 15%,a / 40%,b");
    assert_warns(&dataset, "percent_as_fraction", &["\"share\"", "percentages"]);
    assert_eq!(column(&server, &dataset, "share"), json!([0.15, 0.4]));
    assert_lacks(&upload(&server, "", "share,y / 0.15,a / 0.4,b"), "percent_as_fraction");
}

#[test]
fn two_digit_years_are_given_a_century() {
    let server = Server::start();
    let dataset = upload(&server, "", "born,y / 31/01/68,a / 28/02/69,b");
    assert_warns(&dataset, "short_years", &["\"born\"", "\"31/01/68\"", "1969 to 2068"]);
    assert_eq!(column(&server, &dataset, "born"), json!(["2068-01-31", "1969-02-28"]));
    assert_lacks(&upload(&server, "", "born,y / 31/01/1968,a / 28/02/1969,b"), "short_years");
}

#[test]
fn grades_with_a_recurring_word_are_a_category() {
    let server = Server::start();
    let file = repeated("children,y / 0,a / 1,b / 2,a / 3+,b", 3);
    let dataset = server.upload(&file);
    assert_warns(&dataset, "mixed_column", &["\"children\"", "\"0\"", "\"3+\""]);
    assert_eq!(dataset["columns"][0]["type"], "category");
    assert_lacks(&server.upload(file.replace('+', "")), "mixed_column");
}

#[test]
fn numbers_with_an_unknown_unit_are_a_category() {
    let server = Server::start();
    let file = "weight,y / 61 kg,a / 75 kg,b / 90 kg,a";
    let dataset = upload(&server, "", file);
    assert_warns(&dataset, "numbers_as_text", &["\"weight\"", "\"61 kg\"", "unit"]);
    assert_eq!(dataset["columns"][0]["type"], "category");
    assert_lacks(&upload(&server, "", &file.replace(" kg", "")), "numbers_as_text");
}
