//! Cells as people write them, and what a refusal advises.

use itertools::Itertools;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
use serde_json::{Value, json};

use crate::support::tables::repeated;
use crate::support::{Server, codes};

fn column(server: &Server, query: &str, file: impl AsRef<[u8]>, name: &str) -> Value {
    server.rows(&server.try_upload(query, file).json()).iter().map(|row| row[name].clone()).collect()
}

fn query_of(options: &[(&str, &str)]) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(options).finish()
}

#[test]
fn one_refusal_lists_every_doubt_and_its_advice_reads_the_file() {
    let server = Server::start();
    let rows = (1..=12).map(|n| format!("{n}.5;{n}.25;0{}/02/2024;{n}%;a", n % 9 + 1)).join("\n");
    let file = format!("dose;bmi;seen;share;y\n{rows}\npending;NA;01/02/2024;5%;b\n2.5;n.d.;01/02/2024;20;b\n7;8\n");
    let refusal = server.try_upload("", &file);
    refusal.refused(422, "ragged_line", &["Line 16", "Line 14", "pending", "Line 15", "n.d.", "\"seen\"", "\"share\""]);

    let problem: Value = serde_json::from_slice(&refusal.bytes).unwrap();
    let advice = problem["detail"].as_str().unwrap().split_once("as it is, pass ").unwrap().1.trim_end_matches('.');
    let options = advice.split(" and ").map(|option| option.trim_end_matches(" (or mdy)").split_once('=').unwrap());
    let rows = server.rows(&server.try_upload(&query_of(&options.collect_vec()), &file).json());
    assert_eq!(
        json!(rows[12..]),
        json!([
            {"dose": null, "bmi": null, "seen": "2024-02-01", "share": "5%", "y": "b"},
            {"dose": 2.5, "bmi": null, "seen": "2024-02-01", "share": "20", "y": "b"},
        ])
    );
}

#[test]
fn codes_that_mix_digits_with_letters_are_codes() {
    let server = Server::start();
    for (others, kind) in [(["PC 17599", "A/5 21171", "SC/PARIS 2149"], "text"), (["V57", "E885", "V45"], "text")] {
        let cells = (0..40).map(|n| (250 + 997 * n).to_string()).chain(others.map(str::to_owned));
        let dataset = server.upload(format!("ticket,y\n{}", cells.map(|cell| format!("{cell},a\n")).join("")));
        assert_eq!((&dataset["columns"][0]["type"], codes(&dataset)), (&json!(kind), vec!["codes_as_text"]));
    }
    let weights = (0..40).map(|n| format!("{},a\n", 50 + n)).join("");
    server.try_upload("", format!("kg,y\n{weights}7O,b\n")).refused(422, "not_a_number", &["7O", "Line 42"]);
}

#[test]
fn also_missing_adds_to_the_usual_spellings_and_missing_says_that_it_replaces_them() {
    let server = Server::start();
    let file = "a,b,kind\n1,99,x\n99,2,NA\nNA,3,99\n";
    let read = |option, value| json!(server.rows(&server.try_upload(&query_of(&[(option, value)]), file).json())[..2]);
    assert_eq!(
        read("also_missing", "99"),
        json!([{"a": 1, "b": null, "kind": "x"}, {"a": null, "b": 2, "kind": null}])
    );
    assert_eq!(
        read("also_missing", r#"{"a": [99]}"#),
        json!([{"a": 1, "b": 99, "kind": "x"}, {"a": null, "b": 2, "kind": null}])
    );
    assert_eq!(
        read("missing", r#"{"kind": []}"#),
        json!([{"a": 1, "b": 99, "kind": "x"}, {"a": 99, "b": 2, "kind": "NA"}])
    );
    assert_eq!(codes(&server.try_upload("missing=-999", "kind,y\nx,a\nNA,b\n").json()), ["usual_missing_replaced"]);
    let unknown = query_of(&[("also_missing", r#"{"knid": ["x"]}"#)]);
    server.try_upload(&unknown, file).refused(422, "unknown_column", &["also_missing", "kind"]);

    let dataset = server.try_upload("also_missing=-1", repeated("x,y / 1,a / 2,a / -1,b / NA,b", 10)).json();
    let trained = server.train_on(&dataset, json!({}));
    assert_eq!(trained.labels(json!([{"x": -1}, {"x": "-1.0"}, {"x": "n/a"}, {"x": 2}])), ["b", "b", "b", "a"]);
}

#[test]
fn a_numeric_level_has_one_spelling_and_leading_zeros_count() {
    let server = Server::start();
    let file = repeated("plan,y / 2,a / 2.0,a / 7,b / 007,c / 2.50,d", 10);
    let dataset = server.try_upload("types=plan:category", &file).json();
    assert_eq!((&dataset["columns"][0]["levels"], codes(&dataset)), (&json!(4), vec!["merged_levels"]));
    let cells = json!([2, 2.0, "2", "2.00", 7.0, "7", "007", 2.5, "2.5"]);
    let rows = cells.as_array().unwrap().iter().map(|cell| json!({"plan": cell})).collect_vec();
    assert_eq!(server.train_on(&dataset, json!({})).labels(rows).concat(), "aaaabbcdd");
    assert_eq!(server.try_upload("types=plan:text", &file).json()["columns"][0]["levels"], 5);
}

#[test]
fn a_reading_past_a_detection_limit_counts_as_that_limit_with_a_warning() {
    let server = Server::start();
    let file = "crp;y\n<0,6;a\n1,5;a\n12;a\n≥ 900;b\n>900;b\n450;b\n";
    assert_eq!(column(&server, "", file, "crp"), json!([0.6, 1.5, 12, 900, 900, 450]));
    assert_eq!(codes(&server.upload(file)), ["detection_limit"]);

    let trained = server.train(repeated("crp,y / 1.5,low / 800,high", 10), json!({}));
    let predictions = trained.predict(json!([{"crp": ">=800"}, {"crp": "<1.5"}]));
    assert_eq!([&predictions[0]["label"], &predictions[1]["label"]], ["high", "low"]);
    assert!(predictions.iter().all(|prediction| codes(prediction) == ["detection_limit"]));
    assert_eq!(column(&server, "", repeated("egfr,y / 45,a / >60,b / 21,a / >60,b", 5), "egfr")[1], 60);
    assert_eq!(column(&server, "", repeated("n,y / 1,a / 2,a / >3,b", 2), "n")[2], ">3");
}

#[test]
fn the_calendars_end_spreadsheet_errors_and_na_are_what_they_seem() {
    let server = Server::start();
    let file = "ends,sum,region\n9999-12-31,#SPILL!,NA\n2024-01-31,#CALC!,\n2024-02-01,3,EMEA\n";
    assert_eq!(column(&server, "", file, "ends"), json!(["9999-12-31", "2024-01-31", "2024-02-01"]));
    assert_eq!(column(&server, "", file, "sum"), json!([null, null, 3]));
    assert_eq!(codes(&server.upload(file)), ["na_beside_blanks"]);
}

#[test]
fn a_message_about_a_workbook_quotes_the_cell_as_it_looks_and_names_its_row() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write(1, 0, "Trial results").unwrap().write_row(3, 0, ["dose", "y"]).unwrap();
    for row in 4..20 {
        sheet.write(row, 0, f64::from(row) / 4.0).unwrap().write(row, 1, "two\nlines").unwrap();
    }
    let day = ExcelDateTime::from_ymd(2024, 3, 1).unwrap();
    sheet.write_with_format(11, 0, day, &Format::new().set_num_format("d-mmm")).unwrap();
    Server::start().try_upload("", workbook.save_to_buffer().unwrap()).refused(
        422,
        "not_a_number",
        &["Row 12", "2024-03-01"],
    );
}

#[test]
fn rows_of_units_or_types_are_left_out_with_a_warning() {
    let server = Server::start();
    let rows = (1..9).map(|n| format!("{n}.5,{n},{}\n", ["a", "b"][n % 2])).join("");
    for below in
        ["float64,int64,object", "<dbl>,<int>,<chr>", "mg,years,\nnumeric,integer,string", "mg/dL,years,1", "-,-,"]
    {
        let dataset = server.upload(format!("dose,age,y\n{below}\n{rows}"));
        let last = *codes(&dataset).last().unwrap();
        assert!(dataset["rows"] == 8 && ["unit_rows", "two_header_rows"].contains(&last), "{below}: {dataset}");
        assert_eq!(server.rows(&dataset)[0], json!({"dose": 1.5, "age": 1, "y": "b"}));
    }
}

#[test]
fn text_in_an_unnamed_encoding_is_read_with_a_warning() {
    use encoding_rs::{
        EUC_KR, GBK, KOI8_U, SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252, WINDOWS_1253, WINDOWS_1254,
    };
    let server = Server::start();
    for (encoding, words) in [
        (WINDOWS_1251, ["Москва", "Нижний Новгород"]),
        (KOI8_U, ["Москва", "Нижний Новгород"]),
        (WINDOWS_1253, ["Αθήνα", "Θεσσαλονίκη"]),
        (SHIFT_JIS, ["東京", "名古屋"]),
        (SHIFT_JIS, ["男", "女"]),
        (GBK, ["北京", "上海"]),
        (EUC_KR, ["서울", "부산"]),
        (WINDOWS_1252, ["Crème", "Hélène"]),
        (WINDOWS_1250, ["Łódź", "Wrocław"]),
        (WINDOWS_1254, ["Eskişehir", "Diyarbakır"]),
        (WINDOWS_1252, ["þýðing", "Guðrún"]),
    ] {
        let text = repeated(&format!("n,word / 1,{} / 2,{}", words[0], words[1]), 20);
        let dataset = server.upload(encoding.encode(&text).0);
        let rows = server.rows(&dataset);
        assert_eq!([&rows[0]["word"], &rows[1]["word"]], words, "{}", encoding.name());
        assert_eq!(codes(&dataset), ["guessed_encoding"]);
        assert!(dataset["warnings"].to_string().contains(words[0]), "{dataset}");
    }
    let short_words = repeated("Пол;Возраст;Курит / муж;30;да / жен;41;нет", 50);
    assert_eq!(server.upload(WINDOWS_1251.encode(&short_words).0)["columns"][0]["name"], "Пол");
}

#[test]
fn one_short_line_does_not_change_the_delimiter() {
    let file = repeated("Date;Text;Amount / 31.01.2024;Shop 1;-3,50", 30) + "Saldo;1234,00\n";
    Server::start().try_upload("", file).refused(422, "ragged_line", &["Line 32", "\";\""]);
}

#[test]
fn dates_are_read_as_sas_writes_them() {
    let server = Server::start();
    let dataset = server.upload("born,seen,y\n16MAR39,17DEC1995:08:30:00,a\n1jan99,01FEB96:00:00:00.000,b\n");
    let rows = server.rows(&dataset);
    assert_eq!([&rows[0]["born"], &rows[1]["born"]], ["2039-03-16", "1999-01-01"]);
    assert_eq!([&rows[0]["seen"], &rows[1]["seen"]], ["1995-12-17T08:30:00Z", "1996-02-01T00:00:00Z"]);
    let warnings = server.upload("born,y\n16MAR68,a\n16MAR70,b\n")["warnings"].to_string();
    assert!(warnings.contains("1 row in the future") && warnings.contains("2068-03-16"), "{warnings}");
}

#[test]
fn only_a_unit_gets_the_advice_to_move_it() {
    let server = Server::start();
    let is_advised = |cells: &str| {
        let dataset =
            server.upload(format!("x,y\n{}", cells.split('|').map(|cell| format!("{cell},a\n")).collect::<String>()));
        dataset["warnings"].to_string().contains("Move the unit")
    };
    assert!(["12 kg|70 kg|81 kg", "5mg|10mg|20mg", "3m|4m|9m"].into_iter().all(is_advised));
    let others = [
        "17-Apr|18-Apr|19-Apr",
        "17 Apr|3 Apr|9 Apr",
        "2b|3b|4b",
        "1a|2b|3c",
        "7590-VHVEG|5575-GNVDE|3668-QPYBK",
        "75VH|55GN|36QP",
        "4th|5th|6th",
    ];
    assert_eq!(others.into_iter().find(|cells| is_advised(cells)), None);
}

#[test]
fn a_row_number_stays_one_with_a_blank_a_code_or_a_repeat() {
    let server = Server::start();
    for (name, odd) in [("Case No.", ""), ("serial", ""), ("serial", "-1"), ("serial", "1007")] {
        let lines = (0..200)
            .map(|row| format!("{},{}\n", if row == 5 { odd.to_owned() } else { (1000 + row).to_string() }, row % 7));
        let columns = &server.upload(format!("{name},grade\n{}", lines.collect::<String>()))["columns"];
        assert!(columns[0]["identifier"] == true && columns[1]["identifier"].is_null(), "{name} with {odd:?}");
    }
}
