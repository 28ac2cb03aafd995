use std::io::Write;

use fastrand::Rng;
use itertools::Itertools;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::diagnostics::{ErrorCode, Refusal, WarningCode};
use crate::testing::seeded;

/// A table as its names, its rows, and the codes of its warnings.
#[derive(Debug, PartialEq)]
struct Read(Vec<String>, Vec<Vec<Value>>, Vec<WarningCode>);

fn read_with(file: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Read, Refusal> {
    let upload = read(file.as_ref(), options)?;
    let columns = upload.columns.into_iter().map(PackedColumn::unpack).collect_vec();
    let rows =
        (0..upload.rows).map(|row| columns.iter().map(|column| column.field.to_json(column.values[row])).collect());
    Ok(Read(
        columns.iter().map(|column| column.field.name.clone()).collect(),
        rows.collect(),
        upload.warnings.into_iter().map(|warning| warning.code).collect(),
    ))
}

/// In a test's input, ` / ` separates the lines.
fn lines(text: &str) -> Result<Read, Refusal> {
    read_with(text.replace(" / ", "\n"), &ReadOptions::default())
}

/// The cells of a lone column beside a label, in a file with this delimiter.
fn column(delimiter: char, cells: &[&str]) -> Result<Value, Refusal> {
    let rows = cells.iter().map(|cell| format!("\"{cell}\"{delimiter}a\n")).join("");
    let options = ReadOptions { layout: Layout { header: Some(true), ..Layout::default() }, ..ReadOptions::default() };
    Ok(read_with(format!("x{delimiter}y\n{rows}"), &options)?.1.into_iter().map(|mut row| row.remove(0)).collect())
}

#[test]
fn the_table_is_found_whatever_stands_around_it() {
    let clean = lines("dose,age,y / 1.5,30,a / 2,41,b / 3,52,a").unwrap();
    for (file, warnings) in [
        ("TestFigures results /  / dose,age,y / 1.5,30,a / 2,41,b / 3,52,a", &[WarningCode::TitleRows][..]),
        (
            "TestFigures results,, / ,, / dose,age,y / 1.5,30,a / 2,41,b / 3,52,a / ,,",
            &[WarningCode::TitleRows, WarningCode::EmptyRows],
        ),
        ("Exported:,2024-01-31 / By:,the lab / dose,age,y / 1.5,30,a / 2,41,b / 3,52,a", &[WarningCode::TitleRows]),
        (
            "# made by a script, in 2024 / dose,age,y / 1.5,30,a / # a pause / 2,41,b / 3,52,a",
            &[WarningCode::TitleRows, WarningCode::TitleRows],
        ),
        ("Exported:,2024-01-31, / dose,age,y / 1.5,30,a / 2,41,b / 3,52,a", &[WarningCode::TitleRows]),
        ("sep=; / dose;age;y / 1,5;30;a / 2;41;b / 3;52;a", &[WarningCode::TitleRows]),
        (
            "dose,age,y / 1.5,30,a /  / Second site / dose,age,y / 2,41,b / 3,52,a",
            &[WarningCode::TitleRows, WarningCode::RepeatedHeader],
        ),
        ("dose,age,y / mg,years, / 1.5,30,a / 2,41,b / 3,52,a", &[WarningCode::TwoHeaderRows]),
        ("Inputs,,Outcome / dose,age,y / 1.5,30,a / 2,41,b / 3,52,a", &[WarningCode::TwoHeaderRows]),
        ("dose,age,y / 1.5,30,a / 2,41,b / 3,52,a / Total,123,", &[WarningCode::TotalsRow]),
        ("dose,age,y, / 1.5,30,a, / 2,41,b / 3,52,a,,", &[]),
        ("dose,age,y / 1.5,30,a, / 2,41,b, / 3,52,a,", &[]),
        (",dose,age,y / ,1.5,30,a / ,2,41,b / ,3,52,a", &[]),
        ("\"dose\", \"age\", \"y\" / 1.5, 30, \"a\" /    / 2, 41, \"b\" / 3, 52, \"a\"", &[]),
        ("  dose   age  y  /  1.5    30  a / 2 41 \"b\" / 3  52 a ", &[]),
    ] {
        let read = lines(file).unwrap_or_else(|refusal| panic!("{file}: {refusal}"));
        assert_eq!((&read.0, &read.1, read.2), (&clean.0, &clean.1, warnings.to_vec()), "{file}");
    }
}

#[test]
fn every_column_gets_a_name_of_its_own() {
    for (file, names) in [
        ("1,2,a / 3,4,b", &["column_1", "column_2", "column_3"][..]),
        ("red,yes / blue,no / red,no / blue,yes", &["column_1", "column_2"]),
        (",x,x,x_2,y / 0,1,2,3,a / 1,4,5,6,b", &["column_1", "x", "x_3", "x_2", "y"]),
        ("x,z,y / 1,7,8,a / 2,5,6,b / 3,5,7,b", &["column_1", "x", "z", "y"]),
        ("0,1,2 / 5,6,1 / 7,8,0", &["0", "1", "2"]),
        ("group,,label / p,1,a / q,2,b", &["group", "column_2", "label"]),
        (
            "left,,right,, / min,max,min,max,y / 1,2,3,4,a / 5,6,7,8,b",
            &["left min", "left max", "right min", "right max", "right y"],
        ),
    ] {
        assert_eq!(lines(file).unwrap().0, names, "{file}");
    }
}

#[test]
fn a_row_is_never_taken_for_a_title() {
    assert_eq!(lines("name,age,town,y / Ann,30,Oslo,a / Bo,,, / Cy,41,Rome,b").unwrap().1.len(), 3);
    assert_eq!(lines("7,,, / 1,2,3,a / 4,5,6,b").unwrap().1.len(), 3);
    for file in ["name,age,y / Ann,30,a / Bo / Cy,41,b", "dose / 1,5 / 2,5 / 3,25"] {
        assert_eq!(lines(file).unwrap_err().code, ErrorCode::RaggedLine, "{file}");
    }
}

#[test]
fn cells_mean_what_their_writers_meant() {
    for (delimiter, cells, meant) in [
        (';', &["1,5", "-2", "1.234,25", "1.000"][..], json!([1.5, -2, 1234.25, 1000])),
        (',', &["1,234.5", "12,000", "1,23,456"], json!([1234.5, 12000, 123456])),
        (',', &["45,000", "52,300"], json!([45000, 52300])),
        (',', &["1.234", "5.678"], json!([1.234, 5.678])),
        (';', &["1\u{A0}234,5", "1'000", "2 500 000"], json!([1234.5, 1000, 2500000])),
        (',', &["$1,200", "-$3.50", "($4)", "5"], json!([1200, -3.5, -4, 5])),
        (';', &["12,50 €", "3 €"], json!([12.5, 3])),
        (',', &["15%", "7.1 %", "0"], json!([0.15, 0.071, 0])),
        (',', &["1e-3", "2.5E+2", "−7", "8-", "+.5"], json!([0.001, 250, -7, -8, 0.5])),
        (
            ',',
            &["1", "NA", "n/a", "?", "-", "None", "#DIV/0!", "NaN", " "],
            json!([1, null, null, null, null, null, null, null, null]),
        ),
        (',', &["DE", "NA", "FR", "?"], json!(["DE", "NA", "FR", null])),
        (',', &["None", "Mild", "NA", "null"], json!(["None", "Mild", null, null])),
        (
            ',',
            &["true", "FALSE", "True", "true", "false", "false"],
            json!(["true", "false", "true", "true", "false", "false"]),
        ),
        (',', &["007", "7", "12"], json!(["007", "7", "12"])),
        (',', &["01", "09", "12"], json!([1, 9, 12])),
        (
            ',',
            &["12345678901234567891", "12345678901234567892"],
            json!(["12345678901234567891", "12345678901234567892"]),
        ),
        (',', &["0", "1", "2", "3+", "3+"], json!(["0", "1", "2", "3+", "3+"])),
        (',', &["Jose\u{301}", "José"], json!(["José", "José"])),
        (',', &["31/01/2024", "01/02/2024", ""], json!(["2024-01-31", "2024-02-01", null])),
        (',', &["1/31/24", "2/1/24"], json!(["2024-01-31", "2024-02-01"])),
        (
            ',',
            &["01.02.2024", "2024/2/1", "1 Feb 2024", "February 1, 2024", "01-Feb-24", "2024-02-01 00:00:00"],
            json!(vec!["2024-02-01"; 6]),
        ),
        (
            ',',
            &["2024-02-01T14:30:05+01:00", "2024-02-01 1:30 PM"],
            json!(["2024-02-01T13:30:05Z", "2024-02-01T13:30:00Z"]),
        ),
    ] {
        assert_eq!(column(delimiter, cells), Ok(meant), "{cells:?}");
    }
}

#[test]
fn an_ambiguous_cell_is_refused_with_its_line_its_column_and_the_way_out() {
    for (delimiter, cells, code, named) in [
        (';', &["12", "1,234"][..], ErrorCode::AmbiguousNumber, ["Line 3", "decimal=comma"]),
        (';', &["1.234", "980"], ErrorCode::AmbiguousNumber, ["Line 2", "decimal=point"]),
        (',', &["1.5", "2,5", "1,234"], ErrorCode::AmbiguousNumber, ["Line 3", r#"types={"x":"category"}"#]),
        (',', &["15%", "20"], ErrorCode::AmbiguousNumber, ["Line 3", "percent"]),
        (',', &["$5", "€6"], ErrorCode::NotANumber, ["Line 3", "unit"]),
        (',', &["1.5", "2.5", "about 3", "4"], ErrorCode::NotANumber, ["Line 4", r#"also_missing={"x":["about 3"]}"#]),
        (',', &["1.5", "2.5", "inf"], ErrorCode::NotANumber, ["Line 4", "largest"]),
        (',', &["01/02/2024", "03/04/2024"], ErrorCode::AmbiguousDate, ["Line 2", "dates=dmy"]),
        (',', &["31/01/2024", "01/31/2024"], ErrorCode::NotADate, ["Line 3", "order"]),
        (',', &["2024-01-05", "2024-02-30", "2024-03-01"], ErrorCode::NotADate, ["Line 3", "not a date"]),
    ] {
        let refusal = column(delimiter, cells).unwrap_err();
        assert!(
            refusal.code == code && named.iter().chain(&["\"x\""]).all(|name| refusal.detail.contains(name)),
            "{cells:?}: {refusal:?}"
        );
    }
}

#[test]
fn a_long_column_is_read_like_a_short_one() {
    let counts = (1..=400).map(|count| count.to_string()).collect_vec();
    let ending_in = |delimiter, last: &[&str]| {
        column(delimiter, &counts.iter().map(String::as_str).chain(last.iter().copied()).collect_vec())
            .map(|cells| cells[400].clone())
    };
    assert_eq!(ending_in(';', &["1.234", "0,5"]), Ok(json!(1234)));
    assert_eq!(ending_in(';', &["1,234", "0,5"]), Ok(json!(1.234)));
    assert_eq!(ending_in(',', &["007"]), Ok(json!("007")));
    assert_eq!(ending_in(';', &["1.234"]).unwrap_err().code, ErrorCode::AmbiguousNumber);
    assert!(ending_in(',', &["many"]).unwrap_err().detail.starts_with("Line 402"));
}

/// Cells as JSON, and the same table as a random program would save it.
fn random_file(rng: &mut Rng) -> (Read, Vec<u8>) {
    let delimiter = rng.choice([",", ";", "\t", "|", " "]).unwrap();
    let (mark, thousands) = if delimiter != "," && rng.bool() {
        (",", rng.choice(["", "."]).unwrap())
    } else {
        (".", rng.choice(["", ","]).unwrap())
    };
    let quotes_all = rng.bool();
    let missing = rng.choice(["", "NA", "?", "null"]).unwrap();
    let date_style = rng.u8(..4);
    let kinds = [0].into_iter().chain((0..rng.usize(1..6)).map(|_| rng.u8(..4))).collect_vec();
    let words = ["red", "dark blue", "a,b", "x;y|z", "say \"hi\"", "two\nlines", "café", "None"];
    // The first row settles the decimal mark and the order of dates, as some row of a real file does.
    let mut cell = |kind: u8, is_first: bool| match (kind, rng.i32(-3000..300_000), rng.i32(1..99)) {
        _ if kind != 0 && !is_first && rng.u8(..8) == 0 => (Value::Null, missing.to_owned()),
        (0, whole, cents) => {
            let grouped = if whole >= 1000 {
                format!("{}{thousands}{:03}", whole / 1000, whole % 1000)
            } else {
                whole.to_string()
            };
            (json!(format!("{whole}.{cents:02}").parse::<f64>().unwrap()), format!("{grouped}{mark}{cents:02}"))
        }
        (1, whole, _) => (json!(whole), whole.to_string()),
        (2, _, pick) => (json!(words[pick as usize % words.len()]), words[pick as usize % words.len()].to_owned()),
        (_, _, pick) => {
            let month = pick % 12 + 1;
            let day = if is_first { 28 } else { pick % 28 + 1 };
            let styles = [
                format!("2023-{month:02}-{day:02}"),
                format!("{day:02}/{month:02}/2023"),
                format!("{month}/{day}/2023"),
                format!("{day}.{month}.2023"),
            ];
            (json!(styles[0]), styles[usize::from(date_style)].clone())
        }
    };
    let rows = (0..12).map(|row| kinds.iter().map(|&kind| cell(kind, row == 0)).collect_vec()).collect_vec();
    let names = (0..kinds.len())
        .map(|column| format!("{} {column}", rng.choice(["size", "größe", "a, b"]).unwrap()))
        .collect_vec();

    let padding = if delimiter != "\t" && rng.u8(..4) == 0 { " " } else { "" };
    let trailer = if rng.u8(..4) == 0 { delimiter } else { "" };
    let quote = |text: &String| {
        if quotes_all || text.contains(delimiter) || text.contains(['"', '\n']) || (text.is_empty() && delimiter == " ")
        {
            format!("\"{}\"", text.replace('"', "\"\""))
        } else {
            text.clone()
        }
    };
    let line = |cells: Vec<&String>| cells.into_iter().map(quote).join(&format!("{delimiter}{padding}")) + trailer;
    let mut lines = [line(names.iter().collect())]
        .into_iter()
        .chain(rows.iter().map(|row| line(row.iter().map(|(_, text)| text).collect())))
        .collect_vec();
    for (at, extra) in [(7, lines[0].clone()), (4, String::new()), (0, "Report".to_owned())] {
        lines.splice(at..at, (rng.u8(..3) == 0).then_some(extra));
    }
    let line_end = rng.choice(["\n", "\r\n", "\r"]).unwrap();
    let text = lines.join(line_end) + &line_end.repeat(rng.usize(..3));
    let mut bytes = match rng.u8(..5) {
        0 => format!("\u{FEFF}{text}").into_bytes(),
        1 => format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        2 => format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        3 => encoding_rs::WINDOWS_1252.encode(&text).0.into_owned(),
        _ => text.into_bytes(),
    };
    if rng.u8(..6) == 0 {
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(&bytes).unwrap();
        bytes = packer.finish().unwrap();
    }
    (
        Read(
            names,
            rows.into_iter().map(|row| row.into_iter().map(|(value, _)| value).collect()).collect(),
            Vec::new(),
        ),
        bytes,
    )
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_random_table_in_a_random_dialect_reads_back_in_upload_and_in_predict(seed: u64) {
        let (written, bytes) = random_file(&mut Rng::with_seed(seed));
        let shown = String::from_utf8_lossy(&bytes).replace('\0', "");
        let uploaded = read_with(&bytes, &ReadOptions::default()).map(|read| (read.0, read.1));
        prop_assert_eq!(uploaded, Ok((written.0, written.1.clone())), "{:?}", shown);

        let columns = read(&bytes, &ReadOptions::default()).unwrap().columns;
        let fields = columns.iter().map(|column| column.field.with_format(None, None)).collect();
        let batch = only_batch(BatchReader { fields, id_column: None, keep_going: false, refused: Vec::new() }, &bytes).unwrap();
        let rows = (0..batch.rows).map(|row| batch.row(row).iter().zip(&columns).map(|(&cell, column)| column.field.to_json(cell)).collect_vec());
        prop_assert_eq!(rows.collect_vec(), written.1, "{:?}", shown);
    }

    #[test]
    fn a_damaged_file_is_read_or_refused_and_never_panics(seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let mut bytes = random_file(&mut rng).1;
        for _ in 0..rng.usize(1..12) {
            let at = rng.usize(..bytes.len());
            bytes.splice(at..(at + rng.usize(..3)).min(bytes.len() - 1), rng.choice(*b"\"\n\r,; 0-#{\xC3"));
        }
        match read_with(&bytes, &ReadOptions::default()) {
            Ok(read) => prop_assert!(read.0.iter().all_unique() && !read.1.is_empty()),
            Err(refusal) => prop_assert!(refusal.detail.ends_with('.')),
        }
    }
}

#[test]
fn a_last_row_called_total_is_left_out_only_if_it_is_one() {
    let rows = |last: &str| lines(&format!("cover,claims,y / partial,2,0 / none,5,1 / {last}")).unwrap().1.len();
    assert_eq!([rows("total,3,0"), rows("Total,7,1"), rows("Total,3.5,")], [3, 2, 2]);
}

#[test]
fn what_is_doubtful_about_a_file_is_said() {
    assert_eq!(lines("a,b,y / 1,,u / 2,,v").unwrap().2, [WarningCode::EmptyColumn]);
    assert_eq!(lines("n,town / 1,New York / 2,New\u{A0}York").unwrap().2, [WarningCode::SimilarLevels]);
    assert_eq!(lines("0,1,2 / 5,7,1 / 6,8,0").unwrap().2, [WarningCode::NumbersAsNames]);
    assert_eq!(
        lines("% a note / @RELATION r / @attribute a numeric / @data / 1").unwrap_err().code,
        ErrorCode::UnsupportedFormat
    );
    assert_eq!(lines(r#"[{"a": NaN, "b": "x NaN"}, {"a": 1, "b": "y"}]"#).unwrap().1[0], [Value::Null, json!("x NaN")]);
}

#[test]
fn a_batch_that_changes_the_decimal_mark_has_no_cell_guessed() {
    let field = Field { name: "x".into(), ..Field::default() };
    let read = |file: &str| only_batch(BatchReader::plain([&field].into_iter()), file.as_bytes());
    assert_eq!(read("x;y\n1.234;a\n2,5;b\n").unwrap_err().code, ErrorCode::AmbiguousNumber);
    assert_eq!(read("x;y\n1.234;a\n2.5;b\n").unwrap().row(0), [1.234]);
    assert_eq!(read("x;y\n2,5;b\n").unwrap().row(0), [2.5]);
}

#[test]
fn a_first_row_with_a_gap_or_a_rare_class_is_never_lost_in_silence() {
    let rows = (0..30).map(|row| format!("{row}.5,{},{}", row % 7, ["a", "b"][row % 2])).join(" / ");
    let after = |first: &str| lines(&format!("{first} / {rows}")).unwrap();
    assert_eq!(["?,4,c", "-,.,b", "?,?,c", ",,c"].map(|first| after(first).1.len()), [31; 4]);
    assert_eq!(after("1.5,4,c").2, [WarningCode::NumbersAsNames]);
}

#[test]
fn spaces_and_tabs_may_align_one_table_together() {
    let cars = lines("18.0  8  307.\t\"a b\" / 15.0  ?  350.\t\"c d e\"").unwrap();
    assert_eq!(json!(cars.1), json!([[18, 8, 307, "a b"], [15, null, 350, "c d e"]]));
    let seeds = lines(&format!("{}1\t\t2\t3", "4\t5\t6 / ".repeat(9))).unwrap();
    assert_eq!(json!(seeds.1[9]), json!([1, 2, 3]));
}

fn only_batch(reader: BatchReader, file: &[u8]) -> Result<Batch, Refusal> {
    let rows = file_rows(reader, file, &Layout::default(), ReplyLines::Rows)?;
    let (batches, _) = CheckedRows::read_whole(&*rows, Limits::DEFAULT)?;
    Ok(batches.into_iter().exactly_one().unwrap())
}

#[test]
fn a_line_of_endless_cells_is_refused_wherever_it_stands() {
    let options = ReadOptions { bad_rows: BadRows::Skip, ..ReadOptions::default() };
    for (before, cell) in [(0, ","), (1, "é,"), (300, ","), (300, "é,"), (300, "\"\n\",")] {
        let file = format!("x,y\n{}{}\n2,b\n", "1,a\n".repeat(before), cell.repeat(1_200_000));
        assert_eq!(read(file.as_bytes(), &options).unwrap_err().code, ErrorCode::TooManyColumns, "{before} {cell}");
    }
}
